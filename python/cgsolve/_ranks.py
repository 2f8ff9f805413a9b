"""Keeps the MPI ranks that share a system in step. Without a communicator, nothing happens here."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

from . import _abi, _devices
from ._vectors import Space

# What fails on one rank is raised on the others as the first of these that it is.
_SHARED_TYPES = (TypeError, ValueError, MemoryError, ImportError, KeyboardInterrupt)


@dataclass(frozen=True)
class Rows:
    """A rank's place among the rows of the whole system."""

    first: int
    own: int
    total: int


class Ranks:
    """The ranks of an mpi4py communicator, or one process. All must make the same calls."""

    def __init__(self, comm: Any) -> None:
        if comm is not None and not hasattr(comm, "py2f"):
            msg = f"comm must be a communicator of mpi4py's, not {comm!r}"
            raise TypeError(msg)
        if comm is not None and (not comm or comm.Is_inter()):
            msg = "comm must be an intracommunicator, and not COMM_NULL"
            raise ValueError(msg)
        self._comm: Any = comm
        self.have_comm = comm is not None

    def together(self) -> AbstractContextManager[None]:
        """Raise on all ranks if the block raises on any, so that none is left waiting."""
        return self._sharing_failure() if self.have_comm else nullcontext()

    @contextmanager
    def _sharing_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            shared = next((each for each in _SHARED_TYPES if isinstance(error, each)), RuntimeError)
            self._comm.allgather(shared(f"on rank {self._comm.rank}: {error}"))
            raise
        for failure in filter(None, self._comm.allgather(None)):
            raise failure

    def require_same(self, what: str, value: object) -> None:
        """Refuse a value that differs from one rank to another."""
        values = self._comm.allgather(value) if self.have_comm else []
        for rank, other in enumerate(values):
            if other != values[0]:
                msg = f"{what} is {values[0]} on rank 0, but {other} on rank {rank}"
                raise ValueError(msg)

    def space_for(self, space: Space, vectors: Any) -> Space:
        """Tell a rank without rows whether its shape (0, k) is a block, or no planes of a grid."""
        if not self.have_comm:
            return space
        shape = getattr(vectors, "shape", None)
        is_grid = space.n > 0 and shape is not None and not space.is_block(tuple(shape))
        others_are_grids = any(self._comm.allgather(is_grid))
        return replace(space, has_blocks=not others_are_grids) if space.n == 0 else space

    def rows_of(self, a: Any) -> Rows | None:
        """Put the ranks' rows of A one after another."""
        if not self.have_comm:
            return None
        with self.together():
            if len(getattr(a, "shape", ())) != 2:
                msg = "with comm, A must have the shape (own rows, n)"
                raise ValueError(msg)
        counts, rank = self._comm.allgather(int(a.shape[0])), self._comm.rank
        return Rows(first=sum(counts[:rank]), own=counts[rank], total=sum(counts))

    def acquire(self, name: str, threads: int) -> _devices.Device:
        """Give a device of this name, which the caller must release."""
        if not self.have_comm:
            return _devices.acquire(name, threads)
        with self.together():
            _abi.mpi_library()
        return _devices.MpiDevice(name, threads, self._comm)
