"""Runs PyTorch code in float64, or with an error in each operation that rounds, those of the backward pass too."""

import re
from collections.abc import Mapping
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode

from ulpgate._reference.calling import Calling
from ulpgate._reference.elements import element_of, unit_of
from ulpgate._reference.invocation import Invocation
from ulpgate._reference.nesting import leaves, mapped
from ulpgate._reference.noise import AMPLIFICATION, Noise

EXACT = re.compile(
    r"_?(clone|copy|cat|stack|where|masked_.*|index(_select|_put|_put_impl|_copy|_fill)?|gather|take|scatter|embedding|unsafe_view"
    r"|(select|slice|threshold|hardtanh)_backward|a?max(imum)?|a?min(imum)?|relu|abs|neg|sgn|sign|floor|ceil|round|trunc|sort|topk"
    r"|median|kthvalue|cumm..|flip|roll|repeat.*|.*pad.*|tri[lu]|(new_)?(zeros?|ones|full|empty|fill).*|arange|eye|scalar_tensor"
    r"|lift_fresh|clamp.*|hardtanh|.*max_pool.*|local_scalar_dense|conj.*|complex|diag.*|im2col|unique.*|resize)_?"
)
# For each: the places of the operands whose values or products it adds up.
SUMS = {
    **dict.fromkeys(("sum", "mean", "cumsum"), (0,)),
    **dict.fromkeys(("mm", "bmm", "mv", "dot", "convolution"), (0, 1)),
    **dict.fromkeys(("addmm", "baddbmm", "addmv"), (1, 2)),
}
HIDDEN_SUMS = re.compile(
    r".*(softmax|norm|var|std|logsumexp|avg_pool|backward_data|convolution_backward|loss|prod|linalg|fft|_add).*"
)
# For each: the places of the indexed array, of its axis if that is given, and of the indices.
INDEXING = {
    **dict.fromkeys(
        ("gather", "index_select", "scatter", "scatter_add", "scatter_reduce", "index_add", "index_copy"), (0, 1, 2)
    ),
    "embedding": (0, None, 1),
}
WIDE = {False: torch.float64, True: torch.complex128}


