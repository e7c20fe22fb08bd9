"""Which cost to ask for next, when optimising by verdicts. Less is better."""

PATIENCE = 8
"""After so many small improvements in a row, it asks for twice as much each time."""


class Descent:
    """`cost` is the best so far, and no solution costs less than `floor`."""

    def __init__(self, cost: int, floor: int | None = None) -> None:
        self.cost, self.floor = cost, floor
        self._first, self._step, self._streak = cost, 1, 0

    @property
    def wanted(self) -> int:
        """The most that the next solution may cost."""
        wanted = self.cost - self._step
        return wanted if self.floor is None else max(wanted, (self.floor + self.cost - 1) // 2)

    def refuted(self) -> None:
        self.floor, self._step = self.wanted + 1, max(1, self._step // 2)

    def improved(self, cost: int) -> None:
        """A gain is small beside what was asked, or beside all the gains before it."""
        gain, self.cost = self.cost - cost, cost
        is_small = gain < 2 * self._step or PATIENCE * gain < self._first - cost
        self._streak = self._streak + 1 if is_small else 0
        if self._streak >= PATIENCE:
            self._step = 2 * max(self._step, gain // 2)
