"""The model in Choco's own constraints, on an integer for each variable."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from queenslab import DeclinedError
from queenslab.constraints.all_different import AllDifferent
from queenslab.constraints.choices import OnChoices
from queenslab.constraints.constraint import Choice, Constraint, Global, Terms
from queenslab.constraints.cumulative import tasks_of
from queenslab.constraints.domains import Domains
from queenslab.constraints.linear import Conditional, Sum
from queenslab.constraints.table import Table
from queenslab.core.model import Stated
from queenslab.limits import WIDE
from queenslab_solvers.tally import extra

with extra("pychoco"):
    from pychoco import Model, backend
    from pychoco._handle_wrapper import _HandleWrapper
    from pychoco._utils import make_int_array, make_intvar_array, make_task_array

Handle: TypeAlias = _HandleWrapper
"""One of Choco's objects, which is freed once this is dropped."""
LARGEST_PRODUCT = 2**30
"""What Choco can safely work out in 32 bits."""
MOST_GAPS = 100_000
"""Numbers that no term can take, but for which its all-different constraints make a node."""


def call(function: str, *arguments: Any) -> Any:
    """Call the backend, with handles among the arguments.

    pychoco's own methods never free their arrays, and each keeps a whole model alive.
    """
    return getattr(backend, function)(
        *(x._handle if isinstance(x, _HandleWrapper) else x for x in arguments)
    )


def array(variables: Sequence[Handle]) -> Handle:
    return Handle(make_intvar_array(variables))


def _numbers(numbers: Sequence[int]) -> Handle:
    return Handle(make_int_array(numbers))


