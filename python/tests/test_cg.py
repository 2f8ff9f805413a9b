import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import aslinearoperator, splu, spsolve

from cgsolve import Solver, cg


def test_agrees_with_a_direct_solver(a, b):
    x, info = cg(a, b, rtol=1e-12)
    assert info == 0
    np.testing.assert_allclose(x, spsolve(a, b), rtol=1e-9)


def wide_indices(a):
    a.indices, a.indptr = a.indices.astype(np.int64), a.indptr.astype(np.int64)
    return a


def wide_diagonals(a):
    a = a.todia()
    data = np.pad(a.data, ((0, 0), (0, 3)), constant_values=np.nan)
    return sp.dia_matrix((data, a.offsets), shape=a.shape)


@pytest.mark.parametrize(
    "convert",
    [
        *(sp.csc_matrix, sp.coo_matrix, sp.dia_matrix, sp.lil_matrix, sp.bsr_matrix, sp.csr_array),
        *(wide_indices, wide_diagonals, sp.csr_matrix.toarray, sp.csr_matrix.todense),
        lambda a: a.astype(np.float32),
        lambda a: a.toarray().astype(">f8"),
        lambda a: a.toarray().tolist(),
    ],
)
def test_every_form_of_a_matrix_gives_the_same_bits(a, b, convert):
    expected, _ = cg(a, b)
    assert cg(convert(a), b)[0].tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "convert",
    [list, lambda b: b[:, None], lambda b: np.repeat(b, 2)[::2], lambda b: b.astype(">f8")],
)
def test_every_form_of_a_vector_gives_the_same_flat_x(a, b, convert):
    np.testing.assert_array_equal(cg(a, convert(b))[0], cg(a, b)[0])


def test_takes_integers():
    x, info = cg([[2, -1], [-1, 2]], [1, 1])
    assert info == 0
    np.testing.assert_allclose(x, [1, 1])


@pytest.mark.parametrize("keyword", ["rtol", "tol"])
def test_meets_the_tolerance_under_either_name(a, b, keyword):
    x, _ = cg(a, b, preconditioner="none", **{keyword: 1e-10})
    assert 1e-11 < np.linalg.norm(b - a @ x) / np.linalg.norm(b) <= 1e-10


def test_takes_the_positions_of_older_scipy_and_a_count_like_1e1(a, b):
    assert cg(a, b, None, 1e-10, 1e1, None, None, 0, preconditioner="none")[1] == 10


def test_leaves_the_guess_alone(a, b):
    x0 = np.ones_like(b)
    assert cg(a, b, x0)[1] == 0
    assert (x0 == 1).all()


def test_info_is_zero_only_on_success(a, b):
    assert cg(a, b, maxiter=3, preconditioner="none")[1] == 3
    assert cg(a, b, maxiter=0)[1] == 1
    assert cg(a - sp.identity(len(b)), b)[1] == -1


def test_info_is_negative_for_every_breakdown(a, b, monkeypatch):
    result = Solver(a).solve(b)
    for status, info in (("overflow", -2), ("preconditioner-failed", -3)):
        broken = dataclasses.replace(result, status=status)
        monkeypatch.setattr(Solver, "solve", lambda *_, broken=broken, **__: broken)
        assert cg(a, b)[1] == info


@pytest.mark.parametrize(
    "convert", [sp.dia_matrix, sp.csr_array, sp.csr_matrix.toarray, sp.csr_matrix.todense]
)
def test_takes_m_in_any_form_and_steps_as_the_textbook_does(a, b, convert):
    m = sp.csr_matrix(sp.diags(1 / a.diagonal()))
    z = m @ b
    x, info = cg(a, b, M=convert(m), maxiter=1)
    assert info == 1
    np.testing.assert_allclose(x, (b @ z) / (z @ (a @ z)) * z, rtol=1e-12)


def test_takes_the_preconditioner_that_an_operator_carries(a, b):
    operator = SimpleNamespace(shape=a.shape, matvec=a.dot, psolve=splu(a.tocsc()).solve)
    assert cg(operator, b, maxiter=1)[1] == 0


@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_the_callback_may_keep_or_spoil_each_iterate(a, b, shape):
    kept = []

    def callback(xk):
        kept.append(xk.copy())
        xk[:] = np.nan
        return True

    x, info = cg(a, b.reshape(shape), callback=callback, preconditioner="jacobi")
    plain = Solver(a, preconditioner="jacobi").solve(b, rtol=1e-5)
    assert (info, len(kept), x.tobytes()) == (0, plain.iterations, plain.x.tobytes())
    np.testing.assert_allclose(kept[4], cg(a, b, maxiter=5, preconditioner="jacobi")[0])
    assert kept[-1].shape == b.shape


