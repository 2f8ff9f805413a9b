"""What the package asks of a framework."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Coo:
    """The entries of a sparse matrix, under SciPy's names, in arrays of any kind."""

    shape: tuple[int, ...]
    row: Any
    col: Any
    data: Any
    format = "coo"

    def tocoo(self) -> "Coo":
        return self


class Kind(ABC):
    """A framework's arrays on one device. Types go by NumPy's names, such as "float64"."""

    gpu: int | None = None  # None for host memory

    @property
    @abstractmethod
    def xp(self) -> Any:
        """The framework's counterpart of the module `numpy`."""

    def current(self) -> AbstractContextManager[object]:
        """Make this the device that the framework computes on, if it must be told."""
        return nullcontext()

    def is_sparse(self, array: Any) -> bool:
        return hasattr(array, "tocoo")

    def sparse(self, matrix: Any, name: str) -> Any:
        """Give a sparse matrix the members that one of SciPy's has."""
        return matrix

    def dense(self, array: Any, name: str) -> Any:
        """Check what the caller gave, and return the array that the other methods take."""
        return array

    def factor(self, matrix: Any, dtype: str) -> Any:
        """Make a matrix ready to multiply vectors of this type with `@`."""
        return matrix

    def type_of(self, array: Any) -> str:
        return str(array.dtype)

    def is_writable(self, array: Any) -> bool:
        return True

    @abstractmethod
    def cast(self, array: Any, name: str, dtype: str) -> Any:
        """Return the array if it is C-contiguous and of this type, and otherwise such a copy."""

    @abstractmethod
    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        """Make an array for the library to fill."""

    def filled(self, array: Any) -> Any:
        """Turn an array from `empty` into one for the caller."""
        return array

    @abstractmethod
    def address_of(self, array: Any) -> int: ...

    @abstractmethod
    def wait_for(self, array: Any) -> None:
        """Return when the framework has done the work that it has queued on the array."""
