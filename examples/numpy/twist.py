"""clover.twist in NumPy, judged through files.

    ulpgate export clover.twist/f64 sweep --effort quick
    python3 twist.py sweep
    ulpgate check clover.twist/f64 sweep
"""

import json
import sys
from pathlib import Path

import numpy as np

R = np.array([[0, -1, 0, -1], [1, 0, 1, 0], [0, -1, 0, 1], [1, 0, -1, 0]])


def twist(a, clover, psi):
    blocks = np.zeros((len(clover), 2, 6, 6), complex)
    columns, rows = np.triu_indices(6, 1)
    blocks[..., rows, columns] = clover[..., 6::2] + 1j * clover[..., 7::2]
    blocks += blocks.conj().swapaxes(-1, -2)
    blocks[..., range(6), range(6)] = clover[..., :6] + 1j * a * np.array([[1], [-1]])
    chiral = (R @ (psi[..., 0] + 1j * psi[..., 1])).reshape(-1, 2, 6, 1)
    return R.T @ (blocks @ chiral).reshape(-1, 4, 3) / 2


top = Path(sys.argv[1])
for sweep in json.loads((top / "manifest.json").read_text())["sweeps"]:
    for call in sweep["calls"]:
        folder = top / call["folder"]
        inputs = {array["name"]: np.load(folder / f"{array['name']}.npy") for array in sweep["inputs"]}
        np.save(folder / "out.npy", twist(**inputs))
