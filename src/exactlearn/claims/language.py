"""The language of claims: comparisons and arithmetic over named quantities. Text is parsed, and never run."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from typing import Any, NoReturn

from exactlearn.claims.logarithms import Real, Undecided, log2
from exactlearn.claims.quantities import Quantity
from exactlearn.core.bounds import in_full
from exactlearn.core.errors import InputError
from exactlearn.measures import registry
from exactlearn.measures.expressions import measure_among
from exactlearn.measures.measure import Measure

MAX_TOKENS = 400
MAX_NESTING = 40
MAX_POWER_BITS = 10_000
MAX_POWER_OF_LOGARITHM = 8

# A Fraction, the name of a quantity, or a tuple of an operation and its operands.
Tree = Any


def _power(base: Any, exponent: Any) -> Any:
    if exponent != (whole := math.floor(exponent)):
        raise Undecided(f"the exponent {in_full(exponent)} is not a whole number")
    if isinstance(base, Real):
        most = MAX_POWER_OF_LOGARITHM
    else:
        most = MAX_POWER_BITS // max(part.bit_length() for part in base.as_integer_ratio())
    if abs(whole) > most:
        raise Undecided("a power is too large")
    return base**whole


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ceil": lambda number: Fraction(math.ceil(number)),
    "floor": lambda number: Fraction(math.floor(number)),
    "log2": log2,
    "min": min,
    "max": max,
}
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"==": operator.eq, "!=": operator.ne}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "**": _power}
_OPERATIONS: dict[str, Callable[..., Any]] = {**FUNCTIONS, **COMPARISONS, **ARITHMETIC, "not": operator.not_}
_CONDITIONS = {*COMPARISONS, "and", "or", "not"}
_BINDING = {"if": 1, "->": 1, "or": 2, "and": 3, "+": 6, "-": 6, "*": 7, "/": 7, "**": 9}
_BINDING |= dict.fromkeys(COMPARISONS, 5)
_BRACKETS = {"(": (")", ""), "⌈": ("⌉", "ceil"), "⌊": ("⌋", "floor")}
_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "=": "==", "^": "**", "·": "*", "×": "*", "−": "-", "log₂": "log2"}
_SPELLINGS |= dict.fromkeys(["=>", "==>", "⇒", "→", "implies"], "->")
_TOKEN = re.compile(r"[0-9]*\.?[0-9]+|[^\W\d]\w*|==>|[-=]>|[<>=!]=|\*\*|\S")


@dataclass(frozen=True)
class Formula:
    """A parsed claim, and the `quantities` in it by their names.

    >>> from exactlearn.claims.quantities import named_quantities
    >>> parse("concepts > 1 -> vc <= log2(concepts)", named_quantities()).holds({"vc": 2, "concepts": 3})
    False
    """

    text: str
    tree: Tree
    quantities: dict[str, Quantity]

    def holds(self, values: Mapping[str, Any]) -> bool:
        """Decide the claim exactly. Raises `ArithmeticError` where it is undefined."""
        return bool(_value(self.tree, values))

    def value(self, values: Mapping[str, Any]) -> Any:
        """The exact value of a text that is a number. Raises `ArithmeticError` where it is undefined."""
        return _value(self.tree, values)

    def margin(self, values: Mapping[str, Any]) -> float:
        """Roughly how far the claim is from failing. It steers the local search, and decides nothing."""
        return _margin(self.tree, values)

    def assuming(self, premise: "Formula") -> "Formula":
        tree = ("or", ("not", premise.tree), self.tree)
        return Formula(f"if {premise.text} then {self.text}", tree, premise.quantities | self.quantities)


def _value(tree: Tree, values: Mapping[str, Any]) -> Any:
    if not isinstance(tree, tuple):
        return Fraction(values[tree]) if isinstance(tree, str) else tree
    operands = (_value(operand, values) for operand in tree[1:])
    if tree[0] in ("and", "or"):
        return all(operands) if tree[0] == "and" else any(operands)
    return _OPERATIONS[tree[0]](*operands)


def _margin(tree: Tree, values: Mapping[str, Any]) -> float:
    operation, *operands = tree
    if operation not in COMPARISONS:
        margins = [_margin(operand, values) for operand in operands]
        if operation == "not":
            return -margins[0]
        return min(margins) if operation == "and" else max(margins)
    try:
        gap = abs(float(_value(("-", *operands), values))) + 0.5
        return gap if _value(tree, values) else -gap
    except ArithmeticError:
        return 0.0


def is_free(name: str) -> bool:
    """Whether the language would read this as a name, and has no meaning for it."""
    return name.isidentifier() and name not in {*FUNCTIONS, *_BINDING, *_SPELLINGS, "not", "then", *registry.names()}


def parse(text: str, known: Mapping[str, Quantity], condition: bool = True) -> Formula:
    """Read a claim over the `known` quantities, or else a number. An error points at its cause."""
    parser = _Parser(text, known)
    tree = parser.operand(0, condition)
    parser.expect("", "an operator or the end of the claim")
    return Formula(parser.text, tree, parser.used)


class _Parser:
    """Precedence climbing over the tokens, of which the last is empty."""

    def __init__(self, text: str, known: Mapping[str, Quantity]) -> None:
        self.text = " ".join(text.split())
        self.known = known
        found = list(_TOKEN.finditer(self.text))
        if len(found) > MAX_TOKENS:
            raise InputError(f"the claim has {len(found):,} symbols; the limit is {MAX_TOKENS}")
        self.tokens = [_SPELLINGS.get(match[0].lower(), match[0].lower()) for match in found] + [""]
        self.spans = [match.span() for match in found] + [(len(self.text), len(self.text) + 1)]
        self.used: dict[str, Quantity] = {}
        self.at = self.depth = 0

    def fail(self, message: str, first: int, last: int = 0) -> NoReturn:
        start, end = self.spans[first][0], self.spans[max(first, last)][1]
        raise InputError(f"{message}, at column {start + 1}:\n  {self.text}\n  {' ' * start}{'^' * (end - start)}")

    def accept(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def expect(self, token: str, wanted: str = "") -> None:
        if not self.accept(token):
            self.fail(f"syntax error: expected {wanted or repr(token)}", self.at)

    def check(self, tree: Tree, condition: bool, first: int) -> Tree:
        if (isinstance(tree, tuple) and tree[0] in _CONDITIONS) != condition:
            if condition and self.tokens[self.at] not in ("", ")", "then", *_BINDING):
                self.fail("syntax error: expected an operator", self.at)
            self.fail(f"expected a {'comparison, such as sd <= mq' if condition else 'number'}", first, self.at - 1)
        return tree

    def operand(self, binding: int, condition: bool = False) -> Tree:
        first = self.at
        return self.check(self.expression(binding), condition, first)

    def expression(self, binding: int) -> Tree:
        """Read on while the operators bind more tightly than `binding`."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"the claim is nested more than {MAX_NESTING} deep", self.at)
        first, compared = self.at, None
        left = self.start()
        while _BINDING.get(symbol := self.tokens[self.at], 0) > binding:
            logical = _BINDING[symbol] < _BINDING["<"]
            chained = symbol in COMPARISONS and compared is not None
            self.check(compared if chained else left, logical, first)
            self.at += 1
            right = self.operand(_BINDING[symbol] - (symbol in ("->", "**")), logical)
            if symbol in ("->", "if"):
                left = ("or", ("not", left), right) if symbol == "->" else ("or", ("not", right), left)
            else:
                left = ("and", left, (symbol, compared, right)) if chained else (symbol, left, right)
            compared = right if symbol in COMPARISONS else None
        self.depth -= 1
        return left

    def start(self) -> Tree:
        """Read a number, a name, a call, a bracket or a prefix operator."""
        first, token = self.at, self.tokens[self.at]
        self.at += 1
        if token == "if":
            premise = self.operand(_BINDING["if"], condition=True)
            self.expect("then")
            return ("or", ("not", premise), self.operand(0, condition=True))
        if token == "not":
            return ("not", self.operand(_BINDING["and"], condition=True))
        if token == "-":
            return ("-", Fraction(0), self.operand(_BINDING["*"]))
        if token in _BRACKETS:
            closing, function = _BRACKETS[token]
            inside = (function, self.operand(0)) if function else self.expression(0)
            self.expect(closing)
            return inside
        if token in FUNCTIONS:
            self.expect("(")
            arguments = [self.operand(0)]
            while self.accept(","):
                arguments.append(self.operand(0))
            self.expect(")")
            several = token in ("min", "max")
            if (len(arguments) > 1) != several:
                self.fail(f"{token} takes {'two or more numbers' if several else 'one number'}", first, self.at - 1)
            return (token, *arguments)
        if re.fullmatch(r"[0-9]{0,99}\.?[0-9]{1,99}", token):
            return Fraction(token)
        if registry.forms(token) and (self.tokens[self.at] == "(" or token not in self.known):
            return self.measure(first)
        if token in self.known:
            self.used[token] = self.known[token]
            return token
        if not token[:1].isidentifier() or token in _BINDING:
            self.fail("syntax error: expected a number, a name or a bracket", first)
        known = list(dict.fromkeys([*self.known, *registry.names(), *FUNCTIONS]))
        close = get_close_matches(token, known, 1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        self.fail(f"unknown name {self.text[slice(*self.spans[first])]!r} ({hint})", first)

    def measure(self, first: int) -> str:
        """Hand a name, with all that is in its brackets, to the parser of measures."""
        depth = int(self.accept("("))
        while depth:
            if not (token := self.tokens[self.at]):
                self.expect(")")
            depth += (token == "(") - (token == ")")
            self.at += 1
        text = self.text[self.spans[first][0] : self.spans[self.at - 1][1]]
        try:
            measure = measure_among(text, {name: q for name, q in self.known.items() if isinstance(q, Measure)})
        except InputError as error:
            self.fail(str(error), first, self.at - 1)
        # It goes by its text, since two different models may print alike.
        name = next((name for name, quantity in self.used.items() if quantity == measure), text)
        self.used[name] = measure
        return name
