"""The survey's pages, which are written from its records."""

import json
from collections.abc import Iterable
from pathlib import Path

from survey.record import Defect, Record, Row

INTRODUCTION = """# A survey of real libraries

Each function was judged at standard effort, on all finite inputs and on IEEE's special values where its formula admits them. The budget is
the library's own promise. Where there is none, it is 4 ulps, or the tolerance that the gate derives for an array formula.

A **broken promise** has a case for which the library's documents promise better. Any other failure is a **weakness**: it lies outside the promised
range, or nothing was promised. Most are at inputs that few programs meet, such as the float nearest to a zero of the function.
mpmath confirms each case that has a mathematical value, and a disagreement stops the survey. A worst error is the worst that was seen, unless it says "of all inputs".

"""
METHOD = """
`./run survey` writes all this again, for the libraries that the machine has, and keeps the other pages. `./run survey numpy scipy` takes only those.
Each case replays as its page says. For a function in Python, that is `ulpgate.replay(function, CASE)`.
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
