"""Real alignments and gauge fields with known answers, from the folder that ULPGATE_DATA names."""

import json
import os
from pathlib import Path

import pytest

from program import ulpgate

pytestmark = pytest.mark.skipif(not os.environ.get("ULPGATE_DATA"), reason="needs ULPGATE_DATA")
DATA = Path(os.environ.get("ULPGATE_DATA", "")).resolve()


def likelihood(case, *more, status=0):
    folder = DATA / "phylo" / case
    expected = json.loads((folder / "expected.json").read_text())
    printed = ulpgate(
        "likelihood",
        "--alignment",
        folder / expected["alignment"],
        "--tree",
        folder / "tree.nwk",
        "--model",
        folder / "model.txt",
        "--json",
        *more,
        status=status,
    )
    return json.loads(printed), float(expected["lnL"])


def test_likelihoods():
    cases = [folder.name for folder in (DATA / "phylo").iterdir()]
    assert cases
    for case in cases:
        result, wanted = likelihood(case)
        for value in (float(result["reference"]), *result["backends"].values()):
            assert value / wanted == pytest.approx(1, abs=1e-13), case


def test_a_lost_rate_is_named():
    result, _ = likelihood("lost_rate945", "--expect", "-1790.74889684", status=1)
    assert "one count a site reproduces it" in result["results"][-1]["note"]


def test_plaquettes():
    entries = json.loads((DATA / "gauge/expected.json").read_text())
    assert entries
    for entry in entries:
        result = json.loads(
            ulpgate(
                "smear",
                "--gauge",
                DATA / "gauge" / entry["file"],
                "--rho",
                entry["rho"],
                "--steps",
                entry["steps"],
                "--json",
                *["--spatial"] * entry["spatial"],
            )
        )
        assert result["plaquette_before"] == pytest.approx(entry["plaquette_before"], abs=1e-12)
        for value in (float(result["reference"]), *result["backends"].values()):
            assert value == pytest.approx(entry["plaquette"], abs=1e-12), entry["file"]
