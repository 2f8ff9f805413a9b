import numpy as np
import pytest

from cgsolve import Solver, cg

BUSY_WORK = 4096  # the side of matrix products that keep a stream busy for many milliseconds


@pytest.fixture(autouse=True)
def _needs_a_gpu():
    try:
        Solver([[1]], device="cuda")
    except RuntimeError as error:
        pytest.skip(str(error))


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


def test_refuses_what_it_would_have_to_copy(a, b):
    cupy = pytest.importorskip("cupy")
    with pytest.raises(TypeError, match="float64, not float32"):
        cg(a, cupy.asarray(b.astype(np.float32)))
    with pytest.raises(ValueError, match="contiguous"):
        cg(a, cupy.asarray(np.repeat(b, 2))[::2])
    with pytest.raises(ValueError, match="the solver is on cpu"):
        cg(a, cupy.asarray(b), device="cpu")
