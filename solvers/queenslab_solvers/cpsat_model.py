"""The model in CP-SAT's own constraints, on Booleans or on integers."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress
from typing import Any

from ortools.sat.python.cp_model import CpModel, Domain, IntVar, LinearExpr, LiteralT

from queenslab.constraints.all_different import AllDifferent
from queenslab.constraints.choices import OnChoices
from queenslab.constraints.constraint import Choice, Global, Terms
from queenslab.constraints.cumulative import tasks_of
from queenslab.constraints.linear import HOLDS, Conditional, Sum
from queenslab.constraints.table import Table
from queenslab.core.model import Stated
from queenslab.limits import WIDE
from queenslab.lowering.groups import all_different_part


class Encoding:
    """`encoded` is CP-SAT's model. It starts from a Boolean for each value, or else from an
    integer for each variable. `integer` and `choice` make the other view when it is asked for.
    """

    def __init__(self, model: Stated, boolean: bool, presolves: bool) -> None:
        self.model, self.boolean, self.presolves = model, boolean, presolves
        self.domains, self.encoded = model.compact_domains, CpModel()
        self._integers: dict[int, IntVar] = {}
        self._choices: dict[Choice, LiteralT] = {}
        if boolean:
            self._add_booleans()
        else:
            self._integers = dict(enumerate(map(self._new_integer, self.domains)))
        self._indices = [integer.index for integer in self._integers.values()]
        for constraint in chain(() if boolean else model.different, model.others):
            NATIVE[constraint.kind](self, constraint)

    def integer(self, variable: int) -> IntVar:
        if variable not in self._integers:
            self._integers[variable] = self._new_integer(self.domains[variable])
            for value in self.domains[variable]:
                self._tie(variable, value, self.choice(variable, value))
        return self._integers[variable]

    def choice(self, variable: int, value: int) -> LiteralT:
        """A literal that holds just when the variable has this one of its values."""
        if (variable, value) not in self._choices:
            self._choices[variable, value] = self._new_choice(variable, value)
        return self._choices[variable, value]

    def sum(self, terms: Terms) -> LinearExpr:
        listed = list(terms)
        integers = [self.integer(variable) for variable, _ in listed]
        return LinearExpr.weighted_sum(integers, [factor for _, factor in listed])

    def forbid(self, variables: Sequence[int], values: Sequence[int]) -> None:
        self.encoded.add_bool_or([~x for x in self._made(variables, values)])

    def values(self, solution: Iterable[int]) -> list[int]:
        """Each variable's value in one of CP-SAT's solutions."""
        if self.boolean:
            return list(compress(chain(*self.domains), solution))
        found = list(solution)
        return [found[index] for index in self._indices]

    def _add_booleans(self) -> None:
        """Written straight into the proto, where a literal is its index, which is far quicker."""
        model, proto = all_different_part(self.model), self.encoded.proto
        variables, constraints = proto.variables, proto.constraints
        # OR-Tools 9.14 has objects only for the variables that it has made itself.
        needs_objects = self.model.others or model.helpers or model.objective
        for _ in range(len(model.values)):
            if needs_objects:
                self.encoded.new_bool_var("")
            else:
                variables.add().domain.extend((0, 1))
        for literals, exact in model.groups:
            constraint = constraints.add()
            (constraint.exactly_one if exact else constraint.at_most_one).literals.extend(literals)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.domains))]

    def _new_integer(self, values: Sequence[int]) -> IntVar:
        encoded, low, high = self.encoded, values[0], values[-1]
        if high - low < len(values):
            return encoded.new_int_var(low, high, "")
        if isinstance(values, range) and len(values) > WIDE:
            made, steps = encoded.new_int_var(low, high, ""), len(values) - 1
            encoded.add(made == low + values.step * encoded.new_int_var(0, steps, ""))
            return made
        return encoded.new_int_var_from_domain(Domain.from_values(values), "")

    def _new_choice(self, variable: int, value: int) -> LiteralT:
        values = self.domains[variable]
        if self.boolean:
            literal = self._starts[variable] + bisect_left(values, value)
            return self.encoded.get_bool_var_from_proto_index(literal)
        if len(values) == 2 and value == values[0]:
            return ~self.choice(variable, values[1])
        if (values[0], values[-1]) == (0, 1):
            return self.integer(variable)
        self._tie(variable, value, made := self.encoded.new_bool_var(""))
        return made

    def _tie(self, variable: int, value: int, choice: LiteralT) -> None:
        self.encoded.add(self.integer(variable) == value).only_enforce_if(choice)
        self.encoded.add(self.integer(variable) != value).only_enforce_if(~choice)

    def _made(self, variables: Sequence[int], values: Sequence[int]) -> list[LiteralT]:
        return list(map(self.choice, variables, values))

    def _operands(self, one: Global) -> list[Any]:
        """Each is an integer variable or a number."""
        integers = map(self.integer, one.variables)
        return [next(integers) if x is None else x for x in one.constants]

    # The kinds

    def _all_different(self, one: AllDifferent) -> None:
        self.encoded.add_all_different([self.integer(v) + offset for v, offset in one.terms])

    def _at_least_one(self, one: OnChoices) -> None:
        self.encoded.add_bool_or(self._made(one.variables, one.values))

    def _at_most_one(self, one: OnChoices) -> None:
        self.encoded.add_at_most_one(self._made(one.variables, one.values))

    def _exactly_one(self, one: OnChoices) -> None:
        self.encoded.add_exactly_one(self._made(one.variables, one.values))

    def _linear(self, one: Sum) -> None:
        added = self.encoded.add(HOLDS[one.relation](self.sum(one.terms), one.total))
        if isinstance(one, Conditional):
            added.only_enforce_if(self.choice(*one.when))

    def _table(self, one: Table) -> None:
        """Without presolve, two of its own tables that contradict each other abort the process."""
        encoded, rows = self.encoded, sorted(one.tuples)
        if self.presolves and (one.allowed or len(rows) > 1):
            add = (
                encoded.add_allowed_assignments
                if one.allowed
                else encoded.add_forbidden_assignments
            )
            add(list(map(self.integer, one.variables)), rows)
        elif one.allowed:
            self._add_supports(one.variables, rows)
        else:
            for row in rows:
                self.forbid(one.variables, row)

    def _add_supports(self, variables: Sequence[int], rows: list[tuple[int, ...]]) -> None:
        """A value needs a tuple that has it. In a pair, the other value stands for the tuple."""
        supports, pair = defaultdict(list), len(variables) == 2
        for row in rows:
            if pair:
                standing = self._made(variables[::-1], row[::-1])
            else:
                standing = [self.encoded.new_bool_var("")] * len(row)
            for variable, value, support in zip(variables, row, standing, strict=True):
                supports[variable, value].append(support)
        add = self.encoded.add_bool_or if pair else self.encoded.add_exactly_one
        for variable in variables:
            for value in self.domains[variable]:
                add([~self.choice(variable, value), *supports[variable, value]])

    def _element(self, one: Global) -> None:
        *items, index, result = self._operands(one)
        self.encoded.add_element(index, items, result)

    def _minimum(self, one: Global) -> None:
        *items, result = self._operands(one)
        self.encoded.add_min_equality(result, items)

    def _maximum(self, one: Global) -> None:
        *items, result = self._operands(one)
        self.encoded.add_max_equality(result, items)

    def _product(self, one: Global) -> None:
        *factors, result = self._operands(one)
        self.encoded.add_multiplication_equality(result, factors)

    def _inverse(self, one: Global) -> None:
        operands, size = self._operands(one), len(one.constants) // 2
        self.encoded.add_inverse(operands[:size], operands[size:])

    def _circuit(self, one: Global) -> None:
        variables, arcs = iter(one.variables), list[tuple[int, int, LiteralT]]()
        for place, fixed in enumerate(one.constants):
            if fixed is None:
                successor = next(variables)
                arcs += [(place, x, self.choice(successor, x)) for x in self.domains[successor]]
            else:
                arcs.append((place, fixed, True))
        self.encoded.add_circuit(arcs)

    def _cumulative(self, one: Global) -> None:
        encoded, operands = self.encoded, self._operands(one)
        intervals, demands = [], []
        for task, spans in zip(tasks_of(operands), tasks_of(one.spans), strict=True):
            (start, duration, demand), ((early, late), (shortest, longest), _) = task, spans
            if shortest == longest:
                intervals.append(encoded.new_fixed_size_interval_var(start, shortest, ""))
            else:
                end = encoded.new_int_var(early + shortest, late + longest, "")
                intervals.append(encoded.new_interval_var(start, duration, end, ""))
            demands.append(demand)
        encoded.add_cumulative(intervals, demands, operands[-1])


NATIVE: dict[str, Callable[[Encoding, Any], None]] = {
    "all_different": Encoding._all_different,
    "at_least_one": Encoding._at_least_one,
    "at_most_one": Encoding._at_most_one,
    "exactly_one": Encoding._exactly_one,
    "linear": Encoding._linear,
    "linear_when": Encoding._linear,
    "table": Encoding._table,
    "rule": Encoding._table,
    "element": Encoding._element,
    "minimum": Encoding._minimum,
    "maximum": Encoding._maximum,
    "product": Encoding._product,
    "inverse": Encoding._inverse,
    "circuit": Encoding._circuit,
    "cumulative": Encoding._cumulative,
}
