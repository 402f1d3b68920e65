"""How each server does a timed job, in the quickest way that it offers without running scripts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress

from rig import servers
from rig.mcp import Refused
from rig.servers import Command
from speed.jobs import Job

READ_RESULT = ["get", "text", "#result"]

# The ref of each field, and its text.
Fills = list[tuple[str, str]]


def ask_until(is_there: Callable[[str], object], reply: str, ask: Callable[[], str]) -> str:
    """A peer may answer before the page does. Asking again at once is quicker than its own way to wait."""
    for _ in range(200):
        if is_there(reply):
            return reply
        with suppress(Refused):
            reply = ask()
    raise TimeoutError(f"still waiting after: {reply}")


class Driver(servers.Server, ABC):
    @abstractmethod
    def open(self, job: Job) -> str:
        """Opens the page, and looks at it if one call can do both."""

    @abstractmethod
    def look(self, job: Job) -> str: ...

    @abstractmethod
    def act(self, fills: Fills, button: str) -> str:
        """Fills and presses, and reads the result if the same call can."""

    @abstractmethod
    def result(self) -> str: ...

    def see(self, job: Job) -> str:
        return ask_until(lambda reply: self.refs(reply, "button", job.button), self.open(job), lambda: self.look(job))

    def do(self, job: Job) -> None:
        page = self.see(job)
        fills = [(self.refs(page, "textbox", label)[0], text) for label, text in job.fields]
        reply = self.act(fills, self.refs(page, "button", job.button)[0])
        ask_until(lambda reply: "Recorded" in reply, reply, self.result)


class Suite(servers.Suite, Driver):
    ending: tuple[Command, ...] = (READ_RESULT,)

    @staticmethod
    def look_command(job: Job) -> Command:
        return ["snapshot", "--grep", job.button] if job.large else ["snapshot"]

    def open(self, job: Job) -> str:
        return self.run(["open", job.url], self.look_command(job))

    def look(self, job: Job) -> str:
        return self.run(self.look_command(job))

    def act(self, fills: Fills, button: str) -> str:
        return self.run(*(["fill", *fill] for fill in fills), ["click", button], *self.ending)

    def result(self) -> str:
        return self.run(READ_RESULT)


class Playwright(servers.Playwright, Driver):
    def open(self, job: Job) -> str:
        return self.call("browser_navigate", url=job.url)

    def look(self, job: Job) -> str:
        return self.call("browser_find", text=job.button) if job.large else self.call("browser_snapshot")

    def act(self, fills: Fills, button: str) -> str:
        if fills:
            self.fill_form(fills)
        return self.call("browser_click", target=button)

    def result(self) -> str:
        return self.call("browser_snapshot", target="#result")


class DevTools(servers.DevTools, Driver):
    def open(self, job: Job) -> str:
        return self.call("navigate_page", url=job.url)

    def look(self, job: Job) -> str:
        return self.result()

    def act(self, fills: Fills, button: str) -> str:
        if fills:
            self.fill_form(fills)
        return self.call("click", uid=button, includeSnapshot=True)

    def result(self) -> str:
        return self.call("take_snapshot")


class AgentBrowser(servers.AgentBrowser, Driver):
    def open(self, job: Job) -> str:
        return self.run(["open", job.url], ["snapshot", "-i"])

    def look(self, job: Job) -> str:
        return self.run(["snapshot", "-i"])

    def act(self, fills: Fills, button: str) -> str:
        try:
            return self.run(*(["fill", f"@{ref}", text] for ref, text in fills), ["click", f"@{button}"], READ_RESULT)
        except Refused as early:
            return str(early)

    def result(self) -> str:
        return self.run(READ_RESULT)


ALL: list[type[Driver]] = [Suite, Playwright, DevTools, AgentBrowser]
