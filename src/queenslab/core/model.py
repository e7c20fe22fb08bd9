"""The one model that serves every problem: finite domains, and constraints on them.

variable  a choice still open (a free row, an empty cell), numbered from 0
literal   one value of one variable, numbered from 0, variable by variable
group     literals of which at most one is true; in an exact group, exactly one
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from queenslab.core.constraints import AllDifferent, Constraint
from queenslab.errors import DeclinedError

Integers = NDArray[np.int64]

HIDDEN = -1
"""In `variables`, one that the lowering has added. Those come last."""


@dataclass(frozen=True, eq=False)
class Groups:
    """The Boolean view. Group g holds `literals[starts[g]:starts[g + 1]]`.

    Group v is the domain of variable v, and the constraints' groups follow. An exact group
    with no literal makes the model unsolvable. A group that forbids nothing is left out.
    """

    starts: Integers
    literals: Integers
    exact: NDArray[np.bool_]

    @classmethod
    def from_lists(cls, groups: Sequence[Sequence[int]], exact: Sequence[bool]) -> "Groups":
        return cls(*_joined(groups), np.array(exact, np.bool_))

    def __iter__(self) -> Iterator[tuple[list[int], bool]]:
        """Each group's literals as Python integers, and whether it is exact."""
        return zip(_split(self.literals, self.starts), self.exact.tolist(), strict=True)


@dataclass(frozen=True, eq=False)
class Model:
    """An instance with its givens folded into the domains.

    Variable v is the instance's variable `variables[v]`. Its domain, in ascending order, is
    `values[starts[v]:starts[v + 1]]`, and an index into `values` is a literal. Constraint c
    covers `members[scopes[c]:scopes[c + 1]]`: their values plus their `offsets` all differ.
    A variable may be a member twice, with different offsets.
    With all given, it has no variable and one solution. Givens that clash give one empty domain.
    """

    variables: Integers
    starts: Integers
    values: Integers
    scopes: Integers
    members: Integers
    offsets: Integers
    others: tuple[Constraint, ...] = ()
    """The constraints of other kinds, on the model's variables. `task.stated` alone has any."""
    added: Groups | None = None
    """What the lowering has made of those. `task.model` alone has any."""

    @classmethod
    def from_lists(
        cls,
        variables: Sequence[int],
        domains: Sequence[Sequence[int]],
        constraints: Sequence[Constraint],
    ) -> "Model":
        different = [one for one in constraints if isinstance(one, AllDifferent)]
        return cls(
            np.array(variables, np.int64),
            *_joined(domains),
            *_joined([one.variables for one in different]),
            _joined([one.offsets for one in different])[1],
            tuple(one for one in constraints if not isinstance(one, AllDifferent)),
        )

    @classmethod
    def from_table(
        cls,
        variables: Integers,
        values: Integers,
        allowed: NDArray[np.bool_],
        constraints: Iterable[tuple[Integers, Integers]],
    ) -> "Model":
        """Build from a variables × values table, and (members, offsets) for each constraint."""
        pairs = list(constraints)
        if any(_differs_from_itself(*pair) for pair in pairs):
            return cls.unsolvable()
        nothing = np.empty(0, np.int64)
        return cls(
            variables,
            _starts(allowed.sum(axis=1)),
            np.broadcast_to(values, allowed.shape)[allowed],
            _starts(np.array([len(members) for members, _ in pairs], np.int64)),
            np.concatenate([nothing, *(members for members, _ in pairs)]),
            np.concatenate([nothing, *(offsets for _, offsets in pairs)]),
        )

    @classmethod
    def unsolvable(cls) -> "Model":
        return cls.from_table(
            np.zeros(1, np.int64), np.empty(0, np.int64), np.empty((1, 0), np.bool_), []
        )

    def domains(self) -> list[list[int]]:
        """Each variable's values, as Python integers."""
        return list(_split(self.values, self.starts))

    def constraints(self) -> list[tuple[list[int], list[int]]]:
        """Each all-different's members and offsets, as Python integers."""
        if self.added is not None:
            raise DeclinedError(
                "task.model.constraints() would leave out all but all-different; use "
                "task.model.groups, or task.stated.constraints() with task.stated.others"
            )
        members, offsets = _split(self.members, self.scopes), _split(self.offsets, self.scopes)
        return list(zip(members, offsets, strict=True))

    @cached_property
    def groups(self) -> Groups:
        """The Boolean view: a group for each variable, and for each constraint and value."""
        if self.others:
            raise DeclinedError(
                f"these groups would leave out the {self.others[0].kind} constraints; "
                "those of task.model have them"
            )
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
        if added := self.added:
            parts.append((np.diff(added.starts), added.literals, added.exact))
        sizes, literals, exact = map(np.concatenate, zip(*parts, strict=True))
        return Groups(_starts(sizes), literals, exact)

    def _literals_by_constraint_and_value(self) -> tuple[Integers, Integers, Integers]:
        """The literals sorted into groups, with each group's size and constraint."""
        widths = np.diff(self.starts)[self.members]
        shift = self.starts[self.members] - _starts(widths)[:-1]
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


def _differs_from_itself(members: Integers, offsets: Integers) -> bool:
    """Whether a variable is a member twice with one offset: it would be in a group twice."""
    return len(set(zip(members.tolist(), offsets.tolist(), strict=True))) < len(members)


def _starts(sizes: Integers) -> Integers:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def _joined(lists: Sequence[Sequence[int]]) -> tuple[Integers, Integers]:
    """Where each list starts, and all their items."""
    starts = _starts(np.fromiter(map(len, lists), np.int64, len(lists)))
    return starts, np.fromiter(chain.from_iterable(lists), np.int64, starts[-1])


def _split(items: Integers, starts: Integers) -> Iterator[list[int]]:
    return (items[start:end].tolist() for start, end in pairwise(starts.tolist()))
