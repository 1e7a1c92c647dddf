"""The files that the release wrote still open, and mean the same."""

import json
import shutil
import unittest

import numpy as np
from testing.harness import TOP, ProgramTest, findings

STORED = TOP / "fixtures/cases/released/1"
FAMILIES = ["phylo.evaluate", "phylo.derivatives", "stout.coefficients_f/f32", "clover.pack", "edges", "--backend", "scalar,classic"]


def stored(name):
    return json.loads((STORED / name).read_text())


def meaning(report):
    return [(r["status"], r["cases"], r["worst_error"], {(f["kind"], f["region"], f["failures"], f["error"]) for f in r["findings"]})
            for r in report["results"]]


def exponential_coefficients(c0, c1):
    """exp(ix) modulo x^3 - c1 x - c0, by scaling and squaring the matrix that multiplies by x."""
    halvings = 8
    times_x = np.zeros((len(c0), 3, 3))
    times_x[:, 1, 0] = times_x[:, 2, 1] = 1
    times_x[:, 0, 2], times_x[:, 1, 2] = c0, c1
    total = term = np.eye(3)
    for order in range(1, 16):
        term = term @ times_x * (1j / 2**halvings / order)
        total = total + term
    return np.linalg.matrix_power(total, 2**halvings)[:, :, 0].astype(np.complex64)


class Released(ProgramTest):
    def setUp(self):
        super().setUp()
        self.call("cc", "-O1", "-shared", "-fPIC", STORED / "kernel.c", "-o", "kernel.so")

    def test_every_report_gives_its_pages(self):
        reports = sorted(STORED.glob("*/report.json"))
        self.assertEqual(len(reports), 6)
        for file in reports:
            with self.subTest(file.parent.name):
                self.ulpgate("report", file, "--out", file.parent.name)
                summary = (self.here / file.parent.name / "summary.md").read_text()
                self.assertTrue(summary.startswith(f"## ulpgate: {stored(file)['verdict']}\n"), summary)
                self.assertIn(f"{sum(r['cases'] for r in stored(file)['results']):,} cases", summary)

    def test_a_baseline_excuses_the_same_kernel_and_no_worse_one(self):
        for effort in ("quick", "standard"):
            verify = ["verify", "--effort", effort, "--baseline", STORED / effort / "report.json", "--plugin"]
            self.ulpgate(*verify, "kernel.so")
            self.assertIn("new finding: ", self.ulpgate(*verify, self.sum_plugin("worse.so", "-x"), status=3))

    def test_the_families_baseline_stays_green(self):
        self.ulpgate("verify", *FAMILIES, "--baseline", STORED / "families/report.json")

    def test_the_shards_merge_into_the_whole(self):
        self.ulpgate("merge", STORED / "shard-2", STORED / "shard-1", "--out", "merged", status=1)
        self.assertEqual(meaning(self.record("merged/report.json")), meaning(stored("quick/report.json")))

    def test_every_case_shows_its_finding_and_passes_on_a_right_kernel(self):
        cases = sorted(STORED.glob("*/cases/*.case.json"))
        self.assertEqual(len(cases), 15)
        for file in cases:
            with self.subTest(file.name):
                case = stored(file)
                self.ulpgate("replay", file, *(["--plugin", "kernel.so"] if case["backend"] == "plugin" else []), "--out", "out", status=1)
                self.assertIn((case["kind"], case["region"]), findings(self.record("out/report.json"), case["operation"]))
                # The release shrank a bias to values on which a right kernel's rounding is one-sided too.
                if case["kind"] != "bias":
                    self.ulpgate("replay", file, "--backend", "scalar")

    def test_the_export_is_judged(self):
        sweep = shutil.copytree(STORED / "export", self.here / "sweep")
        for factor, status in ((1, 0), (1.001, 1)):
            for folder in (sweep / "f32").iterdir():
                f = exponential_coefficients(np.load(folder / "c0.npy"), np.load(folder / "c1.npy"))
                np.save(folder / "f.npy", f * np.float32(factor))
            self.ulpgate("check", "stout.coefficients_f", sweep, status=status)

    def test_the_timings_compare_and_make_a_history(self):
        for factor, status, words in ((1, (0, 3), "0 slower, 0 faster"), (0.01, (1,), "1 slower")):
            timings = stored("bench.json")
            for row in timings["benchmarks"]:
                row["items_per_second"] *= factor if "/scalar/" in row["name"] else 1
            self.assertIn(words, self.ulpgate("compare", STORED / "bench.json", self.write("new.json", json.dumps(timings)), status=status))
        self.assertIn("from 7 records", self.ulpgate("report", STORED, "--out", "site"))
        self.assertIn("items a second, l2", (self.here / "site/history.html").read_text())

    def test_the_configuration_says_the_same(self):
        self.ulpgate("verify", "phylo.sum", "stout.coefficients/f32", "--backend", "scalar", "--plugin", "kernel.so", "--effort", "quick",
                     "--config", STORED / "configured/ulpgate.toml", "--out", "out")
        for key in ("configuration", "waivers", "verdict"):
            self.assertEqual(self.record("out/report.json")[key], stored("configured/report.json")[key])

    def test_its_folders_are_known_as_ours(self):
        out = shutil.copytree(STORED / "shard-1", self.here / "out")
        shutil.copy(STORED / "bench.json", out)
        self.ulpgate("verify", "phylo.sum", "--backend", "scalar", "--effort", "quick", "--out", out)
        self.ulpgate("merge", out / "previous", STORED / "shard-2", status=1)
        self.ulpgate("bench", "phylo.sum", "--backend", "scalar", "--size", "l2", "--repetitions", 1, "--out", out)
        self.assertEqual(stored(out / "bench.json.previous"), stored("bench.json"))


unittest.main()
