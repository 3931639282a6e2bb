import pickle
import random
from fractions import Fraction as F

import pytest

import exactlearn as el
from brute_force_lrc import Model
from exactlearn import families, lrc
from exactlearn.learners.counterexamples import chain, intervals
from exactlearn_solvers.runtime.limits import LimitReached, Limits

SYMMETRIC = [families.monomials(2), families.power_set(3), families.singletons(6), families.thresholds(7)]


def task(seed):
    draw = random.Random(seed)
    width, labels = draw.randint(2, 4), draw.choice([2, 2, 3])
    rows = list(dict.fromkeys(tuple(draw.choices(range(labels), k=width)) for _ in range(draw.randint(1, 7))))
    weights = draw.choice([None, draw.choices([1, 1, 2, 3, F(1, 3), 10**30 + 1], k=width)])
    prior = draw.choice([None, [*draw.choices(range(4), k=len(rows) - 1), 1]])
    return rows, weights, prior, draw.choice([0, 0, F(1, 3), F(1, 2), 1])


def by_brute_force(rows, learner, weights, prior, eps):
    model = Model(rows, learner, weights, prior, eps)
    if learner == "pac":
        costs = [model.pac_cost(target, list(model.rows)) for target in model.rows]
    else:
        costs = [sum(k * chance for k, chance in model.distribution(target).items()) for target in model.rows]
    return costs, sum(model.prior[row] * cost for row, cost in zip(model.rows, costs))


def assert_holds(found, costs, mean):
    assert found.lower <= mean <= found.upper
    assert all(bounds.lower <= cost <= bounds.upper for bounds, cost in zip(found.target_bounds, costs, strict=True))
    assert found.worst_bounds.lower <= max(costs) <= found.worst_bounds.upper


@pytest.fixture
def hurried(monkeypatch):
    """Look at the limits every few steps, and use symmetry from the start."""
    monkeypatch.setattr(intervals, "SLICE", 200)
    monkeypatch.setattr(intervals, "HEAD_START", 0)


@pytest.mark.parametrize("learner", lrc.LEARNERS)
def test_the_intervals_hold_the_brute_force_at_every_tolerance(learner, hurried):
    for seed in range(30):
        rows, weights, prior, eps = task(seed)
        costs, mean = by_brute_force(rows, learner, weights, prior, eps)
        for tolerance in (2, F(1, 10), F(1, 10**9), F(1, 10**20)):
            found = lrc.expected(rows, learner, weights, prior, eps=eps, tolerance=tolerance)
            assert_holds(found, costs, mean)
            assert found.upper - found.lower <= tolerance and not found.stopped
        one = lrc.expected(rows, learner, weights, prior, eps=eps, target=seed % len(rows), tolerance=1e-6)
        assert one.lower <= costs[seed % len(rows)] <= one.upper <= one.lower + F(1, 10**6)


@pytest.mark.parametrize("learner", lrc.LEARNERS)
def test_only_symmetries_of_the_weights_and_the_prior_merge_positions(learner, hurried):
    for cls in SYMMETRIC:
        count, width = cls.shape
        for weights, prior, eps in [
            (None, None, 0),
            ([3] + [1] * (width - 1), None, 0),
            (None, [0, 0, 0, 5] + [1] * (count - 4), 0),
            (None, None, F(3, 10)),
        ]:
            exact = lrc.expected(cls, learner, weights, prior, eps=eps)
            found = lrc.expected(cls, learner, weights, prior, eps=eps, tolerance=1e-9)
            assert_holds(found, exact.per_target, exact.mean)
            assert not found.exact


@pytest.mark.parametrize("learner", ["majority", "max_min", "arbitrary"])
def test_sets_of_several_words(learner, hurried):
    cls = families.thresholds(66) if learner != "arbitrary" else families.power_set(7)
    found = lrc.expected(cls, learner, tolerance=1e-6)
    if learner == "arbitrary":  # With k labels open, the proposal is right with chance 2^-k, or else one is settled.
        mean = 0
        for k in range(1, 8):
            mean = (1 - F(1, 2**k)) * (1 + mean)
        assert_holds(found, [mean] * 128, mean)
    else:
        exact = lrc.expected(cls, learner)
        assert_holds(found, exact.per_target, exact.mean)


