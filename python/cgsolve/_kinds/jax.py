"""JAX's arrays and sparse matrices, outside its transformations."""

from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.sparse import BCOO, BCSR, JAXSparse

from .base import Coo, Kind
from .numpy import HOST


def require_sparse(matrix: Any, name: str) -> None:
    """Refuse all but a plain two-dimensional BCOO or BCSR matrix."""
    if not isinstance(matrix, BCOO | BCSR):
        msg = f"{name} must be a BCOO or BCSR matrix, not {type(matrix).__name__}"
        raise TypeError(msg)
    if matrix.ndim != 2 or matrix.n_batch or matrix.n_dense:
        msg = f"{name} must have two sparse dimensions and no others, unlike {matrix}"
        raise ValueError(msg)


def entries_of(matrix: Any, name: str) -> Coo:
    """List the entries of a sparse matrix, traced or not. Its padding becomes zeros."""
    require_sparse(matrix, name)
    matrix = matrix.to_bcoo() if isinstance(matrix, BCSR) else matrix
    row, col = matrix.indices.astype(int).T
    stored = (row < matrix.shape[0]) & (col < matrix.shape[1])
    row, col, data = (jnp.where(stored, each, 0) for each in (row, col, matrix.data))
    return Coo(matrix.shape, row, col, data)


class Jax(Kind):
    """The library's doubles exist even where JAX's 64-bit mode is off, but stay out of sight."""

    xp = jnp

    def __init__(self, device: Any) -> None:
        self._device = device
        self.gpu = device.local_hardware_id if device.platform == "gpu" else None

    def is_sparse(self, array: Any) -> bool:
        return isinstance(array, JAXSparse)

    def sparse(self, matrix: Any, name: str) -> Any:
        return entries_of(matrix, name)

    def is_writable(self, array: Any) -> bool:
        return False

    def cast(self, array: Any, name: str, dtype: str) -> Any:
        with jax.enable_x64(True):
            return array if array.dtype == dtype else array.astype(dtype)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        """Nothing can have read a new array, so it is safe to write."""
        with jax.enable_x64(True):
            return jnp.zeros(shape, dtype, device=self._device)

    def filled(self, array: Any) -> Any:
        return self.cast(array, "x", jax.dtypes.canonicalize_dtype(array.dtype))

    def address_of(self, array: Any) -> int:
        return int(array.unsafe_buffer_pointer())

    def wait_for(self, array: Any) -> None:
        array.block_until_ready()


def kind_of_jax(array: Any) -> Kind:
    """An array that is not all on one CPU or GPU is left to NumPy, which gathers it."""
    is_sparse = isinstance(array, JAXSparse)
    values = array.data if is_sparse else array
    if isinstance(values, jax.core.Tracer):
        msg = "under jit, grad or vmap, use cgsolve.jax.solve"
        raise TypeError(msg)
    device, *others = jnp.asarray(values).devices() if is_sparse else values.devices()
    in_one_place = not others and device.platform in ("cpu", "gpu")
    return Jax(device) if in_one_place or is_sparse else HOST
