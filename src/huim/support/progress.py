"""A progress bar on standard error, for terminals and notebooks."""

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn


class Bar:
    """Draws nothing where standard error is a file or a pipe."""

    def __init__(self) -> None:
        # A notebook shows terminal output as it comes, and that way needs no widgets.
        console = Console(stderr=True, force_jupyter=False, force_terminal=Console().is_jupyter or None)
        status = TextColumn("{task.description}", markup=False)
        self._progress = Progress(
            *(SpinnerColumn(), BarColumn(30), TimeElapsedColumn(), status),
            console=console,
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            disable=not console.is_terminal,
        )
        self._task = self._progress.add_task("", total=1.0)
        self._progress.start()

    def show(self, done: float, status: str) -> None:
        self._progress.update(self._task, completed=done, description=status, refresh=True)

    def close(self) -> None:
        if not self._progress.disable:
            self._progress.stop()
