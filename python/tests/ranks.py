"""Solver(comm=...), for `mpiexec -n 3 python -m pytest -x python/tests/ranks.py`.

pytest does not collect this file with the others, some of which fork.
"""

import gc

import numpy as np
import pytest
import scipy.sparse as sp
from mpi4py import MPI
from scipy.sparse.linalg import LinearOperator

from cgsolve import Solver, _abi

WORLD = MPI.COMM_WORLD
IS_LAST = WORLD.rank == WORLD.size - 1
SIDE = 56
N = SIDE**2


def rows_by(weights):
    cuts = N * np.cumsum([0, *weights]) // sum(weights)
    return slice(*cuts[WORLD.rank : WORLD.rank + 2])


UNEVEN = rows_by(range(1, WORLD.size + 1))
FIRST_HAS_NONE = rows_by([int(rank > 0 or WORLD.size == 1) for rank in range(WORLD.size)])


@pytest.fixture(params=[UNEVEN, FIRST_HAS_NONE], ids=["uneven", "first has none"])
def own(request):
    return request.param


@pytest.fixture
def a():
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(SIDE, SIDE))
    return sp.csr_matrix(sp.kronsum(line, line) + sp.diags(np.arange(N) % 7 / 64))


@pytest.fixture
def b():
    return np.random.default_rng(1).random(N)


def assert_same(part, whole, own):
    assert whole.converged
    assert part.x.shape == whole.x[own].shape
    assert part.x.tobytes() == whole.x[own].tobytes()
    assert part.history.tobytes() == whole.history.tobytes()


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_gives_the_bits_of_one_process(a, b, own, form):
    with Solver(a[own].asformat(form), comm=WORLD) as solver:
        assert_same(solver.solve(b[own]), Solver(a).solve(b), own)


def test_takes_blocks_and_guesses(a, b, own):
    block = np.stack([b, b**2], axis=1)
    whole = Solver(a, preconditioner="jacobi")
    with Solver(a[own], preconditioner="jacobi", comm=WORLD) as solver:
        assert_same(solver.solve(block[own], b[own]), whole.solve(block, b), own)
        assert_same(solver.solve(b[own], "Mb"), whole.solve(b, "Mb"), own)
        z = solver.as_preconditioner() @ b[own]
        assert z.tobytes() == (whole.as_preconditioner() @ b)[own].tobytes()


def test_takes_planes_of_a_grid_though_a_rank_has_none(a, b):
    planes = slice(0, SIDE if IS_LAST else 0)
    rows, grid = slice(0, SIDE * planes.stop), b.reshape(SIDE, SIDE)
    whole = Solver(a)
    with Solver(a[rows], comm=WORLD) as solver:
        assert_same(solver.solve(grid[planes], grid[planes]), whole.solve(grid, grid), planes)
        out = np.empty_like(grid[planes])
        assert_same(solver.solve(grid[planes], out=out), whole.solve(grid), planes)


def test_names_the_fault_that_one_process_names(a):
    a[7, 7] = -1
    a[N - 2, N - 1] = -0.5
    with pytest.raises(ValueError, match="not symmetric"):
        Solver(a[UNEVEN], comm=WORLD)


def test_takes_a_complex_system(a, b, own):
    a = sp.csr_matrix(a + 0.1j * (sp.triu(a, 1) - sp.tril(a, -1)) + sp.identity(N) / 4)
    with Solver(a[own], preconditioner="jacobi", comm=WORLD) as solver:
        assert_same(solver.solve(b[own]), Solver(a, preconditioner="jacobi").solve(b), own)


def test_updates(a, b, own):
    new = a + sp.identity(N)
    with Solver(a[own], comm=WORLD) as solver:
        solver.update(new[own])
        assert_same(solver.solve(b[own]), Solver(new).solve(b), own)


def test_takes_an_operator(a, b, own):
    rows = a[own]

    def multiply(x):
        return rows @ np.concatenate(WORLD.allgather(x))

    part = LinearOperator((rows.shape[0],) * 2, multiply, dtype=float)
    whole = LinearOperator(a.shape, a.dot, dtype=float)
    with Solver(part, comm=WORLD) as solver:
        assert_same(solver.solve(b[own]), Solver(whole).solve(b), own)


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        ({"precision": "half"}, ValueError, "precision must be"),
        ({"threads": "many"}, TypeError, "threads must be"),
        ({"device": "abacus"}, ValueError, "abacus"),
        ({"A": [1, 2]}, ValueError, "own rows, n"),
        ({"A": sp.eye(N - UNEVEN.start, N + 1)}, ValueError, "must have the shape"),
        ({"coordinates": np.ones(5)}, ValueError, "coordinates must"),
    ],
)
def test_a_mistake_in_setting_up_raises_on_all(a, mistake, error, words):
    with pytest.raises(error, match=words):
        Solver(**{"A": a[UNEVEN], **(mistake if IS_LAST else {})}, comm=WORLD)


def test_a_mistake_in_using_raises_on_all(a, b):
    rows, rhs = a[UNEVEN], b[UNEVEN]
    with Solver(rows, comm=WORLD) as solver:
        with pytest.raises(ValueError, match="values, but A has"):
            solver.solve(rhs[1:] if IS_LAST else rhs)
        with pytest.raises(ValueError, match="must have the shape"):
            solver.update(rows[1:] if IS_LAST else rows)
        with pytest.raises(ValueError, match="invalid literal"):
            solver.solve(rhs, monitor=lambda *_: IS_LAST and int("stop"))
        if WORLD.size > 1:
            with pytest.raises(ValueError, match="number of vectors is 1 on rank 0, but 2"):
                solver.solve(np.stack([rhs, rhs], axis=1) if IS_LAST else rhs)
        assert solver.solve(rhs).converged


def test_refuses_what_is_no_communicator(a):
    with pytest.raises(TypeError, match="communicator of mpi4py's"):
        Solver(a, comm=0)
    with pytest.raises(ValueError, match="COMM_NULL"):
        Solver(a, comm=MPI.COMM_NULL)


def test_says_that_the_library_is_absent(a, monkeypatch, tmp_path):
    _abi.mpi_library.cache_clear()
    if IS_LAST:
        monkeypatch.setenv("CGSOLVE_LIBRARY", str(tmp_path / "libcgsolve.so"))
    with pytest.raises(ImportError, match="built with MPI"):
        Solver(a[UNEVEN], comm=WORLD)


def test_says_that_mpi4py_has_another_mpi(a, monkeypatch):
    _abi.mpi_library.cache_clear()
    monkeypatch.setattr(MPI, "Get_library_version", lambda: "Other MPI 1.0")
    with pytest.raises(ImportError, match="mpi4py runs on 'Other MPI"):
        Solver(a[UNEVEN], comm=WORLD)


def test_warns_of_a_solver_left_open(a):
    def forget():
        Solver(a[UNEVEN], comm=WORLD)
        gc.collect()

    with pytest.warns(ResourceWarning, match="never closed"):
        forget()
