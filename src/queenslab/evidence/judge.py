"""Judgement by evidence. How many solvers say a thing never counts for it."""

from collections.abc import Iterator
from dataclasses import replace

from queenslab.core.instance import Instance
from queenslab.core.run import Run
from queenslab.core.solver import Mode, Status
from queenslab.evidence.examine import Case, claimed_count
from queenslab.evidence.exhaustive import Search
from queenslab.evidence.results import Fault, Finding, Kind, Support
from queenslab.evidence.wording import solutions
from queenslab.plugins.problems import redrawn

SEARCH = "exhaustive search"


def judge(case: Case) -> Finding:
    """At most one fault of each kind for a solver, on the instance itself where there is one."""
    solvable = _why_solvable(case)
    faults: dict[tuple[str, Kind], Fault] = {}
    for fault in _faults(case, solvable):
        faults.setdefault((fault.solver, fault.kind), fault)
    guilty = {solver for solver, _ in faults}
    standing = [run for run in case.runs if run.status.decided and run.solver not in guilty]
    counts = {run.solver: count for run in standing if (count := claimed_count(run)) is not None}
    if not case.small:
        for fault in _contradictions(case, guilty):
            faults[fault.solver, fault.kind] = fault
            counts.pop(fault.solver, None)

    dispute, count = None, case.search.count
    if len(set(counts.values())) > 1:
        dispute = ", ".join(f"{solver} counts {number:,}" for solver, number in counts.items())
    elif count is None:
        count = next(iter(counts.values()), None)
    status, support, supporters = Status.UNKNOWN, None, []
    if solvable:
        status = Status.SOLVABLE
    elif count == 0:
        status, supporters = Status.UNSOLVABLE, [*counts, *([SEARCH] if case.small else [])]
        support = Support.CONFIRMED if len(supporters) > 1 else Support.CLAIMED
        support = Support.PROVED if any(run.proved for run in standing) else support

    answered = {run.solver for run in case.runs if run.status.decided}
    searched = case.small or case.search.solution is not None
    return Finding(
        instance=case.instance,
        status=status,
        count=count,
        support=support,
        supporters=tuple(supporters),
        compared=tuple(sorted(answered if searched or len(answered) > 1 else ())),
        counted=_counted(case),
        searched=case.small,
        faults=tuple(faults.values()),
        dispute=dispute,
        runs=tuple(case.runs),
    )


def rests_on_origin(fault: Fault, case: Instance) -> bool:
    """Whether a "no" is refuted by no solution in hand, but by how the case was drawn."""
    return fault.kind == Kind.VERDICT and fault.solution is None and _is_planted(case)


def _counted(case: Case) -> tuple[str, ...]:
    counts = [run for run in case.runs if run.status.decided and claimed_count(run) is not None]
    if not case.small and len({run.solver for run in counts}) < 2:
        return ()
    return tuple(sorted(run.solver for run in counts if run.mode == Mode.COUNT))


def _faults(case: Case, solvable: str | None) -> Iterator[Fault]:
    yield from _convictions(case, solvable, case.search)
    for view, image in case.images.items():
        inherited = solvable and f"it is a solvable board, {view}"
        yield from _convictions(image, _found_by(image) or inherited, case.search)
    for given, loosened in case.loosened.items():
        inherited = f"it has a checked solution even with the {given}"
        for fault in _convictions(loosened, _found_by(loosened) or inherited, Search()):
            yield replace(fault, solution=fault.solution or case.solution)


def _convictions(case: Case, solvable: str | None, search: Search) -> Iterator[Fault]:
    for run in case.runs:
        if charge := _charge(run, solvable, search):
            shown = {Kind.VERDICT: case.solution, Kind.SOLUTION: run.solution}.get(charge[0])
            yield Fault(run.solver, *charge, case.instance, shown, run)


def _charge(run: Run, solvable: str | None, search: Search) -> tuple[Kind, str] | None:
    counting = "when counting, " if run.mode == Mode.COUNT else ""
    if run.status == Status.ERROR:
        return Kind.CRASH, f"{counting}{run.message}"
    if run.status == Status.WRONG:
        uncheckable = run.mode == Mode.COUNT and run.solution is None
        return Kind.COUNT if uncheckable else Kind.SOLUTION, f"{counting}{run.message}"
    if run.status == Status.UNSOLVABLE and solvable:
        return Kind.VERDICT, f"{counting}it says unsolvable, but {solvable}"
    if run.count is None:
        return None
    counts = f"it counts {run.count:,}, but {SEARCH} finds"
    if search.count not in (None, run.count):
        return Kind.COUNT, f"{counts} {solutions(search.count or 0)}"
    if run.count < search.at_least:
        return Kind.COUNT, f"{counts} at least {solutions(search.at_least)}"
    return None


def _contradictions(case: Case, guilty: set[str]) -> Iterator[Fault]:
    """Two counts of one board by one solver convict it, though neither is known to be right."""
    first: dict[str, tuple[str, int]] = {}
    for view, member in {"as it stands": case, **case.images}.items():
        for run in member.runs:
            count = claimed_count(run)
            if count is None or run.solver in guilty:
                continue
            first_view, first_count = first.setdefault(run.solver, (view, count))
            if count != first_count:
                evidence = (
                    f"it finds {solutions(first_count)} on the board {first_view}, "
                    f"but {count:,} on the board {view}"
                )
                yield Fault(run.solver, Kind.COUNT, evidence, member.instance, None, run)


def _why_solvable(case: Case) -> str | None:
    if found := _found_by(case):
        return found
    for view, image in case.images.items():
        if found := _found_by(image):
            return f"on the board {view}, {found}"
    return "it was planted from a full solution" if _is_planted(case.instance) else None


def _found_by(case: Case) -> str | None:
    finders = [run.solver for run in case.runs if run.status == Status.SOLVABLE and run.solution]
    finders += [SEARCH] if case.search.solution else []
    return f"{finders[0]} found a solution that passes the checker" if finders else None


def _is_planted(instance: Instance) -> bool:
    planted = instance.origin and instance.origin.generator in ("planted", "sudoku")
    return bool(planted and redrawn(instance))
