"""In a worker, stands between the formula's arrays and a function that takes the example's arguments."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ulpgate._caller import Slot, WrongResult
from ulpgate._formats import is_integer
from ulpgate._frameworks import NumPy
from ulpgate._pickling import Pickled
from ulpgate._reference.calling import Calling
from ulpgate._reference.invocation import Invocation
from ulpgate._reference.noise import AFTER, Arithmetic, run_perturbed

DECLINING = (AssertionError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Terms:
    """What a worker is told beside its function."""

    calling: Pickled
    reference: Pickled | None
    """To ask whether a call on which the kernel raises is in the domain."""
    named_shapes: Sequence[Mapping[str, int]] = ()
    arithmetic: Arithmetic | None = None
    """Only for the worker that runs the reference. Its last input is then the number of the run."""


class Adapter:
    def __init__(
        self, function: Callable[..., object], terms: Terms, framework: NumPy, slots: list[Slot], device: str
    ) -> None:
        self._terms, self._framework, self._device = terms, framework, device
        self._calling: Calling = terms.calling.load("the example's arguments")
        self._invocation = self._invocation_of(function)
        self._inputs = [slot for slot in slots if slot.is_input]
        self._outputs = sorted((slot for slot in slots if not slot.is_input), key=lambda slot: slot.place)
        self._last: dict[str, Any] = {}
        self._declined_shapes: set[tuple[int, ...]] = set()
        kinds = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.KEYWORD_ONLY
        parameters = [inspect.Parameter(*one) for one in zip(("inputs", "out"), kinds, strict=True)]
        self.__signature__ = inspect.Signature(parameters[: 1 + self._invocation.takes_out])

    def _invocation_of(self, function: Any) -> Invocation:
        invocation = Invocation(function, self._calling)
        if invocation.module:
            invocation.module.to(self._device)
        return invocation

    def _array(self, value: Any, slot: Slot) -> Any:
        return self._framework.converted(value, slot.element) if slot.is_number else value

    def __call__(self, *inputs: Any, out: Any = None) -> Any:
        if self._terms.arithmetic:
            *arrays, run = inputs
            given = {slot.name: self._array(value, slot) for slot, value in zip(self._inputs, arrays, strict=False)}
            results = run_perturbed(self._invocation, self._calling, given, run, self._terms.arithmetic)
            return tuple(
                self._framework.converted(results[slot.name.removesuffix(AFTER)], slot.element)
                for slot in self._outputs
            )
        self._last = {slot.name: self._array(value, slot) for slot, value in zip(self._inputs, inputs, strict=True)}
        results = self._invocation(self._last, out)
        return None if out is not None else tuple(self._result(slot, results) for slot in self._outputs)

    def _result(self, slot: Slot, results: Mapping[str, Any]) -> Any:
        result = results.get(slot.name)
        inputs = [name for name, gradient in self._calling.gradients.items() if gradient == slot.name]
        if inputs and slot.name in results and result is None:
            raise WrongResult(
                f"{slot.name}: autograd gave no gradient for {inputs[0]}; if the kernel has none, name the others in `backward`"
            )
        if slot.name in self._calling.may_be_double and (
            isinstance(result, float) or str(getattr(result, "dtype", "")).endswith("float64")
        ):
            return self._framework.converted(result, slot.element)
        return result

    @functools.cached_property
    def _reference(self) -> Invocation | None:
        reference = self._terms.reference
        return None if reference is None or reference.obstacle else self._invocation_of(reference.load("the reference"))

    def _raises(self, invocation: Invocation, arrays: Mapping[str, Any], kinds: Any = Exception) -> bool:
        try:
            invocation({name: self._framework.clone(array) for name, array in arrays.items()})
        except Exception as error:
            return isinstance(error, kinds)
        return False

    def _ordinary(self, slot: Slot, like: Any) -> Any:
        values = np.full(like.shape, 0 if is_integer(slot.element) else 1, np.float32)
        return self._framework.converted(values, slot.element) if like.ndim else like

    def declines(self, error: BaseException, sizes: Mapping[str, int]) -> bool:
        """Whether the kernel has refused the shape, and not just these values or this layout."""
        is_named = any(shape.items() <= sizes.items() for shape in self._terms.named_shapes)
        if self._terms.arithmetic or is_named or not isinstance(error, DECLINING):
            return False
        shape = tuple(sizes.values())

        def ordinary() -> dict[str, Any]:
            return {slot.name: self._ordinary(slot, self._last[slot.name]) for slot in self._inputs}

        if shape not in self._declined_shapes and (
            self._invocation.takes_out or self._raises(self._invocation, ordinary(), DECLINING)
        ):
            self._declined_shapes.add(shape)
        return shape in self._declined_shapes

    def is_outside_the_domain(self, error: BaseException) -> bool:
        """Whether the reference raises too. After an error on a GPU, or for want of memory, anything would."""
        if self._terms.arithmetic:
            return True
        if (
            not isinstance(error, Exception)
            or isinstance(error, MemoryError)
            or any(word in str(error) for word in ("CUDA", "memory"))
        ):
            return False
        return self._reference is not None and self._raises(self._reference, self._last)
