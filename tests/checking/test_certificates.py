"""The checker of counting arguments: it accepts what is sound, and nothing else."""

import random
from collections import Counter
from dataclasses import replace
from itertools import accumulate, combinations, pairwise, product

import numpy as np
import pytest

import models
import oracle
from models import Described
from queenslab import (
    Certificate,
    Colouring,
    DeclinedError,
    Quasigroup,
    Queens,
    Regions,
    Sudoku,
    Task,
)
from queenslab.core.certificate import certificate_fault
from queenslab.core.stated_groups import StatedGroups
from queenslab.lowering.relaxation import refuting_weights

# Rows 0 to 2 are left with columns 0 and 7.
CROWDED = Queens(8, blocked=list(product(range(3), range(1, 7))))
ROWS = [(1, [(row, 0), (row, 7)]) for row in range(3)]
COLUMNS = [(-1, [(row, column) for row in range(3)]) for column in (0, 7)]


def certificate(sets):
    choices = [choice for _, listed in sets for choice in listed]
    starts = [0, *accumulate(len(listed) for _, listed in sets)]
    return Certificate(
        [weight for weight, _ in sets], starts, [v for v, _ in choices], [x for _, x in choices]
    )


def sets_of(found):
    choices = list(zip(found.variables.tolist(), found.values.tolist(), strict=True))
    spans = zip(found.weights.tolist(), pairwise(found.starts), strict=True)
    return [(weight, choices[a:b]) for weight, (a, b) in spans]


def refutation(instance):
    model = Task(instance).model
    groups = model.groups
    weights = refuting_weights(groups.starts, groups.literals, groups.exact, 60, plain=False)
    if weights is None:
        return None
    return Certificate.from_groups(model, weights, groups.starts, groups.literals)


SOUND = certificate(ROWS + COLUMNS)


def test_three_rows_in_two_columns_are_a_proof():
    assert certificate_fault(CROWDED, SOUND) is None


@pytest.mark.parametrize(
    ("sets", "fault"),
    [
        ([(2, ROWS[0][1]), *ROWS[1:], *COLUMNS], "variable 0 = 0 add up to 1"),
        ([*ROWS, (-2, COLUMNS[0][1]), COLUMNS[1]], "weights add up to 0"),
        ([*ROWS, (1, COLUMNS[0][1]), COLUMNS[1]], "set 3 has the weight 1, but no rule demands"),
        ([(-weight, listed) for weight, listed in ROWS + COLUMNS], "weights add up to -1"),
        ([(1, [(0, 0)]), *ROWS[1:], *COLUMNS], "set 0 has the weight 1, but no rule demands"),
        ([*ROWS, (-1, COLUMNS[0][1][1:]), COLUMNS[1]], "variable 0 = 0 add up to 1"),
        ([*ROWS, (-1, [*COLUMNS[0][1], (5, 3)]), COLUMNS[1]], "set 3 has the weight -1, but no"),
        ([(1, [*ROWS[0][1], (5, 3)]), *ROWS[1:], *COLUMNS], "variable 5 = 3 add up to 1"),
        ([*ROWS, (-1, COLUMNS[0][1] * 2), COLUMNS[1]], "a choice twice"),
        ([*ROWS, (-1, COLUMNS[0][1] + COLUMNS[1][1])], "no rule forbids two"),
        ([*ROWS, *COLUMNS, (-1, [(8, 0)]), (1, [])], "variable 8 = 0, which is not a choice"),
        ([(1, [(-8, 0), (0, 7)])], "variable -8 = 0, which is not a choice"),
        ([*ROWS, COLUMNS[0]], "variable 0 = 7 add up to 1"),
        ([(1, [])], "no rule demands"),
        ([], "weights add up to 0"),
    ],
)
def test_a_corrupted_certificate_is_rejected(sets, fault):
    assert fault in certificate_fault(CROWDED, certificate(sets))


def test_weights_that_would_wrap_round_in_64_bits_are_rejected():
    sets = [(2**62, ROWS[0][1])] * 4 + [(-(2**62), COLUMNS[0][1])] * 3
    arrays = Certificate(*map(np.array, vars(certificate(sets)).values()))
    assert f"variable 0 = 0 add up to {2**62}" in certificate_fault(CROWDED, arrays)


