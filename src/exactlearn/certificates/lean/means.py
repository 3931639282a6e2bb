"""`mean` as a Lean theorem.

The strategy is the certificate's. Its adversary leans on symmetries, Huffman's trees and chains, of which Means.lean
knows none, so the lower bound is proved again from that file's rules.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from math import ceil, floor
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.checker import rows_of, set_of, size
from exactlearn.certificates.lean.replies import Step, Steps
from exactlearn.certificates.lean.subject import Subject
from exactlearn.certificates.lean.syntax import CHECKS_AT_ONCE, listed, raw
from exactlearn.core.errors import InputError


def require_known(fields: Mapping[str, Any]) -> None:
    if fields.get("first") is not None:
        raise InputError("a mean with a first query cannot be exported to Lean")


def prove_mean(document: dict[str, Any], subject: Subject) -> tuple[str, str]:
    source, game = subject.source, subject.game
    source.imports.append("Exactlearn.Means")
    totals = Totals(game, list(map(int, document.get("prior", [1] * game.n))))
    if totals.win is None:
        measure, win, meaning = f"mean membership {subject.cls}", "none", "mean_eq"
    else:
        label = subject.label(totals.win)
        measure, win, meaning = f"mean_guesses {subject.cls} {label}", f"some {label}", "mean_guesses_eq"
    if "prior" in document:
        measure += f" (prior {subject.concepts} {listed(totals.weights)})"
        entries = [f"{raw(1 << row)}, {raw(weight)}" for row, weight in enumerate(totals.weights)]
        weight = f"Table.weigh {source.define_list('entries', 'Nat × Nat', entries)}"
        given = f"(weights := {listed(totals.weights)}) (entries := entries)"
        weighs = f"(holds.weighs_prior {subject.listed} {given} ({source.evaluate}))"
    else:
        weight, weighs = "fun S => count (Nat.land table.full S)", "holds.weighs_equally"
    source.define("game", f"MeanGame {subject.instances} {subject.labels}", f"⟨table, {win}, {weight}⟩")

    lower, upper = Fraction(document["lower"]), Fraction(document["upper"])
    least, most = ceil(lower * sum(totals.weights)), floor(upper * sum(totals.weights))
    totals.foresee(document.get("adversary", []), document.get("symmetries", []), least)
    strategy, adversary = totals.strategy(document.get("strategy", [])), totals.adversary(least)
    source.define_steps("lines", [Step(0, slack, 0, 0) for slack in totals.slacks])
    source.define_steps("strategy", _search_tree(sorted(strategy)))
    source.define_steps("adversary", _search_tree(sorted(adversary)))
    height, at_once = len(totals.slacks) - 1, CHECKS_AT_ONCE // game.m
    source.check_below("asked", f"game.ask strategy {len(strategy)}", len(strategy), at_once)
    source.check_below("lined", "game.line lines", height, 1)
    answer = f"game.answer lines {height} adversary {len(adversary)}"
    source.check_below("answered", answer, len(adversary), at_once // 4)  # Each query has several parts.
    bounds = f"{least} {most} ({lower}) ({upper})"
    sound = f"MeanGame.sound (g := game) holds {weighs} asked lined answered {bounds} ({source.evaluate})"
    return measure, f"by rw [{meaning}]; exact {sound}"


def _search_tree(steps: Sequence[Step]) -> list[Step]:
    """Reorder rising steps so that those at odd places lie below the first, those at even ones above, and so on."""
    tree, middle = list(steps), len(steps) // 2
    if steps:
        tree[0], tree[1::2], tree[2::2] = steps[middle], _search_tree(steps[:middle]), _search_tree(steps[middle + 1 :])
    return tree


class Totals:
    """The total of a set, as in Means.lean: a winning query counts. Where a claim is wrong, Lean rejects the steps."""

    def __init__(self, game: checker.GameDefinition, weights: list[int]) -> None:
        self.game, self.weights, self.win = game, weights, game.given.get("win")
        self.weight = size if set(weights) == {1} else cache(lambda S: sum(map(weights.__getitem__, rows_of(S))))
        self.cells = [[cell for a, cell in game.labels.at(x).items() if a != self.win] for x in range(game.m)]
        self.checks = sum(map(len, self.cells))  # In a step.
        self.slacks = self._slacks()
        self.by_weight = cache(lambda w: max(w, *(a * w - slack for a, slack in enumerate(self.slacks))))
        self.proved: dict[int, int] = {}
        self.exact: set[int] = set()
        self.work = Steps(game.meter)

    def is_done(self, members: int) -> bool:
        return size(members) <= (self.win is None)

    def parts(self, members: int, query: int) -> list[int]:
        return [part for cell in self.cells[query] if not self.is_done(part := cell & members)]

    def strategy(self, lemmas: list[dict[str, Any]]) -> list[Step]:
        """A step for each set that the lemmas' queries leave, and for the last guess at each concept."""
        queries = {set_of(set(lemma["set"])): lemma["query"] for lemma in lemmas}
        if self.win is not None:
            queries |= {1 << row: labels.index(self.win) for row, labels in enumerate(self.game.matrix)}
        sets = [] if self.is_done(self.game.everyone) else [self.game.everyone]
        for members in sets:  # It grows.
            self.game.meter.check()
            sets += [part for part in self.parts(members, queries.get(members, 0)) if part != members]
        totals: dict[int, int] = {}
        for members in reversed(sets):
            after = sum(totals.get(part, 0) for part in self.parts(members, queries.get(members, 0)))
            totals[members] = self.weight(members) + after
        return [Step(members, total, 0, queries.get(members, 0)) for members, total in totals.items()]

    def _slacks(self) -> list[int]:
        """Those of the lines, for as long as each raises the bound for the whole class."""
        whole, slacks = sum(self.weights), [0]
        parts = [list(map(self.weight, cells)) for cells in self.cells]
        while True:
            self.game.meter.check()
            a, slack = len(slacks) - 1, slacks[-1]
            asking = max(a * (whole - sum(one)) + sum(min(slack, a * w) for w in one) for one in parts)
            following = max(asking, (a + 1) * max(self.weights) if self.win is None else 0)
            if following - slack >= whole:
                return slacks
            slacks.append(following)

    def at_least(self, members: int, proved: dict[int, int]) -> int:
        return proved.get(members) or self.by_weight(self.weight(members))

    def splits(self, members: int) -> set[tuple[int, ...]]:
        """The parts that each useful query leaves, the largest first."""
        self.game.meter.check()
        splits = {tuple(sorted(self.parts(members, x), key=size, reverse=True)) for x in range(self.game.m)}
        return splits - {(members,)}

    def prove(self, members: int, wanted: int) -> int:
        """Raise the set's bound to what is wanted, or else to its total."""
        if (known := self.at_least(members, self.proved)) >= wanted or members in self.exact:
            return known
        self.work.charge(self.checks, len(self.proved))
        weight, best = self.weight(members), wanted
        glances = {parts: [self.at_least(part, self.proved) for part in parts] for parts in self.splits(members)}
        for parts, bounds in sorted(glances.items(), key=lambda entry: sum(entry[1])):
            total = weight + sum(bounds)
            for part, bound in zip(parts, bounds):
                if total < best:
                    total += self.prove(part, bound + best - total) - bound
            best = min(best, total)
        if best < wanted:
            self.exact.add(members)
        self.proved[members] = best
        return best

    def foresee(self, lemmas: list[dict[str, Any]], symmetries: list[dict[str, Any]], least: int) -> None:
        """Refuse before a long search. It meets about each image of each lemma that says more than the plain bound."""
        if self.at_least(self.game.everyone, {}) >= least:
            return
        found = set()
        for lemma in lemmas:
            weight = self.weight(set_of(lemma["set"]))
            if int(lemma["bound"]) + (self.win is not None) * weight > self.by_weight(weight):
                found.add(tuple(sorted(lemma["set"])))
        pending, moves = list(found), [symmetry["concepts"].__getitem__ for symmetry in symmetries]
        while pending:
            self.game.meter.check()
            self.work.require_room(len(found) * self.checks, len(found))
            rows = pending.pop()
            images = {tuple(sorted(map(move, rows))) for move in moves} - found
            found |= images
            pending += images

    def adversary(self, least: int) -> list[Step]:
        """Only the bounds that the claim needs. The largest sets come first, so each is asked once for its most."""
        everyone = self.game.everyone
        if self.is_done(everyone) or self.at_least(everyone, {}) >= least:
            return []
        self.prove(everyone, least)
        wanted, pending = {everyone: least}, [(0, everyone)]
        while pending:
            _, members = heappop(pending)
            for parts in sorted(self.splits(members)):
                bounds = {part: self.at_least(part, wanted) for part in parts}
                missing = wanted[members] - self.weight(members) - sum(bounds.values())
                gains = {part: self.at_least(part, self.proved) - bound for part, bound in bounds.items()}
                for part in sorted(parts, key=lambda part: (part not in wanted, -gains[part])):
                    if (gain := min(gains[part], missing)) > 0:
                        if part not in wanted:
                            heappush(pending, (-size(part), part))
                        wanted[part], missing = bounds[part] + gain, missing - gain
        return [Step(members, bound, 0, 0) for members, bound in wanted.items()]
