"""Times the gate itself on formulas: gate_times.py ULPGATE [WORD]. It needs cc, glibc and OpenBLAS.

With a word, only the rows whose title has it are timed.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KERNELS = """
#include <math.h>
float silu(float x) { return x / (1 + expf(-x)); }
float gelu(float x) { return x / 2 * (1 + erff(x * 0.70710678f)); }
void softmax(int rows, int cols, const float *x, float *y) {
  for (int r = 0; r < rows; ++r, x += cols, y += cols) {
    float top = -INFINITY, total = 0;
    for (int j = 0; j < cols; ++j) top = fmaxf(top, x[j]);
    for (int j = 0; j < cols; ++j) total += y[j] = expf(x[j] - top);
    for (int j = 0; j < cols; ++j) y[j] /= total;
  }
}
"""
# What people write by hand: the float function against the double one, on every float.
PLAIN_LOOP = """
#include <math.h>
#include <stdio.h>
int main(void) {
  double worst = 0;
  for (unsigned long i = 0; i >> 32 == 0; ++i) {
    union { unsigned bits; float x; } in = {i};
    double exact = WIDE(in.x), error = fabs(NARROW(in.x) - exact);
    union { double size; unsigned long bits; } binade = {fabs(exact) < 0x1p-126 ? 0x1p-126 : exact};
    binade.bits &= 0x7fful << 52;
    if (fabs(exact) < 0x1p127 && error * 0x1p23 > worst * binade.size) worst = error * 0x1p23 / binade.size;
  }
  printf("%.4f\\n", worst);
}
"""


def measure(title: str, command: list[str], folder: str) -> None:
    start = time.monotonic()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        lines = process.stdout.read().splitlines()
        _, _, usage = os.wait4(process.pid, 0)
    print(f"{title:<24}{time.monotonic() - start:7.1f} s {usage.ru_utime + usage.ru_stime:7.1f} s of processor {usage.ru_maxrss // 1024:5} MB  {lines[-1]}")
    print(*(f"  {line}\n" for line in lines if "worst error is" in line), sep="", end="", flush=True)


def main() -> None:
    verify = [str(Path(sys.argv[1]).resolve()), "verify"]
    rows = {
        "nn.silu": [*verify, "nn.silu", "--plugin", "./mine.so", "--function", "float silu(float x)"],
        "nn.softmax": [*verify, "nn.softmax", "--plugin", "./mine.so", "--function", "void softmax(int rows, int cols, const float *x, float *y)"],
        "blas.gemm": [*verify, "blas.gemm", "--plugin", "libopenblas.so.0"],
        "nn.gelu": [*verify, "nn.gelu", "--plugin", "./mine.so", "--function", "float gelu(float x)"],
        "blas": [*verify, "blas", "--format", "f32", "--plugin", "libopenblas.so.0"],
        "families": [*verify, "--config", "/dev/null"],
        "math": [*verify, "math", "--plugin", "libm.so.6"],
    }
    with tempfile.TemporaryDirectory() as folder:

        def compile_c(source: str, *flags: str) -> None:
            subprocess.run(["cc", "-O2", "-xc", "-", *flags, "-lm"], input=source, cwd=folder, text=True, check=True)

        compile_c(KERNELS, "-shared", "-fPIC", "-o", "mine.so")
        for function in ("exp", "tanh"):
            compile_c(PLAIN_LOOP, f"-DWIDE={function}", f"-DNARROW={function}f", "-o", function)
            rows[f"every {function}f"] = [*verify, f"math.{function}/f32", "--plugin", "libm.so.6", "--exhaustive"]
            rows[f"every {function}f, plain C"] = [f"./{function}"]
        for title, command in rows.items():
            if len(sys.argv) < 3 or sys.argv[2] in title:
                measure(title, command, folder)


main()
