"""How to start the suite and each peer."""

import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from rig import programs
from rig.mcp import Client, Refused, compact
from rig.programs import AGENT_BROWSER, BUILD, CHROMIUM, NODE, PATIENCE, TOOLS, Argv

PEERS = TOOLS / "peers/node_modules"

Command = list[str]


def wait_on(words: str, wait: Callable[[], str]) -> None:
    """Waits for words for longer than a server's own wait does."""

    def are_shown() -> str | None:
        with suppress(Refused):
            return wait()
        return None

    programs.eventually(f"the page shows {words}", are_shown)


class Server(Client):
    name: str
    argv: Argv
    variables: dict[str, str] = {}
    ref_pattern = r"ref=(\w+)"

    def __init__(self, process: subprocess.Popen[bytes], home: Path, env: dict[str, str]) -> None:
        super().__init__(process)
        self.home = home
        self.env = env

    @classmethod
    @contextmanager
    def start(cls, display: str, home: Path | None = None, **extra: str) -> Iterator[Self]:
        variables = {"DISPLAY": display, **cls.variables, **extra}
        with programs.folder() as throwaway:
            home = home or throwaway
            with programs.running(cls.argv, home, pipes=True, **variables) as process:
                server = cls(process, home, programs.environment(home, **variables))
                try:
                    yield server
                finally:
                    server.close()

    def refs(self, text: str, role: str, name: str) -> list[str]:
        """The refs of the elements in a reply whose role and whole name match these patterns."""
        element = re.compile(rf'\b(?:{role}) "\s*(?:{name})\s*"' if name else rf"\b(?:{role})\b", re.IGNORECASE)
        # A row holds several elements on one line.
        parts = re.split(r"\n| \| ", text)
        refs = (re.search(self.ref_pattern, part) for part in parts if element.search(part))
        return [ref[1] for ref in refs if ref]


class Suite(Server):
    name = "aus"
    argv = [BUILD / "aus", "serve", "--harness", "claude"]
    variables = {"AUS_CHROME_PATH": CHROMIUM, "AUS_AGENT_BROWSER_PATH": AGENT_BROWSER}

    def run(self, *commands: Command) -> str:
        return self.call("agent_browser", commands=commands)

    def open_until(self, url: str, ready: str) -> None:
        self.run(["open", url])
        wait_on(ready, lambda: self.run(["wait", "--text", ready]))

    def snapshot(self) -> list[str]:
        """The replies that make up a whole snapshot."""
        replies = [self.run(["snapshot"])]
        while (pages := re.search(r"^Page \d+ of \D*(\d+)", replies[-1], re.MULTILINE)) and len(replies) < int(pages[1]):
            replies.append(self.run(["snapshot", "--page", str(len(replies) + 1)]))
        return replies

    def event(self, shim: str, **fields: str) -> None:
        """Sends an event as Claude Code does; this process stands in for it."""
        env = {**self.env, "CLAUDE_PID": str(os.getpid())}
        payload = compact({"session_id": f"bench-{self.process.pid}", **fields}).encode()
        subprocess.run([BUILD / f"aus-claude-{shim}"], env=env, input=payload, stdout=subprocess.DEVNULL, check=True, timeout=PATIENCE)


class Playwright(Server):
    name = "Playwright MCP"
    # It then waits for what an action causes, and says what that changed.
    telling_argv: Argv = [
        *(NODE, PEERS / "@playwright/mcp/cli.js", "--executable-path", CHROMIUM, "--no-sandbox", "--isolated"),
        *("--viewport-size", "1024x700", "--codegen", "none"),
    ]
    argv = [*telling_argv, "--snapshot-mode", "none", "--timeout-settle", "0"]

    def open_until(self, url: str, ready: str) -> None:
        self.call("browser_navigate", url=url)
        # The last page may object to being left.
        with suppress(Refused):
            self.call("browser_handle_dialog", accept=True)
        # Its own wait looks only at the first match, which may be hidden.
        check = f"() => {{ if (!document.body.innerText.includes({compact(ready)})) throw 'not yet' }}"
        wait_on(ready, lambda: self.call("browser_evaluate", function=check))

    def fill_form(self, fills: list[tuple[str, str]]) -> str:
        fields = [{"target": ref, "name": ref, "type": "textbox", "value": text} for ref, text in fills]
        return self.call("browser_fill_form", fields=fields)


class DevTools(Server):
    name = "Chrome DevTools MCP"
    ref_pattern = r"uid=(\w+)"
    argv = [
        *(NODE, PEERS / ".bin/chrome-devtools-mcp", "--executablePath", CHROMIUM, "--chromeArg=--no-sandbox"),
        *("--isolated", "--viewport", "1024x700", "--no-usage-statistics", "--no-performance-crux", "--no-pageIdRouting"),
    ]

    def fill_form(self, fills: list[tuple[str, str]], **options: bool) -> str:
        return self.call("fill_form", elements=[{"uid": ref, "value": text} for ref, text in fills], **options)


class AgentBrowser(Server):
    """Only its `debug` profile has the batch tool, which can do everything."""

    name = "agent-browser mcp"
    argv = [AGENT_BROWSER, "mcp", "--tools", "debug"]
    variables = {"AGENT_BROWSER_EXECUTABLE_PATH": CHROMIUM, "AGENT_BROWSER_HEADED": "1"}

    def run(self, *commands: Command) -> str:
        """Returns what the last command read. The reply itself is JSON."""
        reply = self.call("agent_browser_batch", commands=commands, bail=True, omitCommand=True)
        result = json.loads(reply)[-1]["result"]
        return str(result.get("snapshot") or result.get("text") or compact(result))

    def close(self) -> None:
        self.run(["close"])
        super().close()
