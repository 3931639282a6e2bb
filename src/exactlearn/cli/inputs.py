"""How a command takes a class: a family such as `monomials:4`, or a file with the options for reading it.

    @reads_classes
    def command(source: ClassArgument, reader: Reader, distance: DistanceOption = None) -> None:
        cls = reader.one(source)                # Or reader.many(sources), which allows ranges.
        el.solve(cls, "cs_min", distance=reader.distance(distance, cls))

`reads_classes` puts the fields of `Reader` among the command's options. Reading a file prints a summary on stderr.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from exactlearn.core.errors import InputError

if TYPE_CHECKING:
    from exactlearn.classes.concept_class import ConceptClass

ClassArgument = Annotated[str, Argument(metavar="CLASS", help="A family such as monotone_dnf:5,2,2, or a file.")]
ClassArguments = Annotated[list[str], Argument(metavar="CLASS...", help="Families such as monomials:1..5, or files.")]
DistanceOption = Annotated[str | None, Option(help="hamming, l1, l2, linf, discrete, or a file with a matrix.")]
Jobs = Annotated[int, Option("--jobs", "-j", help="How many processes to use.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, which you must trust.")]


@dataclass(frozen=True)
class Reader:
    """The options of `exactlearn.read`, as typed."""

    header: Annotated[bool | None, Option("--header/--no-header", help="Whether a file's first row is names.")] = None
    names: Annotated[str | None, Option(metavar="COLUMN", help="The column that names the concepts.")] = None
    no_names: Annotated[bool, Option("--no-names", help="Every column is an instance.")] = False
    columns: Annotated[list[str] | None, Option(metavar="A,B", help="Keep these columns: titles or places.")] = None
    drop: Annotated[list[str] | None, Option(metavar="A,B", help="Drop these columns: 0 is first, -1 last.")] = None
    blank: Annotated[str | None, Option(metavar="LABEL", help="The label that blank cells stand for.")] = None
    transpose: Annotated[bool, Option("--transpose", help="Columns are the concepts.")] = False
    coordinates: Annotated[str | None, Option(metavar="FILE", help="A row of coordinates per instance.")] = None
    sheet: Annotated[str | None, Option(help="The sheet of a workbook, or the array of an .npz file.")] = None
    skip: Annotated[int, Option(help="Lines to pass over at the top of a file.", show_default=False)] = 0
    verbatim: Annotated[bool, Option("--verbatim", help="Accept labels that look like slips, such as ?.")] = False
    encoding: Annotated[str | None, Option(help="The encoding of a text file, if not UTF-8.")] = None

    def one(self, source: str) -> "ConceptClass":
        classes = self.many([source])
        if len(classes) > 1:
            raise InputError(f"{source} names {len(classes)} classes, and this command takes one; try `table`")
        return classes[0]

    def many(self, sources: Iterable[str]) -> list["ConceptClass"]:
        from exactlearn import families

        files = [(source, _is_file(source)) for source in sources]
        if self != Reader() and not any(is_file for _, is_file in files):
            given = next(name for name, value in asdict(self).items() if value != getattr(Reader, name))
            raise InputError(f"--{given.replace('_', '-')} applies to a class from a file, not to a family")
        return [cls for text, is_file in files for cls in ([self._read(text)] if is_file else families.parse(text))]

    @staticmethod
    def distance(text: str | None, cls: "ConceptClass") -> Any:
        """Return a distance's name, the matrix in the file, or None for the class's own distance."""
        from exactlearn.files import read_distance

        return None if text is None else read_distance(text, cls)

    def _read(self, path: str) -> "ConceptClass":
        from exactlearn.files import read

        options = asdict(self)
        if options.pop("no_names"):
            if self.names is not None:
                raise InputError("give only one of --names and --no-names")
            options["names"] = False
        for option in ("columns", "drop"):
            options[option] = [column for listed in options[option] or [] for column in listed.split(",")]
        return read(path, **options, report=lambda summary: print(f"read {summary}", file=sys.stderr))


def _is_file(source: str) -> bool:
    if re.fullmatch(r"[\w -]{2,}[:(][^/\\]*(?<![a-zA-Z])", source):
        return len(source) < 256 and Path(source).is_file()
    return bool(re.search(r"[/\\]|\.[a-zA-Z]\w*$", source)) or Path(source).is_file()


def reads_classes(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's parameter `reader` by the options that make a `Reader`."""
    options = inspect.signature(Reader).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reader"]
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *options.values())]

    @wraps(command)
    def run(**given: Any) -> None:
        reader = Reader(**{name: given.pop(name) for name in options})
        command(reader=reader, **given)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
