"""Several right-hand sides in one call."""

import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

from cgsolve import Solver


@pytest.mark.parametrize("preconditioner", ["none", "jacobi", "multigrid", "cholesky", "amg"])
def test_each_column_has_the_result_that_it_has_alone(a, block, preconditioner):
    block[:, 1] = 0
    solver = Solver(a, preconditioner=preconditioner)
    whole = solver.solve(block)
    assert (whole.x.shape, len(whole.each)) == (block.shape, 5)
    for column, x, result in zip(block.T, whole.x.T, whole.each, strict=True):
        alone = solver.solve(column)
        assert x.tobytes() == result.x.tobytes() == alone.x.tobytes()
        np.testing.assert_array_equal(result.history, alone.history)
        np.testing.assert_equal(result.condition_estimate, alone.condition_estimate)


def test_the_whole_has_the_worst_of_each_figure(a, block):
    block[:, 0] = block[:, 4] = 0
    whole = Solver(aslinearoperator(a)).solve(block, max_iterations=7)
    assert [result.converged for result in whole.each] == [True, False, False, False, True]
    assert (whole.status, whole.iterations, len(whole.history)) == ("iteration-limit", 7, 8)
    assert whole.explanation == whole.each[1].explanation
    assert whole.residual_norm == pytest.approx(np.linalg.norm(block - a @ whole.x, axis=0).max())
    assert whole.condition_estimate == max(each.condition_estimate for each in whole.each[1:4])


def test_n_values_are_one_vector_in_any_shape(a, b):
    solver = Solver(a)
    x = solver.solve(b).x
    for shape, each in ((576, 1), 1), ((1, 576), 0), ((24, 24), 0), ((4, 6, 24), 0):
        result = solver.solve(b.reshape(shape))
        np.testing.assert_array_equal(result.x, x.reshape(shape))
        assert [one.x.tobytes() for one in result.each] == [x.tobytes()] * each


def test_a_guess_may_be_one_for_each_or_one_for_all(a, b, block):
    solver = Solver(a, preconditioner="jacobi")
    for guess, last in (block[::-1], block[::-1, -1]), (b, b), ("Mb", "Mb"):
        x = solver.solve(block, guess).x
        np.testing.assert_array_equal(x[:, -1], solver.solve(block[:, -1], last).x)


@pytest.mark.parametrize("order", "CF")
def test_fills_out_in_either_order(a, block, order):
    solver = Solver(a)
    expected, out = solver.solve(block).x, np.array(block, order=order)
    assert solver.solve(out, out=out).x is out
    np.testing.assert_array_equal(out, expected)
    again = solver.solve(block, out, out=out)
    assert (again.converged, again.iterations) == (True, 0)
    np.testing.assert_array_equal(again.each[2].x, expected[:, 2])


def test_a_monitor_stops_them_all(slow_system):
    a, b = slow_system
    whole = Solver(a, preconditioner="none").solve(np.c_[b, b, b], monitor=lambda *_: True)
    assert [result.status for result in (whole, *whole.each)] == ["interrupted"] * 4
    assert all(len(result.history) == result.iterations + 1 for result in whole.each)


def test_the_callback_sees_every_iterate_of_every_column(a, block):
    shapes = []
    whole = Solver(a).solve(block, callback=lambda xk: shapes.append(xk.shape))
    assert shapes == [(len(block),)] * sum(result.iterations for result in whole.each)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda solve, b: solve(b.T), r"its shape is \(5, 576\)"),
        (lambda solve, b: solve(b[:, :0]), "0 values"),
        (lambda solve, b: solve(b, b[:, :2]), r"x0 must have the shape \(576, 5\)"),
        (lambda solve, b: solve(b[:, 0], b), r"x0 must have the shape \(576,\)"),
        (lambda solve, b: solve(b, out=b[:, 0].copy()), r"out must have the shape \(576, 5\)"),
        (lambda solve, b: solve(b, out=b.astype(np.float32)), "out must be"),
        (lambda solve, b: solve(b * [1, 1, 1, np.nan, 1]), "vector 3"),
    ],
)
def test_says_what_it_cannot_take(a, block, call, words):
    with pytest.raises(ValueError, match=words):
        call(Solver(a).solve, block)
