"""One server for pages and kernels: a single origin, on loopback, behind a fresh token."""

import secrets
import socket
import tempfile
from html import escape
from pathlib import Path
from typing import Any

from jupyter_server.auth import IdentityProvider
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from tornado import web
from traitlets.config import Config

from claimbook.live.thebe import thebe_folder

HOST = "127.0.0.1"


class SameOriginIdentity(IdentityProvider):
    """Jupyter lets a token excuse a foreign origin; we do not."""

    def should_check_origin(self, handler: web.RequestHandler) -> bool:
        return True


class Files(JupyterHandler, web.StaticFileHandler):
    """Static files for the token's holder. Pages gain the scripts that make them live."""

    async def get(self, path: str, include_body: bool = True) -> None:
        self.path = self.parse_url_path(path)
        if not self.current_user or not self.check_origin():
            self.set_status(403)
            self.write("Open the address that `make live` printed, token included.")
        elif not path.endswith(".html"):
            await web.StaticFileHandler.get(self, path, include_body)
        elif file := self.validate_absolute_path(
            self.root, self.get_absolute_path(self.root, self.path)
        ):
            token = escape(self.token or "")
            scripts = (
                '<link rel="stylesheet" href="/live/live.css">'
                f'<script defer src="/live/live.js" data-token="{token}"></script>'
            )
            self.set_header("Cache-Control", "no-store")
            self.write(Path(file).read_text("utf-8").replace("</head>", f"{scripts}</head>", 1))

    def compute_etag(self) -> None:
        return None


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise SystemExit(
            f"Cannot listen on port {port} ({error}). "
            "Stop what is using it, or choose another: make live PORT=8900"
        ) from None


def serve(root: Path, port: int) -> None:
    """Serve ``root/_build/html`` until interrupted; Jupyter then stops every kernel."""
    _require_free(port)
    build = root / "_build"
    folders = {
        "book": build / "html",
        "thebe": thebe_folder(build),
        "live": Path(__file__).with_name("static"),
    }
    token = secrets.token_hex(24)
    settings: dict[str, Any] = {
        "ServerApp": {
            "ip": HOST,
            "port": port,
            "port_retries": 0,
            "root_dir": str(root / "chapters"),
            "default_url": "/book/index.html",
            "identity_provider_class": SameOriginIdentity,
            "terminals_enabled": False,
            "open_browser": False,
            "answer_yes": True,
            "allow_root": True,
            "log_level": "ERROR",
        },
        "IdentityProvider": {"token": token},
        # Over TCP, other users of the machine could read a kernel's outputs.
        "KernelManager": {"transport": "ipc"},
        # A closed tab leaves its kernel behind.
        "MappingKernelManager": {"cull_idle_timeout": 600},
    }
    app = ServerApp.instance(config=Config(settings))
    # The reader's own Jupyter settings must not loosen these.
    app.load_config_file = lambda *args, **kwargs: None  # type: ignore[method-assign]
    # Private, and short enough for a socket's path.
    runtime = tempfile.TemporaryDirectory()
    app.runtime_dir = runtime.name
    app.initialize(argv=[], find_extensions=False)
    routes = [(f"/{name}/(.*)", Files, {"path": str(folder)}) for name, folder in folders.items()]
    app.web_app.add_handlers(".*", routes)
    address = f"http://{HOST}:{port}/book/index.html?token={token}"
    app.io_loop.add_callback(
        print, f"The live book is at\n\n    {address}\n\nCtrl-C stops it.", flush=True
    )
    with runtime:
        app.start()
