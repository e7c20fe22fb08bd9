"""Maps over the cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import altair as alt
import pandas as pd

from queenslab.report.analysis import Findings
from queenslab.report.charts.style import (
    COUNT_LABEL,
    INK,
    SHARE_TIPS,
    Control,
    Figure,
    Palette,
    axis_values,
    bounds_explained,
    count_level,
    data,
    key,
    on_axes,
    place_tips,
    quoted,
    tips,
    two_part,
)
from queenslab.report.difficulty import ENOUGH_SAMPLES
from queenslab.report.speed import TOO_CLOSE
from queenslab.report.wording import typed

MOST_LABELLED_COLUMNS = 45
TOO_OPEN = 0.25

_SHORT, _FEW, _CENSORED = (
    "generator fell short",
    f"under {ENOUGH_SAMPLES} samples",
    "undecided runs",
)
# Each mark has its own shape and corner, and an expression that says where it applies.
_MARKS = {
    _SHORT: ("M-1,-1L1,-1L1,1Z", 1, -1, "datum.short > 0"),
    _FEW: ("circle", -1, -1, f"datum.samples < {ENOUGH_SAMPLES}"),
    _CENSORED: ("cross", 1, 1, "datum.censored > 0"),
}
_SIDE = "min(bandwidth('x'), bandwidth('y'))"


def solver_control(findings: Findings) -> Control:
    return Control("solver", "Solver", findings.order, findings.guide)


def _percent(share: str) -> str:
    """Never rounded to all or none."""
    return f"({share} % 1 ? clamp(round(100 * {share}), 1, 99) : 100 * {share})"


def solvable_map(findings: Findings, palette: Palette) -> Figure | None:
    if len(findings.cells) < 2:
        return None
    cells = findings.cells.assign(censored=findings.cells["undecided"])
    base = alt.Chart().transform_calculate(
        value=f"datum.undecided > {TOO_OPEN} * datum.samples ? null : "
        "(datum.share_min + datum.share_max) / 2",
        label=f"{_percent('datum.share_min')} + "
        f"(datum.undecided ? '–' + {_percent('datum.share_max')} : '')",
        **SHARE_TIPS,
    )
    colour = alt.Color(
        "value:Q",
        scale=alt.Scale(scheme="viridis", domain=[0, 1]),
        legend=_ramp(format="%", values=[0, 0.5, 1]),
    )
    hover = tips(share="Solvable", interval="95% interval", undecided="Undecided")
    return _map(
        findings,
        cells,
        base,
        colour,
        hover,
        title=quoted("Share of instances with a solution (%)"),
        caption="With undecided instances a share is a range, coloured by its middle, or grey "
        f"if over {TOO_OPEN:.0%} are undecided."
        if cells["undecided"].any()
        else "Point at a cell for its 95% interval and its number of samples.",
    )


def effort_map(findings: Findings, palette: Palette) -> Figure | None:
    if len(findings.cells) < 2 or not findings.family.units:
        return None
    effort = findings.effort[findings.effort["verdict"].eq("all")]
    columns = ["solver", "unit", "samples", "censored"]
    means = effort[[*columns, "mean_branches", "mean_backtracks"]]
    table = means.join(findings.cells["short"])
    base = (
        alt.Chart()
        .transform_filter("datum.solver == solver")
        .transform_calculate(value="datum['mean_' + measure]")
        .transform_calculate(
            level=f"isValid(datum.value) ? {count_level('datum.value')} : null",
            label="!isValid(datum.value) ? '?' : datum.value >= 999.5 ? format(datum.value, "
            "'.2~s') : format(datum.value, datum.value < 9.95 ? '.1~f' : '.0f')",
            mean="isValid(datum.value) ? format(datum.value, ',.2~f') + "
            "(datum.censored ? ' (censored)' : '') : 'n/a'",
        )
    )
    levels = alt.ExprRef("sequence(0, domain('color')[1] + 0.001)")
    legend = _ramp(values=levels, labelExpr=COUNT_LABEL)
    # Short of black, which a dark page would swallow.
    scheme = alt.SchemeParams(name="magma", extent=[0.12, 1])
    colour = alt.Color("level:Q", scale=alt.Scale(scheme=scheme, zero=True), legend=legend)
    caption = "On a logarithmic scale, for one solver at a time."
    if table["censored"].any():
        caption += " An unfinished run adds only what it had counted, so a marked mean is censored."
    measure = Control("measure", "Measure", ["branches", "backtracks"], "branches")
    figure = _map(
        findings,
        table,
        base,
        colour,
        tips(mean="Mean", unit="Branch unit", censored="With an unfinished run"),
        title=two_part(f"'Mean ' + measure + {UNIT_SUFFIX}", "'of ' + shortName"),
        caption=caption,
        controls=[solver_control(findings), measure],
        shade="level",
    )
    return with_units(figure, findings, palette)


UNIT_SUFFIX = (
    "(measure == 'seconds' ? '' : !unit ? ' (not counted)' : measure == 'branches' ? "
    "' (' + unit + ')' : unit == 'decisions' ? ' (conflicts)' : '')"
)


def with_units(figure: Figure, findings: Findings, palette: Palette) -> Figure:
    """Give the chart the parameters `unit` and `shortName`: those of the chosen solver."""
    solvers = findings.order
    chart = figure.chart.add_params(
        alt.param(name="solvers", value=solvers),
        alt.param(name="units", value=[findings.family.units.get(s, "") for s in solvers]),
        alt.param(name="unit", expr="units[indexof(solvers, solver)]"),
        alt.param(name="shortNames", value=[palette.short[s] for s in solvers]),
        alt.param(name="shortName", expr="shortNames[indexof(solvers, solver)]"),
    )
    return replace(figure, chart=chart)


def placed_map(findings: Findings, palette: Palette) -> Figure | None:
    if len(findings.cells) < 2 or findings.cells["mean_placed"].isna().all():
        return None
    givens = findings.family.names.noun("k") or "givens"
    base = alt.Chart().transform_calculate(
        value="datum.mean_placed",
        label="format(datum.value, datum.value < 99.5 ? '.1~f' : '.0f')",
        mean="format(datum.value, '.2~f')",
    )
    return _map(
        findings,
        findings.cells[["samples", "short", "mean_placed"]],
        base,
        alt.Color("value:Q", scale=alt.Scale(scheme="cividis"), legend=_ramp()),
        tips(mean="Mean placed"),
        title=quoted(f"Mean {givens} really placed"),
        caption=f"A draw that runs out of room has fewer {givens} than its cell, and stays in it.",
    )


def winner_map(findings: Findings, palette: Palette) -> Figure | None:
    winners = findings.winners
    if len(winners) < 2:
        return None
    table = winners.assign(winner=winners["faster"].where(winners["clear"], TOO_CLOSE))
    names = [name for name in [*findings.order, TOO_CLOSE] if name in set(table["winner"])]
    base = alt.Chart().transform_calculate(
        label="!datum.clear ? '' : datum.bound + (datum.ratio >= 999.5 ? "
        "format(datum.ratio, '.2~s') : format(datum.ratio, datum.ratio < 9.95 ? '.1f' : '.0f'))",
        lead="datum.bound + format(datum.ratio, ',.3~r') + '×' + "
        "(datum.clear ? '' : ', too close to call')",
    )
    return _map(
        findings,
        table,
        base,
        palette.colour("winner", names, palette.key(names, symbolType="square")),
        tips(faster="Fastest", runner_up="Runner-up", lead="Lead"),
        title=quoted("The fastest solver in each cell"),
        caption="By geometric mean time. The number is its lead over the runner-up, as a factor."
        + bounds_explained(winners),
        shade="winner",
    )


def _ramp(**more: Any) -> alt.Legend:
    return alt.Legend(title=None, gradientLength=220, gradientThickness=9, **more)


def _map(
    findings: Findings,
    table: pd.DataFrame,
    base: alt.Chart,
    colour: alt.Color,
    hover: list[alt.Tooltip],
    *,
    title: str,
    caption: str,
    controls: Sequence[Control] = (),
    shade: str = "value",
) -> Figure:
    """`base` computes each cell's `label`, and the field `shade` that colours it."""
    family = findings.family
    columns, rows, _ = family.layout
    across, down = (list(map(typed, axis_values(family, axis))) for axis in (columns, rows))

    def axis(name: str) -> alt.Axis:
        return alt.Axis(
            title=family.names.title(name),
            labelAngle=0,
            labelOverlap=True,
            labelSeparation=4,
            ticks=False,
            domain=False,
            labelPadding=4,
        )

    base = base.encode(
        x=alt.X("x:O", axis=axis(columns), scale=alt.Scale(domain=across)),
        y=alt.Y("series:O", axis=axis(rows) if rows else None, scale=alt.Scale(domain=down[::-1])),
    )
    short = tips(short="Short draws") if "short" in table and family.runs["placed"].count() else []
    layers = [
        base.mark_rect(invalid="show").encode(
            color=colour, tooltip=[*place_tips(family), *hover, *tips(samples="Samples"), *short]
        )
    ]
    contrast = alt.ExprRef(
        f"!isValid(datum.x) || !isValid(datum.{shade}) || datum.clear === 0 ? '{INK}' : "
        f"luminance(scale('color', datum.{shade})) > 0.2 ? '#111' : '#fff'"
    )
    if len(across) <= MOST_LABELLED_COLUMNS:
        fits = "bandwidth('x') >= 5 * length('' + datum.label) + 2 && bandwidth('y') >= 11"
        layers.append(
            base.mark_text(
                color=contrast,
                fontSize=alt.ExprRef("bandwidth('x') < 32 ? 9 : 11"),
                opacity=alt.ExprRef(f"bandwidth('x') >= 17 && {fits} ? 1 : 0"),
                dy=1,
            ).encode(text="label:N")
        )
    marks, subtitle = _marks_needed(table), ""
    if len(across) > MOST_LABELLED_COLUMNS and table["samples"].lt(ENOUGH_SAMPLES).all():
        # A mark in each of thousands of small cells would hide the map.
        marks.remove(_FEW)
        subtitle = f"Every cell has {_FEW}"
    layers += _marks(marks, base, contrast)
    height = max(min(len(down) * 30, 120), min(len(down) * 21, 440))
    chart = alt.LayerChart(layer=layers, data=data(on_axes(family, table)))
    return Figure(chart, title, caption, height, controls, subtitle)


