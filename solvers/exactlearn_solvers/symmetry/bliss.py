"""Automorphisms of a coloured graph by BLISS, which only the end of its process can stop.

Even a small graph can take it hours. So it runs in a server process, which is kept for the next graph unless it had
to be ended. Threads that ask at the same time get a server each.
"""

import atexit
import os
import pickle
import sys
import warnings
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.runtime.background import Background
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.symmetry import bliss_server

MIN_SECONDS, MAX_SECONDS = 1.0, 10.0  # Between these, a graph may take half of the time that is left.
MAX_GENERATORS = 512
STATUS = "finding symmetry"


def generators(edges: NDArray[Any], colours: NDArray[Any], shown: int, limits: Limits) -> NDArray[Any] | None:
    """Return how some generators move the first `shown` vertices, or None if that takes too long."""
    try:
        server = _ready_server(limits)
    except OSError as error:
        warnings.warn(f"searching without symmetry, which is slower: {error}", stacklevel=2)
        return None
    seconds = min(max(MIN_SECONDS, limits.remaining / 2), MAX_SECONDS)
    graph = [np.asarray(part, np.int64).tobytes() for part in (edges, colours)]
    found = None
    try:
        reply = Background(server.ask, *graph, shown, MAX_GENERATORS, seconds)
        while not reply.wait():
            limits.check(STATUS)
        found = reply.result()
    finally:
        if found is None:
            server.end()
        else:
            _idle.append(server)
    return None if found is None else np.frombuffer(found, np.int64).reshape(-1, shown)


class _Server:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-S", bliss_server.__file__, *map(str, sys.path)]
        # In a session of its own, it does not hear a Ctrl-C that is meant for something else.
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True)
        assert self.process.stdin is not None
        assert self.process.stdout is not None
        self.requests, self.replies = self.process.stdin, self.process.stdout
        self.pipes: list[Any] = [self.requests, self.replies, self.process.stderr]
        _servers.add(self)
        self.greeting = Background(self.replies.read, len(bliss_server.READY))

    def ask(self, *request: Any) -> Any:
        """Return the reply, or None if the process ends first, as it does when its seconds are up."""
        try:
            pickle.dump(request, self.requests)
            self.requests.flush()
            return pickle.load(self.replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in self.pipes:
            with suppress(OSError):
                pipe.close()
        _servers.discard(self)


_servers: set[_Server] = set()
_idle: list[_Server] = []


def _ready_server(limits: Limits) -> _Server:
    server = _take_idle() or _Server()
    try:
        while not server.greeting.wait():
            limits.check(STATUS)
    except BaseException:
        _idle.append(server)  # Or jobs with short limits would never see one start.
        raise
    if server.greeting.result() != bliss_server.READY:
        server.end()
        raise OSError("the process for igraph did not start")
    return server


def _take_idle() -> _Server | None:
    with suppress(IndexError):
        while (server := _idle.pop()).process.poll() is not None:
            server.end()
        return server
    return None


@atexit.register
def _end_all() -> None:
    for server in list(_servers):
        server.end()


def _disown_all() -> None:
    """After a fork the servers are still the parent's, and our copies of their pipes would keep them alive."""
    for server in _servers:
        for pipe in server.pipes:
            pipe.raw.close()
        server.process.returncode = 0
    _servers.clear()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
