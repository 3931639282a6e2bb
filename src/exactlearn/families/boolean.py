"""Families on the Boolean cube {0,1}^m. A concept is built as its truth table, a Python int."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations, product
from math import comb
from operator import and_
from typing import Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass, Family, Table
from exactlearn.core.arguments import whole
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.matrices.labels import check_size
from exactlearn_solvers.runtime.limits import Limits

MAX_VARIABLES = 10_000
Named = Iterator[tuple[str, int]]


def monotone_monomials(m: int) -> ConceptClass:
    """The 2^m conjunctions of variables. The empty one is constant 1."""
    return _family("monotone_monomials", _monotone_monomials, m)


def monomials(m: int) -> ConceptClass:
    """The 3^m conjunctions of literals that are not contradictory. The empty one is constant 1."""
    return _family("monomials", _monomials, m)


def clauses(m: int) -> ConceptClass:
    """The 3^m disjunctions of literals that are not tautologies. The empty one is constant 0."""
    return _family("clauses", _clauses, m)


def parities(m: int) -> ConceptClass:
    """The 2^m sums of variables modulo 2. The empty one is constant 0."""
    return _family("parities", _parities, m)


def decision_lists(m: int, k: int) -> ConceptClass:
    """The 1-decision lists with at most k label alternations, the default label counted."""
    return _family("decision_lists", _decision_lists, m, whole("k", k, 0))


def monotone_dnf(m: int, s: int, z: int) -> ConceptClass:
    """The disjunctions of 1 to s monotone terms, each of 1 to z variables."""
    return _family("monotone_dnf", _monotone_dnf, m, whole("s", s), whole("z", z))


def xor_lift(cls: ConceptClass) -> ConceptClass:
    """{c ⊕ v : c in cls} for one more variable v, on which no contrastive example tells anything new."""
    if not isinstance(cls, ConceptClass) or cls.domain_size is None:
        raise InputError(f"xor_lift needs a ConceptClass on finitely many instances, not {cls!r}")
    distance = cls.distance if isinstance(cls.distance, str) else None
    return Family("xor_lift", (cls,), _xor_lift, 2 * cls.domain_size, distance)


def cube_table(m: int, tables: Sequence[int], names: Sequence[str] | None = None) -> Table:
    """Tabulate truth tables. Bit i labels the i-th point in lexicographic order."""
    check_size(f"a class on {m} bits", len(tables), 2 ** whole("bits", m))
    if any(not 0 <= table < 1 << 2**m for table in tables):
        raise InputError(f"a truth table on {m} bits is a whole number below 2^{2**m}")
    width = (2**m + 7) // 8
    packed = np.frombuffer(b"".join(int(table).to_bytes(width, "little") for table in tables), np.uint8)
    matrix = np.unpackbits(packed.reshape(-1, width), axis=1, count=2**m, bitorder="little")
    points = list(product((0, 1), repeat=m))
    return signed(Table.of(matrix, names, points, np.array(points)))


def signed(table: Table) -> Table:
    """Give a family's matrix ordinary integers, on which users' arithmetic does not wrap around."""
    return Table(table.codes, table.labels.astype(np.int64), table.concepts, table.instances, table.coordinates)


def _family(name: str, build: Callable[..., Table], m: int, *more: int) -> ConceptClass:
    if whole("m", m) > MAX_VARIABLES:
        raise TooLarge(f"{name} is given {m:,} variables; the limit is {MAX_VARIABLES:,}")
    return Family(name, (int(m), *more), build, 2 ** int(m), "hamming")


def _collect(cls: Family, limits: Limits, m: int, at_least: int, concepts: Named) -> Table:
    check_size(cls.name, at_least, 2**m)
    names, tables = [], []
    for name, table in concepts:
        names.append(name)
        tables.append(table)
        if len(tables) % 256 == 0:
            limits.check(f"tabulating {cls.name}")
            check_size(cls.name, len(tables), 2**m)
    return cube_table(m, tables, names)


def _literals(m: int) -> list[tuple[tuple[str, int], tuple[str, int]]]:
    """For each variable, the name and truth table of it and of its negation."""
    everywhere = (1 << 2**m) - 1
    literals = []
    for index in range(m):
        run = 2 ** (m - 1 - index)
        table = int(("1" * run + "0" * run) * 2**index, 2)
        literals.append(((f"v{index + 1}", table), (f"~v{index + 1}", everywhere ^ table)))
    return literals


def _joined(m: int, signs: int, symbol: str) -> Named:
    """Join every choice of at most one of the first `signs` literals of each variable."""
    join: Any = {"&": int.__and__, "|": int.__or__, "^": int.__xor__}[symbol]
    empty = (1 << 2**m) - 1 if symbol == "&" else 0
    for choice in product(*([None, *pair[:signs]] for pair in _literals(m))):
        chosen = [literal for literal in choice if literal]
        name = f" {symbol} ".join(name for name, _ in chosen) or ("true" if empty else "false")
        yield name, reduce(join, (table for _, table in chosen), empty)


def _monotone_monomials(cls: Family, limits: Limits, m: int) -> Table:
    return _collect(cls, limits, m, 2**m, _joined(m, 1, "&"))


def _monomials(cls: Family, limits: Limits, m: int) -> Table:
    return _collect(cls, limits, m, 3**m, _joined(m, 2, "&"))


def _clauses(cls: Family, limits: Limits, m: int) -> Table:
    return _collect(cls, limits, m, 3**m, _joined(m, 2, "|"))


def _parities(cls: Family, limits: Limits, m: int) -> Table:
    return _collect(cls, limits, m, 2**m, _joined(m, 1, "^"))


def _decision_lists(cls: Family, limits: Limits, m: int, k: int) -> Table:
    # A list is a sequence of blocks of literals, with alternating labels. It is the only one for its function
    # once the last block has two literals or more, since a lone last literal can be negated into the block before.
    def blocks(free: tuple[Any, ...], undecided: int, label: int, left: int, text: str, table: int) -> Named:
        for size in range(1, len(free) + 1) if left else ():
            for block in combinations(free, size):
                rest = tuple(pair for pair in free if pair not in block)
                for chosen in product(*block):
                    after = reduce(and_, (~literal for _, literal in chosen), undecided)
                    longer = f"{text}{' | '.join(name for name, _ in chosen)} -> {label}, "
                    decided = table | (undecided ^ after if label else 0)
                    if size > 1 or (not text and label):
                        yield f"{longer}else {1 - label}", decided | (0 if label else after)
                    yield from blocks(rest, after, 1 - label, left - 1, longer, decided)

    def lists() -> Named:
        everywhere = (1 << 2**m) - 1
        yield from (("false", 0), ("true", everywhere))
        for label in (1, 0):
            yield from blocks(tuple(_literals(m)), everywhere, label, k, "", 0)

    on_all_variables = 2 ** (m + 1) * min(k, m - 1, 20) ** max(m - min(k, 20) - 1, 0) if k > 1 and m > 2 else 2
    return _collect(cls, limits, m, max(3**m if k else 2, on_all_variables), lists())


def _monotone_dnf(cls: Family, limits: Limits, m: int, s: int, z: int) -> Table:
    # Each function has one formula in which no term contains another.
    def formulas(terms: list[tuple[str, int]], left: int, text: str, table: int) -> Named:
        for index, (name, term) in enumerate(terms):
            yield text + name, table | term
            if left > 1:
                later = [other for other in terms[index + 1 :] if other[1] & ~term]
                yield from formulas(later, left - 1, f"{text}{name} | ", table | term)

    def everything() -> Named:
        variables = [positive for positive, _ in _literals(m)]
        chosen = (term for size in range(1, min(z, m) + 1) for term in combinations(variables, size))
        terms = [(" ".join(name for name, _ in term), reduce(and_, (table for _, table in term))) for term in chosen]
        yield from formulas(terms, s, "", 0)

    widest = comb(m, min(z, (m + 1) // 2))
    return _collect(cls, limits, m, sum(comb(widest, size) for size in range(1, min(s, 64) + 1)), everything())


def _xor_lift(cls: Family, limits: Limits, inner: ConceptClass) -> Table:
    table = inner.tabulate(limits)
    if not set(table.labels.tolist()) <= {0, 1}:
        raise InputError(f"xor_lift needs the labels 0 and 1, and {inner.name} has others")
    check_size(cls.name, len(inner), 2 * inner.shape[1])
    added = np.tile(np.array([0, 1], np.uint8), inner.shape[1])
    matrix = np.repeat(table.labels.astype(np.uint8)[table.codes], 2, axis=1) ^ added
    names = [(*x, v) if isinstance(x, tuple) else (x, v) for x in table.instances for v in (0, 1)]
    points = None if table.coordinates is None else np.column_stack([np.repeat(table.coordinates, 2, axis=0), added])
    return signed(Table.of(matrix, table.concepts, names, points))
