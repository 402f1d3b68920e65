"""The suite and its peers as MCP servers, each driven in the cheapest way that it offers without running scripts."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from jobs import Job

TOOLS = Path(os.environ["AUS_TEST_TOOLS"])
BUILD = Path(os.environ.get("AUS_BUILD", Path(__file__).resolve().parents[2] / "target/release"))
CHROMIUM = "/usr/lib/chromium/chromium"
CPU = "arm64" if os.uname().machine == "aarch64" else "x64"
AGENT_BROWSER = str(TOOLS / f"main/node_modules/agent-browser/bin/agent-browser-linux-{CPU}")
NODE = str(TOOLS / "bin/node")
PEERS = TOOLS / "peers/node_modules"
QUIET = {"DO_NOT_TRACK": "1", "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1", "AGENT_BROWSER_NO_VERSION_CHECK": "1"}


class Server:
    name = ""
    ref_pattern = r"ref=(\w+)"
    argv: list[str] = []
    variables: dict[str, str] = {}

    def __init__(self, display: str, home: str | None = None) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True)
        self.home = home or self.folder.name
        self.env = {"HOME": self.home, "PATH": "/usr/bin:/bin", "DISPLAY": display, **QUIET, **self.variables}
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(self.argv, env=self.env, cwd=self.home, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.calls = self.bytes = self.sent = 0
        client = {"name": "bench", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.write({"method": "notifications/initialized"})
        self.schema_bytes = len(json.dumps(self.request("tools/list", {})["tools"], separators=(",", ":")))

    def write(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: dict[str, Any]) -> Any:
        assert self.process.stdout
        self.sent += 1
        self.write({"id": self.sent, "method": method, "params": params})
        for line in self.process.stdout:
            if (message := json.loads(line)).get("id") == self.sent and "method" not in message:
                return message["result"]
        sys.exit(f"{self.name} ended")

    def call(self, tool: str, **arguments: Any) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "\n".join(block.get("text", "") for block in result["content"])
        assert not result.get("isError"), f"{self.name}: {tool}: {text}"
        self.calls += 1
        self.bytes += len(text.encode())
        return text

    def ref(self, tree: str, role: str, name: str) -> str:
        line = next(line for line in tree.splitlines() if re.search(rf'{role} "{name} ?"', line))
        found = re.search(self.ref_pattern, line)
        assert found, line
        return found[1]

    def look(self, url: str, job: Job) -> str:
        """Opens the page and returns enough of it to act on."""
        raise NotImplementedError

    def act(self, fields: list[tuple[str, str]], button: str) -> str:
        """Fills, presses, and returns the result."""
        raise NotImplementedError

    def stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait(30)
        self.folder.cleanup()


class Suite(Server):
    name = "aus"
    argv = [str(BUILD / "aus"), "serve", "--harness", "claude"]
    variables = {"AUS_CHROME_PATH": CHROMIUM, "AUS_AGENT_BROWSER_PATH": AGENT_BROWSER}

    def look(self, url: str, job: Job) -> str:
        return self.call("agent_browser", commands=[["open", url], ["snapshot", *(["--grep", job.button] if job.large else [])]])

    def act(self, fields: list[tuple[str, str]], button: str) -> str:
        fills = [["fill", ref, value] for ref, value in fields]
        return self.call("agent_browser", commands=[*fills, ["click", button], ["get", "text", "#result"]])

    def event(self, shim: str, **fields: str) -> None:
        """Sends an event as Claude Code does; this process stands in for it."""
        env = {**self.env, "CLAUDE_PID": str(os.getpid())}
        payload = json.dumps({"session_id": self.folder.name, **fields}).encode()
        subprocess.run([BUILD / f"aus-claude-{shim}"], env=env, input=payload, stdout=subprocess.DEVNULL, check=True, timeout=30)


class Playwright(Server):
    name = "Playwright MCP"
    argv = [NODE, str(PEERS / "@playwright/mcp/cli.js"), "--executable-path", CHROMIUM, "--no-sandbox", "--isolated",
            "--snapshot-mode", "none", "--codegen", "none", "--timeout-settle", "0"]

    def look(self, url: str, job: Job) -> str:
        self.call("browser_navigate", url=url)
        return self.call("browser_find", text=job.button) if job.large else self.call("browser_snapshot")

    def act(self, fields: list[tuple[str, str]], button: str) -> str:
        if fields:
            self.call("browser_fill_form", fields=[{"target": ref, "name": ref, "type": "textbox", "value": value} for ref, value in fields])
        self.call("browser_click", target=button)
        while "Recorded" not in (result := self.call("browser_snapshot", target="#result")):
            pass
        return result


class DevTools(Server):
    name = "Chrome DevTools MCP"
    ref_pattern = r"uid=(\w+)"
    argv = [NODE, str(PEERS / ".bin/chrome-devtools-mcp"), "--executablePath", CHROMIUM, "--chromeArg=--no-sandbox",
            "--isolated", "--no-usage-statistics", "--no-performance-crux", "--no-pageIdRouting"]

    def look(self, url: str, job: Job) -> str:
        self.call("navigate_page", url=url)
        return self.call("take_snapshot")

    def act(self, fields: list[tuple[str, str]], button: str) -> str:
        if fields:
            self.call("fill_form", elements=[{"uid": ref, "value": value} for ref, value in fields])
        return self.call("click", uid=button, includeSnapshot=True)


class AgentBrowser(Server):
    name = "agent-browser mcp"
    argv = [AGENT_BROWSER, "mcp"]
    variables = {"AGENT_BROWSER_EXECUTABLE_PATH": CHROMIUM, "AGENT_BROWSER_HEADED": "1"}

    def look(self, url: str, job: Job) -> str:
        self.call("agent_browser_open", url=url)
        return self.call("agent_browser_snapshot")

    def act(self, fields: list[tuple[str, str]], button: str) -> str:
        for ref, value in fields:
            self.call("agent_browser_fill", selector=f"@{ref}", text=value)
        self.call("agent_browser_click", selector=f"@{button}")
        # Its click returns before the page answers, and asking again is quicker than its own wait.
        while True:
            try:
                if "Recorded" in (result := self.call("agent_browser_get_text", selector="#result")):
                    return result
            except AssertionError:
                self.calls += 1

    def stop(self) -> None:
        self.call("agent_browser_close")
        super().stop()


ALL: list[type[Server]] = [Suite, Playwright, DevTools, AgentBrowser]
