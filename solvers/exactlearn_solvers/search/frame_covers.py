"""Packings and covers of one slow frame, tried a little at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, at, lowest
from exactlearn_solvers.bits.sets import NONE, Ints, Words, unpack
from exactlearn_solvers.games import lemmas
from exactlearn_solvers.runtime.jit import kernel, lean_kernel
from exactlearn_solvers.search.bounds import by_packing, choose_replies, reach
from exactlearn_solvers.search.cover import MAX_ITEMS, RUNNING, UNCOVERABLE, Cover, greedy_leftovers, hardest
from exactlearn_solvers.search.layout import EXACT, OPEN, SYMMETRIC_IMAGE, SearchArrays, items_of
from exactlearn_solvers.search.packings import by_growing
from exactlearn_solvers.search.views import prune

MAX_CUT_CELLS = 2**26


class FrameCovers:
    """Replies are fixed around a *centre*, an item that gives them all, or around `NONE` by taking the largest.

    Each centre gets a packing. Those with the best packings then get covers.
    """

    def __init__(self, level: int, number: Callable[[SearchArrays, Any], int]) -> None:
        """`number` gives a cover the number by which a lemma refers to it."""
        self.level, self.number = level, number
        self.centres: Ints | None = None  # Those that have had no packing,
        self.packed: list[tuple[int, int]] = []  # and (packing size, centre) for those that have had no cover.
        self.items, self.cuts = np.empty(0, np.int64), np.empty((0, 0), np.uint64)  # Around the present centre,
        self.aims: list[tuple[int, int]] = []  # with the (cuts, items to keep) that are still to be tried.
        self.cover: Cover | None = None

    def restart(self) -> None:
        """The frame has a new budget, which changes its covers and not its packings."""
        self.cover, self.aims = None, []
        if self.centres is not None:
            self.packed.append((0, NONE))

    def spend(self, arrays: SearchArrays, allowance: int) -> int:
        """Work for about `allowance`, settle the frame if a bound is enough, and return the work done."""
        frame = arrays.frames[self.level]
        view = frame["sets_top"] - frame["core"]  # An allowance must pay for one look at the view.
        if frame["budget"] < 3 or arrays.moves[frame["first"]]["count"] == 0 or allowance < view:
            return 0
        cells = int((frame["last"] - frame["first"]) * frame["size"])
        is_exact, used = arrays.state["kind"][0] == EXACT, 0
        if len(arrays.shelf):
            used = _walk(arrays, self.level, allowance // (4 if is_exact else 1)) + 10_000
        if not is_exact or frame["bound"] != OPEN:
            return used
        used += self._pack(arrays, allowance // 2)
        while frame["bound"] == OPEN and used < allowance and (self.cover or self.aims or self.packed):
            cover = self.cover
            if cover is not None:
                start = cover.work
                # A cover that outlasts its start is likely to succeed, and at the root that ends the search.
                status = cover.advance(max(allowance - used, allowance // 2) * (1 if self.level else 4))
                used += cover.work - start + 10_000
                if status == UNCOVERABLE:
                    self._settle(arrays, cover)
                if status != RUNNING:
                    self.cover = None
            elif self.aims:
                cuts, keep = self.aims.pop()
                self.cover = Cover(self.cuts, len(self.items), cuts, keep, arrays.log[lemmas.SIDE] == lemmas.LOWER)
            elif cells <= MAX_CUT_CELLS:
                self._aim(arrays, self.packed.pop()[1])
                used += 60_000 + 2 * cells + len(self.cuts) ** 2
            else:
                break
        return used

    def _pack(self, arrays: SearchArrays, allowance: int) -> int:
        before = int(arrays.state["work"][0])
        if self.centres is None:
            # Items of equal weight are often alike, so one of each weight goes first.
            weights = _weights(arrays, self.level)
            order = np.argsort(-weights, kind="stable")
            repeats = np.concatenate([[False], np.diff(weights[order]) == 0])
            self.centres = np.concatenate([[NONE], order[~repeats], order[repeats]])
        sizes = np.empty(len(self.centres), np.int64)
        count = _pack_around(arrays, self.level, self.centres, sizes, before + allowance)
        self.packed += zip(sizes[:count].tolist(), self.centres[:count].tolist())
        self.packed.sort(key=lambda entry: (entry[1] == NONE, entry[0]))
        self.centres = self.centres[count:]
        used, arrays.state["work"] = int(arrays.state["work"][0]) - before + 50_000, before
        return used

    def _aim(self, arrays: SearchArrays, centre: int) -> None:
        """Fix the replies around a centre, and aim wherever greedy cuts fall short."""
        frame = arrays.frames[self.level]
        budget, branching, loss = int(frame["budget"]), int(frame["branching"]), int(frame["loss"])
        self.items, self.cuts = hardest(_chosen(arrays, self.level, centre), int(frame["size"]))
        leftovers = greedy_leftovers(self.cuts, len(self.items), budget).tolist()
        keeps = [reach.py_func(1, branching, loss, budget - cuts, MAX_ITEMS) for cuts in range(1, budget + 1)]
        aims = [(cuts, keep) for cuts, keep in enumerate(keeps, 1) if leftovers[cuts - 1] > keep > 1]
        # Fewer cuts make a smaller search, though branching on pairs makes the search for a full cover small too.
        if leftovers[-1] > 1:
            aims.insert(2, (budget, 1))
        self.aims = aims[::-1]

    def _settle(self, arrays: SearchArrays, cover: Cover) -> None:
        frame = arrays.frames[self.level]
        core, lemma, bound = items_of(arrays, self.level)[self.items], NONE, int(frame["budget"]) + 1
        if arrays.log[lemmas.SIDE] == lemmas.LOWER:
            cuts = [core[cut].tolist() for cut in unpack(cover.cuts, len(core))]
            number = self.number(arrays, (cuts, cover.pairs(core), bound - 1 - cover.budget, cover.keep))
            lemma = lemmas.append(arrays.log, lemmas.Lemma(lemmas.COVER, bound, core.tolist(), [], [number]))
        arrays.core[: len(core)] = core
        arrays.state["depth"], arrays.state["core_size"] = self.level, len(core)
        frame["bound"], frame["lemma"] = bound, lemma


@kernel
def _weights(arrays: SearchArrays, level: int) -> Ints:
    """For each of a frame's items, the total size of the largest replies that it can give."""
    frame = arrays.frames[level]
    weights, done = np.zeros(frame.size, np.int64), np.empty(frame.words, np.uint64)
    for index in range(frame.first, frame.last):
        move = arrays.moves[index]
        prune(arrays, frame, move)
        for word in range(frame.words):
            done[word] = 0
        for reply in range(move.count):
            source = at(arrays.sets, move.start + reply * (frame.words + 1))
            for word in range(frame.words):
                rest = source[word + 1] & ~done[word]
                done[word] |= rest
                while rest:
                    weights[64 * word + lowest(rest)] += np.int64(source[0]) & (SYMMETRIC_IMAGE - 1)
                    rest &= rest - ONE
        arrays.state[0].work += 2 * frame.size
    return weights


