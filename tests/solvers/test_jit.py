"""What `jit` promises, on tiny kernels that are compiled afresh. A failure after upgrading Numba points to jit.py."""

import _thread
import importlib
import inspect
import re
import signal
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core import event
from numba.core.codegen import JITCodeLibrary

import exactlearn
from exactlearn_solvers.runtime import jit, limits

KERNELS = """
from exactlearn_solvers.runtime.jit import inner, kernel
{imports}

@inner
def callee(x):
    return x + {constant}

@kernel
def caller(x):
    return callee(x) + callee(1) + callee(2)
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Import a module of kernels as a new process would, beside a module with one constant."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        jit._fingerprint.cache_clear()
        for name in ("exactlearn_kernels", "exactlearn_constants"):
            sys.modules.pop(name, None)

    def load(imports="", constant="0", value=0):
        forget()
        if not (path := tmp_path / "exactlearn_kernels.py").exists():
            path.write_text(KERNELS.format(imports=imports, constant=constant))
        (tmp_path / "exactlearn_constants.py").write_text(f"SHIFT = {value}")
        importlib.invalidate_caches()
        return importlib.import_module("exactlearn_kernels")

    yield load
    forget()


class OnCompile(event.Listener):
    """Does something inside Numba, as the first compile begins."""

    def __init__(self, action):
        self.actions = [action]

    def on_start(self, _):
        if self.actions:
            self.actions.pop()()

    def on_end(self, _):
        pass


def test_numba_still_has_the_internals_that_we_use():
    dispatcher = numba.njit(lambda: 0)
    for owner, name, parameters in [
        (dispatcher, "_compile_for_args", 2),
        (dispatcher, "get_call_template", 2),
        (dispatcher._compiler, "compile", 2),
        (dispatcher.targetctx, "make_array", 1),
        (JITCodeLibrary, "_optimize_final_module", 1),
        (JITCodeLibrary, "_finalize_final_module", 1),
        (JITCodeLibrary, "get_pointer_to_function", 2),
        (dispatcher.targetctx, "compile_internal", 5),
        (dispatcher.targetctx.codegen(), "magic_tuple", 0),
    ]:
        assert len(inspect.signature(getattr(owner, name)).parameters) == parameters, f"Numba's {name} has changed"
    for option in ("_nrt", "no_cpython_wrapper", "no_cfunc_wrapper"):
        assert hasattr(dispatcher.targetdescr.options, option), f"Numba's option {option} is gone"


def test_only_jit_touches_them():
    internals = r"numba\.(core|np|cpython)|\btarget\.(make_array|codegen|compile_internal|get_constant)|njit"
    folders = Path(jit.__file__).parent, Path(exactlearn.__file__).parent
    sources = [path for folder in folders for path in folder.rglob("*.py")]
    assert [path.name for path in sources if re.search(internals, path.read_text("utf-8"))] == ["jit.py"]


def test_a_callee_is_compiled_once_and_a_kernel_is_cached(load):
    kernels = load()
    assert kernels.caller(4) == 7
    assert len(kernels.callee.signatures) == 1
    kernels = load()
    assert kernels.caller(4) == 7
    assert not kernels.callee.signatures


@jit.by_reference
class Pair(NamedTuple):
    source: np.ndarray
    target: np.ndarray


def test_a_tuple_goes_by_reference_and_keeps_its_counts_of_references():
    @jit.inner
    def copy(pair, index):
        pair.target[index] = pair.source[index]

    @jit.allocating
    def copied(pair):
        for index in range(len(pair.source)):
            copy(pair, index)
        return pair.target[1:], np.empty(len(pair.source))

    pair = Pair(np.arange(3), np.zeros(3, np.int64))
    before = sys.getrefcount(pair.target)
    tail, fresh = jit.njit(lambda pair: copied(pair))(pair)
    assert (tail.tolist(), len(fresh)) == ([1, 2], 3)
    del tail
    after = sys.getrefcount(pair.target)
    assert after == before
    assert [str(kind).split("(")[0] for kind in copy.signatures[0]] == ["Reference", "int64"]


@pytest.mark.parametrize(
    ("imports", "constant"),
    [("from exactlearn_constants import SHIFT", "SHIFT"), ("import exactlearn_constants as other", "other.SHIFT")],
)
def test_the_cache_sees_a_constant_of_another_module(load, imports, constant):
    assert load(imports, constant, 0).caller(4) == 7
    assert load(imports, constant, 10).caller(4) == 37


def test_our_compile_stops_only_the_clock_of_the_thread_that_waits(load):
    other = []
    thread = threading.Thread(target=lambda: other.append(limits.thread_clock()))
    thread.start()
    thread.join()
    before = limits.thread_clock().excused
    with event.install_listener("numba:run_pass", OnCompile(lambda: time.sleep(0.2))):
        load().caller(4)
    assert limits.thread_clock().excused - before > 0.15
    assert other[0].excused == 0


def test_a_users_compile_is_left_alone_and_charged(capsys):
    def double(x):
        return 2 * x

    double.__module__ = None
    job, start = limits.Limits(), time.monotonic()
    assert numba.njit(double)(np.int64(2)) == 4
    assert time.monotonic() - start <= job.elapsed + 1e-6
    assert not capsys.readouterr().err


def test_ctrl_c_during_a_compile_is_raised_outside_numba_and_ends_the_compile(load):
    kernels, handler, heard, compiler = load(), signal.getsignal(signal.SIGINT), threading.Event(), []

    def press():
        compiler.append(threading.current_thread())
        _thread.interrupt_main()
        heard.wait(10)

    with event.install_listener("numba:run_pass", OnCompile(press)):
        with pytest.raises(KeyboardInterrupt):
            kernels.caller(4)
        heard.set()
        assert compiler[0] is not threading.main_thread()
        compiler[0].join()
    assert not kernels.caller.signatures
    assert signal.getsignal(signal.SIGINT) is handler
    assert kernels.caller(4) == 7
