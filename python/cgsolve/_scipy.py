"""A stand-in for scipy.sparse.linalg.cg."""

import math
import sys
import warnings
from types import SimpleNamespace
from typing import Any

from ._arrays import dense, is_complex
from ._callbacks import Observer
from ._keywords import count, number
from ._operators import best_device
from ._result import Result
from ._solver import Precision, Preconditioner, Solver, Triangle

_BREAKDOWNS = {"not-positive-definite": -1, "overflow": -2, "preconditioner-failed": -3}


def _tolerance(name: str, value: Any) -> float:
    """SciPy takes an infinite one, which the library refuses."""
    return min(number(name, value), sys.float_info.max)


def _info(result: Result, counted_limit: int | None) -> int:
    """SciPy never tests its last allowed iterate, so `maxiter` callbacks mean info = `maxiter`.

    That is followed only where there is a callback. Otherwise success is always 0.
    """
    if result.converged:
        return result.iterations if result.iterations == counted_limit else 0
    return _BREAKDOWNS.get(result.status, max(result.iterations, 1))


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    rtol: float = 1e-5,
    maxiter: int | None = None,
    M: Any = None,
    callback: Observer | None = None,
    atol: float | None = 0.0,
    *,
    tol: float | None = None,
    preconditioner: Preconditioner | Any = "auto",
    coordinates: Any = None,
    precision: Precision = "double",
    triangle: Triangle | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> tuple[Any, int]:
    """Solve Ax = b as SciPy's `cg` does, and return (x, info).

    info is 0 if |b - Ax| <= max(rtol |b|, atol) truly holds, the number of iterations if that was
    not reached, -1 if A is not definite, -2 if x overflows, and -3 if the preconditioner is not
    positive. Without M, it builds a preconditioner of its own. `tol` is SciPy's old name for
    `rtol`. The arguments after it are those of `Solver`; the device defaults to the GPU of b.
    """
    if isinstance(atol, str):  # such as "legacy", which SciPy once took
        msg = f"atol must be a number, not {atol!r}"
        raise ValueError(msg)
    rtol, atol = _tolerance("rtol", rtol if tol is None else tol), _tolerance("atol", atol or 0.0)
    max_iterations = None if maxiter is None else count("maxiter", maxiter)

    is_auto = isinstance(preconditioner, str) and preconditioner == "auto"
    if M is None and is_auto and hasattr(A, "psolve"):
        M = SimpleNamespace(shape=A.shape, matvec=A.psolve)
    if M is not None and not is_auto:
        msg = "give M or preconditioner, but not both"
        raise ValueError(msg)
    preconditioner = preconditioner if M is None else M

    kind, values = dense(b, "b")
    size = math.prod(values.shape)
    if size == 0 and tuple(getattr(A, "shape", ())) == (0, 0):
        return values.ravel(), 0
    if device is None and kind.gpu is not None:
        device = f"cuda:{kind.gpu}"
    elif device is None:
        m = None if isinstance(preconditioner, str) else preconditioner
        device = best_device(A, m, on_host=True)

    with Solver(
        A,
        preconditioner=preconditioner,
        coordinates=coordinates,
        precision=precision,
        triangle=triangle,
        device=device,
        threads=threads,
        dtype=complex if is_complex(values) or is_complex(x0) else None,
    ) as solver:
        if size != solver.n:
            msg = f"b has {size} values, but A has {solver.n} rows"
            raise ValueError(msg)
        result = solver.solve(
            values, x0, rtol=rtol, atol=atol, max_iterations=max_iterations, callback=callback
        )

    for warning in result.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return result.x.ravel(), _info(result, None if callback is None else max_iterations)
