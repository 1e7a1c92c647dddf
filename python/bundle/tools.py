"""The programs that say what a binary was made from, and what it loads."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path


class Refusal(Exception):
    """Why no wheel is made."""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def loaded_by(binary: Path) -> dict[str, Path]:
    """Every shared library that it loads, directly or not, by the name that is asked for."""
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x", output_of("ldd", binary), re.M)
    return {name: Path(path).resolve() for name, path in found}


def require_loadable(binary: Path) -> None:
    if missing := re.findall(r"^.*(?:not found|undefined symbol).*$", output_of("ldd", "-r", binary), re.M):
        raise Refusal(f"{binary.name} would not load: {missing[0].strip()}")


def _ninja(build: Path, tool: str, *arguments: str) -> str:
    # Without -n, Ninja's tools may rewrite its logs.
    return output_of("ninja", "-C", build, "-n", "-t", tool, *arguments)


def _linked_parts(build: Path, target: str) -> Iterator[str]:
    """Its objects and other people's archives. Our own archives, whose paths are relative, are opened."""
    for word in set(_ninja(build, "commands", "-s", target).split()) - {target}:
        if word.endswith(".a") and not word.startswith("/"):
            yield from _linked_parts(build, word)
        elif word.endswith(".a"):
            yield word
        elif word.endswith(".o"):
            yield os.path.relpath(build / word, build)


def compiled_into(build: Path, target: str) -> set[Path]:
    """Every source, header and static library whose code may be in the target's own file."""
    parts = set(_linked_parts(build, target))
    objects = [part for part in parts if part.endswith(".o")]
    listing = _ninja(build, "deps", *objects)
    if not objects or "deps not found" in listing:
        raise Refusal(f"{build} does not record what {target} was compiled from; build it there with Ninja")
    included = set(re.findall(r"^ +(.+)$", listing, re.M))
    return {(build / name).resolve() for name in included | parts.difference(objects)}
