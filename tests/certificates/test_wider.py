"""Certificates of the measures that format 2 adds."""

import csv
from fractions import Fraction
from pathlib import Path

import pytest

import exactlearn as el
from certificates.test_accepted import certified, family
from exactlearn.measures.expressions import measure_of


def cells(file):
    with (Path(__file__).parents[1] / file).open() as table:
        rows = list(csv.DictReader(table))
    measures = [key for key in rows[0] if key not in ("class", "concepts", "source")]
    return [(row["class"], measure, Fraction(row[measure])) for row in rows for measure in measures if row[measure]]


CELLS = cells("known_values_wider.csv")
CELLS += [cell for cell in cells("known_values.csv") if cell[1] in ("littlestone", "vc", "td", "rtd")]


def told(result):
    """The certificate, which is accepted and can be put in words."""
    document = certified(result)
    assert "\n\n" in el.Certificate(document).text()
    return document


@pytest.mark.parametrize("measure", sorted({measure for _, measure, _ in CELLS}))
def test_known_values(measure):
    for name, _, value in (cell for cell in CELLS if cell[1] == measure):
        assert Fraction(told(el.solve(family(name), measure))["value"]) == value


class Pairs(el.QueryModel):
    def queries(self, cls):
        return [(x, y) for x in cls.instances for y in cls.instances if x < y]

    def replies(self, concept, query):
        return [concept[query[0]] + concept[query[1]]]


@pytest.mark.parametrize(
    ("name", "measure", "options"),
    [
        ("mastermind:3,3", "guesses", {}),
        ("singletons:1", "guesses(win=1)", {}),
        ("monomials:4", "mq_eq", {}),
        ("monomials:3", "eq(hypotheses='decision_lists:3,1')", {}),
        ("monomials:3", "mq_eq(hypotheses='decision_lists:3,1')", {}),
        ("decision_lists:3,2", "eq(hypotheses=all)", {}),
        ("mastermind:2,3", "mq_eq(hypotheses=all)", {}),
        ("monomials:3", "cs_prox(ties=first)", {}),
        ("monomials:4", "cs_min(slack=1)", {"eps": "1/4"}),
        ("monomials:3", "cs_min(noise=1, ties=first)", {}),
        ("rectangles:2,3", "cs_min(slack=1/2)", {"distance": "l2"}),
        ("rectangles:2,3", "cs_min(noise=3/2)", {"distance": "l2"}),
        ("rectangles:1,5", "cs_min(slack=1/3)", {"distance": lambda x, y: Fraction(abs(x - y), 3)}),
        ("rectangles:1,5", "cs_min(slack=inf)", {"distance": lambda x, y: 0.5 if x < y else float("inf")}),
    ],
)
def test_wider_games(name, measure, options, eager_search):
    assert told(el.solve(family(name), measure, **options))["format"] == 2


@pytest.mark.parametrize("eps", [0, "1/4"])
@pytest.mark.parametrize("measure", [Pairs(), measure_of("cs_min", noise=lambda gap: gap)], ids=["model", "noise"])
def test_a_users_code_is_carried_as_its_replies(measure, eps, eager_search):
    document = told(el.solve(family("monomials:3"), measure, eps=eps))
    assert document["measure"] == "model"
    assert "carries its own game" in el.check(document).statement


# With their rotations, a class like that of Chen, Cheng and Tang. A SAT solver chose them.
NECKLACES = """000100010001 000100010101 000101010101 000101010111 000101011001 000101011101 000101011111 001010101011
001010101111 010101010111 010101011111"""


@pytest.mark.parametrize(("measure", "value"), [("vc", 3), ("rtd", 5)])
def test_rtd_two_above_vc(measure, value):
    rows = sorted({tuple(map(int, word[k:] + word[:k])) for word in NECKLACES.split() for k in range(12)})
    assert told(el.solve(rows, measure))["value"] == value


@pytest.mark.parametrize("claim", ["rtd <= td - 1", "mean(mq) >= nonadaptive(mq)", "star + xtd < mq_eq + nctd"])
def test_a_counterexample_has_a_proof_of_each_value(claim):
    finding = el.refute(claim)
    values = [
        Fraction(certificate.document["value"]) for certificate in finding.certificates() if el.check(certificate)
    ]
    assert len(values) > 1
    assert values == [result.value for result in finding.results]
