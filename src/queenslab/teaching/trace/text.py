"""A trace as text: one line for each node."""

from collections.abc import Iterator

from queenslab.teaching.trace.recording import Trace

_MOST_LEVELS = 24
"""Below this depth the indent starts again, after the number of levels that it leaves out."""


def text_lines(trace: Trace) -> Iterator[str]:
    yield trace.title
    yield from _tree_lines(trace)
    yield (
        f"branches: {trace.count('branch')}, prunings: {trace.count('prune')}, "
        f"backtracks: {trace.count('backtrack')}, solutions: {trace.count('solution')}"
    )
    yield trace.outcome


def _tree_lines(trace: Trace) -> Iterator[str]:
    last_child = {node.parent: number for number, node in enumerate(trace.nodes)}
    goals = {number for kind, number in trace.steps if kind == "solution"}
    guides: list[str] = []  # for each node on the path, what stands below it in later lines
    for number, node in enumerate(trace.nodes):
        line = node.look.label
        if node.reason is not None:
            line += f"  ✗ {node.reason}"
        if number in goals:
            line += "  ✓ solution"
        if node.parent is not None:
            is_last = last_child[node.parent] == number
            del guides[node.depth - 1 :]
            hidden = len(guides) - len(guides) % _MOST_LEVELS
            indent = (f"+{hidden} " if hidden else "") + "".join(guides[hidden:])
            line = f"{indent}{'└' if is_last else '├'} {line}"
            guides.append("  " if is_last else "│ ")
        yield line
