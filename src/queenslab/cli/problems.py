from queenslab.cli import options
from queenslab.cli.output import show_json, show_table


def problems(plugins: options.Plugins = None, as_json: options.Json = False) -> None:
    """List the problems with their fields, generators and models.

    \b
    Example:
      queenslab problems --plugin seating.py
    """
    from queenslab.cli.reading import use_plugins
    from queenslab.core.fields import own_fields
    from queenslab.core.parameters import REQUIRED
    from queenslab.plugins import problems as known

    use_plugins(plugins)
    rows = []
    for name, problem in known.problems().items():
        keys = [key for key in own_fields(problem) if problem.__dataclass_fields__[key].repr]
        generators = {
            one.name: [
                key if x.default is REQUIRED else f"{key}={x.default}"
                for key, x in one.parameters.items()
            ]
            for one in known.generators().values()
            if (one.makes.problem == name if one.makes else name in known.used_problems())
        }
        models = [key for key, one in known.models().items() if one.problem.problem == name]
        if as_json:
            show_json({"problem": name, "fields": keys, "generators": generators, "models": models})
        calls = "\n".join(f"{key}({', '.join(takes)})" for key, takes in generators.items())
        rows.append((name, ", ".join(keys), calls, "\n".join(models)))
    if not as_json:
        width = 4 if known.models() else 3
        show_table(("Problem", "Fields", "Generators", "Models")[:width], [x[:width] for x in rows])
