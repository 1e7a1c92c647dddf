"""PyTorch's own operations on the CPU, whose orders of adding were not chosen with this gate in mind."""

from .entries import Entry


def _torch():
    """Imported by the first call, since that takes seconds."""
    import torch

    return torch


def _functional():
    return _torch().nn.functional


def layer_norm(x, weight, bias, eps):
    return _functional().layer_norm(x, weight.shape, weight, bias, eps)


def rms_norm(x, weight, eps):
    return _functional().rms_norm(x, weight.shape, weight, eps)


def cross_entropy(x, label):
    return _functional().cross_entropy(x, label, reduction="none")


def attention(q, k, v):
    # Only four axes reach the blocked kernel.
    return _functional().scaled_dot_product_attention(q[None, None], k[None, None], v[None, None])[0, 0]


def _entry(operation, format, kernel, formula):
    return Entry(f"{operation}_{format}_pytorch", kernel, formula, {"format": format, "arrays": "torch"})


SOUND = [
    _entry("sum", "f32", lambda x: x.sum(), "array.sum"),
    _entry("mean", "bf16", lambda x: x.mean(), "array.mean"),
    _entry("variance", "f64", lambda x: x.var(correction=0), "array.variance"),
    _entry("cumsum", "f32", lambda x: x.cumsum(0), "array.cumsum"),
    _entry("softmax", "bf16", lambda x: x.softmax(1), "nn.softmax"),
    _entry("log_softmax", "f32", lambda x: x.log_softmax(1), "nn.log_softmax"),
    _entry("logsumexp", "f32", lambda x: x.logsumexp(1), "nn.logsumexp"),
    _entry("cross_entropy", "f32", cross_entropy, "nn.cross_entropy"),
    _entry("layer_norm", "f32", layer_norm, "nn.layer_norm"),
    _entry("rms_norm", "f32", rms_norm, "nn.rms_norm"),
    _entry("matmul", "f32", lambda a, b: a @ b, "nn.matmul"),
    _entry("attention", "f32", attention, "nn.attention"),
    _entry("silu", "f16", lambda x: _functional().silu(x), "nn.silu"),
]
