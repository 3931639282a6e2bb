"""Stopping a kernel that does not return by itself.

Such a kernel takes a `progress` array: its steps so far, its allowance, and the bounds it has proved. A long one
runs in a thread, while Python minds the clock and Ctrl-C and can cut the allowance.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.background import Background
from exactlearn_solvers.runtime.jit import first_element, inner
from exactlearn_solvers.runtime.limits import LimitReached, Limits, unmasked

STEPS, ALLOWANCE, LOWER, UPPER = range(4)
UNLIMITED = 2**62
STEPS_WITHOUT_THREAD = 2**20  # A few milliseconds.


def _allowance(context: Any, progress: Any) -> Any:
    def build(target: Any, builder: Any, _: Any, args: Any) -> Any:
        # The compiler could move a plain read out of the loop.
        data = first_element(target, builder, progress, args[0])
        return builder.load_atomic(builder.gep(data, [ir.IntType(64)(ALLOWANCE)]), "monotonic", 8)

    return types.int64(progress), build


allowance: Any = intrinsic(_allowance)


@inner
def spent(progress: Ints, steps: int) -> bool:
    """Count `steps`, and say whether the kernel must return."""
    progress[STEPS] += steps
    return progress[STEPS] > allowance(progress)


def call(kernel: Callable[..., Any], *arguments: Any) -> Any:
    """Call a kernel that returns arrays, so that a Ctrl-C in the meantime is raised as such."""
    try:
        return kernel(*arguments)
    except SystemError as error:
        raise unmasked(error) from None


class Narrowing:
    """The bounds on one quantity, which the kernels that it runs improve."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.name, self.limits = name, limits
        self.lower, self.upper = 0, UNLIMITED
        self._stop: BaseException | None = None

    def check(self) -> None:
        """Raise whatever cut the last kernel short, or `LimitReached` if the time is up."""
        if self._stop is not None:
            raise self._stop
        self.limits.check(f"{self.name} is in {self.lower}..{self.upper}")

    def run(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        """Return `kernel(*arguments, progress)`. If it was stopped, that is what it had found, and `check` raises."""
        self.check()
        start = [0, STEPS_WITHOUT_THREAD, self.lower, self.upper]
        progress = np.array(start, np.int64)
        found = call(kernel, *arguments, progress)
        if progress[STEPS] > progress[ALLOWANCE]:
            progress[:], progress[ALLOWANCE] = start, UNLIMITED
            found = self._run_long(kernel, arguments, progress)
        self.lower, self.upper = int(progress[LOWER]), int(progress[UPPER])
        return found

    def _run_long(self, kernel: Callable[..., Any], arguments: tuple[Any, ...], progress: Ints) -> Any:
        running = None
        try:
            running = Background(kernel, *arguments, progress)
            while not running.wait():
                self.limits.check(f"{self.name} is in {progress[LOWER]}..{progress[UPPER]}")
        except (LimitReached, KeyboardInterrupt) as stop:
            if running is None:
                raise
            self._stop = stop
        finally:
            progress[ALLOWANCE] = -1
        return running.result()
