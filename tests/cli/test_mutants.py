import re
import unittest

from testing.harness import ProgramTest


class Mutants(ProgramTest):
    def test_the_default_effort_catches_all(self):
        caught, total, usually = map(int, re.search(r"caught (\d+) of (\d+) mutants, and the usual practice (\d+)", self.ulpgate("mutants")).groups())
        self.assertEqual(caught, total)
        self.assertGreaterEqual(total, 60)
        self.assertTrue(0 < usually < total)

    def test_a_loose_budget_lets_faults_through(self):
        self.write("loose.toml", "[[budget]]\noperation = 'stout'\nerror = 1e5")
        printed = self.ulpgate("mutants", "stout.coefficients/f64", "--effort", "quick", "--config", "loose.toml", status=1)
        self.assertRegex(printed, r"series-one-term-short +SURVIVED")


class Hunt(ProgramTest):
    def test_finds_the_classic_stout_cutoffs(self):
        self.ulpgate("hunt", "stout.coefficients/f64", "--backend", "classic", "--out", "out", status=1)
        cutoffs = self.record("out/report.json")["results"][0]["cutoffs"]
        for quantity, value in (("c1", 0.004), ("|w|", 0.05)):
            self.assertTrue(any(c["quantity"] == quantity and abs(c["value"] / value - 1) < 0.01 for c in cutoffs), cutoffs)
        # Where c0 is near 0, c1 = 0.004 means |w| = 0.0316. That is no cut-off of its own.
        self.assertEqual([c for c in cutoffs if c["quantity"] == "|w|" and abs(c["value"] - 0.0316) < 0.001], [])


unittest.main()
