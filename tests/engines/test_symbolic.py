import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import z3
from hypothesis import given, settings
from pysat.examples.genhard import PHP

import brute_force
import exactlearn as el
from exactlearn import families
from exactlearn.families import real_rectangles, real_thresholds
from exactlearn.measures.query_game import QueryGame
from exactlearn.symbolic import Metric
from exactlearn_solvers.runtime.limits import LimitReached
from exactlearn_solvers.sat.strategies import StrategyFormula
from generators import matrices_with_distance

MEASURES = ["mq", "cs_min", "cs_prox", "sd"]
ENGINES = ["sat", "z3"]
SMALL = ["monotone_monomials:3", "monomials:3", "clauses:3", "parities:3", "decision_lists:3,1", "monotone_dnf:3,2,2"]
SMALL += ["thresholds:7", "rectangles:1,5", "singletons:5", "mastermind:2,3", "xor_lift:monomials:2"]


def worst_cost(strategy):
    """Over every path of the tree, each of which must end with one concept."""
    ends = [step for _, _, step in strategy.walk() if step.finished]
    assert all(len(step.remaining) == 1 for step in ends)
    return strategy.bound - min(step.budget for step in ends)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """No method is cut short on a slow machine."""
    monkeypatch.setattr("exactlearn.engines.symbolic.solving.SECONDS", 600)
    monkeypatch.setattr("exactlearn.engines.symbolic.solving.OPEN_SECONDS", 600)


def beyond_tables(cls, measure, distance, monkeypatch):
    """Solve as if no table could hold the class."""
    narrow = QueryGame.narrow

    def refusing(game, subject, progress):
        if subject.cls is cls:
            raise el.TooLarge
        narrow(game, subject, progress)

    with monkeypatch.context() as patch:
        patch.setattr(QueryGame, "narrow", refusing)
        return el.solve(cls, measure, distance)


@pytest.mark.parametrize("measure", MEASURES)
@settings(max_examples=30)
@given(matrices_with_distance(max_concepts=14))
def test_engines_match_the_brute_force(measure, case):
    matrix, distance = case
    expected = brute_force.value(matrix, measure, distance)
    for engine in [*ENGINES, "search"]:
        result = el.solve(matrix, measure, distance, engine=engine)
        assert result.value == expected == worst_cost(result.strategy)


@pytest.mark.parametrize("text", SMALL)
@pytest.mark.parametrize("measure", MEASURES)
def test_engines_agree_on_the_families(text, measure):
    (cls,) = families.parse(text)
    results = [el.solve(cls, measure, engine=engine) for engine in [*ENGINES, "search"]]
    distance = results[0].problem.distance and results[0].problem.distances
    expected = brute_force.value(cls.matrix, measure, distance and distance.values.tolist())
    assert [(result.value, worst_cost(result.strategy)) for result in results] == [(expected, expected)] * 3


