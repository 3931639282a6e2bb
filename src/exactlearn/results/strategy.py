"""A learner's strategy: a tree that is worked out only where it is looked at."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.names import show
from exactlearn.core.play import Run
from exactlearn.measures.problem import Problem
from exactlearn.measures.rules import Rules
from exactlearn_solvers.bits.sets import elements

MAX_PRINTED_LINES = 2000
MAX_GRAPH_NODES = 200_000

# From the remaining concepts and the budget left to the number of a query that keeps within it. It must pickle.
Policy = Callable[[int, int], int]


@dataclass(frozen=True)
class Step:
    """A position. Either the learner has an `answer`, or it asks `query` and goes on to one of the `branches`."""

    strategy: "Strategy"
    members: int
    budget: int

    @property
    def remaining(self) -> list[Hashable]:
        return [self.strategy.problem.cls.concepts[row] for row in elements(self.members)]

    @cached_property
    def _row(self) -> int | None:
        return self.strategy.problem.ending.answer(self.members)

    @property
    def finished(self) -> bool:
        return self._row is not None

    @property
    def answer(self) -> Hashable:
        return None if self._row is None else self.strategy.problem.cls.concepts[self._row]

    @cached_property
    def number(self) -> int:
        """The query's number in the rules."""
        return self.strategy.policy(self.members, self.budget)

    @property
    def query(self) -> Any:
        return None if self.finished else self.strategy.rules.queries[self.number]

    @cached_property
    def branches(self) -> dict[Any, "Step"]:
        """The next position for each possible reply."""
        rules = self.strategy.rules
        replies = {} if self.finished else rules.split(self.members, self.number)
        return {
            reply: Step(self.strategy, members, self.budget - rules.cost(self.number, reply))
            for reply, members in replies.items()
        }

    def __str__(self) -> str:
        return f"answer {show(self.answer)}" if self.finished else show(self.query)

    def __repr__(self) -> str:
        return f"<Step {self}, with {self.members.bit_count()} concepts left>"


class Strategy:
    """A strategy that costs at most `bound`, whatever the target and the replies.

    >>> import exactlearn as el
    >>> print(el.solve(el.families.thresholds(2), "cs_min").strategy)
    ask 0
      0: answer x < 0
      1, but 1 is 0: answer x < 1
      1: answer x < 2
    """

    def __init__(self, problem: Problem, policy: Policy, bound: int) -> None:
        self.problem, self.policy, self.bound = problem, policy, bound

    @cached_property
    def rules(self) -> Rules:
        return self.problem.rules()

    @property
    def root(self) -> Step:
        return Step(self, self.rules.everyone, self.bound)

    def play(self, target: Any, teacher: Callable[[Any, Sequence[Any]], Any] | None = None) -> Run:
        """Learn `target`: a concept's name, row number or labels.

        Where the target may give several replies, `teacher(query, replies)` picks one.
        By default it is the one that leaves the most concepts.
        """
        row, step, rounds = self.problem.cls.row_of(target), self.root, []
        while not step.finished:
            allowed = {reply: after for reply, after in step.branches.items() if after.members >> row & 1}
            replies = sorted(allowed, key=lambda reply: -allowed[reply].members.bit_count())
            reply = replies[0] if teacher is None else teacher(step.query, replies)
            if reply not in replies:
                raise InputError(f"the target cannot reply {reply} to the query {show(step.query)}")
            rounds.append((step.query, reply))
            step = allowed[reply]
        return Run(tuple(rounds), step.answer, self.bound - step.budget)

    def walk(self) -> Iterator[tuple[int, Any, Step]]:
        """Yield (depth, the reply that leads there, position) for the whole tree, parents first."""
        stack: list[tuple[int, Any, Step]] = [(0, None, self.root)]
        while stack:
            depth, _, step = entry = stack.pop()
            yield entry
            stack += [(depth + 1, reply, after) for reply, after in reversed(step.branches.items())]

    def to_networkx(self) -> Any:
        """Return the tree as a DiGraph with the root 0.

        Nodes have a `label`, a `query` or an `answer`, and the `size` of the version space.
        Edges have a `label` and a `reply`.
        """
        import networkx as nx

        graph = nx.DiGraph()
        path: list[int] = []
        for node, (depth, reply, step) in enumerate(self.walk()):
            if node == MAX_GRAPH_NODES:
                raise TooLarge(f"the strategy has over {MAX_GRAPH_NODES:,} nodes; follow it from .root instead")
            action = {"answer": step.answer} if step.finished else {"query": step.query}
            graph.add_node(node, label=str(step), size=step.members.bit_count(), **action)
            path[depth:] = [node]
            if depth:
                graph.add_edge(path[-2], node, label=show(reply), reply=reply)
        return graph

    def text(self, max_lines: int | None = MAX_PRINTED_LINES) -> str:
        """The tree as indented text, a line per reply."""
        lines: list[str] = []
        for depth, reply, step in self.walk():
            if len(lines) == max_lines:
                return "\n".join([*lines, f"... cut at {max_lines:,} lines; .text(None) gives them all"])
            lines.append(f"{'  ' * depth}{show(reply)}: {step}" if depth else str(step))
        return "\n".join(lines)

    def draw(self, **options: Any) -> Any:
        """Draw the tree, and return the Matplotlib figure."""
        from exactlearn import draw

        return draw.strategy(self, **options)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Strategy for {self.problem}, at a cost of at most {self.bound}>"
