"""An MCP client on stdio that keeps what was said."""

import json
import subprocess
import threading
from dataclasses import dataclass
from typing import Any

from rig.programs import PATIENCE


class Refused(Exception):
    """A tool answered with an error."""


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: str
    reply: str


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


class Client:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.calls: list[Call] = []
        self.last_id = 0
        client = {"name": "bench", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.write({"method": "notifications/initialized"})
        self.tools: list[dict[str, Any]] = self.request("tools/list", {})["tools"]

    def write(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        self.process.stdin.write(compact({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: dict[str, Any]) -> Any:
        assert self.process.stdout
        self.last_id += 1
        deadline = threading.Timer(PATIENCE, self.process.kill)
        deadline.start()
        try:
            self.write({"id": self.last_id, "method": method, "params": params})
            for line in self.process.stdout:
                message = json.loads(line)
                if message.get("id") == self.last_id and "method" not in message:
                    return message["result"]
        finally:
            deadline.cancel()
        raise EOFError(f"{self.process.args!r} ended or hung in {method}")

    def call(self, tool: str, **arguments: Any) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        reply = "\n".join(block.get("text", "") for block in result["content"])
        self.calls.append(Call(tool, compact(arguments), reply))
        if result.get("isError"):
            raise Refused(reply)
        return reply

    def transcript(self) -> str:
        return "\n".join(f">>> {call.tool} {call.arguments}\n{call.reply}" for call in self.calls)

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait(PATIENCE)
