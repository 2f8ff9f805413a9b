import numpy as np
import pytest
import scipy.sparse as sp

SIDE = 24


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
