"""Disjunctive normal forms."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations, product
from math import comb
from operator import and_

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import whole
from exactlearn.families.cube import Named, collect, literals, on_cube
from exactlearn.families.family import Family, Formula, register
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits


@register
def monotone_dnf(m: int, s: int, z: int) -> ConceptClass:
    """The disjunctions of 1 to s monotone terms, each of 1 to z variables.

    Args:
        m: the number of variables.
        s: the most terms.
        z: the most variables in a term.
    """
    return on_cube(monotone_dnf, _monotone_dnf_table, _monotone_dnf_formula, m, whole("s", s), whole("z", z))


def _monotone_dnf_table(cls: Family, limits: Limits, m: int, s: int, z: int) -> Table:
    # Each function has one formula in which no term contains another.
    def formulas(terms: list[tuple[str, int]], left: int, text: str, table: int) -> Named:
        for index, (name, term) in enumerate(terms):
            yield text + name, table | term
            if left > 1:
                later = [other for other in terms[index + 1 :] if other[1] & ~term]
                yield from formulas(later, left - 1, f"{text}{name} | ", table | term)

    def everything() -> Named:
        variables = [positive for positive, _ in literals(m)]
        chosen = (term for size in range(1, min(z, m) + 1) for term in combinations(variables, size))
        yield from formulas(list(map(_term, chosen)), s, "", 0)

    return collect(cls, limits, m, _antichains(m, s, z), everything())


def _monotone_dnf_formula(m: int, s: int, z: int) -> Formula:
    """Exactly s terms, which may repeat."""
    import z3

    from exactlearn.formulas.vocabulary import conjunction, count, named
    from exactlearn_solvers.smt.terms import all_of, any_of, true

    v, s = named(z3.Bool, "v", m), min(s, comb(m, min(z, m // 2)))  # No more terms can avoid containing one another.
    terms = [named(z3.Bool, f"term{term}_has_v", m, s) for term in range(1, s + 1)]
    sizes = all_of(z3.And(any_of(used), count(used) <= z if z < m else true()) for used in terms)
    parameters = [parameter for used in terms for parameter in used]
    return Formula(any_of(conjunction(used, v) for used in terms), parameters, v, constraint=sizes)


@register
def dnf(m: int, s: int, z: int) -> ConceptClass:
    """The disjunctions of 1 to s terms, each of 1 to z literals. False is not one, and true is once s ≥ 2.

    Each function is named by a formula with the fewest terms.

    Args:
        m: the number of variables.
        s: the most terms.
        z: the most literals in a term, no two of one variable.
    """
    return on_cube(dnf, _dnf_table, None, m, whole("s", s), whole("z", z))


def _dnf_table(cls: Family, limits: Limits, m: int, s: int, z: int) -> Table:
    def functions() -> Named:
        variables = (chosen for size in range(1, z + 1) for chosen in combinations(literals(m), size))
        terms = [_term(term) for chosen in variables for term in product(*chosen)]
        yield from terms
        newest, seen = terms, {table for _, table in terms}
        for _ in range(min(s, len(terms)) - 1):
            shorter, newest = newest, []
            for text, table in shorter:
                limits.check()
                for name, term in terms:
                    if (joined := table | term) not in seen:
                        seen.add(joined)
                        newest.append((f"{text} | {name}", joined))
                        yield newest[-1]

    z = min(z, m)
    full_terms = sum(comb(2 ** min(z, 64), size) for size in range(1, min(s, 64) + 1))  # On z fixed variables.
    return collect(cls, limits, m, max(full_terms, comb(m, z) * 2**z, _antichains(m, s, z)), functions())


def _term(chosen: Sequence[tuple[str, int]]) -> tuple[str, int]:
    return " ".join(name for name, _ in chosen), reduce(and_, (table for _, table in chosen))


def _antichains(m: int, s: int, z: int) -> int:
    """How many monotone formulas have all their terms of the commonest size. They are different functions."""
    widest = comb(m, min(z, (m + 1) // 2))
    return sum(comb(widest, size) for size in range(1, min(s, 64) + 1))
