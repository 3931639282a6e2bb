"""The table up to symmetry. A set is also looked up and stored under the image that `symmetry.chains` gives it."""

from exactlearn_solvers.bits.intrinsics import Pointer, at
from exactlearn_solvers.bits.sets import NONE
from exactlearn_solvers.games.lemmas import HARD_IMAGE, SOLVED_IMAGE, note
from exactlearn_solvers.games.memo import UNKNOWN, recall, remember
from exactlearn_solvers.runtime.jit import inlined, inner
from exactlearn_solvers.search.layout import PAYOFFS, Record, SearchArrays
from exactlearn_solvers.search.sets import sort
from exactlearn_solvers.symmetry.chains import SCRATCH, STEPS, follow, heaviest_path

OPTIMISM = 16  # So many imagined finds start each budget's count, and one look in so many is counted as a find.


@inlined
def recall_usable(arrays: SearchArrays, items: Pointer, size: int, budget: int) -> tuple[int, int, int]:
    """As `recall`, but blind to the guesses of a narrower search."""
    bound, lemma, core_size = recall(at(arrays.memo, 0), items, size, budget, at(arrays.core, 0))
    if lemma < NONE and NONE - lemma < arrays.state[0].width:
        return UNKNOWN, NONE, 0
    return bound, lemma, core_size


@inner
def _note_image(
    arrays: SearchArrays, lemma: int, bound: int, is_hard: bool, items: Pointer, size: int, path: int, backwards: int
) -> int:
    """Log that a path, taken forwards or backwards, maps the set of a lemma onto these items."""
    if lemma <= NONE:
        return lemma
    details = at(arrays.spare_ints, 0)
    details[0], details[1], details[2], details[3] = lemma, path, backwards, NONE
    rule = HARD_IMAGE if is_hard else SOLVED_IMAGE
    return note(at(arrays.log, 0), rule, bound, items, size, details, 1, at(details, 1), 3)


@inner
def recall_image(arrays: SearchArrays, items: Pointer, size: int, budget: int) -> tuple[int, int, int]:
    """As `recall`, if a find is likely to repay the look. It leaves the path in the state."""
    state, chain, payoff = arrays.state[0], at(arrays.chain, 0), arrays.payoffs[min(budget, PAYOFFS - 1)]
    chance = (payoff.finds + payoff.looks / OPTIMISM + OPTIMISM) / (payoff.looks + OPTIMISM)
    if chance * payoff.frame_work < 2.0 * chain[STEPS] * size * payoff.frames:
        return UNKNOWN, NONE, 0
    state.path, work = heaviest_path(chain, items, size)
    state.work += work + 20 * size
    images, sources, core = at(chain, SCRATCH), at(chain, SCRATCH + size), at(arrays.core, 0)
    follow(chain, state.path, items, size, images)
    for i in range(size):
        sources[images[i]] = items[i]
    sort(images, size)
    bound, lemma, core_size = recall_usable(arrays, images, size, budget)
    payoff.looks += 1
    if bound == UNKNOWN:
        return bound, NONE, 0
    payoff.finds += 1
    for i in range(core_size):
        core[i] = sources[core[i]]
    shown, count = (core, core_size) if core_size else (items, size)
    return bound, _note_image(arrays, lemma, bound, core_size > 0, shown, count, state.path, 1), core_size


@inner
def remember_image(arrays: SearchArrays, frame: Record) -> None:
    """Store the answer of a settled frame under the image that was looked up for it."""
    chain, core_size = at(arrays.chain, 0), arrays.state[0].core_size
    images, core = at(chain, SCRATCH), at(chain, SCRATCH + frame.size)
    follow(chain, frame.path, at(arrays.ints, frame.items), frame.size, images)
    follow(chain, frame.path, at(arrays.core, 0), core_size, core)
    sort(images, frame.size)
    shown, count = (core, core_size) if core_size else (images, frame.size)
    lemma = _note_image(arrays, frame.lemma, frame.bound, core_size > 0, shown, count, frame.path, 0)
    remember(at(arrays.memo, 0), images, frame.size, frame.bound, lemma, core, core_size)
    arrays.state[0].work += 60 + 20 * frame.size
