"""PyTorch's tensors, on the CPU and on the GPU."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp

import cgsolve

torch = pytest.importorskip("torch", minversion="2.4")

pytestmark = pytest.mark.filterwarnings("ignore:Sparse .*(beta|invariant)")

LAYOUTS = ["coo", "csr", "csc"]


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
        if not torch.cuda.is_available():
            pytest.skip("this PyTorch cannot use the GPU")
    return request.param


def array(tensor):
    return tensor.detach().cpu().numpy()


def sparse(a, values):
    """A tensor with the pattern and the layout of SciPy's matrix."""
    if a.format == "coo":
        indices = torch.tensor(np.array([a.row, a.col]), device=values.device)
        return torch.sparse_coo_tensor(indices, values, a.shape)
    make = torch.sparse_csr_tensor if a.format == "csr" else torch.sparse_csc_tensor
    indices = (torch.tensor(each, device=values.device) for each in (a.indptr, a.indices))
    return make(*indices, values, a.shape)


def tensor_of(a, device):
    return sparse(a, torch.tensor(a.data, device=device))


def split_in_two(a):
    """The same matrix with every entry stored twice, out of order."""
    a = a.tocoo()
    row, col, data = (np.r_[each[::-1], each] for each in (a.row, a.col, a.data / 2))
    return sp.coo_matrix((data, (row, col)), a.shape)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cg_takes_tensors_and_gives_the_same_bits(a, hermitian, b, device, layout):
    for matrix in a, hermitian:
        x, info = cgsolve.cg(tensor_of(matrix.asformat(layout), device), torch.tensor(b).to(device))
        assert (info, x.device.type) == (0, device)
        assert array(x).tobytes() == cgsolve.cg(matrix, b, device="cpu")[0].tobytes()


def test_with_a_matrix_of_scipys_x_on_the_host_is_numpys(a, b):
    assert isinstance(cgsolve.cg(a, torch.tensor(b))[0], np.ndarray)


def test_a_solver_takes_dense_tensors_and_blocks(a, block, device):
    solver = cgsolve.Solver(torch.tensor(a.toarray(), device=device))
    out = torch.tensor(block, device=device)
    solver.solve(out, out=out)
    np.testing.assert_array_equal(array(out), cgsolve.Solver(a).solve(block).x)
    assert solver.as_preconditioner()(out).device == out.device


def test_operators_get_tensors(a, b, device):
    matrix, rhs, seen = tensor_of(a, device), torch.tensor(b, device=device), []
    weight = torch.ones((), dtype=torch.float64, device=device, requires_grad=True)
    operator = SimpleNamespace(shape=a.shape, matvec=lambda v: weight * (matrix @ v))
    m = tensor_of(sp.diags(1 / a.diagonal()).tocsr().astype(np.float32), device)
    x, info = cgsolve.cg(operator, rhs, M=m, callback=seen.append, rtol=1e-8)
    assert (info, x.device, seen[0].device) == (0, rhs.device, rhs.device)
    assert np.linalg.norm(b - a @ array(x)) <= 1.01e-8 * np.linalg.norm(b)


