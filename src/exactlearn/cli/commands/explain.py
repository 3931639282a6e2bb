"""`exactlearn explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from exactlearn.cli.commands.draw import EXTENSIONS
from exactlearn.cli.inputs import ClassArgument, DistanceOption, Reader, reads_classes
from exactlearn.cli.options import Eps, Goal, MemoryLimit, bytes_of
from exactlearn.core.errors import InputError
from exactlearn.core.writing import replacing, require_apart, require_writable


@reads_classes
def command(
    source: ClassArgument,
    measure: Annotated[str, Argument(help="As for solve. One that may rise on a subclass is refused.")],
    reader: Reader,
    distance: DistanceOption = None,
    eps: Eps = None,
    goal: Goal = "hypothesis",
    time_limit: Annotated[float | None, Option(help="Seconds. More of them may find a smaller subclass.")] = None,
    memory_limit: MemoryLimit = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the subclass, such as to a .json file.")] = None,
    draw: Annotated[Path | None, Option(metavar="FILE", help="Draw the subclass in a .png, .pdf or .svg file.")] = None,
) -> None:
    """Show a small subclass with the same value, and the reason for that value."""
    from exactlearn.matrices.saving import require_savable
    from exactlearn.measures.expressions import measure_of
    from exactlearn.results.explanation import explain

    if draw is not None and draw.suffix.lower() not in EXTENSIONS:
        raise InputError(f"--draw needs a {', '.join(EXTENSIONS)} file, not {draw}")
    asked = measure_of(measure)
    require_savable(save)
    require_writable(draw)
    require_apart([save, draw], [source, reader.coordinates, distance, *asked.files])
    cls = reader.one(source)
    found = explain(cls, asked, reader.distance(distance, cls), eps, goal, time_limit, bytes_of(memory_limit))
    print(found, flush=True)
    if save is not None:
        found.save(save)
    if draw is not None:
        with replacing(draw) as draft:
            found.draw().savefig(draft)
