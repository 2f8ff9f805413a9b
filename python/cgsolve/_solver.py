"""Sets up once, and solves many times."""

import operator
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_void_p
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import call, library
from ._arrays import Array, Matrix
from ._monitor import Monitor, Watcher

Preconditioner = Literal["auto", "none", "jacobi", "multigrid", "cholesky"]
Precision = Literal["double", "single"]
Triangle = Literal["upper", "lower"]


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome of one solve, under the names of the result file."""

    x: Any = field(repr=False)  # has the shape of b, and lies where b does
    status: str
    iterations: int
    residual_norm: float  # the true |b - Ax|
    relative_residual: float
    history: NDArray[np.float64] = field(repr=False)  # iterations + 1 residual norms
    condition_estimate: float
    energy_error_estimate: float
    preconditioner: str  # this and the next were in use at the end
    precision: str
    solve_seconds: float
    explanation: str  # the likely cause, if it did not converge
    warnings: tuple[str, ...]

    @property
    def converged(self) -> bool:
        """Whether the residual, recomputed for this very x, meets the tolerance."""
        return self.status == "converged"


def _choice(name: str, value: str | None, choices: Sequence[str | None]) -> int:
    if value not in choices:
        msg = f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}"
        raise ValueError(msg)
    return choices.index(value)


def _count(name: str, value: int | None, default: int) -> int:
    """Check a count, which ctypes would wrap round silently."""
    if value is None:
        return default
    if not 0 <= operator.index(value) < 2**63:
        msg = f"{name} must be from 0 to 2**63 - 1, not {value}"
        raise ValueError(msg)
    return value


def _release(solver: c_void_p, device: c_void_p) -> None:
    library.cgsolve_solver_destroy(solver)
    library.cgsolve_device_close(device)


class Solver:
    """A symmetric matrix on a device, with its preconditioner.

    `A` is a SciPy or CuPy sparse matrix, or a dense NumPy one. It is copied. The other arguments
    are the command's options of the same names. Solving releases the GIL.
    """

    def __init__(
        self,
        A: Any,
        *,
        preconditioner: Preconditioner = "auto",
        precision: Precision = "double",
        triangle: Triangle | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        options = _abi.SetupOptions(
            preconditioner=_choice("preconditioner", preconditioner, _abi.PRECONDITIONERS),
            precision=_choice("precision", precision, _abi.PRECISIONS),
        )
        self._triangle = _choice("triangle", triangle, _abi.TRIANGLES)
        self._lock = threading.Lock()
        self._solver, self._device = c_void_p(), c_void_p()
        self._finalizer = weakref.finalize(self, _release, self._solver, self._device)
        self._finalizer.atexit = False  # a daemon thread may still be solving then

        device_options = _abi.DeviceOptions(threads=_count("threads", threads, 0))
        call("device_open", device.encode(), device_options, self._device)
        self._device_info = _abi.DeviceInfo()
        library.cgsolve_device_describe(self._device, self._device_info)
        self.device: str = self._device_info.name.decode()

        matrix = Matrix(A, self._triangle, self._device_info)
        call("solver_create", self._device, matrix.descriptor, options, self._solver)
        self._describe()

    def _describe(self) -> None:
        info = _abi.SolverInfo()
        library.cgsolve_solver_describe(self._solver, info)
        self.n: int = info.n
        self.preconditioner: str = _abi.PRECONDITIONERS[info.preconditioner]
        self.preconditioner_detail: str = info.preconditioner_detail.decode()
        self.device_bytes: int = info.device_bytes
        self.setup_seconds: float = info.load_seconds + info.setup_seconds
        self._warnings: int = info.warnings

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            if not self._finalizer.alive:
                msg = "the solver is closed"
                raise ValueError(msg)
            yield

    def _vector(self, array: Any, name: str) -> Array:
        vector = Array(array, name, self._device_info)
        if vector.size != self.n:
            msg = f"{name} has {vector.size} values, but A has {self.n} rows"
            raise ValueError(msg)
        return vector

    def _output(self, out: Any) -> Array:
        x = self._vector(out, "out")
        if x.owner is not out or x.read_only:
            msg = "out must be a writable, contiguous float64 array"
            raise ValueError(msg)
        return x

    def _start_from(self, x0: Any, x: Array, b: Array) -> None:
        if x.address == b.address and x0 is not x.owner:
            msg = "out cannot be b when there is an x0"
            raise ValueError(msg)
        guess = self._vector(x0, "x0")
        if guess.address != x.address:
            call("device_copy", self._device, x.address, guess.address, 8 * self.n)

    def solve(
        self,
        b: Any,
        x0: Any = None,
        *,
        rtol: float = 1e-8,
        atol: float = 0.0,
        max_iterations: int | None = None,
        out: Any = None,
        monitor: Monitor | None = None,
    ) -> Result:
        """Solve Ax = b until |b - Ax| <= max(rtol |b|, atol), and return when x is ready.

        The vectors are NumPy arrays, or CuPy or PyTorch ones on the solver's GPU, with n values in
        any shape. x goes into `out`, which may be `x0`, or into a new array like b.
        `monitor(iteration, residual_norm)` is called every few milliseconds, and stops the solve
        by returning True. Not converging raises nothing: look at the result.
        """
        watcher = Watcher(monitor)
        options = _abi.SolveOptions(
            rtol=rtol,
            atol=atol,
            max_iterations=_count("max_iterations", max_iterations, -1),
            use_guess=x0 is not None,
            monitor=_abi.Monitor(watcher),
        )
        result, estimates = _abi.Result(), _abi.Estimates()
        with self._in_use():
            rhs = self._vector(b, "b")
            x = self._output(rhs.empty_like() if out is None else out)
            if x0 is not None:
                self._start_from(x0, x, rhs)
            with watcher.watching():
                call("solve", self._solver, rhs.address, x.address, options, result)
            library.cgsolve_solver_estimate(self._solver, estimates)
        return Result(
            x=x.owner,
            status=_abi.REASONS[result.reason],
            iterations=result.iterations,
            residual_norm=result.residual_norm,
            relative_residual=result.relative_residual,
            history=np.array(watcher.history),
            condition_estimate=estimates.condition,
            energy_error_estimate=estimates.energy_error,
            preconditioner=_abi.PRECONDITIONERS[result.preconditioner],
            precision=_abi.PRECISIONS[result.precision],
            solve_seconds=result.solve_seconds,
            explanation=result.explanation.decode(),
            warnings=_abi.warning_texts(result.warnings | self._warnings),
        )

    def update(self, A: Any, *, keep_preconditioner: bool = False) -> None:
        """Replace the matrix by one of the same size, perhaps keeping the old preconditioner."""
        with self._in_use():
            matrix = Matrix(A, self._triangle, self._device_info)
            call("solver_update", self._solver, matrix.descriptor, keep_preconditioner)
            self._describe()

    def close(self) -> None:
        """Free the device's memory now, without waiting for the garbage collector."""
        with self._lock:
            self._finalizer()

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
