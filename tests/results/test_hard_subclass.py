"""Hard subclasses, against the brute force."""

from itertools import combinations

import numpy as np
import pytest

import exactlearn as el
from measures.test_conformance import binary_classes, by_definition
from registered import EXAMPLES

MONOTONE = [name for name in EXAMPLES if el.measure_of(name).is_monotone]


@pytest.mark.parametrize("name", MONOTONE)
def test_it_has_the_value_and_no_smaller_subclass_has(name):
    random = np.random.default_rng(15)
    instances = 3 if name.startswith(("best", "compression")) else 4
    for matrix in binary_classes(random, 6, instances)[:3]:
        gaps = random.integers(0, 4, (instances, instances)) * (1 - np.eye(instances, dtype=int))
        value = by_definition(matrix, name, gaps)
        hard = el.solve(matrix, name, gaps).hard_subclass(time_limit=60)
        assert hard.matrix.tolist() == matrix[list(hard.concepts)].tolist()
        assert by_definition(hard.matrix, name, gaps) == el.solve(hard, name).value == value
        assert hard.is_smallest
        for rows in combinations(range(len(matrix)), len(hard) - 1):
            assert not rows or by_definition(matrix[list(rows)], name, gaps) < value


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - set(MONOTONE)))
def test_the_others_are_refused_with_their_reason(name):
    with pytest.raises(el.InputError, match="may rise") as refusal:
        el.solve(el.families.thresholds(3), name).hard_subclass()
    assert "does not declare" not in str(refusal.value)
