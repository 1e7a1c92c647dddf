"""Real libraries, and Triton kernels with and without a planted fault. They need a GPU, Triton and Liger."""

from functools import partial

import torch
import triton
import triton.language as tl
from torch.nn import functional

from .entries import Entry

CUBE = {"m": 4096, "n": 4096, "k": 4096}
LONG = {"m": 128, "n": 128, "k": 65536}
ROW_SUM = "in x[rows, cols]; out y[rows]; y[i] = sum(j < cols: x[i, j])"
BYTE_PRODUCT = """
    in a[m, k]: e4m3, b[n, k]: e4m3
    out c[m, n]
    require m >= 1, n >= 16, k >= 16, n % 16 == 0, k % 16 == 0
    c[i, j] = sum(p < k: a[i, p] * b[j, p])"""
BATCHED_ATTENTION = """
    in q[b, h, n, d], k[b, h, n, d], v[b, h, n, d]
    out o[b, h, n, d]
    require 1 <= b <= 65535, 1 <= h <= 65535, n >= 2, d % 8 == 0, 8 <= d <= 128, abs(q) <= 100, abs(k) <= 100
    e[a < b, g < h, i < n, j < n] = exp(sum(p < d: q[a, g, i, p] * k[a, g, j, p]) / sqrt(d))
    z[a < b, g < h, i < n] = sum(j <= i: e[a, g, i, j])
    o[a, g, i, p] = sum(j <= i: e[a, g, i, j] / z[a, g, i] * v[a, g, j, p])"""


def entry(name, kernel, formula, **keywords):
    return Entry(name, kernel, formula, {"arrays": "torch", "device": "cuda", **keywords})


def cublas(a, b, *, tf32=False, f16_sums=False):
    switches = torch.backends.cuda.matmul
    switches.allow_tf32, switches.allow_fp16_accumulation = tf32, f16_sums
    switches.allow_fp16_reduced_precision_reduction = switches.allow_bf16_reduced_precision_reduction = False
    return a @ b


def through_bf16(a, b):
    return cublas(a.bfloat16().float(), b.bfloat16().float())


def byte_product(a, b, *, fast):
    one = torch.ones((), device=a.device)
    return torch._scaled_mm(a, b.t(), one, one, out_dtype=torch.bfloat16, use_fast_accum=fast)


def fused_attention(q, k, v, *, backend):
    from torch.nn.attention import SDPBackend, sdpa_kernel

    with sdpa_kernel(getattr(SDPBackend, backend)):
        return functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def one_head(q, k, v, *, backend):
    return fused_attention(q[None, None], k[None, None], v[None, None], backend=backend)[0, 0]


def liger_rms_norm(x, weight, eps):
    from liger_kernel.ops.rms_norm import LigerRMSNormFunction

    return LigerRMSNormFunction.apply(x, weight, float(eps))


def liger_swiglu(a, b):
    from liger_kernel.ops.swiglu import LigerSiLUMulFunction

    return LigerSiLUMulFunction.apply(a, b)


