"""Pickles what cloudpickle alone cannot, or would change: PyTorch's operators, and what Triton and PyTorch compile."""

import ast
import contextlib
import importlib
import inspect
import io
import linecache
import marshal
import operator
import os
import pickle
import sys
from dataclasses import dataclass, field
from types import BuiltinFunctionType, CodeType, FunctionType
from typing import Any

import cloudpickle

from ulpgate._errors import UsageError
from ulpgate._imports import built_extensions, file_of, import_module, is_module, namespace_of

# The parameters of triton.jit, and the attributes that keep them.
TRITON_KEYWORDS = {
    "do_not_specialize": "do_not_specialize",
    "do_not_specialize_on_alignment": "do_not_specialize_on_alignment",
    "debug": "debug",
    "noinline": "noinline",
    "repr": "_repr",
    "launch_metadata": "launch_metadata",
}
# Likewise for the context that torch.compile makes.
DYNAMO_KEYWORDS = {
    "callback": "callback",
    "backend_ctx_ctor": "_backend_ctx_ctor",
    "first_ctx": "first_ctx",
    "fullgraph": "fullgraph",
    "error_on_graph_break": "error_on_graph_break",
    "export": "export",
    "dynamic": "_dynamic",
    "compiler_config": "compiler_config",
    "hooks": "_hooks",
    "dynamic_shapes": "_dynamic_shapes",
}


@dataclass
class Pickled:
    """A value that is loaded only if it is needed, since loading it may import a framework."""

    data: bytes = b""
    obstacle: str = ""
    """Why the value could not be pickled, if it could not."""
    sources: dict[str, list[str]] = field(default_factory=dict)
    """The lines of code that has no file, as in a notebook. Tracebacks show them, and Triton compiles them."""
    modules: dict[str, str] = field(default_factory=dict)
    """The file of each module that it refers to."""
    words: set[str] = field(default_factory=set)
    """The names and strings in its code."""

    def import_modules(self) -> None:
        for name, file in self.modules.items():
            # If it matters, loading says so.
            with contextlib.suppress(ImportError):
                import_module(name, file)

    def load(self, what: str) -> Any:
        if self.obstacle:
            raise UsageError(f"{what} cannot be sent to a worker: {self.obstacle}")
        for name, lines in self.sources.items():
            linecache.cache[name] = (0, None, lines, name)
        self.import_modules()
        return pickle.loads(self.data)


