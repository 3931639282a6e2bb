"""Check an exactlearn certificate.

This file stands alone and needs only Python 3.10 or later. It works out every reply and every formula from the
certificate's matrix and distance, and verifies the proof of each bound. It has three parts:

1. The games and the other measures. These definitions say what a certificate claims.
2. The rules of proof, which say why the claim holds.
3. The plumbing: indexes that make the rules fast, limits, and reading the file.

A concept is a row of the matrix, and an instance is a column. A set of concepts is an integer with a bit per row, so
`a & b` is an intersection, `a & ~b` a difference and 0 the empty set.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, cached_property, lru_cache, reduce
from heapq import heappop, heappush
from itertools import accumulate, chain, combinations, groupby, islice, permutations, product, repeat
from math import ceil, comb, floor, inf
from operator import and_, or_, sub, xor
from time import monotonic
from typing import Any, ClassVar

Matrix = list[list[int]]
Length = Fraction | float  # A whole number, a fraction or infinity, never a rounded number.
Query = tuple[Any, int]  # A number or a labelling, and the rank of a radius (0 in a game without radii).
Reply = tuple[Any, Any, Any]  # c(x), y and c(y), for the target c. None stands for a part that is absent.
Replies = dict[Reply, int]  # Each reply, with the set of concepts that may give it.
Steering = Callable[[int, list[int]], tuple[int, int]]  # From a case of a cover to the place and the set of its pair.

size = int.bit_count


def inside(small: int, large: int) -> bool:
    return small & large == small


# ==== 1. The games ====================================================================================================


class GameDefinition(ABC):
    """The learner asks a query, and the adversary gives a reply that some remaining concept may give.

    The concepts that may give it remain. The *cost* of a set is the least that the learner must pay, in the worst
    case, until what remains of it is finished. Each query costs one, unless the game counts mistakes.
    """

    description: str  # What is counted, in the words of the statement.
    is_monotone: bool  # A concept's replies do not depend on the others, so a subset costs no more than the set.
    takes_distance = False  # If so, a symmetry must keep the distance.
    takes_radius = False
    takes_eps = False
    asks_concepts = False  # A query is a concept, not an instance.
    compares_labels = False  # Between instances. If so, a symmetry must rename the labels of all instances alike.
    counts_mistakes = False
    asks_labellings = False  # Besides its `queries`, the learner may propose any labelling.
    parameters = ""  # The fields of a certificate that it takes.
    owed = 0  # The queries that are still to ask once the set is finished.

    def __init__(
        self, matrix: Matrix, ranks: Matrix, eps: Fraction, goal: str, meter: Meter, given: dict[str, Any] | None = None
    ) -> None:
        self.matrix = matrix
        self.given = given or {}  # The values of its parameters.
        self.n, self.m = len(matrix), len(matrix[0])
        self.everyone = (1 << self.n) - 1
        self.ranks = ranks  # ranks[x][y] is the place of d(x, y) among the distances from x.
        self.eps, self.goal = eps, goal
        self.meter = meter
        self.labels = LabelIndex(matrix, meter)
        self.near = cache(self._near)
        self.check()

    def check(self) -> None:
        """Reject parameters with which the game is not defined."""
        return

    @property
    def askable(self) -> int:
        return self.n if self.asks_concepts else self.m

    @property
    def is_countable(self) -> bool:
        """The replies do not change, and `queries` lists every query."""
        return self.is_monotone and not self.asks_labellings

    def radii(self, x: int) -> int:
        return max(self.ranks[x]) + 1 if self.takes_radius else 1

    @cached_property
    def queries(self) -> list[Query]:
        return [(x, radius) for x in range(self.askable) for radius in range(self.radii(x))]

    @abstractmethod
    def replies(self, query: Query, members: int) -> Replies:
        """Map each reply that some member may give to the members that may give it."""

    def is_finished(self, members: int) -> bool:
        """One concept is left or, with eps, all are near each other ("diameter") or near one concept ("hypothesis")."""
        if size(members) <= 1:
            return True
        if not self.eps:
            return False
        centres = self.centres(members)
        if self.goal == "diameter":
            return inside(members, centres)
        return centres != 0

    def centres(self, members: int) -> int:
        """The concepts that are near every member."""
        self.meter.check()
        return reduce(and_, map(self.near, rows_of(members)))

    def _near(self, row: int) -> int:
        """Those that differ from it on at most eps of the instances ("diameter"), or on less ("hypothesis")."""
        allowed = self.eps * self.m
        errors = floor(allowed) if self.goal == "diameter" else ceil(allowed) - 1
        return self.labels.differing_at_most(errors, row)

    def plain_cost(self, members: int) -> int:
        """An upper bound that needs no lemma: some query always rules out a concept."""
        return 0 if self.is_finished(members) else size(members) - 1

    def plain_class_cost(self) -> int:
        """For the whole class there is another: each round can reveal the label of one more instance."""
        return min(self.m, self.plain_cost(self.everyone))

    @cached_property
    def capacity(self) -> int:
        """No finished set is larger than this."""
        if not self.eps:
            return 1
        return max(size(self.near(row)) for row in range(self.n))

    @cached_property
    def index(self) -> ReplyIndex:
        return ReplyIndex(self)

    @cached_property
    def keepers(self) -> ReplyIndex | AgreementIndex:
        """Finds the queries with a reply that keeps given concepts."""
        return self.index


class Membership(GameDefinition):
    """The learner asks x, and is told c(x)."""

    description = "membership queries"
    is_monotone = True
    takes_eps = True

    def replies(self, query: Query, members: int) -> Replies:
        x, _ = query
        return {(label, None, None): part for label, part in self.labels.split(x, members).items()}

    @cached_property
    def keepers(self) -> AgreementIndex:
        return AgreementIndex(self.matrix, self.meter)


class Contrastive(GameDefinition):
    """The learner asks x, and is told c(x) and a *contrast*: an instance y with c(y) other than c(x), and c(y).

    The contrast is any one from the first ring that holds one. If no ring does, the reply has none. An imperfect
    teacher may name a substitute for it. With `ties`, each concept names only the first instance that it may.
    """

    compares_labels = True

    @abstractmethod
    def rings(self, query: Query, members: int) -> list[list[int]]:
        """Groups of instances, in the order in which they are searched for a contrast."""

    def substitutes(self, x: int, contrast: int) -> Iterable[int]:
        return [contrast]

    def replies(self, query: Query, members: int) -> Replies:
        perfect = self.perfect_replies(query, members)
        if not self.given:
            return perfect
        found: Replies = defaultdict(int)
        for (label, contrast, _), givers in perfect.items():
            self.meter.check(borrow=len(found) * self.labels.set_bytes)
            if contrast is None:
                found[label, None, None] = givers
                continue
            for y in self.substitutes(query[0], contrast):
                for other, part in self.labels.split(y, givers).items():
                    if other != label:
                        found[label, y, other] |= part
        if "ties" in self.given:
            silent = members
            for reply in sorted(found, key=lambda reply: reply[1] or 0):
                found[reply] &= silent
                silent &= ~found[reply]
        return {reply: givers for reply, givers in found.items() if givers}

    def perfect_replies(self, query: Query, members: int) -> Replies:
        x, _ = query
        rings = self.rings(query, members)
        found: Replies = {}
        for label, silent in self.labels.split(x, members).items():
            self.meter.check(borrow=len(found) * self.labels.set_bytes)
            for ring in rings:
                candidates = silent  # Those with no contrast in an earlier ring.
                for y in ring:
                    for other, concepts in self.labels.at(y).items():
                        if other != label and (givers := candidates & concepts):
                            found[label, y, other] = givers
                            silent &= ~givers
                if not silent:
                    break
            if silent:
                found[label, None, None] = silent
        return found


def nearest_first(distances: list[int]) -> list[list[int]]:
    """The instances, in a ring for each distance."""
    instances = sorted(range(len(distances)), key=distances.__getitem__)
    return [list(ring) for _, ring in groupby(instances, key=distances.__getitem__)]


class MinimumDistance(Contrastive):
    """The contrast is a nearest one, or up to `slack` further from x, or up to `noise` away from a nearest one."""

    description = "queries with minimum-distance contrastive examples"
    is_monotone = True
    takes_distance = True
    takes_eps = True
    parameters = "ties slack noise squared"

    def check(self) -> None:
        require(not {"slack", "noise"} <= self.given.keys(), "slack and noise exclude each other")

    def rings(self, query: Query, members: int) -> list[list[int]]:
        x, _ = query
        return nearest_first(self.ranks[x])

    def substitutes(self, x: int, contrast: int) -> Iterable[int]:
        lengths, squared = self.given["lengths"], "squared" in self.given
        if slack := self.given.get("slack"):
            return [y for y in range(self.m) if is_within(lengths[x][y], lengths[x][contrast], slack, squared)]
        if noise := self.given.get("noise"):
            return [y for y in range(self.m) if is_within(lengths[contrast][y], 0, noise, squared)]
        return [contrast]


@lru_cache(4096)
def is_within(far: Length, near: Length, margin: Length, squared: bool) -> bool:
    """Whether far <= near + margin or, if the first two are squares, whether that holds of their roots."""
    if inf in (far, near, margin):
        return inf in (near, margin)
    if not squared:
        return far <= near + margin
    excess = far - near - margin**2
    return excess <= 0 or excess**2 <= 4 * margin**2 * near


class Proximity(Contrastive):
    """The learner also names a radius, and the contrast is any one within it."""

    description = "queries with proximity contrastive examples"
    is_monotone = True
    takes_distance = True
    takes_radius = True
    takes_eps = True
    parameters = "ties"

    def rings(self, query: Query, members: int) -> list[list[int]]:
        x, radius = query
        ball = [y for y, rank in enumerate(self.ranks[x]) if rank <= radius]
        return [sorted(ball, key=self.ranks[x].__getitem__)]


class DynamicMetric(Contrastive):
    """The contrast is a nearest one, where d(x, y) counts the remaining concepts that label x and y differently."""

    description = "queries with contrastive examples under the dynamic metric"
    is_monotone = False

    def rings(self, query: Query, members: int) -> list[list[int]]:
        x, _ = query
        return nearest_first(self.labels.disagreements(x, members))


class Equivalence(GameDefinition):
    """The learner proposes a hypothesis. It is accepted, or the reply is an instance y where it is wrong, and c(y).

    The `hypotheses` are the concepts, or the rows of a larger matrix, or "all" labellings.
    """

    description = "proper equivalence queries before the accepted one"
    is_monotone = True
    asks_concepts = True
    parameters = "hypotheses"
    first_proposal = 0  # The queries before it are membership queries.

    def check(self) -> None:
        self.asks_labellings = self.given.get("hypotheses") == "all"
        self.hypotheses = [] if self.asks_labellings else self.given.get("hypotheses", self.matrix)
        self.row_of = {tuple(labels): row for row, labels in enumerate(self.matrix)}
        if not self.asks_labellings:
            require(len(self.hypotheses[0]) == self.m, "hypotheses needs a column per instance")
            require(self.row_of.keys() <= set(map(tuple, self.hypotheses)), "hypotheses must include every concept")
        if self.given:
            self.description = self.description.replace("proper ", "")

    @property
    def askable(self) -> int:
        return self.first_proposal + len(self.hypotheses)

    def replies(self, query: Query, members: int) -> Replies:
        asked, _ = query
        if type(asked) is int and asked < self.first_proposal:
            return {(label, None, None): part for label, part in self.labels.split(asked, members).items()}
        proposal = self.hypotheses[asked - self.first_proposal] if type(asked) is int else asked
        found: Replies = {}
        for y, proposed in enumerate(proposal):
            for label, part in self.labels.split(y, members).items():
                if label != proposed:
                    found[None, y, label] = part
        row = self.row_of.get(tuple(proposal))
        if row is not None and members >> row & 1:
            found[None, None, None] = 1 << row
        return found

    def plain_cost(self, members: int) -> int:
        """If any labelling will do, propose the commonest labels, so that each counter-example halves the set."""
        return halvings(size(members)) if self.asks_labellings else super().plain_cost(members)


def halvings(count: int) -> int:
    """log2, rounded down."""
    return max(count.bit_length() - 1, 0)


class MembershipAndEquivalence(Equivalence):
    """Query x asks for c(x), and the proposals follow."""

    description = "membership queries and proper equivalence queries before the accepted one"

    def check(self) -> None:
        super().check()
        self.first_proposal = self.m


class Littlestone(Equivalence):
    """The adversary picks x, and the learner predicts c(x) and is then told it. Only a wrong prediction costs.

    What the learner would predict until its next mistake is a labelling, and that mistake is a counter-example to it.
    """

    description = "mistakes of an online learner"
    parameters = ""

    def check(self) -> None:
        self.given = {"hypotheses": "all"}
        super().check()


class Guesses(Membership):
    """Membership queries, until the reply is the label `win`. That last query counts.

    A last guess wins against one concept only, so it comes once the others are ruled out: the value is that of
    membership queries and one more. The lemmas are about those.
    """

    description = "guesses, the winning one included,"
    takes_eps = False
    parameters = "win"
    owed = 1

    def check(self) -> None:
        win = self.given.get("win")
        require(all(win in labels for labels in self.matrix), "win must be a label of every concept")
        require(all(column.count(win) < 2 for column in self.labels.columns), "a guess wins against two concepts")


class Model(GameDefinition):
    """A game given outright: `replies[q]` lists the replies to query q, each as the concepts that may give it."""

    description = "queries of the game that the certificate lists"
    is_monotone = True
    takes_eps = True
    parameters = "replies"

    def check(self) -> None:
        self.sets: list[list[int]] = self.given.get("replies", [])
        for query, replies in enumerate(self.sets):
            require(union(replies) == self.everyone, f"replies[{query}] leaves a concept without a reply")
        for row in range(self.n):
            self.check_ends(row)

    def check_ends(self, row: int) -> None:
        """The plain cost needs a query that rules out a concept of each unfinished set, here of those with this row."""
        confusable = self.everyone
        for replies in self.sets:
            self.meter.check()
            confusable &= union(reply for reply in replies if reply >> row & 1)
            if confusable == 1 << row:
                return
        pending = {confusable}
        while pending:
            members = pending.pop()
            self.meter.check(borrow=len(pending) * self.labels.set_bytes)
            if not self.is_finished(members):
                dividing = next((one for one in self.sets if not any(inside(members, reply) for reply in one)), [])
                require(dividing, f"replies: the game need never end if the target is concept {row}")
                pending |= {members & reply for reply in dividing if reply >> row & 1}

    @property
    def askable(self) -> int:
        return len(self.sets)

    def replies(self, query: Query, members: int) -> Replies:
        parts = enumerate(reply & members for reply in self.sets[query[0]])
        return {(place, None, None): part for place, part in parts if part}

    def plain_class_cost(self) -> int:
        return self.plain_cost(self.everyone)


class SelfDirected(Membership):
    """The learner picks x and predicts c(x), and is then told c(x). Only a wrong prediction costs."""

    description = "mistakes of a self-directed learner"
    takes_eps = False
    counts_mistakes = True

    def plain_cost(self, members: int) -> int:
        """Predict the commonest label, so that each mistake halves the set."""
        return halvings(size(members))


GAMES: dict[str, type[GameDefinition]] = {
    "mq": Membership,
    "cs_min": MinimumDistance,
    "cs_prox": Proximity,
    "cs_dyn": DynamicMetric,
    "eq": Equivalence,
    "sd": SelfDirected,
    "mq_eq": MembershipAndEquivalence,
    "littlestone": Littlestone,
    "guesses": Guesses,
    "model": Model,
}


# ==== 1. The other measures ===========================================================================================
# A *sample* is a set of instances with their labels, and a concept *fits* it if it gives those labels.

MEANINGS = {
    "vc": "size of the largest set of instances that the concepts label in every way",
    "star": "size of the largest sample of a concept such that, for each of its instances, some concept misses it"
    " only there",
    "td": "least k such that each concept has a sample of at most k instances that no other fits",
    "rtd": "least k such that, in some order, each concept has a sample of at most k instances that no later one fits",
    "xtd": "least k such that each labelling has a sample of at most k instances that at most one concept fits",
    "nctd": "least k such that each concept can be given a sample of at most k instances, and no two each fit the"
    " other's",
    "compression": "least k with a map from samples of at most k instances to labellings, under which each sample of"
    " a concept has a part whose labelling fits all of it",
    "nonadaptive": "least number of queries, fixed in advance, to which no two concepts could give the same replies",
    "best": "least worst-case number of queries with minimum-distance contrastive examples, over all distances",
}
VARIANTS = {  # What each field adds to a meaning.
    "positive": "where samples have only the positive label",
    "labelled": "where the map sees the instances without their labels",
    "metric": "that are metrics",
    "coordinates": "that add up positive weights of the listed coordinates in which two instances differ",
    "edges": "that are the shortest paths under positive lengths of the listed edges",
}


def fitting(game: GameDefinition, labelling: Sequence[int], instances: Iterable[int]) -> int:
    """The concepts that fit a labelling's sample."""
    game.meter.check()
    return reduce(and_, (game.labels.at(x).get(labelling[x], 0) for x in instances), game.everyone)


