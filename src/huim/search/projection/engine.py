"""The Python side of the projection engine: it makes the kernels' memory and hands out work."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from huim.arrays import Array, Ints
from huim.compiled.primitives import LANES
from huim.machine import free_memory
from huim.search.buffer import Buffer
from huim.search.data import Baskets
from huim.search.engine import Branches, Cutoff
from huim.search.goal import Goal
from huim.search.prepare import given, longest
from huim.search.projection import bond
from huim.search.projection.rows import MOST_SLOTS
from huim.search.projection.sparse import ENTRIES_AT_ONCE
from huim.search.projection.state import BASKETS, NODE, PICK, SPARSE, TALLY, Cover, Level, Rules, Work
from huim.search.projection.table import TABLE_SIZE
from huim.search.projection.walk import DONE, NEEDS_MEMORY, Search, walk
from huim.search.scratch import scratch
from huim.search.words import LARGEST

EFFORT = 2_000_000  # a few milliseconds
FIRST_ARENA = 2**18
NOTHING = np.zeros(0, np.int64)


class Task(NamedTuple):
    """A node, its level, and the branches to search."""

    node: Array
    path: Ints
    memory: Ints
    branches: Branches


class Projection:
    """The search for one goal. `exclude` has been taken out of the baskets."""

    def __init__(self, baskets: Baskets, goal: Goal) -> None:
        self._baskets, self._goal = baskets, goal
        self._root: Task | None = None
        self.cutoff = Cutoff()
        """What `prepare` may leave out. It can be called again with another."""

    @cached_property
    def longest(self) -> int:
        return longest(self._baskets)

    @cached_property
    def rules(self) -> Rules:
        return _rules(self._baskets, self._goal, self.longest)

    @cached_property
    def columns(self) -> tuple[Ints, Ints, Ints]:
        return bond.columns(self._baskets) if self._goal.min_bond else (NOTHING, NOTHING, NOTHING)

    @cached_property
    def baskets(self) -> Level:
        return _as_level(*given(self._baskets, self._goal.include))

    def prepare(self, buffer: Buffer) -> Task:
        """Return the root's branches. A wide root costs more than a short round of top-k, so it is kept."""
        root, self._root, cutoff = self._root, None, self.cutoff
        if root is not None and root.node["floor"][0] > cutoff.utility:
            root, cutoff = None, Cutoff(cutoff.utility // 8)  # the next rounds may come down further
        root = root or self._visit_root(buffer, cutoff)
        if root.node["layout"][0] == SPARSE and len(root.path) == 0:
            self._root = root
        return root._replace(branches=Branches.of(self._order_root(root)))

    def _visit_root(self, buffer: Buffer, cutoff: Cutoff) -> Task:
        """Visit the node whose path is `include`."""
        baskets, goal = self._baskets, self._goal
        path = np.array(goal.include, np.int64)
        start = np.zeros(1, NODE)
        start["layout"], start["length"] = BASKETS, len(path)
        start["threshold"] = goal.thresholds[path].min(initial=LARGEST)
        start["floor"] = goal.thresholds.min(initial=LARGEST)
        worker = Worker(self, 3 * len(self.baskets.items) + 4 * baskets.size)
        worker.step(Task(start, path, NOTHING, Branches.of(np.array([baskets.n_items]))), buffer, cutoff, 1)
        return worker.give_root()

    def worker(self) -> "Worker":
        return Worker(self, 0)

    def _order_root(self, root: Task) -> Ints:
        order = root.branches.order
        if (part := self._goal.part) is not None:
            codes = root.memory[3 * root.node["picked"][0] + 1 :].view(np.int32)
            order = order[part.first[codes[order]]]
        # The last branches are small and hold the best items, so they raise a top k's cutoff early.
        return order[::-1] if self._goal.top_k else order


class Worker:
    def __init__(self, engine: Projection, arena_size: int) -> None:
        self._engine = engine
        self._task: Task | None = None
        self._work = _new_work(engine, arena_size)

    def step(self, task: Task, buffer: Buffer, cutoff: Cutoff, effort: int = 0) -> bool:
        if task is not self._task:
            self._task = task
            self._work.nodes[:1] = task.node
            self._work.nodes["branch"][0] = -1
            self._work.path[: len(task.path)] = task.path
        search = Search(self._engine.baskets, self._engine.rules, cutoff, task.memory, task.branches)
        while (status := walk(search, self._work, buffer, effort or EFFORT)) == NEEDS_MEMORY:
            self._grow()
        return status != DONE

    def split(self) -> Task | None:
        """Give up the branches that are left at the highest level that has some."""
        nodes = self._work.nodes[1 : self._work.depth[0] + 1]
        unfinished = np.flatnonzero(nodes["branch"] >= nodes["tabled"])
        if len(unfinished) == 0:
            return None
        task = self._hand_over(unfinished[0] + 1)
        memory = scratch(len(task.memory))
        memory[:] = task.memory
        return task._replace(memory=memory)

    def give_root(self) -> Task:
        """Give up the first level, with the arena that it is in."""
        if self._work.depth[0] == 0:
            return Task(np.zeros(1, NODE), NOTHING, NOTHING, Branches.of(NOTHING))
        return self._hand_over(1)

    def tallies(self) -> Counter[str]:
        return Counter(candidates=int(self._work.visited[0]))

    def _hand_over(self, depth: int) -> Task:
        node = self._work.nodes[depth : depth + 1].copy()
        at, end, length, branch, tabled = node[["at", "end", "length", "branch", "tabled"]].item()
        self._work.nodes["branch"][depth] = -1
        node["at"], node["end"] = 0, end - at
        order = np.arange(branch, max(0, min(branch, tabled - 1)) - 1, -1)  # the table is one branch
        return Task(node, self._work.path[:length].copy(), self._work.arena[at:end], Branches.of(order))

    def _grow(self) -> None:
        node = self._work.nodes[self._work.depth[0] + 1]
        size = int(max(node["end"], len(self._work.arena))) * 3 // 2
        if size > 64 * FIRST_ARENA and 8 * size > free_memory():
            raise MemoryError
        arena = scratch(size)
        arena[: node["at"]] = self._work.arena[: node["at"]]
        self._work = self._work._replace(arena=arena)


def _rules(baskets: Baskets, goal: Goal, longest: int) -> Rules:
    closes = np.full(baskets.n_items, goal.kind == "closed")
    if goal.kind == "maximal" and goal.max_length >= longest and not goal.min_bond:
        # Adding an item that all of a result's baskets have, at no loss, gives another result.
        closes[:] = True
        closes[baskets.items[baskets.utilities < 0]] = False
    return Rules(
        thresholds=goal.thresholds,
        per_item=bool(np.any(goal.thresholds != goal.thresholds[:1])),
        min_support=max(1, goal.min_support),
        min_length=goal.min_length,
        max_length=goal.max_length,
        bounds_add_up=goal.max_length >= longest and bool(baskets.utilities.min(initial=0) >= 0),
        closing=bool(closes.any()),
        closes=closes,
        maximal=goal.kind == "maximal",
        has_tables=goal.kind == "all" and not goal.min_bond,
        bond=bond.whole_numbers(goal.min_bond, baskets.size),
        ranks=NOTHING if goal.part is None else goal.part.rank,
    )


def _as_level(baskets: Baskets, prefixes: Ints) -> Level:
    unused = dict.fromkeys(("weights", "masks", "bounds", "use_starts", "uses"), NOTHING)
    codes = np.arange(baskets.n_items, dtype=np.int32)
    return Level(
        codes, prefixes, utilities=baskets.utilities, starts=baskets.starts, items=baskets.items, **unused
    )


def _new_work(engine: Projection, arena_size: int) -> Work:
    """Make one thread's memory. Most of it is never touched, and so costs nothing."""
    items, rows, depth = len(engine.baskets.codes) + 1, len(engine.baskets.prefixes) + 1, engine.longest + 3

    def words(size: int) -> Ints:
        return np.zeros(size, np.int64)

    starts, places, bits = engine.columns
    covered = words(places.max(initial=0) + 1)
    return Work(
        depth=words(1),
        visited=words(1),
        nodes=np.zeros(depth, NODE),
        path=words(depth),
        arena=scratch(arena_size + FIRST_ARENA),
        picks=scratch(rows, PICK),
        entries=words(ENTRIES_AT_ONCE + engine.longest + 2 * LANES),
        tallies=np.zeros(items, TALLY),
        candidates=scratch(items, TALLY),
        sources=words(items),
        targets=np.full(items, -1, np.int32),
        places=np.empty(items, np.int32),
        slots=scratch(MOST_SLOTS, np.int32),
        keys=scratch(rows),
        table=scratch(TABLE_SIZE),
        words=scratch(items + 3 * LANES),
        ordered=words(items),
        cover=Cover(starts, places, bits, words(len(bits)), covered, words(depth), words(depth), words(1)),
    )
