"""CuPy's arrays and sparse matrices."""

from typing import Any

import cupy

from .base import Kind


class CuPy(Kind):
    """CuPy works on the current GPU, so each method first makes that the array's own."""

    xp = cupy

    def __init__(self, array: Any) -> None:
        self.gpu = (array.data if self.is_sparse(array) else array).device.id

    def current(self) -> Any:
        return cupy.cuda.Device(self.gpu)

    def cast(self, array: Any, name: str, dtype: str) -> Any:
        if array.dtype == dtype and array.flags.c_contiguous:
            return array
        with self.current():
            return array.astype(dtype, order="C")

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        with self.current():
            return cupy.empty(shape, dtype)

    def address_of(self, array: Any) -> int:
        return int(array.data.ptr)

    def wait_for(self, array: Any) -> None:
        with self.current():
            cupy.cuda.get_current_stream().synchronize()
