"""Users' models with names, parameters and distances."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest

import exactlearn as el


@dataclass
class Slack(el.QueryModel):
    slack: int

    def replies(self, concept, query, distance):
        gaps = {y: distance(query, y) for y, label in concept.items() if label != concept[query]}
        near = [(concept[query], y) for y, gap in gaps.items() if gap <= min(gaps.values()) + self.slack]
        return near or [concept[query]]


class Window(el.QueryModel):
    def __init__(self, size):
        self.width, self.table = size, np.zeros(3)

    def replies(self, concept, query, distance=None):
        return [tuple(label for y, label in concept.items() if 0 <= y - query < self.width)]


def test_models_are_told_apart_by_their_fields(tmp_path):
    frame = el.table("monotone_monomials:3", [Slack(0), Slack(1)], store=tmp_path / "cells.db")
    assert frame.to_dict("list") == {"Slack(slack=0)": [1], "Slack(slack=1)": [3]}
    assert el.solve(["00", "01"], Window(2)).measure == "Window(width=2)"
    with pytest.raises(el.InputError, match="an instance of Slack"):
        el.solve(["0", "1"], Slack)


def test_a_model_may_name_itself_and_its_symmetry():
    model = Slack(1)
    model.name, model.respects = "loose", "permutations"
    frame = el.census(3, [model, "cs_min(slack=1)"], "l1")
    assert len(frame) < 255 and frame["loose"].tolist() == frame["cs_min(slack=1)"].tolist()


def test_a_model_with_a_distance_plays_after_pickling():
    result = pickle.loads(pickle.dumps(el.solve(el.families.monomials(2), Slack(1))))
    assert result.value == el.solve(el.families.monomials(2), "cs_min(slack=1)").value
    assert result.strategy.play(3).answer == result.problem.cls.concepts[3]


def test_models_in_claims():
    measures = {"One": Window(1), "two": Window(2)}
    assert el.refute("one == mq >= TWO", 2, measures=measures).status == "unrefuted"
    assert el.refute(lambda One, two: One == two, 2, measures=measures).witness.shape == (3, 2)
    assert "every distance" not in el.refute("loose <= mq", 2, measures={"loose": Slack(1)}).detail
    fixed = el.refute("nonadaptive(one) == nonadaptive(mq)", 2, measures=measures)
    assert fixed.status == "unrefuted"
    assert el.solve(el.families.thresholds(4), el.measure_of("nonadaptive", Window(2))).value == 2
    for name in ("mq", "best", "max", "two words", "concepts"):
        with pytest.raises(el.InputError, match="cannot name"):
            el.refute("mq <= 1", measures={name: Window(1)})
