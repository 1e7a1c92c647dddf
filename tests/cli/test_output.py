"""A run loses nothing, whatever is in its folder and whatever its surroundings lack."""

import fcntl
import json
import os
import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

from program import BUILD, ULPGATE, call, record, sum_plugin, ulpgate, write

QUICK = ["verify", "--effort", "quick", "--threads", "1", "--plugin"]
BENCH = ["bench", "phylo.sum", "--backend", "scalar", "--size", "l2", "--repetitions", "1"]
HUNT = ["hunt", "phylo.sum", "--seconds", "0.2", "--plugin"]


@pytest.fixture(autouse=True)
def good_and_bad_kernels():
    sum_plugin("good.so")
    sum_plugin("bad.so", "-x")


def test_a_failing_run_never_becomes_its_own_baseline():
    ulpgate(*QUICK, "good.so", "--out", "out")
    for shard in (1, 2):
        ulpgate(*QUICK, "bad.so", "--shard", f"{shard}/2", "--out", shard, status=1)
    for words in 2 * [[*QUICK, "bad.so"], ["merge", 1, 2]]:
        printed = ulpgate(*words, "--baseline", "out", "--out", "out", status=1)
        call("bash", "-c", re.search("replay: (.*)", printed)[1], status=1)
    ulpgate(*QUICK, "good.so", "--baseline", "out", "--out", "out", "--factor", 0, status=2)
    ulpgate(*QUICK, "good.so", "--baseline", "out", "--out", "out", "--label", "next")
    assert record("out/report.json")["provenance"]["label"] == "next"


def test_no_command_replaces_a_users_file():
    ulpgate(*QUICK, "good.so", "--out", "run")
    ulpgate(*BENCH, "--out", "timings")
    for words, name in (
        (BENCH, "bench.json"),
        ([*HUNT, "bad.so"], "cases/worst-1.case.json"),
        (["report", "run"], "index.html"),
        (["report", "timings"], "history.html"),
        (["mutants", "edges"], "summary.md"),
    ):
        own = Path("out") / name
        own.parent.mkdir(parents=True, exist_ok=True)
        own.write_text("mine")
        assert f"{name}: ulpgate did not write this" in ulpgate(*words, "--out", "out", status=2)
        assert own.read_text() == "mine"
        own.unlink()
    write("timings/bench.json.previous", "mine")
    assert "did not write this" in ulpgate(*BENCH, "--out", "timings", status=2)


def test_every_command_replaces_its_own():
    for _ in range(3):
        ulpgate(*BENCH, "--out", "out")
        ulpgate(*HUNT, "bad.so", "--out", "out", status=1)
        ulpgate("report", "out", "--out", "out")


def test_a_merge_leaves_its_shards_and_pages_stay_with_their_run():
    for shard in (1, 2):
        ulpgate(*QUICK, "good.so", "--shard", f"{shard}/2", "--out", shard)
    assert "is a shard" in ulpgate("merge", 1, 2, "--out", "./2/", status=2)
    assert "is of another run" in ulpgate("report", 1, "--out", 2, status=2)
    ulpgate("merge", 1, 2)


def test_a_folder_in_use_is_refused(request):
    ulpgate(*QUICK, "good.so", "--out", "run")
    Path("out").mkdir()
    folder = os.open("out", os.O_RDONLY)
    request.addfinalizer(lambda: os.close(folder))
    fcntl.flock(folder, fcntl.LOCK_EX)
    for words in ([*QUICK, "good.so", "--out"], [*BENCH, "--out"], ["report", "run", "--out"], ["export", "phylo.sum"]):
        assert "another run is writing here" in ulpgate(*words, "out", status=2)


def test_other_json_does_not_stop_a_history():
    for run in ("a", "b"):
        ulpgate(*QUICK, "good.so", "--out", f"records/{run}")
    Path("records/latest").symlink_to("b")
    Path("records/gone.json").symlink_to("nowhere")
    os.mkfifo("records/pipe.json")
    for name, text in (
        ("package.json", '{"benchmarks": "see docs"}'),
        ("report.json", '{"tests": []}'),
        ("none.json", '{"benchmarks": []}'),
        ("quiz.json", '["verdict", "seed", "results"'),
        ("bench.json", "[" * 1000),
    ):
        write("records/" + name, text)
    assert "from 2 records" in ulpgate("report", "records", "--out", "site")
    os.truncate("records/a/report.json", 300)
    assert "a/report.json" in ulpgate("report", "records", "--out", "site", status=2)


