import gc
import os
import weakref

import numpy as np
import pytest
import scipy.sparse as sp

from cgsolve import Solver

SIDE = 24

# JAX would take most of the GPU's memory from the other frameworks and from the solver.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def a():
    """A grid matrix whose diagonal varies, so that a shifted diagonal shows."""
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(SIDE, SIDE))
    return sp.csr_matrix(sp.kronsum(line, line) + sp.diags(np.arange(SIDE**2) % 7 / 64))


@pytest.fixture
def b():
    return np.random.default_rng(1).random(SIDE**2)


@pytest.fixture
def slow_system():
    """Plain CG needs 50,000 iterations for this."""
    n = 100_000
    return sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n)), np.ones(n)


@pytest.fixture
def hermitian(a):
    return sp.csr_matrix(a + 0.1j * (sp.triu(a, 1) - sp.tril(a, -1)) + sp.identity(SIDE**2) / 4)


@pytest.fixture
def block():
    return np.random.default_rng(2).standard_normal((SIDE**2, 5))


@pytest.fixture
def known_rows(a):
    """Some rows hold only their diagonal entry and keep their columns, so it is not symmetric."""
    a = a.tocoo()
    a.data[(a.row % 11 == 0) & (a.row != a.col)] = 0
    return a


@pytest.fixture
def set_ups(monkeypatch):
    """A weak reference to each solver that is made."""
    made, set_up = [], Solver.__init__

    def record(solver, *arguments, **keywords):
        made.append(weakref.ref(solver))
        set_up(solver, *arguments, **keywords)

    monkeypatch.setattr(Solver, "__init__", record)
    return made


@pytest.fixture
def without_collector():
    """Only counting references frees anything, so a cycle shows."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def gpu():
    try:
        Solver([[1]], device="cuda")
    except RuntimeError as error:
        pytest.skip(str(error))
