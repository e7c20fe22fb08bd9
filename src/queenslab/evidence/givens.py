"""Taking givens away, for shrinking and for explaining."""

from collections.abc import Callable, Iterable

from queenslab.core.instance import Given, Instance
from queenslab.errors import InputError


def without(instance: Instance, dropped: Iterable[Given]) -> Instance | None:
    """None if that would leave more free squares than an instance may have."""
    gone = set(dropped)
    try:
        return instance.with_givens(given for given in instance.givens() if given not in gone)
    except InputError:
        return None


def pare(
    instance: Instance,
    holds: Callable[[Instance], bool],
    expired: Callable[[], bool],
    needed: Callable[[Instance], set[Given]] = lambda _: set(),
) -> Instance:
    """Drop givens while `holds`: all at once, then in halves, and so on down to each alone.

    Before each round, `needed` may name givens that are not worth trying.
    """
    size = len(instance.givens())
    while size:
        kept = needed(instance)
        givens = [given for given in instance.givens() if given not in kept]
        for start in range(0, len(givens), size):
            if expired():
                return instance
            candidate = without(instance, givens[start : start + size])
            if candidate and holds(candidate):
                instance = candidate
        size = min(size // 2, len(instance.givens()))
    return instance
