"""The families that join literals with one operator."""

from functools import partial, reduce
from itertools import product
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.families.cube import Named, collect, literals, on_cube
from exactlearn.families.family import Family, Formula, register
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits


@register
def monotone_monomials(m: int) -> ConceptClass:
    """The 2^m conjunctions of variables. The empty one is constant 1.

    Args:
        m: the number of variables.
    """
    return on_cube(monotone_monomials, partial(_table, 1, "&"), _monotone_monomials_formula, m)


def _monotone_monomials_formula(m: int) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import conjunction, named

    v, used = named(z3.Bool, "v", m), named(z3.Bool, "has_v", m)
    return Formula(conjunction(used, v), used, v)


@register
def monomials(m: int) -> ConceptClass:
    """The 3^m conjunctions of literals that are not contradictory. The empty one is constant 1.

    Args:
        m: the number of variables.
    """
    return on_cube(monomials, partial(_table, 2, "&"), _monomials_formula, m)


def _monomials_formula(m: int) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import conjunction

    clauses = _clauses_formula(m)  # With the same parameters, and the same constraint on them.
    v = clauses.variables
    return clauses._replace(term=conjunction(clauses.parameters, [*v, *map(z3.Not, v)]))


@register
def clauses(m: int) -> ConceptClass:
    """The 3^m disjunctions of literals that are not tautologies. The empty one is constant 0.

    Args:
        m: the number of variables.
    """
    return on_cube(clauses, partial(_table, 2, "|"), _clauses_formula, m)


def _clauses_formula(m: int) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import clause, named
    from exactlearn_solvers.smt.terms import any_of

    v, plain, negated = named(z3.Bool, "v", m), named(z3.Bool, "has_v", m, 2), named(z3.Bool, "has_not_v", m)
    return Formula(clause(plain, negated, v), plain + negated, v, z3.Not(any_of(map(z3.And, plain, negated))))


@register
def parities(m: int) -> ConceptClass:
    """The 2^m sums of variables modulo 2. The empty one is constant 0.

    Args:
        m: the number of variables.
    """
    return on_cube(parities, partial(_table, 1, "^"), _parities_formula, m)


def _parities_formula(m: int) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import named
    from exactlearn_solvers.smt.terms import folded

    v, used = named(z3.Bool, "v", m), named(z3.Bool, "has_v", m)
    return Formula(folded(z3.Xor, list(map(z3.And, used, v))), used, v)


def _table(signs: int, symbol: str, cls: Family, limits: Limits, m: int) -> Table:
    """Join every choice of at most one of the first `signs` literals of each variable."""
    join: Any = {"&": int.__and__, "|": int.__or__, "^": int.__xor__}[symbol]

    def concepts() -> Named:
        empty_name, empty = ("true", (1 << 2**m) - 1) if symbol == "&" else ("false", 0)
        for choice in product(*([None, *pair[:signs]] for pair in literals(m))):
            chosen = [literal for literal in choice if literal]
            name = f" {symbol} ".join(name for name, _ in chosen)
            yield name or empty_name, reduce(join, (table for _, table in chosen), empty)

    return collect(cls, limits, m, (signs + 1) ** m, concepts())
