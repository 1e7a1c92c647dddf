import json
import random
import resource
import unittest
from statistics import mean, median, stdev

from testing.harness import BUILD, ProgramTest

NAME = "a.b/f64/mine/l2"
CEILING = "a.b/f64/ceiling/l2"


class Bench(ProgramTest):
    def test_a_wrong_kernel_gets_no_figure(self):
        printed = self.ulpgate("bench", "--backend", "scalar", "--plugin", "good=" + self.sum_plugin("good.so"), "--plugin",
                               "bad=" + self.sum_plugin("bad.so", "(float)x"), "--size", "l2", "--repetitions", 2, "--label", "abc", status=1)
        self.assertIn("no figure for phylo.sum/f64/bad/l2", printed)
        record = self.record("bench.json", "bench")
        timed = {run["name"] for run in record["benchmarks"] if run["run_type"] == "iteration" and run["items_per_second"] > 0}
        self.assertEqual(timed, {f"phylo.sum/f64/{backend}/l2" for backend in ("scalar", "good", "ceiling")})
        self.assertEqual(record["context"]["ulpgate"]["label"], "abc")

    def test_a_search_has_no_bandwidth_ceiling(self):
        printed = self.ulpgate("bench", "edges", "--backend", "scalar,classic", "--size", "l2", "--repetitions", 1)
        timed = {run["name"] for run in self.record("bench.json", "bench")["benchmarks"]}
        self.assertEqual(timed, {f"edges.find/u32/{backend}/l2" for backend in ("scalar", "classic")})
        self.assertRegex(printed, r"scalar/l2 [^%]* x classic")

    def test_rounds_join_into_one_series(self):
        self.ulpgate("bench", "phylo.sum", "--backend", "scalar", "--size", "l2", "--repetitions", 19, "--seconds", 0.001)
        rows = [row for row in self.record("bench.json", "bench")["benchmarks"] if "/scalar/" in row["name"]]
        self.assertEqual([row["repetition_index"] for row in rows[:-3]], list(range(19)))
        times = [row["real_time"] for row in rows[:-3]]
        for row, (name, statistic) in zip(rows[-3:], {"mean": mean, "median": median, "stddev": stdev}.items()):
            self.assertEqual(row["name"], f"phylo.sum/f64/scalar/l2_{name}")
            self.assertAlmostEqual(row["real_time"] / statistic(times), 1)

    def test_every_kernel_and_whole_problem_can_be_timed(self):
        printed = self.ulpgate("bench", "--size", "l2", "--repetitions", 1, "--seconds", 0.0001)
        for name in ("phylo.tree/f64/scalar/l2", "stout.smear/f64/classic/l2", "clover.twist/q16/scalar/l2", "x classic"):
            self.assertIn(name, printed)
        for peer in (BUILD / "lib/peers").glob("*.so"):
            for subject in ("phylo.partials", "phylo.tree"):
                self.assertRegex(printed, rf"{subject}/f64/scalar/l2 .* x {peer.stem}")

    def test_a_users_own_tree(self):
        files = ["--alignment", self.write("a.fa", ">a\nACGTR\n>b\nAC-TA\n>c\nTCGTA"), "--tree", self.write("t.nwk", "(a:.1,b:.2,c:.3);"),
                 "--model", "JC+G4{0.5}", "--repetitions", 1]
        self.assertIn("phylo.tree/f64/scalar/l2", self.ulpgate("bench", "phylo.tree", *files))
        self.assertIn("phylo.tree` alone", self.ulpgate("bench", "stout", *files, status=2))


