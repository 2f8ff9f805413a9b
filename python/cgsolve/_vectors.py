"""Lays the caller's vectors out as the library takes them: one after another."""

from dataclasses import dataclass
from typing import Any

from ._arrays import COMPLEX, Array, dense
from ._devices import Device
from ._kinds import Kind, kind_of


@dataclass(frozen=True, eq=False)
class Space:
    """The vectors of one solver. A block of them is an (n, k) array with k above 1."""

    n: int
    dtype: str
    device: Device
    has_blocks: bool = True

    @property
    def bytes(self) -> int:
        """The size of one vector."""
        return self.n * (16 if self.dtype == COMPLEX else 8)

    def count(self, vectors: Array) -> int:
        if self.n == 0:  # a rank without rows has only the shape to go by
            return max(vectors.shape[0], 1) if len(vectors.shape) == 2 else 1
        return vectors.size // self.n

    def is_block(self, shape: tuple[int, ...]) -> bool:
        return self.has_blocks and len(shape) == 2 and shape[0] == self.n and shape[1] > 1

    def addresses(self, vectors: Array) -> list[int]:
        return [vectors.address + v * self.bytes for v in range(self.count(vectors))]

    def take(self, array: Any, name: str, counts: tuple[int, ...] = ()) -> Array:
        """Take n values in any shape, or a block. `counts` limits the number of vectors."""
        kind, array = dense(array, name)
        shape = tuple(array.shape)
        is_block = self.is_block(shape)
        vectors = Array(kind, array.T if is_block else array, name, self.device, (self.dtype,))
        if not is_block and vectors.size != self.n:
            msg = f"{name} has {vectors.size} values, but A has {self.n} rows"
            raise ValueError(msg + (f": its shape is {shape}" if len(shape) > 1 else ""))
        if counts and self.count(vectors) not in counts:
            wanted = (self.n, counts[-1]) if counts[-1] > 1 else (self.n,)
            msg = f"{name} must have the shape {wanted}, not {shape}"
            raise ValueError(msg)
        return vectors

    def empty(self, kind: Kind, shape: tuple[int, ...]) -> Array:
        return Array(kind, kind.empty(shape, self.dtype), "b", self.device, (self.dtype,))

    def give(self, vectors: Array) -> Any:
        """Turn what `empty` made, and the library has filled, into the caller's array."""
        array = vectors.kind.filled(vectors.owner)
        return array.T if self.count(vectors) > 1 else array

    def fetch(self, kind: Kind, address: int) -> Any:
        """Copy one of the library's vectors into an array that the caller may change or keep."""
        vector = self.empty(kind, (self.n,))
        self.device.copy(vector.address, address, self.bytes)
        return self.give(vector)

    def take_output(self, out: Any, count: int) -> Array:
        """Take the caller's array for x. A block is copied if its columns are not contiguous."""
        x = self.take(out, "out", (count,))
        kind = kind_of(out)
        fits = kind.is_writable(out) and kind.type_of(kind.dense(out, "out")) == self.dtype
        if not fits or (x.is_copy and count == 1):
            msg = f"out must be a writable, contiguous {self.dtype} array"
            raise ValueError(msg)
        return x

    def give_output(self, x: Array, out: Any) -> Any:
        """Complete `take_output`, now that the library has filled x."""
        if x.is_copy:
            with x.kind.current():
                out[...] = x.owner.T
            x.kind.wait_for(out)
        return out
