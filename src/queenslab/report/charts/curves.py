"""Solvability and effort along one axis of the grid."""

from functools import partial

import altair as alt
import numpy as np

from queenslab.report.analysis import Findings
from queenslab.report.charts.maps import UNIT_SUFFIX, axis_title, solver_control, with_units
from queenslab.report.charts.style import (
    INK,
    TIME_LABEL,
    Control,
    Figure,
    Palette,
    data,
    key,
    quoted,
    tips,
)
from queenslab.report.conclusions import AXES
from queenslab.report.difficulty import ENOUGH_SAMPLES, MEASURES, with_free
from queenslab.report.wording import position, span

SEVERAL = "several"
CURVES_AT_ONCE = 5
_STATISTICS = {"mean": "mean", "median": "median", "p90": "90th percentile"}


def _series(findings: Findings) -> list[int]:
    """The values that have a curve of two points or more."""
    if len(findings.cells) < 2:
        return []
    points = with_free(findings.cells).groupby(findings.layout.series).size()
    return list(map(int, points.index[points > 1]))


def _along(findings: Findings, axis: str) -> alt.X:
    return alt.X(
        f"{axis}:Q",
        scale=alt.Scale(zero=False, nice=False, padding=8),
        axis=alt.Axis(title=axis_title(findings, axis), tickMinStep=1, format="d", grid=False),
    )


def solvability_curves(findings: Findings, palette: Palette) -> Figure | None:
    values = _series(findings)
    if not values:
        return None
    series, x = findings.layout
    picks = np.linspace(len(values) - 1, 0, min(len(values), CURVES_AT_ONCE)).round().astype(int)
    spread = [values[i] for i in picks]
    shares = ["share_min", "share_max", "share_low", "share_high"]
    table = findings.cells[["n", "k", "samples", "undecided", *shares]]
    names = [f"{AXES[series]} = {value}" for value in values]
    legend = key(names, labelExpr=f"'{AXES[series]} = ' + datum.label", symbolOpacity=1)
    shade = alt.Scale(scheme=alt.SchemeParams(name="plasma", extent=[0.18, 0.8]))
    base = (
        alt.Chart()
        .transform_calculate(
            free="datum.n - datum.k",
            share="format(datum.share_min, '.1~%') + "
            "(datum.undecided ? ' to ' + format(datum.share_max, '.1~%') : '')",
            interval="format(datum.share_low, '.0%') + ' to ' + format(datum.share_high, '.0%')",
        )
        .transform_filter(
            f"curve == '{SEVERAL}' ? indexof({spread}, datum.{series}) >= 0 "
            f": datum.{series} == curve"
        )
        .encode(
            x=_along(findings, x),
            color=alt.Color(f"{series}:O", scale=shade, legend=legend),
        )
    )

    def y(column: str) -> alt.Y:
        axis = alt.Axis(title="Solvable", format="%", values=[0, 0.25, 0.5, 0.75, 1])
        return alt.Y(f"{column}:Q", scale=alt.Scale(domain=[0, 1]), axis=axis)

    hover = tips(n="N", k="K", share="Solvable", interval="95% interval", samples="Samples")
    layers = [
        base.mark_area(opacity=0.16).encode(y=y("share_low"), y2="share_high:Q"),
        base.mark_line(strokeWidth=2).encode(y=y("share_min")),
        base.mark_circle(size=24, opacity=1).encode(y=y("share_min"), tooltip=hover),
    ]
    caption = "Bands are 95% Wilson intervals."
    if table["undecided"].any():
        layers.append(base.mark_line(strokeDash=[3, 3], strokeWidth=1.5).encode(y=y("share_max")))
        caption += (
            " The solid line takes undecided instances as unsolvable, the dashed as solvable."
        )
    curve = Control("curve", f"Curves for {AXES[series]}", [SEVERAL, *values], SEVERAL)
    return Figure(
        alt.LayerChart(layer=layers, data=data(table)),
        quoted("Share of instances with a solution"),
        caption,
        controls=[curve] if len(values) > 1 else [Control("curve", "", [SEVERAL], SEVERAL)],
    )


def threshold_curve(findings: Findings, palette: Palette) -> Figure | None:
    thresholds = findings.thresholds
    if len(thresholds) < 2:
        return None
    series, x = findings.layout
    ends = with_free(findings.cells).groupby(series)[x].agg(["min", "max"]).loc[thresholds[series]]
    shown = thresholds.copy()
    for column in "half_min", "half_max", "half_low", "half_high":
        shown[column] = np.clip(shown[column], ends["min"].to_numpy(), ends["max"].to_numpy())
    words = thresholds.map(position)
    shown["point"] = list(map(span, words["half_min"], words["half_max"]))
    shown["interval"] = list(map(span, words["half_low"], words["half_high"]))

    def y(column: str) -> alt.Y:
        axis = alt.Axis(title=axis_title(findings, x), tickCount=6)
        return alt.Y(f"{column}:Q", scale=alt.Scale(zero=False), axis=axis)

    base = alt.Chart().encode(
        x=_along(findings, series),
        tooltip=tips(**{series: AXES[series]}, point="50% point", interval="95% interval"),
    )
    dot = base.mark_circle(color=INK, size=36 if len(shown) < 40 else 12, opacity=1)
    layers = [
        base.mark_rule(color=INK, opacity=0.45, strokeWidth=1.5).encode(
            y=y("half_low"), y2="half_high:Q"
        ),
        dot.encode(y=y("half_min")),
        dot.encode(y=y("half_max")),
    ]
    caption = "Bars are 95% bootstrap intervals, cut at the edge of the grid."
    if not thresholds["half_min"].equals(thresholds["half_max"]):
        caption += " Two dots bound a point that undecided instances leave open."
    title = quoted(f"The {AXES[x]} at which half are solvable")
    return Figure(alt.LayerChart(layer=layers, data=data(shown)), title, caption)


