"""What "proved" means: every input was judged, in every way of calling, with the guards on."""

import struct
from pathlib import Path

import pytest

from program import PLUGINS, call, compile_plugin, record, ulpgate, write

PROVED = "proved for all inputs: "
MARKED = "x = 1.0064756"
# These leave about 2^17 and 2^23 floats.
SOME = "require 1 <= x <= 1.02"
MANY = "require 1 <= x <= 2"
VECTOR = "size_t n, const float *x, float *y"
IN_PLACE = ("--contract", "in_place = {y = 'x'}")
WAYS = ("tail", "tail of a long call", "body", "alone")
HARMS = ("input-changed", "unwritten", "out-of-bounds", "floating-point-state", "status", "crash")


@pytest.fixture(autouse=True)
def right_and_wrong_kernels():
    for faulty, name in enumerate(("right.so", "wrong.so")):
        compile_plugin(name, PLUGINS / "proof_kernels.c", "-O1", "-fno-builtin-fmaxf", f"-DFAULTY={faulty}")


def last_result():
    (result,) = record("out/report.json")["results"]
    return result


def verify(plugin, function, formula, *words, status=0):
    common = ("--effort", "quick", "--threads", 1, "--out", "out", "--plugin", f"./{plugin}.so")
    printed = ulpgate("verify", *common, "--function", function, "--formula", formula, *words, status=status)
    assert ("proved for" in printed) == last_result()["enumeration"]["proved"]
    return printed


def only_right_is_proved(*words):
    assert "proved for all inputs" in verify("right", *words)
    printed = verify("wrong", *words, status=1)
    assert "proved for" not in printed
    return printed


def replay_all(plugin, status):
    cases = sorted(Path("out/cases").iterdir())
    assert cases
    for case in cases:
        ulpgate("replay", case, "--plugin", f"./{plugin}.so", status=status)


@pytest.mark.parametrize("way", range(len(WAYS)), ids=WAYS)
def test_body_and_tail_of_a_small_space(way):
    function = f"void negate_bf16(int way = {way}, size_t n, const uint16_t *x, uint16_t *y)"
    assert "it fails at x = 8" in only_right_is_proved(function, "y = -x", "--format", "bf16")


@pytest.mark.parametrize("way", range(len(WAYS)), ids=WAYS)
def test_body_and_tail_of_a_screened_space(way):
    printed = only_right_is_proved(f"void negate(int way = {way}, {VECTOR})", f"y = -x; {SOME}", "--exhaustive")
    assert f"it fails at {MARKED}" in printed
    replay_all("wrong", 1)


def test_a_large_space_says_that_its_calls_were_long():
    printed = verify("wrong", f"void negate(int way = 0, {VECTOR})", f"y = -x; {MANY}", "--exhaustive")
    assert last_result()["enumeration"]["long_calls_only"]
    for text in (printed, Path("out/index.html").read_text(), Path("out/summary.md").read_text()):
        assert "in long calls only" in text


@pytest.mark.parametrize(("way", "domain"), [(1, SOME), (2, MANY)])
def test_the_last_of_two_axes(way, domain):
    function = f"void negate_rows(int way = {way}, size_t rows, size_t cols, const float *x, float *y)"
    only_right_is_proved(function, f"in x[rows, cols]; out y[rows, cols]; y = -x; {domain}", "--exhaustive")


def test_an_axis_of_fixed_length_is_refused():
    words = ("--plugin", "./right.so", "--function", "void negate(int way = 0, size_t n, const float *x, float *y)")
    formula = f"in x[n, 4]; out y[n, 4]; y = -x; {SOME}"
    assert "one axis" in ulpgate("verify", *words, "--formula", formula, "--exhaustive", status=2)


def test_a_stride():
    function = "void negate_strided(size_t n, const float *x, int64_t incx, float *y)"
    only_right_is_proved(function, f"y = -x; {SOME}", "--exhaustive")


