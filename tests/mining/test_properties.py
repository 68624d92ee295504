"""Every combination of options against brute force. `HUIM_SEEDS` runs more of them."""

import os
import random
from dataclasses import replace

import numpy as np
import pytest

import huim
from huim.query import check, resolve
from huim.results.itemsets import to_frame
from huim.search import best, descent, order, run
from huim.search.goal import Part
from huim.search.projection import engine, root
from tests import reference
from tests.mining.random_cases import random_baskets, random_query

SEEDS = int(os.environ.get("HUIM_SEEDS", 600))
GROUPS = 6


def random_case(seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng, longest=11 if seed % 10 == 0 else 8)
    return rng, baskets, random_query(rng, baskets, reference.occurring(baskets))


@pytest.fixture(params=["as shipped", "in small steps"])
def _sizes(request, monkeypatch):
    """Small inputs only pause, split, grow and overflow if the sizes are small too."""
    if request.param == "in small steps":
        monkeypatch.setattr(engine, "EFFORT", 200)
        monkeypatch.setattr(engine, "FIRST_ARENA", 8)
        monkeypatch.setattr(root, "SEGMENT_ENTRIES", 5)
        monkeypatch.setattr(engine, "WIDEST", 10)
        monkeypatch.setattr(run, "BATCH", 7)
        monkeypatch.setattr(order, "BUCKET", 16)
        monkeypatch.setattr(best, "SLACK", 0)
        monkeypatch.setattr(descent, "FLOOD", 0)
        monkeypatch.setattr(descent, "FLOOD_PER_K", 1.5)


@pytest.mark.usefixtures("_sizes")
@pytest.mark.parametrize("group", range(GROUPS))
def test_random_queries(group):
    for seed in range(group, SEEDS, GROUPS):
        rng, baskets, query = random_case(seed)
        expected, data = reference.mine(baskets, **query), huim.read(baskets)
        threads = rng.choice([1, 2, 3])
        assert reference.rows(huim.mine(data, threads=threads, **query)) == expected, (seed, query)
        assert huim.count(data, threads=3 - threads or 3, **query) == len(expected), (seed, query)
        if seed % 5 == 0:
            streamed = [row for frame in huim.stream(data, **query) for row in reference.rows(frame)]
            assert sorted(streamed) == sorted(expected), (seed, query)


def test_parts_make_up_the_whole():
    for seed in range(SEEDS // 3):
        rng, baskets, query = random_case(seed)
        query.pop("top_k", None)
        query["kind"] = rng.choice(["all", "closed"])
        if seed % 4 == 0 and query.get("include"):
            query.update(min_length=1, max_length=len(query["include"]))
        data = huim.read(baskets)
        goal, n_items = resolve(check(query)[0], data, assume=False).goal, len(data.labels)
        rank, owner = np.array(rng.sample(range(n_items), n_items), np.int64), np.arange(n_items) % 3
        parts = [replace(goal, part=Part(rank, owner == part)) for part in range(3)]
        batches = [batch for part in parts for batch in run.Run(data.baskets, part) if batch is not None]
        found = reference.rows(to_frame(order.in_order(batches, n_items), data))
        alone = tuple(sorted(query.get("include", ())))
        assert found == [row for row in reference.mine(baskets, **query) if row[0] != alone], (seed, query)
