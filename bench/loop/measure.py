"""Gives each output to the built-in pass, to the whole pipeline and to Headroom alone, and checks what comes back."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import seen
import tiktoken
import unseen
from corpus import TOOLS, Case, request

AUS, CACHE = sys.argv[1], Path(sys.argv[2])
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\(B|\x1b\]8;[^\x07\x1b]*(?:\x07|\x1b\\)")
NOTE = re.compile(r"\[(?:Shortened by aus|… \d+ |\d+ .*(?:omitted|compressed|elided)).*\]")
LOGS = ("test", "build", "service")
os.environ["TIKTOKEN_CACHE_DIR"] = str(next(TOOLS.glob("headroom/lib/*/site-packages/litellm/*/tokenizers")))
TOKENS = tiktoken.get_encoding("o200k_base")


@dataclass
class Score:
    saved: float
    lost: int
    invented: int
    milliseconds: float
    changed: bool
    retrieved: bool


def aus(home: str, *args: str, given: bytes = b"") -> bytes:
    return subprocess.run([AUS, *args], input=given, env={"HOME": home}, capture_output=True, check=True).stdout


def timed(call: Callable[[], bytes]) -> tuple[bytes, float]:
    start = time.perf_counter()
    return call(), 1000 * (time.perf_counter() - start)


def compress(home: str, command: str, output: bytes, runs: int) -> tuple[bytes, float]:
    """The result and the median time, from the start of the process to its end. Each run stores the original anew."""
    times = []
    for _ in range(runs):
        for original in Path(home).glob(".agent-upgrade-suite/tasks/*/originals/*"):
            original.unlink()
        result, milliseconds = timed(lambda: aus(home, "compress", "--command", command, given=output))
        times.append(milliseconds)
    return result, statistics.median(times)


def plain(output: bytes) -> str:
    return ESCAPE.sub("", output.decode(errors="replace"))


def facts(case: Case, output: bytes) -> set[str]:
    found = [re.findall(pattern, plain(output).replace("\r", "\n"), re.MULTILINE) for pattern in case.facts]
    assert all(found), f"{case.name} did not print what it should: see {CACHE}"
    return {fact.strip() for matches in found for fact in matches}


def invented(case: Case, before: str, after: str) -> int:
    """Lines that the output did not have. JSON may be laid out anew, so there it is numbers."""
    if case.kind == "JSON":
        after = re.sub(r"\[\d+\]\{|<<ccr:.*?>>", "", NOTE.sub("", after))
        return len(set(re.findall(r"\d+", after)) - set(re.findall(r"\d+", before)))
    known = {line.strip() for line in before.splitlines()} | {""}
    return sum(line.strip() not in known and not NOTE.fullmatch(line) for line in after.splitlines())


def score(case: Case, output: bytes, result: bytes, milliseconds: float, retrieved: bool) -> Score:
    before, after = (len(TOKENS.encode_ordinary(text.decode(errors="replace"))) for text in (output, result))
    shown = plain(result)
    lost = sum(fact not in shown for fact in facts(case, output))
    return Score(1 - after / before, lost, invented(case, plain(output), shown), milliseconds, result != output, retrieved)


def ours(case: Case, output: bytes, home: str, runs: int) -> Score:
    result, milliseconds = compress(home, case.command, output, runs)
    marker = re.search(rb"retrieve id=(\w+)", result)
    retrieved = marker is not None and aus(home, "retrieve", marker[1].decode()) == output
    return score(case, output, result, milliseconds, retrieved)


def headroom(case: Case, output: bytes, port: int) -> Score:
    """It is timed once, because it answers a repeat from its cache."""
    function = {"name": "bash", "arguments": json.dumps({"command": case.command})}
    messages = [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": output.decode(errors="replace")},
    ]
    body = json.dumps({"model": "gpt-4o", "config": {"mode": "ccr"}, "messages": messages}).encode()
    reply, milliseconds = timed(lambda: request(port, "/v1/compress", body))
    answer = json.loads(reply)
    originals = (json.loads(request(port, f"/v1/retrieve/{key}")).get("original_content") for key in answer["ccr_hashes"][:5])
    return score(case, output, answer["messages"][-1]["content"].encode(), milliseconds, messages[1]["content"] in originals)


def start_sidecar(home: str) -> tuple[subprocess.Popen[bytes], int]:
    supervisor = subprocess.Popen([AUS, "headroom-sidecar", TOOLS / "headroom/bin/headroom"], env={"HOME": home})
    record = Path(home, ".agent-upgrade-suite/loop/sidecar.json")
    while not (record.exists() and (port := json.loads(record.read_text())["port"])):
        assert supervisor.poll() is None, "Headroom did not start"
        time.sleep(0.1)
    return supervisor, port


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def head(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def summarise(results: list[tuple[ModuleType, Case, list[Score]]]) -> None:
    head("", "Built-in", "With Headroom", "Headroom alone")
    for group in (None, seen, unseen):
        logs = [scores for module, case, scores in results if case.kind in LOGS and group in (None, module)]
        medians = (f"{statistics.median(score.saved for score in way):.0%}" for way in zip(*logs))
        row(f"Median saving, {len(logs)} {group.__name__ + ' ' if group else ''}logs", *medians)
    ways = list(zip(*(scores for _, _, scores in results)))
    row("Facts lost", *(sum(score.lost for score in way) for way in ways))
    row("Lines invented", *(sum(score.invented for score in way) for way in ways))
    row("Exact retrieval", *(f"{sum(s.retrieved for s in way)} of {sum(s.changed for s in way)}" for way in ways))
    row("Median time", *(f"{statistics.median(score.milliseconds for score in way):.1f} ms" for way in ways))


def scale(home: str) -> None:
    head("Input", "Built-in time", "Shortened")
    log = seen.http_server.output(CACHE)
    for size in (30_000, 300_000, 3_000_000, 30_000_000, 40_000_000):
        given = (log * (size // len(log) + 1))[:size]
        result, milliseconds = compress(home, "./serve", given, 5)
        row(f"{size // 1000:,} KB", f"{milliseconds:.1f} ms", "yes" if result != given else "no")


def main(alone: str, beside: str) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    cases = [(module, it) for module in (seen, unseen) for it in vars(module).values() if isinstance(it, Case)]
    outputs = [case.output(CACHE) for _, case in cases]
    supervisor, port = start_sidecar(beside)
    results = []
    head("Output", "Set", "Kind", "KB", "Facts", *(f"{way}: saved, lost" for way in ("Built-in", "With Headroom", "Headroom alone")))
    try:
        for (module, case), output in zip(cases, outputs):
            theirs = headroom(case, output, port)
            scores = [ours(case, output, alone, 9), ours(case, output, beside, 1), theirs]
            results.append((module, case, scores))
            cells = (f"{score.saved:.0%}, {score.lost}" for score in scores)
            row(case.name, module.__name__, case.kind, len(output) // 1000, len(facts(case, output)), *cells)
    finally:
        record = json.loads(Path(beside, ".agent-upgrade-suite/loop/sidecar.json").read_text())
        os.kill(record["process"]["pid"], 15)
        supervisor.wait(30)
    summarise(results)
    scale(alone)


with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
    main(first, second)
