"""The pieces that families build their formulas from."""

from collections.abc import Callable, Sequence

import z3

from exactlearn.core.errors import TooLarge
from exactlearn_solvers.smt.terms import Term, all_of, any_of

MAX_PARAMETERS = 4096


def named(sort: Callable[[str], Term], prefix: str, count: int, rows: int = 1) -> list[Term]:
    """`count` variables, one of `rows` such lists."""
    if count * rows > MAX_PARAMETERS:
        raise TooLarge(f"a family's formula takes up to {MAX_PARAMETERS:,} parameters")
    return [sort(f"{prefix}{index}") for index in range(1, count + 1)]


def between(low: int, high: int, terms: Sequence[Term]) -> Term:
    return all_of(bound for term in terms for bound in (low <= term, term <= high))


def count(conditions: Sequence[Term]) -> Term:
    ones = [z3.If(condition, 1, 0) for condition in conditions]
    return z3.Sum(ones) if len(ones) > 1 else ones[0]


def conjunction(used: Sequence[Term], v: Sequence[Term]) -> Term:
    return all_of(map(z3.Implies, used, v))


def clause(plain: Sequence[Term], negated: Sequence[Term], v: Sequence[Term]) -> Term:
    return any_of(map(z3.If, v, plain, negated))
