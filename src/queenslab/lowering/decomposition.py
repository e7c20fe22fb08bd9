"""A model in the form that a solver takes: other kinds decomposed, and wide ranges as bits."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import gcd

from queenslab.constraints.all_different import AllDifferent
from queenslab.constraints.at_least_one import AtLeastOne
from queenslab.constraints.choices import Choices
from queenslab.constraints.constraint import Choice, Constraint, Terms
from queenslab.constraints.domains import Domains, TooLargeError, UnsolvableError
from queenslab.constraints.form import Form
from queenslab.constraints.linear import Linear, Sum, without_givens
from queenslab.constraints.table import Table
from queenslab.core.folding import assembled, fitted, holes_of, narrowed
from queenslab.core.model import HIDDEN, AllDifferentModel, Stated
from queenslab.errors import DeclinedError
from queenslab.limits import WIDE

VALUES_FOR_A_VARIABLE = 4
"""No range is split that has so few values for each of the model's variables, as a permutation."""
MOST_REFUSALS = 12
"""In so many rounds may a solver refuse what one line was decomposed into. More is a circle."""
_OPPOSITES = {"==": ("!=", 0), "!=": ("==", 0), "<=": (">=", 1), ">=": ("<=", -1)}

Bits = tuple[int, list[tuple[int, int]]]


def decomposed(model: Stated, form: Form) -> Stated:
    """It has the same solutions, one for one."""
    if isinstance(model, AllDifferentModel) and "all_different" in form.kinds:
        return model
    rewriter = _Rewriter(model, form)
    try:
        return rewriter.rewritten()
    except UnsolvableError:
        return AllDifferentModel.unsolvable(is_plain=False)
    except TooLargeError as error:
        what = rewriter.origins.get(rewriter.source, "the wide ranges")
        raise DeclinedError(
            f"cannot decompose {what}: {error}. Use smaller domains or coefficients, or a solver "
            "that takes it as it is, such as cpsat"
        ) from None


