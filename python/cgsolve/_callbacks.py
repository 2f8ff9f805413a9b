"""The functions through which the library calls back into Python."""

from collections.abc import Callable
from ctypes import pointer
from typing import Any

from . import _abi
from ._guard import Guard
from ._kinds import Kind
from ._vectors import Space

Monitor = Callable[[int, float], object]
Observer = Callable[[Any], object]

# Reads the vector at the first address, and writes the second. The kind is that of b.
LinearMap = Callable[[Kind, int, int], None]


class Call:
    """One solve, for vectors of one kind, and what it reports on the way."""

    def __init__(
        self, space: Space, kind: Kind, monitor: Monitor | None, observer: Observer | None
    ) -> None:
        self.guard = Guard()
        self.kind = kind
        self.histories: dict[int, list[float]] = {}
        self._space, self._monitor, self._observer = space, monitor, observer

    def watch(self, options: _abi.SolveOptions) -> None:
        """Have a solve with these options report here."""
        options.context, options.monitor = id(self), _MONITOR
        if self._observer is not None:
            options.observer, options.observer_memory = _OBSERVER, _abi.DEVICE_MEMORY

    def _on_progress(self, address: Any) -> bool:
        progress = address.contents
        history = self.histories.setdefault(progress.vector, [])
        history[progress.first :] = progress.residual_norms[: progress.count]
        if self._monitor is None:
            return self.guard.failed
        return self.guard.run(self._monitor, len(history) - 1, history[-1])

    def _on_iterate(self, _vector: int, _iteration: int, address: int) -> bool:
        return self.guard.run(self._show, self._observer, address)

    def _show(self, observer: Observer, address: int) -> None:
        observer(self._space.fetch(self.kind, address))


class Maps:
    """The caller's A and M for one solver. It does not refer to the solver, which owns it."""

    product: LinearMap | None = None
    inverse: LinearMap | None = None
    call: Call  # only while one is in progress

    def product_callback(self) -> Any:
        return self._callback(_PRODUCT)

    def inverse_callback(self) -> Any:
        return self._callback(_INVERSE)

    def solve(self, call: Call, *arguments: object) -> None:
        """Call the library's solve, which may apply the maps."""
        try:
            self.call = call
            call.guard.call("solve_many", *arguments)
        finally:
            del self.call

    def _callback(self, apply: object) -> Any:
        return pointer(_abi.Callback(apply=apply, context=id(self), memory=_abi.DEVICE_MEMORY))

    def _on_product(self, source: int, target: int, _stream: int) -> bool:
        return self._apply(self.product, source, target)

    def _on_inverse(self, source: int, target: int, _stream: int) -> bool:
        return self._apply(self.inverse, source, target)

    def _apply(self, linear_map: LinearMap | None, source: int, target: int) -> bool:
        return linear_map is None or self.call.guard.run(linear_map, self.call.kind, source, target)


# The library passes the context first, and so it becomes `self`.
_MONITOR, _OBSERVER = _abi.Monitor(Call._on_progress), _abi.Observer(Call._on_iterate)
_PRODUCT, _INVERSE = _abi.Apply(Maps._on_product), _abi.Apply(Maps._on_inverse)
