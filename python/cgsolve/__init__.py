"""Conjugate gradients for sparse symmetric systems, on a GPU or the CPU.

`cg(A, b)` takes the place of SciPy's. `Solver(A)` sets up once and solves many times.
"""

from ._abi import library
from ._scipy import cg
from ._solver import Result, Solver

__all__ = ["Result", "Solver", "cg"]
__version__: str = library.cgsolve_version().decode()
