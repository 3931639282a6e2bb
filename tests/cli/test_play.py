import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import brute_force
import exactlearn as el
from exactlearn.cli import app, dialogue
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits
from generators import matrices_with_distance
from registered import GAMES


def play(words, *lines):
    result = CliRunner().invoke(app, ["play", *words.split()], "\n".join(lines) + "\n", catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@settings(max_examples=60)
@given(matrices_with_distance(max_concepts=7), st.sampled_from(GAMES), st.sampled_from(["learner", "teacher"]))
def test_following_the_hints_costs_the_value(problem, measure, role):
    (matrix, distance), said = problem, []

    def follow(_):
        hint = re.match(r"A best move is (.*)\. From", said[-1])
        return hint[1] if hint else "hint"

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dialogue, "_say", said.append)
        patch.setattr("builtins.input", follow)
        dialogue.Terminal(Problem.of(matrix, measure, distance), Limits()).play(role)
    assert f"at a cost of {brute_force.value(matrix, measure, distance)}." in said[-1]


def test_the_adversary_punishes_a_poor_learner():
    assert "at a cost of 7. Perfect play on both sides costs 3" in play("thresholds:7", *"0123456")


def test_the_learner_finds_the_concept_in_mind():
    assert "The answer is x < 7, at a cost of 3" in play("thresholds:7 mq --as teacher", "1", "1", "1")


def test_slips_cost_nothing():
    printed = play("rectangles:2,3 cs_prox", "nonsense", "", "2,2 -1", "2,2 x", "(2, 2) 1.5", "list", "quit")
    assert "that is no query" in printed and "ask (2, 2) within 1:" in printed and "[0,0] x [0,0] |" in printed
    assert printed.endswith("at a cost of 1.\n")
    assert "no remaining concept replies so" in play("thresholds:3 --as teacher", "2")


@pytest.mark.parametrize(("role", "lines"), [("learner", ["0 2", "01"]), ("teacher", ["same"])])
def test_a_game_with_moves_of_its_own_is_played(role, lines, monkeypatch, capsys):
    class Comparisons(el.QueryModel):
        def queries(self, cls):
            return [(0, 1), (0, 2)]

        def replies(self, concept, query):
            return ["same" if concept[query[0]] == concept[query[1]] else "apart"]

    typed = iter(lines)
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    dialogue.Terminal(Problem.of(["000", "010"], Comparisons), Limits()).play(role)
    assert f"at a cost of {len(lines)}. Perfect play on both sides costs 1" in capsys.readouterr().out
