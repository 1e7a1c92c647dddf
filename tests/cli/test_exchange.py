import sys
import unittest

import numpy as np
from testing.harness import BUILD, TOP, ProgramTest, findings


class Exchange(ProgramTest):
    def test_the_numpy_example_passes(self):
        self.ulpgate("export", "clover.twist/f64", "sweep", "--effort", "quick")
        self.record("sweep/manifest.json", "manifest")
        self.assertIn("no out.npy", self.ulpgate("check", "clover.twist", "sweep", status=3))
        self.call(sys.executable, TOP / "examples/numpy/twist.py", "sweep")
        self.assertIn("1 passed", self.ulpgate("check", "clover.twist", "sweep"))
        self.assertIn("not empty", self.ulpgate("export", "clover.twist", "sweep", status=2))

    def test_what_numpy_writes_is_read_or_named(self):
        self.ulpgate("export", "stout.exp/f32", "sweep", "--effort", "quick")
        for folder in sorted((self.here / "sweep/f32").iterdir(), reverse=True):
            q = np.load(folder / "q.npy").astype(float)
            values, vectors = np.linalg.eigh(q[..., 0] + 1j * q[..., 1])
            u = (vectors * np.exp(1j * values)[:, None] @ vectors.conj().swapaxes(1, 2)).astype(np.complex64)
            np.save(folder / "u.npy", u)

        def check(array, version=None, status=0, *more):
            with open(folder / "u.npy", "wb") as file:
                np.lib.format.write_array(file, array, version)
            return self.ulpgate("check", "stout.exp", "sweep", *more, status=status)

        pairs = np.stack([u.real, u.imag], -1)
        clean = check(pairs)
        for array, version in ((u.astype(">c8"), (1, 0)), (np.asfortranarray(u), (2, 0)), (np.asfortranarray(pairs.astype(">f4")), (3, 0))):
            self.assertEqual(check(array, version), clean)
        self.assertIn("has the type float64, and stout.exp/f32 needs float32", check(u.astype(complex), None, 2))
        self.assertIn("has the shape (5, 3, 3, 2)", check(u[:5], None, 2))

        u[7, 1, 2] += 1e-3
        check(u, None, 1, "--out", "out")
        (finding,) = findings(self.record("out/report.json"), "stout.exp").values()
        self.ulpgate("replay", "out/" + finding["case"], "--backend", "scalar")
        (folder / "u.npy").write_bytes((folder / "u.npy").read_bytes()[:-4])
        self.assertIn("bytes of data", self.ulpgate("check", "stout.exp", "sweep", status=2))
        np.save(folder / "q.npy", 2 * np.load(folder / "q.npy"))
        self.assertIn("q.npy: this input has changed", self.ulpgate("check", "stout.exp", "sweep", status=2))

    def test_narrow_arrays_with_several_sizes_go_out_and_come_back(self):
        gate = BUILD / "bin/softmax_gate"
        self.call(gate, "export", "softmax", "sweep", "--effort", "quick")
        (sweep,) = self.record("sweep/manifest.json", "manifest")["sweeps"]
        self.assertEqual((sweep["sizes"], sweep["inputs"][0]["type"]), (["rows", "cols"], "bfloat16"))
        # Half a unit before the cut rounds to nearest, and nothing before it truncates.
        for half, status in ((0x8000, 0), (0, 1)):
            for call in sweep["calls"]:
                folder = self.here / "sweep" / call["folder"]
                x = (np.load(folder / "x.npy").view("u2").astype("u4") << 16).view("f4").astype("f8")
                self.assertEqual(list(x.shape), [call["n"], *call["other_sizes"]])
                with np.errstate(invalid="ignore"):
                    e = np.exp(x - x.max(axis=1, keepdims=True))
                    y = (e / e.sum(axis=1, keepdims=True)).astype("f4")
                np.save(folder / "y.npy", ((y.view("u4") + half) >> 16).astype("u2").view("V2"))
            self.call(gate, "check", "softmax", "sweep", status=status)

    def test_a_users_own_inputs(self):
        (self.here / "dump").mkdir()
        c1 = np.linspace(0.003, 0.005, 5000, dtype=np.float32)
        np.save(self.here / "dump/c1.npy", c1)
        np.save(self.here / "dump/c0.npy", c1**1.5 / 5)
        verify = ["verify", "stout.coefficients", "--inputs", "dump", "--backend"]
        self.assertRegex(self.ulpgate(*verify, "scalar"), r"f32 +scalar +5,000")
        self.ulpgate(*verify, "classic", status=1)
        np.save(self.here / "dump/c0.npy", c1)
        self.assertIn("item 0 is outside the domain", self.ulpgate(*verify, "scalar", status=2))


unittest.main()
