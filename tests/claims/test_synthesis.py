import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from pysat.solvers import Minisat22

import brute_force_dimensions as brute
import exactlearn as el
from exactlearn.claims import orderings, refutation, searchers
from exactlearn.claims.cases import cases_of
from exactlearn.claims.conditions import condition_of
from exactlearn.claims.questions import Question, claim_of
from exactlearn.claims.shrinking import ever_smaller
from exactlearn.claims.synthesis import Attempt, synthesize
from exactlearn.claims.universe import cube
from exactlearn.measures.expressions import measure_of
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.column_groups import ColumnGroup, moved_rows, neighbouring_moves, small_groups
from exactlearn_solvers.sat.unknowns import Gates, UnknownClass, UnknownDistance


def unknown(group):
    return UnknownClass(Gates(lambda _: None), group)


def drawn_classes(cls, count):
    """Unions of orbits, as the literals that choose them and as rows."""
    rng = np.random.default_rng(len(cls.members))
    for _ in range(count):
        chosen = rng.random(len(cls.members)) < rng.random()
        chosen[rng.integers(len(chosen))] = True
        rows = [
            tuple(row >> x & 1 for x in range(cls.columns)) for row in np.flatnonzero(chosen[cls.orbit_of]).tolist()
        ]
        yield np.where(chosen, cls.members, np.negative(cls.members)).tolist(), rows


def can_hold(cls, wire, literals):
    if abs(wire) == cls.gates.true:
        return wire > 0
    with Minisat22(bootstrap_with=cls.gates.clauses(wire) + [[literal] for literal in literals]) as solver:
        return solver.solve()


def check_bounds(measure, cls, value, literals):
    for k in range(1, cls.columns + 1):
        holds = can_hold(cls, measure.at_least(cls, k), literals)
        assert holds == (value >= k) or (holds and not measure.has_clauses)
        assert value >= k or can_hold(cls, measure.at_most(cls, k - 1), literals)


@pytest.mark.parametrize("name", ["vc", "td", "xtd", "rtd", "nctd", "star", "littlestone", "mq", "sd"])
def test_the_clauses_of_a_measure_are_its_definition(name):
    for group in [ColumnGroup(1), ColumnGroup(3), *small_groups(4, flips=True)[::5]]:
        cls = unknown(group)
        for literals, rows in drawn_classes(cls, 6):
            if name != "nctd" or len(rows) < 9:
                check_bounds(measure_of(name), cls, brute.value(rows, name), literals)


@pytest.mark.parametrize("name", ["cs_min", "cs_prox"])
@pytest.mark.parametrize("kind", ["any", "metric", "graph", "fixed"])
def test_the_clauses_of_a_contrastive_game_under_an_unknown_distance(name, kind):
    rng = np.random.default_rng(0)
    for group in small_groups(4, flips=False)[: 1 if kind == "fixed" else 5 : 2]:
        cls = unknown(group)
        if kind == "fixed":
            cls.distance = UnknownDistance.fixed(cls.gates, rng.integers(0, 3, (4, 4)))
        elif kind == "graph":
            cls.distance = UnknownDistance.of_graph(cls.gates, group)
        else:
            cls.distance = UnknownDistance.among(cls.gates, group, (2, 3, 4), kind == "metric")
        for literals, rows in drawn_classes(cls, 5):
            choices = None
            while choices is None or not can_hold(cls, cls.distance.valid, choices):
                choices = [choice * int(rng.choice([1, 1, -1])) for choice in cls.distance.choices]
            distance = cls.distance.matrix(set(choices))
            assert group.keeps(distance)
            check_bounds(measure_of(name), cls, brute.value(rows, name, distance.tolist()), literals + choices)


@pytest.mark.parametrize("kind", ["graph", "metric"])
def test_an_unknown_distance_ranges_over_just_its_kind(kind):
    cls = unknown(ColumnGroup(4 if kind == "graph" else 3))
    if kind == "graph":
        distance = UnknownDistance.of_graph(cls.gates, cls.group)
        graphs = (nx.Graph(edges) for size in range(3, 7) for edges in combinations(combinations(range(4), 2), size))
        wanted = [nx.floyd_warshall_numpy(g, range(4)) for g in graphs if len(g) == 4 and nx.is_connected(g)]
        assert sorted(d.tolist() for d in wanted) == sorted(orderings.graph_metrics(4).tolist())
    else:
        distance = UnknownDistance.among(cls.gates, cls.group, (1, 2, 4), metric=True)
        wanted = list(orderings.symmetric_distances(3, (1, 2, 4), metric=True))
    every = product(*((choice, -choice) for choice in distance.choices))
    found = [distance.matrix(set(chosen)).tolist() for chosen in every if can_hold(cls, distance.valid, chosen)]
    assert sorted(found) == sorted(d.tolist() for d in wanted)


