from pathlib import Path

import pytest

from queenslab import Queens, Task
from queenslab.core.run import Conditions
from queenslab.harness.pool import Pool

pytestmark = pytest.mark.usefixtures("real_workers")

LATECOMER = Path(__file__).with_name("latecomer.py")
LIMITS = Conditions(time_limit=0.3, memory_limit=20)
NARROW = Queens(2, blocked=[(0, 1), (1, 1)])


def run(pool, options, instance=NARROW):
    [solver] = pool.describe([f"{LATECOMER}:{options}"])
    return pool.run(instance, solver, LIMITS)


@pytest.fixture(scope="module")
def pool():
    with Pool(1) as pool:
        yield pool


@pytest.mark.slow
def test_a_late_warm_up_is_off_the_clock_and_the_limits_which_then_hold_again():
    said = []
    with Pool(1, said.append) as pool:
        for _ in range(2):
            done = run(pool, "does=load")
            assert (done.status, done.branches) == ("unsolvable", 1)
            assert done.seconds < 0.3
        assert said == ["loading"]
        assert run(pool, "does=spike").status == "memout"
        assert run(pool, "does=note+hang").status == "timeout"


@pytest.mark.parametrize("way", ["swallow", "thread"])
def test_the_step_is_taken_however_the_solver_is_left(way):
    with Pool(1) as pool:
        done = run(pool, f"does={way}")
    assert (done.status, done.branches) == ("unsolvable", 1)


@pytest.mark.parametrize(
    ("trick", "cause"),
    [
        ("fail", "ImportError: no such library (latecomer.py:"),
        ("lambda", "needs a function from the top level of a module"),
        ("disguised", "over 20 different steps in one run"),
    ],
)
def test_a_bad_step_is_an_error_of_that_run(pool, trick, cause):
    done = run(pool, f"does={trick}")
    assert done.status == "error"
    assert cause in done.message


CALLS = []


def step_that_asks_for_itself(say):
    CALLS.append(say("unheard"))
    Task(NARROW).warm_up(step_that_asks_for_itself)


def test_a_bare_task_takes_a_step_once():
    for _ in range(3):
        Task(NARROW).warm_up(step_that_asks_for_itself)
    assert len(CALLS) == 1


def test_a_users_certificate_proves_its_run_only_if_it_holds(pool):
    assert not run(pool, "gives=none").proved
    good = run(pool, "gives=good")
    assert (good.status, good.proved) == ("unsolvable", True)
    for bad in (
        run(pool, "gives=corrupt"),
        run(pool, "gives=text"),
        run(pool, "gives=good", Queens(4)),
    ):
        assert (bad.status, bad.proved) == ("error", False)
        assert "its certificate fails" in bad.message
    too_large = run(pool, "gives=good", Queens(100_000))
    assert (too_large.status, too_large.proved) == ("unsolvable", False)
