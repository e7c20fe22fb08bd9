"""A study's tables, each computed once and only when asked for."""

from functools import cached_property
from typing import Any

import pandas as pd

from queenslab.report import difficulty, evidence, speed
from queenslab.report.axes import FREE, Names, parameters_in
from queenslab.report.family import Family, StoredNotes, split

HARDEST_SHOWN = 6

TABLES = {
    "faults": "Wrong answers, disagreements and crashes",
    "standings": "Solved counts and times",
    "verdicts": "Standings on solvable and on unsolvable instances",
    "ratios": "Paired speed ratios",
    "agreement": "Agreement between solvers",
    "evidence": "Evidence for unsolvable instances",
    "cells": "Solvability in each cell",
    "thresholds": "Where half the instances are solvable",
    "effort": "Effort in each cell",
    "winners": "The fastest solver in each cell",
    "sizes": "Time by size",
    "phases": "Encoding and search time",
    "branches": "Branch counts",
    "counters": "The solvers' own counters, and their memory",
    "repeats": "Spread over repeats",
    "hardest": "The hardest instances",
}


class Findings:
    """The tables of one family: an attribute for each of `TABLES`, empty where it has no sense."""

    def __init__(self, family: Family) -> None:
        self.family = family

    def table(self, name: str) -> pd.DataFrame:
        table: pd.DataFrame = getattr(self, name)
        return table

    @cached_property
    def faults(self) -> pd.DataFrame:
        return fault_table(evidence.faults(self.family.runs))

    @cached_property
    def standings(self) -> pd.DataFrame:
        return speed.standings(self.family)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return speed.verdicts(self.family)

    @cached_property
    def ratios(self) -> pd.DataFrame:
        return speed.ratios(self.family)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        return evidence.agreement(self.family.runs)

    @cached_property
    def evidence(self) -> pd.DataFrame:
        return evidence.evidence(self.family.instances)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return difficulty.cells(self.family)

    @cached_property
    def thresholds(self) -> pd.DataFrame:
        return difficulty.thresholds(self.family, self.cells)

    @cached_property
    def effort(self) -> pd.DataFrame:
        return pd.DataFrame() if self.cells.empty else difficulty.effort(self.family)

    @cached_property
    def winners(self) -> pd.DataFrame:
        return speed.winners(self.family)

    @cached_property
    def sizes(self) -> pd.DataFrame:
        return speed.sizes(self.family)

    @cached_property
    def phases(self) -> pd.DataFrame:
        return speed.phases(self.family)

    @cached_property
    def branches(self) -> pd.DataFrame:
        return speed.branches(self.family)

    @cached_property
    def counters(self) -> pd.DataFrame:
        return speed.counters(self.family)

    @cached_property
    def repeats(self) -> pd.DataFrame:
        return speed.repeats(self.family)

    @cached_property
    def hardest(self) -> pd.DataFrame:
        """Every contender's result on each of the hardest instances, the hardest first."""
        entries = difficulty.hardest(self.family, HARDEST_SHOWN).index
        results = self.family.results
        chosen = results[results["entry"].isin(entries)].sort_values("cost")
        place = entries.get_indexer(pd.Index(chosen["entry"])) + 1
        columns = ["name", "instance", *_told(chosen), "solver", "status", "seconds", "branches"]
        ranked = chosen.assign(rank=place).sort_values("rank", kind="stable")
        return ranked[["rank", *columns, "branch_unit"]]

    @cached_property
    def order(self) -> list[str]:
        """The contenders from the best PAR-2 to the worst."""
        return [name for name in self.standings["solver"] if name != speed.VIRTUAL_BEST]

    @cached_property
    def guide(self) -> str:
        """The contender whose effort is shown first: the best that counts branches.

        One that has sat out some cells comes after those that have not.
        """
        effort, units = self.effort, self.family.units
        ran = effort["solver"][effort["verdict"].eq("all")].tolist() if len(effort) else self.order
        return max(self.order, key=lambda name: (name in ran and name in units, ran.count(name)))


class Analysis:
    """The judged runs of a whole study, and the findings for each of its families."""

    def __init__(self, stored: pd.DataFrame, generators: StoredNotes) -> None:
        redone = stored["recall"].eq("redone")
        self.redone = int(redone.sum())
        """How many recalled counts are left out, as a later version has made them again."""
        self.runs = evidence.judge(stored[~redone] if self.redone else stored)
        self.families = [Findings(family) for family in split(self.runs, generators)]
        self.names = Names.shared(findings.family.names for findings in self.families)

    @property
    def solvers(self) -> list[str]:
        return list(self.runs["solver"].cat.categories)

    @cached_property
    def faults(self) -> pd.DataFrame:
        return evidence.faults(self.runs)

    def family_of(self, run: "pd.Series[Any]") -> Family:
        return next(one.family for one in self.families if run.name in one.family.runs.index)

    def table(self, name: str) -> pd.DataFrame:
        """One of `TABLES` for all families, which its first column names."""
        parts = [
            _plain(table).assign(family=findings.family.name)[["family", *table.columns]]
            for findings in self.families
            for table in [findings.table(name)]
        ]
        parts = [part for part in parts if len(part)] or parts[:1]
        return _stacked(parts) if parts else pd.DataFrame(columns=["family"])


def fault_table(faults: pd.DataFrame) -> pd.DataFrame:
    columns = ["solver", "fault", "name", "instance", *_told(faults), "status", "count", "message"]
    return faults[columns]


def _told(runs: pd.DataFrame) -> list[str]:
    """N and K, and the other parameters that any of these runs has."""
    return [name for name in parameters_in(runs) if name in ("n", "k") or runs[name].count()]


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Families may differ in their parameters, whose columns stay together, and whole."""
    everywhere = set.intersection(*(set(part.columns) for part in parts))
    gapped = [part.select_dtypes("int").columns.difference(list(everywhere)) for part in parts]
    typed = [p.astype(dict.fromkeys(own, "Int64")) for p, own in zip(parts, gapped, strict=True)]
    table = pd.concat(typed, ignore_index=True)
    parameters = [name for name in table.columns if name in (*parameters_in(table), FREE)]
    rest = list(table.columns.drop(parameters))
    at = min((i for p in parts for i, name in enumerate(p) if name in parameters), default=0)
    return table[[*rest[:at], *parameters, *rest[at:]]]


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("category").columns, str))
