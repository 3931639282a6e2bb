"""A concept class as a formula in parameters and variables."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import z3

from exactlearn.classes.concept_class import ConceptClass, Table
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.formulas.concept import Concept
from exactlearn.formulas.spaces import Columns, Portable, Rows, Space, checked
from exactlearn.formulas.tabulation import labels_at, points_of, table_of
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import model_of
from exactlearn_solvers.smt.terms import Point, Term

MAX_SPELLED_CELLS = 2**18


class SymbolicClass(Portable, ConceptClass):
    """The concepts that `formula` denotes, over `variables`, as `parameters` take all values.

    `constraint` limits the parameters, and `domain` the variables. Parameter values that label every instance alike
    are one concept. The table is built when it is first needed, with concepts named by parameter values.

    >>> t, x = z3.Ints("t x")
    >>> cls = SymbolicClass(x < t, [t], [x], domain=z3.And(0 <= x, x < 3))
    >>> cls.matrix.tolist()
    [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
    """

    source: ConceptClass | None = None  # The class that this one encodes, which lends its table and names.

    def __init__(
        self,
        formula: Any,
        parameters: Any,
        variables: Any,
        *,
        constraint: Any = True,
        domain: Any = True,
        distance: Any = None,
        name: str | None = None,
    ) -> None:
        def build() -> None:
            self.space, self.parameter_space = Space(variables, domain), Space(parameters, constraint, "parameter")
            if shared := sorted(set(self.space.names) & set(self.parameter_space.names)):
                raise InputError(f"{shared[0]} is listed both as a parameter and as a variable")
            self.formula = checked("the formula", formula, [self.parameter_space, self.space], labels=True)

        supervised(build)
        self._table = None
        self.distance = self.space.metric(None).name if distance is None else distance
        self.name = name or f"formula on {len(self.variables)} variable{'s' * (len(self.variables) > 1)}"

    @property
    def parameters(self) -> Sequence[Term]:
        return self.parameter_space.variables

    @property
    def variables(self) -> Sequence[Term]:
        return self.space.variables

    @property
    def domain_size(self) -> int | None:
        """The number of instances or, where there are too many to list, of the box around them. None if infinite."""

        def count() -> int | None:
            with suppress(TooLarge):
                return len(points_of(self.space, self.name, limits))
            return self.space.size(limits)

        return self.source.domain_size if self.source else supervised(count, limits := Limits())

    def concept(self, parameters: Any) -> Concept:
        """The concept with these parameter values. One of a table may also be given by its name."""

        def build() -> Concept:
            if not (isinstance(parameters, str) and self.source and type(self.parameter_space) is Space):
                return self.concept_at(self.parameter_space.point(parameters))
            labels = labels_at(self.formula, self.space, self.points(limits), limits)
            agrees = map(terms.equals, labels, self.matrix[self.source.row_of(parameters)].tolist())
            model = model_of(terms.all_of([self.parameter_space.constraint, *agrees]), limits)
            return self.concept_at(terms.values(model, self.parameters))

        return supervised(build, limits := Limits())

    def concept_at(self, values: Point) -> Concept:
        formula = terms.substitute(self.formula, self.parameters, self.parameter_space.constants(values))
        return Concept.on(self.space, z3.simplify(formula), self.parameter_space.name(values), self.distance)

    def label(self, parameters: Sequence[Term], point: Sequence[Term]) -> Term:
        return terms.substitute(self.formula, [*self.parameters, *self.variables], [*parameters, *point])

    def points(self, limits: Limits) -> list[Point]:
        """The instances, in the table's order."""
        return list(map(self.space.read, self.tabulate(limits).instances))

    def _build(self, limits: Limits) -> Table:
        if self.source:
            return self.source.tabulate(limits)
        return supervised(lambda: table_of(self.formula, self.space, self.parameter_space, self.name, limits), limits)

    def row_of(self, concept: Any) -> int:
        """Find a concept as in any class, or as a `Concept` or any parameter values that denote it."""
        try:
            return super().row_of(concept)
        except TooLarge:
            raise
        except InputError:
            concept = concept if isinstance(concept, Concept) else self.concept(concept)
            return super().row_of([concept(x) for x in self.instances])

    def __repr__(self) -> str:
        return super().__repr__().replace("ConceptClass", "SymbolicClass", 1)


def as_symbolic(cls: Any) -> SymbolicClass:
    """Write a class as a formula: a family by its rule, and any other by its table."""
    cls = cls if isinstance(cls, ConceptClass) else ConceptClass(cls)
    return compact(cls) or spelled_out(cls)


def compact(cls: ConceptClass) -> SymbolicClass | None:
    """The class as a formula that needs no table, if one is known."""
    from exactlearn.formulas.encodings import encode

    if isinstance(cls, SymbolicClass):
        return None if isinstance(cls.space, Columns) else cls
    encoded = supervised(lambda: encode(cls))
    return encoded and _standing_for(cls, encoded)


def spelled_out(cls: ConceptClass) -> SymbolicClass:
    """The class as a look-up in its table, whose parameter is a row and whose variable is a column."""

    def build() -> SymbolicClass:
        rows, columns = Rows(cls), Columns(cls)
        formula = terms.lookup(rows.variables[0], [columns.formula_of(row) for row in range(len(cls))])
        encoded = SymbolicClass(terms.true(), rows.variables, columns.variables)
        encoded.formula, encoded.parameter_space, encoded.space = formula, rows, columns
        return _standing_for(cls, encoded)

    if len(cls) * cls.shape[1] > MAX_SPELLED_CELLS:
        raise TooLarge(
            f"{cls.name} has {len(cls) * cls.shape[1]:,} cells; the limit for a formula is {MAX_SPELLED_CELLS:,}"
        )
    return supervised(build)


def _standing_for(cls: ConceptClass, encoded: SymbolicClass) -> SymbolicClass:
    encoded.source, encoded.name, encoded.distance, encoded.family = cls, cls.name, cls.distance, cls.family
    return encoded
