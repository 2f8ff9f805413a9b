"""A solver's preconditioner as a linear operator."""

from typing import TYPE_CHECKING, Any

from ._arrays import dense, is_complex

if TYPE_CHECKING:
    from ._solver import Solver


class Inverse:
    """Nearly the inverse of a solver's matrix: its preconditioner, as it is at each call.

    It has the members by which SciPy, CuPy and `Solver` know a LinearOperator. It takes a vector
    or an (n, k) array of any kind that the solver takes, and returns one like it.
    """

    ndim = 2

    def __init__(self, solver: "Solver") -> None:
        self.solver = solver
        self.shape = (solver.n, solver.n)
        self.dtype = solver.dtype

    def matvec(self, r: Any) -> Any:
        """Apply the preconditioner to a vector, or to each column."""
        if is_complex(r) and not is_complex(self):
            kind, r = dense(r, "r")
            with kind.current():
                return self.matvec(r.real) + 1j * self.matvec(r.imag)
        return self.solver._preconditioned(r)

    # It is its own adjoint.
    matmat = rmatvec = rmatmat = dot = __call__ = __matmul__ = matvec

    def __repr__(self) -> str:
        return f"<{self.solver.preconditioner} preconditioner of shape {self.shape}>"
