"""Plug-ins that rescale at most once a node, or never, and say so."""

import json

import pytest

from program import BUILD, TOP, call, checked, compile_plugin, findings, record, ulpgate, write
from pruning import balanced, conflicting_rows

# phylo.partials, which rescales up to TIMES times and exports MOST, if that is defined.
PARTIALS = """
#include <stddef.h>
#include <stdint.h>
#ifndef THRESHOLD
#define THRESHOLD 0x1p-256
#endif
#ifndef ROUNDED
#define ROUNDED double
#endif
#ifndef COUNTS
#define COUNTS (TIMES ? left_scale[site] + right_scale[site] : 0)
#endif
#ifdef MOST
int ulpgate_most_rescales(void) { return MOST; }
#endif
static double row(const double *p, const double *x, int at) {
  p += 4 * at, x += at / 4 * 4;
  return p[0] * x[0] + p[1] * x[1] + p[2] * x[2] + p[3] * x[3];
}
int ulpgate_phylo_partials_f64(size_t n, const double *p_left, const double *p_right, const double *left, const int32_t *left_scale,
                               const double *right, const int32_t *right_scale, double *parent, int32_t *parent_scale) {
  for (size_t site = 0; site < n; ++site) {
    double *x = parent + 16 * site, largest = 0;
    for (int at = 0; at < 16; ++at) {
      x[at] = (ROUNDED)row(p_left, left + 16 * site, at) * row(p_right, right + 16 * site, at);
      if (x[at] > largest) largest = x[at];
    }
    parent_scale[site] = COUNTS;
    for (int times = 0; times < TIMES && largest > 0 && largest < THRESHOLD; ++times, ++parent_scale[site]) {
      largest *= 0x1p256;
      for (int at = 0; at < 16; ++at) x[at] *= 0x1p256;
    }
  }
  return 0;
}
"""


def partials(**macros):
    return compile_plugin("./k.so", PARTIALS, "-O1", *(f"-D{name}={value}" for name, value in macros.items()))


def verify(plugin, status):
    return ulpgate("verify", "--effort", "quick", "--plugin", plugin, "--out", "out", status=status)


def kinds_found(**macros):
    verify(partials(**macros), 1)
    return {kind for kind, _ in findings(record("out/report.json"), "phylo.partials")}


def likelihood(plugin, taxa, length, status):
    rows = conflicting_rows(taxa)
    printed = ulpgate(
        "likelihood",
        "--alignment",
        write("a.fasta", "".join(f">{name}\n{row}\n" for name, row in rows.items())),
        "--tree",
        write("a.nwk", balanced(list(rows), length) + ";"),
        *"--model JC+G4{1} --plugin".split(),
        plugin,
        "--json",
        status=status,
    )
    return checked(json.loads(printed), "measurement")["results"][0]["note"]


@pytest.mark.parametrize(
    ("most", "meaning", "region"),
    [(1, "at most once a node", "two rescales or more"), (0, "never rescales", "one rescale")],
)
def test_a_kernel_passes_within_its_contract_and_the_report_says_what_was_left_out(most, meaning, region):
    printed = verify(partials(TIMES=most, MOST=most), 0)
    assert meaning in printed
    assert "left out by its weaker contract" in printed
    regions = {one["name"]: one["coverage"] for one in record("out/report.json")["results"][0]["regions"]}
    assert (regions[region], regions["typical"]) == ("excluded", "reached")


def test_it_fails_if_it_promises_more():
    assert kinds_found(TIMES=1) == {"scaling"}
    assert "scaling" in kinds_found(TIMES=0, MOST=1)


def test_faults_within_the_contract_are_still_found():
    assert kinds_found(TIMES=1, MOST=1, THRESHOLD="0x1p-257") == {"scaling"}
    assert "accuracy" in kinds_found(TIMES=1, MOST=1, COUNTS="left_scale[site]")
    assert "accuracy" in kinds_found(TIMES=0, MOST=0, ROUNDED="float")


def test_only_the_listed_contracts_can_be_chosen():
    assert "ulpgate_most_rescales" in ulpgate("describe", "phylo.newview")
    assert "ulpgate_most_rescales returns 2" in verify(partials(TIMES=2, MOST=2), 2)


@pytest.mark.parametrize("most", [0, 1])
def test_a_tree_beyond_the_contract_is_not_judged(most):
    plugin = partials(TIMES=most, MOST=most)
    assert "rescales" in likelihood(plugin, 8, 0.1, 0)
    assert "needs more than its contract" in likelihood(plugin, 128, 1e-37, 3)
    likelihood(partials(TIMES=most), 128, 1e-37, 1)
    likelihood(partials(TIMES=most, MOST=most, ROUNDED="float"), 8, 0.1, 1)


@pytest.mark.skipif(not (BUILD / "lib/libpll_plugin.so").exists(), reason="libpll is not installed")
def test_libpll_keeps_its_contract_and_no_more():
    assert "left out by its weaker contract" in verify(BUILD / "lib/libpll_plugin.so", 0)
    call(
        *"cc -shared -fPIC -Dulpgate_most_rescales=unseen".split(),
        TOP / "examples/libpll/libpll_plugin.c",
        *"-o k.so -lpll".split(),
    )
    verify("./k.so", 1)
    assert {kind for kind, _ in findings(record("out/report.json"), "phylo.partials")} == {"scaling"}
