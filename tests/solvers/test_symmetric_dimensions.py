"""The dimensions turn to symmetry only when they are slow. Here they do so at once."""

import numpy as np
import pytest

import brute_force_dimensions
import exactlearn as el
from exactlearn import families
from exactlearn.certificates import exhausting
from exactlearn.certificates import teaching as teaching_proofs
from exactlearn.measures import dimension, hereditary, teaching
from exactlearn.measures.dimensions import star
from exactlearn_solvers.dimensions import orbital
from exactlearn_solvers.mistakes import labellings
from generators import ROUNDS, symmetric_class


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(dimension, "SYMMETRY_COST", 0)
    monkeypatch.setattr(teaching, "LEAST_MEAN_ORBIT", 1)
    monkeypatch.setattr(orbital, "PATIENCE", -(2**20))
    monkeypatch.setattr(labellings, "SYMMETRY_COST", 0)
    monkeypatch.setattr(star, "MAX_SIZES", 0)
    monkeypatch.setattr(teaching_proofs, "PATIENCE", 0)
    monkeypatch.setattr(teaching_proofs, "WITHOUT_SYMMETRY", 0)
    for name, value in {"FEW_SETS": 0, "WITHOUT_SYMMETRY": 0, "LEAST_SAVING": 1, "FEWEST_MISSING": 0}.items():
        monkeypatch.setattr(exhausting, name, value)


def matrix_of(seed, measure):
    """The brute forces of `td` and `rtd` can afford more instances."""
    length, twins = (10, None) if measure in ("td", "rtd") else (8, 3)
    matrix, _ = symmetric_class(seed)
    if seed % 4 == 0:  # A linear code, whose stabilisers are large.
        generator = np.random.default_rng(seed).integers(0, 2, (4, length))
        matrix = np.unique(families.power_set(4).matrix @ generator % 2, axis=0)
    if seed % 5 == 0:
        matrix = np.hstack([matrix, (matrix[:, :twins] + seed % 2) % (matrix.max() + 1)])
    return np.unique(matrix % 2, axis=0) if measure == "vc" else matrix


def certified(measure):
    """Solve each class as the brute force does, and yield its certificate's document."""
    for seed in range(ROUNDS):
        matrix = matrix_of(seed, measure)
        if measure == "xtd" and (matrix.max() + 1) ** matrix.shape[1] > 2**10:  # Too many labellings to try.
            continue
        result = el.solve(matrix, measure)
        assert result.value == brute_force_dimensions.value(list(map(tuple, matrix.tolist())), measure), seed
        certificate = result.certificate()
        assert certificate.text().startswith("proved"), seed
        yield certificate.document


@pytest.mark.parametrize("measure", ["td", "rtd", "xtd"])
def test_teaching_by_orbits(measure):
    assert sum(any(document.get("lower_proof", {}).get("cases", [])) for document in certified(measure)) > 0


@pytest.mark.parametrize("patience", [0, 60])
@pytest.mark.parametrize("measure", ["vc", "star"])
def test_largest_sets_by_orbits(monkeypatch, measure, patience):
    monkeypatch.setattr(hereditary, "PATIENCE", patience)
    documents = [document for document in certified(measure) if "groups" in document.get("upper_proof", {})]
    assert documents
    for document in documents:
        smaller = {key: value for key, value in document.items() if key != "lower_proof"}
        assert el.check(smaller | {"value": None, "lower": 0, "upper": document["upper"] - 1}).status == "refuted"


def test_littlestone_by_proposals():
    assert max(document["value"] for document in certified("littlestone")) >= 3


@pytest.mark.parametrize(("measure", "value"), [("vc", 7), ("star", 7), ("xtd", 7)])
def test_a_basis_is_found_among_the_parities(measure, value):
    assert el.solve(families.parities(7), measure).value == value
