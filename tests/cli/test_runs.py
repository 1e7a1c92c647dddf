"""Finished runs of other programs: made by those that are installed, and written here for RAxML-NG."""

import json
import os
import re
from pathlib import Path

import pytest

from program import call, checked, needs, ulpgate, write
from pruning import AMBIGUOUS_COLUMNS, TREE, gamma_rates, log_likelihood, phylip, simulated_rows

ROWS = simulated_rows(300, ambiguous=True)
PROTEIN = {name: row[:60].replace("T", "L").replace("C", "E") for name, row in ROWS.items()}


@pytest.fixture(autouse=True)
def alignments_and_tree():
    write("a.phy", phylip(ROWS))
    write("protein.phy", phylip(PROTEIN))
    write("a.nwk", TREE)


def judge(run, *more, status=0, alignment="a.phy"):
    printed = ulpgate(
        "likelihood", "--alignment", alignment, "--run", run, "--backend", "scalar", "--json", *more, status=status
    )
    return printed if status == 2 else checked(json.loads(printed), "measurement")


def assert_holds_only_as_written(run):
    """The claim passes, and fails when every mention of it is moved by 1."""
    result = judge(run)
    claim = result["results"][-1]["value"]
    text = Path(run).read_bytes()

    def claiming(value):
        return re.sub(rb"-\d+\.\d+", lambda number: b"%.6f" % value if float(number[0]) == claim else number[0], text)

    for change in (-1, 1):
        write(run, claiming(claim + change))
        judge(run, status=1)
    write(run, text)
    return result


def run_iqtree(*words, alignment="a.phy"):
    call("iqtree2", "-s", alignment, "-pre", "run", "-nt", 1, "-seed", 1, "-redo", "-quiet", *words)
    return "run.iqtree"


@needs("iqtree2")
@pytest.mark.parametrize(
    "model",
    [
        "JC",
        "GTR+F+I+G4",
        "TIM2+R3",
        "TVM+I+R2",
        "HKY+FO+I",
        "K3P+G6 -gmedian",
        "TN+I{0.4}+G4{2} -blfix",
        "MFP -mset HKY,TN -cmax 2",
    ],
)
def test_iqtrees_models(model):
    assert assert_holds_only_as_written(run_iqtree("-te", "a.nwk", "-m", *model.split()))["allowance"] < 0.1


@needs("iqtree2")
def test_fixed_branch_lengths_leave_the_last_gain_out():
    run = run_iqtree("-te", "a.nwk", "-blfix", "-me", 0.5, "-m", "GTR+I+G4")
    result = judge(run)
    assert result["allowance_parts"]["unprinted"] == 0.5
    text = Path(run).read_text()
    for change in (-0.6, 0.1):
        moved = re.sub(r"(Log-likelihood of the tree:) \S+", rf"\1 {float(result['reference']) + change:.4f}", text)
        judge(write(run, moved), status=1)


@needs("iqtree2")
def test_renamed_and_identical_sequences():
    rows = {**ROWS, "twin(1) of t1": ROWS["t1"], "twin:2": ROWS["t1"], "twin+3": ROWS["t1"]}
    write("a.fasta", "".join(f">{name}\n{row}\n" for name, row in rows.items()))
    run = run_iqtree("-m", "HKY+G", "-fast", alignment="a.fasta")
    whole = judge(run, alignment="a.fasta")
    os.remove("run.treefile")
    assert float(judge(run, alignment="a.fasta")["reference"]) == pytest.approx(float(whole["reference"]), abs=1e-9)
    assert "is a run on 11 taxa, and a.phy has 8" in judge(run, status=2)


@needs("iqtree2")
def test_iqtrees_other_kinds_are_refused_by_name():
    write("parts", "DNA, one = 1-100\nDNA, two = 101-307\n")
    assert "partitioned" in judge(run_iqtree("-te", "a.nwk", "-q", "parts", "-m", "JC"), status=2)
    assert "non-reversible" in judge(run_iqtree("-te", "a.nwk", "-blfix", "-m", "3.3b"), status=2)
    run = run_iqtree("-te", "a.nwk", "-blfix", "-st", "AA", "-m", "LG", alignment="protein.phy")
    for alignment in ("a.phy", "protein.phy"):
        assert "protein" in judge(run, status=2, alignment=alignment).replace("protein.phy", "")
    write("c.phy", phylip({name: row[:30].replace("T", "C") for name, row in ROWS.items()}))
    run = run_iqtree("-te", "a.nwk", "-blfix", "-st", "CODON", "-m", "GY+FQ", alignment="c.phy")
    assert "codon" in judge(run, status=2, alignment="c.phy")


