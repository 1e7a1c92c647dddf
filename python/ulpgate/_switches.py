"""The frameworks' switches that change results. Without them a worker would judge another kernel.

A worker sets a framework's switches when it imports that framework, which may be as late as in the kernel's first call.
"""

import contextlib
import copy
import functools
import importlib
import operator
import sys
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ulpgate._globals import is_plain
from ulpgate._imports import when_imported
from ulpgate._pickling import Pickled, pickled

Context = Callable[[], AbstractContextManager[object]]


class Switch(NamedTuple):
    """Both functions take the module `torch`."""

    read: Callable[[Any], object]
    write: Callable[[Any, Any], object]


def _functions(getter: str, setter: str, *where: str) -> Switch:
    def write(torch: Any, value: object) -> None:
        operator.attrgetter(setter)(torch)(*where, *(value if isinstance(value, tuple) else [value]))

    return Switch(lambda torch: operator.attrgetter(getter)(torch)(*where), write)


def _native(*names: str) -> dict[str, Switch]:
    """What torch.backends is made of. Its own attributes cannot all be set, and some show half of a pair."""
    return {name: _functions(f"_C._get_{name}", f"_C._set_{name}") for name in names}


def _einsum(name: str) -> Switch:
    # Through the public attribute, which is what torch.einsum reads.
    return Switch(
        lambda torch: getattr(torch.backends.opt_einsum, name),
        lambda torch, value: setattr(torch.backends.opt_einsum, name, value),
    )


def _read_overrides(torch: Any) -> list[set[str]]:
    """What is turned off in torch.backends.python_native."""
    state = torch._native.registry._filter_state
    return [state._dsl_names, state._op_symbols, state._dispatch_keys]


def _set_overrides(torch: Any, disabled: list[set[str]]) -> None:
    registry, kinds = torch._native.registry, ("dsl_names", "op_symbols", "dispatch_keys")
    for kind, present, wanted in zip(kinds, _read_overrides(torch), disabled, strict=True):
        registry.reenable_op_overrides(**{f"enable_{kind}": list(present - wanted)})
        registry.deregister_op_overrides(**{f"disable_{kind}": list(wanted)})


