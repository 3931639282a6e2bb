"""`vc`, `rtd` and `mean` in Lean: their definitions have the values of the brute force, and no others."""

import random
import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import brute_force_dimensions
import exactlearn as el
from brute_force_mean import first_contrasts, mean
from certificates.forging import claiming
from certificates.test_accepted import family
from certificates.test_wider import NECKLACES, Pairs
from exactlearn.certificates import teaching
from exactlearn.certificates.lean import means, replies, rivals
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.measures.expressions import measure_of
from lean.running import STANDARD_AXIOMS, axioms, translated

WARMUTH = el.ConceptClass([row[turn:] + row[:turn] for row in ("10001", "10101") for turn in range(5)])


def document_of(cls, measure, **options):
    return el.solve(family(cls) if isinstance(cls, str) else cls, measure, **options).certificate().document


def stating(value, document):
    """The document's proof, under a statement whose number comes from elsewhere."""
    text, count = re.subn(r"\.Is \S+ := Proof", f".Is ({value}) := Proof", translated(document))
    assert count == 1
    return text


def random_rows(rng, labels, most=10):
    every = list(product(labels, repeat=rng.randint(2, 4)))
    return rng.sample(every, rng.randint(3, min(most, len(every))))


def test_the_dimensions_have_the_values_of_the_brute_force(lean):
    rng, texts = random.Random(0), [stating(2, document_of(WARMUTH, "vc")), stating(3, document_of(WARMUTH, "rtd"))]
    for measure, labels in product(["vc", "rtd"], [(0, 1), (-1, 1), (0, 1), (2, 7)]):
        for rows in random_rows(rng, labels), random_rows(rng, labels if measure == "vc" else (*labels, 5)):
            texts.append(stating(getattr(brute_force_dimensions, measure)(rows), document_of(rows, measure)))
    lean.accepts(texts)


def test_a_class_on_twelve_instances_has_vc_3_and_rtd_5(lean):
    cls = el.ConceptClass(sorted({word[turn:] + word[:turn] for word in NECKLACES.split() for turn in range(12)}))
    lean.accepts([stating(3, document_of(cls, "vc")), stating(5, document_of(cls, "rtd"))])


def test_rtd_by_symmetry(lean, monkeypatch):
    monkeypatch.setattr(teaching, "WITHOUT_SYMMETRY", 0)
    monkeypatch.setattr(rivals, "PATIENCE", 0)
    documents = [document_of("parities:3", "rtd"), document_of(WARMUTH, "rtd")]
    assert [document["lower_proof"]["rule"] for document in documents] == ["orbits"] * 2
    texts = [stating(3, document) for document in documents]
    assert not any("symmetric moves) 0" in text for text in texts)
    lean.accepts(texts)

    # Exchanging two rows is no symmetry, and a true symmetry proves no more than is true.
    false = [translated(claiming(document, 4, 4)) for document in documents]
    monkeypatch.setattr(rivals, "class_group", lambda *_: np.array([[1, 0, *range(2, 15)]], np.int32))
    lean.rejects([*false, translated(documents[1])])


def test_the_mean_of_another_game_is_about_its_listed_replies(lean):
    cls = family("thresholds:4")
    rows, d = cls.matrix.tolist(), [[abs(x - y) for y in range(4)] for x in range(4)]
    games = [
        (measure_of("cs_min", ties="first"), first_contrasts(rows, d), [1, 2, 3, 4, 9]),
        (measure_of("cs_prox", ties="first"), first_contrasts(rows, d, by_radius=True), None),
        (Pairs(), [[Pairs().replies(row, query)[0] for query in Pairs().queries(cls)] for row in rows], None),
    ]
    texts = [
        stating(mean(table, prior), document_of(cls, measure_of("mean", game=game, prior=prior)))
        for game, table, prior in games
    ]
    assert all("about the replies that Result.lean lists" in text and " replies)" in text for text in texts)
    lean.accepts(texts)


