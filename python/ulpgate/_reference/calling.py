"""How a formula's arrays become the arguments of the user's function. It heads the formula, so a case stands alone."""

import ast
import dataclasses
import importlib
import itertools
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ulpgate._reference.nesting import leaves, mapped


@dataclass(frozen=True)
class Named:
    """An array of the formula, in an argument's place."""

    name: str

    def __repr__(self) -> str:
        return self.name


def _spelled(value: Any) -> Any:
    """What has no spelling becomes `...`."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not np.isfinite(value):
        return Named(str(value))
    if type(value) in (Named, bool, int, float, str, type(None)):
        return value
    return Named(str(value) if type(value).__name__ == "dtype" else "...")


def _read(node: ast.expr) -> Any:
    match node:
        case ast.Name(name) | ast.UnaryOp(ast.USub(), ast.Name(name)):
            return float(ast.unparse(node)) if name in ("inf", "nan") else Named(name)
        case ast.Attribute(ast.Name("torch"), name) if (
            type(getattr(importlib.import_module("torch"), name)).__name__ == "dtype"
        ):
            return getattr(importlib.import_module("torch"), name)
        case ast.Tuple(entries) | ast.List(entries):
            return (tuple if isinstance(node, ast.Tuple) else list)(map(_read, entries))
        case ast.Dict(keys, values):
            return {_read(key): _read(value) for key, value in zip(keys, values, strict=True) if key}
        case ast.Call():
            return ...
    return ast.literal_eval(node)


@dataclass
class Calling:
    arrays: str
    arguments: list[Any]
    keywords: dict[str, Any]
    returns: list[str] = field(default_factory=list)
    gradients: dict[str, str] = field(default_factory=dict)
    """The name of each input's gradient, and of each output's."""
    parameters: dict[str, str] = field(default_factory=dict)
    """The path of each within the reference's module."""
    parameter_shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    """Arrays of truth values, which the formula has as bytes."""
    pairs: list[str] = field(default_factory=list)
    """Complex arrays, which the formula has with a last axis of 2."""
    on_host: list[str] = field(default_factory=list)
    may_be_double: list[str] = field(default_factory=list)
    """Outputs that the reference leaves in float64, although no input is."""
    scratch: list[str] = field(default_factory=list)
    untraced: str = ""
    """Why the formula only declares the arrays, if it does."""
    arithmetic: dict[str, str] = field(default_factory=dict)
    """The keywords that the runs of such a reference follow."""
    unmoved: list[str] = field(default_factory=list)
    """Inputs whose gradient is 0 everywhere, so that autograd may give none."""

    @property
    def is_whole(self) -> bool:
        return not any(leaf is ... for _, leaf in leaves((self.arguments, self.keywords)))

    def header(self) -> list[str]:
        arguments = [repr(mapped(_spelled, one)) for one in self.arguments]
        arguments += [f"{name}={mapped(_spelled, one)!r}" for name, one in self.keywords.items()]
        others = {one.name: getattr(self, one.name) for one in dataclasses.fields(self)[3:]}
        return [
            f"# {self.arrays}: kernel({', '.join(arguments)})",
            *(f"# {key}: {value!r}" for key, value in others.items() if value),
        ]


def calling_in(formula: str) -> Calling | None:
    """None for a formula that came of no reference."""
    header = "\n".join(itertools.takewhile(lambda line: line.startswith("#"), formula.strip().splitlines()))
    values = dict(re.findall(r"^# (\w+): (.*)$", header, re.MULTILINE))
    arrays = next((name for name in ("torch", "numpy") if values.get(name, "").startswith("kernel(")), None)
    if arrays is None:
        return None
    call = ast.parse(values[arrays], mode="eval").body
    assert isinstance(call, ast.Call)
    others = {
        one.name: ast.literal_eval(values[one.name]) for one in dataclasses.fields(Calling)[3:] if one.name in values
    }
    return Calling(
        arrays, list(map(_read, call.args)), {str(one.arg): _read(one.value) for one in call.keywords}, **others
    )
