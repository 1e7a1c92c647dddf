"""Gives a worker the operators that this process has added to PyTorch, and its replacements for PyTorch's own.

What a module registered as it was imported comes from importing it again. What a script, a notebook or a test function
registered is registered again from its functions. One that cannot be sent is replaced by a refusal, so that another
function is never judged in its place.
"""

import contextlib
import functools
import inspect
import sys
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from ulpgate._errors import UsageError
from ulpgate._globals import mark_of
from ulpgate._imports import built_extensions, file_of, module_of, try_import, when_imported
from ulpgate._pickling import Pickled, pickled

COMPUTING_KEYS = ("", "CPU", "CUDA", "CompositeExplicitAutograd", "CompositeImplicitAutograd")
UNSEEN = "it was registered before ulpgate was imported. Import ulpgate first"


class Seen(NamedTuple):
    """One call of torch.library.Library.impl."""

    function: object
    with_keyset: bool
    module: str
    """The one whose import made the call, if any."""


_seen: weakref.WeakKeyDictionary[Any, dict[tuple[str, str], Seen]] = weakref.WeakKeyDictionary()
_unseen: set[str] = set()
# A registration lasts as long as its library, and a custom operator as long as its definition.
_kept: list[object] = []


def _is_torchs(module: str) -> bool:
    return module.partition(".")[0] == "torch"


def _module_being_imported(frame: FrameType | None) -> str:
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    name: str = frame.f_globals.get("__name__", "") if frame else ""
    return name if frame and file_of(name) == frame.f_code.co_filename else ""


def _watch(torch_library: Any) -> None:
    register = torch_library.Library.impl
    _unseen.update(torch_library._impls)

    @functools.wraps(register)
    def impl(self: Any, op_name: Any, fn: object, dispatch_key: str = "", **keywords: Any) -> Any:
        result = register(self, op_name, fn, dispatch_key, **keywords)
        frame = sys._getframe(1)
        caller = frame.f_globals.get("__name__", "")
        if caller == "torch.library" or not _is_torchs(caller):
            name = (op_name if isinstance(op_name, str) else op_name.name()).rpartition("::")[2]
            seen = Seen(fn, keywords.get("with_keyset", False), _module_being_imported(frame))
            if not _is_torchs(seen.module):
                _seen.setdefault(self, {})[f"{self.ns}::{name}", dispatch_key or self.dispatch_key] = seen
        return result

    torch_library.Library.impl = impl


def watch_registrations() -> None:
    """PyTorch never gives back a function that torch.library.Library has registered, so each is noted as it goes in."""
    when_imported("torch.library", _watch)


@dataclass(frozen=True)
class Implementation:
    """A function that torch.library.Library registered for one dispatch key of an operator."""

    operator: str
    key: str
    function: Pickled
    with_keyset: bool = False
    module: str = ""


@dataclass(frozen=True)
class Definition:
    """Of an operator that was defined in Python."""

    schema: str
    tags: list[str]
    fake: Pickled | None


@dataclass(frozen=True)
class CustomOperator:
    """What torch.library.custom_op or triton_op made."""

    schema: str
    tags: list[str]
    modules: list[str]
    parts: dict[tuple[str, Any], tuple[object, Pickled]]
    """What `_parts` returns, each with its mark."""


@dataclass(frozen=True)
class Operators:
    libraries: list[str]
    implementations: list[Implementation]
    definitions: dict[str, Definition]
    custom: dict[str, CustomOperator]
    unseen: list[str]
    """As torch.library lists them: the namespace, the name and the dispatch key."""
    named: set[str]
    """Those that the kernel's code seems to name."""
    files: dict[str, str]
    """Of every module and extension."""


def _find(torch: Any, name: str) -> Any:
    """None if there is no such operator."""
    namespace, _, rest = name.partition("::")
    packet, _, overload = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace), packet, None), overload or "default", None)


def _fake(torch: Any, name: str) -> Any:
    kernel = torch._library.simple_registry.singleton.find(name).fake_impl.kernel
    return kernel and kernel.func


def _parts(custom: Any) -> dict[tuple[str, Any], Any]:
    """All that was registered for a custom operator, by its kind and its device or class."""
    parts: dict[tuple[str, Any], Any] = {}
    for device, wrapper in custom._backend_fns.items():
        function = inspect.getclosurevars(inspect.unwrap(wrapper)).nonlocals["fn"]
        parts["kernel", device] = custom._init_fn if device in custom._disabled_kernel else function
    for kind, rule in custom._torch_dispatch_fns.items():
        parts["rule", (kind.__module__, kind.__qualname__)] = kind, rule
    # Later versions keep one table.
    casts = {device: getattr(custom, f"_autocast_{device}_dtype", None) for device in ("cpu", "cuda")}
    for device, dtype in getattr(custom, "_autocast_dtype", casts).items():
        parts["autocast", device] = dtype
    for name in ("_abstract_fn", "_backward_fn", "_setup_context_fn", "_vmap_fn"):
        parts[name, None] = getattr(custom, name)
    return {key: part for key, part in parts.items() if part is not None}


def _read_custom(torch: Any) -> dict[str, CustomOperator]:
    operators = {}
    for name, custom in list(torch._library.custom_ops.OPDEFS.items()):
        functions = (custom._init_fn, custom._abstract_fn, custom._backward_fn)
        modules = [module_of(function) for function in functions if function]
        if modules := [module for module in modules if not _is_torchs(module)]:
            parts = {key: (mark_of(part), pickled(part)) for key, part in _parts(custom).items()}
            tags = [tag.name for tag in getattr(custom, "_tags", [])]
            operators[name] = CustomOperator(custom._schema, tags, modules, parts)
    return operators


