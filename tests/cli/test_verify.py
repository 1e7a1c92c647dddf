"""`verify` on the four families, on plug-ins, and in the examples' own programs."""

import resource
import shlex
import shutil

import pytest

from program import BUILD, TOP, call, findings, record, sum_plugin, ulpgate, write

# examples/gemv in C. It cannot take a negative increment for x, whatever NEGATIVE promises.
GEMV_PLUGIN = """
#include <stddef.h>
int ulpgate_negative_strides(void) { return NEGATIVE; }
int ulpgate_gemv_f32(size_t rows, size_t cols, const float *a, long lda, const float *x, long incx, float *y, long incy) {
  for (long i = 0; i < (long)rows; ++i)
    for (long j = 0; j < (long)cols; ++j) y[i * incy] += a[i * lda + j] * x[j * incx];
  return incx < 0;
}
"""


def test_our_kernels_pass_on_enough_distinct_cases():
    ulpgate("verify", "--out", "out")
    for result in record("out/report.json")["results"]:
        if result["status"] == "not-run":
            assert result["reason"]
        elif result["operation"] == "stout.step":
            assert result["cases"] >= 150, "a case is a whole lattice"
        else:
            assert result["cases"] >= (100_000 if result["operation"].startswith("stout") else 20_000)


def classic_faults(*words):
    """Returns what the run printed and its report, after replaying each case on the classic kernel and on ours."""
    printed = ulpgate("verify", *words, "--backend", "classic", "--out", "o u t", status=1)
    commands = [shlex.split(line)[1:] for line in printed.splitlines() if line.strip().startswith("replay: ")]
    assert commands
    for command in commands:
        record(command[2], "case")
        call(*command, status=1)
        call(*command[:3], "--backend", "scalar")
    return printed, record("o u t/report.json")


def test_the_classic_stout_kernel_shows_its_faults_in_cases_that_replay():
    printed, report = classic_faults("stout.coefficients/f64")
    stout = findings(report, "stout.coefficients")
    assert stout["accuracy", "c1 < 0.004"]["error"] / 1e6 == pytest.approx(1, abs=0.1)
    assert stout["accuracy", "c1 > 0.004"]["error"] > 1e6
    assert stout["accuracy", "|w| > 0.05"]["error"] > 500
    assert "with a step at c1 = 0.004" in printed


def test_the_other_classic_kernels_show_theirs():
    _, report = classic_faults("phylo.newview", "phylo.derivatives", "clover.twist/q16", "edges", "--effort", "quick")
    newview = findings(report, "phylo.newview")
    assert newview["sign", "one rescale"]["n"] == 1
    assert newview["scaling", "two rescales or more"]["n"] == 1
    assert findings(report, "phylo.derivatives")["out-of-bounds", "any"]["n"] == 1

    clover = findings(report, "clover.twist")
    assert clover["bias", "Gaussian psi, A near 1"]["error"] == pytest.approx(0.48, abs=0.01)
    assert clover["accuracy", "psi: tiny norms"]["error"] > 1e6
    assert findings(report, "edges.find")["accuracy", "every subset of blocks and gaps"]["n"] == 2


def test_nothing_passes_empty():
    assert "nearest: stout.exp" in ulpgate("verify", "stout.ex", status=2)
    assert "nearest: avx2" in ulpgate("verify", "--backend", "avx", status=2)
    ulpgate("verify", "phylo.partials", "--backend", "classic", status=2)
    assert "cuda is required" in ulpgate(
        "verify", "edges", "--effort", "quick", "--backend", "scalar", "--require", "cuda", status=3
    )
    ulpgate("verify", "phylo.sum", "edges", "--effort", "quick", "--plugin", sum_plugin("sum.so"), status=3)
    for bad in (
        ["--shard", "0/2"],
        ["--seed", "-1"],
        ["--threads", "0"],
        ["--effort", "hard"],
        ["--config", "none.toml"],
    ):
        ulpgate("verify", *bad, status=2)


def test_waivers_have_ceilings_and_go_stale():
    plugin = sum_plugin("sum.so", "(x > 0.9 ? x * (1 + 0x1p-47) : x)")
    waiver = "[[waiver]]\noperation = 'phylo.sum'\nkind = 'accuracy'\nreason = 'known'\nceiling = {}\n"
    verify = ["verify", "--effort", "quick", "--plugin"]
    write("ulpgate.toml", waiver.format(40))
    assert "pass (waived)" in ulpgate(*verify, plugin)
    assert "stale waiver" in ulpgate(*verify, sum_plugin("good.so"))
    write("ulpgate.toml", waiver.format(10))
    assert "past the ceiling" in ulpgate(*verify, plugin, status=1)


