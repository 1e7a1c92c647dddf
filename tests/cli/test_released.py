"""The files that the release wrote still open, and mean the same."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from program import TOP, compile_plugin, findings, record, sum_plugin, ulpgate, write

STORED = TOP / "fixtures/cases/released/1"
FAMILIES = [
    "phylo.evaluate",
    "phylo.derivatives",
    "stout.coefficients_f/f32",
    "clover.pack",
    "edges",
    "--backend",
    "scalar,classic",
]


def stored(name):
    return json.loads((STORED / name).read_text())


def meaning(report):
    return [
        (
            r["status"],
            r["cases"],
            r["worst_error"],
            {(f["kind"], f["region"], f["failures"], f["error"]) for f in r["findings"]},
        )
        for r in report["results"]
    ]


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


@pytest.fixture(autouse=True)
def stored_kernel():
    compile_plugin("kernel.so", STORED / "kernel.c", "-O1")


def test_every_report_gives_its_pages():
    reports = sorted(STORED.glob("*/report.json"))
    assert len(reports) == 6
    for file in reports:
        ulpgate("report", file, "--out", file.parent.name)
        summary = (Path(file.parent.name) / "summary.md").read_text()
        assert summary.startswith(f"## ulpgate: {stored(file)['verdict']}\n"), summary
        assert f"{sum(r['cases'] for r in stored(file)['results']):,} cases" in summary


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_a_baseline_excuses_the_same_kernel_and_no_worse_one(effort):
    verify = ["verify", "--effort", effort, "--baseline", STORED / effort / "report.json", "--plugin"]
    ulpgate(*verify, "kernel.so")
    assert "new finding: " in ulpgate(*verify, sum_plugin("worse.so", "-x"), status=3)


def test_the_families_baseline_stays_green():
    ulpgate("verify", *FAMILIES, "--baseline", STORED / "families/report.json")


def test_the_shards_merge_into_the_whole():
    ulpgate("merge", STORED / "shard-2", STORED / "shard-1", "--out", "merged", status=1)
    assert meaning(record("merged/report.json")) == meaning(stored("quick/report.json"))


def test_every_case_shows_its_finding_and_passes_on_a_right_kernel():
    cases = sorted(STORED.glob("*/cases/*.case.json"))
    assert len(cases) == 15
    for file in cases:
        case = stored(file)
        ulpgate(
            "replay",
            file,
            *(["--plugin", "kernel.so"] if case["backend"] == "plugin" else []),
            "--out",
            "out",
            status=1,
        )
        assert (case["kind"], case["region"]) in findings(record("out/report.json"), case["operation"])
        # The release shrank a bias to values on which a right kernel's rounding is one-sided too.
        if case["kind"] != "bias":
            ulpgate("replay", file, "--backend", "scalar")


def test_the_export_is_judged():
    sweep = shutil.copytree(STORED / "export", Path("sweep"))
    for factor, status in ((1, 0), (1.001, 1)):
        for folder in (sweep / "f32").iterdir():
            f = exponential_coefficients(np.load(folder / "c0.npy"), np.load(folder / "c1.npy"))
            np.save(folder / "f.npy", f * np.float32(factor))
        ulpgate("check", "stout.coefficients_f", sweep, status=status)


def test_the_timings_compare_and_make_a_history():
    for factor, status, words in ((1, (0, 3), "0 slower, 0 faster"), (0.01, (1,), "1 slower")):
        timings = stored("bench.json")
        for row in timings["benchmarks"]:
            row["items_per_second"] *= factor if "/scalar/" in row["name"] else 1
        assert words in ulpgate("compare", STORED / "bench.json", write("new.json", json.dumps(timings)), status=status)
    assert "from 7 records" in ulpgate("report", STORED, "--out", "site")
    assert "items a second, l2" in Path("site/history.html").read_text()


def test_the_configuration_says_the_same():
    ulpgate(
        *"verify phylo.sum stout.coefficients/f32 --backend scalar --plugin kernel.so --effort quick --config".split(),
        STORED / "configured/ulpgate.toml",
        "--out",
        "out",
    )
    for key in ("configuration", "waivers", "verdict"):
        assert record("out/report.json")[key] == stored("configured/report.json")[key]


def test_its_folders_are_known_as_ours():
    out = shutil.copytree(STORED / "shard-1", Path("out").absolute())
    shutil.copy(STORED / "bench.json", out)
    ulpgate("verify", "phylo.sum", "--backend", "scalar", "--effort", "quick", "--out", out)
    ulpgate("merge", out / "previous", STORED / "shard-2", status=1)
    ulpgate("bench", "phylo.sum", "--backend", "scalar", "--size", "l2", "--repetitions", 1, "--out", out)
    assert stored(out / "bench.json.previous") == stored("bench.json")
