"""Check an exactlearn certificate.

This file stands alone and needs only Python 3.10 or later. It works out every reply from the certificate's matrix
and distance, and verifies two lists of lemmas. A lemma of the *strategy* says that a set of concepts can be finished
at a cost of at most its bound, and one of the *adversary* that the set costs at least its bound.
A set of concepts is an integer with a bit per row. The mathematics is in Game, Symmetry, Lemma and Proof.
"""

import argparse
import json
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import accumulate
from operator import and_, or_
from time import monotonic
from typing import Any

FORMAT = 1
MAX_BYTES, MAX_CELLS, MAX_NESTING, MAX_NUMBER = 2**29, 2**24, 5, 2**64
MEASURES = {
    "mq": "membership queries",
    "cs_min": "queries with minimum-distance contrastive examples",
    "cs_prox": "queries with proximity contrastive examples",
    "cs_dyn": "queries with contrastive examples under the dynamic metric",
    "eq": "proper equivalence queries before the accepted one",
    "sd": "mistakes of a self-directed learner",
}
FIELDS = "format measure value lower upper matrix distance eps goal symmetries strategy adversary names"
RULES = {  # The fields that a lemma may have besides its rule, set and bound.
    "strategy": {"ask": "query radius children symmetries", "predict": "steps children"},
    "adversary": {
        "reply": "children symmetries",
        "counting": "",
        "packing": "",
        "cover": "cuts pairs spare keep",
        "mistakes": "children symmetries",
    },
}
Query = tuple[int, int]  # An instance (a row under eq), and the rank of a radius (0 but under cs_prox).
Reply = tuple[Any, Any, Any]  # c(x), y and c(y). None stands for a part that is absent.


class Rejected(Exception):
    """The certificate is malformed, or a step of its proof fails."""


class Stopped(Exception):
    """The time or the memory ran out, so the certificate is neither accepted nor rejected."""


class Meter:
    """Limits and progress. Between two calls of `check` lies about one pass over the file or over what is kept."""

    def __init__(self, size: int, seconds: float | None = None, memory: float | None = None, progress: bool = True):
        self.seconds = 10 + size / 5000 if seconds is None else seconds
        self.memory = min(2**28 + 256 * size, 2**32) if memory is None else memory
        self.start, self.report, self.kept = monotonic(), 2.0 if progress else self.seconds, 0
        self.place = "the certificate"

    def check(self, keep: int = 0, borrow: int = 0) -> None:
        """Look at the clock, and find room for bytes that are kept for good or needed for a while."""
        elapsed, self.kept = monotonic() - self.start, self.kept + keep
        if elapsed >= self.seconds:
            raise Stopped(f"{self.place}: the time limit of {self.seconds:.4g} s ran out")
        if self.kept + borrow > self.memory:
            raise Stopped(f"{self.place}: the memory limit of {self.memory / 2**20:.0f} MB ran out")
        if elapsed >= self.report:
            print(f"[{elapsed:.0f} s] checking {self.place}", file=sys.stderr, flush=True)
            self.report = elapsed + min(elapsed, 30)


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


def number(value: Any, below: int, name: str, least: int = 0) -> int:
    require(type(value) is int and least <= value < below, f"{name} must be an integer in [{least}, {below})")
    return value


def listed(value: Any, name: str) -> list[Any]:
    require(type(value) is list, f"{name} must be a list")
    return value


def numbers(value: Any, below: int, name: str, least: int = 0) -> list[int]:
    for place, entry in enumerate(listed(value, name)):
        if type(entry) is not int or not least <= entry < below:
            number(entry, below, f"{name}[{place}]", least)
    return value


def record(value: Any, fields: str, name: str) -> dict[str, Any]:
    require(type(value) is dict, f"{name} must be an object")
    unknown = value.keys() - fields.split()
    require(not unknown, f"{name} has the unknown field {min(unknown, default='')[:40]!a}")
    return value


def grid(value: Any, name: str, least: int) -> list[list[int]]:
    width = len(listed(value[0], f"{name}[0]")) if listed(value, name) else 0
    require(0 < len(value) * width <= MAX_CELLS, f"{name} must have 1 to {MAX_CELLS} cells")
    for row, entries in enumerate(value):
        numbers(entries, MAX_NUMBER, f"{name}[{row}]", least)
        require(len(entries) == width, f"{name}[{row}] is not as long as {name}[0]")
    return value