@pytest.mark.parametrize(
    "other",
    [Queens(8), Queens(8, blocked=CROWDED.blocked[1:]), Queens(4), Colouring(3, [(0, 1)], 8)],
)
def test_a_certificate_for_another_instance_is_rejected(other):
    assert certificate_fault(other, SOUND)


@pytest.mark.parametrize("field", ["weights", "starts", "variables", "values"])
def test_a_field_of_the_wrong_shape_or_type_is_rejected(field):
    sound = getattr(SOUND, field)
    array = np.array(sound)
    shapes = [sound[1:], [*sound, 0], [], [sound], array[:, None], array[0], np.array(1)]
    types = [None, "11111", 1, set(sound), iter(sound), array / 1, array > 0, array.astype(str)]
    items = [[x, *sound[1:]] for x in (None, True, 1.0, float("nan"), "1", [1], 2**64, array)]
    for garbage in shapes + types + items:
        assert certificate_fault(CROWDED, replace(SOUND, **{field: garbage})), garbage
    for same in tuple(sound), array.astype(np.int8), list(array):
        assert certificate_fault(CROWDED, replace(SOUND, **{field: same})) is None


@pytest.mark.parametrize(
    "starts", [[0, 4, 2, 6, 9, 12], [-12, 2, 4, 6, 9, 12], [0, 2, 4, 6, 9, 13]]
)
def test_starts_must_rise_from_0_to_the_end(starts):
    assert certificate_fault(CROWDED, replace(SOUND, starts=starts)).startswith("starts")


@pytest.mark.parametrize(
    "garbage", [None, "proof", vars(SOUND), Certificate, Certificate.__new__(Certificate)]
)
def test_what_is_no_certificate_is_rejected(garbage):
    assert "expected a" in certificate_fault(CROWDED, garbage)


def test_a_board_too_large_to_check_is_declined():
    with pytest.raises(DeclinedError, match="up to 250,000 choices"):
        certificate_fault(Queens(100_000), SOUND)


def test_the_checker_does_not_rest_on_the_model(monkeypatch):
    mistaken = CROWDED.model()
    monkeypatch.setattr(Queens, "model", lambda _: mistaken)
    assert certificate_fault(Queens(8), refutation(Queens(8)))


# The first three cells of row 0 are left with 1 and 2.
CLUES = [[0, 0, 0, 0, 0, 0, 7, 8, 9], [3, 4, 5, *[0] * 6], [6, *[0] * 8], *[[0] * 9] * 6]
REFUTED = {
    "blocked squares": CROWDED,
    "a queen": Queens(9, [(8, 4)], [(r, c) for r in range(3) for c in (1, 2, 3, 5, 6, 7)]),
    "excluded diagonals": Queens(8, excluded_sums=range(4, 12)),
    "queens that clash": Queens(8, [(0, 0), (3, 3)]),
    "a queen on a block": Queens(8, [(0, 0)], [(0, 0)]),
    "sudoku": Sudoku(CLUES),
    "clues that clash": Sudoku([[1, 1, 0, 0], *[[0] * 4] * 3]),
    "quasigroup": Quasigroup([[1, 0, 0], [0, 1, 0], [0, 0, 2]]),
    "regions": Regions([[0, 0, 1, 1], [2, 2, 2, 2], [2, 2, 3, 3], [2, 2, 3, 3]]),
    "too few regions": Regions([[0] * 4] * 4),
    "colouring": Colouring(5, list(combinations(range(4), 2)), 3),
}


@pytest.mark.parametrize("instance", REFUTED.values(), ids=REFUTED)
def test_a_refutation_of_the_model_is_accepted(instance):
    assert certificate_fault(instance, refutation(instance)) is None


def test_a_group_that_only_the_lowering_knows_gives_no_certificate():
    even_sum = Described([[0, 2]] * 3, [("linear", [0, 1, 2], [1, 1, 1], "==", 3)])
    model = Task(even_sum).model
    groups = model.groups
    weights = refuting_weights(groups.starts, groups.literals, groups.exact, 60)
    assert weights.sum() > 0
    assert Certificate.from_groups(model, weights, groups.starts, groups.literals) is None


