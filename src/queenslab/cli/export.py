import json
import sys
from typing import Annotated

from typer import Option

from queenslab.cli import options
from queenslab.cli.output import output_to, show_json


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

    from queenslab.errors import InputError, unknown
    from queenslab.study.database import FILE_NAME
    from queenslab.study.results import EXPORT_FIELDS, OBJECTS, Results

    if format not in ("csv", "jsonl"):
        raise unknown("format", format, ("csv", "jsonl"))
    if output and output.endswith(FILE_NAME):
        raise InputError(f"-o {output}: that would overwrite a store")
    results = Results(folder)
    rows = results.rows()
    with output_to(output):
        if as_json or format == "jsonl":
            for row in rows:
                show_json(row)
        else:
            writer = csv.writer(sys.stdout)
            keys = [(field, key) for field in OBJECTS for key in results.object_keys(field)]
            writer.writerow([*EXPORT_FIELDS, *map(".".join, keys)])
            for row in rows:
                spread = ((row[field] or {}).get(key) for field, key in keys)
                writer.writerow(map(_cell, [*row.values(), *spread]))


def _cell(value: object) -> object:
    from queenslab.spreadsheet import as_text

    if isinstance(value, list | dict | bool):
        return json.dumps(value)
    return as_text(value) if isinstance(value, str) else value
