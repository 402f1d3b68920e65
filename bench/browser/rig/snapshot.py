"""Reads the suite's snapshot lines into a tree. Nothing else knows their syntax."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

QUOTED = r'"(?:[^"\\]|\\.)*"'
LINE = re.compile(rf"(?P<role>[a-zA-Z-]*) ?(?P<name>{QUOTED})?(?P<marks>(?: ?(?:\[ref=\w+\]|[a-z-]+(?:=(?:{QUOTED}|[^\s:]+))?))*)(?:: ?(?P<value>.*))?")
MARK = re.compile(rf"([a-z-]+)(?:=({QUOTED}|[^\s\]]+))?")
PAGE_TEXT = re.compile(r"<page-text>\n(.*?)\n?</page-text>", re.DOTALL)


@dataclass(eq=False)
class Node:
    """Plain text has the role `text`."""

    role: str
    name: str = ""
    value: str = ""
    # The ref, the hint and the states. A state with no value has an empty one.
    marks: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)

    @property
    def ref(self) -> str:
        return self.marks.get("ref", "")

    @property
    def hint(self) -> str:
        return self.marks.get("hint", "")

    @property
    def text(self) -> str:
        """All the words at and below this node."""
        return " ".join(part for node in self.walk() for part in (node.name, node.value) if part)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def unquote(text: str) -> str:
    return str(json.loads(text, strict=False)) if re.fullmatch(QUOTED, text) else text


def parse_cell(cell: str) -> Node:
    return parse_line(cell) if "[ref=" in cell else Node("text", unquote(cell))


def parse_line(line: str) -> Node:
    parts = LINE.fullmatch(line)
    if not parts:
        raise ValueError(f"not a snapshot line: {line!r}")
    marks = {key: unquote(value) for key, value in MARK.findall(parts["marks"])}
    node = Node(parts["role"] or "text", unquote(parts["name"] or ""), marks=marks)
    if node.role == "row" and parts["value"]:
        node.children = [parse_cell(cell.strip()) for cell in parts["value"].split(" | ")]
    else:
        node.value = unquote(parts["value"] or "")
    return node


def parse(replies: list[str]) -> Node:
    root = Node("page")
    path = [(-1, root)]
    for line in "\n".join(PAGE_TEXT.findall("\n".join(replies))).splitlines():
        depth = len(line) - len(line.lstrip(" "))
        while path[-1][0] >= depth:
            path.pop()
        node = parse_line(line[depth:])
        path[-1][1].children.append(node)
        path.append((depth, node))
    return root


def present_content(reply: str) -> str:
    """What a reply says is on the page: not its own words, and not what an action took away."""
    lines = "\n".join(PAGE_TEXT.findall(reply)).splitlines()
    return "\n".join(line for line in lines if not line.startswith("- "))
