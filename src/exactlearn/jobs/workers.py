"""Where tasks run: in this process, in several, on a Dask cluster, or on any executor."""

import logging
import math
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from exactlearn.core.arguments import whole
from exactlearn.core.errors import InputError
from exactlearn_solvers.runtime.limits import LimitReached, Limits

MAX_JOBS = 1024
MAX_DEATHS = 3  # Of the process that runs one task.
ASSUMED_WORKERS = 64  # An executor does not say how many it has.
CONNECT_SECONDS = 10
RECOUNT_SECONDS = 1
DIED = "its worker died, perhaps for lack of memory"
# By default loky replaces a process that has grown by 300 MB, and with it a search that waits for its next task.
NO_RECYCLING = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
Task = TypeVar("Task")
Value = TypeVar("Value")


class Workers:
    """Runs tasks on `jobs` processes, on the Dask cluster at `scheduler`, or on a `concurrent.futures` `executor`.

    With none of them, tasks run here, one by one. Tasks are drawn lazily, so a loop may stop early. Leaving the
    `with` cancels the rest and ends the processes started here; an executor that was passed in stays open.
    If the caller `takes_part` in the work, it is one of the `jobs`. The tasks of a process that dies are run again.
    A command takes `Jobs` and `Scheduler` from `cli.inputs`.

    >>> with Workers(jobs=1, scheduler=None, executor=None) as workers:
    ...     list(workers.map(abs, [-3, 1, -2]))
    [3, 1, 2]
    """

    def __init__(
        self, jobs: int | None = 1, scheduler: str | None = None, executor: Any = None, takes_part: bool = False
    ) -> None:
        self.jobs = 1 if jobs is None else whole("jobs", jobs)
        if self.jobs > MAX_JOBS:
            raise InputError(f"jobs is {self.jobs:,}; the limit is {MAX_JOBS:,}")
        if (self.jobs > 1) + (scheduler is not None) + (executor is not None) > 1:
            raise InputError("give only one of jobs, a scheduler and an executor")
        if executor is not None and not hasattr(executor, "submit"):
            raise InputError(f"an executor needs a submit method, as in concurrent.futures; {executor!r} has none")
        self.local = self.jobs == 1 and scheduler is None and executor is None
        self._scheduler, self._executor = scheduler, executor
        self._width = self.jobs - takes_part if executor is None else ASSUMED_WORKERS
        self._running: dict[Future[Any], int] = {}
        self._opened = ExitStack()

    def __enter__(self) -> "Workers":
        if self._scheduler is not None:
            self._executor = _connect(self._scheduler)
            self._opened.callback(_disconnect, self._executor)
        if hasattr(self._executor, "nthreads"):  # A Dask client, whose cluster may still be growing.
            threads = sum(self._executor.nthreads().values())
            if not threads:
                warnings.warn("the cluster has no workers yet, so this waits for them", stacklevel=2)
            self._width, self._executor = max(16, threads), _Cluster(self._executor)
            self._opened.callback(self._executor.close)
        elif self.jobs > 1:
            self._executor = _Processes(self._width)
            self._opened.callback(self._executor.close)
        return self

    def __exit__(self, *_: object) -> None:
        with self._opened:
            self._cancel()

    def count(self) -> int:
        """How many tasks can run at once just now, or 0 if that is not known."""
        return self._executor.count() if isinstance(self._executor, _Processes | _Cluster) else 0

    def _cancel(self) -> None:
        while self._running:
            self._running.popitem()[0].cancel()

    def map(
        self, function: Callable[[Task], Value], tasks: Iterable[Task], limits: Limits | None = None, status: str = ""
    ) -> Iterator[Value]:
        """Yield `function(task)` in the order of the tasks. While it waits, it calls `limits.check(status)`."""
        early: dict[int, Value] = {}
        due = 0
        for number, outcome in self.completed(function, tasks, limits, lambda: status):
            early[number] = outcome
            while due in early:
                yield early.pop(due)
                due += 1

    def completed(
        self,
        function: Callable[[Task], Value],
        tasks: Iterable[Task],
        limits: Limits | None = None,
        status: Callable[[], str] = str,
        lost: Callable[[str], Value] | None = None,
    ) -> Iterator[tuple[int, Value]]:
        """Yield (the task's number, `function(task)`) as each finishes.

        A task whose workers keep dying raises `LimitReached`, or yields `lost(reason)`.
        """
        numbered, limits = enumerate(tasks), limits or Limits()
        if self.local:
            for number, task in numbered:
                limits.check(status())
                yield number, function(task)
            return
        self._cancel()  # What a loop that stopped early has left.
        running = self._running
        while True:
            for number, task in islice(numbered, 4 * self._width - len(running)):
                running[self.submit(function, task)] = number
            if not running:
                return
            limits.check(status())
            done = wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done
            for future in sorted(done, key=lambda future: (future.exception() is not None, running[future])):
                number, error = running.pop(future), future.exception()
                if not isinstance(error, BrokenExecutor):
                    yield number, future.result()
                elif lost is None:
                    raise LimitReached(f"a task was lost: {error}")
                else:
                    yield number, lost(str(error) or DIED)

    def submit(self, function: Callable[[Task], Value], task: Task) -> Future[Value]:
        """Start one task on workers that are not `local`. One that is lost ends in `BrokenExecutor`."""
        try:
            return self._executor.submit(function, task)
        except BrokenExecutor as error:
            failed: Future[Value] = Future()
            failed.set_exception(error)
            return failed


