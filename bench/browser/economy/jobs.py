"""Jobs of several steps. A step names its element as a person would, and a player must find it in a reply."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from rig.apps import App
from rig.site import Site


@dataclass(frozen=True)
class Action:
    """`role` and `name` are patterns. A key is pressed on no element, and so has no role."""

    verb: str
    role: str = ""
    name: str = ""
    text: str = ""
    # Whether a new page is expected, so that earlier refs are of no use.
    loads: bool = False


@dataclass(frozen=True)
class Read:
    """Words that a reply must show before the job goes on."""

    name: str


Step = Action | Read


@dataclass(frozen=True)
class Job:
    name: str
    url: str
    steps: list[Step]
    # Asks the application, and leaves it ready for the next player.
    was_done: Callable[[], bool]


def click(role: str, name: str, loads: bool = False) -> Action:
    return Action("click", role, name, loads=loads)


def fill(name: str, text: str) -> Action:
    return Action("fill", "textbox|searchbox", name, text)


def saved(site: Site, expected: str) -> Callable[[], bool]:
    def was_done() -> bool:
        sent, site.saved = site.saved, []
        return sent == [expected]

    return was_done


def changes_one_row(django: App, statement: str) -> Callable[[], bool]:
    def was_done() -> bool:
        with closing(sqlite3.connect(django.folder / "db.sqlite3")) as database, database:
            return database.execute(statement).rowcount == 1

    return was_done


def file_was_made(jupyter: App) -> bool:
    file = jupyter.folder / "untitled.md"
    was_made = file.exists()
    file.unlink(missing_ok=True)
    return was_made


def application_jobs(site: Site, swagger: str, django: App, jupyter: App) -> list[Job]:
    edit_user = [
        click("link", "clerk27", loads=True),
        fill("First name:", "Ada"),
        fill("Last name:", "Lovelace"),
        click("checkbox", "Staff status"),
        click("button", "Save", loads=True),
        Read("changed successfully"),
    ]
    undo_edit = "UPDATE auth_user SET first_name = '', is_staff = 0 WHERE username = 'clerk27' AND first_name = 'Ada' AND is_staff"
    try_out = [click("button", "GET.*save.*"), click("button", "Try it out"), fill("name", "Ada"), click("button", "Execute"), Read("Recorded")]
    new_file = [
        click("menuitem", "View"),
        click("menuitem", "Activate Command Palette.*"),
        click("menuitem", "New Markdown File.*"),
        Read("untitled.md"),
    ]
    return [
        Job("Django admin: edit a user", f"{django.url}/admin/auth/user/", edit_user, changes_one_row(django, undo_edit)),
        Job("Swagger UI: try a request", swagger, try_out, saved(site, "name=Ada")),
        Job("JupyterLab: run a command", f"{jupyter.url}/lab?reset", new_file, lambda: file_was_made(jupyter)),
    ]


def widget_jobs(site: Site) -> list[Job]:
    def job(name: str, page: str, expected: str, *steps: Step) -> Job:
        return Job(name, f"{site.url}/{page}.html", [*steps, Read("Recorded")], saved(site, expected))

    register = click("button", "Register")
    return [
        job(
            *("MUI: a menu and a dialog", "mui", '{"name":"Atlas"}'),
            *(click("button", "Project"), click("menuitem", "Rename"), fill("New name", "Atlas"), click("button", "Apply")),
        ),
        job(
            *("React: a form with validation", "signup", '{"Name":"Ada","Email":"ada@example.test","Phone":"+47 1234","Notes":"None yet"}'),
            *(fill("Name", "Ada"), fill("Email", "ada@example.test"), fill("Phone", "1234"), register),
            *(Read("Start with a country code"), fill("Phone", "+47 1234"), register),
        ),
        job(
            *("MUI data grid: find and ship", "grid", '{"selected":[217]}'),
            *(click("button", "Search"), Action("type", "searchbox", "", "Order 217"), Read("Order 217")),
            *(click("checkbox", "Select all rows"), click("button", "Ship selected")),
        ),
        job(
            *("Radix: nested menus", "radix", '{"item":"CSV"}'),
            *(click("menuitem", "File"), click("menuitem", "Export as"), click("menuitem", "CSV")),
        ),
        job(
            *("jQuery UI: a date and a list", "jquery-ui", '{"country":"Peru","arrival":"02/09/2030","room":"Suite"}'),
            *(click("textbox", "Arrival"), click(r"\w+", "Next"), Read("February"), click("link", "9")),
            *(click("combobox", ""), click("option", "Suite"), fill("Country", "Peru"), click("button", "Book")),
        ),
        job("CodeMirror: replace the text", "codemirror", '{"text":"let total = 1"}', fill("", "let total = 1"), click("button", "Publish")),
    ]
