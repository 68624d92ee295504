import csv
import io
import json
import os
import random
import re
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress

import openpyxl
import polars as pl
import pytest
from click.testing import CliRunner

import huim
from huim.cli import huim as group
from huim.options import Options
from huim.options.spelling import with_flags
from tests import reference

HUIM = [sys.executable, "-m", "huim"]
BASKETS = [{1: 2, 2: 3, 3: 4}, {1: 4, 2: 3}, {2: 1, 3: 5}]
EXPECTED = [
    ([str(item) for item in items], utility) for items, utility, _ in reference.mine(BASKETS, min_utility=7)
]

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


def spmf_file(path, baskets, names=()):
    lines = [f"@ITEM={item}={name}" for item, name in enumerate(names, start=1)]
    lines += [f"{' '.join(map(str, basket))}:0:{' '.join(map(str, basket.values()))}" for basket in baskets]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def tiny(tmp_path):
    return spmf_file(tmp_path / "tiny.txt", BASKETS)


@pytest.fixture
def endless(tmp_path):
    """Dense baskets whose top-k no search finishes, and that have more itemsets than can be written."""
    rng = random.Random(0)
    baskets = [{item: rng.randint(1, 9) for item in range(400) if rng.random() < 0.93} for _ in range(200)]
    return spmf_file(tmp_path / "endless.txt", baskets)


def run(*words):
    return CliRunner().invoke(group, list(map(str, words)), catch_exceptions=False)


def in_terminal(*words, columns=80):
    """Return what the command shows when both its outputs are a terminal."""
    ours, theirs = os.openpty()
    env = os.environ | {"COLUMNS": str(columns), "TERM": "xterm", "PYTHONUTF8": "1"}
    with subprocess.Popen([*HUIM, *map(str, words)], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 2**16):
                shown += chunk
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def test_every_keyword_is_a_flag():
    text = run("mine", "--help").stdout
    assert all(f"--{name.replace('_', '-')} " in text for name in Options.__annotations__)
    assert "Which itemsets to find:" in text


@pytest.mark.parametrize("words", [["--help"], ["mine", "--help"]])
def test_help_imports_nothing_heavy(words):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "huim", *words], capture_output=True, text=True
    )
    assert ran.stdout.startswith("Usage: huim")
    assert "click" in ran.stderr
    assert not re.search(r"\b(numpy|numba|polars)\b", ran.stderr)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("a higher `min_utility`", "a higher --min-utility"),
        ('`exclude=["a b", 3], kind="closed"`', "--exclude 'a b' --exclude 3 --kind closed"),
        ("`progress=False` or `top_k=K`", "--no-progress or --top-k K"),
        ('`exclude="$(ls)"`', "--exclude '$(ls)'"),
        ("`huim count` and `stream`", "`huim count` and --stream"),
        ("`unknown`, `unknown=1`, `1 +` and `a) + f(b`", "`unknown`, `unknown=1`, `1 +` and `a) + f(b`"),
    ],
)
def test_keywords_become_flags(message, expected):
    assert with_flags(message) == expected


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_text_formats(tiny, stream):
    def lines(format):
        return run("mine", tiny, "--min-utility", 7, "--format", format, *stream).stdout.splitlines()

    order = sorted if stream else list
    from_csv = [(json.loads(row["itemset"]), int(row["utility"])) for row in csv.DictReader(lines("csv"))]
    assert order(from_csv) == order(EXPECTED)
    assert order((row["itemset"], row["utility"]) for row in map(json.loads, lines("jsonl"))) == order(
        EXPECTED
    )
    assert order(lines("spmf")) == order(f"{' '.join(items)} #UTIL: {utility}" for items, utility in EXPECTED)
    assert order(int(line.split()[0]) for line in lines("table")[1:]) == order(
        utility for _, utility in EXPECTED
    )


