"""Hands NumPy, CuPy and PyTorch arrays, and sparse matrices made of them, to the library."""

import math
from typing import Any

import numpy as np

from . import _abi

_VALUE_TYPES = ("float64", "float32")  # in the order of cgsolve_precision
_INDEX_TYPES = ("int32", "int64")  # in the order of cgsolve_index_type


def gpu_of(array: Any) -> int | None:
    """Give the number of the GPU that holds an array, or None for host memory."""
    on_gpu = hasattr(array, "__cuda_array_interface__")
    return int(array.__dlpack_device__()[1]) if on_gpu else None


class Array:
    """A C-contiguous array of one of `types`, ready to be used on the device's stream.

    A host array is converted if need be. One on a GPU is never copied.
    """

    def __init__(
        self, array: Any, name: str, device: _abi.DeviceInfo, types: tuple[str, ...] = ("float64",)
    ) -> None:
        gpu = gpu_of(array)
        if gpu is None:
            self.owner = _on_host(array, name, types)
            self.is_copy = not (
                isinstance(array, np.ndarray) and np.may_share_memory(self.owner, array)
            )
            interface = self.owner.__array_interface__
        else:
            self.owner, self.is_copy = array, False
            interface = array.__cuda_array_interface__
            _check_on_gpu(interface, name, types)
            if gpu != device.gpu:
                msg = f"{name} is on cuda:{gpu}, but the solver is on {device.name.decode()}"
                raise ValueError(msg)
            # By DLPack's rules, our stream now waits for the work on the array's current stream.
            array.__dlpack__(stream=device.stream)
        self.address: int = interface["data"][0]
        self.read_only: bool = interface["data"][1]
        self.shape = tuple(interface["shape"])
        self.size: int = math.prod(self.shape)
        self.bytes: int = self.size * np.dtype(interface["typestr"]).itemsize
        self.type = types.index(np.dtype(interface["typestr"]).name)

    def overlaps(self, other: "Array") -> bool:
        """Whether the two share memory."""
        return -self.bytes < self.address - other.address < other.bytes

    def empty_like(self) -> Any:
        """Make an array of the same kind, in the same memory."""
        if hasattr(self.owner, "new_empty"):  # PyTorch
            return self.owner.new_empty(self.shape)
        return np.empty_like(self.owner)  # NumPy hands a CuPy array on to CuPy


def points_of(coordinates: Any, device: _abi.DeviceInfo) -> Array:
    """Take coordinates as (points, 2 or 3), or as the transpose of that."""
    if gpu_of(coordinates) is None:
        coordinates = np.asanyarray(coordinates)
    shape = tuple(coordinates.shape)
    if len(shape) != 2 or not {2, 3} & set(shape):
        msg = f"coordinates must have the shape (points, 2 or 3) or its transpose, not {shape}"
        raise ValueError(msg)
    if shape[1] not in (2, 3):
        is_tensor = hasattr(coordinates, "contiguous")  # PyTorch
        coordinates = coordinates.T.contiguous() if is_tensor else coordinates.T.copy()
    return Array(coordinates, "coordinates", device)


def _on_host(array: Any, name: str, types: tuple[str, ...]) -> Any:
    if hasattr(array, "tocoo"):
        msg = f"{name} must be a dense array: use {name}.toarray()"
        raise TypeError(msg)
    if isinstance(array, np.ma.MaskedArray) and array.mask.any():
        msg = f"{name} has masked values, and every one is needed"
        raise ValueError(msg)
    array = np.asarray(array)
    if array.dtype.kind not in "biuf":
        msg = f"{name} must hold real numbers, not {array.dtype}"
        raise TypeError(msg)
    widest = max(types, key=lambda each: np.dtype(each).itemsize)
    dtype = np.dtype(array.dtype.name if array.dtype.name in types else widest)
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"])


def _check_on_gpu(interface: dict[str, Any], name: str, types: tuple[str, ...]) -> None:
    found = np.dtype(interface["typestr"]).name
    if found not in types:
        msg = f"{name} is on the GPU, so it must be {' or '.join(types)}, not {found}"
        raise TypeError(msg)
    if interface.get("strides") is not None:
        msg = f"{name} is on the GPU, so it must be contiguous"
        raise ValueError(msg)


def _square_size(a: Any) -> int:
    if len(a.shape) != 2 or a.shape[0] != a.shape[1]:
        msg = f"A must be a square matrix, not of shape {tuple(a.shape)}"
        raise ValueError(msg)
    return int(a.shape[0])


def _require_length(member: str, array: Any, length: int) -> None:
    """Keep the library from reading past a member that was replaced after A was made."""
    if array.size != length:
        msg = f"A.{member} has {array.size} values, not {length}"
        raise ValueError(msg)


class Matrix:
    """A descriptor of a sparse or dense matrix, with the arrays that it points into."""

    def __init__(self, a: Any, triangle: int, device: _abi.DeviceInfo) -> None:
        if callable(a) or hasattr(a, "matvec"):
            msg = "A must be a matrix, not a LinearOperator or a function: its entries are needed"
            raise TypeError(msg)
        if not hasattr(a, "tocoo"):
            a = _on_host(a, "A", _VALUE_TYPES)
        self.descriptor = _abi.Matrix(n=_square_size(a), triangle=triangle)
        self._device = device
        self._arrays: list[Array] = []

        if isinstance(a, np.ndarray):
            rows, columns = np.nonzero(a)
            self._take_coordinates(rows, columns, a[rows, columns])
        elif a.format == "dia" and a.data.size:
            self._take_diagonals(a)
        elif a.format in ("csr", "csc"):
            self._take_compressed(a)
        else:
            a = a.tocoo()
            self._take_coordinates(a.row, a.col, a.data)

    def _point(self, member: str, array: Any, types: tuple[str, ...]) -> Array:
        held = Array(array, "A", self._device, types)
        self._arrays.append(held)
        setattr(self.descriptor, member, held.address)
        return held

    def _take_values(self, matrix_format: int, values: Any) -> None:
        self.descriptor.format = matrix_format
        self.descriptor.value_type = self._point("values", values, _VALUE_TYPES).type

    def _take_diagonals(self, a: Any) -> None:
        _require_length("offsets", a.offsets, len(a.data))
        self._take_values(_abi.DIAGONALS, a.data)
        self._point("offsets", a.offsets.tolist(), ("int64",))
        self.descriptor.diagonals, self.descriptor.stride = a.data.shape
        self.descriptor.width = min(self.descriptor.stride, self.descriptor.n)

    def _take_compressed(self, a: Any) -> None:
        matrix_format, indices = (_abi.CSR, "columns") if a.format == "csr" else (_abi.CSC, "rows")
        _require_length("indptr", a.indptr, self.descriptor.n + 1)
        self._take_values(matrix_format, a.data)
        self.descriptor.entries = min(a.data.size, a.indices.size)
        self.descriptor.pointer_type = self._point("pointers", a.indptr, _INDEX_TYPES).type
        self.descriptor.index_type = self._point(indices, a.indices, _INDEX_TYPES).type

    def _take_coordinates(self, rows: Any, columns: Any, values: Any) -> None:
        _require_length("row", rows, values.size)
        _require_length("col", columns, values.size)
        self._take_values(_abi.COO, values)
        self.descriptor.entries = values.size
        index_type = self.descriptor.index_type = self._point("rows", rows, _INDEX_TYPES).type
        self._point("columns", columns, (_INDEX_TYPES[index_type],))
