"""cgsolve.h as ctypes sees it."""

import ctypes
import os
import sys
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_uint32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

DIAGONALS, CSR, CSC, COO, MATRIX_FREE = 1, 3, 4, 5, 6
TRIANGLES = (None, "upper", "lower")
DEVICE_MEMORY = 1

_OMP_PAUSE_SOFT = 1
_LONGEST_MPI_VERSION = 1 << 16  # MPICH allows 8192 bytes, and Open MPI 256
_Error = ctypes.c_char * 1024
_EXCEPTIONS = dict.fromkeys((9, 10), MemoryError) | dict.fromkeys((11, 12, 17), RuntimeError)
_WAYS_OUT = {
    4: '; pass triangle="upper" or triangle="lower" to mirror it',
    8: '; preconditioner="auto" picks one that suits',
    10: '; preconditioner="jacobi" needs less',
}


class _Sized(ctypes.Structure):
    """A struct that may grow, and so begins with its own size."""

    _fields_: ClassVar[tuple[tuple[str, type[Any]], ...]] = (("size", ctypes.c_uint64),)

    def __init__(self, **members: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **members)


class DeviceOptions(_Sized):
    _fields_ = (("threads", c_int64), ("stream", c_void_p))


class DeviceInfo(_Sized):
    _fields_ = (
        ("name", c_char_p),
        ("hardware", c_char_p),
        ("why", c_char_p),
        ("stream", c_void_p),
        ("gpu", c_int64),
    )


# The context of every callback is a Python object, given by its id.
Apply = ctypes.CFUNCTYPE(c_int, ctypes.py_object, c_void_p, c_void_p, c_void_p)


class Callback(_Sized):
    _fields_ = (("apply", Apply), ("context", c_void_p), ("memory", c_int64))


class Matrix(_Sized):
    _fields_ = (
        ("format", c_int32),
        ("triangle", c_int32),
        ("n", c_int64),
        ("values", c_void_p),
        ("value_type", c_int32),
        ("index_base", c_int32),
        ("pointer_type", c_int32),
        ("index_type", c_int32),
        ("entries", c_int64),
        ("pointers", c_void_p),
        ("rows", c_void_p),
        ("columns", c_void_p),
        ("diagonals", c_int64),
        ("offsets", c_void_p),
        ("width", c_int64),
        ("stride", c_int64),
        ("superdiagonals", c_int64),
        ("product", POINTER(Callback)),
        ("own_rows", c_int64),
    )


class SetupOptions(_Sized):
    _fields_ = (
        ("preconditioner", c_int32),
        ("precision", c_int32),
        ("coordinates", c_void_p),
        ("points", c_int64),
        ("dimensions", c_int64),
        ("inverse", POINTER(Callback)),
    )


class SolverInfo(_Sized):
    _fields_ = (
        ("n", c_int64),
        ("nonzeros", c_int64),
        ("diagonals", c_int64),
        ("half_bandwidth", c_int64),
        ("storage", c_char_p),
        ("preconditioner", c_int32),
        ("warnings", c_uint32),
        ("preconditioner_detail", c_char_p),
        ("device_bytes", c_int64),
        ("iteration_bytes", c_int64),
        ("load_seconds", c_double),
        ("setup_seconds", c_double),
    )


class Progress(_Sized):
    _fields_ = (
        ("first", c_int64),
        ("count", c_int64),
        ("residual_norms", POINTER(c_double)),
        ("tolerance", c_double),
        ("vector", c_int64),
    )


Monitor = ctypes.CFUNCTYPE(c_int, ctypes.py_object, POINTER(Progress))
Observer = ctypes.CFUNCTYPE(c_int, ctypes.py_object, c_int64, c_int64, c_void_p)


class SolveOptions(_Sized):
    _fields_ = (
        ("rtol", c_double),
        ("atol", c_double),
        ("max_iterations", c_int64),
        ("use_guess", c_int64),
        ("monitor", Monitor),
        ("context", c_void_p),
        ("project_rhs", c_int64),
        ("observer", Observer),
        ("observer_memory", c_int64),
    )


class Result(_Sized):
    _fields_ = (
        ("reason", c_int32),
        ("warnings", c_uint32),
        ("iterations", c_int64),
        ("residual_norm", c_double),
        ("relative_residual", c_double),
        ("preconditioner", c_int32),
        ("precision", c_int32),
        ("explanation", c_char_p),
        ("solve_seconds", c_double),
        ("imbalance", c_double),
        ("condition_estimate", c_double),
        ("energy_error_estimate", c_double),
    )


