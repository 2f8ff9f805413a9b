"""A sparse solve for JAX, under `jit`, `grad`, `jvp` and `vmap`."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.experimental.sparse import JAXSparse

from . import _xla
from ._gradients import Settings, check_system, solve_transposed
from ._kinds import Coo
from ._kinds.jax import entries_of, require_sparse
from ._solver import Precision, Preconditioner

__all__ = ["solve"]


class _Matrix(NamedTuple):
    """The arrays that a set-up needs."""

    row: jax.Array
    col: jax.Array
    values: jax.Array
    coordinates: jax.Array | None

    def times(self, x: jax.Array) -> jax.Array:
        return _sum_by(len(x), self.row, self.values[:, None] * x[self.col])


def _sum_by(n: int, index: jax.Array, terms: jax.Array) -> jax.Array:
    return jax.ops.segment_sum(terms, index, n)


@lru_cache(maxsize=64)
def _kernel(settings: Settings, keep: bool) -> Callable[..., Any]:
    """Make (matrix, b, ticket) -> (x, ticket) for b of shape (n, k). It has no derivative."""
    callback = partial(_xla.run, settings, keep)

    @jax.custom_batching.custom_vmap
    def single(a: _Matrix, b: jax.Array, ticket: jax.Array) -> tuple[jax.Array, jax.Array]:
        with jax.enable_x64(True):  # the library's vectors are doubles, whatever JAX's mode
            rows = b.T.astype(jnp.float64)
            if a.coordinates is not None:
                a = a._replace(coordinates=a.coordinates.astype(jnp.float64))
            x, ticket = buffer_callback(callback, (rows, ticket))(a, rows, ticket)
            return x.T.astype(b.dtype), ticket

    def batched(size: int, in_batched: Any, *operands: Any) -> tuple[Any, tuple[bool, bool]]:
        """Right-hand sides of one matrix become columns, and so share its set-up."""
        a, b, ticket = operands
        a_batched, b_batched, ticket_batched = in_batched
        if b_batched and not any(a_batched):
            columns = jnp.moveaxis(b, 0, 1)
            first_ticket = ticket[0] if ticket_batched else ticket
            x, ticket = single(a, columns.reshape(len(columns), -1), first_ticket)
            return (jnp.moveaxis(x.reshape(columns.shape), 1, 0), ticket), (True, False)

        def solve_one(index: jax.Array) -> Any:
            def pick(operand: jax.Array, is_batched: bool) -> jax.Array:
                return operand[index] if is_batched else operand

            return single(*jax.tree.map(pick, operands, tuple(in_batched)))

        return jax.lax.map(solve_one, jnp.arange(size)), (True, True)

    single.def_vmap(batched)
    return jax.jit(single)  # type: ignore[no-any-return]


@partial(jax.custom_jvp, nondiff_argnums=(0, 1))
def _solve(settings: Settings, keep: bool, a: _Matrix, b: jax.Array) -> Any:
    return _kernel(settings, keep)(a, b, jnp.full(1, _xla.NO_TICKET, jnp.int32))


def _solve_jvp(settings: Settings, _keep: bool, primals: Any, tangents: Any) -> Any:
    """dx = A⁻¹(db - dA x), which JAX transposes for a gradient."""
    (a, b), (da, db) = primals, tangents
    x, ticket = _solve(settings, True, a, b)

    def again(rhs: jax.Array) -> jax.Array:
        return _kernel(settings.for_derivatives(), False)(a, rhs, ticket)[0]

    def transposed(g: jax.Array) -> jax.Array:
        entries = Coo((len(b), len(b)), a.row, a.col, a.values.astype(b.dtype))
        return solve_transposed(entries, g, again, partial(_sum_by, len(b)), jnp)

    rhs = db - a._replace(values=da.values).times(x)
    dx = jax.lax.custom_linear_solve(
        a.times, rhs, lambda _, rhs: again(rhs), lambda _, g: transposed(g)
    )
    return (x, ticket), (dx, np.zeros(ticket.shape, jax.dtypes.float0))


_solve.defjvp(_solve_jvp)


def _solve_system(settings: Settings, A: Any, b: jax.Array, coordinates: Any) -> jax.Array:
    a = entries_of(A, "A")
    check_system(a, b)
    dtype = jnp.result_type(a.data, b, float)
    # Values narrower than float32 are widened, but float32 tells the library how they were rounded.
    values = a.data.astype(jnp.promote_types(jnp.result_type(a.data, float), jnp.float32))
    if coordinates is not None and coordinates.ndim == 2 and coordinates.shape[1] not in (2, 3):
        coordinates = coordinates.T  # which the callback could not do on a GPU
    columns = b.reshape(len(b), -1).astype(jnp.promote_types(values.dtype, dtype))
    x, _ = _solve(settings, False, _Matrix(a.row, a.col, values, coordinates), columns)
    return x.reshape(b.shape).astype(dtype)


_compiled = jax.jit(_solve_system, static_argnums=0)


def solve(
    A: Any,
    b: Any,
    *,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int | None = None,
    project_rhs: bool = False,
    preconditioner: Preconditioner = "auto",
    coordinates: Any = None,
    precision: Precision = "double",
    device: str = "auto",
    threads: int | None = None,
) -> jax.Array:
    """Solve Ax = b for a BCOO or BCSR matrix A, and b of shape (n,) or (n, k).

    A derivative solves once more with the same set-up, to `rtol`. A solve that does not converge
    raises JAX's runtime error, at the latest when x is read. The keywords are those of `Solver` and
    its `solve`, and only `coordinates` may be traced.
    """
    require_sparse(A, "A")
    if isinstance(b, JAXSparse):
        msg = "b must be a dense array"
        raise TypeError(msg)
    settings = Settings(
        rtol, atol, max_iterations, project_rhs, preconditioner, precision, device, threads
    )
    coordinates = None if coordinates is None else jnp.asarray(coordinates)
    return _compiled(settings, A, jnp.asarray(b), coordinates)
