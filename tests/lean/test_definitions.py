"""The definitions in Lean are those of the manual: the families have Python's tables, and the measures its values."""

import json
import random
import re
from fractions import Fraction
from math import dist

import pytest

import brute_force
import brute_force_games
import exactlearn as el
from certificates.forging import GAMES, random_question, true_value
from certificates.test_accepted import family
from certificates.test_wider import Pairs
from exactlearn.certificates.lean.subject import FAMILIES
from exactlearn.measures.expressions import measure_of
from lean.running import translated

SMALL = ["monotone_monomials:1..4", "monomials:1..4", "clauses:1..4", "parities:1..4", "decision_lists:1..3,0..3"]
SMALL += ["decision_lists:4,1", "monotone_dnf:1..3,1..3,1..3", "monotone_dnf:4,2,3", "thresholds:1..5"]
SMALL += ["singletons:1..5", "power_set:1..4", "rectangles:1..2,1..4", "rectangles:3,2"]


def test_each_family_has_the_table_and_the_distance_of_python(lean):
    """The library proves that `F.concepts` lists the concepts of the definition `F`."""
    classes, texts = [cls for text in SMALL for cls in el.families.parse(text)], []
    assert {cls.family[0] for cls in classes} == set(FAMILIES)
    for name, arguments in (cls.family for cls in classes):
        (instances, distance), spelled = FAMILIES[name], " ".join(map(str, arguments))
        texts.append(f"""import Exactlearn.Families
open Exactlearn
example : ∀ c, c ∈ {name}.concepts {spelled} ↔ {name} {spelled} c := {name}.listed {spelled}
def xs : List ({instances.format(*arguments)}) := Listed.all
#eval IO.print (({name}.concepts {spelled}).map fun c => xs.map fun x => (c x).toNat).eraseDups
#eval IO.print (xs.map fun x => xs.map ({distance} x))""")
    for cls, messages in zip(classes, lean.run(texts)):
        rows, distances = (json.loads(message.removeprefix("information: ")) for message in messages)
        assert sorted(rows) == sorted(cls.matrix.tolist()), cls.name
        assert distances == el.solve(cls, "cs_min", time_limit=0).certificate().document["distance"], cls.name


def stating(value, result):
    """The result's proof, under a statement whose number comes from the brute force."""
    text, count = re.subn(r"\.Is \d+ := Proof", f".Is {value} := Proof", translated(result.certificate().document))
    assert count == 1
    return text


@pytest.mark.parametrize("measure", GAMES)
def test_each_game_has_the_value_of_the_brute_force(lean, measure, eager_search):
    rng, texts = random.Random(measure), []
    for _ in range(12):
        asked = random_question(rng, measure, most=9)
        options = {key: asked[key] for key in ("distance", "eps", "goal") if key in asked}
        texts.append(stating(true_value(asked), el.solve(asked["matrix"], measure, **options)))
    lean.accepts(texts)


def test_approximation_at_the_edges(lean):
    cls, texts = family("thresholds:6"), []
    for goal in ("hypothesis", "diameter"):
        for eps in map(Fraction, ("1/6", "1/4", "1/3", "1")):
            value = brute_force.value(cls.matrix, "mq", None, eps, goal)
            texts.append(stating(value, el.solve(cls, "mq", eps=eps, goal=goal)))
    lean.accepts(texts)


@pytest.mark.parametrize("margin", ["slack", "noise"])
def test_noisy_contrasts_have_the_value_of_the_brute_force(lean, margin):
    rng, texts = random.Random(margin), []
    lengths = [0, Fraction(1, 2), 1, 1, 2, 3, float("inf")]
    for _ in range(10):
        matrix = random_question(rng, "mq", most=10)["matrix"]
        instances = range(len(matrix[0]))
        d = [[rng.choice(lengths) if x != y else 0 for y in instances] for x in instances]
        amount, eps = {margin: rng.choice([Fraction(2, 3), 1, 1, float("inf")])}, rng.choice([0, 0, Fraction(1, 2)])
        value = brute_force_games.contrastive(matrix, d, eps=eps, **amount)
        texts.append(stating(value, el.solve(matrix, measure_of("cs_min", **amount), distance=d, eps=eps)))
    lean.accepts(texts)


def test_first_contrasts_have_the_value_of_the_brute_force(lean):
    rng, texts = random.Random(0), []
    for name, margin in [("cs_min", {}), ("cs_prox", {}), ("cs_min", {"slack": 1}), ("cs_min", {"noise": 1})] * 2:
        matrix = random_question(rng, "mq", most=10)["matrix"]
        instances, eps = range(len(matrix[0])), rng.choice([0, 0, Fraction(1, 2)])
        d = [[rng.randrange(4) * (x != y) for y in instances] for x in instances]
        value = brute_force_games.contrastive(matrix, d, ties="first", by_radius=name == "cs_prox", eps=eps, **margin)
        texts.append(stating(value, el.solve(matrix, measure_of(name, ties="first", **margin), distance=d, eps=eps)))
    lean.accepts(texts)


def test_slack_under_l2_compares_the_roots(lean):
    """From a corner the lengths are 1, 1.41.., 2, 2.23.. and 2.82.., so these slacks lie on both sides of a gap."""
    cls, texts = family("rectangles:2,3"), []
    d = [[dist(x, y) for y in cls.instances] for x in cls.instances]
    rows = cls.matrix.tolist()[::3]
    for slack in map(Fraction, ("0.41", "0.42", "1")):
        value = brute_force_games.contrastive(rows, d, slack=slack)
        own = el.ConceptClass(rows, coordinates=cls.coordinates)
        texts.append(stating(value, el.solve(own, measure_of("cs_min", slack=slack), distance="l2")))
    lean.accepts(texts)


def test_wider_equivalence_queries_have_the_value_of_the_brute_force(lean):
    rng, texts = random.Random(0), []
    for _ in range(5):
        rows = random_question(rng, "mq", most=12)["matrix"]
        matrix, larger = rows[: len(rows) * 2 // 3], el.ConceptClass(rows)
        texts.append(stating(brute_force_games.proposals(rows, membership=True), el.solve(rows, "mq_eq")))
        for name in ("eq", "mq_eq"):
            value = brute_force_games.proposals(matrix, hypotheses=rows, membership=name == "mq_eq")
            texts.append(stating(value, el.solve(matrix, measure_of(name, hypotheses=larger))))
    lean.accepts(texts)


def test_a_users_game_has_the_value_of_the_brute_force(lean):
    cls, texts = family("thresholds:5"), []
    rows = brute_force.distinct_rows(cls.matrix)
    for eps in (0, Fraction(1, 4)):
        value = brute_force_games.minimax(rows, Pairs().queries(cls), Pairs().replies, eps)
        texts.append(stating(value, el.solve(cls, Pairs(), eps=eps)))
    lean.accepts(texts)
