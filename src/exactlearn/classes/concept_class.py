"""Concept classes as users hold them: as a matrix, or as a formula. Z3 loads only when a formula is used."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from exactlearn.core.errors import InputError, TooLarge, one_of
from exactlearn.core.names import show
from exactlearn.core.paths import FilePath
from exactlearn.matrices import distances, operations, saving
from exactlearn.matrices.html import class_html
from exactlearn.matrices.table import LazyTable, Table, cube_table, table_by_name
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.supervision import supervised

if TYPE_CHECKING:
    import pandas as pd

    from exactlearn.formulas.class_formula import ClassFormula
    from exactlearn.formulas.concept import Concept
    from exactlearn.formulas.spaces import Space
    from exactlearn_solvers.smt.terms import Point, Term

MAX_PREVIEW_INSTANCES, PREVIEW_SECONDS = 256, 0.2


class ConceptClass(LazyTable):
    """A finite set of concepts, each a labelling of the same instances.

    Args:
        matrix: an array, a list of rows or a DataFrame, with a row per concept. Equal rows are merged, with a warning.
        concepts: the rows' names; by default a DataFrame's index, else 0, 1, 2, ...
        instances: the columns' names, likewise.
        coordinates: a row per instance, which allows the named distances.
        distance: the one to use when `solve` is given none.
        name: what results call the class.

    >>> cls = ConceptClass([[0, 1], [1, 1], [1, 0]], instances=["a", "b"])
    >>> len(cls), cls.instances
    (3, ('a', 'b'))
    """

    family: tuple[str, tuple[Any, ...]] | None = None  # The function and arguments that made it, if any.
    win: Hashable = None  # The label that ends a game of `guesses`, if the class brings one.

    def __init__(
        self,
        matrix: Any,
        *,
        concepts: Iterable[Hashable] | None = None,
        instances: Iterable[Hashable] | None = None,
        coordinates: Any = None,
        distance: Any = None,
        name: str | None = None,
    ) -> None:
        self._table = table_by_name(matrix, concepts, instances, coordinates)
        self.distance = distance
        self.name = name or "{}x{} matrix".format(*self.shape)
        if self.merged:
            row, kept = next(iter(self.merged.items()))
            message = f"equal rows were merged, leaving {len(self)} concepts (for one, {row!r} equals {kept!r})"
            warnings.warn(message, stacklevel=2)

    @staticmethod
    def from_table(table: Table, name: str, distance: Any = None) -> ConceptClass:
        cls = object.__new__(ConceptClass)
        cls._table, cls.name, cls.distance = table, name, distance
        return cls

    @staticmethod
    def from_truth_tables(tables: Iterable[int], bits: int) -> ConceptClass:
        """Make a class on the Boolean cube, with the Hamming distance.

        Args:
            tables: a whole number per concept, whose bit i labels the i-th point in lexicographic order.
            bits: the dimension of the cube.
        """
        return ConceptClass.from_table(cube_table(bits, list(tables)), f"class on {bits} bits", "hamming")

    def distance_for(self, given: Any) -> Any:
        """The `given` distance, else the class's own, in the form that its table takes. Nothing is tabulated."""
        distance = distances.required(self, given)
        return one_of("distance", distance, distances.NAMES) if isinstance(distance, str) else distance

    def restrict(self, concepts: Iterable[Any] | None = None, instances: Iterable[Any] | None = None) -> ConceptClass:
        """Keep a part of the class. Concepts that then agree everywhere are merged.

        Args:
            concepts: those to keep, as a list of names or a mask; by default all.
            instances: those to keep, likewise.
        """
        table, distance = operations.restriction(self, concepts, instances)
        part = ConceptClass.from_table(table, f"part of {self.name}", distance)
        part.win = self.win
        return part

    def union(self, *others: ConceptClass) -> ConceptClass:
        """Join classes. The coordinates and the default distance are those of this one.

        Args:
            others: classes on the same instances, in any order.
        """
        classes = [self, *others]
        table = operations.union(classes)
        return ConceptClass.from_table(table, " | ".join(cls.name for cls in classes), self.distance)

    __or__ = union

    def dual(self) -> ConceptClass:
        """Exchange concepts and instances. Two new instances are as far apart as the labels on which they differ."""
        return ConceptClass.from_table(operations.dual(self), f"dual:{self.name}", "hamming")

    def complement(self) -> ConceptClass:
        """Exchange the two labels in every concept. Names, coordinates and the distance stay."""
        return ConceptClass.from_table(operations.complement(self), f"complement:{self.name}", self.distance)

    def product(self, other: ConceptClass) -> ConceptClass:
        """Put a concept of each class side by side, on the disjoint union of their instances.

        Each part keeps its default distance, and is infinitely far from the other.

        Args:
            other: the second class.
        """
        other = as_class(other)
        name = f"product:{self.name},{other.name}"
        table, distance = operations.product(name, self, other)
        return ConceptClass.from_table(table, name, distance)

    def to_frame(self) -> pd.DataFrame:
        """Return the matrix with its names."""
        import pandas as pd

        return pd.DataFrame(self.matrix, pd.Index(self.concepts, tupleize_cols=False), list(map(show, self.instances)))

    def save(self, path: FilePath) -> None:
        """Write the class to a file that `read` opens.

        Args:
            path: ends in .json or .npz, which keep everything; .csv, .tsv or .xlsx, which keep the names; .npy or .txt.
        """
        extension = saving.save(self, path)
        if extension not in saving.WITH_DISTANCE and self.distance is not None and self.family is None:
            warnings.warn(f"{path} does not keep the distance; .json and .npz files do", stacklevel=2)

    def symbolic(self) -> SymbolicClass:
        """Return the same class as a formula: a family by its rule, and any other by its table."""
        return self.compact() or self.spelled_out()

    def compact(self) -> SymbolicClass | None:
        """The class as a formula that needs no table, if one is known."""
        return None

    def spelled_out(self) -> SymbolicClass:
        """The class as a look-up in its table."""
        from exactlearn.formulas.class_formula import ClassFormula

        self.tabulate()
        return SymbolicClass.standing_for(self, supervised(lambda: ClassFormula.looking_up(self)))

    def __repr__(self) -> str:
        size = "" if self._table is None else ": {} concepts, {} instances".format(*self.shape)
        return f"<ConceptClass {self.name}{size}>"

    def _repr_html_(self) -> str:
        """Showing a class never starts long work."""
        size = self.domain_size if self.family else None
        if size is not None and size <= MAX_PREVIEW_INSTANCES:
            with suppress(InputError, LimitReached):
                self.tabulate(Limits(PREVIEW_SECONDS))
        return class_html(self, self._table)


