"""JAX's arrays, on the CPU and on the GPU."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp

import cgsolve
from cgsolve import _xla

jax = pytest.importorskip("jax", minversion="0.10")
jnp = jax.numpy
sparse = pytest.importorskip("jax.experimental.sparse")


@pytest.fixture(params=["cpu", "gpu"], autouse=True)
def device(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
        if jax.default_backend() != "gpu":
            pytest.skip("this JAX cannot use the GPU")
    device = jax.devices(request.param)[0]
    with jax.default_device(device), jax.enable_x64(True):
        yield device


def bcoo(a, values):
    return sparse.BCOO((values, jnp.asarray(np.c_[a.row, a.col])), shape=a.shape)


def bcsr(a, values):
    a = a.tocsr()
    return sparse.BCSR((values, jnp.asarray(a.indices), jnp.asarray(a.indptr)), shape=a.shape)


def padded_bcoo(a, values):
    """Each entry is stored twice, and the padding is not zero."""
    indices = np.r_[np.c_[a.row, a.col], [a.shape] * 3, np.c_[a.row, a.col]]
    data = jnp.concatenate([values / 2, jnp.ones(3, values.dtype), values / 2])
    return sparse.BCOO((data, jnp.asarray(indices)), shape=a.shape)


def padded_bcsr(a, values):
    a = a.tocsr()
    arrays = jnp.append(values, jnp.ones(2, values.dtype)), np.r_[a.indices, 0, 5], a.indptr
    return sparse.BCSR(tuple(map(jnp.asarray, arrays)), shape=a.shape)


FORMS = [bcoo, bcsr, padded_bcoo, padded_bcsr]


@pytest.mark.parametrize("form", FORMS)
def test_cg_takes_its_matrices_and_gives_the_same_bits(a, hermitian, b, device, form):
    for matrix in a.tocoo(), hermitian.tocoo():
        x, info = cgsolve.cg(form(matrix, jnp.asarray(matrix.data)), jnp.asarray(b))
        assert (info, x.devices()) == (0, {device})
        assert np.asarray(x).tobytes() == cgsolve.cg(matrix, b, device="cpu")[0].tobytes()


@pytest.mark.parametrize(("x64", "rtol"), [(True, 1e-8), (False, 1e-4)])
def test_operators_get_its_arrays(a, block, device, x64, rtol):
    with jax.enable_x64(x64):
        matrix, rhs, seen = sparse.BCOO.from_scipy_sparse(a), jnp.asarray(block), []
        operator = SimpleNamespace(shape=a.shape, matvec=jax.jit(matrix.__matmul__))
        solver = cgsolve.Solver(operator, preconditioner=cgsolve.Solver(matrix).as_preconditioner())
        result = solver.solve(rhs, rtol=rtol, callback=seen.append)
        for each in result.x, result.each[0].x, seen[0]:
            assert (each.dtype, each.devices()) == (rhs.dtype, {device})
    assert result.converged
    assert np.linalg.norm(block - a @ np.asarray(result.x)) <= 1.1 * rtol * np.linalg.norm(block)


@pytest.mark.parametrize(("form", "columns"), [*((form, 0) for form in FORMS), (bcoo, slice(None))])
@pytest.mark.parametrize(("x64", "tolerance"), [(True, 1e-8), (False, 1e-3)])
def test_gradients_are_those_of_the_adjoint_system(
    known_rows, block, form, columns, x64, tolerance
):
    a, b, c = known_rows, block[:, columns], block[::-1, columns]

    def loss(values, rhs):
        x = cgsolve.jax.solve(form(a, values), rhs, rtol=1e-12)
        return (x * c).sum(), x

    with jax.enable_x64(x64):
        (by_values, by_b), x = jax.jit(jax.grad(loss, (0, 1), has_aux=True))(a.data, b)
    exact, y = np.linalg.solve(a.toarray(), b), np.linalg.solve(a.toarray().T, c)
    by_entries = -y.reshape(len(b), -1) @ exact.reshape(len(b), -1).T
    assert x.dtype == by_values.dtype == (np.float64 if x64 else np.float32)
    np.testing.assert_allclose(x, exact, atol=tolerance)
    np.testing.assert_allclose(by_b, y, atol=tolerance)
    np.testing.assert_allclose(by_values, by_entries[a.row, a.col], atol=tolerance)


def test_x_has_the_librarys_bits_and_stays_on_its_device(a, block, device):
    x = cgsolve.jax.solve(sparse.BCSR.from_scipy_sparse(a), block)
    assert x.devices() == {device}
    np.testing.assert_array_equal(x, cgsolve.Solver(a, device="cpu").solve(block).x)


@pytest.mark.parametrize("transform", [jax.jacfwd, jax.jacrev, jax.hessian])
def test_every_derivative_is_that_of_a_dense_solve(transform):
    difference, keep = np.diff(np.eye(6), axis=0), np.arange(6)[:, None] > 0
    pattern = sp.coo_matrix(sp.diags([1.0, 1.0, 1.0], [-1, 0, 1], (6, 6)))

    def ours(dense, b):
        return cgsolve.jax.solve(bcoo(pattern, dense[pattern.row, pattern.col]), b, rtol=1e-13)

    def derivative(solve):
        def x(p):
            return solve(keep * (difference.T * p[:5] @ difference) + jnp.eye(6), p[5:] ** 2)

        return jax.jit(transform(x))(1 + np.random.default_rng(3).random(11))

    np.testing.assert_allclose(derivative(ours), derivative(jnp.linalg.solve), atol=1e-10)


@pytest.mark.usefixtures("without_collector")
@pytest.mark.parametrize(
    "transform", [lambda f: f, jax.grad, lambda f: jax.jit(jax.grad(f)), jax.jacfwd]
)
def test_sets_up_once_and_keeps_nothing(a, b, set_ups, transform):
    a = a.tocoo()

    def loss(scales):
        return cgsolve.jax.solve(bcoo(a, scales[0] * a.data), scales[1] * b).sum()

    transform(loss)(jnp.ones(2)).block_until_ready()
    assert [solver() for solver in set_ups] == [None]


def test_vmap_over_b_shares_one_set_up(a, block, set_ups):
    matrix = sparse.BCOO.from_scipy_sparse(a)
    solve = jax.vmap(jax.vmap(lambda b: cgsolve.jax.solve(matrix, b), 1, 1))
    x = solve(jnp.stack([block, 2 * block])).block_until_ready()
    assert len(set_ups) == 1
    np.testing.assert_array_equal(x[1], cgsolve.Solver(a).solve(2 * block).x)


def test_vmap_over_matrices_sets_each_up_once(a, b, set_ups):
    a, scales = a.tocoo(), jnp.array([1.0, 2.0, 3.0])

    def loss(scale):
        return cgsolve.jax.solve(bcoo(a, scale * a.data), b).sum()

    values, slopes = jax.vmap(jax.value_and_grad(loss))(scales)
    np.testing.assert_allclose(slopes, -values / scales, rtol=1e-6)
    np.testing.assert_allclose(values, values[0] / scales, rtol=1e-6)
    assert len(set_ups) == 3


def test_a_long_scan_keeps_few_solvers_and_is_still_right(a, b, monkeypatch):
    monkeypatch.setattr(_xla, "_MOST_KEPT", 2)
    step = sp.coo_matrix(sp.identity(len(b)) + a)

    def last(u):
        def advance(u, scale):
            return cgsolve.jax.solve(bcoo(step, scale * step.data), u, rtol=1e-12), None

        return jax.lax.scan(advance, u, jnp.arange(1.0, 6.0))[0]

    x, pull_back = jax.vjp(last, jnp.asarray(b))
    x.block_until_ready()
    assert len(_xla._kept) == 2
    for _ in range(2):
        np.testing.assert_allclose(pull_back(jnp.asarray(b))[0], x, rtol=1e-9)
    assert not _xla._kept


def test_passes_coordinates_on():
    a = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (600, 600)).tocsr()
    points, b = np.random.default_rng(0).random((3, 200)), np.ones(600)
    matrix = sparse.BCOO.from_scipy_sparse(a)
    x = cgsolve.jax.solve(matrix, b, preconditioner="amg", coordinates=points)
    expected = cgsolve.Solver(a, preconditioner="amg", coordinates=points).solve(b).x
    np.testing.assert_array_equal(x, expected)


def test_not_converging_raises_in_either_pass(a, b):
    matrix = sparse.BCOO.from_scipy_sparse(a)

    def loss(b):
        return cgsolve.jax.solve(matrix, b, preconditioner="none", max_iterations=2).sum()

    for function, rhs in (loss, b), (jax.grad(loss), 0 * b):
        with pytest.raises(jax.errors.JaxRuntimeError, match="iteration-limit after 2"):
            jax.jit(function)(rhs).block_until_ready()


@pytest.mark.parametrize(
    ("call", "exception", "words"),
    [
        (lambda a, b: cgsolve.jax.solve(a.todense(), b), TypeError, "BCOO or BCSR"),
        (lambda a, b: cgsolve.jax.solve(a, a), TypeError, "b must be a dense"),
        (lambda a, b: cgsolve.jax.solve(a, b[1:]), ValueError, r"\(576, k\), not \(575,\)"),
        (lambda a, b: cgsolve.jax.solve(a, b * 1j), TypeError, "must be real"),
        (lambda a, b: cgsolve.jax.solve(sparse.eye(576, n_batch=1), b), ValueError, "two sparse"),
        (lambda a, b: cgsolve.jax.solve(a, b, preconditioner="ilu"), ValueError, "'jacobi'"),
        (lambda a, b: cgsolve.cg(sparse.CSR.fromdense(a.todense()), b), TypeError, "BCOO or BCSR"),
        (lambda a, b: cgsolve.cg(a, a), TypeError, "b must be a dense"),
        (lambda a, b: jax.jit(cgsolve.cg)(a, b), TypeError, "cgsolve.jax.solve"),
        (lambda a, b: cgsolve.Solver(a).solve(b, out=b), ValueError, "writable"),
    ],
)
def test_says_what_it_cannot_take(a, b, call, exception, words):
    with pytest.raises(exception, match=words):
        call(sparse.BCOO.from_scipy_sparse(a), jnp.asarray(b))
