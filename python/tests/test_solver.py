import multiprocessing
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse

from cgsolve import Solver, cg


def test_the_result_tells_the_truth(a, b):
    result = Solver(a, preconditioner="none").solve(b)
    assert (result.status, result.preconditioner, result.precision) == (
        "converged",
        "none",
        "double",
    )
    assert result.residual_norm == pytest.approx(np.linalg.norm(b - a @ result.x), rel=1e-4)
    assert len(result.history) == result.iterations + 1
    assert result.history[0] == pytest.approx(np.linalg.norm(b))
    assert result.history[-1] == result.residual_norm
    assert result.condition_estimate == pytest.approx(np.linalg.cond(a.toarray()), rel=0.05)


def test_x_has_the_shape_of_b(a, b):
    solver = Solver(a)
    grid = np.asfortranarray(b.reshape(24, 24))
    np.testing.assert_array_equal(solver.solve(grid).x, solver.solve(b).x.reshape(24, 24))


def test_a_warm_start_in_place_needs_no_iteration(a, b):
    solver = Solver(a)
    x = solver.solve(b).x
    result = solver.solve(b, x, out=x)
    assert result.x is x
    assert (result.status, result.iterations) == ("converged", 0)


def test_refuses_an_output_that_it_cannot_fill(a, b):
    solver = Solver(a)
    frozen = b.copy()
    frozen.flags.writeable = False
    for out in (b.astype(np.float32), np.repeat(b, 2)[::2], frozen):
        with pytest.raises(ValueError, match="out must be"):
            solver.solve(b, out=out)
    memory = np.r_[b, 1]
    for rhs, guess, out in ((b, 2 * b, b), (memory[1:], b, memory[:-1])):
        with pytest.raises(ValueError, match="share no memory"):
            solver.solve(rhs, guess, out=out)


def test_fills_a_mapped_file(a, b, tmp_path):
    out = np.memmap(tmp_path / "x", float, "w+", shape=b.shape)
    assert Solver(a).solve(b, out=out).x is out
    np.testing.assert_array_equal(out, Solver(a).solve(b).x)


@pytest.mark.parametrize("keep", [False, True])
def test_solves_the_new_matrix_after_an_update(a, b, keep):
    solver = Solver(a)
    solver.update(3 * a, keep_preconditioner=keep)
    assert np.linalg.norm(b - 3 * a @ solver.solve(b).x) <= 1.01e-8 * np.linalg.norm(b)


@pytest.mark.parametrize(
    ("monitor", "exception"),
    [
        (lambda *_: 1 / 0, ZeroDivisionError),
        (lambda *_: signal.raise_signal(signal.SIGINT), KeyboardInterrupt),
    ],
)
def test_exceptions_and_ctrl_c_come_through(a, b, monitor, exception):
    solver = Solver(a)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(exception):
        solver.solve(b, monitor=monitor)
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
    assert solver.solve(b).converged


def test_a_monitor_cannot_use_its_own_solver(a, b):
    solver = Solver(a)
    with pytest.raises(RuntimeError, match="its own monitor"):
        solver.solve(b, monitor=lambda *_: solver.close())
    assert solver.solve(b).converged


def test_a_forked_process_solves_after_its_parent(slow_system):
    keywords = {"device": "cpu", "threads": 2}
    expected, _ = cg(*slow_system, **keywords)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        x, _ = pool.apply_async(cg, slow_system, keywords).get(timeout=60)
    assert x.tobytes() == expected.tobytes()


def test_a_monitor_stops_the_solve(slow_system):
    a, b = slow_system
    result = Solver(a, preconditioner="none").solve(b, monitor=lambda *_: True)
    assert result.status == "interrupted"


def test_threads_may_share_a_solver(a, b):
    solver = Solver(a)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(solver.solve, [b] * 6))
    assert {result.x.tobytes() for result in results} == {solver.solve(b).x.tobytes()}


def test_a_closed_solver_says_so(a, b):
    with Solver(a) as solver:
        pass
    solver.close()
    with pytest.raises(ValueError, match="closed"):
        solver.solve(b)


def test_coordinates_come_either_way_round():
    a = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (600, 600))
    points = np.random.default_rng(0).random((200, 3))
    solvers = [
        Solver(a, preconditioner="amg", coordinates=each)
        for each in (points, points.T, points.tolist())
    ]
    assert all("with rotations" in solver.preconditioner_detail for solver in solvers)
    first, *others = (solver.solve(np.ones(600), max_iterations=5).x for solver in solvers)
    assert all(np.array_equal(first, x) for x in others)
    with pytest.raises(ValueError, match="shape"):
        Solver(a, coordinates=points.ravel())
    with pytest.raises(ValueError, match="7 points"):
        Solver(a, coordinates=points[:7])


def test_a_closed_solvers_handle_serves_the_next_with_the_same_threads(a):
    def handle(threads):
        with Solver(a, threads=threads) as solver:
            return solver._device

    assert handle(1) is handle(1) is not handle(2)
