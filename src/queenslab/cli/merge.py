from typing import Annotated

from typer import Argument

from queenslab.cli import options
from queenslab.cli.output import say


def merge(
    sources: Annotated[list[str], Argument(metavar="STUDY...", help="The studies' folders.")],
    folder: options.OutputFolder,
    title: options.Title = None,
    no_report: options.NoReport = False,
) -> None:
    """Make one study from several, or add them to the one in DIR.

    Each run is kept once, and the sources are left as they are.

    \b
    Example:
      queenslab merge studies/small studies/large -o studies/all
    """
    from pathlib import Path

    from queenslab.cli.studying import conclude, folder_at, this_command
    from queenslab.study.merge import merge_studies

    path = folder_at(folder)
    added, repeated = merge_studies(list(map(Path, sources)), path, this_command(), title)
    say(
        f"{added:,} new runs"
        + f"; {repeated:,} were there already, and are kept once" * (repeated > 0)
    )
    conclude(path, not no_report)
