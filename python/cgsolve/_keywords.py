"""Checks the values of keywords, which ctypes would wrap round or refuse without a name."""

from collections.abc import Sequence
from typing import Any


def choice(name: str, value: str | None, choices: Sequence[str | None]) -> int:
    """Give the position of `value` among the choices."""
    if value not in choices:
        msg = f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}"
        raise ValueError(msg)
    return choices.index(value)


def number(name: str, value: Any) -> float:
    """Take any real number, NumPy's too, but no text."""
    if isinstance(value, str) or not hasattr(value, "__float__"):
        msg = f"{name} must be a number, not {value!r}"
        raise TypeError(msg)
    return float(value)


def count(name: str, value: Any) -> int:
    """Take a whole number, which may be written 1e6."""
    if not (number(name, value).is_integer() and 0 <= value < 2**63):
        msg = f"{name} must be a whole number from 0 to 2**63 - 1, not {value}"
        raise ValueError(msg)
    return int(value)
