import logging
import textwrap

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty kernel cache."""
    monkeypatch.setenv("HUIM_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run(caplog, folder):
    """Define `call` from source, as a new process would. Return its result, and whether it was compiled."""
    caplog.set_level(logging.INFO, "huim")

    def run(source, *arguments, **names):
        names["__name__"] = __name__
        exec("from huim.compiled import compiled, inlined, kernel\n" + textwrap.dedent(source), names)
        caplog.clear()
        return names["call"](*arguments), "Compiling" in caplog.text

    return run
