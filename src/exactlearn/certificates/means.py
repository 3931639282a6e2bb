"""The proof of `mean`: the solve's tree, and lemmas about as few sets as will refute every other query.

Sets are taken largest first, so each is proved once, for the most that any query asks of it.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from math import ceil

import numpy as np

from exactlearn.certificates import checker
from exactlearn.certificates.checker import size
from exactlearn.certificates.proving import Task, prove
from exactlearn.certificates.questions import Fields, written_number
from exactlearn.core.bounds import Bounds
from exactlearn.measures.objectives.mean import Mean, TreePolicy
from exactlearn.measures.progress import Progress
from exactlearn_solvers.bits.sets import Ints, elements
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.mean.subsets import Subsets
from exactlearn_solvers.runtime.limits import LimitReached
from exactlearn_solvers.symmetry.groups import point_orbits

MAX_LEMMAS = 2**20
SYMMETRY_WORK, CELLS_PER_WORK = 100, 1000  # Symmetry pays where concepts times open queries pass both.


@prove.register
def _mean(measure: Mean, task: Task) -> Fields:
    claim, policy = task.claim, task.policy
    if not isinstance(policy, TreePolicy):
        if task.upper is None:
            raise LimitReached(f"the search for {task.problem} stopped before it had a strategy")
        progress = Progress("mean", task.limits, Bounds())
        measure.narrow(task.problem, progress)
        policy = progress.policy
    adversary = _Adversary(task, policy.game)
    adversary.prove(ceil((task.lower - claim.game.owed) * sum(claim.weights)))
    return {"strategy": _strategy(claim, policy), "adversary": adversary.lemmas[::-1], "symmetries": adversary.written}


def _several(claim: checker.Mean, members: int, query: int) -> list[int]:
    """The parts that have several concepts."""
    return [part for part in claim.table.labels.split(query, members).values() if part & part - 1]


def _strategy(claim: checker.Mean, policy: TreePolicy) -> list[Fields]:
    everyone = claim.game.everyone
    sets = [everyone] * (everyone > 1) if claim.first is None else _several(claim, everyone, claim.first)
    queries, totals = [], dict[int, int]()
    for members in sets:
        queries.append(policy(members, Fraction(-1)))
        sets += _several(claim, members, queries[-1])
    lemmas = []
    for members, query in zip(sets[::-1], queries[::-1]):
        totals[members] = total = claim.after(query, members, lambda part: totals.get(part, 0))
        lemmas.append({"rule": "ask", "set": elements(members), "bound": written_number(total), "query": query})
    return lemmas


class _Adversary:
    def __init__(self, task: Task, game: ReplyMatrix) -> None:
        self.claim, self.meter = task.claim, task.meter
        self.subsets = Subsets(game, self.claim.weights, task.limits)
        self.task = cache(lambda members: self.subsets.task(elements(members)))
        self.at_a_glance = cache(self._at_a_glance)
        self.wanted: dict[int, int] = {}
        self.pending: list[tuple[int, int]] = []
        self.origins: dict[int, tuple[int, int]] = {}  # A set and a query that leave it.
        self.groups: dict[int, Permutations] = {}
        self.lemmas: list[Fields] = []
        self.written: list[Fields] = []
        self.places: dict[bytes, int] = {}

    def prove(self, total: int) -> None:
        everyone, first = self.claim.game.everyone, self.claim.first
        if first is not None:
            self.refute(everyone, first, total, lambda _: 0)
        elif total > 0:
            self.want(everyone, total)
        while self.pending:
            members = heappop(self.pending)[1]
            if len(self.lemmas) == MAX_LEMMAS:
                raise LimitReached(f"the proof has over {MAX_LEMMAS:,} lemmas, too many for a certificate")
            self.meter.check(keep=1000 + 60 * size(members))
            self.lemmas.append(self.lemma(members, self.wanted[members]))

    def want(self, members: int, total: int) -> None:
        if members not in self.wanted:
            heappush(self.pending, (-size(members), members))
        self.wanted[members] = total

    def _at_a_glance(self, members: int) -> int:
        """The most that a lemma can prove of a set without another."""
        self.meter.check(keep=500 + 8 * size(members))
        _, loss, bounds = self.subsets.glance(self.task(members))
        return max(self.subsets.unit * int(bounds.min()), self.chained(members, loss))

    def chained(self, members: int, loss: int) -> int:
        return self.claim.chained(members, loss) if self.claim.win is None else 0

    def lemma(self, members: int, total: int) -> Fields:
        lemma = {"rule": "split", "set": elements(members), "bound": written_number(total)}
        if self.claim.win is not None and total <= self.at_a_glance(members):
            return lemma
        branches, loss, bounds = self.subsets.glance(self.task(members))
        doubtful = np.flatnonzero(bounds < -(-total // self.subsets.unit))
        if len(doubtful) and self.chained(members, loss) >= total:
            return lemma | {"rule": "chain"}
        if size(members) * len(doubtful) > max(SYMMETRY_WORK, self.subsets.columns.size // CELLS_PER_WORK):
            doubtful, used = self.up_to_symmetry(members, doubtful)
            lemma |= {"symmetries": used} if used else {}
        plain = cache(lambda part: self.claim.best_tree(part, branches))
        for query in doubtful[np.argsort(bounds[doubtful], kind="stable")].tolist():
            self.refute(members, query, total, plain)
        return lemma

    def refute(self, members: int, query: int, total: int, plain: Callable[[int], int]) -> None:
        """Ask enough of a query's parts: first what is true at a glance, and then what the search finds."""
        known = {part: max(self.wanted.get(part, 0), plain(part)) for part in _several(self.claim, members, query)}
        missing = total - self.claim.paid(query, members) - sum(known.values())
        if missing <= 0:
            return
        for part in known:
            self.origins.setdefault(part, (members, query))

        def ask(part: int, bound: int) -> int:
            gain = min(max(bound - known[part], 0), missing)
            if gain:
                known[part] += gain
                self.want(part, known[part])
            return gain

        for part in sorted(known, key=lambda part: (part not in self.wanted, known[part] - self.at_a_glance(part))):
            missing -= ask(part, self.at_a_glance(part))
        parts = sorted((part for part in known if size(part) > 2), key=size) if missing else []
        rest = sum(map(size, parts))
        for part in parts:  # The last steps to a total cost the most, so each part first takes only its share.
            if share := -(-missing * size(part) // rest):
                missing -= ask(part, min(self.subsets.total(self.task(part), known[part] + share), known[part] + share))
            rest -= size(part)
        for part in known:
            if missing:
                missing -= ask(part, self.subsets.total(self.task(part), known[part] + missing))
        if missing:
            raise AssertionError(f"a total of {total} does not hold")

    def group(self, members: int) -> Permutations:
        """Generators that keep a set, from those of the sets on the way to it."""
        way = [members]
        while way[-1] not in self.groups and way[-1] in self.origins:
            way.append(self.origins[way[-1]][0])
        if way[-1] not in self.groups:
            self.task(way[-1]).group = self.groups[way[-1]] = self.subsets.symmetries()
        for part in reversed(way[:-1]):
            above, query = self.origins[part]
            task = self.task(part)
            if len(self.groups[above]):
                below = self.subsets.search.below(self.task(above), query)
                task.group = next(one.group for one in below if one.items[0] == task.items[0])
            self.groups[part] = task.group
        return self.groups[members]

    def up_to_symmetry(self, members: int, queries: Ints) -> tuple[Ints, list[int]]:
        """A query from each orbit, and the places of a few generators that give those orbits."""
        group, chosen, leaders = self.group(members), list[int](), queries
        for place in sorted(range(len(group)), key=lambda place: group[place].tobytes() not in self.places):
            orbits = point_orbits(group[[*chosen, place]], self.claim.game.n, len(self.subsets.columns))
            if len(fewer := np.unique(orbits[queries])) < len(leaders):
                chosen, leaders = [*chosen, place], fewer
        for generator in group[chosen]:
            if self.places.setdefault(generator.tobytes(), len(self.written)) == len(self.written):
                self.written.append(dict(zip(("concepts", "queries"), self.subsets.written(generator))))
        return leaders, [self.places[generator.tobytes()] for generator in group[chosen]]
