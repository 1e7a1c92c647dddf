"""What holds at a tie, where each value's own slope may be anything from 0 to 1.

If a result is always one of the inputs' values, the tied ones must share its gradient, and so add up to it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

from ulpgate._reference.arrays import Array
from ulpgate._reference.declarations import Declarations, Declared
from ulpgate._reference.definitions import Definition
from ulpgate._reference.spelling import SUM
from ulpgate._reference.terms import Expr, Symbol, Term, as_number, is_op

HEADING = "# Values that tie may share a gradient in any way, but must add up to it."


def _candidates(body: Term) -> Iterator[Term]:
    """All that its value may be taken from, but for the padding of a window."""
    if not isinstance(body, Expr):
        yield body
    elif body.op == "read" and isinstance(source := body.arguments[0], Definition):
        yield from _candidates(source.placed(source.body, body.arguments[1:]))
    elif first := {"largest": 4, "smallest": 4, "if": 2, "max": 1, "min": 1, "fmax": 1, "fmin": 1}.get(body.op):
        for part in body.arguments[first - 1 :]:
            yield from _candidates(part)
    elif abs(as_number(body) or 0) != math.inf:
        yield body


def _total(head: Declarations, array: Declared, kept_axes: int) -> str:
    speller = head.speller()
    indices = [speller.bind(Symbol(extent=extent)) for extent in array.shape]
    text = array.name + f"[{', '.join(indices)}]" * bool(indices)
    for index, extent in reversed(list(zip(indices, array.shape, strict=True))[kept_axes:]):
        text = f"sum({index} < {speller.text(extent, SUM)}: {text})"
    return text


def rule_on_ties(head: Declarations, output: Definition, gradients: Mapping[Array, Declared]) -> Sequence[str]:
    """The statement for the only output, if it has one. `gradients` are those of the inputs."""
    (seed,) = head.seeds.values()
    found = list(_candidates(output.body))
    reads = [one.arguments for one in found if isinstance(one, Expr) and is_op(one, "read")]
    if len(reads) < max(len(found), 1) or any(source not in gradients for source, *_ in reads):
        return []

    def passes_through(axis: int) -> bool:
        return all(
            at[axis : axis + 1] == [output.indices[axis]] and gradients[source].shape[axis] == seed.shape[axis]
            for source, *at in reads
        )

    kept_axes = next((axis for axis in range(len(seed.shape)) if not passes_through(axis)), len(seed.shape))
    shares = dict.fromkeys(_total(head, gradients[source], kept_axes) for source, *_ in reads)
    return [HEADING, f"ensure {_total(head, seed, kept_axes)} = {' + '.join(shares)}"]
