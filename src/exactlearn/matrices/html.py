"""How classes and results look in Jupyter. Showing one never starts long work."""

from contextlib import suppress
from html import escape

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError
from exactlearn.core.names import show
from exactlearn_solvers.runtime.limits import LimitReached, Limits

MAX_ROWS, MAX_COLUMNS = 16, 32
MAX_LAZY_INSTANCES, LAZY_SECONDS = 256, 0.2
SHADES = ("transparent", "#4477aa55", "#ee667755", "#22883355", "#ccbb4455", "#66ccee55", "#aa337755")


def class_html(cls: ConceptClass) -> str:
    """The top left corner of the matrix, or the name alone for a family that is slow to tabulate."""
    table, size = cls._table, cls.domain_size
    if table is None and cls.family is not None and size is not None and size <= MAX_LAZY_INSTANCES:
        with suppress(InputError, LimitReached):
            table = cls.tabulate(Limits(LAZY_SECONDS))
    title = f"<b>{escape(cls.name)}</b>"
    distance = f", {escape(cls.distance)} distance" if isinstance(cls.distance, str) else ""
    if table is None:
        return f"<p>{title}: not tabulated{distance}</p>"
    (height, width), labels = table.codes.shape, table.labels
    more = "<td>…</td>" * (width > MAX_COLUMNS)
    rows = ["<th></th>" + "".join(f"<th>{_text(name)}</th>" for name in table.instances[:MAX_COLUMNS]) + more]
    for name, codes in zip(table.concepts[:MAX_ROWS], table.codes[:MAX_ROWS, :MAX_COLUMNS].tolist()):
        cells = "".join(f"<td{_shade(code, len(labels))}>{_text(labels[code])}</td>" for code in codes)
        rows.append(f"<th>{_text(name)}</th>{cells}{more}")
    rows += ["<th>⋮</th>"] * (height > MAX_ROWS)
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f"<p>{title}: {height:,} concepts, {width:,} instances{distance}</p>\n<table>\n{body}\n</table>"


def _text(name: object) -> str:
    # Jupyter would set the text between two dollar signs as a formula.
    return escape(show(name)).replace("$", "<span>$</span>")


def _shade(code: int, labels: int) -> str:
    return f' style="background:{SHADES[code]}"' if code and labels <= len(SHADES) else ""
