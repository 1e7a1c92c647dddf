"""Runs the built program as a user would, in the scratch folder that conftest.py gives each test."""

import functools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import jsonschema
import pytest

TOP = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ULPGATE_BUILD", TOP / "build")).resolve()
ULPGATE = BUILD / "bin/ulpgate"
PLUGINS = TOP / "tests/plugins"

# phylo.sum in C. FAULT is an expression in x, the product, and i.
SUM_PLUGIN = """
#include <math.h>
#include <stddef.h>
int ulpgate_phylo_sum_f64(size_t n, const double *x1, const double *x2, double *table) {
  for (size_t i = 0; i < 16 * n; ++i) { double x = x1[i] * x2[i]; table[i] = FAULT; }
  return 0;
}
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def call(*words, status=0, **options):
    """Returns all that the command printed, after checking its exit status against one or a tuple."""
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, errors="replace", **options)
    printed = done.stdout + done.stderr
    assert done.returncode in (status if isinstance(status, tuple) else (status,)), printed[-6000:]
    return printed


def ulpgate(*words, **options):
    return call(ULPGATE, *words, **options)


def write(name, content):
    path = Path(name).absolute()
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@functools.cache
def _compiled(text, flags):
    with tempfile.TemporaryDirectory() as folder:
        call("cc", "-shared", "-fPIC", *flags, write(f"{folder}/source.c", text), "-o", f"{folder}/it.so", "-lm")
        return Path(folder, "it.so").read_bytes()


def compile_plugin(name, source, *flags):
    """Makes the shared library `name` from a C file or C text. Tests that ask for the same one share the work."""
    write(name, _compiled(source.read_text() if isinstance(source, Path) else source, flags))
    return name


def sum_plugin(name, fault="x"):
    return compile_plugin(name, SUM_PLUGIN, "-O1", f"-DFAULT={fault}")


@functools.cache
def _validator(name):
    schema = json.loads((TOP / f"docs/schemas/{name}.schema.json").read_text())
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


def checked(content, schema):
    _validator(schema).validate(content)
    return content


def record(path, schema="report"):
    """Loads a JSON file that the program wrote, after checking it against its schema."""
    return checked(json.loads(Path(path).read_text()), schema)


def findings(report, operation):
    results = (result for result in report["results"] if result["operation"] == operation)
    return {(finding["kind"], finding["region"]): finding for result in results for finding in result["findings"]}
