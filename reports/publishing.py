"""What the reproductions share: where things go, and how a page and its figures are written."""

import re
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

from queenslab.report.charts.style import THEME
from queenslab.report.tables import markdown
from queenslab.study.results import Results

HERE = Path(__file__).resolve().parent
STUDIES = HERE.parent / "studies"
PUBLISHED = HERE.parents[1] / "shared" / "data" / "queens"
NO_PUBLISHED_DATA = "The published tables were not at hand, so this comparison was left out."


def published(name):
    """A table of published results, or None where they are not beside the checkout."""
    return pd.read_csv(PUBLISHED / name) if (PUBLISHED / name).is_file() else None


def finish(study):
    """Stop at any fault, or at a store that mixes versions of a solver."""
    if study.failed:
        raise SystemExit(study.summary())
    if study.runs.groupby("solver")["solver_version"].nunique().max() > 1:
        raise SystemExit(f"{study.folder} mixes versions of a solver; delete it and run again")
    return study


def agreement(ours, theirs):
    """Two-proportion z² in the cells of both tables whose pooled share is from 5% to 95%."""
    both = ours.merge(theirs, on=["n", "k"], suffixes=("", "_published"))
    # An undecided instance is given whichever verdict agrees least.
    share = both["solvable_published"] / both["samples_published"]
    gap = np.maximum((both["share_min"] - share).abs(), (both["share_max"] - share).abs())
    pooled = (both["solvable"] + both["solvable_published"]) / (
        both["samples"] + both["samples_published"]
    )
    variance = pooled * (1 - pooled) * (1 / both["samples"] + 1 / both["samples_published"])
    return (gap**2 / variance)[pooled.between(0.05, 0.95)]


def figure(chart, name, description):
    """Save a chart beside the page, and give the Markdown that shows it."""
    path = Path("figures", name)
    (HERE / path.parent).mkdir(exist_ok=True)
    chart.save(HERE / path)
    return f"![{description}]({path})"


def styled(chart, title):
    return chart.properties(title=title, width=480, height=280).configure(**THEME)


def table(rows):
    return markdown(pd.DataFrame(rows)).strip()


def set_up(study):
    setup = Results(study.folder).invocations[-1].setup
    versions = ", ".join(
        f"{name} {setup[name]}" for name in ("queenslab", "numba", "ortools", "python-sat")
    )
    return f"{setup['cpu']}; {setup['python']}, {versions}"


def write_page(script, text):
    """Write the script's page, with its paragraphs refilled."""
    blocks = [
        block
        if block.startswith(("|", "#", "```", "!["))
        else "\n".join(_filled(item) for item in re.split(r"\n(?=- )", block))
        for block in re.split(r"\n\n+", text.strip())
    ]
    page = Path(script).with_suffix(".md")
    page.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    print(page)


def _filled(text):
    indent = "  " if text.startswith("- ") else ""
    return textwrap.fill(
        " ".join(text.split()), 100, subsequent_indent=indent, break_on_hyphens=False
    )
