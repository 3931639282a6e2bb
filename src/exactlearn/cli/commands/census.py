import sys
from typing import Annotated

from typer import Argument, Option

from exactlearn.cli.help import MEASURES
from exactlearn.cli.inputs import DistanceOption, Jobs, Scheduler
from exactlearn.cli.options import Json
from exactlearn.core.errors import Interrupted, one_of


def command(
    instances: Annotated[int, Argument(metavar="N", help="The number of instances.")],
    measures: Annotated[
        str, Option("--measures", "-m", metavar="A,B", help=f"From {MEASURES}, or learners' costs.")
    ] = "sd,vc",
    distance: DistanceOption = None,
    max_concepts: Annotated[int | None, Option(help="Leave out larger classes.")] = None,
    symmetry: Annotated[str | None, Option(help="flips, permutations or none. By default the largest valid.")] = None,
    form: Annotated[str, Option("--format", help="summary, or a row per class as csv or json.")] = "summary",
    as_json: Json = False,
    time_limit: Annotated[float | None, Option(help="Seconds, after which the census stops.")] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Measure every binary class on N instances, up to symmetry."""
    from exactlearn.claims.enumeration import census, summary
    from exactlearn.claims.findings import counted
    from exactlearn.claims.universe import typed_distance

    form = "json" if as_json else one_of("format", form, ("summary", "csv", "json"))
    try:
        frame = census(
            instances, measures, typed_distance(distance, instances), max_concepts=max_concepts, symmetry=symmetry,
            time_limit=time_limit, jobs=jobs, scheduler=scheduler,
        )  # fmt: skip
    except Interrupted:  # Part of a census must not pass for the whole.
        raise KeyboardInterrupt from None
    if form == "csv":
        frame.to_csv(sys.stdout, index=False, lineterminator="\n")
    elif form == "json":
        print(frame.astype({name: str for name in frame if frame[name].dtype == object}).to_json(orient="records"))
    else:
        print(f"{len(frame):,} classes on {counted(instances, 'instance')}, {frame.attrs['symmetry']}")
        print(summary(frame).to_string(index=False))