def _effort_curves(verdict: str, findings: Findings, palette: Palette) -> Figure | None:
    values = _series(findings)
    if not values or not findings.effort["verdict"].eq(verdict).any():
        return None
    series, x = findings.layout
    table = findings.effort[findings.effort["verdict"].ne("all")].drop(columns="unit")
    measures = MEASURES if findings.family.units else ["seconds"]
    chosen = (
        alt.Chart()
        .transform_calculate(free="datum.n - datum.k")
        .transform_filter(f"datum.solver == solver && datum.{series} == at")
        .transform_calculate(
            **{shown: f"datum['{name}_' + measure]" for name, shown in _STATISTICS.items()}
        )
        .transform_fold(list(_STATISTICS.values()), as_=["statistic", "value"])
        .transform_filter("isValid(datum.value)")
        .transform_calculate(
            # Counts start from zero, so their scale is logarithmic only from about 1 up.
            level="log(measure == 'seconds' ? max(datum.value, 1e-7) : 1 + datum.value) / LN10",
            shown="measure == 'seconds' ? format(datum.value, '.3~s') + 's' : "
            "format(datum.value, ',.1~f')",
            flag=f"datum.censored ? 'censored' : datum.samples < {ENOUGH_SAMPLES} ? "
            f"'under {ENOUGH_SAMPLES} instances' : ''",
        )
        .encode(
            x=_along(findings, x),
            y=alt.Y("level:Q", scale=alt.Scale(zero=False), axis=_level_axis()),
        )
    )
    own = chosen.transform_filter(f"datum.verdict == '{verdict}'").encode(
        color=palette.colour("solver", findings.order)
    )
    statistics = list(_STATISTICS.values())
    flags = [f"under {ENOUGH_SAMPLES} instances", "censored"]
    hover = tips(n="N", k="K", statistic="Statistic", shown="Value", samples="Instances")
    layers = [
        # Unseen marks for both verdicts give the two charts the same axes.
        chosen.mark_point(opacity=0),
        own.mark_line(strokeWidth=2).encode(
            strokeDash=alt.StrokeDash(
                "statistic:N",
                scale=alt.Scale(domain=statistics, range=[[1, 0], [6, 3], [1.5, 3]]),
                legend=key(statistics, symbolStrokeColor=INK, symbolSize=300),
            )
        ),
        own.mark_circle(size=14, opacity=1).encode(tooltip=hover),
        own.transform_filter("datum.statistic == 'mean' && datum.flag")
        .mark_point(size=50, opacity=1, strokeWidth=1.2)
        .encode(
            shape=alt.Shape(
                "flag:N",
                scale=alt.Scale(domain=flags, range=["circle", "triangle-up"]),
                legend=key(flags, symbolStrokeColor=INK, symbolSize=50, orient="top"),
            ),
            tooltip=hover,
        ),
    ]
    figure = Figure(
        alt.LayerChart(layer=layers, data=data(table)),
        f"'{verdict.capitalize()}, {AXES[series]} = ' + at + ': ' + measure + ' of ' + solver + "
        + UNIT_SUFFIX,
        "A mean is censored where a run that belongs in it, or might, did not finish.",
        260,
        [
            solver_control(findings),
            Control("measure", "Measure", measures, measures[0]),
            Control("at", AXES[series], values, values[-1]),
        ],
    )
    return with_units(figure, findings)


def _level_axis() -> alt.Axis:
    steps = [step * 10.0**power for power in range(-7, 13) for step in (1, 3)]
    times = [float(np.log10(step)) for step in steps]
    counts = [float(np.log10(1 + step)) for step in [0, *steps] if step == 0 or step >= 1]
    seconds = TIME_LABEL.replace("datum.value", "toNumber(format(pow(10, datum.value), '.1e'))")
    return alt.Axis(
        title=None,
        values=alt.ExprRef(f"measure == 'seconds' ? {times} : {counts}"),
        labelExpr=f"measure == 'seconds' ? ({seconds}) : "
        "format(round(pow(10, datum.value) - 1), '.1~s')",
        labelOverlap=True,
        minExtent=34,
    )


solvable_effort = partial(_effort_curves, "solvable")
unsolvable_effort = partial(_effort_curves, "unsolvable")
