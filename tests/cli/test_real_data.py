"""Real alignments and gauge fields with known answers, from the folder that ULPGATE_DATA names."""

import json
import os
import sys
import unittest
from pathlib import Path

from testing.harness import ProgramTest

if not os.environ.get("ULPGATE_DATA"):
    print("ULPGATE_DATA is not set, so the real alignments and gauge fields were not used")
    sys.exit(77)
DATA = Path(os.environ["ULPGATE_DATA"]).resolve()


class RealData(ProgramTest):
    def likelihood(self, case, *more, status=0):
        folder = DATA / "phylo" / case
        expected = json.loads((folder / "expected.json").read_text())
        printed = self.ulpgate("likelihood", "--alignment", folder / expected["alignment"], "--tree", folder / "tree.nwk",
                               "--model", folder / "model.txt", "--json", *more, status=status)
        return json.loads(printed), float(expected["lnL"])

    def test_likelihoods(self):
        cases = [folder.name for folder in (DATA / "phylo").iterdir()]
        self.assertTrue(cases)
        for case in cases:
            result, wanted = self.likelihood(case)
            for value in (float(result["reference"]), *result["backends"].values()):
                self.assertAlmostEqual(value / wanted, 1, delta=1e-13, msg=case)

    def test_a_lost_rate_is_named(self):
        result, _ = self.likelihood("lost_rate945", "--expect", "-1790.74889684", status=1)
        self.assertIn("one count a site reproduces it", result["results"][-1]["note"])

    def test_plaquettes(self):
        entries = json.loads((DATA / "gauge/expected.json").read_text())
        self.assertTrue(entries)
        for entry in entries:
            result = json.loads(self.ulpgate("smear", "--gauge", DATA / "gauge" / entry["file"], "--rho", entry["rho"], "--steps",
                                             entry["steps"], "--json", *["--spatial"] * entry["spatial"]))
            self.assertAlmostEqual(result["plaquette_before"], entry["plaquette_before"], delta=1e-12)
            for value in (float(result["reference"]), *result["backends"].values()):
                self.assertAlmostEqual(value, entry["plaquette"], delta=1e-12, msg=entry["file"])


unittest.main()
