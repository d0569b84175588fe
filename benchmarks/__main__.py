"""Run the jobs on one thread and print a Markdown table."""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from functools import cache

from benchmarks import jobs
from benchmarks.harness import Contender, Job, Measurement, Skipped

COLUMNS = ["Job", "Ours, ms", "Peer", "Peer, ms", "Speed-up", "Target", "Met", "Error", "Peak MB"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the jobs whose name and peer hold all these")
    parser.add_argument("--list", action="store_true", help="name the jobs without running them")
    options = parser.parse_args()
    for variable in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{variable}_NUM_THREADS"] = "1"

    words = [word.lower() for word in options.words]
    chosen = [job for job in all_jobs() if all(word in title(job).lower() for word in words)]
    if not chosen:
        parser.error("no job matches; --list names them")
    if options.list:
        print(*map(title, chosen), sep="\n")
        return
    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    for job in chosen:
        try:
            print_row(compare(job))
        except Skipped as reason:
            print_row([job.name, "", f"skipped: {reason}", *[""] * (len(COLUMNS) - 3)])


def all_jobs() -> list[Job]:
    names = [f"{jobs.__name__}.{module.name}" for module in pkgutil.iter_modules(jobs.__path__)]
    return [job for name in names for job in importlib.import_module(name).JOBS]


def title(job: Job) -> str:
    return job.name + (f" against {job.peer.label}" if job.peer else "")


@cache
def run(contender: Contender) -> Measurement:
    """A fresh process has its own peak memory, and reads the thread settings."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(contender.function, *contender.arguments).result()


def compare(job: Job) -> list[str]:
    both = [run(contender) for contender in (job.ours, job.peer) if contender]
    ours, speedup = both[0], both[-1].seconds / both[0].seconds
    targets = {}
    if job.speedup is not None:
        targets[f"≥ {job.speedup:.2g}" if job.speedup < 1 else f"≥ {job.speedup:g}"] = (
            speedup >= job.speedup
        )
    if job.most_error is not None:
        targets[f"error ≤ {job.most_error:g}"] = ours.error <= job.most_error
    if job.most_megabytes is not None:
        targets[f"≤ {job.most_megabytes:g} MB"] = ours.megabytes <= job.most_megabytes
    peer = (
        [job.peer.label, digits(1e3 * both[1].seconds), digits(speedup)] if job.peer else [""] * 3
    )
    return [
        job.name,
        digits(1e3 * ours.seconds),
        *peer,
        ", ".join(targets),
        ("yes" if all(targets.values()) else "**no**") if targets else "",
        " / ".join(f"{side.error:.2g}" for side in both),
        " / ".join(f"{side.megabytes:.0f}" for side in both),
    ]


def digits(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
