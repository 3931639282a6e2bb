"""Every registered measure, by every route: `solve`, the batch loop, the brute force and the checker."""

from dataclasses import dataclass
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import brute_force_dimensions as brute
import exactlearn as el
from exactlearn.cli import app
from exactlearn.engines.batch import values_of
from exactlearn.matrices.distances import Distance
from exactlearn.measures import registry
from exactlearn.measures.batch import Batch
from exactlearn.measures.dimension import Dimension
from exactlearn.measures.expressions import measure_of
from exactlearn_solvers.runtime.limits import Limits
from registered import EXAMPLES

CLASSES = 6


def by_definition(matrix, name, gaps):
    """A brute force's module lists the expressions that it computes in `EXAMPLES`."""
    for file in Path(brute.__file__).parent.glob("brute_force_*.py"):
        if function := getattr(import_module(file.stem), "EXAMPLES", {}).get(name):
            return function(matrix, gaps)
    return brute.value(matrix, name, gaps)


def binary_classes(random, concepts, instances):
    rows = np.array([random.choice(2**instances, concepts, replace=False) for _ in range(CLASSES)])
    return (rows[..., None] >> np.arange(instances) & 1).astype(np.uint8)


@pytest.mark.parametrize(("concepts", "instances"), [(1, 2), (2, 1), (5, 3), (7, 4), (9, 4)])
@pytest.mark.parametrize("name", EXAMPLES)
def test_all_routes_agree(name, concepts, instances):
    random, measure = np.random.default_rng([concepts, instances]), measure_of(name)
    matrices = binary_classes(random, concepts, instances)
    gaps = random.integers(0, 4, (instances, instances)) * (1 - np.eye(instances, dtype=int))
    due = [by_definition(matrix, name, gaps) for matrix in matrices]

    results = [el.solve(matrix, name, gaps) for matrix in matrices]
    assert [result.value for result in results] == due
    assert values_of(measure, Batch(matrices, Limits()), Distance("matrix", gaps)).tolist() == due
    for result in results:
        assert (result.strategy is None) != (result.witness is None)
        if measure.has_certificate:
            certificate = result.certificate()
            assert el.check(certificate).status == "proved"
            assert Fraction(certificate.document["value"]) == result.value
        else:
            with pytest.raises(el.InputError, match="checker"):
                result.certificate()


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_declared_symmetry_keeps_the_value(name):
    random, respects = np.random.default_rng(0), measure_of(name).respects
    for matrix in binary_classes(random, 7, 4):
        gaps = random.integers(0, 4, (4, 4))
        order = np.arange(4) if respects == "none" else random.permutation(4)
        flips = random.integers(0, 2, 4) if respects == "flips" else 0
        image = random.permutation(matrix)[:, order] ^ flips
        assert el.solve(image, name, gaps[np.ix_(order, order)]).value == el.solve(matrix, name, gaps).value


@dataclass(frozen=True)
class Varying(Dimension):
    name = "varying"
    summary = "the number of instances on which the concepts disagree"

    def search(self, table, progress):
        codes = table.cls.codes
        count = int((codes != codes[0]).any(axis=0).sum())
        progress.report(count, count)


def test_a_new_measure_is_known_everywhere_and_inherits_nothing(monkeypatch, tmp_path):
    monkeypatch.setitem(registry._forms, Varying.name, [Varying])
    assert el.solve(["000", "011"], "varying").value == 2
    assert el.table("thresholds:3", "varying,mq", store=tmp_path / "store.db").to_numpy().tolist() == [[3, 2]]
    census = el.census(2, ["varying"])
    assert len(census) == 15  # It declares no symmetry.
    assert census["varying"].value_counts().to_dict() == {0: 4, 1: 4, 2: 7}
    assert el.refute("mq <= varying", max_instances=2).status == "unrefuted"
    assert el.refute("varying <= mq", max_instances=2).status == "refuted"
    assert "varying" in CliRunner().invoke(app, ["solve", "--help"]).stdout
    with pytest.raises(el.InputError, match="checker"):
        el.solve(["0", "1"], "varying").certificate()
