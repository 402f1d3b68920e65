"""Gives each output to the loop and to Headroom's proxy, and checks what comes back."""

import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import everyday
import further
import tiktoken
from corpus import TOOLS, Case, Project, free_port, request

AUS, CACHE = sys.argv[1], Path(sys.argv[2])
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\(B|\x1b\]8;[^\x07\x1b]*(?:\x07|\x1b\\)")
NOTE = re.compile(r"\[(?:Shortened by aus|… \d+ |\d+ .*(?:omitted|compressed|elided)).*\]")
LOGS = ("test", "build", "service")
os.environ["TIKTOKEN_CACHE_DIR"] = str(next(TOOLS.glob("headroom/lib/*/site-packages/litellm/*/tokenizers")))
HEADROOM = TOOLS / "headroom/bin/headroom"
OFFLINE = {
    "HEADROOM_OFFLINE": "1", "HEADROOM_BEACON": "off", "HEADROOM_TELEMETRY": "off", "HEADROOM_UPDATE_CHECK": "off",
    "HEADROOM_KOMPRESS_MAX_TOKENS": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "ORT_DISABLE_TELEMETRY": "1",
    "TIKTOKEN_CACHE_DIR": os.environ["TIKTOKEN_CACHE_DIR"],
}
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
    environment = {"HOME": home, "AUS_HEADROOM_PATH": str(HEADROOM)}
    return subprocess.run([AUS, *args], input=given, env=environment, capture_output=True, check=True).stdout


def processor_milliseconds() -> float:
    """Of this script's children: those that have ended, and those that run."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    running = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    # This is how Linux numbers the clock of another process.
    clocks = (time.clock_gettime(~int(child) << 3 | 2) for child in running)
    return 1000 * (ended.ru_utime + ended.ru_stime + sum(clocks))


def timed(call: Callable[[], bytes]) -> tuple[bytes, float]:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    start = processor_milliseconds()
    return call(), processor_milliseconds() - start


def compress(home: str, output: bytes, runs: int, *flags: str) -> tuple[bytes, float]:
    """The result and the median time, from the start of the process to its end. Each run stores the original anew."""
    times = []
    for _ in range(runs):
        for original in Path(home).glob(".agent-upgrade-suite/tasks/*/originals/*"):
            original.unlink()
        result, milliseconds = timed(lambda: aus(home, "compress", *flags, given=output))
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


def ours(case: Case, output: bytes, home: str) -> Score:
    result, milliseconds = compress(home, output, 9, "--command", case.command)
    marker = re.search(rb"retrieve id=(\w+)", result)
    retrieved = marker is not None and aus(home, "retrieve", marker[1].decode()) == output
    return score(case, output, result, milliseconds, retrieved)


def ask_headroom(port: int, command: str, output: bytes) -> tuple[bytes, float]:
    """It is timed once, because it answers a repeat from its cache."""
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    messages = [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": output.decode(errors="replace")},
    ]
    body = json.dumps({"model": "gpt-4o", "config": {"mode": "ccr"}, "messages": messages}).encode()
    return timed(lambda: request(port, "/v1/compress", body))


def headroom(case: Case, output: bytes, port: int) -> Score:
    reply, milliseconds = ask_headroom(port, case.command, output)
    answer = json.loads(reply)
    originals = (json.loads(request(port, f"/v1/retrieve/{key}")).get("original_content") for key in answer["ccr_hashes"][:5])
    return score(case, output, answer["messages"][-1]["content"].encode(), milliseconds, output.decode(errors="replace") in originals)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def head(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def summarise(results: list[tuple[Case, list[Score]]]) -> None:
    head("", "The loop", "Headroom alone")
    for name, kinds in (("logs", LOGS), ("JSON texts", ("JSON",))):
        chosen = [scores for case, scores in results if case.kind in kinds]
        ways = list(zip(*chosen))
        row(f"Median saving, {len(chosen)} {name}", *(f"{statistics.median(it.saved for it in way):.0%}" for way in ways))
        row(f"Median processor time, {name}", *(f"{statistics.median(it.milliseconds for it in way):.1f} ms" for way in ways))
    ways = list(zip(*(scores for _, scores in results)))
    row("Facts lost", *(sum(score.lost for score in way) for way in ways))
    row("Lines invented", *(sum(score.invented for score in way) for way in ways))
    row("Exact retrieval", *(f"{sum(s.retrieved for s in way)} of {sum(s.changed for s in way)}" for way in ways))


def scale(home: str, cases: list[Case], port: int) -> None:
    """All the logs in a row, again and again. Their numbers differ each time, so that no round repeats another."""
    head("Input", "Folded", "Ranked into 30,000 bytes", "Headroom alone")
    logs = b"".join(case.output(CACHE) for case in cases if case.kind in LOGS)
    rounds = (re.sub(rb"(?<=[ :(])\d+", lambda found, n=n: b"%d" % (int(found[0]) + n), logs) for n in range(30))
    text = b"".join(rounds)
    for size in (300_000, 3_000_000, 30_000_000):
        times = (compress(home, text[:size], 5, *flags)[1] for flags in ((), ("--limit", "30000")))
        theirs = f"{ask_headroom(port, 'make', text[:size])[1]:.0f} ms" if size <= 3_000_000 else ""
        row(f"{size / 1e6:g} MB", *(f"{it:.0f} ms" for it in times), theirs)


def main(home: str) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    cases = [it for module in (everyday, further) for it in vars(module).values() if isinstance(it, Case)]
    outputs = [case.output(CACHE) for case in cases]
    project, port, results = Project(Path(home)), free_port(), []
    project.env |= OFFLINE
    head("Output", "Kind", "KB", "Facts", "The loop: saved, lost", "Headroom alone: saved, lost")
    with project.serve(port, str(HEADROOM), "proxy", "--port", str(port), "--disable-kompress"):
        for case, output in zip(cases, outputs):
            scores = [ours(case, output, home), headroom(case, output, port)]
            results.append((case, scores))
            cells = (f"{score.saved:.0%}, {score.lost}" for score in scores)
            row(case.name, case.kind, len(output) // 1000, len(facts(case, output)), *cells)
        summarise(results)
        scale(home, cases, port)


with tempfile.TemporaryDirectory() as scratch:
    main(scratch)
