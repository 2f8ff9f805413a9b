"""Describes a sparse or dense matrix to the library."""

import math
from typing import Any

from . import _abi
from ._arrays import COMPLEX, Array, dense, is_complex
from ._devices import Device
from ._kinds import Coo, Kind, kind_of
from ._ranks import Rows

_VALUE_TYPES = {"float64": 0, "float32": 1}  # cgsolve_precision
_INDEX_TYPES = {"int64": 1, "int32": 0}  # cgsolve_index_type


def square_size(a: Any, name: str) -> int:
    """Give the number of rows of a matrix or an operator."""
    if len(a.shape) != 2 or a.shape[0] != a.shape[1]:
        msg = f"{name} must be a square matrix: expected 2-D with equal sides, not {tuple(a.shape)}"
        raise ValueError(msg)
    return int(a.shape[0])


def require_shape(a: Any, shape: tuple[int, int]) -> None:
    """Check a rank's part of A."""
    if tuple(a.shape) != shape:
        msg = f"with comm, this rank's A must have the shape {shape}, not {tuple(a.shape)}"
        raise ValueError(msg)


def kind_of_matrix(a: Any) -> Kind:
    """Tell where the entries of a matrix lie."""
    return kind_of(a.data if isinstance(a, Coo) else a)


def _require_length(member: str, array: Any, length: int) -> None:
    """Keep the library from reading past a member that was replaced after A was made."""
    if (size := math.prod(array.shape)) != length:
        msg = f"A.{member} has {size} values, not {length}"
        raise ValueError(msg)


def _nonzeros(a: Any, xp: Any) -> Coo:
    row, col = xp.where(a != 0)
    return Coo(a.shape, row, col, a[row, col])


def _in_whole_system(a: Any, rows: Rows, xp: Any) -> Coo:
    """Number a rank's rows as the whole system does."""
    row, col = a.row, a.col
    if 2 * rows.total >= 2**31:  # twice, for a real form
        row, col = xp.asarray(row, dtype=xp.int64), xp.asarray(col, dtype=xp.int64)
    return Coo((rows.own, rows.total), row + rows.first, col, a.data)


def _real_form(a: Any, xp: Any) -> Coo:
    """Turn each entry p + qi into the block [[p, -q], [q, p]], which is symmetric for Hermitian A.

    So a complex vector serves as it lies, and a band only doubles its width.
    """
    row, col, p = 2 * a.row, 2 * a.col, a.data
    if is_complex(a.data):
        p, q = a.data.real, a.data.imag
        blocks = [(row, col, p), (row, col + 1, -q), (row + 1, col, q), (row + 1, col + 1, p)]
    else:
        blocks = [(row, col, p), (row + 1, col + 1, p)]
    row, col, data = map(xp.concatenate, zip(*blocks, strict=True))
    return Coo((2 * a.shape[0], 2 * a.shape[1]), row, col, data)


class Matrix:
    """A descriptor of a matrix, with the arrays that it points into."""

    def __init__(
        self, a: Any, dtype: str, triangle: int, device: Device, rows: Rows | None = None
    ) -> None:
        kind = kind_of_matrix(a)
        is_sparse = isinstance(a, Coo) or kind.is_sparse(a)
        if not isinstance(a, Coo):
            a = kind.sparse(a, "A") if is_sparse else kind.dense(a, "A")
        if rows is None:
            square_size(a, "A")
        else:
            require_shape(a, (rows.own, rows.total))
        self._device = device
        self._arrays: list[Array] = []

        with kind.current():
            a = a if is_sparse else _nonzeros(a, kind.xp)
            if rows is not None and (a.format != "csr" or dtype == COMPLEX):
                a = _in_whole_system(a.tocoo(), rows, kind.xp)
            a = _real_form(a.tocoo(), kind.xp) if dtype == COMPLEX else a
            self.descriptor = _abi.Matrix(n=a.shape[1], own_rows=a.shape[0], triangle=triangle)
            if a.format == "dia" and a.data.size:
                self._take_diagonals(a)
            elif a.format in ("csr", "csc"):
                self._take_compressed(a)
            else:
                self._take_coordinates(a.tocoo())
        self.bytes = sum(array.bytes for array in self._arrays)

    def _point(self, member: str, array: Any, *types: str) -> Array:
        held = Array(*dense(array, "A"), "A", self._device, types)
        self._arrays.append(held)
        setattr(self.descriptor, member, held.address)
        return held

    def _take_values(self, matrix_format: int, values: Any) -> Array:
        held = self._point("values", values, *_VALUE_TYPES)
        self.descriptor.format, self.descriptor.value_type = matrix_format, _VALUE_TYPES[held.type]
        return held

    def _take_diagonals(self, a: Any) -> None:
        _require_length("offsets", a.offsets, len(a.data))
        self._take_values(_abi.DIAGONALS, a.data)
        self._point("offsets", a.offsets.tolist(), "int64")
        self.descriptor.diagonals, self.descriptor.stride = a.data.shape
        self.descriptor.width = min(self.descriptor.stride, self.descriptor.n)

    def _take_compressed(self, a: Any) -> None:
        matrix_format, member = (_abi.CSR, "columns") if a.format == "csr" else (_abi.CSC, "rows")
        _require_length("indptr", a.indptr, self.descriptor.own_rows + 1)
        values = self._take_values(matrix_format, a.data)
        pointers = self._point("pointers", a.indptr, *_INDEX_TYPES)
        indices = self._point(member, a.indices, *_INDEX_TYPES)
        self.descriptor.entries = min(values.size, indices.size)
        self.descriptor.pointer_type = _INDEX_TYPES[pointers.type]
        self.descriptor.index_type = _INDEX_TYPES[indices.type]

    def _take_coordinates(self, a: Any) -> None:
        self.descriptor.entries = self._take_values(_abi.COO, a.data).size
        _require_length("row", a.row, self.descriptor.entries)
        _require_length("col", a.col, self.descriptor.entries)
        rows = self._point("rows", a.row, *_INDEX_TYPES)
        self._point("columns", a.col, rows.type)
        self.descriptor.index_type = _INDEX_TYPES[rows.type]
