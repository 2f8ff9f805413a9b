"""Applies the caller's operators and preconditioners to the library's vectors."""

from collections.abc import Callable
from functools import partial
from operator import matmul
from typing import Any

from . import _driver
from ._arrays import require_reachable
from ._callbacks import LinearMap
from ._inverse import Inverse
from ._kinds import HOST, Kind, kind_of, packages_of
from ._matrices import kind_of_matrix, square_size
from ._vectors import Space


def is_operator(a: Any, name: str) -> bool:
    """Tell an operator from what may be a matrix, and refuse what is neither."""
    if hasattr(a, "matvec") and hasattr(a, "shape"):
        return True
    if callable(a) or hasattr(a, "matvec"):
        wanted = "a matrix, or have `shape` and `matvec` as a LinearOperator has"
        msg = f"{name} must be {wanted}, unlike this {type(a).__name__}"
        raise TypeError(msg)
    return False


def best_device(a: Any, m: Any, on_host: bool = False) -> str:
    """Choose for "auto", so that no vector need cross to another device in each iteration.

    `m` is the caller's preconditioner or None. `on_host` says that b is known to be there.
    """
    given = [(a, "A")] if m is None else [(a, "A"), (m, "M")]
    operators = [each for each, name in given if is_operator(each, name)]
    for each, name in given:
        if not is_operator(each, name) and (gpu := kind_of_matrix(each).gpu) is not None:
            return f"cuda:{gpu}"
    for each in operators:
        if isinstance(each, Inverse):
            return each.solver.device
        if on_host or "scipy" in packages_of(each.__class__):
            return "cpu"
    return "auto" if m is None or is_operator(m, "M") else "cpu"


def linear_map(a: Any, name: str, space: Space) -> LinearMap:
    """Take a matrix or an operator as a map of the solver's vectors."""
    if isinstance(a, Inverse):
        _require_size(a, name, space)
        return _map_of_inverse(a, name, space)
    if is_operator(a, name):
        _require_size(a, name, space)
        return partial(_apply, a.matvec, name, space)

    own_kind = kind_of(a)
    require_reachable(own_kind, name, space.device)
    matrix = own_kind.factor(a if own_kind.is_sparse(a) else own_kind.dense(a, name), space.dtype)
    _require_size(matrix, name, space)
    apply = partial(_apply, partial(matmul, matrix), name, space, own_kind)
    return lambda _, source, target: apply(source, target)


def _require_size(a: Any, name: str, space: Space) -> None:
    if square_size(a, name) != space.n:
        msg = f"{name} has the shape {tuple(a.shape)}, but the solver has {space.n} rows"
        raise ValueError(msg)


def _apply(
    function: Callable[[Any], Any], name: str, space: Space, kind: Kind, source: int, target: int
) -> None:
    with kind.current():
        result = function(space.fetch(kind, source))
    if result is None:
        msg = f"{name}.matvec must return its result"
        raise TypeError(msg)
    result = result.detach() if getattr(result, "requires_grad", False) else result
    vector = space.take(result, f"the result of {name}", (1,))
    space.device.copy(target, vector.address, vector.bytes)


def _map_of_inverse(inverse: Inverse, name: str, space: Space) -> LinearMap:
    """Let the other solver work on the vectors where they lie, if it can."""
    device, other = space.device, inverse.solver
    if device.gpu is not None and other.device != device.name:
        return lambda _, source, target: _apply(inverse.matvec, name, space, HOST, source, target)
    if inverse.dtype != space.dtype:
        return partial(_apply, inverse.matvec, name, space)

    def apply(kind: Kind, source: int, target: int) -> None:
        if device.gpu is not None:  # the other solver has a stream of its own
            _driver.wait_for(device.stream, device.gpu)
        other._precondition(kind, source, target)

    return apply
