"""A nearest contrast, found by queries for a contrast within a radius."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from typing import Any

from exactlearn.core.moves import Query
from exactlearn.core.play import Dialogue


def nearest_by_radius(instance: Hashable, radii: Sequence[Any], scale: Any = 1) -> Dialogue:
    """Bisect the rising `radii`, each times `scale`, and return the reply to the least that has a contrast, or ω."""
    found = None
    low, high = 0, len(radii)
    while low < high:
        middle = (low + high) // 2
        reply = yield Query(instance, radii[middle] * scale)
        if reply.point is None:
            low = middle + 1
            continue
        found, high = reply, middle
        if reply.distance is not None:
            high = bisect_left(radii, reply.distance, low, middle, key=lambda radius: radius * scale)
    return found or reply
