"""Fetch Thebe's browser bundle from npm."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

PACKAGE = "thebe-core@0.5.0"


def thebe_folder(build: Path) -> Path:
    """The folder with ``thebe-core.min.js``, fetched on first use."""
    folder = build / PACKAGE
    if folder.exists():
        return folder
    npm = shutil.which("npm")
    if npm is None:
        raise SystemExit(
            "Running cells in the page needs npm, once, to fetch Thebe. Install Node.js 26 "
            "(https://nodejs.org) and try again. `make book` works without it."
        )
    build.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        # The bundle is self-contained, so `pack` spares us its many build dependencies.
        fetch = subprocess.run([npm, "pack", PACKAGE], cwd=scratch, capture_output=True, text=True)
        if fetch.returncode:
            raise SystemExit(f"npm could not fetch {PACKAGE}; check the network.\n{fetch.stderr}")
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            bundle = [m for m in archive if m.name.startswith("package/dist/lib/") and m.isfile()]
            staged = Path(scratch, "bundle")
            staged.mkdir()
            for member in bundle:
                content = archive.extractfile(member)
                assert content is not None
                (staged / Path(member.name).name).write_bytes(content.read())
        staged.rename(folder)
    return folder
