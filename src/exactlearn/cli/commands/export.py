from pathlib import Path
from typing import Annotated

from typer import Argument

from exactlearn.cli.help import measures_having
from exactlearn.cli.inputs import ClassArgument, DistanceOption, Reader, reads_classes
from exactlearn.cli.options import TimeLimit
from exactlearn.core.writing import require_apart


@reads_classes
def command(
    source: ClassArgument,
    measure: Annotated[str, Argument(help=f"One of {measures_having('reply_form')}.")],
    budget: Annotated[int, Argument(help="How many queries, or mistakes under sd.")],
    file: Annotated[Path, Argument(metavar="FILE", help="Ends in .cnf for DIMACS or .smt2 for SMT-LIB.")],
    reader: Reader,
    distance: DistanceOption = None,
    time_limit: TimeLimit = None,
) -> None:
    """Write "a strategy within this budget exists" as a formula for other solvers."""
    from exactlearn.engines.symbolic.exporting import export, files_of

    require_apart(files_of(file), [source, reader.coordinates, distance])
    cls = reader.one(source)
    for written in export(cls, measure, budget, file, reader.distance(distance, cls), time_limit):
        print(f"wrote {written}")
