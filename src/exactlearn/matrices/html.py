"""How a class looks in Jupyter."""

from html import escape

from exactlearn.core.names import show
from exactlearn.matrices.table import LazyTable, Table

MAX_ROWS, MAX_COLUMNS = 16, 32
SHADES = ("transparent", "#4477aa55", "#ee667755", "#22883355", "#ccbb4455", "#66ccee55", "#aa337755")


def class_html(cls: LazyTable, table: Table | None) -> str:
    """The top left corner of the table, or the name alone if there is none yet."""
    title = f"<b>{escape(cls.name)}</b>"
    distance = f", {escape(cls.distance)} distance" if isinstance(cls.distance, str) else ""
    if table is None:
        return f"<p>{title}: not tabulated{distance}</p>"
    height, width = table.codes.shape
    labels = table.labels
    more = "<td>…</td>" if width > MAX_COLUMNS else ""
    rows = ["<th></th>" + "".join(f"<th>{_text(name)}</th>" for name in table.instances[:MAX_COLUMNS]) + more]
    for name, codes in zip(table.concepts[:MAX_ROWS], table.codes[:MAX_ROWS, :MAX_COLUMNS].tolist()):
        cells = "".join(f"<td{_shade(code, len(labels))}>{_text(labels[code])}</td>" for code in codes)
        rows.append(f"<th>{_text(name)}</th>{cells}{more}")
    if height > MAX_ROWS:
        rows.append("<th>⋮</th>")
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f"<p>{title}: {height:,} concepts, {width:,} instances{distance}</p>\n<table>\n{body}\n</table>"


def _text(name: object) -> str:
    # Jupyter would set the text between two dollar signs as a formula.
    return escape(show(name)).replace("$", "<span>$</span>")


def _shade(code: int, labels: int) -> str:
    return f' style="background:{SHADES[code]}"' if code and labels <= len(SHADES) else ""
