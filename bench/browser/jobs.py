"""The jobs, and the site that serves them and checks that each was done."""

import socket
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Job:
    """Open `path`, look for `button`, fill the fields, press it, and read `#result`, which must show `done`."""

    name: str
    path: str
    html: str
    button: str
    done: str
    fields: tuple[tuple[str, str], ...] = ()
    large: bool = False


def page(title: str, body: str) -> str:
    return f"<!doctype html><meta charset=utf-8><link rel=icon href=data:,><title>{title}</title><h1>{title}</h1>{body}"


def form(name: str, fields: tuple[tuple[str, str], ...]) -> Job:
    inputs = "".join(f"<p><label>{label} <input name=f></label>" for label, _ in fields)
    done = "&".join(f"f={value}" for _, value in fields)
    html = page("Contact", f"<form action=/done>{inputs}<p><button>Send</button></form>")
    return Job(name, f"/form{len(fields)}", html, "Send", done, fields)


def table(rows: int) -> Job:
    row = "<tr><td>Order {0}<td>Customer {0}<td>Open<td><button name=shipped value={0}>Ship {0}</button>"
    html = page("Orders", "<form action=/done><table>" + "".join(map(row.format, range(1, rows + 1))) + "</table></form>")
    return Job(f"{rows:,}-row table", f"/table{rows}", html, f"Ship {rows}", f"shipped={rows}", large=True)


SEARCH = """<label>Query <input id=q></label><button id=go>Search</button><p id=result></p><script>
go.onclick = async () => { result.textContent = await (await fetch(`/api?q=${q.value}`)).text(); history.pushState(0, '', '/found') }
</script>"""
PROSE = "".join(f"<h2>Part {n}</h2><p>{'Plain words fill a long article. ' * 25}<a href=#p{n}>Note {n}</a>" for n in range(150))

JOBS = [
    form("Form", (("Name", "Ada"), ("Email", "ada"), ("City", "Oslo"))),
    table(500),
    form("20-field form", tuple((f"Field {n:02}", f"v{n}") for n in range(20))),
    Job("Search by fetch", "/search", page("Search", SEARCH), "Search", "q=kettle", (("Query", "kettle"),)),
    Job("Long article", "/terms", page("Terms", PROSE + "<form action=/done><button name=read value=all>I agree</button></form>"),
        "I agree", "read=all", large=True),
    table(3000),
]


class Site(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.done: list[str] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that closes drops its connections."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Site

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        body = next((job.html for job in JOBS if job.path == address.path), "")
        if address.path in ("/done", "/api"):
            self.server.done.append(address.query)
            body = "Recorded " + address.query
            if address.path == "/api":
                time.sleep(0.03)
            else:
                body = page("Thanks", f"<p id=result>{body.replace('&', '&amp;')}</p>")
        data = body.encode()
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nCache-Control: no-store\r\nContent-Length: {len(data)}\r\n\r\n"
        self.wfile.write(head.encode() + data)
