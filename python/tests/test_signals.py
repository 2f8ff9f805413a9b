import faulthandler
import os
import signal
import threading
import time

import pytest

from cgsolve import Solver

NUMBERS = [signal.SIGALRM, signal.SIGVTALRM, signal.SIGUSR1, signal.SIGHUP, signal.SIGRTMAX]


@pytest.fixture(autouse=True)
def _restore_handlers():
    handlers = [signal.getsignal(number) for number in NUMBERS]
    yield
    for number, handler in zip(NUMBERS, handlers, strict=True):
        signal.signal(number, handler)


@pytest.mark.parametrize("numbers", [*([number] for number in NUMBERS), NUMBERS], ids=str)
def test_any_handler_that_raises_stops_the_solve(slow_system, numbers):
    def send():
        for number in numbers:
            os.kill(os.getpid(), number)

    # From another thread, they arrive while the library runs, and not the monitor.
    sender = threading.Timer(0.01, send)
    iterations = []

    def start_sender(iteration, _):
        if not iterations:
            sender.start()
        iterations.append(iteration)

    def give_up(*_):
        while not sender.finished.is_set():  # no signal may come after the solve
            time.sleep(0.001)
        raise TimeoutError

    a, b = slow_system
    for number in numbers:
        signal.signal(number, give_up)
    with pytest.raises(TimeoutError):
        Solver(a, preconditioner="none").solve(b, monitor=start_sender)
    assert all(signal.getsignal(number) is give_up for number in numbers)
    assert iterations[-1] < len(b) / 2


def test_a_handler_that_returns_lets_the_solve_go_on(a, b):
    calls = []
    signal.signal(signal.SIGUSR1, lambda *_: calls.append(1) or True)
    assert Solver(a).solve(b, monitor=lambda *_: signal.raise_signal(signal.SIGUSR1)).converged
    assert calls


def test_a_handler_may_replace_itself(a, b):
    signal.signal(signal.SIGUSR1, lambda *_: signal.signal(signal.SIGUSR1, signal.SIG_IGN))
    Solver(a).solve(b, monitor=lambda *_: signal.raise_signal(signal.SIGUSR1))
    assert signal.getsignal(signal.SIGUSR1) is signal.SIG_IGN


def test_a_handler_in_c_outlasts_the_solve(a, b, tmp_path):
    signal.signal(signal.SIGUSR1, lambda *_: None)
    with (tmp_path / "traceback").open("w") as file:
        faulthandler.register(signal.SIGUSR1, file, all_threads=False, chain=True)
        Solver(a).solve(b)
        signal.raise_signal(signal.SIGUSR1)
        faulthandler.unregister(signal.SIGUSR1)
    assert (tmp_path / "traceback").read_text()
