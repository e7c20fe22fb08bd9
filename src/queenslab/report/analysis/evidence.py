"""The judge's verdicts as columns and tables: who is wrong, and what each "no" rests on."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from queenslab.checking.judge import Support, voice_of
from queenslab.checking.judge import judge as verdict_on
from queenslab.core.solver import Status
from queenslab.questions.question import Claim, Kind
from queenslab.report.analysis.solver_labels import contenders

DECIDED = [Status.SOLVABLE.value, Status.UNSOLVABLE.value]
_FAULTS = {
    Kind.SOLUTION: "invalid solution",
    Kind.VERDICT: "refuted",
    Kind.DISPUTED_VERDICT: "disputed verdict",
    Kind.DISPUTED_COUNT: "disputed count",
    Kind.CRASH: "crash",
}
_EVIDENCE = {
    Support.PROVED: "proof checked",
    Support.CONFIRMED: "confirmed by several solvers",
    Support.CLAIMED: "claimed by one solver",
}
FAULTS, EVIDENCE = list(_FAULTS.values()), list(_EVIDENCE.values())
WRONG_ANSWERS, DISPUTES = FAULTS[:2], FAULTS[2:4]


def judge(stored: pd.DataFrame) -> pd.DataFrame:
    """The runs, each with its `fault` and its instance's verdict and `evidence`.

    `solver` becomes the contender's name, and `label` keeps the stored one.
    """
    # Under another version of its plugin, the same fields may have other rules.
    subject = (
        stored.groupby(["instance", "plugin_version"], dropna=False, sort=False).ngroup().to_numpy()
    )
    runs = stored.assign(label=stored["solver"], solver=contenders(stored), subject=subject)
    # Only whether an instance's counts are equal matters, so their ranks stand in for them.
    counts = pd.Series(pd.factorize(runs["count"])[0], runs.index)
    ranks = counts[counts >= 0].groupby(runs["subject"]).rank("dense")
    said = runs[["solver", "status", "checked", "proved"]].assign(rank=ranks).fillna({"rank": 0})
    codes = said.groupby(list(said), sort=False, observed=True).ngroup().to_numpy()
    firsts = said.assign(label=runs["solver_name"]).iloc[np.unique(codes, return_index=True)[1]]
    claims = [
        Claim(Status(status), int(rank) or None, checked, proved, voice_of(label))
        for _, status, checked, proved, rank, label in firsts.itertuples(index=False)
    ]
    judged = _judged(subject, codes, claims)
    # The word of a solver that was caught out elsewhere settles nothing.
    if caught := set(runs["solver"][judged["fault"].isin(WRONG_ANSWERS).to_numpy()]):
        trust = zip(claims, ~firsts["solver"].isin(caught), strict=True)
        judged = _judged(subject, codes, [replace(claim, trusted=t) for claim, t in trust])
    return runs.assign(**{name: judged[name].array for name in judged.columns})


def _judged(subject: np.ndarray, codes: np.ndarray, claims: list[Claim]) -> pd.DataFrame:
    """A row for each run, whose claim is `claims[code]`. A set of claims is judged only once."""
    sets = np.zeros(subject.max(initial=-1) + 1, object)  # A bit for each claim.
    np.bitwise_or.at(sets, subject, np.array([1 << i for i in range(len(claims))], object)[codes])
    patterns, distinct = pd.factorize(sets)
    verdicts = [verdict_on([c for i, c in enumerate(claims) if bits >> i & 1]) for bits in distinct]
    places, pairs = pd.factorize(patterns[subject] * len(claims) + codes)
    rows = []
    for pair in pairs:
        verdict, claim = verdicts[pair // len(claims)], claims[pair % len(claims)]
        kind, status = verdict.amiss.get(claim), verdict.status
        stands = claim.status.decided and kind != Kind.VERDICT
        fault, evidence = kind and _FAULTS[kind], verdict.support and _EVIDENCE[verdict.support]
        yes, no = status == Status.SOLVABLE, status == Status.UNSOLVABLE
        solved = stands and (claim.trusted or yes or no)
        rows.append((fault, claim.trusted, yes, no, solved, evidence))
    flags = ["trusted", "solvable", "unsolvable", "solved"]
    table = pd.DataFrame(rows, columns=["fault", *flags, "evidence"])
    levels = {"fault": pd.CategoricalDtype(FAULTS), "evidence": pd.CategoricalDtype(EVIDENCE)}
    return table.astype(dict.fromkeys(flags, bool)).astype(levels).take(places)


def faults(runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each contender's fault on an instance, the gravest first."""
    faulty = runs[runs["fault"].notna()].sort_values(["fault", "n", "entry"], kind="stable")
    return faulty.drop_duplicates(["solver", "entry", "mode", "fault"])


def agreement(runs: pd.DataFrame) -> pd.DataFrame:
    """For each pair of contenders: the instances that both answered, and how they compare.

    A wrong answer agrees with nothing.
    """
    answered = runs[runs["status"].isin([*DECIDED, Status.WRONG.value])]
    answered = answered.sort_values("fault")  # A faulty repeat first.
    answered = answered.drop_duplicates(["solver", "entry"])
    solvers = list(runs["solver"].cat.categories)
    wide = answered.assign(
        yes=answered["status"].eq(Status.SOLVABLE.value).astype(float),
        count=pd.Series(pd.factorize(answered["count"])[0], answered.index).replace(-1, np.nan),
        wrong=answered["fault"].isin(WRONG_ANSWERS).astype(float),
    )
    yes, count, wrong = (
        wide.pivot(index="entry", columns="solver", values=value).reindex(columns=solvers)
        for value in ("yes", "count", "wrong")
    )
    rows = []
    for one, other in combinations(solvers, 2):
        both = yes[one].notna() & yes[other].notna()
        differ = (yes[one] - yes[other]).abs().gt(0) | (count[one] - count[other]).abs().gt(0)
        differ |= (wrong[one] + wrong[other]).gt(0)
        rows.append((one, other, both.sum(), (both & ~differ).sum(), differ.sum()))
    return pd.DataFrame(rows, columns=["solver", "other", "both_answered", "agree", "disagree"])


def evidence(instances: pd.DataFrame) -> pd.DataFrame:
    """How many unsolvable instances rest on each kind of evidence."""
    counts = instances["evidence"].value_counts(sort=False)
    return counts.rename("instances").reset_index() if counts.any() else pd.DataFrame()
