"""The families as formulas. Only the encoding knows a family's name: the engines see the formula alone."""

from collections.abc import Callable, Sequence
from math import comb

import z3

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.formulas.symbolic_class import SymbolicClass, compact
from exactlearn_solvers.smt.terms import Term, all_of, any_of, folded, lookup, true

MAX_PARAMETERS = 4096


def encode(cls: ConceptClass) -> SymbolicClass | None:
    """The formula of a family. None for any other class, and past `MAX_PARAMETERS`."""
    name, arguments = cls.family or ("", ())
    try:
        return _ENCODINGS[name](*arguments) if name in _ENCODINGS else None
    except _TooManyParameters:
        return None


class _TooManyParameters(Exception):
    pass


def _named(sort: Callable[[str], Term], prefix: str, count: int, rows: int = 1) -> list[Term]:
    """`count` variables, one of `rows` such lists."""
    if count * rows > MAX_PARAMETERS:
        raise _TooManyParameters
    return [sort(f"{prefix}{index}") for index in range(1, count + 1)]


def _between(low: int, high: int, variables: Sequence[Term]) -> Term:
    return all_of(bound for variable in variables for bound in (low <= variable, variable <= high))


def _count(conditions: Sequence[Term]) -> Term:
    ones = [z3.If(condition, 1, 0) for condition in conditions]
    return z3.Sum(ones) if len(ones) > 1 else ones[0]


def _term(used: Sequence[Term], v: Sequence[Term]) -> Term:
    return all_of(map(z3.Implies, used, v))


def _clause(plain: Sequence[Term], negated: Sequence[Term], v: Sequence[Term]) -> Term:
    return any_of(map(z3.If, v, plain, negated))


def monotone_monomials(m: int) -> SymbolicClass:
    v, used = _named(z3.Bool, "v", m), _named(z3.Bool, "has_v", m)
    return SymbolicClass(_term(used, v), used, v)


def clauses(m: int, conjunction: bool = False) -> SymbolicClass:
    v, plain, negated = _named(z3.Bool, "v", m), _named(z3.Bool, "has_v", m, 2), _named(z3.Bool, "has_not_v", m)
    formula = _term(plain + negated, [*v, *map(z3.Not, v)]) if conjunction else _clause(plain, negated, v)
    return SymbolicClass(formula, plain + negated, v, constraint=z3.Not(any_of(map(z3.And, plain, negated))))


def monomials(m: int) -> SymbolicClass:
    return clauses(m, conjunction=True)


def parities(m: int) -> SymbolicClass:
    v, used = _named(z3.Bool, "v", m), _named(z3.Bool, "has_v", m)
    return SymbolicClass(folded(z3.Xor, list(map(z3.And, used, v))), used, v)


def decision_lists(m: int, k: int) -> SymbolicClass:
    """k blocks of literals with alternating labels. An empty block saves alternations."""
    v, parameters, blocks = _named(z3.Bool, "v", m), [z3.Bool("default")], min(k, m)
    formula = label = parameters[0]
    for block in range(blocks, 0, -1):
        plain, negated = (_named(z3.Bool, f"block{block}_has_{sign}", m, 2 * blocks) for sign in ("v", "not_v"))
        label = z3.simplify(z3.Not(label))
        formula, parameters = z3.If(_clause(plain, negated, v), label, formula), plain + negated + parameters
    return SymbolicClass(formula, parameters, v)


def monotone_dnf(m: int, s: int, z: int) -> SymbolicClass:
    """Exactly s terms, which may repeat."""
    v, s = _named(z3.Bool, "v", m), min(s, comb(m, min(z, m // 2)))  # No more terms can avoid containing one another.
    terms = [_named(z3.Bool, f"term{term}_has_v", m, s) for term in range(1, s + 1)]
    sizes = all_of(z3.And(any_of(used), _count(used) <= z if z < m else true()) for used in terms)
    parameters = [parameter for used in terms for parameter in used]
    return SymbolicClass(any_of(_term(used, v) for used in terms), parameters, v, constraint=sizes)


def thresholds(n: int) -> SymbolicClass:
    t, x = z3.Ints("t x")
    return SymbolicClass(x < t, [t], [x], constraint=_between(0, n, [t]), domain=_between(0, n - 1, [x]))


def singletons(n: int) -> SymbolicClass:
    t, x = z3.Ints("t x")
    return SymbolicClass(x == t, [t], [x], constraint=_between(0, n - 1, [t]), domain=_between(0, n - 1, [x]))


def power_set(n: int) -> SymbolicClass:
    x, held = z3.Int("x"), _named(z3.Bool, "label", n)
    return SymbolicClass(lookup(x, held), held, [x], domain=_between(0, n - 1, [x]))


def rectangles(k: int, n: int, sort: Callable[[str], Term] = z3.Int) -> SymbolicClass:
    x, lows, highs = (_named(sort, prefix, k) for prefix in ("x", "low", "high"))
    inside = all_of(bound for low, at, high in zip(lows, x, highs) for bound in (low <= at, at <= high))
    proper = z3.And(_between(0, n - 1, lows + highs), *[low <= high for low, high in zip(lows, highs)])
    return SymbolicClass(inside, lows + highs, x, constraint=proper, domain=_between(0, n - 1, x))


def real_rectangles(k: int) -> SymbolicClass:
    return rectangles(k, 2, z3.Real)


def real_thresholds() -> SymbolicClass:
    theta, x = z3.Reals("theta x")
    return SymbolicClass(x <= theta, [theta], [x], constraint=_between(0, 1, [theta]), domain=_between(0, 1, [x]))


def mastermind(pegs: int, colours: int) -> SymbolicClass:
    code, guess = _named(z3.Int, "code", pegs, pegs), _named(z3.Int, "guess", pegs)
    black = _count([hidden == peg for hidden, peg in zip(code, guess)])
    # A peg finds a partner if the code has its colour at least as often as the guess has it up to there.
    shared = _count(
        [_count([peg == c for c in code]) >= _count([peg == g for g in guess[: i + 1]]) for i, peg in enumerate(guess)]
    )
    mark = (9 if pegs < 10 else 99) * black + shared
    return SymbolicClass(
        mark, code, guess, constraint=_between(0, colours - 1, code), domain=_between(0, colours - 1, guess)
    )


def xor_lift(cls: ConceptClass) -> SymbolicClass | None:
    if (inner := compact(cls)) is None or not z3.is_bool(inner.formula):
        return None
    added = z3.Bool(f"lift{len(inner.variables) + 1}")
    limits = {"constraint": inner.parameter_space.constraint, "domain": inner.space.constraint}
    return SymbolicClass(z3.Xor(inner.formula, added), inner.parameters, [*inner.variables, added], **limits)


_ENCODINGS: dict[str, Callable[..., SymbolicClass | None]] = {
    encoding.__name__: encoding
    for encoding in (
        *(monotone_monomials, monomials, clauses, parities, decision_lists, monotone_dnf, xor_lift),
        *(thresholds, singletons, power_set, rectangles, mastermind),
    )
}
