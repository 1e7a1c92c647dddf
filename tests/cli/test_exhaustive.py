"""Trying every input, and cut-offs that nobody declared."""

import unittest

from testing.harness import TOP, ProgramTest

ROOT = ("--formula", "y = sqrt(x); require 1 <= x < 2; measure ulps; budget 0.5")


class KernelTest(ProgramTest):
    def build(self, name, *flags):
        self.call("cc", "-O2", "-shared", "-fPIC", *flags, TOP / "cli/tests/testing/cutoff_kernels.c", "-o", name, "-lm")

    def setUp(self):
        super().setUp()
        self.build("right.so", "-DFAULTY=0")
        self.build("wrong.so", "-DFAULTY=1")

    def verify(self, plugin, function, *words, status=0):
        return self.ulpgate("verify", "--effort", "quick", "--plugin", f"./{plugin}.so", "--function", function, *words, status=status)


class Exhaustive(KernelTest):
    def test_a_right_kernel_is_proved(self):
        self.assertNotIn("proved", self.verify("right", "float wrong_once(float x)", *ROOT))
        self.assertIn("proved for all inputs", self.verify("right", "float wrong_once(float x)", *ROOT, "--exhaustive", "--out", "out"))
        (result,) = self.record("out/report.json")["results"]
        self.assertEqual((result["cases"], result["enumeration"]["correctly_rounded"]), (2**23, 2**23))
        self.assertTrue(0.499999 < result["worst_error"] <= 0.5)
        self.assertIn("every input", (self.here / "out/index.html").read_text())

    def test_one_input_in_millions_is_found(self):
        self.verify("wrong", "float wrong_once(float x)", *ROOT)
        for function, kind in (("wrong_once", "accuracy"), ("crashes_once", "crash")):
            printed = self.verify("wrong", f"float {function}(float x)", *ROOT, "--exhaustive", "--out", "out", status=1)
            self.assertIn("it fails at x = 1.5088888", printed)
            self.assertNotIn("proved", printed)
            (result,) = self.record("out/report.json")["results"]
            self.assertEqual((result["cases"], [finding["kind"] for finding in result["findings"]]), (2**23, [kind]))

    def test_shards_merge_to_the_whole(self):
        words = ("wrong", "float wrong_once(float x)", "--formula", "y = sqrt(x); require 1 <= x < 1000", "--exhaustive")
        self.verify(*words, "--out", "whole", status=1)
        for shard in (1, 2):
            self.assertNotIn("proved", self.verify(*words, "--shard", f"{shard}/2", "--out", f"s{shard}", status=2 - shard))
        self.ulpgate("merge", "s1", "s2", "--out", "merged", status=1)
        whole, merged = (self.record(f"{name}/report.json")["results"][0] for name in ("whole", "merged"))
        self.assertEqual((merged["cases"], merged["enumeration"]), (whole["cases"], whole["enumeration"]))

    def test_too_many_bits_are_refused(self):
        self.assertIn("64 bits", self.ulpgate("verify", "math.exp/f64", "--plugin", "libm.so.6", "--exhaustive", status=2))
        self.assertIn("no elementwise formula", self.ulpgate("verify", "phylo.sum", "--exhaustive", status=2))


class HiddenCutoffs(KernelTest):
    def test_faults_that_no_sample_hits(self):
        for operation, function in (("tanh", "on_the_cutoff"), ("exp", "in_a_window"), ("expm1", "series_too_far"), ("exp", "early_overflow")):
            with self.subTest(function=function):
                words = (f"double {function}(double x)", f"math.{operation}", "--budget", 1000 if function == "series_too_far" else 4)
                self.verify("right", *words)
                self.assertIn("fails around found cut-offs", self.verify("wrong", *words, status=1))

    def test_a_rebuild_stays_green_and_a_new_fault_does_not(self):
        words = ("double on_the_cutoff(double x)", "math.tanh")
        self.verify("right", *words, "--out", "right")
        self.verify("wrong", *words, "--out", "wrong", status=1)
        self.verify("wrong", *words, "--baseline", "right/report.json", status=1)
        self.build("rebuilt.so", "-DFAULTY=1", "-O0")
        self.verify("rebuilt", *words, "--baseline", "wrong/report.json")
        self.verify("rebuilt", *words, "--against", "./wrong.so")
        self.build("moved.so", "-DFAULTY=1", "-DEDGE=11.37")
        self.verify("moved", *words, "--baseline", "wrong/report.json", status=1)
        self.verify("moved", *words, "--against", "./wrong.so", status=1)


unittest.main()
