"""What the model sees of real CI logs whose failures are labelled, with and without the loop, in each harness.

    labelled.py AUS logchunks GIT_DIR     a clone of github.com/lacinoire/master-thesis
    labelled.py AUS logdx GIT_DIR         a clone of github.com/eyuansu62/LogDx
"""

import hashlib
import html
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

AUS, SET, REPOSITORY = sys.argv[1:4]
Example = tuple[bytes, set[bytes]]
"""A log and its labelled lines."""
# A label may have lost the first byte of an escape.
ESCAPE = re.compile(rb"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[()][0B]|\x1b[=>]?|(?:\^\[)?\[[0-9;]*[mK](?![a-z]{3})")
SPACE = re.compile(rb"[\x00-\x09\x0b\x0c\x0e-\x20]")


@dataclass
class Host:
    name: str
    limit: int
    cut: Callable[[bytes], bytes]
    """What the harness shows of a log that is over its limit."""


def ends(text: bytes, size: int) -> bytes:
    return text[: size // 2] + b"\n" + text[-size // 2 :]


HOSTS = [
    Host("Claude Code, failed", 10_000, lambda log: ends(log[:30_000], 10_000)),
    Host("Claude Code, exit 0", 30_000, lambda log: log[:2_000]),
    Host("Pi", 51_200, lambda log: b"\n".join(log[-51_200:].split(b"\n")[-2_000:])),
    Host("DSH", 50_000, lambda log: ends(log[-64_000:], 50_000)),
]


def git(*words: str) -> bytes:
    return subprocess.run(["git", "--git-dir", REPOSITORY, *words], capture_output=True, check=False).stdout


def bare(text: bytes) -> bytes:
    return SPACE.sub(b"", ESCAPE.sub(b"", text)).replace(b"\r", b"\n")


def files() -> list[str]:
    return git("ls-tree", "-r", "--name-only", "HEAD").decode().splitlines()


def example(log: bytes, label: bytes) -> Example:
    """Only the labelled lines count that have a letter or a digit and are really in the log."""
    whole = bare(log)
    return log, {line for line in bare(label).split(b"\n") if re.search(rb"[A-Za-z0-9]", line) and line in whole}


def logchunks() -> Iterator[Example]:
    """Travis CI logs. The ranking's weights were fitted to this half of the projects, and the other is kept unread."""
    for name in (it for it in files() if "/BuildFailureReason/" in it and it.endswith(".xml")):
        labels = git("show", f"HEAD:{name}").decode(errors="replace")
        for path, label in re.findall(r"<InputPath>(.*?)</InputPath>.*?<Output>(.*?)</Output>", labels, re.DOTALL):
            if hashlib.sha256(str(PurePosixPath(path).parent).encode()).digest()[-1] % 2:
                continue
            text = html.unescape(re.sub("&#x0*1[Bb];", "\x1b", label))
            yield example(git("show", f"HEAD:tool/samples/{path}"), text.encode())


def logdx() -> Iterator[Example]:
    """GitHub Actions logs. A label is the evidence for each signal that a diagnosis needs, without its time."""
    for name in (it for it in files() if it.startswith("cases/") and it.endswith("/ground_truth.json")):
        log = git("show", f"HEAD:{PurePosixPath(name).with_name('raw.log')}")
        lines = [re.sub(rb"^.*?\d\.\d{7}Z", b"", line) for line in log.split(b"\n")]
        signals = json.loads(git("show", f"HEAD:{name}"))["required_signals"]
        spans = (span for signal in signals for span in signal.get("evidence_lines", []))
        yield example(log, b"\n".join(line for first, last in spans for line in lines[first - 1 : last]))


def compress(log: bytes, limit: int) -> bytes:
    with tempfile.TemporaryDirectory() as home:
        argv = [AUS, "compress", "--limit", str(limit)]
        return subprocess.run(argv, input=log, env={"HOME": home}, capture_output=True, check=True, timeout=60).stdout


def recall(shown: bytes, wanted: set[bytes]) -> float:
    text = bare(shown)
    return sum(line in text for line in wanted) / len(wanted)


def main() -> None:
    logs = [(log, wanted) for log, wanted in {"logchunks": logchunks, "logdx": logdx}[SET]() if wanted]
    print(f"| {len(logs)} logs | Limit | Recall alone | With the loop | Median bytes alone | With the loop |")
    print("|---|--:|--:|--:|--:|--:|")
    for host in HOSTS:
        alone = [host.cut(log) if len(log) > host.limit else log for log, _ in logs]
        ours = [compress(log, host.limit) for log, _ in logs]
        recalls = (statistics.mean(recall(text, wanted) for text, (_, wanted) in zip(way, logs)) for way in (alone, ours))
        sizes = (statistics.median(map(len, way)) for way in (alone, ours))
        cells = [host.name, f"{host.limit:,}", *(f"{it:.1%}" for it in recalls), *(f"{it:,.0f}" for it in sizes)]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
