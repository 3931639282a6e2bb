import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from exactlearn.cli.options import Json, bytes_of
from exactlearn.cli.status import OF_VERDICT


def command(
    file: Annotated[Path, Argument(help="A certificate.")],
    in_words: Annotated[bool, Option("--explain", help="Also print the proof in words.")] = False,
    max_lines: Annotated[int, Option(min=1, help="Where --explain cuts each side of the proof.")] = 1000,
    time_limit: Annotated[float | None, Option(help="Seconds. The default is 10, and 200 more per MB.")] = None,
    memory_limit: Annotated[str | None, Option(help="A size such as 8G. The default grows with the file.")] = None,
    as_json: Json = False,
) -> None:
    """Check a certificate, and print the statement that it proves."""
    from exactlearn.certificates.verdicts import explain

    lines = max_lines if in_words else 0
    verdict, text = explain(file, lines, time_limit=time_limit, memory_limit=bytes_of(memory_limit))
    fields = {"status": verdict.status, "statement": verdict.statement, "detail": verdict.detail}
    print(json.dumps(fields | ({"text": text} if in_words else {})) if as_json else text)
    raise Exit(OF_VERDICT[verdict.status])
