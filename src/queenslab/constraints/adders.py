"""A sum as a circuit of binary adders. It prunes little, but is small whatever the numbers."""

from collections import defaultdict, deque

from queenslab.constraints.constraint import Decomposition, Terms
from queenslab.constraints.domains import TooLargeError, require


def by_adders(model: Decomposition, terms: Terms, relation: str, total: int) -> None:
    """Each bit of each term goes into the columns of its weight's binary digits."""
    columns: dict[int, deque[int]] = defaultdict(deque)
    for variable, factor in terms:
        if model.domains.is_wide(variable):  # Its bits would be tied to it by such a sum.
            raise TooLargeError("the solver takes its wide ranges, but not a sum of them")
        low, bits = model.bits(variable)
        total -= factor * low
        for bit, unit in bits:
            if (weight := factor * unit) < 0:
                bit, total, weight = model.boolean((bit, 0)), total - weight, -weight
            for place in range(weight.bit_length()):
                if weight >> place & 1:
                    columns[place].append(bit)
    if total < 0:
        require(relation in (">=", "!="))
        return
    digits: list[int] = []
    while columns or len(digits) < total.bit_length():
        column = columns.pop(len(digits), None) or deque([model.constant(0)])
        while len(column) > 1:
            added = [(column.popleft(), 1) for _ in range(min(3, len(column)))]
            digit, carry = model.hidden([0, 1]), model.hidden([0, 1])
            model.linear([*added, (digit, -1), (carry, -2)], "==", 0)
            column.append(digit)
            columns[len(digits) + 1].append(carry)
        digits.append(column[0])
    _compare(model, digits, relation, total)


def _compare(model: Decomposition, digits: list[int], relation: str, total: int) -> None:
    """The digits are the sum's, from the lowest."""
    wanted = [(digit, total >> place & 1) for place, digit in enumerate(digits)]
    if relation == "!=":
        model.choices("at_least_one", [(digit, 1 - x) for digit, x in wanted])
        return
    # Under <=, a digit may be 1 where the total has 0 only if a higher one is 0 where it has 1.
    safe = {"<=": 0, ">=": 1}.get(relation)
    for place, (digit, x) in enumerate(wanted):
        if safe is None:
            model.choices("at_least_one", [(digit, x)])
        elif x == safe:
            higher = [(other, safe) for other, y in wanted[place + 1 :] if y != safe]
            model.choices("at_least_one", [(digit, safe), *higher])
