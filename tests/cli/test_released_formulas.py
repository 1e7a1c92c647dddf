"""What release 0.1.0 wrote for a formula and a prototype still opens, and means the same."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from program import TOP, compile_plugin, findings, record, ulpgate, write

STORED = TOP / "fixtures/cases/released/0.1.0"
FORMULA = [
    "--formula",
    STORED / "softplus.formula",
    "--format",
    "f32",
    "--config",
    "/dev/null",
    "--plugin",
    "./kernels.so",
]


def stored(name):
    return json.loads((STORED / name).read_text())


def meaning(result):
    found = {(f["kind"], f["region"], f["failures"], f["error"], f["waiver"]) for f in result["findings"]}
    return result["status"], result["cases"], result["worst_error"], found


@pytest.fixture(autouse=True)
def stored_configuration_and_kernels():
    shutil.copy(STORED / "ulpgate.toml", Path.cwd())
    build()


def build(*options):
    compile_plugin("kernels.so", STORED / "kernels.c", "-O1", *options)


@pytest.mark.parametrize("name", ["formula", "prototype", "python"])
def test_every_report_gives_its_pages_with_its_causes(name):
    ulpgate("report", STORED / name / "report.json", "--out", name)
    summary = (Path(name) / "summary.md").read_text()
    result = stored(f"{name}/report.json")["results"][0]
    assert summary.startswith("## ulpgate: fail\n"), summary
    assert f"{result['cases']:,} cases" in summary
    assert result["causes"][0]["sentence"] in summary


@pytest.mark.parametrize(("name", "words"), [("formula", FORMULA), ("prototype", [])])
def test_a_baseline_knows_its_findings_and_excuses_no_other(name, words):
    verify = ["verify", *words, "--effort", "quick", "--baseline", STORED / name / "report.json"]
    build()
    ulpgate(*verify, "--out", name, status=(0, 3))
    changes = " ".join(change["detail"] for change in record(f"{name}/report.json")["changes"])
    for kind, region in findings(stored(f"{name}/report.json"), "row_max" if name == "prototype" else name):
        assert f"new finding: {kind} in '{region}'" not in changes
    build("-DRIGHT")
    assert "is gone" in ulpgate(*verify)
    build("-DWORSE")
    assert "store a new one" in ulpgate(*verify, status=3)


def test_the_shards_merge_into_the_whole():
    ulpgate("merge", STORED / "prototype-shard-2", STORED / "prototype-shard-1", "--out", "merged", status=1)
    merged = record("merged/report.json")["results"][0]
    whole = stored("prototype/report.json")["results"][0]
    assert meaning(merged) == meaning(whole)
    for finding, old in zip(merged["findings"], whole["findings"], strict=True):
        for key in ("failures", "clear_failures", "cases"):
            assert finding["common"][key] == sum(share[key] for share in old["shares"])


def test_every_case_fails_again_and_passes_on_a_right_kernel():
    cases = [*STORED.glob("formula/cases/*.json"), *STORED.glob("prototype/cases/*.json")]
    assert len(cases) > 15
    for options, status in (([], 1), (["-DRIGHT"], 0)):
        build(*options)
        for file in cases:
            ulpgate("replay", file, "--plugin", "./kernels.so", "--config", "/dev/null", status=status)


def test_the_export_is_judged():
    sweep = shutil.copytree(STORED / "export", Path("sweep"))
    check = [
        "check",
        "--formula",
        "y = 2 * x; require abs(x) <= 100",
        "--format",
        "e4m3",
        "--config",
        "/dev/null",
        sweep,
    ]
    for step, status in ((8, 0), (9, 1)):
        for folder in (sweep / "e4m3").iterdir():
            codes = np.load(folder / "x.npy").view(np.uint8)
            sizes = codes & 127
            # A subnormal code doubles, and any other gains one in its exponent.
            np.save(folder / "y.npy", (codes + np.where(sizes < 8, sizes, step).astype(np.uint8)).view("V1"))
        ulpgate(*check, status=status)


def test_the_timings_compare_and_make_a_history():
    slower = stored("bench.json")
    for row in slower["benchmarks"]:
        row["items_per_second"] *= 0.01 if "/plugin/" in row["name"] else 1
    assert "+9900.0 %" in ulpgate(
        "compare", STORED / "bench.json", write("new.json", json.dumps(slower)), status=(1, 3)
    )
    assert "from 6 records" in ulpgate("report", STORED, "--out", "site")


def test_the_configuration_says_the_same():
    ulpgate("verify", "--effort", "quick", "--out", "out", status=1)
    now, before = record("out/report.json"), stored("prototype/report.json")
    for key in ("configuration", "waivers"):
        assert now[key] == before[key]
    assert now["results"][0]["contract"] == before["results"][0]["contract"]
