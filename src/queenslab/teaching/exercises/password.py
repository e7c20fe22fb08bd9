"""Password: the words of L given letters, in alphabetical order, with a vowel and two consonants.

A letter is promising only if the letters after it can still finish such a word, so every branch
leads to a solution.
"""

from collections.abc import Iterator

from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input


class Password(Exercise[str]):
    def __init__(self, given: Input) -> None:
        self.length = given.number("L", 3, 15)
        count = given.number("C", self.length, 15)
        self.letters = sorted(
            given.word(f"letter {i + 1} of {count}", "[a-z]", "one lowercase letter")
            for i in range(count)
        )
        given.require_different(self.letters)

    def candidates(self) -> list[str]:
        return self.after(self.path[-1]) if self.path else self.letters

    def promising(self, letter: str) -> bool:
        return not self.reason(letter)

    def reason(self, letter: str) -> str:
        word, rest = [*self.path, letter], self.after(letter)
        room = self.length - len(word)
        if len(rest) < room:
            return "too few letters follow"
        if vowels(word) + min(room, vowels(rest)) < 1:
            return "no vowel can follow"
        if consonants(word) + min(room, consonants(rest)) < 2:
            return "too few consonants can follow"
        return ""

    def goal(self) -> bool:
        return len(self.path) == self.length

    def output(self, search: Search[str]) -> Iterator[str]:
        return map("".join, search.solutions())

    def after(self, letter: str) -> list[str]:
        return self.letters[self.letters.index(letter) + 1 :]


def vowels(letters: list[str]) -> int:
    return sum(letter in "aeiou" for letter in letters)


def consonants(letters: list[str]) -> int:
    return len(letters) - vowels(letters)