def separates(game: GameDefinition, query: Query, one: int, other: int) -> bool:
    """No reply to the query keeps both concepts."""
    return not game.index.offers[query] & game.index.keeping(one) & game.index.keeping(other)


def is_metric(distance: list[list[Length]], meter: Meter) -> bool:
    for x, y in permutations(range(len(distance)), 2):
        meter.check()
        shortest = min(distance[x][z] + distance[z][y] for z in range(len(distance)))
        if not 0 < distance[x][y] == distance[y][x] <= shortest:
            return False
    return True


# ==== 2. The rules of proof ===========================================================================================


class Rejected(Exception):
    """The certificate is malformed, or a step of its proof fails."""


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


class Symmetry:
    """Permutations of the rows and the columns that keep the game, so that a set and its image cost the same."""

    def __init__(self, game: GameDefinition, rows: list[int], columns: list[int], name: str = "instances") -> None:
        require(sorted(rows) == list(range(game.n)), "concepts is not a permutation")
        require(sorted(columns) == list(range(game.m)), f"{name} is not a permutation")
        self.rows = rows
        self.asked = rows if game.asks_concepts and not game.asks_labellings else columns

        renamings = []  # For each instance, the pairs of a concept's label there and its image's at the image.
        for x, image in enumerate(columns):
            new_labels = map(game.labels.columns[image].__getitem__, rows)
            renamings.append(set(zip(game.labels.columns[x], new_labels)))
        if game.compares_labels:
            renamings = [set().union(*renamings)]
        require(all(map(is_one_to_one, renamings)), "it changes the matrix")

        if game.takes_distance:
            moved = [[game.ranks[x][y] for y in columns] for x in columns]
            require(moved == game.ranks, "it changes the distance")

    def of_set(self, members: int) -> int:
        return moved_set(self.rows, members)

    def of_query(self, query: Query) -> Query:
        x, radius = query
        return self.asked[x], radius


class GameSymmetry(Symmetry):
    """Permutations of the rows and the queries that map the replies to each query onto those to its image."""

    def __init__(self, game: GameDefinition, rows: list[int], queries: list[int]) -> None:
        require(game.is_countable, "the game's replies cannot all be listed")
        require(sorted(rows) == list(range(game.n)), "concepts is not a permutation")
        require(sorted(queries) == list(range(len(game.queries))), "queries is not a permutation")
        self.rows = rows
        self.images = {query: game.queries[image] for query, image in zip(game.queries, queries)}
        by_query, image_of = game.index.by_query, cache(self.of_set)
        for replies, image in zip(by_query, queries):
            game.meter.check(borrow=image_of.cache_info().currsize * game.labels.set_bytes)
            require(set(map(image_of, replies)) == set(by_query[image]), "it changes the replies")
        for row in range(game.n) if game.eps else []:
            game.meter.check()
            require(self.of_set(game.near(row)) == game.near(rows[row]), "it changes which concepts are near")

    def of_query(self, query: Query) -> Query:
        return self.images[query]


def moved_set(rows: list[int], members: int) -> int:
    return set_of([rows[row] for row in rows_of(members)])


def moved_query(symmetry: Symmetry, query: Query) -> Query:
    return symmetry.of_query(query)


def orbit(point: int, permutations: list[list[int]]) -> set[int]:
    found, last = {point}, {point}
    while last:
        last = {images[one] for images in permutations for one in last} - found
        found |= last
    return found


def is_one_to_one(pairs: set[tuple[int, int]]) -> bool:
    return len(pairs) == len({old for old, _ in pairs}) == len({new for _, new in pairs})


class Lemma:
    """A bound on the cost of a set. Each rule is a method, which sees only the children that are strong enough."""

    def __init__(
        self, game: GameDefinition, given: dict[str, Any], children: list[Any], symmetries: list[Symmetry]
    ) -> None:
        self.game, self.given = game, given
        self.rule: str = given["rule"]
        self.rows: list[int] = given["set"]
        self.bound: int = given["bound"]
        self.members = set_of(self.rows)
        self.children = {child.members: child for child in children if self.can_use(child)}
        self.symmetries = symmetries
        self.peers = {child.members: child for child in children if child.bound == self.bound}

    def can_use(self, child: Lemma) -> bool:
        return False

    def image(self) -> None:
        """The symmetries, one after the other, map the set of a child of the same bound onto this one."""
        images = list(self.peers)
        for symmetry in self.symmetries:
            self.game.meter.check()
            images = list(map(symmetry.of_set, images))
        require(self.members in images, "the set is not the image of a child of the same bound")

    def unreached(self, missing: set[Any], every: Iterable[Any], move: Callable[[Symmetry, Any], Any]) -> set[Any]:
        """Take from `missing` all that the lemma's symmetries reach from the rest."""
        pending = [entry for entry in every if entry not in missing] if self.symmetries else []
        while pending and missing:
            entry = pending.pop()
            for symmetry in self.symmetries:
                image = move(symmetry, entry)
                if image in missing:
                    missing.remove(image)
                    pending.append(image)
            self.game.meter.check()
        return missing


class StrategyLemma(Lemma):
    """The set costs at most the bound."""

    def can_use(self, child: Lemma) -> bool:
        return child.bound < self.bound

    def costs_less(self, members: int, solved: Collection[int]) -> bool:
        """Whether a set costs less than the bound, given some sets that do."""
        if members in solved or self.game.plain_cost(members) < self.bound:
            return True
        self.game.meter.check()
        return self.game.is_monotone and any(inside(members, other) for other in solved)

    def ask(self) -> None:
        """Every reply to the query leaves a set that costs less."""
        self.game.meter.check()
        parts = set(self.game.replies(read_query(self.game, self.given), self.members).values())
        missing = {part for part in parts if not self.costs_less(part, self.children)}
        missing = self.unreached(missing, parts, Symmetry.of_set)
        solved = parts - missing
        require(all(self.costs_less(part, solved) for part in missing), "a reply leads to no lemma of a lower bound")

    def predict(self) -> None:
        """Each wrong prediction leaves a set that costs less, and after the right ones halving is enough."""
        left = self.members
        for place, step in enumerate(listed(self.given.get("steps"), "steps")):
            self.game.meter.check()
            x, prediction = read_step(step, self.game.m, f"steps[{place}]")
            parts = self.game.labels.split(x, left)
            left = parts.pop(prediction, 0)
            mistakes_are_solved = all(self.costs_less(part, self.children) for part in parts.values())
            require(mistakes_are_solved, "a mistake leads to no lemma")
        require(self.game.plain_cost(left) <= self.bound, "too many concepts are left after the last step")


