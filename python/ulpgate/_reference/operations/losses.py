"""Losses. PyTorch builds the others out of operations that the table has."""

from typing import Any

from ulpgate._reference.arrays import Array, alias, kept, saved
from ulpgate._reference.operations.activations import softplus
from ulpgate._reference.operations.arithmetic import is_equal
from ulpgate._reference.operations.creation import arange
from ulpgate._reference.operations.indexing import gather, index
from ulpgate._reference.operations.layers import log_softmax
from ulpgate._reference.operations.layout import Size, reshape, select, unsqueeze
from ulpgate._reference.operations.reductions import mean, total
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.pointwise import call, where

NONE, MEAN, SUM = range(3)


def _reduced(losses: Array, reduction: int, count: Array | None = None) -> Array:
    if reduction == NONE:
        return losses
    if reduction == SUM:
        return total(kept(losses))
    return kept(total(kept(losses))) / count if count else mean(kept(losses))


class _Labels:
    """Classes by their numbers, of which one stands for a place that does not count."""

    def __init__(self, scores: Array, target: Array, weight: Array | None, ignore_index: Size) -> None:
        self.axis = min(scores.rank - 1, 1)
        self.counts = is_equal("!=", target, ignore_index)
        self.classes = where(self.counts, target, 0).named("label")
        self.weights = index(weight, [self.classes]) if weight else 1
        self.total_weight = kept(total(where(self.counts, self.weights, 0)).named("count"))

    def chosen(self, scores: Array) -> Array:
        return select(gather(scores, self.axis, unsqueeze(self.classes, self.axis)), self.axis, 0)


@row(Nature.COMPUTES, "nll_loss_nd nll_loss nll_loss2d")
def nll_loss(
    x: Array, target: Array, weight: Array | None = None, reduction: int = MEAN, ignore_index: Size = -100
) -> Array:
    labels = _Labels(x, target, weight, ignore_index)
    return _reduced(where(labels.counts, -labels.chosen(x) * labels.weights, 0), reduction, labels.total_weight)


@row(Nature.COMPUTES, "cross_entropy_loss")
def cross_entropy(
    x: Array,
    target: Array,
    weight: Array | None = None,
    reduction: int = MEAN,
    ignore_index: Size = -100,
    label_smoothing: float = 0,
) -> Array:
    axis = min(x.rank - 1, 1)
    classes, logs = x.shape[axis], kept(log_softmax(x, axis).named("log_softmax"))
    by_class: list[Size] = [classes, *[1] * (x.rank - axis - 1)]
    weighted = logs * reshape(weight, by_class) if weight else logs
    if target.kind == "float":
        shares = target * (1 - label_smoothing) + call("/", label_smoothing, classes) if label_smoothing else target
        return _reduced(-total(kept(weighted * shares), axis), reduction)
    labels = _Labels(x, target, weight, ignore_index)

    def gradient(g: Array) -> list[Array]:
        is_chosen = call("==", unsqueeze(labels.classes, axis), reshape(arange(classes), by_class))
        return [unsqueeze(g, axis) * (is_chosen - call("exp", saved(logs)))]

    losses = -alias(labels.chosen(logs), gradient, [x]) * labels.weights
    if label_smoothing:
        losses = (1 - label_smoothing) * losses - label_smoothing * kept(total(weighted, axis)) / classes
    return _reduced(where(labels.counts, losses, 0), reduction, labels.total_weight)


def _huber(a: Array, b: Array, reduction: int, delta: float, divisor: float) -> Array:
    distance = call("abs", a - b)
    linear = (distance - 0.5 * delta) * (delta / divisor if delta else 1)
    return _reduced(where(distance < delta, 0.5 * (a - b) ** 2 / divisor, linear) if delta else linear, reduction)


@row(Nature.COMPUTES, "binary_cross_entropy_with_logits")
def _with_logits(x: Array, target: Array, weight: Any = None, pos_weight: Any = None, reduction: int = MEAN) -> Array:
    scale = 1 if pos_weight is None else (pos_weight - 1) * target + 1
    losses = kept(kept(1 - target) * x) + kept(softplus(-x, 1, 100)) * scale
    return _reduced(losses if weight is None else losses * weight, reduction)


rows(
    Nature.COMPUTES,
    {
        "mse_loss": lambda a, b, reduction=MEAN: _reduced(kept(a - b) ** 2, reduction),
        "l1_loss": lambda a, b, reduction=MEAN: _reduced(call("abs", a - b), reduction),
        "smooth_l1_loss": lambda a, b, reduction=MEAN, beta=1: _huber(a, b, reduction, beta, beta),
        "huber_loss": lambda a, b, reduction=MEAN, delta=1: _huber(a, b, reduction, delta, 1),
    },
)
