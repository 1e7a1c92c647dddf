import json
import resource
import shutil
import signal
import subprocess
import time
import unittest
from xml.etree import ElementTree

from testing.harness import TOP, ULPGATE, ProgramTest

HOSTILE = "<img src=x onerror=document.write(7*191)>|`]]>&\x1b"
SLIGHT = "(x > 0.9 ? x * (1 + 0x1p-47) : x)"


class Pages(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("ulpgate.toml", "[[waiver]]\noperation = 'phylo'\nregion = 'typical'\nceiling = 99\nreason = '</p><script>alert(1)</script>'")
        plugin = HOSTILE.replace("=", " ") + "=" + self.sum_plugin("sum.so", SLIGHT)
        self.ulpgate("verify", "phylo.sum", "stout.exp/f64", "--effort", "quick", "--backend", "scalar,classic,neon,avx2", "--plugin", plugin, "--out", "out", status=1)

    def test_junit_and_markdown_keep_text_as_text(self):
        suite = ElementTree.parse(self.here / "out/junit.xml").find("testsuite")
        names = [(case.get("classname"), case.get("name")) for case in suite]
        self.assertEqual(len(set(names)), int(suite.get("tests")))
        self.assertEqual((len(suite.findall("*/failure")), len(suite.findall("*/skipped"))), (2, 2))
        self.assertTrue(any("<img src x" in name for _, name in names))
        summary = (self.here / "out/summary.md").read_text()
        self.assertRegex(summary, r"\| `` phylo.sum f64 <img .*\\\|`]]>&. `` \| fail")
        self.assertNotIn("\x1b", summary)

    def in_browser(self, page):
        if not shutil.which("chromium"):
            self.skipTest("no chromium")
        return self.call("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                         "--window-size=1280,800", f"--user-data-dir={self.here}/profile", "--dump-dom", page.as_uri(), timeout=120)

    def test_a_laptop_shows_seven_backends(self):
        self.ulpgate("report", TOP / "reports/published/report.json", "--out", "wide")
        measure = "<script>box = document.querySelector('.scroll'); document.title = box.scrollWidth - box.clientWidth</script>"
        page = self.in_browser(self.write("measured.html", (self.here / "wide/index.html").read_text() + measure))
        for content in ("<th>classic-cuda</th>", "<title>0</title>"):
            self.assertTrue(content in page, content)

    def test_a_cell_that_fails_within_its_budget_says_why(self):
        self.ulpgate("verify", "phylo.derivatives", "--backend", "classic", "--effort", "quick", "--out", "guard", status=1)
        self.assertIn("<b>fail</b><small>out-of-bounds</small>", self.in_browser(self.here / "guard/index.html"))

    def test_the_page_in_a_browser(self):
        page = self.in_browser(self.here / "out/index.html")
        for content in ("<h1>ulpgate: fail</h1>", "Did not run", ">c1 = 0.004</text>", "jump across c1 = 0.004", "ulpgate replay cases/",
                        "&lt;img src x", "&lt;script&gt;alert(1)"):
            self.assertIn(content, page)
        self.assertNotRegex(page, "<(img|script|link)")

    def test_the_pages_come_from_the_record_alone(self):
        self.ulpgate("report", "out/report.json", "--out", "again")
        for name in ("index.html", "junit.xml", "summary.md"):
            self.assertEqual((self.here / "again" / name).read_text(), (self.here / "out" / name).read_text())

    def test_an_interrupted_run_leaves_no_report(self):
        own = self.write("out/cases/notes.txt", "mine")
        with subprocess.Popen([ULPGATE, "verify", "--effort", "deep", "--out", self.here / "out"]) as run:
            deadline = time.monotonic() + 60
            while list((self.here / "out").glob("*.*")) and time.monotonic() < deadline:
                time.sleep(0.05)
            run.kill()
        self.assertEqual(list((self.here / "out").glob("*.*")), [])
        self.assertTrue(own.exists() and (self.here / "out/previous/report.json").exists())

    def test_a_full_disk_leaves_no_report(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

        self.assertIn("cannot write", self.ulpgate("report", "out", "--out", "small", status=2, preexec_fn=limit_file_size))
        self.assertEqual(list((self.here / "small").glob("*.*")), [])


class Baselines(ProgramTest):
    def verify(self, fault, *more, status):
        return self.ulpgate("verify", "--effort", "quick", "--plugin", self.sum_plugin("new.so", fault), *more, status=status)

    def test_only_what_got_worse_fails(self):
        self.verify(SLIGHT, "--out", "old", status=1)
        self.sum_plugin("old.so", SLIGHT)
        for against in (["--baseline", "old/report.json"], ["--against", "old.so"]):
            self.assertIn("0 changes", self.verify(SLIGHT, *against, status=0))
            self.assertRegex(self.verify("x", *against, status=0), "better: .* is gone")
            self.assertRegex(self.verify(SLIGHT.replace("47", "44"), *against, status=1), r"worse: .* went from 3\d.* to 25\d")
            self.verify(SLIGHT.replace("47", "44"), *against, "--factor", 10, status=0)
            self.assertIn("new finding: sign", self.verify(f"fabs{SLIGHT}", *against, "--out", "new", status=1))
            self.assertEqual(ElementTree.parse(self.here / "new/junit.xml").getroot().get("failures"), "1")

    def test_a_result_that_stops_running_fails(self):
        self.verify("x", "--out", "old", status=0)
        old = self.record("old/report.json")
        old["results"].append({**old["results"][0], "operation": "phylo.sum_tip_tip"})
        self.assertIn("no longer does", self.verify("x", "--baseline", self.write("b.json", json.dumps(old)), status=1))
        self.verify("x", "phylo.sum", "--baseline", "b.json", status=0)

    def test_what_a_wider_sweep_finds_is_inconclusive(self):
        fault = "(x == 0 ? 1 : x)"
        self.verify(fault, "--out", "old", status=1)
        old = self.record("old/report.json")
        result = old["results"][0]
        result["findings"] = [finding for finding in result["findings"] if finding["region"] != "zero sites"]
        self.verify(fault, "--baseline", self.write("b.json", json.dumps(old)), status=1)
        result["regions"] = [region for region in result["regions"] if region["name"] != "zero sites"]
        self.assertIn("store a new one", self.verify(fault, "--baseline", self.write("b.json", json.dumps(old)), status=3))

    def test_the_published_report_still_opens(self):
        self.record(TOP / "reports/published/report.json")
        self.ulpgate("report", TOP / "reports/published/report.json", "--out", "site")
        self.assertLess((self.here / "site/index.html").stat().st_size, 3e6)

    def test_other_files_are_refused(self):
        for text, cause in (("{", "not valid JSON"), ("[]", "not a report.json"), ('{"format": 2, "results": []}', "written in format 2")):
            self.assertIn(cause, self.verify("x", "--baseline", self.write("b.json", text), status=2))


unittest.main()
