"""`exactlearn table`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from exactlearn.cli.help import MEASURES
from exactlearn.cli.inputs import ClassArguments, DistanceOption, Jobs, Reader, Scheduler, reads_classes
from exactlearn.cli.learning import Prior, numbers
from exactlearn.cli.options import Engine, Eps, Goal, MemoryLimit, bytes_of
from exactlearn.cli.status import BAD_INPUT, STOPPED
from exactlearn.core.errors import InputError, NotSaved, one_of


@reads_classes
def command(
    sources: ClassArguments,
    reader: Reader,
    measures: Annotated[list[str], Option("--measures", "-m", metavar="M,...", help=f"The columns, from {MEASURES}.")],
    distance: DistanceOption = None,
    prior: Prior = None,
    eps: Eps = None,
    goal: Goal = "hypothesis",
    engine: Engine = "auto",
    time_limit: Annotated[float | None, Option(help="Seconds for each cell, which then shows its bounds.")] = None,
    memory_limit: MemoryLimit = None,
    form: Annotated[str | None, Option("--format", help="text, csv, markdown, latex or json.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write the table to this file.")] = None,
    notation: Annotated[bool, Option("--notation", help="In LaTeX, use the papers' symbols.")] = False,
    latex: Annotated[list[str] | None, Option(metavar="NAME=TEX", help="LaTeX for a row's or column's name.")] = None,
    certificates: Annotated[Path | None, Option(metavar="FOLDER", help="Write each exact cell's certificate.")] = None,
    store: Annotated[Path | None, Option(metavar="FILE", help="Keep the cells here, and resume from them.")] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Compute a table with a row per class and a column per measure."""
    from exactlearn.jobs.workers import Workers
    from exactlearn.reports import formats
    from exactlearn.reports.cells import INVALID
    from exactlearn.reports.tables import Sheet, checked_solver

    form = one_of("format", form or "text", formats.FORMATS) if output is None else formats.of_file(output, form)
    classes = [(cls, reader.distance(distance, cls)) for cls in reader.many(sources)]
    sheet = Sheet(classes, ",".join(measures), eps, goal, numbers(prior))
    sheet.typeset(form, notation, dict(map(_name_and_latex, latex or [])))
    sheet.require_apart(store, certificates, output, [*sources, reader.coordinates, distance, prior])
    solver, workers = checked_solver(engine, time_limit, bytes_of(memory_limit)), Workers(jobs, scheduler)
    try:
        sheet.fill(solver, workers, store, certificates, progress=True)
        if output is not None:
            sheet.write(output, form)
    except KeyboardInterrupt:  # An earlier, whole table in the output file is worth more than this part.
        print(sheet.text(form), end="")
        raise KeyboardInterrupt from None
    except NotSaved:
        print(sheet.text(form), end="")
        raise
    if output is None:
        print(sheet.text(form), end="")
    outcomes = [cell.outcome for cell in sheet.cells]
    if sheet.store_failure or any(outcome.failure == INVALID and not outcome.exact for outcome in outcomes):
        raise Exit(BAD_INPUT)
    # A limit may also have stopped the certificate of an exact cell.
    if any(not outcome.exact or (outcome.note and outcome.failure != INVALID) for outcome in outcomes):
        raise Exit(STOPPED)


def _name_and_latex(given: str) -> tuple[str, str]:
    """Split at the first = that is outside the brackets of a measure."""
    for at, sign in enumerate(given):
        if sign == "=" and given.count("(", 0, at) == given.count(")", 0, at):
            return given[:at].strip(), given[at + 1 :]
    raise InputError(f"--latex takes a name and its LaTeX, as in 'mq=$M$', not {given!r}")
