"""Building and reading Z3 terms. Long argument lists go to the C interface, past z3py's check of each argument."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import z3

from exactlearn_solvers.runtime.supervision import Undecided

Term = Any  # A z3.ExprRef; Z3 ships no types.
Number = int | Fraction  # False and True are 0 and 1.
Point = tuple[Number, ...]


@cache
def true() -> Term:
    """Made on first use: the first term creates Z3's main context, after which some options cannot be set."""
    return z3.BoolVal(True)


@cache
def false() -> Term:
    return z3.BoolVal(False)


def _array(terms: Sequence[Term]) -> Any:
    return (z3.Ast * len(terms))(*[term.ast for term in terms])


def _joined(join: Callable[..., Any], terms: Sequence[Term], empty: Term) -> Term:
    if len(terms) < 2:  # SMT-LIB needs two operands.
        return terms[0] if terms else empty
    return type(empty)(join(empty.ctx_ref(), len(terms), _array(terms)))


def all_of(terms: Iterable[Term]) -> Term:
    return _joined(z3.Z3_mk_and, list(terms), true())


def any_of(terms: Iterable[Term]) -> Term:
    return _joined(z3.Z3_mk_or, list(terms), false())


def negation(formula: Term) -> Term:
    return z3.BoolRef(z3.Z3_mk_not(formula.ctx_ref(), formula.ast))


def booleans(names: Iterable[str]) -> list[Term]:
    context, sort = z3.main_ctx().ref(), z3.BoolSort()
    return [z3.BoolRef(z3.Z3_mk_const(context, z3.Z3_mk_string_symbol(context, name), sort.ast)) for name in names]


def folded(join: Callable[[Term, Term], Term], terms: Sequence[Term]) -> Term:
    """Join terms as a balanced tree, which keeps the nesting shallow."""
    half = len(terms) // 2
    return join(folded(join, terms[:half]), folded(join, terms[half:])) if half else terms[0]


