"""A search's steps, recorded to be shown as text or as a page. See docs/search.md."""

from queenslab.teaching.trace.domains import trace_solver
from queenslab.teaching.trace.recording import Trace
from queenslab.teaching.trace.subjects import trace_exercise, trace_instance

__all__ = ["Trace", "trace_exercise", "trace_instance", "trace_solver"]
