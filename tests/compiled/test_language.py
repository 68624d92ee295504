"""Compiled code against the same code run by Python."""

import math
import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from huim.compiled import compiled, inlined, kernel

STEPS = (3, 5, 7)


class Range(NamedTuple):
    low: int
    high: int
    is_open: bool = False


@inlined
def scaled(value, by=2, plus=0.5):
    return value * by + plus


@compiled
def range_of(values):
    low = high = values[0]
    for value in values[1:]:
        low, high = min(low, value), max(high, value, -100)
    return Range(low, high, is_open=low < 0)


@inlined
def twice(function, value):
    return function(function(value))


def loops(values, limit):
    total = 0
    for i, value in enumerate(values):
        if value > limit:
            found = i
            break
        for left, right in zip(values, values[i:]):  # noqa: B905
            total += left * right
    else:
        found = -1
    for i in range(len(values) - 1, -1, -2):
        while total % 7 and i not in STEPS:
            total -= 1
    return total, found


def calls(values, limit):
    span = range_of(values)
    defaults = scaled(span.low) + scaled(span.high, plus=limit) + twice(scaled, limit)
    return defaults, span.is_open, span.high, STEPS[limit % 3]


def numbers(values, limit):
    quotient, rest = divmod(values[0], 4)
    real = math.log(abs(values[1]) + 1) + np.sqrt(limit) + math.lgamma(limit + 1) + float(limit) ** 1.5
    return quotient + rest + int(real) + limit**2 + int(limit > 2), round(real * 1000), bool(limit & 1)


@pytest.mark.parametrize("function", [loops, calls, numbers])
def test_a_kernel_gives_what_python_gives(function):
    random, compiled_function = np.random.default_rng(0), kernel(function)
    for limit in range(12):
        values = random.integers(-10, 10, 9)
        assert compiled_function(values, limit) == function(values, limit)


@inlined
def first_or(values, otherwise):
    if values is None:
        return otherwise
    return values[0]


def optional(span, more):
    total, high = first_or(more, 5), span.high
    if span.low is not None and span.low[0] > 0:
        total += span.low[0]
    while high is not None and total < high[0]:
        total *= 2
    return total + (100 if more is None or more[0] else 0)


def test_code_behind_a_test_for_none_is_left_out():
    compiled_function = kernel(optional)
    for arguments in ((Range(None, np.array([50])), None), (Range(np.array([3]), None), np.array([0]))):
        assert compiled_function(*arguments) == optional(*arguments)


def test_an_error_names_the_line_in_the_callee():
    @inlined
    def callee(values):
        return values.sum()

    with pytest.raises(Exception, match=r"return values\.sum\(\)"):
        kernel(lambda values: callee(values))(np.ones(1))


def test_bounds_checks_reach_callees_and_do_not_load_unchecked_code(folder):
    script = """if True:
        import numpy as np
        from huim.compiled import compiled, kernel
        @compiled
        def read(values, i): return values[i]
        @kernel
        def call(values, i): return read(values[:2], i)
        try:
            print(call(np.arange(5), 3))
        except IndexError:
            print("refused")
    """
    outputs = [
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NUMBA_BOUNDSCHECK": on})
        for on in "01"
    ]
    assert [output.strip() for output in outputs] == [b"3", b"refused"]