def _is_inexact(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and (value.is_floating_point() or value.is_complex())


def _is_narrow(dtype: Any) -> bool:
    return bool(dtype.is_floating_point and dtype.itemsize < 4)


def _widened(value: Any) -> Any:
    if isinstance(value, torch.dtype):
        return WIDE[value.is_complex] if value.is_floating_point or value.is_complex else value
    return value.to(WIDE[value.is_complex()]) if _is_inexact(value) else value


def _check_indices(name: str, arguments: Any) -> None:
    """On a GPU, an index outside its array would end the process's use of it."""
    ranges = []
    if name in INDEXING:
        array, axis, index = INDEXING[name]
        ranges = [(arguments[index], 0, arguments[array].shape[arguments[axis] if axis else 0])]
    elif name in ("index", "index_put", "_index_put_impl") and all(
        one is None or one.dtype != torch.bool for one in arguments[1]
    ):
        ranges = [
            (one, -end, end) for one, end in zip(arguments[1], arguments[0].shape, strict=False) if one is not None
        ]
    elif name in ("nll_loss_forward", "nll_loss2d_forward"):
        ranges = [(arguments[1][arguments[1] != arguments[4]], 0, arguments[0].shape[min(arguments[0].dim() - 1, 1)])]
    if any(index.is_cuda and bool(((index < first) | (index >= end)).any()) for index, first, end in ranges):
        raise IndexError("an index leaves its array")


def _count_of_terms(name: str, arguments: Any, result: Any) -> Any:
    if name == "cumsum":
        return torch.ones_like(result, dtype=torch.float64).cumsum(arguments[1])
    if name == "convolution":
        return arguments[1].numel() // arguments[1].shape[int(arguments[6])]
    first = arguments[SUMS[name][0]]
    return first.shape[-1] if len(SUMS[name]) == 2 else first.numel() // max(result.numel(), 1)


class Perturbing(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, noise: Noise, takes_gradients: bool) -> None:
        super().__init__()
        self._noise, self._takes_gradients = noise, takes_gradients
        self._generators: dict[Any, Any] = {}
        self._is_exact: dict[Any, bool] = {}

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False

    def _generator(self, device: Any) -> Any:
        if device not in self._generators:
            self._generators[device] = torch.Generator(device).manual_seed(self._noise.run)
        return self._generators[device]

    def _normal(self, like: Any) -> Any:
        return torch.randn(like.shape, dtype=like.dtype, device=like.device, generator=self._generator(like.device))

    def moved(self, x: Any, deviation: float) -> Any:
        return torch.addcmul(x, x.nan_to_num(0, 0, 0), self._normal(x), value=deviation)

    def _dithered(self, x: Any, unit: float) -> Any:
        """By so little that a number which the narrow type holds comes back to itself."""
        reach = unit / 2 * self._noise.narrow_factor
        return x * torch.empty_like(x).uniform_(1 - reach, 1 + reach, generator=self._generator(x.device))

    def _narrowed(self, x: Any, dtype: Any) -> Any:
        result = self._dithered(x, torch.finfo(dtype).eps / 2).to(dtype)
        # The judge allows for an output's last rounding by itself.
        result.unrounded = x
        return result

    def _on_grid(self, x: Any, unit: float, may_truncate: bool = False) -> Any:
        fraction, exponent = torch.frexp(self._dithered(x, unit))
        scaled = fraction / unit
        return torch.ldexp(
            (scaled.trunc() if may_truncate and self._noise.run % 2 else scaled.round()) * unit, exponent
        )

    def __torch_dispatch__(self, operation: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        noise, name, keywords = self._noise, operation.overloadpacket.__name__, keywords or {}
        noise.steps += 1
        if operation not in self._is_exact:
            self._is_exact[operation] = bool(operation.is_view or EXACT.fullmatch(name))
        if operation.is_view and not (noise.is_wide and name == "lift_fresh"):
            return operation(*arguments, **keywords)
        _check_indices(name.removesuffix("_"), arguments)
        if noise.is_wide:
            result = self._in_double(operation, arguments, keywords)
        elif self._is_exact[operation]:
            result = operation(*arguments, **keywords)
        else:
            result = self._with_errors(operation, name, arguments, keywords)
        if isinstance(result, torch.Tensor):
            noise.values += result.numel()
            noise.products += (
                result.numel() * _count_of_terms(name, arguments, result) if name in SUMS and name != "cumsum" else 0
            )
        return result

    def _in_double(self, operation: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
        keywords = mapped(_widened, keywords)
        if operation._schema.is_mutable:
            return operation(*arguments[:1], *mapped(_widened, arguments[1:]), **keywords)
        # The last argument of a softmax asks for float32 from float16.
        rest = (False,) if operation.name() in ("aten::_softmax", "aten::_log_softmax") else ()
        return mapped(
            _widened, operation(*mapped(_widened, arguments[: len(arguments) - len(rest)]), *rest, **keywords)
        )

    def _with_errors(self, operation: Any, name: str, arguments: Any, keywords: dict[str, Any]) -> Any:
        dtypes = {
            leaf.dtype for _, leaf in leaves(arguments) if _is_inexact(leaf) and (leaf.dim() or leaf is arguments[0])
        }
        dtype = keywords.get("dtype") or (next(iter(dtypes)) if len(dtypes) == 1 else None)
        is_plain = len(operation._schema.returns) == 1 and not operation._schema.is_mutable and "softmax" not in name
        if dtype and _is_narrow(dtype) and is_plain:
            arguments = mapped(lambda one: one.float() if _is_inexact(one) else one, arguments)
            result = self._computed(
                operation, name, arguments, keywords | ({"dtype": torch.float32} if "dtype" in keywords else {})
            )
            return self._narrowed(result, dtype) if _is_inexact(result) else result
        result = self._computed(operation, name, arguments, keywords)
        if operation._schema.is_mutable and _is_inexact(result):
            return keywords.get("out", arguments[0]).copy_(result)
        return result

    def _computed(self, operation: Any, name: str, arguments: Any, keywords: dict[str, Any]) -> Any:
        noise, places = self._noise, SUMS.get(name, ())
        is_backward = self._takes_gradients and not torch.is_grad_enabled()
        is_product = (
            len(places) == 2 and arguments[places[0]].dtype == torch.float32 and name not in ("mv", "dot", "addmv")
        )
        if is_product and noise.of_operands:
            may_truncate = bool(noise.arithmetic.operands)
            arguments = [
                self._on_grid(one, noise.of_operands, may_truncate) if place in places else one
                for place, one in enumerate(arguments)
            ]
        results = operation(*arguments, **keywords)
        if name == "_to_copy" and (not _is_inexact(arguments[0]) or arguments[0].itemsize <= results.itemsize):
            return results

        def perturbed(result: Any) -> Any:
            if not _is_inexact(result) or _is_narrow(result.dtype) or result.numel() == 0:
                return result
            element = element_of(result.dtype) or "f32"
            if places and not result.is_complex():
                result = result + self._error_of_sum(operation, name, arguments, result, element)
            elif places or HIDDEN_SUMS.fullmatch(name):
                result = result + self._error_of_hidden_sums(name, arguments, result, element)
            return self.moved(result, noise.of_a_step(element))

        results = mapped(perturbed, results)
        if is_backward and noise.of_operands and not noise.arithmetic.operands and results is not None:
            if is_product:
                return self._on_grid(results, noise.of_operands)
            if name == "_softmax_backward_data" and results.dtype == torch.float32:
                # Flash attention takes the row's term from the output, which it has rounded.
                gradient, weights, axis = arguments[:3]
                row = (
                    gradient.square().mean(axis, keepdim=True).sqrt() * weights.square().sum(axis, keepdim=True).sqrt()
                )
                return results + weights * row * self._normal(row) * noise.of_operands * noise.narrow_factor
        return results

    def _error_of_sum(self, operation: Any, name: str, arguments: Any, result: Any, element: str) -> Any:
        noise = self._noise
        power = 1 if noise.is_worst_order else 2
        sized = [one.double().abs() ** power if _is_inexact(one) else one for one in arguments]
        count = _count_of_terms(name, arguments, result)
        sizes = operation(*sized) / (count ** (power - 1) if name == "mean" else 1)
        deviation = noise.of_a_sum(element, count, result.double(), sizes).nan_to_num(0, 0, 0).to(result.dtype)
        return deviation * (self._normal(result).sign() if noise.is_worst_order else self._normal(result))

    def _error_of_hidden_sums(self, name: str, arguments: Any, result: Any, element: str) -> Any:
        first = next((leaf for _, leaf in leaves(arguments) if _is_inexact(leaf)), result)
        count = (
            first.shape[arguments[1]]
            if name in ("_softmax", "_log_softmax")
            else max([first.numel() // result.numel(), *first.shape[-1:]])
        )
        size = result.nan_to_num(0, 0, 0).abs()
        if name != "_softmax":
            size = size + (size.mean(-1, keepdim=True) if size.dim() else 0)
        return size * self._normal(result) * self._noise.of_unknown_sums(element, count)


def copied(tensor: Any) -> Any:
    return tensor.clone()


def run(invocation: Invocation, given: Mapping[str, Any], noise: Noise, calling: Calling) -> dict[str, Any]:
    mode = Perturbing(noise, bool(calling.gradients))

    def prepared(name: str, x: Any) -> Any:
        if noise.is_wide or not x.is_floating_point():
            return _widened(x).clone()
        if noise.is_amplified and name in calling.gradients:
            # To either side of a kink at 0.
            x = torch.where(x == 0, torch.finfo(x.dtype).tiny * (-1) ** noise.run, x)
        return (
            x.clone()
            if _is_narrow(x.dtype)
            else mode.moved(x, unit_of(element_of(x.dtype) or "f32") / 2 * (AMPLIFICATION if noise.is_amplified else 1))
        )

    arrays = {name: prepared(name, array) for name, array in given.items()}
    with sdpa_kernel(SDPBackend.MATH), mode:
        results = invocation(arrays)
    return {name: getattr(result, "unrounded", result) for name, result in results.items()}
