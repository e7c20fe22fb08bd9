"""The report's charts. One Altair definition serves the page, a notebook and a paper."""

from collections.abc import Callable, Iterator, Mapping

from queenslab.errors import InputError, unknown
from queenslab.report.analysis import Findings
from queenslab.report.charts import curves, maps, rivals
from queenslab.report.charts.style import Chart, Choice, Control, Figure, Palette

__all__ = [
    "CHARTS",
    "Chart",
    "Choice",
    "Control",
    "Figure",
    "Palette",
    "figures",
    "for_paper",
    "named",
]

PAPER_WIDTH = 560

# Each gives None for a family where it has nothing to show.
CHARTS: dict[str, Callable[[Findings, Palette], Figure | None]] = {
    "solvable-map": maps.solvable_map,
    "effort-map": maps.effort_map,
    "placed-map": maps.placed_map,
    "solvability": curves.solvability_curves,
    "thresholds": curves.threshold_curve,
    "effort-solvable": curves.solvable_effort,
    "effort-unsolvable": curves.unsolvable_effort,
    "cactus": rivals.cactus,
    "sizes": rivals.sizes,
    "ratios": rivals.ratios,
    "scatter": rivals.scatter,
    "winners": maps.winner_map,
    "phases": rivals.phases,
    "branches": rivals.branches,
}


def figures(findings: Findings, palette: Palette) -> Iterator[tuple[str, Figure]]:
    for name, draw in CHARTS.items():
        if figure := draw(findings, palette):
            yield name, figure


def named(name: str, findings: Findings, palette: Palette) -> Figure:
    if name not in CHARTS:
        raise unknown("chart", name, CHARTS)
    figure = CHARTS[name](findings, palette)
    if figure is None:
        others = ", ".join(name for name, _ in figures(findings, palette))
        raise InputError(f"the chart {name} does not apply to this study; these do: {others}")
    return figure


def for_paper(figure: Figure, choices: Mapping[str, Choice]) -> Chart:
    """The chart at a fixed width, with its controls set."""
    controls = {control.name: control for control in figure.controls}
    for name, value in choices.items():
        if name not in controls:
            raise unknown("choice", name, controls)
        if value not in controls[name].options:
            raise unknown(name, value, map(str, controls[name].options))
    return figure.finished(PAPER_WIDTH, choices)
