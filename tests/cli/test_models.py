"""Substitution and rate models, against NumPy and against IQ-TREE where it is installed."""

import json
import re
from pathlib import Path

import pytest

from program import BUILD, call, checked, needs, ulpgate, write
from pruning import TREE, gamma_rates, log_likelihood, phylip, simulated_rows

ROWS = simulated_rows(60, ambiguous=True)
RATES, PI = (1.5, 6, 0.8, 1.3, 9, 1), (0.1, 0.2, 0.3, 0.4)
GTR = "GTR{1.5,6,0.8,1.3,9}+F{0.1,0.2,0.3,0.4}"


def likelihood(model, *more, rows=ROWS, tree=TREE, status=0):
    printed = ulpgate(
        "likelihood",
        "--alignment",
        write("a.phy", phylip(rows)),
        "--tree",
        write("a.nwk", tree),
        "--model",
        model,
        "--json",
        *more,
        status=status,
    )
    return checked(json.loads(printed), "measurement")


def test_rates_over_sites_on_every_backend():
    cases = {
        "": {},
        "+G1{2}": {},
        "+I{0.3}": {"invariant": 0.3},
        "+G4a{1}": {"rates": gamma_rates(1, 4, median=True)},
        "+IU{0.25}+G4m{2}": {"rates": gamma_rates(2, 4), "invariant": 0.25},
        "+G7a{3}+I{0.1}": {"rates": gamma_rates(3, 7, median=True), "invariant": 0.1},
        "+R3{0.5,0.1,0.3,1,0.2,4}": {"rates": (0.1, 1, 4), "weights": (5, 3, 2)},
        "+R4{0/1/2/3}{1/1/1/1}": {"rates": (0, 1, 2, 3)},
        "+I{0.2}+R5{1/2/3/4/9}{5/4/3/2/1}": {"rates": (1, 2, 3, 4, 9), "weights": (5, 4, 3, 2, 1), "invariant": 0.2},
        **{f"+G{classes}{{1}}": {"rates": gamma_rates(1, classes)} for classes in (2, 3, 5, 8, 13)},
    }
    for ending, sites in cases.items():
        result = likelihood(GTR + ending)
        for value in (float(result["reference"]), *result["backends"].values()):
            assert value == pytest.approx(log_likelihood(ROWS, TREE, RATES, PI, **sites), abs=1e-10), ending


def test_groups_of_rates_meet_across_rescales_and_tiles():
    # The ladder rescales slow rates far more often than fast ones, and the patterns fill two tiles.
    ladder = "(" * 399 + "t0:0.01" + "".join(f",t{i}:0.01):0.01" for i in range(1, 400)) + ";"
    deep = {f"t{i}": "A" + "ACGT"[i % 4] + "AG"[i // 200] + "-" for i in range(400)}
    wide = {f"t{i + 1}": "".join("ACGT"[site >> 2 * i & 3] for site in range(2100)) for i in range(8)}
    for rows, tree in ((deep, ladder), (wide, TREE), ({"a": "AC", "b": "AG"}, "(a:0.1,b:0.2);")):
        assert likelihood(GTR + "+I{0.2}+G9{0.1}", rows=rows, tree=tree)["verdict"] == "pass"


def test_the_eigen_basis_serves_them_too():
    result = likelihood(GTR + "+I{0.2}+G6{1}", "--backend", "classic")
    assert result["backends"]["classic"] == pytest.approx(
        log_likelihood(ROWS, TREE, RATES, PI, gamma_rates(1, 6), None, 0.2), abs=1e-9
    )


def test_peers_are_timed_on_the_same_model():
    peers = [library.stem for library in (BUILD / "lib/peers").glob("*.so")]
    if not peers:
        pytest.skip("no peer library is installed")
    printed = ulpgate(
        *"bench phylo.tree --alignment".split(),
        write("a.phy", phylip(ROWS)),
        "--tree",
        write("a.nwk", TREE),
        "--model",
        GTR + "+I{0.2}+G5{1}",
        *"--repetitions 1 --seconds 0.001 --out out".split(),
    )
    for peer in peers:
        assert f"phylo.tree/f64/{peer}/" in Path("out/bench.json").read_text(), printed


def test_rounding_is_carried_through():
    def lnl(tree=TREE, kappa=4.5, invariant=0.25):
        return log_likelihood(ROWS, tree, (1, kappa, 1, 1, kappa, 1), invariant=invariant)

    def effect(*moved):
        return max(abs(value - lnl()) for value in moved)

    branches = sum(
        effect(
            *(
                lnl(TREE[: length.start()] + str(float(length[0]) + side) + TREE[length.end() :])
                for side in (-0.005, 0.005)
            )
        )
        for length in re.finditer(r"0\.\d+", TREE)
    )
    parameters = effect(lnl(kappa=4.45), lnl(kappa=4.55)) + effect(lnl(invariant=0.245), lnl(invariant=0.255))
    total = branches + parameters
    for side in (-1, 1):
        near, far = (f"--expect={lnl() + side * share * total:.8f}" for share in (0.99, 1.01))
        parts = likelihood("K80{4.5}+I{0.25}", near, "--rounded")["allowance_parts"]
        assert parts["branch_lengths"] == pytest.approx(branches, abs=1e-9)
        assert parts["parameters"] == pytest.approx(parameters, abs=1e-9)
        likelihood("K80{4.5}+I{0.25}", far, "--rounded", status=1)
        assert "--rounded" in likelihood("K80{4.5}+I{0.25}", near, status=1)["results"][-1]["note"]
        assert "--rounded" not in likelihood("K80{4.5}+I{0.25}", far, status=1)["results"][-1]["note"]


@needs("iqtree2")
def test_iqtree_reads_each_string_as_we_do():
    given = "+F{0.1,0.2,0.3,0.4}"
    for model in (
        "JC69",
        "F81" + given,
        "K2P{4}",
        "HKY85{4}",
        "TNe{3,5}",
        "TrN{3,5}+F",
        "K3P{3,0.5}",
        "TPM1uf{3,0.5}" + given,
        "TPM2{2,5}+FQ",
        "TPM2u{2,5}" + given,
        "TPM3u{2,5}+F",
        "TIMe{2,3,5}",
        "TIM{2,3,5}",
        "TIM2{2,3,5}",
        "TIM2e{2,3,5}",
        "TIM3{2,3,5}" + given,
        "TIM3e{2,3,5}",
        "TVM{2,3,5,7}+F+I{0.2}",
        "TVMe{2,3,5,7}+G6{0.4}",
        "SYM{2,3,5,7,0.5}",
        "REV{2,3,5,7,0.5}+I{0.3}+G{0.7}",
        "HKY85{4,2}+FQ",
        "011230{2,3,5}" + given,
        "HKY{4}+R3{0.5,0.1,0.3,1,0.2,4}",
    ):
        ours = float(likelihood(model, "--backend", "scalar")["reference"])
        call("iqtree2", "-s", "a.phy", "-te", "a.nwk", "-blfix", "-m", model, "-nt", 1, "-redo", "-quiet")
        theirs = re.search(r"Log-likelihood of the tree: (\S+)", Path("a.phy.iqtree").read_text())[1]
        assert ours == pytest.approx(float(theirs), abs=1e-4), model
