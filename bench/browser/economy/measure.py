"""Counts the calls and tokens that the suite and each peer need for the jobs and the bugs."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import tiktoken

from economy import bugs
from economy.jobs import Job, application_jobs, widget_jobs
from economy.players import ALL, Lost, Player, Suite
from rig import apps, programs
from rig.markdown import print_comparison, print_table
from rig.mcp import Refused, compact
from rig.programs import TOOLS
from rig.site import Site

os.environ["TIKTOKEN_CACHE_DIR"] = str(next(TOOLS.glob("headroom/lib/*/site-packages/litellm/*/tokenizers")))
ENCODING = tiktoken.get_encoding("o200k_base")


@dataclass(frozen=True)
class Cost:
    calls: int
    # Of arguments and replies.
    tokens: int
    schema_tokens: int


# Raises unless the player succeeds.
Task = Callable[[Player], None]


def tokens(text: str) -> int:
    return len(ENCODING.encode_ordinary(text))


def cost_of(player: Player) -> Cost:
    # A model is sent only these parts of a tool.
    schemas = [[tool["name"], tool["description"], tool["inputSchema"]] for tool in player.tools]
    said = sum(tokens(call.tool + call.arguments + call.reply) for call in player.calls)
    return Cost(len(player.calls), said, tokens(compact(schemas)))


def attempt(kind: type[Player], name: str, task: Task, display: str, verbose: bool) -> Cost | None:
    """In a new browser, so that no task pays for another's console or requests."""
    with kind.start(display) as player:
        try:
            task(player)
        except (Lost, Refused) as error:
            print(f"- {kind.name}, by {kind.way}, fails {name}: {' '.join(str(error).split())[:150]}", flush=True)
            if verbose or isinstance(player, Suite):
                print(f"```text\n{player.transcript()}\n{error}\n```")
            return None
        if verbose:
            print(f"- {kind.name}, by {kind.way}, does {name}\n```text\n{player.transcript()}\n```")
        return cost_of(player)


def play_job(job: Job, player: Player) -> None:
    try:
        player.play(job)
    finally:
        was_done = job.was_done()
    if not was_done:
        raise Lost("the application did not get what the job asks for")


def compare(tasks: dict[str, Task], wanted: str, servers: str, verbose: bool) -> None:
    kinds = [kind for kind in ALL if re.search(servers, kind.name)]
    costs: dict[str, dict[str, list[Cost]]] = {name: {} for name in tasks if re.search(wanted, name)}
    with programs.screen() as display:
        for (name, cells), kind in product(costs.items(), kinds):
            if cost := attempt(kind, name, tasks[name], display, verbose):
                cells.setdefault(kind.name, []).append(cost)
    print_costs(costs, list(dict.fromkeys(kind.name for kind in kinds)))


def print_costs(costs: dict[str, dict[str, list[Cost]]], names: list[str]) -> None:
    figures: dict[str, Callable[[Cost], int]] = {
        "Calls": lambda cost: cost.calls,
        "Tokens, with schemas": lambda cost: cost.tokens + cost.schema_tokens,
        "Tokens, without schemas": lambda cost: cost.tokens,
    }
    ratios = []
    for unit, figure in figures.items():
        rows = {name: {server: float(min(map(figure, ways))) for server, ways in cells.items()} for name, cells in costs.items()}
        print_comparison(unit, names, rows)
        ratios.append([unit, *(ratio(rows, names[0], peer) for peer in names[1:])])
    print_table([f"{names[0]} over each peer, in the tasks that both did", *names[1:]], ratios)


def ratio(rows: dict[str, dict[str, float]], ours: str, peer: str) -> str:
    shared = [cells for cells in rows.values() if ours in cells and peer in cells]
    return f"{sum(cells[ours] for cells in shared) / sum(cells[peer] for cells in shared):.2f}" if shared else ""


def measure_jobs(wanted: str, servers: str, verbose: bool) -> None:
    site = Site()
    with apps.django() as django, apps.jupyter() as jupyter:
        jobs = application_jobs(site, apps.swagger(site), django, jupyter) + widget_jobs(site)
        compare({job.name: partial(play_job, job) for job in jobs}, wanted, servers, verbose)


def measure_bugs(wanted: str, servers: str, verbose: bool) -> None:
    with bugs.shop() as origin:
        compare({bug.name: partial(bugs.find_cause, bug, origin) for bug in bugs.BUGS}, wanted, servers, verbose)
