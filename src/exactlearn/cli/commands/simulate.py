import json
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any

from typer import Argument, Exit, Option

from exactlearn.cli.inputs import Jobs, Reader, Scheduler, reads_classes
from exactlearn.cli.learning import Delta, Error, Prior, Tolerance, Weights, numbers, refuse
from exactlearn.cli.options import Json, Seed
from exactlearn.cli.status import STOPPED
from exactlearn.core.errors import one_of


@reads_classes
def command(
    reader: Reader,
    source: Annotated[str | None, Argument(metavar="[CLASS]", help="A family or a file. None for the figures.")] = None,
    learners: Annotated[list[str] | None, Argument(metavar="[LEARNER]...", help="By default majority.")] = None,
    figure: Annotated[list[int] | None, Option(help="5, 6 or 7. By default all three.")] = None,
    full: Annotated[bool, Option("--full", help="The paper's sizes, with 100 classes a point.")] = False,
    matrices: Annotated[int | None, Option(help="Classes for each point of a figure.")] = None,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Where the figures go, by default here.")] = None,
    extension: Annotated[str | None, Option("--format", help="png, pdf or svg.")] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    runs: Annotated[int | None, Option(help="Runs on each class: 1,000, or 50 in a figure.")] = None,
    seed: Seed = 0,
    weights: Weights = None,
    prior: Prior = None,
    eps: Error = None,
    delta: Delta = None,
    tolerance: Tolerance = None,
    time_limit: Annotated[float | None, Option(help="Seconds for each figure or learner.")] = None,
    as_json: Json = False,
) -> None:
    """Reproduce Figures 5 to 7 of Bhatia's paper, or simulate or bound learners on one class."""
    from exactlearn.core import arguments

    options: dict[str, Any] = {"seed": seed, "time_limit": time_limit} | ({} if runs is None else {"runs": runs})
    if source is not None:
        given: dict[str, Any] = {
            "figure": figure or None,
            "full": full or None,
            "matrices": matrices,
            "out": out,
            "format": extension,
        }
        refuse("one class; leave the class out for the figures", **given, scheduler=scheduler)
        options |= {"weights": numbers(weights), "prior": numbers(prior), "eps": eps, "delta": delta}
        options["threads"] = None if arguments.whole("jobs", jobs) == 1 else jobs
        names = [name for listed in learners or ["majority"] for name in listed.split(",")]
        if tolerance is None:
            _one_class(reader.one(source), names, as_json, **options)
            return
        refuse("--tolerance, which draws nothing", runs=runs, jobs=options.pop("threads"))
        del options["seed"]
        _bounded(reader.one(source), names, as_json, tolerance=tolerance, **options)
        return
    from exactlearn.reports import figures

    given = {"weights": weights, "prior": prior, "eps": eps, "delta": delta, "tolerance": tolerance}
    refuse("the figures; name a class", **given, json=as_json or None)
    extension, folder = one_of("format", extension or "png", ("png", "pdf", "svg")), out or Path()
    chosen = {number: figures.experiment(number) for number in figure or figures.EXPERIMENTS}
    folder.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=folder).close()  # Fail before the work, if the folder cannot be written.
    for number in chosen:
        points = figures.measure(number, full=full, matrices=matrices, jobs=jobs, scheduler=scheduler, **options)
        try:
            written = figures.save(points, folder / (f"figure{number}-full" if full else f"figure{number}"), extension)
        except OSError:  # A full disk must not cost the points.
            print(points.to_csv(index=False, lineterminator="\n"), end="")
            raise
        print(*written, sep="\n", flush=True)


def _one_class(cls: Any, learners: list[str], as_json: bool, **options: Any) -> None:
    from exactlearn import lrc
    from exactlearn.core import arguments
    from exactlearn.learners.estimates import Estimate

    arguments.whole("runs", options.get("runs", 2), 2)
    rows = []
    for name in [one_of("learner", name, lrc.LEARNERS) for name in learners]:
        costs = lrc.simulate(cls, name, **options)
        estimate = Estimate.of(costs)
        rows.append(
            {"class": cls.name, "learner": name, "runs": len(costs), **estimate._asdict(), "max": int(costs.max())}
        )
        if not as_json:
            print(f"{name}: mean {estimate} (95% interval), at most {costs.max()} in {len(costs):,} runs", flush=True)
    if as_json:
        print(json.dumps(rows))


def _bounded(cls: Any, learners: list[str], as_json: bool, **options: Any) -> None:
    """In JSON the bounds are fractions in strings, since floats would round them."""
    from gmpy2 import mpq

    from exactlearn import lrc

    rows = []
    for name in [one_of("learner", name, lrc.LEARNERS) for name in learners]:
        cost = lrc.expected(cls, name, **options)
        bounds = {"lower": str(mpq(cost.lower)), "upper": None if cost.upper is None else str(mpq(cost.upper))}
        rows.append({"class": cls.name, "learner": name, **bounds, "exact": cost.exact, "stopped": cost.stopped})
        if not as_json:
            print(cost, flush=True)
    if as_json:
        print(json.dumps(rows))
    if any(row["stopped"] for row in rows):
        raise Exit(STOPPED)
