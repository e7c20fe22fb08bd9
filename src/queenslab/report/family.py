"""A family of instances that may be pooled, with one result for each contender and instance."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from queenslab.core.solver import Mode, Status
from queenslab.plugins.problems import generators

SHORTEST_TIME = 1e-7
"""A time of zero has no logarithm."""

_GIVENS = {
    "random": ("random completion", "queens"),
    "planted": ("planted completion", "queens"),
    "diagonals": ("excluded diagonals", "diagonals"),
    "blocked": ("blocked queens", "blocked squares"),
    "shaped": ("shaped boards", "shapes"),
    "sudoku": ("random Sudoku", "clues"),
}


@dataclass(frozen=True, eq=False)
class Family:
    problem: str
    generator: str | None
    mode: str
    runs: pd.DataFrame
    """Judged runs, an entry's side by side."""

    @property
    def name(self) -> str:
        """What tables, file names and `Study.chart` call it."""
        if self.generator is None:
            source = f"{self.problem}-files"
        else:
            known = self.generator in generators()
            at_home = known and generators()[self.generator].makes.problem == self.problem
            source = self.generator if at_home else f"{self.problem}-by-{self.generator}"
        return source + ("-count" if self.mode == Mode.COUNT else "")

    @property
    def title(self) -> str:
        problem = "Sudoku" if self.problem == "sudoku" else self.problem
        if self.generator is None:
            source = f"{problem} from files"
        else:
            source = _GIVENS.get(self.generator, (f"{problem} by {self.generator}",))[0]
        counting = ", counting solutions" if self.mode == Mode.COUNT else ""
        return source[0].upper() + source[1:] + counting

    @property
    def givens(self) -> str:
        """What K counts."""
        return _GIVENS.get(self.generator or "", ("", "givens"))[1]

    @property
    def solvers(self) -> list[str]:
        return list(self.runs["solver"].cat.categories)

    @cached_property
    def distrusted(self) -> list[str]:
        """The contenders that gave a wrong answer anywhere in the study."""
        return sorted(self.runs["solver"][~self.runs["trusted"]].unique())

    @cached_property
    def units(self) -> dict[str, str]:
        """The unit of each contender that counts branches."""
        counted = self.runs.loc[self.runs["branches"].notna(), ["solver", "branch_unit"]]
        first = counted.drop_duplicates("solver").sort_values("solver")
        return dict(zip(first["solver"], first["branch_unit"].fillna("branches"), strict=True))

    @cached_property
    def instances(self) -> pd.DataFrame:
        """One row an entry, with its verdict and the `limit` under which all are compared.

        Where limits differ, that is the lowest at which a run of this entry was stopped:
        nobody knows what the stopped solver would have done with the others' time.
        """
        runs = self.runs
        facts = ["instance", "name", "n", "k", "placed", "solvable", "unsolvable", "evidence"]
        instances = runs.drop_duplicates("entry").set_index("entry")[facts]
        limits = runs["time_limit"].astype(float).replace(np.inf, np.nan)
        limits = limits.fillna(max(SHORTEST_TIME, runs["seconds"].fillna(0).max()))
        stopped = limits.where(runs["status"].eq(Status.TIMEOUT.value))
        lowest = stopped.groupby(runs["entry"]).min()
        return instances.assign(limit=lowest.fillna(limits.groupby(runs["entry"]).max()))

    @cached_property
    def timed(self) -> pd.DataFrame:
        """Every run with its `cost`, and a `weight` that is its share of its instance's repeats.

        A run is `in_time`, or `cut_short` by the time limit so that its cost is a lower bound,
        or neither: then nothing was measured, and it has no cost.
        """
        runs = self.runs
        limit = self.instances["limit"].reindex(runs["entry"]).to_numpy()
        seconds = runs["seconds"].astype(float).clip(lower=SHORTEST_TIME)
        # An answer that came a moment after its own limit still counts.
        late = runs["solved"] & (seconds > limit) & (runs["time_limit"].astype(float) > limit)
        in_time, cut_short = runs["solved"] & ~late, late | runs["status"].eq(Status.TIMEOUT.value)
        repeats = runs.groupby(["solver", "entry"], observed=True)["seconds"].transform("size")
        return runs.assign(
            in_time=in_time,
            cut_short=cut_short,
            cost=seconds.where(in_time, seconds.clip(upper=limit).where(cut_short)),
            limit=limit,
            weight=1 / repeats,
            censored=~runs["solved"],
            stopped=cut_short | runs["status"].eq(Status.MEMOUT.value),
        )

    @cached_property
    def results(self) -> pd.DataFrame:
        """One row for each contender and entry: a faulty repeat, or else the middle one.

        The middle goes by branches, and never by the clock. Its other measures are the middle
        ones of their own, but for what `over_repeats` says of them all.
        """
        runs, keys = self.timed, ["solver", "entry"]
        if runs["weight"].eq(1).all():
            return runs.assign(answered=runs["in_time"])

        def middle(measure: str) -> pd.DataFrame:
            order = ["in_time", "cut_short", measure, "repeat"]
            ranked = runs.sort_values(order, ascending=[False, False, True, True])
            place = ranked.groupby(keys, observed=True).cumcount()
            return ranked[place == (1 / ranked["weight"]).round() // 2].sort_values(keys)

        others = {name: middle(name)[name].array for name in ("seconds", "backtracks")}
        faulty = runs[runs["fault"].notna()].sort_values(["fault", "repeat"])
        chosen = pd.concat([faulty, middle("branches").assign(**others)]).drop_duplicates(keys)
        return chosen.assign(**over_repeats(runs).loc[chosen.index]).sort_index()

    @cached_property
    def costs(self) -> pd.DataFrame:
        """Entries by contenders; missing where a contender has not run, or has no cost."""
        return self._wide(self.results["cost"])

    @cached_property
    def answered(self) -> pd.DataFrame:
        return self._wide(self.results["answered"].astype(float)).eq(1)

    @cached_property
    def cut_short(self) -> pd.DataFrame:
        """Where a cost is a lower bound."""
        return self._wide(self.results["cut_short"].astype(float)).eq(1)

    @cached_property
    def ran(self) -> pd.DataFrame:
        return self._wide(self.results["weight"]).notna()

    @cached_property
    def shared(self) -> pd.Index:
        """The entries that every contender has run."""
        return self.ran.index[self.ran.all(axis=1)]

    def compared(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows to set side by side: those on the shared entries, unless there are none."""
        whole = len(self.shared) in (0, len(self.instances))
        return table if whole else table[table["entry"].isin(self.shared)]

    def _wide(self, values: pd.Series) -> pd.DataFrame:
        table = np.full((len(self.instances), len(self.solvers)), np.nan)
        rows = self.instances.index.get_indexer(pd.Index(self.results["entry"]))
        table[rows, self.results["solver"].cat.codes] = values
        return pd.DataFrame(table, self.instances.index, self.solvers)


def over_repeats(runs: pd.DataFrame) -> pd.DataFrame:
    """For each timed run, what holds of its contender on its entry.

    That is `in_time` if every repeat is, and `answered` if any is. Its cost is their geometric
    mean, so one repeat that is `cut_short` makes that a lower bound.
    """
    logs = runs.assign(answered=runs["in_time"], cost=np.log(runs["cost"]))
    repeats = logs.groupby(["solver", "entry"], observed=True)
    found = repeats[["answered", "cut_short", "censored", "stopped"]].transform("any")
    return found.assign(
        in_time=repeats["in_time"].transform("all"), cost=np.exp(repeats["cost"].transform("mean"))
    )


def split(runs: pd.DataFrame) -> Iterator[Family]:
    for _, own in runs.groupby(["problem", "generator", "mode"], dropna=False, sort=False):
        first = own.iloc[0]
        generator = None if pd.isna(first["generator"]) else first["generator"]
        own = own.assign(solver=own["solver"].cat.remove_unused_categories())
        yield Family(first["problem"], generator, first["mode"], own)
