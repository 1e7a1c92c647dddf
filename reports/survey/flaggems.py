"""FlagGems, whose Triton kernels take the place of PyTorch's own operators."""

from collections.abc import Callable
from typing import Any

from survey import references
from survey.entry import NO_PROMISE, Library, Reference, imported
from survey.gpu import by_formula, by_reference, normal, version_on_a_gpu

FORMULAS = {
    **{name: f"math.{name.rstrip('_')}" for name in ("asinh_", "log1p_", "expm1", "sinh_", "tanh")},
    **{name: f"nn.{name}" for name in ("gelu", "silu", "softplus")},
}
METHOD = "A function whose name ends in `_` works in place, and is given a copy."


def _elementwise(name: str) -> Callable[..., Any]:
    return lambda x: getattr(imported("flag_gems"), name)(x.clone() if name.endswith("_") else x)


def _softmax(x: Any) -> Any:
    return imported("flag_gems").softmax(x, -1)


def flaggems() -> Library:
    version = version_on_a_gpu("flag_gems")
    entries = [by_formula(name, formula, "f32", _elementwise(name), n=2**24) for name, formula in FORMULAS.items()]
    softmax = Reference(references.softmax, lambda: (normal(1024, 32000),))
    entries.append(by_reference("softmax", softmax, "bf16", _softmax, axes={"x": "rows cols"}, autotune="fastest"))
    return Library("FlagGems", version, NO_PROMISE, entries, METHOD)
