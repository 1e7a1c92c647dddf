"""`bench` times Python kernels, and gives no figure for one that is wrong or cheats."""

import time

import numpy as np
import pytest

import ulpgate
from program import record
from program import ulpgate as command

DOUBLE = "y = 2 * x"
PAUSE = 0.003


def brief(kernel, formula=DOUBLE, **options):
    return ulpgate.bench(kernel, formula, **({"at": {"n": 1000}, "repetitions": 3, "seconds": 0.001} | options))


def test_a_kernel_and_its_peers_go_into_one_file():
    peers = {"slow": lambda x: time.sleep(PAUSE) or x + x, "wrong": lambda x: 3 * x, "broken": lambda x: x.absent}
    timings = brief(lambda x: 2 * x, at=[{"n": 1000}, {"n": 7}], peers=peers, out="new")
    assert {shape: set(named) for shape, named in timings.seconds.items()} == {
        key: {"python", "slow"} for key in ("n=1000", "n=7")
    }
    assert timings.seconds["n=7"]["slow"] >= PAUSE
    assert not timings.passed
    for words in ("x slow", "no figure for formula/f32/wrong/n=7", "it raised AttributeError"):
        assert words in str(timings)
    record("new/bench.json", "bench")
    assert "4 the same" in command("compare", "new/bench.json", "new/bench.json", "--effect", 1e6)


def test_a_result_that_is_kept_by_shape_gets_no_figure():
    kept = {}
    timings = brief(lambda x: kept.setdefault(x.shape, 2 * x))
    assert (timings.passed, timings.seconds) == (False, {})
    assert "not while it was timed" in str(timings)


def test_a_lazy_result_pays_for_its_work():
    class Lazy:
        def __init__(self, x):
            self.x = x

        def __array__(self, *_, **__):
            time.sleep(PAUSE)
            return 2 * self.x

    assert brief(lambda x: Lazy(x)).seconds["n=1000"]["python"] >= PAUSE


def test_gradients_are_timed_and_judged(torch):
    def norm(x, weight):
        return weight * x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)

    peers = {"detached": lambda x, weight: norm(x, weight.detach()) + 0 * weight}
    like = torch.ones(8, 96), torch.ones(96)
    timings = ulpgate.bench(norm, norm, like=like, backward=True, peers=peers, repetitions=2)
    assert [set(named) for named in timings.seconds.values()] == [{"python"}]
    assert "no figure for norm/f32/detached" in str(timings)


def test_what_cannot_be_timed_is_named():
    for options, words in (
        ({"at": None}, "named shapes"),
        ({"arrays": "jax", "device": "cuda"}, "on a GPU"),
        ({"peers": {"python": np.abs}}, "kernel's name"),
        ({"at": {"rows": 3}}, "rows"),
    ):
        with pytest.raises(ulpgate.UsageError, match=words):
            brief(np.abs, **options)


def test_pytest_times_each_kernel_at_its_shapes(pytester):
    pytester.makepyfile(
        test_mine=f"""
        import pytest, ulpgate
        @pytest.mark.parametrize("at", [{{"n": 500}}, {{"n": 600}}, None])
        def test_double(at):
            ulpgate.assert_accurate(lambda x: x + x, "{DOUBLE}", effort="quick", at=at)
        """
    )
    options = "--ulpgate-bench=timings --ulpgate-out=timings --ulpgate-label=3f2a1c --ulpgate-machine=ours"
    result = pytester.runpytest_subprocess(*options.split())
    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(["*test_double-None was not timed*"])
    names = {row["run_name"] for row in record("timings/bench.json", "bench")["benchmarks"]}
    assert names == {
        f"formula/f32/{name}/n={n}"
        for i, n in enumerate((500, 600))
        for name in (f"test_mine.py-test_double-at{i}", "ceiling", "arithmetic-peak")
    }
    for made in (
        record("timings/bench.json", "bench")["context"]["ulpgate"],
        record("timings/report.json")["provenance"],
    ):
        assert (made["label"], made["machine"]) == ("3f2a1c", "ours")
