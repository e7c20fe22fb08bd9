"""A trace as one offline page. The script in it draws everything from the recorded data."""

from jinja2 import Environment, PackageLoader

from queenslab.teaching.trace.recording import Trace


def page(trace: Trace) -> str:
    nodes = [
        {key: value for key, value in fields.items() if value is not None}
        for fields in (
            {"parent": node.parent, "depth": node.depth, "reason": node.reason}
            | node.look._asdict()
            for node in trace.nodes
        )
    ]
    drawn = {"board": trace.board, "box": trace.box, "regions": trace.regions}
    domains = None if trace.domains is None else [domain._asdict() for domain in trace.domains]
    data = drawn | {"nodes": nodes, "steps": trace.steps}
    data |= {"domains": domains, "jumped": sorted(trace.jumped)}
    templates = Environment(loader=PackageLoader("queenslab.teaching.trace"), autoescape=True)
    return templates.get_template("page.html").render(trace=trace, data=data)
