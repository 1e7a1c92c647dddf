"""The compiled parts: the ulpgate program, and the library built from python/native."""

import ctypes
import functools
import json
import os
from pathlib import Path
from typing import Any

from ulpgate._errors import UsageError

FOLDER = Path(__file__).parent / "native"
PROGRAM = FOLDER / "ulpgate"


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(FOLDER / "libulpgate_python.so"))


def ask(function: str, *arguments: object) -> Any:
    """Calls a function of records.cpp."""
    call = library()[function]
    call.restype = ctypes.c_char_p
    reply = json.loads(call(*(os.fsencode(one) if isinstance(one, str | Path) else one for one in arguments)))
    if "error" in reply:
        raise UsageError(reply["error"])
    return reply["value"]
