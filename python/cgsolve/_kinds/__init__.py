"""The kinds of array that the package takes. A framework is imported once its array is met."""

from functools import lru_cache
from typing import Any

from .base import Coo, Kind
from .foreign import Foreign
from .numpy import HOST

__all__ = ["HOST", "Coo", "Kind", "kind_of", "packages_of"]


@lru_cache
def packages_of(cls: type) -> frozenset[str]:
    """Name the packages that define a class and its bases."""
    return frozenset(base.__module__.partition(".")[0] for base in cls.__mro__)


def kind_of(array: Any) -> Kind:
    """Tell the kind of an array, or of the arrays in a sparse matrix."""
    cls: type = type(array)
    packages = packages_of(cls)
    if "torch" in packages:
        from .torch import Torch

        return Torch(array)
    if "jax" in packages or "jaxlib" in packages:
        from .jax import kind_of_jax

        return kind_of_jax(array)
    if "cupy" in packages or "cupyx" in packages:
        from .cupy import CuPy

        return CuPy(array)
    return Foreign(array) if hasattr(array, "__cuda_array_interface__") else HOST
