"""Word ladder: the fewest changes of one letter that lead to the target through listed words.

A word is promising only when it is reached sooner than ever before. Each is then visited a few
times, however many ladders pass through it.
"""

import math
from collections.abc import Iterator

from queenslab.errors import InputError, brief
from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input, json_text


class WordLadder(Exercise[str]):
    record_format = "length {}"

    def __init__(self, given: Input) -> None:
        self.begin, self.target, self.words = read(given)
        self.soonest = {self.begin: 0}

    @property
    def word(self) -> str:
        return self.path[-1] if self.path else self.begin

    def candidates(self) -> list[str]:
        return [word for word in self.words if differences(word, self.word) == 1]

    def promising(self, word: str) -> bool:
        return len(self.path) + 1 < self.soonest.get(word, math.inf)

    def reason(self, word: str) -> str:
        return f"reached before at depth {self.soonest[word]}"

    def apply(self, word: str) -> None:
        self.soonest[word] = len(self.path)  # stays true after a backtrack, so there is no undo

    def goal(self) -> bool:
        return self.word == self.target

    def score(self) -> int:
        return -len(self.path)

    def bound(self) -> int:
        return self.score() - differences(self.word, self.target)

    def record(self, before: tuple[float, ...]) -> tuple[float, ...]:
        return (min((*before, len(self.path))),)

    def output(self, search: Search[str]) -> Iterator[str]:
        record = search.best()
        yield str(len(record[1]) if record else 0)


def differences(word: str, other: str) -> int:
    return sum(a != b for a, b in zip(word, other, strict=True))


def read(given: Input) -> tuple[str, str, list[str]]:
    begin, target, words = given.fields("begin", "target", "words")
    size = len(json_text("begin", begin, "[a-z]{3,10}", "3 to 10 lowercase letters"))
    like_begin = f"[a-z]{{{size}}}", f"{size} lowercase letters, as in begin"
    if json_text("target", target, *like_begin) == begin:
        raise InputError("target: must differ from begin")
    if not isinstance(words, list) or not 3 <= len(words) <= 50:
        raise InputError(f"words: expected a list of 3 to 50 words, found {brief(words)}")
    for position, word in enumerate(words):
        if json_text(f"words[{position}]", word, *like_begin) in words[:position]:
            raise InputError(f"words[{position}]: {word!r} is given twice, but all must differ")
    return begin, target, words
