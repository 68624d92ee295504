"""The published answers for the benchmark files."""

import functools

import pytest

import huim
from tests.shared_data import cases

read = functools.cache(huim.read)


@pytest.mark.parametrize("case", cases("speed") + cases("queries"))
def test_case(case):
    data = read(case["file"])
    frame = huim.mine(data, **case["query"]).to_polars()
    assert huim.count(data, threads=1, **case["query"]) == len(frame) == case["itemsets"]
    assert frame["utility"].is_sorted(descending=True)
    for column in ("utility", "length", "count"):
        if f"{column}_sum" in case:
            assert frame[column].cast(int).sum() == case[f"{column}_sum"]