class AdversaryLemma(Lemma):
    """The set costs at least the bound. A part of it is *hard* if it costs at least the bound less one."""

    def can_use(self, child: Lemma) -> bool:
        return child.bound >= self.bound - 1

    def is_plainly_hard(self, part: int) -> bool:
        """Hard for a reason that needs no lemma: every set costs at least 0, and an unfinished one at least 1."""
        if self.bound == 1:
            return True
        return self.bound == 2 and not self.game.is_finished(part)

    def reply(self) -> None:
        """Every query has a reply that keeps the whole set, or keeps a hard part."""
        game, members = self.game, self.members
        require(not game.is_finished(members), "the set is finished already")
        require(all(inside(child, members) for child in self.children), "a child is not inside the set")
        require(all(move.of_set(members) == members for move in self.symmetries), "a symmetry moves the set")
        if game.asks_labellings:
            require(any(map(self.is_fork, range(game.m))), "the adversary has no reply to some labelling")
        missing = self.queries_without_a_kept_subset() if game.is_monotone and game.queries else set(game.queries)
        missing = {query for query in missing if not self.has_reply(query)}
        missing = self.unreached(missing, game.queries, moved_query)
        require(not missing, f"the adversary has no reply to query {min(missing, default=None)}")

    def is_fork(self, x: int) -> bool:
        """Two labels at x each keep a hard part. No labelling has both, so one of them is a counter-example."""
        return sum(map(self.holds_a_hard_set, self.game.labels.split(x, self.members).values())) > 1

    def queries_without_a_kept_subset(self) -> set[Query]:
        """In a monotone game a reply need only keep a hard subset, and the index finds all such replies at once."""
        index = self.game.keepers
        good_replies = union(child.replies_keeping_all for child in self.children.values())
        any_two_are_hard = self.bound == 2 and not self.game.eps
        if any_two_are_hard:
            good_replies |= index.keeping_two(self.rows)
        else:
            good_replies |= self.replies_keeping_all
        return self.unreached(index.queries_without(good_replies), self.game.queries, moved_query)

    @cached_property
    def replies_keeping_all(self) -> int:
        self.game.meter.check(keep=self.game.keepers.set_bytes)
        return self.game.keepers.keeping_all(self.rows)

    def has_reply(self, query: Query) -> bool:
        self.game.meter.check()
        parts = self.game.replies(query, self.members).values()
        for part in parts:
            is_wasted = part == self.members
            if is_wasted or part in self.children or self.is_plainly_hard(part):
                return True
        return self.game.is_countable and max(map(size, parts)) > self.most_within(self.bound - 2)

    def counting(self) -> None:
        """The set is too large to finish with fewer queries."""
        require(self.game.is_countable, "counting needs replies that do not change")
        require(size(self.members) > self.most_within(self.bound - 1), "the set is too small for counting")

    def most_within(self, budget: int) -> int:
        """No larger part of the set can be finished in `budget` queries, if the replies do not change."""
        most = self.game.capacity
        self.game.meter.check()
        for _ in range(budget):
            branching, loss = self.shrinkage
            most = min(most * branching, most + loss)
        return most

    @cached_property
    def shrinkage(self) -> tuple[int, int]:
        """(b, L): each query has b replies that cover the set, and a reply that rules out at most L of it."""
        branching, loss = 2, 1
        for replies in self.game.index.by_query:
            self.game.meter.check()
            parts = sorted({reply & self.members for reply in replies}, key=size, reverse=True)
            if len(parts) > branching:
                branching = max(branching, len(self.maximal(parts)))
            loss = max(loss, len(self.rows) - size(parts[0]))
        return branching, loss

    def maximal(self, largest_first: list[int]) -> list[int]:
        """The parts that lie inside no other."""
        found: list[int] = []
        for part in largest_first:
            self.game.meter.check()
            if not any(inside(part, larger) for larger in found):
                found.append(part)
        return found

    def packing(self) -> None:
        """Every query has a reply that rules out at most one concept of the set."""
        require(self.game.is_countable, "a packing needs replies that do not change")
        pairs = map(set_of, combinations(self.rows, 2)) if self.game.eps else ()
        require(not any(map(self.game.is_finished, pairs)), "two concepts of the packing are finished together")
        good_replies = self.game.keepers.keeping_all_but_one(self.rows)
        require(not self.game.keepers.queries_without(good_replies), "a query rules out two of the packing")
        require(self.bound < size(self.members), "the packing is too small")

    def cover(self) -> None:
        """Every query has a reply that rules out no more than one cut, and so many queries leave too many concepts."""
        game = self.game
        given = listed(self.given.get("cuts"), "cuts")
        spare = number(self.given.get("spare", 0), self.bound, "spare")
        keep = number(self.given.get("keep", 1), game.n, "keep")
        require(game.is_countable, "a cover needs replies that do not change")
        require(keep >= self.most_within(spare), "the spare queries might finish more concepts than keep")
        game.meter.check(borrow=len(given) * game.labels.set_bytes)
        cuts = [set_of(numbers(cut, game.n, f"cuts[{place}]")) for place, cut in enumerate(given)]
        good_replies = union(game.keepers.keeping_all(set(self.rows).difference(cut)) for cut in given)
        require(not game.keepers.queries_without(good_replies), "a query rules out more than a cut")
        refute_covers(self.members, cuts, self.bound - 1 - spare, keep, read_pairs(self.given, game.n), game.meter)

    def mistakes(self) -> None:
        """Wherever the set's concepts disagree, two labels each keep a hard part."""
        splits = [self.game.labels.split(x, self.members).values() for x in range(self.game.m)]
        every = {part for parts in splits for part in parts}
        unproved = {part for part in every if not self.holds_a_hard_set(part)}
        unproved = self.unreached(unproved, every, Symmetry.of_set)
        for x, parts in enumerate(splits):
            all_agree = len(parts) == 1
            hard = sum(part not in unproved for part in parts)
            require(all_agree or hard > 1, f"at instance {x} a prediction is safe")

    def holds_a_hard_set(self, part: int) -> bool:
        self.game.meter.check()
        return self.is_plainly_hard(part) or any(inside(child, part) for child in self.children)


def refute_covers(members: int, cuts: list[int], most: int, keep: int, steer: Steering, meter: Meter) -> None:
    """Any `most` cuts leave more than `keep` of the members. Whatever `steer` says, the cases are complete."""
    set_bytes = 100 + members.bit_length() // 7
    # A case: what the cuts taken so far leave, how many more may be taken, and from where on in which list.
    cases = [(members, most, list(range(len(cuts))), 0)]
    while cases:
        left, budget, order, first = cases.pop()
        meter.check(borrow=(len(cases) + 2 * len(cuts)) * set_bytes + 8 * len(cuts) * (most - budget))
        losses = {cut: loss for cut in order[first:] if (loss := size(cuts[cut] & left))}
        largest = sorted(losses.values(), reverse=True)
        excess = size(left) - keep
        if sum(largest[:budget]) < excess:
            continue  # Even the largest cuts leave too many.
        require(excess > 0, "some cuts leave too few concepts")

        order = sorted(sorted(losses), key=losses.__getitem__, reverse=True)
        place, pair = steer(left, [cuts[cut] for cut in order])
        if pair:  # They cannot all stay, so a cover must take a cut that meets them.
            require(size(pair) == keep + 1 and inside(pair, left), f"pairs[{place}] is not {keep + 1} of those left")
            order.sort(key=lambda cut: not cuts[cut] & pair)
            firsts = [i for i, cut in enumerate(order) if cuts[cut] & pair]
        else:  # It must take some cut, and cannot begin where those that follow are too small.
            firsts = [i for i, total in enumerate(window_sums(largest, budget)) if total >= excess]
        cases += [(left & ~cuts[order[i]], budget - 1, order, i + 1) for i in reversed(firsts)]


SIDES: dict[str, type[Lemma]] = {"strategy": StrategyLemma, "adversary": AdversaryLemma}
RULES = {  # The fields that a lemma may have besides its rule, set and bound.
    "strategy": {
        "ask": "query radius children symmetries",
        "image": "children symmetries",
        "predict": "steps children",
    },
    "adversary": {
        "image": "children symmetries",
        "reply": "children symmetries",
        "counting": "",
        "packing": "",
        "cover": "cuts pairs spare keep",
        "mistakes": "children symmetries",
    },
}
RULES_FOR_MISTAKES = ("predict", "mistakes")  # The other rules are for games in which each query costs one.


class Claim(ABC):
    """A kind of claim. Making one reads the question, and `verify` checks the proof by the kind's own rules."""

    fields = ""  # Those of a certificate that it takes, besides the common ones and its game's.
    is_fractional = False  # If so, a bound may be a fraction, written like "29/9".
    game: GameDefinition
    quantity: str  # In the words of the statement.
    expression: str  # As `solve` takes it.

    def __init__(self, document: dict[str, Any], meter: Meter) -> None:
        self.document, self.meter = document, meter
        self.lower, self.upper = read_bounds(document, self.is_fractional)

    @abstractmethod
    def verify(self) -> None: ...


class Lemmas:
    """The verified lemmas of a game, and the bounds that they give for the whole class."""

    def __init__(self, document: dict[str, Any], game: GameDefinition) -> None:
        self.game, self.lists = game, read_lists(document, game, read_symmetry, read_lemma)
        self.strategies = [lemma for lemma in self.lists["strategy"] if lemma.members == game.everyone]
        self.adversaries = [one for one in self.lists["adversary"] if one.members == game.everyone or game.is_monotone]
        plain_lower = 0 if game.is_finished(game.everyone) else 1
        self.most = min([game.plain_class_cost(), *(lemma.bound for lemma in self.strategies)])
        self.least = max([plain_lower, *(lemma.bound for lemma in self.adversaries)])


class WorstCase(Claim):
    """The cost of the whole class in a game."""

    fields = "eps goal symmetries strategy adversary"

    def __init__(self, document: dict[str, Any], meter: Meter) -> None:
        self.game = game = read_game(document, meter)
        super().__init__(document, meter)
        if game.owed:
            task = "hit the target"
        elif not game.eps:
            task = "identify the target"
        elif game.goal == "hypothesis":
            task = f"name a concept of the class that differs from the target on less than {game.eps} of the instances"
        else:
            task = f"leave only concepts that differ from each other on at most {game.eps} of the instances"
        self.quantity = f"least worst-case number of {game.description} needed to {task}"
        self.expression = expression(document["measure"], document, game.parameters)

    def verify(self) -> None:
        self.lemmas = Lemmas(self.document, self.game)
        least, most = self.lemmas.least + self.game.owed, self.lemmas.most + self.game.owed
        require(most <= self.upper, f"upper: the strategy proves only {most}")
        require(least >= self.lower, f"lower: the adversary proves only {least}")


class ByRules(Claim):
    """A claim whose `lower_proof` and `upper_proof` each name a rule. Each rule is a method, given that object.

    A rule for the lower bound refutes `lower - 1`. With two concepts, a lower bound of 1 needs none.
    """

    rules: ClassVar[dict[str, dict[str, str]]]  # For each side, its rules and their fields.
    variants = ""

    def __init__(self, document: dict[str, Any], meter: Meter) -> None:
        super().__init__(document, meter)
        self.fields = f"lower_proof upper_proof {self.variants}"
        fields = [field for field in self.variants.split() if field in document and field != "game"]
        self.given = {field: read_parameter(field, document[field], 0, meter) for field in fields}
        self.game = self.read_game()
        self.matrix, self.n, self.m = self.game.matrix, self.game.n, self.game.m
        self.quantity = ", ".join([MEANINGS[document["measure"]], *map(VARIANTS.__getitem__, fields)])
        self.expression = expression(document["measure"], document, f"{self.variants} {self.game.parameters}")
        self.too_few = self.lower - 1

    def read_game(self) -> GameDefinition:
        return read_game(self.document, self.meter, "mq")

    def plain_upper(self) -> float:
        """The upper bound that needs no rule. Each instance, if well chosen, halves the concepts."""
        return min(self.m, halvings(self.n))

    def verify(self) -> None:
        require(self.lower <= self.upper, "lower must not be above upper")
        for side, is_plain in ("lower", self.lower <= min(1, self.n - 1)), ("upper", self.upper >= self.plain_upper()):
            self.meter.place = key = f"{side}_proof"
            require(key in self.document or is_plain, f"{side}: the bound needs the field {key}")
            if key in self.document:
                with placed(key):
                    require(not is_plain, "the bound needs none")
                    given = self.document[key]
                    rule = read_rule(given, self.rules[side])
                    getattr(self, rule)(record(given, f"rule {self.rules[side][rule]}", "it"))

    def instances(self, value: Any, name: str, most: float = inf) -> list[int]:
        require(len(set(numbers(value, self.m, name))) == len(value), f"{name} has an instance twice")
        require(len(value) <= most, f"{name} has too many instances")
        return value

    def concepts(self, given: dict[str, Any]) -> list[int]:
        rows = sorted(set(numbers(given.get("set"), self.n, "set")))
        require(rows, "set must not be empty")
        return rows

    def read_samples(self, given: dict[str, Any]) -> list[list[int]]:
        samples = listed(given.get("samples"), "samples")
        require(len(samples) == self.n, "samples needs an entry per concept")
        return [self.instances(sample, f"samples[{row}]", self.upper) for row, sample in enumerate(samples)]

    @cached_property
    def distinct(self) -> list[int]:
        """The first of all instances that split the class alike. The others can be read as these, and add nothing."""
        firsts: dict[Any, int] = {}
        for x in range(self.m):
            parts = self.game.labels.at(x)
            alike = parts.get(self.given["positive"]) if "positive" in self.given else frozenset(parts.values())
            firsts.setdefault(alike, x)
        return list(firsts.values())

    def refute_samples(self, labelling: Sequence[int], members: int, keep: int, steer: Steering) -> None:
        """More than `keep` members fit each sample of a labelling that has too few instances."""
        cuts = dict.fromkeys(members & ~self.game.labels.at(x).get(labelling[x], 0) for x in range(self.m))
        refute_covers(members, list(cuts), self.too_few, keep, steer, self.meter)

    def resolution(self, given: dict[str, Any]) -> None:
        """If one fewer were enough, the claim's formula would have a model. Each of the `clauses` follows from it."""
        known, variables = Propagation(self.meter), Variables()
        for clause in self.formula(given, variables):
            known.add(clause)
        for place, clause in enumerate(listed(given.get("clauses"), "clauses")):
            numbers(clause, len(variables) + 1, f"clauses[{place}]", -len(variables))
            require(0 not in clause, f"clauses[{place}] has a 0")
            require(known.implies(clause), f"clauses[{place}] does not follow by unit propagation")
            known.add(clause)
        require(known.is_contradictory, "the clauses end before a contradiction")

    def formula(self, given: dict[str, Any], variable: Variables) -> Iterator[list[int]]:
        raise NotImplementedError


