"""Figures laid out in points, and sized to what they show."""

import io
from functools import lru_cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, ScaledTranslation

from exactlearn.core.names import printable, show

FONT_SIZE, MARGIN, DPI = 9, 8, 110
MAX_SIDE, MAX_PIXELS = 30_000, 50_000_000
TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": FONT_SIZE}  # Names are never formulas.
# Paul Tol's schemes, which people with colour blindness can tell apart.
STRONG = ("#4477aa", "#ee6677", "#228833", "#aa3377", "#66ccee", "#ccbb44", "#000000")
LIGHT = ("#f2f2f2", "#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33", "#aaaa00")
GREY = "#777777"


class Picture(Figure):
    """A figure that needs neither pyplot nor a display."""

    def __init__(self) -> None:
        super().__init__(figsize=(1, 1), dpi=72)
        self.set_layout_engine("none")
        FigureCanvasAgg(self)

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        """Add axes, placed in points from the top left. `fit` then makes room for them."""
        return self.add_axes((left / 72, -(top + height) / 72, width / 72, height / 72))

    def fit(self, around: Bbox | None = None) -> "Picture":
        """Size the figure to its panels with all their labels, or to a box in inches."""
        box = (self.get_tightbbox() if around is None else around).padded(MARGIN / 72)
        for axes in self.axes:
            left, bottom, width, height = axes.get_position(original=True).bounds
            axes.set_position(
                ((left - box.x0) / box.width, (bottom - box.y0) / box.height, width / box.width, height / box.height)
            )
        dpi = min(DPI, MAX_SIDE / max(box.size), (MAX_PIXELS / box.width / box.height) ** 0.5)
        self.set_size_inches(box.width, box.height)
        self.set_dpi(dpi)
        self._original_dpi = dpi  # What `savefig` takes by default.
        return self

    def _repr_png_(self) -> bytes:
        stream = io.BytesIO()
        self.savefig(stream, format="png")
        return stream.getvalue()


def caption(name: Any) -> str:
    return printable(show(name))


@lru_cache(4096)
def width_of(text: str) -> float:
    """In points, with a little to spare, since hinting widens small type."""
    font = FontProperties(size=FONT_SIZE)
    return 1.07 * text_to_path.get_text_width_height_descent(text or " ", font, ismath=False)[0]


def legend(axes: Axes, handles: list[Any], title: str = "", shift: float = 0) -> None:
    """Put a legend to the right of the axes, `shift` points further off than usual."""
    beside = axes.transAxes + ScaledTranslation((shift + 8) / 72, 0, axes.figure.dpi_scale_trans)
    box = axes.legend(
        handles=handles, loc="upper left", bbox_to_anchor=(1, 1), bbox_transform=beside, borderaxespad=0, frameon=False
    )
    box.set_title(title)
    box.set_alignment("left")
    for text in (box.get_title(), *box.get_texts()):
        text.update(TEXT)
