"""Carries a kernel to its worker, with whatever else of this process decides its results."""

import contextlib
import functools
import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import cloudpickle

from ulpgate._errors import UsageError
from ulpgate._float_mode import read_float_mode, set_float_mode
from ulpgate._frameworks import NumPy, open_framework
from ulpgate._globals import Setting, read_globals, set_globals
from ulpgate._imports import file_of, is_users_own, module_of, when_imported
from ulpgate._operators import Operators, read_operators, set_operators
from ulpgate._options import Options
from ulpgate._pickling import Pickled, pickled
from ulpgate._switches import Context, Switches, read_contexts, read_switches, set_jax_switches, set_switches

SECONDS_TO_COMPILE = 600


@dataclass(frozen=True)
class Parcel:
    arrays: str
    device: str
    compile_timeout: float
    autotune: str
    kernel: Pickled
    contexts: Pickled
    switches: Switches
    globals: dict[str, dict[str, Setting]]
    operators: Operators | None
    float_mode: bytes
    terms: Any
    """The Terms of ulpgate._reference.adapter, if the reference is a function."""

    def unpack(self, elements: set[str]) -> tuple[NumPy, Callable[..., object], list[Context]]:
        """Modules are imported before the switches are set, as in most programs, and since an import may set some."""
        if self.arrays == "jax" and any(element.endswith("64") for element in elements):
            self.switches.jax["jax_enable_x64"] = pickled(True)
        # Some of JAX's cannot change once it has a device.
        set_jax_switches(self.switches)
        framework = open_framework(self.arrays, self.device)
        self.kernel.import_modules()
        self.contexts.import_modules()
        if self.operators:
            when_imported("torch", functools.partial(set_operators, self.operators))
        set_globals(self.globals)
        set_switches(self.switches)
        kernel, contexts = self.kernel.load("the kernel"), self.contexts.load("an active mode of PyTorch")
        set_float_mode(self.float_mode)
        return framework, kernel, contexts


@contextlib.contextmanager
def _by_value(module: str) -> Iterator[None]:
    was_listed = module in cloudpickle.list_registry_pickle_by_value()
    cloudpickle.register_pickle_by_value(sys.modules[module])
    try:
        yield
    finally:
        if not was_listed:
            cloudpickle.unregister_pickle_by_value(sys.modules[module])


def _pickle_as_it_is_now(kernel: object, module: str | None, what: str) -> Pickled:
    """The user's own module goes by value if it can: its file or its globals may have changed since its import."""
    if module:
        with contextlib.suppress(ValueError), _by_value(module):
            if not (result := pickled(kernel)).obstacle:
                return result
    if (result := pickled(kernel)).obstacle:
        raise UsageError(
            f"{what} cannot be sent to a worker: {result.obstacle}. Make that object inside {what}, or define "
            f"{what} at the top level of a module that can be imported"
        )
    return result


def pack(kernel: object, options: Options, terms: Any = None, what: str = "the kernel") -> bytes:
    module = module_of(kernel) if is_users_own(module_of(kernel)) else None
    sent = _pickle_as_it_is_now(kernel, module, what)
    arrays = options.get("arrays", "numpy")
    if module and arrays != "numpy":
        # Importing it may register a framework's operators.
        sent.modules[module] = file_of(module)
    torch = sys.modules.get("torch")
    parcel = Parcel(
        arrays=arrays,
        device=options.get("device", "cpu"),
        compile_timeout=float(options.get("compile_timeout", SECONDS_TO_COMPILE)),
        autotune=options.get("autotune", "all"),
        kernel=sent,
        contexts=pickled(read_contexts()),
        switches=read_switches(),
        globals=read_globals(sent.modules),
        operators=read_operators(torch, sent.words) if torch else None,
        float_mode=read_float_mode(),
        terms=terms,
    )
    return pickle.dumps(parcel)
