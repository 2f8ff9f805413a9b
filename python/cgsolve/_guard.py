"""Carries exceptions and Ctrl-C across a call of the library."""

# `signal` wraps these functions to return enumerations, which makes them many times slower.
import _signal  # type: ignore[import-not-found]
import ctypes
import threading
from collections.abc import Callable
from functools import partial
from itertools import compress

from ._abi import call

_SIGNALS = tuple(range(1, _signal.NSIG))
_sigaction = ctypes.PyDLL(None).sigaction
_Action = ctypes.c_uint64 * 32  # room for a struct sigaction


def _signals_handled_in_python() -> list[int]:
    """Find the signals whose handlers may run, and raise, on this thread."""
    if threading.get_ident() != threading.main_thread().ident:
        return []
    return list(compress(_SIGNALS, map(callable, map(_signal.getsignal, _SIGNALS))))


class Guard:
    """Holds the first exception of a library call's callbacks, and raises it after the call.

    ctypes would print the exception and go on. That holds for signal handlers too, which run
    whenever the library calls back.
    """

    def __init__(self) -> None:
        self._exception: BaseException | None = None
        self._in_call = False
        self._holding = False  # whether what a signal handler raises now would reach ctypes
        self._replaced: list[tuple[int, object, object, object]] = []

    @property
    def failed(self) -> bool:
        """Whether an exception is waiting."""
        return self._exception is not None

    def call(self, name: str, *arguments: object) -> None:
        """Call the library, whose callbacks go through `run`."""
        try:
            self._wrap_handlers()
            self._in_call = self._holding = True
            call(name, *arguments)
        except Exception:
            if not self.failed:  # otherwise it only says that a callback failed
                raise
        finally:
            self._in_call = self._holding = False
            self._restore_handlers()
        if self._exception is not None:
            try:
                raise self._exception
            finally:
                self._exception = None  # its traceback leads back here

    def run(self, function: Callable[..., object], *arguments: object) -> bool:
        """Call the user's code, which a signal may interrupt, and say whether to stop."""
        if self.failed:
            return True
        try:
            self._holding = False
            stop = bool(function(*arguments))
            self._holding = True
        except BaseException as exception:
            self._holding, self._exception = True, exception
            return True
        return stop or self.failed

    def _handle(self, handler: Callable[..., object], *arguments: object) -> None:
        try:
            handler(*arguments)
        except BaseException as exception:
            if not self._holding:
                # Signals that wait behind this one must not escape from the `except` of `run`.
                self._holding = self._in_call
                raise
            if not self.failed:
                self._exception = exception

    def _wrap_handlers(self) -> None:
        for number in _signals_handled_in_python():
            # Setting a handler also resets SA_RESTART, and any handler that C code put before it.
            action = _Action()
            _sigaction(number, None, action)
            handler = _signal.getsignal(number)
            wrapper = partial(self._handle, handler)
            self._replaced.append((number, wrapper, handler, action))
            _signal.signal(number, wrapper)

    def _restore_handlers(self) -> None:
        while self._replaced:
            number, wrapper, handler, action = self._replaced.pop()
            if _signal.getsignal(number) is wrapper:  # a handler may have set another
                _signal.signal(number, handler)
                _sigaction(number, action, None)
