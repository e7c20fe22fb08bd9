"""A model in the MiniZinc language, for the solver `minizinc` and for `convert`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

from queenslab.constraints.choices import Choices, OnChoices
from queenslab.constraints.constraint import Constraint, Global, Terms
from queenslab.constraints.cumulative import Cumulative, tasks_of
from queenslab.constraints.form import Form
from queenslab.constraints.linear import Conditional, Sum
from queenslab.constraints.objective import Objective
from queenslab.constraints.table import Table
from queenslab.core.instance import Instance
from queenslab.core.model import HIDDEN, Stated
from queenslab.errors import call_plugin
from queenslab.limits import WIDE
from queenslab.lowering.decomposition import decomposed

LARGEST_VALUE = 2**31 - 2
"""Of Gecode's integers."""
ALLOWED_FOR_A_FORBIDDEN = 4
"""With no more allowed tuples for each forbidden one, a table of those replaces the clauses."""

# MiniZinc 2.6 finds only parts of Gecode 6.2's library, and would decompose the rest.
_GECODE_PREDICATES = """\
predicate all_different_offset(array[int] of int: offsets, array[int] of var int: x);
predicate gecode_table_int(array[int] of var int: x, array[int] of int: rows);
predicate gecode_circuit(int: offset, array[int] of var int: x);
predicate inverse_offsets(array[int] of var int: f, int: a, array[int] of var int: g, int: b);
predicate cumulatives(
  array[int] of var int: s, array[int] of var int: d, array[int] of var int: r, var int: b);
"""


