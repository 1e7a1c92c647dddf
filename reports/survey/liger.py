"""Liger's kernels for training, with their gradients, at the sizes of a language model."""

from typing import Any

import torch

from survey import references
from survey.entry import NO_PROMISE, Library, Reference, imported
from survey.gpu import by_reference, normal, version_on_a_gpu

TOKENS, WIDTH, HIDDEN, VOCABULARY = 4096, 4096, 11008, 32000
EPS = 1e-6
METHOD = (
    "Each kernel is judged with its gradients, against a plain PyTorch function. It may write over the inputs and "
    "gradients that Liger reuses. The norms and SwiGLU refuse rows of more than 65,536 values, so those are left out. "
    "RoPE compiles anew for each model, and has 32 and 8 heads of 128 values here."
)


def _rms_norm(x: Any, weight: Any, eps: float) -> Any:
    return imported("liger_kernel.ops.rms_norm").LigerRMSNormFunction.apply(x, weight, eps)


def _layer_norm(x: Any, weight: Any, bias: Any, eps: float) -> Any:
    return imported("liger_kernel.ops.layer_norm").LigerLayerNormFunction.apply(x, weight, bias, eps)


def _swiglu(a: Any, b: Any) -> Any:
    return imported("liger_kernel.ops.swiglu").LigerSiLUMulFunction.apply(a, b)


def _rope(q: Any, k: Any, cos: Any, sin: Any) -> Any:
    twice = torch.cat((cos, cos), -1), torch.cat((sin, sin), -1)
    return imported("liger_kernel.ops.rope").LigerRopeFunction.apply(q, k, *twice)


def _cross_entropy(x: Any, target: Any) -> Any:
    return imported("liger_kernel.transformers.functional").liger_cross_entropy(x, target)


def _rope_example() -> tuple[Any, ...]:
    angles = normal(1, 2048, 64)
    return normal(2, 32, 2048, 128), normal(2, 8, 2048, 128), angles.cos(), angles.sin()


def _cross_entropy_example() -> tuple[Any, ...]:
    logits = normal(TOKENS, VOCABULARY)
    return logits, torch.arange(TOKENS, device=logits.device) * 7919 % VOCABULARY


def liger() -> Library:
    version = version_on_a_gpu("liger_kernel")
    rows: dict[str, Any] = {"axes": {"x": "rows cols"}, "require": "cols <= 65536"}
    rms_norm = Reference(references.rms_norm, lambda: (normal(TOKENS, WIDTH), normal(WIDTH), EPS))
    layer_norm = Reference(references.layer_norm, lambda: (normal(TOKENS, WIDTH), *normal(2, WIDTH), EPS))
    swiglu = Reference(references.swiglu, lambda: tuple(normal(2, TOKENS, HIDDEN)))
    entries = [
        by_reference(
            "cross_entropy",
            Reference(references.cross_entropy, _cross_entropy_example),
            "bf16",
            _cross_entropy,
            backward=["x"],
            scratch=["x"],
            axes={"x": "rows cols"},
        ),
        by_reference(
            "rope",
            Reference(references.rope, _rope_example),
            "bf16",
            _rope,
            backward=["q", "k"],
            axes={"q": "batch q_heads tokens head", "k": "batch k_heads tokens head"},
            sizes={"q_heads": 32, "k_heads": 8, "head": 128},
            scratch=True,
            require="-1 <= cos <= 1, -1 <= sin <= 1",
        ),
        by_reference("rms_norm", rms_norm, "bf16", _rms_norm, backward=["x", "weight"], scratch=["grad_y"], **rows),
        by_reference("layer_norm", layer_norm, "bf16", _layer_norm, backward=["x", "weight", "bias"], **rows),
        by_reference(
            "swiglu",
            swiglu,
            "bf16",
            _swiglu,
            backward=["a", "b"],
            scratch=True,
            axes={"a": "rows cols"},
            require="cols <= 65536",
        ),
    ]
    return Library("Liger", version, NO_PROMISE, entries, METHOD)
