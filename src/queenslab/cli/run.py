from typing import Annotated

from typer import Argument

from queenslab.cli import options


def run(
    file: Annotated[str, Argument(metavar="FILE.toml", help="The study file.")],
    folder: options.OutputFolder,
    running: options.Running,
) -> None:
    """Run the study that a TOML file describes, as compare would.

    Every study writes such a file, DIR/study.toml, which is a good one to start from.

    \b
    Example:
      queenslab run encodings.toml -o studies/encodings
    """
    from contextlib import ExitStack

    from queenslab.cli.studying import folder_at, run_and_conclude
    from queenslab.study.study_file import read_study
    from queenslab.study.toml_section import TomlSection

    path = folder_at(folder)
    with ExitStack() as opened:
        run_and_conclude(read_study(TomlSection.read(file), path, opened), path, running)
