import json
from typing import Annotated

from typer import Exit, Option

from exactlearn.cli.inputs import ClassArgument, DistanceOption, Reader, reads_classes
from exactlearn.cli.learning import Prior, Tolerance, Weights, numbers
from exactlearn.cli.options import Json, Seed
from exactlearn.cli.status import STOPPED


@reads_classes
def command(
    source: ClassArgument,
    reader: Reader,
    distance: DistanceOption = None,
    weights: Weights = None,
    prior: Prior = None,
    runs: Annotated[int, Option(help="Runs of each learner whose cost takes too long to bound.")] = 2000,
    seed: Seed = 0,
    tolerance: Tolerance = None,
    time_limit: Annotated[float | None, Option(help="Seconds for the whole report. The default is 20.")] = None,
    as_json: Json = False,
) -> None:
    """Set each learner's cost on one class beside the optima and the papers' bounds."""
    from exactlearn.learners.comparison import DEFAULT_SECONDS, compare

    cls, seconds = reader.one(source), DEFAULT_SECONDS if time_limit is None else time_limit
    given = reader.distance(distance, cls), numbers(weights), numbers(prior)
    report = compare(cls, *given, runs=runs, seed=seed, tolerance=tolerance, time_limit=seconds)
    print(json.dumps([entry.to_dict() for entry in report.entries]) if as_json else report)
    if time_limit is not None and any(entry.kind == "stopped" for entry in report.entries):
        raise Exit(STOPPED)
