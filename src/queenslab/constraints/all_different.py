"""`all_different`: no two values are equal, once each has its offset added."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Self

from queenslab.constraints.constraint import Constraint, Decomposition, Partial
from queenslab.constraints.domains import Domains, require
from queenslab.constraints.statement import Statement, caller


def all_different(
    model: Statement, variables: Iterable[int], offsets: Iterable[int] | None = None
) -> None:
    """The values plus their offsets differ. A variable may appear twice."""
    kind = "all_different"
    members = model._variables(kind, variables)
    shifts = (0,) * len(members)
    if offsets is not None:
        shifts = model._one_for_each(kind, "offsets", offsets, members)
    model.constraints.append(AllDifferent(kind, caller(), members, shifts))


@dataclass(frozen=True, slots=True)
class AllDifferent(Constraint):
    offsets: tuple[int, ...]

    @property
    def terms(self) -> list[tuple[int, int]]:
        return list(zip(self.variables, self.offsets, strict=True))

    def broken(self, values: Partial) -> bool:
        terms = zip(self.variables, self.offsets, strict=True)
        taken = [x + offset for variable, offset in terms if (x := values[variable]) is not None]
        return len(set(taken)) < len(taken)

    def survivors(
        self, values: list[int | None], open_values: dict[int, list[int]]
    ) -> dict[int, list[int]]:
        terms, found = self.terms, dict[int, list[int]]()
        taken = {x + offset for variable, offset in terms if (x := values[variable]) is not None}
        for variable, offset in terms:
            if variable in open_values:
                left = found.get(variable, open_values[variable])
                found[variable] = [x for x in left if x + offset not in taken]
        differs_from_itself = len(set(terms)) < len(terms)
        return {variable: [] for variable in found} if differs_from_itself else found

    @property
    def survivor_cost(self) -> float:
        return 1 / 3

    def folded(self, domains: Domains) -> Constraint | None:
        terms, givens = self.terms, domains.givens
        taken = {givens[v] + offset for v, offset in terms if v in givens}
        free = [term for term in terms if term[0] not in givens]
        require(len(taken) + len(set(free)) == len(terms))
        for variable, offset in free if taken else ():
            domains.remove(variable, taken, offset)
        if len({variable for variable, _ in free}) < 2:
            return None
        return AllDifferent(self.kind, self.source, *zip(*free, strict=True)) if taken else self

    def fitted(self, domains: Domains) -> Self:
        return self

    def decompose(self, model: Decomposition) -> None:
        domains, by_value = model.domains, model.takes("at_most_one", "exactly_one")
        if (is_wide := any(map(domains.is_wide, self.variables))) or not by_value:
            entries = 64 if is_wide else 3  # A wide pair will be a sum of its bits.
            domains.require_room(entries * comb(len(self.variables), 2))
            for (a, offset), (b, other) in combinations(self.terms, 2):
                model.linear([(a, 1), (b, -1)], "!=", other - offset)
            return
        sharing = defaultdict(list)
        domains.require_room(sum(len(domains.values(variable)) for variable in self.variables))
        for variable, offset in self.terms:
            for value in domains.values(variable):
                sharing[value + offset].append((variable, value))
        kind = "exactly_one" if len(sharing) == len(self.variables) else "at_most_one"
        for choices in sharing.values():
            model.choices(kind, choices)
