"""Conjugate gradients for sparse symmetric systems, on a GPU or the CPU.

`cg(A, b)` takes the place of SciPy's. `Solver(A)` sets up once and solves many times.
`cgsolve.torch.solve` and `cgsolve.jax.solve` are differentiable.
"""

from importlib import import_module
from types import ModuleType

from ._abi import library
from ._inverse import Inverse
from ._result import Result
from ._scipy import cg
from ._solver import Solver

__all__ = ["Inverse", "Result", "Solver", "cg"]
__version__: str = library.cgsolve_version().decode()


def __getattr__(name: str) -> ModuleType:
    """Import a framework only when its module is used."""
    if name not in ("jax", "torch"):
        msg = f"module {__name__!r} has no attribute {name!r}"
        raise AttributeError(msg)
    return import_module(f".{name}", __name__)
