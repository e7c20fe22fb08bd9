"""A chart with what goes round it: its title, caption, controls, and the key to its marks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import altair as alt

from queenslab.errors import unknown
from queenslab.report.charts.style import INK, THEME, key
from queenslab.report.wording import typed

Chart = alt.LayerChart
Choice = str | float


class Sign(NamedTuple):
    """How a kind of mark looks in a key."""

    shape: str
    opacity: float = 1
    hollow: bool = False


def _oblong(width: float, height: float) -> str:
    return f"M{-width},{-height}H{width}V{height}H{-width}Z"


DOT, RING = Sign("circle"), Sign("circle", hollow=True)
TRIANGLE = Sign("triangle-up")
BAND = Sign(_oblong(1.8, 1.1), 0.25)
BAR = Sign(_oblong(1.8, 0.7))
LINE, THIN_LINE = Sign(_oblong(1.8, 0.15)), Sign("M-1.8,0H1.8")
TICK = Sign(_oblong(0.12, 1.4))


@dataclass(frozen=True)
class Control:
    """A choice that a reader makes. Charts read it as the parameter `name`."""

    name: str
    label: str
    options: Sequence[Choice]
    default: Choice

    def option(self, value: Choice) -> Choice:
        """A command line gives a number as text."""
        for option in self.options:
            if value in (option, typed(option)):
                return option
        raise unknown(self.name, value, map(typed, self.options))


@dataclass(frozen=True)
class Figure:
    chart: Chart
    title: str
    caption: str
    columns: Mapping[str, str]
    """The fields of its marks that make its CSV file, with their headings."""
    height: int = 300
    controls: Sequence[Control] = ()
    signs: Mapping[str, Sign] = field(default_factory=dict)
    """The marks that no other key explains, by their meaning."""
    dull: bool = False
    """Whether it has so little to say that it is drawn only when asked for."""

    def chosen(self, choices: Mapping[str, Choice]) -> dict[str, Choice]:
        controls = {control.name: control for control in self.controls}
        for name in choices.keys() - controls.keys():
            raise unknown("choice", name, controls)
        return {name: x.option(choices.get(name, x.default)) for name, x in controls.items()}

    def heading(self, choices: Mapping[str, Choice]) -> str:
        chosen = self.chosen(choices)
        told = "; ".join(f"{x.label}: {typed(chosen[x.name])}" for x in self.controls if x.label)
        return f"{self.title} ({told})" if told else self.title

    def finished(self, width: Any, choices: Mapping[str, Choice]) -> Chart:
        parameters = [alt.param(name=name, value=x) for name, x in self.chosen(choices).items()]
        # Unlike `width`, this does not move while the chart is laid out. It follows the window.
        room = "0 * width + containerSize()[0]" if width == "container" else str(width)
        chart = self.chart.add_params(*parameters, alt.param(name="room", expr=room))
        if self.signs:
            chart.layer = [*chart.layer, _key_to(self.signs)]
            chart = chart.resolve_scale(shape="independent")
        size = alt.AutoSizeParams(type="fit-x", contains="padding")
        sized = chart.properties(width=width, height=self.height, autosize=size)
        finished: Chart = sized.configure(**THEME)
        return finished


def _key_to(signs: Mapping[str, Sign]) -> alt.Chart:
    """A layer with no marks, which is there for its legend."""
    meanings = list(signs)

    def each(values: list[Any]) -> alt.ExprRef:
        return alt.ExprRef(f"{json.dumps(values)}[indexof({json.dumps(meanings)}, datum.value)]")

    legend = key(
        meanings,
        orient="top",
        symbolSize=60,
        symbolStrokeWidth=1,
        symbolStrokeColor=INK,
        symbolFillColor=each(["transparent" if sign.hollow else INK for sign in signs.values()]),
        symbolOpacity=each([sign.opacity for sign in signs.values()]),
    )
    scale = alt.Scale(domain=meanings, range=[sign.shape for sign in signs.values()])
    layer: alt.Chart = (
        alt.Chart(alt.InlineData(values=[]))
        .mark_point()
        .encode(shape=alt.Shape("sign:N", scale=scale, legend=legend))
    )
    return layer


def axis_title(text: str, **place: Any) -> alt.Chart:
    """From an expression: an axis's own title cannot follow a control."""
    place = {name: alt.ExprRef(x) if name in "xy" else x for name, x in place.items()}
    blank = alt.Chart(alt.InlineData(values=[{}]))
    title: alt.Chart = blank.mark_text(text=alt.ExprRef(text), color=INK, fontSize=12, **place)
    return title
