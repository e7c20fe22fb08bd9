import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysat.formula import CNF
from pysat.solvers import Solver as Library

from queenslab import InputError, Queens, Status, Task
from queenslab.plugins.solvers import load_solver
from queenslab_solvers.sat.engines import ENGINES, Engine

drup = pytest.importorskip("drup")
proofs = pytest.importorskip("queenslab_solvers.sat.proofs")

NO_CORNER_WORKS = Queens(6, [(0, 0)])
NEEDS_SEARCH = Queens(8, excluded_sums=range(10, 15))
ALL_FOUR = [[1, 2], [-1, 2], [1, -2], [-1, -2]]


def accepts(formula, proof):
    return proofs.accepts(formula, proof, Task(Queens(1)))


@pytest.mark.parametrize("engine", [name for name, can in ENGINES.items() if can.proves])
def test_each_proving_engine_has_its_unsolvable_answers_proved(ask, engine):
    for board in NEEDS_SEARCH, NO_CORNER_WORKS, Queens(2), Queens(4, [(0, 0), (1, 1)]):
        answer = ask(f"sat:engine={engine},prove=true", board)
        assert (answer.status, answer.proved) == (Status.UNSOLVABLE, True)


@pytest.mark.parametrize("encoding", ["seqcounter", "ladder", "bitwise", "totalizer"])
def test_a_count_of_zero_is_proved_in_each_encoding(ask, encoding):
    answer = ask(f"sat:encoding={encoding},prove=true", NEEDS_SEARCH, count=True, seed=3)
    assert (answer.count, answer.proved) == (0, True)


def test_nothing_else_is_called_proved(ask):
    assert not ask("sat", NEEDS_SEARCH).proved
    counted = ask("sat:prove=true", Queens(6), count=True)
    assert (counted.count, counted.proved) == (4, False)


def test_saved_files_satisfy_a_checker_on_their_own(ask, tmp_path):
    folder = tmp_path / "new" / "proofs"
    ask(f"sat:prove=true,save={folder}", Queens(6))
    ask(f"sat:prove=true,save={folder}", NEEDS_SEARCH)
    formula, proof = sorted(folder.iterdir())
    assert (formula.name, proof.name) == (f"{NEEDS_SEARCH.id}.cnf", f"{NEEDS_SEARCH.id}.drup")
    assert drup.check_proof_from_files(formula, proof).outcome == drup.Outcome.VALID
    assert "0" in proof.read_text().splitlines()
    with Library("minisat22", bootstrap_with=CNF(from_file=str(formula)).clauses) as library:
        assert not library.solve()


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".cnf", ".drup"])
def test_saving_replaces_no_file_and_keeps_each_formula_beside_its_proof(ask, tmp_path, suffix):
    (own := tmp_path / f"{NEEDS_SEARCH.id}{suffix}").write_text("c mine\n")
    for encoding in "pairwise", "ladder", "pairwise":
        ask(f"sat:prove=true,encoding={encoding},save={tmp_path}", NEEDS_SEARCH)
    assert (own.read_text(), len(list(tmp_path.iterdir()))) == ("c mine\n", 5)
    for number in 2, 3:
        pair = (tmp_path / f"{NEEDS_SEARCH.id}.{number}{end}" for end in (".cnf", ".drup"))
        assert drup.check_proof_from_files(*pair).outcome == drup.Outcome.VALID


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot make that folder"):
        load_solver(f"sat:prove=true,save={tmp_path / 'file'}")


@pytest.mark.parametrize(
    "corrupt",
    [lambda proof: [], lambda proof: ["0"], lambda proof: proof[:2], lambda proof: ["1 0", "-1 0"]],
    ids=["empty", "bare claim", "cut short", "false lemmas"],
)
def test_a_corrupted_proof_makes_the_run_an_error(ask, monkeypatch, corrupt):
    honest = Engine.proof
    monkeypatch.setattr(Engine, "proof", lambda engine: corrupt(honest(engine)))
    answer = ask("sat:prove=true", NEEDS_SEARCH)
    assert (answer.status, answer.proved) == (Status.ERROR, False)
    assert "drup rejected" in answer.message


def test_a_proof_must_bring_the_empty_clause_within_reach():
    assert accepts(ALL_FOUR, ["1 0"])
    assert not accepts(ALL_FOUR, ["1 2 3 0"])
    assert not accepts(ALL_FOUR, ["d 1 0"])


def test_a_deleted_lemma_may_still_be_used():
    formula = [[*clause, sign * 3] for clause in ALL_FOUR for sign in (1, -1)]
    assert accepts(formula, ["1 2 0", "d 2 1 0", "1 0", "2 0", "0"])


def test_a_rat_step_is_accepted():
    formula = [[*clause, sign * 4] for clause in ALL_FOUR for sign in (1, -1)]
    assert accepts(formula, ["3 0", "-3 1 2 0", "-3 1 0", "2 0", "0"])


clauses = st.lists(st.lists(st.sampled_from([-3, -2, -1, 1, 2, 3]), min_size=1, max_size=3))


@given(clauses, clauses)
def test_no_proof_refutes_a_formula_that_has_a_solution(formula, lemmas):
    all_true = [clause for clause in formula if max(clause) > 0]
    assert not accepts(all_true, [" ".join(map(str, [*lemma, 0])) for lemma in lemmas])


@pytest.mark.parametrize(
    "lie", [lambda lemma: [0], lambda lemma: [lemma]], ids=["weak", "circular"]
)
def test_the_search_for_reasons_is_not_trusted(monkeypatch, lie):
    monkeypatch.setattr(proofs.Propagator, "reasons", lambda _, lemma: lie(lemma))
    assert not accepts([[1, 2]], ["0"])


def test_running_out_of_time_in_the_check_is_a_timeout(ask, monkeypatch):
    def expire(task):
        raise TimeoutError

    monkeypatch.setattr(proofs, "check_time", expire)
    answer = ask("sat:prove=true", NEEDS_SEARCH)
    assert (answer.status, answer.proved) == (Status.TIMEOUT, False)


def test_without_the_checker_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "drup", None)
    with pytest.raises(InputError, match=r'pip install "\.\[proofs\]"'):
        load_solver("sat:prove=true")
