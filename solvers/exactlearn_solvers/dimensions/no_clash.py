"""No-clash teachers: a sample of k columns per row, such that any two rows differ on a column of their samples.

Tables are laid out as in `specifying_sets`. Counting bounds k from below, and peeling and a random walk from above.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ZERO, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.dimensions.teaching_sets import HASTY, peel
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.runtime.stoppable import LOWER, UPPER, spent

MOVES_PER_ROW = 100


@kernel
def no_clash_teacher(rows: Words, columns: int, symbols: int, progress: Ints) -> Words:
    """Bound k, and return samples that achieve the upper bound, or none."""
    samples, order, _ = peel(rows, columns, np.int64(HASTY), np.bool_(False), progress)  # type: ignore[arg-type]
    progress[LOWER] = _counting_bound(len(rows), columns, symbols)
    progress[LOWER] = max(progress[LOWER], _density_bound(rows, order, np.zeros(rows.shape[2], np.uint64), progress))
    anything = np.full((len(rows), rows.shape[2]), FULL)
    return shrunk(rows, columns, anything, samples, progress)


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
    samples = shrunk(rows, columns, ones, np.zeros((0, words), np.uint64), progress)
    return samples if len(samples) else ones.copy()


@kernel
def shrunk(rows: Words, columns: int, allowed: Words, samples: Words, progress: Ints) -> Words:
    """Walk to ever smaller samples of the `allowed` columns, from those given or from empty ones."""
    while progress[LOWER] < progress[UPPER]:
        attempt = samples.copy() if len(samples) else np.zeros((len(rows), rows.shape[2]), np.uint64)
        work = np.zeros((3, max(len(rows), columns)), np.int64)
        if not _walk(rows, allowed, progress[UPPER] - 1, attempt, work[0], work[1], work[2], progress):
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


@inner
def _walk(
    rows: Words, allowed: Words, most: int, samples: Words, doubtful: Ints, listed: Ints, scores: Ints, progress: Ints
) -> bool:
    """Cut the samples to `most` columns, then move one column at a time until nothing clashes.

    Every clash has a row among the first `count` of `doubtful`.
    """
    count, words, state = len(rows), rows.shape[2], 1
    for row in range(count):
        doubtful[row], listed[row], size = row, True, 0
        for x in range(min(len(scores), 64 * words)):
            size += (samples[row, x >> 6] & bit(x)) != 0
            if size > most:
                samples[row, x >> 6] &= ~bit(x)
    for _ in range(MOVES_PER_ROW * len(rows)):
        if count == 0 or spent(progress, len(rows) * words):
            break
        state = (state * 48271) % (2**31 - 1)
        row = doubtful[state % count]
        rival = _score(rows, samples, row, scores, state >> 8)
        if rival < 0:
            doubtful[state % count], listed[row] = doubtful[count - 1], False
            count -= 1
            continue
        if not listed[rival]:
            doubtful[count], listed[rival] = rival, True
            count += 1
        added, best = 0, -1
        dropped, worst = 0, 2**62
        size = 0
        for word in range(words):
            options = samples[row, word] | _gap(rows, rival, row, word) & allowed[row, word]
            size += popcount(samples[row, word])
            while options:
                x = 64 * word + lowest(options)
                options ^= bit(x)
                state = (state * 48271) % (2**31 - 1)
                score = 16 * scores[x] + state % 24  # The noise breaks ties, and now and then overrules a count.
                if not samples[row, word] & bit(x):
                    if score > best:
                        added, best = x, score
                elif score < worst:
                    dropped, worst = x, score
        if best < 0:  # Only the rival can end this clash.
            continue
        if size == most:
            samples[row, dropped >> 6] ^= bit(dropped)
        samples[row, added >> 6] |= bit(added)
    return count == 0


@inner
def _score(rows: Words, samples: Words, row: int, scores: Ints, start: int) -> int:
    """Return a row that clashes with `row`, or -1. Score each column by the clashes it would end or alone prevents."""
    words, rival = rows.shape[2], -1
    for x in range(min(len(scores), 64 * words)):
        scores[x] = 0
    other = start % len(rows)
    for _ in range(len(rows)):
        other = other + 1 if other + 1 < len(rows) else 0
        theirs, mine = ZERO, 0
        for word in range(words):
            differing = _gap(rows, other, row, word)
            theirs |= differing & samples[other, word]
            mine += popcount(differing & samples[row, word])
        if theirs or mine > 1 or other == row:
            continue
        if not mine:
            rival = other
        for word in range(words):
            useful = _gap(rows, other, row, word)
            if mine:
                useful &= samples[row, word]
            while useful:
                scores[64 * word + lowest(useful)] += 1
                useful ^= bit(lowest(useful))
    return rival
