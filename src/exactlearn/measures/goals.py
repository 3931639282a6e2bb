"""When a game is over: at one concept, or at an ε-approximation."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.measures.rules import Rules
from exactlearn_solvers.bits.sets import elements, pack
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import Limits

GOALS = ("hypothesis", "diameter")


@dataclass(frozen=True)
class Goal:
    """Under "hypothesis", some concept of the class differs from every remaining one on less than a share ε of the
    instances. Under "diameter", all remaining pairs differ on at most ε. One concept alone is always finished."""

    cls: ConceptClass
    eps: Fraction = Fraction(0)
    kind: str = "hypothesis"

    @property
    def tolerance(self) -> int:
        """On how many instances two concepts may differ and still be near."""
        allowed = self.eps * self.cls.shape[1]
        return math.floor(allowed) if self.kind == "diameter" else max(math.ceil(allowed) - 1, 0)

    def _near(self, row: int, others: np.ndarray) -> np.ndarray:
        return np.count_nonzero(others != self.cls.codes[row], axis=1) <= self.tolerance

    def answer(self, remaining: int) -> int | None:
        """The row that the learner may output, or None if the game goes on."""
        if remaining & (remaining - 1) == 0:
            return remaining.bit_length() - 1
        if not self.eps:
            return None
        rows = elements(remaining)
        candidates = np.array(rows) if self.kind == "diameter" else np.arange(len(self.cls))
        for row in rows:
            candidates = candidates[self._near(row, self.cls.codes[candidates])]
            if len(candidates) < (len(rows) if self.kind == "diameter" else 1):
                return None
        return int(candidates[0])

    def game(self, rules: Rules, limits: Limits) -> Game:
        """The rules' game, ending at this goal."""
        game = rules.game(limits)
        if not self.eps or not self.tolerance:
            return game
        rules.check_room(len(game.replies) + game.size, limits)
        near = np.empty((game.size, game.words), np.uint64)
        for row in range(game.size):
            limits.check("finding the near concepts")
            near[row] = pack(self._near(row, self.cls.codes))
        if np.bitwise_count(near).sum() == game.size:
            return game
        # Only the matrix's own symmetries are sure to keep which concepts are near.
        symmetries = game.symmetries if hasattr(rules, "symmetries") else None
        goal = "diameter" if self.kind == "diameter" else "centre"
        return replace(game, near=near, goal=goal, symmetries=symmetries)  # type: ignore[arg-type]
