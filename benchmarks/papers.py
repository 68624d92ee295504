"""Rerun the experiments of the EAHUI-Miner and FMHUI papers, and draw their figures.

    python benchmarks/papers.py DATA [--spmf spmf.jar] [--out build/papers] [--only parallel]

DATA is a folder with cases.json. Every measurement is kept in OUT/measurements.json, so a run that was
stopped goes on where it was; delete that file to measure afresh. It stops if two answers differ.
"""

import argparse
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import harness
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator

import huim
from huim.support.files import replacing

GENERATED = "t10i4d200k"
CANDIDATE_CASES = [
    ("foodmart", 1000),
    ("mushroom", 100_000),
    ("t10i4d100k", 2500),
    ("t10i4d100k", 25_000),
    (GENERATED, 20_000),
]
THRESHOLDS = {
    "foodmart": [1000, 2000, 3000, 4000],
    "mushroom": [100_000, 200_000, 300_000, 400_000],
    "t10i4d100k": [2500, 10_000, 25_000, 50_000],
    GENERATED: [20_000, 50_000, 100_000],
}


class Sweep(NamedTuple):
    data: str
    option: str
    values: Sequence[float]
    fixed: dict[str, float] = {}  # noqa: RUF012

    @property
    def title(self) -> str:
        return ", ".join([self.data, *(f"{name} {value:,}" for name, value in self.fixed.items())])

    def queries(self) -> list[dict[str, float]]:
        return [{**self.fixed, self.option: value} for value in self.values]


# Mushroom keeps the paper's constants. Accidents has 10,000 of its 340,183 baskets, and other prices: GLMU
# is a sixth of the paper's, and beta is what lifts about half of the items above it.
FMHUI_SWEEPS = [
    Sweep("mushroom", "glmu", [75_000, 100_000, 125_000, 150_000], {"beta": 10_000}),
    Sweep("accidents_10k", "glmu", [2_000_000, 2_250_000, 2_500_000, 2_750_000], {"beta": 250_000}),
    Sweep("mushroom", "beta", [75_000, 100_000, 150_000, 200_000], {"glmu": 10_000}),
    Sweep("accidents_10k", "beta", [250_000, 500_000, 750_000, 1_000_000], {"glmu": 2_000_000}),
]
SUPPORT_SWEEPS = [
    Sweep("mushroom", "min_support", [0, 0.05, 0.1, 0.15, 0.2], {"beta": 50_000, "glmu": 100_000}),
    Sweep("accidents_10k", "min_support", [0, 0.3, 0.38, 0.46, 0.54], {"beta": 250_000, "glmu": 2_300_000}),
]
SFMHUI_SWEEPS = [
    *SUPPORT_SWEEPS,
    Sweep("mushroom", "glmu", [75_000, 100_000, 125_000, 150_000], {"beta": 50_000, "min_support": 0.1}),
    Sweep("accidents_10k", "glmu", [1_500_000, 2_000_000, 2_500_000], {"beta": 250_000, "min_support": 0.46}),
]


class Measured(NamedTuple):
    seconds: float | None  # None if it ran past the timeout
    itemsets: int | None
    candidates: int | None = None


