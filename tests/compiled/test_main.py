"""The command as a process."""

import logging
import subprocess
import sys

import numpy as np

from huim.cli import first_run
from huim.compiled import ahead


def test_windows_leaves_patterns_in_arguments_alone(tmp_path):
    (tmp_path / "tea.txt").touch()
    script = """if True:
        import os, sys, types, click.core, huim.cli, huim.cli.group
        click.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
        huim.cli.group.Group.parse_args = lambda self, context, words: print(*words) or context.exit()
        sys.argv[1:] = ["mine", "--exclude", "tea*"]
        huim.cli.main()
    """
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip()
        == b"mine --exclude tea*"
    )


def test_the_first_compiling_starts_one_more_process(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "huim")
    monkeypatch.setattr(first_run, "_start", (started := []).append)
    for cores in (1, 2):
        monkeypatch.setattr(first_run, "cores", lambda: cores)  # noqa: B023
        first_run.share_the_compiling(["mine", "sales.csv"])
        assert started == []
        for _ in range(2):
            logging.getLogger("huim.compiling").info("Compiling")
    assert started == [first_run.AFTER_THE_SEARCH["mine"]]


def test_the_modules_to_compile_ahead_have_kernels():
    for module in set().union(*first_run.AFTER_THE_SEARCH.values()):
        assert list(ahead._kernels(module)), module


def test_a_kernel_compiled_ahead_is_found_by_its_first_call(run, tmp_path, monkeypatch):
    source = """if True:
        from typing import NamedTuple
        from huim.compiled import kernel
        from huim.support.arrays import Array, Ints
        class Pair(NamedTuple):
            items: Array
            weights: Ints
        @kernel
        def of_records(records: Array) -> int: return records[0].weight
        @kernel
        def weigh(pair: Pair, range: tuple[int, float]) -> int: return pair.weights[pair.items[range[0]]]
    """
    (tmp_path / "later.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    ahead.compile_ahead(["later"])
    later = sys.modules.pop("later")
    for kind, is_compiled in ((np.uint8, False), (np.uint16, False), (np.int32, True)):
        pair = later.Pair(np.ones(1, kind), np.array([5, 7]))
        assert run("", pair, (0, 0.5), call=later.weigh) == (7, is_compiled)
