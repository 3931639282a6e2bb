"""A strategy as a tree that grows from left to right, so that every label has a line of its own."""

from dataclasses import dataclass, field
from typing import Any

from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.transforms import Bbox

from exactlearn.core.arguments import whole
from exactlearn.core.errors import TooLarge
from exactlearn.measures.policies import Step
from exactlearn.pictures.canvas import GREY, STRONG, TEXT, Picture, caption, width_of

MAX_NODES = 2000
MAX_FANNED_DEPTH = 12  # A deeper tree is indented like an outline, or it would be metres wide.
ROW, BOX, PAD, STEM = 20, 15, 4, 10  # Points.
QUERY, ANSWER, CUT = "#dce8f5", "#e3f1df", "#eeeeee"


@dataclass
class Node:
    text: str
    fill: str
    depth: int
    reply: str = ""
    mistake: bool = False
    children: list["Node"] = field(default_factory=list)
    start: float = 0  # Where the reply's text begins.
    left: float = 0
    y: float = 0

    @property
    def right(self) -> float:
        return self.left + width_of(self.text) + 2 * PAD


def tree(root: Step, title: str, counts_mistakes: bool, depth: int | None) -> Picture:
    """Draw the tree from `root` down to `depth` queries. If it `counts_mistakes`, the replies that cost are red."""
    nodes = _nodes(root, counts_mistakes, None if depth is None else whole("depth", depth))
    outline = max(node.depth for node in nodes) > MAX_FANNED_DEPTH
    lines = _indent(nodes) if outline else _fan(nodes)
    title = caption(title)
    width = max(width_of(title), *(node.right for node in nodes))
    height = max(node.y for node in nodes) + 2 * ROW
    picture = Picture()
    axes = picture.panel(0, 0, width, height)
    axes.set(xlim=(0, width), ylim=(height - 1.5 * ROW, -1.5 * ROW))
    axes.set_axis_off()
    boxes = [
        [(x, node.y + up * BOX / 2) for x, up in ((node.left, -1), (node.right, -1), (node.right, 1), (node.left, 1))]
        for node in nodes
    ]
    style: dict[str, Any] = {"edgecolors": GREY, "linewidths": 0.7, "clip_on": False}
    axes.add_collection(LineCollection(lines, **style), autolim=False)
    axes.add_collection(PolyCollection(boxes, facecolors=[node.fill for node in nodes], **style), autolim=False)
    axes.text(0, -1.2 * ROW, title, va="center_baseline", **TEXT)
    for node in nodes:
        axes.text((node.left + node.right) / 2, node.y + 3, node.text, ha="center", **TEXT)
        if node.depth:
            axes.text(node.start, node.y + 3, node.reply, color=STRONG[1] if node.mistake else "black", **TEXT)
    return picture.fit(Bbox.from_bounds(0, -height / 72, width / 72, height / 72))


def _nodes(root: Step, counts_mistakes: bool, cut: int | None) -> list[Node]:
    """List the tree, parents first."""
    nodes: list[Node] = []
    path: list[tuple[Node, Step]] = []
    for depth, reply, step in root.walk(cut):
        if len(nodes) == MAX_NODES:
            raise TooLarge(f"the strategy has over {MAX_NODES:,} nodes; draw its top with --depth (depth=)")
        if step.finished:
            node = Node(caption(step.answer), ANSWER, depth)
        elif depth == cut:
            node = Node(f"{step.members.bit_count():,} concepts left", CUT, depth)
        else:
            node = Node(caption(step.query), QUERY, depth)
        nodes.append(node)
        path[depth:] = [(node, step)]
        if depth:
            parent, asked = path[-2]
            parent.children.append(node)
            node.reply = caption(reply)
            node.mistake = counts_mistakes and asked.cost(reply) > 0
    return nodes


def _fan(nodes: list[Node]) -> list[Any]:
    """Give each leaf a row, and put a parent midway between its children. Return the edges."""
    for row, leaf in enumerate(node for node in nodes if not node.children):
        leaf.y = row * ROW
    for node in reversed(nodes):
        if node.children:
            node.y = (node.children[0].y + node.children[-1].y) / 2
    lines: list[Any] = []
    for node in nodes:
        if node.children:
            fork = node.right + STEM
            lines.append([(node.right, node.y), (fork, node.y)])
            lines += _branch(node, fork, node.y, max(width_of(child.reply) for child in node.children))
    return lines


def _indent(nodes: list[Node]) -> list[Any]:
    """Give each node a row, a step to the right of its parent. Return the edges."""
    for row, node in enumerate(nodes):
        node.y = row * ROW
    return [line for node in nodes for line in _branch(node, node.start + 2, node.y + BOX / 2, 0)]


def _branch(parent: Node, fork: float, top: float, room: float) -> list[Any]:
    """Place the children beside a vertical line at `fork`, with `room` for their replies."""
    lines: list[Any] = []
    for child in parent.children:
        child.start = fork + STEM
        end = child.start + width_of(child.reply)
        child.left = max(end, child.start + room) + STEM
        lines.append([(fork, top), (fork, child.y), (child.start - 2, child.y)])
        lines.append([(end + 1, child.y), (child.left, child.y)])
    return lines