class _Rewriter:
    """A `Decomposition`. What is stated on it gets the `source` of what is being decomposed."""

    def __init__(self, model: Stated, form: Form) -> None:
        self.model, self.form = model, form
        least = VALUES_FOR_A_VARIABLE * len(model.variables)
        self.domains = Domains(model.compact_domains, max(form.widest or WIDE, least))
        self.fresh: list[Constraint] = [*model.different, *model.others]
        self.source = ("", 0)
        self.origins: dict[tuple[str, int], Constraint] = {}
        self.rounds = 0
        self._refused_in: dict[tuple[str, int], set[int]] = defaultdict(set)
        self.split: dict[int, Bits] = {}
        self.constant, self.bits = cache(self._constant), cache(self._bits)
        self._booleans: dict[Choice, int] = {}
        self._truths: dict[object, int] = {}

    def rewritten(self) -> Stated:
        domains, form = self.domains, self.form
        splits = form.widest is not None and any(map(domains.is_wide, range(len(domains))))
        if not splits and all(map(form.takes, self.fresh)):
            return self.model
        if splits:
            self._split_wide(self._settled(self._is_more_than_a_sum_of_wide))
        kept = self._settled(lambda constraint: not form.takes(constraint))
        if holes := [hole for hole in holes_of(domains) if not form.takes(hole)]:
            raise TooLargeError(f"the solver takes wide ranges, but not {holes[0].kind}")
        return self._assembled(kept)

    def _settled(self, is_due: Callable[[Constraint], bool]) -> list[Constraint]:
        """Decompose until nothing is due. Returns the rest, fitted."""
        kept, changes = [], None
        while self.fresh:
            batch, self.fresh = narrowed(self.fresh, self.domains), []
            changes = self.domains.changes if changes is None else changes
            self.rounds += 1
            for constraint in fitted(batch, self.domains):
                if not is_due(constraint):
                    kept.append(constraint)
                    continue
                self.form.require({constraint.kind: constraint})
                self.source = constraint.source
                self.origins.setdefault(self.source, constraint)
                self._require_progress(constraint)
                constraint.decompose(self)
        return kept if changes == self.domains.changes else fitted(kept, self.domains)

    def _require_progress(self, due: Constraint) -> None:
        if due.kind in self.form.kinds and not self.form.takes(due):
            self._refused_in[self.source].add(self.rounds)
            if len(self._refused_in[self.source]) > MOST_REFUSALS:
                raise DeclinedError(
                    f"cannot decompose {self.origins[self.source]}: it `refuses` the small "
                    f"{due.kind} constraints that would take its place"
                )

    def _is_more_than_a_sum_of_wide(self, constraint: Constraint) -> bool:
        terms = len(constraint.coefficients) if isinstance(constraint, Sum) else 0
        return any(map(self.domains.is_wide, constraint.variables[terms:]))

    def _split_wide(self, constraints: list[Constraint]) -> None:
        """Only sums name the wide variables by now, and there the bits can stand for them."""
        domains = self.domains
        constraints += holes_of(domains)
        wide = list(filter(domains.is_wide, range(len(domains))))
        if wide and not self.form.is_universal:
            raise TooLargeError("the solver takes neither them nor a sum of their bits")
        for variable in wide:
            self.split[variable] = self.bits(variable)
            for relation, end in zip([">=", "<="], domains.span(variable), strict=True):
                self.linear([(variable, 1)], relation, end)
        self.fresh = [
            one.with_terms(*self._in_bits(one.terms)) if isinstance(one, Sum) else one
            for one in constraints + self.fresh
        ]
        for variable in wide:
            domains.keep(variable, domains.values(variable)[:1])

    def _in_bits(self, terms: Terms) -> tuple[dict[int, int], int]:
        written, fixed = [], 0
        for variable, factor in terms:
            low, bits = self.split.get(variable) or (0, [(variable, 1)])
            written += [(bit, factor * weight) for bit, weight in bits]
            fixed += factor * low
        self.domains.spend(len(written))
        return without_givens(written, {})[0], fixed

    def _assembled(self, constraints: list[Constraint]) -> Stated:
        model, names, helpers, splits = self.model, dict[int, int](), [], dict(self.model.splits)
        for variable, name in enumerate(model.variables.tolist()):
            low, bits = self.split.get(variable) or (0, [(variable, 1)])
            names |= {bit: name for bit, _ in bits}
            helpers += [bit for bit, _ in bits] if variable in model.helpers else []
            if variable in self.split and name != HIDDEN:
                splits[name] = low, bits[-1][1]
        for variable in range(len(model.variables), len(self.domains)):
            if variable not in self.domains.givens and variable not in self.split:
                names.setdefault(variable, HIDDEN)
        objective = model.objective
        objective = objective and objective.with_terms(*self._in_bits(objective.terms))
        # One round makes chains of tables, which leave the domains as they were.
        is_plain = model.is_plain and self.rounds <= 2 and not self.split
        return assembled(
            self.domains, constraints, names, helpers, objective, splits=splits, is_plain=is_plain
        )

    # What a constraint may use, as `Decomposition` describes it

    def takes(self, *kinds: str) -> bool:
        return any(kind in self.form.kinds for kind in kinds)

    def hidden(self, values: Sequence[int]) -> int:
        return self.domains.add(values)

    def _constant(self, value: int) -> int:
        self.domains.givens[made := self.hidden([value])] = value
        return made

    def boolean(self, choice: Choice) -> int:
        if choice not in self._booleans:
            self._booleans[choice] = self._boolean(*choice)
        return self._booleans[choice]

    def _boolean(self, variable: int, value: int) -> int:
        values = self.domains.values(variable)
        if value not in self.domains.members(variable) or len(values) == 1:
            return self.constant(int(values[0] == value))
        if self.domains.is_wide(variable):
            return self.truth([(variable, 1)], "==", value)
        if value == 1 and len(values) == 2 and values[0] == 0:
            return variable
        if self.takes("linear") and not self.takes("exactly_one", "table", "rule"):
            own = {x: self.hidden([0, 1]) for x in values}
            self._booleans |= {(variable, x): boolean for x, boolean in own.items()}
            self.linear([(boolean, 1) for boolean in own.values()], "==", 1)
            self.linear([*zip(own.values(), own, strict=True), (variable, -1)], "==", 0)
            return own[value]
        made = self.hidden([0, 1])
        if self.takes("exactly_one"):
            self.choices("exactly_one", [(variable, value), (made, 0)])
        elif self.takes("table", "rule"):
            self.table([variable, made], [(x, int(x == value)) for x in values])
        else:
            self.choices("at_most_one", [(variable, value), (made, 0)])
            self.choices("at_most_one", [(made, 1), *((variable, x) for x in values if x != value)])
        return made

    def negation(self, choice: Choice) -> Choice:
        variable, value = choice
        if len(values := self.domains.values(variable)) == 2 and value in values:
            return variable, sum(values) - value
        return self.boolean(choice), 0

    def truth(self, terms: Terms, relation: str, total: int) -> int:
        factors, fixed = without_givens(terms, self.domains.givens)
        made = self._sum(factors.items(), relation, total - fixed).spanned(self.domains)
        if (outcome := made.outcome()) is not None:
            return self.constant(int(outcome))
        if (key := (*factors.items(), relation, made.total)) not in self._truths:
            self._truths[key] = holds = self.hidden([0, 1])
            opposite, shift = _OPPOSITES[relation]
            self.add(made.only_when((holds, 1)))
            self.linear(factors.items(), opposite, made.total + shift, when=(holds, 0))
        return self._truths[key]

    def gated(self, boolean: int, variable: int) -> tuple[int, int]:
        values = self.domains.values(variable)
        if boolean in self.domains.givens:
            return variable, self.domains.givens[boolean]
        if len(values) == 1:
            return boolean, values[0]
        if self.domains.is_wide(variable):
            made = self.hidden(range(min(0, values[0]), max(0, values[-1]) + 1))
        else:
            made = self.hidden(sorted({0, *values}))
        self.linear([(made, 1), (variable, -1)], "==", 0, when=(boolean, 1))
        self.linear([(made, 1)], "==", 0, when=(boolean, 0))
        return made, 1

    def _bits(self, variable: int) -> Bits:
        values, is_wide = self.domains.values(variable), self.domains.is_wide(variable)
        low, high = values[0], values[-1]
        if len(values) <= 2:
            return low, [(self.boolean((variable, high)), high - low)] * (low < high)
        step = values[1] - low if is_wide else gcd(*(x - low for x in values))
        places = reversed(range(((high - low) // step).bit_length()))
        bits = [(self.hidden([0, 1]), step << place) for place in places]
        if is_wide:
            self.linear([*bits, (variable, -1)], "==", -low)
        for bit, weight in () if is_wide else bits:
            self.table([variable, bit], [(x, (x - low) // weight % 2) for x in values])
        return low, bits

    def add(self, constraint: Constraint) -> None:
        self.domains.spend(1 + len(constraint.variables))
        self.fresh.append(constraint)

    def all_different(self, variables: Sequence[int]) -> None:
        offsets = (0,) * len(variables)
        self.add(AllDifferent("all_different", self.source, tuple(variables), offsets))

    def linear(self, terms: Terms, relation: str, total: int, when: Choice | None = None) -> None:
        made = self._sum(terms, relation, total)
        self.add(made.only_when(when) if when else made)

    def _sum(self, terms: Terms, relation: str, total: int) -> Linear:
        listed = list(terms)
        variables, factors = tuple(v for v, _ in listed), tuple(f for _, f in listed)
        return Linear("linear", self.source, variables, factors, relation, total, ())

    def table(
        self, variables: Sequence[int], rows: Iterable[tuple[int, ...]], allowed: bool = True
    ) -> None:
        self.domains.spend(len(tuples := frozenset(rows)))
        self.add(Table("table", self.source, tuple(variables), tuples, allowed))

    def choices(self, kind: str, choices: Iterable[Choice]) -> None:
        made = AtLeastOne if kind == "at_least_one" else Choices
        self.add(made(kind, self.source, (), ()).with_choices(choices))
