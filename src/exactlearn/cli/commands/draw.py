"""`exactlearn draw`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from exactlearn.cli.inputs import ClassArguments, DistanceOption, Reader, reads_classes
from exactlearn.cli.options import Eps, Goal, TimeLimit
from exactlearn.cli.status import STOPPED
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.writing import replacing, require_apart, require_writable

KINDS = ("strategy", "matrix", "run", "growth")
EXTENSIONS = (".png", ".pdf", ".svg")


@reads_classes
def command(
    kind: Annotated[str, Argument(metavar="PICTURE", help="strategy, matrix, run or growth.")],
    sources: ClassArguments,
    reader: Reader,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .png, .pdf or .svg file to write.")],
    measure: Annotated[str, Option("--measure", "--measures", "-m", help="For growth, a list such as mq,sd.")] = "mq",
    target: Annotated[str | None, Option(help="For run: the concept to learn, by name or by its labels.")] = None,
    depth: Annotated[int | None, Option(help="For strategy: how many queries to show.")] = None,
    log: Annotated[bool, Option("--log", help="For growth: use a logarithmic scale.")] = False,
    store: Annotated[Path | None, Option(metavar="FILE", help="For growth: the store of a table.")] = None,
    distance: DistanceOption = None,
    eps: Eps = None,
    goal: Goal = "hypothesis",
    time_limit: TimeLimit = None,
) -> None:
    """Draw a strategy's tree, a class's matrix, a run on a grid, or the growth of values."""
    from exactlearn import draw, solve, table
    from exactlearn.measures.expressions import listed, measure_of

    kind = one_of("picture", kind, KINDS)
    if output.suffix.lower() not in EXTENSIONS or not output.resolve().parent.is_dir():
        raise InputError(f"--output needs a {', '.join(EXTENSIONS)} file in a folder that exists, not {output}")
    if (kind == "run") != (target is not None):
        raise InputError("--target goes with the picture run, which needs it")
    require_writable(output)
    read = [file for one in listed(measure) for file in measure_of(one).files]
    require_apart([output, store and store.expanduser()], [*sources, reader.coordinates, distance, *read])
    classes = reader.many(sources)
    if kind != "growth" and len(classes) > 1:
        raise InputError(f"a picture of a {kind} shows one class, not {len(classes)}")
    cls = classes[0]
    options = {"distance": reader.distance(distance, cls), "eps": eps, "goal": goal, "time_limit": time_limit}
    if kind == "matrix":
        picture = draw.matrix(cls)
    elif kind == "growth":
        values = table(classes, measure, store=store, **options)
        picture = draw.growth(values, log=log)
    else:
        result = solve(cls, measure, **options)
        result.value  # noqa: B018  An open result stops here, with its bounds.
        if target is None:
            picture = draw.strategy(result, depth)
        else:
            is_row_number = target.isdecimal() and target not in cls.concepts and len(target) < cls.shape[1]
            picture = draw.run(result, int(target) if is_row_number else target)
    try:
        with replacing(output) as draft:
            picture.savefig(draft)
    except OSError:
        if kind == "growth":  # A full disk must not cost the values.
            print(values.to_string())
        raise
    if kind == "growth" and any(isinstance(cell, str) for cell in values.to_numpy().flat):
        raise Exit(STOPPED)
