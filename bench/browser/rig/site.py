"""A web site on loopback, made of folders and of routes that are functions."""

import json
import mimetypes
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from rig.programs import TOOLS


@dataclass(frozen=True)
class Response:
    body: bytes
    kind: str = "text/html; charset=utf-8"
    status: int = 200


def html(title: str, body: str) -> Response:
    head = f"<!doctype html><meta charset=utf-8><link rel=icon href=data:,><title>{title}</title>"
    return Response(f"{head}<h1>{title}</h1>{body}".encode())


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value).encode(), "application/json", status)


# Takes the request's body, or else its query.
Route = Callable[[str], Response]


class Site(ThreadingHTTPServer):
    """Serves the widget pages at its root, and remembers what they send to `/save`."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.saved: list[str] = []
        self.routes: dict[str, Route] = {"/save": self.save}
        self.folders = [TOOLS / f"{pages}/pages/{pages}/dist" for pages in ("widgets", "kits")]
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, path: str, response: Response) -> str:
        self.routes[path] = lambda _: response
        return self.url + path

    def save(self, sent: str) -> Response:
        self.saved.append(sent)
        return Response(b"Recorded", "text/plain")

    def respond(self, path: str, sent: str) -> Response:
        if path in self.routes:
            return self.routes[path](sent)
        files = (folder / Path(path).relative_to("/") for folder in self.folders)
        if file := next(filter(Path.is_file, files), None):
            return Response(file.read_bytes(), mimetypes.guess_type(file)[0] or "application/octet-stream")
        return Response(b"", status=204 if path == "/favicon.ico" else 404)

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that closes drops its connections."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Site

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        response = self.server.respond(address.path, body or address.query)
        head = [
            f"HTTP/1.1 {response.status} {HTTPStatus(response.status).phrase}",
            f"Content-Type: {response.kind}",
            f"Content-Length: {len(response.body)}",
            # Bundles have their hash in their name, and are cached as on a real site.
            f"Cache-Control: {'max-age=3600' if address.path.startswith('/assets/') else 'no-store'}",
        ]
        # One write, sent at once: two would meet a delayed ACK and add 40 ms to every server's time.
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.wfile.write("\r\n".join([*head, "", ""]).encode() + response.body)

    do_POST = do_OPTIONS = do_GET
