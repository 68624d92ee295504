"""Limits, progress, and leaving a search early."""

import logging
import random
import threading
import time

import pytest

import huim
from huim.query import watch
from tests.reference import rows

ENDLESS = [dict.fromkeys(range(60), 1)]
SMALL = [dict.fromkeys(range(10), 1)]


def hard_top_k():
    """Long baskets that overlap at random, where no bound helps."""
    rng = random.Random(0)
    return [dict.fromkeys(rng.sample(range(400), 300), 1) for _ in range(400)]


def test_max_results_is_inclusive():
    assert huim.mine(SMALL, min_utility=1, max_results=1023).complete
    assert huim.count(SMALL, max_results=1023) == 1023


@pytest.mark.parametrize(
    "query", [{"min_utility": 1}, {"top_k": 1023}, {"min_utility": 1, "algorithm": "fhm"}]
)
def test_max_results(query):
    with pytest.raises(huim.LimitError, match=r"more than 1,022 itemsets.*`max_length=3`") as error:
        huim.mine(SMALL, max_results=1022, **query)
    assert (len(error.value.partial), error.value.partial.complete) == (1022, False)
    with pytest.raises(huim.LimitError):
        huim.count(SMALL, max_results=1022, **query)


def test_a_stream_stops_at_max_results():
    sizes = []
    with pytest.raises(huim.LimitError):
        sizes.extend(len(frame) for frame in huim.stream(ENDLESS, max_results=300_000))
    assert sum(sizes) == 300_000


def test_time_limit():
    with pytest.raises(huim.LimitError, match=r"`time_limit=0\.2`"):
        huim.count(ENDLESS, time_limit=0.2)


def test_top_k_leaves_the_best_so_far():
    baskets = hard_top_k()
    with pytest.raises(huim.LimitError) as error:
        huim.mine(baskets, top_k=5, time_limit=1)
    assert not error.value.partial.complete
    found = rows(error.value.partial)
    assert len(found) == 5
    for items, utility, count in found:
        assert count == sum(set(items) <= basket.keys() for basket in baskets)
        assert utility == count * len(items)


def test_mine_stops_before_memory_runs_out(monkeypatch):
    monkeypatch.setattr(watch, "has_memory", lambda nbytes: False)
    with pytest.raises(huim.LimitError, match="exhaust memory") as error:
        huim.mine(ENDLESS, min_utility=1)
    assert 0 < len(error.value.partial) < 5_000_000


def test_a_long_top_k_shows_its_threshold(monkeypatch, caplog, capsys):
    monkeypatch.setattr(watch, "HINT_EVERY", 0.1)
    with caplog.at_level(logging.INFO, "huim.progress"), pytest.raises(huim.LimitError):
        huim.mine(hard_top_k(), top_k=5, time_limit=0.6)
    assert "the threshold has risen to" in caplog.text
    assert "`max_length=3`" in caplog.text
    assert capsys.readouterr() == ("", "")


def test_the_bar_is_drawn_in_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(watch, "BAR_AFTER", 0)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    with pytest.raises(huim.LimitError):
        huim.count(ENDLESS, time_limit=0.5, progress=True)
    out, err = capsys.readouterr()
    assert (out, "found" in err) == ("", True)


def test_leaving_a_stream_ends_its_threads():
    for frame in huim.stream(ENDLESS, threads=3):
        assert len(frame)
        break
    deadline = time.monotonic() + 60
    while any(thread.name == "huim" for thread in threading.enumerate()):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_huge_top_k_meets_max_results():
    with pytest.raises(huim.LimitError, match="more than 1,000 itemsets") as error:
        huim.mine(ENDLESS, top_k=10**15, max_results=1000)
    assert len(error.value.partial) == 1000
