"""Itinerary: the alphabetically first route from ICN that flies every ticket once.

Plain backtracking meets the same dead end exponentially often. But a flight into a dead end
teaches something: no spare ticket leads on from there, so that flight belongs to the route's
ending. It is left out of the candidates until all the others are flown, and so no ticket is
flown more than twice. This is Hierholzer's method, told as a search.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from queenslab.errors import InputError, brief
from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input, json_text

START = "ICN"


class Itinerary(Exercise[str]):
    def __init__(self, given: Input) -> None:
        self.tickets = read(given)
        self.untried: dict[str, list[str]] = defaultdict(list)
        for origin, destination in sorted(self.tickets, reverse=True):
            self.untried[origin].append(destination)
        self.ending: list[str] = []  # from the last airport backwards

    def candidates(self) -> Iterator[str]:
        destinations = self.untried[self.path[-1] if self.path else START]
        while destinations:
            yield destinations.pop()
        if len(self.path) + len(self.ending) == len(self.tickets):
            yield self.ending.pop()

    def undo(self, airport: str) -> None:
        self.ending.append(airport)

    def goal(self) -> bool:
        return len(self.path) == len(self.tickets)

    def output(self, search: Search[str]) -> Iterator[str]:
        route = [START, *(search.first() or ())]
        # The lesson of a dead end holds only if there is a route at all.
        if Counter(pairwise(route)) != Counter(self.tickets):
            raise InputError(f"tickets: no route from {START} uses every ticket once")
        yield json.dumps(route)


def read(given: Input) -> list[tuple[str, str]]:
    [tickets] = given.fields("tickets")
    if not isinstance(tickets, list):
        raise InputError(f"tickets: expected a list, found {brief(tickets)}")
    for position, ticket in enumerate(tickets):
        place = f"tickets[{position}]"
        if not isinstance(ticket, list) or len(ticket) != 2:
            raise InputError(f"{place}: expected a pair of airports, found {brief(ticket)}")
        for airport in ticket:
            json_text(place, airport, "[A-Z]{3}", "three capital letters")
    airports = len(set(chain.from_iterable(tickets)))
    if not 3 <= airports <= 10_000:
        raise InputError(f"tickets: they name {airports} airports, expected 3..10000")
    return [(origin, destination) for origin, destination in tickets]
