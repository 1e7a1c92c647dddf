"""Kernels that use PyTorch's operators or Triton's decorators reach the worker as they are."""

import subprocess
import threading
from pathlib import Path

import pytest

import ulpgate
from kernels import on_one_case, run_script


@pytest.fixture
def library(torch):
    """Makes libraries that last for one test."""
    made = []
    yield lambda *arguments: made.append(torch.library.Library(*arguments)) or made[-1]
    for one in reversed(made):
        one._destroy()


def test_torchs_own_operators_by_name_and_by_value(torch, tensors, case):
    aten, packet, overload = torch.ops.aten, torch.ops.aten.clone, torch.ops.aten.mul.Scalar

    def kernel(x):
        assert torch.backends.cudnn.enabled
        return overload(packet(aten.neg(torch.ops.aten.neg.default(x))), 2)

    on_one_case(kernel, case, **tensors)


def test_a_custom_operator_with_its_gradient_and_its_kernel_for_one_device(torch, tensors, case):
    @torch.library.custom_op("ulpgate_test::square", mutates_args=())
    def square(x: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    square.register_kernel(tensors["device"], lambda x: x * x)
    square.register_fake(lambda x: torch.empty_like(x))
    square.register_autograd(
        lambda context, dy: 2 * context.saved_tensors[0] * dy,
        setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
    )
    both = torch.compile(lambda x: (square(x) + torch.ops.ulpgate_test.square(x)).sum() / 2, backend="aot_eager")

    def gradient(x):
        x = x.clone().requires_grad_()
        return torch.autograd.grad(both(x), x)[0]

    on_one_case(gradient, case, **tensors)


def test_an_operator_of_a_library_with_its_gradient(torch, tensors, case, library):
    mine = library("ulpgate_library", "DEF")
    mine.define("power.of(Tensor x, int n=2) -> Tensor")
    mine.impl("power.of", lambda x, n=2: x**n, "CompositeExplicitAutograd")
    torch.library.register_fake("ulpgate_library::power.of", lambda x, n=2: torch.empty_like(x), lib=mine)
    torch.library.register_autograd(
        "ulpgate_library::power.of",
        lambda context, dy: (2 * context.saved_tensors[0] * dy, None),
        setup_context=lambda ctx, inputs, output: ctx.save_for_backward(inputs[0]),
        lib=mine,
    )
    power = torch.ops.ulpgate_library.power.of

    def gradient(x):
        assert power(x.to("meta")).is_meta
        x = x.clone().requires_grad_()
        return torch.autograd.grad(power(x).sum(), x)[0]

    on_one_case(gradient, case, **tensors)


@pytest.mark.filterwarnings("ignore:Warning only once")
def test_a_replacement_for_one_of_torchs_operators_is_what_is_judged(torch, tensors, case, library):
    library("aten", "IMPL").impl("sinh", lambda x: 2 * x, tensors["device"].upper())
    on_one_case(torch.sinh, case, **tensors)


@pytest.mark.filterwarnings("ignore:Warning only once")
def test_a_replacement_that_cannot_be_sent_is_refused_if_it_is_called(torch, tensors, case, library):
    lock = threading.Lock()
    library("aten", "IMPL").impl("sinh", lambda x: lock and x, tensors["device"].upper())
    with pytest.raises(ulpgate.UsageError, match="aten::sinh cannot be sent"):
        ulpgate.replay(torch.sinh, case, **tensors)
    on_one_case(lambda x: 2 * x, case, **tensors)


OPERATORS = """
import torch

library = torch.library.Library("mine", "DEF")
library.define("negate(Tensor x) -> Tensor")
library.impl("negate", lambda x: -x, "CPU")


@torch.library.custom_op("theirs::scale", mutates_args=())
def scale(x: torch.Tensor) -> torch.Tensor:
    return 3 * x
"""


@pytest.mark.parametrize("imports", ["ulpgate, torch, operators", "operators, torch, ulpgate"])
def test_a_script_names_the_operators_of_a_module(torch, case, imports):
    Path("operators.py").write_text(OPERATORS)
    script = f"""
import sys, {imports}
operators.scale.register_kernel("cpu", lambda x: -2 * x)
print(ulpgate.replay(lambda x: torch.ops.mine.negate(torch.ops.theirs.scale(x)), sys.argv[1], arrays="torch").status)
"""
    assert run_script(script, case) == "pass\n"


def test_what_a_script_registered_before_importing_ulpgate_is_refused(torch, case):
    script = f"""{OPERATORS}
replaced = torch.library.Library("aten", "IMPL")
replaced.impl("sinh", lambda x: 2 * x, "CPU")
import sys, ulpgate
for kernel in (torch.ops.mine.negate, torch.sinh):
    try:
        ulpgate.replay(kernel, sys.argv[1], arrays="torch")
    except ulpgate.UsageError as error:
        print(error)
"""
    undefined, replaced = run_script(script, case).splitlines()
    assert "cannot find the operator mine::negate" in undefined
    assert "Import ulpgate first" in replaced


def test_an_operator_from_a_shared_library(torch, case):
    # It returns its argument, and the few headers that this takes compile quickly.
    Path("same.cpp").write_text("""
        #include <torch/library.h>
        void same(const c10::OperatorHandle&, c10::Stack*) {}
        TORCH_LIBRARY(ulpgate_native, m) {
          m.def("same(Tensor(a) x) -> Tensor(a)");
          m.impl("same", torch::CppFunction::makeFromBoxedFunction<&same>());
        }""")
    top = Path(torch.__file__).parent
    options = ["-std=c++20", "-shared", "-fPIC", f"-I{top}/include", f"-L{top}/lib", "-lc10", "-ltorch_cpu"]
    subprocess.check_call(["c++", "same.cpp", "-o", "same.so", *options])
    torch.ops.load_library("same.so")
    on_one_case(lambda x: 2 * torch.ops.ulpgate_native.same(x), case, arrays="torch")


TRITON = """
import sys, torch, triton, ulpgate
import triton.language as tl
from triton.language import constexpr, float32

@triton.constexpr_function
def half(n):
    return n // 2

@triton.constexpr_function
def factor(block):
    return block // half(block)

@triton.autotune([triton.Config({"BLOCK": 64}), triton.Config({"BLOCK": 128})], key=[], reset_to_zero=["y"])
@triton.heuristics({"IS_EMPTY": lambda arguments: arguments["n"] == 0})
@triton.jit(do_not_specialize=["n"])
def double(x, y, n, IS_EMPTY: constexpr, BLOCK: constexpr):
    FACTOR: constexpr = factor(BLOCK)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i, mask=i < n).to(float32) * FACTOR, mask=i < n)

@torch.library.triton_op("mine::double", mutates_args=())
def operator(x: torch.Tensor) -> torch.Tensor:
    y = torch.empty_like(x)
    torch.library.wrap_triton(double)[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, y, len(x))
    return y

def launch(x):
    return torch.ops.mine.double(x)

def only_compile(x):
    signature = {"x": "*fp32", "y": "*fp32", "n": "i32", "IS_EMPTY": "constexpr", "BLOCK": "constexpr"}
    source = triton.compiler.ASTSource(double.fn.fn, signature, {"IS_EMPTY": False, "BLOCK": 64})
    compiled = triton.compile(source, triton.backends.compiler.GPUTarget("cuda", 90, 32))
    assert "2.000000e+00" in compiled.asm["ttir"] and double.fn.fn.do_not_specialize == ["n"]
    return 2 * x

kernel = launch if sys.argv[2] == "cuda" else only_compile
report = ulpgate.replay(kernel, sys.argv[1], arrays="torch", device=sys.argv[2])
print(report.status if report else report)
"""


def test_triton_functions_of_constants_under_a_tuner(tensors, case):
    if not hasattr(pytest.importorskip("triton"), "constexpr_function"):
        pytest.skip("this Triton has no constexpr_function")
    assert run_script(TRITON, case, tensors["device"]) == "pass\n"
