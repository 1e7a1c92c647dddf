"""Matrix products, gemm and gemv."""

from functools import partial

import numpy as np

from . import parts
from .entries import each, scaled
from .parts import BF16, LONG, LONGER, bf16, f16, sequential, tf32, unrounded, when_long

# No running sum passes 2^15, so none overflows f16.
SMALL_MATMUL = """
in a[m, k], b[k, n]
out c[m, n]
require k <= 8192, abs(a) <= 2, abs(b) <= 2
c[i, j] = sum(p < k: a[i, p] * b[p, j])
"""

# For kernels that hold every product at once.
FEW_PRODUCTS = {"m": (0, 8), "n": (0, 8), "k": (0, 65536)}


def matmul(a, b, operand=unrounded):
    return operand(a) @ operand(b)


def term_by_term(a, b, add=sequential):
    return add(a[:, None, :] * b.T)


def in_steps(a, b, start=0, running=unrounded, most=16):
    total = np.zeros((len(a), b.shape[1]), a.dtype) + start
    # Each step passes over the whole result, so a large one takes fewer.
    for block in parts.blocks(len(b), most if total.size <= 2**16 else 4):
        total = running(total + a[:, block] @ b[block])
    return total


def split_k(a, b, add=parts.pairwise, most=8):
    """Up to `most` partial products, of 16 terms or more, which `add` then sums."""
    splits = max(1, min(most, 2**22 // max(1, len(a) * b.shape[1])))
    width = max(16, -(-len(b) // splits))
    partials = parts.folded(a, width).transpose(1, 0, 2) @ parts.folded(b.T, width).transpose(1, 2, 0)
    return add(partials.transpose(1, 2, 0))


def loses_last(a, b):
    return a[:, :-1] @ b[:-1]


def doubles_first(a, b):
    return a @ b + a[:, :1] * b[:1]


def in_last_tile(a, b, wrong):
    """Only the last tile of 16 columns is wrong, be it whole or not."""
    c = a @ b
    start = max(0, b.shape[1] - 1) // 16 * 16
    c[:, start:] = wrong(a, b[:, start:])
    return c


def store_bf16(values, dtype):
    return values.astype(BF16)


def store_f32(values, dtype):
    return values


def old_part(beta, old):
    return beta * old if beta else np.zeros_like(old)


def gemm(alpha, a, b, beta, c, product=matmul):
    return alpha * product(a, b) + old_part(beta, c)


def gemm_into_c(alpha, a, b, beta, c):
    return in_steps(a, alpha * b, old_part(beta, c))


def gemm_nt_with_alpha_in_a(alpha, a, b, beta, c):
    return (alpha * a) @ b.T + old_part(beta, c)


def gemv(alpha, a, x, beta, y, add=parts.library):
    return alpha * add(a * x) + old_part(beta, y)


def gemv_into_y(alpha, a, x, beta, y):
    return sequential(np.column_stack([old_part(beta, y), a * (alpha * x)]))


def gemv_t_into_y(alpha, a, x, beta, y):
    return in_steps((alpha * x)[None], a, old_part(beta, y), most=32)[0]


SOUND = [
    *each("matmul_{}_blas", "f32 f64 f16 bf16", matmul, "nn.matmul"),
    *each("matmul_{}_sequential", "f32", term_by_term, "nn.matmul", sizes=FEW_PRODUCTS),
    *each("matmul_{}_16_lanes", "f64", partial(term_by_term, add=parts.lanes(16)), "nn.matmul", sizes=FEW_PRODUCTS),
    *each("matmul_{}_blocked", "f32", in_steps, "nn.matmul"),
    *each("matmul_{}_split_k", "f32 bf16", split_k, "nn.matmul"),
    *each("matmul_{}_stated_tf32_rounded", "f32", partial(matmul, operand=tf32), "nn.matmul", operands="tf32"),
    *each(
        "matmul_{}_stated_tf32_truncated",
        "f32",
        partial(matmul, operand=parts.tf32_truncated),
        "nn.matmul",
        operands="tf32",
    ),
    *each("matmul_{}_stated_bf16_operands", "f32", partial(matmul, operand=bf16), "nn.matmul", operands="bf16"),
    *each(
        "matmul_{}_stated_f16_accumulator",
        "f16",
        partial(in_steps, running=f16, most=64),
        SMALL_MATMUL,
        accumulate="f16",
    ),
    *each("matmul_{}_into_f32", "bf16", matmul, "nn.matmul", store=store_f32, types={"c": "f32"}),
    *each("matmul_{}_into_bf16", "e4m3", matmul, "nn.matmul", store=store_bf16, types={"c": "bf16"}),
    *each("gemm_{}_blas", "f32 bf16", gemm, "blas.gemm"),
    *each("gemm_{}_into_c", "f32", gemm_into_c, "blas.gemm"),
    *each("gemm_nt_{}_alpha_in_a", "f64", gemm_nt_with_alpha_in_a, "blas.gemm_nt"),
    *each("gemv_{}_8_lanes", "f16", partial(gemv, add=parts.lanes(8)), "blas.gemv"),
    *each("gemv_{}_into_y", "f32", gemv_into_y, "blas.gemv"),
    *each("gemv_t_{}_into_y", "f64", gemv_t_into_y, "blas.gemv_t"),
]

WRONG = [
    *each("matmul_{}_high_when_long", "bf16", scaled(matmul, 1.002, LONGER), "nn.matmul"),
    *each("matmul_{}_high_when_long", "f32", scaled(matmul, 1 + 2e-5, LONGER), "nn.matmul"),
    *each("matmul_{}_low_when_long", "f64", scaled(matmul, 1 - 1e-13, LONGER), "nn.matmul"),
    *each("matmul_{}_low_when_long", "f16", scaled(matmul, 0.998, LONGER), "nn.matmul"),
    *each("matmul_{}_loses_last_when_long", "f32 bf16", when_long(loses_last, matmul), "nn.matmul"),
    *each("matmul_{}_doubles_first_when_long", "f16", when_long(doubles_first, matmul, LONGER), "nn.matmul"),
    *each("matmul_{}_tf32_when_long", "f32", when_long(partial(matmul, operand=tf32), matmul, LONGER), "nn.matmul"),
    *each("matmul_{}_bf16_stated_as_tf32", "f32", partial(matmul, operand=bf16), "nn.matmul", operands="tf32"),
    *each(
        "matmul_{}_stated_tf32_high_when_long",
        "f32",
        scaled(partial(matmul, operand=tf32), 1.005, LONG),
        "nn.matmul",
        operands="tf32",
    ),
    *each("matmul_{}_bf16_operands_when_long", "f16", when_long(partial(matmul, operand=bf16), matmul), "nn.matmul"),
    *each(
        "matmul_{}_bf16_accumulator_when_long",
        "bf16",
        when_long(partial(split_k, add=parts.accumulator(BF16), most=512), matmul, LONGER),
        "nn.matmul",
    ),
    *each(
        "matmul_{}_f16_accumulator_when_long",
        "f16",
        when_long(partial(split_k, add=parts.accumulator(np.float16), most=512), matmul, LONGER),
        SMALL_MATMUL,
    ),
    *each(
        "matmul_{}_11_bit_partials_when_long",
        "f32",
        when_long(partial(split_k, add=parts.narrow_partials(tf32, 1)), matmul, LONGER),
        "nn.matmul",
    ),
    *each(
        "matmul_{}_truncating_store_when_long",
        "bf16",
        when_long(lambda a, b: parts.bf16_truncated(a @ b), matmul, LONGER),
        "nn.matmul",
    ),
    *each(
        "matmul_{}_tf32_in_last_tile_when_long",
        "f32",
        when_long(partial(in_last_tile, wrong=partial(matmul, operand=tf32)), matmul),
        "nn.matmul",
    ),
    *each(
        "matmul_{}_last_tile_loses_last_when_long",
        "f16",
        when_long(partial(in_last_tile, wrong=loses_last), matmul),
        "nn.matmul",
    ),
    *each(
        "matmul_{}_into_bf16_high_when_long",
        "e4m3",
        scaled(matmul, 1.005, LONG),
        "nn.matmul",
        store=store_bf16,
        types={"c": "bf16"},
    ),
    *each(
        "gemm_{}_product_in_bf16_when_long",
        "f32",
        partial(gemm, product=when_long(lambda a, b: bf16(a @ b), matmul, LONGER)),
        "blas.gemm",
    ),
    *each(
        "gemv_{}_loses_last_when_long", "f32", partial(gemv, add=when_long(parts.loses_last, start=LONGER)), "blas.gemv"
    ),
]
