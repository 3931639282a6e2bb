"""Where instances and parameters live: variables, a constraint on them, and the user's way to write their values."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import z3

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError
from exactlearn.core.names import aligned, is_frame
from exactlearn.formulas.metrics import Metric, TableMetric
from exactlearn.matrices.distances import measured, required
from exactlearn.matrices.table import LazyTable
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import paced, supervised
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import infimum, model_of
from exactlearn_solvers.smt.terms import Number, Point, Term, true

Range = tuple[Number | None, Number | None]  # None where there is no bound.
DIVISOR_SECONDS = 15
_DIVISIONS = {z3.Z3_OP_DIV, z3.Z3_OP_IDIV, z3.Z3_OP_MOD, z3.Z3_OP_REM, z3.Z3_OP_POWER}
_WORDS = {"true": 1, "false": 0}


def checked(what: str, formula: Any, spaces: Sequence["Space"], labels: bool = False) -> Term:
    """Return a formula that has a value at each point of the spaces. With `labels`, an integer term is one too."""
    formula = z3.BoolVal(formula) if isinstance(formula, bool) else formula
    if not (z3.is_bool(formula) or (labels and z3.is_int(formula))):
        kind = f"a term of sort {formula.sort()}" if z3.is_expr(formula) else f"a {type(formula).__name__}"
        raise InputError(f"{what} must be a Boolean Z3 formula, not {kind}")
    if formula.ctx is not z3.main_ctx():
        raise InputError(f"{what} must be in Z3's main context; translate it there")
    declared, undefined = [variable.ast.value for space in spaces for variable in space.variables], []
    for node, operator, arguments in paced(terms.nodes(formula, declared)):
        if operator in _DIVISIONS:
            left, right = z3.ExprRef(node).children()
            undefined.append(z3.And(left == 0, right <= 0) if operator == z3.Z3_OP_POWER else right == 0)
        if operator is None:
            raise InputError(f"{what} has a quantifier; eliminate it first, such as with z3.Tactic('qe')")
        if operator == z3.Z3_OP_UNINTERPRETED:
            symbol = z3.ExprRef(node).decl()
            kind = "function" if arguments else f"{symbol.range()} variable"
            raise InputError(f"{what} uses the undeclared {kind} {symbol.name()}")
    # Z3 may give x / 0 any value, and another one in each call.
    somewhere = terms.all_of([*(space.constraint for space in spaces), terms.any_of(undefined)])
    if undefined and model_of(somewhere, Limits(DIVISOR_SECONDS)) is not None:
        raise InputError(f"{what} can divide by zero or take 0**0; exclude that, as in x / z3.If(n == 0, 1, n)")
    return formula


class Portable:
    """Pickles an object that holds Z3 terms, alone or in tuples. Its `_cache` is left behind."""

    def __getstate__(self) -> Any:
        state: dict[str, Any] = {name: {} if name == "_cache" else held for name, held in vars(self).items()}
        for name, held in state.items():
            if z3.is_expr(held) or (isinstance(held, tuple) and held and z3.is_expr(held[0])):
                state[name] = supervised(lambda held=held: _Packed(held))  # type: ignore[misc]
        return state


class _Packed:
    def __init__(self, held: Any) -> None:
        self.alone = z3.is_expr(held)
        self.text, self.names = terms.packed([held] if self.alone else held)

    def __reduce__(self) -> Any:
        return _unpack, (self.text, self.names, self.alone)


def _unpack(text: str, names: list[str], alone: bool) -> Any:
    held = supervised(lambda: terms.unpacked(text, names))
    return held[0] if alone else tuple(held)


class Space(Portable):
    """The values of Bool, Int and Real `variables` that satisfy `constraint`. `role` names a variable in errors."""

    def __init__(self, variables: Any, constraint: Any = True, role: str = "variable") -> None:
        if not (z3.is_expr(variables) or isinstance(variables, Iterable)) or isinstance(variables, str | set):
            raise InputError(f"the {role}s must be a list of Z3 variables, not {variables!r}")
        self.variables = (variables,) if z3.is_expr(variables) else tuple(variables)
        self.role = role
        self.names, self.sorts = list[str](), list[str]()
        for variable in self.variables:
            if (name := terms.variable_name(variable)) is None or variable.ctx is not z3.main_ctx():
                raise InputError(f"the {role} {variable!r} is not a variable of Z3's main context, as z3.Bool('a') is")
            sort = "Bool" if isinstance(variable, z3.BoolRef) else variable.sort().name()
            if sort not in ("Bool", "Int", "Real"):
                raise InputError(f"the {role} {name} has the unsupported sort {sort}; use Bool, Int or Real")
            self.names.append(name)
            self.sorts.append(sort)
        if not self.variables and role == "variable":
            raise InputError("a formula needs at least one variable")
        if len(set(self.names)) < len(self.names):
            raise InputError(f"the {role} {Counter(self.names).most_common(1)[0][0]} is listed twice")
        self.boolean, self.real = set(self.sorts) <= {"Bool"}, "Real" in self.sorts
        self.constraint = true()  # While the given one is checked, which must have a value everywhere.
        self.constraint = checked(f"the constraint on the {role}s", constraint, [self])
        self.free = z3.is_true(self.constraint)
        self._ranges: list[Range] | None = None

    def holds(self, point: Sequence[Term]) -> Term:
        return terms.substitute(self.constraint, self.variables, point)

    def constants(self, point: Point) -> list[Term]:
        return terms.constants(self.variables, point)

    def contains(self, point: Point) -> bool:
        return self.free or bool(supervised(lambda: terms.value_of(self.holds(self.constants(point)))))

    def ranges(self, limits: Limits) -> list[Range]:
        """The least and the greatest value of each variable."""
        if self._ranges is None:
            if model_of(self.constraint, limits) is None:
                raise InputError(f"no values of the {self.role}s satisfy their constraint")
            self._ranges = [(0, 1) if z3.is_bool(v) else self._range(v, limits) for v in self.variables]
        return self._ranges

    def _range(self, variable: Term, limits: Limits) -> Range:
        def bound(term: Term) -> Number | None:
            low = infimum(self.constraint, term, limits)
            proved = low is not None and model_of(z3.And(self.constraint, term < terms.number(low)), limits) is None
            return low if proved else None

        low, high = bound(variable), bound(-variable)
        return low, None if high is None else -high

    def size(self, limits: Limits) -> int | None:
        """The number of points within the ranges, which bounds the number in the space. None if infinite."""
        if self.real:
            return None
        sides = [0 if low is None or high is None else int(high - low + 1) for low, high in self.ranges(limits)]
        return math.prod(sides) or None

    def point(self, given: Any) -> Point:
        """Read a point, which must be in the space."""
        point = self.read(given)
        if not self.contains(point):
            raise InputError(f"the point ({', '.join(map(str, point))}) breaks the constraint on the {self.role}s")
        return point

    def read(self, given: Any) -> Point:
        """Read a sequence of values, a mapping from the variables, text such as "0110" or "1/2, 3", or one number."""
        width = len(self.names)
        if is_frame(given):
            raise InputError("a point is one row, not a DataFrame")
        if isinstance(given, Mapping):
            given = {str(name): value for name, value in given.items()}
        given = aligned("the point", given, self.role, self.names)
        if isinstance(given, str):
            words = re.findall(r"[^\s,;()\[\]]+", given.lower())
            given = list(words[0]) if self.boolean and len(words) == 1 and words[0].isdigit() else words
        given = given.tolist() if isinstance(given, np.ndarray | np.generic) else given
        listed = list(given) if isinstance(given, Iterable) else [given]
        if len(listed) != width:
            raise InputError(f"the point has the wrong length: {len(listed)} values for {width} {self.role}s")
        return self._bits(listed) or tuple(map(_coordinate, self.names, self.sorts, listed))

    def _bits(self, listed: list[Any]) -> Point | None:
        """The quick way, for plain zeros and ones."""
        with suppress(TypeError, ValueError):
            bits = bytes(listed) if self.boolean else b""
            if not bits.strip(b"\0\1"):
                return tuple(bits)
        return None

    def name(self, point: Point) -> Hashable:
        return point

    def label(self, code: Number) -> Hashable:
        return code

    def code(self, label: Any) -> Number:
        return _coordinate("a label", "Int", label)

    def metric(self, distance: Any, weights: Any = None) -> Metric:
        """Check a distance. None means Hamming on Booleans, and otherwise ℓ1."""
        distance = ("hamming" if self.boolean else "l1") if distance is None else distance
        if not isinstance(distance, str | Metric):
            raise InputError(
                f"a formula takes a named distance, with weights= if need be, not a {type(distance).__name__}"
            )
        metric = distance if isinstance(distance, Metric) else Metric(distance)
        metric = metric if weights is None else Metric(metric.name, weights)
        metric = metric.on(self.names)
        metric.weights_for(len(self.names))
        if self.real and metric.name == "l2":
            raise InputError("the distance l2 is not linear, so it is not offered on real variables; use l1 or linf")
        return metric


def _coordinate(name: str, sort: str, given: Any) -> Number:
    given = _WORDS.get(given, given) if isinstance(given, str) else given
    value = fraction(f"the value of {name}", int(given) if isinstance(given, np.bool_) else given)
    if (sort == "Bool" and value not in (0, 1)) or (sort == "Int" and value.denominator != 1):
        raise InputError(f"{name} must be {'0 or 1' if sort == 'Bool' else 'a whole number'}, not {given}")
    return value if sort == "Real" else int(value)


def numbered(name: str, count: int) -> tuple[Term, Term]:
    """An integer variable, and the constraint that it is one of 0..count-1."""
    variable = z3.Int(name)
    return variable, z3.And(variable >= 0, variable < count)


class Columns(Space):
    """The instances of a table, by number, under the user's names for them and for the labels."""

    def __init__(self, cls: LazyTable) -> None:
        super().__init__(*numbered("instance", cls.shape[1]))
        self.cls = cls

    def read(self, given: Any) -> Point:
        return (self.cls.column_of(given),)

    def name(self, point: Point) -> Hashable:
        return self.cls.instances[int(point[0])]

    def label(self, code: Number) -> Hashable:
        return self.cls.labels.tolist()[int(code)]

    def code(self, label: Any) -> Number:
        labels = self.cls.labels.tolist()
        return labels.index(label) if label in labels else -1

    def formula_of(self, row: int) -> Term:
        """One concept's label codes, as a term in the instance."""
        return terms.listed(self.variables[0], self.cls.codes[row].tolist())

    def metric(self, distance: Any, weights: Any = None) -> Metric:
        distance = required(self.cls, distance)
        return TableMetric(measured(self.cls, distance if weights is None else Metric(distance, weights)))


class Rows(Space):
    """The concepts of a table, by number, under the user's names."""

    def __init__(self, cls: LazyTable) -> None:
        super().__init__(*numbered("concept", len(cls)), "parameter")
        self.cls = cls

    def read(self, given: Any) -> Point:
        return (self.cls.row_of(given),)

    def name(self, point: Point) -> Hashable:
        return self.cls.concepts[int(point[0])]

    def formula_of(self, column: int) -> Term:
        """One instance's label codes, as a term in the concept."""
        return terms.listed(self.variables[0], self.cls.codes[:, column].tolist())
