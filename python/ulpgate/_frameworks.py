"""Shows the engine's guarded memory as each framework's arrays, and copies results into it."""

import ctypes
import importlib
import os
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ulpgate._formats import Array, framework_name, numpy_type

WRITABLE = 0x200
# No allocation of the engine starts off a multiple of this.
BASE_ALIGNMENT = 256

_memory_at = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)


class Place(NamedTuple):
    """Where an array lies. Its steps count bytes."""

    element: str
    dtype: np.dtype[Any]
    address: int
    shape: list[int]
    steps: list[int]

    def extent(self) -> tuple[int, int]:
        """The lowest address, and the bytes from there to the end."""
        if 0 in self.shape:
            return self.address, 0
        start, size = self.address, self.dtype.itemsize
        for length, step in zip(self.shape, self.steps, strict=True):
            start += min(step, 0) * (length - 1)
            size += abs(step) * (length - 1)
        return start, size


def host_view(place: Place) -> Array:
    start, size = place.extent()
    if size == 0:
        return np.empty(place.shape, place.dtype)
    memory = _memory_at(start, size, WRITABLE)
    return np.ndarray(place.shape, place.dtype, memory, place.address - start, place.steps)


def gpu_number(device: str) -> int:
    return -1 if device == "cpu" else int(device.partition(":")[2] or 0)


class NumPy:
    can_write = True

    def view(self, place: Place) -> Any:
        return host_view(place)

    def as_array(self, value: Any) -> Any:
        """None for what is no array."""
        return np.asarray(value) if hasattr(value, "__array__") else None

    def type_of(self, element: str) -> object:
        return numpy_type(element)

    def clone(self, array: Any) -> Any:
        return array.copy()

    def store(self, array: Any, place: Place) -> None:
        self.view(place)[...] = array

    def store_number(self, number: float, place: Place) -> None:
        self.store(np.array(number, place.dtype), place)

    def converted(self, values: Any, element: str) -> Any:
        """An array of that type, from a number or from any array."""
        return np.asarray(values).astype(numpy_type(element))

    def on_stream(self, stream: int) -> AbstractContextManager[object]:
        """Makes a CUDA stream the current one."""
        return nullcontext()


class Jax(NumPy):
    """Its arrays cannot view other memory or be written, so the engine's stay on the host and are copied."""

    can_write = False

    def __init__(self, device: str) -> None:
        # The user's own process may hold most of the GPU already.
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        self._jax = importlib.import_module("jax")
        self._device = self._jax.devices(device.partition(":")[0])[max(gpu_number(device), 0)]
        self._jax.config.update("jax_default_device", self._device)

    def view(self, place: Place) -> Any:
        return self._jax.device_put(host_view(place).copy(), self._device)

    def store(self, array: Any, place: Place) -> None:
        host_view(place)[...] = array


class CuPy(NumPy):
    def __init__(self, device: str) -> None:
        self._cupy = importlib.import_module("cupy")
        self._number = gpu_number(device)
        self._cupy.cuda.Device(self._number).use()

    def view(self, place: Place) -> Any:
        start, size = place.extent()
        if size == 0:
            return self._cupy.empty(place.shape, place.dtype)
        cuda = self._cupy.cuda
        pointer = cuda.MemoryPointer(cuda.UnownedMemory(start, size, None, self._number), place.address - start)
        return self._cupy.ndarray(place.shape, place.dtype, pointer, place.steps)

    def as_array(self, value: Any) -> Any:
        return self._cupy.asarray(value) if isinstance(value, self._cupy.ndarray | np.ndarray | np.generic) else None

    def store_number(self, number: float, place: Place) -> None:
        self.store(self._cupy.array(number, place.dtype), place)

    def on_stream(self, stream: int) -> Any:
        cuda = self._cupy.cuda
        if hasattr(cuda.Stream, "from_external"):
            return cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, stream)))
        return cuda.ExternalStream(stream)


class Torch(NumPy):
    def __init__(self, device: str) -> None:
        self._torch = importlib.import_module("torch")
        self._device = device
        if device != "cpu":
            self._torch.cuda.set_device(gpu_number(device))
            # So that starting the GPU does not count towards the first call's time-out.
            self._torch.zeros(1, device=device)

    def view(self, place: Place) -> Any:
        torch, dtype = self._torch, self.type_of(place.element)
        start, size = place.extent()
        if size == 0:
            return torch.empty(place.shape, dtype=dtype, device=self._device)
        # As in any slice of a tensor, the storage is aligned and the offset is not.
        lead = start % BASE_ALIGNMENT
        if self._device == "cpu":
            storage = torch.frombuffer(_memory_at(start - lead, lead + size, WRITABLE), dtype=dtype)
        else:
            interface = {"shape": (lead + size,), "typestr": "|u1", "data": (start - lead, False), "version": 2}
            storage = torch.as_tensor(SimpleNamespace(__cuda_array_interface__=interface)).view(dtype)
        # Detached, or torch.compile would specialise on the storage's length too.
        width = place.dtype.itemsize
        return storage.as_strided(place.shape, [step // width for step in place.steps], lead // width).detach()

    def as_array(self, value: Any) -> Any:
        return value.detach() if isinstance(value, self._torch.Tensor) else None

    def type_of(self, element: str) -> object:
        return getattr(self._torch, framework_name(element))

    def clone(self, array: Any) -> Any:
        return array.clone()

    def store(self, array: Any, place: Place) -> None:
        view = self.view(place)
        if array.data_ptr() != view.data_ptr() or array.stride() != view.stride():
            view.copy_(array)

    def store_number(self, number: float, place: Place) -> None:
        self.view(place).fill_(number)

    def converted(self, values: Any, element: str) -> Any:
        return self._torch.as_tensor(values, dtype=self.type_of(element), device=self._device)

    def on_stream(self, stream: int) -> Any:
        cuda = self._torch.cuda
        return cuda.stream(cuda.ExternalStream(stream, gpu_number(self._device)))


def open_framework(arrays: str, device: str) -> NumPy:
    if arrays == "jax":
        return Jax(device)
    if arrays == "torch":
        return Torch(device)
    return CuPy(device) if arrays == "cupy" else NumPy()
