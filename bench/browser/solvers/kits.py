"""The same tasks on seven more component libraries, by the words on the page alone. The pages are in tests/pages/kits."""

import re

from solvers.page import ANY, Page, after, first, matching
from solvers.tasks import Step, Task, act, on, press

FIELDS = "textbox|spinbutton|combobox"
PICKERS = f"{FIELDS}|clickable"


def choose(words: str) -> Step:
    """Clicks the last thing, of any role, that has these words as its name or else at its end, as "Page 3" has."""

    def step(page: Page) -> None:
        tree = page.look()
        ending = [node for node in matching(tree, ANY) if re.search(rf"\b{words}$", node.name)]
        page.do("click", first((matching(tree, ANY, words) or ending)[::-1], words))

    return step


def labelled(verb: str, role: str, label: str, *arguments: str) -> Step:
    """Acts on the first control from its label on, so that it need not have the label as its name."""

    def step(page: Page) -> None:
        controls = matching(page.look(), role)
        refs = [node.ref for node in after(page.look(), label)]
        page.do(verb, first([node for node in controls if node.ref in refs], label), *arguments)

    return step


def tick_row(page: Page) -> None:
    row = first([node for node in page.look().walk() if node.role == "row" and "Austria" in node.text], "row")
    page.do("check", first(matching(row, "checkbox"), "checkbox"))


def open_branch(page: Page) -> None:
    """By the icon that opens it, or else by the item itself."""
    item = first([node for node in page.all("treeitem") if "Music" in node.text], "branch")
    page.do("click", [*matching(item, "clickable|button"), item][0])


TASKS: dict[str, tuple[object, list[Step]]] = {
    "select": ("Denmark", [labelled("click", PICKERS, "Country"), choose("Denmark")]),
    "multiselect": (["Basil", "Onion"], [labelled("click", PICKERS, "Toppings"), choose("Basil"), choose("Onion")]),
    "number": (4, [labelled("fill", FIELDS, "Guests", "4"), press("Tab")]),
    "checkbox": (True, [act("check", "checkbox", "Accept terms")]),
    "switch": (False, [labelled("uncheck", "switch|checkbox", "Email alerts")]),
    "radio": ("Pickup", [act("check", "radio", "Pickup")]),
    "slider": (50, [act("focus", "slider", "Volume"), press("ArrowRight"), press("ArrowRight")]),
    "tabs": ("forgotten", [choose("Devices"), choose("Forget devices")]),
    "accordion": ("Shipping", [labelled("click", "button|tab", "Shipping"), choose("Reset Shipping")]),
    "menu": ("Archive", [choose("Project"), choose("Archive")]),
    "dialog": ("Atlas", [choose("Project"), choose("Rename"), labelled("fill", "textbox", "New name", "Atlas"), choose("Apply")]),
    "pagination": (3, [choose("3")]),
    "day": (17, [labelled("click", FIELDS, "Arrival"), choose("17")]),
    "confirm": ("deleted", [choose("Delete"), choose("Yes")]),
    "tree": ("Jazz", [open_branch, choose("Jazz")]),
    "rows": (["Austria"], [tick_row]),
}


def tasks(page: str, lacks: str = "") -> list[Task]:
    """The tasks for the widgets that a library has, with the role that a task looks for."""
    return on(page, *((key, *task) for key, task in TASKS.items() if key not in lacks.split()))


GROUPS = {
    "Ant Design": tasks("antd"),
    "Shoelace": tasks("shoelace", lacks="pagination day confirm rows"),
    "Bootstrap": tasks("bootstrap", lacks="select multiselect pagination day confirm tree rows"),
    "Element Plus": tasks("element"),
    "Naive UI": tasks("naive", lacks="slider accordion tree"),
}

HELD_OUT = {"Mantine": tasks("mantine", lacks="day confirm tree rows"), "PrimeVue": tasks("prime", lacks="confirm")}
