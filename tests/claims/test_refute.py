import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import permutations, product

import numpy as np
import pytest

import brute_force_dimensions as brute
import exactlearn as el
from batches import values_under
from exactlearn.claims import orderings, searchers
from exactlearn.claims.universe import cube
from exactlearn.measures.batch import Batch
from exactlearn.measures.expressions import measure_of
from exactlearn_solvers.runtime.limits import Limits

CONTRASTIVE = [measure_of("cs_min"), measure_of("cs_prox")]


def is_metric(d):
    points = range(len(d))
    symmetric = all(d[x][y] == d[y][x] > 0 for x, y in permutations(points, 2))
    return symmetric and all(d[x][z] <= d[x][y] + d[y][z] for x, y, z in product(points, repeat=3))


def values_of(verdict, *measures):
    return [brute.value(verdict.witness.matrix, measure, verdict.witness.distance) for measure in measures]


@cache
def reachable(rows, metric):
    """The pairs (cs_min, cs_prox) of a class on three instances, under every distance."""
    if metric:
        distances = [[[0, a, b], [a, 0, c], [b, c, 0]] for a, b, c in product((2, 3, 4), repeat=3)]
    else:
        distances = [[[0, a, 2], [b, 0, 2], [c, 2, 0]] for a, b, c in product((1, 2, 3), repeat=3)]
    return {(brute.value(rows, "cs_min", d), brute.value(rows, "cs_prox", d)) for d in distances}


def test_the_self_directed_bound_holds_and_its_stronger_form_fails():
    unrefuted = el.refute("ceil(sd/2) <= cs_min", max_instances=4)
    assert unrefuted and "up to 4 instances, under every distance" in unrefuted.detail
    refuted = el.refute("cs_min >= sd")
    assert refuted.status == "refuted" and refuted.witness.shape == (4, 2)
    assert values_of(refuted, "cs_min", "sd") == [1, 2]
    assert all(map(el.check, refuted.certificates()))
    assert pickle.loads(pickle.dumps(refuted)).detail == refuted.detail


@pytest.mark.parametrize("metric", [False, True])
def test_the_search_over_distances_reaches_exactly_the_possible_values(metric):
    for rows in brute.all_classes(3)[8::9]:
        batch = Batch(np.array([rows], np.uint8), Limits())
        for pair in product(range(4), repeat=2):
            breaks = np.zeros((1, 4, 4), bool)
            breaks[0][pair] = True
            found = orderings.first_failure(batch, CONTRASTIVE, breaks, metric)
            assert (found is not None) == (pair in reachable(rows, metric)), (rows, pair)
            if found:
                assert (brute.value(rows, "cs_min", found[1]), brute.value(rows, "cs_prox", found[1])) == pair
                assert not metric or is_metric(found[1])


def test_pruning_over_distances_loses_nothing_on_four_instances():
    rng, distances = np.random.default_rng(0), np.array(list(orderings.every_distance(4, metric=False)))
    assert len(distances) == 13**4
    for size in (4, 6, 9):
        table = cube(4)[rng.choice(16, size, replace=False)]
        every = [table] * len(distances)
        possible = np.zeros((1, 5, 5), bool)
        possible[0, values_under("cs_min", every, distances), values_under("cs_prox", every, distances)] = True
        for place in range(25):
            breaks = np.arange(25).reshape(1, 5, 5) == place
            found = orderings.first_failure(Batch(table[None], Limits()), CONTRASTIVE, breaks, False)
            assert (found is not None) == possible.flat[place]


def test_every_metric_is_ordered_as_some_symmetric_distance():
    def order(d):
        return tuple(tuple(sorted(set(row)).index(gap) for gap in row) for row in d)

    gaps = (g for g in product(range(1, 7), repeat=6) if len(set(g)) == max(g))
    symmetric = {order([[0, a, b, c], [a, 0, d, e], [b, d, 0, f], [c, e, f, 0]]) for a, b, c, d, e, f in gaps}
    metrics = [d.tolist() for d in orderings.every_distance(4, metric=True)]
    assert all(map(is_metric, metrics)) and set(map(order, metrics)) == symmetric


@pytest.mark.parametrize(
    ("claim", "measures", "holds"),
    [
        ("vc <= rtd", ["vc", "rtd"], lambda vc, rtd: vc <= rtd),
        ("xtd == td", ["xtd", "td"], lambda xtd, td: xtd == td),
        ("sd == 1 -> eq < 3", ["sd", "eq"], lambda sd, eq: sd != 1 or eq < 3),
        ("cs_dyn < 2", ["cs_dyn"], lambda cs_dyn: cs_dyn < 2),
    ],
)
def test_the_witness_is_smallest(claim, measures, holds):
    every = (rows for n in (1, 2, 3) for rows in brute.all_classes(n))
    first = next((rows for rows in every if not holds(*(brute.value(rows, m) for m in measures))), None)
    for form in (claim, holds, lambda cls: holds(*(el.solve(cls, m).value for m in measures))):
        witness = el.refute(form, 3).witness
        assert (witness and tuple(map(tuple, witness.matrix.tolist()))) == first