def random_board(chance):
    n = chance.randint(4, 6)
    squares = list(product(range(n), repeat=2))
    return Queens(
        n,
        chance.sample(squares, chance.choice([0, 0, 1])),
        chance.sample(squares, chance.randrange(2 * n)),
        chance.sample(range(2 * n - 1), chance.randrange(3)),
        chance.sample(range(1 - n, n), chance.randrange(2)),
    )


def random_instances(chance, count):
    """Each with its solutions, by brute force."""
    for _ in range(count):
        yield (board := random_board(chance)), oracle.solutions(board)
        for _ in range(4):
            yield (own := models.random_model(chance)), models.solutions(own)


def groups_of(instance):
    """Each group of the lowered model that `from_groups` takes, with each sign that it may have."""
    model = Task(instance).model
    groups = model.groups
    for number, exact in enumerate(groups.exact):
        for sign in [-1, 1][: 1 + exact]:
            weights = sign * (np.arange(len(groups.exact)) == number)
            if found := Certificate.from_groups(model, weights, groups.starts, groups.literals):
                yield from sets_of(found)


def test_the_checker_knows_every_group_of_a_model():
    for instance, _ in random_instances(random.Random(1), 25):
        rules = StatedGroups(instance)
        for sign, choices in groups_of(instance):
            assert (rules.at_least_one if sign > 0 else rules.at_most_one)(choices), instance


def test_what_the_checker_says_of_a_set_is_true_of_every_solution():
    chance, said = random.Random(2), Counter()
    for instance, solutions in random_instances(chance, 30):
        rules = StatedGroups(instance)
        every = [(v, x) for v, domain in enumerate(instance.stated.domains) for x in domain]
        for _, choices in groups_of(instance) if solutions else ():
            changed = set(choices) ^ set(chance.sample(every, min(len(every), chance.randrange(3))))
            made = {sum(solution[v] == x for v, x in changed) for solution in solutions}
            said["least"] += (least := rules.at_least_one(changed))
            said["most"] += (most := rules.at_most_one(changed))
            assert not least or min(made) >= 1, (instance, changed)
            assert not most or max(made) <= 1, (instance, changed)
    assert min(said.values()) > 150


def loosened(instance, chance):
    if isinstance(instance, Queens):
        return instance.with_givens(x for x in instance.givens() if chance.random() < 0.6)
    return replace(instance, calls=[call for call in instance.calls if chance.random() < 0.6])


def mutated(sets, instance, chance):
    """Changed at random, and then mostly made to add up again, so that the rules must decide."""
    domains = instance.stated.domains
    every = [(v, x) for v, domain in enumerate(domains) for x in domain]
    sets = [(weight, set(choices)) for weight, choices in sets]
    for _ in range(chance.randrange(3)):
        weight, choices = sets.pop(chance.randrange(len(sets)))
        toggled = choices ^ set(chance.sample(every, min(len(every), chance.randrange(2))))
        sets.append((chance.choice([weight, weight, -weight, weight + 1]), toggled))
    over = {x for x in every if sum(weight for weight, choices in sets if x in choices) > 0}
    if (way := chance.randrange(3)) == 1:
        sets = [(weight, choices - over if weight > 0 else choices) for weight, choices in sets]
    elif way == 2:
        sets = [(weight, choices | over if weight < 0 else choices) for weight, choices in sets]
    return certificate(sets)


def test_no_mutant_of_a_certificate_is_accepted_for_a_solvable_instance():
    chance, faults = random.Random(3), []
    for instance, solutions in random_instances(chance, 35):
        if solutions or not (found := refutation(instance)):
            continue
        assert certificate_fault(instance, found) is None, instance
        looser = loosened(instance, chance)
        if (oracle if isinstance(looser, Queens) else models).solutions(looser):
            mutants = (mutated(sets_of(found), looser, chance) for _ in range(20))
            faults += [certificate_fault(looser, mutant) for mutant in mutants]
    assert None not in faults
    for reason in "no rule demands", "no rule forbids", "above 0":
        assert sum(reason in fault for fault in faults) > 5, reason
