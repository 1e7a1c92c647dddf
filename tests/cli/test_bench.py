"""`bench` times only right kernels, and `compare` tells a change in speed from noise."""

import json
import random
import re
import resource
from pathlib import Path
from statistics import mean, median, stdev

import pytest

from program import BUILD, record, sum_plugin, ulpgate, write

NAME = "a.b/f64/mine/l2"
CEILING = "a.b/f64/ceiling/l2"


def test_a_wrong_kernel_gets_no_figure():
    printed = ulpgate(
        *"bench --backend scalar --plugin".split(),
        "good=" + sum_plugin("good.so"),
        "--plugin",
        "bad=" + sum_plugin("bad.so", "(float)x"),
        *"--size l2 --repetitions 2 --label abc".split(),
        status=1,
    )
    assert "no figure for phylo.sum/f64/bad/l2" in printed
    written = record("bench.json", "bench")
    timed = {
        run["name"] for run in written["benchmarks"] if run["run_type"] == "iteration" and run["items_per_second"] > 0
    }
    assert timed == {f"phylo.sum/f64/{backend}/l2" for backend in ("scalar", "good", "ceiling")}
    assert written["context"]["ulpgate"]["label"] == "abc"


def test_a_search_has_no_bandwidth_ceiling():
    printed = ulpgate("bench", "edges", "--backend", "scalar,classic", "--size", "l2", "--repetitions", 1)
    timed = {run["name"] for run in record("bench.json", "bench")["benchmarks"]}
    assert timed == {f"edges.find/u32/{backend}/l2" for backend in ("scalar", "classic")}
    assert re.search(r"scalar/l2 [^%]* x classic", printed)


def test_rounds_join_into_one_series():
    ulpgate("bench", "phylo.sum", "--backend", "scalar", "--size", "l2", "--repetitions", 19, "--seconds", 0.001)
    rows = [row for row in record("bench.json", "bench")["benchmarks"] if "/scalar/" in row["name"]]
    assert [row["repetition_index"] for row in rows[:-3]] == list(range(19))
    times = [row["real_time"] for row in rows[:-3]]
    for row, (name, statistic) in zip(
        rows[-3:], {"mean": mean, "median": median, "stddev": stdev}.items(), strict=True
    ):
        assert row["name"] == f"phylo.sum/f64/scalar/l2_{name}"
        assert row["real_time"] / statistic(times) == pytest.approx(1, abs=5e-8)


def test_every_kernel_and_whole_problem_can_be_timed():
    printed = ulpgate("bench", "--size", "l2", "--repetitions", 1, "--seconds", 0.0001)
    for name in ("phylo.tree/f64/scalar/l2", "stout.smear/f64/classic/l2", "clover.twist/q16/scalar/l2", "x classic"):
        assert name in printed
    for peer in (BUILD / "lib/peers").glob("*.so"):
        for subject in ("phylo.partials", "phylo.tree"):
            assert re.search(rf"{subject}/f64/scalar/l2 .* x {peer.stem}", printed)


def test_a_users_own_tree():
    files = [
        "--alignment",
        write("a.fa", ">a\nACGTR\n>b\nAC-TA\n>c\nTCGTA"),
        "--tree",
        write("t.nwk", "(a:.1,b:.2,c:.3);"),
        "--model",
        "JC+G4{0.5}",
        "--repetitions",
        1,
    ]
    assert "phylo.tree/f64/scalar/l2" in ulpgate("bench", "phylo.tree", *files)
    assert "phylo.tree` alone" in ulpgate("bench", "stout", *files, status=2)


# `compare` is tried on made-up timings, so that the machine's own speed plays no part.


def timings(file, times, noise=0.005, repetitions=9, cpus=2, label=""):
    draw = random.Random(file)
    runs = [
        {"name": name, "real_time": time * draw.gauss(1, noise), "time_unit": "ns", "ratio": float("nan")}
        for name, time in times.items()
        for _ in range(repetitions)
    ]
    return write(
        file, json.dumps({"context": {"num_cpus": cpus, "date": file, "ulpgate": {"label": label}}, "benchmarks": runs})
    )


def compare(old, new, status, **options):
    return ulpgate("compare", timings("old.json", old), timings("new.json", new, **options), status=status)


def test_each_verdict():
    old = {"BM_NaN/8": 100}
    assert "1 slower" in compare(old, {"BM_NaN/8": 120}, 1)
    assert "1 faster" in compare(old, {"BM_NaN/8": 80}, 0)
    assert "1 the same" in compare(old, {"BM_NaN/8": 103}, 0)
    assert "1 too noisy" in compare(old, old, 3, noise=0.3)
    assert "needs repetitions" in compare(old, {"BM_NaN/8": 200}, 3, repetitions=1)
    assert "vanished: gone" in compare({**old, "gone": 1}, old, 3)
    assert "different hardware" in compare(old, old, 3, cpus=64)
    assert "not a Google Benchmark" in ulpgate("compare", "old.json", write("new.json", "{}"), status=2)


