"""What the survey judges: libraries, their functions, and their promises."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Effort = Literal["quick", "standard", "deep"]
NO_PROMISE = "None."
FORMATS = ("f64", "f32")
# The inputs of the built-in formulas that take two.
PAIRS = {"atan2": ("y", "x"), "hypot": ("x", "y"), "pow": ("x", "y")}
ELEMENTARY = (
    *("exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "pow", "cbrt", "hypot"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("erf", "erfc"),
)
GAMMA = ("lgamma", "tgamma")
BESSEL = ("j0", "j1", "y0", "y1")


@dataclass(frozen=True)
class Miss:
    """One result that the gate failed, beside the right value."""

    inputs: tuple[float, ...]
    got: float
    exact: float
    ulps: float
    source: str = "mpmath"


@dataclass(frozen=True)
class Promise:
    ulps: float
    limit: str = ""
    """In words: where it holds, if not everywhere."""
    covers: Callable[[Miss], bool] = lambda _: True


@dataclass(frozen=True)
class Formula:
    """A function of one number that the gate has not built in. It is measured in ulps."""

    text: str
    exact: Callable[[float], Any]
    """The same function in mpmath."""
    remark: Callable[[Miss], str] = lambda _: ""
    """What else the library says of a result."""


@dataclass(frozen=True)
class Reference:
    """A plain PyTorch function that says what a kernel should compute."""

    function: Callable[..., Any]
    example: Callable[[], tuple[Any, ...]]
    """Makes arguments of a production shape. Only the lane calls it, since a GPU's context does not survive a fork."""


@dataclass(frozen=True)
class Entry:
    """One function in one format. It has either `options` for the command, or a `kernel` for the package."""

    function: str
    formula: str | Formula | Reference
    """A built-in name, or one of exact.OWN_FORMULAS, if it is text."""
    format: str
    promise: Promise | None = None
    options: tuple[str, ...] = ()
    kernel: Callable[..., Any] | None = None
    keywords: dict[str, Any] = field(default_factory=dict)
    effort: Effort = "standard"
    seconds: float = 10
    """Roughly how long it takes on one thread, so that the slowest can start first."""
    recheck: Callable[[Mapping[str, Any]], str] | None = None
    """For a formula over arrays: shows the defect on a case's inputs, or raises UnconfirmedError."""


@dataclass(frozen=True)
class Library:
    title: str
    version: str
    promise: str
    """What its documentation says of accuracy, with a link."""
    entries: list[Entry]
    method: str = ""
    """What a reader must know of how it was called."""
    is_partial: bool = False
    """Whether these entries replace only their own rows of the record."""


class UnavailableError(Exception):
    """This machine lacks the library."""


class UnconfirmedError(Exception):
    """A finding did not show outside the gate, so it is not published as a defect."""


def imported(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise UnavailableError(error) from error
