"""Two kernels of flash-linear-attention that its gated delta rule uses."""

from typing import Any

import torch

from survey import references
from survey.entry import NO_PROMISE, Library, Reference, imported
from survey.gpu import by_reference, normal, version_on_a_gpu

CHUNK = 64
METHOD = (
    "Each kernel is judged against a plain PyTorch function, in the configuration that its autotuner picks. Each new "
    "width is tuned anew, so the widths are fixed: `l2norm` has rows of 128 and is judged with its gradient, and "
    "`chunk_local_cumsum` has 4 sequences, 16 heads and whole chunks of 64. "
    "The gradient of `l2norm` is computed from its output as stored in `bf16`, and the plain function's is not. "
    "That moves single values past the tolerance, but it is mild: imitated on Gaussian inputs, it adds 1 % to the "
    "error in norm."
)


def _l2_norm(x: Any, eps: float) -> Any:
    return imported("fla.modules.norm.l2norm").l2norm(x, eps)


def _chunk_cumsum(g: Any) -> Any:
    return imported("fla.ops.utils.cumsum").chunk_local_cumsum(g.flatten(1, 2), CHUNK).view(g.shape)


def fla() -> Library:
    version = version_on_a_gpu("fla_core")
    l2_norm = Reference(references.l2_norm, lambda: (normal(65536, 128), 1e-6))
    gates = Reference(
        references.chunk_cumsum, lambda: (normal(4, 128, CHUNK, 16, dtype=torch.float32).sigmoid().log(),)
    )
    entries = [
        by_reference(
            "l2norm",
            l2_norm,
            "bf16",
            _l2_norm,
            backward=["x"],
            axes={"x": "rows cols"},
            sizes={"cols": 128},
            autotune="fastest",
        ),
        by_reference(
            "chunk_local_cumsum",
            gates,
            "f32",
            _chunk_cumsum,
            axes={"g": "batch chunks chunk heads"},
            sizes={"batch": 4, "chunk": CHUNK, "heads": 16},
            autotune="fastest",
        ),
    ]
    return Library("flash-linear-attention", version, NO_PROMISE, entries, METHOD)
