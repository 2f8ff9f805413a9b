"""Runs a solve inside a compiled JAX program, on XLA's own buffers.

A compiled program cannot hold a Python object. So a solve whose derivative will follow leaves its
solver here, and outputs a ticket by which the next solve claims it.
"""

import itertools
import threading
from ctypes import addressof, c_int32, sizeof
from typing import Any

import numpy as np

from . import _driver
from ._gradients import Settings
from ._kinds import Coo, kind_of
from ._kinds.foreign import GpuArray
from ._solver import Solver

NO_TICKET = 0

# A derivative may never be asked for, so the oldest solvers go. One that is missed is set up again.
_MOST_KEPT = 16
_MOST_KEPT_BYTES = 1 << 30  # besides the newest

_DLPACK_CPU = 1

_kept: dict[int, Solver] = {}
_serial_numbers = itertools.count()
_lock = threading.Lock()


def _keep(solver: Solver) -> int:
    with _lock:
        older = sum(each.device_bytes for each in _kept.values())
        while len(_kept) >= _MOST_KEPT or older > _MOST_KEPT_BYTES:
            older -= _kept.pop(next(iter(_kept))).device_bytes
        ticket = 1 + next(_serial_numbers) % (2**31 - 1)
        _kept[ticket] = solver
    return ticket


def _claim(ticket: int) -> Solver | None:
    with _lock:
        return _kept.pop(ticket, None)


def _view(buffer: Any) -> Any:
    on_host = buffer.__dlpack_device__()[0] == _DLPACK_CPU
    return np.asarray(buffer) if on_host else GpuArray.view_of(buffer)


def _read(ticket: Any, gpu: int | None) -> int:
    if gpu is None:
        return int(ticket[0])
    number = c_int32()
    _driver.copy(addressof(number), ticket.address, sizeof(number), gpu)
    return number.value


def _write(ticket: Any, value: int, gpu: int | None) -> None:
    if gpu is None:
        ticket[0] = value
    else:
        number = c_int32(value)
        _driver.copy(ticket.address, addressof(number), sizeof(number), gpu)


def run(
    settings: Settings, keep: bool, context: Any, outputs: Any, matrix: Any, b: Any, ticket: Any
) -> None:
    """Be the `buffer_callback` that solves for the rows of b. It may not call JAX."""
    x, new_ticket = map(_view, outputs)
    row, col, values, coordinates = (None if each is None else _view(each) for each in matrix)
    b, ticket = _view(b), _view(ticket)
    gpu = kind_of(b).gpu
    if gpu is not None:
        _driver.wait_for(context.stream, gpu)

    a = Coo((b.shape[1],) * 2, row, col, values)
    solver = _claim(_read(ticket, gpu)) or settings.set_up(a, coordinates)
    settings.solve(solver, b.T, x.T)
    _write(new_ticket, _keep(solver) if keep else NO_TICKET, gpu)
