"""The depth-first search itself, on an explicit stack so that it can pause at any step."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, Pointer, at, bit, lowest
from exactlearn_solvers.bits.sets import NONE
from exactlearn_solvers.games.lemmas import ADVERSARY, ASK, SIDE, UPPER, USED, note
from exactlearn_solvers.games.memo import UNKNOWN, remember
from exactlearn_solvers.games.teamwork import is_dealt
from exactlearn_solvers.runtime.jit import inner, large_kernel, lean_kernel
from exactlearn_solvers.search.bounds import by_counting, by_packing, reach, tighten_branching
from exactlearn_solvers.search.endgame import one_query, spread, two_queries
from exactlearn_solvers.search.images import recall_image, recall_usable, remember_image
from exactlearn_solvers.search.layout import (
    DECIDED,
    EXACT,
    NEEDS_ROOM,
    OPEN,
    PAUSED,
    PAYOFFS,
    READY,
    SHIFTING,
    SYMMETRIC_IMAGE,
    Record,
    SearchArrays,
)
from exactlearn_solvers.search.packings import by_growing, from_shelf
from exactlearn_solvers.search.sets import clear, fill, first_unfinished, has, list_items
from exactlearn_solvers.search.stock import BOUND, ITEMS, LEMMA, SIZE, STACK, hand_down, put_in_stock
from exactlearn_solvers.search.unlisted import list_move
from exactlearn_solvers.search.views import build_view, prune

NEW, BUILT = -2, -1  # What a frame's `failures` holds before its view is built, and before its first move is tried.


@inner
def enter(frame: Record, size: int, items: int, first: int, sets_top: int, serial: int) -> None:
    """Start a frame on a set. Its fields are indexed by name, so that Python can run this too."""
    frame["size"], frame["items"] = size, items
    frame["first"], frame["sets_top"] = first, sets_top
    frame["serial"], frame["words"], frame["listing"] = serial, 0, 1
    frame["failures"], frame["symmetry"], frame["bound"] = NEW, NONE, OPEN
    frame["path"], frame["seen"] = NONE, 0


@lean_kernel
def start_root(states: np.ndarray, frames: np.ndarray, size: int, budget: int, width: int) -> bool:
    """Set the root a budget, with so many new items or with `NONE`. Return whether it keeps its view."""
    state, root = states[0], frames[0]
    keeps_view = size == NONE and root.words > 0
    if keeps_view:
        root.failures = BUILT
    else:
        state.serial += 1
        enter(root, root.size if size == NONE else size, 0, 0, 0, state.serial)
    state.depth, state.width = 0, width
    root.budget, root.bound, root.start = budget, OPEN, state.work
    return bool(keeps_view)


@inner
def _settle(arrays: SearchArrays, frame: Record, bound: int, lemma: int, core_size: int) -> None:
    frame.bound, frame.lemma, arrays.state[0].core_size = bound, lemma, core_size


@inner
def _try_packing(arrays: SearchArrays, frame: Record, item: int) -> None:
    """Try a packing around an item, if the frame has it, as long as packings have been worth their cost."""
    state, payoff = arrays.state[0], arrays.payoffs[min(frame.budget, PAYOFFS - 1)]
    payoff.packings += 1
    is_resting = payoff.packing_gain < 0 and payoff.packings & 15 != 0
    if state.kind != EXACT or frame.listing or (state.depth > 0 and is_resting):
        return
    centre = NONE
    for i in range(frame.size):
        if arrays.ints[frame.items + i] == item:
            centre = i
    bound, lemma, core_size = by_packing(arrays, frame, centre)
    payoff.packing_gain = min(max(payoff.packing_gain + (30 if core_size else -1), -4), 100)
    if core_size:
        _settle(arrays, frame, bound, lemma, core_size)


@inner
def _try_growing(arrays: SearchArrays, frame: Record, core_size: int) -> None:
    """Try to grow the core of a reply, which is a packing one item short, as long as that has been worth its cost."""
    state, payoff = arrays.state[0], arrays.payoffs[min(frame.budget, PAYOFFS - 1)]
    start, saved = state.work, payoff.frame_work // max(payoff.frames, 1)
    payoff.growth_gain += saved // 16
    if payoff.growth_gain < 0:
        return
    bound, lemma, core_size = by_growing(arrays, frame, core_size, 0)
    payoff.growth_gain = min(payoff.growth_gain + start - state.work + (16 * saved if core_size else 0), 100 * saved)
    if core_size:
        _settle(arrays, frame, bound, lemma, core_size)


@inner
def _begin(arrays: SearchArrays, frame: Record) -> None:
    """Start on a frame's moves, unless a bound settles it."""
    state = arrays.state[0]
    frame.move, frame.solved, frame.worst, frame.failures, frame.child_count = frame.first, 0, 0, 0, 0
    frame.is_counted, frame.is_guessed = 0, 0
    frame.seat, frame.company, frame.passed, frame.is_returning = 0, 0, frame.first, 0
    clear(at(arrays.sets, frame.refuted), state.query_words + 1 + state.words)
    if state.kind != SHIFTING:
        if not frame.listing:
            tighten_branching(arrays, frame)
        if reach(state.capacity, frame.branching, frame.loss, frame.budget, frame.size) < frame.size:
            bound, lemma, core_size = by_counting(arrays, frame, at(arrays.ints, frame.items), frame.size)
            _settle(arrays, frame, bound, lemma, core_size)


