"""Makes one call: matches the formula's names to the kernel's parameters, and checks what comes back."""

import ctypes
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ulpgate import _native
from ulpgate._errors import UsageError
from ulpgate._formats import number_type, numpy_type
from ulpgate._frameworks import NumPy, Place, host_view
from ulpgate._switches import Context

RepeatKernel = ctypes.CFUNCTYPE(None, ctypes.c_size_t)


class WrongResult(Exception):
    """The kernel returned something other than the formula's outputs."""


@dataclass(frozen=True)
class Slot:
    """One of the operation's arrays, as worker.cpp describes it. An `inout` array has two."""

    name: str
    element: str
    rank: int
    is_input: bool
    is_number: bool
    is_update: bool
    place: int
    """Among the formula's inputs, or its outputs."""


def _further_parameters(kernel: Callable[..., object], inputs: list[str]) -> list[inspect.Parameter]:
    """Those that still need a value once the inputs are given."""
    try:
        signature = inspect.signature(kernel)
    except (TypeError, ValueError):
        return []
    try:
        given = signature.bind_partial(*inputs).arguments
    except TypeError as error:
        raise UsageError(f"the kernel takes {signature}, and the formula's inputs are {', '.join(inputs)}") from error
    return [
        parameter
        for parameter in signature.parameters.values()
        if parameter.name not in given
        and parameter.default is parameter.empty
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]


def _within(kernel: Callable[..., object], context: Context) -> Callable[..., object]:
    def call(*arguments: object, **keywords: object) -> object:
        with context():
            return kernel(*arguments, **keywords)

    return call


class Caller:
    def __init__(
        self,
        kernel: Callable[..., object],
        contexts: list[Context],
        framework: NumPy,
        sizes: list[str],
        slots: list[Slot],
    ) -> None:
        self._kernel = functools.reduce(_within, reversed(contexts), kernel)
        self._framework = framework
        self._sizes = sizes
        self._slots = [(slot, numpy_type(slot.element)) for slot in slots]
        self._inputs = [(i, slot) for i, slot in enumerate(slots) if slot.is_input]
        outputs = [(i, slot) for i, slot in enumerate(slots) if not slot.is_input]
        self._outputs = sorted(outputs, key=lambda output: output[1].place)
        self._types = [framework.type_of(slot.element) for slot in slots]
        self._further = _further_parameters(kernel, [slot.name for _, slot in self._inputs])
        self._passed = self._passed_outputs()
        self._returned = [output for output in self._outputs if output not in self._passed]
        self._may_return_nothing = framework.can_write and all(slot.is_update for _, slot in self._returned)

    def _passed_outputs(self) -> list[tuple[int, Slot]]:
        outputs = [(i, slot) for i, slot in self._outputs if not slot.is_update]
        names = [parameter.name for parameter in self._further]
        known = dict.fromkeys([*(["out"] if outputs else []), *(slot.name for _, slot in outputs), *self._sizes])
        for name in names:
            if name not in known:
                raise UsageError(
                    f"nothing can be passed for the kernel's parameter '{name}'. It takes "
                    f"{', '.join(slot.name for _, slot in self._inputs)}, and then by name any of {', '.join(known)}"
                )
        takes_all = "out" in names and "out" not in self._sizes
        passed = [(i, slot) for i, slot in outputs if takes_all or slot.name in names]
        if passed and not self._framework.can_write:
            raise UsageError("a JAX kernel cannot write into an argument, and must return its outputs")
        return passed

    def __call__(self, words: list[int], is_timed: bool) -> None:
        """`words` are the sizes, and then each array's address, extents and steps in bytes."""
        places = []
        at = len(self._sizes)
        for slot, dtype in self._slots:
            steps = at + 1 + slot.rank
            places.append(
                Place(slot.element, dtype, words[at], words[at + 1 : steps], words[steps : steps + slot.rank])
            )
            at = steps + slot.rank
        view = self._framework.view
        arguments = [host_view(places[i]).item() if slot.is_number else view(places[i]) for i, slot in self._inputs]
        keywords = {}
        if self._further:
            outputs = {slot.name: view(places[i]) for i, slot in self._passed}
            out = next(iter(outputs.values())) if len(outputs) == 1 else tuple(outputs.values())
            named = {"out": out, **outputs, **dict(zip(self._sizes, words, strict=False))}
            for parameter in self._further:
                if parameter.kind is parameter.POSITIONAL_ONLY:
                    arguments.append(named[parameter.name])
                else:
                    keywords[parameter.name] = named[parameter.name]
        result = self._timed(arguments, keywords) if is_timed else self._kernel(*arguments, **keywords)
        if not (self._may_return_nothing and (result is None or self._passed)):
            self._store(result, places)

    def _timed(self, arguments: list[Any], keywords: dict[str, Any]) -> object:
        """The engine keeps the time, and says how often to call. Returns the last result."""
        result: object = None
        errors: list[BaseException] = []

        def repeat(count: int) -> None:
            nonlocal result
            try:
                for _ in range(0 if errors else count):
                    # So that the framework can use its memory again, as it would in a user's loop.
                    result = None
                    result = self._computed(self._kernel(*arguments, **keywords))
            except BaseException as error:
                errors.append(error)

        _native.library().ulpgate_time(RepeatKernel(repeat))
        if errors:
            raise errors[0]
        return result

    def _computed(self, result: object) -> object:
        """A lazy result would otherwise do its work when it is stored, which is not timed."""
        if isinstance(result, tuple):
            return tuple(map(self._computed, result))
        array = self._framework.as_array(result)
        return result if array is None else array

    def _store(self, result: object, places: list[Place]) -> None:
        values: list[Any] = list(result) if isinstance(result, tuple) else [result]
        if len(values) != len(self._returned):
            names = ", ".join(slot.name for _, slot in self._returned)
            raise WrongResult(f"returned {len(values)} value{'s' * (len(values) != 1)}; wanted {names}")
        framework = self._framework
        arrays = [self._checked(value, *output, places) for value, output in zip(values, self._returned, strict=True)]
        if len(arrays) > 1:
            # One result may be a view of the `inout` array that another is about to overwrite.
            arrays = [array if array is None else framework.clone(array) for array in arrays]
        for value, array, (i, _) in zip(values, arrays, self._returned, strict=True):
            if array is None:
                framework.store_number(value, places[i])
            else:
                framework.store(array, places[i])

    def _checked(self, value: object, index: int, slot: Slot, places: list[Place]) -> Any:
        """The value as an array, or None for a plain number. Nothing is cast or broadcast, which could hide a fault."""
        if slot.rank == 0 and type(value) is number_type(slot.element):
            return None
        array = self._framework.as_array(value)
        shape, dtype = tuple(places[index].shape), self._types[index]
        if array is not None and array.shape == shape and array.dtype == dtype:
            return array
        if array is None:
            got = "None" if value is None else f"an object of type {type(value).__name__}"
        else:
            got = f"shape {tuple(array.shape)} and dtype {array.dtype}"
        raise WrongResult(f"returned {got} for {slot.name}; wanted shape {shape} and dtype {dtype}")
