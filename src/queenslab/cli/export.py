import json
import sys
from typing import Annotated

from typer import Option

from queenslab.cli import options
from queenslab.cli.output import Output, show_json


def export(
    folder: options.StudyFolder,
    format: Annotated[str, Option("--format", metavar="csv|jsonl", help="The format.")] = "csv",
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
    output: options.OutputFile = None,
) -> None:
    """Print a study's runs, one a row.

    \b
    Example:
      queenslab export studies/first --format csv > runs.csv
    """
    import csv

    from queenslab.errors import unknown
    from queenslab.study.results import EXPORT_FIELDS, OBJECTS, PLACED_FIELDS, Results

    if format not in ("csv", "jsonl"):
        raise unknown("format", format, ("csv", "jsonl"))
    target = Output(output)
    results = Results(folder)
    rows = results.rows()
    with target.printing():
        if as_json or format == "jsonl":
            for row in rows:
                show_json(row)
        else:
            writer = csv.writer(sys.stdout)
            keys = [(field, key) for field in OBJECTS for key in results.object_keys(field)]
            later = EXPORT_FIELDS[len(PLACED_FIELDS) :]
            writer.writerow([*PLACED_FIELDS, *map(".".join, keys), *later])
            for row in rows:
                spread = ((row[field] or {}).get(key) for field, key in keys)
                cells = [*map(row.get, PLACED_FIELDS), *spread, *map(row.get, later)]
                writer.writerow(map(_cell, cells))


def _cell(value: object) -> object:
    from queenslab.spreadsheet import as_text

    if isinstance(value, list | dict | bool):
        return json.dumps(value)
    return as_text(value) if isinstance(value, str) else value
