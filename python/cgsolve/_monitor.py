"""Gathers the history of a solve, and carries exceptions and Ctrl-C across the C call."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Monitor = Callable[[int, float], object]


class Watcher:
    """The library's monitor for one solve."""

    def __init__(self, monitor: Monitor | None) -> None:
        self.history: list[float] = []
        self._monitor = monitor
        self._exception: BaseException | None = None

    def __call__(self, _context: int | None, pointer: Any) -> bool:
        progress = pointer.contents
        self.history[progress.first :] = progress.residual_norms[: progress.count]
        try:
            if self._monitor and not self._exception:
                return bool(self._monitor(len(self.history) - 1, self.history[-1]))
        except BaseException as exception:  # ctypes would print it and go on
            self._exception = exception
        return self._exception is not None

    def _note_interrupt(self, *_: object) -> None:
        self._exception = KeyboardInterrupt()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Hold back what is raised during the solve until the library has returned."""
        catches_interrupt = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if catches_interrupt:
            signal.signal(signal.SIGINT, self._note_interrupt)
        try:
            yield
        finally:
            if catches_interrupt:
                signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._exception:
            raise self._exception
