"""What the command line asks for is done, or refused."""

import os
import re
import unittest

import numpy as np
from testing.harness import ProgramTest

QUICK = ["verify", "phylo.sum", "--effort", "quick"]


class Values(ProgramTest):
    def test_no_option_takes_an_empty_value(self):
        tried = 0
        for command in re.findall(r"^  ([a-z]+) ", self.ulpgate("--help"), re.MULTILINE):
            for option in re.findall(r"^  (--[a-z]+) [A-Z\[]", self.ulpgate(command, "--help"), re.MULTILINE):
                for words in ([option, ""], [option + "=", "x"]):
                    self.assertIn(f"the value after {option} is empty", self.ulpgate(command, *words, status=2))
                    tried += 1
        self.assertGreater(tried, 100)
        for nothing in ("", " ", "[]"):
            self.assertIn("is empty", self.ulpgate("verify", nothing, status=2))

    def test_odd_values_are_named(self):
        for option, values in (("--backend", ["scalar,,classic", "scalar,", ",", "--seed=2"]), ("--require", ["scalar, "]),
                               ("--seed", ["0x10", "1e3", "1.5", "-1", " 1", str(2**64)]), ("--effort", ["Quick"]),
                               ("--timeout", ["nan", "inf", "1e999", "0x1p3", "1s"]), ("--factor", ["nan", "inf"])):
            for value in values:
                self.assertIn(option, self.ulpgate("verify", "phylo.sum", option, value, status=2), value)
        self.assertIn("--size", self.ulpgate("bench", "--size", "l2,l3", status=2))
        self.assertIn("from 1 to", self.ulpgate("bench", "--repetitions", 0, status=2))
        self.assertIn("--timeout", self.ulpgate("mutants", "--timeout", 0, status=2))
        for command in ("hunt", "bench"):
            self.assertIn("at most 10000000", self.ulpgate(command, "phylo.sum", "--seconds", "1e9", status=2))

    def test_numbers_are_decimal_and_lists_add_up(self):
        printed = self.ulpgate("verify", "--backend", "scalar", "phylo.sum", "--backend", "scalar,neon", "--effort=quick", "--seed", "010")
        self.assertIn("seed 10,", printed)
        self.assertRegex(printed, r"(?s)scalar.*neon")

    def test_a_waiver_names_a_backend_that_there_is(self):
        self.write("ulpgate.toml", "[[waiver]]\noperation = 'phylo.sum'\nbackend = 'mine'\nreason = 'known'\nceiling = 9")
        self.ulpgate(*QUICK, "--plugin", "mine=" + self.sum_plugin("sum.so"))
        self.assertIn("ulpgate.toml: a waiver of phylo.sum is for 'mine'", self.ulpgate(*QUICK, "--plugin", "mien=sum.so", status=2))
        self.ulpgate("verify", "edges", "--effort", "quick", "--backend", "scalar")

    def test_so_does_a_budget(self):
        self.write("ulpgate.toml", "[[budget]]\noperation = 'phylo.sum'\nbackend = 'mine'\nerror = 99")
        self.ulpgate(*QUICK, "--plugin", "mine=" + self.sum_plugin("sum.so", "x * (1 + 0x1p-47)"))
        self.ulpgate(*QUICK, "--plugin", "mine=sum.so", "--plugin", "other=sum.so", status=1)
        self.assertIn("ulpgate.toml: a budget of phylo.sum is for 'mine'", self.ulpgate(*QUICK, "--plugin", "mien=sum.so", status=2))


class Named(ProgramTest):
    def test_a_plugin_that_was_never_called_is_no_pass(self):
        both = ["--backend", "scalar", "--plugin", "mine=" + self.sum_plugin("sum.so")]
        self.ulpgate("hunt", "stout.exp/f64", "--backend", "scalar", "--seconds", 0.2, "--out", "out", status=(0, 3))
        for words in (["verify", "edges", "--effort", "quick"], ["hunt", "stout.exp/f64", "--seconds", 0.2], ["replay", "out/cases/worst-1.case.json"]):
            self.assertIn("mine is required, and did not run", self.ulpgate(*words, *both, status=3))
        self.assertIn("nothing was timed for mine", self.ulpgate("bench", "edges", "--size", "l2", "--repetitions", 1, *both, status=3))

    def test_nor_is_one_whose_setup_failed(self):
        self.sum_plugin("sum.so")
        self.call("cc", "-shared", "-fPIC", "-DFAULT=x", "sum.c", self.write("setup.c", "int ulpgate_setup(void) { return 1; }"), "-o", "sum.so")
        self.ulpgate(*QUICK, "--backend", "scalar", "--plugin", "sum.so", status=3)

    def test_nor_is_a_backend_without_the_kernel_even_in_shards(self):
        for shard in (1, 2):
            self.ulpgate("verify", "phylo.partials/f64", "--effort", "quick", "--backend", "scalar,classic", "--shard", f"{shard}/2", "--out", shard, status=3)
        self.assertIn("classic is required", self.ulpgate("merge", 1, 2, status=3))

    def test_nor_is_an_operation_that_was_not_timed(self):
        printed = self.ulpgate("bench", "edges", "phylo.partials", "--backend", "classic", "--size", "l2", "--repetitions", 1, status=3)
        self.assertEqual(re.findall("nothing was timed for (.*)", printed), ["phylo.partials"])

    def test_nor_are_inputs_in_a_format_that_was_not_judged(self):
        self.write("k.c", "#include <stddef.h>\nint ulpgate_stout_coefficients_f_f64(size_t n, const double *a, const double *b, double *f) {"
                          "for (size_t i = 0; i < 6 * n; ++i) f[i] = (double[]){1, 0, 0, 1, -0.5, 0}[i % 6]; return 0; }")
        self.call("cc", "-shared", "-fPIC", "k.c", "-o", "k.so")
        for dtype, status in (("float64", 0), ("float32", 3)):
            os.makedirs(self.here / "dump" / dtype)
            for array in ("c0", "c1"):
                np.save(self.here / "dump" / dtype / array, np.zeros(3, dtype))
            self.ulpgate("verify", "stout.coefficients_f", "--inputs", "dump", "--plugin", "k.so", status=status)


unittest.main()
