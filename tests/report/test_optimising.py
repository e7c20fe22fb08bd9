"""The report on runs that optimise. The figures are worked out by hand, or published."""

import csv
import re
from pathlib import Path

import pandas as pd
import pytest

import queenslab
from models import Described
from queenslab.report import charts
from queenslab.report.analysis import optimising
from queenslab.report.analysis.findings import TABLES
from queenslab.report.output.summary import summary
from queenslab.report.prose import tables
from queenslab.report.versus import versus

OPTIMISER = str(Path(__file__).parents[1] / "harness" / "optimisers.py")


@pytest.fixture
def tried(run):
    """A made-up run with this objective. It is optimal if it has `seconds`, or else stopped."""

    def make(solver, entry, objective, seconds=None, **given):
        stopped = "timeout" if objective is None else "solvable"
        usual = {
            "mode": "optimise",
            "sense": "minimise",
            "generator": None,
            "k": None,
            "name": f"#{entry}",
            "status": "optimal" if seconds else stopped,
            "seconds": seconds or 10.0,
            "objective": objective,
            "bound": objective if seconds else None,
            "improvements": None if objective is None else [[0.5, objective]],
        }
        return run(solver, entry, **usual | given)

    return make


@pytest.fixture
def contest(tried):
    return [
        *(tried("a", 0, 5, 1.0), tried("b", 0, 5, 3.0), tried("c", 0, 5)),
        *(tried("a", 1, -2), tried("b", 1, -4, bound=-9), tried("c", 1, -4, bound=-7)),
        *(tried(x, 2, y, sense="maximise") for x, y in zip("abc", (0, None, -3), strict=True)),
        tried("a", 3, None, 2.0, status="unsolvable"),
        *(tried(x, 3, None) for x in "bc"),
    ]


def column(analysis, name):
    return analysis.table("standings").set_index("solver")[name].dropna().to_dict()


def test_standings_count_proofs_best_objectives_and_points(analyse, contest):
    analysis = analyse(contest)
    # a: 1.75 + 0 + 2 + 2; b: 1.25 + 1.5 + 0 + 0; c: 0 + 1.5 + 1 + 0.
    assert list(column(analysis, "points").items()) == [("a", 5.75), ("b", 2.75), ("c", 2.5)]
    assert column(analysis, "optimal") == {"a": 1, "b": 1, "c": 0, "virtual best": 1}
    assert column(analysis, "solved") == {"a": 2, "b": 1, "c": 0, "virtual best": 2}
    assert column(analysis, "best") == {"a": 2, "b": 2, "c": 2, "virtual best": 3}
    assert column(analysis, "unproved") == {"a": 2, "b": 1, "c": 3, "virtual best": 2}
    assert column(analysis, "undecided") == {"a": 0, "b": 2, "c": 1, "virtual best": 0}
    text = " ".join(summary(analysis).split())
    assert "a and b proved most optima: on 1 of 4 instances. Then c 0." in text
    assert "b timed out on 2 of 4 instances. c timed out on 1 of 4" in text
    assert "a timed out" not in text


def test_each_instance_has_its_best_known_value_and_bound(analyse, contest):
    table = analyse(contest).table("optima")
    assert table["best_known"].tolist() == [5, -4, 0, pd.NA]
    assert table["best_bound"].tolist() == [5, -7, pd.NA, pd.NA]
    assert table["proved"].tolist() == [True, False, False, True]
    assert table["found_by"].tolist() == ["a, b and c", "b and c", "a", ""]
    assert table["proved_by"].tolist() == ["a and b", "", "", "a"]


