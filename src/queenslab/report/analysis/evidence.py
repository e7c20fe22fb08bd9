"""The judge's verdicts as columns and tables: who is wrong, and what each "no" rests on."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from typing import Any, cast

import numpy as np
import pandas as pd

from queenslab.checking.judge import Support, voice_of
from queenslab.checking.judge import judge as verdict_on
from queenslab.constraints.objective import sign_of
from queenslab.core.named_model import blames_model
from queenslab.core.solver import Mode, Status
from queenslab.questions.optimise import beat_own_bound
from queenslab.questions.question import Claim, Kind
from queenslab.report.analysis.solver_labels import contenders

NEAR_THE_LIMIT = 0.8
"""The share of its time limit from which a run with no proof is taken to have been stopped."""
_FAULTS = {
    Kind.SOLUTION: "invalid solution",
    Kind.VERDICT: "refuted",
    Kind.MODEL: "faulty model",
    Kind.OPTIMUM: "false optimum",
    Kind.BOUND: "false bound",
    Kind.DISPUTED_VERDICT: "disputed verdict",
    Kind.DISPUTED_COUNT: "disputed count",
    Kind.CRASH: "crash",
}
_BEST = ["best_known", "best_bound"]
_EVIDENCE = {
    Support.PROVED: "proof checked",
    Support.CONFIRMED: "confirmed by several solvers",
    Support.CLAIMED: "claimed by one solver",
}
FAULTS, EVIDENCE = list(_FAULTS.values()), list(_EVIDENCE.values())
WRONG_ANSWERS, DISPUTES = FAULTS[:5], FAULTS[5:7]
FALSE_BOUNDS = FAULTS[3:5]


def judge(stored: pd.DataFrame) -> pd.DataFrame:
    """The runs, each with its `fault` and its instance's verdict and `evidence`.

    `solver` becomes the contender's name, and `label` keeps the stored one. A run is `solved` if
    it answered its question, which when optimising takes a proof. A study that optimises also gets
    `best_known`, `best_bound` and `ending`.
    """
    # Under another version of its plugin, the same fields may have other rules.
    subject = (
        stored.groupby(["instance", "plugin_version"], dropna=False, sort=False).ngroup().to_numpy()
    )
    runs = stored.assign(label=stored["solver"], solver=contenders(stored), subject=subject)
    # Only whether an instance's counts are equal matters, so their ranks stand in for them.
    counts = pd.Series(pd.factorize(_comparable_counts(runs))[0], runs.index)
    ranks = counts[counts >= 0].groupby(runs["subject"]).rank("dense")
    said = runs[["solver", "status", "checked", "proved"]].assign(rank=ranks).fillna({"rank": 0})
    said["cost"] = said["floor"] = 0
    if optimises := runs["mode"].eq(Mode.OPTIMISE.value).any():
        said["cost"], said["floor"], ranked = _ranked(runs)
    codes = said.groupby(list(said), sort=False, observed=True).ngroup().to_numpy()
    firsts = said.assign(label=runs["solver_name"]).iloc[np.unique(codes, return_index=True)[1]]
    claims = [
        Claim(
            Status(x.status), int(x.rank) or None, x.checked, x.proved, voice_of(x.label)
        ).with_objective("minimise", x.cost or None, x.floor or None)
        for x in cast("Iterable[Any]", firsts.itertuples())
    ]
    judged = _judged(subject, codes, claims)
    # The word of a solver that was caught out elsewhere settles nothing.
    if caught := set(runs["solver"][judged["fault"].isin(WRONG_ANSWERS).to_numpy()]):
        trust = zip(claims, ~firsts["solver"].isin(caught), strict=True)
        judged = _judged(subject, codes, [replace(claim, trusted=t) for claim, t in trust])
    runs = runs.assign(**{name: judged[name].array for name in judged.columns.drop(_BEST)})
    invalid = runs.loc[runs["fault"].eq(_FAULTS[Kind.SOLUTION]), ["model", "message"]].fillna("")
    blamed = [row for row, *said in invalid.itertuples() if blames_model(*said)]
    runs.loc[blamed, "fault"] = _FAULTS[Kind.MODEL]
    if not optimises:
        return runs
    beaten = runs.loc[runs["fault"].eq(_FAULTS[Kind.OPTIMUM]), ["status", "message"]]
    by_itself = [row for row, *said in beaten.itertuples() if beat_own_bound(*said)]
    runs.loc[by_itself, "fault"] = _FAULTS[Kind.BOUND]
    for name in _BEST:
        loss = ranked.reindex(pd.MultiIndex.from_arrays([subject, judged[name]]))
        runs[name] = losses(loss.set_axis(runs.index), runs["sense"])
    return runs.assign(ending=_endings(runs), message=_charges(runs))


def losses(objectives: "pd.Series[int]", senses: "pd.Series[str]") -> "pd.Series[int]":
    """Objectives negated where they are maximised, so that less is better. It undoes itself."""
    return objectives * senses.map(sign_of).astype("int64")


def _ranked(runs: pd.DataFrame) -> tuple["pd.Series[int]", "pd.Series[int]", "pd.Series[int]"]:
    """The ranks of each run's objective and bound on its instance, and each rank's value.

    The judge only compares them, so instances whose ranks are alike need one judgement.
    """
    sides = {name: losses(runs[name], runs["sense"]).dropna() for name in ("objective", "bound")}
    values = pd.concat(sides).astype("int64")
    subject = runs["subject"].reindex(values.index.get_level_values(1)).to_numpy()
    order = pd.Series(np.unique(values, return_inverse=True)[1], values.index)
    ranks = order.groupby(subject).rank("dense").astype(int)
    side = ranks.index.get_level_values(0)
    cost, floor = (ranks[side == x].droplevel(0).reindex(runs.index, fill_value=0) for x in sides)
    ranked = values.astype("Int64").set_axis(pd.MultiIndex.from_arrays([subject, ranks]))
    return cost, floor, ranked[~ranked.index.duplicated()]


def _endings(runs: pd.DataFrame) -> "pd.Series[str]":
    """The statuses, but a solution with no proof has `timeout` or `unknown`, as if it had none."""
    unproved = runs["objective"].notna() & ~runs["solved"] & runs["fault"].isna()
    stopped = runs["seconds"].ge(NEAR_THE_LIMIT * runs["time_limit"].astype(float))
    stopped &= runs["status"].eq(Status.SOLVABLE.value)
    why = stopped.map({True: Status.TIMEOUT.value, False: Status.UNKNOWN.value})
    # A false bound would otherwise pass for a time-out, and enter the means.
    return (
        runs["status"]
        .mask(unproved, why)
        .mask(runs["fault"].isin(FALSE_BOUNDS), Status.WRONG.value)
    )


def _charges(runs: pd.DataFrame) -> "pd.Series[str]":
    """The runs' messages, with the evidence against each false optimum or bound."""
    messages = runs["message"].astype(object)
    convicted = runs[runs["fault"].isin(FALSE_BOUNDS) & runs["status"].ne(Status.WRONG.value)]
    run: Any
    for run in convicted.itertuples():
        optimum = f"{run.bound:,}" if run.status == Status.OPTIMAL else None
        claim = f"the optimum is {optimum or bound_in_words(run.sense, run.bound)}"
        charge = f"it said that {claim}, but a checked solution has {run.best_known:,}"
        messages[run.Index] = charge if pd.isna(run.message) else f"{charge}\n{run.message}"
    return messages


