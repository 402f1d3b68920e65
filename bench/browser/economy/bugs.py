"""Six planted bugs in the Vite and React shop of tests/pages/shop, and how each server gets to their causes."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from economy import players
from economy.jobs import Action, click
from economy.players import TURN, Lost, Player
from rig import programs
from rig.programs import NODE, TOOLS
from rig.site import Response, Site, as_json


@dataclass(frozen=True)
class Bug:
    name: str
    page: str
    # What shows the bug, unless loading the page does.
    button: str | None
    # A pattern for the words that explain it.
    cause: str
    # Where the cause is. Every player is told, so none pays for a wrong guess.
    place: Literal["console", "failed response", "response"]


BUGS = [
    Bug("A 422 for a misnamed field", "Checkout", "Place order", "customer_email is required", "failed response"),
    Bug("A 500 from the API", "Coupon", "Apply coupon", "no such table: coupons", "failed response"),
    Bug("A CORS block", "Shipping", "Get rates", "(?i)Access-Control-Allow-Origin|MissingAllowOrigin", "console"),
    Bug("An exception while rendering", "Cart", "Add kettle", r"(?s)reading 'reduce'.*Cart\.jsx", "console"),
    Bug("An import of a missing file", "Reviews", None, r"Failed to resolve import \W*\./ratings\.js", "console"),
    Bug("A 200 of another shape", "Stock", "Check stock", "units_left", "response"),
]


@contextmanager
def shop() -> Iterator[str]:
    """Runs Vite's development server, with an API behind its proxy."""
    api = Site()
    api.add("/api/orders", as_json({"detail": "customer_email is required"}, 422))
    api.add("/api/coupons", Response(b"sqlite3.OperationalError: no such table: coupons", "text/plain", 500))
    api.add("/api/rates", as_json({"NO": 12}))
    api.add("/api/stock", as_json({"units_left": 7}))
    port = programs.free_port()
    vite = TOOLS / "widgets/node_modules/.bin/vite"
    argv: programs.Argv = [NODE, vite, TOOLS / "widgets/pages/shop", "--host", "127.0.0.1", "--port", str(port)]
    with programs.folder() as home, programs.running(argv, home, API_ORIGIN=api.url):
        yield programs.origin_once_listening(port)


def api_request(pattern: str, listing: str) -> str:
    """The number by which a server's list of requests knows the last one to the API."""
    numbers = re.findall(pattern + r".*/api/", listing, re.MULTILINE)
    if not numbers:
        raise Lost("no request to the API is listed")
    return str(numbers[-1])


def probe_suite(suite: players.Suite, bug: Bug, ref: str | None) -> Iterator[str]:
    request = ["network", "request", "/api/"]
    if ref:
        yield suite.run(["click", ref], *([request] if bug.place == "response" else []))
    yield suite.run(["errors"], ["console"], ["snapshot"]) if bug.place == "console" else suite.run(request)


def probe_playwright(peer: players.Playwright, bug: Bug, ref: str | None) -> Iterator[str]:
    if ref:
        yield peer.call("browser_click", target=ref)
    if bug.place == "console":
        yield peer.call("browser_console_messages", level="error") if ref else peer.call("browser_snapshot")
        return
    index = api_request(r"^(\d+)", peer.call("browser_network_requests", static=False))
    yield peer.call("browser_network_request", index=int(index), part="response-body")


def probe_devtools(peer: players.DevTools, bug: Bug, ref: str | None) -> Iterator[str]:
    if not ref:
        yield peer.call("take_snapshot")
        return
    yield peer.call("click", uid=ref)
    if bug.place == "console":
        yield peer.call("list_console_messages", types=["error"], includeStackTraces=True)
        return
    number = api_request(r"reqid=(\d+)", peer.call("list_network_requests", resourceTypes=["fetch"]))
    yield peer.call("get_network_request", reqid=int(number))


def probe_agent_browser(peer: players.AgentBrowser, bug: Bug, ref: str | None) -> Iterator[str]:
    if not ref:
        yield peer.run(["snapshot"])
        return
    trigger = [["click", f"@{ref}"], ["wait", "700"]]
    if bug.place == "console":
        yield peer.run(*trigger, ["errors"], ["console"])
        return
    listing = peer.run(*trigger, ["network", "requests", "--filter", "/api/"])
    yield peer.run(["network", "request", api_request(r'"requestId":"([\d.]+)"', listing)])


def probes(player: Player, bug: Bug, ref: str | None) -> Iterator[str]:
    match player:
        case players.Suite():
            return probe_suite(player, bug, ref)
        case players.Playwright():
            return probe_playwright(player, bug, ref)
        case players.DevTools():
            return probe_devtools(player, bug, ref)
        case players.AgentBrowser():
            return probe_agent_browser(player, bug, ref)
    raise TypeError(player.name)


def find_cause(bug: Bug, origin: str, player: Player) -> None:
    """Opens the page, shows the bug, and asks on until a reply holds the cause. A probe yields after each call."""
    wanted = click("button", bug.button or "")
    page = player.act([(Action("open", loads=True), f"{origin}/{bug.page}")], [wanted])
    if re.search(bug.cause, player.calls[-1].reply):
        return
    ref = None
    if bug.button:
        ref = player.locate(wanted, [page]) or player.locate(wanted, [player.look_until_found([wanted])])
    for _ in probes(player, bug, ref):
        if re.search(bug.cause, player.calls[-1].reply):
            return
        time.sleep(TURN)
    raise Lost("no reply holds the cause")
