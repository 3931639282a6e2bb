"""The last two queries, decided inside the parent's view without building another."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ONE, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE
from exactlearn_solvers.games.lemmas import ADVERSARY, ASK, LOWER, SIDE, UPPER, USED, note
from exactlearn_solvers.runtime.jit import inlined, inner
from exactlearn_solvers.search.layout import EXACT, NEVER, PAYOFFS, Record, SearchArrays
from exactlearn_solvers.search.sets import clear, first_unfinished, has, list_items, sort
from exactlearn_solvers.search.unlisted import add_blind, list_move

CANDIDATES = 28  # The members from which a small core is picked.


@inner
def spread(arrays: SearchArrays, budget: int, core_size: int, refuted: Pointer, common: Pointer) -> int:
    """Refute the queries with a reply that holds the whole core, while that is worth its cost. Return how many."""
    state, payoff = arrays.state[0], arrays.payoffs[min(budget, PAYOFFS - 1)]
    cost = 20 + state.reply_words * (16 + core_size) // 8
    payoff.spreads += 1
    if budget <= 2 and payoff.spread_gain < 0 and payoff.spreads & 31 and not state.columns:
        return 0
    gain = 0
    for word in range(state.query_words):
        gain -= popcount(refuted[word])
    add_blind(arrays, at(arrays.core, 0), core_size, refuted, common)
    for word in range(state.query_words):
        gain += popcount(refuted[word])
    state.work += cost
    payoff.spread_gain = min(max(payoff.spread_gain + 60 * gain - cost, -20 * cost), 200 * cost)
    return gain


@inner
def _in_turn(move: Record, turn: int) -> int:
    """The reply to try at some turn: the killer, then the others in order, which is largest first once pruned."""
    if turn == 0:
        return move.killer
    return turn - 1 if turn <= move.killer else turn


@inlined
def _blind_to_pair(arrays: SearchArrays, one: int, other: int, spare: Pointer) -> Pointer:
    """The queries with a reply that holds two items, as an entry of the cache."""
    state, low, high, pair = arrays.state[0], min(one, other), max(one, other), at(arrays.spare_ints, 0)
    number = (high * (high - 1) >> 1) + low
    entry = at(arrays.pairs, (number & state.pair_mask) * (state.query_words + 2))
    if entry[0] != np.uint64(number + state.epoch):
        clear(entry, state.query_words + 2)
        entry[0] = number + state.epoch
        pair[0], pair[1] = low, high
        add_blind(arrays, pair, 2, at(entry, 1), spare)
        state.work = state.work + 30 + 2 * state.reply_words
        state.pair_misses += 1
    return at(entry, 1)


@inner
def _small_core(arrays: SearchArrays, frame: Record, members: Pointer, hard: Pointer, spare: Pointer) -> int:
    """Seek few members that no query separates, since many replies then hold them all. Return how many, or 0.

    Of those that have counted most in earlier cores, it adds the one that defeats the most queries, again and again.
    """
    state, core, names = arrays.state[0], at(arrays.core, 0), at(arrays.ints, frame.items)
    if len(arrays.radii) or state.width != NEVER:  # It pays only where pairs are cheap and most sets are refuted.
        return 0
    words, merits, places, count = state.query_words, arrays.merits, at(arrays.spare_ints, 2), 0
    for word in range(frame.words):
        rest = members[word]
        while rest:
            place, rank = 64 * word + lowest(rest), count
            rest &= rest - ONE
            while rank and merits[names[places[rank - 1]]] < merits[names[place]]:
                places[rank] = places[rank - 1]
                rank -= 1
            places[rank], count = place, min(count + 1, CANDIDATES)
    clear(spare, count * words)  # For each candidate, the queries that fail on the core with it.
    last, blind = 0, at(spare, 0)
    for size in range(1, count):
        core[size - 1], most, chosen = names[places[last]], -1, 0
        places[last] = ~places[last]  # It is in the core.
        for i in range(count):
            if places[i] >= 0:
                own, defeated = at(spare, i * words), 0
                pair = _blind_to_pair(arrays, core[size - 1], names[places[i]], at(spare, count * words))
                for word in range(words):
                    own[word] |= pair[word] | blind[word]
                    defeated += popcount(own[word])
                if defeated > most:
                    most, chosen = defeated, i
        state.work += (count - size) * (10 + words)
        last, blind = chosen, at(spare, chosen * words)
        if most == state.queries:
            core[size], places[last] = names[places[last]], ~places[last]
            for i in range(count):
                if places[i] < 0:
                    hard[~places[i] >> 6] |= bit(~places[i])
                    merits[names[~places[i]]] += 1 << 2 * max(12 - size, 0)
            sort(core, size + 1)
            return size + 1
    return 0


@inner
def _by_pairs(arrays: SearchArrays, frame: Record, members: Pointer, hard: Pointer, spare: Pointer) -> tuple[int, int]:
    """Find a query that separates all pairs of a set. Return it or `NONE`, and how many items it left in `core`.

    The members in `hard` go first, and the others join them as they are needed, so that cores overlap.
    """
    state, core, names = arrays.state[0], at(arrays.core, 0), at(arrays.ints, frame.items)
    words, count = state.query_words, 0
    blind, places = spare, at(arrays.spare_ints, 2)
    clear(blind, words)
    if state.queries & 63:
        blind[words - 1] = ~(bit(state.queries) - ONE)
    for turn in range(2 * frame.words):
        word = turn if turn < frame.words else turn - frame.words
        rest = members[word] & (hard[word] if turn < frame.words else ~hard[word])
        while rest:
            place = 64 * word + lowest(rest)
            core[count], places[count] = names[place], place
            rest &= rest - ONE
            for earlier in range(count):
                pair = _blind_to_pair(arrays, core[earlier], core[count], at(spare, words))
                for part in range(words):
                    blind[part] |= pair[part]
            state.work += 6 + count * (3 + (words >> 1))
            count += 1
            full = FULL
            for part in range(words):
                full &= blind[part]
            if full == FULL:
                for i in range(count):
                    hard[places[i] >> 6] |= bit(places[i])
                return NONE, count
    part = 0
    while blind[part] == FULL:
        part += 1
    return 64 * part + lowest(~blind[part]), count


@inner
def _by_scan(arrays: SearchArrays, frame: Record, members: Pointer, hard: Pointer, spare: Pointer) -> tuple[int, int]:
    """The same where sets of several items can be finished. The core is the union of one unfinished set per query."""
    state, core, names, words = arrays.state[0], at(arrays.core, 0), at(arrays.ints, frame.items), frame.words
    places, used = at(arrays.spare_ints, 0), spare
    clear(used, words)
    for index in range(frame.first, frame.last):
        move, size = arrays.moves[index], 0
        for turn in range(move.count):
            reply = _in_turn(move, turn)
            source = at(arrays.sets, move.start + reply * (words + 1) + 1)
            size = first_unfinished(arrays, source, members, used, words, names, places, at(spare, words))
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
def one_query(
    arrays: SearchArrays, frame: Record, members: Pointer, hard: Pointer, spare: Pointer
) -> tuple[int, int, int]:
    """Decide a set of the frame's items with one query left. Return (bound, lemma, size of the core)."""
    if arrays.state[0].kind == EXACT:
        query, size = NONE, _small_core(arrays, frame, members, hard, spare) if arrays.state[0].columns else 0
        if not size:
            query, size = _by_pairs(arrays, frame, members, hard, spare)
    else:
        query, size = _by_scan(arrays, frame, members, hard, spare)
    lemma, core, details = NONE, at(arrays.core, 0), at(arrays.spare_ints, 0)
    if arrays.log[SIDE]:
        details[0], details[1] = query, NONE
        rule, bound = (ADVERSARY, 2) if query == NONE else (ASK, 1)
        lemma = note(at(arrays.log, 0), rule, bound, core, size, core, 0, details, 3 - bound)
    return (2, lemma, size) if query == NONE else (1, lemma, 0)