class _Processes:
    """A pool in which a thread minds each process, so that one that dies takes no other's work with it."""

    def __init__(self, jobs: int) -> None:
        self._threads, self._lock, self._closed = ThreadPoolExecutor(jobs), threading.Lock(), False
        self._pools: dict[int, Any] = {}
        self._jobs = jobs

    def count(self) -> int:
        return self._jobs

    def submit(self, function: Callable[[Task], Value], task: Task) -> Future[Value]:
        return self._threads.submit(self._run, function, task)

    def _run(self, function: Callable[[Task], Value], task: Task) -> Value:
        # Unlike the standard pool, loky needs no `__main__` guard and can send what a notebook defines.
        from loky import ProcessPoolExecutor

        thread = threading.get_ident()
        for _ in range(MAX_DEATHS):
            try:
                with self._lock:
                    if self._closed:
                        break
                    if thread not in self._pools:
                        self._pools[thread] = ProcessPoolExecutor(
                            1, initializer=_follow, initargs=(os.getpid(),), env=NO_RECYCLING
                        )
                    future = self._pools[thread].submit(function, task)
                return future.result()
            except BrokenExecutor as error:
                if type(error).__name__ != "TerminatedWorkerError":
                    raise RuntimeError("a task or its outcome could not be passed between processes") from error
                with self._lock:
                    del self._pools[thread]
        raise BrokenExecutor(DIED)

    def close(self) -> None:
        with self._lock:
            self._closed, pools = True, list(self._pools.values())
        for pool in pools:
            pool.shutdown(kill_workers=True)
        self._threads.shutdown(cancel_futures=True)


class _Cluster:
    """A thread waits for each task. Dask's own executor fails if a worker dies just as its outcome is fetched."""

    def __init__(self, client: Any) -> None:
        self._client, self._threads, self._closed = client, ThreadPoolExecutor(MAX_JOBS), False
        self._count, self._asked = 0, -math.inf

    def count(self) -> int:
        """The scheduler is asked on the side, since it may be slow or gone."""
        if time.monotonic() - self._asked > RECOUNT_SECONDS:
            self._asked = time.monotonic()
            self._threads.submit(self._recount)
        return self._count

    def _recount(self) -> None:
        self._count = sum(self._client.nthreads().values())

    def submit(self, function: Callable[[Task], Value], task: Task) -> Future[Value]:
        return self._threads.submit(self._run, partial(function, task))

    def _run(self, call: Callable[[], Value]) -> Value:
        from distributed import KilledWorker

        try:
            future = self._client.submit(call, pure=False)
            while not self._closed and not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=0.5)
            if self._closed:
                raise BrokenExecutor("the run was stopped")  # Dask cancels a task once nothing refers to it.
            return future.result()
        except KilledWorker:
            raise BrokenExecutor(DIED) from None
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise BrokenExecutor("the scheduler is gone, or cancelled it") from None

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("a scheduler needs Dask: in exactlearn's folder, run pip install -e '.[cluster]'") from None
    try:
        get_address_host_port(address, strict=False)  # A client given a malformed address hangs when it is closed.
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None


def _disconnect(client: Any) -> None:
    """If the scheduler is gone, closing logs a traceback that tells the user nothing."""
    log = logging.getLogger("distributed")
    loggers = {logger: logger.level for logger in (log, log.getChild("client"))}
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    client.close()
    for logger, level in loggers.items():
        logger.setLevel(level)


def _follow(parent: int) -> None:
    """Make a worker process leave Ctrl-C to its parent, and end when the parent is killed."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()