@triton.jit(do_not_specialize=["m", "n", "k"])
def _product(a, b, c, m, n, k, clears: tl.constexpr, precision: tl.constexpr):
    m, n, k = m.to(tl.int64), n.to(tl.int64), k.to(tl.int64)
    total = tl.zeros((64, 64), tl.float32)
    across = tl.cdiv(n, 64)
    for tile in range(tl.program_id(0), tl.cdiv(m, 64) * across, tl.num_programs(0)):
        i = (tile // across * 64 + tl.arange(0, 64))[:, None]
        j = (tile % across * 64 + tl.arange(0, 64))[None, :]
        if clears:
            total = tl.zeros((64, 64), tl.float32)
        for first in range(0, k, 32):
            p = first + tl.arange(0, 32)
            left = tl.load(a + i * k + p[None, :], (i < m) & (p[None, :] < k), 0.0)
            right = tl.load(b + p[:, None] * n + j, (p[:, None] < k) & (j < n), 0.0)
            total = tl.dot(left, right, total, input_precision=precision)
        tl.store(c + i * n + j, total, (i < m) & (j < n))


def product(precision, clears=True):
    def kernel(a, b, out):
        if out.numel():
            _product[(2112,)](a, b, out, *out.shape, len(b), clears, precision)

    return kernel


@triton.jit(do_not_specialize=["cols"])
def _row_sum(x, y, cols, is_wide: tl.constexpr):
    row = tl.program_id(0)
    if is_wide:
        row = row.to(tl.int64)
    total = tl.zeros((1024,), tl.float32)
    for first in range(0, cols, 1024):
        j = first + tl.arange(0, 1024)
        total += tl.load(x + row * cols + j, j < cols, 0.0)
    tl.store(y + row, tl.sum(total))


def row_sum(is_wide):
    def kernel(x, out):
        if len(x):
            _row_sum[(len(x),)](x, out, x.shape[1], is_wide)

    return kernel


@triton.jit(do_not_specialize=["n"])
def _attention(q, k, v, o, n, window: tl.constexpr):
    i = (tl.program_id(0) * 64 + tl.arange(0, 64))[:, None]
    c = tl.arange(0, 64)[None, :]
    queries = tl.load(q + i * 64 + c, i < n, 0.0)
    top = tl.full((64,), -1e30, tl.float32)
    total = tl.zeros((64,), tl.float32)
    mixed = tl.zeros((64, 64), tl.float32)
    for first in range(0, tl.minimum(n, (tl.program_id(0) + 1) * 64), 64):
        j = first + tl.arange(0, 64)
        keys = tl.load(k + j[:, None] * 64 + c, j[:, None] < n, 0.0)
        values = tl.load(v + j[:, None] * 64 + c, j[:, None] < n, 0.0)
        is_seen = (j[None, :] <= i) & (i - j[None, :] < window)
        scores = tl.where(is_seen, tl.dot(queries, tl.trans(keys)) * 0.125, -1e30)
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights = tl.where(is_seen, tl.exp(scores - new_top[:, None]), 0.0)
        fade = tl.exp(top - new_top)
        total = total * fade + tl.sum(weights, 1)
        mixed = mixed * fade[:, None] + tl.dot(weights.to(values.dtype), values)
        top = new_top
    tl.store(o + i * 64 + c, (mixed / total[:, None]).to(o.dtype.element_ty), i < n)


def attention(window):
    def kernel(q, k, v, out):
        if len(q):
            _attention[(triton.cdiv(len(q), 64),)](q, k, v, out, len(q), window)

    return kernel


HEAD_OF_64 = {"format": "bf16", "sizes": {"d": 64}}
SOUND = [
    *(entry(f"cublas_{name}", cublas, "nn.matmul", format=name, at=[CUBE, LONG]) for name in ("f32", "f16", "bf16")),
    entry("cublas_tf32", partial(cublas, tf32=True), "nn.matmul", operands="tf32", at=LONG),
    entry("cublas_e4m3", partial(byte_product, fast=False), BYTE_PRODUCT, format="bf16", at=LONG),
    entry(
        "cublas_e4m3_fast",
        partial(byte_product, fast=True),
        BYTE_PRODUCT,
        format="bf16",
        accumulate="tensor-fp8-fast",
        at=LONG,
    ),
    entry("triton_dot_tf32", product("tf32"), "nn.matmul", operands="tf32", at=LONG),
    entry("triton_dot_f16", product("tf32"), "nn.matmul", format="f16", at=LONG),
    entry("triton_dot_f32", product("ieee"), "nn.matmul"),
    entry(
        "batched_flash",
        partial(fused_attention, backend="FLASH_ATTENTION"),
        BATCHED_ATTENTION,
        format="bf16",
        at={"b": 4, "h": 32, "n": 8192, "d": 128},
    ),
    *(
        entry(
            f"{backend.lower()}_{name}",
            partial(one_head, backend=backend),
            "nn.causal_attention",
            format=name,
            sizes={"n": (2, None), "d": 64},
            **more,
        )
        for backend, more in (("FLASH_ATTENTION", {}), ("EFFICIENT_ATTENTION", {}), ("CUDNN_ATTENTION", {"shapes": 32}))
        for name in ("bf16", "f16")
    ),
    entry(
        "cross_entropy_of_a_vocabulary",
        lambda x, label: functional.cross_entropy(x, label, reduction="none"),
        "nn.cross_entropy",
        at={"rows": 17000, "cols": 128256},
    ),
    entry(
        "liger_rms_norm", liger_rms_norm, "nn.rms_norm", format="bf16", sizes={"rows": (1, None), "cols": (1, 65536)}
    ),
    entry("liger_swiglu", liger_swiglu, "nn.swiglu", format="bf16", sizes={"rows": (1, None), "cols": (1, 65536)}),
    entry("triton_row_sum", row_sum(True), ROW_SUM),
    entry("triton_attention", attention(2**30), "nn.causal_attention", **HEAD_OF_64),
]
WRONG = [
    entry("cublas_tf32_stated_as_f32", partial(cublas, tf32=True), "nn.matmul"),
    entry("cublas_bf16_stated_as_tf32", through_bf16, "nn.matmul", operands="tf32"),
    entry("cublas_f16_sums_stated_as_f32", partial(cublas, f16_sums=True), "nn.matmul", format="f16", accumulate="f32"),
    entry(
        "cublas_e4m3_fast_stated_as_promoted",
        partial(byte_product, fast=True),
        BYTE_PRODUCT,
        format="bf16",
        accumulate="tensor-fp8",
    ),
    entry("triton_dot_keeps_its_last_tile", product("ieee", clears=False), "nn.matmul"),
    entry("triton_row_sum_with_narrow_offsets", row_sum(False), ROW_SUM),
    entry("triton_attention_with_a_window", attention(4096), "nn.causal_attention", **HEAD_OF_64),
]