@inner
def _decide_reply(arrays: SearchArrays, frame: Record, members: Pointer, size: int) -> tuple[int, int, int]:
    """Decide a reply of the frame without a frame of its own, if possible. Its items are left at the stack's top."""
    state, budget = arrays.state[0], frame.budget - 1
    items, core = at(arrays.ints, frame.ints_top), at(arrays.core, 0)
    if size >= SYMMETRIC_IMAGE:
        return 0, NONE, 0
    if size - 1 <= budget:
        return size - 1, NONE, 0
    list_items(members, members, frame.words, at(arrays.ints, frame.items), items)
    state.work += 30 + 2 * size
    if state.kind != EXACT and state.kind != SHIFTING:
        names, places = at(arrays.ints, frame.items), at(arrays.spare_ints, 0)
        if not first_unfinished(
            arrays, members, members, members, frame.words, names, places, at(arrays.spare_sets, 0)
        ):
            return 0, NONE, 0
    if budget == 0:
        size = 2 if state.kind == EXACT else size
        for i in range(size):
            core[i] = items[i]
        return 1, NONE, size
    if budget == 1 and state.kind != SHIFTING:
        clear(at(arrays.spare_sets, 0), frame.words)
        return one_query(arrays, frame, members, at(arrays.spare_sets, 0), at(arrays.spare_sets, frame.words))
    state.work += 60 + 2 * size
    bound, lemma, core_size = recall_usable(arrays, items, size, budget)
    if bound == UNKNOWN and budget == 2 and state.kind != SHIFTING:
        bound, lemma, core_size = two_queries(arrays, frame, members, items, size)
        remember(at(arrays.memo, 0), items, size, bound, lemma, core, core_size)
        put_in_stock(arrays, bound, lemma, core_size)
    if bound == UNKNOWN and len(arrays.shelf):
        bound, lemma, core_size = from_shelf(arrays, items, size, budget)
    state.path = NONE
    if bound == UNKNOWN and len(arrays.chain):
        bound, lemma, core_size = recall_image(arrays, items, size, budget)
    return bound, lemma, core_size


@inner
def _take_core(arrays: SearchArrays, frame: Record, size: int) -> None:
    for i in range(size):
        arrays.sets[frame.core + (arrays.core[i] >> 6)] |= bit(arrays.core[i])


@inner
def _rest_on(arrays: SearchArrays, frame: Record, bound: int, lemma: int) -> None:
    """Note the lemma of a subset among those that the frame's answer rests on."""
    is_logged_side = (bound < frame.budget) == (arrays.log[SIDE] == UPPER)
    if lemma < NONE:
        frame.is_guessed = 1
    elif lemma != NONE and is_logged_side:
        arrays.ints[frame.children + frame.child_count] = lemma
        frame.child_count += 1


@inner
def _use_stock(arrays: SearchArrays, frame: Record) -> None:
    """Refute queries by the frame's cores that are hard enough. The others are kept for the frames below."""
    hand_down(arrays, frame, arrays.frames[arrays.state[0].depth - 1])
    places, kept = at(arrays.stock, STACK), frame.handed
    for index in range(frame.handed, frame.handed_top):
        record = at(arrays.stock, places[index])
        if record[BOUND] < frame.budget:
            places[kept] = places[index]
            kept += 1
            continue
        for i in range(record[SIZE]):
            arrays.core[i] = record[ITEMS + i]
        if spread(arrays, max(frame.budget, 3), record[SIZE], at(arrays.sets, frame.refuted), at(arrays.spare_sets, 0)):
            _take_core(arrays, frame, record[SIZE])
            _rest_on(arrays, frame, record[BOUND], record[LEMMA])
    frame.handed_top = kept


