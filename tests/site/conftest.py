"""Fixtures for the built site. `make test` builds it first."""

import json
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from claimbook.site.browser import MISSING, find_chromium, launch

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def require():
    """Skip for want of a program, except in CI, where nothing may be skipped."""

    def require(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return require


@pytest.fixture(scope="session")
def site():
    folder = ROOT / "_build/html"
    assert (folder / "claims.json").exists(), "run `make book` first"
    return folder


@pytest.fixture(scope="session")
def claims(site):
    return {
        claim["id"]: claim for claim in json.loads((site / "claims.json").read_text())["claims"]
    }


@pytest.fixture(scope="module")
def browser(require):
    require(find_chromium(), f"browser tests: {MISSING}")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    """A phone-sized page that fails its test on any script error or outside request."""
    context = browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True)
    context.set_default_timeout(90_000)
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    local = ("http://127.0.0.1:", "file:", "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    yield page
    context.close()
    assert faults == []


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def address(site):
    """The site under a sub-path, as on GitHub Pages."""
    handler = partial(QuietHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()
