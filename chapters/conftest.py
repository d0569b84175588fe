"""nbval compares each output's plain text, which holds the verdicts and none of the numbers."""

import os
from functools import partial
from tempfile import TemporaryDirectory

import nbval.kernel

from claimbook.execution import KERNEL_ENVIRONMENT, private_sockets

os.environ.update(KERNEL_ENVIRONMENT)


def pytest_configure(config):
    folder = TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    nbval.kernel.KernelManager = partial(nbval.kernel.KernelManager, **private_sockets(folder.name))


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
