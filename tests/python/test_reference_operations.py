"""Each traced operation, and its gradient, has the framework's values on a call of other sizes than the example's."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

import ulpgate

torch = pytest.importorskip("torch")
F = torch.nn.functional

# A letter is a size, with its value in the example and in the call. "n<c" holds integers below c.
SIZES = {"a": (3, 2), "b": (4, 5), "c": (12, 18), "d": (7, 9), "e": (8, 6), "n": (5, 7)}


def written_in_place(x, y):
    z = x.clone()
    z[:, 1:] += y[:, :-1]
    z[0] = 3
    z.T[-1].mul_(2)
    return z


def rope(x, cos, sin):
    low, high = x.chunk(2, -1)
    return x * cos + torch.cat((-high, low), -1) * sin


def heads(x, w):
    rows, width = x.shape
    q, k, v = (x @ w).view(rows, 3, 2, -1).permute(1, 2, 0, 3)
    mask = torch.ones(rows, rows, dtype=torch.bool).tril()
    scores = (q @ k.mT / math.sqrt(width)).masked_fill(~mask, -math.inf)
    return (scores.softmax(-1) @ v).transpose(0, 1).reshape(len(x), -1)


def own_gradient(x, g):
    x = x.detach().requires_grad_()
    return torch.autograd.grad((x.tanh() * x.sum()).cumsum(1), x, g)


def picked_off(x, labels):
    p = x.softmax(1).clone()
    p[torch.arange(x.shape[0]), labels] -= 1
    return p


def changed_unseen(x):
    y = 2 * x
    with torch.no_grad():
        y[0] *= 3
    return y * x


def added_to_aliases(x):
    y = x + 1
    same, copy, first = y.astype(y.dtype, copy=False), np.array(y), y[0, 0]
    same += 1
    copy += 2
    first += 4
    return y, copy, first


TORCH = {
    "activations": (lambda x: [f(x) for f in (F.gelu, F.silu, F.mish, F.elu, F.selu, F.softplus, F.logsigmoid)], "a d"),
    "kinks": (lambda x: [f(x) for f in (F.relu, F.leaky_relu, F.hardswish, F.hardtanh, F.softshrink, abs)], "a d"),
    "functions": (lambda x, y: (x.atan2(y), x.erf() * y.exp().sqrt(), (1 + x * x).rsqrt().log() ** 3), "a d, a d"),
    "choices": (lambda x, y: (torch.where(x > y, x, 2 * y), x.clamp(-1, 0.5), x.max(y), x % 0.3, x.round()), "a d, d"),
    "moments": (lambda x: (x.var(1), x.std((0, 2), correction=0), x.mean(), x.norm(dim=1), x.logsumexp(-1)), "a b d"),
    "extremes": (lambda x: (x.amax((0, 2)), *x.min(1), x.argmax(), x.prod(0), x.cumsum(1), (x > 0).any(1)), "a b d"),
    "ranks": (lambda x: (*x.topk(2), x.sort(0).values, x.median(1).values), "b d"),
    "views": (
        lambda x: (x[1:, ::2, None].flip(0), x.permute(2, 0, 1).reshape(-1, 2), x.roll(2, 1), x[-1].tril(1)),
        "a b e",
    ),
    "repeats": (lambda x: (x.repeat(2, 1), x.repeat_interleave(3, 1), x.expand(2, -1, -1), x.diagonal()), "b d"),
    "joins": (lambda x, y: (torch.cat((x, y, x), 1), torch.stack(x.chunk(2, 1)), x.unfold(1, 3, 2)), "a e, a d"),
    "paddings": (
        lambda x: [F.pad(x, (1, 2), mode) for mode in ("constant", "reflect", "replicate", "circular")],
        "a b d",
    ),
    "products": (lambda x, w, v: (x @ w, F.linear(x, w.T, v), torch.einsum("abd,de,e->ba", x, w, v)), "a b d, d e, e"),
    "merged_rows": (lambda x, w: F.silu(x.flatten(0, 1) @ w).view(*x.shape[:2], -1), "a b d, d e"),
    "convolution": (lambda x, w, v: F.conv2d(x, w, v, (2, 1), (1, 2), (1, 2)), "a b d e, n b 3 2, n"),
    "grouped": (lambda x, w: F.conv1d(x, w, padding="same", groups=3), "a 6 d, c 2 3"),
    "depthwise": (lambda x, w: F.conv1d(x, w, padding=3, groups=x.shape[1])[..., : x.shape[2]], "a b d, b 1 4"),
    "transposed": (lambda x, w: F.conv_transpose2d(x, w, None, (2, 3), 1, (1, 0), 2, (1, 2)), "a 4 d e, 4 n 3 2"),
    "max_pool": (lambda x: (F.max_pool2d(x, 3, 2, 1, ceil_mode=True), F.max_pool1d(x[0], 2, dilation=2)), "a b d e"),
    "average_pool": (lambda x: [F.avg_pool2d(x, 3, 2, 1, True, counts) for counts in (True, False)], "a b d e"),
    "adaptive_pool": (lambda x: (F.adaptive_avg_pool2d(x, (3, 2)), F.adaptive_avg_pool2d(x, 1)), "a b d e"),
    "norms": (
        lambda x, w, v: (F.layer_norm(x, w.shape, w, v), F.rms_norm(x, w.shape, w), F.normalize(x)),
        "a b d, d, d",
    ),
    "channel_norms": (
        lambda x, w: (F.group_norm(x, 3, w), F.batch_norm(x, None, None, w, training=True), F.instance_norm(x)),
        "a c d, c",
    ),
    "attention": (
        lambda q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True),
        "a 4 n d, a 2 n d, a 2 n e",
    ),
    "heads": (heads, "n d, d c"),
    "rope": (rope, "a n e, n e, n e"),
    "cross_entropy": (
        lambda x, t: (F.cross_entropy(x, t), F.cross_entropy(x, t, x[0].detach().exp(), None, 1, None, "none", 0.1)),
        "n d, n<d",
    ),
    "losses": (
        lambda x, y: (F.mse_loss(x, y), F.smooth_l1_loss(x, y), F.binary_cross_entropy_with_logits(x, y.sigmoid())),
        "n d, n d",
    ),
    "composed_losses": (
        lambda x, y: (F.kl_div(x, y.softmax(1), reduction="batchmean"), F.triplet_margin_loss(x, y, -y)),
        "n d, n d",
    ),
    "gathers": (lambda x, t: (x[t], F.embedding(t, x), x.gather(0, t[:, None]), x.T.index_select(1, t)), "d e, n<d"),
    "scatters": (lambda x, y, t: (x.index_add(0, t, y), F.one_hot(t, x.shape[0]) * y[:, :1]), "d e, n e, n<d"),
    "in_place": (written_in_place, "a d, a d"),
    "picked_off": (picked_off, "n d, n<d"),
    "changed_unseen": (changed_unseen, "a d"),
    "places": (lambda x: (x.argmax(keepdim=True), *F.adaptive_max_pool2d(x, 1, return_indices=True)), "a d e"),
    "whole_numbers": (lambda x, t: (x * (t - 6).fmod(4), 50 // (t + 1) * t & 7, (t.byte() - 9) * 3), "n, n<c"),
    "bits": (lambda x, t: x * ((t[:, None] >> torch.tensor([0, 2])) & 3).sum(1), "n, n<c"),
}
NUMPY = {
    "functions": (lambda x, y: (np.arctan2(x, y) + np.exp(-np.abs(x)), np.clip(x, -1, 1), np.maximum(x, 0)), "a d, d"),
    "reductions": (lambda x: (x.sum(1), x.var(0, ddof=1), x.max(), np.cumsum(x), np.linalg.norm(x, axis=1)), "b d"),
    "ranks": (lambda x: (np.median(x, axis=1), np.sort(x, 0), x.argmin(1)), "b d"),
    "products": (lambda x, y: (x @ y / np.sqrt(len(y)), np.dot(x, y), np.einsum("ij,jk->k", x, y)), "a d, d e"),
    "views": (lambda x: (x[::-1, 1:-1].T.reshape(-1), np.pad(x, 1, "edge"), np.diff(x), np.tile(x[0], 2)), "b d"),
    "masks": (lambda x: np.where(np.tri(*x.shape, dtype=bool), x, np.arange(x.shape[1], dtype=x.dtype)), "b d"),
    "aliases": (added_to_aliases, "a d"),
    "truth": (lambda x, t: (np.where(t - 3, x[:, 0], 0), (x > 0) @ (x.T > 1)), "n d, n<d"),
    "from_the_end": (lambda x: x[np.arange(len(x)) - 1], "n d"),
    "indices": (lambda x, t: (x[np.arange(len(t)), t], np.take(x, t, 1)), "n d, n<d"),
}


def arguments_for(shapes, which):
    random, arrays = np.random.default_rng(which), []
    for shape in shapes.split(", "):
        *extents, end = (int(SIZES.get(word, (word, word))[which]) for word in re.split("[ <]", shape))
        is_index = "<" in shape
        arrays.append(random.integers(0, end, extents) if is_index else random.standard_normal((*extents, end), "f"))
    return arrays


def flattened(results):
    return list(results) if isinstance(results, tuple | list) else [results]


def verdict_on(formula, inputs, outputs):
    """The gate's, on one call whose outputs are at hand, so that no worker need import PyTorch."""
    Path("call").mkdir(exist_ok=True)
    for name, array in zip(re.findall(r"^in (\w+)", formula, re.MULTILINE), inputs, strict=True):
        np.save(f"call/{name}.npy", array)
    types = re.findall(r"^out .*: (\w+)", formula, re.MULTILINE)
    outputs = tuple(
        np.asarray(one, {"f32": "f4", "i64": "i8", "u8": "u1"}[name]) for one, name in zip(outputs, types, strict=True)
    )
    return ulpgate.verify(lambda *_: outputs, formula, inputs="call", threads=1)


