"""`explain`, in Python and as a command."""

import re

import numpy as np
import pytest
from typer.testing import CliRunner

import exactlearn as el
from exactlearn.cli import app
from measures.test_conformance import binary_classes, by_definition
from registered import EXAMPLES


@pytest.mark.parametrize("m", [3, 4, 5, 6])
def test_decision_lists_have_a_packing_in_a_shuffled_bare_matrix(m):
    cls, random = el.families.decision_lists(m, 2), np.random.default_rng(m)
    order = random.permutation(2**m)
    points = cls.coordinates[order]
    found = el.explain(random.permutation(cls.matrix)[:, order], "cs_min", (points[:, None] != points).sum(axis=2))
    assert (len(found.subclass), found.subclass.is_smallest) == (2 ** (m - 1) + 1, True)
    assert "rules out at most one" in found.argument[0]
    assert len(found.argument) <= 3
    assert re.findall(r"c\d+ +([01]+)\n", str(found)) == ["".join(map(str, row)) for row in found.subclass.matrix]


@pytest.mark.parametrize("m", [2, 3, 4, 5])
def test_slack_is_forced_by_a_conjunction_and_its_deletions(m):
    hard = el.explain(el.families.monotone_monomials(m), "cs_min(slack=1)").subclass
    assert sorted(name.count("v") for name in hard.concepts) == [m - 1] * m + [m]


@pytest.mark.parametrize("name", [name for name in EXAMPLES if el.measure_of(name).is_monotone])
def test_every_measure_has_an_argument_whose_claims_hold(name):
    random = np.random.default_rng(3)
    gaps = random.integers(1, 4, (4, 4)) * (1 - np.eye(4, dtype=int))
    found = el.explain(binary_classes(random, 7, 4)[0], name, gaps)
    assert found.argument
    for tags, cost in re.findall(r"\(\d+\) ((?:c\d+, )+c\d+) need (\d+)", str(found)):
        rows = [int(tag[1:]) - 1 for tag in tags.split(", ")]
        assert by_definition(found.subclass.matrix[rows], name, gaps) >= int(cost)


def test_numbers_are_never_shown_bare():
    with pytest.warns(UserWarning, match="merged"):
        assert "c1  00\n  c2  01\n" in str(el.explain(["00", "00", "01"], "mq"))
    assert "c1  7: 00\n" in str(el.explain(el.ConceptClass(["00", "01"], concepts=[7, 9]), "mq"))


def test_the_command_saves_and_draws(tmp_path):
    saved, drawn = tmp_path / "hard.json", tmp_path / "hard.svg"
    options = ["--distance", "discrete", "--save", str(saved), "--draw", str(drawn)]
    run = CliRunner().invoke(app, ["explain", "monotone_monomials:3", "cs_min", *options])
    assert run.exit_code == 0
    assert el.solve(el.read(saved), "cs_min").value == 3  # Under the family's own distance it is 1.
    assert "<svg" in drawn.read_text()
    refused = CliRunner().invoke(app, ["explain", "monomials:2", "eq"])
    assert (refused.exit_code, "fewer concepts to propose" in refused.stderr) == (2, True)
