import pytest

from queenslab.report.prose.conclusions import overall


def faults(analysis):
    return sorted(analysis.table("faults")[["solver", "fault"]].itertuples(index=False, name=None))


def test_one_checked_solution_convicts_any_majority(run, analyse):
    analysis = analyse([run("a", 1), *(run(s, 1, status="unsolvable") for s in "bcd")])
    assert faults(analysis) == [(solver, "refuted") for solver in "bcd"]
    assert analysis.table("cells")["solvable"].item() == 1
    assert analysis.table("standings").set_index("solver")["wrong"].to_dict() == {
        "a": 0, "b": 1, "c": 1, "d": 1
    }  # fmt: skip


@pytest.mark.parametrize("elsewhere", [{"entry": 2}, {"mode": "count", "count": 0}, {"repeat": 1}])
def test_a_solution_counts_against_other_entries_modes_and_repeats(run, analyse, elsewhere):
    denial = run("a", 1, status="unsolvable") | elsewhere
    assert faults(analyse([run("a", 1), denial])) == [("a", "refuted")]


def test_counts_that_differ_beyond_a_floats_precision_are_disputed(run, analyse):
    counts = {"a": 10**30, "b": 10**30 + 1, "c": 10**30}
    analysis = analyse([run(s, 1, mode="count", count=c) for s, c in counts.items()])
    assert faults(analysis) == [(solver, "disputed count") for solver in "abc"]
    assert list(analysis.table("agreement")["disagree"]) == [1, 0, 1]


def test_an_unchecked_yes_against_a_no_leaves_the_instance_undecided(run, analyse):
    yes = run("a", 1, mode="count", count=2, checked=False)
    analysis = analyse([yes, run("b", 1, mode="count", count=0, status="unsolvable")])
    assert faults(analysis) == [("a", "disputed verdict"), ("b", "disputed verdict")]
    assert analysis.table("cells")["undecided"].item() == 1


def test_a_proof_refutes_an_unchecked_yes(run, analyse):
    yes = run("a", 1, mode="count", count=2, checked=False)
    assert faults(analyse([yes, run("b", 1, status="unsolvable", proved=True)])) == [
        ("a", "refuted")
    ]


def test_a_time_out_disagrees_with_nobody(run, analyse):
    analysis = analyse([run("a", 1), run("b", 1, status="timeout"), run("a", 2), run("b", 2)])
    assert overall(analysis)[0].headline == "No wrong answer, disagreement or crash."
    assert analysis.table("agreement").iloc[0, 3:].tolist() == [1, 1, 0]


def test_each_no_is_labelled_with_its_strongest_evidence(run, analyse):
    sayers = {1: ["a"], 2: ["a", "a:x=1"], 3: ["a", "b"], 4: ["a", "b", "c"]}
    runs = [
        run(solver, entry, status="unsolvable", proved=solver == "c")
        for entry, solvers in sayers.items()
        for solver in solvers
    ]
    assert analyse(runs).table("evidence").set_index("evidence")["instances"].to_dict() == {
        "proof checked": 1,
        "confirmed by several solvers": 1,
        "claimed by one solver": 2,
    }


def test_a_caught_solvers_word_alone_decides_nothing(run, analyse):
    runs = [run("liar", 1, status="wrong"), run("liar", 2, status="unsolvable")]
    analysis = analyse([*runs, run("a", 1), run("a", 2, status="timeout")])
    assert analysis.table("cells")[["unsolvable", "undecided"]].iloc[0].tolist() == [0, 1]
    assert analysis.table("standings").set_index("solver")["solved"]["liar"] == 0


def test_a_fault_in_one_repeat_is_not_outvoted(run, analyse):
    runs = [run("a", 1, repeat=0), run("a", 1, repeat=1, status="error"), run("a", 1, repeat=2)]
    analysis = analyse(runs)
    assert overall(analysis)[0].headline == "a crashed on 1 instance."
    assert analysis.table("standings")["crashed"].item() == 1


def test_versions_options_modes_and_generators_are_never_pooled(run, analyse):
    runs = [
        run("a", 1, seconds=1),
        run("a", 1, seconds=2, solver_version="2"),
        run("a", 1, seconds=3, solver_options='{"x": 1}'),
        run("a", 1, seconds=4, mode="count", count=1),
        run("a", 2, seconds=5, generator="planted"),
        run("a", 3, seconds=6, generator=None, k=None),
        run("a", 4, seconds=7, generator=None, k=None, problem="sudoku"),
    ]
    standings = analyse(runs).table("standings").query("solver != 'virtual best'")
    assert list(standings[["family", "solver", "par2"]].itertuples(index=False, name=None)) == [
        ("random", "a #1", 1),
        ("random", "a #2", 2),
        ("random", "a #3", 3),
        ("random-count", "a #1", 4),
        ("planted", "a #1", 5),
        ("queens-files", "a #1", 6),
        ("sudoku-files", "a #1", 7),
    ]
