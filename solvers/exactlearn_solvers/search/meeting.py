"""What a stack tells its team, and what it does with the answer."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import at
from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games.memo import UNKNOWN, recall
from exactlearn_solvers.games.teamwork import Seat, mark
from exactlearn_solvers.runtime.jit import lean_kernel
from exactlearn_solvers.search.layout import OPEN, SearchArrays


def path_of(arrays: SearchArrays) -> list[int]:
    marks = np.empty(arrays.state["depth"][0] + 1, np.int64)
    _mark_frames(arrays.frames, arrays.ints, marks)
    return marks.tolist()


def take_seats(arrays: SearchArrays, seats: list[Seat]) -> None:
    """Seat each frame, and drop the work on any that the team has decided."""
    frames = arrays.frames[: len(seats)]
    frames["seat"], frames["company"] = [seat.number for seat in seats], [seat.among - 1 for seat in seats]
    _settle_known(arrays.state, frames, arrays.ints, arrays.memo, arrays.core)


@lean_kernel
def _mark_frames(frames: np.ndarray, ints: Ints, marks: Ints) -> None:
    for level in range(len(marks)):
        marks[level] = mark(at(ints, frames[level].items), frames[level].size) + frames[level].budget


@lean_kernel
def _settle_known(state: np.ndarray, frames: np.ndarray, ints: Ints, memo: Ints, core: Ints) -> None:
    if frames[len(frames) - 1].bound != OPEN:  # Its core is waiting to be read.
        return
    for level in range(len(frames)):
        frame = frames[level]
        bound, lemma, core_size = recall(at(memo, 0), at(ints, frame.items), frame.size, frame.budget, at(core, 0))
        if bound != UNKNOWN and lemma >= NONE:
            frame.bound, frame.lemma = bound, lemma
            state[0].depth, state[0].core_size = level, core_size
            return
