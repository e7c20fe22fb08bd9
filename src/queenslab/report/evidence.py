"""Judging runs by evidence: who is wrong, what is disputed, and what each "no" rests on."""

from itertools import combinations

import numpy as np
import pandas as pd

from queenslab.core.solver import Status

DECIDED = [Status.SOLVABLE.value, Status.UNSOLVABLE.value]
WRONG_ANSWERS = ["invalid solution", "refuted"]
FAULTS = [*WRONG_ANSWERS, "disputed verdict", "disputed count", "crash"]
EVIDENCE = ["proof checked", "confirmed by several solvers", "claimed by one solver"]


def judge(stored: pd.DataFrame) -> pd.DataFrame:
    """The runs, each with its `fault` and its board's verdict and `evidence`.

    `solver` becomes the contender's name, and `label` keeps the stored one.
    """
    board = pd.factorize(stored["instance"])[0]
    runs = stored.assign(label=stored["solver"], solver=_contenders(stored), board=board)
    yes, no = (runs["status"].eq(status).to_numpy(bool) for status in DECIDED)

    def on_board(marked: np.ndarray) -> np.ndarray:
        return np.isin(board, board[marked])

    witnessed = on_board(yes & runs["checked"].to_numpy(bool))
    proved = on_board(no & runs["proved"].to_numpy(bool)) & ~witnessed
    refuted = (no & witnessed) | (yes & proved)
    disputed = on_board(yes & ~refuted) & on_board(no & ~refuted)
    counts = runs.loc[yes & ~refuted & runs["count"].notna(), ["board", "count"]].drop_duplicates()
    miscounted = np.isin(board, counts["board"][counts["board"].duplicated()])
    faults = [
        runs["status"].eq(Status.WRONG.value),
        refuted,
        disputed & (yes | no),
        miscounted & yes & runs["count"].notna(),
        runs["status"].eq(Status.ERROR.value),
    ]
    runs["fault"] = pd.Categorical.from_codes(
        np.select(faults, range(len(FAULTS)), -1), pd.Index(FAULTS)
    )
    runs["trusted"] = ~runs["solver"].isin(runs["solver"][runs["fault"].isin(WRONG_ANSWERS)])

    # The word of a solver that was caught out elsewhere settles nothing.
    heard = runs["trusted"].to_numpy(bool)
    runs["solvable"] = witnessed | (on_board(yes & heard) & ~disputed & ~proved)
    runs["unsolvable"] = proved | (on_board(no & heard) & ~disputed & ~witnessed)
    runs["solved"] = (yes | no) & ~refuted & (heard | runs["solvable"] | runs["unsolvable"])
    # Two versions or settings of one solver share its mistakes, so they are one voice.
    voices = runs.loc[no & heard, ["board", "label"]].drop_duplicates()
    voices = voices.assign(label=voices["label"].map(lambda x: x.split(":")[0])).drop_duplicates()
    several = np.isin(board, voices["board"][voices["board"].duplicated()])
    level = np.select([~runs["unsolvable"], proved, several], [-1, 0, 1], 2)
    runs["evidence"] = pd.Categorical.from_codes(level, pd.Index(EVIDENCE))
    return runs


def _contenders(runs: pd.DataFrame) -> pd.Categorical:
    """The labels, numbered where one label covers several versions or sets of options."""
    keys = ["solver", "solver_version", "solver_options"]
    codes = runs.groupby(keys, dropna=False, sort=False).ngroup().to_numpy()
    labels = runs["solver"].iloc[np.unique(codes, return_index=True)[1]]
    turns = labels.groupby(labels).cumcount() + 1
    names = [
        f"{label} #{turn}" if shared else label
        for label, turn, shared in zip(labels, turns, labels.duplicated(keep=False), strict=True)
    ]
    return pd.Categorical.from_codes(codes, pd.Index(names)).reorder_categories(sorted(names))


def faults(runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each contender's fault on an instance, the gravest first."""
    faulty = runs[runs["fault"].notna()].sort_values(["fault", "n", "entry"], kind="stable")
    return faulty.drop_duplicates(["solver", "entry", "mode", "fault"])


def agreement(runs: pd.DataFrame) -> pd.DataFrame:
    """For each pair of contenders: the instances that both answered, and how they compare."""
    answered = runs[runs["status"].isin(DECIDED)].sort_values("fault")  # A faulty repeat first.
    answered = answered.drop_duplicates(["solver", "entry"])
    solvers = list(runs["solver"].cat.categories)
    wide = answered.assign(
        yes=answered["status"].eq(Status.SOLVABLE.value).astype(float),
        count=pd.Series(pd.factorize(answered["count"])[0], answered.index).replace(-1, np.nan),
    )
    yes, count = (
        wide.pivot(index="entry", columns="solver", values=value).reindex(columns=solvers)
        for value in ("yes", "count")
    )
    rows = []
    for one, other in combinations(solvers, 2):
        both = yes[one].notna() & yes[other].notna()
        differ = (yes[one] - yes[other]).abs().gt(0) | (count[one] - count[other]).abs().gt(0)
        rows.append((one, other, both.sum(), (both & ~differ).sum(), differ.sum()))
    return pd.DataFrame(rows, columns=["solver", "other", "both_answered", "agree", "disagree"])


def evidence(instances: pd.DataFrame) -> pd.DataFrame:
    """How many unsolvable instances rest on each kind of evidence."""
    counts = instances["evidence"].value_counts(sort=False)
    return counts.rename("instances").reset_index() if counts.any() else pd.DataFrame()
