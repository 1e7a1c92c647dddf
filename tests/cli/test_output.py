"""A run loses nothing, whatever is in its folder and whatever its surroundings lack."""

import fcntl
import json
import os
import re
import resource
import subprocess
import unittest

import numpy as np
from testing.harness import BUILD, ULPGATE, ProgramTest

QUICK = ["verify", "--effort", "quick", "--threads", "1", "--plugin"]
BENCH = ["bench", "phylo.sum", "--backend", "scalar", "--size", "l2", "--repetitions", "1"]
HUNT = ["hunt", "phylo.sum", "--seconds", "0.2", "--plugin"]


class Folders(ProgramTest):
    def setUp(self):
        super().setUp()
        self.sum_plugin("good.so")
        self.sum_plugin("bad.so", "-x")

    def test_a_failing_run_never_becomes_its_own_baseline(self):
        self.ulpgate(*QUICK, "good.so", "--out", "out")
        for shard in (1, 2):
            self.ulpgate(*QUICK, "bad.so", "--shard", f"{shard}/2", "--out", shard, status=1)
        for words in 2 * [[*QUICK, "bad.so"], ["merge", 1, 2]]:
            printed = self.ulpgate(*words, "--baseline", "out", "--out", "out", status=1)
            self.call("bash", "-c", re.search("replay: (.*)", printed)[1], status=1)
        self.ulpgate(*QUICK, "good.so", "--baseline", "out", "--out", "out", "--factor", 0, status=2)
        self.ulpgate(*QUICK, "good.so", "--baseline", "out", "--out", "out", "--label", "next")
        self.assertEqual(self.record("out/report.json")["provenance"]["label"], "next")

    def test_no_command_replaces_a_users_file(self):
        self.ulpgate(*QUICK, "good.so", "--out", "run")
        self.ulpgate(*BENCH, "--out", "timings")
        for words, name in ((BENCH, "bench.json"), ([*HUNT, "bad.so"], "cases/worst-1.case.json"), (["report", "run"], "index.html"),
                            (["report", "timings"], "history.html"), (["mutants", "edges"], "summary.md")):
            own = self.here / "out" / name
            own.parent.mkdir(parents=True, exist_ok=True)
            own.write_text("mine")
            self.assertIn(f"{name}: ulpgate did not write this", self.ulpgate(*words, "--out", "out", status=2))
            self.assertEqual(own.read_text(), "mine")
            own.unlink()
        self.write("timings/bench.json.previous", "mine")
        self.assertIn("did not write this", self.ulpgate(*BENCH, "--out", "timings", status=2))

    def test_every_command_replaces_its_own(self):
        for _ in range(3):
            self.ulpgate(*BENCH, "--out", "out")
            self.ulpgate(*HUNT, "bad.so", "--out", "out", status=1)
            self.ulpgate("report", "out", "--out", "out")

    def test_a_merge_leaves_its_shards_and_pages_stay_with_their_run(self):
        for shard in (1, 2):
            self.ulpgate(*QUICK, "good.so", "--shard", f"{shard}/2", "--out", shard)
        self.assertIn("is a shard", self.ulpgate("merge", 1, 2, "--out", "./2/", status=2))
        self.assertIn("is of another run", self.ulpgate("report", 1, "--out", 2, status=2))
        self.ulpgate("merge", 1, 2)

    def test_a_folder_in_use_is_refused(self):
        self.ulpgate(*QUICK, "good.so", "--out", "run")
        (self.here / "out").mkdir()
        folder = os.open(self.here / "out", os.O_RDONLY)
        self.addCleanup(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)
        for words in ([*QUICK, "good.so", "--out"], [*BENCH, "--out"], ["report", "run", "--out"], ["export", "phylo.sum"]):
            self.assertIn("another run is writing here", self.ulpgate(*words, "out", status=2))

    def test_other_json_does_not_stop_a_history(self):
        for run in ("a", "b"):
            self.ulpgate(*QUICK, "good.so", "--out", f"records/{run}")
        (self.here / "records/latest").symlink_to("b")
        (self.here / "records/gone.json").symlink_to("nowhere")
        os.mkfifo(self.here / "records/pipe.json")
        for name, text in (("package.json", '{"benchmarks": "see docs"}'), ("report.json", '{"tests": []}'), ("none.json", '{"benchmarks": []}'),
                           ("quiz.json", '["verdict", "seed", "results"'), ("bench.json", "[" * 1000)):
            self.write("records/" + name, text)
        self.assertIn("from 2 records", self.ulpgate("report", "records", "--out", "site"))
        os.truncate(self.here / "records/a/report.json", 300)
        self.assertIn("a/report.json", self.ulpgate("report", "records", "--out", "site", status=2))


