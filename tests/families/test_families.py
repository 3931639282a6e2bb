import inspect
import itertools
import pickle
from typing import Any

import pytest

import exactlearn as el
from exactlearn import families
from exactlearn.families.family import REGISTRY, Family, register
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits

EXAMPLES = {Any: "a-b,b-c", int: 2, el.ConceptClass: families.thresholds(2)}  # An argument of each kind.


def rows(cls):
    return set(map(tuple, cls.matrix.tolist()))


@pytest.mark.parametrize(("m", "k"), [(1, 1), (2, 0), (3, 1), (3, 2), (3, 3), (4, 2)])
def test_decision_lists_match_their_definition(m, k):
    points, expected = list(itertools.product((0, 1), repeat=m)), set()
    for length in range(m + 1):
        for order in itertools.permutations(range(m), length):
            for signs, labels in itertools.product(*(itertools.product((0, 1), repeat=length + e) for e in (0, 1))):
                if sum(a != b for a, b in itertools.pairwise(labels)) <= k:
                    rules = list(zip(order, signs, labels))
                    expected.add(tuple(next((b for v, s, b in rules if x[v] == s), labels[-1]) for x in points))
    assert rows(families.decision_lists(m, k)) == expected


def test_monotone_dnf_matches_its_definition():
    points = list(itertools.product((0, 1), repeat=4))
    terms = [term for size in (1, 2, 3) for term in itertools.combinations(range(4), size)]
    formulas = itertools.combinations_with_replacement(terms, 3)
    expected = {tuple(any(all(x[v] for v in term) for term in formula) for x in points) for formula in formulas}
    assert rows(families.monotone_dnf(4, 3, 3)) == expected


def test_mastermind_marks():
    cls = families.mastermind(4, 3)
    assert cls.matrix[cls.column_of((0, 0, 1, 2)), cls.column_of((0, 1, 0, 0))] == 12  # One black, two white.


def test_families_are_lazy_seeded_and_pickle():
    assert pickle.loads(pickle.dumps(families.monomials(64))).domain_size == 2**64
    assert rows(families.random(20, 6, 1)) == rows(families.random(20, 6, 1)) != rows(families.random(20, 6, 2))
    assert len(families.random(64, 6)) == 64


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("monomial:3", "choose from .*clauses"),
        ("monomials", "needs the form monomials:m"),
        ("monomials:5..2", "empty"),
        ("monomials:0", "at least 1"),
        ("monomials:x", "neither a number"),
        ("monomials:1..99999999", "the limit is"),
    ],
)
def test_a_bad_family_is_named(text, message):
    with pytest.raises(el.InputError, match=message):
        families.parse(text)


@pytest.mark.parametrize("name", sorted(REGISTRY))
def test_a_family_pickles_and_is_read_back_from_its_name(name):
    required = [p for p in inspect.signature(REGISTRY[name]).parameters.values() if p.default is p.empty]
    cls = getattr(families, name)(*(EXAMPLES[parameter.annotation] for parameter in required))
    (parsed,) = families.parse(cls.name)
    copy = pickle.loads(pickle.dumps(cls))
    assert (copy.name, copy.domain_size) == (parsed.name, parsed.domain_size) == (cls.name, cls.domain_size)
    if cls.domain_size is not None:
        assert rows(copy) == rows(parsed)
        assert copy.shape[1] == cls.domain_size
    if cls.domain_size is not None and (formula := copy.compact()):
        table = formula.definition.table(name, Limits())
        assert sorted(table.labels[table.codes].tolist()) == sorted(cls.matrix.tolist())


def test_a_new_family_may_take_text(monkeypatch):
    def letters(n: int, words: str):
        return Family(letters, (n, words), table, domain_size=n, distance=None)

    def table(cls, limits, n, words):
        return Table.of([list(word[:n]) for word in words.split(",")])

    monkeypatch.setitem(REGISTRY, "letters", letters)
    short, long = families.parse("letters:1..2,ab,ac,bc")
    assert (short.matrix.tolist(), el.solve(long, "mq").value) == ([["a"], ["b"]], 2)
    assert long.symbolic().concept(1)(1) == "c"


def test_a_name_is_registered_once():
    def monomials(m: int): ...

    with pytest.raises(ValueError, match="two families are named monomials"):
        register(monomials)
