import json
import random
import subprocess
import sys
import threading
import time
import tracemalloc
from collections import Counter

import numpy as np
import pytest

import huim
from huim.search.lists import SETTINGS, engine, stages, walk
from tests import reference
from tests.papers import published
from tests.shared_data import FOLDER, PRESENT, needs_data


def random_case(seed, settings):
    """Return baskets with zeros, losses, and items from very rare to ever-present, and a query."""
    chance = random.Random(seed)
    shares = [chance.choice([0.01, 0.2, 0.5, 0.9, 1]) for _ in range(chance.randint(1, 7))]
    worst, size = chance.choice([1, 0, -5, -20]), chance.choice([1, 3, 10, 10, 30, 30, 400])
    baskets = [
        {item: chance.randint(worst, 20) for item, share in enumerate(shares) if chance.random() < share}
        for _ in range(size)
    ]
    top = chance.choice([0, 20, 100, 10 * size, 30 * size])
    query = {"min_utility": top}
    if "item_min_utility" in settings.options and any(baskets):
        query["item_min_utility"] = {item: chance.randint(top // 3, top) for item in set().union(*baskets)}
    if "min_support" in settings.options:
        query["min_support"] = chance.randint(1, 4)
    return baskets, query


@pytest.mark.parametrize("algorithm", SETTINGS)
def test_answers_and_tallies_on_random_baskets(algorithm, monkeypatch):
    monkeypatch.setattr(engine, "FIRST_CAPACITY", 1)
    monkeypatch.setattr(stages, "PIECE", 1)
    monkeypatch.setattr("huim.search.run.BATCH", 8)
    settings = SETTINGS[algorithm]
    for seed in range(120):
        baskets, query = random_case(seed, settings)
        result = huim.mine(baskets, algorithm=algorithm, threads=1 + seed % 3, **query)
        assert reference.rows(result) == reference.mine(baskets, **query), seed
        thresholds = query.get("item_min_utility") or dict.fromkeys(range(7), query["min_utility"])
        expected = published.tallies(baskets, thresholds, query.get("min_support", 1), settings)
        assert +Counter(result.stats.pruned, candidates=result.stats.candidates) == expected, seed


@pytest.mark.parametrize("algorithm", SETTINGS)
def test_exclude_and_count(algorithm):
    baskets = [{1: 5, 2: 9, 3: -1}, {2: 4}, {1: 2, 3: 6}]
    query = {"min_utility": 4, "exclude": [2]}
    assert reference.rows(huim.mine(baskets, algorithm=algorithm, **query)) == reference.mine(
        baskets, **query
    )
    assert huim.count(baskets, algorithm=algorithm, **query) == 3
    assert huim.count(baskets, algorithm=algorithm, exclude=[1, 2, 3]) == 0


def test_amounts_near_the_limit():
    baskets = [{1: 2**60, 2: 2**60 - 1, 3: -(2**60)}, {1: 2**59, 3: 7}]
    for algorithm in SETTINGS:
        result = huim.mine(baskets, min_utility=2**60 - 1, algorithm=algorithm)
        assert reference.rows(result) == reference.mine(baskets, min_utility=2**60 - 1)


@pytest.mark.parametrize(
    ("algorithm", "rules", "phases"),
    [
        ("hui-miner", set(), {"lists"}),
        ("fhm", {"eucs", "look_ahead"}, {"lists", "pairs"}),
        ("eahui", {"eucs", "rtwu", "look_ahead"}, {"lists", "pairs"}),
        ("sfmhui", {"eucs", "escs", "look_ahead", "support"}, {"lists", "pairs"}),
    ],
)
def test_stats_name_what_the_algorithm_does(algorithm, rules, phases):
    stats = huim.mine([{1: 1, 2: 2}], min_utility=1, algorithm=algorithm).stats
    assert stats.pruned.keys() == {"remaining_utility", *rules}
    assert stats.phases.keys() == {"search", "sort", *phases}
    assert stats.threads == 1


def test_a_missing_option_names_an_algorithm_that_has_it():
    with pytest.raises(huim.QueryError, match=r'eahui has no `min_support`.*"sfmhui"'):
        huim.mine([{1: 1}], min_utility=1, min_support=1, algorithm="eahui")


def test_beta_and_glmu_make_the_thresholds():
    data = huim.generate(baskets=300, items=30, basket_length=4)
    thresholds = huim.item_thresholds(data, beta=200, glmu=900)
    expected = reference.rows(huim.mine(data, item_min_utility=thresholds))
    assert len(expected) > 10
    assert reference.rows(huim.mine(data, beta=200, glmu=900, algorithm="fmhui")) == expected


def test_many_items_and_long_baskets_need_little_memory():
    data = huim.generate(baskets=1500, items=150_000, basket_length=300)
    assert len(data.items) > 100_000
    totals = np.add.reduceat(data.baskets.utilities, data.baskets.starts[:-1])
    query = {"min_utility": int(totals.max()), "max_results": 10_000}
    expected = reference.rows(huim.mine(data, **query))
    tracemalloc.start()
    result = huim.mine(data, algorithm="peahui", threads=2, **query)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reference.rows(result) == expected
    assert result.stats.candidates > 0
    assert peak < 2**30  # A word for every pair of the items would be 40 GB.


def test_a_pair_table_that_cannot_fit_is_a_limit(monkeypatch):
    monkeypatch.setattr("huim.support.machine.SMALL_MEMORY", 0)
    monkeypatch.setattr("huim.support.machine.free_memory", lambda: 0)
    with pytest.raises(huim.LimitError, match="out of memory"):
        huim.count([dict.fromkeys(range(3000), 1)], min_utility=3000, algorithm="peahui")


def test_an_endless_search_that_finds_nothing_can_be_stopped(monkeypatch):
    huim.count([{1: 1, 2: 1}], algorithm="peahui")
    steps, step = [], walk.walk
    monkeypatch.setattr(walk, "walk", lambda *arguments: steps.append(step(*arguments)) or steps[-1])
    baskets = [dict.fromkeys(range(90), 1), dict.fromkeys(range(90), -1)]
    with pytest.raises(huim.LimitError, match="time_limit"):
        huim.mine(baskets, min_utility=1, algorithm="peahui", time_limit=0.3)
    deadline = time.monotonic() + 30
    while any(thread.name == "huim" for thread in threading.enumerate()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert walk.READY in steps


def test_the_settings_load_no_numpy():
    code = "import sys; from huim.search.lists import SETTINGS; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@needs_data
@pytest.mark.parametrize(
    ("name", "threshold", "fhm", "eahui"),
    [
        ("foodmart", 1000, 259_876, 258_921),
        ("mushroom", 100_000, 1_588_018, 1_587_927),
        ("t10i4d100k", 25_000, 266_699, 232_763),
    ],
)
def test_the_published_candidate_counts(name, threshold, fhm, eahui):
    data = huim.read(FOLDER / "benchmark" / f"{name}.txt.gz")
    for algorithm, candidates in {"fhm": fhm, "eahui": eahui, "peahui": eahui}.items():
        assert huim.mine(data, min_utility=threshold, algorithm=algorithm).stats.candidates == candidates


def named_cases():
    """Pair each algorithm with the cases on the papers' data whose options it has."""
    groups = json.loads((FOLDER / "cases.json").read_text()) if PRESENT else {"speed": [], "queries": []}
    for case in groups["speed"] + groups["queries"]:
        name, query = case["file"].split("/")[1].split(".")[0], case["query"]
        is_ours = name.startswith(("foodmart", "mushroom", "t10i4d100k")) or "item_min_utility" in query
        for algorithm, settings in SETTINGS.items():
            if is_ours and query.keys() <= settings.options and case["itemsets"] < 2_000_000:
                yield pytest.param(algorithm, case, id=" ".join([algorithm, name, *map(str, query.values())]))


@needs_data
@pytest.mark.parametrize(("algorithm", "case"), list(named_cases()))
def test_the_cases(algorithm, case):
    query = {
        name: FOLDER / value if isinstance(value, str) else value for name, value in case["query"].items()
    }
    found = huim.mine(FOLDER / case["file"], algorithm=algorithm, threads=2, **query).found
    assert (found.size, found.utilities.sum()) == (case["itemsets"], case["utility_sum"])
    if "length_sum" in case:
        assert (len(found.items), found.counts.sum()) == (case["length_sum"], case["count_sum"])
