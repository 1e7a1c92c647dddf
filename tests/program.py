"""Runs the built program in a scratch folder, as a user would."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import jsonschema

TOP = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("ULPGATE_BUILD", TOP / "build")).resolve()
ULPGATE = BUILD / "bin/ulpgate"

# phylo.sum in C. FAULT is an expression in x, the product, and i.
SUM_PLUGIN = """
#include <math.h>
#include <stddef.h>
int ulpgate_phylo_sum_f64(size_t n, const double *x1, const double *x2, double *table) {
  for (size_t i = 0; i < 16 * n; ++i) { double x = x1[i] * x2[i]; table[i] = FAULT; }
  return 0;
}
"""


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.here = Path(scratch.name)

    def call(self, *words, status=0, **options):
        """Returns all that the command printed, after checking its exit status against one or a tuple."""
        options.setdefault("env", {**os.environ, "TMPDIR": str(self.here)})
        done = subprocess.run([str(word) for word in words], cwd=self.here, capture_output=True, text=True, errors="replace", check=False, **options)
        self.assertIn(done.returncode, status if isinstance(status, tuple) else (status,), (done.stdout + done.stderr)[-6000:])
        return done.stdout + done.stderr

    def ulpgate(self, *words, **options):
        return self.call(ULPGATE, *words, **options)

    def write(self, name, content):
        path = self.here / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def record(self, path, schema="report"):
        """Loads a JSON file that the program wrote, after checking it against its schema."""
        return checked(json.loads((self.here / path).read_text()), schema)

    def sum_plugin(self, name, fault="x"):
        self.call("cc", "-O1", "-shared", "-fPIC", f"-DFAULT={fault}", self.write("sum.c", SUM_PLUGIN), "-o", name, "-lm")
        return name


def checked(record, schema):
    jsonschema.validate(record, json.loads((TOP / f"docs/schemas/{schema}.schema.json").read_text()))
    return record


def findings(report, operation):
    return {(f["kind"], f["region"]): f for r in report["results"] if r["operation"] == operation for f in r["findings"]}
