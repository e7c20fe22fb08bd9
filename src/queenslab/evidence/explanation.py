"""What `explain` finds, and how it is shown."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from queenslab.core.instance import Given, Instance, Solution
from queenslab.core.solver import Status
from queenslab.evidence.results import Support
from queenslab.evidence.wording import amount, list_givens, title, wrap
from queenslab.problems.board import Square

Placement = tuple[int, int]
"""A variable and its value."""


class Refutation(NamedTuple):
    """A board that the solver called unsolvable, and a checked solution of it."""

    board: Instance
    solution: Solution


class _Drawing(NamedTuple):
    board: Instance
    solution: Solution | None = None
    marks: dict[Square, str] | None = None


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why an instance has no solution, or what its solutions have in common.

    Unsolvable: `core` is the instance with only the givens that make it so. `reason` is a dead
    end on the board `reason_on`: the core, or else one with more of the givens. `unsettled` holds
    the givens of the core that were not shown to be needed.

    Solvable: every solution has the placements in `always`, and none has those in `never`.
    `unsettled` holds those that were not seen in a solution, nor ruled out.

    `support` says whether the exhaustive search confirmed each "no" that was the solver's word.
    If it found a solution, there is a `refutation` in place of all the above.

    `note` says why anything was left unsettled. `failed` is true if the solver went wrong.
    """

    instance: Instance
    status: Status
    solver: str
    core: Instance | None = None
    reason: str | None = None
    reason_on: Instance | None = None
    always: tuple[Given, ...] = ()
    never: tuple[Given, ...] = ()
    unsettled: tuple[Given, ...] = ()
    support: Support | None = None
    refutation: Refutation | None = None
    note: str | None = None
    failed: bool = False

    def to_json(self) -> dict[str, Any]:
        refuted = self.refutation
        mapped = self.status == Status.SOLVABLE and not refuted
        return {
            "instance": self.instance.id,
            "name": self.instance.name,
            "problem": self.instance.problem,
            "status": self.status,
            "solver": self.solver,
            "core": self.core and self.core.to_json(),
            "minimal": self.core and not self.unsettled,
            "reason": self.reason,
            "reason_on": self.reason_on and self.reason_on.to_json(),
            "always": [given.where for given in self.always] if mapped else None,
            "never": [given.where for given in self.never] if mapped else None,
            "unsettled": [given._asdict() for given in self.unsettled],
            "support": self.support,
            "refutation": refuted
            and {"board": refuted.board.to_json(), "solution": refuted.solution},
            "note": self.note,
        }

    def __repr__(self) -> str:
        return self.text()

    def text(self, width: int | None = None) -> str:
        """Sentences are wrapped to `width`; drawings never are."""
        parts = self._parts()
        return "\n".join(
            wrap(x, width) if isinstance(x, str) else x.board.picture(*x[1:]).text for x in parts
        )

    def _repr_html_(self) -> str:
        parts = self._parts()
        return "".join(
            f"<p>{escape(x)}</p>" if isinstance(x, str) else x.board.picture(*x[1:]).html
            for x in parts
        )

    def _parts(self) -> Iterator[str | _Drawing]:
        yield f"{title(self.instance)}: {self.status}"
        if self.refutation:
            yield (
                f"{self.solver} is wrong. It calls this board unsolvable, "
                "but exhaustive search found a solution that passes the checker:"
            )
            yield _Drawing(*self.refutation)
        elif self.core:
            yield self._about_core(self.core)
            yield _Drawing(self.core)
            yield from self._whose_word("The verdict")
            yield from self._dead_end()
        elif self.always or self.never or self.unsettled:
            marks, below = self._map()
            yield _Drawing(self.instance, marks=marks)
            yield from below
            yield from self._whose_word("What is ruled out")
        else:
            yield _Drawing(self.instance)
        if self.note:
            yield f"Not settled: {self.note}."

    def _whose_word(self, claim: str) -> Iterator[str]:
        if self.support == Support.CONFIRMED:
            yield f"{claim} rests on the word of {self.solver}, confirmed by exhaustive search."
        elif self.support:
            yield f"{claim} rests on the word of {self.solver} alone: it is too much to search."

    def _dead_end(self) -> Iterator[str | _Drawing]:
        if self.reason and self.reason_on:
            if self.reason_on != self.core:
                kept = len(self.reason_on.givens())
                yield f"With {kept:,} of the givens, a dead end is in plain sight:"
                yield _Drawing(self.reason_on)
            yield f"{self.reason[0].upper()}{self.reason[1:]}."

    def _about_core(self, core: Instance) -> str:
        kept, total = len(core.givens()), len(self.instance.givens())
        if not kept:
            return "It has no solution even with no givens."
        if kept == total and not self.unsettled:
            return f"Every given is needed: {list_givens(core, 40)}"
        share = f"{kept:,} of its {amount(total, 'given')} {'is' if kept == 1 else 'are'} enough"
        needed = f"{len(self.unsettled):,} of them may be" if self.unsettled else "none is"
        return f"{share}, and {needed} spare: {list_givens(core, 40)}"

    def _map(self) -> tuple[dict[Square, str], list[str]]:
        instance = self.instance
        always, never, unsettled = set(self.always), set(self.never), set(self.unsettled)
        possible: defaultdict[Square, list[Placement]] = defaultdict(list)
        for variable in range(instance.variable_count):
            for value in instance.values:
                placements = possible[instance.square_of(variable, value)]
                if instance.given_for(variable, value) not in never:
                    placements.append((variable, value))
        marks, choices = {}, []
        for square in sorted(possible.keys() - instance.given_squares().keys()):
            givens = {instance.given_for(*placement) for placement in possible[square]}
            symbols = [instance.symbol(value) for _, value in possible[square]]
            if not givens:
                marks[square] = "-"
            elif givens & unsettled:
                marks[square] = "?"
            elif givens & always:
                marks[square] = f"{symbols[0]}!"
            elif 1 < len(givens) < len(instance.values):
                name = instance.variable_name(possible[square][0][0])
                choices.append(f"{name}: only {', '.join(symbols)}")
        legend = {"!": "in every solution", "-": "in none", "?": "not settled"}
        shown = {mark[-1] for mark in marks.values()}
        key = [f"{mark} {meaning}" for mark, meaning in legend.items() if mark in shown]
        forced = len(always) - len(instance.fixed)
        summary = (
            f"Beyond the givens, every solution has {amount(forced, 'placement')} in common; "
            f"{len(never):,} are in no solution."
        )
        return marks, [*(["   ".join(key)] if key else []), summary, *choices]
