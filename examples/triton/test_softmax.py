"""A softmax in Triton, and the same with a fault that Gaussian inputs do not show. Run it with pytest on a GPU."""

import torch
import triton
import triton.language as tl

import ulpgate

# A row is one block, and Triton compiles very long blocks slowly.
ON_THE_GPU = {"arrays": "torch", "device": "cuda", "sizes": {"cols": (1, 16384)}, "row_strides": True}


@triton.jit
def softmax_rows(x, y, x_stride, y_stride, cols, FILL: tl.constexpr, BLOCK: tl.constexpr):
    # In 32 bits, the offset of a row would overflow in a large tensor.
    row = tl.program_id(0).to(tl.int64)
    col = tl.arange(0, BLOCK)
    logits = tl.load(x + row * x_stride + col, mask=col < cols, other=FILL).to(tl.float32)
    weights = tl.exp(logits - tl.max(logits, axis=0))
    tl.store(y + row * y_stride + col, weights / tl.sum(weights, axis=0), mask=col < cols)


def softmax(x, out, fill=-float("inf")):
    rows, cols = x.shape
    softmax_rows[(rows,)](x, out, x.stride(0), out.stride(0), cols, fill, triton.next_power_of_2(cols))


def softmax_with_a_finite_mask(x, out):
    """Wrong: the lanes past the row's end count once the logits are as low as the mask."""
    softmax(x, out, fill=-1e4)


def test_softmax():
    ulpgate.assert_accurate(softmax, "nn.softmax", format="bf16", **ON_THE_GPU)


def test_the_usual_test_misses_the_wrong_mask():
    x = torch.randn(64, 781, device="cuda")
    y = torch.empty_like(x)
    softmax_with_a_finite_mask(x, y)
    torch.testing.assert_close(y, torch.softmax(x, -1))


def test_ulpgate_finds_the_wrong_mask():
    report = ulpgate.verify(softmax_with_a_finite_mask, "nn.softmax", format="bf16", **ON_THE_GPU)
    print(report)
    assert report.status == "fail"
    assert report.findings[0].inputs["x"].max() < -9000