def test_a_busy_machine_is_no_regression():
    compare({NAME: 100, CEILING: 50}, {NAME: 150, CEILING: 75}, 0)
    compare({NAME: 100, CEILING: 50}, {NAME: 180, CEILING: 75}, 1)


def test_a_ceiling_that_moves_by_itself_proves_nothing():
    assert "1 too noisy" in compare({NAME: 100, CEILING: 50}, {NAME: 90, CEILING: 28}, 3)
    assert "1 too noisy" in compare({NAME: 100, CEILING: 50}, {NAME: 150, CEILING: 90}, 3)
    assert "1 slower" in compare({NAME: 100, CEILING: 1}, {NAME: 150, CEILING: 1.8}, 1)


def test_a_ceiling_in_one_file_alone_is_ignored():
    assert "1 the same" in compare({NAME: 100, CEILING: 50}, {NAME: 100}, 0)
    compare({NAME: 100, CEILING: 50}, {NAME: 150}, 1)


def test_a_neighbour_through_most_of_a_run_is_no_regression():
    for name, slowed in (("old.json", 0), ("new.json", 30)):
        runs = [{"name": "BM_a", "real_time": (180 if i < slowed else 100) + i % 3} for i in range(40)]
        write(name, json.dumps({"benchmarks": runs}))
    assert "1 the same" in ulpgate("compare", "old.json", "new.json")


def test_a_process_that_was_kept_waiting_is_too_noisy():
    def compare_times(wall, cpu, *words, status):
        for name, times in (("old.json", (100, 100)), ("new.json", (wall, cpu))):
            runs = [{"name": "BM_a", "real_time": times[0] + i % 2, "cpu_time": times[1] + i % 2} for i in range(20)]
            write(name, json.dumps({"benchmarks": runs}))
        return ulpgate("compare", "old.json", "new.json", *words, status=status)

    assert "1 too noisy" in compare_times(wall=200, cpu=110, status=3)
    assert "1 slower" in compare_times(wall=800, cpu=600, status=1)
    assert "1 slower" in compare_times(wall=200, cpu=198, status=1)
    assert "1 the same" in compare_times(200, 101, "--cpu-time", status=0)
    assert "1 slower" in compare_times(200, 120, "--cpu-time", status=1)


def test_a_mean_is_compared_with_a_mean():
    times = [80, 120] * 50
    write("old.json", json.dumps({"benchmarks": [{"name": "BM_a", "real_time": time} for time in times]}))
    rows = [
        {"name": "BM_a_" + name, "run_name": "BM_a", "aggregate_name": name, "repetitions": 100, "real_time": value}
        for name, value in (("mean", mean(times)), ("stddev", stdev(times)))
    ]
    assert "1 the same" in ulpgate("compare", "old.json", write("new.json", json.dumps({"benchmarks": rows})))


def test_time_grows_in_proportion_to_the_benchmarks():
    def seconds(count, *words):
        for file in ("old.json", "new.json"):
            timings(file, {f"a.b/f64/mine{i}/l2": 100 for i in range(count)}, repetitions=5)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        ulpgate(*words, "old.json", "new.json", status=(0, 3))
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    for words in (["compare"], ["report", "--out", "site"]):
        assert seconds(4000, *words) < 25 * max(seconds(400, *words), 0.02)


def test_a_history_marks_its_steps():
    for index, time in enumerate((100, 101, 150)):
        timings(f"{index}.json", {NAME: time}, label=f"<c{index}>")
    ulpgate("report", ".", "--out", "site")
    page = Path("site/history.html").read_text()
    assert re.search(r"<li>&lt;c2&gt;: a.b/f64 mine .*slower, time \+4\d %</li>", page)
    assert page.count("<li>") == 1


def test_a_history_names_a_drop_that_is_no_step():
    for index, time in enumerate((100, 104, 108, 112)):
        timings(f"{index}.json", {NAME: time}, label=f"c{index}")
    ulpgate("report", ".", "--out", "site")
    assert re.search(r"<li>c3: .*time \+1\d %, in small steps", Path("site/history.html").read_text())


def test_a_history_plots_no_number_for_an_infinite_error():
    for label in ("c0", "c1"):
        words = ("--plugin", sum_plugin("bad.so", "NAN"), "--effort", "quick", "--label", label)
        ulpgate("verify", *words, "--out", f"records/{label}", status=1)
    ulpgate("report", "records", "--out", "site", status=(0, 1))
    page = Path("site/history.html").read_text()
    assert "plugin: infinite" in page
    assert "30" not in "".join(re.findall(r"<text[^>]*>(.*?)</text>", page))
