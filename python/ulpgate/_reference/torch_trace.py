"""Traces PyTorch below autograd, where `linear` and `softmax` still arrive whole. No tensor has any values."""

from __future__ import annotations

import contextlib
import functools
import itertools
import operator
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ulpgate._errors import UsageError
from ulpgate._formats import framework_name
from ulpgate._reference.arrays import KINDS, detached, filled, kind_of
from ulpgate._reference.contraction import broadcast_to
from ulpgate._reference.elements import element_of, is_narrow
from ulpgate._reference.gradients import gradients
from ulpgate._reference.held import Held, apply, converted, promoted, without_gradient
from ulpgate._reference.nesting import leaves, mapped
from ulpgate._reference.numbers import operand_of
from ulpgate._reference.operations import TABLE, Nature
from ulpgate._reference.operations.creation import MOST_LISTED_VALUES, constant
from ulpgate._reference.operations.reductions import mean, variance
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import ONE, as_number, product
from ulpgate._reference.torch_sizes import TorchSize, as_size
from ulpgate._reference.trace import current

# They say where and how a result is stored, and change no value.
SETTINGS = ("layout", "device", "pin_memory", "memory_format", "non_blocking", "copy", "dtype", "out")
CONVERSIONS = ("to", "_to_copy", "type_as")
READS_OF_DATA = ("item", "_local_scalar_dense", "is_nonzero", "equal", "allclose")


def _dtype(element: str) -> Any:
    return torch.bool if element == "bool" else getattr(torch, framework_name(element))


def _element(dtype: Any) -> str:
    if (element := element_of(dtype)) is None or dtype.is_complex:
        raise Untraceable(f"it computes in {dtype}")
    return element


class Traced(torch.Tensor):  # type: ignore[misc]
    held: Held

    @staticmethod
    def __new__(cls: type[Traced], held: Held, device: Any) -> Any:
        shape = held.value.shape
        steps = list(itertools.accumulate(shape[:0:-1], operator.mul, initial=ONE))[::-1][: len(shape)]
        tensor = torch.Tensor._make_wrapper_subclass(
            cls,
            list(map(TorchSize.of, shape)),
            list(map(TorchSize.of, steps)),
            0,
            dtype=_dtype(held.element),
            device=device,
        )
        tensor.held = held
        return tensor

    def __repr__(self) -> str:
        return "<a traced tensor>"

    @property
    def shape(self) -> Any:
        return torch.Size(list(map(TorchSize.of, self.held.value.shape)))

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]

    def numel(self) -> Any:
        return TorchSize.of(product(self.held.value.shape))

    nelement = numel

    def is_contiguous(self, **_: Any) -> bool:
        return self.held.is_dense

    def contiguous(self, **_: Any) -> Any:
        return torch.ops.aten.contiguous(self) if self.held.is_dense else self.clone()

    @classmethod
    def __torch_dispatch__(cls, *_: Any, **__: Any) -> Any:
        raise RuntimeError("this tensor stood for an argument while ulpgate traced a reference, and has no values")

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        name = getattr(function, "__name__", "")
        if function is torch.autograd.grad:
            return _gradients(*arguments, **(keywords or {}))
        if function is torch.einsum and isinstance(arguments[0], str):
            # Its search for the best order would fix the sizes.
            return torch.ops.aten.einsum(arguments[0], [leaf for _, leaf in leaves(arguments[1:])])
        if name == "one_hot":
            # Its count of classes is a plain number in ATen.
            count = operand_of([*arguments[1:], *(keywords or {}).values(), -1][0])
            return Traced(apply(TABLE[name], [arguments[0].held, count], {}, "i64", "i64", "f32"), arguments[0].device)
        if name in ("backward", "numpy", "tolist", "data_ptr", "stride", "__array__"):
            raise Untraceable(f"it calls {name}")
        with torch._C.DisableTorchFunctionSubclass():
            result = function(*arguments, **(keywords or {}))
        return as_size(result)


def _held(tensor: Any) -> Held:
    if isinstance(tensor, Traced):
        return tensor.held
    with torch.utils._python_dispatch._disable_current_modes():
        values = tensor.detach()
        if values.numel() > MOST_LISTED_VALUES and not bool((values == values.reshape(-1)[0]).all()):
            raise Untraceable(f"it reads an array of {values.numel():,} values that is no argument")
        listed = (values.double() if values.is_floating_point() else values).cpu().numpy()
    return Held(constant(listed), _element(tensor.dtype))


def _gradients(outputs: Any, inputs: Any, grad_outputs: Any = None, **_: Any) -> tuple[Any, ...]:
    if current().takes_gradients:
        raise Untraceable("it needs the gradient of a gradient")
    ends, starts, given = ([leaf for _, leaf in leaves(one)] for one in (outputs, inputs, grad_outputs))
    seeds = [_held(seed).value for seed in given] or [filled(end.held.value.shape, 1.0) for end in ends]
    seeds = [broadcast_to(seed, end.held.value.shape) for seed, end in zip(seeds, ends, strict=True)]
    found = gradients([end.held.value for end in ends], seeds, [start.held.value for start in starts])
    return tuple(one and Traced(Held(one, x.held.element), x.device) for one, x in zip(found, starts, strict=True))


def _common_element(tensors: list[Any]) -> str:
    """A tensor without axes counts only if it is of a wider kind than the others."""

    def promoted(some: list[Any]) -> str:
        return _element(functools.reduce(torch.promote_types, (tensor.dtype for tensor in some), torch.bool))

    with_axes, of_all = promoted([tensor for tensor in tensors if tensor.dim()]), promoted(tensors)
    return of_all if KINDS.index(kind_of(of_all)) > KINDS.index(kind_of(with_axes)) else with_axes


