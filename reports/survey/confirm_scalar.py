"""Confirms a finding in a function of numbers, by mpmath's value at the same input."""

import math
import re
from pathlib import Path
from typing import Any

import ulpgate
from survey.entry import Entry, Formula, Miss, UnconfirmedError
from survey.exact import function_of, real_value, ulps_between

MOST_SHOWN_INPUTS = 4
FAR_WORSE = 100
ONE_VALUE = re.compile(r"\w+(?:\[(\d+)\])?: got ([-+.\w]+), wanted ([-+.\w]+)")


def _exact(entry: Entry, inputs: tuple[float, ...]) -> Any:
    formula = entry.formula
    return real_value(formula.exact if isinstance(formula, Formula) else function_of(str(formula)), inputs)


def confirm(entry: Entry, finding: Any, out: Path) -> Miss:
    told = ONE_VALUE.match(finding["detail"])
    if not told:
        raise UnconfirmedError(finding["detail"])
    arrays = [array.ravel().tolist() for array in ulpgate.load_case(out / finding["case"]).inputs.values()]
    is_reduction = entry.formula == "blas.nrm2"
    inputs = tuple(arrays[0] if is_reduction else (array[int(told[1] or 0)] for array in arrays))
    got, wanted = float(told[2]), float(told[3])
    is_special = not all(map(math.isfinite, inputs)) or not any(inputs)
    exact = math.nan if is_special else _exact(entry, inputs)
    # At a pole, an infinity or a signed zero, the right result is a convention.
    if math.isnan(exact) and (is_special or not math.isfinite(wanted)):
        return Miss(inputs, got, wanted, 0 if got == wanted else math.inf, "the usual convention")
    miss = Miss(inputs, got, float(exact), ulps_between(got, exact, entry.format))
    # The gate shows its value as a double, which may be an ulp off, or beyond the format's range.
    agrees = ulps_between(wanted, exact, entry.format) <= 1 or wanted == miss.exact
    has_wrong_sign = got == 0 and math.copysign(1, got) != math.copysign(1, miss.exact)
    if not agrees or not (has_wrong_sign or miss.ulps > (entry.promise.ulps if entry.promise else 1)):
        raise UnconfirmedError(f"{finding['detail']}: mpmath has {miss}")
    return miss


def _sentence(miss: Miss) -> str:
    shown = [*map(repr, miss.inputs[:MOST_SHOWN_INPUTS]), *["..."] * (len(miss.inputs) > MOST_SHOWN_INPUTS)]
    distance = f", {miss.ulps:.3g} ulps away" if miss.got != miss.exact and 0 < miss.ulps < math.inf else ""
    return f"At {', '.join(shown)} it gives {miss.got!r}, and {miss.source} {miss.exact!r}{distance}."


def evidence(entry: Entry, miss: Miss, others: list[Miss]) -> str:
    """The simplest case may be barely over the budget, or a matter of convention, so a far worse one is shown too."""
    worst = max(others, key=lambda one: (one.source == "mpmath", one.ulps < math.inf, one.ulps))
    says_more = worst.ulps > FAR_WORSE * miss.ulps or worst.source == "mpmath" != miss.source
    remark = entry.formula.remark if isinstance(entry.formula, Formula) else lambda _: ""
    return " ".join(f"{_sentence(one)} {remark(one)}".strip() for one in [miss, worst][: 1 + says_more])
