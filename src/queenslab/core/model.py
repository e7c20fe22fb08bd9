"""What a solver gets: an instance with its givens folded into the domains.

GeneralModel       domains, and constraints of any kind. It is a `task.stated`
GroupModel         literals and groups alone. It is a `task.model`
AllDifferentModel  all-different constraints alone, in arrays. It serves as either

With all given, a model has no variable and one solution. Givens that clash give one empty domain.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from queenslab.constraints.all_different import AllDifferent
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.objective import Objective
from queenslab.core.groups import Groups, Integers, joined, split, starts_of

HIDDEN = -1


@dataclass(frozen=True, eq=False)
class Model:
    """What the three share: how their variables, numbered from 0, stand for the instance's.

    Variable v is the instance's variable `variables[v]`. The hidden ones come last, as `HIDDEN`.
    """

    variables: Integers
    _: KW_ONLY
    helpers: frozenset[int] = frozenset()
    """The variables that tell no two solutions apart, and that the others need not determine."""
    splits: Mapping[int, tuple[int, int]] = field(default_factory=dict)
    """For each of the instance's variables that is replaced by its bits, its least value and its
    step. The bits stand in its place, from the highest."""
    objective: Objective | None = None
    is_plain: bool = True
    """Whether the checker of certificates can follow all that has narrowed the domains."""

    @cached_property
    def real(self) -> int:
        """How many variables are not hidden."""
        return len(self.variables) - int(np.count_nonzero(self.variables == HIDDEN))

    @property
    def shown(self) -> list[int]:
        """The variables that tell two solutions apart: those neither hidden nor helpers."""
        return [variable for variable in range(self.real) if variable not in self.helpers]

    def free_values(self, values: list[int]) -> list[int]:
        """The value of each of the instance's variables that is no given."""
        if not self.splits:
            return values
        found = []
        named = zip(self.variables[: self.real].tolist(), values, strict=False)
        for variable, own in groupby(named, itemgetter(0)):
            least, step = self.splits.get(variable, (0, 1))
            number = 0
            for _, value in own:
                number = 2 * number + value
            found.append(least + step * number)
        return found

    def shared_fields(self) -> dict[str, Any]:
        """All but `variables`, for a model that is made from this one."""
        return {one.name: getattr(self, one.name) for one in fields(Model)[1:]}


@dataclass(frozen=True, eq=False)
class GeneralModel(Model):
    """No constraint names a given, or a value outside a domain.

    A table, a sum or some choices name nothing twice. The other kinds may.
    """

    compact_domains: Sequence[Sequence[int]]
    """Each variable's values in ascending order, as a list or a range."""
    different: tuple[AllDifferent, ...]
    others: tuple[Constraint, ...]

    def domains(self) -> list[list[int]]:
        """Each variable's values as a list."""
        return list(map(list, self.compact_domains))

    def constraints(self) -> list[tuple[list[int], list[int]]]:
        """Each all-different's members and offsets."""
        return [(list(one.variables), list(one.offsets)) for one in self.different]


@dataclass(frozen=True, eq=False)
class GroupModel(Model):
    """Variable v has the values `values[starts[v]:starts[v + 1]]`. Their indices are literals."""

    starts: Integers
    values: Integers
    groups: Groups
    added: Groups
    """The last of the groups: those that come from other kinds than all-different."""

    def domains(self) -> list[list[int]]:
        """Each variable's values as a list."""
        return list(split(self.values, self.starts))