class Lab:
    """Takes each measurement once."""

    def __init__(self, data: Path, spmf: Path | None, out: Path, repeat: int, timeout: float) -> None:
        self.jar, self.out = spmf, out
        self._data, self._repeat, self._timeout = data, repeat, timeout
        self._log = out / "measurements.json"
        self._known = json.loads(self._log.read_text()) if self._log.exists() else {}

    def file(self, name: str) -> Path:
        if name != GENERATED:
            return harness.unpacked(self._data / "benchmark" / f"{name}.txt.gz", self.out)
        if not (path := self.out / f"{name}.txt").exists():
            harness.run([*harness.HUIM, "generate", "--baskets", 200_000, "-o", path])
        return path

    def loaded(self, name: str, algorithm: str, query: dict[str, Any]) -> Measured:
        """Time `huim.mine` on data that is already read."""
        return self._once(
            ["loaded", name, algorithm, query], lambda: self._mine(_read(self.file(name)), algorithm, query)
        )

    def from_file(self, name: str, algorithm: str, query: dict[str, Any]) -> Measured:
        """Time an algorithm from the plain file: ours on one core, or SPMF's, whose name begins with that."""

        def ours() -> Measured:
            with _one_core():
                return self._mine(self.file(name), algorithm, {**query, "threads": 1})

        def theirs() -> Measured:
            run = harness.spmf(
                self.jar, algorithm.split()[1], self.file(name), *query.values(), timeout=self._timeout
            )
            return Measured(run.seconds, run.itemsets) if run else Measured(None, None)

        return self._once(["file", name, algorithm, query], theirs if algorithm.startswith("SPMF") else ours)

    def _mine(self, source: Any, algorithm: str, query: dict[str, Any]) -> Measured:
        _load_kernels(self.file("foodmart"), algorithm)
        seconds, result = harness.best_time(
            lambda: huim.mine(source, algorithm=algorithm, **query), self._repeat, budget=1.5
        )
        return Measured(seconds, len(result), result.stats.candidates)

    def _once(self, what: list[Any], measure: Callable[[], Measured]) -> Measured:
        if (key := json.dumps(what, sort_keys=True)) not in self._known:
            self._known[key] = measure()
            with replacing(self._log) as draft:
                draft.write_text(json.dumps(self._known, indent=0))
        return Measured(*self._known[key])


_read = cache(huim.read)


@cache
def _load_kernels(small_file: Path, algorithm: str) -> None:
    huim.mine(small_file, min_utility=3000, algorithm=algorithm)


@contextmanager
def _one_core() -> Iterator[None]:
    """Keep the reader, too, from using more cores, where the system allows that."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


class Panel(NamedTuple):
    sweep: Sweep
    lines: dict[str, list[Any]]


def compare(
    title: str, sweeps: list[Sweep], algorithms: list[str], subject: str, measure: Callable[..., Measured]
) -> list[Panel]:
    """Time the algorithms over the sweeps, and print how many times as fast as each other the subject is."""
    others = [algorithm for algorithm in algorithms if algorithm != subject]
    panels, rows = [], []
    for sweep in sweeps:
        runs = [{name: measure(sweep.data, name, query) for name in algorithms} for query in sweep.queries()]
        panels.append(Panel(sweep, {name: [run[name].seconds for run in runs] for name in algorithms}))
        for value, run in zip(sweep.values, runs, strict=True):
            if len({measured.itemsets for measured in run.values()} - {None}) > 1:
                raise SystemExit(f"The answers differ on {sweep.title} at {sweep.option} {value}: {run}")
            times = [measured.seconds for measured in run.values()]
            gains = [harness.ratio(run[name].seconds, run[subject].seconds) for name in others]
            rows.append([sweep.title, f"{sweep.option} {value:,}", run[subject].itemsets, *times, *gains])
    means = [harness.mean_ratio(row[column] for row in rows) for column in range(-len(others), 0)]
    header = ["data", "at", "itemsets", *(f"{n} s" for n in algorithms), *(f"x {n}" for n in others)]
    harness.print_table(title, header, [*rows, ["geometric mean", *[""] * (len(algorithms) + 2), *means]])
    return panels


def draw(panels: list[Panel], path: Path, what: str = "seconds", log: bool = False) -> None:
    rows = (len(panels) + 1) // 2
    figure = Figure(figsize=(8, 0.4 + 2.4 * rows), layout="constrained")
    for axes, (sweep, lines) in zip(figure.subplots(rows, 2).flat, panels, strict=True):
        for (name, values), marker in zip(lines.items(), "osD^v", strict=False):
            style = "--" if name.startswith("SPMF") else "-"
            axes.plot(sweep.values, values, style, marker=marker, markersize=4, label=name)
        axes.set_title(sweep.title, fontsize=10)
        axes.set(xlabel=sweep.option, ylabel=what)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        axes.xaxis.set_major_formatter(EngFormatter(sep="") if max(sweep.values) > 1 else "{x:.0%}")
        if log:
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.yaxis.set_minor_formatter("")
        else:
            axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False)
    figure.savefig(path, dpi=90)


def candidates(lab: Lab, figure_path: Path) -> None:
    """Table V of the EAHUI-Miner paper."""
    rows = []
    for name, threshold in CANDIDATE_CASES:
        fhm, eahui = (
            lab.loaded(name, algorithm, {"min_utility": threshold}) for algorithm in ("fhm", "eahui")
        )
        saved = 100 * (1 - eahui.candidates / fhm.candidates)
        rows.append([f"{name} {threshold:,}", fhm.itemsets, fhm.candidates, eahui.candidates, saved])
    harness.print_table("Candidates", ["data", "itemsets", "fhm", "eahui", "% fewer"], rows)
    sweeps, panels = _threshold_sweeps("t10i4d100k", GENERATED), []
    for sweep in sweeps:
        lines = {
            algorithm: [lab.loaded(sweep.data, algorithm, query).candidates for query in sweep.queries()]
            for algorithm in ("fhm", "eahui")
        }
        panels.append(Panel(sweep, lines))
    draw(panels, figure_path, "candidates", log=True)


def times(lab: Lab, figure_path: Path) -> None:
    """Figures 4 to 7 of the EAHUI-Miner paper. `auto` shows a method of EFIM's kind with no Java in it."""
    algorithms = ["fhm", "eahui", "auto", *(["SPMF FHM", "SPMF EFIM"] if lab.jar else [])]
    sweeps = _threshold_sweeps(*THRESHOLDS)
    draw(compare("From the file", sweeps, algorithms, "eahui", lab.from_file), figure_path, log=True)


