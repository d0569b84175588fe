"""`import credsets` in a new interpreter. The error counts the heavy packages that it loads."""

import resource
import subprocess
import sys

from benchmarks.harness import Contender, Job, Measurement, megabytes

SCRIPT = """
import sys, time
start = time.process_time()
import credsets
print(time.process_time() - start, len({"matplotlib", "sympy", "IPython"} & set(sys.modules)))
"""


def ours() -> Measurement:
    output = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=True).stdout
    seconds, heavy = map(float, output.split())
    return Measurement(seconds, heavy, megabytes(resource.RUSAGE_CHILDREN))


JOBS = [Job("Import", Contender("ours", ours), most_error=0)]
