"""Where the time went: each worker keeps a log, and the client adds them up."""

import mmap
import os
import struct
from dataclasses import dataclass
from pathlib import Path

STARTING, COMPILING, CALLING, CALLS = range(4)
DECLINE_FILE = "decline"
TOTALS = struct.Struct("4d")


@dataclass(frozen=True)
class Timing:
    """In seconds. `total` is by the clock, and the other times are summed over the workers."""

    total: float
    starting: float
    compiling: float
    kernel: float
    calls: int
    shapes: int
    """The distinct ones, those of shrinking and of measuring invariance included."""
    workers: int
    configurations: int = 0
    """The distinct ones that Triton's autotuners were made to launch."""

    def __str__(self) -> str:
        tuned = f" and {self.configurations:,} autotuned configuration{'s' * (self.configurations != 1)}"
        return (
            f"{self.total:.1f} s in all: {self.starting:.1f} s starting {self.workers} "
            f"worker{'s' * (self.workers != 1)}, {self.compiling:.1f} s compiling, "
            f"{self.kernel:.1f} s in {self.calls:,} calls of {self.shapes:,} shapes{tuned * bool(self.configurations)}"
        )


class WorkerLog:
    """It is always up to date on disk, since a worker may be killed at any moment."""

    def __init__(self, folder: Path) -> None:
        with (folder / f"{os.getpid()}.totals").open("w+b") as file:
            file.truncate(TOTALS.size)
            self.totals = memoryview(mmap.mmap(file.fileno(), TOTALS.size)).cast("d")
        self._shapes_file = (folder / f"{os.getpid()}.shapes").open("w", buffering=1)
        self._shapes: set[tuple[int, ...]] = set()
        self._configurations_file = (folder / f"{os.getpid()}.configurations").open("w", buffering=1, encoding="utf-8")
        self._configurations: set[str] = set()
        self._declined_file = (folder / f"{os.getpid()}.declined").open("w", buffering=1)
        self._folder = folder

    def count_call(self, sizes: tuple[int, ...]) -> None:
        self.totals[CALLS] += 1
        if sizes not in self._shapes:
            self._shapes.add(sizes)
            self._shapes_file.write(f"{sizes}\n")

    def count_decline(self, sizes: dict[str, int], error: BaseException) -> None:
        """cli/support/python_declines.cpp counts the lines."""
        self._declined_file.write(f"{tuple(sizes.values())}\n")
        if not (file := self._folder / DECLINE_FILE).exists():
            shape = ", ".join(f"{name} = {value}" for name, value in sizes.items())
            text = f"{shape}, by {type(error).__name__}{': ' * bool(str(error))}{error}"
            file.write_text(text.partition("\n")[0], encoding="utf-8", errors="replace")

    def count_configuration(self, name: str) -> None:
        if name not in self._configurations:
            self._configurations.add(name)
            self._configurations_file.write(f"{name!r}\n")


def _distinct_lines(folder: Path, pattern: str) -> int:
    return len({line for file in folder.glob(pattern) for line in file.read_bytes().splitlines()})


def first_decline(folder: Path) -> str:
    """A shape that the kernel declined, and its words. Empty if there was none."""
    return "".join(file.read_text(encoding="utf-8") for file in folder.glob(DECLINE_FILE))


def read_timing(folder: Path, total: float) -> Timing:
    logs = [totals for file in folder.glob("*.totals") for totals in TOTALS.iter_unpack(file.read_bytes())]
    starting, compiling, calling, calls = (sum(log[i] for log in logs) for i in (STARTING, COMPILING, CALLING, CALLS))
    shapes, configurations = (_distinct_lines(folder, pattern) for pattern in ("*.shapes", "*.configurations"))
    return Timing(
        total, starting, compiling, max(calling - compiling, 0), int(calls), shapes, len(logs), configurations
    )
