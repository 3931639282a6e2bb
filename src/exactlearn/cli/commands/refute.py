import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from exactlearn.cli import ranges
from exactlearn.cli.inputs import DistanceOption, Jobs, Scheduler
from exactlearn.cli.options import Json, Seed
from exactlearn.cli.status import INTERRUPTED, OF_VERDICT
from exactlearn.core.errors import InputError, Interrupted
from exactlearn.core.writing import require_apart


def command(
    claim: Annotated[str, Argument(help="Such as 'cs_prox <= 2 * cs_min', or 'vc == 1 -> rtd == 1'.")],
    max_instances: Annotated[
        int | None, Option("--max-instances", "-n", help="Search classes up to this many. By default 4, and briefly 8.")
    ] = None,
    min_instances: ranges.MinInstances = 1,
    max_concepts: ranges.MaxConcepts = None,
    premise: ranges.Premise = None,
    where: ranges.Where = None,
    distance: DistanceOption = None,
    metric: ranges.EveryMetric = False,
    graph_metric: ranges.GraphMetric = False,
    gaps: ranges.Gaps = "1,2,4",
    exhaustive: ranges.Exhaustive = False,
    effort: ranges.Effort = None,
    tries: Annotated[int, Option(help="Local searches per number of instances, past the exhaustive range.")] = 60,
    seed: Seed = 0,
    time_limit: Annotated[
        float | None, Option(help="Seconds, after which the verdict states what was covered.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the counterexample as a class file.")] = None,
    certificates: Annotated[Path | None, Option(metavar="FOLDER", help="Write the counterexample's proofs.")] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Find the smallest class that breaks a claim."""
    from exactlearn.claims.findings import certificate_file
    from exactlearn.claims.quantities import files_of
    from exactlearn.claims.questions import claim_of
    from exactlearn.claims.refutation import refute
    from exactlearn.claims.searchers import SMALL_RANGE
    from exactlearn.claims.universe import typed_distance
    from exactlearn.matrices.saving import require_savable

    outputs, quantities = [save, certificates], claim_of(claim, premise).quantities.values()
    if certificates is not None:
        outputs += [certificate_file(certificates, number) for number in range(1, len(quantities) + 1)]
    require_apart(outputs, [distance, *files_of(quantities)])
    if certificates is not None and certificates.is_file():
        raise InputError(f"--certificates needs a folder, and {certificates} is a file")
    require_savable(save)
    values = ranges.gaps_of(gaps)
    given = typed_distance(distance, max(SMALL_RANGE, min_instances) if max_instances is None else max_instances)
    try:
        finding = refute(
            claim, max_instances, min_instances=min_instances, premise=premise, distance=given,
            metric="graph" if graph_metric else metric, gaps=values, where=where, max_concepts=max_concepts,
            exhaustive=exhaustive, effort=effort, tries=tries, seed=seed, time_limit=time_limit,
            jobs=jobs, scheduler=scheduler,
        )  # fmt: skip
        status = OF_VERDICT[finding.status]
    except Interrupted as stop:
        finding, status = stop.result, INTERRUPTED
    print(json.dumps(finding.to_dict()) if as_json else finding, flush=True)
    if certificates is not None and not finding.save_certificates(certificates):
        print(f"note: no certificate was written, as {finding.why_no_certificates}", file=sys.stderr)
    if save is not None and finding.witness is not None:
        finding.witness.save(save)
    elif save is not None:
        print(f"note: {save} was not written, as there is no counterexample", file=sys.stderr)
    raise Exit(status)
