import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F
from itertools import product
from math import ceil, floor
from operator import eq, gt, le, lt

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.formula import CNF

import exactlearn as el
from exactlearn.symbolic import Metric

BITS = z3.Bools("a b c d e")
a, b, c = BITS[:3]
x, y = z3.Reals("x y")
i, j = z3.Ints("i j")


def gap(name, weights, p, q):
    gaps = [
        w * (u != v if name in ("hamming", "discrete") else abs(u - v) ** (1 + (name == "l2")))
        for w, u, v in zip(weights, p, q)
    ]
    return max(gaps) if name in ("linf", "discrete") else sum(gaps)


def nearest_points(holds, points, point, name, weights):
    opposite = {q: gap(name, weights, point, q) for q in points if holds(q) != holds(point)}
    return [q for q in opposite if opposite[q] == min(opposite.values())]


def joined(operands):
    """Formulas, each with the Python function that it means."""
    rules = {
        "and": (z3.And, all),
        "or": (z3.Or, any),
        "nand": (lambda f: z3.Not(z3.And(f)), lambda v: not all(v)),
        "xor": (lambda f: z3.Xor(*f[:2]), lambda v: v[0] != v[1]),
        "iff": (lambda f: f[0] == f[1], lambda v: v[0] == v[1]),
        "implies": (lambda f: z3.Implies(*f[:2]), lambda v: v[0] <= v[1]),
        "if": (lambda f: z3.If(f[0], f[1], f[-1]), lambda v: v[1] if v[0] else v[-1]),
        "at most": (lambda f: z3.AtMost(*f, 1), lambda v: sum(v) <= 1),
        "sum": (lambda f: z3.Sum([z3.If(g, 2, 0) for g in f]) >= 3, lambda v: sum(v) >= 2),
    }

    def build(name, parts):
        return rules[name][0]([f for f, _ in parts]), lambda p: rules[name][1]([bool(g(p)) for _, g in parts])

    return st.builds(
        build, st.sampled_from(["and", "or"] * 3 + list(rules)), st.lists(operands, min_size=2, max_size=4)
    )


LEAVES = [(v, lambda p, k=k: p[k] == 1) for k, v in enumerate(BITS)]
LEAVES += [(z3.Not(v), lambda p, k=k: p[k] == 0) for k, v in enumerate(BITS)]
LEAVES += [(z3.BoolVal(truth), lambda p, truth=truth: truth) for truth in (False, True)]
formulas = st.recursive(st.sampled_from(range(len(LEAVES))).map(LEAVES.__getitem__), joined, max_leaves=14)


@settings(max_examples=150)
@given(
    formulas,
    st.lists(st.tuples(*[st.integers(0, 1)] * 5), min_size=1, max_size=3),
    st.sampled_from(["hamming", "l1", "linf", "discrete"]),
    st.none() | st.lists(st.sampled_from([0, 1, 2, 3, F(1, 3)]), min_size=5, max_size=5),
    st.sampled_from(["auto", "sat", "z3"]),
    st.sampled_from([0, 1, 1.5, 2]),
)
def test_boolean_replies_match_the_definition(formula, points, name, weights, engine, radius):
    concept, holds, scale = el.Concept(formula[0], BITS), formula[1], weights or [1] * 5
    for point in points:
        tied = nearest_points(holds, product((0, 1), repeat=5), point, name, scale)
        least = gap(name, scale, point, tied[0]) if tied else None
        reply = concept.nearest(point, name, engine, weights=weights)
        assert (reply.label, reply.distance) == (holds(point), least) == (concept(point), least)
        assert reply.point in (tied or [None])
        assert [r.point for r in concept.all_nearest(point, Metric(name, weights), engine)] == (tied or [None])
        near = concept.within(point, radius, name, engine, weights=weights)
        assert near.point in (tied if tied and least <= radius else [None])


@settings(max_examples=40)
@given(st.randoms(use_true_random=False), st.booleans())
def test_overlapping_cores_on_larger_cnfs(rng, weighted):
    clauses = [[v * rng.choice((1, 1, 1, -1)) for v in rng.sample(range(1, 11), rng.choice((2, 3)))] for _ in range(18)]
    weights = [rng.randint(1, 4) if weighted else 1 for _ in range(10)]
    concept = el.Concept(CNF(from_clauses=[*clauses, [10, -10]]))
    points = list(product((0, 1), repeat=10))
    models = {p for p in points if all(any(p[abs(v) - 1] == (v > 0) for v in clause) for clause in clauses)}
    for point in points[:3]:
        replies = concept.all_nearest(point, weights=weights if weighted else None)
        assert [r.point for r in replies] == (
            nearest_points(models.__contains__, points, point, "l1", weights) or [None]
        )


