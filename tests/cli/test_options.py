"""What the command line asks for is done, or refused."""

import os
import re
from pathlib import Path

import numpy as np

from program import SUM_PLUGIN, call, compile_plugin, sum_plugin, ulpgate, write

QUICK = ["verify", "phylo.sum", "--effort", "quick"]


def test_no_option_takes_an_empty_value():
    tried = 0
    for command in re.findall(r"^  ([a-z]+) ", ulpgate("--help"), re.MULTILINE):
        for option in re.findall(r"^  (--[a-z]+) [A-Z\[]", ulpgate(command, "--help"), re.MULTILINE):
            for words in ([option, ""], [option + "=", "x"]):
                assert f"the value after {option} is empty" in ulpgate(command, *words, status=2)
                tried += 1
    assert tried > 100
    for nothing in ("", " ", "[]"):
        assert "is empty" in ulpgate("verify", nothing, status=2)


def test_odd_values_are_named():
    for option, values in (
        ("--backend", ["scalar,,classic", "scalar,", ",", "--seed=2"]),
        ("--require", ["scalar, "]),
        ("--seed", ["0x10", "1e3", "1.5", "-1", " 1", str(2**64)]),
        ("--effort", ["Quick"]),
        ("--timeout", ["nan", "inf", "1e999", "0x1p3", "1s"]),
        ("--factor", ["nan", "inf"]),
    ):
        for value in values:
            assert option in ulpgate("verify", "phylo.sum", option, value, status=2), value
    assert "--size" in ulpgate("bench", "--size", "l2,l3", status=2)
    assert "from 1 to" in ulpgate("bench", "--repetitions", 0, status=2)
    assert "--timeout" in ulpgate("mutants", "--timeout", 0, status=2)
    for command in ("hunt", "bench"):
        assert "at most 10000000" in ulpgate(command, "phylo.sum", "--seconds", "1e9", status=2)


def test_numbers_are_decimal_and_lists_add_up():
    printed = ulpgate(
        "verify", "--backend", "scalar", "phylo.sum", "--backend", "scalar,neon", "--effort=quick", "--seed", "010"
    )
    assert "seed 10," in printed
    assert re.search(r"(?s)scalar.*neon", printed)


def test_a_waiver_names_a_backend_that_there_is():
    write("ulpgate.toml", "[[waiver]]\noperation = 'phylo.sum'\nbackend = 'mine'\nreason = 'known'\nceiling = 9")
    ulpgate(*QUICK, "--plugin", "mine=" + sum_plugin("sum.so"))
    assert "ulpgate.toml: a waiver of phylo.sum is for 'mine'" in ulpgate(*QUICK, "--plugin", "mien=sum.so", status=2)
    ulpgate("verify", "edges", "--effort", "quick", "--backend", "scalar")


def test_so_does_a_budget():
    write("ulpgate.toml", "[[budget]]\noperation = 'phylo.sum'\nbackend = 'mine'\nerror = 99")
    ulpgate(*QUICK, "--plugin", "mine=" + sum_plugin("sum.so", "x * (1 + 0x1p-47)"))
    ulpgate(*QUICK, "--plugin", "mine=sum.so", "--plugin", "other=sum.so", status=1)
    assert "ulpgate.toml: a budget of phylo.sum is for 'mine'" in ulpgate(*QUICK, "--plugin", "mien=sum.so", status=2)


def test_a_plugin_that_was_never_called_is_no_pass():
    both = ["--backend", "scalar", "--plugin", "mine=" + sum_plugin("sum.so")]
    ulpgate("hunt", "stout.exp/f64", "--backend", "scalar", "--seconds", 0.2, "--out", "out", status=(0, 3))
    for words in (
        ["verify", "edges", "--effort", "quick"],
        ["hunt", "stout.exp/f64", "--seconds", 0.2],
        ["replay", "out/cases/worst-1.case.json"],
    ):
        assert "mine is required, and did not run" in ulpgate(*words, *both, status=3)
    assert "nothing was timed for mine" in ulpgate(
        "bench", "edges", "--size", "l2", "--repetitions", 1, *both, status=3
    )


def test_nor_is_one_whose_setup_failed():
    compile_plugin("sum.so", SUM_PLUGIN + "int ulpgate_setup(void) { return 1; }", "-DFAULT=x")
    ulpgate(*QUICK, "--backend", "scalar", "--plugin", "sum.so", status=3)


def test_nor_is_a_backend_without_the_kernel_even_in_shards():
    for shard in (1, 2):
        ulpgate(
            *"verify phylo.partials/f64 --effort quick --backend scalar,classic --shard".split(),
            f"{shard}/2",
            "--out",
            shard,
            status=3,
        )
    assert "classic is required" in ulpgate("merge", 1, 2, status=3)


def test_nor_is_an_operation_that_was_not_timed():
    printed = ulpgate(
        "bench", "edges", "phylo.partials", "--backend", "classic", "--size", "l2", "--repetitions", 1, status=3
    )
    assert re.findall("nothing was timed for (.*)", printed) == ["phylo.partials"]


def test_nor_are_inputs_in_a_format_that_was_not_judged():
    write(
        "k.c",
        "#include <stddef.h>\nint ulpgate_stout_coefficients_f_f64(size_t n, const double *a, const double *b, double *f) {"
        "for (size_t i = 0; i < 6 * n; ++i) f[i] = (double[]){1, 0, 0, 1, -0.5, 0}[i % 6]; return 0; }",
    )
    call("cc", "-shared", "-fPIC", "k.c", "-o", "k.so")
    for dtype, status in (("float64", 0), ("float32", 3)):
        os.makedirs(Path("dump") / dtype)
        for array in ("c0", "c1"):
            np.save(Path("dump") / dtype / array, np.zeros(3, dtype))
        ulpgate("verify", "stout.coefficients_f", "--inputs", "dump", "--plugin", "k.so", status=status)
