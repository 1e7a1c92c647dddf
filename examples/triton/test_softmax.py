"""A softmax and its gradient in Triton, and a fault that Gaussian inputs do not show. Run it with pytest on a GPU."""

import torch
import triton
import triton.language as tl

import ulpgate


@triton.jit
def softmax_rows(x, y, cols, FILL: tl.constexpr, BLOCK: tl.constexpr):
    # In 32 bits, the offset of a row would overflow in a large tensor.
    col = tl.arange(0, BLOCK)
    at = tl.program_id(0).to(tl.int64) * cols + col
    logits = tl.load(x + at, mask=col < cols, other=0).to(tl.float32)
    logits = tl.where(col < cols, logits, FILL)
    weights = tl.exp(logits - tl.max(logits, axis=0))
    tl.store(y + at, weights / tl.sum(weights, axis=0), mask=col < cols)


@triton.jit
def gradient_rows(y, grad_y, grad_x, cols, BLOCK: tl.constexpr):
    col = tl.arange(0, BLOCK)
    at = tl.program_id(0).to(tl.int64) * cols + col
    shares = tl.load(y + at, mask=col < cols, other=0).to(tl.float32)
    incoming = tl.load(grad_y + at, mask=col < cols, other=0).to(tl.float32)
    tl.store(grad_x + at, shares * (incoming - tl.sum(shares * incoming, axis=0)), mask=col < cols)


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context, x, fill):
        (rows, cols), y = x.shape, torch.empty_like(x)
        softmax_rows[(rows,)](x, y, cols, fill, triton.next_power_of_2(cols))
        context.save_for_backward(y)
        return y

    @staticmethod
    def backward(context, grad_y):
        (y,) = context.saved_tensors
        (rows, cols), grad_x = y.shape, torch.empty_like(y)
        gradient_rows[(rows,)](y, grad_y.contiguous(), grad_x, cols, triton.next_power_of_2(cols))
        return grad_x, None


def softmax(x):
    return Softmax.apply(x.contiguous(), -float("inf"))


def softmax_with_a_finite_mask(x):
    """Wrong: the lanes past the row's end count once the logits are as low as the mask."""
    return Softmax.apply(x.contiguous(), -1e4)


def reference(x):
    return torch.softmax(x, -1)


def keywords():
    example = torch.randn(64, 781, dtype=torch.bfloat16, device="cuda")
    # A row is one block, and Triton compiles very long blocks slowly.
    return {"like": example, "backward": True, "axes": {"x": "rows cols"}, "sizes": {"cols": (1, 16384)}}


def test_softmax():
    ulpgate.assert_accurate(softmax, reference, **keywords())


def test_the_usual_test_misses_the_wrong_mask():
    x = keywords()["like"]
    torch.testing.assert_close(softmax_with_a_finite_mask(x), reference(x))


def test_ulpgate_finds_the_wrong_mask():
    report = ulpgate.verify(softmax_with_a_finite_mask, reference, **keywords())
    print(report)
    assert report.status == "fail"
    assert report.findings[0].inputs["x"].max() < -9000
