"""The package's modules import each other in one direction only."""

import ast
import graphlib
from pathlib import Path

import ulpgate

MODULES = {path.stem: path for path in Path(ulpgate.__file__).parent.glob("*.py")}


def imported_by(path):
    """Those inside a function or under TYPE_CHECKING count too."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path.name} has a relative import"
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    parts = [[*name.split("."), ""][1] for name in names if name.partition(".")[0] == "ulpgate"]
    return {part if part in MODULES else "__init__" for part in parts}


def test_the_imports_have_no_cycle():
    graph = {name: imported_by(path) for name, path in MODULES.items()}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("_errors") < order.index("_native") < order.index("_api") < order.index("__init__")
