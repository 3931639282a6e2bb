"""Lean accepts what the export writes for a true certificate, and itself rejects a false one."""

import copy
import json
import random
import re
import shutil
import subprocess
from itertools import product

import pytest
from typer.testing import CliRunner

import exactlearn as el
from certificates.forging import GAMES, Forger, claiming, random_question, true_value
from certificates.test_accepted import family
from certificates.test_soundness import FORGERIES, FROZEN
from exactlearn.certificates import checker
from exactlearn.certificates.lean import claims, syntax
from exactlearn.cli import app
from exactlearn.core.errors import InputError
from lean.running import STANDARD_AXIOMS, axioms, translated


def is_exported(document):
    try:
        claims.require_known(document)
    except InputError:
        return False
    return True


FORGERIES_IN_LEAN = list(filter(is_exported, map(json.loads, FORGERIES)))


class CoveringForger(Forger):
    def offers(self, side, rows, bound):
        return [offer for offer in super().offers(side, rows, bound) if offer["rule"] not in ("counting", "packing")]


def document_of(name, measure, **options):
    return el.solve(family(name), measure, **options).certificate().document


def test_from_the_command_to_the_theorem(lean, tmp_path):
    assert CliRunner().invoke(app, ["solve", "monomials:4", "cs_prox", "--lean", str(tmp_path)]).exit_code == 0
    shutil.copytree(lean.library / ".lake", tmp_path / ".lake")
    done = subprocess.run(["lake", "build", "--wfail"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout
    assert axioms([done.stdout]) <= STANDARD_AXIOMS
    assert "theorem result : (cs_prox (monomials 4) hamming).Is 3 :=" in (tmp_path / "Result.lean").read_text("utf-8")


def test_named_families(lean, eager_search):
    cells = [(f"{name}:3", game) for name in ("monotone_monomials", "clauses", "parities") for game in GAMES]
    cells += [("decision_lists:2,2", "mq_eq"), ("monotone_dnf:3,2,2", "cs_min(slack=1)"), ("power_set:3", "cs_prox")]
    cells += [("rectangles:2,2", "cs_min(noise=1)"), ("rectangles:1,4", "cs_min"), ("thresholds:1", "cs_prox")]
    cells += [("singletons:1", "sd"), ("monomials:1", "cs_prox")]
    cells += [("monomials:2", "cs_prox(ties=first)"), ("rectangles:2,2", "cs_min(ties=first)")]
    texts = [translated(document_of(*cell)) for cell in cells]
    texts.append(translated(document_of("monomials:3", "cs_prox", distance="discrete", eps="1/4")))
    texts.append(translated(document_of("rectangles:2,3", "cs_min(noise=3/2)", distance="l2")))
    assert ["ofMatrix" in text for text in texts] == [False] * (len(texts) - 1) + [True]
    lean.accepts(texts)


def test_bounds_from_a_limit(lean):
    texts = [translated(document_of("monomials:3", measure, time_limit=0)) for measure in GAMES]
    assert all(".Is " not in text for text in texts)
    lean.accepts(texts)


def test_every_rule_of_the_certificates(lean):
    """The forger's lemmas use all the symmetries that there are, and counting, packings and covers where they hold."""
    rng, documents = random.Random(0), list(FROZEN)
    for forger, measure in product([Forger, CoveringForger], GAMES):
        question = random_question(rng, measure, most=7)
        documents.append(claiming(forger(checker, question, rng).document, *[true_value(question)] * 2))
    rules = {lemma["rule"] for document in documents for lemma in document["strategy"] + document["adversary"]}
    assert rules == {rule for side in checker.RULES.values() for rule in side}
    lean.accepts(list(map(translated, documents)))


def test_a_cover_with_queries_to_spare(lean):
    matrix = list(map(list, product([0, 1], repeat=3)))
    cuts = [[row for row in range(8) if matrix[row][x]] for x in range(3)]
    cover = {"rule": "cover", "set": list(range(8)), "bound": 3, "cuts": cuts, "pairs": []}
    question = claiming({"format": 1, "measure": "mq", "matrix": matrix}, 3, 3)
    documents = [question | {"adversary": [cover | {"spare": spare, "keep": 2**spare}]} for spare in (1, 2)]
    assert all(map(el.check, documents))
    lean.accepts(list(map(translated, documents)))


def test_a_packing_with_eps(lean):
    """The empty concept is near each singleton, and no two singletons are near each other."""
    matrix = [[int(x == row) for x in range(4)] for row in range(5)]
    packing = {"rule": "packing", "set": [0, 1, 2, 3], "bound": 3}
    question = {"format": 2, "measure": "mq", "matrix": matrix, "eps": "1/4", "goal": "diameter"}
    document = claiming(question | {"adversary": [packing]}, 3, 4)
    assert el.check(document)
    lean.accepts([translated(document)])
    lean.rejects([translated(document | {"goal": "hypothesis", "eps": "1/2"})])


def test_a_long_numeral_keeps_its_value(lean):
    number = random.Random(0).getrandbits(5 * syntax.NUMERAL_BITS)
    assert lean.run([f"example : {syntax.raw(number)} = {number:#x} := by decide +kernel"]) == [[]]


def test_compiled_evaluation_shows_in_the_axioms(lean):
    documents = [document_of("monomials:3", measure) for measure in GAMES]
    documents += [document_of("monomials:3", "cs_min", eps="1/4"), FROZEN[0]]
    for messages in lean.run([translated(document, compiled=True) for document in documents]):
        added = axioms(messages) - STANDARD_AXIOMS
        assert len(messages) == 1 and added and all("_native" in axiom for axiom in added), messages


@pytest.mark.parametrize("is_bold", [False, True], ids=["claimed", "in every lemma"])
def test_a_false_value_fails(lean, is_bold):
    texts = []
    for true in (document_of("monomials:2", measure) for measure in [*GAMES, "mq_eq", "cs_min(noise=1)"]):
        for side, step in ("strategy", -1), ("adversary", 1):
            document = claiming(copy.deepcopy(true), *[true["value"] + step] * 2)
            for lemma in document[side] if is_bold else []:
                lemma["bound"] += step
            texts.append(translated(document))
    lean.rejects(texts)


def test_a_true_proof_does_not_prove_another_statement(lean):
    text = translated(document_of("monomials:3", "cs_min"))
    changes = [("monomials", other) for other in ("clauses", "monotone_monomials", "parities")]
    changes += [("hamming", "discrete")]
    texts = [text.replace(old, new) for old, new in changes]
    texts += [re.sub(r"(Between|_checked) 2 2", rf"\1 {k} {k}", text).replace(".Is 2", f".Is {k}") for k in (1, 3)]
    texts.append(translated(document_of("monotone_monomials:3", "mq")).replace("monotone_monomials", "monomials"))
    lean.rejects(texts)
    (messages,) = lean.run([text.replace(".Is 2", ".Is 1")])
    assert "mismatch" in messages[0]


def test_each_forgery_fails(lean):
    assert len(FORGERIES_IN_LEAN) > 40
    lean.rejects(list(map(translated, FORGERIES_IN_LEAN)))


def test_names_stay_text(lean):
    names = ["-/ #exit", "a\n#eval 1\r#eval 2", '/- "\\', "\u202e\ud800\t∀"]
    cls = el.ConceptClass([[0, 0], [0, 1], [1, 0], [1, 1]])
    document = el.solve(cls, "cs_min", "discrete").certificate().document
    document["names"] = {"class": names[1], "concepts": names, "instances": names[:2], "labels": names[2:]}
    listed = el.solve(cls, "mean(cs_min(ties=first))", "discrete").certificate().document
    listed["names"] = document["names"] | {"queries": names, "measure": names[0]}
    lean.accepts([translated(document), translated(listed)])
