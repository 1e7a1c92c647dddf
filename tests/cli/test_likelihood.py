import gzip
import itertools
import json
import math
import os
import resource
import unittest

from testing.harness import ProgramTest, checked
from testing.pruning import balanced, conflicting_rows


class Likelihood(ProgramTest):
    def run_on(self, rows, tree, model, *more, status=0):
        self.write("a.fasta.gz", gzip.compress("".join(f">{name}\n{row}\n" for name, row in rows.items()).encode()))
        printed = self.ulpgate("likelihood", "--alignment", "a.fasta.gz", "--tree", self.write("t.nwk", tree + ";"),
                               "--model", model, "--json", *more, status=status)
        return checked(json.loads(printed), "measurement")

    def test_two_taxa_under_jukes_and_cantor(self):
        decay = math.exp(-4 / 3 * 0.3)
        wanted = 2 * math.log((1 + 3 * decay) / 16) + math.log((1 - decay) / 16) + math.log(1 / 4)
        problem = {"a": "AACG", "b": "AAT-"}, "(a:0.1,b:0.2)", "JC"
        result = self.run_on(*problem, "--expect", f"{wanted:.6f}")
        self.assertAlmostEqual(float(result["reference"]), wanted, delta=1e-14)
        self.assertAlmostEqual(result["backends"]["scalar"], wanted, delta=1e-14)
        wrong = self.run_on(*problem, "--expect", f"{wanted + 1e-6:.6f}", status=1)
        self.assertIn("neither", wrong["results"][-1]["note"])
        lost = self.run_on(*problem, "--expect", f"{wanted + 512 * math.log(2):.6f}", status=1)
        self.assertIn("2 times ln 2^256: rescales were made and not counted", lost["results"][-1]["note"])

    def test_a_single_rescale_is_named(self):
        rows = conflicting_rows(128)
        result = self.run_on(rows, balanced(list(rows), 1e-37), "JC+G4{1}", "--expect=-inf", status=1)
        self.assertIn("a single rescale a node", result["results"][-1]["note"])
        self.assertEqual(result["results"][0]["status"], "pass")

    def test_a_large_polytomy_is_named(self):
        rows = {f"t{i}": "A" if i < 200 else "C" for i in range(500)}
        result = self.run_on(rows, "(" + ",".join(f"{name}:1e-4" for name in rows) + ")", "JC+G4{1}", status=1)
        self.assertIn("polytomy", result["notes"][0])

    def test_extreme_models(self):
        rows = {f"t{i}": "ACGT"[i % 4] + "A" + "AG"[i // 8] for i in range(16)}
        for alpha in (0.005, 0.02, 100, 10000):
            result = self.run_on(rows, balanced(list(rows), 1e-9), "GTR{0.03,30,1,0.1,9}+F{0.001,0.5,0.2,0.2989}" + f"+G4{{{alpha}}}")
            self.assertIn("sum to 0.9999", result["notes"][0])

    def test_no_files_and_bad_files(self):
        self.assertIn("simulated", self.ulpgate("likelihood"))
        self.write("a.fasta", ">a\nAC\n>b\nA\n")
        self.assertIn("a.fasta:3: ragged", self.ulpgate("likelihood", "--alignment", "a.fasta", "--tree", "t", "--model", "JC", status=2))
        for size, lost in itertools.product((4000, 2**16, 2**16 + 1, 2**17), (1, 8, 9, 20)):
            self.write("a.gz", gzip.compress(b">a\n".ljust(size, b"A"))[:-lost])
            self.assertIn("a.gz: unexpected end", self.ulpgate("likelihood", "--alignment", "a.gz", "--tree", "t", "--model", "JC", status=2))

    def test_a_plugin_that_is_never_called_does_not_pass(self):
        self.write("stub.c", self.ulpgate("describe", "phylo.partials_per_rate", "--stub", "c"))
        self.call("cc", "-w", "-shared", "-fPIC", "stub.c", "-o", "stub.so")
        problem = dict.fromkeys("abcd", "ACGT"), "((a:0.1,b:0.2):0.1,c:0.3,d:0.1)", "JC"
        right = self.run_on(*problem)["reference"]
        for plugin in ("./stub.so", self.sum_plugin("./sum.so")):
            for more in ((), ("--backend", "scalar"), ("--expect", right)):
                result = self.run_on(*problem, "--plugin", plugin, *more, status=3)
                self.assertIn("plugin was asked for, and was never called", result["notes"])
        # This tree joins two inner nodes, so the empty kernel is called.
        rows = dict.fromkeys("abcdefgh", "ACGT")
        note = self.run_on(rows, balanced(list(rows), 0.1), "JC", "--plugin", "./stub.so", status=1)["results"][0]["note"]
        self.assertIn("with our phylo.pmatrix", note)

    def refusal_of(self, content, **options):
        return self.ulpgate("likelihood", "--alignment", self.write("a.gz", content).name, "--tree", self.write("t", "(a:1,b:1);"),
                            "--model", "JC", status=2, **options)

    def test_gzip_members(self):
        first, second = gzip.compress(b">a\nAC\n>b\nA"), gzip.compress(b"G\n")
        self.assertIn("2 taxa, 2 sites", self.ulpgate("likelihood", "--alignment", self.write("a.gz", first + second),
                                                      "--tree", self.write("t", "(a:1,b:1);"), "--model", "JC"))
        for kept in range(1, len(second)):
            self.assertIn("a.gz: unexpected end", self.refusal_of(first + second[:kept]))
        self.assertIn("a.gz: has trailing garbage: 3 bytes", self.refusal_of(first + second + b"end"))
        self.assertIn("a.gz: is a damaged gzip file", self.refusal_of(first + second[:-8] + bytes(4) + second[-4:]))

    def test_oversized_input_is_refused_in_little_memory(self):
        self.assertIn("a.gz: is larger than the limit", self.refusal_of(gzip.compress(b"A" * 2**24) * 257))
        os.truncate(self.write("large", ">a\n"), 2**32 + 1)
        self.assertIn("large: is larger than the limit", self.ulpgate("likelihood", "--alignment", "large", "--model", "JC", status=2))
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2**20, "KiB")

    def test_deep_nesting(self):
        def nested(depth):
            return "(" * depth + "a:0.1" + "):0" * (depth - 1) + ",b:0.1)"

        rows = {"a": "A", "b": "A"}
        self.assertEqual(self.run_on(rows, nested(20_000), "JC")["reference"], self.run_on(rows, nested(1), "JC")["reference"])
        self.assertIn("deep:1: clades are nested past the limit", self.ulpgate(
            "likelihood", "--alignment", "a.fasta.gz", "--tree", self.write("deep", nested(1_000_001)), "--model", "JC", status=2))


unittest.main()
