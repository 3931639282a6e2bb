"""A learner's strategy. On a table it is a tree, which is worked out only where it is looked at."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from exactlearn.core.bounds import Number, in_full
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.names import show
from exactlearn.core.play import Dialogue, Run, play
from exactlearn.measures.objective import Objective
from exactlearn.measures.objectives.mean import Mean
from exactlearn.measures.policies import FormulaPolicy, Step, TablePolicy, TieBreak
from exactlearn.measures.problem import Problem
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.rules import Rules

if TYPE_CHECKING:
    from networkx import DiGraph

    from exactlearn.pictures.canvas import Picture

MAX_PRINTED_LINES = 2000
MAX_GRAPH_NODES = 200_000


class Strategy:
    """A strategy that achieves `bound`. Beyond tables it can be played and printed, but it has no tree.

    >>> import exactlearn as el
    >>> print(el.solve(el.families.thresholds(2), "cs_min").strategy)
    ask 0
      0: answer x < 0
      1, but 1 is 0: answer x < 1
      1: answer x < 2
    """

    def __init__(self, problem: Problem, policy: TablePolicy | FormulaPolicy, bound: Number) -> None:
        self.problem, self.policy, self.bound = problem, policy, bound

    @cached_property
    def _rules(self) -> Rules:
        return self._game.rules(self.problem)

    @property
    def _game(self) -> QueryGame:
        measure = self.problem.measure
        return measure.game if isinstance(measure, Objective) else self.problem.game

    @property
    def root(self) -> Step:
        """The first position of the tree. Raises `TooLarge` beyond tables."""
        if isinstance(self.policy, FormulaPolicy):
            raise TooLarge(f"the strategy for {self.problem} is beyond tables, so it has no tree; print it or play it")
        return Step(self._rules, self.policy, self._rules.everyone, self.bound)

    def play(self, target: Any, teacher: TieBreak | None = None) -> Run:
        """Learn one concept.

        Args:
            target: A concept's name, row number or labels. Beyond tables, a `Concept` or parameter values.
            teacher: `teacher(query, replies)` picks one where the target may give several. By default, on a
                table, it is the reply that leaves the most concepts.
        """
        if isinstance(self.policy, FormulaPolicy):
            return self.policy.play(target, teacher)
        row = self.problem.cls.row_of(target)
        step = self.root

        def learner() -> Dialogue:
            nonlocal step
            while not step.finished:
                reply = yield step.query
                step = step.branches[reply]
            return step.answer

        def reply_to(query: Any) -> Any:
            replies = [reply for reply, after in step.branches.items() if after.members >> row & 1]
            replies.sort(key=lambda reply: -step.branches[reply].members.bit_count())
            reply = replies[0] if teacher is None else teacher(query, replies)
            if reply not in replies:
                raise InputError(f"the target cannot reply {reply} to the query {show(query)}")
            return reply

        return play(learner(), reply_to, lambda _, reply: step.cost(reply))

    def walk(self) -> Iterator[tuple[int, Any, Step]]:
        """Yield (depth, the reply that leads there, position) for the whole tree, parents first."""
        return self.root.walk()

    def distribution(self) -> dict[int, Fraction]:
        """For a strategy of `mean`, the chance of each number of queries under the prior."""
        if not isinstance(measure := self.problem.measure, Mean):
            raise InputError(f"{measure} is a worst case; only a strategy for a mean, such as mean(mq), has a prior")
        weights, shares = measure.weights(self.problem.cls), Counter[int]()
        for depth, _, step in self.walk():
            if step.finished:
                shares[depth] += weights[step.members.bit_length() - 1]
        return {cost: Fraction(shares[cost], shares.total()) for cost in sorted(shares)}

    def to_networkx(self) -> "DiGraph[int]":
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

    def _lines(self) -> Iterator[str]:
        if isinstance(self.policy, FormulaPolicy):
            yield from self.policy.lines()
            yield "answer the one concept that could have given the replies"
            return
        for depth, reply, step in self.walk():
            yield f"{'  ' * depth}{show(reply)}: {step}" if depth else str(step)

    def text(self, max_lines: int | None = MAX_PRINTED_LINES) -> str:
        """The tree as indented text, a line per reply. Beyond tables, what is asked in turn.

        Args:
            max_lines: Where to cut the text, or None for all of it.
        """
        lines = self._lines()
        shown = list(islice(lines, max_lines))
        if next(lines, None) is not None:
            shown.append(f"... cut at {max_lines:,} lines; .text(None) gives them all")
        return "\n".join(shown)

    def draw(self, depth: int | None = None) -> "Picture":
        """Draw the tree. Where mistakes are counted, the replies that are mistakes are red.

        Args:
            depth: How many queries to show. By default, all.
        """
        from exactlearn.pictures.tree import tree

        return tree(self.root, f"{self.problem} ≤ {in_full(self.bound)}", self._game.counts_mistakes, depth)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Strategy for {self.problem}, at a cost of at most {in_full(self.bound)}>"
