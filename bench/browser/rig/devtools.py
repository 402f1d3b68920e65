"""A line into a Chrome that does not go through the suite, for judges and for comparison."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.request import urlopen

from websockets.sync.client import ClientConnection, connect

from rig import programs
from rig.programs import CHROMIUM, PATIENCE
from rig.servers import Suite


class Inspector:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket

    def send(self, method: str, **params: Any) -> Any:
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while "id" not in (message := json.loads(self.socket.recv(PATIENCE))):
            pass
        return message["result"]

    def evaluate(self, script: str) -> Any:
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")


@contextmanager
def inspecting(port: int, url: str) -> Iterator[Inspector]:
    """Connects to the tab that shows `url`, in the Chrome that listens on `port`."""

    def address() -> str | None:
        with urlopen(f"{programs.origin_once_listening(port)}/json", timeout=PATIENCE) as listing:
            return next((tab["webSocketDebuggerUrl"] for tab in json.load(listing) if tab["url"] == url), None)

    with connect(programs.eventually("the tab is open", address), max_size=None, ping_interval=None, proxy=None) as socket:
        yield Inspector(socket)


@contextmanager
def inspected_suite(url: str) -> Iterator[tuple[Suite, Inspector]]:
    """Starts the suite on a Chrome that also listens on a debugging port, with `url` open."""
    port = programs.free_port()
    with programs.folder() as folder, programs.screen() as display:
        chrome = folder / "chromium"
        chrome.write_text(f'#!/bin/sh\nexec {CHROMIUM} --remote-debugging-port={port} "$@"\n')
        chrome.chmod(0o700)
        with Suite.start(display, AUS_CHROME_PATH=str(chrome)) as suite:
            suite.run(["open", url])
            with inspecting(port, url) as inspector:
                yield suite, inspector
