"""Copies of one instance, stopped runs and wrong answers never pass for more than they are."""

import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import queenslab
from queenslab import InputError, Study
from queenslab.report import charts
from queenslab.report.output import files
from queenslab.report.output.summary import summary
from queenslab.report.prose import tables
from queenslab.report.prose.conclusions import overall
from queenslab.report.versus import versus

TIMEOUT = {"status": "timeout", "seconds": 10.0}


def said(analysis):
    return " ".join(summary(analysis).split())


def two_solvers(run, instances, **given):
    """On each of these instances, b takes ten times as long as a."""
    return [
        run(solver, entry, instance=str(instance), seconds=time * (1 + entry / 1000), **given)
        for entry, instance in enumerate(instances)
        for solver, time in [("a", 0.2), ("b", 2)]
    ]


@pytest.mark.parametrize("source", [{}, {"generator": None, "k": None}], ids=["drawn", "files"])
@pytest.mark.parametrize(("different", "has_interval"), [(1, False), (5, False), (6, True)])
def test_an_interval_needs_six_different_instances(run, analyse, source, different, has_interval):
    analysis = analyse(two_solvers(run, [i % different for i in range(30)], **source))
    [pair] = analysis.table("ratios").itertuples()
    assert math.isfinite(pair.ratio_high) == pair.clear == has_interval
    assert math.isfinite(versus(analysis, "a", "b", "seconds", None).high) == has_interval
    assert list(analysis.table("winners")["clear"]) == [has_interval] * (not source)
    assert ("Too few instances" in said(analysis)) != has_interval
    assert "Too close to call between" not in said(analysis)
    assert ("too few instances" in tables.markdown(analysis.table("ratios"))) != has_interval


def test_a_cell_of_one_instance_counts_once(run, analyse):
    runs = two_solvers(run, [0] * 30)
    runs += [run(s, e, k=3, seconds=0.2) for e in range(30, 35) for s in "ab"]
    analysis = analyse(runs)
    assert list(analysis.table("cells")["samples"]) == [1, 5]
    assert list(analysis.table("standings")["instances"]) == [6, 6, 6]
    found = versus(analysis, "a", "b", "seconds", None)
    assert (found.instances, found.ratio) == (6, pytest.approx(10 ** (1 / 6)))
    assert analysis.table("repeats").empty


def test_a_generator_that_ignores_its_stream_gives_one_instance(cli):
    plugin = Path(__file__).parents[2] / "examples/langford.py"
    solvers = "-s", "textbook", "-s", "constraint"
    done = cli("compare", "--plugin", plugin, "-n", 7, *solvers, "-o", "s", "-j", 1, "--no-report")
    assert done.returncode == 0, done.stderr
    found = cli("versus", "s", "textbook", "constraint").stdout
    assert "Too few instances: 1." in found
    assert "95%" not in found


def test_copies_of_one_lost_instance_are_no_sign_test(run, analyse):
    runs = [run(s, e, k=1) for e in range(10) for s in "ab"]
    for entry in range(10, 40):
        runs += [run("a", entry, instance="x"), run("b", entry, instance="x", status="unknown")]
    assert not versus(analyse(runs), "a", "b", "seconds", 1.2).failed


@pytest.mark.parametrize(("sizes", "has_interval"), [(5, False), (6, True)])
def test_growth_has_an_interval_from_six_different_instances(run, analyse, sizes, has_interval):
    runs = [
        run("a", 100 * n + i, n=n, instance=str(n), seconds=1.2**n)
        for n in range(4, 4 + sizes)
        for i in range(30)
    ]
    [fit] = analyse(runs).table("growth").itertuples()
    assert (fit.factor, math.isfinite(fit.factor_high)) == (pytest.approx(1.2), has_interval)


@pytest.mark.parametrize("times", [[0.01, 0.02, 100, 200, 300, 400], [0.1, 0.2, 1, 2, 6, 10]])
def test_a_wide_interval_is_not_called_close(run, analyse, times):
    runs = [run("a", e, seconds=1, time_limit=999) for e in range(6)]
    runs += [run("b", e, seconds=time, time_limit=999) for e, time in enumerate(times)]
    assert "Too few instances to call a lead between a and b." in said(analyse(runs))


def test_one_graph_with_more_and_more_colours_has_no_half_point(cli, tmp_path):
    """The complete graph on seven vertices needs seven colours."""
    edges = [f"e {u} {v}" for u in range(1, 8) for v in range(1, u)]
    (tmp_path / "k7.col").write_text("\n".join(["p edge 7 21", *edges]))
    done = cli("compare", "k7.col", "-p", "colours=3..8", "-s", "textbook", "-o", "s", "-j", 1)
    assert "Solvable from 7 colours; not with 6." in " ".join(done.stdout.split())
    assert "50%" not in done.stdout
    assert "50% point" not in (tmp_path / "s/report.html").read_text()
    [row] = Study(tmp_path / "s").table("thresholds").itertuples()
    assert (row.half_min, row.half_max, math.isnan(row.half_low)) == (6, 7, True)


def test_a_verdict_that_changes_past_an_undecided_cell_says_so(run, analyse):
    statuses = ["solvable", "solvable", "timeout", "unsolvable"]
    analysis = analyse([run("a", k, k=k, status=x) for k, x in enumerate(statuses, 1)])
    assert "Solvable up to K = 2; not with 4; undecided in between." in said(analysis)


