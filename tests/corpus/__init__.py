"""Kernels with known verdicts, against which the tolerance is calibrated.

    ulpgate.verify(entry.kernel, entry.formula, **entry.keywords)

Every entry of SOUND should pass, and every entry of WRONG should fail. The corpus is model-labelled, by each kernel's
arithmetic and not by what the gate says of it. A wrong kernel has one planted fault, which its name gives.
"""

from . import attention, elementwise, gradients, measures, norms, products, pytorch, softmax, sums
from .entries import Entry

__all__ = ["SOUND", "WRONG", "Entry"]

_SUBJECTS = (sums, norms, softmax, products, attention, elementwise, gradients, measures)

SOUND: list[Entry] = [entry for subject in (*_SUBJECTS, pytorch) for entry in subject.SOUND]
WRONG: list[Entry] = [entry for subject in _SUBJECTS for entry in subject.WRONG]
