"""The worker runs the kernel under the settings that the user's process has."""

import contextlib
import ctypes
import importlib
import operator
import platform
import sys
import types
from pathlib import Path

import numpy as np
import pytest

import ulpgate
from kernels import DOUBLE, on_one_case, quick, run_script
from ulpgate import _float_mode, _switches

SETTINGS = """
import dataclasses

FACTOR = 2
TABLE = {"factor": 2}
_factor = None


@dataclasses.dataclass(frozen=True)
class Options:
    factor: int = 2


class Defaults:
    factor = 2


options = Options()


def factor():
    return 2


def by_global(x):
    return FACTOR * x


def by_table(x):
    return TABLE["factor"] * x


def by_record(x):
    return options.factor * x


def by_class(x):
    return Defaults.factor * x


def by_function(x):
    return factor() * x


is_ready = False


def after_setting_up(x):
    global is_ready, handle
    if not is_ready:
        handle, is_ready = open(__file__, "rb"), True
    return 2 * x + handle.tell()
"""


@pytest.fixture
def settings(monkeypatch):
    Path("settings.py").write_text(SETTINGS)
    monkeypatch.syspath_prepend(Path.cwd())
    yield importlib.import_module("settings")
    del sys.modules["settings"]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("by_global", lambda module: setattr(module, "FACTOR", 3)),
        ("by_table", lambda module: module.TABLE.update(factor=3)),
        ("by_record", lambda module: setattr(module, "options", module.Options(3))),
        ("by_class", lambda module: setattr(module.Defaults, "factor", 3)),
        ("by_function", lambda module: setattr(module, "factor", lambda: 3)),
    ],
)
def test_a_change_to_another_module_is_judged(settings, case, name, change):
    change(settings)
    (finding,) = ulpgate.replay(lambda x: getattr(importlib.import_module("settings"), name)(x), case).findings
    assert finding.got == pytest.approx(1.5 * finding.wanted)


def test_a_worker_does_its_own_setting_up(settings, case):
    settings.after_setting_up(1)
    with settings.handle:
        on_one_case(lambda x: settings.after_setting_up(x), case)


def test_a_module_with_a_class_of_its_own_goes_by_name(settings, case):
    with Path("settings.py").open("a") as file:
        file.write("import sys, types\nsys.modules[__name__].__class__ = type('Own', (types.ModuleType,), {})\n")
    importlib.reload(settings)
    assert type(settings) is not types.ModuleType
    on_one_case(lambda x: settings.by_global(x), case)


def test_a_module_that_is_not_on_the_path_is_found_by_its_file(settings, case, monkeypatch):
    Path("elsewhere").mkdir()
    monkeypatch.setattr(settings, "__file__", str(Path("settings.py").rename("elsewhere/settings.py").absolute()))
    on_one_case(lambda x: settings.by_global(x), case)


def test_the_rounding_mode_is_the_users():
    upwards = {"x86_64": 0x800, "aarch64": 0x400000}[platform.machine()]

    def kernel(x):
        return 2 * x if np.float32(1) + np.float32(1e-30) > 1 else x

    with _float_mode.default_float_mode():
        ctypes.CDLL("libm.so.6").fesetround(upwards)
        report = quick(kernel, DOUBLE + "; require abs(x) <= 100")
    assert report.passed, str(report)


def test_flushing_subnormals_is_judged(torch):
    torch.set_flush_denormal(True)
    try:
        report = quick(lambda x: (x * 1).sqrt(), "y = sqrt(x)", arrays="torch")
    finally:
        torch.set_flush_denormal(False)
    assert report.status == "fail"
    assert 0 < abs(report.findings[0].inputs["x"]).max() < np.finfo(np.float32).tiny


ATTRIBUTES = {
    "cuda.matmul.allow_fp16_reduced_precision_reduction": (False, False),
    "cuda.matmul.allow_bf16_reduced_precision_reduction": (False, True),
    "cuda.matmul.allow_fp16_accumulation": True,
    "cudnn.enabled": False,
    "cudnn.benchmark": True,
    "cudnn.deterministic": True,
    "mkldnn.enabled": False,
    "mkldnn.deterministic": True,
    "opt_einsum.enabled": False,
}
TF32_FORMS = {
    "older": {"cuda.matmul.allow_tf32": True, "cudnn.allow_tf32": False},
    "newer": {
        "fp32_precision": "tf32",
        "cudnn.conv.fp32_precision": "ieee",
        "mkldnn.matmul.fp32_precision": "ieee",
        "mkldnn.conv.fp32_precision": "bf16",
        "mkldnn.rnn.fp32_precision": "bf16",
    },
    "mixed": {
        "cuda.matmul.allow_tf32": True,
        "mkldnn.matmul.fp32_precision": "bf16",
        "cudnn.rnn.fp32_precision": "ieee",
    },
}


