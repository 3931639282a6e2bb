"""The dimensions of a class: `vc`, `littlestone`, `td`, `rtd`, `xtd` and `nctd`."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.labels import first_rows
from exactlearn.core.errors import InputError, Interrupted, TooLarge
from exactlearn.measures.problem import Problem
from exactlearn.measures.witnesses import Labelling, MistakeTree, ShatteredSet, Teacher
from exactlearn.results.result import Result
from exactlearn_solvers.bits.sets import Ints, Words, pack, to_int, unpack
from exactlearn_solvers.dimensions import no_clash, shattering, teaching_sets
from exactlearn_solvers.games.contrast import cells_of
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.stoppable import UNLIMITED, Narrowing, call

MAX_REMEMBERED_SETS = 2**22


def solve_dimension(problem: Problem, limits: Limits) -> Result:
    """Compute a dimension with its witness, or the bounds that are proved when a limit is reached."""
    bounds = Narrowing(problem.measure, limits)
    search = None
    interrupted = False
    try:
        problem.tabulate(limits)
        search = _Search(problem, bounds)
        getattr(search, problem.measure)()
        bounds.check()
    except LimitReached:
        pass
    except KeyboardInterrupt:
        interrupted = True
    upper = None if bounds.upper == UNLIMITED else bounds.upper
    result = Result(problem, bounds.lower, upper, "search", witness=search and search.witness)
    if interrupted:
        raise Interrupted(result)
    return result


def ceiling(measure: str, concepts: int, instances: int) -> int:
    """The upper bound that holds by counting. Outside `td` and `xtd`, each unit halves the class."""
    return min(instances, concepts - 1 if measure in ("td", "xtd") else concepts.bit_length() - 1)


class _Search:
    """A method per dimension. Each narrows `bounds`, and keeps `witness` in step with them."""

    def __init__(self, problem: Problem, bounds: Narrowing) -> None:
        self.cls, self.bounds = problem.cls, bounds
        self.witness: Any = None
        self.labels = self.cls.labels.tolist()
        if problem.measure == "vc" and len(self.labels) > 2:
            raise InputError(f"vc needs binary labels, and {self.cls.name} has {len(self.labels)} labels")
        bounds.upper = ceiling(problem.measure, *self.cls.shape)
        bounds.check()
        # Instances that split the class alike are one to every dimension.
        codes = self.cls.codes
        self.twins = first_rows(np.ascontiguousarray((codes ^ codes[0] if len(self.labels) == 2 else codes).T))
        self.columns = np.unique(self.twins)
        self.codes = np.ascontiguousarray(codes[:, self.columns])
        self.codes.flags.writeable = False  # As a class's own are, so that both share one compiled kernel.

    @cached_property
    def rows(self) -> Words:
        planes = range(max(1, (len(self.labels) - 1).bit_length()))
        return np.stack([pack(self.codes & 1 << plane != 0) for plane in planes], axis=1)

    @cached_property
    def cells(self) -> tuple[Words, Ints, Ints]:
        need = len(self.columns) * len(self.labels) * (len(self.codes) // 8 + 8)
        if need > self.bounds.limits.memory:
            raise TooLarge(f"{self.cls.name} has too many labels: they need a memory limit of {need / 2**20:,.0f} MB")
        return call(cells_of, self.codes, len(self.labels))

    def vc(self) -> None:
        chosen = self.bounds.run(shattering.shattered_set, self.rows[:, 0].copy())
        self.witness = ShatteredSet(tuple(self.cls.instances[x] for x in sorted(self.columns[chosen].tolist())))

    def littlestone(self) -> None:
        cells, starts, symbols = self.cells
        slots = min(len(self.codes) ** 2, MAX_REMEMBERED_SETS, self.bounds.limits.memory // 16 // cells.shape[1])
        tree = self.bounds.run(shattering.shattered_tree, cells, starts, max(1, slots)).tolist()
        sets = [to_int(cell) for cell in cells]
        instances = [self.cls.instances[x] for x in np.repeat(self.columns, np.diff(starts)).tolist()]

        def subtree(node: int, members: int) -> MistakeTree:
            if 2 * node >= len(tree):
                return MistakeTree(None, {}, self.cls.concepts[members.bit_length() - 1])
            children = sorted((tree[child], child) for child in (2 * node, 2 * node + 1))
            branches = {self.labels[symbols[cell]]: subtree(child, members & sets[cell]) for cell, child in children}
            return MistakeTree(instances[tree[2 * node]], branches)

        self.witness = subtree(1, (1 << len(self.codes)) - 1)

    def td(self) -> None:
        samples, hardest = self.bounds.run(teaching_sets.longest_key, self.rows, len(self.columns))
        self.witness = Teacher(self._samples(samples), (self.cls.concepts[hardest],))

    def rtd(self) -> None:
        self.witness = Teacher({}, tuple(self.cls.concepts))
        for passes in (teaching_sets.HASTY, teaching_sets.THOROUGH):
            lower = self.bounds.lower
            samples, order, core = self.bounds.run(teaching_sets.peel, self.rows, len(self.columns), passes, True)
            hardest = tuple(self.cls.concepts[row] for row in sorted(order[core:].tolist()))
            self.witness = Teacher(
                self._samples(samples, order) or self.witness.samples,
                hardest if self.bounds.lower > lower else self.witness.hardest,
            )
            if self.bounds.lower == self.bounds.upper and self.witness.samples:
                break

    def xtd(self) -> None:
        cells, starts, _ = self.cells
        self.bounds.run(teaching_sets.greedy_depth, cells, starts)
        hardest = self.bounds.run(teaching_sets.hardest_pattern, self.rows, *self.cells)
        # An instance takes its label from a concept that agrees with the labelling on its twin.
        agreeing = unpack(cells[hardest], len(self.codes)).argmax(axis=1)[np.searchsorted(self.columns, self.twins)]
        codes = self.cls.codes[agreeing, np.arange(len(agreeing))].tolist()
        self.witness = Labelling({x: self.labels[code] for x, code in zip(self.cls.instances, codes)})

    def nctd(self) -> None:
        bounds = self.bounds
        marks = bounds.run(no_clash.fewest_marks, self.rows, len(self.columns), len(self.labels))
        self.witness = Teacher(self._samples(marks))
        while bounds.lower < bounds.upper or not self.witness.samples:
            from exactlearn_solvers.runtime.supervision import supervised
            from exactlearn_solvers.sat.no_clash import marks_within

            bounds.check()
            found = supervised(
                partial(marks_within, self.codes, bounds.lower, bounds.limits), bounds.limits, uses_z3=False
            )
            if found is None:
                bounds.lower += 1
            else:
                self.witness, bounds.upper = Teacher(self._samples(pack(found))), bounds.lower

    def _samples(self, chosen: Words, order: NDArray[Any] | None = None) -> dict[Any, Any]:
        """Name a set of columns per concept. A kernel that was stopped gives none."""
        rows, columns = unpack(chosen, len(self.columns)).nonzero()
        samples: list[dict[Any, Any]] = [{} for _ in chosen]
        for row, x, code in zip(rows.tolist(), self.columns[columns].tolist(), self.codes[rows, columns].tolist()):
            samples[row][self.cls.instances[x]] = self.labels[code]
        listed = range(len(chosen)) if order is None else order[: len(chosen)].tolist()
        return {self.cls.concepts[row]: samples[row] for row in listed}
