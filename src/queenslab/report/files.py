"""Writing the report's files: the page, and figures and tables for a paper."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import vl_convert

from queenslab.disk import replacing
from queenslab.report import tables
from queenslab.report.analysis import TABLES, Analysis
from queenslab.report.charts import Chart, Choice, Figure, Palette, figures, for_paper

FIGURE_FORMATS = ("svg", "pdf", "png")


def write_whole(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        with replacing(path) as draft:
            draft.write_bytes(data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def picture(chart: Chart, form: str) -> str | bytes:
    spec = chart.to_dict(validate=False)
    if form == "svg":
        return vl_convert.vegalite_to_svg(spec)
    if form == "pdf":
        return vl_convert.vegalite_to_pdf(spec)
    return vl_convert.vegalite_to_png(spec, scale=2.5)


def write_figures(analysis: Analysis, folder: Path, form: str) -> None:
    palette = Palette(analysis.solvers)
    taken: set[str] = set()
    for findings in analysis.families:
        for name, figure in figures(findings, palette):
            for choices in _variants(figure):
                words = "-".join([findings.family.name, name, *map(str, choices.values())])
                stem = re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-")[:150]
                while stem in taken:
                    stem += "_"
                taken.add(stem)
                write_whole(folder / f"{stem}.{form}", picture(for_paper(figure, choices), form))


def _variants(figure: Figure) -> Iterator[dict[str, Choice]]:
    """A figure for each solver and measure, and for the best solver against each other one."""
    options = {control.name: list(control.options) for control in figure.controls}
    varied: dict[str, list[Choice]]
    varied = {name: options[name] for name in ("solver", "measure") if name in options}
    if "at" in options:
        varied["measure"] = varied["measure"][:1]
    if "second" in options:
        varied = {"first": options["first"][:1], "second": options["second"][1:]}
    for values in product(*varied.values()):
        yield dict(zip(varied, values, strict=True))


def write_tables(analysis: Analysis, folder: Path, form: str) -> None:
    suffix, render = tables.FORMATS[form]
    for name in TABLES:
        path, table = folder / f"{name}.{suffix}", analysis.table(name)
        if table.empty:
            # An earlier report's table of faults, say, would now be untrue.
            path.unlink(missing_ok=True)
        else:
            lone = len(analysis.families) == 1 and form != "csv"
            table = table.drop(columns="family") if lone else table
            write_whole(path, render(table, analysis.names))
