from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from exactlearn.cli.options import Compiled
from exactlearn.core.writing import require_apart


def command(
    certificate: Annotated[Path, Argument(help="A certificate.")],
    folder: Annotated[Path, Argument(help="Where to write the project.")],
    compiled: Compiled = False,
    matrix: Annotated[bool, Option("--matrix", help="Show the matrix, even if it is that of a family.")] = False,
    time_limit: Annotated[
        float | None, Option(help="Seconds to check and translate it. By default 120 or more.")
    ] = None,
) -> None:
    """Write a certificate as a Lean theorem, which `lake build` checks."""
    from exactlearn.certificates.certificate import Certificate
    from exactlearn.certificates.lean import exporting, project

    require_apart(project.files(folder), [certificate])
    theorem = exporting.export(Certificate.load(certificate).document, folder, compiled, not matrix, time_limit)
    print(exporting.report(theorem, folder))
