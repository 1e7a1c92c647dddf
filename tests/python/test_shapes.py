"""A PyTorch kernel gets every shape, unless it is seen to compile for each."""

import subprocess

import pytest

from kernels import DOUBLE, quick

HELD = "held to 32 shapes, since the kernel compiles for each"


def test_an_eager_kernel_is_tried_at_every_short_length(torch, tensors):
    def wrong_at_53(x):
        return torch.softmax(x, -1) * (1.5 if x.shape[1] == 53 else 1)

    report = quick(wrong_at_53, "nn.softmax", **tensors)
    assert report.findings[0].sizes["cols"] == 53
    assert "held to" not in str(report)


@pytest.mark.parametrize("dynamic", [False, None])
def test_torch_compile_is_held_only_if_its_shapes_are_static(torch, tensors, dynamic):
    report = quick(torch.compile(lambda x: 2 * x, backend="eager", dynamic=dynamic), DOUBLE, **tensors)
    assert report.passed, str(report)
    assert (HELD in str(report)) == (dynamic is False)


def test_a_kernel_that_runs_a_program_for_each_shape_is_held(torch, tensors):
    built = set()

    def kernel(x):
        if x.shape not in built:
            built.add(x.shape)
            subprocess.run(["true"], check=True)
        return 2 * x

    assert HELD in str(quick(kernel, DOUBLE, **tensors))
