"""What a job is, and how one contender is timed."""

import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

# A contender is run until it has used this much CPU time, in seconds, and at least this often:
# what a run pays for fresh memory varies widely.
BUDGET, RUNS = 2.0, 5


class Skipped(Exception):
    """A contender cannot run here; the message says why."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    error: float
    megabytes: float


@dataclass(frozen=True)
class Contender:
    """A module-level function that returns a `Measurement`, and its arguments.

    It runs once, in a process of its own, however many jobs name it. Import a peer inside it.
    """

    label: str
    function: Callable[..., Measurement]
    arguments: tuple[object, ...] = ()


@dataclass(frozen=True)
class Job:
    """A row of the table. `speedup` is the least acceptable ratio of the peer's time to ours."""

    name: str
    ours: Contender
    peer: Contender | None = None
    speedup: float | None = None
    most_error: float | None = None
    most_megabytes: float | None = None


def measure[Result](run: Callable[[], Result], error: Callable[[Result], float]) -> Measurement:
    """Return the least CPU time of `run`, its result's error, and the process's peak memory."""
    times: list[float] = []
    while True:
        start = time.process_time()
        result = run()
        times.append(time.process_time() - start)
        if sum(times) > BUDGET and len(times) >= RUNS:
            break
        del result
    peak = megabytes(resource.RUSAGE_SELF)
    return Measurement(min(times), float(error(result)), peak)


def megabytes(who: int) -> float:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
