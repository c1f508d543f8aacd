"""A loopback static host, with gzip and range requests."""

import mimetypes
import re
import threading
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from tests.bench.measure import gzipped

_TEXT = (".html", ".css", ".js", ".json", ".svg")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # The browser closes as soon as it has been timed.
            super().handle()

    def do_GET(self):
        # A request for any other host comes here as to a proxy, with a whole address.
        path = self.path.startswith("/") and self.server.files.get(
            unquote(urlsplit(self.path).path)
        )
        if not path:
            return self.send_error(404)
        size = path.stat().st_size
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        status, headers = 200, {"Content-Type": kind, "Accept-Ranges": "bytes"}
        if wanted := re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", "")):
            first, last = wanted.groups()
            span = (
                range(size)[int(first) : int(last or size) + 1]
                if first
                else range(size)[-int(last) :]
            )
            with path.open("rb") as file:
                file.seek(span.start)
                body = file.read(len(span))
            status, headers["Content-Range"] = 206, f"bytes {span.start}-{span.stop - 1}/{size}"
        elif path.suffix in _TEXT:
            body, headers["Content-Encoding"] = self.server.gzipped(path), "gzip"
        else:
            body = path.read_bytes()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.server.sent.append(len(body))
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """The server's `sent` lists the size of each body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.host = f"127.0.0.1:{server.server_port}"
        server.files = {f"/{p.relative_to(folder)}": p for p in folder.rglob("*") if p.is_file()}
        server.gzipped, server.sent = cache(gzipped), []
        # Nobody should wait while a large file is compressed.
        for path in server.files.values():
            if path.suffix in _TEXT and path.stat().st_size > 50_000:
                server.gzipped(path)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
