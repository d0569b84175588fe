"""What a child process does: trace or run tests and chapters against one copy of the engine.

Nothing here imports the project at the top, so that each child meets the engine afresh.
"""

import os
import pickle
import resource
import runpy
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import coverage
import pytest

CHAPTERS, TRACE, LOG = "chapters", "trace.pickle", "log.txt"
PYTEST = ["-qx", "--tb=line", "--assert=plain", "--disable-plugin-autoload", "-pno:cacheprovider"]
# A fault hangs once a check takes this many times its usual CPU time, and a few seconds more.
SLOWDOWN, GRACE = 5, 10.0
MEMORY = 6 * 2**30


@dataclass(frozen=True)
class Check:
    """A test or a chapter, with its CPU time and the engine's lines that it runs."""

    name: str
    seconds: float
    lines: dict[Path, set[int]]


@contextmanager
def _limited(check: Check) -> Iterator[None]:
    """The timer counts CPU time, so a busy machine is not taken for a hang. Its signal kills."""
    signal.setitimer(signal.ITIMER_PROF, SLOWDOWN * check.seconds + GRACE)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)


class _Tracer:
    def __init__(self) -> None:
        self.coverage = coverage.Coverage(data_file=None, include="lib/credsets/*")
        self.coverage.set_option("run:core", "ctrace")  # the default cannot tell tests apart
        self.checks: list[Check] = []

    @contextmanager
    def tracing(self, name: str) -> Iterator[None]:
        self.coverage.switch_context(name)
        start = time.process_time()
        yield
        self.checks.append(Check(name, time.process_time() - start, {}))
        self.coverage.switch_context("")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        with self.tracing(item.nodeid):
            return (yield)

    def with_lines(self) -> list[Check]:
        data, checks = self.coverage.get_data(), {check.name: check for check in self.checks}
        for file in data.measured_files():
            path = Path(file).relative_to(Path.cwd())
            for line, names in data.contexts_by_lineno(file).items():
                for name in filter(None, names):
                    checks[name].lines.setdefault(path, set()).add(line)
        return self.checks


class _Selection:
    def __init__(self, checks: list[Check]) -> None:
        self.checks = {check.name: check for check in checks}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        found = {item.nodeid: item for item in items}
        items[:] = [found[name] for name in self.checks if name in found]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        with _limited(self.checks[item.nodeid]):
            return (yield)


def _enter(folder: Path) -> None:
    os.chdir(folder)
    with open(LOG, "w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    sys.path[:0] = [str(folder / "lib"), str(folder)]
    # Bytecode is dated to the second, and would outlive a quick change of its source.
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    with _limited(Check("import", 0, {})):
        import credsets
    if not Path(credsets.__file__).is_relative_to(folder):
        raise SystemExit(f"{credsets.__file__} was imported in place of the copy")


def trace(folder: Path, target: str) -> None:
    """Run a chapter, or the tests under a path, and store a ``Check`` for each."""
    _enter(folder)
    tracer = _Tracer()
    with tracer.coverage.collect():
        if target.startswith(CHAPTERS):
            with tracer.tracing(target):
                runpy.run_path(target, run_name="__main__")
        elif status := pytest.main([*PYTEST, target], [tracer]):
            raise SystemExit(status)
    Path(TRACE).write_bytes(pickle.dumps(tracer.with_lines()))


def run_tests(folder: Path, tests: list[Check]) -> None:
    """Run the tests in order. Exit with an error at the first that fails."""
    _enter(folder)
    files = sorted({test.name.partition("::")[0] for test in tests})
    # Collecting the tests runs the engine too.
    signal.setitimer(signal.ITIMER_PROF, SLOWDOWN * GRACE)
    raise SystemExit(pytest.main([*PYTEST, *files], [_Selection(tests)]))


def run_chapter(folder: Path, chapter: Check) -> None:
    _enter(folder)
    with _limited(chapter):
        runpy.run_path(chapter.name, run_name="__main__")
