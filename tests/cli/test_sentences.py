"""A cause's sentence says what the kernel gave and when, and its numbers are short and can be pasted."""

import re

import pytest

from program import PLUGINS, compile_plugin, record, ulpgate, write

ARRAYS = "(size_t n, const float *x, float *y)"
GEMV = "(size_t m, size_t n, float alpha, const float *a, const float *x, float beta, float *y)"
FAR_OUT = "float halved_far_out(float x)"


@pytest.fixture(autouse=True)
def telling_faults():
    compile_plugin("faults.so", PLUGINS / "telling_faults.c", "-O2")


def verify(function, *subject, status=1):
    kernel = ("--plugin", "./faults.so", "--function", function)
    return ulpgate("verify", *subject, *kernel, "--effort", "quick", "--out", f"out{status}", status=status)


def only_cause(operation, function):
    verify(function, operation)
    (cause,) = record("out1/report.json")["results"][0]["causes"]
    return cause


@pytest.mark.parametrize(
    ("operation", "name", "sentence"),
    [
        ("math.sinh", "unsigned_sinh", "the wrong sign when x <= -0"),
        ("math.sin", "loses_minus_zero", "the wrong sign when x is -0"),
        ("math.exp", "clamped_exp", "5.5406225e34 in place of the result when x > 80"),
        ("math.log", "finite_log", "-3.4028235e38 in place of -inf when x = 0"),
        ("math.round", "saturating_round", "a magnitude of 2.1474836e9 in place of the result when |x| >= 2.147484e9"),
        ("math.cbrt", "root_of_positives", "NaN when x < 0"),
    ],
)
def test_a_sentence_says_what_was_given(operation, name, sentence):
    cause = only_cause(operation, f"float {name}(float x)")
    assert (cause["sentence"], cause["details"]) == (sentence, [])


def test_a_wrong_sign_stands_out_from_other_errors():
    cause = only_cause("math.sin", "float odd_half_turns(float x)")
    assert re.fullmatch(r"the wrong sign when -6\.28\d* <=? x <=? -3\.14\d*, and elsewhere", cause["sentence"])
    assert re.fullmatch(r"over all inputs: wrong in \d+ % of all cases", cause["details"][0])


def test_a_steady_offset_is_named():
    assert (
        "results are too large by 6.283" in only_cause("math.atan2", "float angle_past_pi(float y, float x)")["details"]
    )


@pytest.mark.parametrize(
    ("operation", "name", "sentence", "places"),
    [
        ("math.exp", "vectors_drop_nan", "0 in place of NaN when x is NaN, in calls where n >= 8", []),
        ("math.sqrt", "vectors_mask_negatives", "0 in place of NaN when x < 0, in calls where n >= 8", []),
        (
            "math.tanh",
            "unsigned_tail",
            "the wrong sign when x <= -0, in calls where n is no multiple of 8",
            ["only the last n mod 8 items"],
        ),
        (
            "math.exp",
            "zeroed_tail",
            "0 in place of the result when n is no multiple of 16",
            ["only the last n mod 16 items"],
        ),
        ("math.exp", "swapped_lanes", "wrong when n >= 4", ["only the items in lanes 2, 3 of every 4"]),
    ],
)
def test_a_vector_path_is_named_with_its_values(operation, name, sentence, places):
    cause = only_cause(operation, f"void {name}{ARRAYS}")
    assert cause["sentence"] == sentence
    assert [detail for detail in cause["details"] if detail.startswith("only the")] == places
    assert not any("NaN or infinite" in detail for detail in cause["details"])


def test_a_tail_that_is_right_by_chance_keeps_its_rule():
    cause = only_cause("blas.asum", "float signed_tail(size_t n, const float *x)")
    assert cause["sentence"] == "wrong when n is no multiple of 4"


@pytest.mark.parametrize(
    ("operation", "function"),
    [("blas.gemv", f"void ignores_alpha{GEMV}"), ("blas.nrm2", "float norm_without_root(size_t n, const float *x)")],
)
def test_a_fault_that_is_everywhere_is_one_cause_and_blames_no_extreme(operation, function):
    cause = only_cause(operation, function)
    assert re.fullmatch(r"wrong on every realistic input, and in \d+ % of all cases", cause["sentence"])
    assert not any(re.match("only when .*largest", detail) for detail in cause["details"])


def test_a_lone_nan_is_called_one():
    assert only_cause("blas.gemv", f"void reads_old_y{GEMV}")["sentence"] == "NaN on some inputs in 'y: nan'"


def test_numbers_are_compact():
    printed = verify(FAR_OUT, "math.log")
    assert "wrong when x > 1.12e12\n" in printed
    assert re.search(r"safe for x <= 1\.\d\d?e12 ", printed) and re.search(r"^ +x = \de\d\d$", printed, re.M)
    # Baselines know regions by their names, which therefore keep their spelling.
    assert not re.search(r"\de[+]|\de-0|\d00000\b", re.sub(r"'.*?'|replay: .*", "", printed))


@pytest.mark.parametrize(
    ("operation", "function", "line"),
    [
        ("math.log", FAR_OUT, r"max = 1\.\d\d?e12"),
        ("math.atan", "float nan_at_infinity(float x)", r"max = 3\.4028235e38"),
    ],
)
def test_a_compact_range_can_be_pasted_as_a_table(operation, function, line):
    verify(function, operation)
    (safe,) = record("out1/report.json")["safe_ranges"]
    assert re.fullmatch(line, safe["lines"][-1])
    verify(function, operation, "--config", write("safe.toml", "\n".join(safe["lines"])), status=0)


def test_a_compact_range_can_be_pasted_into_a_formula():
    verify(FAR_OUT, "--formula", "y = log(x)")
    (safe,) = record("out1/report.json")["safe_ranges"]
    (line,) = safe["lines"]
    assert re.fullmatch(r"require x <= 1\.\d\d?e12", line)
    verify(FAR_OUT, "--formula", f"y = log(x); {line}", status=0)
