"""Threads, forks, signals and memory caps."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

import huim
from tests.reference import rows
from tests.shared_data import FOLDER, needs_data

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals or ulimit")


def start(code, **env):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={**os.environ, **env})


def output_of(code, **env):
    with start(code, **env) as process:
        try:
            return process.communicate(timeout=300)[0].strip()
        finally:
            process.kill()


def test_threads_mine_at_once():
    data = huim.generate(baskets=3000, items=200, basket_length=6, seed=1)
    queries = [{"top_k": 300}, {"min_utility": "0.3%"}, {"min_utility": "0.3%", "kind": "closed"}] * 4
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda query: rows(huim.mine(data, **query)), queries))
    assert together == [rows(huim.mine(data, threads=1, **query)) for query in queries]


@posix_only
def test_a_forked_worker_mines(tmp_path):
    (tmp_path / "sales.csv").write_text("order,item,profit\n1,a,1\n1,b,2\n2,a,3\n")
    code = f"""
        import multiprocessing, os, huim
        os.chdir({str(tmp_path)!r})
        baskets = [dict(a=1, b=2), dict(a=3)]
        def job(source):
            try:
                result = huim.mine(source, min_utility=3, threads=2)
            except huim.InputError:
                return "refused"
            if source == "sales.csv":
                result.write("best.txt")
                assert "2 itemsets" in repr(result) and result.measures()["bond"].to_list() == [1, 0.5]
            return result.to_polars()["utility"].to_list()
        job("sales.csv")
        os.remove("best.txt")
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(job, [huim.read(baskets), baskets, "sales.csv", "missing.csv"]))
    """
    assert output_of(code) == "[[4, 3], [4, 3], [4, 3], 'refused']"
    assert (tmp_path / "best.txt").read_text() == "a #UTIL: 4\na b #UTIL: 3\n"


@posix_only
@pytest.mark.parametrize(
    ("call", "expected"),
    [("count(baskets)", "KeyboardInterrupt"), ("mine(baskets, top_k=3)", "Interrupted 3 False")],
)
def test_ctrl_c(call, expected):
    code = f"""
        import logging, random, sys, huim, huim.query.watch
        rng = random.Random(0)
        baskets = [dict.fromkeys(rng.sample(range(400), 300), 1) for _ in range(400)]
        huim.query.watch.HINT_EVERY = 1
        logging.basicConfig(stream=sys.stdout)
        try:
            huim.{call[:-1]}, progress=True)
        except huim.Interrupted as stop:
            print("Interrupted", len(stop.partial), stop.partial.complete)
        except KeyboardInterrupt:
            print("KeyboardInterrupt")
    """
    with start(code) as process:
        assert "Still searching" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[0].splitlines()[-1] == expected
        assert process.returncode == 0


@posix_only
@needs_data
def test_billions_of_answers_end_at_the_limit():
    command = [
        sys.executable,
        "-m",
        "huim",
        "mine",
        FOLDER / "benchmark/ecommerce.txt.gz",
        "--min-utility=100000",
    ]
    capped = ["sh", "-c", 'ulimit -v 4000000; exec "$@"', "sh", *command]
    done = subprocess.run(capped, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (3, "")
    assert "--top-k" in done.stderr
