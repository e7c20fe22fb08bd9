"""The report on several models of one problem."""

import pytest

from queenslab.core.named_model import model_fault
from queenslab.report.output.latex import latex
from queenslab.report.output.summary import summary
from queenslab.report.prose.tables import Readable
from queenslab.report.versus import versus


@pytest.fixture
def under(run):
    def make(solver, model, entry=0, digest="aa", **given):
        if model == "default":
            return run(solver, entry, **given)
        named = {"model": model, "solver_version": f"1 [{digest}]"}
        return run(f"{solver} [{model}]", entry, **named | given)

    return make


def test_solvers_are_rows_and_models_columns_whatever_their_units(analyse, under):
    costs = {("a", "default"): 2, ("a", "unit"): 8, ("b", "default"): 4, ("b", "unit"): 1}
    units = {"a": "placements", "b": "decisions"}
    analysis = analyse(
        [
            under(*pair, i, seconds=cost * x / 10, branches=cost * x, branch_unit=units[pair[0]])
            for pair, cost in costs.items()
            for i, x in enumerate([1, 9])
        ]
    )
    columns = ["model.default", "model.unit"]
    times = analysis.table("models").set_index("solver")
    assert times.loc[["a", "b"], columns].to_numpy().ravel() == pytest.approx([1, 4, 2, 0.5])
    counts = analysis.table("models", "branches").set_index("solver")
    assert counts.loc[["a", "b"], columns].to_numpy().ravel() == pytest.approx([6, 24, 12, 3])
    assert counts["unit"].to_dict() == units
    assert "a & PAR-2 & 1 s & 4 s" in latex(Readable(analysis.table("models")))
    assert "Model by solver" in summary(analysis)


def test_an_edited_model_has_a_column_for_each_version(analyse, under):
    runs = [under("a", "default"), under("a", "m", seconds=2.0), under("a", "m", digest="bb")]
    [row] = analyse(runs).table("models").to_dict("records")
    assert (row["solver"], row["model.m#1"], row["model.m#2"]) == ("a", 2, 1)


def test_a_models_fault_is_not_laid_on_its_solvers(analyse, under):
    fault = {"status": "wrong", "message": model_fault("lax", "two queens attack")}
    runs = [under(x, "default") for x in "ab"] + [under(x, "lax", **fault) for x in "ab"]
    analysis = analyse(runs)
    assert set(analysis.table("faults")["fault"]) == {"faulty model"}
    assert analysis.wrong == ["a [lax]", "b [lax]"]
    assert summary(analysis).startswith("The model lax is at fault on 1 instance.")
    assert Readable(analysis.table("models")).rows[0][-2:] == ("1 s", "20 s (wrong)")


@pytest.mark.parametrize("keeps_count", [True, False])
def test_a_count_is_disputed_only_if_its_model_keeps_it(analyse, under, keeps_count):
    half = under("a", "half", mode="count", count=46, keeps_count=keeps_count)
    analysis = analyse([under("a", "default", mode="count", count=92), half])
    assert analysis.faults.empty != keeps_count
    assert analysis.table("agreement")["disagree"].tolist() == [keeps_count]
    assert versus(analysis, "a", "a [half]", "branches", 2).failed == keeps_count
