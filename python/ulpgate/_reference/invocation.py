"""Calls a kernel or a reference as the example is passed, and takes its gradients from autograd."""

import contextlib
import importlib
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ulpgate._caller import WrongResult
from ulpgate._errors import UsageError
from ulpgate._reference.calling import Calling, Named
from ulpgate._reference.modules import STATISTICS, is_module, matching_paths, module_in, with_state
from ulpgate._reference.nesting import leaves, mapped


def _accepts(function: Callable[..., object], count: int, keywords: Mapping[str, Any]) -> bool | None:
    """None if it does not say what it takes."""
    try:
        signature = inspect.signature(getattr(function, "forward", function))
    except (TypeError, ValueError):
        return None
    try:
        signature.bind(*range(count), **keywords)
    except TypeError:
        return False
    return True


class Invocation:
    """Raises UsageError if the function cannot be called so."""

    def __init__(self, function: Callable[..., object], calling: Calling) -> None:
        self._function, self._calling = function, calling
        self._torch: Any = importlib.import_module("torch") if calling.arrays == "torch" else None
        self.module = module_in(function) if calling.parameters else None
        count = len(calling.arguments)
        if not is_module(function) and _accepts(function, count, calling.keywords) is False:
            self.module = None
        if self.module:
            paths = matching_paths(self.module, calling.parameter_shapes)
            self._paths = {name: paths[path] for name, path in calling.parameters.items()}
        count += 0 if self.module else len(calling.parameters)
        takes_these = _accepts(function, count, calling.keywords) is not False
        self.takes_out = not takes_these and not calling.gradients
        if not (takes_these or (self.takes_out and _accepts(function, count, calling.keywords | {"out": None}))):
            arguments = [
                *map(repr, calling.arguments),
                *(f"{name}=..." for name in calling.keywords),
                *calling.parameters,
            ]
            advice = "; or make it a module with the reference's parameters" * bool(calling.parameters)
            raise UsageError(f"the kernel must take ({', '.join(arguments)}), as the example is passed{advice}")

    def _as_passed(self, name: str, array: Any) -> Any:
        calling, torch = self._calling, self._torch
        if name in calling.flags:
            array = array.view(torch.bool if torch else bool)
        if name in calling.pairs:
            array = (
                torch.view_as_complex(array.clone())
                if torch
                else np.ascontiguousarray(array).view(f"c{2 * array.itemsize}")[..., 0]
            )
        return array.cpu() if name in calling.on_host else array

    def _as_declared(self, name: str, array: Any) -> Any:
        calling, torch = self._calling, self._torch
        if not hasattr(array, "dtype"):
            return array
        if name in calling.flags and str(array.dtype).endswith("bool"):
            return array.view(torch.uint8) if torch else array.astype(np.uint8)
        if name in calling.pairs and "complex" in str(array.dtype):
            return (torch.stack if torch else np.stack)((array.real, array.imag), -1)
        return array

    def _own(self, name: str, array: Any) -> Any:
        """A copy, if the function may write over it."""
        if name not in self._calling.scratch:
            return array
        return array.clone() if self._torch else array.copy()

    def _forward(self, arrays: Mapping[str, Any], out: Any) -> list[Any]:
        calling = self._calling
        arguments, keywords = mapped(
            lambda one: arrays[one.name] if isinstance(one, Named) else one, (calling.arguments, calling.keywords)
        )
        arguments += [arrays[name] for name in calling.parameters if not self.module]
        result = self._function(*arguments, **keywords, **({} if out is None else {"out": out}))
        results = [leaf for _, leaf in leaves(result)] if out is None and calling.returns else []
        if out is None and calling.returns != ["..."] and len(results) != len(calling.returns):
            raise WrongResult(
                f"returned {len(results)} value{'s' * (len(results) != 1)}; the reference returns {len(calling.returns)}"
            )
        return results

    def __call__(self, given: Mapping[str, Any], out: Any = None) -> dict[str, Any]:
        """From the formula's inputs, its outputs by name. With `returns` of `...`, any that there are, by number."""
        calling, torch = self._calling, self._torch
        arrays = {name: self._as_passed(name, array) for name, array in given.items()}
        for name in calling.gradients.keys() & arrays.keys():
            arrays[name] = arrays[name].detach().requires_grad_()
        for name, path in calling.parameters.items():
            if not path.endswith(STATISTICS):
                arrays[name] = torch.nn.Parameter(arrays[name].detach(), name in calling.gradients)
        with contextlib.ExitStack() as stack:
            if calling.gradients:
                stack.enter_context(torch.enable_grad())
            passed = {name: self._own(name, array) for name, array in arrays.items()}
            if self.module:
                stack.enter_context(with_state(self.module, {path: passed[name] for name, path in self._paths.items()}))
            forward = self._forward(passed, out)
            results = dict(
                zip(
                    map(str, range(len(forward))) if calling.returns == ["..."] else calling.returns,
                    forward,
                    strict=False,
                )
            )
            if calling.gradients:
                results = self._with_gradients(results, arrays, passed)
        return {name: self._as_declared(name, array) for name, array in (passed | results).items()}

    def _with_gradients(
        self, results: dict[str, Any], inputs: Mapping[str, Any], passed: Mapping[str, Any]
    ) -> dict[str, Any]:
        calling, torch = self._calling, self._torch
        ends, seeds = [], []
        for name in (name for name in results if name in calling.gradients):
            end, seed = results[name], passed[calling.gradients[name]]
            if not isinstance(end, torch.Tensor) or end.shape != seed.shape:
                return results
            if end.requires_grad:
                ends.append(end)
                seeds.append(seed.to(end.dtype))
        # The backward pass may write over what the forward pass gave, or has changed.
        results = {name: passed[name] for name in calling.scratch if name in passed} | results
        kept = {
            name: result.detach().clone() if isinstance(result, torch.Tensor) else result
            for name, result in results.items()
        }
        names = [name for name in calling.gradients if name in inputs]
        found = (
            torch.autograd.grad(ends, [inputs[name] for name in names], seeds, allow_unused=True)
            if ends
            else [None] * len(names)
        )
        for name, gradient in zip(names, found, strict=True):
            is_zero = gradient is None and name in calling.unmoved
            kept[calling.gradients[name]] = torch.zeros_like(inputs[name]) if is_zero else gradient
        return kept