def shattered_sets(rows):
    sets = (chosen for size in range(len(rows[0]) + 1) for chosen in combinations(range(len(rows[0])), size))
    return [chosen for chosen in sets if len({tuple(row[x] for x in chosen) for row in rows}) == 2 ** len(chosen)]


def is_maximum(rows):
    vc = len(shattered_sets(rows)[-1])
    return len(rows) == sum(sum(row) <= vc for row in product((0, 1), repeat=len(rows[0])))


@pytest.mark.parametrize(
    ("name", "has"),
    [
        ("ample", lambda rows: len(shattered_sets(rows)) == len(rows)),
        ("maximum", is_maximum),
        ("intersection_closed", lambda rows: all(tuple(map(min, a, b)) in rows for a in rows for b in rows)),
        ("vc <= 1", lambda rows: len(shattered_sets(rows)[-1]) <= 1),
        ("vc <= 9", lambda rows: True),
    ],
)
def test_a_side_condition_is_the_same_as_a_test_and_as_clauses(name, has):
    condition = condition_of(name)
    for group in [ColumnGroup(3), *small_groups(4, condition.respects == "flips")[:4]]:
        cls = unknown(group)
        wire = condition.wire(cls)
        for literals, rows in drawn_classes(cls, 40):
            tested = condition.test(np.array([rows], np.uint8), Limits())[0]
            assert can_hold(cls, wire, literals) == tested == has(rows)


def test_counting_concepts():
    cls = unknown(small_groups(5, flips=True)[1])
    for literals, rows in drawn_classes(cls, 8):
        assert can_hold(cls, cls.has_at_least(len(rows)), literals)
        assert not can_hold(cls, cls.has_at_least(len(rows) + 1), literals)


def test_breaking_symmetry_keeps_a_class_of_every_orbit():
    cls, moves = unknown(ColumnGroup(3)), neighbouring_moves(3, flips=True)
    leading = cls.gates.all_of(map(cls.leads, moves))
    images = [moved_rows(move) for move in ColumnGroup(3, tuple(moves)).elements]
    kept = [
        np.flatnonzero(np.array(literals) > 0)
        for literals in product(*((member, -member) for member in cls.members))
        if can_hold(cls, leading, literals)
    ]
    assert len(kept) < 40 and len({frozenset(image[rows].tolist()) for rows in kept for image in images}) == 256


@pytest.mark.parametrize("max_points", [8000, 30, 0])
@pytest.mark.parametrize(
    "text",
    ["2*rtd <= 3*vc", "vc > 0 -> mq / vc != 2", "not (vc < mq and rtd / (mq - 2) < 1) or vc == rtd", "vc <= majority"],
)
def test_the_cases_cover_every_failure(text, max_points, monkeypatch):
    monkeypatch.setattr("exactlearn.claims.cases.MAX_POINTS", max_points)
    question = Question(claim_of(text), (), None, False, False, ())
    cases = cases_of(question.claim, 4, 16)
    for point in product(range(5), repeat=len(question.claim.quantities)):
        values = dict(zip(question.claim.quantities, point))
        is_covered = any(
            all((least or 0) <= values[name] <= (4 if most is None else most) for name, (least, most) in case.items())
            for case in cases
        )
        is_tight = max_points == 8000 and "majority" not in text
        assert is_covered == question.fails(values) or (is_covered and not is_tight)


@pytest.fixture
def _no_census(monkeypatch):
    monkeypatch.setattr(searchers, "BUDGET", 0)


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("vc <= rtd", {}),
        ("rtd <= sd", {}),
        ("nctd <= vc", {}),
        ("nctd >= vc", {}),
        ("star == xtd", {}),
        ("compression <= vc + 1", {}),
        ("nctd(positive=true) <= td", {}),
        ("littlestone <= eq", {}),
        ("eq <= littlestone", {}),
        ("cs_dyn < 2 or concepts > 4", {}),
        ("cs_dyn <= mq", {"max_concepts": 3}),
        ("majority_worst <= 1", {"max_concepts": 2}),
        ("mean(mq) < 3", {"where": "maximum"}),
        ("vc <= log2(concepts) <= instances", {}),
        ("rtd == vc", {"where": "ample"}),
        ("vc == 1", {"where": lambda cls: len(cls) == 2}),
        (lambda vc, td: [0, 3, 3, 3][vc] >= td, {}),
        ("cs_min == cs_prox", {}),
        ("cs_min == cs_prox", {"distance": "discrete"}),
        ("cs_min == cs_prox", {"metric": "graph"}),
        ("cs_min <= cs_prox", {"metric": True}),
        ("cs_min(ties=first) == cs_min", {"distance": "l1"}),
        ("cs_min(slack=1) < 2", {"gaps": [1, 2]}),
    ],
)
def test_synthesis_alone_agrees_with_the_census(claim, options, monkeypatch):
    wanted = el.refute(claim, 3, min_instances=3, **options)
    monkeypatch.setattr(searchers, "BUDGET", 0)
    verdict = el.refute(claim, 3, min_instances=3, tries=0, effort=10, **options)
    assert verdict.status == wanted.status != "unknown"
    assert not verdict or "3 instances, the formulas without symmetry are unsatisfiable" in verdict.detail