@pytest.mark.parametrize("engine", ENGINES)
def test_results_pickle_and_certify_and_need_no_search(engine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("exactlearn.measures.optimal_play.OptimalPlay.__init__", None)
        result = pickle.loads(pickle.dumps(el.solve(families.monomials(3).symbolic(), "cs_prox", engine=engine)))
        assert (result.engine, result.strategy.play("v1 & ~v2").answer) == (engine, "v1 & ~v2")
    assert el.check(result.certificate())


@pytest.mark.parametrize("engine", ENGINES)
def test_a_limit_gives_bounds(engine):
    result = el.solve(families.random(60, 24, density=0.12), "mq", engine=engine, time_limit=0)
    assert result.lower < 13 <= worst_cost(result.strategy) <= result.upper <= 24
    with pytest.warns(UserWarning, match="memory limit"):
        result = el.solve(families.decision_lists(4, 2), "cs_prox", engine=engine, memory_limit=2**20)
    assert 3 <= result.lower < 8 <= worst_cost(result.strategy) <= result.upper <= 16


@pytest.mark.parametrize("engine", ENGINES)
def test_a_stop_keeps_the_refuted_budgets_and_the_greedy_strategy(engine, monkeypatch):
    plan = StrategyFormula.plan

    def until_four(self, budget):
        if budget == 4:
            raise LimitReached("the time ran out")
        return plan(self, budget)

    monkeypatch.setattr(StrategyFormula, "plan", until_four)
    with pytest.warns(UserWarning, match="ran out"):
        result = el.solve(families.random(60, 24, density=0.12), "mq", engine=engine)
    assert (result.lower, result.upper, worst_cost(result.strategy)) == (4, 13, 13)


@pytest.mark.parametrize(
    ("cls", "value"),
    [
        (families.monotone_monomials(64), 1),
        (families.monomials(32), 2),
        (families.clauses(32), 2),
        (families.rectangles(3, 1000), 2),
        (real_thresholds(), 1),
        (real_rectangles(1), 2),
        (real_rectangles(8), 2),
    ],
    ids=lambda given: getattr(given, "name", None),
)
def test_the_papers_values_with_nothing_tabulated(cls, value):
    result = pickle.loads(pickle.dumps(el.solve(cls, "cs_min", time_limit=120)))
    assert result.value == value == len(result.strategy.policy.instances)
    assert cls._table is None


@pytest.mark.parametrize("engine", ENGINES)
def test_the_engines_use_no_kernel(engine):
    solved = f"el.solve(el.families.parities(5), 'cs_prox', engine='{engine}').value"
    code = f"import sys, exactlearn as el; print({solved}, *sys.modules)"
    value, *modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert value == "4"
    assert not {"numba", "exactlearn_solvers.search"} & set(modules)


def test_a_value_beyond_tables_does_not_wait_for_numba():
    code = "import sys, exactlearn as el; print(el.solve(el.families.monomials(16), 'cs_min').value, *sys.modules)"
    value, *modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert value == "2"
    assert "numba" not in modules


def test_the_best_query_is_found_from_the_formula_alone():
    v, used = z3.Bools([f"v{k}" for k in range(16)]), z3.Bools([f"p{k}" for k in range(16)])
    cls = el.SymbolicClass(
        z3.And([z3.Implies(p, bit == (k % 3 > 0)) for k, (p, bit) in enumerate(zip(used, v))]), used, v
    )
    result = el.solve(cls, "cs_min")
    assert result.value == 1
    assert result.strategy.play([1, 0] * 8).answer.parameters == (1, 0) * 8


@pytest.mark.parametrize(
    ("text", "lowers", "uppers"),  # In the order of MEASURES. An upper bound of None varies with Z3's models.
    [
        ("monomials:3", (4, 2, 2, 2), (8, None, 8, 2)),
        ("parities:4", (4, 2, 2, 3), (4, 4, 4, 4)),
        ("decision_lists:3,2", (4, 2, 2, 3), (8, None, 8, 8)),
        ("monotone_dnf:4,2,2", (5, 3, 3, 2), (None,) * 4),
        ("rectangles:2,3", (4, 1, 1, 1), (9, 2, 6, 2)),
        ("xor_lift:clauses:2", (2, 2, 2, 1), (None,) * 4),
        ("mastermind:2,3", (2, 1, 1, 1), (None,) * 4),
        ("singletons:1", (0, 0, 0, 0), (0, 0, 0, 0)),
    ],
)
@pytest.mark.parametrize("measure", MEASURES)
def test_bounds_beyond_tables_hold_where_a_table_can_tell(text, lowers, uppers, measure, monkeypatch):
    (cls,) = families.parse(text)
    distance = Metric("linf", [2, 0, 1]) if text == "monomials:3" else None
    result = beyond_tables(cls, measure, distance, monkeypatch)
    least, most = lowers[MEASURES.index(measure)], uppers[MEASURES.index(measure)]
    assert least <= result.lower <= el.solve(cls, measure, distance).value <= result.upper
    assert result.upper <= (cls.shape[1] if most is None else most)
    target = cls.symbolic().concept(cls.concepts[-1])
    run = result.strategy.play(target)
    assert run.cost <= result.upper
    assert list(map(run.answer, cls.instances)) == cls.matrix[-1].tolist()


def test_proximity_queries_search_for_the_radius(monkeypatch):
    monkeypatch.setattr("exactlearn.engines.symbolic.solving.SUBCLASS_WIDTH", 3)
    result = el.solve(families.monomials(14), "cs_prox")
    assert (result.lower, result.upper) == (3, 8)
    run = result.strategy.play(target := [1, 1, 0, 1] + [0] * 23 + [1])
    assert run.cost <= 8
    assert run.answer.parameters == tuple(target)


def test_open_bounds_and_refusals_beyond_tables(monkeypatch):
    assert el.solve(families.monotone_monomials(20), "mq").value == 20
    monkeypatch.setattr("exactlearn.engines.symbolic.solving.SUBCLASS_WIDTH", 3)
    assert el.solve(families.monomials(14), "mq").bounds == f"14..{2**14}"
    assert el.solve(real_thresholds(), "sd").bounds == "1.."
    with pytest.raises(el.TooLarge, match="infinite"):
        el.solve(real_thresholds(), "mq")
    with pytest.raises(el.TooLarge, match="256 instances"):
        el.solve(families.random(4, 300), "mq", engine="sat")


@pytest.mark.parametrize(
    ("text", "measure", "value", "target"),
    [
        ("monomials:16", "sd", 2, (1, *[0] * 30, 1)),
        ("clauses:16", "sd", 2, (1, *[0] * 30, 1)),
        ("monotone_monomials:20", "sd", 1, (0,) * 20),
        ("singletons:1000000", "sd", 1, (77,)),
        ("thresholds:1000000", "mq", 20, (123_456,)),
    ],
)
def test_sweeps_and_binary_search_beyond_tables(text, measure, value, target):
    result = pickle.loads(pickle.dumps(el.solve(*families.parse(text), measure)))
    run = result.strategy.play(target)
    assert run.cost <= result.value == value
    assert run.answer.parameters == target


def test_too_many_labels_to_count_lose_no_bounds(monkeypatch):
    monkeypatch.setattr("exactlearn.formulas.tabulation.MAX_LABELS", 4)
    t, x = z3.Ints("t x")
    cls = el.SymbolicClass(z3.If(x < t, x, -1), [t], [x], constraint=z3.And(t >= 0, t < 8))
    assert el.solve(cls, "mq").bounds == "1..3"


def test_threads_may_drop_z3_objects_while_a_job_runs():
    def confused(size):
        return el.identifies(families.rectangles(2, size), "cs_min", [(0, 0)]).status

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(confused, range(50, 70), timeout=120)) == {"refuted"}


