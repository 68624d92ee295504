import huim
from tests.analysis.support import GROCERIES, answer


def test_passengers_get_one_pointer_to_bundles():
    [note] = huim.mine(GROCERIES).advice()
    assert "of the 100 best itemsets rest on chance" in note
    assert "`huim.bundles`" in note


def test_real_bundles_get_none():
    assert huim.mine(GROCERIES, min_bond=0.2, min_utility=300, min_length=2, kind="maximal").advice() == []


def test_one_order_is_named_as_a_cause():
    baskets = [{"a": 1}, {"b": 1}] * 10 + [{"a": 500, "b": 500}]
    assert "The best itemset rests on chance or one order." in answer(baskets, ["ab"]).advice()[0]


def test_single_items_tiny_data_and_empty_answers_get_none():
    assert huim.mine(GROCERIES, max_length=1).advice() == []
    assert answer([{"a": 1, "b": 2}] * 3).advice() == []
    assert huim.mine(GROCERIES)[:0].advice() == []
