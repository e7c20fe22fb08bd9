"""A SAT encoding of "at most one": -s sat:encoding=examples/sequential.py"""


def at_most_one(literals, new_variable):
    seen = literals[0]  # True if any literal so far is.
    for literal in literals[1:]:
        before, seen = seen, new_variable()
        yield [-before, -literal]
        yield [-before, seen]
        yield [-literal, seen]
