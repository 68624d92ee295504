"""Time this version beside another: starting, reading, and the `speed` cases.

    python benchmarks/versions.py DATA OTHER_CHECKOUT/src

The two take turns, each in processes of its own, and the best times count.
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import HUIM, complete_journey, run, unpacked
from setting import print_ratios

HERE = Path(__file__).parents[1]
TIMER = """
import json, sys, timeit, huim
def best(work):
    work()
    return min(timeit.repeat(work, number=1, repeat=3))
def streamed(file, query):
    return sum(map(len, huim.stream(file, **query)))
times = {}
for name, file, query in json.loads(sys.argv[1]):
    times[name] = best(lambda: huim.read(file) if query is None else streamed(file, query))
print(json.dumps(times))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path)
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        folder, sales = Path(name), arguments.data / "sales"
        (tiny := folder / "tiny.txt").write_text("1 2:3:1 2\n")
        groceries = HERE / "examples" / "groceries.csv"
        commands = {
            "--help": ["--help"],
            "count tiny.txt": ["count", tiny],
            "mine groceries.csv": ["mine", groceries],
        }
        files = [
            groceries,
            sales / "superstore.csv",
            unpacked(sales / "online_retail.csv.gz", folder),
            complete_journey("transactions"),
        ]
        jobs = [(f"read {file.name}", str(file), None) for file in files]
        for case in json.loads((arguments.data / "cases.json").read_text())["speed"]:
            file = unpacked(arguments.data / case["file"], folder)
            jobs.append((f"stream {file.stem} {case['query']['min_utility']}", str(file), case["query"]))
        best: dict[str, list[float]] = {}
        for _ in range(2):
            for place, source in enumerate([arguments.other, HERE / "src"]):
                env = {"PYTHONPATH": str(source)}
                times = {
                    f"huim {name}": min(run([*HUIM, *words], env=env).seconds for _ in range(3))
                    for name, words in commands.items()
                }
                times |= json.loads(run([sys.executable, "-c", TIMER, json.dumps(jobs)], env=env).output)
                for name, seconds in times.items():
                    pair = best.setdefault(name, [float("inf")] * 2)
                    pair[place] = min(pair[place], seconds)
    rows = [[name, other, own, other / own] for name, (other, own) in best.items()]
    print_ratios("Beside the other version", ["work", "other s", "this s", "faster x"], rows)


if __name__ == "__main__":
    main()