@pytest.mark.usefixtures("_no_census")
@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("vc <= reach", {"measures": {"reach": "cs_min(slack=9)"}, "premise": "vc < 2", "max_instances": 2}),
        ("majority_worst < 9 or concepts < 17", {"max_instances": 5}),
        ("concepts <= 256 or vc > 0", {"max_instances": 9}),
    ],
)
def test_a_formula_that_leaves_classes_out_extends_no_range(claim, options):
    verdict = el.refute(claim, min_instances=options["max_instances"], tries=0, effort=0.1, **options)
    assert verdict.status == "unknown" and "holds" not in verdict.detail


def test_a_symmetry_excludes_nothing():
    question, case = Question(claim_of("concepts != 3"), (), None, False, False, ()), {"concepts": (3, 3)}
    trivial, cyclic = small_groups(5, flips=True)[:2]
    assert synthesize(question, Attempt(case, cyclic), Limits()).status == "none"
    assert synthesize(question, Attempt(case, trivial), Limits()).status == "found"
    verdict = el.refute("mq <= 9", 11, min_instances=11, premise="vc == 0", tries=0, effort=0.002)
    assert verdict.status == "unknown" and "one group of symmetries" in verdict.detail


def test_with_no_range_it_finds_warmuths_class_and_proves_its_values():
    verdict = el.refute("rtd <= vc")
    assert verdict.witness.shape == (10, 5) and "no smaller class" in verdict.detail
    assert [brute.value(verdict.witness.matrix, name) for name in ("rtd", "vc")] == [3, 2]
    assert [el.check(proof).status for proof in verdict.certificates()] == ["proved", "proved"]


def test_a_glance_that_finds_nothing_leaves_the_claim_unrefuted(monkeypatch):
    for name in ("GLANCE", "CENSUS_GLANCE", "CLIMBING_GLANCE"):
        monkeypatch.setattr(refutation, name, 2000)
    verdict = el.refute("littlestone <= eq")
    assert verdict.status == "unrefuted" and "on up to 4 instances]" in str(verdict) and "trials" in verdict.detail


def test_the_range_grows_past_the_census():
    verdict = el.refute("vc == 1 -> td >= 1", 7, min_instances=7, where=["ample", "vc <= 3"])
    assert verdict and "every ample binary class with vc <= 3 on 7 instances" in verdict.detail


@pytest.mark.usefixtures("_no_census")
@pytest.mark.parametrize("options", [{"tries": 0}, {"effort": 0}])
def test_a_witness_under_graph_metrics_has_one(options):
    witness = el.refute("cs_min < 3", 6, min_instances=3, metric="graph", **options).witness
    graph = nx.from_numpy_array(witness.distance == 1)
    assert (nx.floyd_warshall_numpy(graph) == witness.distance).all()
    assert brute.value(witness.matrix, "cs_min", witness.distance) >= 3


def test_a_large_counterexample_is_shrunk():
    question = Question(claim_of("concepts < 66"), (), None, False, False, ())
    assert list(ever_smaller(question, (cube(8)[:70], None), 1, 0, Limits()))[-1][0].shape == (66, 7)
    assert list(ever_smaller(question, (cube(8)[:70], None), 8, 0, Limits()))[-1][0].shape == (66, 8)


def test_the_witness_depends_on_neither_the_workers_nor_the_hash_seed(monkeypatch):
    claim, options = "td <= vc + 3", {"max_instances": 7, "min_instances": 7, "tries": 0, "progress": False}
    name = el.refute(claim, **options).witness.name
    with ThreadPoolExecutor(2) as executor:
        assert el.refute(claim, executor=executor, **options).witness.name == name
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    program = f"import exactlearn as el; print(el.refute({claim!r}, **{options}).witness.name)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.strip() == name


def test_a_slow_census_leaves_time_for_larger_classes(monkeypatch):
    """Each class on up to four instances would cost a call, and the first counterexample has five."""
    calls = []
    monkeypatch.setattr(refutation, "ever_smaller", lambda *_: interrupt())
    with pytest.raises(el.Interrupted) as stop:
        el.refute("mq < 5", 5, where=lambda cls: calls.append(cls.shape[1]) is None)
    assert stop.value.result.witness.shape[1] == 5 and calls.count(4) < 2000


def interrupt():
    raise KeyboardInterrupt
