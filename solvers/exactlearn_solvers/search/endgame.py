"""The last two queries, decided inside the parent's view without building another."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ONE, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.games.lemmas import ADVERSARY, ASK, LOWER, NONE, SIDE, UPPER, USED, note
from exactlearn_solvers.runtime.jit import inner
from exactlearn_solvers.search.layout import EXACT, TALLIES, Record, Space
from exactlearn_solvers.search.sets import add_blind_queries, clear, first_unfinished, has, list_items


@inner
def spread(space: Space, budget: int, core_size: int, refuted: Pointer, common: Pointer) -> None:
    """Refute every query with a reply that holds the whole core, as long as that has been worth its cost."""
    state, tally = space.state[0], space.tallies[min(budget, TALLIES - 1)]
    cost = 20 + state.reply_words * (16 + core_size) // 8
    tally.spreads += 1
    if budget <= 2 and tally.spread_gain < 0 and tally.spreads & 31:
        return
    gain = 0
    for word in range(state.query_words):
        gain -= popcount(refuted[word])
    add_blind_queries(
        at(space.holders, 0), at(space.ends, 0), state.reply_words, at(space.core, 0), core_size, refuted, common
    )
    for word in range(state.query_words):
        gain += popcount(refuted[word])
    state.work += cost
    tally.spread_gain = min(max(tally.spread_gain + 60 * gain - cost, -20 * cost), 200 * cost)


@inner
def _in_turn(move: Record, turn: int) -> int:
    """The reply to try at some turn: the killer, then the others in order, which is largest first once pruned."""
    return move.killer if turn == 0 else turn - (turn <= move.killer)


@inner
def _by_pairs(space: Space, frame: Record, members: Pointer, hard: Pointer, spare: Pointer) -> tuple[int, int]:
    """Find a query that separates all pairs of a set. Return it or `NONE`, and how many items it left in `core`.

    The members in `hard` go first, and the others join them as they are needed, so that cores overlap.
    """
    state, core, names = space.state[0], at(space.core, 0), at(space.ints, frame.items)
    words, count = state.query_words, 0
    blind, pair = spare, at(space.spare_ints, 0)
    clear(blind, words)
    if state.queries & 63:
        blind[words - 1] = ~(bit(state.queries) - ONE)
    for turn in range(2 * frame.words):
        word = turn if turn < frame.words else turn - frame.words
        rest = members[word] & (hard[word] if turn < frame.words else ~hard[word])
        while rest:
            core[count], pair[2 + count] = names[64 * word + lowest(rest)], 64 * word + lowest(rest)
            rest &= rest - ONE
            for earlier in range(count):
                low, high = min(core[earlier], core[count]), max(core[earlier], core[count])
                number = (high * (high - 1) >> 1) + low
                entry = at(space.pairs, (number & state.pair_mask) * (words + 2))
                if entry[0] != np.uint64(number + state.epoch):
                    clear(entry, words + 2)
                    entry[0], pair[0], pair[1] = number + state.epoch, low, high
                    holders, ends = at(space.holders, 0), at(space.ends, 0)
                    add_blind_queries(holders, ends, state.reply_words, pair, 2, at(entry, 1), at(spare, words))
                    state.work, state.pair_misses = state.work + 30 + 2 * state.reply_words, state.pair_misses + 1
                for part in range(words):
                    blind[part] |= entry[part + 1]
            state.work += 6 + count * (3 + (words >> 1))
            count, full = count + 1, FULL
            for part in range(words):
                full &= blind[part]
            if full == FULL:
                for i in range(count):
                    hard[pair[2 + i] >> 6] |= bit(pair[2 + i])
                return NONE, count
    part = 0
    while blind[part] == FULL:
        part += 1
    return 64 * part + lowest(~blind[part]), count


@inner
def _by_scan(space: Space, frame: Record, members: Pointer, hard: Pointer, spare: Pointer) -> tuple[int, int]:
    """The same where sets of several items can be finished. The core is the union of one unfinished set per query."""
    state, core, names, words = space.state[0], at(space.core, 0), at(space.ints, frame.items), frame.words
    places, used = at(space.spare_ints, 0), spare
    clear(used, words)
    for index in range(frame.first, frame.last):
        move, size = space.moves[index], 0
        for turn in range(move.count):
            reply = _in_turn(move, turn)
            source = at(space.sets, move.start + reply * (words + 1) + 1)
            size = first_unfinished(space, source, members, used, words, names, places, at(spare, words))
            if size:
                break
        if size == 0:
            return move.query, list_items(members, members, words, names, core)
        for i in range(size):
            used[places[i] >> 6] |= bit(places[i])
        state.work += size
    for word in range(words):
        hard[word] |= used[word]
    return NONE, list_items(used, used, words, names, core)


@inner
def one_query(space: Space, frame: Record, members: Pointer, hard: Pointer, spare: Pointer) -> tuple[int, int, int]:
    """Decide a set of the frame's items with one query left. Return (bound, lemma, size of the core)."""
    if space.state[0].kind == EXACT:
        query, size = _by_pairs(space, frame, members, hard, spare)
    else:
        query, size = _by_scan(space, frame, members, hard, spare)
    lemma, core, details = NONE, at(space.core, 0), at(space.spare_ints, 0)
    if space.log[SIDE]:
        details[0], details[1] = query, NONE
        rule, bound = (ADVERSARY, 2) if query == NONE else (ASK, 1)
        lemma = note(at(space.log, 0), rule, bound, core, size, core, 0, details, 3 - bound)
    return (2, lemma, size) if query == NONE else (1, lemma, 0)


