import json
import math
from fractions import Fraction

import pandas as pd
import pytest
from typer.testing import CliRunner

import exactlearn as el
from exactlearn import families
from exactlearn.claims import bhatia
from exactlearn.claims.statements import CATALOGUE
from exactlearn.cli import app
from exactlearn.learners import comparison
from exactlearn_solvers.runtime.limits import Limits


def command(line):
    return CliRunner().invoke(app, line.split())


def test_no_learner_in_a_report_beats_its_optimum():
    report = el.compare(families.monomials(2), time_limit=None)
    assert {entry.kind for entry in report.entries} == {"exact", "lower bound", "upper bound"}
    assert [report[model, "optimum"].cost for model in ("mq", "cs_min", "cs_prox", "eq", "sd")] == [4, 2, 2, 3, 2]
    assert report["lrc", "log₂|H|"].cost == math.log2(9)
    for entry in report.entries:
        if entry.kind == "exact" and entry.name != "pac":
            assert entry.cost >= report[entry.model, "optimal" if entry.model == "lrc" else "optimum"].cost


def test_a_simulated_cost_is_marked(monkeypatch):
    monkeypatch.setattr(comparison, "MAX_EXACT", 4)
    report = el.compare(["10010", "00100", "10001", "01111", "11110"], time_limit=None)
    assert "no distance" in report.title
    assert report["lrc", "majority"].kind == "simulated"
    assert report["lrc", "majority"].cost == pytest.approx(79 / 60, abs=0.08)
    assert report["lrc", "majority"].bounds == "0.."  # A sample proves nothing.
    assert report["lrc", "optimal"].cost == Fraction(52, 45)


def test_a_proved_interval_replaces_a_simulation():
    report = el.compare(["10010", "00100", "10001", "01111", "11110"], tolerance=0.01, time_limit=None)
    for name, mean in ("majority", Fraction(79, 60)), ("optimal", Fraction(52, 45)):
        entry = report["lrc", name]
        assert entry.kind == "bounded" and entry.lower <= mean <= entry.upper <= entry.lower + Fraction(1, 100)
        assert entry.cost == pytest.approx(mean, abs=0.005) and entry.cells()[-1] == "bounded: proved"


def test_a_simulation_stands_where_the_bounds_stay_wide(monkeypatch):
    def wide(cls, name, **_):
        return el.lrc.Expectation(1, 3, learner=name, cls=cls, stopped="the time ran out")

    monkeypatch.setattr(comparison, "expected", wide)
    report = el.compare(families.singletons(4), time_limit=None)
    assert (report["lrc", "majority"].kind, report["lrc", "majority"].bounds) == ("simulated", "1..3")
    assert report["lrc", "optimal"].kind == "stopped"


def test_the_mean_optima_take_the_prior():
    report = el.compare(["100", "010", "001"], prior=[1, 6, 1], time_limit=None)
    assert report["mean(mq)", "optimum"].cost == Fraction(6 + 2 + 2, 8)
    assert [entry.model for entry in report.entries if "mean" in entry.model] == ["mean(mq)"]
    assert "mean(" not in str(el.compare(families.singletons(3), prior=[0, 1, 1], time_limit=None))


def test_the_tolerance_option():
    (row,) = json.loads(command("simulate singletons:5 randomized --tolerance 1e-6 --json").stdout)
    assert Fraction(row["lower"]) < Fraction(49, 40) < Fraction(row["upper"]) < Fraction(row["lower"]) + 1e-6
    assert command("simulate monomials:3 --tolerance 1e-6 --time-limit 0").exit_code == 3
    assert "bounded" in command("compare singletons:4 --tolerance 0.1").stdout


def test_a_report_has_the_games_of_the_papers():
    report = el.compare(families.singletons(3), time_limit=None)
    assert {entry.model for entry in report.entries if entry.name == "optimum"} == {
        "mq",
        "eq",
        "sd",
        "cs_min",
        "cs_prox",
        "cs_dyn",
        *comparison.MEANS,
    }


