"""The kernels of Triton's tutorials, which many projects copy. They are read from the folder that --tutorials names."""

import ast
import hashlib
import os
import sys
from pathlib import Path
from typing import Any

import torch

from survey import references
from survey.entry import NO_PROMISE, Library, Reference, UnavailableError, imported
from survey.gpu import by_reference, normal, version_on_a_gpu

# Each tutorial, and the last definition that its kernel needs.
FILES = {"02-fused-softmax.py": "softmax", "05-layer-norm.py": "LayerNorm"}
METHOD = (
    "Each kernel is judged against a plain PyTorch function, in the tutorial's own format. The softmax is for rows that "
    "fit in shared memory, taken as 16,384 values. The layer norm is judged with its gradients, and refuses rows of more "
    "than 64 KB. It adds up the gradients of the weight and the bias in `f16`, where the plain function uses `f32`. Its "
    "rows take a lock in no fixed order, so the same call may give other bits. The files' SHA-256 sums begin with {}."
)


def write_definitions(source: Path, last: str, folder: Path) -> None:
    """Makes a module of the tutorial up to that definition, since the rest runs benchmarks. Triton needs a real file."""
    text = source.read_text(encoding="utf-8")
    ends = [node.end_lineno for node in ast.parse(text).body if getattr(node, "name", "") == last]
    if not ends:
        raise UnavailableError(f"{source.name} does not define {last}")
    (folder / f"tutorial_{last}.py").write_text("\n".join(text.split("\n")[: ends[0]]) + "\n", encoding="utf-8")


def _softmax(x: Any) -> Any:
    return imported("tutorial_softmax").softmax(x)


def _layer_norm(x: Any, weight: Any, bias: Any, eps: float) -> Any:
    return imported("tutorial_LayerNorm").LayerNorm.apply(x, weight.shape, weight, bias, eps)


def _layer_norm_example() -> tuple[Any, ...]:
    return normal(4096, 4096, dtype=torch.float16), *normal(2, 4096, dtype=torch.float16), 1e-5


def tutorials() -> Library:
    version = version_on_a_gpu("triton")
    folder = Path(os.environ.get("TRITON_TUTORIALS", ""))
    if not all((folder / name).exists() for name in FILES):
        raise UnavailableError(f"--tutorials must name a folder with {' and '.join(FILES)}")
    for name, last in FILES.items():
        write_definitions(folder / name, last, Path.cwd())
    sys.path.append(str(Path.cwd()))
    softmax = Reference(references.softmax, lambda: (normal(4096, 4096, dtype=torch.float32),))
    entries = [
        by_reference("softmax", softmax, "f32", _softmax, axes={"x": "rows cols"}, require="cols <= 16384"),
        by_reference(
            "layer_norm",
            Reference(references.layer_norm, _layer_norm_example),
            "f16",
            _layer_norm,
            backward=["x", "weight", "bias"],
            axes={"x": "rows cols"},
            require="cols <= 32768",
            unordered=True,
        ),
    ]
    sums = " and ".join(f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()[:12]} (`{name}`)" for name in FILES)
    return Library("Triton's tutorials", f"on Triton {version}", NO_PROMISE, entries, METHOD.format(sums))
