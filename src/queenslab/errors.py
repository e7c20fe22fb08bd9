"""Errors that are the user's to mend, and help with wording them."""

import difflib
import reprlib
from collections.abc import Collection, Iterable


class InputError(ValueError):
    """Bad input or usage. The message says what was wrong, where, and what would work."""


def brief(value: object) -> str:
    """A user's value, quoted and cut to a length that fits in a message."""
    return reprlib.repr(value)


def unknown(
    kind: str, name: object, valid: Iterable[str], unlisted: Collection[str] = ()
) -> InputError:
    """The error for a name that is not among the valid ones, with the nearest that is."""
    choices = sorted(valid)
    if not choices:
        return InputError(f"unknown {kind} {brief(name)}; there are none to choose from")
    nearest = difflib.get_close_matches(
        str(name)[:100].lower(), [*choices, *unlisted], n=1, cutoff=0.5
    )
    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(choices) + (f" and {len(unlisted)} more" if unlisted else "")
    return InputError(f"unknown {kind} {brief(name)}{hint} (choose from {listed})")
