"""A sweep goes out and comes back as .npy files, through `export`, `check` and `--inputs`."""

import re
import sys
from pathlib import Path

import numpy as np

from program import BUILD, TOP, call, findings, record, ulpgate


def test_the_numpy_example_passes():
    ulpgate("export", "clover.twist/f64", "sweep", "--effort", "quick")
    record("sweep/manifest.json", "manifest")
    assert "no out.npy" in ulpgate("check", "clover.twist", "sweep", status=3)
    call(sys.executable, TOP / "examples/numpy/twist.py", "sweep")
    assert "1 passed" in ulpgate("check", "clover.twist", "sweep")
    assert "not empty" in ulpgate("export", "clover.twist", "sweep", status=2)


def test_what_numpy_writes_is_read_or_named():
    ulpgate("export", "stout.exp/f32", "sweep", "--effort", "quick")
    for folder in sorted(Path("sweep/f32").iterdir(), reverse=True):
        q = np.load(folder / "q.npy").astype(float)
        values, vectors = np.linalg.eigh(q[..., 0] + 1j * q[..., 1])
        u = (vectors * np.exp(1j * values)[:, None] @ vectors.conj().swapaxes(1, 2)).astype(np.complex64)
        np.save(folder / "u.npy", u)

    def check(array, version=None, status=0, *more):
        with open(folder / "u.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)
        return ulpgate("check", "stout.exp", "sweep", *more, status=status)

    pairs = np.stack([u.real, u.imag], -1)
    clean = check(pairs)
    for array, version in (
        (u.astype(">c8"), (1, 0)),
        (np.asfortranarray(u), (2, 0)),
        (np.asfortranarray(pairs.astype(">f4")), (3, 0)),
    ):
        assert check(array, version) == clean
    assert "has the type float64, and stout.exp/f32 needs float32" in check(u.astype(complex), None, 2)
    assert "has the shape (5, 3, 3, 2)" in check(u[:5], None, 2)

    u[7, 1, 2] += 1e-3
    check(u, None, 1, "--out", "out")
    (finding,) = findings(record("out/report.json"), "stout.exp").values()
    ulpgate("replay", "out/" + finding["case"], "--backend", "scalar")
    (folder / "u.npy").write_bytes((folder / "u.npy").read_bytes()[:-4])
    assert "bytes of data" in ulpgate("check", "stout.exp", "sweep", status=2)
    np.save(folder / "q.npy", 2 * np.load(folder / "q.npy"))
    assert "q.npy: this input has changed" in ulpgate("check", "stout.exp", "sweep", status=2)


def test_narrow_arrays_with_several_sizes_go_out_and_come_back():
    gate = BUILD / "bin/softmax_gate"
    call(gate, "export", "softmax", "sweep", "--effort", "quick")
    (sweep,) = record("sweep/manifest.json", "manifest")["sweeps"]
    assert (sweep["sizes"], sweep["inputs"][0]["type"]) == (["rows", "cols"], "bfloat16")
    # Half a unit before the cut rounds to nearest, and nothing before it truncates.
    for half, status in ((0x8000, 0), (0, 1)):
        for exported in sweep["calls"]:
            folder = Path("sweep") / exported["folder"]
            x = (np.load(folder / "x.npy").view("u2").astype("u4") << 16).view("f4").astype("f8")
            assert list(x.shape) == [exported["n"], *exported["other_sizes"]]
            with np.errstate(invalid="ignore"):
                e = np.exp(x - x.max(axis=1, keepdims=True))
                y = (e / e.sum(axis=1, keepdims=True)).astype("f4")
            np.save(folder / "y.npy", ((y.view("u4") + half) >> 16).astype("u2").view("V2"))
        call(gate, "check", "softmax", "sweep", status=status)


def test_a_users_own_inputs():
    Path("dump").mkdir()
    c1 = np.linspace(0.003, 0.005, 5000, dtype=np.float32)
    np.save("dump/c1.npy", c1)
    np.save("dump/c0.npy", c1**1.5 / 5)
    verify = ["verify", "stout.coefficients", "--inputs", "dump", "--backend"]
    assert re.search(r"f32 +scalar +5,000", ulpgate(*verify, "scalar"))
    ulpgate(*verify, "classic", status=1)
    np.save("dump/c0.npy", c1)
    assert "item 0 is outside the domain" in ulpgate(*verify, "scalar", status=2)
