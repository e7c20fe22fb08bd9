"""Arguments and flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

Files = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]...", help="Instance files or folders; - reads standard input."),
]
File = Annotated[
    str | None, Argument(metavar="[FILE]", help="An instance file; - reads standard input.")
]
StudyFolder = Annotated[str, Argument(metavar="DIR", help="The folder that `compare -o` wrote.")]

Size = Annotated[str | None, Option("-n", metavar="N", help="The size of a typed board.")]
TypedQueens = Annotated[
    str | None, Option("--queens", metavar="SQUARES", help='Its queens, such as "b4 d5".')
]
Diagonals = Annotated[
    int | None,
    Option("--diagonals", metavar="D", min=0, help="Take the first D diagonals of each file."),
]
Base = Annotated[
    int | None,
    Option("--base", metavar="0|1", min=0, max=1, help="What a CSV of squares counts from."),
]
Problem = Annotated[
    str | None,
    Option("--problem", metavar="NAME", help="queens or sudoku, where a file could be either."),
]
Alphabet = Annotated[
    str | None,
    Option("--alphabet", metavar="SYMBOLS", help="A large Sudoku's symbols, from the lowest."),
]

Sizes = Annotated[
    str | None,
    Option("-n", metavar="SIZES", help="Board sizes: 30, 8,12,16, 1..30 or 8..80:4."),
]
Counts = Annotated[
    str | None,
    Option("-k", metavar="COUNTS", help="Givens to draw, written like sizes. [default: 1..N]"),
]
Free = Annotated[
    str | None, Option("--free", metavar="COUNTS", help="Free rows instead: K = N - FREE.")
]
Samples = Annotated[int, Option("--samples", metavar="S", help="Instances for each N and K.")]
Seed = Annotated[int, Option("--seed", metavar="SEED", help="Chooses the random instances.")]
Generator = Annotated[
    str,
    Option(
        "--generator", metavar="NAME", help="random, planted, diagonals, blocked, shaped or sudoku."
    ),
]

Solvers = Annotated[
    list[str] | None,
    Option("--solver", "-s", metavar="SOLVER", help="NAME[:option=value,...] or FILE.py; repeats."),
]
Count = Annotated[bool, Option("--count", help="Count all solutions.")]
TimeLimit = Annotated[
    float | None, Option("--time-limit", metavar="SECONDS", help="For each run, with its encoding.")
]
MemoryLimit = Annotated[
    float | None, Option("--memory-limit", metavar="MB", help="Resident memory that a run may add.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Runs at a time. [default: one a core]")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line, and nothing else.")]
OutputFile = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
]
