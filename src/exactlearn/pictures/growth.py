"""How values grow along a family, against their bounds."""

import math
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator, ScalarFormatter

from exactlearn.core.errors import InputError, TooLarge
from exactlearn.pictures.canvas import FONT_SIZE, GREY, STRONG, TEXT, Picture, caption, legend, width_of

WIDTH, HEIGHT, ACROSS, MAX_PANELS = 210, 160, 3, 12
NUMBER = r"\d+(?:\.0|/\d+)?"


def growth(table: Any, bounds: Mapping[str, Callable[[int], Any]] | None = None, log: bool = False) -> Picture:
    """Draw what `exactlearn.table` returned, with a panel per family and a line per measure.

    Each panel runs along the first argument that varies. An open cell is a bar over its proved range, and never on
    the line.

    Args:
        table: A DataFrame from `exactlearn.table`.
        bounds: Curves to add, by name, as functions of that argument. ⌈sd/2⌉ is added beside contrastive measures.
        log: Whether the scale of the values is logarithmic.
    """
    if not hasattr(table, "columns") or table.empty:
        raise InputError("growth draws a DataFrame from exactlearn.table")
    panels = _families(list(map(str, table.index)))
    if len(panels) > MAX_PANELS:
        raise TooLarge(f"the table has {len(panels)} families; the limit for a picture is {MAX_PANELS}")
    picture = Picture()
    stride = max(WIDTH, *(width_of(caption(title)) for title in panels)) + 45
    for place, (title, rows) in enumerate(panels.items()):
        axes = picture.panel(place % ACROSS * stride, place // ACROSS * (HEIGHT + 60), WIDTH, HEIGHT)
        xs, part = sorted(rows), table.iloc[[rows[x] for x in sorted(rows)]]
        curves = {name: [float(bound(x)) for x in xs] for name, bound in (bounds or {}).items()}
        if "sd" in part and any(re.match(r"(best\()?cs_", str(measure)) for measure in part):
            curves["⌈sd/2⌉"] = [(_range(entry)[0] + 1) // 2 for entry in part["sd"]]
        handles = _values(axes, xs, part)
        for (name, ys), dashes in zip(curves.items(), cycle(["--", ":", "-."])):
            handles += axes.plot(xs, ys, dashes, color=GREY, label=caption(name), zorder=1)
        axes.set_title(caption(title), loc="left", **TEXT)
        _scale(axes, log, xs, list(map(str, table.index)) if not title else None)
    legend(picture.axes[min(ACROSS, len(panels)) - 1], handles, shift=stride - WIDTH - 45)
    return picture.fit()


def _families(names: list[str]) -> dict[str, dict[int, int]]:
    """Map each panel's title to its rows, by the argument that varies. Other names share one untitled panel."""
    matches = [re.fullmatch(r"(.*\D:)(\d+(?:,[\d.]+)*)", name) for name in names]
    if not all(matches) or len(set(names)) < len(names):
        return {"": {row: row for row in range(len(names))}}
    parsed = [(match[1], match[2].split(",")) for match in matches if match]
    panels: dict[str, dict[int, int]] = {}
    for row, (family, arguments) in enumerate(parsed):
        columns = list(zip(*(others for name, others in parsed if name == family)))
        at = next((at for at, values in enumerate(columns) if len(set(values)) > 1 and "." not in "".join(values)), 0)
        title = family + ",".join([*arguments[:at], "n", *arguments[at + 1 :]])
        panels.setdefault(title, {})[int(arguments[at])] = row
    return panels


def _range(entry: Any) -> tuple[float, float]:
    """Read a cell. Both ends are NaN if it has no bounds."""
    match = re.fullmatch(rf"({NUMBER})(\.\.({NUMBER})?)?", str(entry))
    if not match:
        return math.nan, math.nan
    low = float(Fraction(match[1]))
    if not match[2]:
        return low, low
    return low, float(Fraction(match[3])) if match[3] else math.inf


def _values(axes: Axes, xs: list[int], part: Any) -> list[Any]:
    """Markers are hollow and differ in shape, and bars stand side by side, so that equal values hide nothing."""
    handles = []
    count = len(part.columns)
    for place, (measure, colour, marker) in enumerate(zip(part, cycle(STRONG), cycle("os^Dv<>pP*hX"))):
        ranges = list(map(_range, part[measure]))
        exact = [low if low == high else math.nan for low, high in ranges]
        style: dict[str, Any] = {"color": colour, "markerfacecolor": "none", "markersize": max(4, 9 - place)}
        handles += axes.plot(xs, exact, marker=marker, linewidth=1.2, label=caption(measure), **style)
        for x, (low, high) in zip(xs, ranges):
            beside = x + 0.3 * (place - (count - 1) / 2) / count
            if high == math.inf:
                axes.plot(beside, low, marker="$↑$", color=colour, markersize=9)
            elif low < high:
                axes.plot([beside] * 2, [low, high], marker="_", color=colour, linewidth=2, alpha=0.6)
    return handles


def _scale(axes: Axes, log: bool, xs: list[int], names: list[str] | None) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=FONT_SIZE)
    if log:
        axes.set_yscale("symlog", base=2, linthresh=1, linscale=0.5)
        axes.yaxis.set_major_formatter(ScalarFormatter())
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_ylim(bottom=0)
    if names is None:
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
        axes.set_xlabel("n", **TEXT)
    else:
        step = math.ceil(len(xs) / 16)
        axes.set_xticks(xs[::step], list(map(caption, names[::step])), rotation=90, **TEXT)
