"""`huim compile`."""

import sys

import pytest
from click.testing import CliRunner

import huim
from huim.api import compiling
from huim.cli.compile import command
from huim.compiled import cache, kernels, processors
from huim.compiled.processors import Processor, levels, native

SUM = """
    from huim.compiled.primitives import load, total
    import numpy as np
    @kernel
    def add_up(values): return total(load(values, 0))
    def call(): return add_up(np.arange(8))
"""

needs_avx2 = pytest.mark.skipif("x86-64-v3" not in levels(), reason="needs AVX2")


@pytest.fixture
def run_once(run, monkeypatch):
    """Make one small kernel all that there is to compile."""
    monkeypatch.setattr(compiling, "rehearse", lambda _: run(SUM))
    return lambda: run(SUM)


@pytest.fixture
def move_to(monkeypatch):
    """Go on as on another model of processor, which lacks these features."""

    def move(name, *lacking):
        features = [
            f"-{one[1:]}" if one[1:].startswith(lacking) else one for one in native().features.split(",")
        ]
        other = Processor(name, ",".join(features))
        for module in (processors, kernels, compiling):
            monkeypatch.setattr(module, "native", lambda: other)
        levels.cache_clear()

    yield move
    levels.cache_clear()


@needs_avx2
def test_the_code_serves_any_processor_of_its_level_and_no_lesser_one(run_once, folder, move_to):
    assert compiling.compile() == (folder, "x86-64-v3", 1)
    assert run_once() == (28, False)
    move_to("haswell", "avx512")
    assert run_once() == (28, False)
    move_to("nehalem", "avx", "fma", "f16c", "vaes", "vpclmul")
    assert run_once() == (28, True)
    assert compiling.compile().cpu == "x86-64-v2"
    with pytest.raises(huim.QueryError, match="more than this machine has"):
        compiling.compile(cpu="AVX2")


def test_code_for_this_model_does_not_stand_in_for_a_level(run_once, folder):
    run_once()
    compiling.compile(cpu="generic")
    assert sorted(entry.name.endswith(cache.PORTABLE) for entry in folder.iterdir()) == [False, True]
    assert compiling.compile(cpu="native").kernels == 1
    assert len(list(folder.iterdir())) == 2


def test_every_user_of_the_installation_finds_the_code(run_once, tmp_path, monkeypatch):
    monkeypatch.delenv("HUIM_CACHE_DIR")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    monkeypatch.setattr(cache, "user_folder", lambda: tmp_path / "home")
    assert compiling.compile().folder == tmp_path / "venv/share/huim"
    assert run_once() == (28, False)
    (tmp_path / "closed").write_text("a file, which not even root can write into")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "closed"))
    assert compiling.compile().folder == tmp_path / "home"
    with pytest.raises(huim.OutputError, match="closed"):
        compiling.compile(folder=tmp_path / "closed")


@pytest.mark.usefixtures("run_once")
def test_the_command(tmp_path):
    done = CliRunner().invoke(command, ["--cpu", "generic", "--folder", str(tmp_path / "image")])
    assert done.stdout == f"{tmp_path / 'image'} holds 1 kernel for generic processors.\n"
    assert "HUIM_CACHE_DIR" in done.stderr
    with pytest.raises(huim.QueryError, match=r"not a known level.*generic, native"):
        compiling.compile(cpu="pentium")
