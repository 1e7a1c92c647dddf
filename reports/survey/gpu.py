"""What the libraries of PyTorch kernels share. Nothing here opens the GPU until a lane calls it."""

import importlib.metadata
import shutil
from collections.abc import Callable
from typing import Any

import torch

from survey.entry import Entry, Reference, UnavailableError

DEVICE = "cuda"
# The lanes share one GPU, which cannot hold an array of 2^31 values for each.
MOST_VALUES = 2**24


def version_on_a_gpu(package: str) -> str:
    if not shutil.which("nvidia-smi"):
        raise UnavailableError("it needs a GPU")
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError as error:
        raise UnavailableError(error) from error


def normal(*shape: int, dtype: Any = torch.bfloat16) -> Any:
    """The example defines the realistic inputs, so each run makes the same one."""
    generator = torch.Generator(DEVICE).manual_seed(sum(shape) + len(shape))
    return torch.randn(shape, generator=generator, device=DEVICE).to(dtype)


def by_formula(function: str, formula: str, number_format: str, kernel: Callable[..., Any], **at: int) -> Entry:
    """With a production shape it gets quick effort, and else standard."""
    keywords = {"arrays": "torch", "device": DEVICE} | ({"at": [at]} if at else {"sizes": {"n": (0, MOST_VALUES)}})
    return Entry(
        function,
        formula,
        number_format,
        kernel=kernel,
        keywords=keywords,
        effort="quick" if at else "standard",
        seconds=50,
    )


def by_reference(
    function: str, reference: Reference, number_format: str, kernel: Callable[..., Any], **keywords: Any
) -> Entry:
    seconds = 150 if "backward" in keywords else 70
    return Entry(function, reference, number_format, kernel=kernel, keywords=keywords, effort="quick", seconds=seconds)
