"""Labels as colours: a class as a matrix, and a run on the grid of instances."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.play import Run
from exactlearn.measures.policies import Step
from exactlearn.pictures.canvas import FONT_SIZE, GREY, LIGHT, TEXT, Picture, caption, legend, width_of
from exactlearn_solvers.bits.sets import elements

CELL, MAX_NAMED, MAX_SAMPLES, MAX_LEGEND = 14, 128, 2000, 24
MAX_GRID_SIDE, MAX_ROUNDS, PANELS_ACROSS = 64, 48, 4
ASKED: dict[str, Any] = {"marker": "o", "color": "black", "linestyle": "", "markersize": 7}
SHOWN: dict[str, Any] = {"marker": "D", "color": "black", "markerfacecolor": "white", "linestyle": "", "markersize": 6}
UNSETTLED: dict[str, Any] = {"marker": ".", "color": GREY, "linestyle": "", "markersize": 3}


def matrix(cls: Any) -> Picture:
    """Draw a class with a row per concept. Names are shown up to 128 to a side.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
    """
    cls = as_class(cls)
    height, width = (size * CELL if size <= MAX_NAMED else 500 for size in cls.shape)
    picture, colours = Picture(), _colours(cls)
    axes = picture.panel(0, 0, width, height)
    down, across = (math.ceil(size / MAX_SAMPLES) for size in cls.shape)
    _paint(axes, colours[cls.codes[::down, ::across]], cls.concepts, cls.instances, CELL)
    sampled = " (a sample of them)" if down * across > 1 else ""
    axes.set_title(
        caption(f"{cls.name}: {len(cls):,} concepts, {cls.shape[1]:,} instances{sampled}"), loc="left", **TEXT
    )
    legend(axes, _label_handles(cls, colours, range(len(colours))))
    return picture.fit()


def run_on_grid(step: Step, target: Any, run: Run) -> Picture:
    """Draw a run that starts at `step`: a panel per round, over the target's labels."""
    cls, rounds = step.rules.cls, run.rounds
    labelling = cls.codes[cls.row_of(target)]
    if len(rounds) > MAX_ROUNDS:
        raise TooLarge(f"the run has {len(rounds)} rounds; the limit for a picture is {MAX_ROUNDS}")
    xs, ys, columns, rows = _places(cls)
    colours = _colours(cls)
    image = np.zeros((len(rows), len(columns), 4), np.uint8)
    image[ys, xs] = colours[labelling]
    panels = []
    for number, (query, reply) in enumerate(rounds, 1):
        step = step.branches[reply]
        left = elements(step.members)
        lines = [f"{number}. {caption(query)}", caption(reply), f"{len(left):,} left"]
        ends = [getattr(query, "instance", None), getattr(reply, "point", None)]
        panels.append((lines, ends, (cls.codes[left] != labelling).any(axis=0)))
    panels = panels or [(["no query is needed"], [None, None], np.zeros(len(xs), bool))]
    cell = max(CELL, min(28, 130 // max(len(rows), len(columns))))
    width, height = cell * len(columns), cell * len(rows)
    stride = max(width, *(width_of(line) for panel in panels for line in panel[0])) + max(map(width_of, rows)) + 24
    drop = height + max(map(width_of, columns)) + 70
    across = max(1, min(PANELS_ACROSS, len(panels), int(800 // stride)))
    picture = Picture()
    for place, (lines, ends, unsettled) in enumerate(panels):
        axes = picture.panel(place % across * stride, place // across * drop, width, height)
        _paint(axes, image, rows, columns, cell)
        axes.set_title("\n".join(lines), loc="left", **TEXT)
        axes.plot(xs[unsettled], ys[unsettled], **UNSETTLED)
        columns_at = [None if end is None else cls.column_of(end) for end in ends]
        points = [None if at is None else (xs[at], ys[at]) for at in columns_at]
        for point, style in zip(points, (ASKED, SHOWN)):
            if point is not None:
                axes.plot(*point, **style)
        if points[0] is not None and points[1] is not None:
            axes.annotate("", points[1], points[0], arrowprops={"arrowstyle": "->", "shrinkA": 4, "shrinkB": 4})
    markers = {"query": ASKED, "contrast": SHOWN, "label still open": UNSETTLED}
    handles = _label_handles(cls, colours, np.unique(labelling).tolist())
    handles += [Line2D([], [], label=name, **style) for name, style in markers.items()]
    name = caption(cls.concepts[cls.row_of(target)])
    legend(picture.axes[across - 1], handles, f"target {name}", max(0, stride - width - max(map(width_of, rows)) - 24))
    return picture.fit()


def _places(cls: ConceptClass) -> tuple[NDArray[Any], NDArray[Any], list[str], list[str]]:
    """Return each instance's column and row in the grid, and the names of the columns and of the rows."""
    count = cls.shape[1]
    if cls.coordinates is None:
        xs, columns = np.arange(count), list(map(caption, cls.instances))
        ys, rows = np.zeros(count, int), [""]
    else:
        half, points = (cls.coordinates.shape[1] + 1) // 2, cls.coordinates.tolist()
        xs, columns = _axis([tuple(point[:half]) for point in points], descending=False)
        ys, rows = _axis([tuple(point[half:]) for point in points], descending=True)
    if max(len(columns), len(rows)) > MAX_GRID_SIDE:
        raise TooLarge(f"the grid would be {len(columns):,} by {len(rows):,}; the limit is {MAX_GRID_SIDE} to a side")
    if len(set(zip(xs.tolist(), ys.tolist()))) < count:
        raise InputError(f"two instances of {cls.name} have the same coordinates, so no grid can show both")
    return xs, ys, columns, rows


def _axis(parts: list[tuple[Any, ...]], descending: bool) -> tuple[NDArray[Any], list[str]]:
    order = {part: place for place, part in enumerate(sorted(set(parts), reverse=descending))}
    return np.array([order[part] for part in parts]), [caption(p[0] if len(p) == 1 else p) for p in order]


def _colours(cls: ConceptClass) -> NDArray[np.uint8]:
    count = len(cls.labels)
    rgba = to_rgba_array(LIGHT[:count]) if count <= len(LIGHT) else colormaps["turbo"](np.linspace(0.1, 0.9, count))
    return (255 * rgba).round().astype(np.uint8)


def _paint(axes: Axes, image: Any, rows: Sequence[Any], columns: Sequence[Any], cell: int) -> None:
    axes.imshow(image, aspect="auto", interpolation="nearest", extent=(-0.5, len(columns) - 0.5, len(rows) - 0.5, -0.5))
    axes.autoscale(False)
    axes.tick_params(length=0, labelsize=FONT_SIZE)
    for axis, names in ((axes.xaxis, columns), (axes.yaxis, rows)):
        if len(names) <= MAX_NAMED:
            texts = list(map(caption, names))
            upright = axis is axes.xaxis and max(map(width_of, texts)) > cell - 2
            axis.set_ticks(range(len(names)), texts, rotation=90 if upright else 0, **TEXT)
    if max(len(rows), len(columns)) <= MAX_NAMED:
        axes.vlines(np.arange(1, len(columns)) - 0.5, -0.5, len(rows) - 0.5, "white", linewidth=0.8)
        axes.hlines(np.arange(1, len(rows)) - 0.5, -0.5, len(columns) - 0.5, "white", linewidth=0.8)


def _label_handles(cls: ConceptClass, colours: NDArray[np.uint8], codes: Sequence[int]) -> list[Any]:
    shown = codes if len(codes) <= MAX_LEGEND else [codes[0], codes[len(codes) // 2], codes[-1]]
    return [Patch(facecolor=colours[c] / 255, edgecolor=GREY, label=f"label {caption(cls.labels[c])}") for c in shown]
