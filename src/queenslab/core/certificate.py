"""A counting argument that an instance has no solution, and its checker."""

from collections import Counter
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from queenslab.core.instance import Instance
from queenslab.errors import DeclinedError, brief

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from queenslab.core.groups import Integers
    from queenslab.core.model import Grouped
    from queenslab.core.stated_groups import Choice


@dataclass(frozen=True, eq=False)
class Certificate:
    """Sets of choices with whole weights. A choice is one of the instance's variables, and a value.

    Set s has the choices from `starts[s]` up to `starts[s + 1]`. A solution makes at least one
    choice of a set whose weight is positive, and at most one of a set whose weight is negative.
    So its choices would gather at least the sum of all weights. Yet that sum is above 0, and the
    sets of no single choice add up to more than 0.
    """

    weights: "Integers"
    starts: "Integers"
    variables: "Integers"
    values: "Integers"

    @classmethod
    def from_groups(
        cls,
        model: "Grouped",
        weights: "NDArray[Any]",
        starts: "NDArray[Any]",
        literals: "NDArray[Any]",
    ) -> "Certificate | None":
        """From a weight for each of the model's groups, which may come in any order.

        None if only folding or lowering knows the reason for a group with a weight.
        """
        import numpy as np

        from queenslab.core.model import HIDDEN

        if not model.is_plain:
            return None
        used = np.flatnonzero(weights)
        firsts = starts[used].astype(np.int64)
        sizes = starts[used + 1].astype(np.int64) - firsts
        bounds = np.concatenate([[0], sizes.cumsum()])
        kept = literals[np.arange(bounds[-1]) + np.repeat(firsts - bounds[:-1], sizes)]
        kept = kept.astype(np.int64)
        variables = model.variables[model.starts.searchsorted(kept, "right") - 1]
        if added := model.added:
            # An exact group of one literal or none may be what is left of a table or a sum.
            widths, needed = np.diff(added.starts), weights[used] > 0
            lone = added.literals[added.starts[:-1][added.exact & (widths == 1)]]
            if (
                (variables == HIDDEN).any()
                or np.isin(kept[bounds[:-1][needed & (sizes == 1)]], lone).any()
                or ((needed & (sizes == 0)).any() and (added.exact & (widths == 0)).any())
            ):
                return None
        return cls(weights[used].astype(np.int64), bounds, variables, model.values[kept])


def certificate_fault(instance: Instance, certificate: object) -> str | None:
    """Why this does not prove the instance unsolvable. It goes by the rules as stated alone.

    Raises DeclinedError if the instance or the certificate is too large to check.
    """
    from queenslab.core.stated_groups import StatedGroups

    sets = _sets_of(certificate)
    if isinstance(sets, str):
        return sets
    if (total := sum(weight for weight, _ in sets)) <= 0:
        return f"its weights add up to {total}, which is not above 0"
    rules = StatedGroups(instance)
    domains = [set(domain) for domain in instance.stated.domains]
    gathered: Counter[Choice] = Counter()
    for number, (weight, choices) in enumerate(sets):
        for variable, value in choices:
            if not 0 <= variable < len(domains) or value not in domains[variable]:
                return f"set {number} has variable {variable} = {value}, which is not a choice"
            gathered[variable, value] += weight
        if len(set(choices)) < len(choices):
            return f"set {number} has a choice twice"
        if weight > 0 and not rules.at_least_one(choices):
            return f"set {number} has the weight {weight}, but no rule demands one of its choices"
        if weight < 0 and not rules.at_most_one(choices):
            return f"set {number} has the weight {weight}, but no rule forbids two of its choices"
    for (variable, value), weight in gathered.items():
        if weight > 0:
            return f"the sets with variable {variable} = {value} add up to {weight}, above 0"
    return None


def _sets_of(certificate: object) -> "list[tuple[int, list[Choice]]] | str":
    """Each set's weight and choices in Python's integers, which never overflow. Or the fault."""
    from queenslab.core.stated_groups import MOST_STEPS

    if not isinstance(certificate, Certificate):
        return f"expected a queenslab.Certificate, found {brief(certificate)}"
    lists = []
    for field in fields(Certificate):
        items: Any = getattr(certificate, field.name, None)
        if not isinstance(items, list | tuple) and getattr(items, "ndim", None) != 1:
            return f"{field.name}: expected a list or a flat array, found {brief(items)}"
        if len(items) > MOST_STEPS:
            raise DeclinedError(f"a certificate is checked on up to {MOST_STEPS:,} entries")
        plain = _plain(items) if hasattr(items, "tolist") else list(map(_plain, items))
        if not all(type(x) is int and x.bit_length() <= 64 for x in plain):
            return f"{field.name}: expected whole numbers of up to 64 bits"
        lists.append(plain)
    weights, starts, variables, values = lists
    if len(variables) != len(values):
        return f"it has {len(variables):,} variables for {len(values):,} values"
    if len(starts) != len(weights) + 1:
        return f"it has {len(starts):,} starts for {len(weights):,} weights, expected one more"
    if starts[0] != 0 or starts[-1] != len(values) or starts != sorted(starts):
        return f"starts: expected them to rise from 0 to {len(values):,}, the number of values"
    choices = list(zip(variables, values, strict=True))
    return [(w, choices[a:b]) for w, (a, b) in zip(weights, pairwise(starts), strict=True)]


def _plain(item: Any) -> Any:
    """A NumPy array or number as Python's own."""
    return item.tolist() if hasattr(item, "tolist") else item
