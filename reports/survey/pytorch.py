"""PyTorch's own operators on a GPU, and the second moment of its AdamW."""

from collections.abc import Callable
from typing import Any

import torch

from survey import references
from survey.entry import NO_PROMISE, Library, Reference, imported
from survey.gpu import by_formula, by_reference, normal, version_on_a_gpu

METHOD = (
    "The rows for AdamW judge the second moment after one step, `0.999 * v + 0.001 * gradient**2` for `v >= 0`, with "
    "`fused=True` and with `foreach=True`. "
    "The fused step acts as if it took `1 - 0.999` in `f32`, which makes the new term too small by 1.3e-5 of itself."
)


def _call(name: str, *more: Any) -> Callable[..., Any]:
    """By name, since some of these functions cannot be pickled."""
    return lambda *inputs: getattr(torch, name)(*inputs, *more)


def _layer(name: str) -> Callable[..., Any]:
    return lambda *inputs: getattr(torch.nn.functional, name)(*inputs)


def _layer_norm(x: Any, weight: Any, bias: Any, eps: float) -> Any:
    return torch.nn.functional.layer_norm(x, x.shape[1:], weight, bias, eps)


def _second_moment(method: str) -> Callable[..., Any]:
    def step(v: Any, gradient: Any) -> Any:
        after, parameter, mean = v.clone(), torch.zeros_like(v), torch.zeros_like(v)
        count = torch.ones((), device=v.device if method == "fused" else "cpu")
        settings = {"beta1": 0.9, "beta2": references.BETA_2, "lr": 1e-3, "weight_decay": 0.01, "eps": 1e-8}
        switches = {"amsgrad": False, "maximize": False, method: True}
        imported("torch.optim.adamw").adamw(
            [parameter], [gradient], [mean], [after], [], [count], **settings, **switches
        )
        return after

    return step


def _after_one_step() -> tuple[Any, ...]:
    earlier, gradient = normal(2, 2**24, dtype=torch.float32)
    return (1 - references.BETA_2) * earlier**2, gradient


def pytorch() -> Library:
    version_on_a_gpu("torch")
    kernels = [(name, f"math.{name}", _call(name)) for name in ("exp", "log1p", "tanh", "erfc", "lgamma")]
    kernels += [(name, f"own.{name}", _call(name)) for name in ("digamma", "erfinv", "i0", "logit", "sigmoid")]
    kernels += [(f"nn.functional.{name}", f"nn.{name}", _layer(name)) for name in ("gelu", "silu", "softplus")]
    entries = [by_formula(function, formula, "f32", kernel) for function, formula, kernel in kernels]
    logits = {"rows": 4096, "cols": 32000}
    entries += [
        by_formula("softmax", "nn.softmax", "bf16", _call("softmax", 1), **logits),
        by_formula("log_softmax", "nn.log_softmax", "bf16", _call("log_softmax", 1), **logits),
        by_formula("logsumexp", "nn.logsumexp", "f32", _call("logsumexp", 1), **logits),
        by_formula("nn.functional.layer_norm", "nn.layer_norm", "f32", _layer_norm, rows=4096, cols=4096),
        by_formula("matmul", "nn.matmul", "f32", _call("matmul"), m=4096, n=4096, k=4096),
    ]
    moment = Reference(references.second_moment, _after_one_step)
    entries += [
        by_reference(f"AdamW.{method}", moment, "f32", _second_moment(method), axes={"v": "n"}, require="v >= 0")
        for method in ("fused", "foreach")
    ]
    return Library("PyTorch", str(torch.__version__), NO_PROMISE, entries, METHOD)
