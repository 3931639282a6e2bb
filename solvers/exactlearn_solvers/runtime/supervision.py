"""Running Z3 and python-sat so that Ctrl-C, time limits and threads all work.

On the main thread both libraries take over SIGINT, and lose it or report it as an error of their own.
So a job runs on a thread of its own, and the caller only waits. Z3's context allows one job at a time.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

from exactlearn_solvers.runtime.limits import LimitReached, Limits

T = TypeVar("T")
_TURN = threading.Lock()


class Undecided(LimitReached):
    """A solver answered `unknown`."""


class _Worker(threading.Thread):
    def __init__(self, work: Callable[[], None], limits: Limits) -> None:
        super().__init__(target=work, daemon=True)
        self.limits = limits


def paced(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, and now and then check the limits of the job that runs, for loops that are not given them."""
    limits = getattr(threading.current_thread(), "limits", None)
    for count, item in enumerate(items, 1):
        if limits and not count % 1024:
            limits.check()
        yield item


@cache
def _z3() -> Any:
    """Z3, ready for a job on another thread. Until one needs it, its main context is left alone."""
    import z3

    # Any thread can drop a Z3 object while a job runs, if only by collecting garbage.
    z3.Z3_enable_concurrent_dec_ref(z3.main_ctx().ref())
    return z3


def supervised(job: Callable[[], T], limits: Limits | None = None, *, uses_z3: bool = True) -> T:
    """Return `job()`. Ctrl-C ends `limits`, waits for the job to notice, and is raised again."""
    if isinstance(threading.current_thread(), _Worker):
        return job()
    outcome: Future[T] = Future()
    limits, z3 = limits or Limits(), _z3() if uses_z3 else None

    def work() -> None:
        try:
            if outcome.set_running_or_notify_cancel():
                outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    while not _TURN.acquire(timeout=0.05):
        limits.check()
    try:
        _Worker(work, limits).start()
        while not _ended(outcome):
            pass
    except BaseException:
        limits.seconds = 0
        while not outcome.cancel() and not outcome.done():
            if z3:
                z3.main_ctx().interrupt()
            _ended(outcome)
        if z3:
            z3.Solver().check()  # Only a check clears the context's interrupt.
        raise
    finally:
        _TURN.release()
    return outcome.result()


def _ended(outcome: Future[T]) -> bool:
    try:
        outcome.exception(timeout=0.05)
    except TimeoutError:
        return False
    return True
