"""Views: the game cut down to one set, so that the search below it works on short bitsets and few queries."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, ZERO, Pointer, at, extract, popcount
from exactlearn_solvers.bits.sets import NONE
from exactlearn_solvers.games.contrast import NEAREST, contrast_replies, shifting_gaps
from exactlearn_solvers.runtime.jit import inner
from exactlearn_solvers.search.layout import NEEDS_ROOM, PAUSED, READY, SHIFTING, Record, SearchArrays
from exactlearn_solvers.search.sets import PLACES, clear, fill, is_inside, sort
from exactlearn_solvers.search.unlisted import LARGEST, MEASURES, REPLIES, SQUARES, list_move, measure_queries, room_for


@inner
def _plan(mask: Pointer, words: int, plan: Pointer) -> int:
    """List the (index, bits) of the mask's non-empty words."""
    parts = 0
    for word in range(words):
        if mask[word]:
            plan[2 * parts], plan[2 * parts + 1] = word, mask[word]
            parts += 1
    return parts


@inner
def _squeeze(source: Pointer, plan: Pointer, parts: int, target: Pointer) -> int:
    """Renumber the members under a planned mask from 0, and count them. This may write a word past the set."""
    pending, used, word, size = ZERO, 0, 0, 0
    for part in range(parts):
        piece, width = extract(source[plan[2 * part]], plan[2 * part + 1]), popcount(plan[2 * part + 1])
        size += popcount(piece)
        pending |= piece << np.uint64(used)
        if used + width >= 64:
            target[word] = pending
            pending = piece >> ONE >> np.uint64(63 - used)
            word += 1
        used = (used + width) & 63
    target[word] = pending
    return size


@inner
def _first_slot(digest: np.uint64, slots: int) -> int:
    return np.int64(digest >> np.uint64(20)) & (slots - 1)  # type: ignore[return-value]


@inner
def _slot_of(reply: Pointer, replies: Pointer, stride: int, table: Pointer, slots: int) -> int:
    """Where a hash table of `replies`, each by its number plus one, has this reply or would put it."""
    mixed = ZERO
    for word in range(stride):
        mixed = (mixed ^ mixed >> np.uint64(32) ^ reply[word]) * np.uint64(0x9E3779B97F4A7C15)
    slot = _first_slot(mixed >> np.uint64(20), slots)
    while table[slot] and not _is_same(reply, at(replies, (table[slot] - 1) * stride), stride):
        slot = (slot + 1) & (slots - 1)
    return slot


@inner
def _is_same(one: Pointer, other: Pointer, stride: int) -> bool:
    return one[0] == other[0] and is_inside(one, other, stride)


@inner
def _same_replies(one: Pointer, other: Pointer, count: int, stride: int, table: Pointer) -> bool:
    """Whether each reply in `one` is also in `other`. `table` is scratch for four times as many numbers."""
    first, slots = 0, 4
    while first < count and _is_same(at(one, first * stride), at(other, first * stride), stride):
        first += 1
    if first == count:
        return True
    while slots < 2 * count:
        slots *= 2
    clear(table, slots)
    for reply in range(count):
        table[_slot_of(at(other, reply * stride), other, stride, table, slots)] = reply + 1
    while first < count and table[_slot_of(at(one, first * stride), other, stride, table, slots)]:
        first += 1
    return first == count


@inner
def _shifting_replies(arrays: SearchArrays, words: int, query: int, offset: int) -> int:
    """Work out a query's replies from the cells at `spare_sets[offset:]`, and leave them after the cells."""
    state = arrays.state[0]
    end = offset + len(arrays.symbols) * words
    cells, ints = arrays.spare_sets[offset:end], arrays.spare_ints[len(arrays.spare_ints) - 2 * state.queries :]
    order, gaps = ints[: state.queries], ints[state.queries :]
    shifting_gaps(cells, arrays.starts, arrays.symbols, words, query, order, gaps)
    state.work += len(cells) + 12 * state.queries
    if order[0] != query:  # An earlier column is the same, and so are its replies.
        return NONE
    replies, scratch = arrays.spare_sets[end:], arrays.spare_sets[len(arrays.spare_sets) - 3 * words :]
    return contrast_replies(
        cells, arrays.starts, arrays.symbols, words, query, order, gaps, NEAREST, replies, ints[:0], 0, scratch
    )


