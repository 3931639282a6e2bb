"""What belongs to the whole process: Z3's global options, and memory."""

import signal
import subprocess
import sys

import pytest

IMPORTS = """
import pkgutil, importlib, z3, exactlearn, exactlearn.claims.best_distance
for module in pkgutil.walk_packages(exactlearn.__path__, "exactlearn."):
    importlib.import_module(module.name)
assert z3.z3._main_ctx is None
"""
QUESTIONS = """
import pickle, pathlib, exactlearn as el
from fractions import Fraction
x, (a, b, c) = z3.Real("x"), z3.Bools("a b c")
concept = pickle.loads(pickle.dumps(el.Concept(z3.And(x <= z3.Q(1, 3), x >= z3.Q(-1, 7)), [x])))
assert concept.nearest(1).point == (Fraction(1, 3),)
for engine in ("sat", "z3"):
    counted = pickle.loads(pickle.dumps(el.Concept(z3.PbEq([(a, 1), (b, 2), (c, 3)], 3), [a, b, c])))
    assert [reply.point for reply in counted.all_nearest("111", engine=engine)] == [(1, 1, 0)]
    assert el.solve(el.families.monomials(2), "cs_prox", engine=engine).value == 2
assert el.identifies(el.families.monomials(30), "cs_min", [(0,) * 30, (1,) * 30])
pathlib.Path("c.smt2").write_text("(declare-const x Real)(assert (! (>= x 3) :named low))")
assert el.Concept("c.smt2").nearest(0).point == (3,)
el.symbolic.export(el.families.thresholds(3), "mq", 2, "game.smt2")
print(pathlib.Path("game.smt2").read_text())
"""
OPTIONS = {
    **{"pp.decimal": True, "pp.decimal_precision": 2, "pp.bounded": True, "pp.max_width": 5, "pp.max_num_lines": 1},
    **{"pp.no_lets": True, "model": False, "proof": True, "unsat_core": True, "timeout": 1, "rlimit": 1},
}
# Asks for more than any limit allows, or not, and then ends as a native library might.
FAILING = """
import ctypes, sys, exactlearn.cli as cli
libc = ctypes.CDLL(None)
def app(**_):
    if sys.argv[1] == "refused":
        libc.malloc(ctypes.c_size_t(2**40))
    {"abort": libc.abort, "segfault": lambda: libc.strlen(None), "exit": lambda: libc.exit(101)}[sys.argv[2]]()
cli.app = app
cli.main()
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce ulimit -v")


def python(folder, *words, kilobytes=None):
    shell = ["sh", "-c", f'ulimit -c 0; ulimit -v {kilobytes}; exec "$@"', "sh"] if kilobytes else []
    return subprocess.run([*shell, sys.executable, *words], cwd=folder, capture_output=True, text=True, timeout=120)


def test_z3_options_are_the_users_and_change_no_answer(tmp_path):
    plain, changed = (python(tmp_path, "-c", f"{IMPORTS}z3.set_param(**{o}){QUESTIONS}") for o in ({}, OPTIONS))
    assert all(line.startswith("[") for line in (plain.stderr + changed.stderr).splitlines())  # Progress, if slow.
    assert "(check-sat)" in plain.stdout
    assert changed.stdout == plain.stdout


def test_a_concept_loads_no_numba(tmp_path):
    program = "import sys, exactlearn.formulas.concept; print('numba' in sys.modules)"
    assert python(tmp_path, "-c", program).stdout == "False\n"


@linux
def test_a_thread_that_dies_for_want_of_memory_is_not_waited_for(tmp_path):
    program = "import threading as t, exactlearn.cli as cli\n"
    program += "cli.app = lambda **_: (t.Thread(target=bytes, args=[2**40]).start(), t.Event().wait(20)); cli.main()"
    ended = python(tmp_path, "-c", program, kilobytes=2_000_000)
    assert (ended.returncode, ended.stderr) == (3, "stopped: the memory ran out\n")


@linux
@pytest.mark.parametrize(("end", "status"), [("abort", -signal.SIGABRT), ("segfault", -signal.SIGSEGV), ("exit", 101)])
def test_only_a_crash_for_want_of_memory_is_called_so(tmp_path, end, status):
    refused, other = (python(tmp_path, "-c", FAILING, cause, end, kilobytes=2_000_000) for cause in ("refused", "bug"))
    assert (refused.returncode, refused.stderr) == (3, "stopped: the memory ran out\n")
    assert (other.returncode, other.stderr) == (status, "")


@linux
def test_a_formula_too_large_for_the_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    count = 100_000
    (tmp_path / "f.cnf").write_text(
        f"p cnf {count} {count - 1}\n" + "".join(f"{v} -{v + 1} 0\n" for v in range(1, count))
    )
    ended = python(tmp_path, "-m", "exactlearn", "contrast", "f.cnf", "--at", "0" * count, kilobytes=260_000)
    assert (ended.returncode, ended.stderr) == (3, "stopped: the memory ran out\n")
