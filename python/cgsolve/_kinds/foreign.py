"""Arrays on a GPU that are known only by their `__cuda_array_interface__`, such as Numba's."""

import math
import weakref
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import _driver
from .base import Kind


def _c_strides(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    return tuple(dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True, eq=False)
class GpuArray:
    """Memory on a GPU, for a framework to wrap: `cupy.asarray(x)`, `cuda.as_cuda_array(x)`."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    strides: tuple[int, ...] = field(repr=False)
    address: int = field(repr=False)
    read_only: bool = field(default=False, repr=False)
    base: object = field(default=None, repr=False)  # keeps the memory alive

    @classmethod
    def view_of(cls, array: Any) -> "GpuArray":
        interface = array.__cuda_array_interface__
        shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
        strides = tuple(interface.get("strides") or _c_strides(shape, dtype))
        address, read_only = interface["data"]
        return cls(shape, dtype, strides, address or 0, read_only, array)

    @property
    def is_contiguous(self) -> bool:
        axes = zip(self.shape, self.strides, _c_strides(self.shape, self.dtype), strict=True)
        return all(length <= 1 or stride == packed for length, stride, packed in axes)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "shape": self.shape,
            "typestr": self.dtype.str,
            "strides": None if self.is_contiguous else self.strides,
            "data": (self.address, self.read_only),
            "stream": None,  # no work on it is pending
            "version": 3,
        }

    @property
    def T(self) -> "GpuArray":
        return replace(self, shape=self.shape[::-1], strides=self.strides[::-1], base=self)

    def __getitem__(self, row: int) -> "GpuArray":
        address = self.address + range(self.shape[0])[row] * self.strides[0]
        return GpuArray(self.shape[1:], self.dtype, self.strides[1:], address, self.read_only, self)

    def ravel(self) -> "GpuArray":
        if not self.is_contiguous:
            msg = "only a contiguous array can be flattened in place"
            raise ValueError(msg)
        flat = (math.prod(self.shape),)
        return replace(self, shape=flat, strides=(self.dtype.itemsize,), base=self)


class Foreign(Kind):
    """With no framework to compute in, these arrays must come as the library needs them."""

    gpu: int

    def __init__(self, array: Any) -> None:
        address = array.__cuda_array_interface__["data"][0]  # null if it is empty
        self.gpu = _driver.gpu_holding(address) if address else _driver.current_gpu()

    @property
    def xp(self) -> Any:
        msg = "a dense matrix on the GPU must be an array of CuPy, PyTorch or JAX"
        raise TypeError(msg)

    def dense(self, array: Any, name: str) -> Any:
        """Wait for the array's stream here, since the view does not know it."""
        interface = array.__cuda_array_interface__
        if interface.get("mask") is not None:
            msg = f"{name} has masked values, and every one is needed"
            raise ValueError(msg)
        stream = interface.get("stream")
        if "stream" not in interface and hasattr(array, "__dlpack__"):
            stream = _driver.DEFAULT_STREAM
            array.__dlpack__(stream=stream)  # which now waits for the array's own
        if stream is not None:
            _driver.wait_for(stream, self.gpu)
        return GpuArray.view_of(array)

    def is_writable(self, array: Any) -> bool:
        return not array.__cuda_array_interface__["data"][1]

    def cast(self, array: Any, name: str, dtype: str) -> Any:
        if array.dtype != dtype:
            msg = f"{name} is on the GPU, so it must be {dtype}, not {array.dtype}"
            raise TypeError(msg)
        if not array.is_contiguous:
            msg = f"{name} is on the GPU, so each of its vectors must be contiguous"
            raise ValueError(msg)
        return array

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        element = np.dtype(dtype)
        address = _driver.allocate(math.prod(shape) * element.itemsize, self.gpu)
        array = GpuArray(shape, element, _c_strides(shape, element), address)
        weakref.finalize(array, _driver.free, address, self.gpu).atexit = False
        return array

    def address_of(self, array: Any) -> int:
        return int(array.address)

    def wait_for(self, array: Any) -> None:
        """`dense` has waited."""
