"""What `explain` finds, and how it is shown."""

from collections import defaultdict
from dataclasses import dataclass
from html import escape
from typing import Any

from queenslab.crosscheck.results import amount, list_givens, title
from queenslab.problems import Given, Instance, Square
from queenslab.problems.drawing import draw_html, draw_text
from queenslab.solver import Status

Placement = tuple[int, int]
"""A variable and its value."""


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why an instance has no solution, or what its solutions have in common.

    Unsolvable: `core` is the instance with only the givens that make it so, and `reason` a dead
    end in plain words. `unsettled` holds the givens of the core that were not shown to be needed.

    Solvable: every solution has the placements in `always`, and none has those in `never`.
    `unsettled` holds those that were not seen in a solution, nor ruled out.

    `note` says why anything was left unsettled. `failed` is true if the solver went wrong.
    """

    instance: Instance
    status: Status
    solver: str
    core: Instance | None = None
    reason: str | None = None
    always: tuple[Given, ...] = ()
    never: tuple[Given, ...] = ()
    unsettled: tuple[Given, ...] = ()
    note: str | None = None
    failed: bool = False

    def to_json(self) -> dict[str, Any]:
        mapped = self.status == Status.SOLVABLE
        return {
            "instance": self.instance.id,
            "name": self.instance.name,
            "problem": self.instance.problem,
            "status": self.status,
            "solver": self.solver,
            "core": self.core and self.core.to_json(),
            "minimal": self.core and not self.unsettled,
            "reason": self.reason,
            "always": [given.where for given in self.always] if mapped else None,
            "never": [given.where for given in self.never] if mapped else None,
            "unsettled": [given._asdict() for given in self.unsettled],
            "note": self.note,
        }

    def __repr__(self) -> str:
        above, marks, below = self._parts()
        return "\n".join([*above, draw_text(self.core or self.instance, marks=marks), *below])

    def _repr_html_(self) -> str:
        above, marks, below = self._parts()
        before, after = ("".join(f"<p>{escape(x)}</p>" for x in lines) for lines in (above, below))
        return before + draw_html(self.core or self.instance, marks=marks) + after

    def _parts(self) -> tuple[list[str], dict[Square, str], list[str]]:
        """The lines above the board, its marks, and the lines below it."""
        above = [f"{title(self.instance)}: {self.status}"]
        marks: dict[Square, str] = {}
        below: list[str] = []
        if self.core:
            above.append(self._about_core(self.core))
            below += [f"{self.reason[0].upper()}{self.reason[1:]}."] if self.reason else []
        elif self.always or self.never or self.unsettled:
            marks, below = self._map()
        return above, marks, below + ([f"Not settled: {self.note}."] if self.note else [])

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