def test_one_concept_answers_many_points_from_many_threads():
    v = z3.Bools([f"v{k}" for k in range(60)])
    concept = el.Concept(z3.And([z3.Or(v[k : k + 3]) for k in range(0, 60, 3)]), v)
    points = [[int(k % 3 == seed % 3 and k < 3 * (seed % 20)) for k in range(60)] for seed in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert [r.distance for r in pool.map(concept.nearest, points)] == [20 - seed % 20 for seed in range(200)]


@pytest.mark.parametrize("name", ["hamming", "l1", "l2", "linf"])
@pytest.mark.parametrize("point", [(0, 0), (2, 2), (4, 1), (-3, 4)])
def test_integer_replies_match_the_definition(name, point):
    box = z3.And(i >= -4, i <= 4, j >= -4, j <= 4)
    concept = el.Concept(z3.Or(z3.And(i >= 1, j >= 1, i + j <= 5), i - 2 * j == 9), [i, j], domain=box)

    def holds(p):
        return (min(p) >= 1 and sum(p) <= 5) or p[0] - 2 * p[1] == 9

    tied = nearest_points(holds, product(range(-4, 5), repeat=2), point, name, [1, 1])
    assert [reply.point for reply in concept.all_nearest(point, name)] == tied


@pytest.mark.parametrize(
    ("formula", "point", "name", "expected"),
    [
        (x <= 0.3, (0.1, 5), "l1", (1, (F(3, 10), 5), 1, F(1, 5))),  # The boundary has the query's own label.
        (x <= 0.3, (1, 5), "l1", (0, (F(3, 10), 5), 1, F(7, 10))),
        (x < 0.3, (0.3, 0), "l1", (0, (F(3, 10), 0), 0, 0)),
        (x + y >= 1, (0, "1/3"), "linf", (0, (F(1, 3), F(2, 3)), 1, F(1, 3))),
        (z3.Or(z3.And(x < 1, x > 1), x > 4), (0, 0), "l1", (0, (4, 0), 0, 4)),  # An empty piece has no closure.
        (z3.Or(x <= 1, x > 1), (0, 0), "l1", (1, None, None, None)),
        (z3.And(x == 2, y == 3), (2, 3), "l1", (1, (2, 3), 1, 0)),
        (z3.If(x > 0, x, -x) + 2 * y > 3, (0, 0), "l1", (0, (0, F(3, 2)), 0, F(3, 2))),
        (z3.And(x != y, x > 1, y > 1), (0, 0), "linf", (0, (1, 1), 0, 1)),
        (z3.And(x > 0, y == 7), (0, 0), "hamming", (0, (0, 7), 0, 1)),
    ],
)
def test_reals_follow_the_closure_rule_exactly(formula, point, name, expected):
    reply = el.Concept(formula, [x, y]).nearest(point, name)
    assert (reply.label, reply.point, reply.point_label, reply.distance) == expected


SIDES = [
    (compare(variable, bound), lambda p, k=k, compare=compare, bound=bound: compare(p[k], bound))
    for k, variable in enumerate((x, y))
    for compare in (lt, le, eq, gt)
    for bound in range(3)
]


@settings(max_examples=40)
@given(
    st.recursive(st.sampled_from(range(len(SIDES))).map(SIDES.__getitem__), joined, max_leaves=6),
    st.tuples(*[st.integers(-1, 3)] * 2),
    st.sampled_from(["l1", "linf", "hamming"]),
)
def test_real_replies_match_a_grid_of_cells(formula, point, name):
    """All bounds are whole, so a half-integer stands for an open cell, whose closure has its whole neighbours."""
    holds, halves = formula[1], [F(k, 2) for k in range(-2, 7)]
    cells = [cell for cell in product(halves, repeat=2) if holds(cell) != holds(point)]
    closure = [q for cell in cells for q in product(*[{floor(v), ceil(v)} for v in cell])]
    reply = el.Concept(formula[0], [x, y]).nearest(point, name)
    assert reply.distance == min((gap(name, [1, 1], point, q) for q in closure), default=None)


def test_radius_is_inclusive_and_exact():
    concept = el.Concept(x > 0.3, [x])
    assert concept.within(0.2, 0.1).point == (F(3, 10),)
    assert concept.within(0.2, "0.0999999999999999999").point is None


def test_mixed_sorts_and_several_labels():
    reply = el.Concept(z3.And(a, i >= 2, x > i), [a, i, x]).nearest({a: False, "i": 0, x: 0}, weights=[5, 1, 1])
    assert (reply.point, reply.distance) == ((1, 2, 2), 9)
    assert el.Concept(z3.If(i < 0, 7, z3.If(i < 9, 8, 9)), [i]).nearest(6) == el.Reply(8, (9,), 9)


def test_a_majority_of_many_variables():
    v = z3.Bools([f"v{k}" for k in range(100)])
    assert el.Concept(z3.AtLeast(*v, 50), v).nearest([1] * 7 + [0] * 93, time_limit=60).distance == 43


def test_endless_ties_are_refused():
    with pytest.raises(el.TooLarge, match="infinitely many"):
        el.Concept(x + y >= 1, [x, y]).all_nearest((0, 0), limit=5)


def test_weighted_equations_on_the_sat_engine():
    concept = el.Concept(z3.PbEq([(a, 2), (b, 3), (c, -1)], 4), [a, b, c])
    assert concept.nearest("000", engine="sat").point == (1, 1, 1)


@pytest.mark.parametrize("formula", [6 / i == 7, 6 % i == 7, x / i > 2, i**j == 5])
def test_division_by_zero_is_refused_unless_excluded(formula):
    with pytest.raises(el.InputError, match="divide by zero"):
        el.Concept(formula, [i, j, x])
    with pytest.raises(el.InputError, match="divide by zero"):
        el.SymbolicClass(formula, [i], [j, x])
    assert el.Concept(formula, [i, j, x], domain=i > 0)((1, 1, 1)) == 0


@given(st.randoms(use_true_random=False))
@settings(max_examples=25, deadline=None)
def test_decision_lists_match_the_definition(rng):
    rules = [
        (rng.choices(range(5), k=rng.randint(1, 3)), rng.choices((0, 1), k=3), rng.random() < 0.5) for _ in range(7)
    ]
    formula = z3.BoolVal(False)
    for places, bits, label in reversed(rules):
        formula = z3.If(z3.And([BITS[p] if bit else z3.Not(BITS[p]) for p, bit in zip(places, bits)]), label, formula)
    concept, points = el.Concept(formula, BITS), list(product((0, 1), repeat=5))
    labels = {
        p: next((label for places, bits, label in rules if all(p[k] == bit for k, bit in zip(places, bits))), False)
        for p in points
    }
    for p in points:
        gaps = {q: gap("hamming", [1] * 5, p, q) for q in points if labels[q] != labels[p]}
        reply = concept.nearest(p)
        assert (reply.label, gaps.get(reply.point)) == (labels[p], min(gaps.values(), default=None))


def test_names_that_smtlib_reserves_pickle():
    variables = z3.Bools(["or", "true", "P(a|b)"])
    concept = pickle.loads(pickle.dumps(el.Concept(z3.And(variables), variables)))
    assert all(map(z3.eq, concept.variables, variables))
    assert concept.nearest("000").point == (1, 1, 1)


def test_concepts_pickle():
    concept = el.Concept(z3.And(a, z3.Not(b)), [a, b])
    assert concept.nearest("01") == pickle.loads(pickle.dumps(concept)).nearest("01") == el.Reply(0, (1, 0), 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: el.Concept(z3.And(a, b), [a]), "undeclared Bool variable b"),
        (lambda: el.Concept(z3.Function("f", z3.IntSort(), z3.BoolSort())(i), [i]), "undeclared function f"),
        (lambda: el.Concept(z3.BitVec("w", 4) == 1, [z3.BitVec("w", 4)]), "unsupported sort"),
        (lambda: el.Concept(z3.Exists(j, i < j), [i]), "quantifier"),
        (lambda: el.Concept(x + 1, [x]), "Boolean Z3 formula"),
        (lambda: el.Concept(a), "list of its variables"),
        (lambda: el.Concept(a, [a, a]), "listed twice"),
        (lambda: el.Concept(a, ["a"]), "not a variable"),
        (lambda: el.Concept(z3.Bool("a", z3.Context()), [a]), "main context"),
        (lambda: el.Concept(a, [a]).nearest((0, 1)), "2 values for 1 variable"),
        (lambda: el.Concept(a, [a]).nearest([2]), "0 or 1"),
        (lambda: el.Concept(i > 0, [i]).nearest([0.5]), "whole number"),
        (lambda: el.Concept(x > 0, [x]).nearest([float("nan")]), "finite number"),
        (lambda: el.Concept(i > 0, [i], domain=i < 5).nearest([7]), "breaks the constraint"),
        (lambda: el.Concept(i > 0, [i]).nearest([0], engine="sat"), "needs a propositional formula"),
        (lambda: el.Concept(a, [a]).nearest([0], engine="search"), "unknown engine"),
        (lambda: el.Concept(a, [a]).nearest([0], "l7"), "unknown distance"),
        (lambda: el.Concept(a, [a]).nearest([0], weights=[1, 2]), "2 weights"),
        (lambda: el.Concept(a, [a]).nearest([0], weights=[-1]), "negative"),
        (lambda: el.Concept(a, [a]).within([0], -1), "negative"),
        (lambda: el.Concept(x > 0, [x]).nearest([0], "l2"), "l2"),
        (lambda: el.Concept(x * x > 2, [x]).nearest([0]), "linear"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(el.InputError, match=message):
        call()
