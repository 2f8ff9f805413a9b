"""A stand-in for scipy.sparse.linalg.cg."""

import warnings
from typing import Any

from ._arrays import gpu_of
from ._keywords import count
from ._solver import Precision, Preconditioner, Solver, Triangle

_BREAKDOWNS = {"not-positive-definite": -1, "overflow": -2, "preconditioner-failed": -3}


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    rtol: float = 1e-5,
    maxiter: int | None = None,
    M: None = None,
    callback: None = None,
    atol: float | None = 0.0,
    *,
    tol: float | None = None,
    preconditioner: Preconditioner = "auto",
    coordinates: Any = None,
    precision: Precision = "double",
    triangle: Triangle | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> tuple[Any, int]:
    """Solve Ax = b as SciPy's `cg` does, and return (x, info).

    info is 0 if |b - Ax| <= max(rtol |b|, atol) truly holds, the number of iterations if that was
    not reached, -1 if A is not definite, -2 if x overflows, and -3 if the preconditioner is not
    positive. `tol` is SciPy's old name for `rtol`. The arguments after it are those of `Solver`;
    the device defaults to the GPU of b.
    """
    if M is not None:
        msg = "cgsolve builds its own preconditioner: leave M out, or name one with preconditioner="
        raise TypeError(msg)
    if callback is not None:
        msg = "x stays on the device, so there is no callback; Solver.solve takes a monitor"
        raise TypeError(msg)
    max_iterations = None if maxiter is None else count("maxiter", maxiter)
    if device is None:
        device = "auto" if gpu_of(b) is None else f"cuda:{gpu_of(b)}"

    with Solver(
        A,
        preconditioner=preconditioner,
        coordinates=coordinates,
        precision=precision,
        triangle=triangle,
        device=device,
        threads=threads,
    ) as solver:
        rtol = rtol if tol is None else tol
        result = solver.solve(b, x0, rtol=rtol, atol=atol or 0.0, max_iterations=max_iterations)

    for warning in result.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    info = 0 if result.converged else _BREAKDOWNS.get(result.status, max(result.iterations, 1))
    return result.x.reshape(-1), info
