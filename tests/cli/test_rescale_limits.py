"""Plug-ins that rescale at most once a node, or never, and say so."""

import json
import unittest

from testing.harness import BUILD, TOP, ProgramTest, checked, findings
from testing.pruning import balanced, conflicting_rows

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


class RescaleLimits(ProgramTest):
    def plugin(self, **macros):
        self.call("cc", "-O1", "-shared", "-fPIC", *(f"-D{name}={value}" for name, value in macros.items()), self.write("k.c", PARTIALS), "-o", "k.so")
        return "./k.so"

    def verify(self, plugin, status):
        return self.ulpgate("verify", "--effort", "quick", "--plugin", plugin, "--out", "out", status=status)

    def kinds_found(self, **macros):
        self.verify(self.plugin(**macros), 1)
        return {kind for kind, _ in findings(self.record("out/report.json"), "phylo.partials")}

    def likelihood(self, plugin, taxa, length, status):
        rows = conflicting_rows(taxa)
        printed = self.ulpgate("likelihood", "--alignment", self.write("a.fasta", "".join(f">{name}\n{row}\n" for name, row in rows.items())),
                               "--tree", self.write("a.nwk", balanced(list(rows), length) + ";"), "--model", "JC+G4{1}", "--plugin", plugin, "--json", status=status)
        return checked(json.loads(printed), "measurement")["results"][0]["note"]

    def test_a_kernel_passes_within_its_contract_and_the_report_says_what_was_left_out(self):
        for most, meaning, region in ((1, "at most once a node", "two rescales or more"), (0, "never rescales", "one rescale")):
            printed = self.verify(self.plugin(TIMES=most, MOST=most), 0)
            self.assertIn(meaning, printed)
            self.assertIn("left out by its weaker contract", printed)
            regions = {one["name"]: one["coverage"] for one in self.record("out/report.json")["results"][0]["regions"]}
            self.assertEqual((regions[region], regions["typical"]), ("excluded", "reached"))

    def test_it_fails_if_it_promises_more(self):
        self.assertEqual(self.kinds_found(TIMES=1), {"scaling"})
        self.assertIn("scaling", self.kinds_found(TIMES=0, MOST=1))

    def test_faults_within_the_contract_are_still_found(self):
        self.assertEqual(self.kinds_found(TIMES=1, MOST=1, THRESHOLD="0x1p-257"), {"scaling"})
        self.assertIn("accuracy", self.kinds_found(TIMES=1, MOST=1, COUNTS="left_scale[site]"))
        self.assertIn("accuracy", self.kinds_found(TIMES=0, MOST=0, ROUNDED="float"))

    def test_only_the_listed_contracts_can_be_chosen(self):
        self.assertIn("ulpgate_most_rescales", self.ulpgate("describe", "phylo.newview"))
        self.assertIn("ulpgate_most_rescales returns 2", self.verify(self.plugin(TIMES=2, MOST=2), 2))

    def test_a_tree_beyond_the_contract_is_not_judged(self):
        for most in (0, 1):
            plugin = self.plugin(TIMES=most, MOST=most)
            self.assertIn("rescales", self.likelihood(plugin, 8, 0.1, 0))
            self.assertIn("needs more than its contract", self.likelihood(plugin, 128, 1e-37, 3))
            self.likelihood(self.plugin(TIMES=most), 128, 1e-37, 1)
            self.likelihood(self.plugin(TIMES=most, MOST=most, ROUNDED="float"), 8, 0.1, 1)

    @unittest.skipUnless((BUILD / "lib/libpll_plugin.so").exists(), "libpll is not installed")
    def test_libpll_keeps_its_contract_and_no_more(self):
        self.assertIn("left out by its weaker contract", self.verify(BUILD / "lib/libpll_plugin.so", 0))
        self.call("cc", "-shared", "-fPIC", "-Dulpgate_most_rescales=unseen", TOP / "examples/libpll/libpll_plugin.c", "-o", "k.so", "-lpll")
        self.verify("./k.so", 1)
        self.assertEqual({kind for kind, _ in findings(self.record("out/report.json"), "phylo.partials")}, {"scaling"})


unittest.main()