@pytest.mark.parametrize("convert", [split_in_two, sp.coo_matrix, sp.csr_matrix, sp.csc_matrix])
@pytest.mark.parametrize("columns", [0, slice(0, 1), slice(None)])
def test_gradients_are_those_of_the_adjoint_system(known_rows, block, device, convert, columns):
    a, b, c = convert(known_rows), block[:, columns], block[::-1, columns].copy()
    values, rhs = (torch.tensor(each, device=device, requires_grad=True) for each in (a.data, b))
    x = cgsolve.torch.solve(sparse(a, values), rhs, rtol=1e-12)
    x.backward(torch.tensor(c, device=device))

    exact, y = np.linalg.solve(a.toarray(), b), np.linalg.solve(a.toarray().T, c)
    by_entries = -y.reshape(len(b), -1) @ exact.reshape(len(b), -1).T
    assert x.device == rhs.device
    np.testing.assert_allclose(array(x), exact, atol=1e-9)
    np.testing.assert_allclose(array(rhs.grad), y, atol=1e-9)
    np.testing.assert_allclose(
        array(values.grad), by_entries[a.tocoo().row, a.tocoo().col], atol=1e-8
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sparse_leaf_gets_a_sparse_gradient(a, b, device, layout):
    matrix = tensor_of(a.asformat(layout), device).requires_grad_()
    x = cgsolve.torch.solve(matrix, torch.tensor(b, device=device), rtol=1e-12)
    (gradient,) = torch.autograd.grad(x.sum(), matrix)
    expected = -np.outer(np.linalg.solve(a.toarray(), np.ones(len(b))), array(x))
    assert gradient.layout == matrix.layout
    np.testing.assert_allclose(array(gradient.to_dense()), expected * (a != 0).toarray(), rtol=1e-8)


def test_first_and_second_derivatives_agree_with_differences(device):
    difference = torch.tensor(np.diff(np.eye(6), axis=0), device=device)
    keep = torch.ones((6, 1), dtype=torch.float64, device=device)
    keep[0] = 0
    pattern = sp.coo_matrix(sp.diags([1.0, 1.0, 1.0], [-1, 0, 1], (6, 6)))

    def solve(conductances, b):
        dense = keep * (difference.T * conductances @ difference) + torch.eye(6, device=device)
        values = dense[pattern.row.tolist(), pattern.col.tolist()]
        return cgsolve.torch.solve(sparse(pattern, values), b, rtol=1e-13)

    random = np.random.default_rng(3)
    inputs = [torch.tensor(1 + random.random(n), device=device, requires_grad=True) for n in (5, 6)]
    assert torch.autograd.gradcheck(solve, inputs, nondet_tol=1e-12)
    assert torch.autograd.gradgradcheck(solve, inputs, nondet_tol=1e-12)


def test_float32_stays_float32(a, b, device):
    a = a.astype(np.float32)
    values, rhs = (
        torch.tensor(each, device=device).float().requires_grad_() for each in (a.data, b)
    )
    x = cgsolve.torch.solve(sparse(a, values), rhs)
    x.sum().backward()
    assert {x.dtype, values.grad.dtype, rhs.grad.dtype} == {torch.float32}
    np.testing.assert_allclose(a @ array(rhs.grad), 1, rtol=1e-4)


@pytest.mark.usefixtures("without_collector")
def test_the_set_up_lasts_as_long_as_the_graph(a, b, device, set_ups):
    rhs = torch.tensor(b, device=device, requires_grad=True)
    loss = cgsolve.torch.solve(tensor_of(a, device), rhs).sum()
    loss.backward(retain_graph=True)
    loss.backward()
    assert [solver() for solver in set_ups] == [None]
    with torch.no_grad():
        x = cgsolve.torch.solve(tensor_of(a, device), rhs)
    assert ([solver() for solver in set_ups], x.grad_fn) == ([None, None], None)


def test_works_inside_a_compiled_function(a, b):
    a, rhs = a.tocoo(), torch.tensor(b, requires_grad=True)
    matrix = tensor_of(a, "cpu")
    torch.compile(lambda rhs: cgsolve.torch.solve(matrix, 2 * rhs).sum(), backend="eager")(
        rhs
    ).backward()
    np.testing.assert_allclose(a @ array(rhs.grad), 2, rtol=1e-6)


def test_the_gradient_of_a_projected_solve_is_the_pseudoinverses(a, b):
    closed = sp.coo_matrix(a - sp.diags(a @ np.ones(len(b))))
    rhs = torch.tensor(b, requires_grad=True)
    x = cgsolve.torch.solve(tensor_of(closed, "cpu"), rhs, project_rhs=True, rtol=1e-11)
    x.backward(torch.tensor(b**2))
    np.testing.assert_allclose(
        array(rhs.grad), np.linalg.pinv(closed.toarray(), 1e-10) @ b**2, atol=1e-8
    )


def test_survives_hooks_on_saved_tensors(a, b):
    rhs = torch.tensor(b, requires_grad=True)
    with torch.autograd.graph.saved_tensors_hooks(torch.clone, torch.clone):
        x = cgsolve.torch.solve(tensor_of(a, "cpu"), rhs)
    x.sum().backward()
    np.testing.assert_allclose(a @ array(rhs.grad), 1, rtol=1e-6)


def test_a_small_gradient_is_not_lost_under_atol(a, b):
    rhs = torch.tensor(b, requires_grad=True)
    (1e-20 * cgsolve.torch.solve(tensor_of(a, "cpu"), rhs, atol=1e-6).sum()).backward()
    np.testing.assert_allclose(a @ array(rhs.grad), 1e-20, rtol=1e-6)


def test_not_converging_raises_in_either_pass(a, b, device):
    keywords = {"preconditioner": "none", "max_iterations": 2}
    with pytest.raises(RuntimeError, match="iteration-limit after 2"):
        cgsolve.torch.solve(tensor_of(a, device), torch.tensor(b, device=device), **keywords)
    zero = torch.tensor(0 * b, device=device, requires_grad=True)
    x = cgsolve.torch.solve(tensor_of(a, device), zero, **keywords)
    with pytest.raises(RuntimeError, match="iteration-limit"):
        x.sum().backward()


@pytest.mark.parametrize(
    ("call", "exception", "words"),
    [
        (lambda a, b: cgsolve.torch.solve(a.to_dense(), b), TypeError, "A must be a sparse"),
        (lambda a, b: cgsolve.torch.solve(a, b.numpy()), TypeError, "b must be a dense"),
        (lambda a, b: cgsolve.torch.solve(a, b[1:]), ValueError, r"\(576, k\), not \(575,\)"),
        (lambda a, b: cgsolve.torch.solve(a, b * 1j), TypeError, "must be real"),
        (lambda a, b: cgsolve.torch.solve(torch.stack([a, a]), b), ValueError, "two sparse"),
        (lambda a, b: cgsolve.torch.solve(a, b.to("meta")), ValueError, "b is on meta"),
        (lambda a, b: cgsolve.cg(a, b.requires_grad_()), RuntimeError, "cgsolve.torch.solve"),
        (lambda a, b: cgsolve.cg(a.requires_grad_(), b), RuntimeError, "cgsolve.torch.solve"),
        (lambda a, b: cgsolve.cg(a, b.to_sparse()), TypeError, "b must be a dense"),
    ],
)
def test_says_what_it_cannot_take(a, b, call, exception, words):
    with pytest.raises(exception, match=words):
        call(tensor_of(a.tocoo(), "cpu"), torch.tensor(b))
