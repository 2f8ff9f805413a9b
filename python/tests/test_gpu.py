from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import aslinearoperator

from cgsolve import Solver, cg

BUSY_WORK = 4096  # the side of matrix products that keep a stream busy for many milliseconds

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.fixture
def expected(a, b):
    return Solver(a, device="cpu").solve(b).x


def test_host_arrays_give_the_cpus_bits(a, b, expected):
    assert Solver(a, device="cuda").solve(b).x.tobytes() == expected.tobytes()


@pytest.mark.parametrize("layout", ["csr_matrix", "csc_matrix", "coo_matrix"])
def test_a_cupy_system_stays_on_the_gpu(a, b, expected, layout):
    cupy, sparse = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.sparse")
    x, info = cg(getattr(sparse, layout)(a), cupy.asarray(b), rtol=1e-8)
    assert info == 0
    assert x.get().tobytes() == expected.tobytes()


def test_waits_for_cupys_stream(a, b, expected):
    cupy = pytest.importorskip("cupy")
    solver, source, late = Solver(a), cupy.asarray(b), cupy.zeros(len(b))
    work = cupy.ones((BUSY_WORK, BUSY_WORK))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        for _ in range(20):
            work @ work
        late[:] = source
        result = solver.solve(late, out=late)
    assert result.x is late
    assert late.get().tobytes() == expected.tobytes()


def test_waits_for_pytorchs_stream(a, b, expected):
    torch = pytest.importorskip("torch")
    solver, source = Solver(a), torch.as_tensor(b, device="cuda")
    late, work = torch.zeros_like(source), source.new_ones((BUSY_WORK, BUSY_WORK))
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(20):
            work @ work
        x = solver.solve(late.copy_(source)).x
    assert x.is_cuda
    assert x.cpu().numpy().tobytes() == expected.tobytes()


def test_converts_on_the_gpu(a, b, expected):
    cupy = pytest.importorskip("cupy")
    strided = cupy.asarray(np.repeat(b, 2))[::2]
    assert cg(a, strided, rtol=1e-8)[0].get().tobytes() == expected.tobytes()
    single = b.astype(np.float32)
    assert cg(a, cupy.asarray(single))[0].get().tobytes() == cg(a, single)[0].tobytes()
    assert cg(cupy.asarray(a.toarray()), b, rtol=1e-8)[0].tobytes() == expected.tobytes()
    with pytest.raises(ValueError, match="the solver is on cpu"):
        cg(a, cupy.asarray(b), device="cpu")


@pytest.mark.parametrize("order", "CF")
def test_a_cupy_block_has_the_cpus_bits(a, block, order):
    cupy = pytest.importorskip("cupy")
    expected = Solver(a, device="cpu").solve(block).x
    solver, rhs = Solver(a), cupy.asarray(block, order=order)
    np.testing.assert_array_equal(solver.solve(rhs).each[3].x.get(), expected[:, 3])
    np.testing.assert_array_equal(solver.solve(rhs, out=rhs).x.get(), expected)


def test_a_complex_cupy_system_has_the_cpus_bits(hermitian, b):
    cupy, sparse = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.sparse")
    x, _ = cg(sparse.csr_matrix(hermitian), cupy.asarray(b * (1 + 2j)))
    assert x.get().tobytes() == cg(hermitian, b * (1 + 2j), device="cpu")[0].tobytes()


def test_cupy_operators_work_on_a_stream_of_their_own(a, b):
    cupy, sparse = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.sparse")
    matrix, m = sparse.csr_matrix(a), sparse.csr_matrix(sp.diags(1 / a.diagonal()).tocsr())
    rhs, work, iterates = cupy.asarray(b), cupy.ones((1024, 1024)), []

    def late_product(v):
        work @ work
        return matrix @ v

    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        operator = SimpleNamespace(shape=a.shape, matvec=late_product)
        x, info = cg(operator, rhs, M=m, callback=iterates.append, rtol=1e-8)
    assert info == 0
    assert np.linalg.norm(b - a @ x.get()) <= 1.01e-8 * np.linalg.norm(b)
    np.testing.assert_allclose(iterates[-1].get(), x.get(), rtol=1e-6)


def test_host_operators_take_the_cpu_but_work_with_the_gpu(a, b):
    keywords = {"A": aslinearoperator(a), "preconditioner": sp.diags(1 / a.diagonal())}
    on_cpu = Solver(**keywords)
    assert on_cpu.device == "cpu"
    assert Solver(**keywords, device="cuda").solve(b).x.tobytes() == on_cpu.solve(b).x.tobytes()


@pytest.mark.parametrize("outer", ["cpu", "cuda"])
@pytest.mark.parametrize("inner", ["cpu", "cuda"])
def test_one_solver_preconditions_another_on_any_devices(a, b, inner, outer):
    def solve(inner, outer):
        m = Solver(a + sp.identity(len(b)) / 8, device=inner).as_preconditioner()
        return Solver(a, preconditioner=m, device=outer).solve(b).x.tobytes()

    assert solve(inner, outer) == solve("cpu", "cpu")


def test_preconditions_cupys_solvers(a, b):
    cupy, sparse = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.sparse")
    linalg = pytest.importorskip("cupyx.scipy.sparse.linalg")
    matrix, steps = sparse.csr_matrix(a), []
    m = Solver(matrix, preconditioner="cholesky").as_preconditioner()
    x, info = linalg.cg(matrix, cupy.asarray(b), M=m, callback=lambda _: steps.append(1))
    assert (info, len(steps) <= 2) == (0, True)
    np.testing.assert_allclose(a @ x.get(), b, atol=1e-4)


def test_waits_for_the_stream_of_a_bare_array_interface(a, b, expected):
    cupy = pytest.importorskip("cupy")
    solver, source, late = Solver(a), cupy.asarray(b), cupy.zeros(len(b))
    work = cupy.ones((BUSY_WORK, BUSY_WORK))
    cupy.cuda.Device().synchronize()
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        for _ in range(20):
            work @ work
        late[:] = source
        bare = SimpleNamespace(__cuda_array_interface__=late.__cuda_array_interface__)
    assert cupy.asarray(solver.solve(bare).x).get().tobytes() == expected.tobytes()


def test_takes_numbas_arrays(a, b, expected):
    cuda = pytest.importorskip("numba.cuda")
    x, _ = cg(a, cuda.to_device(b), rtol=1e-8)
    assert cuda.as_cuda_array(x).copy_to_host().tobytes() == expected.tobytes()


def test_a_second_solver_takes_over_the_handle_of_the_first(a, b, expected):
    with Solver(a) as first:
        handle = first._device
    second = Solver(a)
    assert second._device is handle
    assert second.solve(b).x.tobytes() == expected.tobytes()