def _library_path() -> str:
    """Find the library that CGSOLVE_LIBRARY names, or the one that came with the package."""
    if named := os.environ.get("CGSOLVE_LIBRARY"):
        return named
    for folder in sys.modules["cgsolve"].__path__:  # `pip install -e` makes two
        if (path := Path(folder, "libcgsolve.so.1")).exists():
            return str(path)
    msg = "cgsolve is not built: install it with pip, or set CGSOLVE_LIBRARY to libcgsolve.so"
    raise ImportError(msg)


def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(_library_path())
    handle, error = c_void_p, c_char_p
    for name, (returns, *takes) in {
        "version": (c_char_p,),
        "device_open": (c_int, c_char_p, POINTER(DeviceOptions), POINTER(handle), error),
        "device_close": (None, handle),
        "device_describe": (None, handle, POINTER(DeviceInfo)),
        "device_copy": (c_int, handle, c_void_p, c_void_p, ctypes.c_size_t, error),
        "solver_create": (
            c_int,
            handle,
            POINTER(Matrix),
            POINTER(SetupOptions),
            POINTER(handle),
            error,
        ),
        "solver_update": (c_int, handle, POINTER(Matrix), c_int, error),
        "solver_destroy": (None, handle),
        "solver_describe": (None, handle, POINTER(SolverInfo)),
        "solve_many": (
            c_int,
            handle,
            c_int64,
            c_void_p,
            c_void_p,
            POINTER(SolveOptions),
            POINTER(Result),
            error,
        ),
        "precondition": (c_int, handle, c_void_p, c_void_p, error),
        "reason_name": (c_char_p, c_int),
        "preconditioner_name": (c_char_p, c_int),
        "precision_name": (c_char_p, c_int),
        "warning_text": (c_char_p, c_uint32),
    }.items():
        function = getattr(loaded, f"cgsolve_{name}")
        function.restype, function.argtypes = returns, takes
    return loaded


library = _load()

# A forked child, as of multiprocessing, would wait for ever for its parent's OpenMP threads.
if hasattr(library, "omp_pause_resource_all"):
    os.register_at_fork(before=lambda: library.omp_pause_resource_all(_OMP_PAUSE_SOFT))


@cache
def mpi_library() -> ctypes.CDLL:
    """Load libcgsolve_mpi, which lies beside libcgsolve if MPI was found when that was built."""
    from mpi4py import MPI

    try:
        loaded = ctypes.CDLL(str(Path(_library_path()).with_name("libcgsolve_mpi.so.1")))
    except OSError as error:
        msg = (
            f"comm needs a cgsolve that is built with MPI: install MPI, and then cgsolve ({error})"
        )
        raise ImportError(msg) from None

    version = ctypes.create_string_buffer(_LONGEST_MPI_VERSION)
    loaded.MPI_Get_library_version(version, ctypes.byref(c_int()))
    ours, theirs = version.value.decode(), MPI.Get_library_version().rstrip("\0")
    if ours != theirs:
        msg = f"cgsolve is built for {ours[:32]!r}, but mpi4py runs on {theirs[:32]!r}"
        raise ImportError(msg)
    loaded.cgsolve_mpi_open_handle.argtypes = (c_int, *library.cgsolve_device_open.argtypes)
    return loaded


def call(name: str, *arguments: object, within: ctypes.CDLL = library) -> None:
    """Call a function that can fail, and raise its error."""
    error = _Error()
    if status := getattr(within, f"cgsolve_{name}")(*arguments, error):
        message = error.value.decode(errors="replace") + _WAYS_OUT.get(status, "")
        raise _EXCEPTIONS.get(status, ValueError)(message)


def _names(kind: str) -> list[str]:
    """List the words for an enumeration, in the order of its values."""
    names: list[str] = []
    while name := getattr(library, f"cgsolve_{kind}_name")(len(names)):
        names.append(name.decode())
    return names


REASONS, PRECONDITIONERS, PRECISIONS = map(_names, ("reason", "preconditioner", "precision"))


def preconditioner_name(preconditioner: int) -> str:
    """Give its word, be it one of PRECONDITIONERS or the caller's."""
    return str(library.cgsolve_preconditioner_name(preconditioner).decode())


def warning_texts(bits: int) -> tuple[str, ...]:
    """Give a sentence for each bit that is set."""
    masks = (1 << bit for bit in range(bits.bit_length()))
    return tuple(library.cgsolve_warning_text(mask).decode() for mask in masks if bits & mask)