TORCH_SWITCHES = {
    # Setting one of the older forms of TF32 also sets newer ones, and each of those is the default of the next.
    **_native("float32_matmul_precision", "cublas_allow_tf32", "cudnn_allow_tf32", "onednn_allow_tf32"),
    **{
        f"fp32_precision of {backend} {part}": _functions(
            "_C._get_fp32_precision_getter", "_C._set_fp32_precision_setter", backend, part
        )
        for backend in ("generic", "cuda", "mkldnn")
        for part in (("all",) if backend == "generic" else ("all", "matmul", "conv", "rnn"))
    },
    **_native(
        "cublas_allow_fp16_reduced_precision_reduction",
        "cublas_allow_bf16_reduced_precision_reduction",
        "cublas_allow_fp16_accumulation",
        "cpu_allow_fp16_reduced_precision_reduction",
        "math_sdp_allow_fp16_bf16_reduction",
        "sdp_priority_order",
        "cudnn_enabled",
        "cudnn_benchmark",
        "cudnn_deterministic",
        "cudnn_depthwise_kernel",
        "cublaslt_prefer_grouped_gemm",
        "native_aot_enabled",
        "native_aot_unconditional_masked",
        "mkldnn_enabled",
        "mkldnn_deterministic",
        "miopen_immediate",
        "nnpack_enabled",
        "qengine",
        "blas_preferred_backend",
        "linalg_preferred_backend",
        "rocm_fa_preferred_backend",
        "sm_carveout_experimental",
        "deterministic_fill_uninitialized_memory",
        "graph_executor_optimize",
    ),
    "flash_attention_impl": _functions(
        "nn.attention.current_flash_attention_impl", "nn.attention.activate_flash_attention_impl"
    ),
    **{
        f"{backend}_sdp": _functions(f"_C._get_{backend}_sdp_enabled", f"_C._set_sdp_use_{backend}")
        for backend in ("flash", "fa3", "fa4", "mem_efficient", "math", "cudnn", "overrideable")
    },
    "deterministic_algorithms": Switch(
        lambda torch: (torch._C._get_deterministic_algorithms(), torch._C._get_deterministic_algorithms_warn_only()),
        lambda torch, value: torch._C._set_deterministic_algorithms(value[0], warn_only=value[1]),
    ),
    "cudnn_benchmark_limit": _functions("_C._cuda_get_cudnn_benchmark_limit", "_C._cuda_set_cudnn_benchmark_limit"),
    "python_native": Switch(_read_overrides, _set_overrides),
    "tunable_operators": _functions("cuda.tunable.is_enabled", "cuda.tunable.enable"),
    "tuning": _functions("cuda.tunable.tuning_is_enabled", "cuda.tunable.tuning_enable"),
    "attention_fast_path": _functions("backends.mha.get_fastpath_enabled", "backends.mha.set_fastpath_enabled"),
    "einsum_strategy": _einsum("strategy"),
    "einsum_planning": _einsum("enabled"),
    "script_fuser": _functions("_C._jit_texpr_fuser_enabled", "_C._jit_set_texpr_fuser_enabled"),
    "script_fusing_on_cpu": _functions("_C._jit_can_fuse_on_cpu", "_C._jit_override_can_fuse_on_cpu"),
    "script_fusing_on_gpu": _functions("_C._jit_can_fuse_on_gpu", "_C._jit_override_can_fuse_on_gpu"),
    "script_onednn_fusion": _functions("_C._jit_llga_enabled", "_C._jit_set_llga_enabled"),
    "default_dtype": _functions("get_default_dtype", "set_default_dtype"),
    "gradients": _functions("is_grad_enabled", "_C._set_grad_enabled"),
    "threads": _functions("get_num_threads", "set_num_threads"),
}
# After eight compilations torch.compile falls back on eager code, which would then be judged in its place.
RECOMPILE_LIMITS = ("cache_size_limit", "accumulated_cache_size_limit")
# The gate chooses the device and moves the arrays, and its sweep makes NaNs and infinities on purpose.
JAX_LEFT_ALONE = ("jax_default_device", "jax_transfer_guard", "jax_debug_nans", "jax_debug_infs")


@dataclass
class Switches:
    torch: Pickled | None = None
    configurations: dict[str, dict[str, Pickled]] = field(default_factory=dict)
    """Of torch._inductor.config and its kin, by module."""
    has_custom_configuration: bool = False
    """Some entry is no plain data. Loading it may import any part of PyTorch, and so cannot wait for an import."""
    stance: Pickled | None = None
    triton_allocator: Pickled | None = None
    jax: dict[str, Pickled] = field(default_factory=dict)


def _read_torch(torch: Any) -> dict[str, object]:
    values = {}
    for name, switch in TORCH_SWITCHES.items():
        # No version has them all, and an older form cannot be read once a newer one contradicts it.
        with contextlib.suppress(AttributeError, RuntimeError):
            values[name] = switch.read(torch)
    return values


def _set_torch(values: Pickled, torch: Any) -> None:
    for name, value in values.load("PyTorch's switches").items():
        # Only what differs, since PyTorch refuses a mixture of the older and the newer forms.
        with contextlib.suppress(RuntimeError):
            if TORCH_SWITCHES[name].read(torch) == value:
                continue
        TORCH_SWITCHES[name].write(torch, value)


def _default(module: Any, name: str) -> object:
    entry = module._config[name]
    return entry.default if hasattr(entry, "default") else module._default[name]


