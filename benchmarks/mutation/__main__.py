"""``python -m benchmarks.mutation [--count N] [--seed K] [NAME ...]``, from the project's root."""

import argparse
import os
import queue
import tempfile
import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, compress
from pathlib import Path

from benchmarks.mutation.checks import CHAPTERS
from benchmarks.mutation.mutants import Mutant, draw, population
from benchmarks.mutation.workspace import Workspace

TARGET = 0.95
EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))


class Trial:
    """Runs faults side by side, in one workspace for each core."""

    def __init__(self, root: Path, scratch: Path) -> None:
        cores = os.process_cpu_count() or 1
        self.spaces = [Workspace(root, scratch / str(k)) for k in range(cores)]

    def survive_tests(self, mutants: list[Mutant]) -> list[Mutant]:
        print("Tracing the tests, then running those that reach each fault.", flush=True)
        files = self.spaces[0].find("tests/credsets/**/test_*.py")
        return self._survivors(mutants, ["lib/credsets", *files])

    def survive_chapters(self, mutants: list[Mutant]) -> list[Mutant]:
        print("Tracing the chapters, then running those that reach each survivor.", flush=True)
        return self._survivors(mutants, self.spaces[0].find(f"{CHAPTERS}/*/*.py"))

    def _survivors(self, mutants: list[Mutant], targets: list[str]) -> list[Mutant]:
        traced = list(chain.from_iterable(self._map(Workspace.trace, targets)))
        alive = self._map(lambda space, mutant: space.survives(mutant, traced), mutants)
        return list(compress(mutants, alive))

    def _map[Item, Result](
        self, job: Callable[[Workspace, Item], Result], items: list[Item]
    ) -> list[Result]:
        free: queue.Queue[Workspace] = queue.Queue()
        for space in self.spaces:
            free.put(space)

        def in_free_space(item: Item) -> Result:
            space = free.get()
            try:
                return job(space, item)
            finally:
                free.put(space)

        with ThreadPoolExecutor(len(self.spaces)) as pool:
            return list(pool.map(in_free_space, items))


def main() -> int:
    parser = argparse.ArgumentParser(description="Plant faults in the engine's formulas.")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tests-only", action="store_true", help="leave out the chapters")
    parser.add_argument("names", nargs="*", help="try just these faults")
    options = parser.parse_args()
    root = Path.cwd()
    possible = population(root)
    named = [mutant for mutant in possible if mutant.name in options.names]
    if unknown := set(options.names) - {mutant.name for mutant in named}:
        parser.error(f"no such fault: {', '.join(sorted(unknown))}")
    mutants = named or draw(root, possible, max(options.count, 0), options.seed)
    if not mutants:
        parser.error("no faults drawn: run this from the project's root, with a count above 0")
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(root, Path(scratch))
        alive = trial.survive_tests(mutants)
        by_tests = len(mutants) - len(alive)
        unexplained = [mutant for mutant in alive if mutant.name not in EQUIVALENT]
        equivalent = len(alive) - len(unexplained)
        if unexplained and not options.tests_only:
            unexplained = trial.survive_chapters(unexplained)
    caught = len(mutants) - equivalent - len(unexplained)
    print(
        f"\n{len(mutants)} faults of {len(possible)} possible: {by_tests} caught by tests, "
        f"{caught - by_tests} by chapters, {equivalent} equivalent, {len(unexplained)} unexplained."
    )
    return int(bool(unexplained) or caught < TARGET * len(mutants))


if __name__ == "__main__":
    raise SystemExit(main())
