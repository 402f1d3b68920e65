"""Runs each job on the suite and its peers in turn, and prints the medians as Markdown.

usage: measure.py [ROUNDS] [CHART.svg]
"""

import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from chart import chart
from jobs import JOBS, Job, Site
from servers import ALL, Server, Suite

# How long the model is taken to think between a prompt and its first call.
THINKING = 1.5

# So that the work which a browser has left over from one job is not charged to the next server's.
REST = 0.3

Table = dict[str, dict[str, list[float]]]


@contextmanager
def screen() -> Iterator[str]:
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as x:
        assert x.stdout
        display = ":" + x.stdout.readline().decode().strip()
        with tempfile.TemporaryDirectory() as home, subprocess.Popen(["/usr/bin/openbox"], env={"DISPLAY": display, "HOME": home}, stderr=subprocess.DEVNULL) as wm:
            try:
                yield display
            finally:
                wm.kill()
                x.terminate()


def timed(work: Callable[[], object]) -> float:
    time.sleep(REST)
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def do(server: Server, site: Site, job: Job) -> None:
    site.done.clear()
    tree = server.look(site.url + job.path, job)
    result = server.act([(server.ref(tree, "textbox", label), value) for label, value in job.fields], server.ref(tree, "button", job.button))
    assert site.done == [job.done] and job.done in result, f"{server.name} did not do {job.name}: {site.done} {result}"


def memory(server: Server) -> dict[str, float]:
    """Resident MB of each program that runs with the server's HOME, Chrome and D-Bus aside."""
    found: dict[str, float] = defaultdict(float)
    for process in Path("/proc").glob("[0-9]*"):
        try:
            program = (process / "exe").resolve().name
            environment = (process / "environ").read_bytes()
            is_ours = server.home.encode() in environment or server.home in str((process / "exe").resolve())
            if is_ours and not program.startswith(("chrom", "dbus")):
                found[program] += int((process / "statm").read_text().split()[1]) * 4096 / 1e6
        except OSError:
            continue
    return found


def warm(site: Site, displays: list[str], rounds: int, tables: dict[str, Table]) -> None:
    with ExitStack() as stack:
        servers = [kind(display) for kind, display in zip(ALL, displays)]
        for server in servers:
            stack.callback(server.stop)
            tables["bytes"]["Tool schemas"][server.name].append(server.schema_bytes)
        for job in JOBS:
            for server in servers:
                do(server, site, job)
            for _ in range(rounds):
                for server in servers:
                    server.bytes = server.calls = 0
                    tables["ms"][job.name][server.name].append(timed(lambda: do(server, site, job)))
                    tables["bytes"][job.name][server.name].append(server.bytes)
                    tables["calls"][job.name][server.name].append(server.calls)
            if job is JOBS[1]:
                for server in servers:
                    tables["MB"]["All but Chrome"][server.name].append(sum(memory(server).values()))
                own = memory(servers[0])
                tables["MB"]["`aus serve` and `aus-launcher`"][Suite.name].append(own["aus"] + own["aus-launcher"])


def cold(site: Site, displays: list[str], rounds: int, times: Table) -> None:
    job = JOBS[0]
    with tempfile.TemporaryDirectory() as installed:
        for number in range(rounds + 1):
            for kind, display in zip(ALL, displays):
                # One home, as after an install, so that the patched runtime is made once. Each task's profile is new.
                server = kind(display, installed if kind is Suite else None)
                if isinstance(server, Suite):
                    server.event("session-start", source="startup")
                taken = {"First page of a task": timed(lambda: server.look(site.url + job.path, job))}
                if isinstance(server, Suite):
                    server.event("stop")
                    server.event("user-prompt-submit", prompt="Again")
                    time.sleep(THINKING - REST)
                    taken["First page of a later turn"] = timed(lambda: server.look(site.url + job.path, job))
                server.stop()
                for row, value in taken.items() if number else ():
                    times[row][server.name].append(value)


def main() -> None:
    signal.alarm(3600)
    rounds = int(sys.argv[1]) if sys.argv[1:] else 15
    tables: dict[str, Table] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    site = Site()
    with ExitStack() as stack:
        displays = [stack.enter_context(screen()) for _ in ALL]
        warm(site, displays, rounds, tables)
        cold(site, displays, rounds, tables["ms"])
    names = [kind.name for kind in ALL]
    medians = {unit: {row: {name: median(values) for name, values in cells.items()} for row, cells in table.items()} for unit, table in tables.items()}
    for unit in ("ms", "bytes", "calls", "MB"):
        print(f"\n| {unit} | {' | '.join(names)} | aus / best peer |\n|---|{'--:|' * (len(names) + 1)}")
        for row, cells in medians[unit].items():
            peers = [value for name, value in cells.items() if name != Suite.name]
            shown = [f"{cells[name]:,.{int(unit == 'MB')}f}" if name in cells else "" for name in names]
            print(f"| {row} | {' | '.join(shown)} | {f'{cells[Suite.name] / min(peers):.2f}' if peers else ''} |")
    if sys.argv[2:]:
        Path(sys.argv[2]).write_text(chart(medians["ms"], names))


if __name__ == "__main__":
    main()