def bound_in_words(sense: str, bound: int) -> str:
    return f"at {'least' if sign_of(sense) > 0 else 'most'} {bound:,}"


def _comparable_counts(runs: pd.DataFrame) -> pd.Series:
    """A model that breaks symmetry counts something else."""
    return runs["count"].where(runs["keeps_count"], None)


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
        stands = claim.status.decided and kind not in (Kind.VERDICT, Kind.OPTIMUM)
        fault, evidence = kind and _FAULTS[kind], verdict.support and _EVIDENCE[verdict.support]
        yes, no = status == Status.SOLVABLE, status == Status.UNSOLVABLE
        solved = stands and (claim.trusted or yes or no)
        if claim.cost is not None:
            solved &= claim.status == Status.OPTIMAL and claim.cost == verdict.floor
        best = verdict.cost or 0, verdict.floor or 0
        rows.append((fault, claim.trusted, yes, no, solved, evidence, *best))
    flags = ["trusted", "solvable", "unsolvable", "solved"]
    table = pd.DataFrame(rows, columns=["fault", *flags, "evidence", *_BEST])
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
    decided = runs["status"].isin([status.value for status in Status if status.decided])
    answered = runs[decided | runs["fault"].isin(WRONG_ANSWERS)]
    answered = answered.sort_values("fault")  # A faulty repeat first.
    answered = answered.drop_duplicates(["solver", "entry"])
    solvers = list(runs["solver"].cat.categories)
    wide = answered.assign(
        yes=answered["status"].isin([Status.SOLVABLE.value, Status.OPTIMAL.value]).astype(float),
        count=pd.Series(pd.factorize(_comparable_counts(answered))[0], answered.index).replace(
            -1, np.nan
        ),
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
