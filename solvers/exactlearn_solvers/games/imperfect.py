"""The replies of `contrast`, from a teacher who may miss the closest column, or who always names the first allowed."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import at
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.contrast import _append, contrast_replies
from exactlearn_solvers.games.game import NO_CONTRAST
from exactlearn_solvers.runtime.jit import kernel


@kernel
def list_imperfect_replies(
    cells: Words, starts: Ints, symbols: Ints, columns: Ints, radii: Ints, orders: Ints, ranks: Ints,
    replies: Words, origins: Ints, ends: Ints, column_of: Ints, reach: Ints, from_contrast: bool, first_only: bool,
) -> None:  # fmt: skip
    """As `list_replies`. Where an item may answer x with the column z, it may also name any y where it differs from x
    with `ranks[x, y] <= reach[ranks[x, z]]`, or with `ranks[z, y]` so if `from_contrast`.

    With `first_only`, each item names only the first of the columns that it may. Cell a is in `column_of[a]`.
    """
    words, width = len(cells) // len(symbols), len(starts) - 1
    scratch, reply, named = np.empty(3 * words, np.uint64), np.empty(words, np.uint64), np.empty(words, np.uint64)
    perfect, sources = np.empty(0, np.uint64), np.empty(0, np.int64)
    allowed, is_allowed = np.zeros(width * words, np.uint64), np.zeros(width, np.bool_)  # Who may name each column.
    count = 0
    for query, x in enumerate(columns):
        while True:
            found = contrast_replies(
                cells, starts, symbols, words, x, orders[x], ranks[x], radii[query], perfect, sources, 0,
                scratch,
            )  # fmt: skip
            if 2 * found <= len(sources):
                break
            perfect, sources = np.empty(2 * found * words, np.uint64), np.empty(4 * found, np.int64)
        for source in range(found):
            own, other = sources[2 * source], sources[2 * source + 1]
            givers = perfect[source * words : (source + 1) * words]
            if other == NO_CONTRAST:
                count = _append(at(givers, 0), words, own, other, replies, origins, count)
            else:
                z = column_of[other]
                centre = z if from_contrast else x
                for place in range(-1, width):
                    y = z if place < 0 else orders[centre, place]
                    if place >= 0 and ranks[centre, y] > reach[ranks[x, z]]:
                        break
                    is_allowed[y] = True
                    for word in range(words):
                        allowed[y * words + word] |= givers[word]
            if source + 1 < found and sources[2 * source + 2] == own:
                continue
            for word in range(words):
                named[word] = 0
            for y in range(width):
                if not is_allowed[y]:
                    continue
                for cell in range(starts[y], starts[y + 1]):
                    if symbols[cell] != symbols[own]:
                        for word in range(words):
                            reply[word] = allowed[y * words + word] & cells[cell * words + word] & ~named[word]
                            if first_only:
                                named[word] |= reply[word]
                        count = _append(at(reply, 0), words, own, cell, replies, origins, count)
                is_allowed[y] = False
                for word in range(words):
                    allowed[y * words + word] = 0
        ends[query] = count
