"""The caller's A and M, and the solver's preconditioner in the caller's hands."""

import contextlib
import signal
import subprocess
import sys
import time
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import aslinearoperator, eigsh, gmres, lobpcg, minres, splu

from cgsolve import Solver, cg


def operator(a, matvec):
    return SimpleNamespace(shape=a.shape, matvec=matvec)


def relative_residual(a, b, x):
    return np.linalg.norm(b - a @ x) / np.linalg.norm(b)


def solve_calling(role, function, a, b):
    """Solve with a function of a vector as A, as M, or as the callback."""
    wrapped = operator(a, function)
    if role == "A":
        return cg(wrapped, b)
    return cg(a, b, **({"M": wrapped} if role == "M" else {"callback": function}))


@pytest.mark.parametrize("sign", [1, -1])
def test_an_operator_makes_one_product_for_each_iteration_and_one_to_check(a, b, sign):
    products = []
    solver = Solver(operator(a, lambda v: products.append(v) or sign * (a @ v)))
    assert not products
    result = solver.solve(b)
    assert relative_residual(sign * a, b, result.x) <= 1.01e-8
    assert (result.preconditioner, len(products)) == ("none", result.iterations + 1)


def test_an_operator_may_work_in_place_or_return_a_column_or_a_list(a, b):
    def in_place(v):
        v[:] = a @ v
        return v

    expected, _ = cg(aslinearoperator(a), b)
    for matvec in in_place, lambda v: a @ v[:, None], lambda v: list(a @ v):
        np.testing.assert_array_equal(cg(operator(a, matvec), b)[0], expected)


def test_an_exact_inverse_needs_one_iteration(a, b):
    solver = Solver(a, preconditioner=operator(a, splu(a.tocsc()).solve))
    result = solver.solve(b)
    assert (result.iterations, result.preconditioner) == (1, "callback")
    assert solver.preconditioner == "callback"


def test_a_preconditioner_may_be_a_rough_solve(a, b):
    inner = Solver(a, preconditioner="none")
    result = Solver(a, preconditioner=operator(a, lambda r: inner.solve(r, rtol=0.1).x)).solve(b)
    assert relative_residual(a, b, result.x) <= 1.01e-8
    assert result.iterations <= 10


def test_faulty_operators_are_not_taken_for_success(a, b):
    signs = sp.diags(np.where(np.arange(len(b)) % 2, 1.0, -1.0))
    assert cg(a, b, M=signs)[1] == -3
    x, info = cg(operator(a, lambda v: v * np.nan), b)
    assert (info, np.isfinite(x).all()) == (-2, True)


@pytest.mark.parametrize("role", ["A", "M", "callback"])
@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt, StopIteration, SystemExit])
def test_an_exception_comes_back_whole_and_ends_the_calls(a, b, role, kind):
    raised, calls = kind("mine"), []

    def broken(v):
        calls.append(v)
        try:
            return 1 / 0
        except ZeroDivisionError:
            raise raised from None

    with pytest.raises(kind) as caught:
        solve_calling(role, broken, a, b)
    assert caught.value is raised
    assert isinstance(raised.__context__, ZeroDivisionError)
    assert (caught.traceback[-1].name, len(calls)) == ("broken", 1)


def test_a_solver_outlives_its_operators_exception(a, b):
    faults = [KeyError()]

    def flaky(v):
        if faults:
            raise faults.pop()
        return a @ v

    solver = Solver(operator(a, flaky))
    with pytest.raises(KeyError):
        solver.solve(b)
    np.testing.assert_array_equal(solver.solve(b).x, Solver(aslinearoperator(a)).solve(b).x)


@pytest.mark.parametrize("role", ["A", "M", "callback"])
def test_a_signal_interrupts_the_callers_own_code(a, b, role):
    def give_up(*_):
        raise TimeoutError

    def stuck(_):
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        time.sleep(30)
        pytest.fail("it slept on")

    previous = signal.signal(signal.SIGALRM, give_up)
    with pytest.raises(TimeoutError):
        solve_calling(role, stuck, a, b)
    assert signal.signal(signal.SIGALRM, previous) is give_up


@pytest.mark.parametrize("role", ["A", "M"])
@pytest.mark.parametrize(
    ("function", "exception", "words"),
    [
        (lambda v: v[1:], ValueError, "the result of {} has 575 values"),
        (lambda v: np.c_[v, v], ValueError, "the result of {} must have the shape"),
        (lambda v: 1j * v, TypeError, "the result of {} must hold real"),
        (lambda v: None, TypeError, "{}.matvec must return"),
    ],
)
def test_says_what_is_wrong_with_a_result(a, b, role, function, exception, words):
    with pytest.raises(exception, match=words.format(role)):
        solve_calling(role, function, a, b)


