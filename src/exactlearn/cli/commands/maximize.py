import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from exactlearn.cli import ranges
from exactlearn.cli.inputs import DistanceOption, Jobs, Scheduler
from exactlearn.cli.options import Json, Seed
from exactlearn.cli.status import INTERRUPTED, STOPPED
from exactlearn.core.errors import Interrupted
from exactlearn.core.writing import require_apart


def command(
    expression: Annotated[str, Argument(help="Such as 'majority_worst / log2(concepts)', or 'rtd - vc'.")],
    max_instances: Annotated[
        int | None, Option("--max-instances", "-n", help="By default 4, or 12 with any weights or prior.")
    ] = None,
    min_instances: ranges.MinInstances = 1,
    max_concepts: ranges.MaxConcepts = None,
    weights: Annotated[str, Option(help="uniform, or any to search over the instance weights too.")] = "uniform",
    prior: Annotated[str, Option(help="uniform, or any to search over the prior too.")] = "uniform",
    premise: ranges.Premise = None,
    where: ranges.Where = None,
    distance: DistanceOption = None,
    metric: ranges.EveryMetric = False,
    graph_metric: ranges.GraphMetric = False,
    gaps: ranges.Gaps = "1,2,4",
    exhaustive: ranges.Exhaustive = False,
    effort: ranges.Effort = None,
    tries: Annotated[int | None, Option(help="Local searches: by default 40, or until the time limit.")] = None,
    seed: Seed = 0,
    time_limit: Annotated[float | None, Option(help="Seconds, after which the best so far is reported.")] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the witness as a class file.")] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Find the class on which a ratio or a difference is largest."""
    from exactlearn.claims.maximization import INSTANCES, maximize
    from exactlearn.claims.quantities import files_of
    from exactlearn.claims.scores import Score
    from exactlearn.claims.universe import typed_distance
    from exactlearn.matrices.saving import require_savable

    require_savable(save)
    require_apart([save], [distance, *files_of(Score.of(expression, premise, None).quantities.values())])
    values = ranges.gaps_of(gaps)
    given = typed_distance(distance, max_instances or max(min_instances, INSTANCES))
    try:
        best = maximize(
            expression, max_instances, min_instances=min_instances, weights=weights, prior=prior, premise=premise,
            distance=given, metric="graph" if graph_metric else metric, gaps=values, where=where,
            max_concepts=max_concepts, exhaustive=exhaustive, effort=effort, tries=tries, seed=seed,
            time_limit=time_limit, jobs=jobs, scheduler=scheduler,
        )  # fmt: skip
        status = STOPPED if best.witness is None and not best.proved else 0
    except Interrupted as stop:
        best, status = stop.result, INTERRUPTED
    print(json.dumps(best.to_dict()) if as_json else best, flush=True)
    if save is not None and best.witness is not None:
        best.witness.save(save)
    elif save is not None:
        print(f"note: {save} was not written, as there is no witness", file=sys.stderr)
    raise Exit(status)
