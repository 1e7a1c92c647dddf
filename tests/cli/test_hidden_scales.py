"""A kernel on arrays is tried at the magnitudes that its own code treats apart."""

import pytest

from program import compile_plugin, record, ulpgate, write

# It adds the small and the other values apart, and the wrong one forgets the small ones if there are others.
SOURCE = """
#include <math.h>
double total(int n, const double *x) {
  double small = 0, others = 0;
  for (int i = 0; i < n; ++i) *(fabs(x[i]) < 3e-170 ? &small : &others) += fabs(x[i]);
  return FORGETS && others > 0 && others < 1e-168 ? others : others + small;
}
"""
LISTED = """
[[kernel]]
name = "mine"
operation = "blas.asum"
plugin = "./new.so"
function = "double total(int n, const double *x)"
"""


@pytest.fixture(autouse=True)
def builds():
    write("ulpgate.toml", LISTED)
    for name, forgets in (("old.so", 0), ("new.so", 1)):
        compile_plugin(name, write("total.c", SOURCE), f"-DFORGETS={forgets}")


def test_a_fault_where_two_kinds_of_value_meet_is_found():
    ulpgate("verify", "--effort", "quick", "--out", "out", status=1)
    (result,) = record("out/report.json")["results"]
    assert {finding["origin"] for finding in result["findings"]} == {"found cut-offs"}
    assert all(1e-171 < scale < 1e-168 for scale in result["found_cutoffs"][0]["failed"])


def test_a_listed_kernel_is_compared_with_its_old_build():
    assert "worse" in ulpgate("verify", "--effort", "quick", "--against", "./old.so", status=1)
    ulpgate("verify", "--effort", "quick", "--against", "./new.so")