def test_the_means_have_the_values_of_the_brute_force(lean):
    rng, texts = random.Random(0), []
    for labels, has_prior in product([(0, 1), (0, 1, 2)] * 2, [False, True]):
        rows = random_rows(rng, labels, 8)
        marks = [[9 if x == row else rng.choice(labels) for x in range(6)] for row in range(5)]
        for matrix, game, win in (rows, "mq", None), (marks, "guesses(win=9)", 9):
            prior = rng.choices([1, 2, 5, 10**20], k=len(matrix)) if has_prior else None
            texts.append(stating(mean(matrix, prior, win), document_of(matrix, f"mean({game})", prior=prior)))
    lean.accepts(texts)


def test_families_single_concepts_and_bounds_from_a_limit(lean):
    named = [document_of("monomials:3", measure) for measure in ("vc", "rtd", "mean(mq)")]
    named += [document_of("singletons:4", "mean(guesses(win=1))"), document_of("power_set:3", "rtd")]
    others = [document_of([[3, 3]], measure) for measure in ("vc", "rtd", "mean(mq)", "mean(guesses(win=3))")]
    others += [document_of(WARMUTH, measure, time_limit=0) for measure in ("vc", "rtd")]
    others += [document_of("thresholds:2", "mean(mq)", prior=[3, 1, 1])]
    named.append(claiming(named[2], "7/2", 6))
    texts = list(map(translated, named + others))
    assert ["ofMatrix" in text for text in texts] == [False] * len(named) + [True] * len(others)
    lean.accepts(texts)


def sample_documents():
    documents = [document_of(WARMUTH, measure) for measure in ("vc", "rtd", "mean(mq)")]
    documents += [document_of("thresholds:4", "mean(mq)", prior=[5, 1, 2, 1, 3])]
    return [*documents, document_of("mastermind:2,3", "mean(guesses)")]


def test_compiled_evaluation_takes_them_too(lean):
    for messages in lean.run([translated(document, compiled=True) for document in sample_documents()]):
        added = axioms(messages) - STANDARD_AXIOMS
        assert len(messages) == 1 and added and all("_native" in axiom for axiom in added), messages


def test_a_false_value_or_prior_fails(lean):
    texts = []
    for true, step in product(sample_documents(), [-1, 1]):
        value = str(Fraction(true["value"]) + Fraction(step, 1000)) if "game" in true else true["value"] + step
        texts.append(translated(claiming(true, value, value)))
    texts.append(translated(sample_documents()[3]).replace("[5, 1, 2, 1, 3]", "[1, 5, 2, 1, 3]"))
    lean.rejects(texts)


@pytest.mark.parametrize(
    ("name", "measure", "options", "statement"),
    [
        ("monomials:3", "vc", {}, "(vc (monomials 3) true).Is 3"),
        ("thresholds:2", "mean(mq)", {}, "(mean membership (thresholds 2)).Is (5/3)"),
        ("thresholds:2", "mean(mq)", {"prior": [3, 1, 1]}, "(prior (rows 2 matrix) [3, 1, 1])).Is (7/5)"),
        ("mastermind:2,3", "mean(guesses)", {}, "(mean_guesses (ofMatrix 9 matrix) (20)).Is (7/3)"),
    ],
)
def test_the_statement(name, measure, options, statement, tmp_path):
    assert el.Certificate(document_of(name, measure, **options)).to_lean(tmp_path).endswith(statement)


def test_other_means_and_long_proofs_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="a first query cannot be exported"):
        el.Certificate(document_of("thresholds:3", "mean(mq, first=1)")).to_lean(tmp_path)
    monkeypatch.setattr(replies, "MAX_CHECKS", 5)
    for cls, measure in (WARMUTH, "rtd"), ("monomials:3", "mean(mq)"):
        with pytest.raises(TooLarge, match="over 5 replies"):
            el.Certificate(document_of(cls, measure)).to_lean(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_long_mean_is_refused_before_its_search(tmp_path, monkeypatch):
    document = document_of("mastermind:3,3", "mean(guesses)")
    monkeypatch.setattr(replies, "MAX_STEPS", len(document["adversary"]))
    monkeypatch.delattr(means.Totals, "prove")
    with pytest.raises(TooLarge, match="steps"):
        el.Certificate(document).to_lean(tmp_path)