def run_raxml(words):
    name = str(len(os.listdir(Path.cwd())))
    call("raxmlHPC", "-T", 1, "-s", "a.phy", "-p", 1, "-n", name, *words.split())
    return f"RAxML_info.{name}"


@needs("raxmlHPC")
@pytest.mark.parametrize(
    "words",
    [
        "-f e -t a.nwk -m GTRGAMMA",
        "-f e -t a.nwk -m GTRGAMMAI --HKY85",
        "-f e -t a.nwk -m GTRGAMMAX -u",
        "-f e -t a.nwk -m GTRCAT -V",
        "-m GTRGAMMA",
        "-m GTRGAMMA --K80 -N 2",
        "-f a -x 1 -N 2 -m GTRCAT",
    ],
)
def test_raxmls_evaluations_and_searches(words):
    assert_holds_only_as_written(run_raxml(words))


@needs("raxmlHPC")
def test_a_search_that_moved_its_parameters_is_held_to_the_best_fit():
    def judged(lnl, status, start=-9999):
        changed = re.sub(r"(on tree 0 likelihood) \S+", rf"\1 {start:.6f}", text)
        return judge(write(run, re.sub(r"(Score of best tree) \S+", rf"\1 {lnl:.6f}", changed)), status=status)

    for model in ("GTRCAT", "GTRGAMMA"):
        run = run_raxml(f"-m {model} -t a.nwk")
        # A poor shape stands for parameters that the last optimisation left far behind.
        text = re.sub(r"alpha\[0\]: \S+", "alpha[0]: 2.000000", Path(run).read_text())
        too_high = judged(-1, 1)
        best = float(too_high["reference"]) + too_high["allowance_parts"]["unprinted"]
        judged(best, 0)
        judged(best + 1, 1)
        assert "-f e" in judged(best - 1, 3)["results"][-1]["note"]
        judged(best - 1, 1, start=best)


@needs("raxmlHPC")
def test_raxmls_other_kinds_are_refused_by_name():
    write("parts", "DNA, one = 1-100\nDNA, two = 101-307\n")
    assert "partitioned" in judge(run_raxml("-f e -e 9 -t a.nwk -m GTRGAMMA -q parts"), status=2)
    assert "per-site rate" in judge(run_raxml("-f e -e 9 -t a.nwk -m GTRCAT"), status=2)
    assert "protein runs" in judge(run_raxml("-f e -e 9 -t a.nwk -m PROTGAMMALG -s protein.phy"), status=2)


def run_phyml(words, alignment="a.phy"):
    # Debian's wrapper would start it through MPI.
    call(
        "phyml",
        "-i",
        alignment,
        *"-u a.nwk -b 0 --quiet --no_memory_check".split(),
        *words.split(),
        env={**os.environ, "PHYMLMPI": "no"},
    )
    return f"{alignment}_phyml_stats.txt"


@needs("phyml")
@pytest.mark.parametrize(
    "words",
    [
        "-m GTR -v e",
        "-m HKY85 -c 6 --use_median",
        "-m TN93 -c 1",
        "-m F84 --freerates -c 3",
        "-m K80",
        "-m F81 -c 1 -v 0.2",
    ],
)
def test_phymls_models(words):
    assert_holds_only_as_written(run_phyml("-o lr " + words))


@needs("phyml")
def test_phymls_protein_is_refused_by_name():
    assert "protein runs" in judge(run_phyml("-o n -d aa -c 1", "protein.phy"), status=2)


# Debian has neither PhyML 3.0 nor IQ-TREE 1.6, so their reports are written here.

PRECISE_TREE = re.sub(r"0\.\d+", lambda length: f"{float(length[0]):.10f}", TREE)


def test_phyml_does_not_say_whether_it_took_medians():
    write("a.phy_phyml_tree.txt", PRECISE_TREE)
    for median, word in ((False, "means"), (True, "medians")):
        lnl = log_likelihood(ROWS, TREE, rates=gamma_rates(1, 5, median=median))
        report = (
            f". Sequence filename: a.phy\n\n. Model of nucleotides substitution: JC69\n\n. Number of taxa: 8\n\n. Log-likelihood: {lnl:.5f}\n\n"
            ". Discrete gamma model: Yes\n  - Number of categories: 5\n  - Gamma shape parameter: 1.000\n"
        )
        result = assert_holds_only_as_written(write("a.phy_phyml_stats.txt", report).name)
        assert float(result["reference"]) == pytest.approx(lnl, abs=1e-9)
        assert f"nearer to that of the {word}" in " ".join(result["notes"])


