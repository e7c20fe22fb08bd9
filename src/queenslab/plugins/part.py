"""An instance with some of its variables settled, as splitting makes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from queenslab.core.constraints import Builder
from queenslab.core.fields import conform
from queenslab.core.instance import Instance, Origin, Pairwise, size_of
from queenslab.core.picture import Picture, picture_of
from queenslab.errors import InputError, call_plugin
from queenslab.plugins.loader import Plugin
from queenslab.plugins.problems import instance_from_json, plugins_of

Placements = Sequence[tuple[int, int]]
"""Variables of an instance, each with a value."""


@dataclass(frozen=True)
class Part(Instance):
    """For a problem that has no given to settle a variable. Its solutions are the whole's."""

    problem: ClassVar[str] = "split-part"
    whole: Instance
    placements: Placements

    def __post_init__(self) -> None:
        vars(self)["placements"] = conform("placements", self.placements, Placements)

    @property
    def n(self) -> int | None:
        return size_of(self.whole)

    def content(self) -> dict[str, Any]:
        whole = {"problem": self.whole.problem, **self.whole.content()}
        return {"whole": whole, "placements": self.placements}

    def build(self, model: Builder) -> None:
        model.domains += self.whole.stated.domains
        model.constraints += self.whole.stated.constraints
        for variable, value in self.placements:
            if not 0 <= variable < len(model.domains):
                raise InputError(f"placements: there is no variable {variable}")
            model.domains[variable] = [value] if value in model.domains[variable] else []

    def fault(self, solution: Any) -> str | None:
        return self.stated.fault(solution) or call_plugin(self.whole.fault, solution)

    def clash(self) -> str | None:
        return call_plugin(self.whole.clash)

    def variable_name(self, variable: int) -> str:
        return call_plugin(self.whole.variable_name, variable)

    def picture(self, solution: Any = None) -> Picture:
        whole = picture_of(self.whole, solution)
        settled = ", ".join(f"{self.variable_name(v)} = {x}" for v, x in self.placements)
        note = Picture.of_text(f"with {settled}")
        return Picture(f"{whole.text}\n{note.text}", whole.html + note.html)


def part_of(whole: Instance, placements: Placements, name: str | None = None) -> Instance:
    """Of the same problem if its givens can say it, so that the problem's own solvers take it."""
    if isinstance(whole, Pairwise) and whole.has_givens():
        added = [call_plugin(whole.given_for, *placement) for placement in placements]
        part = call_plugin(whole.with_givens, [*call_plugin(whole.givens), *added])
        is_ready = part.name == name and part.origin is None  # A copy is checked all over again.
        return part if is_ready else replace(part, name=name, origin=None)
    if isinstance(whole, Part):
        return Part(whole.whole, [*whole.placements, *placements], name=name)
    return Part(whole, placements, name=name)


def plugins_behind(instance: Instance) -> tuple[Plugin, ...]:
    """As `plugins_of` its problem, or that of its whole."""
    return plugins_of(type(instance.whole if isinstance(instance, Part) else instance))


def problem_behind(record: Mapping[str, Any]) -> str:
    """The problem whose rules a stored instance needs."""
    return str((record["whole"] if _is_part(record) else record)["problem"])


def whole_or_part(record: object, hinted: str | None = None) -> Instance:
    """As `instance_from_json`, which knows only the problems that a user can name."""
    if not isinstance(record, Mapping) or not _is_part(record):
        return instance_from_json(record, hinted)
    name, origin = conform("name", record.get("name"), str | None), record.get("origin")
    whole, placements = instance_from_json(record["whole"]), record.get("placements", ())
    return Part(whole, placements, name=name, origin=Origin.from_json(origin) if origin else None)


def _is_part(record: Mapping[str, Any]) -> bool:
    return record.get("problem") == Part.problem and "whole" in record
