"""PyTorch's dense and sparse tensors."""

from dataclasses import dataclass
from typing import Any

import torch

from .base import Coo, Kind


@dataclass(frozen=True, eq=False)
class _Compressed:
    """A CSR or CSC tensor under SciPy's names."""

    format: str
    shape: tuple[int, ...]
    indptr: Any
    indices: Any
    data: Any

    def tocoo(self) -> Coo:
        lines = torch.repeat_interleave(self.indptr.diff())
        row, col = (lines, self.indices) if self.format == "csr" else (self.indices, lines)
        # PyTorch cannot take the real part of a view into a compressed tensor.
        return Coo(self.shape, row, col, self.data.clone() if self.data.is_complex() else self.data)


class Torch(Kind):
    xp = torch

    def __init__(self, tensor: Any) -> None:
        self._device = tensor.device
        if self._device.type not in ("cpu", "cuda"):
            msg = f"a tensor must be on the CPU or a CUDA device, not on {self._device}"
            raise TypeError(msg)
        self.gpu = self._device.index if tensor.is_cuda else None

    def is_sparse(self, array: Any) -> bool:
        return bool(array.layout != torch.strided)

    def sparse(self, matrix: Any, name: str) -> Any:
        """Its `data` passes gradients on to the tensor."""
        shape = tuple(matrix.shape)
        if len(shape) != 2 or matrix.dense_dim():
            msg = f"{name} must have two sparse dimensions and no others, not the shape {shape}"
            raise ValueError(msg)
        if matrix.layout == torch.sparse_csr:
            indices = matrix.crow_indices(), matrix.col_indices()
            return _Compressed("csr", shape, *indices, matrix.values())
        if matrix.layout == torch.sparse_csc:
            indices = matrix.ccol_indices(), matrix.row_indices()
            return _Compressed("csc", shape, *indices, matrix.values())
        matrix = (matrix if matrix.is_sparse else matrix.to_sparse_coo()).coalesce()
        row, col = matrix.indices()
        return Coo(shape, row, col, matrix.values())

    def dense(self, array: Any, name: str) -> Any:
        if array.requires_grad:
            msg = f"{name} requires a gradient: use cgsolve.torch.solve, or detach it"
            raise RuntimeError(msg)
        return array

    def factor(self, matrix: Any, dtype: str) -> Any:
        return matrix.detach().to(getattr(torch, dtype))

    def type_of(self, array: Any) -> str:
        return str(array.dtype).removeprefix("torch.")

    def cast(self, array: Any, name: str, dtype: str) -> Any:
        return array.to(getattr(torch, dtype)).resolve_conj().resolve_neg().contiguous()

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=self._device)

    def address_of(self, array: Any) -> int:
        return int(array.data_ptr())

    def wait_for(self, array: Any) -> None:
        if self.gpu is not None:
            torch.cuda.current_stream(self._device).synchronize()
