"""What the families on the Boolean cube {0,1}^m share. A concept is built as its truth table, a Python int."""

from collections.abc import Callable, Iterator
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.families.family import Family, Formula, dimension
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import Table, cube_table
from exactlearn_solvers.runtime.limits import Limits

Named = Iterator[tuple[str, int]]


def on_cube(
    maker: Callable[..., ConceptClass],
    table: Callable[..., Table],
    formula: Callable[..., Formula] | None,
    m: int,
    *more: Any,
) -> Family:
    m = dimension("m", m)
    return Family(maker, (m, *more), table, formula, domain_size=2**m, distance="hamming")


def collect(cls: Family, limits: Limits, m: int, at_least: int, concepts: Named) -> Table:
    """Tabulate named truth tables, of which there are `at_least` so many."""
    check_size(cls.name, at_least, 2**m)
    names, tables = [], []
    for name, table in concepts:
        names.append(name)
        tables.append(table)
        if len(tables) % 256 == 0:
            limits.check(f"tabulating {cls.name}")
            check_size(cls.name, len(tables), 2**m)
    return cube_table(m, tables, names)


def literals(m: int) -> list[tuple[tuple[str, int], tuple[str, int]]]:
    """For each variable, the name and truth table of it and of its negation."""
    everywhere = (1 << 2**m) - 1
    pairs = []
    for index in range(m):
        run = 2 ** (m - 1 - index)
        table = int(("1" * run + "0" * run) * 2**index, 2)
        pairs.append(((f"v{index + 1}", table), (f"~v{index + 1}", everywhere ^ table)))
    return pairs