@inner
def refute(arrays: SearchArrays, frame: Record, query: int, core_size: int) -> None:
    """Refute a query by the core of one of its replies, and with it all that have a reply around that core."""
    refuted = at(arrays.sets, frame.refuted)
    refuted[query >> 6] |= bit(query)
    _take_core(arrays, frame, core_size)
    if arrays.state[0].kind != SHIFTING:
        spread(arrays, max(frame.budget, 3), core_size, refuted, at(arrays.spare_sets, 0))


@inner
def _absorb(arrays: SearchArrays, frame: Record, bound: int, lemma: int, core_size: int) -> None:
    """Take in the answer for the reply being tried."""
    state = arrays.state[0]
    if bound > frame.budget and state.kind != SHIFTING:  # A subset is out of reach even with the whole budget.
        _settle(arrays, frame, bound, lemma, core_size)
        return
    _rest_on(arrays, frame, bound, lemma)
    if bound < frame.budget:
        frame.from_end += frame.reply != frame.solved - frame.from_end
        frame.solved += 1
        frame.worst = max(frame.worst, bound)
        return
    refute(arrays, frame, arrays.moves[frame.move].query, core_size)
    frame.solved = 0
    frame.worst = 0
    frame.failures += 1
    if arrays.log[SIDE] == UPPER:
        frame.child_count = 0


@inner
def _close_orbits(arrays: SearchArrays, frame: Record) -> None:
    """Refute every query in the orbit of a refuted one."""
    state, refuted, orbits = arrays.state[0], at(arrays.sets, frame.refuted), at(arrays.ints, frame.orbits)
    for word in range(state.query_words):
        rest = refuted[word]
        while rest:
            leader = orbits[64 * word + lowest(rest)]
            refuted[leader >> 6] |= bit(leader)
            rest &= rest - ONE
    for query in range(state.queries):
        if has(refuted, orbits[query]):
            refuted[query >> 6] |= bit(query)
    state.work += 3 * state.queries


@inner
def _orbit(arrays: SearchArrays, frame: Record, move: int) -> int:
    query = arrays.moves[move].query
    return query if frame.symmetry == NONE else arrays.ints[frame.orbits + query]


@inner
def _next_move(arrays: SearchArrays, frame: Record) -> None:
    """Go on to a move that is not refuted, or else to `last`."""
    state, refuted = arrays.state[0], at(arrays.sets, frame.refuted)
    while frame.move < frame.last and not frame.is_returning:
        move = arrays.moves[frame.move]
        if not has(refuted, move.query):
            most = reach(state.capacity, frame.branching, frame.loss, frame.budget - 1, frame.size)
            if state.kind != SHIFTING and move.largest > most:  # So is that of every later move.
                frame.is_counted = 1
                break
            # The best move is everyone's, since no other is needed if it works.
            if not frame.company or not frame.failures:
                return
            # With a table up to symmetry, moves whose replies may be images of each other go into one hand.
            card = move.largest if len(arrays.chain) else _orbit(arrays, frame, frame.move)
            if is_dealt(card, frame.seat, frame.company + 1):
                return
            frame.passed = frame.move + 1
        frame.move += 1
    while frame.passed > frame.first and has(refuted, arrays.moves[frame.passed - 1].query):
        frame.passed -= 1
    frame.move, frame.is_returning = frame.passed - 1 if frame.passed > frame.first else frame.last, 1
    if frame.move < frame.last and frame.symmetry != NONE:
        # The others have tried the first move of its orbit.
        frame.move = frame.first
        while _orbit(arrays, frame, frame.move) != _orbit(arrays, frame, frame.passed - 1):
            frame.move += 1