@pytest.mark.parametrize("stream", [[], ["--stream"]])
@pytest.mark.parametrize(("threshold", "size"), [(7, len(EXPECTED)), (999, 0)])
def test_files(tiny, tmp_path, stream, threshold, size):
    for name, read in {"a.csv": pl.read_csv, "a.parquet": pl.read_parquet}.items():
        result = run("mine", tiny, "--min-utility", threshold, "-o", tmp_path / name, *stream)
        assert (result.exit_code, result.stdout) == (0, "")
        assert f"{size} itemsets" in result.stderr
        assert read(tmp_path / name).shape == (size, 5)
    run("mine", tiny, "--min-utility", threshold, "-o", tmp_path / "a.xlsx", *stream)
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active.max_row == size + 1


def test_measures_on_request(tiny, tmp_path):
    expected = huim.mine(tiny, min_utility=7).measures()
    words = ["mine", tiny, "--min-utility", 7, "--measures"]
    assert pl.read_csv(io.StringIO(run(*words, "--format", "csv").stdout))["lift"].equals(expected["lift"])
    rows = map(json.loads, run(*words, "--format", "jsonl").stdout.splitlines())
    assert list(rows) == expected.to_dicts()
    assert "item utilities" in run(*words).stdout
    run(*words, "-o", tmp_path / "a.xlsx")
    assert next(openpyxl.load_workbook(tmp_path / "a.xlsx").active.values) == tuple(expected.columns)


def test_report(tiny, tmp_path):
    assert run("mine", tiny, "-o", tmp_path / "a.html").exit_code == 0
    assert (tmp_path / "a.html").read_text(encoding="utf-8").lower().startswith("<!doctype html>")


def test_count_and_stats(tiny):
    assert run("count", tiny, "--min-utility", 7).stdout == f"{len(EXPECTED)}\n"
    assert re.search(
        r"Algorithm: fhm.*Candidates: \d",
        run("mine", tiny, "--min-utility=7", "--algorithm=fhm", "--stats").stderr,
        re.S,
    )


def test_the_assumed_options_ask_the_same(tiny):
    overview = run("mine", tiny)
    assumed = shlex.split(re.search("Assumed: (.*)", overview.stderr)[1])
    again = run("mine", tiny, *assumed)
    assert (again.stdout, "Assumed" in again.stderr) == (overview.stdout, False)
    assert re.search(r"rests on +items\n +13 .* order +2 \+ 3\n", overview.stdout)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--min-length", 3, "--max-length", 2], 2, "--min-length 3 is above --max-length 2"),
        (["--include", "nothing", "--stream", "--min-utility", 1, "--format", "csv"], 2, "no item 'nothing'"),
        (["--shards", 4], 2, "--shards goes only with --spark"),
        (["--spark", "local", "--measures"], 2, "Leave out --spark"),
        (["--top-k", "many"], 2, "not a valid integer"),
        (["--long", "--format", "spmf"], 2, "no place for --long"),
        (["--stream", "--format", "html"], 2, "Leave out --stream"),
        (["--min-utility", 1, "--max-results", 2], 3, "--max-results"),
    ],
)
def test_errors(tiny, words, code, message):
    result = run("mine", tiny, *words)
    assert (result.exit_code, result.stdout) == (code, "")
    assert message in result.stderr


def test_a_bad_output_is_refused_before_reading(tmp_path):
    (source := tmp_path / "in.csv").write_text("not, readable")
    refusals = {
        source: "is an input",
        tmp_path / "no" / "a.csv": "no folder",
        tmp_path / "a.doc": "Cannot tell",
    }
    for output, message in refusals.items():
        result = run("mine", source, "-o", output)
        assert (result.exit_code, message in result.stderr) == (2, True)
    assert "is an input" in run("mine", "missing.txt", "--item-min-utility", source, "-o", source).stderr
    assert source.read_text() == "not, readable"


def test_python_does_not_overwrite_the_input(tiny):
    with pytest.raises(huim.OutputError, match="is an input"):
        huim.mine(tiny).write(tiny)
    assert len(huim.read(tiny)) == len(BASKETS)


