"""Z3 terms as standard SMT-LIB. Z3's own printers use its extensions, and follow its global `pp` options."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import reduce

import z3

from exactlearn_solvers.runtime.supervision import paced
from exactlearn_solvers.smt.terms import Number, Term, nodes

MAX_EXPONENT = 1000
_LONG = 200  # A longer subterm gets a name, so that no text is copied again and again.
_PLAIN = {z3.Z3_OP_NOT: "not", z3.Z3_OP_AND: "and", z3.Z3_OP_OR: "or", z3.Z3_OP_ITE: "ite", z3.Z3_OP_EQ: "="}
# An operator that takes two operands or more, and its value on none.
_CHAINS = {z3.Z3_OP_AND: "true", z3.Z3_OP_OR: "false", z3.Z3_OP_XOR: "false", z3.Z3_OP_ADD: "0", z3.Z3_OP_MUL: "1"}
_COUNTS = {
    z3.Z3_OP_PB_AT_MOST: "<=",
    z3.Z3_OP_PB_AT_LEAST: ">=",
    z3.Z3_OP_PB_LE: "<=",
    z3.Z3_OP_PB_GE: ">=",
    z3.Z3_OP_PB_EQ: "=",
}
_REPEATING = {z3.Z3_OP_POWER, z3.Z3_OP_REM, z3.Z3_OP_ABS}  # Their standard forms repeat an operand.
_SPELLINGS = {"implies": "=>", "int2bv": "int_to_bv", "bv2int": "ubv_to_int"}
_BINARY = re.compile(r"concat|bv(and|or|xor|add|mul)")
_STANDARD = re.compile(
    r"true|false|xor|=>|distinct|[-+*/]|[<>]=?|div|mod|to_real|to_int|is_int|divisible"
    r"|extract|repeat|(zero|sign)_extend|rotate_(left|right)|int_to_bv|[us]bv_to_int"
    r"|bv(not|neg|sub|nand|nor|xnor|comp|shl|[la]shr|[us](div|rem|[lg][te])|smod)"
)


class NotStandard(Exception):
    """The formula uses something that standard SMT-LIB cannot say."""


def script(formula: Term, comment: str, status: str = "unknown") -> str:
    """A script that asks whether the formula is satisfiable."""
    writer = _Writer()
    assertion = writer.text(formula, [])
    lines = [f"; {line}" for line in comment.splitlines()]
    lines += ["(set-logic ALL)", f"(set-info :status {status})", *writer.declarations]
    return "\n".join([*lines, f"(assert {assertion})", "(check-sat)", ""])


class _Writer:
    def __init__(self) -> None:
        self.declarations: list[str] = []
        self._free: dict[int, str] = {}
        self._uses = Counter[str]()

    def text(self, term: Term, bound: list[str]) -> str:
        """Write a term, with `let` for what it shares. `bound` names the quantified variables, the innermost last."""
        walk = list(paced(nodes(term)))
        uses = Counter(part for _, operator, parts in walk for part in parts * (1 + (operator in _REPEATING)))
        texts: dict[int, str] = {}
        depths: dict[int, int] = {}  # How many `let`s must be open around each text.
        lets = defaultdict[int, list[str]](list)
        for node, operator, parts in paced(walk):
            depth = max((depths[part] for part in parts), default=0)
            operands = [texts[part] for part in parts]
            if operator in _PLAIN and (len(parts) > 1 or operator == z3.Z3_OP_NOT):  # Most are, and need no call to Z3.
                text = f"({_PLAIN[operator]} {' '.join(operands)})"
            else:
                text = self._node(z3.ExprRef(node), operator, operands, bound)
            if (parts or operator is None) and (uses[node.value] > 1 or len(text) > _LONG):
                name = f"?{len(texts)}"
                lets[depth].append(f"({name} {text})")
                text, depth = name, depth + 1
            texts[node.value], depths[node.value] = text, depth
        opened = "".join("(let (" + "\n".join(lets[depth]) + ")\n" for depth in sorted(lets))
        return opened + texts[term.ast.value] + ")" * len(lets)

    def _node(self, term: Term, operator: int | None, operands: list[str], bound: list[str]) -> str:
        if operator is None:
            if z3.is_var(term):
                return bound[-1 - z3.get_var_index(term)]
            return self._quantified(z3.QuantifierRef(term.ast), bound)
        if operator != z3.Z3_OP_UNINTERPRETED:
            return _application(term, operator, operands)
        if term.ast.value not in self._free:
            name = self._free[term.ast.value] = self._symbol(term.decl().name())
            self.declarations.append(f"(declare-fun {name} () {term.sort().name()})")
        return self._free[term.ast.value]

    def _quantified(self, term: Term, bound: list[str]) -> str:
        openings = []
        while z3.is_quantifier(term):
            names = [self._symbol(str(term.var_name(index))) for index in range(term.num_vars())]
            listed = " ".join(f"({name} {term.var_sort(index).name()})" for index, name in enumerate(names))
            openings.append(f"({'forall' if term.is_forall() else 'exists'} ({listed})\n")
            term, bound = term.body(), bound + names
        return "".join(openings) + self.text(term, bound) + ")" * len(openings)

    def _symbol(self, name: str) -> str:
        """A new symbol like `name`. Its suffix keeps it apart from the words of every theory, such as `exp`."""
        stem = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
        self._uses[stem] += 1
        return f"{stem}!{self._uses[stem]}"


def _application(term: Term, operator: int, operands: list[str]) -> str:
    if operator == z3.Z3_OP_ANUM:
        real = term.sort_kind() == z3.Z3_REAL_SORT
        return _numeral(z3.RatNumRef(term.ast).as_fraction() if real else z3.IntNumRef(term.ast).as_long(), real)
    if operator == z3.Z3_OP_BNUM:
        return f"(_ bv{z3.BitVecNumRef(term.ast).as_long()} {z3.BitVecRef(term.ast).size()})"
    if operator in _CHAINS and len(operands) < 2:
        return operands[0] if operands else _CHAINS[operator]
    if operator in (z3.Z3_OP_DISTINCT, z3.Z3_OP_SUB) and len(operands) < 2:
        return "true" if operator == z3.Z3_OP_DISTINCT else operands[0]
    if operator in _COUNTS:
        threshold, *weights = [_numeral(int(number)) for number in term.decl().params()]
        gains = [f"(ite {operand} {weight} 0)" for operand, weight in zip(operands, weights or ["1"] * len(operands))]
        return f"({_COUNTS[operator]} {_chain('+', gains, '0')} {threshold})"
    if operator == z3.Z3_OP_POWER:
        return _power(term, operands[0])
    if operator == z3.Z3_OP_REM:
        return "(ite (>= {1} 0) (mod {0} {1}) (- (mod {0} {1})))".format(*operands)
    if operator == z3.Z3_OP_ABS:  # The standard has it for integers only.
        return "(ite (>= {0} (- {0})) {0} (- {0}))".format(*operands)
    symbol = term.decl()
    name = _SPELLINGS.get(name := symbol.name(), name)
    if _BINARY.fullmatch(name):
        return reduce(lambda left, right: f"({name} {left} {right})", operands)
    if not _STANDARD.fullmatch(name := name.removesuffix("_i")):  # `_i`: a division whose divisor is not 0.
        raise NotStandard(f"standard SMT-LIB has no operator {name}")
    head = f"(_ {name} {' '.join(map(str, indices))})" if (indices := symbol.params()) else name
    return f"({head} {' '.join(operands)})" if operands else head


def _power(term: Term, base: str) -> str:
    exponent = z3.simplify(z3.ToReal(given) if (given := term.arg(1)).is_int() else given)
    if not z3.is_rational_value(exponent) or not exponent.is_int_value() or abs(exponent.as_long()) > MAX_EXPONENT:
        raise NotStandard(f"standard SMT-LIB has no powers, so an exponent must be a whole number up to {MAX_EXPONENT}")
    real = term.sort_kind() == z3.Z3_REAL_SORT
    factor = f"(to_real {base})" if real and term.arg(0).is_int() else base
    product = _chain("*", [factor] * abs(exponent.as_long()), _numeral(1, real))
    return product if exponent.as_long() >= 0 else f"({'/' if real else 'div'} {_numeral(1, real)} {product})"


def _chain(operator: str, operands: Sequence[str], empty: str) -> str:
    if len(operands) < 2:
        return operands[0] if operands else empty
    return f"({operator} {' '.join(operands)})"


def _numeral(value: Number, real: bool = False) -> str:
    if value < 0:
        return f"(- {_numeral(-value, real)})"
    if value.denominator > 1:
        return f"(/ {value.numerator}.0 {value.denominator}.0)"
    return f"{value}.0" if real else str(value)