@inner
def _has_large_reply(space: Space, frame: Record, move: Record, members: Pointer) -> bool:
    """Whether some reply keeps more members than one query can finish. Where replies overlap, pairs tell sooner."""
    state = space.state[0]
    for turn in range(move.count):
        reply = _in_turn(move, turn)
        source, left = at(space.sets, move.start + reply * (frame.words + 1) + 1), 0
        for word in range(frame.words):
            left += popcount(source[word] & members[word])
        state.work += 3 + frame.words
        if left > state.capacity * max(frame.branching, 2):
            move.killer = reply
            return True
    return False


@inner
def two_queries(space: Space, frame: Record, members: Pointer, items: Pointer, size: int) -> tuple[int, int, int]:
    """Decide a set with two queries left, trying first the reply that last refuted each query."""
    state, log, words = space.state[0], at(space.log, 0), frame.words
    child, hard, refuted = at(space.spare_sets, 0), at(space.spare_sets, words), at(space.spare_sets, 2 * words)
    spare, children = at(refuted, state.query_words + 1), at(items, size)
    clear(hard, words + state.query_words + 1)
    count, mark, is_counted = 0, log[USED], False
    for index in range(frame.first, frame.last):
        move = space.moves[index]
        if has(refuted, move.query):
            continue
        if state.is_partition and _has_large_reply(space, frame, move, members):
            is_counted = True
            continue
        bound = 1
        for turn in range(move.count):
            reply = _in_turn(move, turn)
            source, left = at(space.sets, move.start + reply * (words + 1) + 1), 0
            for word in range(words):
                child[word] = source[word] & members[word]
                left += popcount(child[word])
            state.work += 4 + words
            if left > 2:
                bound, lemma, core_size = one_query(space, frame, child, hard, spare)
                if lemma != NONE:
                    children[count] = lemma
                    count += 1
                if bound > 1:
                    move.killer = reply
                    spread(space, 2, core_size, refuted, spare)
                    break
        if bound == 1:
            details = at(space.spare_ints, 0)
            details[0], details[1] = move.query, NONE
            if log[SIDE] == LOWER:
                log[USED] = mark
            return 2, note(log, ASK, 2, items, size, children, count, details, 2), 0
        if log[SIDE] == UPPER:
            count, log[USED] = 0, mark
    core, details = at(space.core, 0), at(space.spare_ints, 0)
    core_size, details[0] = (
        list_items(members, members if is_counted else hard, words, at(space.ints, frame.items), core),
        NONE,
    )
    return 3, note(log, ADVERSARY, 3, core, core_size, children, count, details, 1), core_size
