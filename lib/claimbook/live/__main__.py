"""``python -m claimbook.live [--port PORT]``, from the book's root."""

import argparse
from pathlib import Path

from claimbook.live.server import serve

parser = argparse.ArgumentParser(description="Serve the built book with cells that run.")
parser.add_argument("--port", type=int, default=8899)
serve(Path.cwd(), parser.parse_args().port)