def judged_in_torch(function, shapes, backward=True):
    formula = ulpgate.formula_of(
        function, like=list(map(torch.from_numpy, arguments_for(shapes, 0))), backward=backward
    )
    inputs = arguments_for(shapes, 1)
    wide = [x.double().requires_grad_() if x.is_floating_point() else x for x in map(torch.from_numpy, inputs)]
    outputs = flattened(function(*wide))
    floating = [y for y in outputs if y.is_floating_point() and backward]
    seeds = [torch.randn(y.shape, generator=torch.Generator().manual_seed(1)) for y in floating]
    if backward:
        outputs += torch.autograd.grad(
            floating, [x for x in wide if x.requires_grad], [seed.double() for seed in seeds]
        )
    return verdict_on(
        formula, inputs + [seed.numpy() for seed in seeds], [y.detach().numpy() for y in outputs]
    ), formula


@pytest.mark.parametrize("name", TORCH)
def test_pytorch(name):
    report, formula = judged_in_torch(*TORCH[name])
    assert report.passed, f"{report}\n{formula}"


def test_a_reference_may_take_gradients_itself():
    report, formula = judged_in_torch(own_gradient, "a d, a d", backward=False)
    assert report.passed, f"{report}\n{formula}"


@pytest.mark.parametrize("name", NUMPY)
def test_numpy(name):
    function, shapes = NUMPY[name]
    formula, inputs = ulpgate.formula_of(function, like=arguments_for(shapes, 0)), arguments_for(shapes, 1)
    report = verdict_on(formula, inputs, flattened(function(*inputs)))
    assert report.passed, f"{report}\n{formula}"


def test_a_wrong_output_would_be_seen():
    inputs = arguments_for("a d", 1)
    formula = ulpgate.formula_of(lambda x: x.sum(1), like=inputs)
    assert verdict_on(formula, inputs, [inputs[0].sum(1) + 0.001]).status == "fail"
