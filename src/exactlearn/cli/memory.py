"""Running out of memory under `ulimit -v` or `-d`, where native code crashes in place of raising `MemoryError`.

Without such a limit Linux refuses no modest request, and nothing here is switched on.
"""

import errno
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from exactlearn.cli.status import STOPPED

_MESSAGE = b"stopped: the memory ran out\n"
_M_ARENA_MAX = -8  # From glibc's malloc.h.
_REFUSED = re.compile("out of memory|MemoryError|bad_alloc|Cannot allocate memory|allocate lock")
# These have other causes too, so they count only if there is no room for a library or a stack.
_SUSPECT = re.compile(r"start new thread|failed to map segment|cannot map zero-fill|libz3|libllvmlite")
_LARGEST_LIBRARY = 200 * 2**20


def _limited() -> bool:
    if sys.platform != "linux":
        return False
    import resource

    kinds = resource.RLIMIT_AS, resource.RLIMIT_DATA
    return any(resource.getrlimit(kind)[0] != resource.RLIM_INFINITY for kind in kinds)


def _has_room(size: int) -> bool:
    try:
        return len(bytes(size)) == size  # Zeroed pages are not touched.
    except MemoryError:
        return False


def _means_no_memory(error: BaseException | None) -> bool:
    if error is None:
        return False
    if isinstance(error, MemoryError) or _REFUSED.search(str(error)):
        return True
    return not _has_room(_LARGEST_LIBRARY) if _SUSPECT.search(str(error)) else _means_no_memory(error.__cause__)


@contextmanager
def memory_errors() -> Iterator[None]:
    """Raise `MemoryError` for the other errors by which libraries report it."""
    try:
        yield
    except Exception as error:
        if not type(error).__module__.startswith("exactlearn") and _limited() and _means_no_memory(error):
            raise MemoryError from None
        raise


def _stop() -> None:
    try:
        os.write(2, _MESSAGE)
    finally:
        os._exit(STOPPED)


def _stopping(hook: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda lost: _stop() if isinstance(lost.exc_value, MemoryError) else hook(lost)


@contextmanager
def native_memory_errors() -> Iterator[None]:
    """End the process with a message if native code crashes or exits after it was refused memory.

    The evidence is the `errno` of the thread that fails. Any other crash takes its course.
    """
    if not _limited():
        yield
        return
    import ctypes

    libc, running = ctypes.CDLL(None), True
    handler = ctypes.CFUNCTYPE(None, ctypes.c_int, use_errno=True)
    libc.signal.restype, libc.signal.argtypes = ctypes.c_void_p, [ctypes.c_int, ctypes.c_void_p]

    def stop_if_refused(_: int) -> None:
        try:
            if running and ctypes.get_errno() == errno.ENOMEM:
                _stop()
        except MemoryError:
            _stop()

    def crashed(number: int) -> None:
        stop_if_refused(number)
        libc.signal(number, before[number])
        signal.raise_signal(number)

    if hasattr(libc, "mallopt"):  # Otherwise each thread reserves 64 MB or, failing that, a page for each object.
        libc.mallopt(_M_ARENA_MAX, 1)
    on_crash, on_exit = handler(crashed), handler(stop_if_refused)
    before = {int(number): libc.signal(number, on_crash) for number in (signal.SIGSEGV, signal.SIGABRT)}
    libc["__cxa_atexit"](on_exit, None, on_exit)  # Z3's parser and OpenBLAS call exit().
    # A thread that dies of a MemoryError would be waited for without end, and a callback would return rubbish.
    sys.unraisablehook, threading.excepthook = _stopping(sys.unraisablehook), _stopping(threading.excepthook)
    try:
        yield
    except SystemExit as end:
        if end.code == STOPPED:  # Z3 needs memory to free its terms.
            sys.stdout.flush()
            os._exit(STOPPED)
        raise
    finally:
        running = False
        libc["__cxa_finalize"](on_exit)  # No call may reach Python once it has shut down.
        for number, earlier in before.items():
            libc.signal(number, earlier)
