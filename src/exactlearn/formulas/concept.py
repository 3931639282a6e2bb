"""One concept as a formula, and its contrastive examples."""

import math
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import islice, takewhile
from typing import Any

import z3

from exactlearn.core import arguments
from exactlearn.core.errors import InputError, TooLarge, one_of
from exactlearn.core.moves import Reply
from exactlearn.core.names import show
from exactlearn.formulas.formula_files import formula_of
from exactlearn.formulas.metrics import Metric
from exactlearn.formulas.spaces import Columns, Portable, Space, checked
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.circuits import Circuit
from exactlearn_solvers.sat.nearest import Region
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.circuits import circuit_of, plain_circuit
from exactlearn_solvers.smt.closure import NotLinear, just_beside
from exactlearn_solvers.smt.solving import minimum, optima, solutions
from exactlearn_solvers.smt.terms import Number, Point, Term

ENGINES = ("auto", "sat", "z3")


def in_closure(region: Term, point: Sequence[Term], toward: Sequence[Term]) -> Term:
    """A formula that holds, for some `toward`, exactly if `point` is in the closure of `region`."""
    try:
        return just_beside(region, point, toward)
    except NotLinear as operator:
        raise InputError(f"the formula must be linear in its real variables, and a use of {operator} is not") from None


class Concept(Portable):
    """The concept that labels a point 1 if `formula` holds there.

    Args:
        formula: a Z3 formula, a PySAT CNF, or the path of a DIMACS or SMT-LIB file. An integer term has several labels.
        variables: the Bool, Int or Real variables, in order. Clauses and files bring their own, and for clauses this
            renames 1, 2, 3, ...
        domain: a formula that limits the instances.

    >>> a, b, c = z3.Bools("a b c")
    >>> reply = Concept(z3.And(a, b), [a, b, c]).nearest((0, 0, 1))
    >>> reply.label, reply.point, reply.distance
    (0, (1, 1, 1), 2)
    """

    parameters: Hashable = None  # Its name in the class that it came from.
    distance: Any = None  # The distance to use when none is given.

    def __init__(self, formula: Any, variables: Any = None, *, domain: Any = True) -> None:
        def build() -> None:
            term, listed, clauses = formula_of(formula, variables)
            self.space = Space(listed, domain)
            if clauses is not None and self.space.free:
                circuit = Circuit(len(self.variables))
                self._cache["circuit"] = circuit, circuit.all_of(map(circuit.any_of, clauses))
            # A circuit on the variables shows that no other occurs, which saves a second walk.
            plain = isinstance(term, z3.BoolRef) and self._circuit(term)
            self.formula = term if plain else checked("the formula", term, [self.space], labels=True)

        self._cache: dict[Any, Any] = {}
        supervised(build)

    @staticmethod
    def on(space: Space, formula: Term, parameters: Hashable = None, distance: Any = None) -> "Concept":
        """Make a concept from parts that are already checked."""
        concept = object.__new__(Concept)
        vars(concept).update(space=space, formula=formula, parameters=parameters, distance=distance, _cache={})
        return concept

    @property
    def variables(self) -> Sequence[Term]:
        return self.space.variables

    def __call__(self, x: Any) -> Hashable:
        """The label of x."""
        return supervised(lambda: self.space.label(self.code_at(self.space.point(x))))

    def nearest(
        self,
        x: Any,
        distance: Any = None,
        engine: str = "auto",
        *,
        weights: Any = None,
        time_limit: float | None = None,
    ) -> Reply:
        """Return the label of x and a nearest point with another label; `.point` is None (ω) if there is none.

        On the reals the point is in the closure of the other labels' region, so it may carry the label of x.

        Args:
            x: a value per variable, in order or by name, or text such as "0110".
            distance: hamming (the default on Booleans), l1 (the default otherwise), linf, l2 or discrete.
            engine: "auto", "sat" or "z3".
            weights: scales each coordinate.
            time_limit: in seconds. If it runs out or Z3 cannot decide, this raises `LimitReached`.
        """
        return self._replies(x, None, distance, weights, engine, time_limit, 1)[0]

    def within(
        self,
        x: Any,
        radius: Any,
        distance: Any = None,
        engine: str = "auto",
        *,
        weights: Any = None,
        time_limit: float | None = None,
    ) -> Reply:
        """As `nearest`, with ω unless the point is at most `radius` away.

        Args:
            radius: the largest distance allowed.
            x, distance, engine, weights, time_limit: as in `nearest`.
        """
        return self._replies(x, radius, distance, weights, engine, time_limit, 1)[0]

    def all_nearest(
        self,
        x: Any,
        distance: Any = None,
        engine: str = "auto",
        *,
        weights: Any = None,
        time_limit: float | None = None,
        radius: Any = None,
        limit: int = 1000,
    ) -> list[Reply]:
        """Every reply that `nearest` may give, sorted.

        Args:
            radius: past this the only reply is ω.
            limit: more ties than this are an error.
            x, distance, engine, weights, time_limit: as in `nearest`.
        """
        replies = self._replies(x, radius, distance, weights, engine, time_limit, arguments.whole("limit", limit) + 1)
        if len(replies) > limit:
            endless = ", and on the reals they may be infinitely many" if self.space.real else ""
            raise TooLarge(f"more than the limit of {limit:,} points are tied for nearest{endless}")
        return replies

    def _replies(
        self, x: Any, radius: Any, distance: Any, weights: Any, engine: str, time_limit: Any, count: int
    ) -> list[Reply]:
        def job() -> list[Reply]:
            space, point = self.space, self.space.point(x)
            metric = space.metric(self.distance if distance is None else distance, weights)
            reach = math.inf if radius is None or radius == math.inf else metric.reach(point, radius)
            code, points = self.contrasts(point, metric, reach, limits, engine, count > 1)
            opposite = isinstance(self.formula, z3.BoolRef) and not space.real
            replies = []
            for y in sorted(islice(points, count)):
                other = 1 - code if opposite else self.code_at(y)
                replies.append(Reply(space.label(code), space.name(y), space.label(other), metric.between(point, y)))
            return replies or [Reply(space.label(code))]

        engine, limits = one_of("engine", engine, ENGINES), arguments.limits(time_limit)
        with self._cache.setdefault("lock", threading.Lock()):
            limits.check()
            # Once the regions are built Z3 is not needed, and a thread would cost more than the call.
            return job() if self._cache.get(engine) else supervised(job, limits)

    def code_at(self, x: Point) -> Number:
        return terms.value_of(terms.substitute(self.formula, self.variables, self.space.constants(x)))

    def contrasts(
        self, x: Point, metric: Metric, reach: Any, limits: Limits, engine: str = "auto", every: bool = False
    ) -> tuple[Number, Iterator[Point]]:
        """The label's code at x, and a nearest contrast or `every` one, if within `reach`. Call it supervised."""
        if regions := self._kept(engine, lambda: self._regions(engine, limits)):
            label = int(regions[1].contains(x, limits))
            return label, regions[1 - label].nearest(x, metric.weights, metric.largest, reach, every, limits)
        if engine == "sat":
            raise InputError("the sat engine needs a propositional formula on Boolean variables; use the z3 engine")
        code = self.code_at(x)
        return code, self._by_z3(x, code, metric, reach, limits)

    def _kept(self, key: Hashable, build: Callable[[], Any]) -> Any:
        if key not in self._cache:
            self._cache[key] = build()
        return self._cache[key]

    def _circuit(self, formula: Term) -> tuple[Circuit, int] | None:
        plain = self.space.boolean and self.space.free
        return self._kept("circuit", lambda: plain_circuit(formula, self.variables) if plain else None)

    def _regions(self, engine: str, limits: Limits) -> list[Region] | None:
        """The points of label 0 and of label 1, for SAT. Unless told otherwise, Z3 gets sums, which it does better."""
        if engine == "z3" or not (self.space.boolean and z3.is_bool(self.formula)):
            return None
        if plain := self._circuit(self.formula):
            return Region.both(*plain)
        sides = [z3.And(self.space.constraint, terms.equals(self.formula, label)) for label in (0, 1)]
        convert = partial(circuit_of, limits=limits) if engine == "sat" else plain_circuit
        regions = [Region(*found) for side in sides if (found := convert(side, self.variables))]
        return regions if len(regions) == 2 else None

    def _by_z3(self, x: Point, code: Number, metric: Metric, reach: Any, limits: Limits) -> Iterator[Point]:
        space, y = self.space, terms.copies(self.variables, "y")

        def build() -> Term:
            opposite = z3.And(space.constraint, z3.Not(terms.equals(self.formula, code)))
            return in_closure(terms.substitute(opposite, self.variables, y), y, terms.copies(y, "toward"))

        region, cost = self._kept(("z3", code), build), metric.term(x, y)
        if space.boolean and not metric.largest:
            yield from takewhile(lambda point: metric.cost(x, point) <= reach, optima(region, cost, y, limits))
            return
        region = region if reach == math.inf else z3.And(region, cost <= terms.number(reach))
        if best := minimum(region, cost, limits, bisect=metric.counts or not space.real):
            first = terms.values(best[1], y)
            yield first
            tied = solutions(z3.And(region, cost <= terms.number(best[0])), y, limits)
            yield from (point for point in tied if point != first)

    def __str__(self) -> str:
        """Its name in a table, or else its formula."""
        if isinstance(self.space, Columns):
            return show(self.parameters)
        return " ".join(supervised(lambda: str(self.formula)).split())

    def __repr__(self) -> str:
        return f"<Concept {self}>"