def test_a_limit_shows_the_best_so_far_and_writes_no_file(endless, tiny, tmp_path):
    run("mine", tiny, "--top-k", 5)  # Compiling must not use up the time.
    (old := tmp_path / "old.csv").write_text("old")
    words = ["mine", endless, "--top-k", 5, "--time-limit", 1]
    shown = run(*words)
    assert (shown.exit_code, len(shown.stdout.splitlines())) == (3, 7)
    assert shown.stdout.startswith("INCOMPLETE: 5 itemsets")
    for output in (["-o", old], ["--format", "csv"]):
        result = run(*words, *output)
        assert (result.exit_code, result.stdout, "INCOMPLETE" in result.stderr) == (3, "", True)
    assert run("mine", endless, "--min-utility", 1, "--stream", "--max-results", 99, "-o", old).exit_code == 3
    assert old.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


@posix
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_during_a_write_leaves_the_old_file(endless, tmp_path, number, code):
    (old := tmp_path / "old.txt.gz").write_text("old")
    words = [*HUIM, "mine", endless, "--min-utility", "1", "--stream", "-o", old]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(
            draft.stat().st_size > 999 for draft in tmp_path.glob(".*.gz")
        ):
            time.sleep(0.01)
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert (process.returncode, old.read_text()) == (code, "old")
    assert sorted(tmp_path.iterdir()) == [endless, old]


@pytest.mark.parametrize(
    "words", [["--min-utility=1", "--stream", "--format=csv"], ["--min-utility=1", "--max-length=2"]]
)
def test_a_closed_pipe_ends_quietly(endless, words):
    with subprocess.Popen(
        [*HUIM, "mine", endless, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert not re.search(b"Error|Exception|Traceback", process.stderr.read())
    assert process.returncode == 0


@posix
def test_ctrl_c_ends_a_wait_for_standard_input():
    with subprocess.Popen([*HUIM, "mine", "-"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdin.write(b"1 2:3:1 2\n" * 20_000)  # More than a pipe holds, so the command is reading.
        process.stdin.flush()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130


@posix
def test_a_short_write_to_standard_output_is_an_error(endless, tmp_path):
    command = shlex.join([*HUIM, "mine", str(endless), "--top-k=400", "--max-length=1", "--format=spmf"])
    ran = subprocess.run(
        f"ulimit -f 2; PYTHONUNBUFFERED=1 {command} > out",
        shell=True,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, "Cannot write to standard output" in ran.stderr) == (2, True)


@posix
@pytest.mark.parametrize("format", ["table", "csv", "jsonl"])
def test_labels_stay_text_in_a_terminal(tmp_path, format):
    file = spmf_file(tmp_path / "a.txt", BASKETS, ["[bold]x", "a\x1b]0;title\x07\x9b2Jb", "\u202eright"])
    shown = in_terminal("mine", file, "--min-utility", 7, "--format", format)
    assert "[bold]x" in shown
    assert not any(code in shown for code in ("\x1b]", "\x07", "\x9b", "\u202e"))


@posix
def test_a_terminal_says_what_it_leaves_out(tmp_path):
    file = spmf_file(
        tmp_path / "a.txt",
        [dict.fromkeys(range(1, 21), 1)],
        ["Same", "Same", *(letter * 20 for letter in "abcdefghij")],
    )
    shown = in_terminal("mine", file, "--min-utility", 18)
    assert all(
        text in shown for text in ("Only the first 100", "211 itemsets", "(15 more)", "Same (1) + Same (2)")
    )
    assert max(map(len, shown[shown.index("utility  ") : shown.index('"Rests')].splitlines())) <= 80
    assert (
        len(
            re.findall(
                r"^ +(?:18|19|20) +1 ",
                in_terminal("mine", file, "--min-utility", 18, "--format", "table"),
                re.M,
            )
        )
        == 211
    )