@inner
def _has_large_reply(arrays: SearchArrays, frame: Record, move: Record, members: Pointer) -> bool:
    """Whether some reply keeps more members than one query can finish. Where replies overlap, pairs tell sooner."""
    state = arrays.state[0]
    for turn in range(move.count):
        reply = _in_turn(move, turn)
        source, left = at(arrays.sets, move.start + reply * (frame.words + 1) + 1), 0
        for word in range(frame.words):
            left += popcount(source[word] & members[word])
        state.work += 3 + frame.words
        if left > state.capacity * max(frame.branching, 2):
            move.killer = reply
            return True
    return False


@inner
def two_queries(
    arrays: SearchArrays, frame: Record, members: Pointer, items: Pointer, size: int
) -> tuple[int, int, int]:
    """Decide a set with two queries left, trying first the reply that last refuted each query."""
    state, log, words = arrays.state[0], at(arrays.log, 0), frame.words
    child, hard, refuted = at(arrays.spare_sets, 0), at(arrays.spare_sets, words), at(arrays.spare_sets, 2 * words)
    spare, children = at(refuted, state.query_words + 1), at(items, size)
    clear(hard, words + state.query_words + 1)
    count, is_counted = 0, False
    log_start = log[USED]
    for index in range(frame.first, frame.last):
        move = arrays.moves[index]
        if has(refuted, move.query):
            continue
        if frame.listing:
            move = arrays.moves[frame.last]
            move.query = arrays.moves[index].query
            list_move(arrays, frame, move, members, 1)
        elif state.is_partition and _has_large_reply(arrays, frame, move, members):
            is_counted = True
            continue
        bound = 1
        for turn in range(move.count):
            reply = _in_turn(move, turn)
            source, left = at(arrays.sets, move.start + reply * (words + 1) + 1), 0
            for word in range(words):
                child[word] = source[word] & members[word]
                left += popcount(child[word])
            state.work += 4 + words
            if left > 2:
                bound, lemma, core_size = one_query(arrays, frame, child, hard, spare)
                if lemma != NONE:
                    children[count] = lemma
                    count += 1
                if bound > 1:
                    move.killer = reply
                    spread(arrays, 2, core_size, refuted, spare)
                    break
        if bound == 1:
            details = at(arrays.spare_ints, 0)
            details[0], details[1] = move.query, NONE
            if log[SIDE] == LOWER:
                log[USED] = log_start
            return 2, note(log, ASK, 2, items, size, children, count, details, 2), 0
        if log[SIDE] == UPPER:
            count, log[USED] = 0, log_start
    core, details = at(arrays.core, 0), at(arrays.spare_ints, 0)
    forcing = members if is_counted else hard
    core_size = list_items(members, forcing, words, at(arrays.ints, frame.items), core)
    details[0] = NONE
    return 3, note(log, ADVERSARY, 3, core, core_size, children, count, details, 1), core_size
