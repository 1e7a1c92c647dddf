"""A plain likelihood in NumPy, which shares nothing with the program under test."""

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

LETTERS = " ACMGRSVTWYHKDBN"


def states_of(row: str) -> np.ndarray:
    masks = np.array([LETTERS.index(letter) for letter in row.replace("-", "N")])
    return (masks[:, None] >> np.arange(4) & 1).astype(float)


def transition(exchangeabilities: Sequence[float], pi: np.ndarray, distance: float) -> np.ndarray:
    q = np.zeros((4, 4))
    for (i, j), rate in zip(itertools.combinations(range(4), 2), exchangeabilities, strict=True):
        q[i, j], q[j, i] = rate * pi[j], rate * pi[i]
    q -= np.diag(q.sum(axis=1))
    root = np.sqrt(pi)
    values, vectors = np.linalg.eigh(root[:, None] * q / root / -(pi @ q.diagonal()))
    return np.eye(4) + (vectors * np.expm1(values * distance) @ vectors.T) / root[:, None] * root


def site_likelihoods(
    rows: dict[str, str], tree: str, exchangeabilities: Sequence[float], pi: np.ndarray, rate: float
) -> np.ndarray:
    clades: list[np.ndarray] = [np.ones(4)]
    for opening, name, length in re.findall(r"(\()|([^(),:;]+|\))(?::([^(),;]+))?", tree.strip()):
        if opening:
            clades.append(np.ones(4))
            continue
        below = clades.pop() if name == ")" else states_of(rows[name])
        clades[-1] = clades[-1] * (below @ transition(exchangeabilities, pi, rate * float(length or 0)).T)
    return clades[0] @ pi


def log_likelihood(
    rows: dict[str, str],
    tree: str,
    exchangeabilities: Sequence[float] = (1,) * 6,
    frequencies: Sequence[float] = (0.25,) * 4,
    rates: Sequence[float] = (1,),
    weights: Sequence[float] | None = None,
    invariant: float = 0,
) -> float:
    """The rates are scaled to a mean of 1 over all sites."""
    shares = np.array(weights or [1] * len(rates), dtype=float)
    shares *= (1 - invariant) / shares.sum()
    classes = [(invariant, 0.0), *zip(shares, np.array(rates) / (shares @ rates), strict=True)]
    pi = np.array(frequencies) / sum(frequencies)
    return float(
        np.log(sum(share * site_likelihoods(rows, tree, exchangeabilities, pi, rate) for share, rate in classes)).sum()
    )


def gamma_rates(shape: int, classes: int, median: bool = False) -> list[float]:
    """For a whole-numbered shape, whose distribution function is elementary."""

    def below(order: int, x: float) -> float:
        return 1 - math.exp(-x) * sum(x**k / math.factorial(k) for k in range(order))

    def quantile(probability: float) -> float:
        low, high = 0.0, 100.0
        for _ in range(100):
            middle = (low + high) / 2
            low, high = (middle, high) if below(shape, middle) < probability else (low, middle)
        return low

    if median:
        return [quantile((c + 0.5) / classes) for c in range(classes)]
    return list(np.diff([0, *(below(shape + 1, quantile(c / classes)) for c in range(1, classes)), 1]))


TREE = "((t1:0.11,t2:0.07):0.05,(t3:0.21,(t4:0.04,t5:0.13):0.09):0.06,((t6:0.17,t7:0.02):0.08,t8:0.31):0.03);"
# Columns on which programs differ about invariant sites, and about counting frequencies.
AMBIGUOUS_COLUMNS = ["--------", "RRRRRRRR", "RAAAAAAA", "ARAAAAAA", "RMRMRMRM", "-CCC-CCY", "YY-NKKTT"]


def simulated_rows(sites: int, ambiguous: bool = False) -> dict[str, str]:
    """Sites that evolved along TREE, of which a third are invariant."""
    random = np.random.default_rng(1)
    pi = np.array([0.35, 0.27, 0.15, 0.23])
    rates = random.choice([0, 0, 0.5, 1, 2, 5], sites)
    rows: dict[str, str] = {}
    ancestors = [random.choice(4, sites, p=pi)]
    # Read backwards, a branch's length comes before its clade.
    for opening, name, length in reversed(re.findall(r"(\()|([^(),:;]+|\))(?::([^(),;]+))?", TREE)):
        if opening:
            ancestors.pop()
            continue
        p = {
            rate: transition((1.5, 6, 0.8, 1.3, 9, 1), pi, rate * float(length or 0)).cumsum(axis=1)
            for rate in set(rates)
        }
        states = np.array(
            [
                np.searchsorted(p[rate][state, :3], random.random())
                for rate, state in zip(rates, ancestors[-1], strict=True)
            ]
        )
        if name == ")":
            ancestors.append(states)
        else:
            extra = "".join(column[int(name[1]) - 1] for column in AMBIGUOUS_COLUMNS) * ambiguous
            rows[name] = "".join("ACGT"[state] for state in states) + extra
    return dict(sorted(rows.items()))


def phylip(rows: dict[str, str]) -> str:
    return f"{len(rows)} {len(next(iter(rows.values())))}\n" + "".join(f"{name}  {row}\n" for name, row in rows.items())


def balanced(names: Sequence[str], length: float) -> str:
    if len(names) == 1:
        return f"{names[0]}:{length}"
    half = len(names) // 2
    return f"({balanced(names[:half], length)},{balanced(names[half:], length)}):{length}"


def conflicting_rows(taxa: int) -> dict[str, str]:
    """On balanced branches of 1e-37, each four taxa give just over 2^-256, and disagree with the next four."""
    return {f"t{i}": "ACATGCGT"[i % 8] for i in range(taxa)}
