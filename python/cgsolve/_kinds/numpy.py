"""NumPy's arrays, SciPy's matrices, and whatever else NumPy can convert."""

from functools import lru_cache
from typing import Any

import numpy as np

from .base import Kind


@lru_cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy takes microseconds to spell it out."""
    return dtype.name


class NumPy(Kind):
    xp = np

    def dense(self, array: Any, name: str) -> Any:
        if isinstance(array, np.ma.MaskedArray) and array.mask.any():
            msg = f"{name} has masked values, and every one is needed"
            raise ValueError(msg)
        values = np.asarray(array)
        if values.dtype.kind not in "biufc":
            found = values.dtype if values.ndim else f"be a {type(array).__name__}"
            msg = f"{name} must hold real or complex numbers, not {found}"
            raise TypeError(msg)
        return values

    def type_of(self, array: Any) -> str:
        return _name_of(array.dtype)

    def is_writable(self, array: Any) -> bool:
        return isinstance(array, np.ndarray) and array.flags.writeable

    def cast(self, array: Any, name: str, dtype: str) -> Any:
        flags = array.flags
        if array.dtype == dtype and flags.c_contiguous and flags.aligned:
            return array
        return np.array(array, dtype, order="C")

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return np.empty(shape, dtype)

    def address_of(self, array: Any) -> int:
        return int(array.ctypes.data)

    def wait_for(self, array: Any) -> None:
        """NumPy queues nothing."""


HOST = NumPy()