def replay_elsewhere(printed, status=1):
    Path("elsewhere").mkdir(exist_ok=True)
    write("elsewhere/ulpgate.toml", "[[budget]]\noperation = 'phylo'\nerror = 1e9")
    return call("bash", "-c", "cd elsewhere && " + re.search("replay: (.*)", printed)[1], status=status)


def test_the_command_carries_its_configuration():
    Path("gate").symlink_to(ULPGATE)
    verify = ["./gate", *QUICK, "mine=" + sum_plugin("a b.so", "x * (1 + 0x1p-47)"), "--out", "out"]
    replay_elsewhere(call(*verify, status=1))
    write("ulpgate.toml", "[[budget]]\noperation = 'phylo'\nerror = 7")
    assert "budget 7" in replay_elsewhere(call(*verify, status=1))
    Path("out").rename("moved")
    stored = record("moved/report.json")["results"][0]["findings"][0]["replay"]
    call("bash", "-c", f"cd moved && PATH={Path.cwd()} && {stored}", status=1)


def test_the_command_carries_its_time_out():
    sum_plugin("slow.so", "(n == 7 && i == 0 ? ({ int usleep(unsigned); usleep(700000); }) : 0, x)")
    assert "hang" in replay_elsewhere(ulpgate(*QUICK, "slow.so", "--timeout", 0.3, status=1))


def test_a_missing_temporary_folder_hides_no_failure():
    absent = {**os.environ, "TMPDIR": str(Path("absent").absolute())}
    for words in ([ULPGATE, *QUICK, sum_plugin("bad.so", "-x")], [BUILD / "bin/sinc_gtest"]):
        printed = call(*words, env=absent, status=1)
        assert re.search(r"(?s)(sign|accuracy) in .*the cases were not saved: .*TMPDIR", printed)
        assert "replay: " not in printed


def test_a_dead_stream_loses_no_file_and_blames_no_kernel(request):
    sum_plugin("bad.so", "-x")
    sum_plugin("noisy.so", '(i == 0 ? ({ long write(int, const void *, size_t); write(2, "!", 1); }) : 0, x)')
    reader, unread = os.pipe()
    os.close(reader)
    request.addfinalizer(lambda: os.close(unread))
    with open("/dev/full", "w") as full:
        for way, streams in enumerate(
            (
                {"stdout": unread, "stderr": unread},
                {"stdout": full, "stderr": full},
                {"preexec_fn": lambda: os.closerange(0, 3)},
            )
        ):
            for words, file, verdict in (
                ([*QUICK, "noisy.so"], "report.json", "pass"),
                ([*HUNT, "bad.so"], "report.json", "fail"),
                (BENCH, "bench.json", None),
            ):
                status = subprocess.run([ULPGATE, *words, "--out", str(way)], check=False, **streams).returncode
                assert json.loads(Path(str(way), file).read_text()).get("verdict") == verdict
                assert status == (1 if verdict == "fail" else 2 if "stdout" in streams else 0)


def test_a_shortage_of_descriptors_is_named():
    printed = ulpgate(
        *QUICK, sum_plugin("good.so"), status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (5, 5))
    )
    assert "ulimit -n" in printed


@pytest.mark.skipif(
    "-fsanitize" in (BUILD / "CMakeCache.txt").read_text(), reason="a sanitizer needs all the address space"
)
@pytest.mark.parametrize("items", [10**6, 10**7])
def test_a_shortage_of_memory_is_named(items):
    for name in ("x1.npy", "x2.npy"):
        np.lib.format.open_memmap(Path(name), "w+", "float64", (items, 4, 4))
    printed = ulpgate(
        *"verify phylo.sum --inputs . --backend scalar --threads 1".split(),
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (220 << 20, 220 << 20)),
    )
    assert "out of memory" in printed