def test_a_half_point_among_few_instances_has_no_interval(run, analyse):
    runs = [
        run("a", 100 * k + i, k=k, instance=f"{k} {i % 2}", status=status)
        for k, status in [(1, "solvable"), (2, "unsolvable")]
        for i in range(30)
    ]
    ends = analyse(runs).table("thresholds")[["half_low", "half_high"]]
    assert ends.iloc[0].tolist() == [-math.inf, math.inf]


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["branches", "seconds"])
@pytest.mark.parametrize(("easy", "reached"), [(150, 150), (150, 5), (1, 5), (1, None)])
def test_a_stopped_solver_ranks_below_the_measured(run, analyse, measure, easy, reached):
    runs = [run("best", e, branches=100, seconds=3) for e in range(30)]
    runs += [run("next", e, branches=900, seconds=9) for e in range(30)]
    runs += [run("stuck", e, branches=easy, seconds=easy / 1000) for e in range(9)]
    runs += [run("stuck", e, branches=reached, **TIMEOUT) for e in range(9, 30)]
    analysis = analyse(runs)
    assert overall(analysis)[-1].headline == "stuck timed out on 21 of 30 instances."
    text = said(analysis)
    assert re.search(r"best searches least[^:]*: next, the runner-up, needs 9.00×", text)
    assert re.search(r"best is fastest[^:]*: 3.00× as fast as next, the runner-up", text)
    assert not analysis.table("ratios", measure).query("faster == 'stuck'")["clear"].any()
    winners = analysis.table("winners", measure)[["faster", "runner_up"]]
    assert winners.to_numpy().tolist() == [["best", "next"]]
    assert list(analysis.table("branches")["solver"]) == ["best", "next", "stuck"]


@pytest.mark.parametrize("status", ["wrong", "unsolvable", "error", "timeout"])
def test_a_solver_has_one_mean_of_each_count(run, analyse, status):
    counts = None if status == "timeout" else 1000
    runs = [run("good", e) for e in range(4)]
    runs += [run("odd", e, branches=10, **{"counters.checks": 10}) for e in range(3)]
    runs += [run("odd", 3, status=status, branches=counts, **{"counters.checks": counts})]
    analysis = analyse(runs)
    means = [
        ("standings", "branches", "mean_count"),
        ("standings", "counters.checks", "mean_count"),
        ("effort", "counters.checks", "mean_count"),
        ("branches", "seconds", "mean_branches"),
        ("counters", "seconds", "mean"),
    ]
    found = {analysis.table(*at).query("solver == 'odd'")[name].iloc[0] for *at, name in means}
    assert found == {7.5 if status == "timeout" else 10}


def test_an_invalid_solution_agrees_with_nothing(run, analyse):
    runs = [run("good", e) for e in range(4)]
    runs += [run("liar", e, status="wrong" if e else "solvable") for e in range(4)]
    [pair] = analyse(runs).table("agreement").itertuples()
    assert (pair.both_answered, pair.agree, pair.disagree) == (4, 1, 3)


@pytest.mark.slow
def test_a_wrong_solver_is_marked_in_every_saved_table(troubled, tmp_path):
    for form, mark in ("md", "(wrong)"), ("latex", "(wrong)"), ("csv", "wrong solver"):
        files.write_tables(troubled._analysis, tmp_path / form, form)
        naming = [x.read_text() for x in (tmp_path / form).iterdir() if "ar " in x.read_text()]
        assert len(naming) > 5
        for text in naming:
            rows = [row for row in text.splitlines() if re.search(r"li\\?_ar ", row)]
            assert all(mark in row for row in rows if "Traceback" not in row and "File" not in row)


def test_a_wrong_solver_is_marked_in_every_chart_that_shows_it(run, analyse):
    runs = [
        run(s, e, n=8 + e % 3, k=e % 2, repeat=r, seconds=1 + r, branches=2 ** (e % 3))
        for e in range(24)
        for s in ("good", "liar")
        for r in range(3)
    ]
    runs[-1]["status"] = "wrong"
    analysis = analyse(runs)
    palette, marked = charts.Palette(analysis.solvers, analysis.wrong), set()
    for name, figure in charts.figures(analysis.families[0], palette):
        choices = {x.name: "liar" for x in figure.controls if x.name == "solver"}
        svg = ElementTree.fromstring(files.picture(charts.for_paper(figure, choices), "svg"))
        texts = [text for text in svg.itertext() if "liar" in text]
        assert all("liar (wrong)" in text for text in texts), name
        marked |= {name} if texts else set()
    assert marked >= {"cactus", "sizes", "growth", "scatter", "effort-map", "phases", "branches"}


def test_the_page_has_no_green_tick_for_a_wrong_solver(troubled):
    html = (troubled.folder / "report.html").read_text()
    rows = re.findall(r"(?s)<tr><th>[^<]*<span class=\"solver\">.*?</tr>", html)
    liars = [row for row in rows if "li_ar" in row]
    assert liars
    assert all("(wrong)" in row and "✓" not in row for row in liars)


def test_a_table_obeys_its_measure_or_refuses_it(repeated):
    runs = repeated.runs.query("solver == 'textbook' and n == 8 and k == 1")
    table = repeated.table("effort", measure="cpu_seconds")
    row = table.query("solver == 'textbook' and n == 8 and k == 1 and verdict == 'all'")
    assert row["mean_seconds"].item() == pytest.approx(runs["cpu_seconds"].mean())
    for name in "phases", "hardest", "branches", "counters":
        with pytest.raises(InputError, match=f"the table {name} cannot show cpu_seconds"):
            repeated.table(name, measure="cpu_seconds")


def test_an_effort_chart_starts_from_the_studys_measure(repeated):
    study = queenslab.Study(repeated.folder, measure="backtracks")
    for name in "effort-map", "effort-solvable":
        parameters = study.chart(name).to_dict(validate=False)["params"]
        assert {"name": "measure", "value": "backtracks"} in parameters
