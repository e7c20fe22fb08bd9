"""From a command's arguments to what it works on."""

from queenslab.cli.options import Parameters, Reading, Sampling
from queenslab.core.instance import Instance, size_of
from queenslab.errors import InputError, brief
from queenslab.formats.format import FLAGS, ReadOptions
from queenslab.plugins import problems as known
from queenslab.problems.queens.notation import typed_instance
from queenslab.study.default_generator import Fields, generator_for, own_problem, problem_of_fields
from queenslab.study.grid import Grid
from queenslab.study.inputs import Inputs, study_at
from queenslab.study.results import Results


def use_plugins(files: list[str] | None) -> None:
    for file in files or ():
        known.use(file)


def parameters(flags: Parameters, counts: str | None = None) -> dict[str, str]:
    """Load the plugins, and gather -n, -k and each -p by name."""
    use_plugins(flags.plugins)
    params = {name: text for name, text in (("n", flags.size), ("k", counts)) if text is not None}
    for text in flags.params or ():
        name, equals, values = text.partition("=")
        if not equals or not name.strip():
            raise InputError(f"-p: expected NAME=VALUES, as in density=0.5; found {brief(text)}")
        if name.strip() in params:
            raise InputError(f"-p: {name.strip()} is given twice; list its values with commas")
        params[name.strip()] = values
    return params


def _options(flags: Reading, params: dict[str, str]) -> ReadOptions:
    if flags.problem is not None:
        known.find_problem(flags.problem)
    own = {name: x for name in FLAGS if (x := getattr(flags, name)) is not None}
    return ReadOptions(flags.problem, params | own)


def named_study(files: list[str] | None, flags: Reading, surely: bool) -> Results | None:
    """The study that the arguments name, if they name nothing else. `surely` demands one."""
    options = _options(flags, parameters(flags))
    if files and len(files) == 1:
        return Results(files[0]) if surely else study_at(files[0], options)
    if surely:
        raise InputError("--instance takes its instance from a study; give one study's folder")
    return None


def named_inputs(files: list[str] | None, flags: Reading) -> Inputs:
    """The files, or else the instance that the flags spell out."""
    params = parameters(flags)
    if not files and not params and not flags.types_squares:
        raise InputError('give a FILE (- for standard input), or a board: -n 8 --queens "b4 d5"')
    inputs = Inputs(files or [], _options(flags, params))
    if not files and not flags.types_squares and (problem := own_problem(flags.problem)):
        inputs.add(Fields(problem, params))
        return inputs
    _refuse_unused(params.keys() - inputs.took - {"n"})
    if not files or flags.types_squares:
        inputs.add(_typed(params, flags))
    elif "n" in params:
        if not (size := params["n"]).isdecimal() or len(size) > 18:
            raise InputError(f"-n: expected one board size, found {brief(size)}")
        for other in (one for one in inputs.instances() if size_of(one) != int(size)):
            raise InputError(f"-n {size}: {other.name or other.id} has n = {size_of(other)}")
    return inputs


def study_inputs(files: list[str] | None, flags: Reading, sampling: Sampling) -> Inputs:
    """The files, and the typed board or the grid. With none of them, it is empty."""
    params = parameters(flags, sampling.counts)
    inputs = Inputs(files or [], _options(flags, params))
    unused = params.keys() - inputs.took
    asked = (
        "k" in unused
        or sampling.free is not None
        or sampling.generator not in (None, known.default_generator())
    )
    if asked and flags.types_squares:
        raise InputError(
            "-k, --free and --generator describe a grid: give -n, and no --queens or --blocked"
        )
    if flags.types_squares:
        _refuse_unused(unused - {"n"})
        inputs.add(_typed(params, flags))
    elif asked or "n" in unused or (unused and not files):
        problem = None if sampling.generator else own_problem(flags.problem)
        if problem and problem_of_fields(problem):
            inputs.add(Fields(problem, params))
        else:
            inputs.add(grid(params, sampling, problem, spare=inputs.took))
    else:
        _refuse_unused(unused)
    return inputs


def grid(
    params: dict[str, str],
    flags: Sampling,
    problem: str | None = None,
    spare: set[str] | None = None,
) -> Grid:
    name = generator_for(flags.generator, problem)
    takes = known.find_generator(name).parameters
    own = {key: text for key, text in params.items() if key in takes or key not in (spare or ())}
    return Grid(own, free=flags.free, samples=flags.samples, seed=flags.seed, generator=name)


def _refuse_unused(names: set[str]) -> None:
    for name in names:
        raise InputError(f"-p {name}: no file needs this, and no generator is named")


def _typed(params: dict[str, str], flags: Reading) -> Instance:
    if "n" not in params:
        flag = "--blocked" if flags.queens is None else "--queens"
        raise InputError(f"{flag} needs the board's size, as in -n 8")
    return typed_instance(params["n"], flags.queens, flags.blocked)
