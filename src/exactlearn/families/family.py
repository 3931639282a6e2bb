"""What a family declares: its arguments, its table and its formula. A file of this folder enters one with `@register`.

A function that makes a formula imports Z3 itself, so that a family that is only tabulated never loads it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from exactlearn.classes.concept_class import ConceptClass, SymbolicClass
from exactlearn.core.arguments import whole
from exactlearn.core.errors import TooLarge
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised

MAX_VARIABLES = 10_000
Maker = TypeVar("Maker", bound=Callable[..., ConceptClass])
REGISTRY: dict[str, Callable[..., ConceptClass]] = {}


def register(maker: Maker) -> Maker:
    """Enter a family under its function's name. The annotations tell `parse` how to read its arguments."""
    if REGISTRY.setdefault(maker.__name__, maker) is not maker:
        raise ValueError(f"two families are named {maker.__name__}")
    return maker


class Formula(NamedTuple):
    """The arguments of a `SymbolicClass`."""

    term: Any
    parameters: Any
    variables: Any
    constraint: Any = True
    domain: Any = True


class Family(ConceptClass):
    """A class given by a rule, whose table and formula are built only when they are needed.

    They come from `table(cls, limits, *arguments)` and `formula(*arguments)`, which are module-level functions, so
    that the class pickles. Where there is no formula for these arguments, `formula` returns None or raises `TooLarge`.
    """

    def __init__(
        self,
        maker: Callable[..., ConceptClass],
        arguments: tuple[Any, ...],
        table: Callable[..., Table],
        formula: Callable[..., Formula | None] | None = None,
        *,
        domain_size: int,
        distance: Any,
    ) -> None:
        self.family = (maker.__name__, arguments)
        self.name = _name(*self.family)
        self.distance = distance
        self._arguments = arguments
        self._make_table = table
        self._make_formula = formula
        self._domain_size = domain_size

    @property
    def domain_size(self) -> int:
        return self._domain_size

    def _build(self, limits: Limits) -> Table:
        return self._make_table(self, limits, *self._arguments).signed()

    def compact(self) -> SymbolicClass | None:
        from exactlearn.formulas.class_formula import ClassFormula

        def build() -> SymbolicClass | None:
            formula = self._make_formula(*self._arguments) if self._make_formula else None
            return SymbolicClass.standing_for(self, ClassFormula.of(*formula)) if formula else None

        try:
            return supervised(build)
        except TooLarge:
            return None


def without_table(
    maker: Callable[..., ConceptClass], arguments: tuple[Any, ...], formula: Callable[..., Formula]
) -> SymbolicClass:
    """A family that has only a formula, as those on the reals."""

    def build() -> SymbolicClass:
        term, parameters, variables, constraint, domain = formula(*arguments)
        return SymbolicClass(term, parameters, variables, constraint=constraint, domain=domain)

    cls = supervised(build)
    cls.family = (maker.__name__, arguments)
    cls.name = _name(*cls.family)
    return cls


def _name(family: str, arguments: tuple[Any, ...]) -> str:
    written = ",".join(str(getattr(argument, "name", argument)) for argument in arguments)
    return f"{family}:{written}" if written else family


def dimension(what: str, number: int, most: int = MAX_VARIABLES) -> int:
    """Check an argument that the number of instances or concepts is exponential in."""
    if whole(what, number) > most:
        raise TooLarge(f"{what} is {number:,}; the limit is {most:,}")
    return int(number)