class Compare(ProgramTest):
    """On made-up timings, so that the machine's own speed plays no part."""

    def timings(self, file, times, noise=0.005, repetitions=9, cpus=2, label=""):
        draw = random.Random(file)
        runs = [{"name": name, "real_time": time * draw.gauss(1, noise), "time_unit": "ns", "ratio": float("nan")}
                for name, time in times.items() for _ in range(repetitions)]
        return self.write(file, json.dumps({"context": {"num_cpus": cpus, "date": file, "ulpgate": {"label": label}}, "benchmarks": runs}))

    def compare(self, old, new, status, **options):
        return self.ulpgate("compare", self.timings("old.json", old), self.timings("new.json", new, **options), status=status)

    def test_each_verdict(self):
        old = {"BM_NaN/8": 100}
        self.assertIn("1 slower", self.compare(old, {"BM_NaN/8": 120}, 1))
        self.assertIn("1 faster", self.compare(old, {"BM_NaN/8": 80}, 0))
        self.assertIn("1 the same", self.compare(old, {"BM_NaN/8": 103}, 0))
        self.assertIn("1 too noisy", self.compare(old, old, 3, noise=0.3))
        self.assertIn("needs repetitions", self.compare(old, {"BM_NaN/8": 200}, 3, repetitions=1))
        self.assertIn("vanished: gone", self.compare({**old, "gone": 1}, old, 3))
        self.assertIn("different hardware", self.compare(old, old, 3, cpus=64))
        self.assertIn("not a Google Benchmark", self.ulpgate("compare", "old.json", self.write("new.json", "{}"), status=2))

    def test_a_busy_machine_is_no_regression(self):
        self.compare({NAME: 100, CEILING: 50}, {NAME: 150, CEILING: 75}, 0)
        self.compare({NAME: 100, CEILING: 50}, {NAME: 180, CEILING: 75}, 1)

    def test_a_ceiling_in_one_file_alone_is_ignored(self):
        self.assertIn("1 the same", self.compare({NAME: 100, CEILING: 50}, {NAME: 100}, 0))
        self.compare({NAME: 100, CEILING: 50}, {NAME: 150}, 1)

    def test_a_neighbour_through_most_of_a_run_is_no_regression(self):
        for name, slowed in (("old.json", 0), ("new.json", 30)):
            runs = [{"name": "BM_a", "real_time": (180 if i < slowed else 100) + i % 3} for i in range(40)]
            self.write(name, json.dumps({"benchmarks": runs}))
        self.assertIn("1 the same", self.ulpgate("compare", "old.json", "new.json"))

    def test_a_process_that_was_kept_waiting_is_too_noisy(self):
        def compare(wall, cpu, status):
            for name, times in (("old.json", (100, 100)), ("new.json", (wall, cpu))):
                runs = [{"name": "BM_a", "real_time": times[0] + i % 2, "cpu_time": times[1] + i % 2} for i in range(20)]
                self.write(name, json.dumps({"benchmarks": runs}))
            return self.ulpgate("compare", "old.json", "new.json", status=status)

        self.assertIn("1 too noisy", compare(wall=200, cpu=110, status=3))
        self.assertIn("1 slower", compare(wall=200, cpu=198, status=1))

    def test_a_mean_is_compared_with_a_mean(self):
        times = [80, 120] * 50
        self.write("old.json", json.dumps({"benchmarks": [{"name": "BM_a", "real_time": time} for time in times]}))
        rows = [{"name": "BM_a_" + name, "run_name": "BM_a", "aggregate_name": name, "repetitions": 100, "real_time": value}
                for name, value in (("mean", mean(times)), ("stddev", stdev(times)))]
        self.assertIn("1 the same", self.ulpgate("compare", "old.json", self.write("new.json", json.dumps({"benchmarks": rows}))))

    def test_time_grows_in_proportion_to_the_benchmarks(self):
        def seconds(count, *words):
            for file in ("old.json", "new.json"):
                self.timings(file, {f"a.b/f64/mine{i}/l2": 100 for i in range(count)}, repetitions=5)
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            self.ulpgate(*words, "old.json", "new.json", status=(0, 3))
            return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

        for words in (["compare"], ["report", "--out", "site"]):
            self.assertLess(seconds(4000, *words), 25 * max(seconds(400, *words), 0.02))

    def test_a_history_marks_its_steps(self):
        for index, time in enumerate((100, 101, 150)):
            self.timings(f"{index}.json", {NAME: time}, label=f"<c{index}>")
        self.ulpgate("report", ".", "--out", "site")
        page = (self.here / "site/history.html").read_text()
        self.assertRegex(page, r"<li>&lt;c2&gt;: a.b/f64 mine .*slower, time \+4\d %</li>")
        self.assertEqual(page.count("<li>"), 1)


unittest.main()
