"""What `like` and a module's parameters say: the arrays, their names, types and shapes, and how they are passed."""

import inspect
import keyword
import re
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ulpgate._errors import UsageError
from ulpgate._reference.calling import Calling, Named
from ulpgate._reference.elements import FLOATS, PARTS, element_of, name_of
from ulpgate._reference.modules import STATISTICS, is_module, module_in, updates_can_be_judged
from ulpgate._reference.nesting import leaves, mapped
from ulpgate._reference.terms import Symbol, Whole, whole

# The formula language's own words, and the keyword by which a kernel takes its outputs.
RESERVED = ("pi", "inf", "nan", "out")
MOST_SAMPLED = 1 << 16
# A parameter with more values keeps its long axes as sizes, along which a large call can repeat.
LARGE_PARAMETER = 1 << 20
LONG_AXIS = 256
LONGEST_NAME = 48


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_tensor(value)


class Names(set[str]):
    """Those that a formula has given out."""

    def new(self, *wishes: str) -> str:
        """The first that is free, or else the last with a number."""
        plain = [re.sub(r"^(?=\d)", "_", re.sub(r"[^A-Za-z0-9_]", "_", wish))[-LONGEST_NAME:] for wish in wishes]
        numbered = (f"{plain[-1]}_{count}" for count in range(2, len(self) + 4))
        name = next(
            one for one in (*plain, *numbered) if one not in self and one not in RESERVED and not keyword.iskeyword(one)
        )
        self.add(name)
        return name


