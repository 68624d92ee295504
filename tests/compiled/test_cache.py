"""What the kernel cache loads, and what it compiles again."""

import os
import subprocess
import sys
import time
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from types import ModuleType

import numpy as np
import pytest

from huim.compiled import cache, compiled

ONE = "@kernel\ndef call(): return 1"
SCRIPT = f"from huim.compiled import kernel\n{ONE}\nprint(call())"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs users, modes or ulimit")
root_only = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root gives files away")


def output_of(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def module(source):
    made = ModuleType(__name__)
    made.compiled = compiled
    exec(source, vars(made))
    return made


def test_a_change_anywhere_in_a_kernels_reach_is_noticed(run):
    source = "@kernel\ndef call(): return other.more(1)"
    callee = "@compiled\ndef more(a, by={by}): return a {sign} by * limits.MOST[1]"

    def call(by=1, sign="+", most=10, before=""):
        other = module(before + callee.format(by=by, sign=sign))
        other.limits = module(f"MOST = 0, {most}")
        return run(source, other=other)

    assert call() == (11, True)
    assert call(before="# A comment, and code that is not reached.\nLEAST = 3\n") == (11, False)
    assert call(most=20) == (21, True)
    assert call(sign="-") == (-9, True)
    assert call(by=3) == (31, True)
    assert call() == (11, False)


def test_the_layout_of_arguments_and_of_tuples_made_inside_is_noticed(run):
    for fields, expected in (("a b", 1), ("b a", 2)):
        pair = namedtuple("Pair", fields)
        assert run("@kernel\ndef call(pair): return pair.a", pair(1, 2)) == (expected, True)
        assert run("@kernel\ndef call(): return Pair(1, 2).a", Pair=pair) == (expected, True)
        records = np.array([(1, 2)], [(field, np.int64) for field in fields.split()])
        assert run("@kernel\ndef call(records): return records[0].a", records) == (expected, True)


def test_constants_in_arrays_and_closures_are_noticed(run):
    source = """
        def make(more):
            @kernel
            def call(i): return TABLE[i] + more
            return call
        call = make(MORE)
    """
    assert run(source, 1500, TABLE=np.zeros(3000, np.int64), MORE=1) == (1, True)
    assert run(source, 1500, TABLE=np.zeros(3000, np.int64), MORE=2) == (2, True)
    assert run(source, 1500, TABLE=1 * (np.arange(3000) == 1500), MORE=2) == (3, True)


def test_an_enums_values_are_noticed(run):
    for value in (1, 2):
        assert run("@kernel\ndef call(): return Kind.A + 0", Kind=IntEnum("Kind", {"A": value})) == (
            value,
            True,
        )


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[:-1], lambda whole: whole[:200] + bytes(2048) + whole[2248:]],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_entry_is_compiled_again(run, folder, damage):
    run(ONE)
    [entry] = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(ONE), run(ONE)] == [(1, True), (1, False)]


def test_one_entry_cannot_pass_for_another(run, folder):
    run(ONE)
    [first] = folder.iterdir()
    run(ONE.replace("1", "2"))
    [second] = set(folder.iterdir()) - {first}
    second.replace(first)
    assert run(ONE) == (1, True)


@posix_only
@pytest.mark.parametrize("mode", [0o664, 0o646])
def test_an_entry_that_others_can_write_is_replaced(run, folder, mode):
    run(ONE)
    [entry] = folder.iterdir()
    entry.chmod(mode)
    assert [run(ONE), run(ONE)] == [(1, True), (1, False)]


@posix_only
@pytest.mark.parametrize("mode", [0o775, 0o1777])
def test_in_a_shared_folder_each_user_has_a_subfolder(run, folder, mode):
    run(ONE)
    folder.chmod(mode)
    assert [run(ONE), run(ONE)] == [(1, True), (1, False)]
    assert len(list((folder / f"user-{os.geteuid()}").iterdir())) == 1


@posix_only
def test_a_loose_umask_does_not_spoil_the_cache(run):
    before = os.umask(0)
    try:
        assert [run(ONE), run(ONE)] == [(1, True), (1, False)]
    finally:
        os.umask(before)


@root_only
@pytest.mark.parametrize("given_away", ["*", ""], ids=["file", "folder"])
def test_another_users_entry_is_not_loaded(run, folder, given_away):
    run(ONE)
    os.chown(next(folder.glob(given_away)) if given_away else folder, 54321, 54321)
    assert [run(ONE), run(ONE)] == [(1, True), (1, False)]


@root_only
def test_any_user_loads_roots_read_only_cache(run, folder, monkeypatch):
    run(ONE)
    folder.chmod(0o555)
    monkeypatch.setattr(os, "geteuid", lambda: 54321)
    assert run(ONE) == (1, False)


def test_a_system_without_user_numbers(run, folder, monkeypatch):
    monkeypatch.delattr(os, "geteuid", raising=False)
    run(ONE)
    next(folder.iterdir()).chmod(0o666)  # as Windows reports every file
    assert run(ONE) == (1, False)


def aged(path, days, size=0):
    path.parent.mkdir(exist_ok=True)
    if not path.exists():
        path.write_bytes(bytes(size))
    os.utime(path, (time.time() - days * cache.DAY,) * 2)
    return path


def test_compiling_clears_out_what_has_long_gone_unused(run, folder):
    kept = [aged(folder / "notes.bin", 99), aged(folder / f"walk-{'a' * 24}.bin", 29)]
    kept.append(aged(folder / f"walk-{'b' * 24}{cache.PORTABLE}", 99))
    gone = [aged(folder / f"walk-{'c' * 24}.bin", 31), aged(folder / f".{'d' * 12}.bin", 31)]
    run(ONE)
    assert [path.exists() for path in kept + gone] == [True] * 3 + [False] * 2


def test_past_the_size_limit_the_least_recently_used_go(run, folder, monkeypatch):
    run(ONE)
    [used] = folder.iterdir()
    aged(used, 99)
    newer, older = (aged(folder / f"walk-{str(days) * 24}.bin", days, 10**6) for days in (2, 3))
    run(ONE)
    monkeypatch.setattr(cache, "MOST_BYTES", 1_500_000)
    cache.clear_out(folder)
    assert [path.exists() for path in (used, newer, older)] == [True, True, False]


def test_processes_fill_it_together(folder):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(output_of, [SCRIPT] * 2)) == ["1\n"] * 2
    assert len(list(folder.iterdir())) == 1


def test_no_writable_folder(run, folder, caplog):
    folder.write_text("a file, which not even root can write into")
    assert run(ONE) == (1, True)
    assert "Set HUIM_CACHE_DIR" in caplog.text


@posix_only
def test_a_full_disk(folder):
    assert (
        output_of(f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))\n{SCRIPT}") == "1\n"
    )
    assert list(folder.iterdir()) == []
