"""Hands dense arrays of any kind to the library."""

import math
from typing import Any

import numpy as np

from ._devices import Device
from ._kinds import Kind, kind_of

REAL, COMPLEX = "float64", "complex128"

_BYTES = {REAL: 8, COMPLEX: 16, "float32": 4, "int32": 4, "int64": 8}


def is_complex(values: Any) -> bool:
    """Whether an array, a list, a matrix or an operator is complex."""
    if isinstance(values, list | tuple):
        return bool(np.iscomplexobj(values))
    dtype = getattr(values, "dtype", None)
    return dtype.kind == "c" if isinstance(dtype, np.dtype) else "complex" in str(dtype)


def dense(array: Any, name: str) -> tuple[Kind, Any]:
    """Check that the caller gave a dense array of numbers, and return its kind with it."""
    kind = kind_of(array)
    if kind.is_sparse(array):
        way_out = f": use {name}.toarray()" if hasattr(array, "toarray") else ""
        msg = f"{name} must be a dense array{way_out}"
        raise TypeError(msg)
    return kind, kind.dense(array, name)


def require_reachable(kind: Kind, name: str, device: Device) -> None:
    """Refuse memory on any GPU but the device's."""
    if kind.gpu not in (None, device.gpu):
        msg = f"{name} is on cuda:{kind.gpu}, but the solver is on {device.name}"
        raise ValueError(msg + f': give the solver device="cuda:{kind.gpu}"')


class Array:
    """A C-contiguous array of one of `types`, on which no work is pending.

    One of another type becomes the first of them, in the memory where it lies.
    """

    def __init__(
        self, kind: Kind, array: Any, name: str, device: Device, types: tuple[str, ...] = (REAL,)
    ) -> None:
        require_reachable(kind, name, device)
        found = kind.type_of(array)
        if found.startswith("complex") and COMPLEX not in types:
            msg = f"{name} must hold real numbers, not {found}, unless the solver has dtype=complex"
            raise TypeError(msg)
        self.kind = kind
        self.type = found if found in types else types[0]
        self.owner = kind.cast(array, name, self.type)
        self.is_copy = self.owner is not array
        kind.wait_for(self.owner)
        self.address = kind.address_of(self.owner)
        self.shape = tuple(self.owner.shape)
        self.size: int = math.prod(self.shape)
        self.bytes = self.size * _BYTES[self.type]

    def overlaps(self, other: "Array") -> bool:
        """Whether the two share memory."""
        return -self.bytes < self.address - other.address < other.bytes


def points_of(coordinates: Any, device: Device) -> Array:
    """Take coordinates as (points, 2 or 3), or as the transpose of that."""
    kind, points = dense(coordinates, "coordinates")
    shape = tuple(points.shape)
    if len(shape) != 2 or not {2, 3} & set(shape):
        msg = f"coordinates must have the shape (points, 2 or 3) or its transpose, not {shape}"
        raise ValueError(msg)
    return Array(kind, points if shape[1] in (2, 3) else points.T, "coordinates", device)
