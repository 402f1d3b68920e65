"""Ways with jQuery UI's widgets, which MiniWoB++ also uses."""

from datetime import datetime

from rig.snapshot import Node
from solvers.page import ANY, Page, Stuck, first


def pick_date(page: Page, field: Node, date: str) -> None:
    wanted = datetime.strptime(date, "%m/%d/%Y")
    page.do("click", field)
    for _ in range(13):
        month, year = page.read(r"Next\s+([A-Z][a-z]+)\s+(\d{4})")
        shown = datetime.strptime(f"{month} {year}", "%B %Y")
        if shown == wanted.replace(day=1):
            return page.click("link", str(wanted.day))
        page.click(ANY, "Next" if shown < wanted else "Prev")
    raise Stuck(f"the calendar never came to {date}")


def choose_in_menu(page: Page, path: list[str]) -> None:
    for parent in path[:-1]:
        page.do("hover", page.find("menuitem", parent))
    page.click("menuitem", path[-1])


def suggestions(page: Page, field: Node, typed: str) -> list[Node]:
    """Types, and returns what that made appear."""
    known = {node.ref for node in page.all(ANY)}
    page.do("type", field, typed)
    return [node for node in page.all(ANY) if node.ref not in known and typed.casefold() in node.name.casefold()]


def slider_handles(page: Page) -> list[Node]:
    """jQuery UI gives them no role."""
    return [node for node in page.all(ANY) if "handle" in node.hint]


def take_suggestion(page: Page, field: Node, typed: str, ending: str = "") -> None:
    offered = [node for node in suggestions(page, field, typed) if node.name.endswith(ending)]
    page.do("click", first(offered, f"suggestion for {typed}"))
