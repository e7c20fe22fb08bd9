"""Finding a counting argument that an instance has no solution, with a name for each part.

demand  a group in which every solution makes a choice
supply  a group in which no solution makes two
"""

from collections.abc import Container
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from queenslab.constraints.all_different import AllDifferent
from queenslab.core.certificate import Certificate, certificate_fault
from queenslab.core.instance import GroupName, Instance, Pairwise
from queenslab.core.stated_groups import Choice, StatedGroup, StatedGroups
from queenslab.errors import DeclinedError, PluginError, brief, call_plugin, place_of


class Term(NamedTuple):
    """A group with its open choices, and a weight above 0."""

    name: GroupName
    weight: int
    choices: tuple[Choice, ...]

    def to_json(self) -> dict[str, Any]:
        return {"name": str(self.name), "weight": self.weight, "choices": self.choices}


@dataclass(frozen=True)
class Argument:
    """A count that refutes an instance: its choices need more supply than there is.

    Each choice uses up at least as much supply as it meets demand, yet demand exceeds supply.
    """

    demands: tuple[Term, ...]
    supplies: tuple[Term, ...]

    @property
    def needed(self) -> int:
        return sum(term.weight for term in self.demands)

    @property
    def available(self) -> int:
        return sum(term.weight for term in self.supplies)

    @property
    def certificate(self) -> Certificate:
        import numpy as np

        terms = self.demands + self.supplies
        lists = (
            [term.weight for term in self.demands] + [-term.weight for term in self.supplies],
            [0, *accumulate(len(term.choices) for term in terms)],
            [variable for term in terms for variable, _ in term.choices],
            [value for term in terms for _, value in term.choices],
        )
        return Certificate(*(np.array(items, np.int64) for items in lists))

    def to_json(self) -> dict[str, Any]:
        return {
            "needed": self.needed,
            "available": self.available,
            "demands": [term.to_json() for term in self.demands],
            "supplies": [term.to_json() for term in self.supplies],
        }


def counting_argument(instance: Instance, seconds: float) -> Argument | None:
    """The plainest counting argument found in time, passed by the checker of certificates."""
    try:
        terms = _weighted_groups(instance, seconds)
        argument = Argument(
            tuple(term for term in terms if term.weight > 0),
            tuple(term._replace(weight=-term.weight) for term in terms if term.weight < 0),
        )
        return None if certificate_fault(instance, argument.certificate) else argument
    except DeclinedError:  # It is too large to check.
        return None


def _weighted_groups(instance: Instance, seconds: float) -> list[Term]:
    """Weights that refute the instance, on its stated groups: the model's have no names."""
    from queenslab.core.groups import Groups
    from queenslab.lowering.relaxation import refuting_weights

    rules = StatedGroups(instance, only=_givens(instance))
    groups = [g for g in rules.groups if not any(rules.is_settled(v) for v, _ in g.choices)]
    literal: dict[Choice, int] = {}
    lists = [[literal.setdefault(x, len(literal)) for x in sorted(g.choices)] for g in groups]
    arrays = Groups.from_lists(lists, [group.exact for group in groups])
    weights = refuting_weights(arrays.starts, arrays.literals, arrays.exact, seconds)
    if weights is None:
        return []
    return [
        Term(_name(instance, group), weight, tuple(sorted(group.choices)))
        for group, weight in zip(groups, weights.tolist(), strict=True)
        if weight
    ]


def _givens(instance: Instance) -> Container[int]:
    """The variables that a reader sees as given. A row with one open square is not among them."""
    if isinstance(instance, Pairwise):
        return instance.fixed
    return {v for v, domain in enumerate(instance.stated.domains) if len(domain) == 1}


def _name(instance: Instance, group: StatedGroup) -> GroupName:
    own = call_plugin(instance.group_name, group.constraint, group.which)
    if isinstance(own, GroupName):
        return own
    if own is not None:
        wanted = "group_name returns a queenslab.GroupName or None"
        raise PluginError(f"{place_of(instance.group_name)}: {wanted}, not {brief(own)}")
    if group.constraint is None:
        if type(instance).variable_name is Instance.variable_name:
            return GroupName("variable", group.which)
        return GroupName("variable", str(call_plugin(instance.variable_name, group.which)))
    constraint = instance.stated.constraints[group.constraint]
    if not isinstance(constraint, AllDifferent):
        return GroupName("constraint", str(constraint))
    offsets = ", offsets included" if any(constraint.offsets) else ""
    return GroupName("value", group.which, f"in {constraint}{offsets}")