def test_shards_merge_into_the_single_run():
    verify = ["verify", "clover.pack", "phylo.evaluate_fast", "--backend", "scalar,classic", "--effort", "quick"]
    ulpgate(*verify, "--out", "whole", status=1)
    for shard in (1, 2, 3):
        ulpgate(*verify, "--shard", f"{shard}/3", "--out", shard, status=1)
    ulpgate("merge", 3, 1, 2, "--out", "merged", status=1)
    assert record("merged/report.json")["results"] == record("whole/report.json")["results"]
    assert "shard 2 of 3 is missing" in ulpgate("merge", 1, 3, status=2)
    assert "repeats shard 1" in ulpgate("merge", 1, 1, 2, 3, status=2)
    ulpgate(*verify, "--shard", "2/3", "--seed", 2, "--out", 2, status=1)
    assert "in its seed" in ulpgate("merge", 1, 2, 3, status=2)


def test_the_c_example_passes():
    assert "1 passed" in ulpgate("verify", "--plugin", BUILD / "lib/stout_exp.so")


@pytest.mark.skipif(not (BUILD / "lib/phylo_sum.so").exists(), reason="needs nvcc")
def test_the_cuda_example_passes_or_says_why_it_cannot_run():
    has_gpu = "runs on" in ulpgate("list", "--backend", "cuda")
    printed = ulpgate("verify", "--effort", "quick", "--plugin", BUILD / "lib/phylo_sum.so", status=0 if has_gpu else 3)
    assert ("1 passed" if has_gpu else "plugin did not run: ") in printed


@pytest.mark.parametrize(
    ("language", "compiler", "file"),
    [
        ("c", ["cc", "-fPIC"], "k.c"),
        ("fortran", ["gfortran", "-fPIC"], "k.f90"),
        ("cuda", ["nvcc", "-Xcompiler", "-fPIC"], "k.cu"),
    ],
)
def test_every_stub_compiles_and_loads(language, compiler, file):
    if not shutil.which(compiler[0]):
        pytest.skip(f"needs {compiler[0]}")
    write(file, ulpgate("describe", "phylo", "stout", "clover", "edges", "--stub", language))
    call(*compiler, "-shared", file, "-o", "k.so")
    assert ulpgate("list", "--plugin", "mine=k.so").count("  mine\n") == 51
    if language != "cuda":
        assert "was not written" in ulpgate("verify", "edges", "--effort", "quick", "--plugin", "k.so", status=1)


def test_unknown_names_are_refused():
    for source, message in (
        ("int ulpgate_stout_expo_f64;", "nearest: ulpgate_stout_exp_f64"),
        ("int stout_exp_f32;", "no kernel under a name that ulpgate knows; nearest: ulpgate_stout_exp_f32"),
    ):
        call("cc", "-shared", "-fPIC", write("k.c", source), "-o", "k.so")
        assert message in ulpgate("verify", "--plugin", "k.so", status=2)
    assert "not a shared library" in ulpgate("verify", "--plugin", "k.c", status=2)


def test_the_sinc_example_finds_its_cutoff():
    assert "jump across x = 0.02" in call(BUILD / "bin/sinc_gate", "verify", status=1)
    assert "wrong when 0.01 < |x| < 0.02" in call(BUILD / "bin/sinc_gtest", status=1)


@pytest.mark.parametrize("example", ["softmax", "gemv"])
def test_the_array_examples_pass(example):
    assert len((TOP / f"examples/{example}/main.cpp").read_text().splitlines()) <= 60
    call(BUILD / f"bin/{example}_gate", "verify", "--effort", "quick", "--out", example)
    assert record(f"{example}/report.json")["results"][0]["status"] == "pass"


def test_a_strided_plugin_is_held_to_its_exports():
    write("k.c", GEMV_PLUGIN)
    verify = [BUILD / "bin/gemv_gate", "verify", "--effort", "quick", "--plugin", "k.so", "--out", "out"]
    call("cc", "-O1", "-shared", "-fPIC", "-DNEGATIVE=0", "k.c", "-o", "k.so")
    call(*verify)
    call("cc", "-O1", "-shared", "-fPIC", "-DNEGATIVE=1", "k.c", "-o", "k.so")
    printed = call(*verify, status=1)
    case = record("out/" + findings(record("out/report.json"), "gemv")["status", "any"]["case"], "case")
    assert [stride["name"] for stride in case["strides"] if stride["value"] < 0] == ["x"]
    assert "returned 1" in call("bash", "-c", printed.split("replay: ")[1].splitlines()[0], status=1)


@pytest.mark.skipif(
    "-fsanitize" in (BUILD / "CMakeCache.txt").read_text(), reason="a sanitizer needs all the address space"
)
def test_far_strides_without_address_space_are_no_pass():
    printed = call(
        BUILD / "bin/gemv_gate",
        *"verify --effort quick --threads 1".split(),
        status=3,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert "ulimit -v" in printed


@pytest.mark.skipif(not (BUILD / "lib/softmax_cuda.so").exists(), reason="needs nvcc")
def test_the_cuda_softmax_passes_or_says_why_it_cannot_run():
    has_gpu = "runs on" in ulpgate("list", "--backend", "cuda")
    printed = call(
        BUILD / "bin/softmax_gate",
        *"verify --effort quick --plugin".split(),
        BUILD / "lib/softmax_cuda.so",
        status=0 if has_gpu else 3,
    )
    assert ("1 passed" if has_gpu else "plugin did not run: ") in printed
