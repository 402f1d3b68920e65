"""Compares the suite's snapshot of real pages with what Chrome itself says of the same page at the same moment."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from rig import snapshot
from rig.devtools import Inspector, inspected_suite
from rig.markdown import print_table, share
from rig.programs import eventually
from rig.servers import Suite
from rig.site import Site
from rig.views import View, held_out_views, real_views

CONTROLS = {
    *("button", "checkbox", "combobox", "link", "listbox", "menuitem", "menuitemcheckbox", "menuitemradio", "option"),
    *("radio", "searchbox", "slider", "spinbutton", "switch", "tab", "textbox", "treeitem"),
}

# Chrome's own names for what ARIA has no role for.
CHROME_ROLES = {"DisclosureTriangle": "button", "DisclosureTriangleGrouped": "button"}


@dataclass(frozen=True)
class Reading:
    controls: Counter[str]
    words: Counter[str]


def plain(name: str) -> str:
    """Without the characters that nobody can read: zero-width spaces, soft hyphens and the pictures of icon fonts."""
    return " ".join(re.sub("[\u200b\u00ad\ue000-\uf8ff]", "", name).split())


def chrome_role(node: dict[str, Any]) -> str:
    """Chrome marks an editor that declares no role as editable, and the suite calls it a text box."""
    role = str(node["role"]["value"])
    properties = {known["name"] for known in node.get("properties", [])}
    return "textbox" if role == "generic" and {"editable", "focusable"} <= properties else CHROME_ROLES.get(role, role)


def reading(elements: list[tuple[str, str]], text: str) -> Reading:
    controls = (f'{role} "{plain(name)}"' for role, name in elements if role in CONTROLS)
    return Reading(Counter(controls), Counter(set(re.findall(r"\w+", plain(text).casefold()))))


def read_chrome(inspector: Inspector) -> Reading:
    nodes = [node for node in inspector.send("Accessibility.getFullAXTree")["nodes"] if not node["ignored"]]
    roles = map(chrome_role, nodes)
    names = [node.get("name", {}).get("value", "") for node in nodes]
    return reading(list(zip(roles, names)), inspector.evaluate("document.body.innerText"))


def read_suite(suite: Suite) -> Reading:
    page = snapshot.parse(suite.snapshot())
    return reading([(node.role, node.name) for node in page.walk()], page.text)


def read_both(view: View, suite: Suite, inspector: Inspector) -> tuple[Reading, Reading]:
    suite.open_until(view.url, view.ready)
    for role, name in view.clicks:
        refs = eventually(f"{view.name} has {name}", lambda: suite.refs("\n".join(suite.snapshot()), role, name))
        suite.run(["click", refs[0]])

    def while_at_rest() -> tuple[Reading, Reading] | None:
        before, ours, after = read_chrome(inspector), read_suite(suite), read_chrome(inspector)
        return (ours, after) if before == after else None

    return eventually(f"{view.name} is at rest", while_at_rest)


def counts(ours: Reading, chrome: Reading) -> tuple[int, int, int, int]:
    """Controls that agree and all controls, of which either side may have more; then words found and all words."""
    controls = max(ours.controls.total(), chrome.controls.total())
    return (ours.controls & chrome.controls).total(), controls, (ours.words & chrome.words).total(), chrome.words.total()


def print_differences(view: View, ours: Reading, chrome: Reading) -> None:
    kinds = {
        "only Chrome has": chrome.controls - ours.controls,
        "only the suite has": ours.controls - chrome.controls,
        "words missing": chrome.words - ours.words,
    }
    for kind, items in kinds.items():
        if items:
            listed = (item if count == 1 else f"{item} x{count}" for item, count in items.items())
            print(f"- {view.name}, {kind}: {', '.join(listed)}", flush=True)


def measure(held_out: bool, wanted: str, verbose: bool) -> None:
    site = Site()
    rows = {}
    with (held_out_views if held_out else real_views)(site) as views, inspected_suite(f"{site.url}/quill.html") as (suite, inspector):
        for view in views:
            if re.search(wanted, view.name):
                ours, chrome = read_both(view, suite, inspector)
                print_differences(view, ours, chrome)
                rows[view.name] = counts(ours, chrome)
                if verbose:
                    print(*suite.snapshot())
    rows["All"] = tuple(map(sum, zip(*rows.values())))
    cells = ([name, share(*row[:2]), share(*row[2:])] for name, row in rows.items())
    print_table(["Page", "Controls with Chrome's role and name", "Visible words in the snapshot"], cells)
