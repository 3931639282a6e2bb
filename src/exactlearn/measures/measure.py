"""What every measure declares."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.errors import one_of
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import UNSETTLED, Batch
from exactlearn.measures.progress import Progress
from exactlearn.measures.subject import Subject

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass

Symmetry = Literal["none", "permutations", "flips"]  # Of the instances, and also of each one's two labels.
_fields = cache(fields)  # Every solve asks for them several times.


def parameter(read: Callable[[Any], Any], hint: str, default: Any = MISSING) -> Any:
    """A measure's field. `read` checks its value, given as text or in Python, and `hint` stands for it in a usage."""
    return field(default=default, metadata={"read": read, "hint": hint})


def truth(value: Any) -> bool:
    """Read a parameter that is true or false."""
    return one_of("truth value", str(value), ("true", "false")) == "true"


@dataclass(frozen=True)
class Measure(ABC):
    """A quantity of a class. Whatever a measure does not declare is slow and right, or refused.

    Its fields are its parameters. Several forms may share a name if they take different parameters, so that a variant
    declares for itself what holds of it.
    """

    name: ClassVar[str]
    summary: ClassVar[str]  # One line, for lists of the measures.
    latex: ClassVar[str] = ""  # Its symbol in a paper, in math mode, for all forms of this name. Else its name is set.
    examples: ClassVar[tuple[str, ...]] = ()  # Expressions of this form, if its bare name is not one.

    fits_every_class: ClassVar[bool] = True
    needs_distance: ClassVar[bool] = False
    takes_eps: ClassVar[bool] = False
    has_certificate: ClassVar[bool] = False  # The checker knows its definition.
    respects: ClassVar[Symmetry] = "none"  # What a census may treat as the same class.
    is_stored: ClassVar[bool] = False  # The value depends only on the set of rows and on `store_key`.
    is_monotone: ClassVar[bool] = False  # The value cannot rise on a subclass.
    may_rise: ClassVar[str] = "it does not declare `is_monotone`"  # The reason to give, if it is not monotone.
    has_clauses: ClassVar[bool] = False  # The wire of `at_least` can hold for no other class.

    def __post_init__(self) -> None:
        for one in _fields(type(self)):
            if "read" in one.metadata and (given := getattr(self, one.name)) is not one.default:
                object.__setattr__(self, one.name, one.metadata["read"](given))

    @classmethod
    def takes(cls, parameters: Collection[str]) -> bool:
        required = {one.name for one in _fields(cls) if one.default is MISSING}
        return required <= set(parameters) <= {one.name for one in _fields(cls)}

    @classmethod
    def usage(cls) -> str:
        """How it is written, with what may be left out in square brackets."""
        text = expression(cls.name, {one.name: one.metadata["hint"] for one in fields(cls)})
        for one in fields(cls):
            if one.default is not MISSING:
                text = re.sub(rf"(, )?\b{one.name}={re.escape(one.metadata['hint'])}", r"[\g<0>]", text)
        return text

    @property
    def parameters(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        return {one.name: value for one in _fields(type(self)) if (value := getattr(self, one.name)) != one.default}

    @property
    def files(self) -> list[str]:
        """The files that its parameters may have been read from, which no output may replace."""
        return []

    def simplified(self) -> "Measure":
        """The plainest form of the same measure, as `cs_min` is of `cs_min(slack=0)`."""
        return self

    @property
    def reads_only_order(self) -> bool:
        """Whether a distance matters only by how each instance orders the others."""
        return False

    @abstractmethod
    def narrow(self, subject: Subject, progress: Progress) -> None:
        """Close the bounds in `progress`, and leave there what shows them. A limit may stop this at any point."""

    def on_batch(self, batch: Batch, distance: Distance | None) -> NDArray[Any]:
        """The value of each of many tiny classes. Those left `UNSETTLED` are then solved one by one."""
        return np.full(batch.count, UNSETTLED)

    def largest_value(self, instances: int) -> int | None:
        """If its value on every binary class on this many instances is a whole number, a bound on that number."""
        return None

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        """For synthesis, a wire that can hold for each class whose value is k or more, up to `largest_value`.

        What it leaves unsaid is added later, from the values of the classes that the solver proposes.
        """
        return cls.gates.true

    def at_most(self, cls: "UnknownClass", k: int) -> int:
        """The same for k or less. A measure that `has_clauses` must say so itself if `at_least` makes choices."""
        return -self.at_least(cls, k + 1) if self.has_clauses else cls.gates.true

    def store_key(self, subject: Subject) -> bytes:
        """What the value depends on besides the matrix, in which labels are known only by their order."""
        if not self.needs_distance:
            return b""
        if not self.reads_only_order:
            return f"{subject.distances.name}\n{subject.distances.values.tolist()}".encode()
        return b"ranks\n" + subject.distances.ranks.astype("<u2").tobytes()

    def __str__(self) -> str:
        return expression(self.name, {key: written(value) for key, value in self.parameters.items()})


def expression(name: str, parameters: dict[str, str]) -> str:
    arguments = [text if key == "game" else f"{key}={text}" for key, text in parameters.items()]
    return f"{name}({', '.join(arguments)})" if arguments else name


def written(value: Any) -> str:
    """A parameter as the parser reads it. A function or a class is only named."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value if re.fullmatch(r"[\w./+-]+", value) else repr(value)
    if isinstance(value, Measure):
        return str(value)
    return str(getattr(value, "__name__", None) or getattr(value, "name", value))
