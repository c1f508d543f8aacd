"""`sitegen serve`: a loopback server over a site that is rebuilt when its study changes."""

import tempfile
import threading
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import click
from watchfiles import watch

from sitegen import api
from sitegen.cli.shared import progress
from sitegen.errors import SitegenError


class _Handler(SimpleHTTPRequestHandler):
    def send_head(self) -> Any:
        # Another site could otherwise read the study by pointing its own name at this machine.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            return super().send_error(HTTPStatus.MISDIRECTED_REQUEST)
        return super().send_head()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code == HTTPStatus.NOT_FOUND:
            page = Path(self.directory, "404.html").read_text("utf-8")
            self.error_message_format = page.replace("%", "%%")
        super().send_error(code, message, explain)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests would bury the build's messages."""


def _build(study: Path, out: str) -> None:
    with progress("Building") as advance:
        api.build(study, out, progress=advance)


def preview(study: Path, port: int) -> None:
    with tempfile.TemporaryDirectory(prefix="sitegen-") as out, suppress(KeyboardInterrupt):
        _build(study, out)
        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=out))
        except OSError as error:
            raise SitegenError(f"Port {port}: {error.strerror}. Try another --port.") from None
        with server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            announced = False
            # The first timeout shows that the watcher is running, so no early edit is missed.
            for changes in watch(study, rust_timeout=100, yield_on_timeout=True):
                if not announced:
                    click.echo(f"Serving http://127.0.0.1:{server.server_port}/ until Ctrl-C.")
                    announced = True
                if changes:
                    try:
                        _build(study, out)
                        click.echo("Rebuilt. Reload the page.")
                    except (SitegenError, OSError) as error:
                        click.echo(f"{error}\nStill serving the last good site.", err=True)
