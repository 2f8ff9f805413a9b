"""The few calls of CUDA's driver that the package needs beside the library's."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from functools import cache

DEFAULT_STREAM = 1  # the legacy one, to the driver, DLPack and the CUDA array interface alike

_DEVICE_ORDINAL = 9  # a CUpointer_attribute
_OUT_OF_MEMORY = 2  # a CUresult


@cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(name: str, *arguments: object) -> None:
    if status := getattr(_driver(), name)(*arguments):
        text = c_char_p()
        _driver().cuGetErrorString(status, byref(text))
        msg = f"{name} failed: {(text.value or b'unknown error').decode()}"
        raise (MemoryError if status == _OUT_OF_MEMORY else RuntimeError)(msg)


@cache
def _primary_context(gpu: int) -> c_void_p:
    device, context = c_int(), c_void_p()
    _call("cuDeviceGet", byref(device), gpu)
    _call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


@contextmanager
def _on(gpu: int) -> Iterator[None]:
    _call("cuCtxPushCurrent_v2", _primary_context(gpu))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))


def current_gpu() -> int:
    """Give this thread's GPU, which is the first until the thread has chosen one."""
    context, gpu = c_void_p(), c_int(0)
    _call("cuCtxGetCurrent", byref(context))
    if context:
        _call("cuCtxGetDevice", byref(gpu))
    return gpu.value


def gpu_holding(address: int) -> int:
    """Give the number of the GPU whose memory this is."""
    gpu = c_int()
    _call("cuPointerGetAttribute", byref(gpu), _DEVICE_ORDINAL, c_void_p(address))
    return gpu.value


def wait_for(stream: int, gpu: int) -> None:
    """Return when the stream has done its work."""
    with _on(gpu):  # each GPU has its own default streams
        _call("cuStreamSynchronize", c_void_p(stream))


def copy(to: int, source: int, size: int, gpu: int) -> None:
    """Copy bytes in any direction, and return when they have arrived."""
    with _on(gpu):
        _call("cuMemcpy", c_void_p(to), c_void_p(source), c_size_t(size))
        _call("cuStreamSynchronize", c_void_p(DEFAULT_STREAM))


def allocate(size: int, gpu: int) -> int:
    """Give the address of `size` new bytes."""
    address = c_void_p()
    with _on(gpu):
        _call("cuMemAlloc_v2", byref(address), c_size_t(size))
    return address.value or 0


def free(address: int, gpu: int) -> None:
    """Give back what `allocate` gave, once no kernel can be using it."""
    with _on(gpu):
        _call("cuCtxSynchronize")
        _call("cuMemFree_v2", c_void_p(address))
