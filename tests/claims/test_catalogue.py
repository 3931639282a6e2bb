import json
from functools import partial

import pytest
from typer.testing import CliRunner

import brute_force
import exactlearn as el
from exactlearn import families
from exactlearn.certificates import checker
from exactlearn.claims import poster, statements
from exactlearn.claims.catalogue import statements as selected
from exactlearn.claims.statements import Case, statement
from exactlearn.cli import app
from exactlearn.matrices.distances import measured

FALSE = [
    "poster-table-2-mq",
    "poster-theorem-2-sd",
    "poster-theorem-3-sd",
    "poster-theorem-3-mq",
    "poster-discussion",
    "poster-discussion-families",
    "paper-proposition-6",
]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize("name", selected("poster", "paper", "inequality"))
def test_verdicts(name, monkeypatch):
    monkeypatch.setattr(poster, "GRIDS", [(1, 8), (2, 2)])
    monkeypatch.setattr(poster, "LIST_VARIABLES", range(2, 5))
    if name == "inequality-cs-min-cs-prox":
        monkeypatch.setattr(statements, "refute", partial(el.refute, max_instances=3))
    finding = el.verify(name)[name]
    asymptotic = "Θ" in finding.statement or "Ω" in finding.statement
    assert finding.status == ("refuted" if name in FALSE else "unknown" if asymptotic else "unrefuted")
    assert bool(finding.results) == ("certificates checked" in finding.detail) == (name in FALSE)
    for result in finding.results:
        cls = result.problem.cls
        distance = None if cls.distance is None else measured(cls).values
        assert result.value == brute_force.value(cls.matrix, result.measure, distance)


def test_the_check_on_rectangles_can_fail(monkeypatch):
    """A learner that kept to the poster's k·log₂(1/ε) would break the bound from disjoint boxes."""
    monkeypatch.setattr(statements.Values, "__call__", lambda *_, eps: eps.denominator.bit_length() - 1)
    (finding,) = el.verify("rectangles-mq").values()
    assert "ε = 1/16, mq = 4, 1/(2ε) − 1 = 7, k·log₂(1/ε) = 4 (fails)" in finding.detail


def test_a_check_over_a_range_is_no_proof():
    """Five instances refute this claim."""
    verdict = el.refute("rtd <= vc", 4)
    assert verdict and verdict.status == "unrefuted"
    for outcome, checked in (
        (run("refute", "rtd <= vc", "-n", "4"), "up to 4 instances"),
        (run("verify", "theorem-4"), "s ≤ 3"),
    ):
        first = outcome.stdout.splitlines()[0]
        assert outcome.exit_code == 0 and first.startswith("unrefuted: ") and checked in first
        assert "proved" not in outcome.stdout
    assert "up to 4 instances" in verdict._repr_html_().partition("</p>")[0]


def test_a_rejected_certificate_is_not_called_valid():
    verdict = el.check({"format": 1})
    assert verdict.status == "refuted" and str(verdict) == f"rejected: {verdict.detail}"
    assert "valid" not in repr(verdict) + verdict._repr_html_()


@pytest.mark.parametrize("fault", [AssertionError, SystemError, RecursionError])
def test_a_crash_is_no_refutation(fault, monkeypatch, tmp_path):
    def crash(*_, **__):
        raise fault("a fault")

    monkeypatch.setattr("exactlearn.claims.refutation.refute", crash)
    outcome = run("refute", "sd <= mq")
    assert outcome.exit_code == 70 and "internal error" in outcome.stderr and "a fault" in outcome.stderr
    monkeypatch.setattr(checker, "verify", crash)
    (tmp_path / "proof.json").touch()
    assert checker.main([str(tmp_path / "proof.json")]) == 70


def test_names_may_be_partial():
    assert list(selected("Theorem1")) == ["poster-theorem-1", "poster-theorem-1-dynamic"]
    assert list(selected("poster-theorem-1")) == ["poster-theorem-1", "poster-theorem-1-dynamic"]
    with pytest.raises(el.InputError, match="unknown statement"):
        el.verify("theorem 99")


def test_a_new_statement_takes_a_few_lines(monkeypatch):
    monkeypatch.setitem(statements.CATALOGUE, "mine", None)

    @statement("mine", "vc < 3 on the power sets", on="n ≤ 5")
    def _(value):
        for cls in map(families.power_set, range(1, 6)):
            yield Case(cls, value(cls, "vc") < 3)

    finding = el.verify("mine")["mine"]
    assert finding.witness.name == "power_set:3" and "shatters {0, 1, 2}" in finding.detail


def test_verify_command(tmp_path):
    outcome = run("verify", "proposition-6", "--json", "--certificates", tmp_path)
    assert outcome.exit_code == 1
    assert [entry["status"] for entry in json.loads(outcome.stdout)] == ["refuted", "unrefuted", "unrefuted"]
    assert [el.check(path).status for path in tmp_path.iterdir()] == ["proved", "proved"]
    assert run("verify", "theorem-4").exit_code == 0
    assert run("verify", "theorem-4", "--time-limit", 0).exit_code == 3
    assert run("verify", "nonsense").exit_code == 2


def test_refute_command(tmp_path):
    outcome = run("refute", "cs_min >= sd", "--json", "--save", tmp_path / "class.json")
    assert outcome.exit_code == 1
    assert json.loads(outcome.stdout)["witness"]["matrix"] == el.read(tmp_path / "class.json").matrix.tolist()
    assert run("refute", "sd <= mq").exit_code == 0
    assert run("refute", "sd <= mq", "--time-limit", 0).exit_code == 3
    assert run("refute", "sd <=").exit_code == 2


def test_census_command(tmp_path):
    assert run("census", 3).stdout.startswith("21 classes")
    assert len(run("census", 3, "--format", "csv").stdout.splitlines()) == 22
    assert json.loads(run("census", 2, "-m", "majority_mean", "--json").stdout)[4]["majority_mean"] == "1/2"
    (tmp_path / "d.csv").write_text("0,1,1\n1,0,1\n1,1,0\n")
    assert run("census", 3, "-m", "cs_min", "--distance", tmp_path / "d.csv").stdout.startswith("79 classes")
    assert run("census", 6).exit_code == 2


def test_best_distance_command(tmp_path):
    outcome = run("best-distance", "parities:4", "--json", "--save", tmp_path / "d.csv")
    solved = run("solve", "parities:4", "cs_min", "--distance", tmp_path / "d.csv", "--json")
    assert json.loads(outcome.stdout)["value"] == json.loads(solved.stdout)["value"] == 2
