import pytest


def slow_if(condition, cases):
    """Cases for `parametrize`, of which those that meet the condition are marked `slow`."""
    return [
        pytest.param(*(case if isinstance(case, tuple) else [case]), marks=pytest.mark.slow)
        if condition(case)
        else case
        for case in cases
    ]