def pickled(value: object) -> Pickled:
    file = io.BytesIO()
    pickler = _Pickler(file)
    try:
        pickler.dump(value)
    except Exception as error:
        return Pickled(obstacle=str(error) or type(error).__name__)
    pickler.result.data = file.getvalue()
    return pickler.result


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.result = Pickled()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return self._reduce_code(value)
        kinds = _kinds(type(value))
        if "torch._ops.OpOverload" in kinds:
            return getattr, (value.overloadpacket, value._overloadname)
        if "torch._ops.OpOverloadPacket" in kinds:
            return self._reduce_operator(*value._qualified_op_name.split("::"))
        if "torch._ops._OpNamespace" in kinds:
            return self._reduce_operator(value.name)
        if "torch._ops.HigherOrderOperator" in kinds:
            self._refer_to(type(value).__module__)
            return self._reduce_operator("higher_order", value.name())
        if "torch._library.custom_ops.CustomOpDef" in kinds:
            self._refer_to("torch")
            return _custom_operator, (value._qualname,)
        if "torch._dynamo.eval_frame.OptimizeContext" in kinds:
            return _reduce_compile_context(value)
        # Its own way of pickling undoes Module.compile.
        if "torch.nn.modules.module.Module" in kinds and (compiled := vars(value).get("_compiled_call_impl")):
            return object.__new__, (type(value),), {**value.__getstate__(), "_compiled_call_impl": compiled}
        if kinds & {"triton.runtime.jit.JITFunction", "triton.runtime.jit.ConstexprFunction"}:
            return self._reduce_triton(value)
        # What torch.compile returns cannot be pickled, but the context that made it can.
        if isinstance(value, FunctionType) and value.__code__.co_filename.endswith("/_dynamo/eval_frame.py"):
            made_from = inspect.getclosurevars(value).nonlocals
            if {"self", "fn"} <= made_from.keys():
                return operator.call, (made_from["self"], made_from["fn"])
        if is_module(value):
            return self._reduce_module(value)
        is_unlisted = (
            isinstance(value, BuiltinFunctionType) and value.__module__ and value.__module__ not in sys.modules
        )
        if is_unlisted and (file := built_extensions().get(value.__module__)):
            return _extension_function, (value.__module__, file, value.__name__)
        reduced = super().reducer_override(value)
        if reduced is NotImplemented and isinstance(value, FunctionType | BuiltinFunctionType | type):
            self._refer_to(value.__module__)
        return reduced

    def _refer_to(self, module: str) -> None:
        if file := file_of(module):
            self.result.modules[module] = file

    def _reduce_code(self, code: CodeType) -> Any:
        """cloudpickle would drop the name of its file, which tracebacks and Triton need."""
        if not os.path.isfile(code.co_filename) and (lines := linecache.getlines(code.co_filename)):
            self.result.sources[code.co_filename] = lines
        self.result.words |= _words(code)
        return marshal.loads, (marshal.dumps(code),)

    def _reduce_module(self, module: Any) -> Any:
        name, file = module.__name__, str(namespace_of(module).get("__file__"))
        if file.endswith(".so"):
            self.result.modules[name] = file
            return import_module, (name, file)
        if sys.modules.get(name) is not module or _goes_by_value(name):
            return NotImplemented
        self._refer_to(name)
        # cloudpickle knows no module that has a class of its own, as torch.ops and torch.backends.cudnn do.
        return importlib.import_module, (name,)

    def _reduce_operator(self, *path: str) -> Any:
        self.result.words.update(path)
        return operator.call, (operator.attrgetter(".".join(("ops", *path))), sys.modules["torch"])

    def _reduce_triton(self, jitted: Any) -> Any:
        """It holds locks and compiled code, so it is made again from its function."""
        function, module = jitted.fn, jitted.fn.__module__
        if module.startswith("triton.") and namespace_of(sys.modules[module]).get(function.__name__) is jitted:
            return getattr, (sys.modules[module], function.__name__)
        # Triton looks up the names in annotations, of which the function's code may have no trace.
        annotations = filter(None, (getattr(node, "annotation", None) for node in ast.walk(ast.parse(jitted.src))))
        names = {node.id for annotation in annotations for node in ast.walk(annotation) if isinstance(node, ast.Name)}
        scope = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        state = function, _keywords(jitted, TRITON_KEYWORDS), scope, jitted.src, getattr(jitted, "pre_run_hooks", [])
        # In two steps, since the function may name it.
        return object.__new__, (type(jitted),), state, None, None, _finish_triton


def _kinds(kind: type) -> frozenset[str]:
    """A type and its bases by name, so that no framework is imported to ask."""
    return frozenset(f"{base.__module__}.{base.__name__}" for base in inspect.getmro(kind))


def _goes_by_value(module: str) -> bool:
    return any(f"{module}.".startswith(f"{name}.") for name in cloudpickle.list_registry_pickle_by_value())


def _words(code: CodeType) -> set[str]:
    words = {*code.co_names, *(constant for constant in code.co_consts if isinstance(constant, str))}
    return words.union(*(_words(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _keywords(value: object, attributes: dict[str, str]) -> dict[str, Any]:
    """Those that this version of its class takes."""
    taken = inspect.signature(type(value).__init__).parameters
    return {key: getattr(value, name) for key, name in attributes.items() if key in taken and hasattr(value, name)}


def _extension_function(module: str, file: str, name: str) -> object:
    return getattr(import_module(module, file), name)


def _custom_operator(name: str) -> object:
    return importlib.import_module("torch._library.custom_ops").OPDEFS[name]


def _finish_triton(jitted: Any, state: tuple[Any, ...]) -> None:
    function, keywords, scope, source, hooks = state
    function.__globals__.update(scope)
    type(jitted).__init__(jitted, function, **keywords)
    # It has just read its file, which may have been edited since the user's process did.
    if jitted.src != source:
        jitted._unsafe_update_src(source)
    for hook in hooks:
        jitted.add_pre_run_hook(hook)


def _reduce_compile_context(context: Any) -> Any:
    """Its own way of pickling forgets `dynamic`, `fullgraph` and compiled autograd."""
    keywords = _keywords(context, DYNAMO_KEYWORDS)
    for hook in context.enter_exit_hooks:
        if hook.__name__ == "call_compiled_autograd":
            keywords["rebuild_ctx"] = inspect.getclosurevars(hook).nonlocals["rebuild_ctx"]
    return _compile_context, (type(context), keywords)


def _compile_context(kind: type, keywords: dict[str, Any]) -> object:
    with sys.modules["torch._dynamo.config"].patch(compiled_autograd="rebuild_ctx" in keywords):
        return kind(**keywords)