def lookup(index: Term, entries: Sequence[Term], first: int = 0) -> Term:
    """The term `entries[index - first]`. An index out of range gives the entry at that end."""
    if not (half := len(entries) // 2):
        return entries[0]
    low, high = lookup(index, entries[:half], first), lookup(index, entries[half:], first + half)
    if low is high:
        return low
    context, bound = index.ctx_ref(), number(first + half)
    below = z3.BoolRef(z3.Z3_mk_lt(context, index.ast, bound.ast))
    return _like(low)(z3.Z3_mk_ite(context, below.ast, low.ast, high.ast))


def listed(index: Term, entries: Sequence[int]) -> Term:
    """As `lookup`, for whole numbers."""
    return lookup(index, list(map(number, entries)))


def _like(term: Term) -> Any:
    return z3.BoolRef if isinstance(term, z3.BoolRef) else z3.ArithRef


@lru_cache(maxsize=4096)
def number(value: Number) -> Term:
    return z3.IntVal(int(value)) if value.denominator == 1 else z3.RealVal(str(value))


def constant(like: Term, value: Number) -> Term:
    """`value` in the sort of `like`."""
    if isinstance(like, z3.BoolRef):
        return true() if value else false()
    return z3.IntVal(int(value)) if like.is_int() else z3.RealVal(str(value))


def constants(like: Sequence[Term], values: Iterable[Number]) -> list[Term]:
    return list(map(constant, like, values))


def equals(term: Term, value: Number) -> Term:
    if isinstance(term, z3.BoolRef):
        return term if value else z3.Not(term)
    return term == number(value)


def copies(variables: Sequence[Term], tag: str) -> list[Term]:
    """Variables of the same sorts, named `tag_0`, `tag_1` and so on."""
    return [z3.Const(f"{tag}_{index}", variable.sort()) for index, variable in enumerate(variables)]


def substitute(term: Term, old: Sequence[Term], new: Sequence[Term]) -> Term:
    return _like(term)(z3.Z3_substitute(term.ctx_ref(), term.ast, len(old), _array(old), _array(new)))


def value_of(term: Term) -> Number:
    """The exact value of a term without variables."""
    term = z3.simplify(term)
    if isinstance(term, z3.BoolRef) and (truth := z3.Z3_get_bool_value(term.ctx_ref(), term.ast)):
        return int(truth > 0)
    if isinstance(term, z3.IntNumRef):
        return term.as_long()
    if isinstance(term, z3.RatNumRef):
        return term.as_fraction()
    raise Undecided(f"Z3 gives no rational value for {term}")


def values(model: z3.ModelRef, terms: Iterable[Term]) -> Point:
    return tuple(value_of(model.eval(term, model_completion=True)) for term in terms)


def truth_word(formulas: Sequence[Term]) -> Term:
    """A bit vector with bit i set if formula i holds, so that one evaluation reads them all."""
    one, zero = z3.BitVecVal(1, 1), z3.BitVecVal(0, 1)
    bits = [z3.BitVecRef(z3.Z3_mk_ite(one.ctx_ref(), formula.ast, one.ast, zero.ast)) for formula in formulas]
    return folded(lambda low, high: z3.BitVecRef(z3.Z3_mk_concat(one.ctx_ref(), high.ast, low.ast)), bits)


def packed(terms: Sequence[Term]) -> tuple[str, list[str]]:
    """Write terms as text, for `unpacked`. Z3's objects do not pickle, and it cannot read back names such as `or`."""
    whole = z3.Function("packed!terms", *[term.sort() for term in terms], z3.BoolSort())(*terms)
    own = [
        z3.ExprRef(node) for node, kind, arguments in nodes(whole) if kind == z3.Z3_OP_UNINTERPRETED and not arguments
    ]
    whole = substitute(whole, own, renamed := copies(own, "packed"))
    whole = z3.Function("packed!all", z3.BoolSort(), *[v.sort() for v in own], z3.BoolSort())(whole, *renamed)
    # `serialize` would round and cut the text as the user's `pp` options say.
    text = z3.Z3_benchmark_to_smtlib_string(whole.ctx_ref(), "", "", "unknown", "", 0, None, whole.ast)
    return text, [variable.decl().name() for variable in own]


def unpacked(text: str, names: Sequence[str]) -> list[Term]:
    whole, *renamed = z3.parse_smt2_string(text)[0].children()
    return substitute(whole, renamed, [z3.Const(name, v.sort()) for name, v in zip(names, renamed)]).children()


def nodes(term: Term, known: Iterable[int] = ()) -> Iterator[tuple[Any, int | None, list[int]]]:
    """Yield each subterm once, after its arguments: its C pointer, its operator, and its arguments' addresses.

    The addresses in `known` are skipped. A quantifier is not entered, and its operator is None.
    """
    context, seen = term.ctx_ref(), set(known)
    operators: dict[int, int] = {}  # By declaration, which saves a call to Z3 for most subterms.
    stack: list[Any] = [term.ast]
    while stack:
        if isinstance(node := stack.pop(), tuple):
            yield node
        elif node.value not in seen:
            seen.add(node.value)
            if not z3.Z3_is_app(context, node):
                yield node, None, []
                continue
            if (symbol := z3.Z3_get_app_decl(context, node)).value not in operators:
                operators[symbol.value] = z3.Z3_get_decl_kind(context, symbol)
            count = z3.Z3_get_app_num_args(context, node)
            arguments = [z3.Z3_get_app_arg(context, node, index) for index in range(count)]
            stack += [(node, operators[symbol.value], [argument.value for argument in arguments]), *arguments]


def variable_name(term: Any) -> str | None:
    """The name of a variable. None for anything else."""
    if not isinstance(term, z3.ExprRef) or isinstance(term, z3.QuantifierRef):
        return None
    context = term.ctx_ref()
    symbol = z3.Z3_get_app_decl(context, term.ast)
    if z3.Z3_get_decl_kind(context, symbol) != z3.Z3_OP_UNINTERPRETED or z3.Z3_get_arity(context, symbol):
        return None
    return z3.Z3_get_symbol_string(context, z3.Z3_get_decl_name(context, symbol))
