"""The package's modules import each other in one direction only."""

import ast
import graphlib
from pathlib import Path

import ulpgate

PACKAGE = Path(ulpgate.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in [*PACKAGE.glob("*.py"), *(PACKAGE / "_reference").rglob("*.py")]
}


def module_of(name):
    while name and name not in MODULES:
        name = name.rpartition(".")[0]
    return name or "__init__"


def imported_by(path):
    """Those inside a function or under TYPE_CHECKING count too."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path.name} has a relative import"
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {module_of(name.partition(".")[2]) for name in names if name.partition(".")[0] == "ulpgate"}


def test_the_imports_have_no_cycle():
    graph = {name: imported_by(path) for name, path in MODULES.items()}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("_errors") < order.index("_native") < order.index("_api") < order.index("__init__")
