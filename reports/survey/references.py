"""Plain PyTorch functions that say what the GPU's kernels should compute.

Each rounds where a model's own code would. Given float64, each stays in it, and so can confirm a finding.
"""

from typing import Any

import torch

BETA_2 = 0.999


def _wide(x: Any) -> Any:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def softmax(x: Any) -> Any:
    return _wide(x).softmax(-1).to(x.dtype)


def rms_norm(x: Any, weight: Any, eps: float) -> Any:
    wide = _wide(x)
    return weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + eps)).to(x.dtype)


def l2_norm(x: Any, eps: float) -> Any:
    wide = _wide(x)
    return (wide * torch.rsqrt(wide.pow(2).sum(-1, keepdim=True) + eps)).to(x.dtype)


def layer_norm(x: Any, weight: Any, bias: Any, eps: float) -> Any:
    return torch.nn.functional.layer_norm(_wide(x), x.shape[-1:], _wide(weight), _wide(bias), eps).to(x.dtype)


def swiglu(a: Any, b: Any) -> Any:
    return torch.nn.functional.silu(a) * b


def rope(q: Any, k: Any, cos: Any, sin: Any) -> Any:
    def turned(x: Any) -> Any:
        a, b = x.chunk(2, -1)
        return torch.cat((a * cos[:, None] - b * sin[:, None], b * cos[:, None] + a * sin[:, None]), -1)

    return turned(q), turned(k)


def cross_entropy(x: Any, target: Any) -> Any:
    return torch.nn.functional.cross_entropy(_wide(x), target).to(x.dtype)


def chunk_cumsum(g: Any) -> Any:
    """Its axes are the batch, the chunk, the place within the chunk, and the head."""
    return g.cumsum(2)


def second_moment(v: Any, gradient: Any) -> Any:
    return BETA_2 * v + (1 - BETA_2) * gradient * gradient
