"""Plays the solvers' episodes, and asks each page for its own verdict."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rig.devtools import Inspector, inspected_suite
from rig.markdown import print_table, share
from rig.mcp import Refused
from rig.programs import TOOLS
from rig.servers import Suite
from rig.site import Site
from solvers import kits, miniwob_forms, miniwob_pointer, widgets
from solvers.page import Page, Stuck
from solvers.tasks import Task
from solvers.witness import Witness

FIRST_HELD_OUT_SEED = 3000

# A task may give its reward only at the end of an animation.
REWARD = """new Promise((resolve) => {
    const look = (tries) => (WOB_DONE_GLOBAL || !tries ? resolve(WOB_RAW_REWARD_GLOBAL) : setTimeout(look, 100, tries - 1));
    look(50);
})"""


@dataclass(frozen=True)
class Episode:
    name: str
    path: str
    steps: tuple[Callable[[Page], object], ...]
    # Scripts that the judge runs in the page, before and after. The second must give `expected`.
    setup: str
    verdict: str
    expected: object


def miniwob_episodes(seeds: range) -> Iterator[Episode]:
    for task, solver in sorted({**miniwob_forms.SOLVERS, **miniwob_pointer.SOLVERS}.items()):
        for seed in seeds:
            # As MiniWoB++'s own environment starts an episode, but with no time limit to speak of.
            setup = f"Math.seedrandom({seed}); core.EPISODE_MAX_TIME = 600000; core.hideDisplay(); core.startEpisodeReal()"
            yield Episode(f"{task} seed {seed}", f"/miniwob/{task}.html", (solver,), setup, REWARD, 1)


def widget_episode(task: Task) -> Episode:
    return Episode(task.name, f"/{task.page}.html", task.steps, "", f"reported['{task.key}']", task.expected)


@dataclass
class Score:
    episodes: int = 0
    solved: int = 0
    actions: int = 0
    false_oks: int = 0


def failure(episode: Episode, page: Page, inspector: Inspector) -> str | None:
    try:
        for step in episode.steps:
            step(page)
    # A solver that indexes or converts what is not there is stuck too.
    except (Refused, Stuck, LookupError, StopIteration, ValueError) as error:
        return f"{type(error).__name__}: {error}"
    verdict = inspector.evaluate(episode.verdict)
    return None if verdict == episode.expected else f"the page has {verdict!r}, not {episode.expected!r}"


def play(episodes: list[Episode], site: Site, suite: Suite, inspector: Inspector, verbose: bool) -> Score:
    score = Score()
    for episode in episodes:
        suite.run(["open", site.url + episode.path])
        suite.calls.clear()
        inspector.evaluate(episode.setup)
        witness = Witness(suite, inspector)
        reason = failure(episode, Page(witness), inspector)
        problems = [f'false "ok" for {action}' for action in witness.false_oks] + ([reason] if reason else [])
        if problems or verbose:
            print(f"- {episode.name}: {'; '.join(problems) or 'solved'}\n```text\n{suite.transcript()}\n```", flush=True)
        score.episodes += 1
        score.solved += reason is None
        score.actions += witness.actions
        score.false_oks += len(witness.false_oks)
    return score


def measure(groups: dict[str, list[Episode]], wanted: str, verbose: bool) -> None:
    site = Site()
    site.folders.append(next(TOOLS.glob("miniwob/lib/*/site-packages/miniwob/html")))
    rows = []
    with inspected_suite(f"{site.url}/quill.html") as (suite, inspector):
        for group, episodes in groups.items():
            if chosen := [episode for episode in episodes if re.search(wanted, episode.name)]:
                score = play(chosen, site, suite, inspector, verbose)
                rows.append([group, share(score.solved, score.episodes), f"{score.actions:,}", str(score.false_oks)])
    print_table(["Tasks", "Episodes solved", "Actions", 'False "ok"'], rows)


def measure_miniwob(held_out: bool, rounds: int, wanted: str, verbose: bool) -> None:
    start = FIRST_HELD_OUT_SEED if held_out else 0
    seeds = range(start, start + rounds)
    episodes = list(miniwob_episodes(seeds))
    measure({f"MiniWoB++, {len(episodes) // len(seeds)} tasks": episodes}, wanted, verbose)


def measure_widgets(held_out: bool, wanted: str, verbose: bool) -> None:
    groups = kits.HELD_OUT if held_out else widgets.GROUPS | kits.GROUPS
    measure({group: list(map(widget_episode, tasks)) for group, tasks in groups.items()}, wanted, verbose)
