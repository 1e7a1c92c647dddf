"""The state of the trace that is being made, and the line of the user's code that it has come to."""

from __future__ import annotations

import ast
import contextlib
import contextvars
import functools
import linecache
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple

from ulpgate._reference.sizes import Sizes
from ulpgate._reference.terms import Whole

FRAMEWORKS = ("ulpgate", "torch", "numpy", "einops", "contextlib")


@functools.lru_cache(16)
def _statements_in(source: str) -> list[ast.stmt]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    except SyntaxError:
        return []


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        text = " ".join(linecache.getline(self.file, self.number).split())
        return f"{' '.join(os.path.basename(self.file).split())}:{self.number}" + f": {text}" * bool(text)

    @property
    def statement(self) -> ast.stmt | None:
        """The innermost one."""
        all_in_file = _statements_in("".join(linecache.getlines(self.file)))
        around = [one for one in all_in_file if one.lineno <= self.number <= (one.end_lineno or 0)]
        return around[-1] if around else None

    @property
    def variable(self) -> str:
        """The one that its statement sets, if there is one."""
        match self.statement:
            case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)) | ast.AnnAssign(ast.Name(name)):
                return name
        return ""


def is_users(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] not in FRAMEWORKS


@dataclass
class Trace:
    sizes: Sizes
    takes_gradients: bool
    has_negative_indices: bool
    """Whether the example has integers below 0, which may then count from an axis's end."""
    start: FrameType | None = None
    """The frame that calls the reference."""
    line: Line | None = None
    label: str = ""
    """The operation that is being traced, after which its arrays are named."""
    element: str = "f64"
    """The type of that operation's result."""
    rounds_steps: bool = False
    """Whether each step on the way to that result is rounded to its type too."""
    indices: list[tuple[Any, Whole, bool]] = field(default_factory=list)
    """Each array that indexes, the extent that it must stay within, and whether it may count from the end."""
    sentinels: list[tuple[Any, int]] = field(default_factory=list)
    """The numbers, such as -100, for which an integer array is tested."""
    either: Any = None
    """An array that may be any number from 0 to 1, for the slope at a kink."""

    def users_line(self) -> Line | None:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame is not self.start:
            if is_users(frame):
                return Line(frame.f_code.co_filename, frame.f_lineno)
            frame = frame.f_back
        return None

    @contextlib.contextmanager
    def doing(self, label: str, line: Line | None, element: str = "f64", rounds_steps: bool = False) -> Iterator[None]:
        before = self.label, self.line, self.element, self.rounds_steps
        self.label, self.line, self.element, self.rounds_steps = label, line, element, rounds_steps
        try:
            yield
        finally:
            self.label, self.line, self.element, self.rounds_steps = before


CURRENT: contextvars.ContextVar[Trace] = contextvars.ContextVar("trace")


def current() -> Trace:
    return CURRENT.get()


def sizes() -> Sizes:
    return CURRENT.get().sizes
