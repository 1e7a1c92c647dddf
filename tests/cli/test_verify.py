import resource
import shlex
import shutil
import unittest

from testing.harness import BUILD, TOP, ProgramTest, findings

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


class OurKernels(ProgramTest):
    def test_pass_on_enough_distinct_cases(self):
        self.ulpgate("verify", "--out", "out")
        for result in self.record("out/report.json")["results"]:
            if result["status"] == "not-run":
                self.assertTrue(result["reason"])
            elif result["operation"] == "stout.step":
                self.assertGreaterEqual(result["cases"], 150, "a case is a whole lattice")
            else:
                self.assertGreaterEqual(result["cases"], 100_000 if result["operation"].startswith("stout") else 20_000)


class ClassicKernels(ProgramTest):
    def test_show_their_faults_in_cases_that_replay(self):
        printed = self.ulpgate("verify", "phylo.newview", "phylo.derivatives", "stout.coefficients/f64", "clover.twist/q16",
                               "edges", "--backend", "classic", "--out", "o u t", status=1)
        report = self.record("o u t/report.json")
        newview = findings(report, "phylo.newview")
        self.assertEqual(newview["sign", "one rescale"]["n"], 1)
        self.assertEqual(newview["scaling", "two rescales or more"]["n"], 1)
        self.assertEqual(findings(report, "phylo.derivatives")["out-of-bounds", "any"]["n"], 1)

        stout = findings(report, "stout.coefficients")
        self.assertAlmostEqual(stout["accuracy", "c1 < 0.004"]["error"] / 1e6, 1, delta=0.1)
        self.assertGreater(stout["accuracy", "c1 > 0.004"]["error"], 1e6)
        self.assertGreater(stout["accuracy", "|w| > 0.05"]["error"], 500)
        self.assertIn("with a step at c1 = 0.004", printed)

        clover = findings(report, "clover.twist")
        self.assertAlmostEqual(clover["bias", "Gaussian psi, A near 1"]["error"], 0.48, delta=0.01)
        self.assertGreater(clover["accuracy", "psi: tiny norms"]["error"], 1e6)
        self.assertEqual(findings(report, "edges.find")["accuracy", "every subset of blocks and gaps"]["n"], 2)

        for line in printed.splitlines():
            if line.strip().startswith("replay: "):
                command = shlex.split(line)[1:]
                self.record(command[2], "case")
                self.call(*command, status=1)
                self.call(*command[:3], "--backend", "scalar")


class Verdicts(ProgramTest):
    def test_nothing_passes_empty(self):
        self.assertIn("nearest: stout.exp", self.ulpgate("verify", "stout.ex", status=2))
        self.assertIn("nearest: avx2", self.ulpgate("verify", "--backend", "avx", status=2))
        self.ulpgate("verify", "phylo.partials", "--backend", "classic", status=2)
        self.assertIn("cuda is required", self.ulpgate("verify", "edges", "--effort", "quick", "--backend", "scalar", "--require", "cuda", status=3))
        self.ulpgate("verify", "phylo.sum", "edges", "--effort", "quick", "--plugin", self.sum_plugin("sum.so"), status=3)
        for bad in (["--shard", "0/2"], ["--seed", "-1"], ["--threads", "0"], ["--effort", "hard"], ["--config", "none.toml"]):
            self.ulpgate("verify", *bad, status=2)

    def test_waivers_have_ceilings_and_go_stale(self):
        plugin = self.sum_plugin("sum.so", "(x > 0.9 ? x * (1 + 0x1p-47) : x)")
        waiver = "[[waiver]]\noperation = 'phylo.sum'\nkind = 'accuracy'\nreason = 'known'\nceiling = {}\n"
        verify = ["verify", "--effort", "quick", "--plugin"]
        self.write("ulpgate.toml", waiver.format(40))
        self.assertIn("pass (waived)", self.ulpgate(*verify, plugin))
        self.assertIn("stale waiver", self.ulpgate(*verify, self.sum_plugin("good.so")))
        self.write("ulpgate.toml", waiver.format(10))
        self.assertIn("past the ceiling", self.ulpgate(*verify, plugin, status=1))

    def test_shards_merge_into_the_single_run(self):
        verify = ["verify", "clover.pack", "phylo.evaluate_fast", "--backend", "scalar,classic", "--effort", "quick"]
        self.ulpgate(*verify, "--out", "whole", status=1)
        for shard in (1, 2, 3):
            self.ulpgate(*verify, "--shard", f"{shard}/3", "--out", shard, status=1)
        self.ulpgate("merge", 3, 1, 2, "--out", "merged", status=1)
        self.assertEqual(self.record("merged/report.json")["results"], self.record("whole/report.json")["results"])
        self.assertIn("shard 2 of 3 is missing", self.ulpgate("merge", 1, 3, status=2))
        self.assertIn("repeats shard 1", self.ulpgate("merge", 1, 1, 2, 3, status=2))
        self.ulpgate(*verify, "--shard", "2/3", "--seed", 2, "--out", 2, status=1)
        self.assertIn("in its seed", self.ulpgate("merge", 1, 2, 3, status=2))


