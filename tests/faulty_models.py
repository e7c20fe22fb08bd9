"""Models of queens with one mistake each, and two that are sound in unusual ways."""

import queenslab

model_of_queens = queenslab.model(queenslab.Queens)


def stated(board, model, bans=True):
    lines = range(board.n)
    rows = [model.variable(r for r in lines if not (bans and board.ban(r, c))) for c in lines]
    for r, c in board.queens:
        model.exactly_one([(rows[c], r)])
    for slope in 0, 1, -1:
        model.all_different(rows, [slope * c for c in lines])
    return lambda values: sorted(lines, key=values.__getitem__)


@model_of_queens
def forgetful(board, model):
    return stated(board, model, bans=False)


def upper_half(board, model):
    decoding = stated(board, model)
    model.linear([0], [1], "<=", (board.n - 1) // 2)
    return decoding


@model_of_queens
def lossy(board, model):
    return upper_half(board, model)


@queenslab.model(queenslab.Queens, keeps_count=False)
def halved(board, model):
    is_symmetric = not board.givens()
    return upper_half(board, model) if is_symmetric else stated(board, model)


@model_of_queens
def spare(board, model):
    decoding = stated(board, model)
    model.variable([0, 1])
    return decoding


@model_of_queens
def helped(board, model):
    decoding = stated(board, model)
    model.variable([0, 1], helper=True)
    return decoding


@model_of_queens
def none_when_large(board, model):
    """Its mistake lies past the reach of the exhaustive search."""
    decoding = stated(board, model)
    if board.n >= 14:
        pigeons = [model.variable(range(board.n)) for _ in range(2)]
        model.variable(range(100_000))
        model.linear(pigeons, [1, -1], "==", 0)
        model.all_different(pigeons)
    return decoding


@model_of_queens
def undecoded(board, model):
    stated(board, model)
