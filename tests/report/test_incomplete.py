"""An incomplete solver beside complete ones, and standings by verdict."""

import pytest

from queenslab.report.charts import Palette, figures
from queenslab.report.output.summary import summary


@pytest.fixture
def study(run, analyse):
    """The local search takes 1 s on a solvable instance, and the other 4 s, or 2 s to refute."""

    def made(solvable, unsolvable):
        runs = []
        for entry in range(solvable + unsolvable):
            yes, cell = entry < solvable, {"k": 1 + (entry >= solvable - 1)}
            exact = {"seconds": 4.0} if yes else {"seconds": 2.0, "status": "unsolvable"}
            local = {} if yes else {"seconds": 10.0, "status": ("unknown", "timeout")[entry % 2]}
            runs += [run("exact", entry, **exact, **cell)]
            runs += [run("local", entry, complete=False, **local, **cell)]
        return analyse(runs)

    return made


def test_it_is_judged_on_solvable_instances_only(study):
    analysis = study(12, 8)
    columns = ["solver", "instances", "solved", "par2"]
    assert analysis.table("standings")[columns].to_numpy().tolist() == [
        ["exact", 20, 20, pytest.approx(3.2)],
        ["local", 12, 12, 1],
        ["virtual best", 20, 20, pytest.approx(1.4)],
    ]
    verdicts = analysis.table("verdicts").query("solver != 'virtual best'")
    assert verdicts[["verdict", *columns]].to_numpy().tolist() == [
        ["solvable", "local", 12, 12, 1],
        ["solvable", "exact", 12, 12, 4],
        ["unsolvable", "exact", 8, 8, 2],
    ]
    [ratio] = analysis.table("ratios").itertuples()
    assert (ratio.instances, ratio.ratio, ratio.left_out, ratio.bound) == (12, 4, 0, "")
    assert analysis.table("winners")[["k", "faster"]].to_numpy().tolist() == [[1, "local"]]
    text = " ".join(summary(analysis).split())
    assert "local is fastest on solvable instances: 4.00× as fast as exact" in text
    assert "undecided" not in text
    assert "By PAR-2" not in text
    assert "Not every solver" not in text


def test_a_family_with_no_solvable_instance_still_has_its_report(study):
    analysis = study(0, 8)
    assert "local is incomplete" in summary(analysis)
    assert dict(figures(analysis.families[0], Palette(analysis.solvers)))


def test_its_wrong_verdict_is_still_a_fault(run, analyse):
    analysis = analyse([run("exact", 0), run("local", 0, complete=False, status="unsolvable")])
    assert analysis.table("faults")[["solver", "fault"]].to_numpy().tolist() == [
        ["local", "refuted"]
    ]


def test_alone_it_is_not_said_to_have_solved_everything(run, analyse):
    statuses = enumerate(["solvable", "unknown", "unknown"])
    analysis = analyse([run("local", i, complete=False, status=status) for i, status in statuses])
    assert "local solved 1 of 3 instances" in summary(analysis)


def test_time_by_size_goes_on_where_only_one_solver_does(run, analyse):
    runs = [run("local", entry, n=n, complete=False) for entry, n in enumerate([10, 10, 10**6])]
    sizes = analyse([*runs, run("exact", 0, n=10)]).table("sizes")
    rows = sizes[["solver", "n", "instances"]].to_numpy().tolist()
    assert rows == [["exact", 10, 1], ["local", 10, 1], ["local", 10**6, 1]]
