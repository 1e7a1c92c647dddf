"""What release 0.1.0 wrote for a formula and a prototype still opens, and means the same."""

import json
import shutil
import unittest

import numpy as np
from testing.harness import TOP, ProgramTest, findings

STORED = TOP / "fixtures/cases/released/0.1.0"
FORMULA = ["--formula", STORED / "softplus.formula", "--format", "f32", "--config", "/dev/null", "--plugin", "./kernels.so"]


def stored(name):
    return json.loads((STORED / name).read_text())


def meaning(result):
    found = {(f["kind"], f["region"], f["failures"], f["error"], f["waiver"]) for f in result["findings"]}
    return result["status"], result["cases"], result["worst_error"], found


class Released(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copy(STORED / "ulpgate.toml", self.here)
        self.build()

    def build(self, *options):
        self.call("cc", "-O1", "-shared", "-fPIC", *options, STORED / "kernels.c", "-o", "kernels.so", "-lm")

    def test_every_report_gives_its_pages_with_its_causes(self):
        for name in ("formula", "prototype", "python"):
            with self.subTest(name):
                self.ulpgate("report", STORED / name / "report.json", "--out", name)
                summary = (self.here / name / "summary.md").read_text()
                result = stored(f"{name}/report.json")["results"][0]
                self.assertTrue(summary.startswith("## ulpgate: fail\n"), summary)
                self.assertIn(f"{result['cases']:,} cases", summary)
                self.assertIn(result["causes"][0]["sentence"], summary)

    def test_a_baseline_knows_its_findings_and_excuses_no_other(self):
        for name, words in (("formula", FORMULA), ("prototype", [])):
            with self.subTest(name):
                verify = ["verify", *words, "--effort", "quick", "--baseline", STORED / name / "report.json"]
                self.build()
                self.ulpgate(*verify, "--out", name, status=(0, 3))
                changes = " ".join(change["detail"] for change in self.record(f"{name}/report.json")["changes"])
                for kind, region in findings(stored(f"{name}/report.json"), "row_max" if name == "prototype" else name):
                    self.assertNotIn(f"new finding: {kind} in '{region}'", changes)
                self.build("-DRIGHT")
                self.assertIn("is gone", self.ulpgate(*verify))
                self.build("-DWORSE")
                self.assertIn("store a new one", self.ulpgate(*verify, status=3))

    def test_the_shards_merge_into_the_whole(self):
        self.ulpgate("merge", STORED / "prototype-shard-2", STORED / "prototype-shard-1", "--out", "merged", status=1)
        merged = self.record("merged/report.json")["results"][0]
        whole = stored("prototype/report.json")["results"][0]
        self.assertEqual(meaning(merged), meaning(whole))
        for finding, old in zip(merged["findings"], whole["findings"], strict=True):
            for key in ("failures", "clear_failures", "cases"):
                self.assertEqual(finding["common"][key], sum(share[key] for share in old["shares"]))

    def test_every_case_fails_again_and_passes_on_a_right_kernel(self):
        cases = [*STORED.glob("formula/cases/*.json"), *STORED.glob("prototype/cases/*.json")]
        self.assertGreater(len(cases), 15)
        for options, status in (([], 1), (["-DRIGHT"], 0)):
            self.build(*options)
            for file in cases:
                with self.subTest(file.name, status=status):
                    self.ulpgate("replay", file, "--plugin", "./kernels.so", "--config", "/dev/null", status=status)

    def test_the_export_is_judged(self):
        sweep = shutil.copytree(STORED / "export", self.here / "sweep")
        check = ["check", "--formula", "y = 2 * x; require abs(x) <= 100", "--format", "e4m3", "--config", "/dev/null", sweep]
        for step, status in ((8, 0), (9, 1)):
            for folder in (sweep / "e4m3").iterdir():
                codes = np.load(folder / "x.npy").view(np.uint8)
                sizes = codes & 127
                # A subnormal code doubles, and any other gains one in its exponent.
                np.save(folder / "y.npy", (codes + np.where(sizes < 8, sizes, step).astype(np.uint8)).view("V1"))
            self.ulpgate(*check, status=status)

    def test_the_timings_compare_and_make_a_history(self):
        slower = stored("bench.json")
        for row in slower["benchmarks"]:
            row["items_per_second"] *= 0.01 if "/plugin/" in row["name"] else 1
        self.assertIn("+9900.0 %", self.ulpgate("compare", STORED / "bench.json", self.write("new.json", json.dumps(slower)), status=(1, 3)))
        self.assertIn("from 6 records", self.ulpgate("report", STORED, "--out", "site"))

    def test_the_configuration_says_the_same(self):
        self.ulpgate("verify", "--effort", "quick", "--out", "out", status=1)
        now, before = self.record("out/report.json"), stored("prototype/report.json")
        for key in ("configuration", "waivers"):
            self.assertEqual(now[key], before[key])
        self.assertEqual(now["results"][0]["contract"], before["results"][0]["contract"])


unittest.main()
