"""What "proved" means: every input was judged, in every way of calling, with the guards on."""

import struct
import unittest

from testing.harness import TOP, ProgramTest

PROVED = "proved for all inputs: "
MARKED = "x = 1.0064756"
# These leave about 2^17 and 2^23 floats.
SOME = "require 1 <= x <= 1.02"
MANY = "require 1 <= x <= 2"
VECTOR = "size_t n, const float *x, float *y"
IN_PLACE = ("--contract", "in_place = {y = 'x'}")
WAYS = ("tail", "tail of a long call", "body", "alone")


class ProofTest(ProgramTest):
    def setUp(self):
        super().setUp()
        for faulty, name in enumerate(("right.so", "wrong.so")):
            source = TOP / "cli/tests/testing/proof_kernels.c"
            self.call(
                "cc", "-O1", "-fno-builtin-fmaxf", "-shared", "-fPIC", f"-DFAULTY={faulty}", source, "-o", name, "-lm"
            )

    def verify(self, plugin, function, formula, *words, status=0):
        """Returns what was printed, and keeps the result."""
        common = ("--effort", "quick", "--threads", 1, "--out", "out", "--plugin", f"./{plugin}.so")
        printed = self.ulpgate("verify", *common, "--function", function, "--formula", formula, *words, status=status)
        (self.result,) = self.record("out/report.json")["results"]
        self.assertEqual("proved for" in printed, self.result["enumeration"]["proved"])
        return printed

    def only_right_is_proved(self, *words):
        self.assertIn("proved for all inputs", self.verify("right", *words))
        printed = self.verify("wrong", *words, status=1)
        self.assertNotIn("proved for", printed)
        return printed

    def replay_all(self, plugin, status):
        cases = sorted((self.here / "out/cases").iterdir())
        self.assertTrue(cases)
        for case in cases:
            self.ulpgate("replay", case, "--plugin", f"./{plugin}.so", status=status)


class WaysOfCalling(ProofTest):
    def test_body_and_tail_of_a_small_space(self):
        for number, way in enumerate(WAYS):
            with self.subTest(way):
                function = f"void negate_bf16(int way = {number}, size_t n, const uint16_t *x, uint16_t *y)"
                self.assertIn("it fails at x = 8", self.only_right_is_proved(function, "y = -x", "--format", "bf16"))

    def test_body_and_tail_of_a_screened_space(self):
        for number, way in enumerate(WAYS):
            with self.subTest(way):
                printed = self.only_right_is_proved(
                    f"void negate(int way = {number}, {VECTOR})", f"y = -x; {SOME}", "--exhaustive"
                )
                self.assertIn(f"it fails at {MARKED}", printed)
                self.replay_all("wrong", 1)

    def test_a_large_space_says_that_its_calls_were_long(self):
        printed = self.verify("wrong", f"void negate(int way = 0, {VECTOR})", f"y = -x; {MANY}", "--exhaustive")
        self.assertTrue(self.result["enumeration"]["long_calls_only"])
        for text in (printed, (self.here / "out/index.html").read_text(), (self.here / "out/summary.md").read_text()):
            self.assertIn("in long calls only", text)

    def test_the_last_of_two_axes(self):
        for way, domain in ((1, SOME), (2, MANY)):
            function = f"void negate_rows(int way = {way}, size_t rows, size_t cols, const float *x, float *y)"
            self.only_right_is_proved(
                function, f"in x[rows, cols]; out y[rows, cols]; y = -x; {domain}", "--exhaustive"
            )

    def test_an_axis_of_fixed_length_is_refused(self):
        words = ("--plugin", "./right.so", "--function", "void negate(int way = 0, size_t n, const float *x, float *y)")
        formula = f"in x[n, 4]; out y[n, 4]; y = -x; {SOME}"
        self.assertIn("one axis", self.ulpgate("verify", *words, "--formula", formula, "--exhaustive", status=2))

    def test_a_stride(self):
        function = "void negate_strided(size_t n, const float *x, int64_t incx, float *y)"
        self.only_right_is_proved(function, f"y = -x; {SOME}", "--exhaustive")

    def test_a_path_for_one_alignment(self):
        for is_aligned, domain in ((0, SOME), (1, SOME), (1, MANY)):
            function = f"void negate_at_alignment(int is_aligned = {is_aligned}, {VECTOR})"
            self.verify("wrong", function, f"y = -x; {domain}", "--exhaustive", status=1)

    def test_a_wrong_result_that_does_not_repeat_is_no_pass(self):
        self.verify("wrong", f"void negate_wrongly_once({VECTOR})", f"y = -x; {MANY}", "--exhaustive", status=3)

    def test_a_narrower_vector_in_the_tail(self):
        source = """
            #include <stddef.h>
            #include <stdint.h>
            void copy(size_t n, const int16_t *x, int16_t *y) {
              size_t i = 0;
              for (; i < n / 8 * 8; ++i) y[i] = x[i];
              for (; i < n / 4 * 4; ++i) y[i] = x[i] + (x[i] == 12345);
              for (; i < n; ++i) y[i] = x[i];
            }"""
        self.call("cc", "-O0", "-shared", "-fPIC", self.write("staged.c", source), "-o", "staged.so")
        formula = "in x[n]: i16; out y[n]: i16; y = x"
        function = "void copy(size_t n, const int16_t *x, int16_t *y)"
        words = ("verify", "--formula", formula, "--plugin", "./staged.so", "--function", function, "--effort", "quick")
        self.assertIn("it fails at x = 12345", self.ulpgate(*words, status=1))

    def test_in_place(self):
        for domain in (SOME, MANY):
            words = (f"void negate_in_place({VECTOR})", f"y = -x; {domain}", "--exhaustive", *IN_PLACE)
            self.assertIn(f"it fails at {MARKED}", self.only_right_is_proved(*words))

    def test_other_bits_in_another_way_are_no_fault(self):
        for domain in (SOME, MANY):
            words = (f"void third({VECTOR})", f"y = x / 3; {domain}", "--exhaustive", *IN_PLACE)
            self.assertIn("proved for all inputs", self.verify("right", *words))