def test_a_subclass_that_is_refused_loses_no_bounds(monkeypatch):
    def refuse(*_):
        raise el.TooLarge

    monkeypatch.setattr("exactlearn.engines.choosing.bounds_on", refuse)
    assert el.solve(families.monomials(14), "cs_min").bounds == "1..2"


def test_redundant_parameters_are_not_counted():
    a, b, x = z3.Reals("a b x")
    cls = el.SymbolicClass(x <= a + b, [a, b], [x], domain=z3.And(x >= 0, x <= 1))
    assert el.solve(cls, "cs_min").lower == 1


def test_unknown_stays_unknown(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda *_: z3.unknown)
    assert el.identifies(families.monomials(3), "cs_min", ["000", "111"]).status == "unknown"
    assert el.solve(families.monomials(2), "cs_min", engine="z3").bounds == "1..2"
    assert not el.solve(families.monomials(30), "cs_min").exact


@pytest.fixture(scope="module")
def pigeons():
    return el.Concept(PHP(13))


@pytest.mark.parametrize("engine", ENGINES)
def test_time_limit_inside_a_solver(pigeons, engine):
    with ThreadPoolExecutor(1) as pool, pytest.raises(LimitReached, match="time limit"):
        pool.submit(pigeons.nearest, [0] * len(pigeons.variables), engine=engine, time_limit=0.3).result(60)


def interrupted(call):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.4, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt) as stop:
        call()
    signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - start < 60
    assert el.Concept(z3.Int("i") > 3, [z3.Int("i")]).nearest(0).distance == 4
    return stop.value


@pytest.mark.parametrize("engine", ENGINES)
def test_ctrl_c_inside_a_solver(pigeons, engine):
    interrupted(lambda: pigeons.nearest([0] * len(pigeons.variables), engine=engine, time_limit=90))
    stop = interrupted(lambda: el.solve(families.random(300, 80, density=0.1), "mq", engine=engine, time_limit=90))
    assert stop.result.lower < worst_cost(stop.result.strategy) <= stop.result.upper <= 80


@pytest.mark.parametrize("engine", ["sat", "z3"])
def test_a_game_with_too_many_replies_gets_bounds_from_the_formula(engine, monkeypatch):
    monkeypatch.setattr("exactlearn.engines.symbolic.on_tables.MAX_REPLIES", 500)
    monkeypatch.setattr("exactlearn.engines.symbolic.solving.SUBCLASS_WIDTH", 2)
    result = el.solve(families.monomials(3), "cs_prox", engine=engine)
    assert result.evidence
    assert 2 <= result.lower <= el.solve(families.monomials(3), "cs_prox").value <= result.upper
