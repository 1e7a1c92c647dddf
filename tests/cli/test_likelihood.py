"""`likelihood` gives the value of a whole tree, names what a wrong claim did, and refuses damaged input."""

import functools
import gzip
import itertools
import json
import math
import os
import random
import re
from decimal import Decimal

import pytest

from program import ULPGATE, call, checked, needs, sum_plugin, ulpgate, write
from pruning import balanced, conflicting_rows


def run_on(rows, tree, model, *more, status=0):
    write("a.fasta.gz", gzip.compress("".join(f">{name}\n{row}\n" for name, row in rows.items()).encode()))
    printed = ulpgate(
        *"likelihood --alignment a.fasta.gz --tree".split(),
        write("t.nwk", tree + ";"),
        "--model",
        model,
        "--json",
        *more,
        status=status,
    )
    return checked(json.loads(printed), "measurement")


def test_two_taxa_under_jukes_and_cantor():
    decay = math.exp(-4 / 3 * 0.3)
    wanted = 2 * math.log((1 + 3 * decay) / 16) + math.log((1 - decay) / 16) + math.log(1 / 4)
    problem = {"a": "AACG", "b": "AAT-"}, "(a:0.1,b:0.2)", "JC"
    result = run_on(*problem, "--expect", f"{wanted:.6f}")
    assert float(result["reference"]) == pytest.approx(wanted, abs=1e-14)
    assert result["backends"]["scalar"] == pytest.approx(wanted, abs=1e-14)
    wrong = run_on(*problem, "--expect", f"{wanted + 1e-6:.6f}", status=1)
    assert "neither" in wrong["results"][-1]["note"]
    lost = run_on(*problem, "--expect", f"{wanted + 512 * math.log(2):.6f}", status=1)
    assert "2 times ln 2^256: rescales were made and not counted" in lost["results"][-1]["note"]


def test_a_single_rescale_is_named():
    rows = conflicting_rows(128)
    result = run_on(rows, balanced(list(rows), 1e-37), "JC+G4{1}", "--expect=-inf", status=1)
    assert "a single rescale a node" in result["results"][-1]["note"]
    assert result["results"][0]["status"] == "pass"


def test_a_large_polytomy_is_named():
    rows = {f"t{i}": "A" if i < 200 else "C" for i in range(500)}
    result = run_on(rows, "(" + ",".join(f"{name}:1e-4" for name in rows) + ")", "JC+G4{1}", status=1)
    assert "polytomy" in result["notes"][0]


