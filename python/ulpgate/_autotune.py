"""Makes Triton's autotuners launch the configuration that the gate asks for, and time none.

The gate numbers the ways to make one call. In way 0 every autotuner takes its first configuration, and in each other
way just one of them takes another.
"""

import ctypes
import importlib
from dataclasses import dataclass, field
from typing import Any

from ulpgate import _native
from ulpgate._imports import when_imported
from ulpgate._timing import WorkerLog

# For these Triton passes over a configuration. Not every release has them all.
UNFIT_ERRORS = {
    "triton.runtime.errors": ("OutOfResources", "PTXASError"),
    "triton.compiler.errors": ("CompileTimeAssertionFailure",),
}


@dataclass
class _Pick:
    """What one autotuner does throughout one call."""

    place: int
    name: str = ""


@dataclass
class _Memory:
    """What Triton would know of one autotuner after timing it, for each key."""

    launched: set[object] = field(default_factory=set)
    unfit: set[object] = field(default_factory=set)


def _name_of(tuner: Any, config: Any) -> str:
    settings = {key: value for key, value in config.all_kwargs().items() if (key, value) != ("num_ctas", 1)}
    return f"{tuner.base_fn.__name__}[{', '.join(f'{key}={value}' for key, value in settings.items())}]"


def _key_of(tuner: Any, arguments: dict[str, Any]) -> tuple[object, ...]:
    types = [value.dtype for name, value in arguments.items() if name in tuner.arg_names and hasattr(value, "dtype")]
    return (*(arguments[name] for name in tuner.keys if name in arguments), *types)


def _unfit_errors() -> tuple[type[Exception], ...]:
    modules = [(importlib.import_module(module), names) for module, names in UNFIT_ERRORS.items()]
    return tuple(getattr(module, name) for module, names in modules for name in names if hasattr(module, name))


class Autotuners:
    def __init__(self, log: WorkerLog) -> None:
        self._log = log
        self.start_call(0)
        when_imported("triton.runtime.autotuner", self._take_over)

    def start_call(self, way: int) -> None:
        self._way = way
        self._ways = 1
        self._picks: dict[tuple[object, ...], _Pick] = {}

    def _take_over(self, module: Any) -> None:
        self._tritons_run = module.Autotuner.run

        def run(tuner: Any, /, *arguments: object, **keywords: object) -> object:
            return self._run(tuner, arguments, keywords)

        module.Autotuner.run = run

    def _run(self, tuner: Any, arguments: tuple[object, ...], keywords: dict[str, object]) -> object:
        if len(tuner.configs) < 2:
            return self._tritons_run(tuner, *arguments, **keywords)
        tuner.nargs = dict(zip(tuner.arg_names, arguments, strict=False))
        named = {**tuner.nargs, **keywords}
        configs = list(tuner.prune_configs(keywords))
        if not configs:
            raise ValueError(f"pruning left {tuner.base_fn.__name__} no configuration")
        names = [_name_of(tuner, config) for config in configs]
        pick = self._pick(tuner, names)
        memory: _Memory = vars(tuner).setdefault("_ulpgate_memory", _Memory())
        key = _key_of(tuner, named)
        # One that does not fit gives way to the next. The last is launched anyway, for its error.
        places = [(pick.place + step) % len(configs) for step in range(len(configs))]
        for place in places:
            entry = (key, place, names[place])
            if entry in memory.unfit and place != places[-1]:
                continue
            pick.name = names[place]
            self._tell_the_gate()
            # Triton zeroes `reset_to_zero` after it has timed a new key, and never in later calls with that key.
            if entry not in memory.launched:
                tuner.pre_hook({**named, **configs[place].all_kwargs()}, reset_only=True)
            try:
                result = self._launch(tuner, configs[place], arguments, keywords)
            except _unfit_errors():
                if place == places[-1]:
                    raise
                memory.unfit.add(entry)
            else:
                break
        memory.launched.add(entry)
        self._log.count_configuration(pick.name)
        return result

    def _pick(self, tuner: Any, names: list[str]) -> _Pick:
        identity = (id(tuner), *names)
        if identity not in self._picks:
            place = self._way - self._ways + 1
            self._picks[identity] = _Pick(place if 0 < place < len(names) else 0)
            self._ways += len(names) - 1
        return self._picks[identity]

    def _tell_the_gate(self) -> None:
        """Before the launch, which the worker may not survive. The one that is being varied comes first."""
        names = dict.fromkeys(pick.name for pick in sorted(self._picks.values(), key=lambda pick: pick.place == 0))
        text = f"with the configuration {' and '.join(names)}"
        _native.library().ulpgate_note_tuning(ctypes.c_uint64(self._ways), text.encode(errors="replace"))

    def _launch(self, tuner: Any, config: Any, arguments: tuple[object, ...], keywords: dict[str, object]) -> object:
        """Triton times nothing if it has only one, and still calls that one's `pre_hook`."""
        configs, tuner.configs = tuner.configs, [config]
        try:
            return self._tritons_run(tuner, *arguments, **keywords)
        finally:
            tuner.configs = configs
