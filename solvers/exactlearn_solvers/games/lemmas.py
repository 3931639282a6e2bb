"""The log in which a search writes its reasons, when it is asked to prove one side of a bound.

The log is an int64 array: its length in use, the side, and then lemmas. A lemma is named by its offset, and holds
its rule, its bound, three lengths, and three lists: its items, the earlier lemmas it rests on, and the rule's details.
`NONE` names no lemma: the bound is too plain to need one, or its side is not being logged.
"""

from typing import Any, NamedTuple

import numpy as np

from exactlearn_solvers.bits.intrinsics import Pointer
from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.runtime.jit import inner
from exactlearn_solvers.runtime.limits import LimitReached, Limits

USED, SIDE, FIRST = range(3)
NEITHER, LOWER, UPPER = range(3)
HEAD = 5
MAX_ENTRIES = 2**26  # About what the largest file that the checker reads can hold.

# The details of `ASK` are its query and a group, of `PREDICT` its predictions, of `ADVERSARY` and `MISTAKES` a group,
# and of `COVER` the cover. A group or a cover is logged as its number in a list that Python keeps.
# An image has its child's bound. Its details are a path in a `Chain`, and whether that is taken backwards.
SOLVED_IMAGE, ASK, PREDICT, ADVERSARY, COUNTING, PACKING, COVER, MISTAKES, HARD_IMAGE = range(9)


class Lemma(NamedTuple):
    rule: int
    bound: int
    items: list[int]
    children: list[int]  # Places in the list of lemmas.
    details: Any


def new_log(side: int = NEITHER) -> Ints:
    return np.array([FIRST, side], np.int64)


def with_room(log: Ints, room: int, memory: int) -> Ints:
    """Return the log, or a longer copy, with `room` free entries."""
    used = int(log[USED])
    if log[SIDE] == NEITHER or used + room <= len(log):
        return log
    if 16 * used > memory:
        raise LimitReached("the proof does not fit in the memory limit")
    longer = np.empty(2 * (used + room), np.int64)
    longer[:used] = log[:used]
    return longer


@inner
def note(
    log: Pointer, rule: int, bound: int, items: Pointer, size: int, children: Pointer, count: int,
    details: Pointer, length: int,
) -> int:  # fmt: skip
    """Log a lemma if its side is wanted, and return its name."""
    if log[SIDE] != (UPPER if rule <= PREDICT else LOWER):
        return NONE
    name = log[USED]
    log[name], log[name + 1], log[name + 2], log[name + 3], log[name + 4] = rule, bound, size, count, length
    for i in range(size):
        log[name + HEAD + i] = items[i]
    for i in range(count):
        log[name + HEAD + size + i] = children[i]
    for i in range(length):
        log[name + HEAD + size + count + i] = details[i]
    log[USED] = name + HEAD + size + count + length
    return name


def needed(log: Ints, root: int, numbered: list[Any], limits: Limits) -> list[Lemma]:
    """List the lemmas that `root` rests on, each after its children and each set once. The last is `root`.

    A group or a cover from `numbered` takes the place of its number.
    """
    entries: Any = memoryview(log)  # type: ignore[arg-type]
    found: dict[int, Lemma] = {}
    stack = [root] if root != NONE else []
    room = min(MAX_ENTRIES, limits.memory // 64)  # An entry becomes a Python integer, and then text.
    while stack:
        name = stack.pop()
        if name not in found:
            rule, bound, size, count, length = entries[name : name + HEAD]
            room -= HEAD + size + count + length
            if room < 0:
                raise LimitReached("the proof is too large for the memory limit or for a certificate")
            if len(found) % 256 == 255:
                limits.check()
            body = entries[name + HEAD : name + HEAD + size + count + length].tolist()
            found[name] = Lemma(rule, bound, body[:size], body[size : size + count], body[size + count :])
            stack += found[name].children
    lemmas: list[Lemma] = []
    places: dict[int, int] = {}
    claims: dict[tuple[int, ...], int] = {}
    for name in sorted(found):
        lemma = found[name]
        places[name] = claims.setdefault((lemma.bound, *lemma.items), len(lemmas))
        if places[name] == len(lemmas):
            lemma.children[:] = dict.fromkeys(map(places.__getitem__, lemma.children))
            if lemma.details and lemma.rule != PREDICT:
                lemma.details[-1] = None if lemma.details[-1] == NONE else numbered[lemma.details[-1]]
            lemmas.append(lemma)
    return lemmas[: places[root] + 1] if lemmas else []


def append(log: Ints, lemma: Lemma) -> int:
    """`note` for Python."""
    entries = [lemma.rule, lemma.bound, *map(len, lemma[2:]), *lemma.items, *lemma.children, *lemma.details]
    name = int(log[USED])
    log[name : name + len(entries)] = entries
    log[USED] += len(entries)
    return name
