"""Carries the settings of modules that a worker imports afresh, such as a flag that a test has patched.

Only plain data and functions go. Anything else may stand for a resource of this process, which the worker's own import
makes anew.
"""

import dataclasses
import dis
import enum
import functools
import gc
import inspect
import operator
import os
import pickle
import sys
from collections.abc import Collection, Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ulpgate._imports import file_of, is_users_own, namespace_of, when_imported
from ulpgate._pickling import Pickled, pickled

# Their switches are carried one by one.
FRAMEWORKS = frozenset({"cupy", "jax", "jaxlib", "ml_dtypes", "numpy", "torch", "triton", "ulpgate"})
# A larger integer may be an address.
LEAST_ADDRESS = 1 << 22
MOST_ENTRIES = 1 << 12
MOST_ARRAY_BYTES = 1 << 20
MOST_DEPTH = 4
SCALARS = (type(None), bool, float, complex, str, bytes)
CALLABLES = (FunctionType, BuiltinFunctionType, functools.partial, np.ufunc)


class Setting(NamedTuple):
    mark: object
    value: Pickled


def is_plain(value: Any, depth: int = MOST_DEPTH) -> bool:
    kind = type(value)
    if kind is int:
        return bool(abs(value) < LEAST_ADDRESS)
    if kind is np.ndarray:
        return bool(value.dtype.kind in "fc" and value.nbytes <= MOST_ARRAY_BYTES)
    if kind in (tuple, list, set, frozenset, dict):
        entries = value.items() if kind is dict else value
        return depth > 0 and len(value) <= MOST_ENTRIES and all(is_plain(entry, depth - 1) for entry in entries)
    if issubclass(kind, type):
        return value in (int, float) or issubclass(value, np.generic)
    is_torch_type = (kind.__module__, kind.__name__) == ("torch", "dtype")
    return kind in SCALARS or is_torch_type or issubclass(kind, np.number | np.bool_ | np.dtype | enum.Enum)


def mark_of(value: Any) -> object:
    """Equal in two processes that hold the same plain data, or the same function with the same plain data in it."""
    if is_plain(value):
        return pickle.dumps(value) if type(value) is np.ndarray else repr(value)
    if type(value) is tuple:
        return tuple(map(mark_of, value))
    if isinstance(value, functools.partial):
        return mark_of((value.func, *value.args, *value.keywords.values()))
    if isinstance(value, FunctionType):
        # Each cell's contents, unless it is still empty.
        held = [repr(one) for one in gc.get_referents(*value.__closure__ or ()) if is_plain(one)]
        return os.path.abspath(value.__code__.co_filename), value.__code__.co_firstlineno, value.__qualname__, held
    return type(value).__qualname__, getattr(value, "__name__", None)


def _settings(module: Any) -> Iterator[tuple[str, object]]:
    """Its globals, and the data of its classes and of its records of options."""
    for name, value in list(namespace_of(module).items()):
        kind = type(value)
        if name.startswith("__"):
            continue
        if kind in CALLABLES or is_plain(value):
            yield name, value
        elif (
            kind is SimpleNamespace
            or (dataclasses.is_dataclass(kind) and hasattr(value, "__dict__"))
            or (kind is type and value.__module__ == module.__name__)
        ):
            fields = vars(value).items()
            yield from ((f"{name}.{key}", entry) for key, entry in fields if key[0] != "_" and is_plain(entry))


def _has_settings(module: str, named: Collection[str]) -> bool:
    package = module.partition(".")[0]
    is_named = module in named and file_of(module).endswith(".py") and package not in sys.stdlib_module_names
    return package not in FRAMEWORKS and (is_named or is_users_own(module))


def read_globals(named: Collection[str]) -> dict[str, dict[str, Setting]]:
    """Of the user's own modules, and of the installed ones that the kernel names."""
    return {
        name: {path: Setting(mark_of(value), pickled(value)) for path, value in _settings(module)}
        for name, module in list(sys.modules.items())
        if _has_settings(name, named)
    }


def _set_on_first_use(code: CodeType) -> set[str]:
    """The globals of any function that tests one and sets it. They record work that a worker has still to do."""
    names: set[str] = set()
    for function in filter(inspect.iscode, code.co_consts):
        steps = list(dis.get_instructions(function))
        stored = {step.argval for step in steps if step.opname == "STORE_GLOBAL"}
        for i, step in enumerate(steps):
            is_read = step.opname == "LOAD_GLOBAL" and step.argval in stored
            if is_read and any(later.opname.startswith("POP_JUMP") for later in steps[i + 1 : i + 4]):
                names |= stored
        names |= _set_on_first_use(function)
    return names


def _set(settings: dict[str, Setting], module: Any) -> None:
    fresh = dict(_settings(module))
    changed = [path for path in settings if path in fresh and mark_of(fresh[path]) != settings[path].mark]
    held_back = _set_on_first_use(compile(inspect.getsource(module), "", "exec")) if changed else set()
    for path in changed:
        parent, _, name = path.rpartition(".")
        if (parent or name) in held_back:
            continue
        old, new = fresh[path], settings[path].value.load(f"{module.__name__}.{path}")
        # In place where that can be done, since others may hold it too.
        if type(old) is type(new) is np.ndarray and (old.shape, old.dtype) == (new.shape, new.dtype) and old.flags["W"]:
            old[...] = new
        elif type(old) is type(new) is dict:
            old.clear()
            old.update(new)
        else:
            owner = operator.attrgetter(parent)(module) if parent else module
            (setattr if isinstance(owner, type) else object.__setattr__)(owner, name, new)


def set_globals(modules: dict[str, dict[str, Setting]]) -> None:
    for name, settings in modules.items():
        when_imported(name, functools.partial(_set, settings))