@dataclass(frozen=True, eq=False)
class AllDifferentModel(Model):
    """`starts` and `values` are as in a `GroupModel`.

    Constraint c covers `members[scopes[c]:scopes[c + 1]]`: their values plus their `offsets` all
    differ. A variable may be a member twice, with different offsets.
    """

    starts: Integers
    values: Integers
    scopes: Integers
    members: Integers
    offsets: Integers
    others: ClassVar[tuple[Constraint, ...]] = ()
    added: ClassVar[None] = None

    @classmethod
    def from_lists(
        cls,
        variables: Integers,
        domains: Sequence[Sequence[int]],
        different: Sequence[AllDifferent],
        **shared: Any,
    ) -> "AllDifferentModel":
        members = joined([one.variables for one in different])
        offsets = joined([one.offsets for one in different])[1]
        return cls(variables, *joined(domains), *members, offsets, **shared)

    @classmethod
    def from_table(
        cls,
        variables: Integers,
        values: Integers,
        allowed: NDArray[np.bool_],
        constraints: Iterable[tuple[Integers, Integers]],
    ) -> "AllDifferentModel":
        """Build from a variables × values table, and (members, offsets) for each constraint."""
        pairs = list(constraints)
        if any(_differs_from_itself(*pair) for pair in pairs):
            return cls.unsolvable()
        nothing = np.empty(0, np.int64)
        return cls(
            variables,
            starts_of(allowed.sum(axis=1)),
            np.broadcast_to(values, allowed.shape)[allowed],
            starts_of(np.array([len(members) for members, _ in pairs], np.int64)),
            np.concatenate([nothing, *(members for members, _ in pairs)]),
            np.concatenate([nothing, *(offsets for _, offsets in pairs)]),
        )

    @classmethod
    def unsolvable(cls, is_plain: bool = True) -> "AllDifferentModel":
        return cls.from_lists(np.zeros(1, np.int64), [[]], [], is_plain=is_plain)

    def domains(self) -> list[list[int]]:
        """Each variable's values as a list."""
        return list(split(self.values, self.starts))

    @cached_property
    def compact_domains(self) -> Sequence[Sequence[int]]:
        return self.domains()

    def constraints(self) -> list[tuple[list[int], list[int]]]:
        """Each all-different's members and offsets."""
        members, offsets = split(self.members, self.scopes), split(self.offsets, self.scopes)
        return list(zip(members, offsets, strict=True))

    @property
    def different(self) -> tuple[AllDifferent, ...]:
        return tuple(
            AllDifferent("all_different", (__file__, 0), tuple(members), tuple(offsets))
            for members, offsets in self.constraints()
        )

    @cached_property
    def groups(self) -> Groups:
        """A group for each variable, and for each constraint and value."""
        domain_sizes = np.diff(self.starts)
        literals, sizes, constraint = self._literals_by_constraint_and_value()
        value_counts = np.bincount(constraint, minlength=len(self.scopes) - 1)
        spare_values = value_counts - np.diff(self.scopes)
        exact = spare_values[constraint] == 0
        useful = exact | (sizes > 1)
        # With fewer values than members, one that had to be used has no literal left.
        lost = np.zeros(np.count_nonzero(spare_values < 0), np.int64)
        parts = [
            (domain_sizes, np.arange(len(self.values)), np.ones(len(domain_sizes), np.bool_)),
            (sizes[useful], literals[np.repeat(useful, sizes)], exact[useful]),
            (lost, lost[:0], lost == 0),
        ]
        sizes, literals, exact = map(np.concatenate, zip(*parts, strict=True))
        return Groups(starts_of(sizes), literals, exact)

    def _literals_by_constraint_and_value(self) -> tuple[Integers, Integers, Integers]:
        """The literals sorted into groups, with each group's size and constraint."""
        widths = np.diff(self.starts)[self.members]
        shift = self.starts[self.members] - starts_of(widths)[:-1]
        literals = np.arange(widths.sum()) + np.repeat(shift, widths)
        shifted = self.values[literals] + np.repeat(self.offsets, widths)
        shifted -= shifted.min(initial=0)
        span = shifted.max(initial=0) + 1
        owners = np.repeat(np.arange(len(self.scopes) - 1), np.diff(self.scopes))
        keys = np.repeat(owners, widths) * span + shifted
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        return literals[order], np.diff(firsts, append=len(keys)), keys[firsts] // span


Stated = GeneralModel | AllDifferentModel
Grouped = GroupModel | AllDifferentModel


def _differs_from_itself(members: Integers, offsets: Integers) -> bool:
    """Whether a variable is a member twice with one offset: it would be in a group twice."""
    return len(set(zip(members.tolist(), offsets.tolist(), strict=True))) < len(members)
