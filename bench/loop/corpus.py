"""What a case is, and the throwaway project in which a real program prints its output."""

import http.client
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(os.environ["AUS_TEST_TOOLS"])
VERBS = "parses rejects keeps sorts merges loads saves renders retries limits escapes rounds".split()
NOUNS = "orders users invoices headers dates paths tokens prices errors files queues labels".split()
CASES = "when_empty with_unicode in_order after_restart at_the_limit twice under_load".split()


class Project:
    """A folder that is also the HOME of the programs run in it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.random = random.Random(7)
        rust = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        path = [TOOLS / "bin", TOOLS / "pytest/bin", TOOLS / "services/bin", f"{rust}/bin", "/usr/bin", "/bin"]
        self.env = {"HOME": str(root), "PATH": ":".join(map(str, path)), "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"}

    def names(self, count: int) -> list[str]:
        return self.random.sample([f"{v}_{n}_{c}" for v in VERBS for n in NOUNS for c in CASES], count)

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def run(self, *argv: str, **env: str) -> bytes:
        done = subprocess.run(
            argv, cwd=self.root, env=self.env | env, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600, check=False,
        )
        return done.stdout

    @contextmanager
    def serve(self, port: int, *argv: str) -> Iterator[Path]:
        """Runs a server until the block ends, and gives the file that holds its log."""
        log = self.root / "server.log"
        with log.open("wb") as out:
            server = subprocess.Popen(argv, cwd=self.root, env=self.env, stdout=out, stderr=out)
        try:
            wait_for(port)
            yield log
        finally:
            server.terminate()
            server.wait(30)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_for(port: int) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError(f"nothing listens on port {port}")


def request(port: int, path: str, body: bytes | None = None) -> bytes:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request("POST" if body else "GET", path, body, {"content-type": "application/json"})
    return connection.getresponse().read()


Generator = Callable[[Project], bytes]


@dataclass
class Case:
    """`facts` are patterns for this program's own wording of what a reader needs. The suite's rules play no part."""

    generate: Generator
    kind: str
    command: str
    facts: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.generate.__name__

    def output(self, cache: Path) -> bytes:
        saved = cache / f"{self.name}.txt"
        if not saved.exists():
            print(f"generating {self.name}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as root:
                saved.write_bytes(self.generate(Project(Path(root))))
        return saved.read_bytes()


def case(kind: str, command: str, *facts: str) -> Callable[[Generator], Case]:
    return lambda generate: Case(generate, kind, command, facts)