class Hereditary(ByRules):
    """The size of the largest set of some kind, where a part of such a set is one too."""

    @abstractmethod
    def cells(self) -> list[tuple[int, int]]:
        """What a set may take: an instance, and the concepts that give it one label."""

    @abstractmethod
    def grown(self, parts: list[int], cell: int, missing: int) -> list[int] | None:
        """The concepts that show a set, once it takes a cell. None if it then cannot take `missing` more."""

    def name_of(self, cell: int) -> int:
        """The same for all cells that add the same to a set."""
        return cell

    def exhaustion(self, given: dict[str, Any], steer: Callable[[Any, Any], list[list[int]]] | None = None) -> None:
        """Try all sets, in order, and find none that is larger than the bound.

        The empty set has the first of the `groups`. A set with a group takes only the first cell of each orbit next,
        and then has the next group. One that has no cell of earlier orbits but some cell of this has such an image.
        """
        groups = iter(listed(given.get("groups", []), "groups"))
        cases: list[Any] = [([self.game.everyone], self.cells(), 0, self.upper + 1, ())]
        while cases:
            parts, cells, first, missing, taken = cases.pop()
            require(missing > 0, "there is a larger set")
            after: dict[tuple[int, int], list[int]] = {}
            for x, cell in cells[first:]:
                self.meter.check(borrow=(len(cases) + len(after)) * 2 * len(parts) * self.game.labels.set_bytes)
                if grown := self.grown(parts, cell, missing - 1):
                    after[x, cell] = grown
            fit, later = list(after), set()
            names = [] if taken is None else [self.name_of(cell) for _, cell in fit]
            group = [] if taken is None else steer(taken, names) if steer else listed(next(groups, []), "a group")
            leaders = dict(zip(fit, self.leaders(group, taken, names) if group else range(len(fit))))
            fit.sort(key=leaders.__getitem__)
            for place in reversed(range(len(fit))):
                later.add(fit[place][0])
                if len(later) >= missing and (place == 0 or leaders[fit[place - 1]] != leaders[fit[place]]):
                    below = (*taken, self.name_of(fit[place][1])) if group else None
                    cases.append((after[fit[place]], fit, place + 1, missing - 1, below))

    def leaders(self, group: list[Any], taken: tuple[int, ...], names: list[int]) -> list[int]:
        """Number the orbits of some cells, under permutations of the concepts that must keep them and those taken."""
        places, moves = {name: place for place, name in enumerate(names)}, list[list[int]]()
        for rows in group:
            require(sorted(numbers(rows, self.n, "a permutation")) == list(range(self.n)), "a permutation is not one")
            self.meter.check(borrow=(len(moves) + self.n) * 8 * len(names))
            images = [self.name_of(moved_set(rows, name)) for name in (*taken, *names)]
            require(set(images[: len(taken)]) == set(taken), "a permutation changes the set so far")
            require(set(images[len(taken) :]) == set(names), "a permutation changes what may be added")
            moves.append([places[image] for image in images[len(taken) :]])
        found: dict[int, int] = {}
        for place in map(places.__getitem__, names):
            if place not in found:
                found |= dict.fromkeys(orbit(place, moves), place)
        return [found[places[name]] for name in names]


class VapnikChervonenkis(Hereditary):
    rules: ClassVar = {"lower": {"shattered": "instances"}, "upper": {"exhaustion": "groups"}}

    def verify(self) -> None:
        require(len(set(chain(*self.matrix))) <= 2, "vc needs at most two labels")
        super().verify()

    def shattered(self, given: dict[str, Any]) -> None:
        instances = self.instances(given.get("instances"), "instances")
        require(len(instances) >= self.lower, "instances is too short")
        patterns = {tuple(labels[x] for x in instances) for labels in self.matrix}
        require(len(patterns) == 2 ** len(instances), "the instances are not shattered")

    def cells(self) -> list[tuple[int, int]]:
        return [(x, min(self.game.labels.at(x).values())) for x in self.distinct]

    def name_of(self, cell: int) -> int:
        return min(cell, self.game.everyone ^ cell)

    def grown(self, parts: list[int], cell: int, missing: int) -> list[int] | None:
        """A part for each pattern, which needs a concept for each pattern on the instances to come."""
        halves = []
        for part in parts:
            halves += [part & cell, part & ~cell]
            if min(size(halves[-1]), size(halves[-2])) >> missing == 0:
                return None
        return halves


class StarNumber(Hereditary):
    rules: ClassVar = {"lower": {"star": "centre instances"}, "upper": {"exhaustion": "groups"}}

    def plain_upper(self) -> float:
        return self.game.plain_class_cost()

    def star(self, given: dict[str, Any]) -> None:
        centre = self.matrix[number(given.get("centre"), self.n, "centre")]
        instances = self.instances(given.get("instances"), "instances")
        misses = [[x for x in instances if labels[x] != centre[x]] for labels in self.matrix]
        require(len({missed[0] for missed in misses if len(missed) == 1}) >= self.lower, "the star has too few rays")

    def cells(self) -> list[tuple[int, int]]:
        return [(x, cell) for x in self.distinct for cell in self.game.labels.at(x).values()]

    def grown(self, parts: list[int], cell: int, missing: int) -> list[int] | None:
        """Those that fit the sample, and for each of its instances those that miss it only there."""
        grown = [*(part & cell for part in parts), parts[0] & ~cell]
        return grown if all(grown) else None


class Teaching(ByRules):
    rules: ClassVar = {
        "lower": {"cover": "set pairs", "orbits": "set symmetries cases pairs"},
        "upper": {"samples": "samples"},
    }

    def plain_upper(self) -> float:
        return self.game.plain_class_cost()

    def cover(self, given: dict[str, Any], steer: Steering | None = None) -> None:
        """No concept of the set is told from its rivals by too few instances."""
        rows, steer = self.concepts(given), steer or read_pairs(given, self.n)
        for row in rows:
            self.refute_samples(self.matrix[row], self.rivals(rows) & ~(1 << row), 0, steer)

    def orbits(self, given: dict[str, Any], steer: Steering | None = None) -> None:
        """The same for one concept of each orbit. Each of the `cases` is an instance and symmetries, or is empty."""
        rows, steer = self.concepts(given), steer or read_pairs(given, self.n)
        known = [read_symmetry(self.game, one) for one in listed(given.get("symmetries"), "symmetries")]
        cases = iter(listed(given.get("cases"), "cases"))
        rivals, missing = self.rivals(rows), set(rows)
        while missing:
            row = min(missing)
            missing -= orbit(row, [move.rows for move in known if move.of_set(rivals) == rivals])
            cuts = [~self.game.labels.at(x)[label] for x, label in enumerate(self.matrix[row])]
            pending = [(rivals & ~(1 << row), set(range(self.m)), self.too_few)]
            while pending:
                self.meter.check(borrow=len(pending) * 100 * (self.m + self.n))
                left, allowed, most = pending.pop()
                if not (case := listed(next(cases, []), "a case")):
                    distinct = dict.fromkeys(left & cuts[x] for x in sorted(allowed))
                    refute_covers(left, list(distinct), most, 0, steer, self.meter)
                    continue
                x = number(case[0], self.m, "a case's instance")
                moves = [known[i] for i in set(numbers(case[1:], len(known), "a case's symmetries"))]
                moves = [move for move in moves if move.rows[row] == row and move.of_set(left) == left]
                group = [move.asked for move in moves if {move.asked[y] for y in allowed} == allowed]
                # A sample has no instance that cuts as one in the orbit of x does, or else it may as well have x.
                alike = {left & cuts[y] for y in orbit(x, group)}
                others = {y for y in allowed if left & cuts[y] not in alike}
                pending += [(left, others, most), (left & ~cuts[x], allowed, most - 1)]

    def rivals(self, rows: list[int]) -> int:
        return self.game.everyone

    def samples(self, given: dict[str, Any]) -> None:
        for row, sample in enumerate(self.read_samples(given)):
            require(fitting(self.game, self.matrix[row], sample) == 1 << row, f"another concept fits samples[{row}]")


class RecursiveTeaching(Teaching):
    rules: ClassVar = Teaching.rules | {"upper": {"samples": "samples order"}}
    plain_upper = ByRules.plain_upper

    def rivals(self, rows: list[int]) -> int:
        """Whichever concept of the set comes first must be told from the rest of it."""
        return set_of(rows)

    def samples(self, given: dict[str, Any]) -> None:
        samples, later = self.read_samples(given), self.game.everyone
        for row in numbers(given.get("order"), self.n, "order"):
            later &= ~(1 << row)
            require(not fitting(self.game, self.matrix[row], samples[row]) & later, f"a later one fits samples[{row}]")
        require(not later, "order leaves out a concept")


class ExtendedTeaching(Teaching):
    """A concept is a labelling, so `orbits` proves as much as it does for the teaching dimension."""

    rules: ClassVar = {"lower": Teaching.rules["lower"] | {"cover": "labelling pairs"}, "upper": {"cases": "cases"}}

    def cover(self, given: dict[str, Any], steer: Steering | None = None) -> None:
        labelling = read_labelling(given.get("labelling"), self.m, "labelling")
        self.refute_samples(labelling, self.game.everyone, 1, steer or read_pairs(given, self.n))

    def cases(self, given: dict[str, Any]) -> None:
        """A tree, depth first. An instance makes a case for each of its labels, and a sample closes a case.

        A label that no concept gives to an instance needs no case: that instance alone is a sample that none fits.
        """
        pending: list[Any] = [{}]
        for place, entry in enumerate(listed(given.get("cases"), "cases")):
            require(pending, f"cases[{place}] is past the end of the tree")
            labels = pending.pop()
            if type(entry) is list:
                sample = self.instances(entry, f"cases[{place}]", self.upper)
                require(labels.keys() >= set(sample), f"cases[{place}] has an instance with no label yet")
                require(size(fitting(self.game, labels, sample)) <= 1, f"two concepts fit cases[{place}]")
            else:
                options = sorted(self.game.labels.at(number(entry, self.m, f"cases[{place}]")), reverse=True)
                require(entry not in labels, f"cases[{place}] has a label already")
                self.meter.check(borrow=(len(pending) + len(options)) * (200 + 60 * len(labels)))
                pending += [labels | {entry: label} for label in options]
        require(not pending, "the cases end before the tree does")


