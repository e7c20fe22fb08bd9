"""Classic backtracking exercises, each with the input and output of its online judge."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from queenslab.errors import unknown
from queenslab.teaching.exercises.alphabet_path import AlphabetPath
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.good_sequence import GoodSequence
from queenslab.teaching.exercises.handover import Handover, NQueen, SudokuGrid
from queenslab.teaching.exercises.insert_operators import InsertOperators
from queenslab.teaching.exercises.itinerary import Itinerary
from queenslab.teaching.exercises.max_difference import MaxDifference
from queenslab.teaching.exercises.n_and_m import VARIANTS, NAndM
from queenslab.teaching.exercises.password import Password
from queenslab.teaching.exercises.reading import Input
from queenslab.teaching.exercises.subset_sum import SubsetSum
from queenslab.teaching.exercises.word_ladder import WordLadder


class Entry(NamedTuple):
    """An exercise in the catalogue. `number` is its number at the online judge."""

    name: str
    number: int
    summary: str
    make: Callable[[Input], Exercise[Any] | Handover]
    judge: str = "Baekjoon"

    def read(self, text: str) -> Exercise[Any] | Handover:
        given = Input(text)
        exercise = self.make(given)
        given.end()
        return exercise


_N_AND_M_NUMBERS = (*range(15649, 15653), *range(15654, 15658), *range(15663, 15667))

CATALOGUE = (
    *(
        Entry(f"n-and-m-{i}", number, variant.summary, partial(NAndM, variant))
        for i, (number, variant) in enumerate(zip(_N_AND_M_NUMBERS, VARIANTS, strict=True), 1)
    ),
    Entry("subset-sum", 1182, "count the subsets with a given total", SubsetSum),
    Entry("n-queen", 9663, "count the solutions of an empty board", NQueen),
    Entry("sudoku", 2580, "fill a 9×9 grid", SudokuGrid),
    Entry("insert-operators", 14888, "the extremes that given operators reach", InsertOperators),
    Entry("password", 1759, "sorted words with a vowel and two consonants", Password),
    Entry("max-difference", 10819, "the order with the widest gaps", MaxDifference),
    Entry("alphabet-path", 1987, "the longest walk that repeats no letter", AlphabetPath),
    Entry("good-sequence", 2661, "the least digits with no doubled block", GoodSequence),
    Entry("word-ladder", 43163, "the fewest one-letter changes", WordLadder, "Programmers"),
    Entry("itinerary", 43164, "the first route that uses every ticket", Itinerary, "Programmers"),
)


def find_exercise(name: str) -> Entry:
    """Look up an exercise by its name, or by its number at the online judge."""
    for entry in CATALOGUE:
        if name.lower() in (entry.name, str(entry.number)):
            return entry
    raise unknown("exercise", name, (entry.name for entry in CATALOGUE))
