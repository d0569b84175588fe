"""The live server that `make live` starts, on this machine's loopback."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from claimbook.site.browser import open_typeset

COMMAND = [sys.executable, "-m", "claimbook.live", "--port"]
PATIENCE = {"timeout": 90_000}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(root):
    command = [*COMMAND, str(free_port())]
    # A shell's background job ignores Ctrl-C, and so would a server that it starts.
    heed_interrupt = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, cwd=root, stdout=subprocess.PIPE, text=True, preexec_fn=heed_interrupt
    ) as server:
        try:
            yield server, next(line.strip() for line in server.stdout if "http://" in line)
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def root(site, require):
    require(shutil.which("npm"), "live tests: npm is not installed")
    return site.parents[1]


@pytest.fixture(scope="module")
def address(root):
    with serving(root) as (_, address):
        yield address


def status(address, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def open_chapter(page, address):
    open_typeset(page, address.replace("index.html", "chapters/thesis/2-1-eigenvalues.html"))


def run(cell, source=None):
    if source is not None:
        cell.get_by_role("button", name="Edit").click()
        cell.locator("textarea").fill(source)
    cell.get_by_role("button", name="Run").click()
    return cell.get_by_role("status")


@pytest.mark.parametrize("path", ["/api/kernels", "/book/chapters/index.html"])
def test_server_wants_the_token_and_its_own_origin(address, path):
    signed = f"{path}?{urlsplit(address).query}"
    assert status(address, signed) == 200
    assert status(address, path) == 403
    assert status(address, f"{path}?token=wrong") == 403
    assert status(address, signed, Origin="http://127.0.0.1:1") in (403, 404)


def test_an_edited_cell_runs_and_a_broken_claim_shows_red(page, address):
    open_chapter(page, address)
    cell = page.locator(".cell", has_text="Dense eigenvalues equal the formula")
    source = cell.locator("textarea").input_value()
    expect(run(cell, source.replace("400", "123"))).to_have_text("Done.", **PATIENCE)
    expect(cell.locator(".cb-passed")).to_contain_text("123 cases")
    expect(cell.locator(".cb-verdict")).to_contain_text("proved")
    expect(cell.locator(".live-output mjx-container").first).to_be_visible()
    expect(page.locator(".live-output img")).to_have_count(1)

    broken = source.replace("covariance(size)", "1.01 * covariance(size)")
    expect(run(cell, broken)).to_have_text("Failed.", **PATIENCE)
    expect(cell.locator(".cb-failed")).to_be_visible()

    expect(run(cell, "sp.sqrt(2) / 3")).to_have_text("Done.", **PATIENCE)
    expect(cell.locator(".live-output mjx-msqrt")).to_be_visible()


def test_a_dead_kernel_is_explained_and_replaced(page, address):
    open_chapter(page, address)
    cell = page.locator(".cell").first
    expect(run(cell, "import os; os._exit(1)")).to_contain_text("kernel died", **PATIENCE)
    expect(run(cell, "6 * 7")).to_have_text("Done.", **PATIENCE)
    expect(cell.locator(".live-output")).to_contain_text("42")


def test_interrupt_leaves_no_process(root):
    with serving(root) as (server, address):
        assert status(address, f"/api/kernels?{urlsplit(address).query}", "POST") == 201
        parent = psutil.Process(server.pid)
        kernels = parent.children(recursive=True)
        assert kernels
        server.send_signal(signal.SIGINT)
        assert psutil.wait_procs([parent, *kernels], timeout=60)[1] == []


def test_a_busy_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [*COMMAND, str(listener.getsockname()[1])]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert re.match(r"Cannot listen on port .* make live PORT=", result.stderr)


def test_a_missing_npm_is_explained(tmp_path):
    command, bare = [*COMMAND, str(free_port())], os.environ | {"PATH": ""}
    result = subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Install Node.js" in result.stderr