class NoClashTeaching(ByRules):
    rules: ClassVar = {
        "lower": {"counting": "", "density": "set", "resolution": "set clauses"},
        "upper": {"samples": "samples"},
    }
    variants = "positive"

    def verify(self) -> None:
        if self.given:
            require(len(set(chain(*self.matrix)) - {self.given["positive"]}) <= 1, "positive needs two labels at most")
        super().verify()

    def plain_upper(self) -> float:
        return self.m if self.given else super().plain_upper()

    def may_sample(self, row: int, x: int) -> bool:
        return not self.given or self.matrix[row][x] == self.given["positive"]

    def samples(self, given: dict[str, Any]) -> None:
        samples = self.read_samples(given)
        self.meter.check(keep=self.n * self.game.labels.set_bytes)
        fits = [fitting(self.game, labels, sample) for labels, sample in zip(self.matrix, samples)]
        for row, sample in enumerate(samples):
            self.meter.check()
            require(all(self.may_sample(row, x) for x in sample), f"samples[{row}] is not positive")
            clashes = any(fits[other] >> row & 1 for other in rows_of(fits[row] & (1 << row) - 1))
            require(not clashes, f"samples[{row}] clashes with an earlier one")

    def counting(self, given: dict[str, Any]) -> None:
        """Two concepts with one sample clash. If any label may be sampled, all samples may as well be full."""
        width, labels = len(self.distinct), max(len(self.game.labels.at(x)) for x in self.distinct)
        full = min(self.too_few, width)
        count = count_keys(width, full, 1, self.n) if self.given else comb(width, full) * labels**full
        require(count < self.n, "there are enough samples")

    def lines(self) -> Iterator[tuple[int, list[int]]]:
        """Each instance, with each largest group of two or more concepts that differ only there."""
        cell = Variables()
        graphs = [set_of([cell(x, labels[x]) for x in self.distinct]) for labels in self.matrix]
        for x in self.distinct:
            self.meter.check(borrow=2 * self.n * (100 + len(cell) // 7))
            groups, elsewhere = defaultdict(list), ~set_of([cell(x, label) for label in self.game.labels.at(x)])
            for row, graph in enumerate(graphs):
                groups[graph & elsewhere].append(row)
            yield from ((x, rows) for rows in groups.values() if len(rows) > 1)

    def density(self, given: dict[str, Any]) -> None:
        """All but one concept of a line must sample its instance, and those of the set cannot sample so much."""
        members, demand = set(self.concepts(given)), 0
        for x, rows in self.lines():
            able = [row for row in rows if self.may_sample(row, x)]
            excused = 1 if able == rows else 0
            demand += max(len(members.intersection(able)) - excused, 0)
        require(demand > self.too_few * len(members), "the set is not dense enough")

    def formula(self, given: dict[str, Any], variable: Variables) -> Iterator[list[int]]:
        """("has", c, x): the sample of c has x. ("count", c, i, j): over j of its first i + 1 options are in it."""
        rows, most = self.concepts(given), self.too_few
        options = {row: [x for x in self.distinct if self.may_sample(row, x)] for row in rows}
        for row in rows:
            for i, x in enumerate(options[row]):
                has = variable("has", row, x)
                yield [-has, variable("count", row, i, 0)]
                for j in range(min(i, most)):
                    yield [-variable("count", row, i - 1, j), variable("count", row, i, j)]
                    yield [-variable("count", row, i - 1, j), -has, variable("count", row, i, j + 1)]
                yield [-variable("count", row, i, most)]
        for pair in combinations(rows, 2):
            one, other = (self.matrix[row] for row in pair)
            yield [variable("has", row, x) for row in pair for x in options[row] if one[x] != other[x]]


def count_keys(instances: int, most: int, labels: int, enough: int) -> int:
    """The samples of at most so many instances, counted until there are enough."""
    counts = accumulate(comb(instances, k) * labels**k for k in range(min(most, instances) + 1))
    return min(enough, max(islice(counts, enough.bit_length() + 1)))


class Compression(ByRules):
    """What the map sees of a part of a sample is its *key*."""

    rules: ClassVar = {
        "lower": {"counting": "instances", "resolution": "samples clauses"},
        "upper": {"scheme": "scheme"},
    }
    variants = "labelled"

    def verify(self) -> None:
        require(not self.given or len(set(chain(*self.matrix))) <= 2, "labelled=false needs two labels at most")
        super().verify()

    def key(self, labelling: Sequence[int], instances: Iterable[int]) -> tuple[Any, ...]:
        return tuple(x if self.given else (x, labelling[x]) for x in sorted(instances))

    def scheme(self, given: dict[str, Any]) -> None:
        """Each entry has the instances of a key, and its labelling, which gives the key its labels too."""
        cell, keys, entries = Variables(), set(), []
        graphs = [set_of([cell(x, labels[x]) for x in self.distinct]) for labels in self.matrix]
        for place, entry in enumerate(listed(given.get("scheme"), "scheme")):
            name = f"scheme[{place}]"
            require(len(listed(entry, name)) == 2, f"{name} must be instances and a labelling")
            kept, labels = self.instances(entry[0], f"{name}[0]", self.upper), read_labelling(entry[1], self.m, name)
            require(self.key(labels, kept) not in keys, f"{name} has the key of an earlier one")
            keys.add(self.key(labels, kept))
            entries.append([set_of([cell(x, labels[x]) for x in instances]) for instances in (kept, self.distinct)])
            self.meter.check(keep=len(cell) // 3)
        # A case is all samples that have some cells and lack others. One key serves those that its labelling fits.
        cases = [(0, 0, graphs, entries)]
        while cases:
            sample, barred, graphs, entries = cases.pop()
            self.meter.check(borrow=len(cases) * (200 + len(cell) // 3))
            graphs = [graph for graph in graphs if inside(sample, graph)]
            entries = [entry for entry in entries if inside(sample, entry[1])]
            possible = union(graphs) & ~barred
            misfits = [possible & ~labelling for kept, labelling in entries if inside(kept, sample)]
            require(misfits, "some sample has no part whose labelling fits it")
            for misfit in rows_of(min(misfits, key=size)):
                cases.append((sample | 1 << misfit, barred, graphs, entries))
                barred |= 1 << misfit

    def counting(self, given: dict[str, Any]) -> None:
        """Different samples of the same instances need different keys."""
        instances = self.instances(given.get("instances"), "instances")
        patterns = len({tuple(labels[x] for x in instances) for labels in self.matrix})
        labels = 1 if self.given else len(set(chain(*self.matrix)))
        require(count_keys(len(instances), self.too_few, labels, patterns) < patterns, "there are enough keys")

    def formula(self, given: dict[str, Any], variable: Variables) -> Iterator[list[int]]:
        """A sample is a row and some instances. ("keeps", s, K): s is compressed to K. ("gives", K, x, label)."""
        for place, sample in enumerate(listed(given.get("samples"), "samples")):
            name = f"samples[{place}]"
            labels = self.matrix[number(listed(sample, name)[0] if sample else None, self.n, f"{name}[0]")]
            instances, choices = self.instances(sample[1:], name), []
            for count in range(min(self.too_few, len(instances)) + 1):
                for key in (self.key(labels, part) for part in combinations(instances, count)):
                    choices.append(keeps := variable("keeps", place, key))
                    for x in instances:
                        for label in sorted(self.game.labels.at(x)):
                            yield [-keeps, variable("gives", key, x, label) * (1 if label == labels[x] else -1)]
            yield choices


class Nonadaptive(ByRules):
    rules: ClassVar = {
        "lower": {"adaptive": "adversary symmetries", "cover": "apart pairs"},
        "upper": {"queries": "queries"},
    }
    variants = "game"

    def read_game(self) -> GameDefinition:
        game = read_game(self.document, self.meter, self.document.get("game", ""))
        if self.document.get("hypotheses") == "all":
            labels = sorted(set(chain(*game.matrix)))
            require(game.m < 24 and len(labels) ** game.m * game.m <= 2**24, "there are too many labellings")
            every = {"hypotheses": list(map(list, product(labels, repeat=game.m)))}
            game = read_game(self.document | every, self.meter, self.document["game"])
        require(game.is_countable and not game.counts_mistakes, "game must count queries whose replies do not change")
        return game

    def plain_upper(self) -> float:
        return inf if self.n > 1 else 0

    def queries(self, given: dict[str, Any]) -> None:
        game, asked = self.game, numbers(given.get("queries"), len(self.game.queries), "queries")
        require(len(asked) <= self.upper, "queries is too long")
        self.meter.check(keep=self.n * game.labels.set_bytes)
        alike = [game.everyone] * self.n
        for query in set(asked):
            together = [0] * self.n
            for reply in game.replies(game.queries[query], game.everyone).values():
                self.meter.check()
                for row in rows_of(reply):
                    together[row] |= reply & alike[row]
            alike = together
        require(all(size(concepts) == 1 for concepts in alike), "two concepts could give the same replies")

    def adaptive(self, given: dict[str, Any]) -> None:
        """Queries that are fixed in advance are a strategy too."""
        self.lemmas = Lemmas(given, self.game)
        require(self.lemmas.least >= self.lower, f"the adversary proves only {self.lemmas.least}")

    def cover(self, given: dict[str, Any], steer: Steering | None = None) -> None:
        """Too few queries cannot separate all the pairs of concepts in `apart`."""
        apart = listed(given.get("apart"), "apart")
        for place, pair in enumerate(apart):
            require(len(set(numbers(pair, self.n, f"apart[{place}]"))) == len(pair) == 2, f"apart[{place}] is no pair")
        cuts = {}
        for query in self.game.queries:
            self.meter.check(keep=100 + len(apart) // 7)
            cuts[set_of([place for place, pair in enumerate(apart) if separates(self.game, query, *pair)])] = query
        steer = steer or read_pairs(given, len(apart))
        refute_covers((1 << len(apart)) - 1, list(cuts), self.too_few, 0, steer, self.meter)


class BestDistance(ByRules):
    rules: ClassVar = {
        "lower": {"replies": "", "mistakes": "adversary symmetries", "resolution": "cycles sums clauses"},
        "upper": {"distance": "distance weights strategy symmetries"},
    }
    variants = "metric coordinates edges"

    def __init__(self, document: dict[str, Any], meter: Meter) -> None:
        super().__init__(document, meter)
        require(len(self.given) <= 1, "metric, coordinates and edges exclude each other")
        self.points = self.given.get("coordinates")
        if self.points:
            require(len(self.points) == self.m, "coordinates needs a row per instance")
            for x in range(self.m):  # So that a small change of the weights breaks every tie.
                require(len({self.unknowns(x, y) for y in range(self.m)}) == self.m, "coordinates force a tie")
        if "edges" in self.given:
            self.edges = {frozenset(numbers(edge, self.m, "edges")) for edge in self.given["edges"]}
            require(all(len(edge) == 2 for edge in self.edges), "an edge has two ends")
            reached = {0}
            for _ in range(self.m):
                meter.check()
                reached = reached.union(*(edge for edge in self.edges if edge & reached))
            require(len(reached) == self.m, "edges must connect the instances")

    def unknowns(self, x: int, y: int) -> frozenset[Any]:
        """The positive numbers that add up to d(x, y): the weights of some coordinates, or else that length itself."""
        self.meter.check()
        if self.points:
            return frozenset(axis for axis, ends in enumerate(zip(self.points[x], self.points[y])) if len({*ends}) > 1)
        return frozenset([] if x == y else [(min(x, y), max(x, y)) if self.given else (x, y)])

    def detours(self) -> Iterator[tuple[int, list[int], int]]:
        """Each x and z that no edge joins, with the neighbours of z. A shortest path leads through one of those."""
        for x, z in permutations(range(self.m if "edges" in self.given else 0), 2):
            self.meter.check()
            if {x, z} not in self.edges:
                yield x, [y for y in range(self.m) if {y, z} in self.edges], z

    def plain_upper(self) -> float:
        return self.game.plain_class_cost()

    def distance(self, given: dict[str, Any]) -> None:
        """A strategy for cs_min under one distance."""
        lengths = read_distance(given.get("distance"), self.m, self.meter)
        require(not self.given or is_metric(lengths, self.meter), "the distance is no metric")
        for x, steps, z in self.detours():
            require(any(lengths[x][y] + lengths[y][z] == lengths[x][z] for y in steps), "a distance is no path's")
        if self.points:
            weights = numbers(given.get("weights"), MAX_NUMBER, "weights", 1)
            require(len(weights) == len(self.points[0]), "weights needs an entry per coordinate")
            sums = [[sum(weights[i] for i in self.unknowns(x, y)) for y in range(self.m)] for x in range(self.m)]
            require(sums == lengths, "the distance is not that of the weights")
        game = MinimumDistance(self.matrix, list(map(ranks_of, lengths)), Fraction(0), "hypothesis", self.meter)
        self.strategy = Lemmas(given, game)
        require(self.strategy.most <= self.upper, f"the strategy proves only {self.strategy.most}")

    def replies(self, given: dict[str, Any]) -> None:
        """Once ties are broken, which raises no cost, each concept has one reply. There are too few to go round."""
        most = 0
        for x in range(self.m):
            self.meter.check()
            contrasts = {(row[x], y, label) for row in self.matrix for y, label in enumerate(row) if label != row[x]}
            most = max(most, len(contrasts) + sum(len(set(row)) == 1 for row in self.matrix))
        require(most ** min(self.too_few, self.n.bit_length()) < self.n, f"a query may have {most} replies")

    def mistakes(self, given: dict[str, Any]) -> None:
        """With two labels, a self-directed learner gets a reply for two mistakes: one at x, and one at the contrast."""
        require(len(set(chain(*self.matrix))) <= 2, "the rule needs two labels")
        self.lemmas = Lemmas(given, SelfDirected(self.matrix, [], Fraction(0), "hypothesis", self.meter))
        require(self.lemmas.least > 2 * self.too_few, f"the adversary proves only {self.lemmas.least} mistakes")

    def before(self, variable: Variables, *edges: Sequence[int]) -> int:
        """The literal that says that the first of two edges (x, y) is the shorter. Breaking ties raises no cost."""
        near, far = (self.unknowns(*edge) for edge in edges)
        one, other = tuple(sorted(near - far)), tuple(sorted(far - near))
        return variable("before", one, other) if one <= other else -variable("before", other, one)

    def no_cycle(self, variable: Variables, edges: Sequence[Sequence[int]]) -> list[int]:
        return [-self.before(variable, edges[place - 1], edge) for place, edge in enumerate(edges)]

    def fact(self, variable: Variables, kind: int, x: int, y: int, z: int) -> int:
        """The literal for d(x, y) < d(x, z) if `kind` is 0, and for d(x, y) + d(y, z) <= d(x, z) if it is 1."""
        return variable("via", x, y, z) if kind else self.before(variable, (x, y), (x, z))

    def no_sum(self, variable: Variables, terms: Any, name: str) -> list[int]:
        """Facts, each as [times, kind, x, y, z], whose sum is false. Kind 2 is the triangle inequality, which holds."""
        require(self.given, f"{name} needs a metric")
        excess: Counter[Any] = Counter()  # The left sides less the right sides.
        clause, is_strict = [], False
        for term in listed(terms, name):
            require(len(listed(term, name)) == 5, f"{name} must list facts of five numbers")
            times, kind = number(term[0], MAX_NUMBER, name, 1), number(term[1], 3, name)
            x, y, z = numbers(term[2:], self.m, name)
            times = -times if kind == 2 else times
            for unknown in chain(self.unknowns(x, y), self.unknowns(y, z) if kind else ()):
                excess[unknown] += times
            excess.subtract(dict.fromkeys(self.unknowns(x, z), times))
            is_strict |= kind == 0
            clause += [-self.fact(variable, kind, x, y, z)] if kind < 2 else []
        require(not -excess and (is_strict or +excess), f"{name} adds up to no contradiction")
        return clause

    def formula(self, given: dict[str, Any], variable: Variables) -> Iterator[list[int]]:
        """("asks", c, t, x): query t is x if the target is c. ("alike", c, d, t): they give the same first t replies.

        ("leads", x, y, Z): y is nearer to x than all of Z. Two concepts that agree at x name different contrasts only
        if they differ on an instance that leads all the contrasts that they share.
        """
        instances, defined = range(self.m), set()
        for x, u, v, w in permutations(instances, 4):
            if u < min(v, w):
                yield self.no_cycle(variable, [(x, u), (x, v), (x, w)])
        for c, d in combinations(range(self.n), 2):
            one, other = self.matrix[c], self.matrix[d]
            yield [variable("alike", c, d, 0)]
            yield [-variable("alike", c, d, self.too_few)]
            for x in instances:
                shared = tuple(z for z in instances if one[x] != one[z] == other[z])
                leads = {y: variable("leads", x, y, shared) for y in instances if y != x and one[y] != other[y]}
                for y in (y for y in leads if leads[y] not in defined):
                    defined.add(leads[y])
                    yield from ([-leads[y], self.before(variable, (x, y), (x, z))] for z in shared)
                for t in range(self.too_few):
                    were, asks = variable("alike", c, d, t), variable("asks", c, t, x)
                    yield [-were, -asks, variable("asks", d, t, x)]
                    yield [-were, asks, -variable("asks", d, t, x)]
                    if one[x] == other[x]:
                        yield [-were, -asks, variable("alike", c, d, t + 1), *leads.values()]
        for c in range(self.n):
            yield from ([variable("asks", c, t, x) for x in instances] for t in range(self.too_few))
        for x, y, z in permutations(instances if self.given.keys() - {"metric"} else (), 3):
            nearer = self.before(variable, (x, y), (x, z))
            yield from [[nearer]] * (self.unknowns(x, y) < self.unknowns(x, z))
        for x, steps, z in self.detours():
            yield [self.fact(variable, 1, x, y, z) for y in steps]
            yield from ([-self.fact(variable, 1, x, y, z), self.fact(variable, 0, x, y, z)] for y in steps)
        for place, terms in enumerate(listed(given.get("sums", []), "sums")):
            yield self.no_sum(variable, terms, f"sums[{place}]")
        for place, cycle in enumerate(listed(given.get("cycles", []), "cycles")):
            ends = numbers(cycle, self.m, f"cycles[{place}]")
            require(ends and len(ends) % 2 == 0, f"cycles[{place}] must have the two ends of each edge")
            yield self.no_cycle(variable, list(zip(ends[::2], ends[1::2])))


class Mean(Claim):
    """A set's *total* is the least sum, over its concepts, of weight times queries. A winning query is free here.

    So one concept has the total 0, and the mean is the class's total over its weight, and what the game owes.
    """

    fields = "game prior first symmetries strategy adversary"
    is_fractional = True
    rules: ClassVar = {"strategy": {"ask": "query"}, "adversary": {"split": "symmetries", "chain": ""}}

    def __init__(self, document: dict[str, Any], meter: Meter) -> None:
        self.game = game = read_game(document, meter, document.get("game", ""))
        super().__init__(document, meter)
        require(game.is_monotone and not game.counts_mistakes and not game.asks_concepts, "the game has no mean")
        self.table = game if isinstance(game, Membership) else reply_table(game)  # A column per query.
        self.win: Any = game.given.get("win")
        prior = listed(document.get("prior", [1] * game.n), "prior")
        require(len(prior) == game.n, "prior needs an entry per concept")
        self.weights = [read_whole(weight, f"prior[{row}]") for row, weight in enumerate(prior)]
        self.first = number(document["first"], len(game.queries), "first") if "first" in document else None
        target = "a target drawn from the listed prior" if "prior" in document else "a uniformly random target"
        self.quantity = f"least expected number of {game.description} to {'hit' if game.owed else 'identify'} {target}"
        self.quantity += "" if self.first is None else f", if query {self.first} comes first"
        self.expression = expression("mean", document, f"game {game.parameters}")
        self.proved: dict[str, dict[int, int]] = {side: {} for side in self.rules}  # Each set's latest bound.

    def verify(self) -> None:
        self.lists = read_lists(self.document, self.game, self.read_symmetry, self.read_lemma)
        least, most = self.mean(lambda part: self.proved["adversary"].get(part, 0)), self.mean(self.at_most)
        require(self.upper >= most, f"upper: the strategy proves only {most}")
        require(self.lower <= least, f"lower: the adversary proves only {least}")

    def mean(self, total_of: Callable[[int], int]) -> Fraction:
        everyone = self.game.everyone
        total = total_of(everyone) if self.first is None else self.after(self.first, everyone, total_of)
        return Fraction(total, sum(self.weights)) + self.game.owed

    def falling(self, members: int) -> list[int]:
        if "prior" not in self.document:
            return [1] * size(members)
        return sorted(map(self.weights.__getitem__, rows_of(members)), reverse=True)

    def winner(self, query: int) -> int:
        """The concept against which a query wins, as a set."""
        return self.table.labels.at(query).get(self.win, 0)

    def paid(self, query: int, members: int) -> int:
        return sum(self.falling(members & ~self.winner(query)))

    def after(self, query: int, members: int, total_of: Callable[[int], int]) -> int:
        """What a set pays for a query, and the totals of the parts that it leaves."""
        self.meter.check()
        return self.paid(query, members) + sum(map(total_of, self.table.labels.split(query, members).values()))

    def at_most(self, members: int) -> int:
        require(members in self.proved["strategy"] or size(members) == 1, "a set is left without a strategy")
        return self.proved["strategy"].get(members, 0)

    def best_tree(self, members: int, branches: int) -> int:
        """The least total of any tree in which a query has at most so many parts, besides a win."""
        weights, total = self.falling(members), 0
        if self.win is not None:  # Each node holds one concept, and the heaviest are nearest the root.
            width = 1
            while weights := weights[width:]:
                total, width = total + sum(weights), width * branches
            return total
        weights = [0] * ((1 - len(weights)) % (branches - 1)) + weights[::-1]
        while len(weights) > 1:  # Huffman's tree: the lightest are siblings.
            merged = sum(heappop(weights) for _ in range(branches))
            heappush(weights, merged)
            total += merged
        return total

    def chained(self, members: int, loss: int) -> int:
        """The lightest that can stay together pay for each query, if a query parts at most `loss` from the rest."""
        weights = self.falling(members)
        return sum(weight * (min(i, len(weights) - 2) // loss + 1) for i, weight in enumerate(weights))

    def read_symmetry(self, game: GameDefinition, given: Any) -> Symmetry:
        rows = numbers(record(given, "concepts queries", "it").get("concepts"), game.n, "concepts")
        queries = numbers(given.get("queries"), self.table.m, "queries")
        symmetry = Symmetry(self.table, rows, queries, "queries")
        require([self.weights[row] for row in rows] == self.weights, "it changes the prior")
        wins = list(map(self.winner, range(self.table.m)))
        require([wins[query] for query in queries] == list(map(symmetry.of_set, wins)), "it changes the wins")
        return symmetry

    def read_lemma(self, game: GameDefinition, side: str, given: Any, _: Any, symmetries: list[Symmetry]) -> Lemma:
        rule = read_rule(given, self.rules[side])
        used = read_lemma_parts(game, given, self.rules[side][rule], symmetries)
        lemma = TotalLemma(self, given | {"bound": read_whole(given.get("bound"), "bound")}, used)
        getattr(lemma, rule)()
        self.proved[side][lemma.members] = lemma.bound
        return lemma


class TotalLemma(Lemma):
    """A bound on the total of a set. It may use every earlier lemma of its side that is about one of its parts."""

    def __init__(self, claim: Mean, given: dict[str, Any], symmetries: list[Symmetry]) -> None:
        super().__init__(claim.table, given, [], symmetries)
        self.claim = claim

    def splits(self) -> list[list[int]]:
        """The parts that each query leaves."""
        labels, found, held = self.game.labels, [], 0
        for query in range(self.game.m):
            found.append([part for concepts in labels.at(query).values() if (part := concepts & self.members)])
            held += len(found[-1])
            self.game.meter.check(borrow=2 * held * labels.set_bytes)
        return found

    def ask(self) -> None:
        total = self.claim.after(read_query(self.game, self.given)[0], self.members, self.claim.at_most)
        require(total <= self.bound, f"the query proves only {total}")

    def split(self) -> None:
        """Every query that splits the set, or one in its orbit, leads to a total of at least the bound."""
        claim, members, proved = self.claim, self.members, self.claim.proved["adversary"]
        require(all(symmetry.of_set(members) == members for symmetry in self.symmetries), "a symmetry moves the set")
        splits = [(query, parts) for query, parts in enumerate(self.splits()) if len(parts) > 1]
        branches = max(len(parts) - size(claim.winner(query) & members) for query, parts in splits)
        paid = cache(lambda winner: sum(claim.falling(members & ~winner)))

        @cache
        def at_least(part: int) -> int:
            self.game.meter.check()
            return max(proved.get(part, 0), claim.best_tree(part, branches))

        totals = {query: paid(claim.winner(query) & members) + sum(map(at_least, parts)) for query, parts in splits}
        missing = {(query, 0) for query, total in totals.items() if total < self.bound}
        missing = self.unreached(missing, self.game.queries, moved_query)
        require(not missing, f"query {min(missing, default=[0])[0]} may lead to a lower total")

    def chain(self) -> None:
        require(self.claim.win is None, "a chain needs a game without wins")
        loss = len(self.rows) - min(max(map(size, parts)) for parts in self.splits())
        require(self.claim.chained(self.members, loss) >= self.bound, "the chain is too light")


def reply_table(game: GameDefinition) -> Membership:
    """The same game as one of membership queries: an instance is a query, and a label is a reply."""
    game.meter.check(keep=16 * game.n * len(game.queries))
    matrix = [[0] * max(len(game.queries), 1) for _ in range(game.n)]
    for place, query in enumerate(game.queries):
        game.meter.check()
        replies = game.replies(query, game.everyone).values()
        require(sum(map(size, replies)) == game.n, f"a concept has several replies to query {place}")
        for label, reply in enumerate(replies):
            for row in rows_of(reply):
                matrix[row][place] = label
    return Membership(matrix, [], Fraction(0), "hypothesis", game.meter)


CLAIMS: dict[str, type[Claim]] = {  # The measures that are no game's worst case.
    "vc": VapnikChervonenkis,
    "star": StarNumber,
    "td": Teaching,
    "rtd": RecursiveTeaching,
    "xtd": ExtendedTeaching,
    "nctd": NoClashTeaching,
    "compression": Compression,
    "nonadaptive": Nonadaptive,
    "best": BestDistance,
    "mean": Mean,
}


def expression(name: str, document: dict[str, Any], fields: str) -> str:
    """A measure with its parameters. A table is only pointed at."""
    values = {field: document[field] for field in fields.split() if field in document}
    texts = [f"{key}={'as listed' if type(value) is list else str(value).lower()}" for key, value in values.items()]
    return f"{name}({', '.join(texts)})" if texts else name


class Proof:
    """A verified certificate. Making one raises `Rejected` or `Stopped`, with the place."""

    def __init__(self, document: dict[str, Any], meter: Meter) -> None:
        self.document = document
        self.claim = claim = read_claim(document, meter)
        self.game, self.lower, self.upper = claim.game, claim.lower, claim.upper
        self.names = read_names(document, self.game)
        claim.verify()

    @property
    def statement(self) -> str:
        game, claim = self.game, self.claim
        amount = f"at least {self.lower} and at most" if self.lower < self.upper else "exactly"
        parts = [part for part in ("distance", "hypotheses", "replies") if type(self.document.get(part)) is list]
        given, was = " and ".join(["matrix", *parts]), "were" if parts else "was"
        text = (
            f"For the {given} in the certificate (concepts: {game.n}, instances: {game.m}), the {claim.quantity}"
            f" ({claim.expression}) is {amount} {self.upper}."
        )
        if isinstance(game, Model):
            name = json.dumps(self.names.get("measure", "any model")[:200])
            text += f" The certificate carries its own game: that its replies are those of {name} was not checked."
        if "class" in self.names:
            text += f" Only the {given} {was} checked, not the name {json.dumps(self.names['class'][:200])}."
        return text


# ==== 3. The plumbing: sets as bits ===================================================================================


def set_of(rows: Collection[int]) -> int:
    bits = bytearray(max(rows, default=0) // 8 + 1)
    for row in rows:
        bits[row >> 3] |= 1 << (row & 7)
    return int.from_bytes(bits, "little")


def rows_of(members: int) -> list[int]:
    lowest_first = bin(members)[:1:-1]
    return [found.start() for found in re.finditer("1", lowest_first)]


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def window_sums(values: list[int], width: int) -> list[int]:
    """sum(values[i : i + width]) for each i."""
    sums = [0, *accumulate(values)]
    ends = chain(sums[width:], repeat(sums[-1]))
    return list(map(sub, ends, sums[:-1]))


class LabelIndex:
    """The matrix, as sets of concepts."""

    def __init__(self, matrix: Matrix, meter: Meter) -> None:
        self.matrix, self.meter = matrix, meter
        self.columns = list(zip(*matrix))
        self.set_bytes = 100 + len(matrix) // 7  # The memory that a set of concepts takes.
        self.at = cache(self._at)

    def _at(self, x: int) -> dict[int, int]:
        """For each label, the concepts that give it to x."""
        rows = defaultdict(list)
        for row, label in enumerate(self.columns[x]):
            rows[label].append(row)
        self.meter.check(keep=len(rows) * self.set_bytes)
        return {label: set_of(rows[label]) for label in rows}

    def split(self, x: int, members: int) -> dict[int, int]:
        """For each label that some member gives to x, the members that do."""
        return {label: part for label, concepts in self.at(x).items() if (part := concepts & members)}

    def disagreements(self, x: int, members: int) -> list[int]:
        """For each y, how many members give different labels to x and y."""
        columns = list(map(self.at, range(len(self.columns))))
        counts = [size(members)] * len(columns)
        for label, part in self.split(x, members).items():
            self.meter.check()
            counts = [count - size(part & column.get(label, 0)) for count, column in zip(counts, columns)]
        return counts

    def differing_at_most(self, errors: int, row: int) -> int:
        """The concepts that differ from this one on at most so many instances."""
        self.meter.check(keep=self.set_bytes)
        own = self.graphs[row]
        least_shared = len(self.columns) - errors
        return set_of([other for other, graph in enumerate(self.graphs) if size(own & graph) >= least_shared])

    @cached_property
    def graphs(self) -> list[int]:
        """Each concept as a set of (instance, label) pairs."""
        pairs: dict[tuple[int, int], int] = {}
        graphs = []
        for labels in self.matrix:
            graphs.append(set_of([pairs.setdefault(pair, len(pairs)) for pair in enumerate(labels)]))
            self.meter.check(keep=len(pairs) // 7)
        return graphs


class ReplyIndex:
    """All replies of a monotone game, each as the set that it keeps. A set of replies has a bit per distinct reply."""

    DIGITS = tuple(bytes(b"01"[byte >> bit & 1] for byte in range(256)) for bit in range(8))

    def __init__(self, game: GameDefinition) -> None:
        self.meter = game.meter
        self.width, self.set_bytes = game.n // 8 + 1, 100
        self.by_query: list[list[int]] = []  # The replies to each query as a list,
        self.offers: dict[Query, int] = {}  # and as a set.
        places: dict[bytes, tuple[int, int]] = {}  # Each distinct reply's bit, and the one copy of it that is kept.
        for query in game.queries:
            self.meter.check()
            known = len(places)
            replies = game.replies(query, game.everyone).values()
            own = dict(places.setdefault(one.to_bytes(self.width, "little"), (len(places), one)) for one in replies)
            self.by_query.append(list(own.values()))
            self.offers[query] = set_of(own)
            self.set_bytes = 100 + len(places) // 7  # The memory that a set of replies takes.
            new_bytes = 3 * (len(places) - known) * game.labels.set_bytes
            self.meter.check(keep=new_bytes + 8 * len(own) + self.set_bytes)
        self.packed = b"".join(reversed(places))
        self.keeping = cache(self._keeping)

    def _keeping(self, row: int) -> int:
        """The replies that keep this concept: its bit of every reply, read as a binary numeral."""
        self.meter.check(keep=self.set_bytes)
        return int(b"0" + self.packed[row // 8 :: self.width].translate(self.DIGITS[row % 8]), 2)

    def keeping_all(self, rows: Iterable[int]) -> int:
        self.meter.check()
        return reduce(and_, map(self.keeping, rows), -1)

    def keeping_all_but_one(self, rows: Iterable[int]) -> int:
        """The replies that rule out at most one of these concepts."""
        lose_none = lose_one = -1
        for keeping in map(self.keeping, rows):
            lose_one = lose_none | (lose_one & keeping)
            lose_none &= keeping
        return lose_one

    def keeping_two(self, rows: Iterable[int]) -> int:
        """The replies that keep at least two of these concepts."""
        keep_one = keep_two = 0
        for keeping in map(self.keeping, rows):
            keep_two |= keep_one & keeping
            keep_one |= keeping
        return keep_two

    def queries_without(self, replies: int) -> set[Query]:
        return {query for query, offers in self.offers.items() if not offers & replies}


class AgreementIndex:
    """The same for membership queries, where an instance can stand for its one reply that keeps given concepts.

    So a set of replies has a bit per instance, however many labels there are.
    """

    MAX_PAIRS = 2**16  # Whose agreement is remembered.

    def __init__(self, matrix: Matrix, meter: Meter) -> None:
        self.matrix, self.meter = matrix, meter
        self.all, self.set_bytes = (1 << len(matrix[0])) - 1, 100 + len(matrix[0]) // 7
        self.numbers = {label: number for number, label in enumerate(set(chain.from_iterable(matrix)))}
        meter.check(keep=100 * len(self.numbers) + min(len(matrix) ** 2, self.MAX_PAIRS) * self.set_bytes)
        self.digits, self.agreeing = cache(self._digits), lru_cache(self.MAX_PAIRS)(self._agreeing)

    def _digits(self, row: int) -> list[int]:
        """For each binary digit of a label's number, the instances at which this concept has it."""
        numbers = list(map(self.numbers.__getitem__, reversed(self.matrix[row])))
        count = (len(self.numbers) - 1).bit_length()
        self.meter.check(keep=count * self.set_bytes)
        octets = [bytes([number >> shift & 255 for number in numbers]) for shift in range(0, count, 8)]
        return [int(octets[digit // 8].translate(ReplyIndex.DIGITS[digit % 8]), 2) for digit in range(count)]

    def _agreeing(self, one: int, other: int) -> int:
        return self.all ^ union(map(xor, self.digits(one), self.digits(other)))

    def keeping_all(self, rows: Iterable[int]) -> int:
        self.meter.check()
        rows = sorted(rows)
        return reduce(and_, (self.agreeing(rows[0], row) for row in rows[1:]), self.all)

    def keeping_all_but_one(self, rows: Iterable[int]) -> int:
        """Either the first is ruled out, or at most one of the others disagrees with it."""
        first, *others = sorted(rows)
        lose_none = lose_one = self.all
        for keeping in map(self.agreeing, repeat(first), others):
            lose_one = lose_none | (lose_one & keeping)
            lose_none &= keeping
        return lose_one | self.keeping_all(others)

    def keeping_two(self, rows: Iterable[int]) -> int:
        rows, found = sorted(rows), 0
        for place, row in enumerate(rows):
            self.meter.check()
            found |= union(map(self.agreeing, rows[:place], repeat(row)))
            if found == self.all:
                break
        return found

    def queries_without(self, replies: int) -> set[Query]:
        return {(x, 0) for x in rows_of(self.all & ~replies)}


# ==== The plumbing: formulas ==========================================================================================


class Variables(dict[Any, int]):
    """Numbers things from 1, in the order in which they are first named."""

    def __call__(self, *name: Any) -> int:
        return self.setdefault(name, len(self) + 1)


class Propagation:
    """Clauses, with the literals that they force. Each clause is watched at its first two, which are not false."""

    def __init__(self, meter: Meter) -> None:
        self.meter, self.is_contradictory = meter, False
        self.true: set[int] = set()
        self.watching: dict[int, list[list[int]]] = defaultdict(list)

    def add(self, clause: list[int]) -> None:
        self.meter.check(keep=300 + 40 * len(clause))
        if self.is_contradictory or not self.true.isdisjoint(clause):
            return
        clause = [literal for literal in dict.fromkeys(clause) if -literal not in self.true]
        if len(clause) > 1:
            self.watching[clause[0]].append(clause)
            self.watching[clause[1]].append(clause)
        else:
            self.is_contradictory = not clause or self.conflicts(clause)

    def implies(self, clause: list[int]) -> bool:
        if self.is_contradictory or not self.true.isdisjoint(clause):
            return True
        trail = [-literal for literal in dict.fromkeys(clause) if -literal not in self.true]
        is_implied = self.conflicts(trail)
        self.true.difference_update(trail)
        return is_implied

    def conflicts(self, trail: list[int]) -> bool:
        """Make these literals true, and append those that they force. Return whether a clause becomes false."""
        true, watching = self.true, self.watching
        true.update(trail)
        for literal in trail:
            clauses, watching[-literal] = watching[-literal], []
            for seen, clause in enumerate(clauses, 1):
                other = clause[0] + clause[1] + literal
                if other not in true:
                    place = next((i for i in range(2, len(clause)) if -clause[i] not in true), 0)
                    if place:
                        clause[0], clause[1], clause[place] = other, clause[place], -literal
                        watching[clause[1]].append(clause)
                        continue
                    if -other in true:
                        watching[-literal] += clauses[seen - 1 :]
                        return True
                    true.add(other)
                    trail.append(other)
                watching[-literal].append(clause)
        return False


# ==== The plumbing: limits ============================================================================================

MAX_BYTES = 2**29
MAX_CELLS = 2**25
MAX_NESTING = 5
MAX_NUMBER = 2**64


class Stopped(Exception):
    """The time or the memory ran out, so the certificate is neither accepted nor rejected."""


class Meter:
    """Limits and progress. Between two calls of `check` lies about one pass over the file or over what is kept."""

    def __init__(self, length: int, seconds: float | None = None, memory: float | None = None, progress: bool = True):
        self.seconds = 10 + length / 5000 if seconds is None else seconds
        self.memory = min(2**28 + 256 * length, 2**32) if memory is None else memory
        self.start = monotonic()
        self.next_report = 2.0 if progress else self.seconds
        self.kept = 0
        self.place = "the certificate"

    def check(self, keep: int = 0, borrow: int = 0) -> None:
        """Look at the clock, and find room for bytes that are kept for good or needed for a while."""
        elapsed = monotonic() - self.start
        self.kept += keep
        if elapsed >= self.seconds:
            raise Stopped(f"{self.place}: the time limit of {self.seconds:.4g} s ran out")
        if self.kept + borrow > self.memory:
            raise Stopped(f"{self.place}: the memory limit of {self.memory / 2**20:.0f} MB ran out")
        if elapsed >= self.next_report:
            print(f"[{elapsed:.0f} s] checking {self.place}", file=sys.stderr, flush=True)
            self.next_report = elapsed + min(elapsed, 30)


# ==== The plumbing: reading the file ==================================================================================

FORMATS = (1, 2)  # The second only adds measures and fields.
FIELDS = "format measure value lower upper matrix distance names"
ONLY_VALUES = {"ties": "first", "squared": True, "labelled": False, "metric": True}
FRACTION = r"[0-9]{1,600}(/[1-9][0-9]{0,599})?"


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


def grid(value: Any, name: str, least: int) -> Matrix:
    width = len(listed(value[0], f"{name}[0]")) if listed(value, name) else 0
    require(0 < len(value) * width <= MAX_CELLS, f"{name} must have 1 to {MAX_CELLS} cells")
    for row, entries in enumerate(value):
        numbers(entries, MAX_NUMBER, f"{name}[{row}]", least)
        require(len(entries) == width, f"{name}[{row}] is not as long as {name}[0]")
    return value


def read_claim(document: dict[str, Any], meter: Meter) -> Claim:
    measure = document.get("measure", "")
    require(measure in [*GAMES, *CLAIMS], f"measure must be one of {', '.join([*GAMES, *CLAIMS])}")
    claim = CLAIMS.get(measure, WorstCase)(document, meter)
    record(document, f"{FIELDS} {claim.fields} {claim.game.parameters}", "the certificate")
    return claim


def read_game(document: dict[str, Any], meter: Meter, measure: Any = None) -> GameDefinition:
    measure = document["measure"] if measure is None else measure
    require(measure in list(GAMES), f"game must be one of {', '.join(GAMES)}")
    definition = GAMES[measure]
    matrix = grid(document.get("matrix"), "matrix", -MAX_NUMBER)
    require(len(set(map(str, matrix))) == len(matrix), "matrix has two equal rows")
    fields = [field for field in definition.parameters.split() if field in document]
    given = {field: read_parameter(field, document[field], len(matrix), meter) for field in fields}
    ranks = []
    if definition.takes_distance:
        lengths = read_distance(document.get("distance"), len(matrix[0]), meter)
        ranks = list(map(ranks_of, lengths))
        given |= {"lengths": lengths} if given else {}
    else:
        require("distance" not in document, f"distance does not apply to {measure}")
    eps = document.get("eps", "0")
    require(type(eps) is str and re.fullmatch(FRACTION, eps), "eps must read like 1/3")
    goal = document.get("goal", "hypothesis")
    require(goal in ("hypothesis", "diameter"), "goal must be hypothesis or diameter")
    largest_eps = 1 if definition.takes_eps else 0
    require(Fraction(eps) <= largest_eps, f"eps is out of range for {measure}")
    return definition(matrix, ranks, Fraction(eps), goal, meter, given)


def read_parameter(field: str, value: Any, concepts: int, meter: Meter) -> Any:
    if field in ("slack", "noise"):
        require(read_length(value, field) > 0, f"{field} must be more than 0")
        return read_length(value, field)
    if field in ("win", "positive"):
        return number(value, MAX_NUMBER, field, -MAX_NUMBER)
    if field in ("coordinates", "edges"):
        return grid(value, field, 0) if field == "coordinates" else listed(value, field)
    if field == "hypotheses":
        return value if value == "all" else grid(value, field, -MAX_NUMBER)
    if field == "replies":
        return [read_sets(one, concepts, f"replies[{query}]", meter) for query, one in enumerate(listed(value, field))]
    only = ONLY_VALUES[field]
    require(type(value) is type(only) and value == only, f"{field} must be {json.dumps(only)}, or left out")
    return value


def read_sets(value: Any, concepts: int, name: str, meter: Meter) -> list[int]:
    meter.check(keep=len(listed(value, name)) * (100 + concepts // 7))
    return [set_of(numbers(rows, concepts, f"{name}[{place}]")) for place, rows in enumerate(value)]


def read_whole(value: Any, name: str) -> int:
    """A whole number above 0. A large one is text."""
    is_text = type(value) is str and re.fullmatch("[1-9][0-9]{0,599}", value)
    return int(value) if is_text else number(value, MAX_NUMBER, name, 1)


def read_length(value: Any, name: str) -> Length:
    if value == "inf":
        return inf
    if type(value) is str and re.fullmatch(FRACTION, value):
        return Fraction(value)
    return number(value, MAX_NUMBER, name)


def read_distance(given: Any, instances: int, meter: Meter) -> list[list[Length]]:
    """The diagonal counts as 0."""
    rows = [listed(row, f"distance[{x}]") for x, row in enumerate(listed(given, "distance"))]
    require(instances**2 <= MAX_CELLS, f"distance must have 1 to {MAX_CELLS} cells")
    require({len(rows), *map(len, rows)} == {instances}, "distance needs a row and a column per instance")
    lengths = []
    for x, row in enumerate(rows):
        meter.check()
        row = [
            entry if type(entry) is int and 0 <= entry < MAX_NUMBER else read_length(entry, f"distance[{x}][{y}]")
            for y, entry in enumerate(row)
        ]
        lengths.append([*row[:x], 0, *row[x + 1 :]])
    return lengths


def ranks_of(lengths: list[Length]) -> list[int]:
    rank = {value: place for place, value in enumerate(sorted(set(lengths)))}
    return [rank[value] for value in lengths]


def read_bounds(document: dict[str, Any], is_fractional: bool) -> tuple[Any, Any]:
    def bound(name: str) -> Any:
        given = document.get(name)
        if is_fractional and type(given) is str and re.fullmatch(FRACTION, given):
            return Fraction(given)
        return number(given, MAX_NUMBER, name)

    lower, upper = bound("lower"), bound("upper")
    value = document.get("value")
    due = document["lower"] if lower == upper else None
    require(type(value) is type(due) and value == due, "value must be both bounds, or null if they differ")
    return lower, upper


def read_names(document: dict[str, Any], game: GameDefinition) -> dict[str, Any]:
    single = ["class", "distance", "measure"]
    names = record(document.get("names", {}), " ".join(single) + " concepts instances labels queries replies", "names")
    for key, entry in names.items():
        texts = [entry] if key in single else listed(entry, f"names.{key}")
        require(all(type(text) is str for text in texts), f"names.{key} must be text")
        count = {"concepts": game.n, "instances": game.m}.get(key, len(texts))
        require(len(texts) == count, f"names.{key} must have {count} entries")
    return names


def read_labelling(value: Any, instances: int, name: str) -> tuple[int, ...]:
    require(len(numbers(value, MAX_NUMBER, name, -MAX_NUMBER)) == instances, f"{name} must label every instance")
    return tuple(value)


def read_query(game: GameDefinition, given: dict[str, Any]) -> Query:
    asked = given.get("query")
    if game.asks_labellings and type(asked) is list:
        return read_labelling(asked, game.m, "query"), number(given.get("radius", 0), 1, "radius")
    x = number(asked, game.askable, "query")
    return x, number(given.get("radius", 0), game.radii(x), "radius")


def read_pairs(given: dict[str, Any], count: int) -> Steering:
    """The entries of `pairs` steer the cases of a cover, one each."""
    pairs = list(enumerate(listed(given.get("pairs"), "pairs")))[::-1]

    def steer(left: int, cuts: list[int]) -> tuple[int, int]:
        require(pairs, "the pairs end before every case is closed")
        place, rows = pairs.pop()
        return place, set_of(numbers(rows, count, f"pairs[{place}]"))

    return steer


def read_lists(document: dict[str, Any], game: GameDefinition, symmetry: Any, lemma: Any) -> dict[str, list[Any]]:
    """The symmetries and the lemmas of each side, each read and verified in order by the function of its kind."""
    lists: dict[str, list[Any]] = {"symmetries": [], "strategy": [], "adversary": []}
    for key, verified in lists.items():
        entries = listed(document.get(key, []), key)
        for place, given in enumerate(entries):
            game.meter.place = f"{key}[{place}] of {len(entries)}"
            game.meter.check(keep=game.labels.set_bytes)
            with placed(f"{key}[{place}]"):
                if key in SIDES:
                    verified.append(lemma(game, key, given, verified, lists["symmetries"]))
                else:
                    verified.append(symmetry(game, given))
    return lists


@contextmanager
def placed(place: str) -> Iterator[None]:
    try:
        yield
    except Rejected as complaint:
        raise Rejected(f"{place}: {complaint}") from None


def read_rule(given: Any, rules: Collection[str]) -> str:
    rule = given.get("rule", "") if type(given) is dict else ""
    require(rule in list(rules), f"rule must be one of {', '.join(rules)}, not {rule!a:.40}")
    return rule


def read_symmetry(game: GameDefinition, given: Any) -> Symmetry:
    # The matrix's symmetries need not keep a game's parameters, but they keep all labellings and the lemmas of guesses.
    keeps_matrix = isinstance(game, Guesses) or not (game.given or isinstance(game, MembershipAndEquivalence | Model))
    keeps_matrix |= game.asks_labellings and type(given) is dict and "queries" not in given
    record(given, "concepts instances" if keeps_matrix else "concepts queries", "it")
    rows = numbers(given.get("concepts"), game.n, "concepts")
    if not keeps_matrix:
        return GameSymmetry(game, rows, numbers(given.get("queries"), len(game.queries), "queries"))
    columns = numbers(given.get("instances"), game.m, "instances")
    return Symmetry(game, rows, columns)


def read_lemma(game: GameDefinition, side: str, given: Any, earlier: list[Lemma], symmetries: list[Symmetry]) -> Lemma:
    """Read a lemma and verify it. Its children are earlier lemmas, so no proof can go round in a cycle."""
    rule = read_rule(given, RULES[side])
    require((rule in RULES_FOR_MISTAKES) == game.counts_mistakes, "the rule is for another measure")
    used = read_lemma_parts(game, given, RULES[side][rule], symmetries)
    number(given.get("bound"), game.n, "bound", 1)
    children = sorted(set(numbers(given.get("children", []), len(earlier), "children")))
    lemma = SIDES[side](game, given, [earlier[i] for i in children], used)
    getattr(lemma, rule)()
    return lemma


def read_lemma_parts(game: GameDefinition, given: Any, fields: str, symmetries: list[Symmetry]) -> list[Symmetry]:
    """Check a lemma's fields and its set, and return the symmetries that it uses."""
    rows = numbers(record(given, f"rule set bound {fields}", "it").get("set"), game.n, "set")
    require(len(rows) > 1 and len(set(rows)) == len(rows), "set must list two concepts or more, each once")
    used = numbers(given.get("symmetries", []), len(symmetries), "symmetries")
    return [symmetries[i] for i in (used if given["rule"] == "image" else set(used))]  # Repeats would cost time.


def read_step(step: Any, instances: int, name: str) -> tuple[int, int]:
    numbers(step, MAX_NUMBER, name, -MAX_NUMBER)
    require(len(step) == 2, f"{name} must be an instance and a label")
    return number(step[0], instances, f"{name}[0]"), step[1]


def read(path: Any) -> bytes:
    require(os.path.getsize(path) <= MAX_BYTES, f"the file is larger than {MAX_BYTES} bytes")
    with open(path, "rb") as file:  # A pipe has no size, so stop soon after the limit.
        megabytes = iter(lambda: file.read(2**20), b"")
        return b"".join(islice(megabytes, MAX_BYTES // 2**20 + 1))


def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a key given twice, a person might read one value and the checker another."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        key, count = Counter(key for key, _ in pairs).most_common(1)[0]
        require(count == 1, f"an object has the field {key[:40]!a} twice")
    return fields


def limit_nesting(text: str) -> None:
    depth = 0
    for token in re.finditer(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[][{}]', text):  # Strings and brackets.
        found = token[0]
        if found in "]}":
            depth -= 1
        elif found in "[{":
            depth += 1
        if depth > MAX_NESTING:
            require(False, f"the JSON is nested more than {MAX_NESTING} deep at character {token.start()}")


def parse(data: bytes) -> dict[str, Any]:
    require(len(data) <= MAX_BYTES, f"the certificate is larger than {MAX_BYTES} bytes")
    try:
        text = data.decode(json.detect_encoding(data))
        limit_nesting(text)
        document = json.loads(text, object_pairs_hook=unrepeated)
    except ValueError as error:
        raise Rejected(f"the file is not JSON: {error}") from None
    version = document.get("format") if type(document) is dict else None
    require(type(version) is int and version in FORMATS, f"format must be 1 or 2 here, not {version!a:.40}")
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
