"""``python -m benchmarks.mutation [--count N] [--seed K] [NAME ...]``, from the project's root."""

import argparse
import os
import queue
import tempfile
import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.mutation.mutants import Mutant, draw, population
from benchmarks.mutation.workspace import PYTEST, Workspace, reaching

TARGET = 0.95
HARMLESS = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))

Commands = Callable[[Mutant], list[list[str]]]


class Trial:
    """Runs mutants side by side, each in a workspace of its own."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.spaces = [Workspace(root, scratch / str(k)) for k in range(os.cpu_count() or 1)]
        self.free: queue.Queue[Workspace] = queue.Queue()
        for space in self.spaces:
            self.free.put(space)

    def survivors(self, mutants: list[Mutant], commands: Commands) -> list[Mutant]:
        def survives(mutant: Mutant) -> bool:
            space = self.free.get()
            file = space.folder / mutant.path
            source = file.read_text("utf-8")
            file.write_text(changed := mutant.applied(source), "utf-8")
            alive = all(space.passes(*command) for command in commands(mutant))
            file.write_text(source, "utf-8")
            self.free.put(space)
            line = changed.splitlines()[mutant.line - 1].strip()
            fate = "survives" if alive else "caught  "
            print(f"{fate} {mutant.name} {mutant.path}:{mutant.line}: {line}", flush=True)
            return alive

        with ThreadPoolExecutor(len(self.spaces)) as pool:
            fates = list(pool.map(survives, mutants))
        return [mutant for mutant, alive in zip(mutants, fates, strict=True) if alive]

    def survive_tests(self, mutants: list[Mutant]) -> list[Mutant]:
        print("Tracing the tests, then running those that reach each fault.", flush=True)
        trace = self.spaces[0].trace_tests()
        tests = {mutant: reaching(trace, mutant.path, mutant.line) for mutant in mutants}
        return self.survivors(mutants, lambda m: [[*PYTEST, *tests[m]]] if tests[m] else [])

    def survive_chapters(self, mutants: list[Mutant]) -> list[Mutant]:
        print("Tracing the chapters, then running those that reach each survivor.", flush=True)
        space = self.spaces[0]
        with ThreadPoolExecutor(len(self.spaces)) as pool:
            traces = list(pool.map(space.trace_chapter, space.chapters))
        scripts = {
            mutant: [[s] for trace in traces for s in reaching(trace, mutant.path, mutant.line)]
            for mutant in mutants
        }
        return self.survivors(mutants, scripts.__getitem__)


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
    mutants = named if options.names else draw(possible, options.count, options.seed)
    if not mutants:
        parser.error("no such fault")
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(root, Path(scratch))
        alive = trial.survive_tests(mutants)
        by_tests = len(mutants) - len(alive)
        unexplained = [mutant for mutant in alive if mutant.name not in HARMLESS]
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