@lean_kernel
def _pack_around(arrays: SearchArrays, level: int, centres: Ints, sizes: Ints, until: int) -> int:
    """Try packings around the centres until one settles the frame or the work runs out. Return how many."""
    state, frame, count = arrays.state[0], arrays.frames[level], 0
    while count < len(centres) and (count == 0 or state.work < until):
        sizes[count], lemma, core_size = by_packing(arrays, frame, centres[count])
        count += 1
        if core_size:
            state.depth, state.core_size, frame.bound, frame.lemma = level, core_size, sizes[count - 1], lemma
            break
    return count


@lean_kernel
def _walk(arrays: SearchArrays, level: int, allowance: int) -> int:
    """Walk among the frame's packings, and settle it if one is large enough. Return the work, which is not counted."""
    state, frame = arrays.state[0], arrays.frames[level]
    start = state.work
    bound, lemma, core_size = by_growing(arrays, frame, 0, start + allowance)
    if core_size:
        state.depth, state.core_size, frame.bound, frame.lemma = level, core_size, bound, lemma
    used, state.work = state.work - start, start
    return used


@kernel
def _chosen(arrays: SearchArrays, level: int, centre: int) -> Words:
    frame = arrays.frames[level]
    replies = np.empty((frame.last - frame.first, frame.words), np.uint64)
    choose_replies(arrays, frame, centre, at(arrays.spare_ints, 0))
    for index in range(len(replies)):
        for word in range(frame.words):
            replies[index, word] = arrays.sets[arrays.spare_ints[index] + word]
    return replies