class Guards(ProofTest):
    def test_each_guard_on_one_input(self):
        kinds = ("input-changed", "unwritten", "out-of-bounds", "floating-point-state", "status", "crash")
        for way, domain in ((0, SOME), (2, MANY)):
            for harm, kind in enumerate(kinds):
                with self.subTest(kind, way=WAYS[way]):
                    function = f"int negate_harmfully(int harm = {harm}, int way = {way}, size_t n, float *x, float *y)"
                    self.assertIn(
                        f"it fails at {MARKED}",
                        self.verify("wrong", function, f"y = -x; {domain}", "--exhaustive", status=1),
                    )
                    self.assertIn(kind, [finding["kind"] for finding in self.result["findings"]])

    def test_poison_is_no_nan_that_was_wanted(self):
        self.only_right_is_proved(f"void copy_but_one_nan({VECTOR})", f"y = x; {SOME}; also x: nan", "--exhaustive")
        self.assertEqual([finding["kind"] for finding in self.result["findings"]], ["unwritten"])


class Nans(ProofTest):
    def test_every_payload_reaches_the_kernel_and_its_case_file(self):
        for function, formula, words, shown in (
            ("float loses_one_nan(float x)", f"y = x; {SOME}", ("--exhaustive",), "-nan(0x321)"),
            ("uint16_t loses_one_nan_bf16(uint16_t x)", "y = x", ("--format", "bf16"), "nan(0x5)"),
            ("uint8_t loses_one_nan_e5m2(uint8_t x)", "y = x", ("--format", "e5m2"), "-nan(0x1)"),
        ):
            with self.subTest(function):
                self.assertIn(
                    f"it fails at x = {shown}", self.only_right_is_proved(function, f"{formula}; also x: nan", *words)
                )
                (case,) = (self.here / "out/cases").iterdir()
                self.assertEqual(self.record(case, "case")["inputs"][0]["values"], [shown])
                self.replay_all("wrong", 1)
                self.replay_all("right", 0)

    def test_a_signalling_nan_in_an_npy_file(self):
        header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }".ljust(117) + "\n"
        (self.here / "given").mkdir()
        self.write(
            "given/x.npy",
            b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + struct.pack("<I", 0xFF800321),
        )
        self.verify("wrong", "float loses_one_nan(float x)", "y = x; also x: nan", "--inputs", "given", status=1)

    def test_either_answer_where_c_leaves_it_open(self):
        words = ("y = fmax(x, 0); also x: nan", "--format", "bf16")
        for function in ("relu_by_libm", "relu_by_comparison"):
            self.assertIn(PROVED, self.verify("right", f"uint16_t {function}(uint16_t x)", *words))
        self.verify("right", "uint16_t relu_keeping_nans(uint16_t x)", *words, status=1)
        self.verify(
            "right",
            "uint16_t relu_by_libm(uint16_t x)",
            "y = if(x > 0, x, 0); also x: nan",
            "--format",
            "bf16",
            status=1,
        )
        clamp = f"y = fmin(fmax(x, 1.25), 1.5); {SOME}; also x: nan"
        self.assertIn(PROVED, self.verify("right", "float clamp_by_libm(float x)", clamp, "--exhaustive"))


