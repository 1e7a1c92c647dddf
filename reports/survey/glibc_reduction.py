"""Tests one explanation of the large errors of glibc's `sin`: that its `__branred` uses too few digits of 2/π.

That function splits x in two, and multiplies each half by six digits of 24 bits, which start at a place that suits the
half's exponent. Here that product is made exactly, so the dropped digits are the only source of error.
"""

import math
from typing import Any

import mpmath

from survey.exact import ulps_between

# Each is very close to a multiple of π.
HARD_INPUTS = (-2.4189825415928567e23, 1.2853022199154463e174)
DIGIT_BITS = 24
# Enough for the largest double times 2/π, with 200 bits after the point.
BITS = 1300


def sin_with(digits: int, x: float) -> Any:
    scaled = math.ldexp(x, -600)
    split = scaled * (2**27 + 1)
    high = split - (split - scaled)
    with mpmath.workprec(BITS):
        quarter_turns = 0
        for half in (high, scaled - high):
            biased_exponent = math.frexp(half)[1] + 1022
            unit = mpmath.ldexp(1, -DIGIT_BITS * (max(0, (biased_exponent - 450) // DIGIT_BITS) + digits))
            quarter_turns += mpmath.ldexp(half, 600) * mpmath.floor(2 / mpmath.pi / unit) * unit
        return mpmath.sinpi(quarter_turns / 2)


def explanation() -> str:
    """Empty unless six digits give this glibc's results, and seven give the right ones."""
    errors = []
    for x in HARD_INPUTS:
        exact = mpmath.sin(x)
        if (
            ulps_between(math.sin(x), sin_with(6, x), "f64") > 1
            or ulps_between(float(sin_with(7, x)), exact, "f64") > 1
        ):
            return ""
        errors.append(f"{ulps_between(math.sin(x), exact, 'f64'):,.0f} ulps at {x!r}")
    return (
        f"`sin` is off by {' and by '.join(errors)}. Its reduction multiplies x by only six 24-bit digits of 2/π. Exact "
        "arithmetic with those six digits gives glibc's results there to within an ulp, and with seven it gives the "
        "right ones."
    )
