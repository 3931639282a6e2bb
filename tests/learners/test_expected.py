import pickle
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactlearn as el
from brute_force import value
from brute_force_lrc import Model
from exactlearn import families, lrc
from exactlearn.claims.bhatia import lemma_13_class
from exactlearn.learners.counterexamples import chain, expectation
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from generators import matrices

FIVE = ["10010", "00100", "10001", "01111", "11110"]
WITH_COUNTER_EXAMPLES = [name for name in lrc.LEARNERS if name != "pac"]


@st.composite
def tasks(draw):
    rows = draw(matrices(max_concepts=6, max_instances=4, max_labels=4))
    weight = st.sampled_from([1, 1, 2, 3, F(1, 3), 10**30 + 1])
    weights = draw(st.none() | st.lists(weight, min_size=len(rows[0]), max_size=len(rows[0])))
    prior = draw(st.none() | st.lists(st.integers(0, 4), min_size=len(rows), max_size=len(rows)).filter(any))
    return rows, weights, prior, draw(st.sampled_from([0, 0, F(1, 3), F(1, 2), 1]))


@pytest.mark.parametrize(
    ("cls", "learner", "mean"),
    [
        *((families.singletons(5), learner, F(49, 40)) for learner in ("majority", "randomized", "optimal")),
        (FIVE, "majority", F(79, 60)),
        (FIVE, "max_min", F(41, 30)),
        (FIVE, "randomized", F(710760007, 542997000)),
        (FIVE, "optimal", F(52, 45)),
    ],
)
def test_known_means(cls, learner, mean):
    found = lrc.expected(cls, learner).mean
    assert (found, type(found), type(found.numerator)) == (mean, F, int)


def test_ties_make_the_cost_depend_on_the_columns():
    classes = families.singletons(5), ["000", "001", "011", "110"], ["000", "010", "101", "110"]
    assert [lrc.expected(cls, "majority").worst for cls in classes] == [F(15, 8), F(3, 2), 2]


@pytest.mark.parametrize("learner", WITH_COUNTER_EXAMPLES)
@settings(max_examples=60)
@given(tasks())
def test_agrees_with_brute_force(learner, task):
    rows, weights, prior, eps = task
    model, cost = Model(rows, learner, weights, prior, eps), lrc.expected(rows, learner, weights, prior, eps=eps)
    longest = []
    for row, target in enumerate(rows):
        distribution, runs = model.distribution(target), list(model.runs(target, model.start))
        assert cost.distribution(row) == distribution
        assert cost.per_target[row] == sum(count * chance for count, chance in distribution.items())
        rounds = [[(p, shares[i]) for p, shares in runs if i < len(shares)] for i in range(max(distribution) + 1)]
        assert cost.eliminated(row) == [sum(p * s for p, s in cases) / sum(p for p, _ in cases) for cases in rounds]
        longest.append(max(distribution))
    assert cost.mean == sum(model.prior[target] * own for target, own in zip(rows, cost.per_target))
    worst = lrc.worst_case(rows, learner, weights, prior, eps=eps)
    assert worst.value == worst.run.cost == max(longest)
    assert lrc.worst_case(rows, learner, weights, prior, eps=eps, target=0).value == longest[0]
    assert lrc.run(rows, learner, weights, prior, eps=eps, teacher="worst").cost <= worst.value


@settings(max_examples=40)
@given(tasks())
def test_pac_agrees_with_brute_force(task):
    rows, weights, prior, eps = task
    model, cost = Model(rows, "pac", weights, prior, eps), lrc.expected(rows, "pac", weights, prior, eps=eps, rounds=3)
    assert cost.per_target == [model.pac_cost(target, rows) for target in rows]
    assert [cost.tail(k, 0) for k in range(3)] == [model.pac_tail(rows[0], rows, k) for k in range(3)]


