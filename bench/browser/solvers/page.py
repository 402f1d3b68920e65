"""All that a solver has: snapshots to read, and actions on their refs."""

import re

from rig import snapshot
from rig.snapshot import Node
from solvers.witness import Witness

# For an element whose role the task does not give.
ANY = ".*"


class Stuck(Exception):
    """The replies do not show what the solver needs."""


def matching(tree: Node, role: str, name: str | None = None) -> list[Node]:
    """The nodes with a ref, a role that matches the pattern, and this name in any case."""
    nodes = [node for node in tree.walk() if node.ref and re.fullmatch(role, node.role)]
    if name is None:
        return nodes
    exact = [node for node in nodes if node.name.strip() == name.strip()]
    return exact or [node for node in nodes if node.name.casefold() == name.casefold()]


def first(nodes: list[Node], what: str) -> Node:
    if not nodes:
        raise Stuck(f"no {what} with a ref")
    return nodes[0]


def after(tree: Node, words: str) -> list[Node]:
    """The nodes from each one that holds these words on, in reading order."""
    nodes = list(tree.walk())
    start = first([node for node in nodes if words in node.name], f"place for {words!r}, or anything")
    return nodes[nodes.index(start) :]


def hinted(nodes: list[Node], pattern: str) -> Node:
    """The first icon that the snapshot describes with a word of the pattern."""
    return first([node for node in nodes if node.ref and re.search(pattern, node.hint, re.IGNORECASE)], f"icon like {pattern}")


class Page:
    def __init__(self, witness: Witness) -> None:
        self.witness = witness

    def look(self) -> Node:
        return snapshot.parse(self.witness.suite.snapshot())

    def all(self, role: str, name: str | None = None) -> list[Node]:
        return matching(self.look(), role, name)

    def find(self, role: str, name: str | None = None) -> Node:
        return first(self.all(role, name), f"{role} {name!r}")

    def read(self, pattern: str) -> tuple[str, ...]:
        """The groups of the pattern's first match in the page's words."""
        found = re.search(pattern, self.look().text)
        if not found:
            raise Stuck(f"no text like {pattern}")
        return found.groups()

    def do(self, *words: str | Node) -> str:
        command = [word.ref if isinstance(word, Node) else word for word in words]
        return self.witness.run(command, [word.ref for word in words if isinstance(word, Node)])

    def click(self, role: str, name: str | None = None) -> None:
        self.do("click", self.find(role, name))

    def press_times(self, count: int, up: str, down: str) -> None:
        for _ in range(abs(count)):
            self.do("press", up if count > 0 else down)
