"""The report in a few lines of a terminal."""

import shutil
import textwrap

from queenslab.report import conclusions
from queenslab.report.analysis import Analysis, Findings
from queenslab.report.tables import Readable

WIDEST = 80


def summary(analysis: Analysis) -> str:
    blocks = [_sentences(conclusions.overall(analysis))]
    for findings in analysis.families:
        blocks.append(f"{findings.family.title}\n{_standings(findings)}")
        blocks.append(_sentences(conclusions.of_family(findings)))
    return "\n\n".join(blocks)


def _sentences(found: list[conclusions.Conclusion]) -> str:
    width = max(20, min(WIDEST, shutil.get_terminal_size().columns))
    texts = (f"{one.headline} {one.detail}" for one in found)
    return "\n".join(
        textwrap.fill(text, width, subsequent_indent="  ", break_on_hyphens=False) for text in texts
    )


def _standings(findings: Findings) -> str:
    standings = findings.standings
    mishaps = [name for name in ("undecided", "wrong", "crashed") if standings[name].any()]
    table = Readable(
        standings[["solver", "instances", "solved", *mishaps, "par2", "median_seconds", "at_least"]]
    )
    rows = [table.headings, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(["", row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
        for row in rows
    )