def torch_state():
    """Whatever torch.backends shows or can be asked, found by looking, and what lies outside it."""
    import torch

    def shown(read, *arguments):
        try:
            return repr(read(*arguments))
        except (AttributeError, RuntimeError) as error:
            return type(error).__name__

    def is_switch(name):
        return name.startswith("_get_") and (hasattr(torch._C, f"_set{name[4:]}") or name.endswith("sdp_enabled"))

    state = {}
    for name in filter(is_switch, dir(torch._C)):
        with contextlib.suppress(TypeError):
            state[name] = shown(getattr(torch._C, name))
    del state["_get_thread_name"]
    for path in [*ATTRIBUTES, *(path for form in TF32_FORMS.values() for path in form), "cuda.matmul.fp32_precision"]:
        state[path] = shown(operator.attrgetter(path), torch.backends)
    state |= {name: shown(switch.read, torch) for name, switch in _switches.TORCH_SWITCHES.items()}
    state["product"] = shown(lambda: (torch.ones(2, 2) @ torch.ones(2, 2)).dtype)
    state["modes"] = shown(lambda: (torch.is_inference_mode_enabled(), torch.is_autocast_enabled("cuda")))
    return state


def kernel_that_wants(read):
    wanted = read()

    def kernel(x):
        assert {name: (value, wanted[name]) for name, value in read().items() if value != wanted[name]} == {}
        return 2 * x

    return kernel


def change_torch(torch, form):
    from torch.nn.attention import SDPBackend, sdpa_kernel

    for path, value in {**ATTRIBUTES, **TF32_FORMS[form]}.items():
        owner, _, name = f"backends.{path}".rpartition(".")
        setattr(operator.attrgetter(owner)(torch), name, value)
    torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
    torch.backends.cuda.preferred_blas_library("cublaslt")
    torch.backends.cuda.preferred_linalg_library("cusolver")
    torch.backends.mha.set_fastpath_enabled(False)
    torch.backends.nnpack.set_flags(False)
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.set_num_threads(3)
    if hasattr(torch.backends, "python_native"):
        torch.backends.python_native.disable_operations("bmm")
    if form == "older":
        torch.set_default_dtype(torch.float64)
    return [
        sdpa_kernel([SDPBackend.MATH, SDPBackend.CUDNN_ATTENTION], set_priority=True),
        *{
            "older": [torch.no_grad()],
            "newer": [torch.autocast("cpu", torch.float16), torch.autocast("cuda", torch.bfloat16)],
            "mixed": [torch.inference_mode()],
        }[form],
    ]


@pytest.mark.parametrize("form", TF32_FORMS)
def test_every_switch_of_torch_has_the_users_value(tensors, case, form):
    # In a process of its own, since some cannot be set back. With NumPy's arrays, the worker imports PyTorch late.
    script = f"""
import contextlib, sys, torch, ulpgate
sys.path[:0] = {list(map(str, Path(__file__).parents[:2]))!r}
from test_switches import *
before = torch_state()
with contextlib.ExitStack() as stack:
    for context in change_torch(torch, {form!r}):
        stack.enter_context(context)
    print(sum(value != before[name] for name, value in torch_state().items()))
    on_one_case(kernel_that_wants(torch_state), sys.argv[1], **{ {} if form == "older" else tensors })
"""
    assert int(run_script(script, case)) > 30


def test_the_default_device_and_other_modes_of_torch_are_entered(torch, tensors, case):
    class AddsTwice(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            return function(*arguments, **(keywords or {}), **({"alpha": 2} if function is torch.add else {}))

    def kernel(x):
        assert torch.empty(1).is_meta
        return torch.add(torch.zeros_like(x), x)

    with torch.device("meta"), AddsTwice():
        on_one_case(kernel, case, **tensors)


def test_the_compilers_configuration_is_the_users(torch, tensors, case):
    inductor, dynamo = (importlib.import_module(f"torch._{name}.config") for name in ("inductor", "dynamo"))

    def configuration():
        import torch._dynamo
        import torch._inductor.config

        return {
            "casts": torch._inductor.config.emulate_precision_casts,
            "unsafe": torch._inductor.config.cpp.enable_unsafe_math_opt_flag,
            "pass": torch._inductor.config.post_grad_custom_post_pass(None),
            "floats": torch._dynamo.config.specialize_float,
            "compiles": torch.compile(lambda: torch.compiler.is_compiling(), backend="eager")(),
        }

    changes = {"emulate_precision_casts": True, "cpp.enable_unsafe_math_opt_flag": True}
    with (
        inductor.patch({**changes, "post_grad_custom_post_pass": lambda graph: "mine"}),
        dynamo.patch(specialize_float=not dynamo.specialize_float),
        torch.compiler.set_stance("force_eager"),
    ):
        on_one_case(kernel_that_wants(configuration), case, **tensors)


def test_every_option_of_jax_has_the_users_value(case):
    jax = pytest.importorskip("jax")

    def options():
        return {name: repr(value) for name, value in jax.config.values.items() if name != "jax_default_device"}

    with jax.default_matmul_precision("bfloat16"), jax.disable_jit(), jax.numpy_dtype_promotion("strict"):
        on_one_case(kernel_that_wants(options), case, arrays="jax")
