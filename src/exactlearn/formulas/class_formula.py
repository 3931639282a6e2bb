"""A concept class as a formula in parameters and variables."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import z3

from exactlearn.core.errors import InputError, TooLarge
from exactlearn.formulas.concept import Concept
from exactlearn.formulas.spaces import Columns, Portable, Rows, Space, checked
from exactlearn.formulas.tabulation import labels_at, points_of, table_of
from exactlearn.matrices.table import LazyTable, Table
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import model_of
from exactlearn_solvers.smt.terms import Point, Term

MAX_SPELLED_CELLS = 2**18


@dataclass(eq=False, repr=False)
class ClassFormula(Portable):
    """A label as a term in the variables of two spaces. Call its methods supervised."""

    term: Term
    parameter_space: Space
    space: Space

    @staticmethod
    def of(term: Any, parameters: Any, variables: Any, constraint: Any = True, domain: Any = True) -> "ClassFormula":
        """Check a user's formula."""
        space = Space(variables, domain)
        parameter_space = Space(parameters, constraint, "parameter")
        if shared := sorted(set(space.names) & set(parameter_space.names)):
            raise InputError(f"{shared[0]} is listed both as a parameter and as a variable")
        return ClassFormula(checked("the formula", term, [parameter_space, space], labels=True), parameter_space, space)

    @staticmethod
    def looking_up(cls: LazyTable) -> "ClassFormula":
        """A look-up in a table, whose parameter is a row and whose variable is a column."""
        if (cells := cls.codes.size) > MAX_SPELLED_CELLS:
            raise TooLarge(f"{cls.name} has {cells:,} cells; the limit for a formula is {MAX_SPELLED_CELLS:,}")
        rows, columns = Rows(cls), Columns(cls)
        term = terms.lookup(rows.variables[0], [columns.formula_of(row) for row in range(len(cls))])
        return ClassFormula(term, rows, columns)

    @property
    def is_lookup(self) -> bool:
        return isinstance(self.space, Columns)

    def label(self, parameters: Sequence[Term], point: Sequence[Term]) -> Term:
        symbols = [*self.parameter_space.variables, *self.space.variables]
        return terms.substitute(self.term, symbols, [*parameters, *point])

    def concept_at(self, values: Point, distance: Any) -> Concept:
        parameters = self.parameter_space
        term = terms.substitute(self.term, parameters.variables, parameters.constants(values))
        return Concept.on(self.space, z3.simplify(term), parameters.name(values), distance)

    def parameters_giving(self, labels: Sequence[Any], points: list[Point], limits: Limits) -> Point:
        """Parameter values that give the points these labels. There must be some."""
        agrees = map(terms.equals, labels_at(self.term, self.space, points, limits), labels)
        model = model_of(terms.all_of([self.parameter_space.constraint, *agrees]), limits)
        return terms.values(model, self.parameter_space.variables)

    def domain_size(self, name: str, limits: Limits) -> int | None:
        with suppress(TooLarge):
            return len(points_of(self.space, name, limits))
        return self.space.size(limits)

    def table(self, name: str, limits: Limits) -> Table:
        return table_of(self.term, self.space, self.parameter_space, name, limits)