def _as_narrow(operand: Any, element: str) -> Any:
    """Integers and a wider tensor without axes are converted first. Truth values may be a mask, and lose nothing."""
    return operand if isinstance(operand, Held) and operand.element == "bool" else promoted(operand, element)


def _bound(schema: Any, arguments: Any, keywords: dict[str, Any]) -> tuple[list[Any], dict[str, Any], dict[str, Any]]:
    """The arguments, the keywords, and apart from those the settings."""
    names = [parameter.name for parameter in schema.arguments]
    given = dict(zip(names, arguments, strict=False))
    settings = {name: value for name, value in (given | keywords).items() if name in SETTINGS and value is not None}
    return (
        [value for name, value in given.items() if name not in SETTINGS],
        {name: value for name, value in keywords.items() if name not in SETTINGS},
        settings,
    )


class Tracing(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, device: str) -> None:
        super().__init__()
        self._device = device

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        # Or PyTorch would import Dynamo, which takes longer than any trace.
        return False

    def __torch_dispatch__(self, operation: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        trace, name = current(), operation.overloadpacket.__name__
        if trace.takes_gradients and not torch._C._is_fwd_grad_enabled():
            raise Untraceable("it has an autograd Function of its own")
        arguments, keywords = mapped(as_size, (arguments, keywords or {}))
        with trace.doing(name.strip("_"), trace.users_line()), torch._C.DisableTorchFunctionSubclass():
            result = self._by_table(operation, name, arguments, keywords)
        return self._by_decomposition(operation, arguments, keywords) if result is NotImplemented else result

    def _by_decomposition(self, operation: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
        with self, torch._C._AutoDispatchBelowADInplaceOrView():
            try:
                result = operation.decompose(*arguments, **keywords)
                if result is NotImplemented:
                    result = torch._decomp.decomposition_table[operation](*arguments, **keywords)
            except UsageError:
                raise
            except Exception as error:
                raise Untraceable(f"it calls {operation.overloadpacket}") from error
        return result

    def _by_table(self, operation: Any, name: str, given: Any, given_keywords: dict[str, Any]) -> Any:
        arguments, keywords, settings = _bound(operation._schema, given, given_keywords)
        tensors = [leaf for _, leaf in leaves((arguments, keywords)) if isinstance(leaf, torch.Tensor)]
        device = settings.get("device", max((tensor.device for tensor in tensors), key=str, default=self._device))
        is_in_place = operation._schema.is_mutable and "out" not in settings
        target = arguments[0] if is_in_place else settings.get("out")
        if is_in_place:
            name = name.replace("__i", "__") if name.endswith("__") else name.removesuffix("_")
        row = TABLE.get(f"{name}.{operation._overloadname}") or TABLE.get(name)
        if operation.namespace != "aten" or not (row or name in (*CONVERSIONS, *READS_OF_DATA, "copy", "fill")):
            return NotImplemented
        arguments, keywords = mapped(
            lambda x: _held(x) if isinstance(x, torch.Tensor) else operand_of(x), (arguments, keywords)
        )
        element = _element(settings["dtype"]) if "dtype" in settings else None
        if name in READS_OF_DATA:
            return _known_number(arguments)
        if name in CONVERSIONS:
            element = element or next(one.element for one in arguments[::-1] if isinstance(one, Held))
            if element == arguments[0].element and name != "_to_copy" and not settings.get("copy"):
                return given[0]
            result = Held(converted(arguments[0], element), element)
        elif row is None:
            result = arguments[1]
        elif row.nature in (Nature.VIEWS, Nature.RESHAPES) and (
            element or (is_in_place and name not in ("dropout", "detach"))
        ):
            raise Untraceable(f"it calls {operation}")
        elif name == "instance_norm" and given[5] and isinstance(given[3], Traced):
            raise Untraceable("it updates running statistics")
        else:
            if name == "batch_norm" and given[5] and isinstance(given[3], Traced):
                _update_statistics(arguments[0], arguments[3:5], arguments[6])
            common, usual = _common_element(tensors), _element(torch.get_default_dtype())
            if is_narrow(common) and torch.Tag.pointwise in operation.tags:
                arguments = [_as_narrow(one, common) for one in arguments]
            result = apply(row, arguments, keywords, element, common, usual)
        if target is None:
            if not torch.is_grad_enabled():
                result = mapped(without_gradient, result)
            return mapped(lambda held: Traced(held, device), result)
        if not isinstance(target, Traced):
            raise Untraceable("it changes an array that is no argument")
        (target.held if torch.is_grad_enabled() else without_gradient(target.held)).write(result)
        return target


def _update_statistics(x: Held, statistics: list[Held], momentum: Any) -> None:
    others = [0, *range(2, x.value.rank)]
    for old, new in zip(statistics, (mean(x.value, others), variance(x.value, others, 1, False)), strict=True):
        old.write(detached((1 - momentum) * old.value + momentum * new))


def _known_number(arguments: list[Held]) -> Any:
    value = arguments[0].value
    known = as_number(value.body) if value.body and len(arguments) == 1 else None
    if known is None:
        raise Untraceable("it branches on data, or needs a value as a plain number")
    return {"bool": bool, "int": int, "float": float}[value.kind](known)


class Front:
    """What `tracing.py` needs of a framework."""

    def __init__(self, device: str) -> None:
        self._device = device

    def array(self, held: Held) -> Any:
        return Traced(held, self._device)

    def held(self, result: Any) -> Held:
        if not isinstance(result, torch.Tensor):
            raise Untraceable(f"it returns a {type(result).__name__}")
        return _held(result)

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        with (
            torch.inference_mode(False),
            torch.enable_grad(),
            torch._C._AutoDispatchBelowADInplaceOrView(),
            Tracing("cpu"),
        ):
            yield
