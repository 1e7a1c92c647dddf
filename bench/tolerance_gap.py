"""Judges the corpus of sound and wrong kernels, and prints how near each came to a limit.

    python bench/tolerance_gap.py [--effort quick] [--seeds 3] [--jobs 2] [--threads 1] [--gpu] [PATTERN ...]

The last lines give the gap between the two, and the sound kernels that came nearest to failing.
"""

import argparse
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ulpgate

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
if "--gpu" in sys.argv:
    from corpus.gpu import SOUND, WRONG
else:
    from corpus import SOUND, WRONG

ENTRIES = {entry.name: entry for entry in (*SOUND, *WRONG)}
NEAREST = 10


@dataclass(frozen=True)
class Outcome:
    name: str
    is_sound: bool
    is_right: bool
    figures: dict[str, float]
    """The bound's, the noise's and the bias's, each with a budget of 4."""


def judge(name: str, seed: int, keywords: dict[str, Any]) -> Outcome:
    entry = ENTRIES[name]
    start = time.monotonic()
    report = ulpgate.verify(entry.kernel, entry.formula, seed=seed, **keywords, **entry.keywords)
    figures = {"bound": report.worst_error, "noise": report.noise, "bias": report.bias}
    for finding in report.findings:
        test = finding.kind if finding.kind in figures else "bound"
        figures[test] = max(figures[test], finding.error)
    is_sound = entry in SOUND
    is_right = report.status == ("pass" if is_sound else "fail")
    said = f"{report.causes[0].sentence} ({report.causes[0].best_case.detail})" if report.causes else report.reason
    advice = "".join(f" [{match[0]}]" for note in report.notes if (match := re.search("passes with [^;]*", note)))
    line = (
        f"{'ok   ' if is_right else 'WRONG'} {name} seed {seed}: {report.status} in {time.monotonic() - start:.0f} s "
        f"({report.timing.compiling:.0f} s of compiling); "
        f"{', '.join(f'{test} {figure:.3g}' for test, figure in figures.items())}; {said}{advice}"
    )
    print(line, flush=True)
    return Outcome(name, is_sound, is_right, figures)


def summarise(outcomes: list[Outcome]) -> None:
    sound = [outcome for outcome in outcomes if outcome.is_sound]
    wrong = [outcome for outcome in outcomes if not outcome.is_sound]
    print(f"\n{sum(one.is_right for one in sound)} of {len(sound)} sound runs passed")
    print(f"{sum(one.is_right for one in wrong)} of {len(wrong)} wrong runs failed")
    for test in ("bound", "noise", "bias") if sound else ():
        worst = max(sound, key=lambda one: one.figures[test])
        print(f"highest sound {test}: {worst.figures[test]:.3g}, {worst.name}")
    if lowest := sorted((max(one.figures.values()), one.name) for one in wrong):
        print(f"lowest wrong figure: {lowest[0][0]:.3g}, {lowest[0][1]}; median {lowest[len(lowest) // 2][0]:.3g}")
    in_order = sorted(sound, key=lambda one: -max(one.figures.values()))
    print("nearest to a limit:", *list(dict.fromkeys(one.name for one in in_order))[:NEAREST])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=[""], help="parts of names, or 'sound' or 'wrong'")
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--time-limit", type=float)
    parser.add_argument("--gpu", action="store_true", help="judge real libraries and Triton kernels instead")
    options = parser.parse_args()
    runs = [
        (name, seed, {"effort": options.effort, "threads": options.threads, "time_limit": options.time_limit})
        for seed in range(1, options.seeds + 1)
        for name, entry in ENTRIES.items()
        if any(re.search(one, name) or one == ("sound" if entry in SOUND else "wrong") for one in options.patterns)
    ]
    with ProcessPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(judge, *zip(*runs, strict=True)))
    summarise(outcomes)
    sys.exit(not all(outcome.is_right for outcome in outcomes))


if __name__ == "__main__":
    main()
