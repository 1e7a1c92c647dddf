"""A run's pages keep hostile text as text, and a baseline excuses only what it knew."""

import contextlib
import json
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from program import TOP, ULPGATE, call, record, sum_plugin, ulpgate, write

HOSTILE = "<img src=x onerror=document.write(7*191)>|`]]>&\x1b"
SLIGHT = "(x > 0.9 ? x * (1 + 0x1p-47) : x)"


@pytest.fixture(scope="module")
def hostile_folder(tmp_path_factory):
    """Its `out` is a run with markup in the name of a backend and in the reason of a waiver."""
    folder = tmp_path_factory.mktemp("hostile")
    with contextlib.chdir(folder):
        write(
            "ulpgate.toml",
            "[[waiver]]\noperation = 'phylo'\nregion = 'typical'\nceiling = 99\nreason = '</p><script>alert(1)</script>'",
        )
        plugin = HOSTILE.replace("=", " ") + "=" + sum_plugin("sum.so", SLIGHT)
        ulpgate(
            *"verify phylo.sum stout.exp/f64 --effort quick --backend scalar,classic,neon,avx2 --plugin".split(),
            plugin,
            "--out",
            "out",
            status=1,
        )
    return folder


@pytest.fixture
def hostile_run(hostile_folder):
    shutil.copytree(hostile_folder, ".", dirs_exist_ok=True)


@pytest.mark.usefixtures("hostile_run")
def test_junit_and_markdown_keep_text_as_text():
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    names = [(case.get("classname"), case.get("name")) for case in suite]
    assert len(set(names)) == int(suite.get("tests"))
    assert (len(suite.findall("*/failure")), len(suite.findall("*/skipped"))) == (2, 2)
    assert any("<img src x" in name for _, name in names)
    summary = Path("out/summary.md").read_text()
    assert re.search(r"\| `` phylo.sum f64 <img .*\\\|`]]>&. `` \| fail", summary)
    assert "\x1b" not in summary


def in_browser(page):
    if not shutil.which("chromium"):
        pytest.skip("no chromium")
    return call(
        *"chromium --headless --no-sandbox --disable-gpu --disable-background-networking --window-size=1280,800".split(),
        f"--user-data-dir={Path.cwd()}/profile",
        "--dump-dom",
        page.absolute().as_uri(),
        timeout=120,
    )


def test_a_laptop_shows_seven_backends():
    ulpgate("report", TOP / "reports/published/report.json", "--out", "wide")
    measure = (
        "<script>box = document.querySelector('.scroll'); document.title = box.scrollWidth - box.clientWidth</script>"
    )
    page = in_browser(write("measured.html", Path("wide/index.html").read_text() + measure))
    for content in ("<th>classic-cuda</th>", "<title>0</title>"):
        assert content in page, content


def test_a_cell_that_fails_within_its_budget_says_why():
    ulpgate("verify", "phylo.derivatives", "--backend", "classic", "--effort", "quick", "--out", "guard", status=1)
    assert "<b>fail</b><small>out-of-bounds</small>" in in_browser(Path("guard/index.html"))


@pytest.mark.usefixtures("hostile_run")
def test_the_page_in_a_browser():
    page = in_browser(Path("out/index.html"))
    for content in (
        "<h1>ulpgate: fail</h1>",
        "Did not run",
        ">c1 = 0.004</text>",
        "jump across c1 = 0.004",
        "ulpgate replay cases/",
        "&lt;img src x",
        "&lt;script&gt;alert(1)",
    ):
        assert content in page
    assert not re.search("<(img|script|link)", page)


@pytest.mark.usefixtures("hostile_run")
def test_the_pages_come_from_the_record_alone():
    ulpgate("report", "out/report.json", "--out", "again")
    for name in ("index.html", "junit.xml", "summary.md"):
        assert (Path("again") / name).read_text() == (Path("out") / name).read_text()


@pytest.mark.usefixtures("hostile_run")
def test_an_interrupted_run_leaves_no_report():
    own = write("out/cases/notes.txt", "mine")
    with subprocess.Popen([ULPGATE, "verify", "--effort", "deep", "--out", Path("out")]) as run:
        deadline = time.monotonic() + 60
        while list(Path("out").glob("*.*")) and time.monotonic() < deadline:
            time.sleep(0.05)
        run.kill()
    assert list(Path("out").glob("*.*")) == []
    assert own.exists() and Path("out/previous/report.json").exists()


@pytest.mark.usefixtures("hostile_run")
def test_a_full_disk_leaves_no_report():
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    assert "cannot write" in ulpgate("report", "out", "--out", "small", status=2, preexec_fn=limit_file_size)
    assert list(Path("small").glob("*.*")) == []


def verify(fault, *more, status):
    return ulpgate("verify", "--effort", "quick", "--plugin", sum_plugin("new.so", fault), *more, status=status)


def test_only_what_got_worse_fails():
    verify(SLIGHT, "--out", "old", status=1)
    sum_plugin("old.so", SLIGHT)
    for against in (["--baseline", "old/report.json"], ["--against", "old.so"]):
        assert "0 changes" in verify(SLIGHT, *against, status=0)
        assert re.search("better: .* is gone", verify("x", *against, status=0))
        assert re.search(r"worse: .* went from 3\d.* to 25\d", verify(SLIGHT.replace("47", "44"), *against, status=1))
        verify(SLIGHT.replace("47", "44"), *against, "--factor", 10, status=0)
        assert "new finding: sign" in verify(f"fabs{SLIGHT}", *against, "--out", "new", status=1)
        assert ElementTree.parse("new/junit.xml").getroot().get("failures") == "1"


def test_a_result_that_stops_running_fails():
    verify("x", "--out", "old", status=0)
    old = record("old/report.json")
    old["results"].append({**old["results"][0], "operation": "phylo.sum_tip_tip"})
    assert "no longer does" in verify("x", "--baseline", write("b.json", json.dumps(old)), status=1)
    verify("x", "phylo.sum", "--baseline", "b.json", status=0)


def test_what_a_wider_sweep_finds_is_inconclusive():
    fault = "(x == 0 ? 1 : x)"
    verify(fault, "--out", "old", status=1)
    old = record("old/report.json")
    result = old["results"][0]
    result["findings"] = [finding for finding in result["findings"] if finding["region"] != "zero sites"]
    verify(fault, "--baseline", write("b.json", json.dumps(old)), status=1)
    result["regions"] = [region for region in result["regions"] if region["name"] != "zero sites"]
    assert "store a new one" in verify(fault, "--baseline", write("b.json", json.dumps(old)), status=3)


def test_the_published_report_still_opens():
    record(TOP / "reports/published/report.json")
    ulpgate("report", TOP / "reports/published/report.json", "--out", "site")
    assert Path("site/index.html").stat().st_size < 3e6


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not valid JSON"), ("[]", "not a report.json"), ('{"format": 2, "results": []}', "written in format 2")],
)
def test_other_files_are_refused(text, cause):
    assert cause in verify("x", "--baseline", write("b.json", text), status=2)