@pytest.mark.parametrize(("is_aligned", "domain"), [(0, SOME), (1, SOME), (1, MANY)])
def test_a_path_for_one_alignment(is_aligned, domain):
    function = f"void negate_at_alignment(int is_aligned = {is_aligned}, {VECTOR})"
    verify("wrong", function, f"y = -x; {domain}", "--exhaustive", status=1)


def test_a_wrong_result_that_does_not_repeat_is_no_pass():
    verify("wrong", f"void negate_wrongly_once({VECTOR})", f"y = -x; {MANY}", "--exhaustive", status=3)


def test_a_narrower_vector_in_the_tail():
    source = """
            #include <stddef.h>
            #include <stdint.h>
            void copy(size_t n, const int16_t *x, int16_t *y) {
              size_t i = 0;
              for (; i < n / 8 * 8; ++i) y[i] = x[i];
              for (; i < n / 4 * 4; ++i) y[i] = x[i] + (x[i] == 12345);
              for (; i < n; ++i) y[i] = x[i];
            }"""
    call("cc", "-O0", "-shared", "-fPIC", write("staged.c", source), "-o", "staged.so")
    formula = "in x[n]: i16; out y[n]: i16; y = x"
    function = "void copy(size_t n, const int16_t *x, int16_t *y)"
    words = ("verify", "--formula", formula, "--plugin", "./staged.so", "--function", function, "--effort", "quick")
    assert "it fails at x = 12345" in ulpgate(*words, status=1)


@pytest.mark.parametrize("domain", [SOME, MANY])
def test_in_place(domain):
    words = (f"void negate_in_place({VECTOR})", f"y = -x; {domain}", "--exhaustive", *IN_PLACE)
    assert f"it fails at {MARKED}" in only_right_is_proved(*words)


@pytest.mark.parametrize("domain", [SOME, MANY])
def test_other_bits_in_another_way_are_no_fault(domain):
    words = (f"void third({VECTOR})", f"y = x / 3; {domain}", "--exhaustive", *IN_PLACE)
    assert "proved for all inputs" in verify("right", *words)


@pytest.mark.parametrize("kind", HARMS)
@pytest.mark.parametrize(("way", "domain"), [(0, SOME), (2, MANY)])
def test_each_guard_on_one_input(way, domain, kind):
    function = f"int negate_harmfully(int harm = {HARMS.index(kind)}, int way = {way}, size_t n, float *x, float *y)"
    assert f"it fails at {MARKED}" in verify("wrong", function, f"y = -x; {domain}", "--exhaustive", status=1)
    assert kind in [finding["kind"] for finding in last_result()["findings"]]


def test_poison_is_no_nan_that_was_wanted():
    only_right_is_proved(f"void copy_but_one_nan({VECTOR})", f"y = x; {SOME}; also x: nan", "--exhaustive")
    assert [finding["kind"] for finding in last_result()["findings"]] == ["unwritten"]


@pytest.mark.parametrize(
    ("function", "formula", "words", "shown"),
    [
        ("float loses_one_nan(float x)", f"y = x; {SOME}", ("--exhaustive",), "-nan(0x321)"),
        ("uint16_t loses_one_nan_bf16(uint16_t x)", "y = x", ("--format", "bf16"), "nan(0x5)"),
        ("uint8_t loses_one_nan_e5m2(uint8_t x)", "y = x", ("--format", "e5m2"), "-nan(0x1)"),
    ],
)
def test_every_payload_reaches_the_kernel_and_its_case_file(function, formula, words, shown):
    assert f"it fails at x = {shown}" in only_right_is_proved(function, f"{formula}; also x: nan", *words)
    (case,) = Path("out/cases").iterdir()
    assert record(case, "case")["inputs"][0]["values"] == [shown]
    replay_all("wrong", 1)
    replay_all("right", 0)


