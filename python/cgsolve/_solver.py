"""Sets up once, and solves many times."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import call, library
from ._arrays import Array, Matrix, points_of
from ._keywords import choice, count, number
from ._monitor import Monitor, Watcher

Preconditioner = Literal["auto", "none", "jacobi", "multigrid", "cholesky", "amg"]
Precision = Literal["double", "single"]
Triangle = Literal["upper", "lower"]

_OTHER_PRECONDITIONER = (
    _abi.FINISHED_WITH_JACOBI | _abi.PRECONDITIONER_REBUILT | _abi.PRECONDITIONER_CHANGED
)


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
    imbalance: float = 0.0  # the norm of b's part in the null space, if removed or to blame

    @property
    def converged(self) -> bool:
        """Whether the residual, recomputed for this very x, meets the tolerance."""
        return self.status == "converged"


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
        coordinates: Any = None,
        precision: Precision = "double",
        triangle: Triangle | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        options = _abi.SetupOptions(
            preconditioner=choice("preconditioner", preconditioner, _abi.PRECONDITIONERS),
            precision=choice("precision", precision, _abi.PRECISIONS),
        )
        self._triangle = choice("triangle", triangle, _abi.TRIANGLES)
        self._lock = threading.RLock()
        self._busy = False
        self._solver, self._device = c_void_p(), c_void_p()
        self._finalizer = weakref.finalize(self, _release, self._solver, self._device)
        self._finalizer.atexit = False  # a daemon thread may still be solving then

        device_options = _abi.DeviceOptions(threads=count("threads", threads or 0))
        call("device_open", str(device).encode(), device_options, self._device)
        self._device_info = _abi.DeviceInfo()
        library.cgsolve_device_describe(self._device, self._device_info)
        self.device: str = self._device_info.name.decode()

        matrix = Matrix(A, self._triangle, self._device_info)
        if coordinates is not None:
            points = points_of(coordinates, self._device_info)
            options.coordinates = points.address
            options.points, options.dimensions = points.shape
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
        """Make other threads wait, and refuse a call that would wait for itself."""
        with self._lock:
            if self._busy:
                msg = "a solver cannot be used from its own monitor"
                raise RuntimeError(msg)
            try:
                self._busy = True
                yield
            finally:
                self._busy = False

    def _handle(self) -> c_void_p:
        if not self._finalizer.alive:
            msg = "the solver is closed"
            raise ValueError(msg)
        return self._solver

    def _vector(self, array: Any, name: str) -> Array:
        vector = Array(array, name, self._device_info)
        if vector.size != self.n:
            msg = f"{name} has {vector.size} values, but A has {self.n} rows"
            raise ValueError(msg)
        return vector

    def _output(self, out: Any) -> Array:
        x = self._vector(out, "out")
        if x.is_copy or x.read_only:
            msg = "out must be a writable, contiguous float64 array"
            raise ValueError(msg)
        return x

    def _start_from(self, x0: Any, x: Array, b: Array) -> None:
        guess = self._vector(x0, "x0")
        if guess.address == x.address:
            return
        if x.overlaps(b) or x.overlaps(guess):
            msg = "out may be x0 itself, but otherwise may share no memory with x0 or b"
            raise ValueError(msg)
        call("device_copy", self._device, x.address, guess.address, x.bytes)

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
        project_rhs: bool = False,
    ) -> Result:
        """Solve Ax = b until |b - Ax| <= max(rtol |b|, atol), and return when x is ready.

        The vectors are NumPy arrays, or CuPy or PyTorch ones on the solver's GPU, with n values in
        any shape. x goes into `out`, which may be `x0`, or into a new array like b.
        `monitor(iteration, residual_norm)` is called between batches of iterations, and stops the
        solve by returning True. `project_rhs` first removes from b its part in the null space of a
        singular A, in a copy. Not converging raises nothing: look at the result.
        """
        watcher = Watcher(monitor)
        options = _abi.SolveOptions(
            rtol=number("rtol", rtol),
            atol=number("atol", atol),
            max_iterations=-1
            if max_iterations is None
            else count("max_iterations", max_iterations),
            use_guess=x0 is not None,
            monitor=_abi.Monitor(watcher),
            project_rhs=bool(project_rhs),
        )
        result, estimates = _abi.Result(), _abi.Estimates()
        with self._in_use():
            solver = self._handle()
            rhs = self._vector(b, "b")
            x = self._output(rhs.empty_like() if out is None else out)
            if x0 is not None:
                self._start_from(x0, x, rhs)
            with watcher:
                call("solve", solver, rhs.address, x.address, options, result)
                if result.warnings & _OTHER_PRECONDITIONER:
                    self._describe()
            library.cgsolve_solver_estimate(solver, estimates)
        return Result(
            x=x.owner if out is None else out,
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
            imbalance=result.imbalance,
        )

    def update(self, A: Any, *, keep_preconditioner: bool = False) -> None:
        """Replace the matrix by one of the same size, perhaps keeping the old preconditioner."""
        with self._in_use():
            solver = self._handle()
            matrix = Matrix(A, self._triangle, self._device_info)
            call("solver_update", solver, matrix.descriptor, bool(keep_preconditioner))
            self._describe()

    def close(self) -> None:
        """Free the device's memory now, without waiting for the garbage collector."""
        with self._in_use():
            self._finalizer()

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
