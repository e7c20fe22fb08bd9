"""The solvers that take part in a check, and the part that each plays."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from queenslab.core.run import Conditions
from queenslab.core.solver import Mode, Status
from queenslab.errors import InputError
from queenslab.evidence.mix import mix
from queenslab.evidence.results import Fault, Finding
from queenslab.harness.pool import Pool
from queenslab.plugins.problems import built_in
from queenslab.plugins.solvers import SolverInfo

PROVER = "sat:prove=true"
REFERENCES = ("backtrack", "sat")


class Panel:
    """`named` are the user's solvers. One of ours joins a lone solver, or a user's own files.

    With `proofs`, the prover's files are kept in that folder. Call `close` at the end.
    """

    def __init__(self, pool: Pool, specs: Sequence[str], prove: bool, proofs: Path | None) -> None:
        self.named = pool.describe(specs)
        if not self.named:
            raise InputError("there is no solver to run")
        self.reference: SolverInfo | None = None
        if len(self.named) == 1 or all(solver.names_files for solver in self.named):
            ours = next(name for name in REFERENCES if name != self.named[0].name)
            [self.reference] = pool.describe([ours])
        self.solvers = self.named + ([self.reference] if self.reference else [])
        self.by_label = {solver.label: solver for solver in self.solvers}
        self.prover: SolverInfo | None = None
        self._proofs, self._drafts = proofs, TemporaryDirectory()
        if prove:
            [self.prover] = pool.describe([PROVER])
            self.by_label.setdefault(PROVER, self.prover)
        if prove and proofs:
            # The user's path may hold a comma, which a solver's options cannot.
            [saving] = pool.describe([f"{PROVER},save={self._drafts.name}"])
            self.prover = replace(saving, label=PROVER)

    def close(self) -> None:
        self._drafts.cleanup()

    def warm_up(self, pool: Pool) -> None:
        """Have solvers compile before the clock starts, by a run that has no time to last."""
        for solver in self.solvers:
            for problem in built_in().FIRST_PROBLEMS:
                if solver.takes(problem, Mode.SOLVE):
                    pool.run(next(mix(0, [problem])), solver, Conditions(time_limit=1e-6))
                    break

    def keep_proof(self, finding: Finding) -> None:
        for draft in Path(self._drafts.name).glob(f"{finding.instance.id}.*"):
            if self._proofs:
                self._proofs.mkdir(exist_ok=True)
                shutil.move(draft, self._proofs / draft.name)

    def for_retrial(self, fault: Fault, finding: Finding) -> list[SolverInfo]:
        """The guilty solver, and one that was right, to supply solutions as evidence."""
        guilty = {other.solver for other in finding.faults}
        right = [run for run in finding.runs if run.status.decided and run.solver not in guilty]
        right.sort(key=lambda run: (run.status != Status.SOLVABLE, run.solver not in REFERENCES))
        return [self.by_label[label] for label in (fault.solver, *(r.solver for r in right[:1]))]