def parallel(lab: Lab, figure_path: Path) -> None:
    """Figures 8 and 9 of the EAHUI-Miner paper."""
    sweeps = _threshold_sweeps("t10i4d100k", GENERATED)
    draw(compare("PEAHUI-Miner", sweeps, ["eahui", "peahui"], "peahui", lab.loaded), figure_path)


def fmhui(lab: Lab, figure_path: Path) -> None:
    """Figures 3 and 4 of the FMHUI paper."""
    draw(compare("FMHUI", FMHUI_SWEEPS, ["mhui", "fmhui"], "fmhui", lab.loaded), figure_path)


def sfmhui(lab: Lab, figure_path: Path) -> None:
    """Figures 5 and 6 of the FMHUI paper."""
    draw(compare("SFMHUI", SFMHUI_SWEEPS, ["smhui", "sfmhui"], "sfmhui", lab.loaded), figure_path)


def support(lab: Lab, figure_path: Path) -> None:
    """Figures 7 and 8 of the FMHUI paper."""
    panels = [
        Panel(
            sweep, {"sfmhui": [lab.loaded(sweep.data, "sfmhui", query).itemsets for query in sweep.queries()]}
        )
        for sweep in SUPPORT_SWEEPS
    ]
    draw(panels, figure_path, "itemsets")


def _threshold_sweeps(*names: str) -> list[Sweep]:
    return [Sweep(name, "min_utility", THRESHOLDS[name]) for name in names]


EXPERIMENTS = {run.__name__: run for run in (candidates, times, parallel, fmhui, sfmhui, support)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, help="a folder with cases.json")
    add("--spmf", type=Path, metavar="JAR", help="SPMF's jar; without it, its lines are left out")
    add("--out", type=Path, default=Path("build/papers"), help="for the figures; default: build/papers")
    add("--only", action="append", choices=EXPERIMENTS, help="repeatable; default: all")
    add("--repeat", type=int, default=5, help="keep the best of up to this many short runs; default: 5")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for each run of SPMF; default: 120")
    arguments = vars(parser.parse_args())
    for path in (arguments["data"] / "cases.json", arguments["spmf"]):
        if path and not path.is_file():
            parser.error(f"there is no file {path}")

    chosen = arguments.pop("only") or EXPERIMENTS
    arguments["out"].mkdir(parents=True, exist_ok=True)
    lab = Lab(**arguments)
    for name in chosen:
        EXPERIMENTS[name](lab, lab.out / f"papers-{name}.png")
    print(f"\nThe figures are in {lab.out}.")


if __name__ == "__main__":
    main()
