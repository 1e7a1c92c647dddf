"""Confirms a finding in a PyTorch kernel, by running it on the saved case beside its reference in float64.

Only the case's inputs come from the gate. The calls and the gradients are made here.
"""

import inspect
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

import ulpgate
from survey.entry import Entry, Reference, UnconfirmedError

TYPES = {"bf16": "bfloat16", "f16": "float16", "f32": "float32", "f64": "float64"}
ONE_VALUE = re.compile(r"(\w+)((?:\[\d+\])*): got ([-+.\w]+), wanted ([-+.\w]+)")
MOST_SHOWN_VALUES = 8
# One case shows noise or bias if the kernel's error is this many times that of the plain function.
LEAST_EXCESS = 2


def _tensors(case: ulpgate.Case, device: Any) -> dict[str, Any]:
    return {
        name: torch.tensor(array.astype(np.float64)).to(device, getattr(torch, TYPES[case.types[name]]))
        if case.types[name] in TYPES
        else torch.tensor(array).to(device)
        for name, array in case.inputs.items()
    }


def _results(function: Callable[..., Any], arguments: dict[str, Any], seeds: list[Any]) -> dict[str, Any]:
    """Its outputs, and its gradients if there are incoming ones, in float64 under the gate's names."""
    leaves = {name: one for name, one in arguments.items() if getattr(one, "requires_grad", False)}
    # Some kernels write over their inputs, their outputs and the incoming gradients.
    returned = function(*(one.clone() if torch.is_tensor(one) else one for one in arguments.values()))
    outputs = {f"y_{i}": one for i, one in enumerate(returned)} if isinstance(returned, tuple) else {"y": returned}
    results = {name: one.detach().to(torch.float64, copy=True) for name, one in outputs.items()}
    if seeds:
        copies = [seed.to(output.dtype, copy=True) for seed, output in zip(seeds, outputs.values(), strict=True)]
        gradients = torch.autograd.grad(list(outputs.values()), list(leaves.values()), copies)
        results |= {f"grad_{name}": one.double() for name, one in zip(leaves, gradients, strict=True)}
    return results


def _call(entry: Entry, case: ulpgate.Case, example: tuple[Any, ...], widen: bool) -> tuple[dict[str, Any], list[Any]]:
    """The case's arguments, with the example's where those are not arrays, and the incoming gradients."""
    assert isinstance(entry.formula, Reference)
    tensors = _tensors(case, example[0].device)
    arguments = dict(zip(inspect.signature(entry.formula.function).parameters, example, strict=True))
    for name in arguments.keys() & tensors.keys():
        one = tensors.pop(name)
        one = one.double() if widen and one.is_floating_point() else one
        arguments[name] = one.requires_grad_(name in entry.keywords.get("backward", ()))
    return arguments, list(tensors.values())


def _place(case: ulpgate.Case) -> str:
    if sum(array.size for array in case.inputs.values()) > MOST_SHOWN_VALUES:
        return ", ".join(f"{name} = {size:,}" for name, size in case.sizes.items())
    return ", ".join(
        f"{name} = {' and '.join(f'{float(value):.8g}' for value in array.ravel())}"
        for name, array in case.inputs.items()
    )


def _one_value(told: re.Match[str], results: list[dict[str, Any]]) -> str:
    index = tuple(map(int, re.findall(r"\d+", told[2])))
    got, plain, exact = (one[told[1]][index].item() for one in results)
    wanted, claimed = float(told[4]), abs(float(told[3]) - float(told[4]))
    if math.isfinite(claimed):
        is_confirmed = abs(exact - wanted) <= claimed / 8 and not abs(got - exact) <= claimed / 2
    else:
        is_confirmed = math.isclose(exact, wanted, rel_tol=1e-3, abs_tol=1e-30) and not math.isfinite(got)
    text = f"`{told[1]}{told[2]}` is {got:.8g}. The plain function gives {exact:.8g} in float64, and {plain:.8g} in the kernel's types."
    if not (is_confirmed and math.isfinite(exact)):
        raise UnconfirmedError(f"{told[0]}, but {text}")
    return text


def _whole_output(name: str, results: list[dict[str, Any]]) -> str:
    got, plain, exact = (one[name] for one in results)
    own, usual = (((one - exact).norm() / exact.norm()).item() for one in (got, plain))
    text = f"`{name}` is off by {own:.2g} of its norm in float64. The plain function in the kernel's types is off by {usual:.2g}."
    if not own > LEAST_EXCESS * usual:
        raise UnconfirmedError(text)
    return text


def confirm(entry: Entry, finding: Any, out: Path) -> str:
    """Returns the evidence."""
    assert entry.kernel and isinstance(entry.formula, Reference)
    case, example = ulpgate.load_case(out / finding["case"]), entry.formula.example()
    exact = _results(entry.formula.function, *_call(entry, case, example, widen=True))
    plain = _results(entry.formula.function, *_call(entry, case, example, widen=False))
    try:
        got = _results(entry.kernel, *_call(entry, case, example, widen=False))
    except Exception as error:
        if finding["kind"] != "crash" or type(error).__name__ not in finding["detail"]:
            raise
        return f"With {_place(case)}, it raises `{type(error).__name__}`, and the plain function does not."
    if told := ONE_VALUE.match(finding["detail"]):
        return f"With {_place(case)}, {_one_value(told, [got, plain, exact])}"
    if finding["kind"] in ("noise", "bias"):
        return f"With {_place(case)}, {_whole_output(finding['detail'].partition(':')[0], [got, plain, exact])}"
    raise UnconfirmedError(finding["detail"])
