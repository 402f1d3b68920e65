"""Runs each job on the suite and its peers in turn, and prints the medians."""

import re
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from functools import partial
from itertools import product
from pathlib import Path

from rig import programs
from rig.markdown import print_comparison, print_table
from rig.mcp import compact
from rig.site import Site
from speed import floor
from speed.chart import chart
from speed.drivers import ALL, Driver, Suite
from speed.jobs import Job, add_jobs
from speed.samples import REST, Samples, timed

# How long the model is taken to think between a prompt and its first call.
THINKING = 1.5

NAMES = [kind.name for kind in ALL]


def time_job(server: Driver, site: Site, job: Job) -> float:
    site.saved.clear()
    server.calls.clear()
    taken = timed(lambda: server.do(job))
    assert len(site.saved) == 1 and job.sent in site.saved[0], f"{server.name} sent {site.saved}\n{server.transcript()}"
    return taken


def memory(server: Driver) -> dict[str, float]:
    """Resident MB of each program that runs with the server's HOME, Chrome and D-Bus aside."""
    found: dict[str, float] = defaultdict(float)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            program = (process / "exe").resolve()
            is_ours = bytes(server.home) in (process / "environ").read_bytes() or program.is_relative_to(server.home)
            if is_ours and not program.name.startswith(("chrom", "dbus")):
                found[program.name] += int((process / "statm").read_text().split()[1]) * 4096 / 1e6
    return found


def memory_rows(servers: list[Driver]) -> dict[str, dict[str, float]]:
    own = memory(servers[0])
    return {
        "All but Chrome": {server.name: sum(memory(server).values()) for server in servers},
        "`aus serve` and `aus-launcher`": {Suite.name: own["aus"] + own["aus-launcher"]},
    }


def print_floors(times: Samples, floors: Samples) -> None:
    def row(job: str, own: float) -> list[str]:
        ours, *peers = (times.medians()[job][name] for name in NAMES)
        return [job, f"{own:,.0f}", f"{own / min(peers):.2f}", f"{ours - own:,.0f}", f"{min(peers) - own:,.0f}"]

    head = ["ms", floor.NAME, "Over the best peer", "aus adds", "The best peer adds"]
    print_table(head, (row(job, cells[floor.NAME]) for job, cells in floors.medians().items()))


def warm(site: Site, jobs: list[Job], displays: list[str], rounds: int, times: Samples) -> None:
    sizes, calls, floors = Samples(), Samples(), Samples()
    with ExitStack() as stack:
        servers = [stack.enter_context(kind.start(display)) for kind, display in zip(ALL, displays)]
        for server in servers:
            sizes.add("Tool schemas", server.name, len(compact(server.tools).encode()))
            # Starts its browser.
            time_job(server, site, jobs[0])
        resident = memory_rows(servers)
        chrome = stack.enter_context(floor.bare_chrome(stack.enter_context(programs.screen())))
        for job, _ in product(jobs, range(rounds)):
            for server in servers:
                times.add(job.name, server.name, time_job(server, site, job))
                sizes.add(job.name, server.name, sum(len(call.reply.encode()) for call in server.calls))
                calls.add(job.name, server.name, len(server.calls))
            floors.add(job.name, floor.NAME, timed(partial(floor.do, chrome, job)))
            assert job.sent in site.saved[-1] and len(site.saved) == 2, f"{floor.NAME} sent {site.saved}"
    print_floors(times, floors)
    print_comparison("Bytes of replies", NAMES, sizes.medians())
    print_comparison("Calls", NAMES, calls.medians())
    print_comparison("Resident MB", NAMES, resident, decimals=1)


def cold(job: Job, displays: list[str], rounds: int, times: Samples) -> None:
    # One home, as after an install, so that the patched runtime is made once. Each task's profile is new.
    with programs.folder() as installed:
        with Suite.start(displays[0], installed) as suite:
            suite.see(job)
        for _ in range(rounds):
            with Suite.start(displays[0], installed) as suite:
                suite.event("session-start", source="startup")
                times.add("First page of a task", suite.name, timed(lambda: suite.see(job)))
                suite.event("stop")
                suite.event("user-prompt-submit", prompt="Again")
                time.sleep(THINKING - REST)
                times.add("First page of a later turn", suite.name, timed(lambda: suite.see(job)))
            for kind, display in zip(ALL[1:], displays[1:]):
                with kind.start(display) as peer:
                    times.add("First page of a task", peer.name, timed(lambda: peer.see(job)))


def cost_of_changes(site: Site, jobs: list[Job], display: str, rounds: int) -> None:
    """A call that ends with an action says what changed; one that ends with `get text` does not."""
    times = Samples()
    with Suite.start(display) as suite:
        for job in jobs * rounds:
            for column, ending in (("read", Suite.ending), ("told", ())):
                suite.ending = ending
                times.add(job.name, column, time_job(suite, site, job))
    rows = ([job, f"{ms['read']:.0f}", f"{ms['told']:.0f}", f"{ms['told'] / ms['read']:.2f}"] for job, ms in times.medians().items())
    print_table(["ms", "Ending with `get text`", "Ending with what changed", "Ratio"], rows)


def measure(rounds: int, wanted: str, chart_file: Path | None) -> None:
    site = Site()
    jobs = add_jobs(site)
    times = Samples()
    with ExitStack() as stack:
        displays = [stack.enter_context(programs.screen()) for _ in ALL]
        warm(site, [job for job in jobs if re.search(wanted, job.name)], displays, rounds, times)
        cold(jobs[0], displays, min(rounds, 3), times)
        print_comparison("ms", NAMES, times.medians())
        # The other forms load a new page, of which no changes are told.
        in_place = [job for job in jobs if job.name in ("Search by fetch", "React and MUI form")]
        cost_of_changes(site, in_place, displays[0], rounds * 2)
    if chart_file:
        chart_file.write_text(chart(times.medians(), NAMES))
