"""The first run on a machine, the runs after it, and `huim compile`.

    python benchmarks/first_run.py [--against OTHER_CHECKOUT/src]

`first x` compares each first run with that of the other version's `mine`.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import HUIM, print_table, ratio, run

EXAMPLE = Path(__file__).parents[1] / "examples/groceries.csv"
MINE = ("mine", EXAMPLE, "--top-k", "4", "--min-length", "2")
COMMANDS = {"bundles": ("bundles", EXAMPLE), "mine": MINE}


def first_and_later(words: tuple[object, ...], repeat: int, **env: str) -> tuple[float, float]:
    """Return the least seconds on an empty cache, and on the one that this filled."""
    first, later = [], []
    for _ in range(repeat):
        with TemporaryDirectory() as folder:
            env["HUIM_CACHE_DIR"] = folder
            first.append(run([*HUIM, *words], env=env).seconds)
            later += [run([*HUIM, *words], env=env).seconds for _ in range(3)]
    return min(first), min(later)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--against", type=os.path.abspath, help="the src folder of another version")
    parser.add_argument("--repeat", type=int, default=2)
    options = parser.parse_args()

    other = first_and_later(MINE, options.repeat, PYTHONPATH=options.against) if options.against else (None,)
    rows = [["mine, the other version", *other, None, None]] if options.against else []
    with TemporaryDirectory() as folder:
        filled = {"HUIM_CACHE_DIR": folder}
        compiling = run([*HUIM, "compile"], env=filled).seconds
        for name, words in COMMANDS.items():
            first, later = first_and_later(words, options.repeat)
            rows.append(
                [name, first, later, run([*HUIM, *words], env=filled).seconds, ratio(other[0], first)]
            )
    rows.append(["compile", compiling, None, None, None])
    print_table(
        "Seconds from start to exit", ["huim", "first", "later", "first after compile", "first x"], rows
    )


if __name__ == "__main__":
    main()
