"""The rules of format 2 prove the true value, and nothing false."""

import random
from fractions import Fraction

import pytest
from pysat.solvers import Glucose4

import exactlearn as el
from certificates import fuzzing
from certificates.forging import is_true
from exactlearn.certificates import checker


@pytest.mark.parametrize("measure", fuzzing.MEASURES)
def test_a_changed_certificate_is_rejected_or_still_true(measure):
    rng, verdicts = random.Random(measure), []
    for _ in range(2 if measure.startswith("best") else 6):
        result = fuzzing.random_result(rng, measure)
        documents = [fuzzing.certificate_of(result)]
        if measure in fuzzing.BY_FORMULA and result.value > 1:
            documents.append(fuzzing.by_formula(result))
        for document in documents:
            assert el.check(document)
            assert Fraction(document["value"]) == fuzzing.true_value(document)
            for changed in (fuzzing.mutated(rng, document) for _ in range(12)):
                verdicts.append(el.check(changed).status)
                assert verdicts[-1] == "refuted" or is_true(changed), changed
    assert verdicts.count("refuted") > 8


@pytest.mark.parametrize("measure", fuzzing.BY_FORMULA)
def test_a_formula_has_a_model_just_if_the_size_is_enough(measure):
    rng = random.Random(measure)
    for _ in range(15):
        result = fuzzing.random_result(rng, measure)
        for size in result.value - 1, result.value:
            task, given = fuzzing.formula_task(result, size + 1)
            with Glucose4(bootstrap_with=task.claim.formula(given, checker.Variables())) as solver:
                assert solver.solve() == (size == result.value)


def test_propagation_finds_what_unit_clauses_force():
    def conflicts(clauses, true):
        for clause in clauses:
            left = {literal for literal in clause if -literal not in true}
            if len(left) <= 1 and not left & true:
                return not left or conflicts(clauses, true | left)
        return any(-literal in true for literal in true)

    rng, literals = random.Random(0), [*range(-7, 0), *range(1, 8)]
    for _ in range(200):
        known, clauses = checker.Propagation(checker.Meter(0)), []
        for _ in range(25):
            clauses.append(rng.choices(literals, k=rng.choice([1, *[2, 3, 3, 4] * 6])))
            known.add(clauses[-1])
            clause = [rng.choice([-1, 1]) * variable for variable in rng.sample(range(1, 8), rng.randint(0, 3))]
            assert known.implies(clause) == conflicts(clauses, {-literal for literal in clause})
