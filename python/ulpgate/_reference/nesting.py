"""Arguments and results may be lists, tuples and dictionaries of arrays, at any depth."""

from collections.abc import Callable, Iterator
from typing import Any


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: mapped(change, entry) for key, entry in value.items()}
    if not isinstance(value, list | tuple):
        return change(value)
    entries = [mapped(change, entry) for entry in value]
    if hasattr(value, "_fields"):
        return type(value)(*entries)
    return entries if isinstance(value, list) else tuple(entries)


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each with the name of its way there, such as `state_0`. None is left out."""
    if isinstance(value, dict | list | tuple):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(entry, f"{name}_{key}" if name else str(key))
    elif value is not None:
        yield name, value
