"""What `aus serve` adds to a desktop call: the same calls to an instant sidecar, directly and through the suite.

Usage: python3 bench/desktop/overhead.py [PATH-OF-AUS]
With DISPLAY set, the look at X that each call takes on Linux is counted too.
"""

import base64
import json
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from random import Random
from typing import Any

CALLS = 200
# Each app's elements, and the height of its 1280-pixel-wide screenshot, which is noise and so does not compress.
APPS = {"small": (20, 0), "typical": (200, 80), "heavy": (1200, 800)}


def png(rows: int) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    noise = Random(1)
    pixels = zlib.compress(b"".join(b"\0" + noise.randbytes(1280) for _ in range(rows)))
    header = struct.pack(">IIBBBBB", 1280, rows, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def state(app: str, pid: int) -> bytes:
    elements, rows = APPS[app]
    line = "\t\t{0} push button Item {0} Secondary Actions: click Frame: {{x: 1, y: 2, width: 80, height: 20}}"
    content = [{"type": "text", "text": "\n".join([f"App={app} (pid {pid})", *map(line.format, range(elements))])}]
    if rows:
        content.append({"type": "image", "mimeType": "image/png", "data": base64.b64encode(png(rows)).decode()})
    return json.dumps({"content": content}).encode()


def sidecar() -> None:
    states = {key: state(app, pid) for pid, app in enumerate(APPS, 4000000) for key in (app, str(pid))}
    schema = {"properties": {"app": {}, "element_index": {}}}
    tools = json.dumps({"tools": [{"name": it, "inputSchema": schema} for it in ("get_app_state", "click")]}).encode()
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = states.get(message["params"].get("arguments", {}).get("app"), tools)
            sys.stdout.buffer.write(b'{"jsonrpc":"2.0","id":%d,"result":%s}\n' % (message["id"], result))
            sys.stdout.buffer.flush()


def timed(server: "subprocess.Popen[bytes]", number: int, name: str, arguments: dict[str, Any]) -> float:
    assert server.stdin and server.stdout
    params = {"name": name, "arguments": arguments}
    request = json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}).encode() + b"\n"
    started = time.perf_counter()
    server.stdin.write(request)
    server.stdin.flush()
    reply = server.stdout.readline()
    elapsed = time.perf_counter() - started
    assert b"push button" in reply, reply
    return elapsed * 1000


def main(aus: str, home: str) -> None:
    program = Path(home, "sidecar")
    program.write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
    program.chmod(0o700)
    policy = Path(home, ".agent-upgrade-suite/policy.json")
    policy.parent.mkdir(mode=0o700)
    policy.write_text(json.dumps({"approvals": {"desktop": "allow"}}))
    env = {key: os.environ[key] for key in ("DISPLAY", "XAUTHORITY") if key in os.environ}
    env |= {"HOME": home, "AUS_COMPUTER_USE_PATH": str(program)}
    direct, suite = (
        subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=1 << 16)
        for argv in ([str(program), "mcp"], [aus, "serve"])
    )
    print("| Reply | Call | Direct, ms | Added, ms | Added at best, ms |\n|---|---|---|---|---|")
    numbers = iter(range(1, sys.maxsize))
    for app, (elements, rows) in APPS.items():
        for through, tool, more in ("look", "get_app_state", {}), ("act", "click", {"element_index": "1"}):
            arguments = {"app": app, **more}
            wrapped = {"tool": tool, "arguments": arguments}
            pairs = [
                (timed(direct, 1, tool, arguments), timed(suite, next(numbers), f"agent_desktop_{through}", wrapped))
                for _ in range(CALLS)
            ]
            alone, proxied = map(statistics.median, zip(*pairs))
            best_alone, best_proxied = map(min, zip(*pairs))
            picture = f"{len(png(rows)) // 1000} kB" if rows else "no"
            reply = f"{elements} elements, {picture} screenshot"
            print(f"| {reply} | `{tool}` | {alone:.2f} | {proxied - alone:.2f} | {best_proxied - best_alone:.2f} |")
    for server in direct, suite:
        server.communicate()


if sys.argv[1:] == ["mcp"]:
    sidecar()
else:
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else "target/release/aus", folder)