def test_compare_command():
    entries = json.loads(command("compare singletons:5 --json").stdout)
    assert [e["fraction"] for e in entries if (e["model"], e["learner"]) == ("lrc", "majority")] == ["49/40"]
    stopped = command("compare monomials:3 --time-limit 0")
    assert stopped.exit_code == 3
    assert "exact" not in stopped.stdout


def test_learn_command():
    assert command("learn singletons:4 --teacher worst").stdout.endswith("at a cost of 3\n")
    assert "answer x < 2," in command("learn thresholds:4 greedy --model cs_prox --target 1100").stdout
    assert "answer x < 3," in command("learn thresholds:4 randomized --target 3 --weights 1,2,1/2,1").stdout


def test_simulate_one_class():
    (row,) = json.loads(command("simulate singletons:5 randomized --runs 5000 --json").stdout)
    assert row["low"] - 0.02 < 49 / 40 < row["high"] + 0.02


def test_simulate_writes_the_figures(tmp_path):
    assert command(f"simulate --matrices 2 --runs 10 --out {tmp_path}").exit_code == 0
    points = {number: pd.read_csv(tmp_path / f"figure{number}.csv") for number in (5, 6, 7)}
    for number, frame in points.items():
        assert (tmp_path / f"figure{number}.png").read_bytes().startswith(b"\x89PNG")
        assert ((frame["low"] <= frame["mean"]) & (frame["mean"] <= frame["high"])).all()
    five, seven = (points[number].groupby("learner")["mean"].mean() for number in (5, 7))
    six = points[6].groupby(["eps", "learner"])["mean"].mean()
    assert five["majority"] < five["anti_majority"]
    assert six[0, "pac"] > six[0, "anti_majority"] > six[0.2, "anti_majority"]
    assert seven["majority"] == pytest.approx(seven["max_min"], rel=0.1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn singletons:3 --weights 1,0,1", "positive"),
        ("learn singletons:3 --prior 1,1", "length 3"),
        ("learn singletons:3 --prior missing.txt", "no file"),
        ("learn singletons:3 --target 9", "not a concept"),
        ("learn singletons:3 poster", "the poster has learners for"),
        ("learn singletons:3 greedy --eps 0.1", "does not apply"),
        ("learn singletons:3 pac --teacher worst", "no worst case"),
        ("learn monomials:64 poster", "--target"),
        ("compare singletons:3 --weights 1,-1,1", "negative"),
        ("simulate singletons:3 --tolerance -1", "tolerance"),
        ("simulate singletons:3 --tolerance 1 --runs 5", "does not apply"),
        ("simulate --figure 4", "unknown figure"),
        ("simulate singletons:3 --full", "does not apply"),
        ("simulate singletons:3 --runs 0", "runs"),
    ],
)
def test_bad_input(line, message):
    result = command(line)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("name", [name for name in CATALOGUE if name.startswith("bhatia")])
def test_bhatias_statements(name, monkeypatch):
    sample = bhatia.small_settings()[::29]
    monkeypatch.setattr(bhatia, "small_settings", lambda: sample)
    asymptotic = name.endswith(("theorem-12", "lemma-32", "theorem-33"))
    status = "refuted" if name == "bhatia-algorithm-1" else "unknown" if asymptotic else "unrefuted"
    assert CATALOGUE[name][1](Limits()).status == status


@pytest.mark.parametrize(("bounds", "status"), [((1, 2), "unrefuted"), ((1, 3), "unknown"), ((3, 4), "refuted")])
def test_bounds_that_straddle_a_theorem_decide_nothing(bounds, status, monkeypatch):
    monkeypatch.setattr(bhatia, "_families", lambda: [families.singletons(4)])
    monkeypatch.setattr(bhatia, "expected", lambda cls, name, **_: el.lrc.Expectation(*bounds, learner=name, cls=cls))
    assert CATALOGUE["bhatia-theorem-24-families"][1](Limits()).status == status


def test_lemma_31_is_checked_where_some_columns_are_heavy():
    assert min(summary[-1] for summary in bhatia._light_summaries()) < 1