def test_with_a_callback_the_last_allowed_iteration_is_reported_as_in_scipy(a, b):
    infos = [
        cg(a, b, maxiter=maxiter, callback=callback, preconditioner="cholesky")[1]
        for maxiter, callback in ((1, len), (2, len), (1, None))
    ]
    assert infos == [1, 0, 0]


def test_x_is_double_whatever_the_types_of_a_and_b(a, b):
    assert cg(a.astype(np.float32), b.astype(np.float32))[0].dtype == np.float64


def test_can_start_from_m_times_b(a, b):
    m = sp.diags(1 / a.diagonal())
    np.testing.assert_array_equal(cg(a, b, "Mb", M=m)[0], cg(a, b, m @ b, M=m)[0])
    own = Solver(a).as_preconditioner()
    np.testing.assert_array_equal(cg(a, b, "Mb")[0], cg(a, b, own @ b)[0])


def test_the_easiest_systems_need_no_iteration(a, b):
    def never(_):
        pytest.fail("it iterated")

    for rhs, keywords in (0 * b, {"x0": b}), (b, {"rtol": np.inf}), (b, {"atol": np.inf}):
        x, info = cg(aslinearoperator(a), rhs, callback=never, **keywords)
        assert (info, x.any()) == (0, False)
    x, info = cg(np.empty((0, 0)), [])
    assert (info, x.shape) == (0, (0,))


def test_passes_the_librarys_warnings_on(a, b):
    rough = (a + 1e-7 * sp.triu(a, 1)).astype(np.float32)
    with pytest.warns(RuntimeWarning, match="symmetric"):
        cg(rough, b)


def test_mirrors_a_triangle_only_when_told(a, b):
    with pytest.raises(ValueError, match="triangle="):
        cg(sp.tril(a), b)
    np.testing.assert_array_equal(cg(sp.tril(a), b, triangle="lower")[0], cg(a, b)[0])


@pytest.mark.parametrize(
    ("call", "exception", "words"),
    [
        (lambda a, b: cg(a.dot, b), TypeError, "LinearOperator"),
        (lambda a, b: cg(a, b, M=a.dot), TypeError, "M must be a matrix"),
        (lambda a, b: cg(a, b, M=a[1:, 1:]), ValueError, "M has the shape"),
        (lambda a, b: cg(a, b, M=a, preconditioner="amg"), ValueError, "not both"),
        (lambda a, b: cg(a, b, "b"), ValueError, "'Mb'"),
        (lambda a, b: cg(a, b, b[1:]), ValueError, "x0 has 575 values"),
        (lambda a, b: cg(a, np.c_[b, b]), ValueError, "1152 values"),
        (lambda a, b: cg(a, b.astype(str)), TypeError, "b must hold real or complex"),
        (lambda a, b: cg(a, sp.csr_matrix(b)), TypeError, "b.toarray"),
        (lambda a, b: cg(a, np.ma.masked_less(b, 0.5)), ValueError, "masked"),
        (lambda a, b: cg(a, b, device=0), ValueError, "cuda:N"),
        (lambda a, b: cg(a[1:], b), ValueError, "square"),
        (lambda a, b: cg(a, b[1:]), ValueError, "575 values, but A has 576"),
        (lambda a, b: cg(a, b * np.nan), ValueError, "NaN"),
        (lambda a, b: cg(a + sp.triu(a, 1), b), ValueError, "symmetric"),
        (lambda a, b: cg(a, b, rtol=-1), ValueError, "rtol"),
        (lambda a, b: cg(a, b, atol="legacy"), ValueError, "atol must be a number"),
        (lambda a, b: cg(a, b, maxiter=2.5), ValueError, "maxiter must be a whole"),
        (lambda a, b: cg(a, b, maxiter=-1), ValueError, "from 0"),
        (lambda a, b: cg(a, b, maxiter=2**64), ValueError, "from 0"),
        (lambda a, b: cg(a, b, preconditioner="ilu"), ValueError, "'jacobi'"),
        (lambda a, b: cg(a, b, device="cuda:999"), RuntimeError, "(?i)cuda|gpu"),
    ],
)
def test_says_what_it_cannot_take(a, b, call, exception, words):
    with pytest.raises(exception, match=words):
        call(a, b)


@pytest.mark.parametrize(
    ("layout", "member"),
    [("csr", "indptr"), ("csr", "data"), ("coo", "row"), ("coo", "col"), ("dia", "offsets")],
)
def test_refuses_a_matrix_whose_arrays_do_not_match(a, b, layout, member):
    a = a.asformat(layout)
    setattr(a, member, getattr(a, member)[:3].copy())
    with pytest.raises(ValueError, match="3 values"):
        cg(a, b)