def test_a_signalling_nan_in_an_npy_file():
    header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }".ljust(117) + "\n"
    Path("given").mkdir()
    write(
        "given/x.npy",
        b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + struct.pack("<I", 0xFF800321),
    )
    verify("wrong", "float loses_one_nan(float x)", "y = x; also x: nan", "--inputs", "given", status=1)


def test_either_answer_where_c_leaves_it_open():
    words = ("y = fmax(x, 0); also x: nan", "--format", "bf16")
    for function in ("relu_by_libm", "relu_by_comparison"):
        assert PROVED in verify("right", f"uint16_t {function}(uint16_t x)", *words)
    verify("right", "uint16_t relu_keeping_nans(uint16_t x)", *words, status=1)
    verify(
        "right", "uint16_t relu_by_libm(uint16_t x)", "y = if(x > 0, x, 0); also x: nan", "--format", "bf16", status=1
    )
    clamp = f"y = fmin(fmax(x, 1.25), 1.5); {SOME}; also x: nan"
    assert PROVED in verify("right", "float clamp_by_libm(float x)", clamp, "--exhaustive")


def test_an_infinite_bound_admits_only_finite_results():
    for function in ("tan_or_nan", "tan_or_infinity"):
        words = (f"uint16_t {function}(uint16_t x)", "y = tan(x)", "--format", "bf16")
        verify("wrong", *words, status=1)
    assert "the bound admits any finite result" in verify("right", *words)
    counts = last_result()["enumeration"]
    assert counts["judged"] + counts["unbounded"] == counts["inputs"]


def test_the_screen_counts_them_too():
    words = ("float tan_f32(float x)", "y = tan(x); require 1e9 <= x <= 1.1e9", "--exhaustive")
    verify("wrong", *words, status=1)
    verify("right", *words, status=3)
    counts = last_result()["enumeration"]
    assert counts["unbounded"] > 0.999 * counts["inputs"]
    assert counts["judged"] + counts["unbounded"] == counts["inputs"]


def test_only_a_pole_that_a_kernel_can_hit_excuses_it():
    for function, formula in (
        ("float over_difference(float a, float b)", "y = 1 / (a - b); require 1 <= a <= 2, 1 <= b <= 2"),
        ("float over_excess(float x)", "y = 1 / (3 * x - 1); require 0.25 <= x <= 0.5"),
    ):
        verify("right", function, formula)
        verify("wrong", function, formula, status=1)
    verify("right", "float ratio_of_excesses(float x)", "y = (3 * x - 1) / (3 * x - 1)^2; require 0.25 <= x <= 0.5")
    # No rounding of x leads to this pole, but only the kernel's own cancelling.
    verify("right", "float over_versine(float x)", "y = 1 / (1 - cos(x)); require 1e-9 <= x <= 3", status=1)
    verify("right", "float root_of_difference(float a, float b)", "y = sqrt(a - b); require abs(a) <= 9, abs(b) <= 9")


def test_one_undefined_output_leaves_its_input_unjudged():
    function = "void copy_and_root(size_t n, const uint16_t *x, uint16_t *y, uint16_t *z)"
    assert "undefined on 32,639" in verify("right", function, "y = x; z = sqrt(x)", "--format", "bf16")
    assert PROVED in verify("right", function, "y = x; z = sqrt(x); require x >= 0", "--format", "bf16")


def test_what_the_configuration_leaves_out_is_not_proved():
    write("ulpgate.toml", "[[domain]]\noperation = 'formula'\nquantity = 'x'\nmax = 100\n")
    function = "void negate_bf16(int way = 0, size_t n, const uint16_t *x, uint16_t *y)"
    assert "no proof" in verify("wrong", function, "y = -x", "--format", "bf16")


def test_e5m2_may_stop_at_its_largest_number():
    formula = "in x[n]; out y[n]: e5m2; y = x; require 50000 <= x <= 66000; also x: inf, -inf"
    only_right_is_proved("uint8_t to_saturated_e5m2(float x)", formula, "--exhaustive")