def as_class(given: Any) -> ConceptClass:
    """A class as it is, or the class of a matrix."""
    return given if isinstance(given, ConceptClass) else ConceptClass(given)


class SymbolicClass(ConceptClass):
    """The concepts that a formula denotes as its parameters take all values.

    Parameter values that label every instance alike are one concept. The table is built when it is first needed,
    with concepts named by parameter values.

    Args:
        formula: a Boolean Z3 formula, or an integer term for several labels.
        parameters: the Bool, Int or Real variables that choose a concept.
        variables: those that make an instance.
        constraint: a formula that limits the parameters.
        domain: a formula that limits the variables.
        distance: the one to use when none is given; by default Hamming on Booleans, and otherwise ℓ1.
        name: what results call the class.

    >>> import z3
    >>> t, x = z3.Ints("t x")
    >>> cls = SymbolicClass(x < t, [t], [x], domain=z3.And(0 <= x, x < 3))
    >>> cls.matrix.tolist()
    [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
    """

    source: ConceptClass | None = None  # The class that this one encodes, which lends its table and names.

    def __init__(
        self,
        formula: Term,
        parameters: Term | Iterable[Term],
        variables: Term | Iterable[Term],
        *,
        constraint: Term | bool = True,
        domain: Term | bool = True,
        distance: Any = None,
        name: str | None = None,
    ) -> None:
        from exactlearn.formulas.class_formula import ClassFormula

        self.definition = supervised(lambda: ClassFormula.of(formula, parameters, variables, constraint, domain))
        self.distance = self.space.metric(None).name if distance is None else distance
        width = len(self.variables)
        self.name = name or ("formula on 1 variable" if width == 1 else f"formula on {width} variables")

    @staticmethod
    def standing_for(source: ConceptClass, definition: ClassFormula) -> SymbolicClass:
        cls = object.__new__(SymbolicClass)
        cls.source, cls.definition = source, definition
        cls.name, cls.distance, cls.family = source.name, source.distance, source.family
        return cls

    @property
    def formula(self) -> Term:
        return self.definition.term

    @property
    def space(self) -> Space:
        return self.definition.space

    @property
    def parameter_space(self) -> Space:
        return self.definition.parameter_space

    @property
    def parameters(self) -> Sequence[Term]:
        return self.parameter_space.variables

    @property
    def variables(self) -> Sequence[Term]:
        return self.space.variables

    @property
    def domain_size(self) -> int | None:
        """The number of instances or, where there are too many to list, of the box around them. None if infinite."""
        if self.source:
            return self.source.domain_size
        limits = Limits()
        return supervised(lambda: self.definition.domain_size(self.name, limits), limits)

    def concept(self, parameters: Any) -> Concept:
        """Return one concept as a formula.

        Args:
            parameters: their values, in order or by name. A concept of a family or a matrix may be given by its name.
        """
        limits = Limits()

        def values() -> Point:
            if isinstance(parameters, str) and self.source and not self.definition.is_lookup:
                labels = self.matrix[self.source.row_of(parameters)].tolist()
                return self.definition.parameters_giving(labels, self.points(limits), limits)
            return self.parameter_space.point(parameters)

        return supervised(lambda: self.concept_at(values()), limits)

    def concept_at(self, values: Point) -> Concept:
        return self.definition.concept_at(values, self.distance)

    def label(self, parameters: Sequence[Term], point: Sequence[Term]) -> Term:
        return self.definition.label(parameters, point)

    def points(self, limits: Limits) -> list[Point]:
        """The instances, in the table's order."""
        return list(map(self.space.read, self.tabulate(limits).instances))

    def _build(self, limits: Limits) -> Table:
        if self.source:
            return self.source.tabulate(limits)
        return supervised(lambda: self.definition.table(self.name, limits), limits)

    def row_of(self, concept: Any) -> int:
        """Find a concept as in any class, or as a `Concept` or any parameter values that denote it."""
        from exactlearn.formulas.concept import Concept

        try:
            return super().row_of(concept)
        except TooLarge:
            raise
        except InputError:
            concept = concept if isinstance(concept, Concept) else self.concept(concept)
            return super().row_of([concept(x) for x in self.instances])

    def distance_for(self, given: Any) -> Any:
        """Weights given by name are put in order here, since the table will not know the variables."""
        from exactlearn.formulas.metrics import Metric

        distance = super().distance_for(given)
        return distance.on(self.space.names) if isinstance(distance, Metric) else distance

    def compact(self) -> SymbolicClass | None:
        return None if self.definition.is_lookup else self

    def __repr__(self) -> str:
        return super().__repr__().replace("ConceptClass", "SymbolicClass", 1)
