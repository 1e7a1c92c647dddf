"""Fuzzes the readers: fuzz.py SECONDS [READER ...], after building the presets `release` and `fuzz`.

Each reader starts from valid files, and keeps its corpus and any crash under build-fuzz/corpus.
"""

import gzip
import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

TOP = Path(__file__).resolve().parents[2]
CORPUS = TOP / "build-fuzz/corpus"
sys.path.append(str(TOP / "tests"))
from gauge_files import ildg, lime, milc, nersc

PAIRS = ("AC", "AG", "AT", "CG", "CT", "GT")
# What no built-in formula or example has.
FORMULAS = [
    "in a: complex64, z[m, n]: complex; out y[m, n]: complex, s; require 1 <= abs(z) <= 9, re(a) > 0, z != a; measure norm\n"
    "t = ifft(fft(z) * conj(z)^-2); y = if(a == 0, t, log1p(t / a)^z); s = arg(prod(i < m, j < n: complex(im(z[i, j]), 1)))",
    "in a[b, n, n], q[n, 2]; inout x[b, n]; require dominant(a), lower(a), unitary(q)\n"
    "ensure x[k, i] = sum(j < n: a[k, i, j] * x[k, j]) + 0 * old(x[k, i]), x[k, i < n - 1] != x[k, i + 1], distinct(x)",
    "in a[n]: i32, b[2^2]: u64; out y[n]; require distinct(a); y[i] = popcount(a[i] xor b[i & 3] << 1 | 0xff) + xor(a[i]^3, 1)",
    "in q[n]: u16; out y[n]; also q: nan; y = f16(q) * bf16(q >> 1) + e4m3(q) + e5m2fnuz(q) + e2m3(rint(q / 3)) + f32(q)",
    "in x[n]; out y, at: i64; require n >= 2; at = argmin(x) + 1; y = kth(1, j < n: exp(x[j])) + x[argmax(1 <= j < n: x[j])]",
    "y = stored(zeta(x) + besselj(2, x) * expint(1, x) - lambertw(x) + polylog(3, x) / erfcx(x), bf16); typical x: -1, 2",
]
# Only the lines that each reader looks for.
RUNS = [
    "Input file name: a\nInput data: 3 sequences with 9 nucleotide sites\nModel of substitution: GTR+F+I+R2\n"
    + "".join(f"{a}-{b}: 1.5\n" for a, b in PAIRS) + "State frequencies: (empirical)\n" + "".join(f"pi({base}) = 0.25\n" for base in "ACGT")
    + "Model of rate heterogeneity: Invar+FreeRate with 2 categories\nProportion of invariable sites: 0.2\nGamma shape alpha: 1\n"
    "Site proportion and rates: (0.4,0.5) (0.4,2)\nLog-likelihood of the tree: -9.5\nTree in newick format:\n(a:1,b:1,c:1);\n",
    ("RAxML-NG\n[0] Loaded alignment with 3 taxa\nModel: GTR+G\nRate heterogeneity: GAMMA (4 cats, mean), alpha: 0.5 (ML)\nP-inv (ML): 0.1\n"
    "Base frequencies (ML): 0.1 0.2 0.3 0.4\nSubstitution rates (ML): 1 2 3 4 5 1\nFinal LogLikelihood: -9.5\n"),
    ("This is RAxML version 8\nGAMMA accuracy of 0.1\nDataType: DNA\nSubstitution Matrix: GTR\nRAxML was called as follows:\nraxml -m GTRGAMMAI -u\n"
    "Base frequencies: 0.1 0.2 0.3 0.4\nalpha[0]: 1 invar[0]: 0.1 rates[0] ac ag at cg ct gt: 1 2 3 4 5 1\n"
    "Starting final GAMMA-based thorough Optimization on tree 0\nFinal GAMMA-based Score of best tree -9.5\n"),
    ". Sequence filename: a\n. Model of nucleotides substitution: TN93\n. Number of taxa: 3\n. Log-likelihood: -9.5\n- Number of classes: 2\n"
    "- Gamma shape parameter: 1\n- Relative rate in class 1: 0.3 [freq=0.5]\n- Relative rate in class 2: 1.7 [freq=0.5]\n"
    ". Transition/transversion ratio for purines: 4\n. Transition/transversion ratio for pyrimidines: 5\n. Version: 3.3\n"
    + "".join(f"- f({base})= 0.25\n" for base in "ACGT"),
]


def npy(array, version):
    np.lib.format.write_array(file := io.BytesIO(), array, version)
    return file.getvalue()


