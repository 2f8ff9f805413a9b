"""Hermitian systems, which are solved through their real form."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, aslinearoperator, splu

from cgsolve import Solver, cg


@pytest.fixture
def c(b):
    return b + 1j * b[::-1]


def assert_solves(a, b, x):
    assert x.dtype == np.complex128
    assert np.linalg.norm(b - a @ x) <= 1.01e-8 * np.linalg.norm(b)


@pytest.mark.parametrize("seed", range(40))
def test_solves_random_systems_in_every_mixture_of_forms(seed):
    random = np.random.default_rng(seed)
    n = random.integers(1, 30)

    def values(*shape):
        return random.standard_normal(shape) + 1j * random.standard_normal(shape)

    root = values(n, n) * (random.random((n, n)) < 0.2)
    a, b = root @ root.conj().T + np.eye(n), values(n)
    a, b = [(a, b), (a.real, b), (a, b.real)][seed % 3]
    if seed % 4 == 0:
        a, b = (each.astype("F" if each.dtype == complex else "f") for each in (a, b))
    forms = [np.asarray, sp.csr_matrix, sp.csc_array, sp.lil_matrix, aslinearoperator]
    m = forms[random.integers(5)](np.linalg.inv(a + np.eye(n))) if seed % 2 else None
    x0 = [None, "Mb", values(n), np.ones(n)][random.integers(4)]
    x, info = cg(forms[seed % 5](a), b, x0, M=m, rtol=1e-8)
    assert info == 0
    assert_solves(a, b, x)


def test_a_band_stays_narrow_enough_to_factor():
    n = 5000
    a = sp.diags([-1 - 0.5j, 2.3, -1 + 0.5j], [-1, 0, 1], (n, n))
    result = Solver(a).solve(np.ones(n))
    assert (result.preconditioner, result.iterations) == ("cholesky", 1)
    assert_solves(a, np.ones(n), result.x)


def test_operators_and_the_callback_get_complex_vectors(hermitian, c):
    m, seen = LinearOperator(hermitian.shape, splu(hermitian.tocsc()).solve, dtype=complex), []
    x, _ = cg(aslinearoperator(hermitian), c, M=m, callback=seen.append, rtol=1e-8)
    assert len(seen) == 1
    assert_solves(hermitian, c, x)
    assert_solves(hermitian, c, seen[0])


@pytest.mark.parametrize(("part", "triangle"), [(sp.triu, "upper"), (sp.tril, "lower")])
def test_a_triangle_is_mirrored_with_its_conjugate(hermitian, c, part, triangle):
    np.testing.assert_array_equal(cg(part(hermitian), c, triangle=triangle)[0], cg(hermitian, c)[0])


def test_a_solver_takes_blocks_updates_and_a_real_preconditioner(a, hermitian, block):
    rhs = block + 1j * block[::-1]
    solver = Solver(a, dtype=complex)
    assert (solver.n, solver.dtype) == (len(block), complex)
    assert_solves(a, rhs, solver.solve(rhs).x)
    solver.update(hermitian)
    assert_solves(hermitian, rhs, solver.solve(rhs, out=np.empty_like(rhs)).x)
    for m in solver.as_preconditioner(), Solver(a).as_preconditioner():
        assert_solves(hermitian, rhs, Solver(hermitian, preconditioner=m).solve(rhs).x)


def test_says_what_it_cannot_take(a, hermitian, c):
    with pytest.raises(ValueError, match="Hermitian"):
        cg(a * (1 + 0.5j), c)
    with pytest.raises(TypeError, match="dtype=complex"):
        Solver(a).solve(c)
    with pytest.raises(TypeError, match="A must hold real"):
        Solver(a).update(hermitian)
    with pytest.raises(ValueError, match="dtype must be"):
        Solver(a, dtype=np.float32)
    with pytest.raises(ValueError, match="complex128"):
        Solver(hermitian).solve(c, out=np.empty(len(c)))
