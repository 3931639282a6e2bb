import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import exactlearn as el
from exactlearn import families, lrc
from exactlearn.learners.counterexamples.kernel import KINDS
from exactlearn.learners.estimates import Estimate
from exactlearn_solvers.runtime.limits import LimitReached

HUGE = 10**25
TASKS = {
    "uniform": (families.random(8, 5, 1), {}),
    "labels, weights, prior": (
        families.random(7, 4, 2, 0.7, 5),
        {"weights": [1, 5, 2, 0.5], "prior": [3, 0, 1, 1, 7, 2, 0]},
    ),
    "several words": (families.random(6, 600, 3, 0.02), {"eps": 0.04}),
    "several weighted words": (families.random(5, 130, 4, 0.1, 3), {"weights": range(1, 131), "eps": 0.2}),
    # As floats these weights are equal, and some errors equal ε.
    "ties that floats cannot break": (
        families.random(8, 4, 5),
        {"weights": [HUGE + 1, HUGE + 3, HUGE, HUGE - 4], "eps": Fraction(1, 2)},
    ),
    "delta": (families.thresholds(4), {"eps": 0.5, "delta": 0.9}),
}


def assert_follows(costs, exact):
    for cost in range(4):
        chance = float(exact.tail(cost))
        assert abs(np.mean(costs > cost) - chance) <= 4.5 * math.sqrt(chance * (1 - chance) / len(costs))
    assert abs(costs.mean() - float(exact.mean)) <= 4.5 * costs.std() / math.sqrt(len(costs))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("learner", lrc.LEARNERS)
def test_within_sampling_error_of_the_exact_cost(learner, task):
    cls, options = TASKS[task]
    runs = 600 if learner == "optimal" else 4000 if "floats" in task else 30_000
    assert_follows(lrc.simulate(cls, learner, runs, **options), lrc.expected(cls, learner, rounds=4, **options))


@pytest.mark.parametrize("learner", ["majority", "anti_majority", "max_min"])
@pytest.mark.parametrize("labels", [2, 3])
def test_the_compiled_first_proposal_is_the_exact_one(learner, labels):
    # More rows than a byte counts. The target costs nothing only if it is proposed first.
    cls = families.random(300, 70, 6, 0.4, labels)
    for weights in (None, np.random.default_rng(0).random(70)) if learner != "max_min" else (None,):
        first = lrc.run(cls, learner, weights, eps=1).answer
        assert not lrc.simulate(cls, learner, 3, weights=weights, prior=np.arange(300) == first).any()


def test_learners_that_run_in_python():
    cls, weights = families.random(6, 4), [1, 2, 3, 10**120]
    assert_follows(lrc.simulate(cls, "pac", 800, eps=0.5, weights=weights), lrc.expected(cls, "pac", weights, eps=0.5))
    first = lambda space: space.rows[0]  # noqa: E731
    assert_follows(lrc.simulate(cls, first, 800), lrc.expected(cls, first))


@pytest.mark.parametrize("learner", KINDS)
def test_counts_depend_on_the_seed_alone(learner):
    cls = families.grouped(3, 70)
    one = lrc.simulate(cls, learner, 200, seed=5, threads=1)
    assert (one == lrc.simulate(cls, learner, 200, seed=5, threads=7)).all()
    assert (one[:50] == lrc.simulate(cls, learner, 50, seed=5)).all()
    assert (one != lrc.simulate(cls, learner, 200, seed=6)).any()


def test_one_concept_and_no_runs():
    assert lrc.simulate([[0, 0]], "randomized", 3).tolist() == [0, 0, 0]
    assert lrc.simulate([[0], [1]], runs=0).tolist() == []


def test_the_time_limit_stops_a_run_that_would_not_end():
    with pytest.raises(LimitReached):
        lrc.simulate(families.thresholds(200), "anti_majority", 10**8, time_limit=0.1)


def test_majority_needs_about_a_quarter_of_its_bound():
    assert 8 < lrc.simulate(families.grouped(200, 500), "majority", 500).mean() < 9


def test_grouped_has_the_papers_structure():
    cls = families.grouped(40, 500, 3)
    groups = cls.matrix.reshape(40, 100, 500)
    flips = (groups != groups[:, :1]).mean(axis=(0, 2))
    assert flips[1:11].mean() == pytest.approx(0.0114, abs=0.001)
    assert flips[-10:].mean() == pytest.approx(0.0386, abs=0.002)
    assert (groups[1:, 0] != groups[:-1, 0]).mean() == pytest.approx(1 / 3, abs=0.03)
    assert (pickle.loads(pickle.dumps(families.grouped(40, 500, 3))).matrix == cls.matrix).all()


@pytest.mark.parametrize("instances", [1, 8, 100])
def test_grouped_rows_are_distinct(instances):
    cls = families.grouped(3, instances)
    assert len(np.unique(cls.matrix, axis=0)) == len(cls) <= 300
    assert (len(cls) == 300) == (instances == 100)


def test_grouped_refuses_a_hopeless_size():
    with pytest.raises(el.TooLarge):
        families.grouped(10**9, 500).tabulate()


@pytest.mark.parametrize(("count", "quantile"), [(2, 12.706), (10, 2.262), (100, 1.984), (10**5, 1.960)])
def test_intervals_use_students_quantiles(count, quantile):
    sample = np.arange(count)
    estimate = Estimate.of(sample)
    assert (estimate.high - estimate.mean) / sample.std(ddof=1) * count**0.5 == pytest.approx(quantile, abs=1e-3)
