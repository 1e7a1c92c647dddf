"""What the survey keeps of each library."""

from typing import TypedDict


class Defect(TypedDict):
    """One cause, with a case that was confirmed outside the gate."""

    sentence: str
    realistic: str
    breaks_promise: bool
    evidence: str
    """A sentence on what the function gives, and what is right."""
    case: str
    """Empty if the case is too large to publish."""
    options: str
    """What `ulpgate replay` needs beside the case. Empty for a function in Python."""


class Row(TypedDict):
    function: str
    format: str
    effort: str
    cases: int
    reach: str
    """The largest value of each size, and the largest call."""
    worst: str
    """In ulps, or as a share of the formula's tolerance."""
    promise: str
    defects: list[Defect]
    doubts: list[str]
    """Why the verdict is incomplete, and each cause that was not confirmed."""


class Record(TypedDict):
    title: str
    version: str
    promise: str
    method: str
    machine: str
    date: str
    rows: list[Row]
