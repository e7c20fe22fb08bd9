"""What an exercise adds to a tree."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from queenslab.search import Search, Tree
from queenslab.search.tree import Candidate


class Exercise(Tree[Candidate]):
    """A tree that is made from the judge's input."""

    grid: Sequence[str] = ()
    """The letters for a trace to draw, where each candidate numbers a cell in reading order."""

    @abstractmethod
    def output(self, search: Search[Candidate]) -> Iterator[str]:
        """The lines that the judge expects, given a search of this tree."""

    def label(self, candidate: Candidate, /) -> str:
        """The candidate as a trace shows it, whatever the state."""
        return str(candidate)