def _read_configuration(module: Any) -> dict[str, object]:
    """The entries that differ from their defaults."""
    # These hold the compiler's own bookkeeping.
    ignored = module._save_config_ignore if module.__name__ == "torch._dynamo.config" else ()
    names = (
        name for name, entry in module._config.items() if name not in ignored and not getattr(entry, "alias", None)
    )
    # Reading a deprecated entry gives a warning.
    with warnings.catch_warnings(action="ignore"):
        values = {name: getattr(module, name) for name in names if hasattr(module, name)}
    return {name: value for name, value in values.items() if value != _default(module, name)}


def _set_configuration(values: dict[str, Pickled], module: Any) -> None:
    # One that an import has changed here, and that the user has set back.
    for name in _read_configuration(module).keys() - values.keys():
        setattr(module, name, copy.copy(_default(module, name)))
    for name, value in values.items():
        setattr(module, name, value.load(f"{module.__name__}.{name}"))


def _keep_compiling(config: Any) -> None:
    for name in RECOMPILE_LIMITS:
        setattr(config, name, 1 << 20)


def _set_configurations(switches: Switches) -> None:
    for name in switches.configurations if switches.has_custom_configuration else ():
        importlib.import_module(name)
    for name, values in switches.configurations.items():
        when_imported(name, functools.partial(_set_configuration, values))
    when_imported("torch._dynamo.config", _keep_compiling)


def read_switches() -> Switches:
    switches = Switches()
    if torch := sys.modules.get("torch"):
        switches.torch = pickled(_read_torch(torch))
    if configuring := sys.modules.get("torch.utils._config_module"):
        for name, module in list(sys.modules.items()):
            if issubclass(type(module), configuring.ConfigModule):
                values = _read_configuration(module)
                switches.configurations[name] = {key: pickled(value) for key, value in values.items()}
                switches.has_custom_configuration |= not all(type(v) is int or is_plain(v) for v in values.values())
    if stance := getattr(sys.modules.get("torch._dynamo.eval_frame"), "_stance", None):
        switches.stance = pickled(stance)
    allocator = getattr(sys.modules.get("triton.runtime._allocation"), "_allocator", None)
    if allocator and (chosen := allocator.get(None) if hasattr(allocator, "get") else allocator):
        switches.triton_allocator = pickled(chosen)
    if jax := sys.modules.get("jax"):
        values = jax.config.values
        switches.jax = {name: pickled(value) for name, value in values.items() if not name.startswith(JAX_LEFT_ALONE)}
    return switches


def set_jax_switches(switches: Switches) -> None:
    def set_all(jax: Any) -> None:
        current = jax.config.values
        for name in filter(current.__contains__, switches.jax):
            if (value := switches.jax[name].load(name)) != current[name]:
                jax.config.update(name, value)

    when_imported("jax", set_all)


def set_switches(switches: Switches) -> None:
    set_jax_switches(switches)
    if switches.torch:
        when_imported("torch", functools.partial(_set_torch, switches.torch))
    when_imported("torch", lambda _: _set_configurations(switches))
    if stance := switches.stance:
        when_imported("torch._dynamo", lambda dynamo: dynamo.eval_frame._set_stance(stance.load("the stance")))
    if allocator := switches.triton_allocator:
        when_imported("triton", lambda triton: triton.set_allocator(allocator.load("Triton's allocator")))


def _again(mode: AbstractContextManager[object]) -> AbstractContextManager[object]:
    return mode


def read_contexts() -> list[Context]:
    """The `with` blocks that this thread is in, to be entered around each call. One of them is the default device."""
    torch = sys.modules.get("torch")
    if not torch:
        return []
    contexts: list[Context] = [torch.inference_mode] if torch.is_inference_mode_enabled() else []
    for device in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
        dtype, caches = torch.get_autocast_dtype(device), torch.is_autocast_cache_enabled()
        contexts.append(functools.partial(torch.autocast, device, dtype, cache_enabled=caches))
    modes = torch.overrides._get_current_function_mode_stack()
    modes += torch.utils._python_dispatch._get_current_dispatch_mode_stack()
    return contexts + [functools.partial(_again, mode) for mode in modes]
