"""Stands in for a frugal model: it acts only on refs that a reply gave, and looks only when it lacks one."""

import re
import time
from abc import ABC, abstractmethod
from itertools import groupby, takewhile

from economy.jobs import Action, Job, Read, Step
from rig import servers, snapshot
from rig.servers import Command

# A model's turn takes at least this long, and the page goes on meanwhile.
TURN = 0.5

# An action, and the ref of its element. `open` has the address instead.
Move = tuple[Action, str]


class Lost(Exception):
    """No reply shows what the next step needs."""


def words_of(step: Step) -> str:
    """What a model would search for."""
    words = max(step.name.split(".*"), key=len)
    return words or (step.role.split("|")[0] if isinstance(step, Action) else "")


class Player(servers.Server, ABC):
    """One way to use a server. Each job is played in every way, and a server's cheapest counts."""

    way = "snapshots"

    @abstractmethod
    def act(self, moves: list[Move], wanted: list[Step]) -> str:
        """Makes the moves in as few calls as it can, and looks too if that needs no call of its own."""

    @abstractmethod
    def look(self, wanted: list[Step]) -> str: ...

    def locate(self, step: Step, replies: list[str]) -> str | None:
        for reply in reversed(replies):
            if isinstance(step, Read):
                found = [step.name] if step.name in reply else []
            else:
                found = self.refs(reply, step.role, step.name)
            if found:
                return found[0]
        return None

    def look_until_found(self, wanted: list[Step]) -> str:
        """Only the look that succeeds is counted, since a real model is slow enough to need no other."""
        for _ in range(30):
            time.sleep(TURN)
            reply = self.look(wanted)
            if self.locate(wanted[0], [reply]):
                return reply
            self.calls.pop()
        raise Lost(f"no reply shows {wanted[0]}; the last was:\n{reply}")

    def play(self, job: Job) -> None:
        replies: list[str] = []
        moves: list[Move] = [(Action("open", loads=True), job.url)]
        for index, step in enumerate(job.steps):
            ref = self.locate(step, replies) if isinstance(step, Action) else None
            if not ref:
                wanted = on_this_page(job.steps[index:])
                time.sleep(TURN)
                replies.append(self.act(moves, wanted) if moves else "")
                moves = []
                if not self.locate(step, replies[-1:]):
                    replies.append(self.look_until_found(wanted))
                ref = self.locate(step, replies)
            if isinstance(step, Action) and ref:
                moves.append((step, ref))
                replies = [] if step.loads else replies


def on_this_page(steps: list[Step]) -> list[Step]:
    staying = list(takewhile(lambda step: isinstance(step, Read) or not step.loads, steps))
    return steps[: len(staying) + 1]


def command(action: Action, target: str) -> Command:
    return [action.verb, target, action.text] if action.text else [action.verb, target]


def forms_and_others(moves: list[Move]) -> list[list[Move]]:
    """Fills that follow each other make one call, and every other move makes its own."""
    calls: list[list[Move]] = []
    for is_fill, group in groupby(moves, lambda move: move[0].verb == "fill"):
        calls += [list(group)] if is_fill else [[move] for move in group]
    return calls


def fills(moves: list[Move]) -> list[tuple[str, str]]:
    return [(ref, action.text) for action, ref in moves]


class Suite(servers.Suite, Player):
    def looks(self, wanted: list[Step]) -> list[Command]:
        return [["snapshot", "-i"]] if isinstance(wanted[0], Action) else [["snapshot", "--grep", wanted[0].name]]

    def act(self, moves: list[Move], wanted: list[Step]) -> str:
        looks = self.looks(wanted) if moves[-1][0].loads else []
        return snapshot.present_content(self.run(*(command(*move) for move in moves), *looks))

    def look(self, wanted: list[Step]) -> str:
        return snapshot.present_content(self.run(*self.looks(wanted)))


class SearchingSuite(Suite):
    way = "searches"

    def looks(self, wanted: list[Step]) -> list[Command]:
        actions = [step for step in wanted[1:] if isinstance(step, Action)]
        return [["snapshot", "--grep", words] for words in dict.fromkeys(map(words_of, [wanted[0], *actions]))]


class EagerSuite(SearchingSuite):
    """Like agent-browser's player, it ends every call with a look, and so does without what changed."""

    way = "a search in every call"

    def act(self, moves: list[Move], wanted: list[Step]) -> str:
        return snapshot.present_content(self.run(*(command(*move) for move in moves), *self.looks(wanted)))


class Playwright(servers.Playwright, Player):
    way = "searches"

    def act(self, moves: list[Move], wanted: list[Step]) -> str:
        first = len(self.calls)
        for group in forms_and_others(moves):
            action, target = group[0]
            match action.verb:
                case "open":
                    self.call("browser_navigate", url=target)
                case "fill":
                    self.fill_form(fills(group))
                case "type":
                    self.call("browser_type", target=target, text=action.text)
                case _:
                    self.call("browser_click", target=target)
            time.sleep(TURN)
        lines = (line for call in reversed(self.calls[first:]) for line in call.reply.splitlines())
        return "\n".join(line for line in lines if line.startswith(("+ ", "  ")))

    def look(self, wanted: list[Step]) -> str:
        reply = self.call("browser_find", regex=f"/{'|'.join(dict.fromkeys(map(words_of, wanted)))}/i")
        # Its first lines repeat the query.
        return "\n".join(line for line in reply.splitlines() if line.lstrip().startswith("- "))


class TellingPlaywright(Playwright):
    way = "searches and changes"
    argv = Playwright.telling_argv


class WholePlaywright(TellingPlaywright):
    way = "snapshots and changes"

    def look(self, wanted: list[Step]) -> str:
        return self.call("browser_snapshot") if isinstance(wanted[0], Action) else super().look(wanted)


class DevTools(servers.DevTools, Player):
    def act(self, moves: list[Move], wanted: list[Step]) -> str:
        groups = forms_and_others(moves)
        for group in groups:
            action, target = group[0]
            options = {"includeSnapshot": True} if group is groups[-1] else {}
            time.sleep(TURN)
            match action.verb:
                case "open":
                    reply = self.call("navigate_page", url=target)
                case "fill" | "type":
                    reply = self.fill_form(fills(group), **options)
                case _:
                    reply = self.call("click", uid=target, **options)
        return reply

    def look(self, wanted: list[Step]) -> str:
        return self.call("take_snapshot")


class AgentBrowser(servers.AgentBrowser, Player):
    def looks(self, wanted: list[Step]) -> Command:
        return ["snapshot", "-i"] if isinstance(wanted[0], Action) else ["get", "text", "body"]

    def act(self, moves: list[Move], wanted: list[Step]) -> str:
        commands = []
        for action, target in moves:
            commands.append(command(action, target if action.verb == "open" else f"@{target}"))
            # It does not wait for what an action causes.
            if action.verb != "fill":
                commands.append(["wait", "3000" if action.loads else "700"])
        return self.run(*commands, self.looks(wanted))

    def look(self, wanted: list[Step]) -> str:
        return self.run(self.looks(wanted))


ALL: list[type[Player]] = [Suite, SearchingSuite, EagerSuite, Playwright, TellingPlaywright, WholePlaywright, DevTools, AgentBrowser]
