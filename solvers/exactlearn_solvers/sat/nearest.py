"""The models of a circuit that are nearest to a point, by core-guided MaxSAT on one incremental solver."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from operator import getitem, ne
from typing import Any

from pysat.solvers import Minisat22

from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.branching import Program
from exactlearn_solvers.sat.circuits import Circuit
from exactlearn_solvers.sat.solving import Clauses, satisfiable

Bits = Any  # A 0 or 1 for each input.
Soft = dict[int, Any]  # Literals, and what it costs to falsify each.
SPARE_VARIABLES = 400  # Counters left by earlier points slow every call, so past this many the solver is renewed.
MISSES_FORGIVEN = 4  # The program is no longer asked once it has given up this much more often than it has answered.
_TO_DIGITS, _TO_BITS = bytes.maketrans(b"\0\1", b"01"), bytes.maketrans(b"01", b"\0\1")


def _packed(point: Bits) -> int:
    return int(bytes(point)[::-1].translate(_TO_DIGITS), 2)


def _unpacked(x: int, width: int) -> Bits:
    return tuple(f"{x:0{width}b}".encode()[::-1].translate(_TO_BITS))


def _flipped(point: Bits, indices: list[int]) -> Bits:
    bits = list(point)
    for index in indices:
        bits[index] ^= 1
    return tuple(bits)


class Region:
    """The inputs that can make a circuit's `output` true. A `program` for the same inputs is tried before SAT."""

    def __init__(self, circuit: Circuit, output: int, program: Program | None = None) -> None:
        self.circuit, self.output = circuit, output
        self._program, self._credit = program, MISSES_FORGIVEN
        self._solver: Any = None
        self._top, self._counters = circuit.top, dict[Any, int]()

    @staticmethod
    def both(circuit: Circuit, output: int) -> list["Region"]:
        """Where `output` is false and where it is true, for a circuit without free choices."""
        program = Program.of(circuit, output)
        return [Region(circuit, -output, program and program.negated()), Region(circuit, output, program)]

    @cached_property
    def clauses(self) -> Clauses:
        return self.circuit.clauses(self.output)

    @cached_property
    def _signs(self) -> list[tuple[int, int]]:
        return [(-variable, variable) for variable in range(1, self.circuit.width + 1)]

    def _prepare(self) -> None:
        if self._solver is None or self._top > self.circuit.top + SPARE_VARIABLES:
            solver = Minisat22(bootstrap_with=[*self.clauses, self._signs[-1]])  # The last declares every input.
            self._top, self._counters, self._solver = self.circuit.top, {}, solver

    def contains(self, point: Bits, limits: Limits) -> bool:
        if self._program:
            return self._program(_packed(point))
        self._prepare()
        return satisfiable(self._solver, limits, list(map(getitem, self._signs, point)))

    def nearest(
        self, point: Bits, weights: Sequence[Any] | None, largest: bool, reach: Any, every: bool, limits: Limits
    ) -> Iterator[Bits]:
        """Yield one model of least cost or `every` one, if that cost is at most `reach`. `point` is no model.

        The cost is the sum of the weights of the inputs that differ from `point`, or the `largest` of them.
        """
        if not (weights or largest or every) and self._program and self._credit:
            flipped = self._program.fewest_flips(x := _packed(point))
            self._credit += 1 if flipped else -1
            if flipped:
                if flipped.bit_count() <= reach:
                    yield _unpacked(x ^ flipped, len(point))
                return
        self._prepare()
        literals: list[Any] = list(map(getitem, self._signs, point))
        soft = dict(compress(zip(literals, weights), weights)) if weights else dict.fromkeys(literals, 1)
        self._solver.set_phases(literals)

        for cost, final in (self._relax_largest if largest else self._relax_sum)(soft, reach, limits):
            flips = self._flips(literals)
            if final or (not every and cost == (sum(weights[index] for index in flips) if weights else len(flips))):
                break
        else:
            return
        yield (bits := _flipped(point, flips))
        if not every:
            return
        unseen = self._top = self._top + 1  # Switches on the clauses that exclude the points already listed.
        while True:
            self._solver.add_clause([-unseen, *(signs[1 - bit] for signs, bit in zip(self._signs, bits))])
            if not satisfiable(self._solver, limits, [unseen, *soft]):
                return
            yield (bits := _flipped(point, self._flips(literals)))

    def _flips(self, literals: list[int]) -> list[int]:
        return list(compress(range(len(literals)), map(ne, self._solver.get_model(), literals)))

    # Both relax `soft`. Whenever the solver has a model, they yield the cost proved so far, and whether it is
    # final: `soft` then holds in exactly the optimal models.

    def _relax_largest(self, soft: Soft, reach: Any, limits: Limits) -> Iterator[tuple[Any, bool]]:
        for cost in sorted({0, *soft.values()}):
            for literal in [literal for literal, weight in soft.items() if weight == cost]:
                del soft[literal]
            if cost <= reach and satisfiable(self._solver, limits, list(soft)):
                yield cost, True

    def _relax_sum(self, soft: Soft, reach: Any, limits: Limits) -> Iterator[tuple[Any, bool]]:
        """The OLL algorithm. A core's first failure is paid for, and a counter then charges for each further one."""
        cost = 0
        counted: dict[int, tuple[tuple[int, ...], int]] = {}  # For the literal "fewer than so many of a core fail".
        waiting: list[tuple[tuple[int, ...], int, Any]] = []  # Held back while there are cores disjoint from theirs.
        # A clause that the point falsifies is a core, with no call to the solver.
        plain = list(filter(frozenset(soft).issuperset, self._nogoods))
        while cost <= reach:
            if plain:
                if not all(map(soft.__contains__, core := plain.pop())):
                    continue
            elif not satisfiable(self._solver, limits, list(soft)):
                if not (core := self._solver.get_core()):
                    return
            else:
                yield cost, not waiting
                for members, failures, weight in waiting:
                    literal = -self._failing(members, failures)
                    soft[literal], counted[literal] = soft.get(literal, 0) + weight, (members, failures)
                waiting = []
                continue
            weight = min(map(soft.__getitem__, core))
            cost += weight
            for literal in core:
                if left := soft.pop(literal) - weight:
                    soft[literal] = left
                if literal in counted and counted[literal][1] < len(counted[literal][0]):
                    waiting.append((counted[literal][0], counted[literal][1] + 1, weight))
            if len(core) > 1:
                waiting.append((tuple(core), 2, weight))

    @cached_property
    def _nogoods(self) -> list[tuple[int, ...]]:
        """The negations of the clauses on inputs alone, the shortest last."""
        own = [clause for clause in self.clauses if clause and max(map(abs, clause)) <= self.circuit.width]
        return sorted([tuple({-literal for literal in clause}) for clause in own], key=len, reverse=True)

    def _failing(self, literals: tuple[int, ...], count: int) -> int:
        """A literal that is true if at least `count` of the literals are false: a totalizer, built as needed."""
        if len(literals) == 1:
            return -literals[0]
        if (literals, count) not in self._counters:
            left, right = literals[: len(literals) // 2], literals[len(literals) // 2 :]
            total = self._top = self._top + 1
            for here in range(max(0, count - len(right)), min(count, len(left)) + 1):
                parts = [-self._failing(part, share) for part, share in ((left, here), (right, count - here)) if share]
                self._solver.add_clause([*parts, total])
            self._counters[literals, count] = total
        return self._counters[literals, count]
