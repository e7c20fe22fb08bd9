"""Backtracking: describe a `Tree`, and a `Search` walks it depth first.

state      where the search stands; the first one is the root
candidate  one way to go on from a state
path       the candidates that lead from the root to the state
promising  said of a candidate that may still lead to a goal
branch     to apply a candidate and go down to its state
prune      to leave out a candidate, and so everything below it
backtrack  to undo the last branch and go back up
goal       a state that is wanted; nothing below it is searched
solution   the path to a goal
walk       one pass over the tree, from the root
step       one branch, pruning, backtrack or solution, as an observer is told of it
key        what makes two states the same, whichever paths led to them
score      what a goal is worth; the record is the highest so far, with its solution
bound      a score that no goal at or below a state can exceed
"""

from queenslab.search.engine import LimitReached, Search, Step
from queenslab.search.tree import Tree

__all__ = ["LimitReached", "Search", "Step", "Tree"]
