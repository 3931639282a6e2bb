"""Expressions, in the parser and wherever a measure is named."""

import numpy as np
import pytest
from typer.testing import CliRunner

import exactlearn as el
from exactlearn.cli import app
from exactlearn.measures import registry
from exactlearn.measures.expressions import listed
from registered import EXAMPLES


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize("text", EXAMPLES)
def test_a_measure_reads_back_from_its_text(text):
    measure = el.measure_of(text)
    assert el.measure_of(str(measure)) == measure
    assert el.measure_of(f" {text} ".replace("(", " ( ").replace("=", " = ").replace(")", " ) ")) == measure
    assert listed(f"mq,{text} \n sd") == ["mq", text, "sd"]


@pytest.mark.parametrize("text", [text for text in EXAMPLES if el.measure_of(text).needs_distance])
def test_a_measure_that_claims_to_read_only_the_order_does(text):
    random, same = np.random.default_rng(0), []
    for _ in range(8):
        matrix, gaps = np.unique(random.integers(0, 2, (9, 4)), axis=0), random.integers(1, 4, (4, 4))
        same.append(el.solve(matrix, text, gaps).value == el.solve(matrix, text, 10 * gaps).value)
    assert all(same) or not el.measure_of(text).reads_only_order


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("CS-MIN(Slack=0.50)", "cs_min(slack=1/2)"),
        ("cs_min(slack='1',)", "cs_min(slack=1)"),
        ("mq()", "mq"),
        ("best(cs_min(slack=0), metric=False)", "best(cs_min)"),
        ("best(metric=TRUE, game=cs_min)", "best(cs_min, metric=true)"),
    ],
)
def test_spellings(text, plain):
    assert str(el.measure_of(text)) == plain


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cs_mn(slack=1)", "choose from .*cs_min"),
        ("mq(slack=1)", "mq does not take slack; write mq"),
        ("cs_min(slak=1)", r"write .*cs_min\(slack="),
        ("cs_min(1)", r"write .*cs_min\(slack="),
        ("cs_min(slack=1, slack=2)", "twice"),
        ("cs_min(slack=1,5)", "needs its parameter's name"),
        ("cs_min(slack=[1, 2])", "slack"),
        ("best", r"lacks an argument; write best\(cs_min"),
        ("best(metric=true)", "lacks an argument"),
        ("best(mq)", r"write best\(cs_min\)"),
        ("best(cs_min(slack=1))", r"write best\(cs_min\)"),
        ("best(cs_min, metric=maybe)", "true, false"),
        ("best(cs_min", "is not a measure"),
        ("best(cs_min))", "do not match"),
        ("best(" * 20 + "mq" + ")" * 20, "nested"),
        ("mq(" + " " * 3000 + ")", "at most"),
    ],
)
def test_errors_say_what_is_allowed(text, message):
    with pytest.raises(el.InputError, match=message):
        el.measure_of(text)


def test_the_command_lists_every_form():
    usages = [line.split("  ")[0] for line in command("measures").stdout.splitlines()]
    assert usages == [form.usage() for name in registry.names() for form in registry.forms(name)]


def test_claims():
    assert el.refute("max(BEST (cs_min), 0) <= ceil(sd/2)").witness.shape == (4, 3)
    assert "every distance" in el.refute("best(cs_min) <= cs_min(slack=0)", 2).detail
    verdict = el.refute("cs_min(slack=1) == cs_min", 3)
    assert el.solve(verdict.witness, "cs_min(slack=1)").value > el.solve(verdict.witness, "cs_min").value
    for claim, message in [("best <= 1", "lacks"), ("mq(slack=1) < 2", "write mq"), ("1 < best(cs_min", "expected")]:
        with pytest.raises(el.InputError, match=f"{message}.*column"):
            el.refute(claim)


def test_best_in_a_store_and_a_census(tmp_path):
    def row(**options):
        return el.table("parities:3", "best(cs_min),best(cs_min, metric=true)", store=tmp_path / "s.db", **options)

    assert row().to_numpy().tolist() == row(time_limit=0).to_numpy().tolist() == [[2, 2]]
    frame = el.census(2, "best(cs_min), cs_min", "discrete")
    assert frame["best(cs_min)"].tolist() == frame["cs_min"].tolist()


def test_a_learner_plays_under_an_expression():
    cls = el.families.monomials(2)
    costs = [el.contrastive.run(cls, "optimal", "cs_min(slack=1)", target=row).cost for row in range(len(cls))]
    assert max(costs) == el.solve(cls, "cs_min(slack=1)").value
