"""Ties, NaN, halves and running statistics, where a traced reference must be neither too loose nor too strict."""

import numpy as np
import pytest

from kernels import quick

SHORT = {"sizes": {"x0": (2, 9), "x1": (1, 40)}}


def with_gradient(torch, forward, backward):
    """`backward` gets the incoming gradient and the inputs."""

    class Kernel(torch.autograd.Function):
        @staticmethod
        def forward(context, *inputs):
            context.save_for_backward(*inputs)
            return forward(*inputs)

        @staticmethod
        def backward(context, incoming):
            return backward(incoming, *context.saved_tensors)

    return lambda *inputs: Kernel.apply(*inputs)


def largest(x):
    return x.amax(-1)


def test_tied_values_must_share_the_gradient(torch):
    to_each = with_gradient(torch, largest, lambda g, x: (x == largest(x)[:, None]) * g[:, None])
    options = {"like": torch.randn(4, 8), "backward": True, **SHORT}
    assert {finding.kind for finding in quick(to_each, largest, **options).findings} == {"ensure-1"}
    # The first shares it evenly, and the second gives it to one.
    for sound in (largest, lambda x: x.max(-1).values):
        assert (report := quick(sound, largest, **options)).passed, str(report)


def test_frequent_ties_are_no_bias(torch):
    assert (report := quick(largest, largest, like=torch.randn(8, 781).bfloat16(), backward=True)).passed, str(report)


def test_a_tie_along_two_axes_may_go_to_one_value(torch):
    def pooled(x):
        return torch.nn.functional.max_pool2d(x, 2)

    sizes = {"x0": 1, "x1": (2, 6), "x2": (2, 6)}
    assert (report := quick(pooled, pooled, like=torch.randn(1, 4, 4), backward=True, sizes=sizes)).passed, str(report)


def test_two_equal_arguments_must_not_both_go_without(torch):
    def larger(a, b):
        return a.maximum(b)

    to_neither = with_gradient(torch, larger, lambda g, a, b: (g * (a > b), g * (b > a)))
    assert quick(to_neither, larger, like=(torch.randn(8), torch.randn(8)), backward=True).status == "fail"


def test_a_softmax_may_differentiate_what_it_subtracts(torch):
    def stable(x):
        weights = (x - x.amax(-1, keepdim=True)).exp()
        return weights / weights.sum(-1, keepdim=True)

    options = {"like": torch.randn(3, 30_000), "backward": True, "sizes": {"x0": 3, "x1": (20_000, 30_000)}}
    assert (report := quick(stable, lambda x: x.softmax(-1), **options)).passed, str(report)


@pytest.mark.parametrize("name", ["float32", "bfloat16"])
def test_a_softmax_may_take_its_gradient_from_its_stored_result(torch, name):
    def softmax(x):
        return x.softmax(-1)

    def backward(incoming, x):
        y, g = softmax(x).float(), incoming.float()
        return (y * (g - (y * g).sum(-1, keepdim=True))).to(x.dtype)

    kernel, like = with_gradient(torch, softmax, backward), torch.randn(4, 8).to(getattr(torch, name))
    assert (report := quick(kernel, softmax, like=like, backward=True)).passed, str(report)


@pytest.mark.parametrize(("factor", "status"), [(1, "pass"), (1.01, "fail")])
def test_a_loss_may_store_its_gradient_before_scaling_it(torch, factor, status):
    def loss(x):
        return x.float().sin().sum(-1).to(x.dtype)

    fused = with_gradient(torch, loss, lambda g, x: (factor * x.float().cos()).to(x.dtype) * g[:, None])
    options = {"like": torch.randn(4, 8).bfloat16(), "require": "2^-20 <= abs(x) <= 1", **SHORT}
    assert (report := quick(fused, loss, backward=True, **options)).status == status, str(report)


def test_running_statistics_are_judged(torch):
    class Biased(torch.nn.BatchNorm1d):
        def forward(self, x):
            self.running_mean.lerp_(x.mean(0), self.momentum)
            self.running_var.lerp_(x.var(0, unbiased=False), self.momentum)
            return torch.nn.functional.batch_norm(x, None, None, self.weight, self.bias, training=True)

    reference, options = torch.nn.BatchNorm1d(3), {"like": torch.randn(6, 3), "sizes": {"input0": (2, 40)}}
    assert "running_var_out" in {finding.output for finding in quick(Biased(3), reference, **options).findings}
    assert (report := quick(torch.nn.BatchNorm1d(3), reference, **options)).passed, str(report)
    report = quick(torch.nn.BatchNorm1d(3, track_running_stats=False), reference, **options)
    assert "the updates of running_mean, running_var were not judged" in report.notes


def test_nan_in_the_example_is_swept():
    def reference(x):
        return np.nanmean(x, -1)

    like = np.array([[1, np.nan, 3], [4, 5, 6]], np.float32)
    assert quick(lambda x: x.mean(-1), reference, like=like, **SHORT).status == "fail"
    assert (report := quick(reference, reference, like=like, **SHORT)).passed, str(report)


def test_a_half_is_rounded_as_the_reference_rounds_it():
    def quantized(rounding):
        return lambda x: np.clip(rounding(x * 16), -128, 127).astype(np.int8)

    even, like = quantized(np.round), np.arange(-7, 8, dtype=np.float32) / 32
    assert quick(quantized(lambda x: np.floor(x.astype(float) + 0.5)), even, like=like).status == "fail"
    assert (report := quick(even, even, like=like)).passed, str(report)
