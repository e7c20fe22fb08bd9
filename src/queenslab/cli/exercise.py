from typing import Annotated

import typer

from queenslab.cli.output import say, show_table

_LINES_A_WRITE = 4096


def exercise(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Its name, or the judge's number.")
    ] = None,
    stats: Annotated[
        bool, typer.Option("--stats", help="Print the search's counters to standard error.")
    ] = False,
) -> None:
    """Solve a classic exercise from standard input, or list them all.

    \b
    Example:
      echo 4 2 | queenslab exercise n-and-m-2 --stats
    """
    from itertools import islice

    from queenslab.search import Search
    from queenslab.teaching.exercises import CATALOGUE, find_exercise
    from queenslab.teaching.exercises.handover import Handover
    from queenslab.teaching.exercises.reading import standard_input

    if name is None:
        rows = ((e.name, f"{e.judge} {e.number}", e.summary) for e in CATALOGUE)
        show_table(("exercise", "judge", "task"), rows)
        return
    posed = find_exercise(name).read(standard_input())
    if isinstance(posed, Handover):
        answer = posed.solve(say)
        print(*posed.output(answer), sep="\n", flush=True)
        counters = answer.branches, "n/a", answer.backtracks
    else:
        search = Search(posed)
        lines = posed.output(search)
        while batch := list(islice(lines, _LINES_A_WRITE)):
            print("\n".join(batch), flush=True)
        counters = search.branches, str(search.prunings), search.backtracks
    if stats:
        say("branches: {}, prunings: {}, backtracks: {}".format(*counters))
