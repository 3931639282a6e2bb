"""No-clash teachers: a sample of k columns per row, such that any two rows differ on a column of their samples.

Tables are laid out as in `specifying_sets`. Counting bounds k from below, and peeling and a random walk from above.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ZERO, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words
from exactlearn_solvers.dimensions.teaching_sets import HASTY, peel
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.runtime.stoppable import LOWER, UPPER, spent

MOVES_PER_ROW = 30  # At least. A larger table, on which SAT is slow, gets more,
LONG_WALK = 2**25  # up to so many steps.
MAX_WEIGHTS = 2**20  # More pairs of rows share their weights.
TIE_BITS = 8  # Of a score, which are random.
ROW, GUARD, PAIR = range(3)  # Of a rival: its row, the one column that keeps it from clashing, and its weight's place.


@kernel
def no_clash_teacher(rows: Words, columns: int, symbols: int, progress: Ints) -> Words:
    """Bound k, and return samples that achieve the upper bound, or none."""
    samples, order, _ = peel(rows, columns, np.int64(HASTY), np.bool_(False), progress)  # type: ignore[arg-type]
    progress[LOWER] = _counting_bound(len(rows), columns, symbols)
    progress[LOWER] = max(progress[LOWER], _density_bound(rows, order, np.zeros(rows.shape[2], np.uint64), progress))
    anything = np.full((len(rows), rows.shape[2]), FULL)
    return shrunk(rows, columns, anything, samples, np.int64(LONG_WALK), progress)  # type: ignore[arg-type]


@kernel
def positive_teacher(rows: Words, columns: int, progress: Ints) -> Words:
    """The same for a binary table, with samples of ones only. The rows themselves are such samples."""
    count, words = len(rows), rows.shape[2]
    ones = rows.reshape(count, words)
    progress[UPPER] = _largest(ones)
    sets = 1
    choices = 1
    while sets < count:  # No two rows have the same sample.
        choices = choices * (columns - progress[LOWER]) // (progress[LOWER] + 1)
        sets += choices
        progress[LOWER] += 1
    for row in range(count):
        if spent(progress, count * words):
            break
        progress[LOWER] = max(progress[LOWER], _ones_to_lose(ones, row))
    # These lower bounds are often short, and SAT then refutes sooner than a long walk would fail.
    samples = shrunk(rows, columns, ones, np.zeros((0, words), np.uint64), np.int64(0), progress)  # type: ignore[arg-type]
    return samples if len(samples) else ones.copy()


@kernel
def shrunk(rows: Words, columns: int, allowed: Words, samples: Words, steps: int, progress: Ints) -> Words:
    """Walk to ever smaller samples of the `allowed` columns, from those given or from empty ones."""
    while progress[LOWER] < progress[UPPER]:
        attempt = samples.copy() if len(samples) else np.zeros((len(rows), rows.shape[2]), np.uint64)
        if not _walk(rows, columns, allowed, progress[UPPER] - 1, attempt, steps, progress):
            break
        samples = attempt
        progress[UPPER] = _largest(samples)
    return samples


@inner
def _largest(sets: Words) -> int:
    largest = 0
    for row in range(len(sets)):
        size = 0
        for word in range(sets.shape[1]):
            size += popcount(sets[row, word])
        largest = max(largest, size)
    return largest


@inner
def _ones_to_lose(ones: Words, row: int) -> int:
    """Count the rows that are this one less a single one. Each fits any sample without it."""
    count = 0
    for other in range(len(ones)):
        gained, lost = ZERO, 0
        for word in range(ones.shape[1]):
            gained |= ones[other, word] & ~ones[row, word]
            lost += popcount(ones[row, word] & ~ones[other, word])
        count += not gained and lost == 1
    return count


@inner
def _gap(rows: Words, row: int, other: int, word: int) -> np.uint64:
    """Return one word of the set of columns where two rows differ."""
    _, planes, words = rows.shape
    first, second = at(rows, row * planes * words + word), at(rows, other * planes * words + word)
    differing = first[0] ^ second[0]
    for plane in range(1, planes):
        differing |= first[plane * words] ^ second[plane * words]
    return differing


@inner
def _counting_bound(count: int, columns: int, symbols: int) -> int:
    """No two rows can sample the same k columns and agree on them."""
    k, choices = 0, 1
    while choices < count:
        k, choices = k + 1, choices * (columns - k) * symbols // (k + 1)
    return k


@inner
def _density_bound(rows: Words, order: Ints, edges: Words, progress: Ints) -> int:
    """Of the rows that differ in one column alone, all but one sample it. Average that over each tail of `order`."""
    bound, total = 0, 0
    for place in range(len(order) - 1, -1, -1):
        if spent(progress, len(order)):
            break
        for other in order[place + 1 :]:
            size, last = 0, 0
            for word in range(len(edges)):
                differing = _gap(rows, other, order[place], word)
                if differing:
                    size += popcount(differing)
                    last = 64 * word + lowest(differing)
                    if size > 1:
                        break
            if size == 1:
                edges[last >> 6] |= bit(last)
        for word in range(len(edges)):
            total += popcount(edges[word])
            edges[word] = ZERO
        bound = max(bound, -(-total // (len(order) - place)))
    return bound


@kernel
def _walk(rows: Words, columns: int, allowed: Words, most: int, samples: Words, steps: int, progress: Ints) -> bool:
    """Cut the samples to `most` columns, then swap one column at a time until nothing clashes.

    A swap may not add to the weight of the clashes, and a clash that no swap relieves gets heavier. Every clash has a
    row among the first `count` of `doubtful`.
    """
    count, words, state = len(rows), rows.shape[2], 1
    doubtful, listed, rivals = np.empty(count, np.int64), np.empty(count, np.int64), np.empty((count, 3), np.int64)
    scores, weights = np.empty(columns, np.int64), np.zeros(min(count * count, MAX_WEIGHTS), np.int64)
    for row in range(count):
        doubtful[row], listed[row], size = row, True, 0
        for x in range(columns):
            size += (samples[row, x >> 6] & bit(x)) != 0
            if size > most:
                samples[row, x >> 6] &= ~bit(x)
    for _ in range(max(MOVES_PER_ROW * count, min(count**2 // 2 * min(count, 2**10), steps // rows.size))):
        if count == 0 or spent(progress, len(rows) * words):
            break
        state = (state * 48271) % (2**31 - 1)
        row = doubtful[state % count]
        exposed, clashes = _list_rivals(rows, samples, row, rivals, len(weights))
        if clashes == 0:
            doubtful[state % count], listed[row] = doubtful[count - 1], False
            count -= 1
            continue
        gain, added, dropped = _best_swap(rows, allowed, samples, row, most, rivals[:exposed], weights, scores, state)
        if gain >= 0:
            samples[row, added >> 6] |= bit(added)
            if dropped != NONE:
                samples[row, dropped >> 6] ^= bit(dropped)
        for place in range(exposed):
            if rivals[place, GUARD] == NONE:
                weights[rivals[place, PAIR]] += gain <= 0
                if not listed[rivals[place, ROW]]:
                    doubtful[count], listed[rivals[place, ROW]] = rivals[place, ROW], True
                    count += 1
    return count == 0


@inner
def _list_rivals(rows: Words, samples: Words, row: int, rivals: Ints, pairs: int) -> tuple[int, int]:
    """List the rows that clash with this one, or would without one of its columns. Count them, and the clashes."""
    count, clashes = 0, 0
    for other in range(len(rows)):
        theirs, mine, guard = ZERO, 0, NONE
        for word in range(rows.shape[2]):
            differing = _gap(rows, other, row, word)
            theirs |= differing & samples[other, word]
            mine += popcount(differing & samples[row, word])
            if differing & samples[row, word]:
                guard = 64 * word + lowest(differing & samples[row, word])
        if not theirs and mine <= 1 and other != row:
            rivals[count, ROW], rivals[count, GUARD] = other, guard
            rivals[count, PAIR] = (max(row, other) * len(rows) + min(row, other)) % pairs
            count += 1
            clashes += mine == 0
    return count, clashes


@inner
def _best_swap(
    rows: Words, allowed: Words, samples: Words, row: int, most: int, rivals: Ints, weights: Ints, scores: Ints,
    state: int,
) -> tuple[int, int, int]:  # fmt: skip
    """The weight of clashes that a row can lose, the column that it adds, and the one that it drops or `NONE`."""
    words, size, best, added, dropped = rows.shape[2], 0, -(2**62), NONE, NONE
    for word in range(words):
        size += popcount(samples[row, word])
    for y in range(NONE, 0 if size < most else len(scores)):
        if size == most and (y == NONE or not samples[row, y >> 6] & bit(y)):
            continue
        lost = 0
        for x in range(len(scores)):
            scores[x] = 0
        for place in range(len(rivals)):
            if rivals[place, GUARD] == NONE or rivals[place, GUARD] == y:
                weight = weights[rivals[place, PAIR]] + 1
                lost += weight if rivals[place, GUARD] != NONE else 0
                for word in range(words):
                    useful = _gap(rows, rivals[place, ROW], row, word) & allowed[row, word] & ~samples[row, word]
                    while useful:
                        scores[64 * word + lowest(useful)] += weight
                        useful ^= bit(lowest(useful))
        for x in range(len(scores)):
            if scores[x] and scores[x] - lost >= best >> TIE_BITS:
                state = (state * 48271) % (2**31 - 1)
                score = (scores[x] - lost) << TIE_BITS | state & (1 << TIE_BITS) - 1
                if score > best:
                    best, added, dropped = score, x, y
    return best >> TIE_BITS, added, dropped
