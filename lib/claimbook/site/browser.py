"""The installed Chromium, for the PDF and for the site's tests."""

import os
import shutil

from playwright.sync_api import Browser, Page, Playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
MISSING = "no Chromium found: install it, or set CHROMIUM to its path"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, [os.environ.get("CHROMIUM", ""), *NAMES])), None)


def launch(playwright: Playwright) -> Browser:
    path = find_chromium()
    if path is None:
        raise SystemExit(MISSING)
    return playwright.chromium.launch(executable_path=path, args=QUIET)


def open_typeset(page: Page, address: str) -> None:
    """Load a page and wait for its mathematics."""
    page.goto(address)
    page.wait_for_function("window.MathJax?.startup?.promise")
    page.evaluate("async () => { await MathJax.startup.promise; await document.fonts.ready; }")
