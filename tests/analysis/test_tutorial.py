import doctest
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from huim.cli import huim as command
from tests.analysis.support import GROCERIES

DOCS = GROCERIES.parents[1] / "docs"


@pytest.fixture(autouse=True)
def in_a_copy_of_the_project(tmp_path, monkeypatch):
    shutil.copytree(GROCERIES.parent, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["tutorial.md", "bundles.md", "analysis.md"])
def test_the_python_prints_what_the_page_says(page):
    failed, attempted = doctest.testfile(
        str(DOCS / page), module_relative=False, optionflags=doctest.ELLIPSIS
    )
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("page", ["tutorial.md", "bundles.md", "analysis.md"])
def test_the_commands_run(page):
    lines = re.findall(r"^huim (\w+ examples/.*)$", (DOCS / page).read_text(), re.MULTILINE)
    assert lines
    for line in lines:
        ran = CliRunner().invoke(command, shlex.split(line), catch_exceptions=False)
        assert ran.exit_code == 0, ran.stderr