class Plugins(ProgramTest):
    def test_the_c_example_passes(self):
        self.assertIn("1 passed", self.ulpgate("verify", "--plugin", BUILD / "lib/stout_exp.so"))

    @unittest.skipUnless((BUILD / "lib/phylo_sum.so").exists(), "built without nvcc")
    def test_the_cuda_example_passes_or_says_why_it_cannot_run(self):
        has_gpu = "runs on" in self.ulpgate("list", "--backend", "cuda")
        printed = self.ulpgate("verify", "--effort", "quick", "--plugin", BUILD / "lib/phylo_sum.so", status=0 if has_gpu else 3)
        self.assertIn("1 passed" if has_gpu else "plugin did not run: ", printed)

    def test_every_stub_compiles_and_loads(self):
        for language, compiler, file in (("c", ["cc", "-fPIC"], "k.c"), ("fortran", ["gfortran", "-fPIC"], "k.f90"),
                                         ("cuda", ["nvcc", "-Xcompiler", "-fPIC"], "k.cu")):
            with self.subTest(language):
                if not shutil.which(compiler[0]):
                    self.skipTest(f"no {compiler[0]}")
                self.write(file, self.ulpgate("describe", "phylo", "stout", "clover", "edges", "--stub", language))
                self.call(*compiler, "-shared", file, "-o", "k.so")
                self.assertEqual(self.ulpgate("list", "--plugin", "mine=k.so").count("  mine\n"), 51)
                if language != "cuda":
                    self.assertIn("was not written", self.ulpgate("verify", "edges", "--effort", "quick", "--plugin", "k.so", status=1))

    def test_unknown_names_are_refused(self):
        for source, message in (("int ulpgate_stout_expo_f64;", "nearest: ulpgate_stout_exp_f64"),
                                ("int stout_exp_f32;", "no kernel under a name that ulpgate knows; nearest: ulpgate_stout_exp_f32")):
            self.call("cc", "-shared", "-fPIC", self.write("k.c", source), "-o", "k.so")
            self.assertIn(message, self.ulpgate("verify", "--plugin", "k.so", status=2))
        self.assertIn("not a shared library", self.ulpgate("verify", "--plugin", "k.c", status=2))


class OwnOperations(ProgramTest):
    def test_the_sinc_example_finds_its_cutoff(self):
        self.assertIn("jump across x = 0.02", self.call(BUILD / "bin/sinc_gate", "verify", status=1))
        self.assertIn("wrong when 0.01 < |x| < 0.02", self.call(BUILD / "bin/sinc_gtest", status=1))

    def test_the_array_examples_pass(self):
        for example in ("softmax", "gemv"):
            self.assertLessEqual(len((TOP / f"examples/{example}/main.cpp").read_text().splitlines()), 60)
            self.call(BUILD / f"bin/{example}_gate", "verify", "--effort", "quick", "--out", example)
            self.assertEqual(self.record(f"{example}/report.json")["results"][0]["status"], "pass")

    def test_a_strided_plugin_is_held_to_its_exports(self):
        self.write("k.c", GEMV_PLUGIN)
        verify = [BUILD / "bin/gemv_gate", "verify", "--effort", "quick", "--plugin", "k.so", "--out", "out"]
        self.call("cc", "-O1", "-shared", "-fPIC", "-DNEGATIVE=0", "k.c", "-o", "k.so")
        self.call(*verify)
        self.call("cc", "-O1", "-shared", "-fPIC", "-DNEGATIVE=1", "k.c", "-o", "k.so")
        printed = self.call(*verify, status=1)
        case = self.record("out/" + findings(self.record("out/report.json"), "gemv")["status", "any"]["case"], "case")
        self.assertEqual([stride["name"] for stride in case["strides"] if stride["value"] < 0], ["x"])
        self.assertIn("returned 1", self.call("bash", "-c", printed.split("replay: ")[1].splitlines()[0], status=1))

    @unittest.skipIf("-fsanitize" in (BUILD / "CMakeCache.txt").read_text(), "a sanitizer needs all the address space")
    def test_far_strides_without_address_space_are_no_pass(self):
        printed = self.call(BUILD / "bin/gemv_gate", "verify", "--effort", "quick", "--threads", 1, status=3,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)))
        self.assertIn("ulimit -v", printed)

    @unittest.skipUnless((BUILD / "lib/softmax_cuda.so").exists(), "built without nvcc")
    def test_the_cuda_softmax_passes_or_says_why_it_cannot_run(self):
        has_gpu = "runs on" in self.ulpgate("list", "--backend", "cuda")
        printed = self.call(BUILD / "bin/softmax_gate", "verify", "--effort", "quick", "--plugin", BUILD / "lib/softmax_cuda.so", status=0 if has_gpu else 3)
        self.assertIn("1 passed" if has_gpu else "plugin did not run: ", printed)


unittest.main()
