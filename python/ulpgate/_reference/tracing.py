"""Calls the reference on traced arrays until its sizes are settled, and then takes its gradients."""

import contextlib
import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field

from ulpgate._errors import UsageError
from ulpgate._reference.algebra import at_least
from ulpgate._reference.arrays import Array, filled, kind_of
from ulpgate._reference.calling import Named
from ulpgate._reference.elements import is_narrow
from ulpgate._reference.example import Example, Input
from ulpgate._reference.gradients import gradients
from ulpgate._reference.held import Held
from ulpgate._reference.modules import is_module, with_state
from ulpgate._reference.nesting import leaves, mapped
from ulpgate._reference.numbers import keeping_sizes
from ulpgate._reference.sizes import Sizes, Untraceable
from ulpgate._reference.terms import Expr
from ulpgate._reference.trace import CURRENT, Line, Trace, is_users


class Stopped(Exception):
    """The reference cannot be traced. The text says why, and where."""


@dataclass
class Traced:
    trace: Trace
    inputs: dict[Input, Array]
    outputs: list[tuple[Array, str]] = field(default_factory=list)
    """With their types."""
    updates: dict[Input, Array] = field(default_factory=dict)
    """The new values of the inputs that it changes."""
    seeds: dict[int, Array] = field(default_factory=dict)
    """The gradient of each floating output, by its place."""
    gradients: dict[Input, Array] = field(default_factory=dict)


@contextlib.contextmanager
def making(trace: Trace) -> Iterator[None]:
    token = CURRENT.set(trace)
    try:
        yield
    finally:
        CURRENT.reset(token)


def _call(example: Example, trace: Trace) -> Traced:
    front = importlib.import_module(f"ulpgate._reference.{example.calling.arrays}_trace").Front(example.device)
    reference, inputs = example.reference, {}
    for one in example.inputs:
        if one.is_complex:
            raise Untraceable("it computes with complex numbers")
        inputs[one] = Array(list(map(trace.sizes.resolved, one.shape)), kind_of(one.element), None)
        for extent in inputs[one].shape:
            trace.sizes.need(at_least(extent, 1))
    held = {one: Held(array, one.element) for one, array in inputs.items()}
    arrays = {one.name: front.array(own) for one, own in held.items()}
    state = {one.path: arrays[one.name] for one in inputs if one.path}
    if is_module(reference):
        counters = {path: count for path, count in reference.named_buffers() if path.endswith("num_batches_tracked")}  # type: ignore[attr-defined]
        state |= {path: front.array(front.held(count)) for path, count in counters.items()}
    calling = example.calling
    arguments, keywords = mapped(
        lambda one: arrays[one.name] if isinstance(one, Named) else one, (calling.arguments, calling.keywords)
    )
    scope = getattr(inspect.unwrap(getattr(reference, "forward", reference)), "__globals__", {})
    trace.start = sys._getframe()
    with with_state(reference, state), keeping_sizes(scope), front.tracing():
        results = [front.held(result) for _, result in leaves(reference(*arguments, **keywords))]
    traced = Traced(trace, inputs, [(result.value, result.element) for result in results])
    traced.updates = {one: own.value for one, own in held.items() if own.value is not inputs[one]}
    return traced


def _rounded_before_scaling(gradient: Array, element: str) -> Array:
    """A fused loss stores its gradient in the forward pass, and multiplies it by the incoming one later."""
    # The factor stands for that product, and keeps the rounding from counting as the output's own.
    scaled = lambda *at: Expr("*", Expr("stored", gradient.at(*at), element), Expr("number", "1.0"))  # noqa: E731
    return Array(gradient.shape, "float", scaled).named(gradient.label)


def _differentiate(example: Example, traced: Traced, wanted: list[Input]) -> None:
    outputs = [output for output, _ in traced.outputs]
    seeds = {
        place: Array(output.shape, "float", None) for place, output in enumerate(outputs) if output.kind == "float"
    }
    found = gradients([outputs[place] for place in seeds], list(seeds.values()), [traced.inputs[one] for one in wanted])
    traced.seeds = seeds
    example.note_gradients(wanted, found)
    traced.gradients = {
        one: gradient or filled(traced.inputs[one].shape, 0.0) for one, gradient in zip(wanted, found, strict=True)
    }
    for one, gradient in traced.gradients.items():
        if is_narrow(one.element) and len(seeds) == 1 and gradient.rank > min(seed.rank for seed in seeds.values()):
            with traced.trace.doing(gradient.label, gradient.line):
                traced.gradients[one] = _rounded_before_scaling(gradient, one.element)


def _reason(error: BaseException) -> str:
    frames = [(frame, number) for frame, number in traceback.walk_tb(error.__traceback__) if is_users(frame)]
    cause = (
        str(error)
        if isinstance(error, Untraceable)
        else f"it does what the tracer cannot follow ({type(error).__name__})"
    )
    return f"{cause}, at {Line(frames[-1][0].f_code.co_filename, frames[-1][1])}" if frames else cause


def trace_reference(example: Example, sizes: Sizes, wanted: list[Input]) -> Traced:
    """Raises Stopped. `sizes` then has what was learned before."""
    while True:
        trace = Trace(
            sizes, bool(wanted), any(one.element[0] == "i" and one.sample.min() < 0 for one in example.inputs)
        )
        try:
            with making(trace):
                traced = _call(example, trace)
                if sizes.solve():
                    continue
                if wanted:
                    _differentiate(example, traced, wanted)
                return traced
        except UsageError:
            raise
        except (Untraceable, Exception) as error:
            if not sizes.solve():
                raise Stopped(_reason(error)) from error
