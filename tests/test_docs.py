"""The examples in docstrings, the README and the manual."""

import doctest
import importlib
import re
import runpy
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from huim.cli import huim as command

ROOT = Path(__file__).parents[1]
WITH_EXAMPLES = [
    file
    for file in sorted((ROOT / "src").rglob("*.py"))
    if ">>> " in file.read_text("utf-8") and file.parent.name != "spark"
]


@pytest.mark.parametrize("file", WITH_EXAMPLES, ids=lambda file: file.stem)
def test_docstrings(file, monkeypatch):
    monkeypatch.chdir(ROOT)
    name = ".".join(file.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", ["queries.md", "data.md", "report.md", "offers.md"])
def test_pages(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / page), module_relative=False)
    assert (failed, attempted > 0) == (0, True)


def test_readme_python(tmp_path, monkeypatch):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(code.replace("examples/", f"{ROOT.as_posix()}/examples/"), names := {})
    assert len(names["result"]) > 0
    assert (tmp_path / "best.xlsx").exists()


def test_the_api_reference_is_current():
    page = runpy.run_path(str(ROOT / "docs/make_api.py"))["page"]()
    assert (ROOT / "docs/api.md").read_text("utf-8") == page, "run python docs/make_api.py"


def test_readme_shows_what_the_first_command_prints():
    printed = CliRunner().invoke(command, ["bundles", str(ROOT / "examples/groceries.csv")]).stdout
    assert f"```\n{printed}```" in (ROOT / "README.md").read_text("utf-8")


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
