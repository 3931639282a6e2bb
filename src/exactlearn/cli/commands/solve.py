import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from exactlearn.cli.help import MEASURES
from exactlearn.cli.inputs import ClassArgument, DistanceOption, Jobs, Reader, Scheduler, reads_classes
from exactlearn.cli.learning import Prior, numbers
from exactlearn.cli.options import Compiled, Engine, Eps, Goal, Json, MemoryLimit, TimeLimit, bytes_of
from exactlearn.cli.status import INTERRUPTED, STOPPED
from exactlearn.core.errors import InputError, Interrupted
from exactlearn.core.writing import require_apart, require_writable


@reads_classes
def command(
    source: ClassArgument,
    measure: Annotated[str, Argument(help=f"One of {MEASURES}.")],
    reader: Reader,
    distance: DistanceOption = None,
    prior: Prior = None,
    eps: Eps = None,
    goal: Goal = "hypothesis",
    engine: Engine = "auto",
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    store: Annotated[Path | None, Option(metavar="FILE", help="Keep the work here, and resume from it.")] = None,
    as_json: Json = False,
    strategy: Annotated[bool, Option("--strategy", help="Also print the strategy, or a dimension's witness.")] = False,
    first_queries: Annotated[bool, Option("--first-queries", help="Also list every optimal first query.")] = False,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="Write a proof of the bounds.")] = None,
    evidence: Annotated[Path | None, Option(metavar="FOLDER", help="Beyond tables: write files for solvers.")] = None,
    lean: Annotated[Path | None, Option(metavar="FOLDER", help="Write the bounds as a Lean theorem.")] = None,
    compiled: Compiled = False,
) -> None:
    """Compute one measure of one class."""
    from exactlearn.measures.expressions import measure_of
    from exactlearn.measures.query_game import QueryGame
    from exactlearn.results.solving import solve

    asked = measure_of(measure) if prior is None else measure_of(measure, prior=numbers(prior))
    if first_queries and not isinstance(asked, QueryGame):
        raise InputError(f"--first-queries applies to the worst case of a query game, and not to {asked}")
    require_writable(certificate)
    outputs = [certificate, store and store.expanduser()]
    if evidence is not None:
        from exactlearn.results.evidence import FILES

        outputs += [evidence, *(evidence / name for name in FILES)]
    if lean is not None:
        from exactlearn.certificates.lean import exporting

        lean = lean.expanduser()
        outputs += exporting.prepare(lean, asked)
    elif compiled:
        raise InputError("--compiled applies only with --lean")
    require_apart(outputs, [source, reader.coordinates, distance, prior, *asked.files])
    if certificate is not None and not asked.has_certificate:
        raise InputError(f"{measure} has a witness or a strategy, which --strategy prints, and no certificate")
    cls, memory = reader.one(source), bytes_of(memory_limit)
    try:
        where: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "store": store}
        result = solve(cls, asked, reader.distance(distance, cls), eps, goal, engine, time_limit, memory, **where)
    except Interrupted as stop:
        print(json.dumps(stop.result.to_dict()) if as_json else stop.result)
        _discard(stop.result, certificate, evidence, lean)
        raise Exit(INTERRUPTED) from None

    try:
        _print(result, as_json, strategy, first_queries, memory)
        if evidence is not None and result.evidence is None:
            print("note: no evidence was written, as this class fits a table; use --certificate", file=sys.stderr)
        elif evidence is not None:
            result.evidence.save(evidence)
            evidence = None
        if certificate is not None or lean is not None:
            # Proving the bounds again takes about as long as finding them did.
            seconds = None if time_limit is None else 3 * time_limit + 10
            proof = result.certificate(time_limit=seconds, memory_limit=memory)
        if certificate is not None:
            proof.save(certificate)
            certificate = None
        if lean is not None:
            theorem = exporting.export(proof.document, lean, compiled, time_limit=seconds)
            print(f"note: {exporting.report(theorem, lean)}", file=sys.stderr)
            lean = None
    finally:
        _discard(result, certificate, evidence, lean)  # Each is None by now if it was written.
    raise Exit(0 if result.exact else STOPPED)


def _print(result: Any, as_json: bool, strategy: bool, first_queries: bool, memory: int | None) -> None:
    if not as_json:
        print(result, flush=True)
    more: dict[str, object] = {}
    if first_queries and result.exact:
        more["first_queries"] = list(map(str, result.first_queries(memory_limit=memory)))
    if strategy and (shown := result.witness if result.strategy is None else result.strategy) is not None:
        more["witness" if result.strategy is None else "strategy"] = str(shown)
    if as_json:
        print(json.dumps(result.to_dict() | more), flush=True)
    else:
        for part in more.values():
            print(f"optimal first queries: {'; '.join(part) or 'none'}" if isinstance(part, list) else part)
    if result.evidence is not None:
        print(f"note: {result.evidence}", file=sys.stderr)


def _discard(result: Any, certificate: Path | None, evidence: Path | None, lean: Path | None) -> None:
    """Clear what an earlier run left where this one wrote nothing."""
    if certificate is not None:
        from exactlearn.results import outdated

        outdated.discard(certificate, result)
    if evidence is not None:
        from exactlearn.results.evidence import discard

        discard(evidence)
    if lean is not None:
        from exactlearn.certificates.lean import project

        project.discard(lean)
