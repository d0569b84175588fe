"""The book's random numbers."""

import os

import numpy as np

SEED_VARIABLE = "BOOK_SEED"


def book_seed() -> int:
    """The seed of this run: ``make book SEED=7`` sets it, and it is 0 otherwise."""
    return int(os.environ.get(SEED_VARIABLE) or 0)


def random_stream(name: str) -> np.random.Generator:
    """A generator that depends only on ``name`` and the book's seed.

    A cell that draws from its own stream gives the same numbers whatever ran before it.
    """
    return np.random.default_rng([book_seed(), *name.encode()])