@inner
def _next_reply(arrays: SearchArrays, frame: Record) -> int:
    """Return where the next reply to try is, or settle the frame if none is left."""
    state, log, details = arrays.state[0], at(arrays.log, 0), at(arrays.spare_ints, 0)
    items, children, core = at(arrays.ints, frame.items), at(arrays.ints, frame.children), at(arrays.core, 0)
    if frame.solved == 0:
        frame.from_end = 0
        if frame.symmetry != NONE:
            _close_orbits(arrays, frame)
        _next_move(arrays, frame)
        if frame.move < frame.last and frame.failures >= state.width:
            frame.move, frame.is_guessed = frame.last, 1
    if frame.move == frame.last:
        size = 0
        details[0] = frame.symmetry
        is_whole = frame.symmetry != NONE or frame.is_counted or frame.is_guessed or state.kind == SHIFTING
        for i in range(frame.size):
            if is_whole or has(at(arrays.sets, frame.core), items[i]):
                core[size] = items[i]
                size += 1
        lemma = note(log, ADVERSARY, frame.budget + 1, core, size, children, frame.child_count, details, 1)
        _settle(arrays, frame, frame.budget + 1, NONE - state.width if frame.is_guessed else lemma, size)
        return NONE
    move = arrays.moves[frame.move]
    if frame.listing and frame.listed != frame.move:
        frame.listed = frame.move
        fill(at(arrays.spare_sets, 0), frame.size)
        list_move(arrays, frame, move, at(arrays.spare_sets, 0), 0)
    prune(arrays, frame, move)
    if frame.solved < move.count:
        # Where a team is on one move, and that has begun to work, every other member starts from its last reply.
        is_backwards = frame.seat & 1 and frame.solved and (frame.is_returning or not frame.failures)
        frame.reply = move.count - 1 - frame.from_end if is_backwards else frame.solved - frame.from_end
        return move.start + frame.reply * (frame.words + 1)
    details[0], details[1] = move.query, move.symmetry
    lemma = note(log, ASK, frame.worst + 1, items, frame.size, children, frame.child_count, details, 2)
    _settle(arrays, frame, frame.worst + 1, lemma, 0)
    return NONE


@inner
def _expand(arrays: SearchArrays, frame: Record) -> int:
    """Take a frame's room from the stacks and build its view. Return as `build_view` does."""
    state, base = arrays.state[0], frame.sets_top
    frame.children = frame.items + frame.size
    frame.orbits = frame.children + max(state.queries, state.widest)
    frame.ints_top = frame.orbits + state.queries
    frame.refuted, frame.core = base, base + state.query_words + 1
    frame.sets_top = frame.core + state.words
    fits = (
        frame.ints_top + frame.orbits - frame.items <= len(arrays.ints)
        and frame.sets_top <= len(arrays.sets)
        and state.depth + 1 < len(arrays.frames)
    )
    status = build_view(arrays, frame, arrays.frames[max(state.depth - 1, 0)]) if fits else NEEDS_ROOM
    if status != READY:
        frame.sets_top, frame.words = base, 0
    return status


@inner
def search_until(arrays: SearchArrays, until: int) -> int:
    """Search until the root is decided, the work reaches `until`, or an array must grow."""
    state = arrays.state[0]
    while state.work < until:
        frame = arrays.frames[state.depth]
        if arrays.log[SIDE] and arrays.log[USED] + state.log_room > len(arrays.log):
            return NEEDS_ROOM
        if frame.bound != OPEN:
            bound, lemma, core_size = frame.bound, frame.lemma, state.core_size
            remember(
                at(arrays.memo, 0),
                at(arrays.ints, frame.items),
                frame.size,
                bound,
                lemma,
                at(arrays.core, 0),
                core_size,
            )
            put_in_stock(arrays, bound, lemma, core_size)
            if frame.path != NONE:
                remember_image(arrays, frame)
            payoff = arrays.payoffs[min(frame.budget, PAYOFFS - 1)]
            payoff.frames += 1
            payoff.frame_work += state.work - frame.start
            if state.depth == 0:
                return DECIDED
            state.depth -= 1
            frame = arrays.frames[state.depth]
        elif frame.failures < 0:
            status = _expand(arrays, frame) if frame.failures == NEW else READY
            if status != READY:
                return status
            _begin(arrays, frame)
            if len(arrays.stock) and state.depth and frame.bound == OPEN:
                _use_stock(arrays, frame)
            continue
        else:
            place = _next_reply(arrays, frame)
            if place == NONE:
                continue
            size = np.int64(arrays.sets[place])
            bound, lemma, core_size = _decide_reply(arrays, frame, at(arrays.sets, place + 1), size)
            if bound == UNKNOWN:
                state.depth += 1
                state.serial += 1
                child = arrays.frames[state.depth]
                enter(child, size, frame.ints_top, frame.last, frame.sets_top, state.serial)
                child.budget, child.mask, child.start = frame.budget - 1, place + 1, state.work
                child.path = state.path
                continue
        _absorb(arrays, frame, bound, lemma, core_size)
        if bound == frame.budget and frame.failures == 1 and frame.bound == OPEN:
            if len(arrays.shelf) and core_size == bound + 1 and not frame.listing:
                _try_growing(arrays, frame, core_size)
            if frame.bound == OPEN:
                _try_packing(arrays, frame, state.centre)
    return PAUSED


@large_kernel
def advance(arrays: SearchArrays, until: int) -> int:
    return search_until(arrays, until)
