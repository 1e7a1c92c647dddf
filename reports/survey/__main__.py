"""Surveys the libraries that this machine has, and writes their pages."""

import argparse
import contextlib
import dataclasses
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from survey.entry import Entry, Library, UnavailableError, imported
from survey.judge import empty_row, judge
from survey.lanes import lanes_that_fit, side_by_side
from survey.pages import write_pages
from survey.record import Record, Row

# The module of each, whose function of the same name describes it. Some need PyTorch, and so are imported late.
ON_THE_PROCESSOR = {
    "glibc": "c_libraries",
    "libmvec": "c_libraries",
    "sleef": "c_libraries",
    "gsl": "gsl_selection",
    "volk": "volk",
    "fftw": "fftw",
    "openblas": "linear_algebra",
    "lapack": "linear_algebra",
    "numpy": "python_libraries",
    "scipy": "python_libraries",
}
ON_THE_GPU = {
    "cuda": "cuda_math",
    "pytorch": "pytorch",
    "triton": "triton_language",
    "tutorials": "tutorials",
    "liger": "liger",
    "fla": "fla",
    "flaggems": "flaggems",
}
LIBRARIES = ON_THE_PROCESSOR | ON_THE_GPU

Outcome = tuple[Row, Any]


def _available(names: list[str]) -> dict[str, Library]:
    libraries = {}
    for name in names:
        try:
            libraries[name] = getattr(imported(f"survey.{LIBRARIES[name]}"), name)()
            Path(name).mkdir()
        except (UnavailableError, subprocess.CalledProcessError) as error:
            print(f"{name} is not surveyed: {error}", file=sys.stderr)
    return libraries


def _selected(library: Library, functions: list[str], record: Path) -> Library:
    """The other rows will be kept, so they must be of the same version."""
    if unknown := set(functions) - {entry.function for entry in library.entries}:
        sys.exit(f"{library.title} has no entry {min(unknown)}")
    if not record.exists() or json.loads(record.read_bytes())["version"] != library.version:
        sys.exit(f"{record} is no record of {library.title} {library.version}, so all of it must be surveyed")
    return dataclasses.replace(
        library, entries=[one for one in library.entries if one.function in functions], is_partial=True
    )


def _judge(name: str, entry: Entry, reports: Path, deadline: float | None) -> Outcome:
    start = time.monotonic()
    if deadline and start + 1 > deadline:
        return empty_row(entry, "The survey's time ran out before it started."), None
    out = reports / name / f"{entry.function}-{entry.format}"
    shutil.rmtree(out, ignore_errors=True)
    row, provenance = judge(entry, out, Path(name).absolute(), int(deadline - start) if deadline else None)
    (out / "row.json").write_text(json.dumps(row, indent=1) + "\n")
    summary = f"{len(row['defects'])} confirmed in {time.monotonic() - start:.0f} s"
    print(f"{name} {entry.function} {entry.format}: {summary}", *row["doubts"], sep="\n  ", file=sys.stderr)
    return row, provenance


def _publish(name: str, library: Library, outcomes: list[Outcome], folder: Path) -> None:
    provenance = next((provenance for _, provenance in outcomes if provenance), None)
    if not provenance:
        print(f"{name} keeps its earlier record, since none of it was judged", file=sys.stderr)
        return
    record = Record(
        title=library.title,
        version=library.version,
        promise=library.promise,
        method=library.method,
        machine=provenance["gpu" if name in ON_THE_GPU else "processor"],
        date=provenance["date"].partition("T")[0],
        rows=[row for row, _ in outcomes],
    )
    if library.is_partial:
        new = {(row["function"], row["format"]): row for row in record["rows"]}
        earlier = json.loads((folder / f"{name}.json").read_bytes())["rows"]
        record["rows"] = [new.pop((row["function"], row["format"]), row) for row in earlier] + list(new.values())
    used = {folder / defect["case"] for row in record["rows"] for defect in row["defects"]}
    for old in set(folder.glob(f"{name}/*.case.json")) - used:
        old.unlink()
    shutil.copytree(name, folder / name, dirs_exist_ok=True)
    (folder / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")
    write_pages(folder, LIBRARIES)


def _survey(libraries: dict[str, Library], folder: Path, reports: Path, lanes: int, deadline: float | None) -> bool:
    """Publishes each library as its last entry ends. Returns whether no doubt is left."""
    entries = {(name, i): entry for name, library in libraries.items() for i, entry in enumerate(library.entries)}
    slowest_first = sorted(entries, key=lambda key: -entries[key].seconds)
    jobs = {key: functools.partial(_judge, key[0], entries[key], reports, deadline) for key in slowest_first}
    outcomes: dict[tuple[str, int], Outcome] = {}
    for key, outcome in side_by_side(jobs, lanes):
        name, entry = key[0], entries[key]
        if not outcome:
            print(f"{name} {entry.function} {entry.format}: its lane failed", file=sys.stderr)
        outcomes[key] = outcome or (empty_row(entry, "The gate gave no verdict."), None)
        own = [one for one in entries if one[0] == name]
        if all(one in outcomes for one in own):
            _publish(name, libraries[name], [outcomes[one] for one in own], folder)
    return not any(row["doubts"] for row, _ in outcomes.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run survey", description=__doc__)
    parser.add_argument("libraries", nargs="*", help=f"some of {', '.join(LIBRARIES)} (default: all)")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "published/survey")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="LIBRARY:FUNCTION",
        help="judges this again, and keeps the other rows",
    )
    parser.add_argument("--reports", type=Path, help="keeps the gate's reports here (default: only after a doubt)")
    parser.add_argument("--tutorials", type=Path, help="the folder python/tutorials of Triton's repository")
    parser.add_argument("--lanes", type=int, default=lanes_that_fit(), help="how many are judged side by side")
    parser.add_argument("--time-limit", type=float, metavar="S", help="what is unfinished by then is inconclusive")
    arguments = parser.parse_args()
    only: dict[str, list[str]] = {}
    for name, _, function in (one.partition(":") for one in arguments.only):
        only.setdefault(name, []).append(function)
    names = list(dict.fromkeys([*arguments.libraries, *only]))
    if unknown := set(names) - set(LIBRARIES):
        parser.error(f"no such library: {', '.join(unknown)}")
    deadline = time.monotonic() + arguments.time_limit if arguments.time_limit else None
    # A lane has one core.
    os.environ["OMP_NUM_THREADS"] = "1"
    if arguments.tutorials:
        os.environ["TRITON_TUTORIALS"] = str(arguments.tutorials.absolute())
    folder = arguments.out.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    reports = (arguments.reports or Path(tempfile.mkdtemp(prefix="survey-"))).absolute()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        libraries = _available(names or list(LIBRARIES))
        for name in only.keys() & libraries.keys():
            libraries[name] = _selected(libraries[name], only[name], folder / f"{name}.json")
        is_settled = _survey(libraries, folder, reports, max(1, arguments.lanes), deadline)
    write_pages(folder, LIBRARIES)
    if not is_settled:
        sys.exit(f"Some doubts are left. The gate's reports are in {reports}")
    if not arguments.reports:
        shutil.rmtree(reports)


if __name__ == "__main__":
    main()