def set_of(rows: Collection[int]) -> int:
    marks = bytearray(max(rows, default=0) // 8 + 1)
    for row in rows:
        marks[row // 8] |= 1 << row % 8
    return int.from_bytes(marks, "little")


def rows_of(members: int) -> list[int]:
    return [found.start() for found in re.finditer("1", bin(members)[:1:-1])]


def inside(small: int, large: int) -> bool:
    return small & large == small


class Game:
    """The rules, from the definitions."""

    def __init__(self, document: dict[str, Any], meter: Meter) -> None:
        self.meter, self.measure = meter, document.get("measure", "")
        require(self.measure in list(MEASURES), f"measure must be one of {', '.join(MEASURES)}")
        self.matrix = grid(document.get("matrix"), "matrix", -MAX_NUMBER)
        require(len(set(map(str, self.matrix))) == len(self.matrix), "matrix has two equal rows")
        self.n, self.m, self.columns = len(self.matrix), len(self.matrix[0]), list(zip(*self.matrix))
        self.everyone, self.set_bytes = (1 << self.n) - 1, 100 + self.n // 7
        # Only under cs_dyn do the replies depend on the set, so that a subset can cost more than the whole.
        self.is_monotone = self.measure != "cs_dyn"
        self.ranks: list[list[int]] = []  # ranks[x][y] is the place of d(x, y) among the distances from x.
        if self.measure in ("cs_min", "cs_prox"):
            distance = grid(document.get("distance"), "distance", 0)
            require(len(distance) == len(distance[0]) == self.m, "distance needs a row and a column per instance")
            for x, row in enumerate(distance):
                row = [*row[:x], 0, *row[x + 1 :]]
                rank = {value: place for place, value in enumerate(sorted(set(row)))}
                self.ranks.append([rank[value] for value in row])
        require(self.ranks or "distance" not in document, f"distance does not apply to {self.measure}")
        eps, self.goal = document.get("eps", "0"), document.get("goal", "hypothesis")
        require(type(eps) is str and re.fullmatch(r"[0-9]{1,600}(/[1-9][0-9]{0,599})?", eps), "eps must read like 1/3")
        require(self.goal in ("hypothesis", "diameter"), "goal must be hypothesis or diameter")
        self.eps = Fraction(eps)
        require(self.eps <= (self.measure in ("mq", "cs_min", "cs_prox")), f"eps is out of range for {self.measure}")
        self.subjects = self.n if self.measure == "eq" else self.m
        self.cells, self.near = cache(self._cells), cache(self._near)

    def _cells(self, x: int) -> dict[int, int]:
        """For each label, the concepts that give it to x."""
        rows = defaultdict(list)
        for row, label in enumerate(self.columns[x]):
            rows[label].append(row)
        self.meter.check(keep=len(rows) * self.set_bytes)
        return {label: set_of(rows[label]) for label in rows}

    def split(self, x: int, members: int) -> dict[int, int]:
        return {label: part for label, cell in self.cells(x).items() if (part := cell & members)}

    def radii(self, x: int) -> int:
        return max(self.ranks[x]) + 1 if self.measure == "cs_prox" else 1

    @cached_property
    def queries(self) -> list[Query]:
        return [(x, radius) for x in range(self.subjects) for radius in range(self.radii(x))]

    def replies(self, query: Query, members: int) -> dict[Reply, int]:
        """Map each reply that some member may give to the members that may give it."""
        self.meter.check()
        x, radius = query
        if self.measure in ("mq", "sd"):
            return {(label, None, None): part for label, part in self.split(x, members).items()}
        found: dict[Reply, int] = {}
        if self.measure == "eq":
            for y, label in enumerate(self.matrix[x]):
                found |= {(None, y, other): part for other, part in self.split(y, members).items() if other != label}
            return found | ({(None, None, None): 1 << x} if members >> x & 1 else {})
        parts = self.split(x, members)
        gaps = self.ranks[x] if self.ranks else self.disagreements(parts)
        points = sorted(range(self.m), key=gaps.__getitem__)
        for label, own in parts.items():
            self.meter.check(borrow=len(found) * self.set_bytes)
            silent, reach = own, radius  # `silent` has met no contrast so far, and `own` may give one at `reach`.
            for y in points:
                if gaps[y] > reach:
                    if self.measure == "cs_prox" or not silent:
                        break
                    own, reach = silent, gaps[y]
                for other, cell in self.cells(y).items():
                    if other != label and (givers := own & cell):
                        found[label, y, other], silent = givers, silent & ~givers
            if silent:
                found[label, None, None] = silent
        return found

    def disagreements(self, parts: dict[int, int]) -> list[int]:
        """For each y, how many concepts do not give it the label that they have in `parts`."""
        gaps, columns = [0] * self.m, list(map(self.cells, range(self.m)))
        for label, part in parts.items():
            self.meter.check()
            gaps = [gap + (part & ~cells.get(label, 0)).bit_count() for gap, cells in zip(gaps, columns)]
        return gaps

    @cached_property
    def graphs(self) -> list[int]:
        """Each concept as a set of (instance, label) pairs."""
        pairs: dict[tuple[int, int], int] = {}
        graphs = []
        for labels in self.matrix:
            graphs.append(set_of([pairs.setdefault(pair, len(pairs)) for pair in enumerate(labels)]))
            self.meter.check(keep=len(pairs) // 7)
        return graphs

    def _near(self, row: int) -> int:
        """The concepts close enough to this one for the goal, when eps is positive."""
        self.meter.check(keep=self.set_bytes)
        errors = self.eps * self.m // 1 if self.goal == "diameter" else -(-self.eps * self.m // 1) - 1
        own, least = self.graphs[row], self.m - errors
        return set_of([other for other, graph in enumerate(self.graphs) if (own & graph).bit_count() >= least])

    @cached_property
    def capacity(self) -> int:
        """No finished set is larger than this."""
        return max(self.near(row).bit_count() for row in range(self.n)) if self.eps else 1

    def is_finished(self, members: int) -> bool:
        if members.bit_count() <= 1 or not self.eps:
            return members.bit_count() <= 1
        self.meter.check()
        common = reduce(and_, map(self.near, rows_of(members)))
        return inside(members, common) if self.goal == "diameter" else common != 0

    def plain_cost(self, members: int) -> int:
        """A cost that needs no lemma: rule out one concept a query, or halve the concepts with each mistake."""
        if self.is_finished(members):
            return 0
        return members.bit_count().bit_length() - 1 if self.measure == "sd" else members.bit_count() - 1

    @cached_property
    def table(self) -> "Table":
        return Table(self)


class Table:
    """The replies of a monotone game: a list for each query and, for speed, integers with a bit per distinct reply."""

    DIGITS = tuple(bytes(b"01"[byte >> bit & 1] for byte in range(256)) for bit in range(8))

    def __init__(self, game: Game) -> None:
        self.meter, self.width, self.lists, self.offers = game.meter, game.n // 8 + 1, [], {}
        places: dict[bytes, tuple[int, int]] = {}
        for query in game.queries:
            known, replies = len(places), game.replies(query, game.everyone).values()
            own = dict(places.setdefault(one.to_bytes(self.width, "little"), (len(places), one)) for one in replies)
            self.lists.append(list(own.values()))
            self.offers[query], self.set_bytes = set_of(own), 100 + len(places) // 7
            self.meter.check(keep=3 * (len(places) - known) * game.set_bytes + 8 * len(own) + self.set_bytes)
        self.replies, self.holders = b"".join(reversed(places)), cache(self._holders)

    def _holders(self, row: int) -> int:
        """The replies that this concept may give: its bit of every reply, read as a binary numeral."""
        self.meter.check(keep=self.set_bytes)
        return int(self.replies[row // 8 :: self.width].translate(self.DIGITS[row % 8]), 2)

    def holding(self, rows: Iterable[int]) -> int:
        """The replies that all these concepts may give."""
        self.meter.check()
        return reduce(and_, map(self.holders, rows), -1)

    def lacking(self, replies: int) -> set[Query]:
        """The queries that have none of these replies."""
        return {query for query, offers in self.offers.items() if not offers & replies}


class Symmetry:
    """Permutations of the rows and the columns that keep the game, so that a set and its image cost the same."""

    def __init__(self, game: Game, given: Any) -> None:
        given = record(given, "concepts instances", "it")
        self.rows = numbers(given.get("concepts"), game.n, "concepts")
        columns = numbers(given.get("instances"), game.m, "instances")
        require(sorted(self.rows) == list(range(game.n)), "concepts is not a permutation")
        require(sorted(columns) == list(range(game.m)), "instances is not a permutation")
        self.subjects = self.rows if game.measure == "eq" else columns
        renamings = [
            set(zip(game.columns[x], map(game.columns[y].__getitem__, self.rows))) for x, y in enumerate(columns)
        ]
        # A contrast compares labels across instances, so they must be renamed in the same way everywhere.
        for pairs in [set().union(*renamings)] if game.measure.startswith("cs") else renamings:
            require(len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs}), "it changes the matrix")
        moved = [[game.ranks[x][y] for y in columns] for x in columns] if game.ranks else []
        require(moved == game.ranks, "it changes the distance")

    def of_set(self, members: int) -> int:
        return set_of([self.rows[row] for row in rows_of(members)])

    def of_query(self, query: Query) -> Query:
        return self.subjects[query[0]], query[1]


class Lemma:
    """A verified lemma. Each rule is a method, which sees only the children that are strong enough."""

    def __init__(self, game: Game, side: str, given: Any, earlier: list["Lemma"], symmetries: list[Symmetry]) -> None:
        self.rule = given.get("rule", "") if type(given) is dict else ""
        require(self.rule in list(RULES[side]), f"rule must be one of {', '.join(RULES[side])}, not {self.rule!a:.40}")
        require((self.rule in ("predict", "mistakes")) == (game.measure == "sd"), "the rule is for another measure")
        self.game, self.given = game, record(given, f"rule set bound {RULES[side][self.rule]}", "it")
        self.rows = numbers(given.get("set"), game.n, "set")
        self.members, self.size = set_of(self.rows), len(self.rows)
        require(1 < self.size == self.members.bit_count(), "set must list two concepts or more, each once")
        self.bound = number(given.get("bound"), game.n, "bound", 1)
        # Children come earlier in the list, so no proof can go round in a cycle.
        children = [earlier[i] for i in sorted(set(numbers(given.get("children", []), len(earlier), "children")))]
        self.children = {
            child.members: child
            for child in children
            if (child.bound < self.bound if side == "strategy" else child.bound >= self.bound - 1)
        }
        used = set(numbers(given.get("symmetries", []), len(symmetries), "symmetries"))
        self.symmetries = [symmetries[i] for i in used]
        getattr(self, self.rule)()

    @cached_property
    def holding(self) -> int:
        """The replies that keep the whole set."""
        self.game.meter.check(keep=self.game.table.set_bytes)
        return self.game.table.holding(self.rows)

    def unreached(self, missing: set[Any], every: Iterable[Any], move: Callable[[Symmetry, Any], Any]) -> set[Any]:
        """Take from `missing` all that the lemma's symmetries reach from the rest."""
        pending = [entry for entry in every if entry not in missing] if self.symmetries else []
        while pending and missing:
            entry = pending.pop()
            for symmetry in self.symmetries:
                if (image := move(symmetry, entry)) in missing:
                    missing.remove(image)
                    pending.append(image)
            self.game.meter.check()
        return missing

    def is_solved(self, members: int, solved: Collection[int]) -> bool:
        """Whether a set costs less than the bound, given some sets that do."""
        if members in solved or self.game.plain_cost(members) < self.bound:
            return True
        self.game.meter.check()
        return self.game.is_monotone and any(inside(members, other) for other in solved)

    def ask(self) -> None:
        """Every reply to the query leaves a set that costs less."""
        x = number(self.given.get("query"), self.game.subjects, "query")
        radius = number(self.given.get("radius", 0), self.game.radii(x), "radius")
        replies = set(self.game.replies((x, radius), self.members).values())
        missing = {reply for reply in replies if not self.is_solved(reply, self.children)}
        missing = self.unreached(missing, replies, Symmetry.of_set)
        solved = replies - missing
        require(all(self.is_solved(reply, solved) for reply in missing), "a reply leads to no lemma of a lower bound")

    def predict(self) -> None:
        """Each wrong prediction leaves a set that costs less, and after the right ones halving is enough."""
        left = self.members
        for place, step in enumerate(listed(self.given.get("steps"), "steps")):
            self.game.meter.check()
            numbers(step, MAX_NUMBER, f"steps[{place}]", -MAX_NUMBER)
            require(len(step) == 2, f"steps[{place}] must be an instance and a label")
            parts = self.game.split(number(step[0], self.game.m, f"steps[{place}][0]"), left)
            left = parts.pop(step[1], 0)
            require(all(self.is_solved(part, self.children) for part in parts.values()), "a mistake leads to no lemma")
        require(self.game.plain_cost(left) <= self.bound, "too many concepts are left after the last step")

    def is_plainly_hard(self, members: int) -> bool:
        """Whether a set costs at least the bound less one for a reason that needs no lemma."""
        return self.bound == 1 or (self.bound == 2 and not self.game.is_finished(members))

    @cached_property
    def shrinkage(self) -> tuple[int, int]:
        """(b, L): each query has b replies that cover the set, and a reply that rules out at most L of it."""
        branching, loss = 2, 1
        for replies in self.game.table.lists:
            self.game.meter.check()
            parts = sorted({reply & self.members for reply in replies}, key=int.bit_count, reverse=True)
            maximal: list[int] = []
            for part in parts if len(parts) > branching else ():
                self.game.meter.check()
                maximal += [] if any(inside(part, other) for other in maximal) else [part]
            branching, loss = max(branching, len(maximal)), max(loss, self.size - parts[0].bit_count())
        return branching, loss

    def most_within(self, budget: int) -> int:
        """No larger part of the set can be finished in `budget` queries, if the replies do not change."""
        most = self.game.capacity
        self.game.meter.check()
        for _ in range(budget):
            branching, loss = self.shrinkage
            most = min(most * branching, most + loss)
        return most

    def has_reply(self, query: Query) -> bool:
        replies = self.game.replies(query, self.members).values()
        if any(reply == self.members or reply in self.children or self.is_plainly_hard(reply) for reply in replies):
            return True
        return self.game.is_monotone and max(map(int.bit_count, replies)) > self.most_within(self.bound - 2)

    def reply(self) -> None:
        """Every query has a reply that keeps the whole set, or keeps a set that costs at least one less."""
        game, members = self.game, self.members
        require(not game.is_finished(members), "the set is finished already")
        require(all(inside(child, members) for child in self.children), "a child is not inside the set")
        require(all(move.of_set(members) == members for move in self.symmetries), "a symmetry moves the set")
        if game.is_monotone:  # Then a reply need only hold a child, and the table finds all such replies at once.
            keeping, once = reduce(or_, (child.holding for child in self.children.values()), 0), 0
            if self.bound == 2 and not game.eps:
                for holders in map(game.table.holders, self.rows):  # Any two concepts cost a query.
                    keeping, once = keeping | once & holders, once | holders
            else:
                keeping |= self.holding
            missing = self.unreached(game.table.lacking(keeping), game.queries, Symmetry.of_query)
        else:
            missing = set(game.queries)
        missing = {query for query in missing if not self.has_reply(query)}
        missing = self.unreached(missing, game.queries, Symmetry.of_query)
        require(not missing, f"the adversary has no reply to query {min(missing, default=None)}")

    def counting(self) -> None:
        """The set is too large to finish with fewer queries."""
        require(self.game.is_monotone, "counting needs replies that do not change")
        require(self.size > self.most_within(self.bound - 1), "the set is too small for counting")

    def packing(self) -> None:
        """Every query has a reply that rules out at most one concept of the set."""
        require(self.game.is_monotone, "a packing needs replies that do not change")
        require(self.game.capacity == 1, "a packing needs a game that only single concepts finish")
        keep_all, lose_one = -1, -1
        for holders in map(self.game.table.holders, self.rows):
            keep_all, lose_one = keep_all & holders, keep_all | lose_one & holders
        require(not self.game.table.lacking(lose_one), "a query rules out two of the packing")
        require(self.bound < self.size, "the packing is too small")

    def cover(self) -> None:
        """Every query has a reply that rules out no more than one cut, and so many queries leave too many concepts."""
        game, given = self.game, listed(self.given.get("cuts"), "cuts")
        spare = number(self.given.get("spare", 0), self.bound, "spare")
        keep = number(self.given.get("keep", 1), game.n, "keep")
        require(game.is_monotone, "a cover needs replies that do not change")
        require(keep >= self.most_within(spare), "the spare queries might finish more concepts than keep")
        game.meter.check(borrow=len(given) * game.set_bytes)
        cuts = [set_of(numbers(cut, game.n, f"cuts[{place}]")) for place, cut in enumerate(given)]
        keeping = reduce(or_, (game.table.holding(set(self.rows).difference(cut)) for cut in given), 0)
        require(not game.table.lacking(keeping), "a query rules out more than a cut")
        self.refute_covers(cuts, self.bound - 1 - spare, keep)

    def refute_covers(self, cuts: list[int], most: int, keep: int) -> None:
        """Any `most` cuts leave more than `keep` concepts. The lemma's pairs steer the analysis of cases."""
        game, pairs = self.game, list(enumerate(listed(self.given.get("pairs"), "pairs")))[::-1]
        # A case: what the cuts taken so far leave, how many more may be taken, and from where on in which list.
        cases = [(self.members, most, list(range(len(cuts))), 0)]
        while cases:
            left, budget, order, first = cases.pop()
            game.meter.check(borrow=(len(cases) + 2 * len(cuts)) * game.set_bytes + 8 * len(cuts) * (most - budget))
            losses = {cut: loss for cut in order[first:] if (loss := (cuts[cut] & left).bit_count())}
            largest, excess = sorted(losses.values(), reverse=True), left.bit_count() - keep
            if sum(largest[:budget]) < excess:
                continue  # Even the largest cuts leave too many.
            require(excess > 0, "some cuts leave too few concepts")
            require(pairs, "the pairs end before every case is closed")
            place, rows = pairs.pop()
            order = sorted(sorted(losses), key=losses.__getitem__, reverse=True)
            if pair := set_of(numbers(rows, game.n, f"pairs[{place}]")):  # A cover must take a cut that meets the pair.
                require(pair.bit_count() == 2 and inside(pair, left), f"pairs[{place}] is not two of the concepts left")
                require(keep == 1, f"pairs[{place}] must be empty, as keep is not 1")
                order.sort(key=lambda cut: not cuts[cut] & pair)
                firsts = [i for i, cut in enumerate(order) if cuts[cut] & pair]
            else:  # It must take some cut, and cannot begin where those that follow are too small.
                sums = [0, *accumulate(largest)]
                firsts = [i for i in range(len(order)) if sums[min(i + budget, len(order))] - sums[i] >= excess]
            cases += [(left & ~cuts[order[i]], budget - 1, order, i + 1) for i in reversed(firsts)]

    def mistakes(self) -> None:
        """Wherever the set's concepts disagree, two labels each keep a set that forces one mistake fewer."""
        splits, easy = [list(self.game.split(x, self.members).values()) for x in range(self.game.m)], set()
        every = {part for parts in splits for part in parts}
        for part in every:
            self.game.meter.check()
            if not self.is_plainly_hard(part) and not any(inside(child, part) for child in self.children):
                easy.add(part)
        easy = self.unreached(easy, every, Symmetry.of_set)
        for x, parts in enumerate(splits):
            hard = sum(part not in easy for part in parts)
            require(len(parts) == 1 or hard > 1, f"at instance {x} a prediction is safe")


class Proof:
    """A verified certificate. Making one raises `Rejected` or `Stopped`, with the place."""

    def __init__(self, document: dict[str, Any], meter: Meter) -> None:
        self.document = record(document, FIELDS, "the certificate")
        self.game = game = Game(document, meter)
        self.lower, self.upper = (number(document.get(name), MAX_NUMBER, name) for name in ("lower", "upper"))
        value, due = document.get("value"), self.lower if self.lower == self.upper else None
        require(type(value) is type(due) and value == due, "value must be both bounds, or null if they differ")
        self.names = record(document.get("names", {}), "class distance concepts instances labels", "names")
        for key, entry in self.names.items():
            texts = [entry] if key in ("class", "distance") else listed(entry, f"names.{key}")
            require(all(type(text) is str for text in texts), f"names.{key} must be text")
            count = {"concepts": game.n, "instances": game.m}.get(key, len(texts))
            require(len(texts) == count, f"names.{key} must have {count} entries")

        self.lists: dict[str, list[Any]] = {"symmetries": [], "strategy": [], "adversary": []}
        for key, done in self.lists.items():
            entries = listed(document.get(key, []), key)
            for index, given in enumerate(entries):
                meter.place = f"{key}[{index}] of {len(entries)}"
                meter.check(keep=game.set_bytes)
                try:
                    symmetries = self.lists["symmetries"]
                    done.append(Lemma(game, key, given, done, symmetries) if key in RULES else Symmetry(game, given))
                except Rejected as complaint:
                    raise Rejected(f"{key}[{index}]: {complaint}") from None

        self.strategies = [lemma for lemma in self.lists["strategy"] if lemma.members == game.everyone]
        self.adversaries = [one for one in self.lists["adversary"] if one.members == game.everyone or game.is_monotone]
        # Without lemmas: a round for each instance is enough, and an unfinished game costs something.
        most = min(game.m, game.plain_cost(game.everyone), *(lemma.bound for lemma in self.strategies))
        least = max([int(not game.is_finished(game.everyone)), *(lemma.bound for lemma in self.adversaries)])
        require(most <= self.upper, f"upper: the strategy proves only {most}")
        require(least >= self.lower, f"lower: the adversary proves only {least}")

    @property
    def statement(self) -> str:
        game, task = self.game, "identify the target"
        if game.eps and game.goal == "hypothesis":
            task = f"name a concept of the class that differs from the target on less than {game.eps} of the instances"
        elif game.eps:
            task = f"leave only concepts that differ from each other on at most {game.eps} of the instances"
        amount = f"at least {self.lower} and at most" if self.lower < self.upper else "exactly"
        given = "matrix and distance" if game.ranks else "matrix"
        text = (
            f"For the {given} in the certificate (concepts: {game.n}, instances: {game.m}), the least worst-case number"
            f" of {MEASURES[game.measure]} needed to {task} ({game.measure}) is {amount} {self.upper}."
        )
        if "class" in self.names:
            text += f" Only the {given} {'were' if game.ranks else 'was'} checked,"
            text += f" not the name {json.dumps(self.names['class'][:200])}."
        return text


def read(path: Any) -> bytes:
    require(os.path.getsize(path) <= MAX_BYTES, f"the file is larger than {MAX_BYTES} bytes")
    with open(path, "rb") as file:  # A pipe has no size, so stop soon after the limit.
        return b"".join(chunk for _, chunk in zip(range(MAX_BYTES // 2**20 + 1), iter(lambda: file.read(2**20), b"")))


def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a key given twice, a person might read one value and the checker another."""
    if len(fields := dict(pairs)) < len(pairs):
        key, count = Counter(key for key, _ in pairs).most_common(1)[0]
        require(count == 1, f"an object has the field {key[:40]!a} twice")
    return fields


def parse(data: bytes) -> dict[str, Any]:
    require(len(data) <= MAX_BYTES, f"the certificate is larger than {MAX_BYTES} bytes")
    try:
        text, depth = data.decode(json.detect_encoding(data)), 0
        for token in re.finditer(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[][{}]', text):  # Strings and brackets.
            depth += (token[0] in "[{") - (token[0] in "]}")
            if depth > MAX_NESTING:
                require(False, f"the JSON is nested more than {MAX_NESTING} deep at character {token.start()}")
        document = json.loads(text, object_pairs_hook=unrepeated)
    except ValueError as error:
        raise Rejected(f"the file is not JSON: {error}") from None
    version = document.get("format") if type(document) is dict else None
    require(
        type(version) is int and version == FORMAT, f"format must be {FORMAT} for this checker, not {version!a:.40}"
    )
    return document


def verify(data: bytes, seconds: float | None = None, memory: float | None = None, progress: bool = True) -> Proof:
    meter = Meter(len(data), seconds, memory, progress)
    meter.check()
    return Proof(parse(data), meter)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Check an exactlearn certificate.")
    parser.add_argument("file")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS")
    parser.add_argument("--memory-limit", type=float, metavar="BYTES")
    options = parser.parse_args(arguments)
    try:
        print(f"proved: {verify(read(options.file), options.time_limit, options.memory_limit).statement}")
        return 0
    except Rejected as complaint:
        print(f"rejected: {complaint}")
        return 1
    except (Stopped, MemoryError) as stop:
        print(f"unknown: {str(stop) or 'the memory ran out'}")
        return 3
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        parser.error(str(error))
    except Exception:
        sys.excepthook(*sys.exc_info())
        return 70


if __name__ == "__main__":
    sys.exit(main())
