"""The table of proved bounds. It has a fixed size, forgets its oldest entries, and compares whole sets.

One int64 array holds a header, room for one key, buckets of slots, and a ring of records. A slot holds a tag from the
hash and the position of a record. A record holds `HEAD` words, the set, and the part of it that forces a lower bound.
"""

from collections.abc import Callable

import numpy as np

from exactlearn_solvers.bits.intrinsics import Pointer, at, lowest
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.jit import inner, lean_kernel

WORDS, SLOTS, RING, TOP, STORED, KEY = range(6)
HASH, BOUND, LEMMA, SIZE, CORE, HEAD = range(6)
BUCKET, POSITION = 4, 2**44 - 1
UNKNOWN = -1
GROWTH = 8


def new_memo(words: int, slots: int = 64, ring: int = 0) -> Ints:
    """Make a table for sets of `words` words. `slots` is a power of two."""
    ring = max(ring, 12 * slots, 4 * (HEAD + 2 * words))
    memo = np.zeros(KEY + words + slots + ring, np.int64)
    memo[:KEY] = words, slots, ring, ring + 1, 0  # Positions start a ring's length on, so that an empty slot is stale.
    return memo


def grown(memo: Ints, memory: Callable[[], int]) -> Ints:
    """Return a larger copy if the table is filling up and both fit in `memory()` bytes, else the table itself."""
    words, slots, ring, top, stored = memo[:KEY].tolist()
    if 2 * stored < slots and 4 * top < 7 * ring:
        return memo
    record = (top - ring) // max(stored, 1) + 1
    for factor in (GROWTH, 2):
        larger = max(ring, factor * slots * record // 2, 12 * factor * slots)
        if 8 * (len(memo) + factor * slots + larger) <= memory():
            copy = new_memo(words, factor * slots, larger)
            _copy_records(memo, copy)
            return copy
    return memo


@inner
def forget(memo: Pointer) -> None:
    memo[TOP] += memo[RING] + 1


@inner
def _encode(items: Pointer, size: int, words: int, key: Pointer) -> int:
    """Write a set as a bitset, or as a list with two items to a word if that is shorter. Return its length."""
    length = min(words, (size + 1) >> 1)
    for word in range(length):
        key[word] = 0
    if length == words:
        for i in range(size):
            key[items[i] >> 6] |= 1 << (items[i] & 63)
    else:
        for i in range(size):
            key[i >> 1] |= items[i] << 32 * (i & 1)
    return length


@inner
def _hash(key: Pointer, length: int) -> int:
    mixed = np.uint64(length)
    for word in range(length):
        mixed = (mixed ^ np.uint64(key[word])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return np.int64(mixed * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(1))  # type: ignore[return-value]


@inner
def bucket_of(memo: Pointer, hashed: int) -> Pointer:
    return at(memo, KEY + memo[WORDS] + (hashed >> 12 & (memo[SLOTS] - BUCKET)))


@inner
def record_at(memo: Pointer, position: int) -> Pointer:
    return at(memo, KEY + memo[WORDS] + memo[SLOTS] + position % memo[RING])


@inner
def recall(memo: Pointer, items: Pointer, size: int, budget: int, core: Pointer) -> tuple[int, int, int]:
    """Return a stored (bound, lemma, size of the core) that settles `budget` for the sorted items, or `UNKNOWN`."""
    key, words = at(memo, KEY), memo[WORDS]
    length = _encode(items, size, words, key)
    hashed = _hash(key, length)
    bucket = bucket_of(memo, hashed)
    for slot in range(BUCKET):
        position = bucket[slot] & POSITION
        if (bucket[slot] ^ hashed) & ~POSITION or memo[TOP] - position > memo[RING]:
            continue
        record = record_at(memo, position)
        same = record[SIZE] == size and (record[BOUND] > budget) == (record[CORE] > 0)
        for word in range(length if same else 0):
            same &= record[HEAD + word] == key[word]
        if not same:
            continue
        stored, count = at(record, HEAD + length), record[CORE]
        if (count + 1) >> 1 < words:
            for i in range(count):
                core[i] = stored[i >> 1] >> 32 * (i & 1) & 0xFFFFFFFF
        else:
            count = 0
            for word in range(words):
                rest = stored[word]
                while rest:
                    core[count] = 64 * word + lowest(np.uint64(rest))
                    count += 1
                    rest = np.int64(np.uint64(rest) & np.uint64(rest) - np.uint64(1))
        return record[BOUND], record[LEMMA], count
    return UNKNOWN, UNKNOWN, 0


@inner
def _reserve(memo: Pointer, hashed: int, length: int, is_lower: bool) -> Pointer:
    """Make room for a record, in the slot of the bound that it improves or else in the oldest."""
    room = memo[RING] - memo[TOP] % memo[RING]
    position = memo[TOP] + (room if room < length else 0)
    bucket, chosen = bucket_of(memo, hashed), 0
    for slot in range(BUCKET):
        old = bucket[slot] & POSITION
        if not (bucket[slot] ^ hashed) & ~POSITION and (record_at(memo, old)[CORE] > 0) == is_lower:
            chosen = slot
            break
        if old < bucket[chosen] & POSITION:
            chosen = slot
    bucket[chosen] = hashed & ~POSITION | position
    memo[TOP] = position + length
    memo[STORED] += 1
    return record_at(memo, position)


@inner
def remember(memo: Pointer, items: Pointer, size: int, bound: int, lemma: int, core: Pointer, core_size: int) -> None:
    """Store a lower bound with its core, or an upper bound if the core is empty."""
    key, words = at(memo, KEY), memo[WORDS]
    length = _encode(items, size, words, key)
    hashed = _hash(key, length)
    record = _reserve(memo, hashed, HEAD + length + min(words, (core_size + 1) >> 1), core_size > 0)
    record[HASH], record[BOUND], record[LEMMA], record[SIZE], record[CORE] = hashed, bound, lemma, size, core_size
    for word in range(length):
        record[HEAD + word] = key[word]
    _encode(core, core_size, words, at(record, HEAD + length))


@inner
def length_of(record: Pointer, words: int) -> int:
    return HEAD + min(words, (record[SIZE] + 1) >> 1) + min(words, (record[CORE] + 1) >> 1)


@inner
def copy_record(record: Pointer, memo: Pointer) -> None:
    length = length_of(record, memo[WORDS])
    copy = _reserve(memo, record[HASH], length, record[CORE] > 0)
    for word in range(length):
        copy[word] = record[word]


@lean_kernel
def _copy_records(old: Ints, new: Ints) -> None:
    words = old[WORDS]
    for slot in range(old[SLOTS]):
        position = old[KEY + words + slot] & POSITION
        if old[TOP] - position <= old[RING]:
            copy_record(record_at(at(old, 0), position), at(new, 0))
