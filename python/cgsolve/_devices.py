"""Opens devices, and keeps a few idle handles, since opening one outlasts a small solve."""

import os
from contextlib import suppress
from ctypes import c_void_p
from typing import Any

from . import _abi, _driver
from ._abi import call, library

# A handle's pool keeps all that it has ever held. On a GPU it also has a stream and pinned buffers.
_MOST_IDLE = 4
_MOST_IDLE_BYTES = 256 << 20


def _thread_count(threads: int) -> int:
    """The default follows OpenMP's, which a program may change as it runs."""
    return threads or int(library.omp_get_max_threads())


class Device:
    """A handle of the library's, which serves one solver at a time."""

    def __init__(self, name: str, threads: int) -> None:
        self.handle = c_void_p()
        self._open(name.encode(), _abi.DeviceOptions(threads=threads), self.handle)
        info = _abi.DeviceInfo()
        library.cgsolve_device_describe(self.handle, info)
        self.name: str = info.name.decode()
        self.gpu: int | None = None if info.gpu < 0 else info.gpu
        self.stream: int = info.stream or 0
        self.peak_bytes = 0
        self._asked_name, self._threads = name, _thread_count(threads)
        self._process = os.getpid()

    def _open(self, *arguments: object) -> None:
        call("device_open", *arguments)

    def serves(self, name: str, threads: int) -> bool:
        """Whether opening a device with these arguments would give one like this."""
        if _thread_count(threads) != self._threads:
            return False
        if self.gpu is not None and name in ("auto", "cuda"):
            return self.gpu == _driver.current_gpu()
        return name in (self.name, self._asked_name)

    def expect(self, size: int) -> None:
        """Note that the pool holds about this many bytes."""
        self.peak_bytes = max(self.peak_bytes, size)

    def copy(self, to: int, source: int, size: int) -> None:
        """Copy bytes after the work on the stream, and return when they have arrived."""
        call("device_copy", self.handle, to, source, size)

    def release(self) -> None:
        """Keep the handle for another solver, or close it."""
        if self._process != os.getpid() or self.peak_bytes > _MOST_IDLE_BYTES:
            self._close()
            return
        _idle.append(self)
        while len(idle := _idle.copy()) > _MOST_IDLE or _peak_bytes(idle) > _MOST_IDLE_BYTES:
            if _claim(idle[0]):
                idle[0]._close()

    def _close(self) -> None:
        library.cgsolve_device_close(self.handle)


class MpiDevice(Device):
    """A handle on all ranks of a communicator, which open and release it together."""

    def __init__(self, name: str, threads: int, comm: Any) -> None:
        self._comm = comm
        super().__init__(name, threads)

    def _open(self, *arguments: object) -> None:
        call("mpi_open_handle", self._comm.py2f(), *arguments, within=_abi.mpi_library())

    def release(self) -> None:
        """Close it, since the ranks might not agree on which idle handles to keep."""
        self._close()


# Oldest first. A lock would deadlock the garbage collector, which may release a device at any
# point. Instead a handle belongs to the thread that removes it from the list.
_idle: list[Device] = []
os.register_at_fork(after_in_child=_idle.clear)  # a GPU's handles work only in the parent


def _peak_bytes(devices: list[Device]) -> int:
    return sum(device.peak_bytes for device in devices)


def _claim(device: Device) -> bool:
    with suppress(ValueError):
        _idle.remove(device)
        return True
    return False


def acquire(name: str, threads: int = 0) -> Device:
    """Give a handle of this name, which the caller must release."""
    for device in _idle[::-1]:
        if device.serves(name, threads) and _claim(device):
            return device
    return Device(name, threads)
