"""The ways in which a claim can fail, as ranges of its quantities."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np

from exactlearn.claims.language import COMPARISONS, Formula, Tree
from exactlearn.claims.quantities import Quantity, Size
from exactlearn.claims.questions import Function
from exactlearn.measures.measure import Measure

MAX_POINTS = 8000  # Combinations of values that are tried for one comparison.
MAX_CASES = 200

# The least and the greatest value of some quantities, by name. Each end is None if it says nothing.
Case = dict[str, tuple[int | None, int | None]]
_Box = dict[str, range]


def cases_of(claim: Formula | Function, instances: int, max_concepts: int) -> list[Case]:
    """Every class on which the claim is false or undefined is in one of these cases.

    The converse may fail, where a quantity is not a small whole number.

    >>> from exactlearn.claims.questions import claim_of
    >>> cases_of(claim_of("vc <= 3 -> rtd <= 4"), 12, 4096)
    [{'vc': (None, 3), 'rtd': (5, None)}]
    """
    ranges = {name: _range_of(quantity, instances, max_concepts) for name, quantity in claim.quantities.items()}
    known = {name: values for name, values in ranges.items() if values is not None}
    boxes = _tabulated(list(ranges), known, lambda values: _outcome(claim, values) is not True)
    if boxes is None and isinstance(claim, Formula):
        boxes = _widest([*_where(claim.tree, False, known), *_where(claim.tree, None, known)])
    return [_case(box, known) for box in ([{}] if boxes is None else boxes)]


def _range_of(quantity: Quantity, instances: int, max_concepts: int) -> range | None:
    if isinstance(quantity, Size):
        return range(1, max_concepts + 1) if quantity.name == "concepts" else range(instances, instances + 1)
    most = quantity.largest_value(instances) if isinstance(quantity, Measure) else None
    return None if most is None else range(most + 1)


def _case(box: _Box, known: _Box) -> Case:
    def ends(values: range, whole: range) -> tuple[int | None, int | None]:
        return None if values[0] == whole[0] else values[0], None if values[-1] == whole[-1] else values[-1]

    return {name: ends(values, known[name]) for name, values in box.items() if values != known[name]}


def _outcome(claim: Formula | Function, values: dict[str, Any]) -> bool | None:
    try:
        return claim.holds(values)
    except Exception:  # A user's function may raise anything on values that no class has.
        return None


def _where(tree: Tree, outcome: bool | None, known: _Box) -> list[_Box]:
    """Boxes that cover the values on which a condition is true, false or, for None, undefined."""
    operation, first, *rest = tree
    if operation in COMPARISONS:
        part = Formula("", tree, {})
        boxes = _tabulated(list(dict.fromkeys(_names(tree))), known, lambda values: _outcome(part, values) is outcome)
        return [{}] if boxes is None else boxes
    if operation == "not":
        return _where(first, None if outcome is None else not outcome, known)
    goes_on = operation == "and"  # The outcome of the first operand after which the second is read.
    early = [] if outcome is goes_on else _where(first, outcome, known)
    late = _where(rest[0], outcome, known)
    if late and outcome in (goes_on, None):
        late = list(_overlaps(_where(first, goes_on, known), late))
    return _widest(early + late)


def _names(tree: Tree) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    for operand in tree[1:] if isinstance(tree, tuple) else ():
        yield from _names(operand)


def _overlaps(firsts: list[_Box], seconds: list[_Box]) -> Iterator[_Box]:
    for first, second in product(firsts, seconds):
        shared = (name for name in first if name in second)
        both = {n: range(max(first[n].start, second[n].start), min(first[n].stop, second[n].stop)) for n in shared}
        if all(both.values()):
            yield first | second | both


def _widest(boxes: Iterable[_Box]) -> list[_Box]:
    """Drop each box that lies in another. Too many give way to one that holds everything."""

    def is_within(inner: _Box, outer: _Box) -> bool:
        return all(name in inner and inner[name][0] in wide and inner[name][-1] in wide for name, wide in outer.items())

    kept: list[_Box] = []
    for box in boxes:
        if not any(is_within(box, other) for other in kept):
            kept = [other for other in kept if not is_within(other, box)] + [box]
        if len(kept) > MAX_CASES:
            return [{}]
    return kept


def _tabulated(names: list[str], known: _Box, is_wanted: Callable[[dict[str, Any]], bool]) -> list[_Box] | None:
    """Cover the wanted values by boxes that cannot grow, or return None if they are too many to try."""
    if not set(names) <= set(known) or math.prod(len(known[name]) for name in names) > MAX_POINTS:
        return None
    axes = [known[name] for name in names]
    wanted = np.array([is_wanted(dict(zip(names, point))) for point in product(*axes)]).reshape([*map(len, axes), 1])
    left, boxes = wanted.copy(), []
    while left.any():
        sides = [slice(place, place + 1) for place in np.argwhere(left)[0, :-1].tolist()]
        for axis, (down, up) in product(range(len(axes)), [(1, 0), (0, 1)]):
            while (side := slice(sides[axis].start - down, sides[axis].stop + up)).start >= 0:
                if side.stop > len(axes[axis]) or not wanted[(*sides[:axis], side, *sides[axis + 1 :])].all():
                    break
                sides[axis] = side
        left[tuple(sides)] = False
        boxes.append({name: axis[side] for name, axis, side in zip(names, axes, sides)})
    return _widest(boxes)