def test_a_function_that_needs_a_distance_gets_every_one():
    verdict = el.refute(lambda cls: el.solve(cls, "cs_min").value == el.solve(cls, "cs_prox").value, 3)
    assert verdict.witness.shape == el.refute("cs_min == cs_prox", 3).witness.shape
    assert len(set(values_of(verdict, "cs_min", "cs_prox"))) == 2


def test_a_given_distance_is_the_only_one():
    assert el.refute("cs_min == cs_prox", 4, distance="discrete")
    verdict = el.refute("cs_min == cs_prox", distance="hamming")
    assert verdict.witness.distance.tolist() == [[0, 1, 1, 2], [1, 0, 2, 1], [1, 2, 0, 1], [2, 1, 1, 0]]
    assert len(set(values_of(verdict, "cs_min", "cs_prox"))) == 2


def test_properties_select_the_right_classes():
    def closed(cls):
        rows = set(map(tuple, cls.matrix.tolist()))
        return all(tuple(map(min, a, b)) in rows for a in rows for b in rows)

    def maximum(cls):
        return len(cls) == [1, 4, 7, 8][brute.value(cls.matrix, "vc")]

    for name, test in (("intersection-closed", closed), ("maximum", maximum)):
        seen = []
        el.refute(lambda cls, seen=seen: seen.append(cls.name) is None, 3, where=name)
        every = [el.ConceptClass(rows) for rows in brute.all_classes(3)]
        assert sum(len(text.split()[0]) == 3 for text in seen) == sum(map(test, every))
    assert el.refute("rtd <= vc", where=closed, max_instances=3)
    assert el.refute("rtd == vc", 4, where="maximum")
    assert el.refute("rtd == 1", 4, premise="vc == 1")


def test_learners_costs_are_exact():
    verdict = el.refute("majority_worst <= 1", 3)
    assert el.lrc.expected(verdict.witness, "majority").worst > 1
    assert el.refute("optimal_mean <= majority_mean", 3)


@pytest.fixture
def _no_budget(monkeypatch):
    monkeypatch.setattr(searchers, "BUDGET", 0)


@pytest.mark.usefixtures("_no_budget")
def test_local_search_finds_and_shrinks():
    verdict = el.refute("mq <= 5", 8, tries=10, effort=0)
    assert values_of(verdict, "mq") == [6] and verdict.witness.shape == (7, 6)
    assert "may exist" in verdict.detail
    with ThreadPoolExecutor(2) as executor:
        assert el.refute("mq <= 5", 8, tries=10, effort=0, executor=executor).detail == verdict.detail
    metric = el.refute("cs_min <= 3", 7, metric=True, tries=10, effort=0)
    assert values_of(metric, "cs_min") == [4] and is_metric(metric.witness.distance)


@pytest.mark.usefixtures("_no_budget")
@pytest.mark.parametrize("where", [None, "maximum", "intersection-closed"])
def test_finding_nothing_by_chance_proves_nothing(where):
    verdict = el.refute("vc <= littlestone", 7, tries=2, effort=0, where=where)
    assert verdict.status == "unknown" and not verdict and "random trials" in verdict.detail


def test_a_search_that_gives_up_on_the_distances_proves_nothing(monkeypatch):
    monkeypatch.setattr(searchers, "BUDGET", 100)
    monkeypatch.setattr(searchers, "SMALL_RANGE", 2)
    assert el.refute("cs_min <= cs_prox", 3, tries=0, effort=0).status == "unknown"
    assert el.refute("cs_min <= cs_prox", 3, exhaustive=True)


def test_ctrl_c_keeps_the_range_covered_wherever_it_lands():
    el.refute("cs_min <= cs_prox", 3)
    for attempt in range(12):
        threading.Timer(0.1 + attempt / 300, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(el.Interrupted) as stop:
            el.refute("cs_min <= cs_prox", 4, time_limit=30)
        assert stop.value.result.status == "unknown"


def test_a_time_limit_proves_nothing():
    verdict = el.refute("sd <= mq", time_limit=0)
    assert verdict.status == "unknown" and "time limit" in verdict.detail


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        ("mq / sd < 9", {}, "undefined on rows 0"),
        (5, {}, "text"),
        (lambda sd, foo: True, {}, "by name"),
        (lambda cls: None, {}, "True or False"),
        ("sd <= mq", {"where": "closed"}, "unknown property"),
        ("sd <= mq", {"min_instances": 6, "max_instances": 5}, "from 6 to 5"),
        ("sd <= mq", {"min_instances": 0}, "at least 1"),
        ("sd <= mq", {"effort": -1}, "effort must be"),
        ("sd <= mq", {"where": "vc <= d"}, "whole number"),
        ("cs_min <= mq", {"metric": "tree"}, "or 'graph'"),
        ("sd <= mq", {"max_instances": 99}, "up to 16"),
        ("sd <= mq", {"max_instances": 6, "exhaustive": True}, "400,507,806,843,727"),
        ("cs_min <= mq", {"distance": "l1", "metric": True}, "not both"),
        ("cs_min <= mq", {"distance": [[0, -1], [1, 0]]}, "negative"),
    ],
)
def test_bad_input(claim, options, message):
    with pytest.raises(el.InputError, match=message):
        el.refute(claim, **options)
