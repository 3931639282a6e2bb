import _thread
import gc
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import exactlearn as el
from exactlearn import families
from exactlearn.measures.optimal_play import OptimalPlay
from exactlearn.measures.problem import Problem
from exactlearn_solvers.mistakes.predictions import MistakeArrays
from exactlearn_solvers.runtime import limits
from exactlearn_solvers.search.allocation import footprint
from exactlearn_solvers.search.layout import SearchArrays
from registered import GAMES

HARD = families.random(300, 40, 0, 0.2)  # Under eq, and far beyond a few seconds.


def test_a_time_limit_gives_bounds_and_a_strategy_for_the_upper():
    result = el.solve(HARD, "eq", time_limit=0.5)
    assert 1 < result.lower < result.upper <= 40
    assert not result.exact
    with pytest.raises(el.NotExact, match=f"{result.lower}..{result.upper}"):
        _ = result.value
    assert result.to_dict()["value"] is None
    assert all(result.strategy.play(row).cost <= result.upper for row in range(0, 300, 37))


@pytest.mark.parametrize("measure", GAMES)
def test_zero_means_no_time(measure):
    result = el.solve(families.monomials(3), measure, time_limit=0)
    assert not result.exact
    assert result.lower <= el.solve(families.monomials(3), measure).value <= result.upper
    assert result.strategy.play("v1 & ~v2").answer == "v1 & ~v2"


def test_ctrl_c_raises_with_the_bounds_so_far():
    el.solve(HARD, "eq", time_limit=0.5)  # Compiles what the search will use.
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt) as stop:
        el.solve(HARD, "eq", time_limit=60)
    assert 1 < stop.value.result.lower < stop.value.result.upper


def test_a_full_table_slows_the_search_and_does_not_end_it():
    play = OptimalPlay(Problem.of(families.random(60, 24, 0, 0.25), "eq").rules(), limits.Limits(memory=2**21))
    assert play.value(play.rules.everyone) == 11
    assert footprint(play.search.stacks[0].arrays) <= 2**21


def test_a_stack_that_does_not_fit_gives_bounds():
    with pytest.warns(UserWarning, match="does not fit in the memory limit"):
        result = el.solve(families.rectangles(2, 10), "mq", memory_limit=2**20)
    assert result.lower <= 99 <= result.upper


@pytest.mark.parametrize(
    ("cls", "measure", "size"),
    [
        (families.monomials(40), "eq", "instances"),
        (families.monotone_dnf(9, 9, 4), "mq", "concepts"),
        (families.decision_lists(6, 2), "eq", "replies"),
        (families.thresholds(2000), "cs_prox", "queries"),
    ],
)
def test_too_large_is_refused_with_its_size(cls, measure, size):
    with pytest.raises(el.TooLarge, match=rf"too large to tabulate.*\d {size}|or more {size}"):
        el.solve(cls, measure, engine="search")


def test_long_work_shows_progress_on_stderr(capsys, monkeypatch):
    monkeypatch.setattr(limits, "QUIET_SECONDS", 0.1)
    el.solve(HARD, "eq", time_limit=0.4)
    printed = capsys.readouterr()
    assert "is in" in printed.err
    assert not printed.out
    el.solve(HARD, "eq", time_limit=0.4, progress=False)
    assert not capsys.readouterr().err


def test_results_pickle_and_threads_agree():
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: el.solve(families.monotone_dnf(4, 2, 2), "cs_prox"), range(3)))
    printed = {str(result.strategy) for result in results}
    assert printed == {str(pickle.loads(pickle.dumps(results[0])).strategy)}
    by_function = el.solve(families.thresholds(4), "cs_min", lambda x, y: abs(x - y))
    assert pickle.loads(pickle.dumps(by_function)).value == 1


def test_help_loads_no_engine():
    program = (
        "import sys; from exactlearn.cli import app; app(['--help'], standalone_mode=False);"
        "assert not {'numba', 'z3', 'pysat', 'numpy'} & set(sys.modules)"
    )
    assert b"solve" in subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout


def test_ctrl_c_inside_a_kernel_that_returns_arrays(monkeypatch):
    def as_numba_reports_it(*_):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr("exactlearn_solvers.games.contrast.cells_of", as_numba_reports_it)
    with pytest.raises(el.Interrupted):
        el.solve(families.monomials(3), "mq")


@pytest.mark.parametrize(("cls", "measure"), [(HARD, "eq"), (families.parities(8), "sd")])
def test_a_search_is_freed_without_the_garbage_collector(cls, measure):
    """A table of gigabytes counts as one object to the collector, which would let a loop of solves pile them up."""
    el.solve(cls, measure, time_limit=0.3)  # A first import may leave a cycle through the frames that called it.
    gc.collect()
    gc.disable()
    try:
        result = el.solve(cls, measure, time_limit=0.3)
        assert result.lower > 0
        assert not [
            thing
            for thing in gc.get_objects()
            if type(thing) in (SearchArrays, MistakeArrays) and thing.memo.size > 10_000
        ]
    finally:
        gc.enable()


def test_a_proof_past_the_memory_limit_is_refused():
    result = el.solve(families.random(600, 16, 0), "sd")
    with pytest.raises(el.LimitReached, match="proof"):
        result.certificate(memory_limit=2**20)


def test_a_game_too_large_is_settled_by_its_formula_or_refused():
    assert el.solve(families.monomials(6), "cs_min", memory_limit=2**20).value == 2
    with pytest.raises(el.TooLarge, match="need a memory limit of 2 MB"):
        el.solve(families.monomials(6), "cs_prox", memory_limit=2**20)


def test_a_share_ends_with_its_whole_and_not_the_reverse():
    whole = limits.Limits(100)
    with pytest.raises(limits.LimitReached):
        whole.share(0).check()
    part = whole.share(1000)
    assert part.remaining <= 100
    part.check()
    whole.seconds = 0
    with pytest.raises(limits.LimitReached):
        part.check()