def read_operators(torch: Any, words: set[str]) -> Operators:
    implementations, definitions = [], {}
    for library, registered in list(_seen.items()):
        for (name, key), seen in registered.items() if library.m else ():
            fake = _fake(torch, name)
            if not (fake and key == "Meta"):
                implementations.append(Implementation(name, key, pickled(seen.function), seen.with_keyset, seen.module))
            if name in torch.library._defs and (found := _find(torch, name)):
                definitions[name] = Definition(str(found._schema), [t.name for t in found.tags], fake and pickled(fake))
    names = {name.partition(".")[0] for name in torch._C._dispatch_get_all_op_names()}
    return Operators(
        libraries=sorted(torch.ops.loaded_libraries),
        implementations=implementations,
        definitions=definitions,
        custom=_read_custom(torch),
        unseen=[key for key in _unseen & torch.library._impls if key.rpartition("/")[2] in COMPUTING_KEYS],
        named={name for name in names if words.issuperset(name.split("::"))},
        files=built_extensions() | {name: file for name in list(sys.modules) if (file := file_of(name))},
    )


def _load(function: Pickled, operator: str) -> Any:
    """A failure is put off until the operator is called, since the kernel may have nothing to do with it."""
    try:
        return function.load(f"a function of the operator {operator}")
    except Exception as error:
        is_ours = isinstance(error, UsageError)
        return _refusal(str(error) if is_ours else f"a worker cannot load a function of {operator}: {error!r}")


def _refusal(message: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise UsageError(message)

    return refuse


def _library(torch: Any, operator: str) -> Any:
    _kept.append(torch.library.Library(operator.partition("::")[0], "FRAGMENT"))
    return _kept[-1]


def _register(torch: Any, one: Implementation) -> None:
    function = _load(one.function, one.operator)
    # Below Library.impl, which refuses to replace a function.
    _library(torch, one.operator).m.impl(
        one.operator, one.key or "CompositeImplicitAutograd", function, one.with_keyset
    )


def _define_custom(torch: Any, name: str, sent: CustomOperator) -> Any:
    custom = torch._library.custom_ops.OPDEFS.get(name)
    if custom is None or custom._schema != sent.schema:
        tags = [[getattr(torch.Tag, tag) for tag in sent.tags]] if sent.tags else []
        unset = _refusal(f"the operator {name} has no function")
        custom = torch._library.custom_ops.CustomOpDef(*name.split("::"), sent.schema, unset, *tags)
    _kept.append(custom)
    return custom


def _complete_custom(custom: Any, sent: CustomOperator) -> None:
    present = _parts(custom)
    for (kind, where), (mark, part) in sent.parts.items():
        if (kind, where) in present and mark_of(present[kind, where]) == mark:
            continue
        value = _load(part, custom._qualname)
        if kind == "kernel":
            custom.register_kernel(where, value)
        elif kind == "autocast":
            custom.register_autocast(where, value)
        elif kind == "_vmap_fn":
            custom.register_vmap(value)
        elif kind != "rule":
            setattr(custom, kind, value)
        elif isinstance(value, tuple):
            custom.register_torch_dispatch(*value)


def _mentions(file: str, words: list[str]) -> bool:
    with contextlib.suppress(OSError):
        text = Path(file).read_bytes()
        return all(word.encode() in text for word in words)
    return False


def _search_for(torch: Any, name: str, files: dict[str, str]) -> None:
    """Nothing says which module defined an operator in C++, or before ulpgate was imported. Its file must name it."""
    namespace, packet = name.split("::")
    candidates = (module for module in reversed(files) if module not in sys.modules)
    while not hasattr(getattr(torch.ops, namespace), packet):
        module = next((module for module in candidates if _mentions(files[module], [namespace, packet])), None)
        if module is None:
            raise UsageError(
                f"a worker cannot find the operator {name}. Import ulpgate before defining it, "
                "or define it at the top level of a module that can be imported"
            )
        try_import(module, files[module])


def set_operators(sent: Operators, torch: Any) -> None:
    for library in sent.libraries:
        # If the kernel needs one that is gone, its operator is missed below.
        with contextlib.suppress(OSError):
            torch.ops.load_library(library)
    modules = [one.module for one in sent.implementations] + [m for one in sent.custom.values() for m in one.modules]
    imported = {name for name in dict.fromkeys(modules) if try_import(name, sent.files.get(name, ""))}
    implementations = [one for one in sent.implementations if one.module not in imported]
    wanted = {one.operator for one in implementations} & sent.definitions.keys()
    # All are defined before any function is loaded, since that may hold one.
    for name in sorted(sent.named - {name.partition(".")[0] for name in [*wanted, *sent.custom]}):
        _search_for(torch, name, sent.files)
    for name in sorted(wanted):
        if not _find(torch, name):
            definition = sent.definitions[name]
            tags = [getattr(torch.Tag, tag) for tag in definition.tags]
            _library(torch, name).define(definition.schema.partition("::")[2], tags=tags)
    customs = {name: _define_custom(torch, name, one) for name, one in sent.custom.items()}
    for name, custom in customs.items():
        _complete_custom(custom, sent.custom[name])
    for key in sorted(set(sent.unseen) - torch.library._impls):
        namespace, name, dispatch_key = key.split("/")
        if f"{namespace}::{name}" not in customs and _find(torch, f"{namespace}::{name}"):
            _register(torch, Implementation(f"{namespace}::{name}", dispatch_key, Pickled(obstacle=UNSEEN)))
    for one in implementations:
        _register(torch, one)
    for name in wanted:
        if (fake := sent.definitions[name].fake) and not _fake(torch, name):
            torch.library.register_fake(name, _load(fake, name), lib=_library(torch, name))
