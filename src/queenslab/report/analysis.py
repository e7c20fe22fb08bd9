"""A study's tables, each computed once and only when asked for."""

from functools import cached_property

import pandas as pd

from queenslab.report import difficulty, evidence, speed
from queenslab.report.family import Family, split

FAULT_COLUMNS = ["solver", "fault", "name", "instance", "n", "k", "status", "count", "message"]
HARDEST_SHOWN = 6

TABLES = {
    "faults": "Wrong answers, disagreements and crashes",
    "standings": "Solved counts and times",
    "ratios": "Paired speed ratios",
    "agreement": "Agreement between solvers",
    "evidence": "Evidence for unsolvable instances",
    "cells": "Solvability by N and K",
    "thresholds": "Where half the instances are solvable",
    "effort": "Effort by N and K",
    "winners": "The fastest solver in each cell",
    "sizes": "Time by size",
    "phases": "Encoding and search time",
    "branches": "Branch counts",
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
        return evidence.faults(self.family.runs)[FAULT_COLUMNS]

    @cached_property
    def standings(self) -> pd.DataFrame:
        return speed.standings(self.family)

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
    def layout(self) -> difficulty.Layout:
        return difficulty.layout(self.family, self.cells)

    @cached_property
    def thresholds(self) -> pd.DataFrame:
        return difficulty.thresholds(self.cells, self.layout)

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
    def repeats(self) -> pd.DataFrame:
        return speed.repeats(self.family)

    @cached_property
    def hardest(self) -> pd.DataFrame:
        """Every contender's result on each of the hardest instances, the hardest first."""
        entries = difficulty.hardest(self.family, HARDEST_SHOWN).index
        results = self.family.results
        chosen = results[results["entry"].isin(entries)].sort_values("cost")
        place = entries.get_indexer(pd.Index(chosen["entry"])) + 1
        columns = ["name", "instance", "n", "k", "solver", "status", "seconds", "branches"]
        ranked = chosen.assign(rank=place).sort_values("rank", kind="stable")
        return ranked[["rank", *columns, "branch_unit"]]

    @cached_property
    def order(self) -> list[str]:
        """The contenders from the best PAR-2 to the worst."""
        return [name for name in self.standings["solver"] if name != speed.VIRTUAL_BEST]

    @property
    def guide(self) -> str:
        """The contender whose effort is shown first: the best that counts branches."""
        ran = set(self.effort["solver"]) if len(self.cells) else set(self.order)
        able = [name for name in self.order if name in ran]
        return next((name for name in able if name in self.family.units), able[0])


class Analysis:
    """The judged runs of a whole study, and the findings for each of its families."""

    def __init__(self, stored: pd.DataFrame) -> None:
        redone = stored["recall"].eq("redone")
        self.redone = int(redone.sum())
        """How many recalled counts are left out, as a later version has made them again."""
        self.runs = evidence.judge(stored[~redone] if self.redone else stored)
        self.families = [Findings(family) for family in split(self.runs)]

    @property
    def solvers(self) -> list[str]:
        return list(self.runs["solver"].cat.categories)

    @cached_property
    def faults(self) -> pd.DataFrame:
        return evidence.faults(self.runs)

    def table(self, name: str) -> pd.DataFrame:
        """One of `TABLES` for all families, which its first column names."""
        parts = [
            _plain(table).assign(family=findings.family.name)[["family", *table.columns]]
            for findings in self.families
            for table in [findings.table(name)]
        ]
        parts = [part for part in parts if len(part)] or parts[:1]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["family"])


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("category").columns, str))
