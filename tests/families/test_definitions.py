"""Families and operations against their definitions."""

from fractions import Fraction
from itertools import combinations, combinations_with_replacement, groupby, permutations, product

import networkx as nx
import numpy as np
import pytest

import exactlearn as el
from exactlearn import families


def rows(cls):
    return set(map(tuple, cls.matrix.tolist()))


def cube(m):
    return list(product((0, 1), repeat=m))


def sets(cls):
    return {frozenset(x for x, label in zip(cls.instances, row) if label) for row in cls.matrix}


def test_halfspaces_are_all_there_and_are_what_their_names_say():
    assert [len(families.halfspaces(m)) for m in range(1, 6)] == [4, 14, 104, 1882, 94572]
    cls = families.halfspaces(4)
    for name, row in zip(cls.concepts, cls.matrix.tolist()):
        left, least = {"true": ("", 0), "false": ("", 1)}.get(name) or name.split(" >= ")
        terms = [term.split("v") for term in left.replace(" ", "").replace("-", "+-").split("+") if term]
        weights = {int(index) - 1: int(weight + "1" * (weight in ("", "-"))) for weight, index in terms}
        assert row == [sum(weight * x[v] for v, weight in weights.items()) >= int(least) for x in cube(4)]


@pytest.mark.parametrize(("n", "k"), [(1, 1), (4, 0), (6, 1), (7, 2), (5, 9)])
def test_interval_unions(n, k):
    assert rows(families.interval_unions(n, k)) == {row for row in cube(n) if sum(run for run, _ in groupby(row)) <= k}


@pytest.mark.parametrize("k", range(5))
def test_juntas(k):
    def relevant(row):
        return sum(any(row[x] != row[x ^ 1 << v] for x in range(8)) for v in range(3))

    cls = families.juntas(3, k)
    assert rows(cls) == {row for row in cube(8) if relevant(row) <= k}
    assert k < 2 or cls.matrix[cls.row_of("v1 v3: 0010")].tolist() == [x[0] and not x[2] for x in cube(3)]


@pytest.mark.parametrize(("s", "z"), [(1, 3), (2, 1), (2, 2), (3, 5)])
def test_dnf(s, z):
    terms = [term for term in product((0, 1, None), repeat=3) if 1 <= 3 - term.count(None) <= z]
    tables = [[all(want in (None, bit) for want, bit in zip(term, x)) for x in cube(3)] for term in terms]
    expected = {tuple(map(any, zip(*chosen))) for chosen in combinations_with_replacement(tables, s)}
    assert rows(families.dnf(3, s, z)) == expected


def test_group_testing():
    defectives = [items for items in cube(4) if sum(items) <= 2]
    assert rows(families.group_testing(4, 2)) == {tuple(np.array(cube(4)) @ items > 0) for items in defectives}


@pytest.mark.parametrize("q", [2, 3, 4, 5, 8, 9, 16])
def test_two_lines_of_a_plane_meet_once(q):
    lines = families.projective_plane(q).matrix.astype(float)
    assert np.array_equal(lines @ lines.T, 1 + q * np.eye(q * q + q + 1))


@pytest.mark.parametrize("seed", range(12))
def test_balls_and_convex_sets(seed):
    graph = nx.gnp_random_graph(6, 0.4, seed, directed=seed % 3 == 0)
    graph = nx.relabel_nodes(graph, dict(enumerate("fedcba" if seed % 2 else [3, 1, 5, 0, 2, 4])))
    for place, edge in enumerate(graph.edges):
        graph.edges[edge]["weight"] = Fraction(1 + place * seed % 4, 2)
    gaps = dict(nx.all_pairs_dijkstra_path_length(graph))
    balls = {frozenset(y for y in gaps[x] if gaps[x][y] <= radius) for x in graph for radius in gaps[x].values()}
    assert sets(families.balls(graph)) == balls

    def convex(nodes):
        pairs = [(x, y) for x, y in permutations(nodes, 2) if y in gaps[x]]
        return all(set(path) <= set(nodes) for pair in pairs for path in nx.all_shortest_paths(graph, *pair, "weight"))

    cls = families.convex_sets(graph)
    assert sets(cls) == {frozenset(nodes) for size in range(7) for nodes in combinations(graph, size) if convex(nodes)}
    matrix = [[gaps[x].get(y, np.inf) for y in cls.instances] for x in cls.instances]
    assert el.solve(cls, "cs_min").value == el.solve(cls, "cs_min", matrix).value


def test_operations_keep_names_and_distances(tmp_path):
    cls = el.ConceptClass([["no", "no"], ["no", "yes"]], concepts=["cat", "dog"], instances=["a", "b"])
    assert cls.dual().to_frame().equals(cls.to_frame().T)
    assert cls.complement().matrix[cls.row_of("dog")].tolist() == ["yes", "no"]
    assert el.ConceptClass([[1, 1]]).complement().matrix.tolist() == [[0, 0]]
    assert rows(families.monomials(2).complement()) == rows(families.clauses(2))
    mixed = cls.product(families.singletons(2))
    assert (mixed.instances, mixed.distance) == (("a", "b", 0, 1), None)
    assert mixed.matrix[mixed.row_of("(dog, x = 0)")].tolist() == ["no", "yes", 1, 0]

    (both,) = families.parse("product:monotone_dnf:2,1,2,dual:thresholds:2")
    first, second = families.monotone_dnf(2, 1, 2), families.thresholds(2).dual()
    assert rows(both) == {one + other for one in rows(first) for other in rows(second)}
    square = families.thresholds(3).product(families.thresholds(3))
    assert square.instances[2:4] == ("1.2", "2.0")
    assert square.distance.values[0].tolist() == [0, 1, 2, np.inf, np.inf, np.inf]
    square.save(tmp_path / "square.json")
    assert el.solve(el.read(tmp_path / "square.json"), "cs_prox").value == el.solve(square, "cs_prox").value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("halfspaces:6", "the limit is 5"),
        ("juntas:5,5", "too large"),
        ("juntas:9000,9000", "too large"),
        ("dnf:5,9,5", "too large"),
        ("dnf:9000,9000,9000", "too large"),
        ("interval_unions:1000000,1000000", "too large"),
        ("group_testing:9000,9000", "too large"),
        ("projective_plane:6", "prime power"),
        ("projective_plane:128", "too large"),
        ("balls:petersen", "written as its edges"),
        ("complement:mastermind:2,2", "two labels"),
        ("product:parities:2", "needs the form"),
        ("product:power_set:13,power_set:13", "too large"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(el.InputError, match=message):
        families.parse(text)[0].tabulate()
