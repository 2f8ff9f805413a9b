"""Sets up once, and solves many times."""

import sys
import threading
import warnings
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_void_p, sizeof
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from . import _abi, _devices
from ._abi import call, library
from ._arrays import COMPLEX, REAL, Array, is_complex, points_of
from ._callbacks import Call, LinearMap, Maps, Monitor, Observer
from ._inverse import Inverse
from ._keywords import choice, count, number
from ._kinds import HOST, Coo, Kind, kind_of
from ._matrices import Matrix, require_shape, square_size
from ._operators import best_device, is_operator, linear_map
from ._ranks import Ranks
from ._result import Result, result_of, summary_of
from ._vectors import Space

Preconditioner = Literal["auto", "none", "jacobi", "multigrid", "cholesky", "amg"]
Precision = Literal["double", "single"]
Triangle = Literal["upper", "lower"]

_WORK_VECTORS = 8  # about how many the library may take for each vector of a block


def _release(solver: c_void_p, device: _devices.Device) -> None:
    library.cgsolve_solver_destroy(solver)
    device.release()


def _warn_unclosed(*_: object) -> None:
    """Leave it open: closing is collective, and each rank collects garbage in its own time."""
    warnings.warn("a Solver with comm was never closed", ResourceWarning, stacklevel=1)


def _type_for(dtype: DTypeLike | None, *operands: Any) -> str:
    if dtype is None:
        return COMPLEX if any(map(is_complex, operands)) else REAL
    return (REAL, COMPLEX)[choice("dtype", np.dtype(dtype).name, (REAL, COMPLEX))]


def _wants_framework(a: Any) -> bool:
    """Whether x on the host is of b's kind. With a matrix that SciPy takes, it is NumPy's."""
    if isinstance(a, Coo) or is_operator(a, "A"):
        return True
    kind = kind_of(a)
    return kind is not HOST and kind.is_sparse(a)


