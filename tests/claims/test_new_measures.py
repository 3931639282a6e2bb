"""Measures that are registered after everything was imported, and that declare little."""

import json
from dataclasses import dataclass
from fractions import Fraction

import pytest
from typer.testing import CliRunner

import exactlearn as el
from exactlearn.cli import app
from exactlearn.measures import registry
from exactlearn.measures.games.cs_min import MinimumDistance
from exactlearn.measures.measure import Measure


@dataclass(frozen=True)
class Density(Measure):
    name = "density"
    summary = "concepts per instance"
    is_stored = True

    def narrow(self, subject, progress):
        value = Fraction(*subject.cls.shape)
        progress.report(value - Fraction(1, 7), value + Fraction(1, 7))
        progress.check()
        progress.report(value, value)


@dataclass(frozen=True)
class Reach(Measure):
    name = "reach"
    summary = "the farthest that the first instance is from one that some concept labels 1"
    needs_distance = is_stored = True
    respects = "permutations"

    def narrow(self, subject, progress):
        value = int((subject.distances.values[0] * subject.cls.matrix).max())
        progress.report(value, value)


@dataclass(frozen=True)
class Unpruned(MinimumDistance):
    name = "unpruned"
    reply_form = None
    reads_only_order = True


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    el.refute("vc <= mq", 1)
    for kind in (Density, Reach, Unpruned):
        monkeypatch.setitem(registry._forms, kind.name, [kind])


def output(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_the_help_lists_them():
    for command in ("solve", "table", "census"):
        assert "density" in output(command, "--help")
    games = output("play", "--help")
    assert "unpruned" in games and "density" not in games


def test_a_census_and_a_claim_are_exact():
    frame = el.census(3, "density", max_concepts=2)
    assert frame["density"].tolist() == [Fraction(1, 3)] * 8 + [Fraction(2, 3)] * 28
    assert json.loads(output("census", 3, "-m", "density", "--max-concepts", 1, "--json"))[0]["density"] == "1/3"
    assert el.refute("density * instances == concepts", 3).status == "unrefuted"
    assert "density = 1/3" in el.refute(lambda density: density > Fraction(1, 3), 3).detail


def test_a_census_takes_a_model_of_the_users():
    class Labels(el.QueryModel):
        def replies(self, concept, query):
            return [concept[query]]

    frame = el.census(2, [Labels, "mq"])
    assert len(frame) == 15 and frame["Labels"].tolist() == frame["mq"].tolist()


@pytest.mark.parametrize("form", ["text", "csv", "markdown", "latex", "json"])
def test_a_fraction_is_written_exactly(form):
    assert "7/6" in output("table", "thresholds:6", "-m", "density", "--format", form)


def test_a_fraction_is_stored_exactly(tmp_path):
    def cell(**options):
        return el.table("thresholds:6", "density", store=tmp_path / "cells.db", **options)["density"].item()

    assert cell(time_limit=0) == "43/42..55/42"
    assert cell() == cell(time_limit=0) == Fraction(7, 6)


@pytest.mark.parametrize("claim", ["reach <= 4", lambda reach: reach <= 4, lambda c: el.solve(c, "reach").value <= 4])
def test_a_measure_that_reads_the_distances_never_holds_for_every_distance(claim):
    verdict = el.refute(claim, 2)
    assert verdict.status == "unrefuted" and "{1, 2, 4}" in verdict.detail and "every distance" not in verdict.detail
    assert el.refute(claim, 2, gaps=[5]).witness.distance.tolist() == [[0, 5], [5, 0]]


def test_a_measure_that_reads_the_distances_takes_a_given_one():
    assert el.refute("reach <= 2", 3, distance="l2").status == "unrefuted"
    assert el.refute("reach <= 2", distance=[[0, 3], [1, 0]]).status == "refuted"


def test_distances_of_one_order_are_kept_apart(tmp_path):
    for gap in (1, 5):
        distance = [[0, gap], [1, 0]]
        assert el.table([[[0, 1]]], "reach", distance=distance, store=tmp_path / "cells.db")["reach"].item() == gap
    assert len(el.census(2, "reach", [[0, 5], [1, 0]])) == 15
    assert len(el.census(2, "cs_min", [[0, 5], [1, 0]])) == 11


@pytest.mark.parametrize("metric", [False, True])
@pytest.mark.parametrize("claim", ["{} >= sd", "{} == cs_prox", "{} <= cs_prox", "{} >= cs_dyn"])
def test_visiting_each_distance_agrees_with_pruning(claim, metric):
    pruned, visited = (el.refute(claim.format(name), 3, metric=metric) for name in ("cs_min", "unpruned"))
    assert visited.status == pruned.status
    assert pruned.witness is None or visited.witness.shape == pruned.witness.shape


def test_three_measures_on_the_distance():
    assert el.refute("unpruned == cs_min <= cs_prox", 3).status == "unrefuted"
