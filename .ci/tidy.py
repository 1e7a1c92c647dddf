"""Runs clang-tidy on the units of a finished build: tidy.py BUILD [PATTERN].

A unit that passed is remembered in ccache's folder, under a hash of clang-tidy, its command and every file that the
compiler read for it. It is not read again until one of those changes.
"""

import functools
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
BUILD = Path(sys.argv[1]).resolve()
CONFIGURATION = TOP / ".clang-tidy"
CUDA_SHIM = TOP / ".ci/cuda_shim.h"


def output_of(*command):
    return subprocess.check_output(command, text=True).strip()


VERSION = output_of("clang-tidy", "--version")
PASSED = Path(output_of("ccache", "--get-config", "cache_dir")) / "ulpgate-tidy"


def language_flags(source):
    if source.suffix == ".c":
        return ["-xc"]
    flags = ["-xc++", "-std=c++20"]
    if source.suffix == ".cu":
        cache = (BUILD / "CMakeCache.txt").read_text()
        cuda = Path(re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.*)$", cache, re.M)[1]).resolve().parent.parent
        flags += ["-isystem", f"{cuda}/include", f"-I{BUILD}/include/core", "-include", str(CUDA_SHIM)]
    return flags


def clang_flags(words):
    """Those of GCC's or nvcc's that decide what a source means."""
    flags = []
    for before, word in itertools.pairwise(words):
        if before == "-isystem":
            flags += [before, word]
        elif word.startswith(("-I", "-D", "-fopenmp")):
            flags.append(word)
    return flags


def digest(content):
    """The same in every checkout."""
    return hashlib.sha256(content.replace(bytes(TOP), b"")).hexdigest()


@functools.cache
def digest_of_file(path):
    return digest((BUILD / path).read_bytes())


def files_read_for(target):
    """Empty if the target has not been built since its files last changed."""
    state, *files = output_of("ninja", "-C", BUILD, "-t", "deps", target).splitlines()
    return [file.strip() for file in files] if state.endswith("(VALID)") else []


def findings_in(entry):
    source = Path(entry["file"])
    words = shlex.split(entry["command"].replace("-isystem=", "-isystem "))
    command = ["clang-tidy", "--quiet", f"--config-file={CONFIGURATION}", str(source), "--"]
    command += [*clang_flags(words), *language_flags(source)]
    files = files_read_for(words[words.index("-o") + 1])
    inputs = sorted({digest_of_file(file) for file in (*files, CONFIGURATION, CUDA_SHIM)})
    mark = PASSED / digest(repr((VERSION, command, inputs)).encode())
    if files and mark.exists():
        return ""
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        return result.stdout or result.stderr or f"{source}: clang-tidy ended with status {result.returncode}"
    mark.touch()
    return ""


def main():
    PASSED.mkdir(parents=True, exist_ok=True)
    pattern = sys.argv[2] if len(sys.argv) > 2 else ""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    units = [entry for entry in entries if re.search(pattern, entry["file"])]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = list(filter(None, pool.map(findings_in, units)))
    print(*findings, f"clang-tidy: {len(units)} units, {len(findings)} with findings", sep="\n")
    return 1 if findings or not units else 0


sys.exit(main())
