"""The command as a process."""

import subprocess
import sys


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
