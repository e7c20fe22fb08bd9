"""Charts that set contenders side by side."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from queenslab.report import speed
from queenslab.report.analysis import Findings
from queenslab.report.axes import parameters_in
from queenslab.report.charts.style import (
    GREY,
    HEADROOM,
    INK,
    WHOLE_TICKS,
    Control,
    Figure,
    Palette,
    bounds_explained,
    data,
    decades,
    key,
    number_axis,
    quoted,
    time_label,
    time_scale,
    tips,
)
from queenslab.report.tables import shown
from queenslab.report.wording import MISSING, duration, listed, percent, typed, whole

MOST_POINTS = 2000
ROW_HEIGHT = 34
_SALTIRE = "M-1,-1L1,1M-1,1L1,-1"


def _line_key(names: list[str], palette: Palette) -> alt.Legend:
    return palette.key(
        names, symbolType="stroke", symbolStrokeWidth=2.5, symbolSize=220, symbolOpacity=1
    )


def _lines(chart: alt.Chart, names: list[str], palette: Palette) -> alt.Chart:
    legend = _line_key(names, palette)
    lines: alt.Chart = chart.mark_line(strokeWidth=2).encode(
        color=palette.colour("solver", names, legend), strokeDash=palette.dash(names, legend)
    )
    return lines


def cactus(findings: Findings, palette: Palette) -> Figure | None:
    table = speed.cactus(findings.family)
    if table.empty or table["solved"].max() < 2:
        return None
    names = list(findings.standings["solver"])
    base = alt.Chart().encode(
        x=alt.X("solved:Q", title="Instances solved")
        .scale(domain=[0, int(findings.standings["instances"].max())], nice=False)
        .axis(tickCount=5, **WHOLE_TICKS),
        y=alt.Y("seconds:Q", title="Time allowed for each", **_times(table["seconds"])),
    )
    # Among many instances the marks are only there to point at.
    few = table["solved"].max() <= 60
    hover = base.mark_circle(size=16 if few else 60).encode(
        opacity=alt.condition(
            f"datum.solver == '{speed.VIRTUAL_BEST}'", alt.value(0), alt.value(int(few))
        ),
        color=palette.colour("solver", names, _line_key(names, palette)),
        tooltip=tips(solver="Solver", solved="Solved", time="Within"),
    )
    table = table.assign(time=table["seconds"].map(duration))
    caption = "Lower and further right is better."
    if speed.VIRTUAL_BEST in names:
        caption += " The virtual best takes the fastest solver on each instance."
    if findings.family.incomplete:
        caption += " An incomplete solver can reach only the solvable instances."
    chart = alt.LayerChart(layer=[_lines(base, names, palette), hover], data=data(table))
    return Figure(chart, quoted("Instances solved within a time (cactus plot)"), caption)


def _times(seconds: pd.Series) -> dict[str, Any]:
    return time_scale(seconds.min(), seconds.max())


def sizes(findings: Findings, palette: Palette) -> Figure | None:
    table = findings.sizes.dropna(subset="median_seconds")
    if table["n"].nunique() < 2:
        return None
    names = findings.family.names
    both = pd.concat([table["median_seconds"], table["p90_seconds"]])
    table = table.assign(median=shown(table, "median_seconds"), p90=shown(table, "p90_seconds"))
    colour = palette.colour("solver", findings.order, _line_key(findings.order, palette))
    base = alt.Chart().encode(
        x=alt.X("n:Q", **number_axis(table["n"], names.title("n"))),
        y=alt.Y("median_seconds:Q", title="Time", **_times(both)),
    )
    hover = tips(solver="Solver", n="N", median="Median", p90="90th pct.", censored="Unsolved")
    layers = [
        base.mark_area(opacity=0.15 if len(findings.order) < 6 else 0.05).encode(
            y2="p90_seconds:Q", color=colour
        ),
        _lines(base, findings.order, palette),
        base.mark_point(filled=True, opacity=1).encode(
            color=colour,
            shape=alt.condition("datum.censored", alt.value("triangle-up"), alt.value("circle")),
            size=alt.condition("datum.censored", alt.value(90), alt.value(20)),
            tooltip=hover,
        ),
    ]
    caption = "Lines are medians, and bands reach the 90th percentile."
    if mixed := [name for name in findings.family.moving if name != names.short("n")]:
        caption += f" Each is over all values of {listed(mixed)}."
    if table["censored"].any():
        caption += " Triangles mark unsolved runs. Only time-outs count, as the limit."
    chart = alt.LayerChart(layer=layers, data=data(table))
    return Figure(chart, quoted(f"Time by {names.noun('n') or 'size'}"), caption)


def scatter(findings: Findings, palette: Palette) -> Figure | None:
    family = findings.family
    if len(findings.order) < 2 or family.costs.isna().all(axis=None):
        return None
    costs = family.costs[findings.order]
    kept = costs.index
    caption = "One mark an instance; below the diagonal, the solver on the left is faster."
    if len(costs) > MOST_POINTS:
        slowest = costs.rank(ascending=False).min(axis=1).nsmallest(MOST_POINTS // 10).index
        others = costs.drop(slowest).sample(MOST_POINTS - len(slowest), random_state=0).index
        kept = others.append(slowest)
        caption += (
            f" Of {whole(len(costs))}, the {len(slowest)} slowest are drawn, "
            f"and {whole(len(others))} more at random."
        )
    least, most = costs.min().min(), costs.max().max()
    ends = [least / HEADROOM, most * HEADROOM]
    unsolved = (family.judged & ~family.answered | family.cut_short).loc[kept, findings.order]
    if unsolved.any(axis=None):
        caption += " Unsolved runs lie on the border."
    # One column of times for each contender, with a negative time for an unsolved run.
    times = (
        costs.loc[kept]
        .mask(unsolved, -1)
        .set_axis([f"t{i}" for i in range(costs.shape[1])], axis=1)
    )
    instances = family.instances.loc[kept]
    told = [name for name in parameters_in(instances) if instances[name].count()]
    places = {f"p{i}": name for i, name in enumerate(told)}
    table = times.assign(
        name=instances["name"].fillna(instances["instance"]).str.slice(0, 80),
        **{
            field: [MISSING if pd.isna(value) else typed(value) for value in instances[name]]
            for field, name in places.items()
        },
        verdict=np.select(
            [instances["solvable"], instances["unsolvable"]],
            ["solvable", "unsolvable"],
            "undecided",
        ),
    )
    verdicts = {"solvable": "circle", "unsolvable": _SALTIRE, "undecided": "triangle-up"}
    verdicts = {name: shape for name, shape in verdicts.items() if name in set(table["verdict"])}
    axes = time_scale(least, most)
    axes["axis"]["title"] = None
    hover = {field: family.names.short(name) for field, name in places.items()}
    said = "datum.{0} < 0 ? 'unsolved' : " + time_label("datum.{0}")
    points = (
        alt.Chart(data(table))
        .transform_calculate(
            a="datum['t' + indexof(solvers, first)]", b="datum['t' + indexof(solvers, second)]"
        )
        .transform_filter("isValid(datum.a) && isValid(datum.b)")
        .transform_calculate(
            y=f"datum.a < 0 ? {ends[1]} : datum.a",
            x=f"datum.b < 0 ? {ends[1]} : datum.b",
            faster="datum.y <= datum.x ? first : second",
            left=said.format("a"),
            bottom=said.format("b"),
        )
        .mark_point(size=26, strokeWidth=1.1, opacity=0.55 if len(table) > 200 else 0.9)
        .encode(
            x=alt.X("x:Q", **axes),
            y=alt.Y("y:Q", **axes),
            color=palette.colour("faster", findings.order),
            shape=alt.Shape("verdict:N")
            .scale(domain=list(verdicts), range=list(verdicts.values()))
            .legend(key(list(verdicts), symbolStrokeColor=INK, symbolOpacity=1, orient="top")),
            tooltip=tips(name="Instance", **hover, left="Left", bottom="Bottom"),
        )
    )
    diagonal = (
        alt.Chart(data(pd.DataFrame({"x": ends, "y": ends})))
        .mark_line(color=GREY, strokeWidth=1)
        .encode(x=alt.X("x:Q", **axes), y=alt.Y("y:Q", **axes))
    )
    # An axis's own title cannot follow a control.
    title = alt.Chart(alt.InlineData(values=[{}])).mark_text
    across, down = alt.ExprRef("width / 2"), alt.ExprRef("height / 2")
    below = alt.ExprRef("height + 30")
    titles = [
        title(text=alt.ExprRef("second"), color=INK, fontSize=12, x=across, y=below),
        title(text=alt.ExprRef("first"), color=INK, fontSize=12, x=-56, y=down, angle=270),
    ]
    chart = alt.LayerChart(layer=[diagonal, points, *titles], view=alt.ViewBackground(stroke=GREY))
    chart = chart.add_params(alt.param(name="solvers", value=findings.order))
    controls = [
        Control("first", "Left", findings.order, findings.order[0]),
        Control("second", "Bottom", findings.order, findings.order[1]),
    ]
    return Figure(chart, quoted("Time on each instance"), caption, 340, controls)


def _rows(column: str, names: list[str]) -> alt.Y:
    """Rows with their names above them, so that a long name leaves room on a phone."""
    axis = alt.Axis(
        title=None,
        ticks=False,
        domain=False,
        labelAlign="left",
        labelPadding=0,
        labelOffset=-12,
        labelLimit=alt.ExprRef("width"),
    )
    return alt.Y(f"{column}:N", scale=alt.Scale(domain=names), axis=axis)


def ratios(findings: Findings, palette: Palette) -> Figure | None:
    table = findings.ratios
    if table.empty:
        return None
    # Of many pairs, only those of the best contender are drawn.
    best = table["faster"].iloc[0]
    if len(table) > 10:
        table = table[table["faster"].eq(best) | table["slower"].eq(best)]
    bounded = table[np.isfinite(table["ratio_high"])]
    ticks = [0.8, *bounded["ratio_low"], *bounded["ratio_high"], *table["ratio"], 2]
    low, high = min(ticks), max(ticks) * 1.2
    faster, slower = (table[side].map(palette.short) for side in ("faster", "slower"))
    table = table.assign(
        pair=shown(table, "ratio") + ": " + faster + " over " + slower,
        low=table["ratio_low"].clip(low),
        high=table["ratio_high"].clip(upper=high),
        interval=shown(table, "ratio_low") + " to " + shown(table, "ratio_high"),
    )
    table["pair"] += np.where(table["clear"], "", f", {speed.TOO_CLOSE}")
    steps = (1, 2, 5) if high < 200 else (1,)
    values = [step * power for power in decades(low, high) for step in steps]

    def x(column: str) -> alt.X:
        axis = alt.Axis(
            title="Times as fast", values=values, labelExpr="format(datum.value, ',~r') + '×'"
        )
        scale = alt.Scale(type="log", domain=[low, high], nice=False)
        return alt.X(f"{column}:Q", scale=scale, axis=axis)

    base = alt.Chart(data(table)).encode(
        y=_rows("pair", list(table["pair"])),
        color=palette.colour("faster", findings.order),
        tooltip=tips(pair="Pair", interval="95% interval", instances="Instances"),
    )
    even = base.transform_calculate(even="1").mark_bar(height=12, opacity=0.25)
    layers = [
        even.encode(x=x("even"), x2="margin:Q", color=alt.value(GREY)),
        base.mark_rule(strokeWidth=3).encode(x=x("low"), x2="high:Q"),
        base.mark_circle(size=70, opacity=1).encode(x=x("ratio")),
    ]
    caption = (
        "Geometric means on the same instances. The 95% intervals hold for all pairs together; "
        "one that reaches its grey band is too close to call."
    ) + bounds_explained(table)
    height = ROW_HEIGHT * len(table) + 10
    return Figure(alt.LayerChart(layer=layers), quoted("Paired speed ratios"), caption, height)


def phases(findings: Findings, palette: Palette) -> Figure | None:
    table = findings.phases.astype({"solver": str}).set_index("solver")
    table = table.reindex(findings.order).dropna().reset_index()
    if table.empty:
        return None
    table = table.assign(
        row=table["solver"].map(palette.short)
        + ": "
        + table["build_seconds"].map(duration)
        + " + "
        + table["solve_seconds"].map(duration),
        share=table["build_share"].map(percent),
        start=0,
        end=1,
    )
    base = alt.Chart().encode(
        x=alt.X("start:Q", title="Share of the mean time").axis(
            format="%", tickCount=4, grid=False
        ),
        y=_rows("row", list(table["row"])),
        color=palette.colour("solver", findings.order),
        tooltip=tips(solver="Solver", share="Encoding", solved="Instances"),
    )
    layers = [
        base.mark_bar(height=10, opacity=0.3).encode(x2="end:Q"),
        base.mark_bar(height=10).encode(x2="build_share:Q"),
    ]
    return Figure(
        alt.LayerChart(layer=layers, data=data(table)),
        quoted("Encoding (solid) and search (pale)"),
        "Means over the runs in which each solver decided its instance.",
        ROW_HEIGHT * len(table) + 10,
    )


def branches(findings: Findings, palette: Palette) -> Figure | None:
    table = findings.branches.astype({"solver": str}).dropna(subset="mean_branches")
    if table.empty:
        return None
    censored = np.where(table["censored"] > 0, ", censored", "")
    figures = {name: shown(table, f"{name}_branches") for name in ("mean", "median", "p90", "max")}
    names = table["solver"].map(palette.short)
    row = names + ": mean " + figures["mean"] + " " + table["unit"] + censored
    table = table.assign(row=row, **figures)
    ticks = [0, *decades(1, max(10, table["max_branches"].max()))]

    def x(column: str) -> alt.X:
        axis = alt.Axis(
            title="Branches, each in its own unit",
            values=ticks,
            labelExpr="format(datum.value, '~s')",
            labelOverlap=True,
        )
        scale = alt.Scale(type="symlog", domain=[0, ticks[-1]])
        return alt.X(f"{column}:Q", scale=scale, axis=axis)

    base = alt.Chart().encode(
        y=_rows("row", list(table["row"])),
        color=palette.colour("solver", findings.order),
        tooltip=tips(solver="Solver", median="Median", p90="90th pct.", max="Most"),
    )
    layers = [
        base.mark_rule().encode(x=x("median_branches"), x2="max_branches:Q"),
        base.mark_bar(height=8).encode(x=x("median_branches"), x2="p90_branches:Q"),
        base.mark_tick(color=INK, size=12, thickness=2).encode(
            x=x("mean_branches"), color=alt.value(INK)
        ),
    ]
    return Figure(
        alt.LayerChart(layer=layers, data=data(table)),
        quoted("Branches by solver"),
        "A bar runs from the median to the 90th percentile, its line on to the most, and the tick "
        "is the mean. Placements and decisions are unlike units: do not divide one by the other.",
        ROW_HEIGHT * len(table) + 10,
    )
