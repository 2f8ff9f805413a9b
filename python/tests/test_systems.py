"""Singular systems, and preconditioners that change during a solve."""

import numpy as np
import pytest
import scipy.sparse as sp

from cgsolve import Solver, cg

SIDE = 80


def closed_box(conductivity):
    """The pure Neumann matrix of a square of cells."""
    step = sp.diags([-1.0, 1.0], [0, 1], shape=(SIDE - 1, SIDE))
    gradient = sp.vstack([sp.kron(step, sp.identity(SIDE)), sp.kron(sp.identity(SIDE), step)])
    faces = 2 / (abs(gradient) @ (1 / conductivity.ravel()))
    return sp.csr_matrix(gradient.T @ sp.diags(faces) @ gradient)


def with_disc(centre):
    rows, columns = np.indices((SIDE, SIDE))
    return closed_box(np.where(np.hypot(rows - centre, columns - 30) < 14, 1e4, 1.0))


@pytest.fixture
def box():
    return closed_box(np.ones((SIDE, SIDE)))


@pytest.fixture
def balanced():
    b = np.random.default_rng(2).standard_normal(SIDE**2)
    return b - b.mean()


def test_projecting_removes_the_mean_of_each_closed_part(box, balanced):
    a = sp.block_diag([box, box, box + sp.identity(SIDE**2)])
    b = np.r_[balanced + 3, balanced - 4, balanced + 5]
    given, left = b.copy(), np.r_[balanced, balanced, balanced + 5]
    result = Solver(a).solve(b, project_rhs=True)
    assert result.converged
    assert result.imbalance == pytest.approx(5 * SIDE)
    residual = np.linalg.norm(left - a @ result.x)
    assert result.relative_residual == pytest.approx(residual / np.linalg.norm(left), rel=1e-3)
    np.testing.assert_array_equal(b, given)


def test_an_unbalanced_b_gets_the_least_squares_solution(box, balanced):
    result = Solver(box).solve(balanced + 0.01)
    assert result.status == "not-positive-definite"
    assert result.imbalance == pytest.approx(0.01 * SIDE)
    assert np.linalg.norm(balanced - box @ result.x) <= 2e-8 * np.linalg.norm(balanced)
    assert cg(box, balanced + 0.01)[1] == -1


def test_there_is_no_imbalance_to_report_otherwise(a, b, box, balanced):
    assert Solver(box).solve(balanced).imbalance == 0
    solver = Solver(a)
    projected = solver.solve(b, project_rhs=True)
    assert projected.imbalance == 0
    np.testing.assert_array_equal(projected.x, solver.solve(b).x)


def test_a_stale_preconditioner_is_rebuilt_once(balanced):
    moved = with_disc(50)
    fresh = Solver(moved, preconditioner="multigrid").solve(balanced)
    solver = Solver(with_disc(25), preconditioner="multigrid")
    solver.update(moved, keep_preconditioner=True)
    first, second = solver.solve(balanced), solver.solve(balanced)
    assert first.converged
    assert any("rebuilt" in warning for warning in first.warnings)
    assert (second.iterations, second.warnings) == (fresh.iterations, fresh.warnings)


def test_the_solver_describes_the_rebuilt_preconditioner(box, balanced):
    definite = box + 0.01 * sp.identity(SIDE**2)
    solver = Solver(with_disc(25), preconditioner="multigrid")
    solver.update(definite, keep_preconditioner=True)
    solver.preconditioner_detail = "of the old matrix"
    assert solver.solve(balanced + 1).converged
    fresh = Solver(definite, preconditioner="multigrid")
    assert solver.preconditioner_detail == fresh.preconditioner_detail
