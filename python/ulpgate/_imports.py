"""Finds modules, imports them in a worker, and acts on one as soon as it is imported."""

import contextlib
import functools
import importlib
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

STANDARD_LIBRARY = sysconfig.get_path("stdlib")

_waiting: dict[str, list[Callable[[Any], object]]] = {}


def namespace_of(module: object) -> dict[str, Any]:
    """Without waking a lazy module. Empty for the other things that sys.modules may hold."""
    namespace: dict[str, Any] = object.__getattribute__(module, "__dict__") if is_module(module) else {}
    return namespace


def is_module(value: object) -> bool:
    return issubclass(type(value), ModuleType)


def file_of(name: str) -> str:
    """Of an imported module, if a worker can import it too. Otherwise empty."""
    file = namespace_of(sys.modules.get(name)).get("__file__")
    return file if isinstance(file, str) and name not in ("__main__", "__mp_main__") else ""


def module_of(function: object) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return getattr(function, "__module__", None) or ""


def is_users_own(name: str) -> bool:
    file = file_of(name)
    return file.endswith(".py") and not file.startswith(STANDARD_LIBRARY) and "-packages/" not in file


def built_extensions() -> dict[str, str]:
    """The files of the shared libraries that may have been built on the fly, by name. sys.modules lacks them."""
    mapped = re.findall(r" (/.*\.so)$", os.fsdecode(Path("/proc/self/maps").read_bytes()), re.MULTILINE)
    return {Path(file).name.partition(".")[0]: file for file in mapped if "-packages/" not in file}


def import_module(name: str, file: str) -> ModuleType:
    """By its file if it is not on sys.path, as an extension that was built on the fly is not."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        spec = importlib.util.spec_from_file_location(name, file)
        if not (spec and spec.loader and f"{name}.".startswith(f"{error.name}.")):
            raise
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    _act_on(name)
    return module


def try_import(name: str, file: str) -> bool:
    """For a module that the kernel may not need."""
    with contextlib.suppress(Exception):
        return bool(file and import_module(name, file))
    return False


def when_imported(name: str, action: Callable[[Any], object]) -> None:
    """Calls the action with the module: now if it is imported already, and otherwise right after its import."""
    if sys.modules.get(name) is not None:
        action(sys.modules[name])
        return
    _waiting.setdefault(name, []).append(action)
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def _act_on(name: str) -> None:
    for action in _waiting.pop(name, []):
        action(sys.modules[name])


class _Finder:
    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                spec.loader = spec.loader and _Loader(spec)  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    """Stands in for a module's own loader until the module runs."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        if sys.modules.get(self._spec.name) is not None:
            _act_on(self._spec.name)
