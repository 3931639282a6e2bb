"""Stopping a job, and keeping what it has proved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from exactlearn.core.errors import Interrupted
from exactlearn_solvers.runtime.limits import LimitReached, unmasked


@dataclass
class Stop:
    """Why a job ended early. `reason` is empty if it ran to its end."""

    reason: str = ""


def reason_of(error: BaseException) -> str:
    """Say what stopped a job. A MemoryError has no useful words of its own."""
    return "the memory ran out" if isinstance(error, MemoryError) else str(error)


@contextmanager
def keeping(so_far: Callable[[], Any]) -> Iterator[Stop]:
    """End the block quietly at a limit of time or memory. On Ctrl-C, raise `Interrupted` with `so_far()`.

    >>> with keeping(list) as stop:
    ...     raise LimitReached("the time ran out")
    >>> stop.reason
    'the time ran out'
    """
    stop = Stop()
    try:
        yield stop
    except (LimitReached, MemoryError) as error:
        stop.reason = reason_of(error)
    except (KeyboardInterrupt, SystemError) as error:
        if not isinstance(unmasked(error), KeyboardInterrupt):
            raise
        stop.reason = "interrupted"
        raise Interrupted(so_far()) from None