class Writer:
    """The items of a model, with the standard library's constraints.

    `names` has each variable's expression, and `strength` is an annotation for all-different.
    """

    def __init__(self, model: Stated, names: Sequence[str], strength: str = "") -> None:
        self.model, self.names, self.strength = model, names, strength
        self.domains = model.compact_domains
        self.wide = {v for v, values in enumerate(self.domains) if _is_wide(values)}
        self._included: set[str] = set()

    def declaration(self, variable: int) -> str:
        return f"var {_set(self.domains[variable])}: {self.names[variable]};\n"

    def constraints(self) -> Iterator[str]:
        yield from (f"constraint {text};\n" for text in self._expressions())
        # Not globals.mzn, which does not compile beside Gecode 6.2's library.
        yield from (f'include "{name}.mzn";\n' for name in sorted(self._included))

    def solve(
        self, variables: Iterable[int], pick: str = "", objective: Objective | None = None
    ) -> str:
        """The solve item. `pick` is the order of the variables, or empty for the back end's own.

        Wide ranges are halved, and the objective first, as it might else improve a step at a time.
        """
        how = f"{pick or 'dom_w_deg'}, indomain_{'split' if self.wide else 'min'}"
        search = f":: int_search({self.array(variables)}, {how}) " if pick or self.wide else ""
        if not objective:
            return f"solve {search}satisfy;\n"
        goal, half = ("maximize", "reverse_split") if objective.maximises else ("minimize", "split")
        if self.wide:
            first = f"int_search([objective], input_order, indomain_{half})"
            search = f":: seq_search([{first}, {search.strip(': ')}]) "
        return (
            f"var int: objective = {self.sum(objective.terms)} + {objective.constant};\n"
            f"solve {search}{goal} objective;\n"
        )

    def array(self, variables: Iterable[int]) -> str:
        return _array(self.names[variable] for variable in variables)

    def sum(self, terms: Terms) -> str:
        """A long chain of `+` would overflow the compiler's stack."""
        return f"sum({_array(f'{factor} * {self.names[v]}' for v, factor in terms)})"

    def _expressions(self) -> Iterator[str]:
        for variable in sorted(self.wide):
            values = self.domains[variable]
            if (step := values[1] - values[0]) > 1:
                steps = f"let {{var 0..{len(values) - 1}: steps}}"
                yield f"{steps} in {self.names[variable]} = {values[0]} + {step} * steps"
        for members, offsets in self.model.constraints():
            # Arc consistency would list the values of a wide range.
            is_listed = self.wide.isdisjoint(members) or not self.strength
            if text := self._all_different(members, offsets):
                yield text + (self.strength if is_listed else " :: bounds")
        for constraint in self.model.others:
            yield from _FORMS[constraint.kind](self, constraint)

    # The library's predicates

    def _call(self, predicate: str, *arguments: object) -> str:
        self._included.add(predicate)
        return f"{predicate}({', '.join(map(str, arguments))})"

    def _all_different(self, members: list[int], offsets: list[int]) -> str | None:
        terms = zip(members, offsets, strict=True)
        shifted = [self.names[v] + (f"{offset:+}" if offset else "") for v, offset in terms]
        return self._call("all_different", _array(shifted)) if len(members) > 1 else None

    def _allowed(self, variables: Sequence[int], rows: Sequence[Sequence[int]]) -> str:
        listed = " | ".join(", ".join(map(str, row)) for row in rows)
        return self._call("table", self.array(variables), f"[| {listed} |]")

    def _cycle(self, successors: Sequence[object]) -> str:
        return self._call("circuit", _from_zero(successors))

    def _channel(self, first: Sequence[object], second: Sequence[object]) -> str:
        return self._call("inverse", _from_zero(first), _from_zero(second))

    def _resource(self, *arguments: object) -> str:
        return self._call("cumulative", *arguments)

    # The kinds

    def _linear(self, one: Sum) -> Iterator[str]:
        yield f"{self.sum(one.terms)} {one.relation} {one.total}"

    def _conditional(self, one: Conditional) -> Iterator[str]:
        yield f"{self.names[one.when[0]]} = {one.value} -> {next(self._linear(one))}"

    def _choices(self, one: Choices) -> Iterator[str]:
        made = _array(f"bool2int({self.names[v]} = {x})" for v, x in one.choices)
        yield f"sum({made}) {'=' if one.exact else '<='} 1"

    def _clause(self, one: OnChoices) -> Iterator[str]:
        yield f"exists({_array(f'{self.names[v]} = {x}' for v, x in one.choices)})"

    def _table(self, one: Table) -> Iterator[str]:
        domains = [self.domains[variable] for variable in one.variables]
        if one.allowed:
            yield self._allowed(one.variables, sorted(one.tuples))
        elif prod(map(len, domains)) <= (1 + ALLOWED_FOR_A_FORBIDDEN) * len(one.tuples):
            rows = [row for row in product(*domains) if row not in one.tuples]
            yield self._allowed(one.variables, rows) if rows else "false"
        else:
            for row in sorted(one.tuples):
                yield f"exists({_array(map(self._differs, one.variables, row))})"

    def _differs(self, variable: int, value: int) -> str:
        """Of two values, it names the other, so that each choice is reified once."""
        if len(values := self.domains[variable]) == 2:
            return f"{self.names[variable]} = {sum(values) - value}"
        return f"{self.names[variable]} != {value}"

    def _element(self, one: Global) -> Iterator[str]:
        *items, index, result = one.operands(self.names)
        yield f"{_from_zero(items)}[{index}] = {result}"

    def _extremum(self, one: Global) -> Iterator[str]:
        *items, result = one.operands(self.names)
        yield f"{one.kind[:3]}({_array(items)}) = {result}"

    def _product(self, one: Global) -> Iterator[str]:
        """With `*`, the compiler may add a variable that is too wide for the back end."""
        yield "int_times({}, {}, {})".format(*one.operands(self.names))

    def _inverse(self, one: Global) -> Iterator[str]:
        operands = one.operands(self.names)
        yield self._channel(operands[: len(operands) // 2], operands[len(operands) // 2 :])

    def _circuit(self, one: Global) -> Iterator[str]:
        yield self._cycle(one.operands(self.names))

    def _cumulative(self, one: Cumulative) -> Iterator[str]:
        """Gecode charges for a task of no duration, so that gets one step with no demand."""
        operands, tasks = one.operands(self.names), []
        for task, spans in zip(tasks_of(operands), tasks_of(one.spans), strict=True):
            (start, duration, demand), (_, (shortest, longest), (_, most)) = task, spans
            if not shortest:
                duration, demand = f"max({duration}, 1)", f"{demand} * bool2int({duration} > 0)"
            if longest and most:
                tasks.append((start, duration, demand))
        capacity, (least, most) = operands[-1], one.spans[-1]
        if least < most and not all(isinstance(demand, int) for _, _, demand in tasks):
            # Gecode would visit every time. So one more task takes up what the capacity lacks.
            tasks.append((*_horizon(one), f"{most} - {capacity}"))
            capacity = most
        if tasks:
            yield self._resource(*map(_array, zip(*tasks, strict=True)), capacity)


class GecodeWriter(Writer):
    """It names Gecode's own propagators."""

    def constraints(self) -> Iterator[str]:
        yield _GECODE_PREDICATES
        yield from super().constraints()

    def _all_different(self, members: list[int], offsets: list[int]) -> str:
        return f"all_different_offset({offsets}, {self.array(members)})"

    def _allowed(self, variables: Sequence[int], rows: Sequence[Sequence[int]]) -> str:
        return f"gecode_table_int({self.array(variables)}, {[x for row in rows for x in row]})"

    def _cycle(self, successors: Sequence[object]) -> str:
        return f"gecode_circuit(0, {_array(successors)})"

    def _channel(self, first: Sequence[object], second: Sequence[object]) -> str:
        return f"inverse_offsets({_array(first)}, 0, {_array(second)}, 0)"

    def _resource(self, *arguments: object) -> str:
        return f"cumulatives({', '.join(map(str, arguments))})"


_FORMS: dict[str, Callable[[Writer, Any], Iterator[str]]] = {
    "linear": Writer._linear,
    "linear_when": Writer._conditional,
    "table": Writer._table,
    "rule": Writer._table,
    "at_most_one": Writer._choices,
    "exactly_one": Writer._choices,
    "at_least_one": Writer._clause,
    "element": Writer._element,
    "minimum": Writer._extremum,
    "maximum": Writer._extremum,
    "product": Writer._product,
    "inverse": Writer._inverse,
    "circuit": Writer._circuit,
    "cumulative": Writer._cumulative,
}


def refuses(constraint: Constraint) -> bool:
    """Whether to decompose it. Gecode's cumulative multiplies times and demands in 64 bits."""
    if not isinstance(constraint, Cumulative) or not constraint.is_usual:
        return not constraint.is_usual
    tasks, capacity = tasks_of(constraint.spans), constraint.spans[-1][1]
    _, length = _horizon(constraint)
    return (
        max(length, capacity + sum(demand[1] for _, _, demand in tasks)) > LARGEST_VALUE
        or capacity * length * len(tasks) ** 2 > LARGEST_VALUE**2
    )


def _horizon(one: Cumulative) -> tuple[int, int]:
    """The start and the length of the time in which a task may run."""
    tasks = tasks_of(one.spans)
    first = min((start[0] for start, _, _ in tasks), default=0)
    return first, max((start[1] + duration[1] for start, duration, _ in tasks), default=0) - first


FORM = Form(("all_different", *_FORMS), None, refuses)


def write_minizinc(instance: Instance) -> Iterator[str]:
    """A whole model. Its array `x` has every variable of the instance, givens too."""
    model = decomposed(instance.model(), FORM)
    variables = model.variables.tolist()
    names = [f"hidden{at}" if v == HIDDEN else f"x{v}" for at, v in enumerate(variables)]
    writer, items = Writer(model, names), _items(instance, model)
    size = len(items)
    first = " ".join(str(call_plugin(instance.variable_name, 0)).split())  # On one line.
    yield f"% {instance.problem} {instance.id}; x[0] is {first}\n"
    # In one declaration, all would share their bounds, from which sums get theirs.
    yield from map(writer.declaration, range(len(names)))
    yield f"array[0..{size - 1}] of var int: x = {_from_zero(items)};\n"
    yield from writer.constraints()
    printed, searched = "x", list(range(len(names)))
    if helpers := instance.helper_variables():
        shown = _array(f"x[{variable}]" for variable in range(size) if variable not in helpers)
        yield "% These tell two solutions apart. The others are helpers.\n"
        yield f"array[int] of var int: shown = {shown};\n"
        printed, searched = "shown", searched if model.objective else model.shown
    yield writer.solve(searched, objective=model.objective)
    yield f'output [show({printed}), "\\n"];\n'


def _from_zero(items: Sequence[object]) -> str:
    """An array whose indices count from 0."""
    return f"array1d(0..{len(items) - 1}, {_array(items)})"


def _array(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def _is_wide(values: Sequence[int]) -> bool:
    return isinstance(values, range) and len(values) > WIDE


def _set(values: Sequence[int]) -> str:
    """The step of a wide range is left to a constraint."""
    if values and (_is_wide(values) or values[-1] - values[0] < len(values)):
        return f"{values[0]}..{values[-1]}"
    return f"{{{', '.join(map(str, values))}}}"


def _items(instance: Instance, model: Stated) -> Sequence[object]:
    """For each of the instance's variables, its name, or its value if it is a given."""
    if not all(model.compact_domains):
        return ["x0"] * len(instance.possible_values())
    some = instance.assignment_of(instance.completed(own[0] for own in model.compact_domains))
    free = set(model.variables.tolist())
    return [f"x{variable}" if variable in free else value for variable, value in enumerate(some)]
