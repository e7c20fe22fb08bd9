from typing import Annotated

import typer
from typer import Option

from queenslab.cli import options
from queenslab.cli.output import show


def report(
    folder: options.StudyFolder,
    figures: Annotated[
        str | None,
        Option("--figures", metavar="svg|pdf|png", help="Also write each chart to DIR/figures."),
    ] = None,
    tables: Annotated[
        str | None,
        Option("--tables", metavar="md|csv|latex", help="Also write each table to DIR/tables."),
    ] = None,
    plugins: options.Plugins = None,
) -> None:
    """Rebuild a study's report from its stored runs, solving nothing.

    It needs no plugin, but only with --plugin can it draw that problem's instances.

    \b
    Example:
      queenslab report studies/first --figures pdf --tables latex
    """
    from queenslab.cli.reading import use_plugins
    from queenslab.report.study import Study

    use_plugins(plugins)
    study = Study(folder)
    path = study.report(figures=figures, tables=tables)
    show(f"{study.summary()}\n")
    for subfolder, wanted in ("figures", figures), ("tables", tables):
        if wanted:
            show(str(study.folder / subfolder))
    show(str(path))
    raise typer.Exit(int(study.failed))