def test_iqtree_flattens_names():
    write("a.fasta", "".join(f">gb|{name}/2019 a remark\n{row}\n" for name, row in ROWS.items()))
    write("a.treefile", re.sub(r"t\d", r"gb_\g<0>_2019", PRECISE_TREE))
    rates = "".join(f"  {pair}: 1.0000\n" for pair in ("A-C", "A-G", "A-T", "C-G", "C-T", "G-T"))
    lnl = log_likelihood(ROWS, TREE)
    write(
        "a.iqtree",
        f"Input data: 8 sequences with 307 nucleotide sites\nModel of substitution: JC\n{rates}State frequencies: (equal frequencies)\n"
        f"Model of rate heterogeneity: Uniform\nLog-likelihood of the tree: {lnl:.4f}\n",
    )
    assert float(judge("a.iqtree", alignment="a.fasta")["reference"]) == pytest.approx(lnl, abs=1e-9)


RATES, PI = (1.5, 6, 0.8, 1.3, 9, 1), (0.35, 0.27, 0.15, 0.23)
MATRIX = (
    "   Base frequencies (ML): 0.350000 0.270000 0.150000 0.230000 \n"
    "   Substitution rates (ML): 1.500000 6.000000 0.800000 1.300000 9.000000 1.000000 \n"
)


def write_run(parameters, lnl, model="GTR+FO"):
    write("x.raxml.bestTree", re.sub(r"0\.\d+", lambda length: f"{float(length[0]):.6f}", TREE))
    return write(
        "x.raxml.log",
        f"RAxML-NG v. 1.2.2\r\n\r\n[00:00:00] Loaded alignment with 8 taxa and 307 sites\n\nPartition 0: noname\n"
        f"Model: {model}\n\n{parameters}\nFinal LogLikelihood: {lnl:.6f}\n",
    ).name


@pytest.mark.parametrize(
    ("line", "sites"),
    [
        ("NONE", {}),
        (
            "GAMMA (6 cats, median),  alpha: 2.000000 (ML),  weights&rates: (0.166667,0.2)",
            {"rates": gamma_rates(2, 6, median=True)},
        ),
        (
            "FREE (2 cats, mean),  weights&rates: (0.750000,0.400000) (0.250000,2.800000) ",
            {"rates": (1, 7), "weights": (3, 1)},
        ),
    ],
)
def test_raxml_ngs_printed_parameters(line, sites):
    lnl = log_likelihood(ROWS, TREE, RATES, PI, **sites)
    result = assert_holds_only_as_written(write_run(f"   Rate heterogeneity: {line}\n{MATRIX}", lnl))
    assert float(result["reference"]) == pytest.approx(lnl, abs=1e-10)


def test_only_a_single_state_is_invariant():
    column = dict(zip(ROWS, AMBIGUOUS_COLUMNS[1], strict=True))
    exact = log_likelihood(ROWS, TREE, RATES, PI, invariant=0.5) - log_likelihood(
        column, TREE, RATES, PI, invariant=0.5
    )
    doubled = re.sub(r"0\.\d+", lambda length: str(2 * float(length[0])), TREE)
    lnl = exact + log_likelihood(column, doubled, RATES, PI) - 0.6931471805599453
    result = judge(write_run(f"   Rate heterogeneity: NONE\n   P-inv (ML): 0.500000\n{MATRIX}", lnl))
    assert float(result["reference"]) == pytest.approx(lnl, abs=1e-10)
    assert "not by RAxML-NG's rule" in result["notes"][0]


def test_the_files_beside_raxml_ngs_log():
    run = write_run("", log_likelihood(ROWS, TREE, (1, 4, 1, 1, 4, 1)))
    assert "no .bestModel file" in judge(run, status=2)
    write("x.raxml.bestModel", "K80{1.000000/4.000000}, noname = 1-307\n")
    assert_holds_only_as_written(run)
    os.remove("x.raxml.bestTree")
    assert "x.raxml.bestTree is not beside it" in judge(run, status=2)
    judge(run, "--tree", "a.nwk")


def test_unfinished_and_unknown_runs_are_refused():
    for parameters, model, cause in (
        ("Partition 1: b", "JC", "partitioned"),
        ("", "LG+G4m", "protein"),
        ("", "GTR+ASC_LEWIS", "ascertainment"),
    ):
        assert cause in judge(write_run(parameters, -1, model), status=2)
    assert "not a finished run" in judge(write("y.raxml.log", "RAxML-NG v. 1.2.2\n"), status=2)
    cut = ". Sequence filename: a.phy\n. Log-likelihood: -9.5\n"
    assert "has no line 'Number of taxa:'" in judge(write("z_phyml_stats.txt", cut), status=2)
    assert "is not IQ-TREE's" in judge("a.nwk", status=2)
    assert "leave out --expect" in judge("x.raxml.log", "--expect=-1", status=2)
    assert "leave out --model" in judge("x.raxml.log", "--model", "JC", status=2)
