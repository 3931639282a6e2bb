import json
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from exactlearn.cli.options import Json, TimeLimit


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="A concept, in DIMACS or SMT-LIB.")],
    at: Annotated[str, Option(metavar="POINT", help="The query, such as 0110 or 1/2,3, in the file's variable order.")],
    radius: Annotated[str | None, Option(metavar="R", help="Look no farther than this.")] = None,
    distance: Annotated[
        str | None, Option(help="hamming, l1, l2, linf or discrete. Default: hamming, l1 on numbers.")
    ] = None,
    weights: Annotated[str | None, Option(metavar="W,W,...", help="A weight for each variable.")] = None,
    every: Annotated[bool, Option("--all", help="List all the tied nearest points.")] = False,
    limit: Annotated[int, Option(help="The most points that --all may list.")] = 1000,
    engine: Annotated[str, Option(help="auto, sat or z3.")] = "auto",
    time_limit: TimeLimit = None,
    as_json: Json = False,
) -> None:
    """Label a point by a formula, and find a nearest point with the other label."""
    from exactlearn.core import arguments
    from exactlearn.core.names import show
    from exactlearn.formulas.concept import Concept
    from exactlearn_solvers.runtime.limits import LimitReached
    from exactlearn_solvers.runtime.supervision import supervised

    limits = arguments.limits(time_limit)
    concept = supervised(lambda: Concept(file), limits)
    time_limit = None if time_limit is None else limits.remaining
    listed = None if weights is None else weights.replace(",", " ").split()
    options: dict[str, Any] = {"distance": distance, "engine": engine, "weights": listed, "time_limit": time_limit}
    try:
        if every:
            replies = concept.all_nearest(at, radius=radius, limit=limit, **options)
        else:
            replies = [concept.within(at, radius, **options)]
    except LimitReached:
        limits.check()  # Names the whole time limit, not what the reading left of it.
        raise
    reply = replies[0]
    if as_json:
        fields = vars(reply) | {"variables": concept.space.names}
        print(json.dumps(fields | ({"points": [r.point for r in replies if r.point]} if every else {}), default=_exact))
        return
    print(f"label {reply.label}")
    for reply in replies:
        if reply.point is None:
            print(f"ω: no point{'' if radius is None else f' within {radius}'} has another label")
        else:
            boundary = ", on the boundary" if reply.point_label == reply.label else ""
            print(f"{show(reply.point)} has label {reply.point_label}, at distance {reply.distance}{boundary}")


def _exact(number: Fraction) -> int | str:
    return int(number) if number.denominator == 1 else str(number)
