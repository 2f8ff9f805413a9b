"""Gathers the history of a solve, and carries exceptions and Ctrl-C across the C call."""

# `signal` wraps these functions to return enumerations, which makes them many times slower.
import _signal  # type: ignore[import-not-found]
import ctypes
import threading
from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any

Monitor = Callable[[int, float], object]

_SIGNALS = tuple(range(1, _signal.NSIG))
_sigaction = ctypes.PyDLL(None).sigaction
_Action = ctypes.c_uint64 * 32  # room for a struct sigaction


def _signals_handled_in_python() -> list[int]:
    """Find the signals whose handlers may run, and raise, on this thread."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return list(compress(_SIGNALS, map(callable, map(_signal.getsignal, _SIGNALS))))


class Watcher:
    """The library's monitor for one solve.

    Signal handlers run whenever the library calls it, and ctypes would print what they raise and
    go on. So inside `with watcher`, an exception stops the solve, and is raised at the end.
    """

    def __init__(self, monitor: Monitor | None) -> None:
        self.history: list[float] = []
        self._monitor = monitor
        self._exception: BaseException | None = None
        self._holding = False
        self._replaced: list[tuple[int, object, object, object]] = []

    def __call__(self, _context: int | None, pointer: Any) -> bool:
        progress = pointer.contents
        self.history[progress.first :] = progress.residual_norms[: progress.count]
        asked_to_stop = (
            self._monitor is not None
            and self._exception is None
            and self._guarded(self._monitor, len(self.history) - 1, self.history[-1])
        )
        return asked_to_stop or self._exception is not None

    def _guarded(self, function: Callable[..., object], *arguments: object) -> bool:
        """Call the user's code, and keep what it raises."""
        try:
            return bool(function(*arguments))
        except BaseException as exception:
            if not self._holding:  # a signal cut __enter__ or __exit__ short, and left this guard
                raise
            self._exception = exception
            return True

    def __enter__(self) -> None:
        for number in _signals_handled_in_python():
            # Setting a handler also resets SA_RESTART, and any handler that C code put before it.
            action = _Action()
            _sigaction(number, None, action)
            handler = _signal.getsignal(number)
            guard = partial(self._guarded, handler)
            self._replaced.append((number, guard, handler, action))
            _signal.signal(number, guard)
        self._holding = True

    def __exit__(self, *_: object) -> None:
        self._holding = False
        while self._replaced:
            number, guard, handler, action = self._replaced.pop()
            if _signal.getsignal(number) is guard:  # a handler may have set another
                _signal.signal(number, handler)
                _sigaction(number, action, None)
        if self._exception is not None:
            raise self._exception
