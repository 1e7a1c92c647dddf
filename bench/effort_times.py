"""Times the gate's own share of a sweep, which each effort promises to keep within 10 s and 60 s on two cores.

    python bench/effort_times.py EFFORT [PATTERN]

Each kernel computes in float64 with NumPy. The share is the time by the clock, less what the kernel took of it.
"""

import re
import resource
import sys

import numpy as np

import ulpgate


def log_total(x):
    top = np.nan_to_num(x.max(1, keepdims=True), neginf=0)
    return top + np.log(np.exp(x - top).sum(1, keepdims=True))


def weights(q, k, is_causal=False):
    scores = q @ k.T / np.sqrt(q.shape[1])
    if is_causal:
        scores[~np.tri(len(q), dtype=bool)] = -np.inf
    return np.exp(scores - log_total(scores)) if len(q) else scores


def centred(x):
    return x - x.mean(-1, keepdims=True)


def over_rms(x, eps):
    return x / np.sqrt(np.mean(x * x, 1, keepdims=True) + eps)


def rope(x, cos, sin):
    first, second = np.split(x, 2, axis=1)
    return np.hstack([first * cos - second * sin, second * cos + first * sin])


def segment_sum(x, start):
    return np.add.reduceat(np.append(x, 0), start)[:-1] * (np.diff(start) > 0)


def pool(x):
    planes, height, width = x.shape
    return x[:, : height // 2 * 2, : width // 2 * 2].reshape(planes, height // 2, 2, width // 2, 2).mean((2, 4))


def decaying_sum(decay, x):
    span = 1
    while span < x.shape[1]:
        x[:, span:] += decay[:, span:] * x[:, :-span]
        decay[:, span:] = decay[:, span:] * decay[:, :-span]
        span *= 2
    return x


def value_gradient(q, k, g):
    return weights(q, k).T @ g


BUILT_IN = {
    "nn.softmax": lambda x: np.exp(x - log_total(x)),
    "nn.log_softmax": lambda x: (x := x - x.max(1, keepdims=True)) - log_total(x),
    "nn.logsumexp": lambda x: log_total(x)[:, 0],
    "nn.cross_entropy": lambda x, label: log_total(x)[:, 0] - x[np.arange(len(x)), label],
    "nn.layer_norm": lambda x, weight, bias, eps: over_rms(centred(x), eps) * weight + bias,
    "nn.rms_norm": lambda x, weight, eps: over_rms(x, eps) * weight,
    "nn.swiglu": lambda a, b: a / (1 + np.exp(-a)) * b,
    "nn.gelu_tanh": lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))),
    "nn.rope": rope,
    "nn.matmul": np.matmul,
    "nn.attention": lambda q, k, v: weights(q, k) @ v,
    "nn.causal_attention": lambda q, k, v: weights(q, k, True) @ v,
    "array.sum": np.sum,
    "array.mean": np.mean,
    "array.variance": np.var,
    "array.norm": np.linalg.norm,
    "array.max": np.max,
    "array.cumsum": np.cumsum,
    "array.segment_sum": segment_sum,
    "array.stencil": lambda x: np.diff(np.pad(x, 1), 2),
}
OTHERS = {
    "pooling": (
        pool,
        """in x[c, h, w]; out y[c, h // 2, w // 2]
           y[p, i, j] = sum(a < 2, b < 2: x[p, 2 * i + a, 2 * j + b]) / 4""",
    ),
    "decaying sum": (
        decaying_sum,
        """in decay[m, n], x[m, n]; out y[m, n]; require 0 <= decay <= 1
           y[i, j] = sum(p <= j: prod(p < q <= j: decay[i, q]) * x[i, p])""",
    ),
    "value gradient": (
        value_gradient,
        """in q[m, d], k[n, d], g[m, d]; out dv[n, d]; require n >= 1, d >= 1, abs(q) <= 16, abs(k) <= 16
           e[i < m, j < n] = exp(sum(p < d: q[i, p] * k[j, p]) / sqrt(d)); z[i < m] = sum(j < n: e[i, j])
           dv[j, p] = sum(i < m: e[i, j] / z[i] * g[i, p])""",
    ),
    "batched product": (
        np.matmul,
        "in a[s, m, k], b[s, k, n]; out c[s, m, n]; c[t, i, j] = sum(p < k: a[t, i, p] * b[t, p, j])",
    ),
    "wide fixed rows": (
        centred,
        "in x[m, 8192]; out y[m, 8192]; y[i, j] = x[i, j] - sum(p < 8192: x[i, p]) / 8192",
    ),
}


def in_float64(function):
    def kernel(*inputs):
        with np.errstate(all="ignore"):
            wide = (np.float64(one) if np.asarray(one).dtype.kind == "f" else one for one in inputs)
            return np.asarray(function(*wide), np.float32)

    return kernel


def main() -> None:
    rows = {name: (function, name) for name, function in BUILT_IN.items()} | OTHERS
    for name, (function, formula) in rows.items():
        if not re.search(sys.argv[2] if len(sys.argv) > 2 else "", name):
            continue
        report = ulpgate.verify(in_float64(function), formula, effort=sys.argv[1], threads=2)
        timing = report.timing
        share = timing.total - timing.kernel / timing.workers
        memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        print(f"{name:<22}{share:6.1f} s of {timing.total:6.1f} s {memory:6} MB so far  {report.status}", flush=True)


if __name__ == "__main__":
    main()
