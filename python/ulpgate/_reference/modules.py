"""Gives a `torch.nn.Module` other parameters, and finds the module that a kernel holds."""

import contextlib
import functools
import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from ulpgate._errors import UsageError

# The buffers that may be inputs. Any other is a constant.
STATISTICS = ("running_mean", "running_var")


def is_module(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def state_of(module: Any) -> dict[str, Any]:
    return dict(module.named_parameters()) | dict(module.named_buffers())


@contextlib.contextmanager
def with_state(module: Any, values: Mapping[str, Any]) -> Iterator[None]:
    """A tensor that several layers share is replaced in each."""
    state = state_of(module) if values else {}
    new = {id(state[path]): value for path, value in values.items()}
    tables = [table for layer in module.modules() for table in (layer._parameters, layer._buffers)] if values else []
    places = [(table, name, old) for table in tables for name, old in table.items() if id(old) in new]
    for table, name, old in places:
        table[name] = new[id(old)]
    try:
        yield
    finally:
        for table, name, old in places:
            table[name] = old


def module_in(kernel: Any) -> Any:
    """The kernel itself, or the one module that it is a method of or refers to. None if there is no such one."""
    if is_module(kernel):
        return kernel
    if isinstance(kernel, functools.partial):
        held = [module_in(kernel.func), *kernel.args, *kernel.keywords.values()]
    elif inspect.isfunction(kernel := inspect.unwrap(kernel)):
        closure = inspect.getclosurevars(kernel)
        held = [*closure.nonlocals.values(), *closure.globals.values(), *(kernel.__defaults__ or ())]
    else:
        held = [getattr(kernel, "__self__", None)]
    modules = {id(value): value for value in held if is_module(value)}
    return next(iter(modules.values())) if len(modules) == 1 else None


def updates_can_be_judged(layer: Any, reference: Any, kernel: Any) -> bool:
    """Whether a training layer's statistics follow from one call, and the kernel's module has them too."""

    def statistics_in(module: Any) -> int:
        return sum(path.endswith(STATISTICS) for path in state_of(module))

    is_batch_norm = isinstance(layer, sys.modules["torch"].nn.modules.batchnorm._BatchNorm)
    is_kept = kernel is not None and statistics_in(kernel) == statistics_in(reference)
    return is_batch_norm and layer.momentum is not None and is_kept


def matching_paths(module: Any, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, str]:
    """For each of the reference's paths, the module's: of the same name, of that name within, or in the same place."""
    state = {path: tuple(value.shape) for path, value in state_of(module).items()}
    parameters = [path for path, _ in module.named_parameters()]
    statistics = [path for path in state if path.endswith(STATISTICS)]
    within = {path: [own for own in state if f".{own}".endswith(f".{path}")] for path in shapes}
    by_name = {
        path: path if path in state else own[0] for path, own in within.items() if path in state or len(own) == 1
    }
    in_place = dict(zip(shapes, parameters + statistics, strict=False))
    for paths in (by_name, in_place):
        if len(paths) == len(shapes) and all(state[own] == shapes[path] for path, own in paths.items()):
            return paths
    wanted, got = (", ".join(f"{path} {list(shape)}" for path, shape in one.items()) for one in (shapes, state))
    raise UsageError(
        f"the kernel's module must have the reference's parameters, which are {wanted}; it has {got or 'none'}"
    )
