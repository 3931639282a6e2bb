"""BLISS's server process: its deadline, its reuse and its end. The Hall plane's small graph takes it many minutes."""

import _thread
import multiprocessing
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import exactlearn as el
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.symmetry import bliss

PLANE = Path(__file__).with_name("hall_plane_25.npz")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="forks, or reads /proc")


def plane_graph():
    lines, points = np.nonzero(np.load(PLANE)["matrix"])
    return np.column_stack([lines, points + 651]), np.arange(1302) // 651, 651


def mirror(length=5):
    """The one generator of a path's automorphisms."""
    edges = np.column_stack([np.arange(length - 1), np.arange(1, length)])
    return bliss.generators(edges, np.zeros(length, int), length, Limits()).tolist()


def pids():
    return {server.process.pid for server in bliss._servers}


@pytest.fixture(autouse=True)
def one_server():
    bliss._end_all()
    bliss._idle.clear()
    assert mirror() == [[4, 3, 2, 1, 0]]


def test_a_server_is_reused_and_replaced_if_it_dies():
    before = pids()
    assert mirror(3) == [[2, 1, 0]]
    assert pids() == before
    bliss._idle[0].process.kill()
    bliss._idle[0].process.wait()
    assert mirror(3) == [[2, 1, 0]]
    assert len(pids() - before) == len(pids()) == 1


def test_a_time_limit_ends_the_server():
    with pytest.raises(LimitReached):
        bliss.generators(*plane_graph(), Limits(0.2))
    assert not pids()


def test_ctrl_c_ends_the_server():
    graph = plane_graph()
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        bliss.generators(*graph, Limits())
    assert not pids()


def test_a_hard_graph_is_given_up_without_a_time_limit(monkeypatch):
    monkeypatch.setattr(bliss, "MAX_SECONDS", 0.2)
    assert bliss.generators(*plane_graph(), Limits()) is None
    assert mirror(2) == [[1, 0]]


def test_a_solve_with_a_hard_graph_gives_bounds():
    result = el.solve(np.load(PLANE)["matrix"], "mq", time_limit=1, progress=False)
    assert 10 <= result.lower <= result.upper


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(mirror, range(2, 40))) == [[list(range(length))[::-1]] for length in range(2, 40)]


def test_no_server_is_a_warning(monkeypatch):
    bliss._end_all()
    monkeypatch.setattr(sys, "executable", str(PLANE.with_name("no-python")))
    with pytest.warns(UserWarning, match="without symmetry"):
        assert bliss.generators(*plane_graph(), Limits()) is None


@on_linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_leaves_the_parent_its_server():
    before = pids()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(mirror, (3,)) == [[2, 1, 0]]
        assert not pool.apply(pids) & before
    assert mirror(3) == [[2, 1, 0]]
    assert pids() == before


@on_linux
def test_a_busy_server_does_not_outlive_a_killed_parent():
    program = f"""
import os, threading, runpy
test = runpy.run_path({__file__!r})
test["mirror"]()
print(*test["pids"](), flush=True)
graph, test["bliss"].MAX_SECONDS = test["plane_graph"](), 60
threading.Timer(0.3, os.kill, (os.getpid(), 9)).start()
test["bliss"].generators(*graph, test["Limits"]())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert done.returncode == -9, done.stderr

    def is_running():
        try:
            return Path(f"/proc/{int(done.stdout)}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
        except (FileNotFoundError, ProcessLookupError):
            return False

    deadline = time.monotonic() + 10
    while is_running() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_running()
