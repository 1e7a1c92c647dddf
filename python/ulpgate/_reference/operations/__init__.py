"""The one table of operations, which PyTorch and NumPy share. Each module adds the rows of one kind."""

from ulpgate._reference.operations import (  # noqa: F401
    activations,
    arithmetic,
    creation,
    indexing,
    layers,
    layout,
    losses,
    products,
    ranks,
    reductions,
    windows,
)
from ulpgate._reference.operations.table import TABLE, Nature, Row

__all__ = ["TABLE", "Nature", "Row"]