class Solver:
    """A symmetric or Hermitian matrix on a device, with its preconditioner.

    `A` is a sparse or dense matrix of NumPy, SciPy, CuPy, PyTorch or JAX, which is copied, or an
    operator with `shape` and `matvec`. `preconditioner` is a name, or a matrix or an operator that
    is near the inverse of A. `dtype=complex` lets a real A take complex vectors. The other
    arguments are the command's options of the same names. Solving releases the GIL.

    With `comm`, a communicator of mpi4py's, all ranks make each call together, `close` included.
    Each gives its own rows of A, in the shape (own rows, n), and of every vector.
    """

    def __init__(
        self,
        A: Any,
        *,
        preconditioner: Preconditioner | Any = "auto",
        coordinates: Any = None,
        precision: Precision = "double",
        triangle: Triangle | None = None,
        device: str = "auto",
        threads: int | None = None,
        dtype: DTypeLike | None = None,
        comm: Any = None,
    ) -> None:
        self._ranks = ranks = Ranks(comm)
        is_name = isinstance(preconditioner, str)
        name, m = (preconditioner, None) if is_name else ("auto", preconditioner)
        with ranks.together():
            options = _abi.SetupOptions(
                preconditioner=choice("preconditioner", name, _abi.PRECONDITIONERS),
                precision=choice("precision", precision, _abi.PRECISIONS),
            )
            self._triangle = choice("triangle", triangle, _abi.TRIANGLES)
            self._type = _type_for(dtype, A, m)
            self._wants_framework = _wants_framework(A)
            device = best_device(A, m) if device == "auto" else str(device)
            threads = count("threads", threads or 0)
        ranks.require_same("dtype", self._type)
        self._rows = ranks.rows_of(A)
        self._lock = threading.RLock()
        self._busy = False
        self._maps = Maps()

        self._solver = c_void_p()
        self._device = ranks.acquire(device, threads)
        when_collected = _warn_unclosed if ranks.have_comm else _release
        self._finalizer = weakref.finalize(self, when_collected, self._solver, self._device)
        self._finalizer.atexit = False  # a daemon thread may still be solving then
        self.device: str = self._device.name
        self.dtype: np.dtype[Any] = np.dtype(self._type)
        try:
            self._create(A, m, coordinates, options)
        except Exception:
            self.close()
            raise

    def _create(self, a: Any, m: Any, coordinates: Any, options: _abi.SetupOptions) -> None:
        with ExitStack() as held:
            with self._ranks.together():
                matrix = held.enter_context(self._described(a))
                self.n: int = matrix.own_rows // 2 if self._type == COMPLEX else matrix.own_rows
                self._space = Space(self.n, self._type, self._device)
                if matrix.product:
                    self._maps.product = linear_map(a, "A", self._space)
                if m is not None:
                    self._maps.inverse = linear_map(m, "M", self._space)
                    options.inverse = self._maps.inverse_callback()
                if coordinates is not None:
                    points = points_of(coordinates, self._device)
                    options.coordinates = points.address
                    options.points, options.dimensions = points.shape
            self._set_up("solver_create", self._device.handle, matrix, options, self._solver)

    @contextmanager
    def _described(self, a: Any) -> Iterator[_abi.Matrix]:
        """Give a descriptor of A, or of its real form, and keep what it points into."""
        rows = self._rows
        if is_operator(a, "A"):
            if rows is not None:
                require_shape(a, (rows.own, rows.own))
            own, parts = square_size(a, "A"), 2 if self._type == COMPLEX else 1
            yield _abi.Matrix(
                format=_abi.MATRIX_FREE,
                n=parts * (own if rows is None else rows.total),
                own_rows=parts * own,
                product=self._maps.product_callback(),
            )
        else:
            matrix = Matrix(a, self._type, self._triangle, self._device, rows)
            self._device.expect(matrix.bytes)
            yield matrix.descriptor

    def _set_up(self, function: str, *arguments: object) -> None:
        try:
            call(function, *arguments)
        except MemoryError:
            self._device.expect(sys.maxsize)  # so that it is closed, with whatever it has taken
            raise
        except ValueError as error:
            if self._type == COMPLEX:
                note = "; this is A's real form, whose rows 2i and 2i + 1 stand for row i"
                error.args = (f"{error}{note}, and which is symmetric if A is Hermitian",)
            raise
        self._describe()

    def _describe(self) -> None:
        info = _abi.SolverInfo()
        library.cgsolve_solver_describe(self._solver, info)
        self.preconditioner: str = _abi.preconditioner_name(info.preconditioner)
        self.preconditioner_detail: str = info.preconditioner_detail.decode()
        self.device_bytes: int = info.device_bytes
        self.setup_seconds: float = info.load_seconds + info.setup_seconds
        self._warnings: int = info.warnings
        self._device.expect(info.device_bytes)

    @contextmanager
    def _in_use(self, *, closing: bool = False) -> Iterator[None]:
        """Make other threads wait, and refuse a call that would wait for itself."""
        with self._lock:
            if self._busy:
                msg = "a solver cannot be used from its own monitor, callback or operators"
                raise RuntimeError(msg)
            if not (closing or self._finalizer.alive):
                msg = "the solver is closed"
                raise ValueError(msg)
            try:
                self._busy = True
                yield
            finally:
                self._busy = False

    def _empty_like(self, vectors: Array) -> Array:
        follows = vectors.kind.gpu is not None or self._wants_framework
        return self._space.empty(vectors.kind if follows else HOST, vectors.shape)

    def _start_from(self, space: Space, x0: Any, x: Array, b: Array) -> None:
        """Copy the guess into x. "Mb" is only checked, as applying M involves all ranks."""
        if isinstance(x0, str):
            choice("x0", x0, ("Mb",))
        guess = b if isinstance(x0, str) else space.take(x0, "x0", (1, space.count(b)))
        if guess is not b and (guess.address, guess.bytes) == (x.address, x.bytes):
            return
        if x.overlaps(b) or x.overlaps(guess):
            msg = "out may be x0 itself, but otherwise may share no memory with x0 or b"
            raise ValueError(msg)
        if guess is not b:  # one guess may serve every vector
            for address in space.addresses(x)[:: space.count(guess)]:
                self._device.copy(address, guess.address, guess.bytes)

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
        callback: Observer | None = None,
        project_rhs: bool = False,
    ) -> Result:
        """Solve Ax = b until |b - Ax| <= max(rtol |b|, atol), and return when x is ready.

        b has n values in any shape, or the shape (n, k) for k right-hand sides. It lies on the host
        or on the solver's GPU. x goes into `out`, which may be `x0`, or into a new array like b.
        `x0="Mb"` starts from the preconditioner's answer. `monitor(iteration, residual_norm)` is
        called between batches of iterations, and stops the solve by returning True. `callback(xk)`
        gets a copy of every iterate. `project_rhs` first removes from b its part in the null space
        of a singular A, in a copy. Not converging raises nothing: look at the result.
        """
        ranks = self._ranks
        with self._in_use():
            space = ranks.space_for(self._space, b)
            with ranks.together():
                limit = -1 if max_iterations is None else count("max_iterations", max_iterations)
                options = _abi.SolveOptions(
                    rtol=number("rtol", rtol),
                    atol=number("atol", atol),
                    max_iterations=limit,
                    use_guess=x0 is not None,
                    project_rhs=bool(project_rhs),
                )
                rhs = space.take(b, "b")
                k = space.count(rhs)
                x = self._empty_like(rhs) if out is None else space.take_output(out, k)
                if x0 is not None:
                    self._start_from(space, x0, x, rhs)
            ranks.require_same("the number of vectors", k)
            ranks.require_same('x0 == "Mb"', isinstance(x0, str))
            if isinstance(x0, str):
                self._apply_to_each(rhs, x)
            solve = Call(space, rhs.kind, monitor, callback)
            solve.watch(options)
            outcomes = (_abi.Result * k)()
            outcomes[0].size = sizeof(_abi.Result)
            self._device.expect(self.device_bytes + _WORK_VECTORS * (k - 1) * space.bytes)
            try:
                with ranks.together():  # a monitor may raise
                    self._maps.solve(
                        solve, self._solver, k, rhs.address, x.address, options, outcomes
                    )
            finally:
                self._describe()  # a solve may replace the preconditioner
            for outcome in outcomes:
                outcome.warnings |= self._warnings

        solution = space.give(x) if out is None else space.give_output(x, out)
        if k == 1 and rhs.shape != (self.n, 1):
            return result_of(solution, outcomes[0], solve.histories[0])
        columns = solution.T if k > 1 else [x.kind.filled(x.owner).ravel()]
        each = [result_of(columns[v], outcomes[v], solve.histories[v]) for v in range(k)]
        return summary_of(solution, each)

    def as_preconditioner(self) -> Inverse:
        """Give the preconditioner alone, for MINRES, GMRES, LOBPCG or another `Solver`."""
        return Inverse(self)

    def _apply_inverse(self, kind: Kind, pairs: Iterable[tuple[int, int]]) -> None:
        for r, z in pairs:
            if self._maps.inverse is not None:
                self._maps.inverse(kind, r, z)
            else:
                call("precondition", self._solver, r, z)

    def _apply_to_each(self, r: Array, z: Array) -> None:
        space = self._space
        self._apply_inverse(r.kind, zip(space.addresses(r), space.addresses(z), strict=True))

    def _precondition(self, kind: Kind, r: int, z: int) -> None:
        """Apply the preconditioner to the vector at one address, into another."""
        with self._in_use():
            self._apply_inverse(kind, [(r, z)])

    def _preconditioned(self, vectors: Any) -> Any:
        with self._in_use():
            space = self._ranks.space_for(self._space, vectors)
            with self._ranks.together():
                r = space.take(vectors, "r")
                z = space.empty(r.kind, r.shape)
            self._ranks.require_same("the number of vectors", space.count(r))
            self._apply_to_each(r, z)
        return space.give(z)

    def update(
        self, A: Any, *, keep_preconditioner: bool = False, preconditioner: Any = None
    ) -> None:
        """Replace the matrix by one of the same size, perhaps keeping the old preconditioner.

        A preconditioner of the caller's stays, unless `preconditioner` is another to replace it.
        """
        with self._in_use(), ExitStack() as held:
            with self._ranks.together():
                matrix = held.enter_context(self._described(A))
                product = linear_map(A, "A", self._space) if matrix.product else None
                inverse = self._inverse_for(preconditioner)
            self._set_up("solver_update", self._solver, matrix, bool(keep_preconditioner))
            self._maps.product, self._maps.inverse = product, inverse

    def _inverse_for(self, preconditioner: Any) -> LinearMap | None:
        if preconditioner is None:
            return self._maps.inverse
        if isinstance(preconditioner, str) or self._maps.inverse is None:
            msg = "only a matrix or an operator can replace another as the preconditioner"
            raise ValueError(msg)
        return linear_map(preconditioner, "M", self._space)

    def close(self) -> None:
        """Free the device's memory now, without waiting for the garbage collector."""
        with self._in_use(closing=True):
            if self._finalizer.detach():
                _release(self._solver, self._device)
            self._maps = Maps()  # the operators may hold memory too

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None or not self._ranks.have_comm:  # or the other ranks may never come
            self.close()
