"""What the narrow search tries next, in order to bring the upper bound down."""


class Descent:
    """First it finds the least budget with which the best-ranked queries alone will do, since failing so is quick.

    Then it lowers the budget until it fails, and widens by half.
    """

    def __init__(self) -> None:
        self.width = 1
        self.floor = 0  # Smaller budgets have failed at this width.
        self.has_succeeded = False

    def budget(self, lower: int, upper: int) -> int:
        if self.floor >= upper:
            self.width, self.floor = (3 * self.width + 1) // 2, 0
        floor = max(self.floor, lower)
        if self.width == 1 and not self.has_succeeded:
            return min(floor + (floor - lower) // 4, upper - 1)
        return upper - 1 - (upper - floor) // 4

    def hear(self, budget: int, bound: int) -> None:
        if bound <= budget:
            self.has_succeeded = True
        else:
            self.floor = bound