class Replays(ProgramTest):
    def replay_elsewhere(self, printed, status=1):
        (self.here / "elsewhere").mkdir(exist_ok=True)
        self.write("elsewhere/ulpgate.toml", "[[budget]]\noperation = 'phylo'\nerror = 1e9")
        return self.call("bash", "-c", "cd elsewhere && " + re.search("replay: (.*)", printed)[1], status=status)

    def test_the_command_carries_its_configuration(self):
        (self.here / "gate").symlink_to(ULPGATE)
        verify = ["./gate", *QUICK, "mine=" + self.sum_plugin("a b.so", "x * (1 + 0x1p-47)"), "--out", "out"]
        self.replay_elsewhere(self.call(*verify, status=1))
        self.write("ulpgate.toml", "[[budget]]\noperation = 'phylo'\nerror = 7")
        self.assertIn("budget 7", self.replay_elsewhere(self.call(*verify, status=1)))
        (self.here / "out").rename(self.here / "moved")
        stored = self.record("moved/report.json")["results"][0]["findings"][0]["replay"]
        self.call("bash", "-c", f"cd moved && PATH={self.here} && {stored}", status=1)

    def test_the_command_carries_its_time_out(self):
        self.sum_plugin("slow.so", "(n == 7 && i == 0 ? ({ int usleep(unsigned); usleep(700000); }) : 0, x)")
        self.assertIn("hang", self.replay_elsewhere(self.ulpgate(*QUICK, "slow.so", "--timeout", 0.3, status=1)))


class Surroundings(ProgramTest):
    def test_a_missing_temporary_folder_hides_no_failure(self):
        absent = {**os.environ, "TMPDIR": str(self.here / "absent")}
        for words in ([ULPGATE, *QUICK, self.sum_plugin("bad.so", "-x")], [BUILD / "bin/sinc_gtest"]):
            printed = self.call(*words, env=absent, status=1)
            self.assertRegex(printed, r"(?s)(sign|accuracy) in .*the cases were not saved: .*TMPDIR")
            self.assertNotIn("replay: ", printed)

    def test_a_dead_stream_loses_no_file_and_blames_no_kernel(self):
        self.sum_plugin("bad.so", "-x")
        self.sum_plugin("noisy.so", '(i == 0 ? ({ long write(int, const void *, size_t); write(2, "!", 1); }) : 0, x)')
        reader, unread = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, unread)
        with open("/dev/full", "w") as full:
            for way, streams in enumerate(({"stdout": unread, "stderr": unread}, {"stdout": full, "stderr": full}, {"preexec_fn": lambda: os.closerange(0, 3)})):
                for words, file, verdict in (([*QUICK, "noisy.so"], "report.json", "pass"), ([*HUNT, "bad.so"], "report.json", "fail"), (BENCH, "bench.json", None)):
                    status = subprocess.run([ULPGATE, *words, "--out", str(way)], cwd=self.here, check=False, **streams).returncode
                    self.assertEqual(json.loads((self.here / str(way) / file).read_text()).get("verdict"), verdict)
                    self.assertEqual(status, 1 if verdict == "fail" else 2 if "stdout" in streams else 0)

    def test_a_shortage_of_descriptors_is_named(self):
        printed = self.ulpgate(*QUICK, self.sum_plugin("good.so"), status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (5, 5)))
        self.assertIn("ulimit -n", printed)

    @unittest.skipIf("-fsanitize" in (BUILD / "CMakeCache.txt").read_text(), "a sanitizer needs all the address space")
    def test_a_shortage_of_memory_is_named(self):
        for items in (10**6, 10**7):
            for name in ("x1.npy", "x2.npy"):
                np.lib.format.open_memmap(self.here / name, "w+", "float64", (items, 4, 4))
            printed = self.ulpgate("verify", "phylo.sum", "--inputs", ".", "--backend", "scalar", "--threads", 1, status=2,
                                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (220 << 20, 220 << 20)))
            self.assertIn("out of memory", printed)


unittest.main()
