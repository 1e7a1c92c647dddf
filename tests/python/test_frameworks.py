"""Kernels in PyTorch, JAX and CuPy, on the GPU if they have one."""

import time

import pytest

import ulpgate
from kernels import DOUBLE, kinds, on_one_case, quick


def test_torch_softmax_passes_on_views(torch, tensors):
    ulpgate.assert_accurate(
        lambda x: torch.softmax(x, -1), "nn.softmax", format="bf16", effort="quick", strides=True, **tensors
    )


def test_torch_layer_norm_passes(torch, tensors):
    def layer_norm(x, weight, bias, eps):
        return torch.nn.functional.layer_norm(x, x.shape[1:], weight, bias, eps)

    ulpgate.assert_accurate(layer_norm, "nn.layer_norm", effort="quick", **tensors)


@pytest.mark.parametrize("format", ["f32", "bf16"])
def test_torch_attention_passes_only_with_its_own_mask(torch, tensors, format):
    def attention(q, k, v, is_causal=False):
        # The fused kernels take only batches of heads.
        heads = (array[None, None] for array in (q, k, v))
        return torch.nn.functional.scaled_dot_product_attention(*heads, is_causal=is_causal)[0, 0]

    ulpgate.assert_accurate(attention, "nn.attention", format=format, effort="quick", **tensors)
    causal = quick(lambda q, k, v: attention(q, k, v, is_causal=True), "nn.attention", format=format, **tensors)
    assert "accuracy" in kinds(causal)


def test_a_torch_failure_is_code_for_torch(torch, tensors):
    finding = quick(lambda x, out: torch.log(1 + x, out=out), "math.log1p", **tensors).findings[0]
    made = {"torch": torch}
    exec(finding.code, made)
    assert made["x"].device.type == tensors["device"]
    assert torch.log(1 + made["x"]).item() == finding.got


def test_torch_compile_never_falls_back_on_eager_code(torch, tensors):
    def right_only_if_compiled(x):
        return 2 * x if torch.compiler.is_compiling() else x

    report = quick(torch.compile(right_only_if_compiled, backend="eager", dynamic=False), DOUBLE, **tensors)
    assert report.passed, str(report)
    assert report.timing.compiling > 0


@pytest.mark.parametrize("dynamic", [True, False])
def test_torch_compile_keeps_its_options(torch, tensors, case, dynamic):
    def backend(graph, inputs):
        assert any(isinstance(value, torch.SymInt) for value in inputs) == dynamic
        return graph

    double = torch.compile(lambda x: 2 * x, backend=backend, dynamic=dynamic)
    on_one_case(lambda x: double(x.repeat(5))[: len(x)], case, **tensors)


def test_a_module_that_was_compiled_in_place_stays_so(torch, tensors, case):
    class RightOnlyIfCompiled(torch.nn.Module):
        def forward(self, x):
            return 2 * x if torch.compiler.is_compiling() else x

    module = RightOnlyIfCompiled()
    module.compile(backend="eager")
    on_one_case(module, case, **tensors)


def test_compiling_a_backward_graph_is_no_hang(torch, tensors, case):
    from torch._dynamo.backends.common import aot_autograd

    def at_once(graph, inputs):
        return torch._functorch.aot_autograd.make_boxed_func(graph)

    def slowly(graph, inputs):
        time.sleep(4)
        return at_once(graph, inputs)

    square = torch.compile(lambda x: (x * x).sum(), backend=aot_autograd(fw_compiler=at_once, bw_compiler=slowly))

    def gradient(x):
        x = x.clone().requires_grad_()
        return torch.autograd.grad(square(x), x)[0]

    assert on_one_case(gradient, case, timeout=3, **tensors).timing.compiling > 3


def test_jax():
    jax = pytest.importorskip("jax")
    arrays = {"arrays": "jax", "device": "cuda" if jax.default_backend() == "gpu" else "cpu"}
    report = ulpgate.assert_accurate(jax.jit(jax.nn.softmax), "nn.softmax", effort="quick", **arrays)
    assert report.timing.compiling > 0
    assert "accuracy" in kinds(quick(lambda x: jax.numpy.log(1 + x), "math.log1p", format="f64", **arrays))


def test_cupy():
    cupy = pytest.importorskip("cupy", reason="needs a GPU, and CuPy")
    double = cupy.RawKernel(
        """extern "C" __global__ void twice(const float* x, float* y, int n) {
             int i = blockIdx.x * blockDim.x + threadIdx.x;
             if (i < n) y[i] = 2 * x[i];
           }""",
        "twice",
    )

    def launch(x, out, count):
        double((count // 128 + 1,), (128,), (x, out, cupy.int32(count)))

    rule = {"arrays": "cupy", "sizes": {"n": (1, None)}, "flushes_subnormals": True}
    ulpgate.assert_accurate(lambda x, out: launch(x, out, len(x)), DOUBLE, effort="quick", **rule)
    assert kinds(quick(lambda x, out: launch(x, out, len(x) + 1), DOUBLE, **rule)) == {"out-of-bounds"}