@pytest.mark.parametrize("learner", lrc.LEARNERS)
@pytest.mark.parametrize("closing", [0, 10**6])
def test_the_intervals_hold_wherever_the_time_runs_out(learner, closing, hurried, monkeypatch):
    monkeypatch.setattr(intervals, "CLOSING_STEPS", closing)
    for seed in range(4):
        rows, weights, prior, eps = task(seed + 100)
        costs, mean = by_brute_force(rows, learner, weights, prior, eps)
        for allowed in range(1, 60, 2):
            looks = iter(range(allowed))

            def check(*_, looks=looks):
                if next(looks, None) is None:
                    raise LimitReached("the time ran out")

            with monkeypatch.context() as clock:
                clock.setattr(Limits, "check", check)
                found = lrc.expected(rows, learner, weights, prior, eps=eps, tolerance=1e-9)
            if found.upper is not None:
                assert_holds(found, costs, mean)
            if not found.stopped:
                break


@pytest.mark.parametrize("learner", ["majority", "randomized", "optimal"])
def test_a_full_table_keeps_the_bounds(learner, hurried, monkeypatch):
    cls, grown = families.random(11, 5), intervals.grown
    exact, widths = lrc.expected(cls, learner), set()
    for memory in (0, 300, 600, 1000, 3000):
        monkeypatch.setattr(intervals, "grown", lambda table, record, _, room=memory: grown(table, record, room))
        found = lrc.expected(cls, learner, tolerance=1e-9)
        assert_holds(found, exact.per_target, exact.mean)
        widths |= {found.upper - found.lower} if "memory" in found.stopped else set()
    assert len(widths) > 1


def test_an_exact_sum_that_a_limit_stops_gets_compiled_bounds(monkeypatch):
    cls = families.monomials(3)
    close = lrc.expected(cls, "optimal", tolerance=1e-9)
    by_memory = lrc.expected(cls, "optimal", memory_limit=2**20)
    monkeypatch.setattr("exactlearn.learners.counterexamples.expectation.EXACT_SHARE", 0)
    monkeypatch.setattr(chain.Chain, "_flows", lambda self, *_: [self._check(), self._check(10**12)])
    by_time = lrc.expected(cls, "optimal", time_limit=600)
    for found in (by_memory, by_time):
        assert found.stopped and 2 < found.lower <= close.upper and close.lower <= found.upper


def test_a_result_with_a_tolerance_is_marked_as_bounds():
    found = pickle.loads(pickle.dumps(lrc.expected(families.singletons(5), tolerance="1/1000000")))
    assert str(found) == "majority on singletons:5: the mean is proved to be in 1.224999999..1.225000001"
    assert type(found.lower) is type(found.target_bounds[0].upper) is F
    for name in ("mean", "value", "worst", "per_target"):
        with pytest.raises(el.NotExact):
            getattr(found, name)
    assert pickle.loads(pickle.dumps(lrc.expected(families.singletons(5), "optimal", time_limit=60))).exact


def test_what_the_kernel_cannot_bound_is_exact():
    cls = families.singletons(5)
    assert lrc.expected(cls, lambda space: space.rows[0], tolerance=1).exact
    assert lrc.expected(cls, "pac", eps=1, delta=0.9, tolerance=1).exact
    assert lrc.expected(cls, tolerance=0, target="x = 0").mean == F(15, 8)


@pytest.mark.parametrize("tolerance", [-1, "close", float("nan")])
def test_a_bad_tolerance(tolerance):
    with pytest.raises(el.InputError, match="tolerance"):
        lrc.expected(families.singletons(3), tolerance=tolerance)