class Unjudged(ProofTest):
    def test_an_infinite_bound_admits_only_finite_results(self):
        for function in ("tan_or_nan", "tan_or_infinity"):
            words = (f"uint16_t {function}(uint16_t x)", "y = tan(x)", "--format", "bf16")
            self.verify("wrong", *words, status=1)
        self.assertIn("the bound admits any finite result", self.verify("right", *words))
        counts = self.result["enumeration"]
        self.assertEqual(counts["judged"] + counts["unbounded"], counts["inputs"])

    def test_the_screen_counts_them_too(self):
        words = ("float tan_f32(float x)", "y = tan(x); require 1e9 <= x <= 1.1e9", "--exhaustive")
        self.verify("wrong", *words, status=1)
        self.verify("right", *words, status=3)
        self.assertEqual(self.result["enumeration"]["unbounded"], self.result["enumeration"]["inputs"])

    def test_only_a_pole_that_a_kernel_can_hit_excuses_it(self):
        for function, formula in (
            ("float over_difference(float a, float b)", "y = 1 / (a - b); require 1 <= a <= 2, 1 <= b <= 2"),
            ("float over_versine(float x)", "y = 1 / (1 - cos(x)); require 1e-9 <= x <= 3"),
        ):
            self.verify("right", function, formula)
            self.verify("wrong", function, formula, status=1)
        self.verify(
            "right", "float ratio_of_versines(float x)", "y = (1 - cos(x)) / (1 - cos(2 * x)); require 1e-9 <= x <= 1.5"
        )
        self.verify(
            "right", "float root_of_difference(float a, float b)", "y = sqrt(a - b); require abs(a) <= 9, abs(b) <= 9"
        )

    def test_one_undefined_output_leaves_its_input_unjudged(self):
        function = "void copy_and_root(size_t n, const uint16_t *x, uint16_t *y, uint16_t *z)"
        self.assertIn("undefined on 32,639", self.verify("right", function, "y = x; z = sqrt(x)", "--format", "bf16"))
        self.assertIn(PROVED, self.verify("right", function, "y = x; z = sqrt(x); require x >= 0", "--format", "bf16"))

    def test_what_the_configuration_leaves_out_is_not_proved(self):
        self.write("ulpgate.toml", "[[domain]]\noperation = 'formula'\nquantity = 'x'\nmax = 100\n")
        function = "void negate_bf16(int way = 0, size_t n, const uint16_t *x, uint16_t *y)"
        self.assertIn("no proof", self.verify("wrong", function, "y = -x", "--format", "bf16"))


class Saturation(ProofTest):
    def test_e5m2_may_stop_at_its_largest_number(self):
        formula = "in x[n]; out y[n]: e5m2; y = x; require 50000 <= x <= 66000; also x: inf, -inf"
        self.only_right_is_proved("uint8_t to_saturated_e5m2(float x)", formula, "--exhaustive")


unittest.main()