@pytest.mark.reference
def test_points_are_those_of_the_challenge_of_2016(analyse, tried, reference):
    with (reference / "minizinc" / "challenge-2016.csv").open() as file:
        rows = list(csv.DictReader(file))
    entries, runs = {}, []
    for row in rows:
        row["entry"] = entries.setdefault((row["problem"], row["instance"]), len(entries))
        objective = int(row["objective"]) if row["objective"] else None
        status, sense = row["status"], row["question"]
        if sense == "decide" and status == "solvable":  # Any solution is as good as can be.
            status, objective = "optimal", 0
        told = {"status": status, "bound": objective if status == "optimal" else None}
        told |= {"sense": sense.replace("decide", "minimise"), "time_limit": 1200.0}
        seconds = float(row["seconds"] or 1200)
        runs.append(tried(row["solver"], row["entry"], objective, seconds, **told))
    analysis = analyse(runs)
    points = analysis.only().family.scores["points"]
    assert len(rows) == 500
    for row in rows:
        assert points[row["solver"], row["entry"]] == pytest.approx(float(row["points"]), abs=3e-4)
    totals = {"Choco": 163.11, "Chuffed": 333.14, "Gecode": 129.78, "HaifaCSP": 257.36}
    assert column(analysis, "points") == pytest.approx(totals | {"Concrete": 105.61}, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(("sense", "sign"), [("minimise", 1), ("maximise", -1)])
@pytest.mark.parametrize("best", [0, -1, 2**63 - 3, -(2**63) + 3])
def test_one_better_solution_convicts_an_optimum_or_a_bound(analyse, tried, sense, sign, best):
    false = best + sign
    runs = [tried("liar", 0, false, 1.0), tried("rash", 0, None, bound=false), tried("a", 0, best)]
    runs += [tried("liar", 1, 7, 1.0), tried("rash", 1, None), tried("a", 1, 7)]
    analysis = analyse([run | {"sense": sense} for run in runs])
    faults = analysis.table("faults").set_index("solver")
    assert faults["fault"].to_dict() == {"liar": "false optimum", "rash": "false bound"}
    assert faults["message"]["liar"].endswith(f"is {false:,}, but a checked solution has {best:,}")
    assert analysis.wrong == ["liar", "rash"]
    # The liar's other optimum is only a solution, found in a tenth of a's time.
    assert column(analysis, "points") == pytest.approx(
        {"a": 3 + 1 / 11, "liar": 1 + 10 / 11, "rash": 0}
    )
    assert not any(column(analysis, "optimal").values())
    optima = analysis.table("optima")
    assert optima["best_known"].tolist() == [best, 7]
    assert not optima["proved"].any()
    assert f"| {best:,} |" in tables.markdown(optima)
    assert f",{best}," in tables.csv(optima)
    for culprit in "liar", "rash":
        assert versus(analysis, "a", culprit, "seconds", 100).failed


def test_ratios_are_of_times_to_proof(analyse, tried):
    runs = [x for i in range(8) for x in (tried("a", i, 5, 2.0), tried("b", i, 5))]
    found = versus(analyse(runs), "a", "b", "seconds", None)
    assert (found.ratio, found.bound) == (pytest.approx(5), "≥")
    assert "ime-out" not in found.text


def test_a_solver_that_stops_at_its_first_solution_is_not_the_fastest(analyse, tried):
    quick = {"status": "solvable", "bound": None, "complete": False}
    runs = [x for i in range(8) for x in (tried("a", i, 5, 2.0), tried("b", i, 6, 0.1, **quick))]
    analysis = analyse(runs)
    assert analysis.table("ratios").empty
    assert column(analysis, "points") == {"a": 8, "b": 0}


def test_the_gate_fails_on_clearly_worse_objectives(analyse, tried):
    runs = [x for i in range(8) for x in (tried("a", i, 5), tried("b", i, 6 if i else None))]
    analysis = analyse([*runs, tried("a", 8, 1, 1.0), tried("b", 8, 1, 1.0)])
    assert "worse objective than a on 8 instances" in versus(analysis, "a", "b", "seconds", 2).text
    assert not versus(analysis, "b", "a", "seconds", 2).failed


def test_repeats_share_their_instances_points(analyse, tried):
    runs = [tried("a", 0, 5, 1.0), tried("a", 0, 6, repeat=1)]
    analysis = analyse([*runs, tried("b", 0, 5), tried("b", 0, 5, repeat=1)])
    assert column(analysis, "points") == {"a": 0.5, "b": 0.5}
    assert column(analysis, "best") == {"a": 0, "b": 1, "virtual best": 1}
    assert column(analysis, "optimal")["a"] == 0


def test_a_higher_limit_or_an_instance_sat_out_earns_nothing(analyse, tried):
    longer = tried("b", 0, 3, 50.0, time_limit=60.0, improvements=[[1.0, 9], [20.0, 3]])
    analysis = analyse([tried("a", 0, 5), longer, tried("b", 1, 1, 1.0)])
    assert column(analysis, "points") == {"a": 1, "b": 0}
    assert analysis.table("optima")["best_known"].tolist() == [3, 1]


def test_progress_is_the_mean_gap(analyse, tried):
    runs = [tried("a", 0, 30, improvements=[[1.0, 40], [4.0, 30]]), tried("b", 0, None)]
    runs += [tried("a", 1, 3, improvements=[[2.0, 3]]), tried("b", 1, 0, improvements=[[8.0, 0]])]
    family = analyse(runs).only().family
    table = optimising.progress(family.runs, family.instances["limit"])
    assert table.to_numpy().tolist() == [
        *(["a", 0.5, 1], ["a", 1, 0.625], ["a", 2, 0.5], ["a", 4, 0.375], ["a", 10, 0.375]),
        *(["b", 0.5, 1], ["b", 8, 0.5], ["b", 10, 0.5]),
    ]
    gaps = [optimising.gap(x, -4) for x in (-4, -3, 0, 4, 10**6)]
    assert gaps[:3] == [0, 0.2, 0.5]
    assert gaps[2] < gaps[3] < gaps[4] < 1


@pytest.mark.slow
@pytest.mark.parametrize("kept", ["all", "none found", "unsolvable", "lone"])
def test_odd_studies_have_every_table_and_chart(analyse, tried, run, contest, kept):
    runs = {
        "all": [*contest, run("a", 0, mode="count", count=4), run("b", 9)],
        "none found": [tried("a", 0, None), tried("b", 0, None)],
        "unsolvable": contest[-3:],
        "lone": contest[:1],
    }[kept]
    analysis = analyse(runs)
    text = summary(analysis) + "".join(tables.markdown(analysis.table(name)) for name in TABLES)
    assert not re.search(r"\bnan\b|<NA>|None", text)
    assert analysis.faults.empty
    drawn = dict(charts.figures(analysis.families[0], charts.Palette(analysis.solvers)))
    assert ("progress" in drawn) == (kept in ("all", "lone"))


@pytest.mark.slow
def test_the_page_shows_a_false_optimum_with_its_evidence(tmp_path):
    weights = ("linear", range(4), [3, 4, 5, 6], "<=", 10)
    model = Described([[0, 1]] * 4, [weights, ("maximise", range(4), [4, 5, 6, 8])])
    liar = f"{OPTIMISER}:does=second-best"
    study = queenslab.compare([model], tmp_path, solvers=[OPTIMISER, liar], jobs=1)
    page = (tmp_path / "report.html").read_text()
    assert study.failed
    assert study.chart("progress").to_dict(validate=True)["datasets"]
    assert "it said that the optimum is 12, but a checked solution has 13" in page
    assert 'data-name="progress"' in page
    assert "instances are solvable" not in page
