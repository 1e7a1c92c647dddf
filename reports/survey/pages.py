"""The survey's pages, which are written from its records."""

import json
from collections.abc import Iterable
from pathlib import Path

from survey.record import Defect, Record, Row

INTRODUCTION = """# A survey of real libraries

These pages show what the gate finds in libraries that people use. Each lists the defects, with a case to replay, and
then every function that was judged, with the effort and the largest sizes.

"""
METHOD = """
## How to read it

The budget is the library's own promise. Where there is none, it is 4 ulps for a mathematical function, and the
[tolerance that the gate derives](../../../docs/reference/tolerance.md) for any other kernel.

| Outcome | Meaning |
| --- | --- |
| Broken promise | The library's documents promise better for a case that failed |
| Weakness | Any other failure: it lies outside the promised range, or nothing was promised. Many are at inputs that few programs meet, such as the float nearest to a zero, so each says whether realistic inputs fail |
| Inconclusive | The sweep was incomplete, or what it found was not confirmed. The page lists these under "Doubts" |

Each defect is confirmed outside the gate. For a function of numbers, mpmath computes the right value at the failing
input, unless that value is a convention, as at a pole. For a kernel over arrays, the saved case is run again beside a
plain computation in higher precision. A worst error is the worst that was seen, unless it says "of all inputs".

## Running it again

`./run survey` writes these pages again for the libraries that the machine has, and keeps the others.
`./run survey numpy scipy` takes only those, and `--help` lists the options.

| For | You need |
| --- | --- |
| SLEEF, GSL, VOLK, FFTW, OpenBLAS and LAPACK | Your system's packages, or conda-forge's, which these pages used: `micromamba create -p DIR -c conda-forge sleef gsl volk fftw libopenblas`, and then `CONDA_PREFIX=DIR ./run survey` |
| The newest NumPy and SciPy | A recent Python. Install ulpgate's wheel, mpmath and SciPy there, and run `PYTHONPATH=reports python -m survey numpy scipy` |
| Liger, flash-linear-attention and FlagGems | A GPU, and the packages `liger-kernel`, `fla-core` and `flag-gems` beside PyTorch |
| Triton's tutorials | A GPU, and `--tutorials` with the folder `python/tutorials` of Triton's repository |

`ulpgate replay CASE` replays a case, with the options that its page gives. For a function in Python, use
`ulpgate.replay(function, CASE)`, and add `device="cuda"` and `arrays="torch"` for a GPU.
"""


def _table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [list(header), *([str(cell).replace("|", "\\|") for cell in row] for row in rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _outcome(row: Row) -> str:
    if any(defect["breaks_promise"] for defect in row["defects"]):
        return "broken promise"
    return "weakness" if row["defects"] else "inconclusive" if row["doubts"] else "pass"


def _defect(row: Row, defect: Defect) -> str:
    kind = "Broken promise" if defect["breaks_promise"] else "Weakness"
    options = f" with `{defect['options']}`" if defect["options"] else ""
    replay = f"[Replay it]({defect['case']}){options}." if defect["case"] else "Its case is too large to keep here."
    return (
        f"- **{kind}**, `{row['function']}` in {row['format']}: `{defect['sentence']}`; {defect['realistic']}.\n"
        f"  {defect['evidence']} {replay}\n"
    )


def _functions(rows: list[Row]) -> str:
    columns = {
        "Function": [f"`{row['function']}`" for row in rows],
        "Format": [row["format"] for row in rows],
        "Effort": [row["effort"] for row in rows],
        "Cases": [f"{row['cases']:,}" for row in rows],
        "Reach": [row["reach"] for row in rows],
        "Worst error": [row["worst"] for row in rows],
        "Promise, in ulps": [row["promise"] for row in rows],
        "Outcome": [_outcome(row) for row in rows],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    return _table(filled, zip(*filled.values(), strict=True))


def _library_page(record: Record) -> str:
    rows = record["rows"]
    defects = "".join(_defect(row, defect) for row in rows for defect in row["defects"])
    doubts = "".join(f"- `{row['function']}` in {row['format']}: {doubt}\n" for row in rows for doubt in row["doubts"])
    parts = [
        f"# {record['title']} {record['version']}",
        f"On {record['machine']}, {record['date']}.",
        f"Its promise: {record['promise']}",
        record["method"],
        f"## Defects\n\n{defects or 'None was confirmed.'}",
        doubts and f"## Doubts\n\n{doubts}",
        f"## All functions\n\n{_functions(rows)}",
    ]
    return "\n\n".join(part.rstrip() for part in parts if part) + "\n"


def _summary_row(name: str, record: Record) -> list[object]:
    outcomes = [_outcome(row) for row in record["rows"]]
    counts = map(outcomes.count, ("pass", "weakness", "broken promise", "inconclusive"))
    return [f"[{record['title']}]({name}.md)", record["version"], len(outcomes), *counts]


def write_pages(folder: Path, names: Iterable[str]) -> None:
    records: dict[str, Record] = {
        name: json.loads(file.read_bytes()) for name in names if (file := folder / f"{name}.json").exists()
    }
    for name, record in records.items():
        (folder / f"{name}.md").write_text(_library_page(record), encoding="utf-8")
    header = ("Library", "Version", "Functions and formats", "Pass", "Weakness", "Broken promise", "Inconclusive")
    table = _table(header, (_summary_row(name, record) for name, record in records.items()))
    (folder / "README.md").write_text(INTRODUCTION + table + METHOD, encoding="utf-8")
