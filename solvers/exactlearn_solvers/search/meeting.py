"""What a stack tells its team, and what it does with the answer."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import at
from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games.memo import UNKNOWN, recall
from exactlearn_solvers.games.teamwork import Seat, mark
from exactlearn_solvers.runtime.jit import inner, lean_kernel
from exactlearn_solvers.search.layout import OPEN, Record, SearchArrays
from exactlearn_solvers.search.machine import refute
from exactlearn_solvers.search.sets import has, list_items, sort
from exactlearn_solvers.symmetry.chains import follow

MOST_LOOKED = 2**20  # Items of a frame's replies that are looked up at one meeting.


def path_of(arrays: SearchArrays) -> list[int]:
    marks = np.empty(arrays.state["depth"][0] + 1, np.int64)
    _mark_frames(arrays, marks)
    return marks.tolist()


def take_seats(arrays: SearchArrays, seats: list[Seat]) -> None:
    """Seat each frame, and drop the work on any that the team has decided."""
    frames = arrays.frames[: len(seats)]
    frames["seat"], frames["company"] = [seat.number for seat in seats], [seat.among - 1 for seat in seats]
    _catch_up(arrays, np.empty(frames["size"][0], np.int64))


@lean_kernel
def _mark_frames(arrays: SearchArrays, marks: Ints) -> None:
    """A set that has an image in the table has the mark of that, so that its whole orbit is worked on as one."""
    images = at(arrays.spare_ints, 0)
    for level in range(len(marks)):
        frame = arrays.frames[level]
        items = at(arrays.ints, frame.items)
        if frame.path != NONE:
            follow(at(arrays.chain, 0), frame.path, items, frame.size, images)
            sort(images, frame.size)
        marks[level] = mark(items if frame.path == NONE else images, frame.size) + frame.budget


@inner
def _take_cores(arrays: SearchArrays, frame: Record, items: Ints) -> None:
    """Refute the moves with a reply that the table refutes. A core from the team may spare many a search."""
    refuted, names, looked = at(arrays.sets, frame.refuted), at(arrays.ints, frame.items), 0
    for move in arrays.moves[frame.first : frame.last]:
        for reply in range(move.count):
            if looked > MOST_LOOKED or has(refuted, move.query):
                break
            members = at(arrays.sets, move.start + reply * (frame.words + 1) + 1)
            size = list_items(members, members, frame.words, names, at(items, 0))
            looked += size + frame.words + 30
            _, lemma, core_size = recall(at(arrays.memo, 0), at(items, 0), size, frame.budget - 1, at(arrays.core, 0))
            if core_size and lemma >= NONE:
                refute(arrays, frame, move.query, core_size)


@lean_kernel
def _catch_up(arrays: SearchArrays, items: Ints) -> None:
    """Go back to the first frame whose set, or whose move, the table decides."""
    state, memo, core = arrays.state[0], at(arrays.memo, 0), at(arrays.core, 0)
    if arrays.frames[state.depth].bound != OPEN:  # Its core is waiting to be read.
        return
    for level in range(state.depth + 1):
        frame = arrays.frames[level]
        bound, lemma, core_size = recall(memo, at(arrays.ints, frame.items), frame.size, frame.budget, core)
        if bound != UNKNOWN and lemma >= NONE:
            frame.bound, frame.lemma = bound, lemma
            state.depth, state.core_size = level, core_size
            return
        if frame.company and level < state.depth and not frame.listing:
            _take_cores(arrays, frame, items)
            if has(at(arrays.sets, frame.refuted), arrays.moves[frame.move].query):
                state.depth, frame.solved, frame.worst, frame.failures = level, 0, 0, frame.failures + 1
                return
