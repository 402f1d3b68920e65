"""A task on a widget, and the steps that most are made of."""

from collections.abc import Callable
from dataclasses import dataclass

from solvers.page import ANY, Page, first

Step = Callable[[Page], object]


@dataclass(frozen=True)
class Task:
    """After the steps, the page must hold `expected` in its own state under `key`."""

    page: str
    key: str
    expected: object
    steps: tuple[Step, ...]
    variant: str = ""

    @property
    def name(self) -> str:
        return f"{self.page} {self.key} {self.variant}".strip()


def act(verb: str, role: str, name: str | None, *arguments: str) -> Step:
    return lambda page: page.do(verb, page.find(role, name), *arguments)


def click(role: str, name: str) -> Step:
    return act("click", role, name)


def press(key: str) -> Step:
    return lambda page: page.do("press", key)


def sees(words: str) -> Step:
    return lambda page: page.read(words)


def drag(source: str, target: str) -> Step:
    return lambda page: page.do("drag", page.find(ANY, source), page.find(ANY, target))


def click_starting(role: str, start: str) -> Step:
    """For a control whose name ends in its value."""
    return lambda page: page.do("click", first([node for node in page.all(role) if node.name.startswith(start)], start))


def on(page: str, *tasks: tuple[str, object, list[Step]]) -> list[Task]:
    return [Task(page, key, expected, tuple(steps)) for key, expected, steps in tasks]