@settings(max_examples=30)
@given(tasks())
def test_no_learner_beats_the_optimum(task):
    rows, weights, prior, eps = task
    least, eq = lrc.expected(rows, "optimal", weights, prior, eps=eps).mean, value(rows, "eq")
    for learner in WITH_COUNTER_EXAMPLES:
        assert lrc.expected(rows, learner, weights, prior, eps=eps).mean >= least
        assert lrc.worst_case(rows, learner, weights, prior).value >= eq


@pytest.mark.parametrize("n", [2, 3, 4])
def test_lemma_13(n):
    cls = lemma_13_class(n)
    cost = lrc.expected(cls, "majority")
    assert min(cost.eliminated(target)[0] for target in cls.concepts) == F(1, 4) + F(1, 2 * len(cls))


@pytest.mark.parametrize("learner", WITH_COUNTER_EXAMPLES)
def test_an_adversary_forces_every_concept_on_the_identity_matrix(learner):
    assert lrc.worst_case(np.eye(7, dtype=int), learner).value == 6
    assert lrc.run(np.eye(7, dtype=int), learner, teacher="worst").cost == 6


def test_long_runs_need_no_recursion():
    assert lrc.worst_case(families.thresholds(1100), lambda space: space.rows[0], target=1100).value == 1100


def test_delta_ends_a_run():
    assert lrc.pac_rounds(1, 1, 1) == 3
    rows, cap = families.singletons(2), lrc.pac_rounds(2, 1, 1, hears_any_example=True)
    assert cap == 1
    assert lrc.expected(rows, "pac", eps=1, delta=1).distribution() == {0: F(1, 2), 1: F(1, 2)}
    cost = lrc.expected(families.thresholds(4), "pac", eps=0.5, delta=0.9)
    assert max(cost.distribution()) == lrc.pac_rounds(5, 0.5, 0.9, True)
    assert sum(cost.distribution().values()) == 1
    assert 0 < cost.failure() < F(9, 10)


def test_the_tail_of_pac_is_known_only_as_far_as_it_was_followed():
    cost = lrc.expected(FIVE, "pac", rounds=4)
    assert sorted(cost.distribution()) == [0, 1, 2, 3]
    with pytest.raises(el.NotExact, match="rounds=5"):
        cost.tail(4)


def test_rounds_needed():
    cost = lrc.expected(families.singletons(5), "majority")
    assert [cost.rounds_needed(delta, "x = 0") for delta in (1, 0.5, 0.2, 0)] == [0, 1, 3, 4]


@pytest.mark.parametrize("learner", ["randomized", "optimal", "pac"])
@pytest.mark.parametrize("limit", [{"time_limit": 0}, {"time_limit": 0.05}, {"memory_limit": 2**20, "time_limit": 20}])
def test_a_limit_gives_proved_bounds(learner, limit, monkeypatch):
    monkeypatch.setattr(expectation, "LEAST_SECONDS", 0)
    cls = el.ConceptClass(families.random(40, 14).matrix)
    cost = lrc.expected(cls, learner, **limit)
    assert not cost.exact
    assert cost.lower <= {"optimal": 3, "randomized": 4.5, "pac": 8}[learner] and cost.upper >= 2.5
    with pytest.raises(el.NotExact, match="ran out"):
        _ = cost.mean


