"""PyTorch, JAX and CuPy, where they are installed, on the GPU if they have one."""

import pytest
from kernels import DOUBLE, kinds, quick

import ulpgate


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def tensors(torch):
    return {"arrays": "torch", "device": "cuda" if torch.cuda.is_available() else "cpu"}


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


def test_torch_switches_reach_the_worker(torch, tensors):
    def kernel(x):
        assert torch.get_float32_matmul_precision() == "high"
        return 2 * x

    torch.set_float32_matmul_precision("high")
    try:
        assert quick(kernel, DOUBLE, **tensors).passed
    finally:
        torch.set_float32_matmul_precision("highest")


def test_torch_compile_never_falls_back_on_eager_code(torch, tensors):
    def right_only_if_compiled(x):
        return 2 * x if torch.compiler.is_compiling() else x

    report = quick(torch.compile(right_only_if_compiled, backend="eager", dynamic=False), DOUBLE, **tensors)
    assert report.passed, str(report)
    assert report.timing.compiling > 0


def test_jax():
    jax = pytest.importorskip("jax")
    arrays = {"arrays": "jax", "device": "cuda" if jax.default_backend() == "gpu" else "cpu"}
    report = ulpgate.assert_accurate(jax.jit(jax.nn.softmax), "nn.softmax", effort="quick", **arrays)
    assert report.timing.compiling > 0
    assert "accuracy" in kinds(quick(lambda x: jax.numpy.log(1 + x), "math.log1p", format="f64", **arrays))


def test_cupy():
    cupy = pytest.importorskip("cupy")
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
