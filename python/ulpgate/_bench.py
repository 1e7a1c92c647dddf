"""The figures of a run that timed kernels, as its bench.json has them."""

import json
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FILE = "bench.json"
SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
CEILINGS = frozenset(("ceiling", "ceiling-cuda", "arithmetic-peak", "arithmetic-peak-cuda"))


@dataclass(frozen=True)
class Timings:
    """`print` gives its table."""

    seconds: dict[str, dict[str, float]]
    """The median time of one call: by shape, such as "rows=8,cols=64", and then by the kernel's or the peer's name."""
    passed: bool
    """Every kernel and peer was right, or excused. Any other has no figure."""
    text: str
    folder: Path | None

    def __str__(self) -> str:
        return self.text


def _record(folder: Path) -> Any:
    return json.loads((folder / FILE).read_text(encoding="utf-8"))


def read_seconds(folder: Path) -> dict[str, dict[str, float]]:
    times: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in _record(folder)["benchmarks"]:
        name, _, shape = row["run_name"].split("/", 2)[2].rpartition("/")
        if row["run_type"] == "iteration" and name not in CEILINGS:
            times[shape][name].append(row["real_time"] * SECONDS_IN[row["time_unit"]])
    return {shape: {name: statistics.median(own) for name, own in named.items()} for shape, named in times.items()}


def append_run(run: Path, folder: Path) -> None:
    """Adds one run's benchmarks to the file in a folder."""
    record = _record(run)
    if (folder / FILE).exists():
        record["benchmarks"][:0] = _record(folder)["benchmarks"]
    (folder / FILE).write_text(json.dumps(record), encoding="utf-8")