@inner
def _rank_moves(arrays: SearchArrays, frame: Record) -> None:
    """Give a lazy frame its moves, without their replies."""
    state, keys, kept = arrays.state[0], at(arrays.spare_ints, 0), 0
    found = at(keys, state.queries)
    measure_queries(arrays, frame, found)
    frame.loss, frame.branching, frame.listing, frame.listed = 1, 1, 1, NONE
    for query in range(state.queries):
        own = at(found, MEASURES * query)
        if own[LARGEST] < frame.size:
            keys[kept] = _score(frame.size, own[LARGEST], own[SQUARES]) * PLACES + query
            kept += 1
            frame.loss, frame.branching = max(frame.loss, frame.size - own[LARGEST]), max(frame.branching, own[REPLIES])
            frame.listing += own[REPLIES] * (frame.words + 1)
    sort(keys, kept)
    for index in range(kept):
        move = arrays.moves[frame.first + index]
        move.query = keys[index] % PLACES
        move.largest = found[MEASURES * move.query + LARGEST]
    frame.last = frame.first + kept
    state.work += 60 * kept


@inner
def _stow(drafts: np.ndarray, count: int, keys: Pointer) -> None:
    """Scratch does not outlast a pause, so each draft keeps its key in place of a killer."""
    for index in range(count):
        drafts[index].killer = keys[index]


@inner
def _unstow(drafts: np.ndarray, count: int, keys: Pointer, seen: Pointer, slots: int) -> None:
    for index in range(count):
        draft = drafts[index]
        keys[index], draft.killer = draft.killer, 0
        slot = _first_slot(np.uint64(draft.score), slots)
        while seen[slot]:
            slot = (slot + 1) & (slots - 1)
        seen[slot] = index + 1


