"""Where the real programs are, and how to run one with an empty environment."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

REPOSITORY = Path(__file__).resolve().parents[3]
TOOLS = Path(os.environ["AUS_TEST_TOOLS"])
BUILD = Path(os.environ.get("AUS_BUILD", REPOSITORY / "target/release")).resolve()
CHROMIUM = "/usr/lib/chromium/chromium"
CPU = "arm64" if os.uname().machine == "aarch64" else "x64"
AGENT_BROWSER = str(TOOLS / f"main/node_modules/agent-browser/bin/agent-browser-linux-{CPU}")
NODE = str(TOOLS / "bin/node")

# Seconds that anything may take before it counts as hung.
PATIENCE = 120

QUIET = {"DO_NOT_TRACK": "1", "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1", "AGENT_BROWSER_NO_VERSION_CHECK": "1"}

Argv = list[str | Path]
T = TypeVar("T")


def environment(home: Path, **variables: str) -> dict[str, str]:
    return {"HOME": str(home), "PATH": "/usr/bin:/bin", **QUIET, **variables}


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as path:
        yield Path(path)


def run(argv: Argv, home: Path, **variables: str) -> None:
    subprocess.run(argv, env=environment(home, **variables), cwd=home, stdout=subprocess.DEVNULL, check=True, timeout=PATIENCE)


@contextmanager
def running(argv: Argv, home: Path, pipes: bool = False, **variables: str) -> Iterator[subprocess.Popen[bytes]]:
    stream = subprocess.PIPE if pipes else subprocess.DEVNULL
    env = environment(home, **variables)
    process = subprocess.Popen(argv, env=env, cwd=home, stdin=stream, stdout=stream, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(PATIENCE)


def eventually(what: str, probe: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.05)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def origin_once_listening(port: int) -> str:
    def is_listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(f"port {port} listens", is_listening)
    return f"http://127.0.0.1:{port}"


@contextmanager
def screen() -> Iterator[str]:
    """A virtual display with a window manager. Yields the value for DISPLAY."""
    with folder() as home, running(["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24"], home, pipes=True) as xvfb:
        assert xvfb.stdout
        display = ":" + xvfb.stdout.readline().decode().strip()
        with running(["openbox"], home, DISPLAY=display):
            yield display
