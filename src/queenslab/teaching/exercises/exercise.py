"""What an exercise adds to a tree."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from queenslab.search import Search, Tree
from queenslab.search.tree import Candidate


class Exercise(Tree[Candidate]):
    """A tree that is made from the judge's input."""

    grid: Sequence[str] = ()
    """The letters for a trace to draw, where each candidate numbers a cell in reading order."""
    record_format = ""
    """How a trace words the numbers of `record`, if the exercise keeps one."""

    @abstractmethod
    def output(self, search: Search[Candidate]) -> Iterator[str]:
        """The lines that the judge expects, given a search of this tree."""

    def record(self, before: tuple[float, ...]) -> tuple[float, ...]:
        """At a goal, the numbers that the output has so far. At the first, `before` is empty."""
        return (max((*before, self.score())),)