def test_extreme_models():
    rows = {f"t{i}": "ACGT"[i % 4] + "A" + "AG"[i // 8] for i in range(16)}
    for alpha in (0.005, 0.02, 100, 10000):
        result = run_on(
            rows, balanced(list(rows), 1e-9), "GTR{0.03,30,1,0.1,9}+F{0.001,0.5,0.2,0.2989}" + f"+G4{{{alpha}}}"
        )
        assert "sum to 0.9999" in result["notes"][0]


def test_no_files_and_bad_files():
    assert "simulated" in ulpgate("likelihood")
    write("a.fasta", ">a\nAC\n>b\nA\n")
    assert "a.fasta:3: ragged" in ulpgate(
        "likelihood", "--alignment", "a.fasta", "--tree", "t", "--model", "JC", status=2
    )
    for size, lost in itertools.product((4000, 2**16, 2**16 + 1, 2**17), (1, 8, 9, 20)):
        write("a.gz", gzip.compress(b">a\n".ljust(size, b"A"))[:-lost])
        assert "a.gz: unexpected end" in ulpgate(
            "likelihood", "--alignment", "a.gz", "--tree", "t", "--model", "JC", status=2
        )


def test_a_plugin_that_is_never_called_does_not_pass():
    write("stub.c", ulpgate("describe", "phylo.partials_per_rate", "--stub", "c"))
    call("cc", "-w", "-shared", "-fPIC", "stub.c", "-o", "stub.so")
    problem = dict.fromkeys("abcd", "ACGT"), "((a:0.1,b:0.2):0.1,c:0.3,d:0.1)", "JC"
    right = run_on(*problem)["reference"]
    for plugin in ("./stub.so", sum_plugin("./sum.so")):
        for more in ((), ("--backend", "scalar"), ("--expect", right)):
            result = run_on(*problem, "--plugin", plugin, *more, status=3)
            assert "plugin was asked for, and was never called" in result["notes"]
    # This tree joins two inner nodes, so the empty kernel is called.
    rows = dict.fromkeys("abcdefgh", "ACGT")
    note = run_on(rows, balanced(list(rows), 0.1), "JC", "--plugin", "./stub.so", status=1)["results"][0]["note"]
    assert "with our phylo.pmatrix" in note


def refusal_of(content):
    return ulpgate(
        "likelihood",
        "--alignment",
        write("a.gz", content).name,
        "--tree",
        write("t", "(a:1,b:1);"),
        "--model",
        "JC",
        status=2,
    )


def test_gzip_members():
    first, second = gzip.compress(b">a\nAC\n>b\nA"), gzip.compress(b"G\n")
    assert "2 taxa, 2 sites" in ulpgate(
        "likelihood", "--alignment", write("a.gz", first + second), "--tree", write("t", "(a:1,b:1);"), "--model", "JC"
    )
    for kept in range(1, len(second)):
        assert "a.gz: unexpected end" in refusal_of(first + second[:kept])
    assert "a.gz: has trailing garbage: 3 bytes" in refusal_of(first + second + b"end")
    assert "a.gz: is a damaged gzip file" in refusal_of(first + second[:-8] + bytes(4) + second[-4:])


@needs("time")
def test_oversized_input_is_refused_in_little_memory():
    write("a.gz", gzip.compress(b"A" * 2**24) * 257)
    os.truncate(write("large", ">a\n"), 2**32 + 1)
    for file, more in (("a.gz", ["--tree", write("t", "(a:1,b:1);")]), ("large", [])):
        # A child of this process would start with this one's peak.
        measured = ("time", "--format", "peak of %M KiB", ULPGATE)
        printed = call(*measured, "likelihood", "--alignment", file, *more, "--model", "JC", status=2)
        assert f"{file}: is larger than the limit" in printed
        assert int(re.search(r"peak of (\d+) KiB", printed)[1]) < 2**20


def test_deep_nesting():
    def nested(depth):
        return "(" * depth + "a:0.1" + "):0" * (depth - 1) + ",b:0.1)"

    rows = {"a": "A", "b": "A"}
    assert run_on(rows, nested(20_000), "JC")["reference"] == run_on(rows, nested(1), "JC")["reference"]
    assert "deep:1: clades are nested past the limit" in ulpgate(
        "likelihood", "--alignment", "a.fasta.gz", "--tree", write("deep", nested(1_000_001)), "--model", "JC", status=2
    )


def test_a_large_tree_has_the_value_of_its_parts():
    """The parts are small enough for MPFR, and the whole is not."""
    draw = random.Random(1)
    rows = {f"t{i}": "".join(draw.choices("ACGTR-", k=400)) for i in range(32)}
    tree = functools.reduce(lambda below, name: f"({below}:{draw.random() ** 9},{name}:0.1)", rows)
    model = "GTR{1/5/0.1/2/9/1}+FU{0.1/0.2/0.3/0.4}+G4{0.3}"

    def lnl(first, end):
        part = {name: row[first:end] for name, row in rows.items()}
        return Decimal(run_on(part, tree, model, "--backend", "scalar")["reference"])

    whole, parts = lnl(0, 400), lnl(0, 200) + lnl(200, 400)
    assert len(whole.as_tuple().digits) < len(parts.as_tuple().digits)
    assert abs(whole / parts - 1) < 1e-16


def test_a_tree_that_underflows_long_double_keeps_its_value():
    rows = {f"t{i}": "AC" for i in range(9000)}
    star = "(" + ",".join(f"{name}:200" for name in rows) + ")"
    result = run_on(rows, star, "JC", "--backend", "scalar", status=(0, 3))
    assert float(result["reference"]) == pytest.approx(2 * 9000 * math.log(1 / 4), rel=1e-14)
