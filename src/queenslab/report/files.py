"""Writing the report's files: the page, and figures and tables for a paper."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

import vl_convert

from queenslab.disk import replacing
from queenslab.errors import InputError
from queenslab.report import charts, tables
from queenslab.report.analysis import MEASURED, TABLES, Analysis, Findings
from queenslab.report.charts import Chart, Choice, Figure, Palette
from queenslab.report.latex import latex
from queenslab.report.wording import typed

FIGURE_FORMATS = ("svg", "pdf", "png")
TABLE_FORMATS = {"md": "md", "csv": "csv", "latex": "tex"}
CAPTIONS = "captions.txt"
"""It also tells which files of the folder are ours to remove."""

_CHOICES = "family|measure|unit|solver|first|second|curve|at|instance"


class Wanted(NamedTuple):
    """A figure to write. `stem` is its file's name without the suffix."""

    stem: str
    caption: str
    figure: Figure
    choices: Mapping[str, Choice]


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


def _slug(*words: object) -> str:
    return re.sub(r"[^a-z0-9]+", "-", "-".join(map(typed, words)).lower()).strip("-")[:150]


def _wanted(
    name: str, findings: Findings, view: Findings, figure: Figure, choices: Mapping[str, Choice]
) -> Wanted:
    """The measure that leads the report is left out of the name, and so is its first unit."""
    measure, told = view.measure, []
    if name in charts.MEASURED and measure != findings.measures[0]:
        told = [measure.name, measure.unit * (view is not findings.views(measure.name)[0])]
    stem = _slug(findings.family.name, name, *told, *choices.values())
    caption = f"{findings.family.title}. {figure.heading(choices)}. {figure.caption}"
    return Wanted(stem, tables.one_line(caption), figure, choices)


def _usual(analysis: Analysis) -> Iterator[Wanted]:
    palette = Palette(analysis.solvers)
    for findings in analysis.families:
        for view in findings.main_views:
            for name, figure in charts.figures(view, palette):
                for choices in _variants(figure):
                    yield _wanted(name, findings, view, figure, choices)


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


def asked_for(analysis: Analysis, text: str) -> list[Wanted]:
    """From `NAME:choice=value,…`: that chart, for each family that has it."""
    name, _, rest = text.partition(":")
    # A value may be a solver's spec, with commas and equals signs of its own.
    pairs = (part.partition("=") for part in re.split(f",(?=(?:{_CHOICES})=)", rest) if part)
    given = {choice: value for choice, _, value in pairs}
    family, palette = given.pop("family", None), Palette(analysis.solvers)
    found, errors = [], []
    for findings in [analysis.only(family)] if family else analysis.families or [analysis.only()]:
        try:
            view, choices = charts.picked(name, findings, given)
            found.append(_wanted(name, findings, view, charts.named(name, view, palette), choices))
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found


def write_figures(analysis: Analysis, folder: Path, form: str, more: Iterable[Wanted]) -> None:
    usual = list(_usual(analysis))
    written: dict[str, Wanted] = {}
    for one in [*(one for one in usual if not one.figure.dull), *more]:
        stem = one.stem
        while stem in written and written[stem].caption != one.caption:
            stem += "_"
        written[stem] = one
    stale = {one.stem for one in usual}
    with suppress(FileNotFoundError):
        stale.update(
            re.findall(r"(?m)^[a-z0-9_-]+$", (folder / CAPTIONS).read_text("utf-8", "replace"))
        )
    for stem, other in product(stale - written.keys(), FIGURE_FORMATS):
        (folder / f"{stem}.{other}").unlink(missing_ok=True)
    captions = "\n".join(f"{stem}\n{one.caption}\n" for stem, one in written.items())
    write_whole(folder / CAPTIONS, captions)
    for stem, one in written.items():
        chart = charts.for_paper(one.figure, one.choices)
        for other in FIGURE_FORMATS:
            if (path := folder / f"{stem}.{other}").exists() or other == form:
                write_whole(path, picture(chart, other))


def write_tables(analysis: Analysis, folder: Path, form: str) -> None:
    main = {view.measure.name: view.measure for x in analysis.families for view in x.main_views}
    written = set()
    for name, measure in product(TABLES, main.values()):
        leads = measure.name == analysis.lead
        if not (leads or name in MEASURED) or (table := analysis.table(name, measure.name)).empty:
            continue
        path = folder / f"{name if leads else _slug(name, measure.name)}.{TABLE_FORMATS[form]}"
        if len(analysis.families) == 1 and form != "csv":
            table = table.drop(columns="family")
        if form == "latex":
            write_whole(path, latex(tables.Readable(table, analysis.names, measure)))
        else:
            write_whole(
                path,
                tables.csv(table)
                if form == "csv"
                else tables.markdown(table, analysis.names, measure),
            )
        written.add(path)
    # An earlier report's table of faults, say, would now be untrue.
    ours = f"({'|'.join(TABLES)})(-((cpu-)?seconds|branches|backtracks|counters-.*))?"
    for path in set(folder.glob(f"*.{TABLE_FORMATS[form]}")) - written:
        if re.fullmatch(ours, path.stem):
            path.unlink()
