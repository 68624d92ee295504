"""`huim compile` must leave nothing for a later run to compile."""

import ast
from pathlib import Path

import huim
from huim.api.rehearsal import rehearse
from huim.compiled import decorators


def test_the_rehearsal_calls_every_kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(decorators, "_loaded", called := {})
    rehearse(tmp_path)
    package = Path(huim.__file__).parent
    written = {
        (file, node.name)
        for file in package.rglob("*.py")
        for node in ast.parse(file.read_text("utf-8")).body
        if "kernel" in map(ast.unparse, getattr(node, "decorator_list", ()))
    }
    missed = written - {(Path(function.__code__.co_filename), function.__name__) for function, _ in called}
    assert not missed, "Add a use of these to api/rehearsal.py."