@dataclass(eq=False)
class Input:
    name: str
    value: Any
    element: str
    path: str = ""
    """Within the module, for a parameter."""
    shape: list[Whole] = field(default_factory=list)

    @property
    def is_complex(self) -> bool:
        return name_of(self.value.dtype) in PARTS

    @cached_property
    def sample(self) -> np.ndarray[Any, Any]:
        """Some of its values, as doubles."""
        flat = self.value.reshape(-1)
        flat = flat[:: len(flat) // MOST_SAMPLED | 1]
        if is_tensor(flat):
            flat = (flat.detach() if self.is_complex else flat.detach().double()).cpu().numpy()
        return np.concatenate((flat.real, flat.imag)) if self.is_complex else flat.astype(np.float64)


def _parameter_names(reference: Callable[..., object], count: int) -> list[str]:
    try:
        parameters = inspect.signature(getattr(reference, "forward", reference)).parameters.values()
    except (TypeError, ValueError):
        parameters = {}.values()
    names = [one.name for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
    if not names:
        return ["x"] if count == 1 else [chr(ord("a") + place % 26) for place in range(count)]
    return [*names, *(f"argument_{place}" for place in range(len(names), count))][:count]


class Example:
    def __init__(self, reference: Callable[..., object], like: Any, kernel: object = None) -> None:
        self.reference = reference
        self.names = Names()
        self.inputs: list[Input] = []
        self.unjudged: list[str] = []
        """The paths of statistics that the reference updates, and that are no inputs."""
        arguments = () if isinstance(like, dict) else like if isinstance(like, tuple | list) else (like,)
        names = _parameter_names(reference, len(arguments))
        positional = [self._with_names(value, name) for name, value in zip(names, arguments, strict=True)]
        keywords = {
            name: self._with_names(value, name) for name, value in (like if isinstance(like, dict) else {}).items()
        }
        if is_module(reference):
            self._add_state(reference, module_in(kernel))
        if not any(one.value.ndim for one in self.inputs):
            raise UsageError(
                "like takes the reference's arguments, of which one must be a PyTorch or NumPy array with an axis"
            )
        if len({is_tensor(one.value) for one in self.inputs}) > 1:
            raise UsageError("like has both PyTorch's and NumPy's arrays, and a kernel gets those of one framework")
        devices = {one.name: str(one.value.device) if is_tensor(one.value) else "cpu" for one in self.inputs}
        self.device = max(devices.values())
        self.calling = Calling(
            arrays="torch" if is_tensor(self.inputs[0].value) else "numpy",
            arguments=positional,
            keywords=keywords,
            parameters={one.name: one.path for one in self.inputs if one.path},
            flags=[one.name for one in self.inputs if one.element == "bool"],
            pairs=[one.name for one in self.inputs if one.is_complex],
            on_host=[name for name, device in devices.items() if device != self.device],
        )
        self.named_sizes: set[Symbol] = set()
        self.pinned_sizes: list[Symbol] = []
        self.sizes: dict[str, Whole] = {}
        """Each axis by the name that the user knows it by."""

    def _add(self, name: str, value: Any, path: str = "") -> Named:
        if (element := element_of(value.dtype)) is None:
            raise UsageError(f"'{name}' has the type {value.dtype}, which the gate does not have")
        if 0 in value.shape:
            raise UsageError(f"'{name}' is empty, so it says nothing of the sizes; give an example with values")
        self.inputs.append(Input(self.names.new(name), value, element, path))
        return Named(self.inputs[-1].name)

    def _with_names(self, argument: Any, name: str) -> Any:
        names = (own for own, leaf in leaves(argument, name) if is_array(leaf))
        if not any(is_array(leaf) for _, leaf in leaves(argument)):
            return argument
        return mapped(lambda leaf: self._add(next(names), leaf) if is_array(leaf) else leaf, argument)

    def _add_state(self, module: Any, kernels_module: Any) -> None:
        for path, parameter in module.named_parameters():
            self._add(path, parameter, path)
        for path, buffer in module.named_buffers():
            owner, _, name = path.rpartition(".")
            if name not in STATISTICS:
                continue
            layer = module.get_submodule(owner)
            if not layer.training or updates_can_be_judged(layer, module, kernels_module):
                self._add(path, buffer, path)
            else:
                self.unjudged.append(path)

    def name_sizes(self, axes: Mapping[str, Any]) -> None:
        """Gives each input its shape. A module fixes those of its parameters."""
        by_name = {one.path or one.name: one for one in self.inputs} | {one.name: one for one in self.inputs}
        if unknown := axes.keys() - by_name.keys():
            raise UsageError(
                f"axes names '{min(unknown)}', and the arrays are {', '.join(one.name for one in self.inputs)}"
            )
        given = {
            by_name[name]: words.replace(",", " ").split() if isinstance(words, str) else list(map(str, words))
            for name, words in axes.items()
        }
        for one, words in given.items():
            if len(words) != one.value.ndim:
                raise UsageError(f"'{one.name}' has {one.value.ndim} axes, and axes gives it {len(words)} names")
            for word, extent in zip(words, one.value.shape, strict=True):
                self._name_size(word, extent, one)
        large = [one.value.shape for one in self.inputs if one.path and one.value.numel() > LARGE_PARAMETER]
        long_axes = {extent for shape in large for extent in shape if extent >= LONG_AXIS}
        for one in self.inputs:
            for axis, extent in enumerate(one.value.shape):
                word = given[one][axis] if one in given else "_"
                if word == "_":
                    word = self.names.new(*[f"{one.name}{axis}"] * (not one.name[-1].isdigit()), f"{one.name}_{axis}")
                    self.sizes[word] = whole(extent if one.path and extent not in long_axes else Symbol(word, extent))
                one.shape.append(whole(extent) if word.isdigit() else self.sizes[word])
                if one.path and isinstance(size := one.shape[-1].atom, Symbol):
                    self.pinned_sizes.append(size)

    def _name_size(self, word: str, extent: int, owner: Input) -> None:
        if word == "_" or word == str(extent):
            return
        if word not in self.sizes:
            if self.names.new(word) != word:
                raise UsageError(f"'{word}' cannot name an axis of '{owner.name}': it is taken, or is no name")
            size = Symbol(word, extent)
            self.named_sizes.add(size)
            self.sizes[word] = whole(size)
        if (known := getattr(self.sizes[word].atom, "example", extent)) != extent:
            raise UsageError(f"the size {word} is {extent} in '{owner.name}', and {known} elsewhere")

    def note_gradients(self, wanted: Sequence[Input], found: Sequence[object]) -> None:
        """`found` has None where no gradient reaches an input. The kernel must then give none either, or zeros."""
        if all(gradient is None for gradient in found):
            raise UsageError("backward finds no gradient to judge, since no output depends on a floating input")
        self.calling.unmoved = [one.name for one, gradient in zip(wanted, found, strict=True) if gradient is None]

    def differentiated(self, backward: bool | str | Collection[str]) -> list[Input]:
        """All floating arrays, unless the example marks some arguments, or `backward` names some."""
        if backward and self.calling.arrays != "torch":
            raise UsageError("backward needs PyTorch's tensors, since it judges what autograd gives")
        floating = [one for one in self.inputs if one.element in FLOATS]
        if not isinstance(backward, bool):
            names = {backward} if isinstance(backward, str) else set(backward)
            if unknown := names - {name for one in floating for name in (one.name, one.path)}:
                raise UsageError(
                    f"backward names '{min(unknown)}', and the floating arrays are {', '.join(one.name for one in floating)}"
                )
            return [one for one in floating if one.name in names or one.path in names]
        takes_all = not any(one.value.requires_grad for one in floating if backward and not one.path)
        return [one for one in floating if backward and (one.value.requires_grad or (takes_all and not one.path))]
