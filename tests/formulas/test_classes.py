import pickle
import subprocess
import sys
from itertools import combinations, product

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

import exactlearn as el
from brute_force import replies
from exactlearn import families
from exactlearn.core.moves import Query
from exactlearn.families import real_rectangles, real_thresholds
from exactlearn.formulas import tabulation
from exactlearn.symbolic import Metric, VersionSpace
from generators import matrices_with_distance

FAMILIES = [
    *(f"{name}:1..3" for name in ("monotone_monomials", "monomials", "clauses", "parities", "power_set")),
    *(
        "decision_lists:1..3,0..3",
        "decision_lists:4,2",
        "monotone_dnf:1..4,1..3,1..3",
        "thresholds:1..4",
        "singletons:1..4",
    ),
    *("rectangles:1..2,1..3", "mastermind:1..3,1..3", "xor_lift:monomials:2", "xor_lift:thresholds:3"),
]
t, x = z3.Ints("t x")


def afresh(cls):
    """The family's formula, without its table."""
    s = cls.symbolic()
    return el.SymbolicClass(
        s.formula, s.parameters, s.variables, constraint=s.parameter_space.constraint, domain=s.space.constraint
    )


@pytest.mark.parametrize("text", FAMILIES)
def test_each_formula_denotes_exactly_its_table(text):
    for cls in families.parse(text):
        formula = afresh(cls)
        assert sorted(formula.matrix.tolist()) == sorted(cls.matrix.tolist()), cls.name
        assert formula.coordinates.tolist() == cls.coordinates.tolist()


@pytest.mark.parametrize("text", ["monotone_dnf:3,2,2", "decision_lists:3,2", "rectangles:2,3", "mastermind:2,3"])
def test_solvers_tabulate_as_numpy_does(text, monkeypatch):
    monkeypatch.setattr(tabulation, "MAX_BOX", 0)
    (cls,) = families.parse(text)
    assert afresh(cls).matrix.tolist() == sorted(cls.matrix.tolist())


def test_real_parameters_on_a_finite_domain():
    w, v = z3.Reals("w0 w1 w2 w3"), z3.Bools("a b c")
    halfspaces = el.SymbolicClass(z3.Sum([z3.If(bit, weight, 0) for bit, weight in zip(v, w)]) >= w[3], w, v)
    assert (len(halfspaces), el.solve(halfspaces, "vc").value) == (104, 4)


def test_large_numbers_stay_exact():
    cls = el.SymbolicClass(
        x * 2**62 < t * 2**62, [t], [x], constraint=z3.And(t >= 0, t <= 5), domain=z3.Or(x == 0, x == 4, x == 10**30)
    )
    assert cls.matrix.tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0]]


def test_a_symbolic_class_goes_where_a_class_goes():
    cls = pickle.loads(pickle.dumps(el.SymbolicClass(x < t, [t], [x], domain=z3.And(x >= 0, x < 7))))
    values = [el.solve(cls, measure).value for measure in ("mq", "cs_min", "eq", "littlestone")]
    assert values == [3, 1, 3, 3]
    assert cls.row_of((1000,)) == cls.row_of(cls.concept(7)) == 7
    assert cls.concept(3).nearest(0).point == (3,)


