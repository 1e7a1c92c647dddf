"""Runs clang-tidy on every source of a build: tidy.py BUILD [PATTERN].

Most of its time goes on library headers, so a folder's sources are read together, as one unit. A unit whose
private names clash is split.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent


def flags_of(entry):
    words = shlex.split(entry["command"].replace("-isystem=", "-isystem "))
    flags = []
    for before, word in zip(words, words[1:]):
        if before == "-isystem":
            flags += [before, word]
        elif word.startswith(("-I", "-D", "-fopenmp")):
            flags.append(word)
    return flags


def language_flags(source, build):
    if source.suffix == ".c":
        return ["-xc"]
    flags = ["-xc++", "-std=c++20"]
    if source.suffix == ".cu":
        cache = (build / "CMakeCache.txt").read_text()
        cuda = Path(re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.*)$", cache, re.M)[1]).resolve().parent.parent
        flags += ["-isystem", f"{cuda}/include", f"-I{build}/include/kernels", "-include", f"{TOP}/.ci/cuda_shim.h"]
    return flags


def tidy(sources, flags):
    with tempfile.NamedTemporaryFile("w", suffix=sources[0].suffix.replace(".cu", ".cpp")) as unit:
        unit.write("".join(f'#include "{source}"\n' for source in sources))
        unit.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={TOP}/.clang-tidy", unit.name, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True)
    if len(sources) > 1 and "clang-diagnostic-error" in result.stdout:
        half = len(sources) // 2
        return tidy(sources[:half], flags) + tidy(sources[half:], flags)
    return [result.stdout or result.stderr] if result.returncode else []


def main():
    build = Path(sys.argv[1]).resolve()
    units = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if len(sys.argv) > 2 and not re.search(sys.argv[2], str(source)):
            continue
        alone = source.suffix != ".cpp" or "foreach_target" in source.read_text()
        units[source if alone else source.parent, (*flags_of(entry), *language_flags(source, build))].append(source)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = sum(pool.map(lambda key: tidy(units[key], key[1]), sorted(units, key=lambda key: -len(units[key]))), [])
    print(*failures, f"clang-tidy: {sum(map(len, units.values()))} sources, {len(failures)} units with findings", sep="\n")
    return 1 if failures or not units else 0


sys.exit(main())
