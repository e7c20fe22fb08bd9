"""Checking a DRUP proof with `drup`, a formally verified checker, and saving it for others.

lemma    a clause that the proof adds
reasons  the earlier clauses that unit propagation uses to refute a lemma's negation

`drup` scans every clause at every propagation, which takes minutes for a few thousand lemmas.
So it is given one lemma at a time, with just its reasons, and only the lemmas that the empty
clause rests on. The search for reasons needs no trust: a wrong one fails the check.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import drup

from queenslab import Task
from queenslab.checking.saving import save_new
from queenslab.lowering.cnf import Clause, clause_line, dimacs_header
from queenslab_solvers.tally import check_time


def accepts(formula: Sequence[Clause], proof: Iterable[str], task: Task) -> bool:
    """Whether the proof's lines refute the formula. TimeoutError at the limit."""
    clauses, deleted_at = _read(formula, proof)
    propagator = Propagator(clauses, deleted_at)
    needed = {len(clauses) - 1}
    for index in reversed(range(len(formula), len(clauses))):
        if index not in needed:
            continue
        check_time(task)
        reasons = propagator.reasons(index)
        if reasons is None:
            # Wrong, or a RAT step, which only the whole formula can justify.
            return _valid(formula, clauses[len(formula) :])
        negation = [[-literal] for literal in clauses[index]]
        if max(reasons, default=-1) >= index or not _valid(
            [*negation, *(clauses[reason] for reason in reasons)], [[]]
        ):
            return False
        needed.update(reasons)
    return True


def _read(formula: Sequence[Clause], proof: Iterable[str]) -> tuple[list[Clause], dict[int, int]]:
    """The formula and lemmas, and for each deleted lemma the index of the first made without it."""
    clauses, deleted_at = list(formula), {}
    index_of: dict[frozenset[int], int] = {}
    for line in proof:
        clause = [int(word) for word in line.removeprefix("d").split()[:-1]]
        if not line.startswith("d"):
            index_of[frozenset(clause)] = len(clauses)
            clauses.append(clause)
        elif (index := index_of.pop(frozenset(clause), None)) is not None:
            deleted_at[index] = len(clauses)
    # Some engines stop just short of the empty clause.
    return [*clauses, []], deleted_at


def _valid(formula: Sequence[Clause], lemmas: Sequence[Clause]) -> bool:
    return bool(drup.check_proof(formula, lemmas).outcome == drup.Outcome.VALID)


class Propagator:
    """Unit propagation with two watched literals, for lemmas taken from last to first."""

    def __init__(self, clauses: Sequence[Clause], deleted_at: dict[int, int]) -> None:
        self.clauses = [list(dict.fromkeys(clause)) for clause in clauses]
        self.short = [index for index, clause in enumerate(self.clauses) if len(clause) < 2]
        self.watchers: defaultdict[int, list[int]] = defaultdict(list)
        self.deleted = sorted((at, index) for index, at in deleted_at.items())
        for index in range(len(clauses)):
            if index not in deleted_at:
                self._watch(index)

    def _watch(self, index: int) -> None:
        if len(self.clauses[index]) > 1:
            for literal in self.clauses[index][:2]:
                self.watchers[literal].append(index)

    def _restore(self, deleted_after: int) -> None:
        while self.deleted and self.deleted[-1][0] > deleted_after:
            self._watch(self.deleted.pop()[1])

    def reasons(self, lemma: int) -> list[int] | None:
        """The clauses before `lemma` that refute its negation, or None if propagation stalls."""
        true: dict[int, int | None] = {-literal: None for literal in self.clauses[lemma]}
        if any(-literal in true for literal in true):
            return []
        self._restore(deleted_after=lemma)
        conflict = self._propagate(true, lemma)
        if conflict is None and self.deleted:
            # Engines also delete clauses whose consequences they go on using.
            self._restore(deleted_after=0)
            return self.reasons(lemma)
        if conflict is None:
            return None
        used, seen = [conflict], {conflict, None}
        for index in used:
            for literal in self.clauses[index]:
                reason = true.get(-literal)
                if reason is not None and reason not in seen:
                    seen.add(reason)
                    used.append(reason)
        return used[::-1]

    def _propagate(self, true: dict[int, int | None], end: int) -> int | None:
        """Extend `true`, each literal with its reason, and return a clause made false."""
        for index in self.short:
            if index >= end:
                break
            if not self.clauses[index] or -self.clauses[index][0] in true:
                return index
            true.setdefault(self.clauses[index][0], index)
        trail = list(true)
        for literal in trail:
            waiting = iter(self.watchers[-literal])
            kept = self.watchers[-literal] = []
            for index in waiting:
                if index >= end:
                    continue  # Dropped for good: `end` only falls.
                clause = self.clauses[index]
                if clause[0] == -literal:
                    clause[0], clause[1] = clause[1], clause[0]
                other = clause[0]
                if other not in true and len(clause) > 2 and self._rewatch(index, true):
                    continue
                kept.append(index)
                if -other in true:
                    kept += waiting
                    return index
                if other not in true:
                    true[other] = index
                    trail.append(other)
        return None

    def _rewatch(self, index: int, true: dict[int, int | None]) -> bool:
        clause = self.clauses[index]
        for position in range(2, len(clause)):
            if -clause[position] not in true:
                clause[1], clause[position] = clause[position], clause[1]
                self.watchers[clause[1]].append(index)
                return True
        return False


def save(stem: Path, formula: Sequence[Clause], proof: Sequence[str]) -> None:
    variables = max((abs(literal) for clause in formula for literal in clause), default=0)
    header = dimacs_header(variables, len(formula))
    lines = [*proof, *([] if "0" in proof else ["0"])]
    cnf, drup_text = "".join([header, *map(clause_line, formula)]), "\n".join([*lines, ""])
    save_new(stem, {".cnf": cnf.encode(), ".drup": drup_text.encode()})
