"""Failures that come of chance or of earlier calls are not blamed on their inputs, and their cases replay."""

import json
import re
import unittest
from pathlib import Path

from testing.harness import ProgramTest

WINDOW = "wrong when 2 < x < 2.5"


def prototype(kernel):
    return f"void {kernel}(size_t n, const float *x, float *y)"


class Recurrence(ProgramTest):
    def setUp(self):
        super().setUp()
        self.call("cc", "-O2", "-shared", "-fPIC", "-pthread", Path(__file__).parent / "testing/erratic_kernels.c", "-o", "erratic.so", "-lm")

    def gate(self, command, kernel, *more, status=1):
        self.printed = self.ulpgate(command, "--formula", "y = 2 * x; also x: nan", "--plugin", "./erratic.so", "--function", prototype(kernel), "--out", kernel, *more, status=status)
        self.report = self.record(f"{kernel}/report.json")
        return self.report["results"][0]["causes"]

    def causes(self, kernel, effort="quick", threads=1):
        return self.gate("verify", kernel, "--effort", effort, "--threads", threads, "--timeout", 2 if "hangs" in kernel else 10)

    def replay(self, case, *more, status):
        return self.ulpgate("replay", case, "--plugin", "./erratic.so", "--timeout", 2, *more, status=status)

    def only_case(self, kernel, sentence, recurrence, **options):
        """Checks the one cause and what its case replays to, and returns the case."""
        (cause,) = self.causes(kernel, **options)
        self.assertRegex(cause["sentence"], sentence)
        self.assertEqual({finding["recurrence"] for finding in self.report["results"][0]["findings"]}, {recurrence})
        self.assertEqual(self.report["safe_ranges"], [])
        self.assertNotRegex(self.printed, "fails around|not invariant|also in")
        case = f"{kernel}/{cause['best_case']['case']}"
        self.replay(case, status=1)
        printed = self.replay(case, "--function", prototype("sound"), status=3 if recurrence == "race" else 0)
        self.assertEqual("no proof" in printed, recurrence == "race")
        return self.record(case, "case")

    def test_a_failure_that_does_not_repeat_is_a_race(self):
        for kernel in ("one_in_2", "one_in_50", "shares_a_temporary", "crashes_by_chance", "hangs_by_chance"):
            with self.subTest(kernel):
                self.assertEqual(self.only_case(kernel, "^a race: ", "race", effort="standard")["earlier_calls"], [])

    def test_a_rare_race_is_replayed_until_it_shows(self):
        case = self.only_case("one_in_2", "^a race: ", "race")
        self.replay(self.write("rare.json", json.dumps({**case, "function": prototype("one_in_1000")})), status=1)

    def test_a_case_holds_the_earlier_call_shrunk(self):
        for kernel, earlier, own in (("sized_by_the_first_call", 1, 2), ("sized_by_the_longest_call", 1000, 1), ("sized_by_the_last_call", 2, 1), ("cached_by_size", 1, 1), ("cached_by_address", 1, 1)):
            with self.subTest(kernel):
                case = self.only_case(kernel, "only after an earlier call", "after-earlier-call")
                (call,) = case["earlier_calls"]
                # A busy machine may cut the shrinking of a long call short.
                self.assertEqual((min(call["n"], 1000), case["n"]), (earlier, own))
                self.replay(self.write("alone.json", json.dumps({**case, "earlier_calls": [], "recurrence": "repeats"})), status=0)

    def test_the_earlier_call_is_found_whichever_worker_made_it(self):
        self.only_case("sized_by_the_last_call", "only after an earlier call", "after-earlier-call", threads=3)

    def test_a_nan_that_is_kept_is_named_in_the_earlier_call(self):
        case = self.only_case("keeps_a_nan", "only after an earlier call, such as one with n = 1 that holds NaN", "after-earlier-call")
        self.assertEqual(case["inputs"][0]["values"], ["0x1p+0"])

    def test_a_counter_is_named_with_its_count(self):
        for kernel, sentence, times in (("wrong_after_1000_calls", "^wrong only after 1,000 earlier calls$", 1000), ("crashes_after_300_calls", "^it crashes only after 300 earlier calls$", 300)):
            with self.subTest(kernel):
                (call,) = self.only_case(kernel, sentence, "after-earlier-call", effort="standard")["earlier_calls"]
                self.assertEqual(call["times"], times)

    def test_bits_that_change_within_the_budget_replay_too(self):
        self.only_case("other_bits_at_first", "^the same call gives other results only after an earlier call", "after-earlier-call")

    def test_shards_merge_with_their_earlier_calls(self):
        kernel = "sized_by_the_first_call"
        for shard in (1, 2):
            self.gate("verify", kernel, "--effort", "quick", "--threads", 1, "--shard", f"{shard}/2")
            (self.here / kernel).rename(self.here / f"part{shard}")
        self.ulpgate("merge", "part1", "part2", "--out", "merged", status=1)
        (cause,) = self.record("merged/report.json")["results"][0]["causes"]
        self.assertIn("only after an earlier call", cause["sentence"])
        self.replay(f"merged/{cause['best_case']['case']}", status=1)

    def test_a_crash_or_a_hang_may_need_an_earlier_call(self):
        for kernel, symptom in (("crashes_after_a_long_call", "it crashes"), ("hangs_after_a_long_call", "it hangs")):
            with self.subTest(kernel):
                self.only_case(kernel, f"^{symptom} only after an earlier call", "after-earlier-call", effort="standard")

    def test_an_ordinary_fault_beside_one_keeps_its_cause(self):
        for kernel, other in (("window_and_one_in_50", "a race: "), ("window_and_longest_call", "earlier call"), ("window_and_kept_nan", "earlier call")):
            with self.subTest(kernel):
                causes = {cause["sentence"]: cause for cause in self.causes(kernel)}
                case = self.record(f"{kernel}/{causes.pop(WINDOW)['best_case']['case']}", "case")
                self.replay(self.write("window.json", json.dumps({**case, "function": prototype("window")})), status=1)
                (sentence,) = causes
                self.assertIn(other, sentence)
                self.assertEqual(self.report["safe_ranges"], [])

    def test_a_steady_kernel_is_no_race(self):
        self.assertEqual([cause["sentence"] for cause in self.causes("window")], [WINDOW])
        self.assertEqual({finding["recurrence"] for finding in self.report["results"][0]["findings"]}, {"repeats"})

    def test_a_hunt_names_the_earlier_call(self):
        for cause in self.gate("hunt", "sized_by_the_last_call", "--seconds", 1, "--threads", 1):
            self.assertIn("earlier call", cause["sentence"])
            self.replay(f"sized_by_the_last_call/{cause['best_case']['case']}", status=1)

    def test_damaged_earlier_calls_are_refused(self):
        case = self.only_case("sized_by_the_first_call", "earlier call", "after-earlier-call")
        (call,) = case["earlier_calls"]
        for change, words in (({"times": 2**40}, "limit of"), ({"operation": "other"}, "is not of"), ({"n": 5}, "does not fit"), ({"earlier_calls": [call]}, "of its own")):
            printed = self.replay(self.write("bad.json", json.dumps({**case, "earlier_calls": [{**call, **change}]})), status=2)
            self.assertRegex(printed, "earlier call 1: .*" + re.escape(words))


unittest.main()
