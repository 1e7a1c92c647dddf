"""Every configuration of a Triton autotuner is judged. The autotuner is Triton's own, and NumPy stands in for the GPU."""

import os
import signal

import numpy as np
import pytest

import ulpgate
from kernels import DOUBLE, kinds, quick

triton = pytest.importorskip("triton")


class Launch:
    """What an autotuner needs of a jitted function."""

    def __init__(self, function):
        self.fn = function
        self.arg_names = ["x", "y", "BLOCK"]

    def run(self, x, y, BLOCK, **settings):
        self.fn(x, y, BLOCK)


def never_timed(*arguments, **keywords):
    raise AssertionError("a configuration was timed")


def tuned(function, blocks=(16, 32, 64), hook=None, **keywords):
    configs = [triton.Config({"BLOCK": block}, pre_hook=hook) for block in blocks]
    tuner = triton.autotune(configs, key=[], **{"do_bench": never_timed, **keywords})(Launch(function))
    return lambda x, out: tuner[(1,)](x, out)


def double(x, y, block):
    y[...] = 2 * x


def wrong_at_32(x, y, block):
    y[...] = 2 * x
    y[4:] *= 1.5 if block == 32 else 1


def test_sound_configurations_pass_and_are_counted():
    report = ulpgate.assert_accurate(tuned(double), DOUBLE, effort="quick")
    assert report.timing.configurations == 3
    assert "3 autotuned configurations" in str(report)


def test_the_wrong_configuration_is_named_shrunk_and_replayed():
    finding = quick(tuned(wrong_at_32), DOUBLE).findings[0]
    assert "with the configuration wrong_at_32[BLOCK=32, num_warps=4" in finding.detail
    assert finding.sizes == {"n": 5}
    assert "BLOCK=32" in ulpgate.replay(tuned(wrong_at_32), finding).findings[0].detail
    assert ulpgate.replay(tuned(wrong_at_32, blocks=(16, 64)), finding).passed


def test_an_unwritten_value_names_its_configuration(case):
    def idle_at_64(x, y, block):
        if block != 64:
            y[...] = 2 * x

    assert "BLOCK=64" in ulpgate.replay(tuned(idle_at_64), case).findings[0].detail


def test_each_configuration_is_held_to_a_promise_of_invariance():
    def by_length_at_64(x, y, block):
        y[...] = np.where(x == 0, x, np.nextafter(2 * x, 0)) if block == 64 and len(x) > 1 else 2 * x

    assert "invariance" in kinds(quick(tuned(by_length_at_64), DOUBLE, invariant=True))


def test_a_large_call_has_every_configuration():
    def wrong_when_long(x, y, block):
        y[...] = 2 * x
        y[3_000_000:] *= 1.5 if block == 64 else 1

    assert "BLOCK=64" in quick(tuned(wrong_when_long), DOUBLE, at={"n": 3_100_000}).findings[0].detail


def test_every_input_is_tried_in_every_configuration():
    def wrong_once(x, y, block):
        y[...] = np.where((x.view(np.uint16) == 0x51A7) & (block == 64), 0, -x)

    assert "BLOCK=64" in quick(tuned(wrong_once, blocks=(16, 64)), "y = -x", format="f16").findings[0].detail


@pytest.mark.parametrize("fail", [lambda: 1 / 0, lambda: os.kill(os.getpid(), signal.SIGSEGV)], ids=["raises", "dies"])
def test_a_crash_names_its_configuration(case, fail):
    def crashes_at_64(x, y, block):
        y[...] = fail() if block == 64 else 2 * x

    (finding,) = ulpgate.replay(tuned(crashes_at_64), case).findings
    assert finding.kind == "crash"
    assert "BLOCK=64" in finding.detail.splitlines()[0]


def test_a_pruned_configuration_is_not_judged():
    def prune(configs, arguments, **keywords):
        return [config for config in configs if config.kwargs["BLOCK"] != 32 or len(arguments["x"]) <= 4]

    ulpgate.assert_accurate(tuned(wrong_at_32, prune_configs_by={"early_config_prune": prune}), DOUBLE, effort="quick")


def test_a_configuration_that_does_not_fit_is_passed_over(case):
    def fits_only_32(x, y, block):
        if block != 32:
            raise triton.OutOfResources(block, 0, "shared memory")
        y[...] = 2 * x

    report = ulpgate.replay(tuned(fits_only_32), case)
    assert (report.status, report.timing.configurations) == ("pass", 1)
    assert "OutOfResources" in ulpgate.replay(tuned(fits_only_32, blocks=(16, 64)), case).findings[0].detail


def test_only_a_configurations_own_hook_clears_an_output_in_every_call(case):
    def accumulate(x, y, block):
        y += 2 * x

    def clear(arguments, reset_only=False):
        arguments["y"].fill(0)

    assert ulpgate.replay(tuned(accumulate, hook=clear), case).passed
    # The autotuner's hook, which `reset_to_zero` becomes, runs only where Triton has just timed a new key.
    assert "unrepeatable" in kinds(ulpgate.replay(tuned(accumulate, pre_hook=clear), case))


def test_each_of_two_autotuners_is_varied(case):
    def halve(x, y, block):
        y[...] = x / (3 if block == 8 else 2)

    first, second = tuned(double), tuned(halve, blocks=(2, 4, 8))

    def kernel(x, out):
        wide = x.astype(np.float64)
        first(wide, wide)
        first(wide, wide)
        second(wide, out)

    report = ulpgate.replay(kernel, case)
    assert report.timing.configurations == 6
    assert "with the configuration halve[BLOCK=8" in report.findings[0].detail


def test_triton_may_be_left_to_choose():
    kernel = tuned(wrong_at_32, do_bench=lambda call, quantiles: [1.0])
    assert quick(kernel, DOUBLE, autotune="fastest").passed
    with pytest.raises(ulpgate.UsageError, match="autotune must be"):
        quick(kernel, DOUBLE, autotune=False)
