"""A search's steps, recorded to be shown as text or as a page. See docs/search.md."""

from typing import Any, get_args

from queenslab.core.instance import Instance
from queenslab.errors import InputError, brief, unknown, whole_number
from queenslab.limits import MAX_TRACE_STEPS, USUAL_TRACE_STEPS
from queenslab.plugins.models import ModelChoice, under_model
from queenslab.search import Tree
from queenslab.teaching.trace.domains import trace_solver
from queenslab.teaching.trace.instances import trace_instance
from queenslab.teaching.trace.recording import Trace, Walk
from queenslab.teaching.trace.trees import trace_exercise, trace_tree

__all__ = ["Trace", "trace", "trace_exercise", "trace_instance", "trace_solver", "trace_tree"]


def trace(
    subject: Tree[Any] | Instance,
    walk: Walk = "first",
    *,
    solver: str | None = None,
    model: ModelChoice | None = None,
    max_steps: int = USUAL_TRACE_STEPS,
) -> Trace:
    """Record a search of your own tree, or of an instance, to print it or to save it as a page.

    `walk` names the method of `Search`: "first", "count", or for a tree with scores, "best".
    `solver` may be "classic" with its options, to show an instance's domains.
    With a named `model`, the search is over that model's variables.
    """
    if walk not in get_args(Walk):
        raise unknown("walk", walk, get_args(Walk))
    max_steps = whole_number("max_steps", max_steps, 1, MAX_TRACE_STEPS)
    if isinstance(subject, Tree):
        if solver is not None:
            raise InputError("a solver searches an instance; leave it out to trace a tree")
        if model is not None:
            raise InputError("a model states an instance; leave it out to trace a tree")
        return trace_tree(subject, walk, max_steps)
    if not isinstance(subject, Instance):
        found = f"the class {subject.__name__}" if isinstance(subject, type) else brief(subject)
        raise InputError(f"expected a tree, such as Picks(3, 2), or an instance; found {found}")
    if walk == "best":
        raise InputError("an instance has no scores, so it has no best solution; a tree can")
    subject = under_model(subject, model)
    if solver in (None, "textbook"):
        return trace_instance(subject, walk == "count", max_steps)
    return trace_solver(subject, solver, walk == "count", max_steps)
