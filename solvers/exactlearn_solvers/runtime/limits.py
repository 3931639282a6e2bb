"""The time and memory that one job may use, and its progress line."""

import math
import sys
import threading
from collections.abc import Callable
from time import monotonic

DEFAULT_MEMORY = 1536 * 2**20
QUIET_SECONDS = 2.0
_this_thread = threading.local()


class LimitReached(Exception):
    """The time or memory ran out before the job was done."""


def unmasked(error: BaseException) -> BaseException:
    """Numba reports a Ctrl-C during a kernel that returns arrays as a SystemError. Return the Ctrl-C instead."""
    cause = error
    while isinstance(cause, SystemError) and cause.__cause__ is not None:
        cause = cause.__cause__
    return cause if isinstance(cause, KeyboardInterrupt) else error


class Clock:
    """A thread's time, which stands still while that thread waits for one of our kernels to compile."""

    excused = 0.0

    def now(self) -> float:
        return monotonic() - self.excused


def thread_clock() -> Clock:
    return vars(_this_thread).setdefault("clock", Clock())


class Limits:
    """A deadline and a memory budget in bytes. Long loops call `check` every few milliseconds.

    For a part of a larger job, `on_check` hears the status of every check, and may show it or raise.
    """

    def __init__(
        self,
        seconds: float | None = None,
        memory: int | None = None,
        progress: bool = False,
        on_check: Callable[[str], None] | None = None,
    ) -> None:
        self.seconds = math.inf if seconds is None else seconds
        self.memory = DEFAULT_MEMORY if memory is None else memory
        self.progress = progress
        self._on_check = on_check
        self._clock = thread_clock()
        self._start = self._clock.now()
        self._next_report = QUIET_SECONDS
        self._line_width = 0

    @property
    def elapsed(self) -> float:
        return self._clock.now() - self._start

    @property
    def remaining(self) -> float:
        """The seconds left, infinite without a time limit."""
        return max(0.0, self.seconds - self.elapsed)

    def share(self, seconds: float) -> "Limits":
        """The limits of a part of this job, which ends no later than the whole."""
        return Limits(min(seconds, self.remaining), self.memory, on_check=self.check)

    def check(self, status: str = "") -> None:
        """Raise `LimitReached` if time is up. Once the job has proved slow, show `status` on stderr."""
        if self._on_check:
            self._on_check(status)
        elapsed = self.elapsed
        if elapsed >= self.seconds:
            raise LimitReached(f"the time limit of {self.seconds:g} s ran out")
        if status and self.progress and elapsed >= self._next_report:
            line = f"[{elapsed:.0f} s] {status}"
            if sys.stderr.isatty() or "ipykernel" in sys.modules:
                print(f"\r{line:<{self._line_width}}", end="", file=sys.stderr, flush=True)
                self._line_width, self._next_report = len(line), elapsed + 0.5
            else:
                print(line, file=sys.stderr, flush=True)
                self._next_report = elapsed + min(elapsed, 30)

    def __enter__(self) -> "Limits":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._line_width:
            print(f"\r{'':<{self._line_width}}\r", end="", file=sys.stderr, flush=True)
            self._line_width = 0
        if error is not None and unmasked(error) is not error:
            raise unmasked(error) from None
