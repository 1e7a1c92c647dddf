"""Describes an example's values by their quantiles, which the sweep's realistic region then follows."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

DEVIATIONS = np.arange(-4.0, 5.0)
SHARES = np.array([NormalDist().cdf(deviation) for deviation in DEVIATIONS])
# Where a sample's quantiles are steady enough to tell its distribution by.
INNER = slice(2, 7)


def _snapped(value: float, unit: float) -> float:
    return round(value / unit) * unit


def quantiles_of(values: np.ndarray[Any, Any], is_whole: bool) -> list[float]:
    """Empty if the Gaussian region serves as well.

    Values from a normal or a uniform distribution give round figures, so that another draw gives the same formula.
    """
    values = values[np.isfinite(values)]
    if values.size == 0 or values.min() == values.max():
        return []
    quantiles = np.quantile(values, SHARES)
    scale = float(np.abs(values).max())
    deviation = float((values / scale).std()) * scale
    if is_whole:
        return [round(quantile) for quantile in quantiles]
    slack = deviation * (0.1 + 6 / math.sqrt(values.size))
    is_mixed = values.min() < 0 < values.max()
    if is_mixed and 0.5 < deviation < 2 and np.abs(quantiles - DEVIATIONS)[INNER].max() <= slack:
        return []
    unit = 2.0 ** round(math.log2(deviation))
    spread = 2 ** (round(2 * math.log2(deviation)) / 2)
    normal = _snapped(float(np.median(values)), unit / 2) + spread * DEVIATIONS
    low, high = (_snapped(float(end), unit / 4) for end in (values.min(), values.max()))
    exact = {
        "normal": values.mean() + deviation * DEVIATIONS,
        "uniform": values.min() + (values.max() - values.min()) * SHARES,
    }
    distances = {name: np.abs(fitted - quantiles)[INNER].max() for name, fitted in exact.items()}
    nearest = min(distances, key=lambda name: distances[name])
    fitted = normal if nearest == "normal" else low + (high - low) * SHARES
    keeps_signs = is_mixed or (fitted[0] >= 0 if values.min() >= 0 else fitted[-1] <= 0)
    if distances[nearest] <= slack and keeps_signs:
        quantiles = fitted
    digits = 3 + max(math.ceil(math.log10(scale / deviation)), 0)
    return [float(f"{quantile:.{digits}g}") for quantile in quantiles]
