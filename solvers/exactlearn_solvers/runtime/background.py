"""Calls on a thread of their own. Ctrl-C never lands inside one, and its caller is free to mind the clock."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")
POLL_SECONDS = 0.01


class Background(Generic[T]):
    """One call, started at once. Unlike a `Future` it has a bare lock, which Ctrl-C cannot leave half taken."""

    def __init__(self, function: Callable[..., T], *arguments: Any) -> None:
        self._is_done = False
        self._error: BaseException | None = None
        self._running = threading.Lock()
        self._running.acquire()
        # Python waits for it at exit, since compiled code may crash if its libraries are unloaded under it.
        threading.Thread(target=self._run, args=(function, arguments), daemon=False).start()

    def _run(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> None:
        try:
            self._value = function(*arguments)
        except BaseException as error:
            self._error = error
        self._is_done = True
        self._running.release()

    def wait(self) -> bool:
        """Wait a moment, and say whether the call has ended."""
        return self._is_done or self._running.acquire(timeout=POLL_SECONDS)

    def result(self) -> T:
        """Wait to the end, and return or raise as the call did."""
        while not self.wait():
            pass
        if self._error is not None:
            raise self._error
        return self._value