def _marks_needed(table: pd.DataFrame) -> list[str]:
    applies = {
        _SHORT: "short" in table and table["short"].any(),
        _FEW: table["samples"].lt(ENOUGH_SAMPLES).any(),
        _CENSORED: "censored" in table and table["censored"].any(),
    }
    return [name for name in _MARKS if applies[name]]


def _marks(names: list[str], base: alt.Chart, contrast: alt.ExprRef) -> list[alt.Chart]:
    side = f"clamp({_SIDE} * 0.28, 2, 6)"
    return [
        base.transform_filter(_MARKS[name][3])
        .transform_calculate(flag=quoted(name))
        .mark_point(
            filled=True,
            color=contrast,
            opacity=0.8,
            size=alt.ExprRef(f"pow({side}, 2)"),
            xOffset=alt.ExprRef(f"{_MARKS[name][1]} * (bandwidth('x') - {side} - 1) / 2"),
            yOffset=alt.ExprRef(f"{_MARKS[name][2]} * (bandwidth('y') - {side} - 1) / 2"),
        )
        .encode(
            shape=alt.Shape(
                "flag:N",
                scale=alt.Scale(domain=names, range=[_MARKS[n][0] for n in names]),
                legend=key(names, symbolFillColor=INK, symbolSize=50, orient="top"),
            )
        )
        for name in names
    ]
