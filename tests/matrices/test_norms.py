"""Named distances on coordinates, against fractions."""

import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

import exactlearn as el
from exactlearn.matrices.distances import measured
from exactlearn_solvers.runtime.limits import LimitReached, Limits

DEFINITIONS = {
    "hamming": lambda gaps: sum(gap != 0 for gap in gaps),
    "l1": sum,
    "l2": lambda gaps: sum(gap * gap for gap in gaps),
    "linf": max,
}
NUMBERS = {
    "tenths": lambda rng: rng.randint(-9, 9) / 10,
    "floats": lambda rng: rng.gauss(0, 1),
    "near ties": lambda rng: rng.randint(-4, 4) * 0.1 + rng.choice([0, 0, 1e-17, 1.2345e-30]),
    "ties in the last digits": lambda rng: rng.randint(0, 99) + Fraction(rng.randint(0, 999), 10**16),
    "thirds": lambda rng: Fraction(rng.randint(-5, 5), 3) + Fraction(rng.randint(0, 1), 7**30),
    "at the edges of limbs": lambda rng: (
        rng.choice([-1, 0, 1]) * 2 ** rng.choice([25, 50, 62, 75]) + rng.randint(-1, 1)
    ),
    "full limbs": lambda rng: rng.choice([0, 2**100 - 1, 2**100 - 2]),
    "far apart": lambda rng: rng.choice([1e-300, 1.0, 1e300]) * rng.randint(-2, 2),
}


@pytest.mark.parametrize("kind", NUMBERS)
@pytest.mark.parametrize("norm", DEFINITIONS)
def test_ranks_and_values_are_exact(norm, kind):
    rng = random.Random(f"{norm} {kind}")
    for count, axes in [(1, 1), (14, 1), (14, 2), (10, 3), (4, 130)]:
        points = [[NUMBERS[kind](rng) for _ in range(axes)] for _ in range(count)]
        exact = [[Fraction(str(value)) for value in point] for point in points]
        values = [[DEFINITIONS[norm]([abs(a - b) for a, b in zip(x, y)]) for y in exact] for x in exact]

        distance = measured(el.ConceptClass([[0] * count], coordinates=points), norm)

        assert distance.ranks.tolist() == [[sorted(set(row)).index(value) for value in row] for row in values]
        assert pickle.loads(pickle.dumps(distance)).values.tolist() == values
        if norm != "l2":
            assert distance.radii(0) == sorted(set(values[0]))


def test_scaling_changes_no_rank_across_batches():
    whole = np.random.default_rng(0).integers(0, 30, (200, 2))
    for norm in DEFINITIONS:
        scaled = (whole, whole / 10, whole.astype(object) * 3**50)
        first, *others = (measured(el.ConceptClass([[0] * 200], coordinates=c), norm).ranks for c in scaled)
        assert all(np.array_equal(first, ranks) for ranks in others)


def test_a_proof_needs_no_table_of_fractions():
    cls = el.ConceptClass(np.tri(5, 4, -1, dtype=int), coordinates=np.linspace(0, 1, 4))
    result = el.solve(cls, "cs_min", "l2")
    assert el.check(result.certificate()).status == "proved"
    assert "values" not in vars(result.problem.distances)


def test_the_time_limit_holds():
    cls = el.ConceptClass([[0] * 4000], coordinates=np.random.default_rng(0).random(4000))
    with pytest.raises(LimitReached):
        measured(cls, "l2", Limits(0))