def test_refuses_what_needs_entries_and_what_would_wait_for_itself(a, b):
    with pytest.raises(ValueError, match="auto"):
        Solver(aslinearoperator(a), preconditioner="jacobi")
    solver = Solver(operator(a, lambda v: solver.solve(v).x))
    with pytest.raises(RuntimeError, match="its own"):
        solver.solve(b)


@pytest.mark.usefixtures("without_collector")
@pytest.mark.parametrize("function", [np.copy, lambda _: 1 / 0])
def test_no_cycle_keeps_a_solver(a, b, function):
    inner = Solver(a)
    outer = Solver(operator(a, function), preconditioner=inner.as_preconditioner())
    with contextlib.suppress(ZeroDivisionError):
        outer.solve(b, callback=len, monitor=lambda *_: False)
    references = weakref.ref(inner), weakref.ref(outer)
    del inner, outer
    assert [reference() for reference in references] == [None, None]


def test_updates_go_between_matrices_and_operators(a, b):
    solver = Solver(a)
    for scale, wrap in (2, aslinearoperator), (3, aslinearoperator), (4, sp.csr_matrix):
        solver.update(wrap(scale * a))
        assert relative_residual(scale * a, b, solver.solve(b).x) <= 1.01e-8


def test_an_update_keeps_or_replaces_the_callers_preconditioner(a, b):
    solver = Solver(aslinearoperator(a), preconditioner=sp.identity(len(b)))
    solver.update(aslinearoperator(2 * a), preconditioner=operator(a, splu(a.tocsc()).solve))
    solver.update(aslinearoperator(3 * a))
    with pytest.raises(ValueError, match="shape"):
        solver.update(aslinearoperator(a[1:, 1:]))
    result = solver.solve(b)
    assert result.iterations == 1
    assert relative_residual(3 * a, b, result.x) <= 1e-8
    with pytest.raises(ValueError, match="only a matrix or an operator"):
        Solver(a).update(a, preconditioner=a)


@pytest.mark.parametrize("name", ["jacobi", "multigrid", "cholesky", "amg"])
def test_a_preconditioner_alone_is_symmetric_and_positive(a, block, name):
    m = Solver(a, preconditioner=name).as_preconditioner()
    small = block.T @ m.matmat(block)
    np.testing.assert_allclose(small, small.T, atol=1e-5 * abs(small).max())
    assert np.linalg.eigvalsh(small).min() > 0
    np.testing.assert_array_equal((m @ block)[:, 2], m.rmatvec(block[:, 2]))
    assert m(block[:, :1]).shape == (len(block), 1)


def test_it_serves_scipys_solvers(a, b, block):
    m, steps = Solver(a, preconditioner="multigrid").as_preconditioner(), []
    x, info = minres(a, b, M=m, callback=steps.append)
    assert (info, len(steps) <= 8) == (0, True)
    assert relative_residual(a, b, x) < 1e-2

    damped = a + 0.01j * sp.identity(len(b))
    x, info = gmres(damped, b + 0j, M=m, atol=0, restart=10, maxiter=3)
    assert (info, relative_residual(damped, b, x) < 1e-4) == (0, True)

    lowest, _ = lobpcg(a, block, M=m, largest=False, tol=1e-6, maxiter=100)
    np.testing.assert_allclose(np.sort(lowest), np.sort(eigsh(a, 5, sigma=0)[0]), rtol=1e-6)


def test_it_serves_another_solver_with_the_bits_that_python_would_give(a, b):
    m = Solver(a + sp.identity(len(b)) / 8, preconditioner="cholesky").as_preconditioner()
    direct = Solver(aslinearoperator(a), preconditioner=m).solve(b)
    wrapped = Solver(aslinearoperator(a), preconditioner=aslinearoperator(m)).solve(b)
    assert (direct.converged, direct.iterations <= 15) == (True, True)
    assert direct.x.tobytes() == wrapped.x.tobytes()
    m.solver.close()
    with pytest.raises(ValueError, match="closed"):
        cg(a, b, M=m)


def test_the_package_needs_none_of_the_frameworks():
    program = """
import sys
sys.modules.update(dict.fromkeys(["scipy", "torch", "jax", "cupy"]))
import cgsolve
m = cgsolve.Solver([[2.0]]).as_preconditioner()
print(*cgsolve.cg([[4.0]], [2.0], M=m))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0.5] 0\n"
