"""The package's side of a machine with two GPUs. The CPU and host memory stand in for them."""

import ctypes
import gc
import multiprocessing
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import aslinearoperator

from cgsolve import Solver, _devices, _driver, _xla, cg
from cgsolve._gradients import Settings


class Driver:
    """libcuda, with every array on GPU 1. A context is its GPU's number plus 1."""

    def __init__(self):
        self.contexts, self.waits, self.memory, self.opened, self.closed = [], [], {}, [], []

    @property
    def current(self):
        return self.contexts[-1] - 1 if self.contexts else 0

    def cuDeviceGet(self, device, gpu):
        device._obj.value = gpu

    def cuDevicePrimaryCtxRetain(self, context, device):
        context._obj.value = device.value + 1

    def cuCtxPushCurrent_v2(self, context):
        self.contexts.append(context.value)

    def cuCtxPopCurrent_v2(self, _):
        self.contexts.pop()

    def cuCtxGetCurrent(self, context):
        context._obj.value = self.contexts[-1] if self.contexts else None

    def cuCtxGetDevice(self, gpu):
        gpu._obj.value = self.current

    def cuCtxSynchronize(self):
        assert self.contexts

    def cuPointerGetAttribute(self, gpu, *_):
        gpu._obj.value = 1

    def cuStreamSynchronize(self, stream):
        self.waits.append((self.current, stream.value))

    def cuMemcpy(self, to, source, size):
        ctypes.memmove(to, source, size.value)

    def cuMemAlloc_v2(self, address, size):
        assert self.current == 1
        memory = np.empty(size.value // 8)
        address._obj.value = memory.ctypes.data
        self.memory[memory.ctypes.data] = memory

    def cuMemFree_v2(self, address):
        del self.memory[address.value]


@pytest.fixture
def driver(monkeypatch):
    driver = Driver()
    really_open, really_close = _devices.Device.__init__, _devices.Device._close

    def open_device(device, name, threads):
        really_open(device, "cpu", threads)
        device._asked_name = name
        if name != "cpu":
            device.gpu = driver.current if name in ("auto", "cuda") else int(name[5:])
            device.name, device.stream = f"cuda:{device.gpu}", 100 + len(driver.opened)
            driver.opened.append(device)

    monkeypatch.setattr(_devices.Device, "__init__", open_device)
    monkeypatch.setattr(
        _devices.Device, "_close", lambda d: (really_close(d), driver.closed.append(d))
    )
    monkeypatch.setattr(_driver, "_driver", lambda: driver)
    monkeypatch.setattr(_driver, "_primary_context", _driver._primary_context.__wrapped__)
    gc.collect()  # so that no real handle falls idle among the simulated ones
    real = _devices._idle.copy()
    _devices._idle.clear()
    yield driver
    gc.collect()
    _devices._idle[:] = real
    assert not driver.contexts


def on_gpu(array, **entries):
    interface = array.__array_interface__ | entries
    return SimpleNamespace(__cuda_array_interface__=interface, memory=array)


def on_host(array):
    return np.array(SimpleNamespace(__array_interface__=array.__cuda_array_interface__))


def test_a_bare_interface_is_solved_on_its_gpu_after_its_stream(driver, a, b):
    x, info = cg(a, on_gpu(b[:, None], stream=77))
    assert (info, [device.name for device in driver.opened]) == (0, ["cuda:1"])
    assert driver.waits == [(1, 77)]
    np.testing.assert_array_equal(on_host(x), cg(a, b)[0])
    del x
    assert not driver.memory


def test_an_older_interface_is_ordered_through_dlpack(driver, a, b):
    streams, array = [], on_gpu(b)
    array.__dlpack__ = lambda stream: streams.append(stream)
    cg(a, array)
    assert (streams, driver.waits) == ([1], [(1, 1)])


def test_a_bare_interface_goes_through_operators_and_blocks(driver, a, block):
    operator = SimpleNamespace(shape=a.shape, matvec=lambda v: on_gpu(a @ on_host(v)))
    result = Solver(operator, device="cuda:1").solve(on_gpu(np.asfortranarray(block)))
    np.testing.assert_allclose(a @ on_host(result.x), block, atol=1e-6)
    np.testing.assert_array_equal(on_host(result.each[4].x), on_host(result.x)[:, 4])


def test_refuses_a_bare_interface_that_it_cannot_use(driver, a, b, block):
    solve = Solver(a, device="cuda:1").solve
    with pytest.raises(TypeError, match="float64, not float32"):
        solve(on_gpu(b.astype(np.float32)))
    for strided in block, block[:, 0]:
        with pytest.raises(ValueError, match="contiguous"):
            solve(on_gpu(strided))
    with pytest.raises(ValueError, match="masked"):
        solve(on_gpu(b, mask=on_gpu(b > 0)))
    with pytest.raises(ValueError, match="out must be"):
        solve(b, out=on_gpu(b, data=(b.ctypes.data, True)))
    with pytest.raises(ValueError, match="is on cuda:1, but the solver is on cuda:0"):
        Solver(a).solve(on_gpu(b))


def test_cupy_works_on_the_gpu_of_its_array(driver, a, b):
    class Array:
        __module__ = "cupy"

        def __init__(self, values):
            self.values, self.device = values, SimpleNamespace(id=driver.current)
            self.shape, self.dtype, self.flags = values.shape, values.dtype, values.flags
            self.data = SimpleNamespace(ptr=values.ctypes.data)

        def astype(self, dtype, order):
            return Array(self.values.astype(dtype, order))

    def synchronize():
        driver.waits.append(driver.current)

    stream = SimpleNamespace(synchronize=synchronize)
    cupy = SimpleNamespace(
        empty=lambda shape, dtype: Array(np.empty(shape, dtype)),
        cuda=SimpleNamespace(Device=_driver._on, get_current_stream=lambda: stream),
    )
    with mock.patch.dict(sys.modules, cupy=cupy):
        sys.modules.pop("cgsolve._kinds.cupy", None)
        with _driver._on(1):
            rhs = Array(b.astype(np.float32))
        x = Solver(a, device="cuda:1").solve(rhs).x
    assert (x.device.id, set(driver.waits)) == (1, {1})
    np.testing.assert_array_equal(x.values, Solver(a).solve(rhs.values).x)


def test_solvers_on_one_gpu_pass_vectors_in_place_and_in_order(driver, monkeypatch, a, b):
    m = Solver(a, preconditioner="jacobi", device="cuda:1").as_preconditioner()
    elsewhere = Solver(a, preconditioner=m, device="cuda:0").solve(b)
    outer = Solver(a, preconditioner=m)
    monkeypatch.delattr(_devices.Device, "copy")
    assert outer.solve(b).x.tobytes() == elsewhere.x.tobytes()
    assert set(driver.waits) == {(1, outer._device.stream)}
    assert len(driver.waits) >= elsewhere.iterations


def test_auto_follows_the_callers_operators(driver, a):
    unknown = SimpleNamespace(shape=a.shape, matvec=a.dot)
    assert Solver(unknown).device == Solver(a).device == "cuda:0"
    assert Solver(aslinearoperator(a)).device == Solver(a, preconditioner=a).device == "cpu"
    driver.opened.clear()
    cg(unknown, np.ones(a.shape[0]), threads=7)
    assert not driver.opened


def test_xlas_buffers_are_solved_in_place_after_its_stream(driver, set_ups, a, block):
    def buffer(array):
        return SimpleNamespace(**vars(on_gpu(array)), __dlpack_device__=lambda: (2, 1))

    coo, rows = a.tocoo(), block.T.copy()
    matrix = (*map(buffer, (coo.row, coo.col, coo.data)), None)
    settings = Settings(1e-8, 0.0, None, False, "auto", "double", "auto", None)
    x, ticket = np.empty_like(rows), np.zeros(1, np.int32)
    for keep in True, False:
        inputs = matrix, buffer(rows), buffer(ticket.copy())
        _xla.run(settings, keep, SimpleNamespace(stream=77), map(buffer, (x, ticket)), *inputs)
        assert bool(ticket[0]) == keep
    assert ([solver() for solver in set_ups], driver.waits[0]) == ([None], (1, 77))
    np.testing.assert_array_equal(x.T, Solver(a).solve(block).x)


def test_a_handle_is_reused_only_on_its_own_gpu(driver, a, b):
    for current in 0, 1, 0, 1:
        with _driver._on(current), Solver(a) as solver:
            assert solver.device == f"cuda:{current}"
    assert len(driver.opened) == 2
    assert not driver.closed


def test_keeps_only_a_few_small_handles(driver, monkeypatch, a):
    solvers = [Solver(a) for _ in range(6)]
    for solver in solvers:
        solver.close()
    assert driver.closed == driver.opened[:2]
    monkeypatch.setattr(_devices, "_MOST_IDLE_BYTES", 10 * solvers[0].device_bytes)
    Solver(sp.block_diag([a] * 50)).close()
    assert driver.closed[2:] == driver.opened[-1:]


def test_threads_never_share_a_handle(driver):
    def borrow(_):
        device = _devices.acquire("cuda:0")
        mine = device.user = object()
        time.sleep(1e-4)
        undisturbed = device.user is mine and device not in driver.closed
        device.release()
        return undisturbed

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(borrow, range(400)))
    assert len(driver.opened) - len(driver.closed) == len(_devices._idle) <= 4


def test_a_forked_child_leaves_its_parents_handles_alone(driver, a):
    def child():
        alive.close()
        os._exit(len(_devices._idle))

    alive = Solver(a)
    Solver(a).close()
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    assert (process.exitcode, len(_devices._idle)) == (0, 1)
