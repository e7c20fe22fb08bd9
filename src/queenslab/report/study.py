"""A stored study, as its user sees it."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from queenslab.errors import InputError, unknown
from queenslab.study.results import Results

if TYPE_CHECKING:
    import pandas as pd

    from queenslab.report.analysis import Analysis
    from queenslab.report.charts import Chart


class Study:
    """The runs that `compare` stored in a folder, with the report's tables and charts.

    It reads the store once: open the folder again to see runs added since.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._results = Results(folder)

    @property
    def folder(self) -> Path:
        return self._results.folder

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """One row a run. It is yours to change: the report does not read this copy."""
        return self._results.runs.copy()

    @property
    def failed(self) -> bool:
        """Whether it holds a wrong answer, a disagreement on a verdict or count, or a crash."""
        return not self._analysis.faults.empty

    def summary(self) -> str:
        """The conclusions and standings, as plain text."""
        from queenslab.report.conclusions import summary

        return summary(self._analysis)

    def report(self, *, figures: str | None = None, tables: str | None = None) -> Path:
        """Write `report.html` into the study's folder, and return its path.

        `figures` (svg, pdf or png) also fills the subfolder figures/, and `tables` (md, csv or
        latex) the subfolder tables/.
        """
        from queenslab.report import files, page
        from queenslab.report.tables import FORMATS

        if figures is not None and figures not in files.FIGURE_FORMATS:
            raise unknown("figure format", figures, files.FIGURE_FORMATS)
        if tables is not None and tables not in FORMATS:
            raise unknown("table format", tables, FORMATS)
        path = self.folder / "report.html"
        files.write_whole(path, page.render(self._results, self._analysis))
        if tables:
            files.write_tables(self._analysis, self.folder / "tables", tables)
        if figures:
            files.write_figures(self._analysis, self.folder / "figures", figures)
        return path

    def table(self, name: str) -> "pd.DataFrame":
        """One of the report's tables, such as "standings", "ratios" or "cells".

        Its first column names the family of instances. docs/reports.md lists the tables.
        """
        from queenslab.report.analysis import TABLES

        if name not in TABLES:
            raise unknown("table", name, TABLES)
        return self._analysis.table(name)

    def chart(self, name: str, *, family: str | None = None, **choices: str | float) -> "Chart":
        """One of the report's charts, such as "cactus", as an Altair chart.

        `choices` set what the report's controls set, as in `chart("effort-map", solver="sat")`.
        A study of several families of instances needs `family`.
        """
        from queenslab.report import charts

        families = {findings.family.name: findings for findings in self._analysis.families}
        if not families:
            raise InputError(f"{self.folder}: the study holds no runs yet")
        if family is None and len(families) > 1:
            raise InputError(f"the study has several families; choose from {', '.join(families)}")
        if family is not None and family not in families:
            raise unknown("family", family, families)
        findings = families[family or next(iter(families))]
        palette = charts.Palette(self._analysis.solvers)
        return charts.for_paper(charts.named(name, findings, palette), choices)

    @cached_property
    def _analysis(self) -> "Analysis":
        from queenslab.report.analysis import Analysis

        return Analysis(self._results.runs, self._results.generators)

    def _repr_html_(self) -> str:
        from queenslab.report.page import render_brief

        return render_brief(self._results, self._analysis)

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"
