"""Gathers the history of a solve, and carries exceptions and Ctrl-C across the C call."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

Monitor = Callable[[int, float], object]

_STOPPING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)


def _handlers_in_python() -> dict[signal.Signals, Callable[..., object]]:
    """Find the signal handlers that may run, and raise, on this thread."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    handlers = ((number, signal.getsignal(number)) for number in _STOPPING_SIGNALS)
    return {number: handler for number, handler in handlers if callable(handler)}


class Watcher:
    """The library's monitor for one solve."""

    def __init__(self, monitor: Monitor | None) -> None:
        self.history: list[float] = []
        self._monitor = monitor
        self._exception: BaseException | None = None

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
        """Call the user's code, and keep what it raises: ctypes would print that and go on."""
        try:
            return bool(function(*arguments))
        except BaseException as exception:
            self._exception = exception
            return True

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Hold back what is raised during the solve until the library has returned."""
        handlers = _handlers_in_python()
        for number, handler in handlers.items():
            signal.signal(number, partial(self._guarded, handler))
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if self._exception is not None:
            raise self._exception
