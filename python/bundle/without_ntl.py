"""Debian's FLINT 2 links NTL, which links gf2x, which is under the GPL.

FLINT uses NTL only in C++ functions that convert to and from NTL's types, which neither Arb nor ulpgate calls. But
it binds every symbol when it is loaded, so the names must exist. A library of those names alone takes NTL's place.
"""

import subprocess
from pathlib import Path

from bundle.tools import Refusal, output_of

STAND_IN = "libulpgate_unused.so"


def _symbols(library: Path, which: str) -> dict[str, str]:
    """The kind of each, such as FUNC or TLS."""
    rows = (line.split("|") for line in output_of("nm", "--dynamic", "--format=sysv", which, library).splitlines())
    return {row[0].strip(): row[3].strip() for row in rows if len(row) > 3}


def write_stand_in(user: Path, replaced: Path, stand_in: Path) -> None:
    """Defines what `user` takes from `replaced`. Each function stops the program, so none can give a wrong answer."""
    offered = _symbols(replaced, "--defined-only")
    source = "#include <stdio.h>\n#include <stdlib.h>\n"
    for name in sorted(_symbols(user, "--undefined-only").keys() & offered.keys()):
        stop = f'fputs("ulpgate: {name} is not in the wheel\\n", stderr); abort();'
        definitions = {"FUNC": f"void {name}(void) {{ {stop} }}\n", "TLS": f"_Thread_local void* {name};\n"}
        if offered[name] not in definitions:
            raise Refusal(f"{user.name} reads the data {name} of {replaced.name}, so it cannot do without it")
        source += definitions[offered[name]]
    command: list[str | Path] = ["cc", "-shared", "-fPIC", "-s", "-x", "c", "-", "-o", stand_in]
    subprocess.run(command, input=source, text=True, check=True)
