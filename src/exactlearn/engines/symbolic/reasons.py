"""Why a bound beyond tables holds."""

from dataclasses import dataclass, field

from exactlearn.core.bounds import Bounds
from exactlearn.formulas.spaces import Portable
from exactlearn.measures.problem import Problem
from exactlearn_solvers.smt.terms import Term


@dataclass(eq=False)
class Reason(Portable):
    """An argument in words for a `bound`, and the answer that it needs from a solver on `formula`.

    `subclass` is a problem with a table, and the bounds on it that the argument uses.
    """

    bound: int
    argument: str
    formula: Term | None = field(default=None, repr=False)
    satisfiable: bool = False
    subclass: tuple[Problem, Bounds] | None = None