def test_a_matrix_keeps_its_names():
    cls = el.ConceptClass(
        [["no", "yes"], ["yes", "yes"]], concepts=["p", "q"], instances=["u", "v"], distance="discrete"
    )
    assert cls.symbolic().concept("p").nearest("u") == el.Reply("no", "v", "yes")
    assert families.monomials(3).symbolic().concept("v1 & ~v3").nearest("011").point == (1, 1, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: el.SymbolicClass(x < t, [], [x]), "undeclared Int variable t"),
        (lambda: el.SymbolicClass(x < t, [t, x], [x]), "both"),
        (lambda: el.SymbolicClass(x < t, [t], [x], domain=x < t), "undeclared"),
        (lambda: el.SymbolicClass(x < t, [t], [x]).matrix, "infinitely many"),
        (lambda: el.solve(el.SymbolicClass(x < t, [t], [x], constraint=t < t), "mq"), "no values of the parameters"),
        (lambda: el.solve(real_thresholds(), "vc"), "infinitely many"),
        (lambda: real_rectangles(1).concept((0.7, 0.2)), "breaks the constraint"),
        (lambda: real_rectangles(0), "at least 1"),
        (lambda: el.identifies(families.parities(3), "sd", []), "not for sd"),
        (lambda: el.identifies(families.parities(3), "mq", [(0, 0)]), "wrong length"),
        (lambda: el.identifies(families.parities(3), "cs_prox", [(0, 0, 0)]), "radius"),
        (lambda: VersionSpace(families.parities(2), "mq").update("00", 5), "label"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(el.InputError, match=message):
        call()


def test_importing_the_families_loads_no_solver():
    code = "import sys, exactlearn.families; assert not {'numba', 'z3', 'pysat'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@st.composite
def games(draw):
    """A class, a measure, the distance as given and as a matrix, and queries as the brute force takes them."""
    measure = draw(st.sampled_from(["mq", "cs_min", "cs_min", "cs_prox"]))
    if draw(st.integers(0, 3)) == 0:
        matrix, gaps = draw(matrices_with_distance())
        cls, distance = el.ConceptClass(matrix), gaps
    else:
        texts = [
            "monomials:3",
            "parities:3",
            "decision_lists:3,2",
            "monotone_dnf:3,2,2",
            "rectangles:2,3",
            "mastermind:2,3",
        ]
        (cls,) = families.parse(draw(st.sampled_from(texts)))
        width = cls.coordinates.shape[1]
        weights = draw(st.none() | st.lists(st.integers(0, 3), min_size=width, max_size=width))
        distance = Metric(draw(st.sampled_from(["hamming", "l1", "linf", "discrete"])), weights)
        gaps = [[distance(p, q) for q in cls.instances] for p in cls.instances]
    query = st.integers(0, cls.shape[1] - 1)
    queries = draw(st.lists(st.tuples(query, st.integers(0, 3)) if measure == "cs_prox" else query, max_size=7))
    return cls, measure, distance, gaps, queries


def possible(cls, measure, row, query, gaps):
    found = replies(measure, row, query, gaps, None)
    if measure == "mq":
        return {el.Reply(label) for label in found}
    return {el.Reply(label, None if y is None else cls.instances[y], other) for label, y, other in found}


def named(cls, query):
    return Query(cls.instances[query[0]], query[1]) if isinstance(query, tuple) else Query(cls.instances[query])


@settings(max_examples=80)
@given(games())
def test_identifies_matches_the_definition(game):
    cls, measure, distance, gaps, queries = game
    options = [[possible(cls, measure, row, query, gaps) for query in queries] for row in cls.matrix.tolist()]
    confused = any(all(p & q for p, q in zip(*pair)) for pair in combinations(options, 2))
    verdict = el.identifies(cls, measure, [named(cls, query) for query in queries], distance)
    assert verdict.status == ("refuted" if confused else "proved")
    if confused:
        witness = pickle.loads(pickle.dumps(verdict)).witness
        assert witness.first(witness.instance) != witness.second(witness.instance)
        for concept, (query, reply) in product(witness[:2], zip(queries, witness.replies)):
            assert reply in options[cls.row_of(list(map(concept, cls.instances)))][queries.index(query)]


@settings(max_examples=50)
@given(games(), st.randoms(use_true_random=False))
def test_version_space_keeps_exactly_those_that_could_reply(game, rng):
    cls, measure, distance, gaps, queries = game
    space, remaining = VersionSpace(cls, measure, distance), cls.matrix.tolist()
    for query in queries[:3]:
        source = rng.choice(remaining if remaining and rng.random() < 0.8 else cls.matrix.tolist())
        reply = rng.choice(sorted(possible(cls, measure, source, query, gaps), key=repr))
        remaining = [row for row in remaining if reply in possible(cls, measure, row, query, gaps)]
        member = space.update(named(cls, query), reply).member()
        assert space.identified() == (len(remaining) == 1)
        assert list(map(member, cls.instances)) in remaining if remaining else member is None


def test_the_papers_queries_identify_large_classes():
    assert el.identifies(families.monomials(64), "cs_min", queries=[(0,) * 64, (1,) * 64])
    assert el.identifies(families.monomials(64), "cs_min", [(0,) * 64]).status == "refuted"
    assert el.identifies(families.monotone_monomials(4), "cs_min", ["0000"], distance="linf").status == "refuted"
    assert el.identifies(families.monomials(64), "cs_min", [], time_limit=0).status == "unknown"


def test_replies_on_the_reals():
    space = VersionSpace(real_rectangles(2)).update((0, 0), el.Reply(0, (0.25, 0.5)))
    assert not space.identified()
    assert space.update((1, 1), el.Reply(0, (0.75, 0.5))).identified()
    assert space.member().parameters == (0.25, 0.5, 0.75, 0.5)
    assert el.identifies(real_rectangles(2), "cs_min", [(0, 0), (1, 1)], "linf").status == "refuted"
    assert el.identifies(real_thresholds(), "cs_prox", [(0, 1)]).status == "refuted"
    # An inner query hears of the nearer end only, which no local test of the reply can see.
    inner = VersionSpace(real_rectangles(1)).update(0.5, el.Reply(1, 0.2)).update(1, el.Reply(0, 0.7))
    assert inner.member() is None
