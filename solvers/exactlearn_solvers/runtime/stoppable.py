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
from numpy.typing import NDArray

from exactlearn_solvers.runtime.background import Background
from exactlearn_solvers.runtime.jit import first_element, inner
from exactlearn_solvers.runtime.limits import LimitReached, Limits

Counters = NDArray[np.int64]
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
def spent(progress: Counters, steps: int) -> bool:
    """Count `steps`, and say whether the kernel must return."""
    progress[STEPS] += steps
    return progress[STEPS] > allowance(progress)


def new_progress(lower: int, upper: int, steps: int = STEPS_WITHOUT_THREAD) -> Counters:
    return np.array([0, steps, lower, upper], np.int64)


def run(
    kernel: Callable[..., Any], arguments: tuple[Any, ...], progress: Counters, limits: Limits, name: str,
    steps: int = UNLIMITED,
) -> tuple[Any, BaseException | None]:  # fmt: skip
    """Return `kernel(*arguments, progress)`, which is what it had found if it was stopped, and what stopped it.

    It also returns after so many `steps`, which is no error.
    """
    progress[ALLOWANCE] = min(progress[ALLOWANCE], steps)
    start = progress.copy()
    found = kernel(*arguments, progress)
    if progress[STEPS] <= progress[ALLOWANCE] or progress[ALLOWANCE] == steps:
        return found, None
    progress[:] = start
    progress[ALLOWANCE] = steps
    running, stop = None, None
    try:
        running = Background(kernel, *arguments, progress)
        while not running.wait():
            limits.check(f"{name} is in {progress[LOWER]}..{progress[UPPER]}")
    except (LimitReached, KeyboardInterrupt) as error:
        if running is None:
            raise
        stop = error
    finally:
        progress[ALLOWANCE] = -1
    return running.result(), stop