@inner
def build_view(arrays: SearchArrays, frame: Record, parent: Record) -> int:
    """Give a frame its moves, without those that make no progress or repeat another. Return `READY` or `NEEDS_ROOM`.

    In an unlisted game the frame is lazy, unless it has room to inherit a view or its `listing` was set to zero.
    There it may also return `PAUSED`, and the next call goes on from where this one stopped.
    """
    state, moves = arrays.state[0], arrays.moves
    size, words = frame.size, (frame.size + 63) >> 6
    inherits = state.depth > 0 and state.kind != SHIFTING and not parent.listing
    if inherits and state.columns:
        inherits = frame.sets_top + (parent.sets_top - parent.core) // (parent.words + 1) * words <= state.listing_room
    reads_table, top = state.columns > 0 and not inherits, frame.sets_top
    offered = parent.last - parent.first if inherits else state.queries
    if frame.first + 2 * offered > len(moves):
        return NEEDS_ROOM

    plan, covered = at(arrays.spare_sets, 0), at(arrays.spare_sets, 2 * state.words)
    cells = 3 * state.words + 1
    if inherits:
        parts = _plan(at(arrays.sets, frame.mask), parent.words, plan)
    else:
        clear(covered, state.words)
        for i in range(size):
            covered[arrays.ints[frame.items + i] >> 6] |= ONE << np.uint64(arrays.ints[frame.items + i] & 63)
        parts = _plan(covered, state.words, plan)
    if reads_table:
        frame.cells, top = top, top + room_for(state, len(arrays.symbols), words)
        if top > len(arrays.sets):
            return NEEDS_ROOM
    if reads_table or state.kind == SHIFTING:
        target = at(arrays.sets, frame.cells) if reads_table else at(arrays.spare_sets, cells)
        for cell in range(len(arrays.symbols)):
            _squeeze(at(arrays.replies, cell * state.words), plan, parts, at(target, cell * words))
        fill(covered, size)
        parts = _plan(covered, words, plan)
        frame.words = words
    if reads_table and frame.listing:
        _rank_moves(arrays, frame)
        frame.sets_top = top
        return READY

    slots = 4
    while slots < 2 * offered:
        slots *= 2
    seen, keys = at(arrays.spare_ints, 0), at(arrays.spare_ints, slots)
    scratch = at(keys, offered)
    clear(seen, slots)
    drafts, kept, branching, until = frame.first + offered, 0, 1, state.work + state.longest_build
    if frame.seen:
        kept, branching, top = frame.drafted, frame.branching, frame.drafts_top
        _unstow(moves[drafts:], kept, keys, seen, slots)
    else:
        frame.loss, frame.listing = 1, 0
    for index in range(frame.seen, offered):
        if inherits:
            old = moves[parent.first + index]
            query, source, count, stride = old.query, at(arrays.sets, old.start + 1), old.count, parent.words + 1
        elif reads_table:
            old = moves[drafts + kept]
            old.query = index
            fill(covered, size)
            list_move(arrays, frame, old, covered, 0)
            query, source, count, stride = index, at(arrays.sets, old.start + 1), old.count, words + 1
        elif state.kind == SHIFTING:
            query, count, stride = index, _shifting_replies(arrays, words, index, cells), words
            source = at(arrays.spare_sets, cells + len(arrays.symbols) * words)
            if count == NONE:
                continue
        else:
            query, count, stride = index, arrays.starts[index + 1] - arrays.starts[index], state.words
            source = at(arrays.replies, arrays.starts[index] * stride)
        is_full = top + count * (words + 1) + 1 > len(arrays.sets)
        if is_full or (state.work > until and state.columns and index > frame.seen):
            if state.columns:
                frame.seen, frame.drafted, frame.branching, frame.drafts_top = index, kept, branching, top
                _stow(moves[drafts:], kept, keys)
            return NEEDS_ROOM if is_full else PAUSED
        state.work += 12 + count * (3 + parts)

        end, largest, squares, digest = top, 0, 0, ZERO
        clear(covered, words)
        for reply in range(count):
            target = at(arrays.sets, end)
            members = _squeeze(at(source, reply * stride), plan, parts, at(target, 1))
            if members > 1:
                target[0], mixed = members, ZERO
                for word in range(words):
                    covered[word] |= target[word + 1]
                    mixed = (mixed ^ target[word + 1]) * np.uint64(0x9E3779B97F4A7C15)
                digest += mixed ^ mixed >> np.uint64(29)
                end = end + words + 1
                largest = max(largest, members)
                squares += members * members
                if members == size:
                    break
        if largest == size:
            continue

        count = (end - top) // (words + 1)
        slot = _first_slot(digest, slots)
        while seen[slot]:
            earlier = moves[drafts + seen[slot] - 1]
            if earlier.score == np.int64(digest) and earlier.count == count:  # noqa: SIM102
                if _same_replies(at(arrays.sets, earlier.start), at(arrays.sets, top), count, words + 1, scratch):
                    break
            slot = (slot + 1) & (slots - 1)
        if seen[slot]:
            continue
        move, loners = moves[drafts + kept], size
        for word in range(words):
            loners -= popcount(covered[word])
        move.query, move.score = query, np.int64(digest)
        move.start, move.count = top, count
        move.loners, move.largest = loners, max(largest, 1)
        move.killer, move.is_pruned, move.symmetry = 0, 0, NONE
        frame.loss = max(frame.loss, size - move.largest)
        keys[kept] = _score(size, largest, squares) * PLACES + kept
        seen[slot] = kept + 1
        kept += 1
        top = end
        branching = max(branching, count + loners)
        if count == 0 and state.kind == SHIFTING:  # It ends the game, and no other view inherits from this one.
            break

    sort(keys, kept)
    for index in range(kept):
        moves[frame.first + index] = moves[drafts + keys[index] % PLACES]
    frame.words, frame.last, frame.sets_top, frame.branching = words, frame.first + kept, top, branching
    return READY


@inner
def _score(size: int, largest: int, squares: int) -> int:
    """Rank a move, below 2**39: the smaller its largest reply the better, and then the smaller the rest."""
    grades = 2**39 // size
    return largest * grades + min(int(squares / (size * size * 1024.0) * grades), grades - 1)


@inner
def prune(arrays: SearchArrays, frame: Record, move: Record) -> None:
    """Sort a move's replies, largest first, and drop each that lies inside another (equals, if replies shift)."""
    if move.is_pruned:
        return
    state, stride = arrays.state[0], frame.words + 1
    replies, copies, keys = at(arrays.sets, move.start), at(arrays.spare_sets, 0), at(arrays.spare_ints, 0)
    for word in range(move.count * stride):
        copies[word] = replies[word]
    for reply in range(move.count):
        keys[reply] = (frame.size - np.int64(replies[reply * stride])) * PLACES + reply
    sort(keys, move.count)
    kept = 0
    for reply in range(move.count):
        copy, larger = at(copies, keys[reply] % PLACES * stride), 0
        while larger < kept:
            other = at(replies, larger * stride)
            may_drop = state.kind != SHIFTING or copy[0] == other[0]
            if may_drop and is_inside(at(copy, 1), at(other, 1), frame.words):
                break
            larger += 1
        if larger == kept:
            for word in range(stride):
                replies[kept * stride + word] = copy[word]
            kept += 1
    state.work += move.count * (kept + stride + 8)
    move.count, move.killer, move.is_pruned = kept, 0, 1