@pytest.mark.parametrize("learner", ["majority", "randomized", "pac"])
def test_the_bounds_hold_wherever_the_work_stops(learner, monkeypatch):
    cls, stopped = families.random(9, 5), 0
    mean = lrc.expected(cls, learner).mean
    for fractions in range(1, 150, 7):
        monkeypatch.setattr(chain, "BYTES_PER_FRACTION", 2**20 // fractions)
        cost = lrc.expected(cls, learner, memory_limit=2**20)
        assert cost.lower <= mean <= cost.upper
        stopped += cost.lower > 0 and not cost.exact
    assert stopped


def test_the_rounds_are_followed_on_demand_under_the_same_limits(monkeypatch):
    cost = pickle.loads(pickle.dumps(lrc.expected(families.singletons(5), time_limit=60)))
    assert (cost.value, cost.bounds) == (F(49, 40), "49/40")
    with monkeypatch.context() as slow:
        slow.setattr(Limits, "elapsed", 61)
        with pytest.raises(LimitReached, match="60 s"):
            cost.distribution()
    assert sum(k * chance for k, chance in cost.distribution().items()) == cost.mean == F(49, 40)


def test_the_time_limit_covers_tabulating():
    for compute in (lrc.expected, lrc.worst_case):
        result = compute(families.monomials(10), time_limit=0)
        assert (result.exact, result.lower, result.upper) == (False, 0, None)


def test_ctrl_c_keeps_the_bounds():
    def impatient(space):
        if len(space) < 5:
            raise KeyboardInterrupt
        return space.rows[0]

    for compute in (lrc.expected, lrc.worst_case):
        with pytest.raises(el.Interrupted) as stop:
            compute(families.singletons(5), impatient)
        assert 0 < stop.value.result.lower < stop.value.result.upper


def test_a_users_learners():
    assert lrc.expected(FIVE, lambda space: dict.fromkeys(space.rows, 0.1)).mean == lrc.expected(FIVE, "arbitrary").mean

    class Alternating(lrc.Learner):
        def propose(self, space):
            return space.rows[-1 if space.memory else 0]

        def remember(self, space, proposal, instance, left):
            return not space.memory

    run = lrc.run(families.singletons(5), Alternating, teacher="worst")
    assert [query.hypothesis for query, _ in run.rounds] == ["x = 0", "x = 4", "x = 1", "x = 3", "x = 2"]
    assert lrc.expected(families.singletons(5), Alternating).per_target == [0, F(3, 2), F(15, 8), F(7, 4), 1]


def test_weights_by_name_and_as_typed_decimals():
    cls = el.ConceptClass(FIVE, instances=list("abcde"))
    named = dict(zip("edcba", [0.5, 0.4, 0.3, 0.2, 0.1]))
    means = {lrc.expected(cls, "majority", w).mean for w in (named, pd.Series(named), np.arange(1, 6))}
    assert len(means) == 1


def test_results_pickle():
    results = lrc.expected(FIVE), lrc.worst_case(FIVE), lrc.run(FIVE)
    assert list(map(str, pickle.loads(pickle.dumps(results)))) == list(map(str, results))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 0, 1, 1, 1]}, "instance 1 is zero"),
        ({"weights": [1, 1, -1, 1, 1]}, "instance 2 is negative"),
        ({"weights": [1, 1, float("nan"), 1, 1]}, "finite"),
        ({"weights": 3}, "a list"),
        ({"prior": [1, 2]}, "length 5"),
        ({"prior": [0] * 5}, "zero for every"),
        ({"prior": [1, 1, 1, 1, -1]}, "concept 4 is negative"),
        ({"eps": 2}, "between 0 and 1"),
        ({"delta": 0.1}, "needs an eps"),
        ({"learner": "best"}, "unknown learner"),
        ({"learner": lambda space: 7}, "not one of the remaining"),
        ({"learner": lambda space: {0: -1}}, "negative"),
    ],
)
@pytest.mark.parametrize("function", [lrc.expected, lrc.simulate, lrc.run])
def test_bad_input(function, options, message):
    with pytest.raises(el.InputError, match=message):
        function(FIVE, **options)


def test_a_learner_that_draws_for_itself_has_no_exact_cost():
    generator = np.random.default_rng(0)
    with pytest.raises(el.InputError, match="dict of chances"):
        lrc.expected(FIVE, lambda space: generator.choice(space.rows))


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([(2, 1), (2, 0)], "contradicts itself"),
        ([(0, 1)], "no counter-example"),
        ([(0, 7)], "no concept"),
        ([3], "returns"),
    ],
)
def test_a_bad_teacher(examples, message):
    replies = iter(examples)
    with pytest.raises(el.InputError, match=message):
        lrc.run(FIVE, "majority", teacher=lambda space, proposal: next(replies))
