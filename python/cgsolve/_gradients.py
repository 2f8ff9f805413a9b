"""What the differentiable solves of PyTorch and JAX have in common.

If Ax = b, and g is the gradient by x, then y = A⁻ᵀg is the gradient by b, and -y[i] x[j] is that by
the entry (i, j).
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from . import _abi
from ._arrays import is_complex
from ._keywords import choice, count, number
from ._kinds import Coo
from ._matrices import square_size
from ._solver import Precision, Preconditioner, Solver


@dataclass(frozen=True)
class Settings:
    """The keywords of a solve. They are checked at once, since JAX uses them only later."""

    rtol: float
    atol: float
    max_iterations: int | None
    project_rhs: bool
    preconditioner: Preconditioner
    precision: Precision
    device: str
    threads: int | None

    def __post_init__(self) -> None:
        number("rtol", self.rtol)
        number("atol", self.atol)
        count("max_iterations", self.max_iterations or 0)
        count("threads", self.threads or 0)
        choice("preconditioner", self.preconditioner, _abi.PRECONDITIONERS)
        choice("precision", self.precision, _abi.PRECISIONS)

    def for_derivatives(self) -> "Settings":
        """`atol` is in the units of b, which a derivative does not share."""
        return replace(self, atol=0.0)

    def set_up(self, a: Coo, coordinates: Any) -> Solver:
        return Solver(
            a,
            preconditioner=self.preconditioner,
            coordinates=coordinates,
            precision=self.precision,
            device=self.device,
            threads=self.threads,
        )

    def solve(self, solver: Solver, b: Any, out: Any) -> None:
        """Raise if it does not converge, since no status goes with x."""
        result = solver.solve(
            b,
            rtol=self.rtol,
            atol=self.atol,
            max_iterations=self.max_iterations,
            project_rhs=self.project_rhs,
            out=out,
        )
        if not result.converged:
            msg = (
                f"the solve ended as {result.status} after {result.iterations} iterations, at a "
                f"relative residual of {result.relative_residual:.3g}: {result.explanation}"
            )
            raise RuntimeError(msg)
        for warning in result.warnings:
            warnings.warn(warning, RuntimeWarning, stacklevel=1)


def check_system(a: Coo, b: Any) -> None:
    """Refuse what is not a real square matrix with one or several right-hand sides."""
    n, shape = square_size(a, "A"), tuple(b.shape)
    if len(shape) not in (1, 2) or shape[0] != n or 0 in shape:
        msg = f"b must have the shape ({n},) or ({n}, k), not {shape}"
        raise ValueError(msg)
    if is_complex(a.data) or is_complex(b):
        msg = "A and b must be real here; cgsolve.cg and Solver take complex ones"
        raise TypeError(msg)


def solve_transposed(
    a: Coo, g: Any, solve: Callable[[Any], Any], sum_by: Callable[[Any, Any], Any], xp: Any
) -> Any:
    """Solve Aᵀy = g, of shape (n, k), by one solve with A. `sum_by(index, terms)` makes n sums.

    A is symmetric but for the rows that hold only their diagonal entry, which may keep their
    columns. In Aᵀ no other row needs their unknowns, so those come last, by substitution.
    """
    on_diagonal = a.row == a.col
    couplings = xp.where(on_diagonal, 0, a.data)
    diagonal = sum_by(a.row, xp.where(on_diagonal, a.data, 0))
    known = ((sum_by(a.row, abs(couplings)) == 0) & (diagonal != 0))[:, None]
    y = solve(xp.where(known, 0, g))
    left = g - sum_by(a.col, couplings[:, None] * y[a.row])
    return xp.where(known, left / xp.where(known, diagonal[:, None], 1), y)