def written_by_ulpgate():
    out = CORPUS / "records"
    for command in (["verify", "clover.pack", "--effort", "quick"], ["bench", "phylo.sum", "--size", "l2", "--repetitions", "2"]):
        subprocess.run([TOP / "build/bin/ulpgate", *command, "--backend", "classic", "--out", out], capture_output=True, check=False)
    cases = json.loads((TOP / "fixtures/cases/worst_cases.json").read_text())["cases"]
    return {"case": [json.dumps(case) for case in cases], "report": [(out / "report.json").read_text()],
            "timings": [(out / "bench.json").read_text()]}


def seeds():
    unit = np.broadcast_to(np.eye(3, dtype=complex), (1, 1, 1, 2, 4, 3, 3))
    nexus = ("#NEXUS\nbegin data; dimensions ntax=2 nchar=3; format datatype=dna interleave matchchar=. gap=-;\n"
             "matrix\n'a b' A{CG}\nc .T\n\n'a b' -\nc N [x]\n; end;\nbegin trees; translate 1 'a b', 2 c; tree t = [&U] (1:1,2:2); end;")
    numbered = ("#NEXUS\nbegin taxa; dimensions ntax=2; taxlabels x y; end; begin characters; dimensions nchar=5; eliminate 1; matrix\n"
                "2 ACGTA\n1 ACGTC; end; begin sets; charset c = 2-.\\2; exset * e (standard) = c; end;\n"
                "begin trees; tree a = (1:1,2:2); tree * b = (X:1,2:3); end;")
    return {
        "alignment": [nexus, numbered, ">a x\nAC\nG\n>b\nu-?\n", "2 4\na AC\nb GT\n\nAC\nGT\n", "2 2 S\nabcdefghijAC\nb         GT\n"],
        "tree": [nexus, numbered, "(('a''b':1e-3,c:0)95[&x]:2,d:1,e:1):0;"],
        "model": ["GTR{1/2/3/4/5/6}+FU{.1/.2/.3/.4}+G4m{0.5}, p = 1-9", "HKY{4}+FQ+G{1}",
                  "TIM2{2,3,4}+F+I{0.2}+R2{0.4,0.5,0.6,2}", "DNA010020{1/2/3}+FC+IC+R2{1/2}{3/4}", "K81{1/2/3}+G7a{2}"],
        "gzip": [gzip.compress(b">a\nAC\n") + gzip.compress(b">b\nGT\n")],
        "run": RUNS,
        "formula": [*(path.read_text() for folder in ("reference/formulas", "examples") for path in (TOP / folder).glob("*/*.formula")), *FORMULAS],
        "prototype": ["int f(size_t n, double a, const float *x, long x_stride, __half y[], enum E e = 1, cudaStream_t s);", "__m256 f(__m256 a, __m256 x)",
                      "cuComplex f(double _Complex a, const std::complex<float> *x, long incx, fftw_complex y[])",
                      'extern "C" void f_(const char *t = "No", char u = \'L\', const int *n, column_major double *a, int *lda, int *info)'],
        "gauge": [nersc(unit, ">c8", None, 2), nersc(unit, "<c16", "IEEE64"), milc(unit, "<"), ildg(unit, True), ildg(unit, False),
                  lime({"ildg-binary-data": unit.astype(">c8").tobytes()})],
        "npy": [npy(np.ones((2, 3), ">c8", "F"), (1, 0)), npy(np.arange(4, dtype="i2"), (3, 0))],
        "config": [("[[budget]]\noperation='stout'\nregion='zero'\nerror=9\n[[domain]]\noperation='stout.exp'\nquantity='c1'\nmin=0\nmax=1\n"
                   "[[domain]]\noperation='stout'\nexclude='zero'\n[[waiver]]\noperation='stout'\nformat='f64'\nreason='x'\nceiling=1e9")],
        "library": [(TOP / "build/lib/stout_exp.so").read_bytes()],
        **written_by_ulpgate(),
    }


def fuzz(reader, files):
    folder = CORPUS / reader
    folder.mkdir(parents=True, exist_ok=True)
    for index, content in enumerate(files):
        (folder / f"seed-{index}").write_bytes(content if isinstance(content, bytes) else content.encode())
    done = subprocess.run([TOP / "build-fuzz/bin/fuzz_readers", folder, f"-max_total_time={sys.argv[1]}", "-timeout=10", f"-artifact_prefix={folder}-"],
                          env={**os.environ, "ULPGATE_FUZZ_READER": reader}, capture_output=True, text=True, errors="replace", check=False)
    print(f"{reader}:", done.stderr[-6000:] if done.returncode else done.stderr.splitlines()[-1])
    return done.returncode


chosen = {reader: files for reader, files in seeds().items() if reader in sys.argv[2:] or not sys.argv[2:]}
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    sys.exit(any(list(pool.map(fuzz, chosen, chosen.values()))))