class Encoding:
    """`encoded` is Choco's model, and `integers` has its variable for each of ours, in `order`.

    Those determine all that is added. One with the values 0 and 1 is a Boolean to Choco.
    """

    def __init__(self, model: Stated, order: Iterable[int], consistency: str) -> None:
        self.domains, self.consistency = model.compact_domains, consistency
        listed = {v for one in model.others if _needs_each_value(one) for v in one.variables}
        is_wide = Domains(self.domains, WIDE).is_wide
        self.wide = set(filter(is_wide, range(len(self.domains)))) - listed
        """The variables of which Choco keeps only the bounds."""
        different = model.different
        self._require_few_gaps(different)
        self.encoded = Model()
        self.integers = {variable: self._new_integer(variable) for variable in order}
        self._choices: dict[Choice, Handle] = {}
        for constraint in *different, *model.others:
            NATIVE[constraint.kind](self, constraint)

    def minimise(self, terms: Terms, least: int, most: int) -> None:
        """Each solution must then have a smaller sum than the last."""
        variables, factors = zip(*terms, strict=True)
        total = self._new("intvar_iib", least, most, True)
        integers = array([self.integers[variable] for variable in variables])
        self._post("scalar_iv", integers, _numbers(factors), "=", total)
        call("set_objective", self.encoded, False, total)

    def _new(self, function: str, *arguments: Any) -> Handle:
        return Handle(call(function, self.encoded, *arguments))

    def _post(self, function: str, *arguments: Any) -> None:
        call("post", self._new(function, *arguments))

    def _new_integer(self, variable: int) -> Handle:
        values = self.domains[variable]
        if variable not in self.wide and values[-1] - values[0] >= len(values):
            return self._new("intvar_arr", _numbers(values))
        made = self._new("intvar_iib", values[0], values[-1], variable in self.wide)
        if variable in self.wide and (step := values[1] - values[0]) > 1:
            steps = self._new("intvar_iib", 0, len(values) - 1, True)
            self._post("scalar_i", array([made, steps]), _numbers([1, -step]), "=", values[0])
        return made

    def _choice(self, variable: int, value: int) -> Handle:
        """A Boolean that is 1 just when the variable has this one of its values."""
        if (variable, value) not in self._choices:
            values, integer = self.domains[variable], self.integers[variable]
            if (values[0], values[-1]) == (0, 1):
                made = integer if value else _negation(integer)
            else:
                call("reify_x_eq_c", self.encoded, integer, value, made := self._new("boolvar"))
            self._choices[variable, value] = made
        return self._choices[variable, value]

    def _distinct(self, variables: Sequence[int]) -> list[Handle]:
        """With a copy for each repeat. Its propagators crash or err on a variable named twice."""
        found, seen = [], set()
        for variable in variables:
            found.append(
                self._new_integer(variable) if variable in seen else self.integers[variable]
            )
            if variable in seen:
                self._post("arithm_iv_iv", found[-1], "=", self.integers[variable])
            seen.add(variable)
        return found

    def _operands(self, one: Global) -> list[Handle]:
        integers = iter(self._distinct(one.variables))
        return [next(integers) if x is None else self._new("intvar_i", x) for x in one.constants]

    def _consistency_of(self, one: AllDifferent) -> str:
        """Matching has a node for each value, so it is not for wide ranges."""
        matches = self.consistency in ("AC", "DEFAULT")
        return "BC" if matches and self.wide.intersection(one.variables) else self.consistency

    def _require_few_gaps(self, different: Iterable[AllDifferent]) -> None:
        gaps = 0
        for one in different:
            if self._consistency_of(one) in ("AC", "DEFAULT"):
                terms = [(self.domains[member], offset) for member, offset in one.terms]
                ends = [domain[end] + offset for domain, offset in terms for end in (0, -1)] or [0]
                gaps += max(0, max(ends) - min(ends) - sum(len(domain) for domain, _ in terms))
        if gaps > MOST_GAPS:
            raise DeclinedError(
                f"its all-different has a node for each number between the terms' values, {gaps:,} "
                f"in all, and the limit is {MOST_GAPS:,}. choco:consistency=value takes it"
            )

    # The kinds

    def _all_different(self, one: AllDifferent) -> None:
        shifted = zip(self._distinct(one.variables), one.offsets, strict=True)
        terms = [Handle(call("int_offset_view", *term)) for term in shifted]
        if len(terms) > 1:
            self._post("all_different", array(terms), self._consistency_of(one))

    def _count(self, one: OnChoices) -> None:
        relation = {"at_least_one": ">=", "at_most_one": "<=", "exactly_one": "="}[one.kind]
        self._post("sum_iv_i", array([self._choice(*x) for x in one.choices]), relation, 1)

    def _linear(self, one: Sum) -> None:
        terms = array([self.integers[v] for v, _ in one.terms]), _numbers(one.coefficients)
        made = self._new("scalar_i", *terms, one.relation.replace("==", "="), one.total)
        if isinstance(one, Conditional):
            call("if_then_bool", self.encoded, self._choice(*one.when), made)
        else:
            call("post", made)

    def _table(self, one: Table) -> None:
        rows = sorted(one.tuples)
        if not one.allowed and (len(rows) == 1 or self.wide.intersection(one.variables)):
            for row in rows:
                made = list(map(self._choice, one.variables, row))
                self._post("sum_iv_i", array(made), "<=", len(made) - 1)
            return
        listed = Handle(call("create_int_2d_array", len(rows)))
        for index, row in enumerate(rows):
            call("int_2d_array_set", listed, _numbers(row), index)
        variables = array([self.integers[variable] for variable in one.variables])
        self._post("table", variables, listed, one.allowed, "CT+" if one.allowed else "CT")

    def _element(self, one: Global) -> None:
        *items, index, result = self._operands(one)
        numbers = [x for x in one.constants[:-2] if x is not None]
        if len(numbers) == len(items):
            self._post("element_iv_iarray_iv_i", result, _numbers(numbers), index, 0)
        else:
            self._post("element_iv_ivarray_iv_i", result, array(items), index, 0)

    def _extremum(self, one: Global) -> None:
        *items, result = self._operands(one)
        self._post(f"{one.kind[:3]}_iv_ivarray", result, array(items))

    def _product(self, one: Global) -> None:
        *factors, result = self._operands(one)
        sizes = [max(-low, high) for low, high in one.spans[:2]]
        if sizes[0] * sizes[1] > LARGEST_PRODUCT:
            # It multiplies in 64 bits only if it has just the bounds, and those overflow.
            for place, size in enumerate(sizes):
                copy = self._new("intvar_iib", -size, size, True)
                self._post("arithm_iv_iv", copy, "=", factors[place])
                factors[place] = copy
            # That way prunes next to nothing, so a division works out one factor from the other.
            for place in 0, 1:
                if any(low > 0 or high < 0 for low, high in (one.spans[place], one.spans[2])):
                    self._post("div_", result, factors[place], factors[1 - place])
        self._post("times_iv_iv_iv", *factors, result)

    def _inverse(self, one: Global) -> None:
        operands, size = self._operands(one), len(one.constants) // 2
        lists = array(operands[:size]), array(operands[size:])
        self._post("inverse_channeling", *lists, 0, 0, self.consistency == "AC")

    def _circuit(self, one: Global) -> None:
        self._post("circuit", array(self._operands(one)), 0, "RD")

    def _cumulative(self, one: Global) -> None:
        operands, tasks, demands = self._operands(one), [], []
        for task, spans in zip(tasks_of(operands), tasks_of(one.spans), strict=True):
            (start, duration, demand), ((early, late), (shortest, longest), (_, most)) = task, spans
            if not longest or not most:
                continue
            if not shortest:
                duration, demand = self._lasting(duration, longest, demand, most)
            end = self._new("intvar_iib", early + max(shortest, 1), late + longest, True)
            tasks.append(Handle(call("create_task_iv_iv_iv", start, duration, end)))
            demands.append(demand)
        if tasks:
            self._post("cumulative", Handle(make_task_array(tasks)), array(demands), operands[-1])

    def _lasting(self, duration: Handle, longest: int, demand: Handle, most: int) -> list[Handle]:
        """A duration of 0 as one of 1 with no demand. Choco would lose solutions that have it."""
        made = [self._new("intvar_iib", 1, longest, True), self._new("intvar_iib", 0, most, True)]
        call("reify_x_gt_c", self.encoded, duration, 0, runs := self._new("boolvar"))
        self._post("max_iv_iv_iv", made[0], duration, self._new("intvar_i", 1))
        self._post("times_iv_iv_iv", runs, demand, made[1])
        return made


def _needs_each_value(one: Constraint) -> bool:
    """Whether its propagator aborts on a variable that has only bounds."""
    return one.kind in ("inverse", "circuit") or (isinstance(one, Table) and one.allowed)


def _negation(boolean: Handle) -> Handle:
    return Handle(call("bool_not_view", boolean))


NATIVE: dict[str, Callable[[Encoding, Any], None]] = {
    "all_different": Encoding._all_different,
    "at_least_one": Encoding._count,
    "at_most_one": Encoding._count,
    "exactly_one": Encoding._count,
    "linear": Encoding._linear,
    "linear_when": Encoding._linear,
    "table": Encoding._table,
    "rule": Encoding._table,
    "element": Encoding._element,
    "minimum": Encoding._extremum,
    "maximum": Encoding._extremum,
    "product": Encoding._product,
    "inverse": Encoding._inverse,
    "circuit": Encoding._circuit,
    "cumulative": Encoding._cumulative,
}
