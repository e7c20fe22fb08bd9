"""`external:command=` and `sat:command=` with programs that behave, and that do not."""

import json
import shlex

import psutil
import pytest

import queenslab
from queenslab import InputError, Queens, Status, Task
from queenslab.plugins.solvers import load_solver

either = pytest.mark.parametrize("solver", ["external", "sat"])
ONE_SQUARE = Queens(1)


def solve(spec, board=ONE_SQUARE, **keywords):
    return load_solver(spec)[0].solve(Task(board, **keywords))


@either
@pytest.mark.parametrize(
    ("command", "words"),
    [("./no-such-program", "not found"), (__file__, "not executable"), ("a 'b", "quotation")],
)
def test_a_command_that_cannot_run_is_refused_at_once(solver, command, words):
    with pytest.raises(InputError, match=words):
        load_solver(f"{solver}:command={command}")


def test_external_with_no_command_is_listed_but_not_run():
    assert load_solver("external")[1].options[0].name == "command"
    with pytest.raises(InputError, match="needs a program"):
        queenslab.solve(ONE_SQUARE, "external")


@either
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("print('half done'); sys.exit(3)", "exited with code 3; its output ends 'half done'"),
        ("pass", "printed nothing"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("print('hello')", "'hello'"),
        ("os.write(1, bytes(range(128, 256)) * 99)", "printed"),
        ("print('[' * 100000)", "[[[..."),
        ("while True: print('y' * 9999)", "printed more than 16 MB"),
    ],
)
def test_a_misbehaving_program_is_an_error_that_names_the_cause(program, solver, source, words):
    answer = solve(f"{solver}:command={program(source)}")
    assert answer.status == Status.ERROR
    assert words in answer.message
    assert len(answer.message) < 400


@either
def test_a_file_that_is_no_program_is_an_error(tmp_path, solver):
    script = tmp_path / "script"
    script.write_text("echo with no first line, only a shell would run this\n")
    script.chmod(0o755)
    assert "could not start" in solve(f"{solver}:command={script}").message


@either
@pytest.mark.parametrize("source", ["time.sleep(60)", "os.close(1); time.sleep(60)"])
def test_a_hanging_program_is_ended_at_the_limit(program, solver, source):
    before = set(psutil.Process().children())
    assert solve(f"{solver}:command={program(source)}", time_limit=0.1).status == Status.TIMEOUT
    assert set(psutil.Process().children()) <= before


def test_a_child_that_holds_the_output_open_does_not_hold_up_the_answer(program):
    source = """print('{"status": "unknown"}', flush=True); os.fork() or time.sleep(60)"""
    run = queenslab.solve(ONE_SQUARE, f"external:command={program(source)}", time_limit=30)
    assert run.status == Status.UNKNOWN


def test_the_end_of_a_failed_programs_standard_error_is_kept(program):
    command = program("sys.exit('no licence')")
    run = queenslab.solve(ONE_SQUARE, f"external:command={command}")
    assert run.status == Status.ERROR
    assert "no licence" in run.message


def test_a_program_gets_the_instance_the_seed_and_its_arguments_untouched(program):
    command = program(
        "import json; seen = [json.loads(input()), os.environ['QUEENSLAB_SEED'], sys.argv[1:]]\n"
        "print(json.dumps({'status': 'unknown', 'message': json.dumps(seen), 'branches': 7}))"
    )
    answer = solve(f"external:command={command} '$HOME; a,b=c' * >x", Queens(4, [(0, 1)]), seed=3)
    question = {"problem": "queens", "n": 4, "queens": [[0, 1]], "mode": "solve"}
    assert json.loads(answer.message) == [question, "3", ["$HOME; a,b=c", "*", ">x"]]
    assert (answer.branches, answer.backtracks) == (7, None)


def test_a_program_need_not_read_a_large_instance(program):
    board = Queens(200, blocked=[(row, column) for row in range(200) for column in range(100)])
    command = program("""print('{"status": "unsolvable"}')""")
    assert solve(f"external:command={command}", board).status == Status.UNSOLVABLE


@pytest.mark.parametrize(
    ("output", "status", "words"),
    [
        ('{"status": "sat"}', Status.ERROR, "not one of optimal"),
        ('{"status": ["solvable"]}', Status.ERROR, "not one of optimal"),
        ("[1, 3, 0, 2]", Status.ERROR, "not one JSON object"),
        ('{"status": "solvable"}', Status.ERROR, "no solution"),
        ('{"status": "unsolvable", "branches": "many"}', Status.ERROR, "branches"),
        ('{"status": "solvable", "solution": [0, 1, 2, 3]}', Status.WRONG, "diagonal"),
    ],
)
def test_an_external_answer_is_checked(program, output, status, words):
    run = queenslab.solve(Queens(4), f"external:command={program(f'print({output!r})')}")
    assert run.status == status
    assert words in run.message


@pytest.mark.parametrize(
    ("output", "code", "status", "words"),
    [
        ("c hello\r\ns SATISFIABLE\r\nv 1\r\nv 0\r", 10, Status.SOLVABLE, ""),
        ("s SATISFIABLE\nv 1 0", 0, Status.SOLVABLE, ""),
        ("s UNKNOWN", 0, Status.UNKNOWN, "UNKNOWN"),
        ("s SATISFIABLE", 10, Status.ERROR, "no values"),
        ("s SATISFIABLE\nv one 0", 10, Status.ERROR, "not numbers"),
        ("s SATISFIABLE\nv -1 0", 10, Status.ERROR, "break the clause [1]"),
        ("s UNSATISFIABLE", 10, Status.ERROR, "yet exited with code 10"),
        ("s UNSATISFIABLE\ns SATISFIABLE", 0, Status.ERROR, "contradicting"),
        ("c s UNSATISFIABLE", 20, Status.ERROR, "no line such as"),
    ],
)
def test_competition_output_is_read_strictly(program, output, code, status, words):
    answer = solve(f"sat:command={program(f'print({output!r}); sys.exit({code})')}")
    assert answer.status == status
    assert words in (answer.message or "")
    assert answer.branches is None


def test_a_program_that_repeats_its_solution_is_not_counted_for_ever(ask, program):
    command = program("print('s SATISFIABLE\\nv 1 0')")
    answer = ask(f"sat:command={command}", ONE_SQUARE, count=True)
    assert (answer.status, answer.count) == (Status.ERROR, None)


def test_a_program_may_write_its_values_to_a_result_file(ask, program):
    command = program(
        "print('decisions : 5 (0.00 % random)\\nconflicts : 2\\nSATISFIABLE')\n"
        "if len(sys.argv) > 2: open(sys.argv[2], 'w').write('SAT\\n1 0\\n')"
    )
    answer = solve(f"sat:command={command}")
    assert (answer.solution, answer.branches, answer.backtracks) == ([0], 5, 2)


@either
@pytest.mark.parametrize("changed", ["tool", "script", "rules"])
def test_the_version_follows_the_content_of_every_file_in_the_command(tmp_path, solver, changed):
    tool, script, rules = (tmp_path / name for name in ("tool", "script", "rules"))
    for file in tool, script, rules:
        file.write_text("one")
    tool.chmod(0o755)
    spec = f"{solver}:command={shlex.join([str(tool), str(script), f'--rules={rules}'])}"
    before = load_solver(spec)[1].version
    (tmp_path / changed).write_text("one")
    assert load_solver(spec)[1].version == before
    (tmp_path / changed).write_text("two")
    assert load_solver(spec)[1].version != before
