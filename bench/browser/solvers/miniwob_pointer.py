"""MiniWoB++ tasks that click, explore and drag."""

import re
from collections.abc import Callable

from rig.snapshot import Node
from solvers import jquery
from solvers.miniwob_forms import ORDINAL
from solvers.page import ANY, Page, Stuck, after, first, hinted, matching


def click_button(page: Page) -> None:
    page.click("button", *page.read(r'Click on the "(.*?)" button'))


def click_in_order(page: Page) -> None:
    page.click("button", "ONE")
    page.click("button", "TWO")


def click_widget(page: Page) -> None:
    (kind,) = page.read(r'on a "(\w+)" widget')
    if kind not in ("text", "textarea"):
        return page.click(kind)
    fields = [node for node in page.all("textbox") if ("type" in node.marks) == (kind == "textarea")]
    page.do("click", first(fields, kind))


def focus_text(page: Page) -> None:
    (position,) = page.read(ORDINAL + " input")
    page.do("click", page.all("textbox")[int(position) - 1])


def click_dialog(page: Page) -> None:
    (label,) = page.read(r'(?:labeled|clicking the) "(\w+)"')
    page.click("button", "Close" if label == "x" else label)


def click_tab(page: Page) -> None:
    page.click("tab", *page.read(r"Click on (Tab #\d)"))


def expand_and_submit(page: Page) -> None:
    page.click("tab")
    page.click("button", "Submit")


def find_link(page: Page) -> None:
    """Tries each tab or section until the link shows."""
    (word,) = page.read(r'the link "(.*?)"\.')
    for tab in [None, *page.all("tab")]:
        if tab:
            page.do("click", tab)
        if links := [node for node in page.all("clickable|link") if node.name == word]:
            return page.do("click", links[0])
    raise Stuck(f"no link {word!r} in any tab")


def click_menu(page: Page) -> None:
    (path,) = page.read(r"Select (\S+)")
    jquery.choose_in_menu(page, path.split(">"))


def click_pie(page: Page) -> None:
    (label,) = page.read(r'labeled "(.)"')
    page.click(ANY, "+")
    page.click(ANY, label)


def click_color(page: Page) -> None:
    """The colour is named, or shown by a sample that comes before the four boxes."""
    (named,) = page.read(r"Click on the (\w*) ?colored")
    boxes = page.all("clickable")
    color = named or boxes[0].hint
    page.do("click", hinted(boxes[-4:], rf"\b{re.escape(color)}\b"))


def ascending_numbers(page: Page) -> None:
    """The first click hides the other numbers behind boxes, so their places are noted first."""
    def centre(node: Node) -> complex:
        reply = page.witness.suite.run(["get", "box", node.ref])
        x, y, width, height = (float(re.findall(rf"\b{key}\W+([\d.]+)", reply)[0]) for key in ("x", "y", "width", "height"))
        return complex(x + width / 2, y + height / 2)

    places = [centre(page.find(ANY, number)) for number in "2345"]
    page.click(ANY, "1")
    for place in places:
        page.do("click", min(page.all("clickable"), key=lambda box: abs(centre(box) - place)))


def find_greatest(page: Page) -> None:
    values = {}
    for card in page.all("clickable"):
        page.do("click", card)
        values[card] = int(next(node.text for node in page.all(ANY) if node.ref == card.ref))
    page.do("click", max(values, key=values.__getitem__))
    page.click("button", "Submit")


def generate_number(page: Page) -> None:
    kind, bound = page.read(r"Generate an? (?:number )?(less|greater|odd|even)(?: than (\d+))?")
    for _ in range(50):
        page.click("button", "Generate")
        number = int(*page.read(r"submit\. (\d+)"))
        limit = int(bound or 0)
        if {"less": number < limit, "greater": number > limit, "odd": number % 2 == 1, "even": number % 2 == 0}[kind]:
            return page.click("button", "Submit")


def odd_or_even(page: Page) -> None:
    tree = page.look()
    numbers = re.findall(r"Odd (-?\d+) Even", tree.text)
    for row, number in enumerate(numbers):
        page.do("click", matching(tree, "button", "Odd" if int(number) % 2 else "Even")[row])
    page.click("button", "Submit")


def navigate_tree(page: Page) -> None:
    (name,) = page.read(r'named "(.*?)"')
    while not page.all(ANY, name):
        page.do("click", hinted(page.all(ANY), "expandable"))
    page.do("click", page.all(ANY, name)[-1])


def phone_book(page: Page) -> None:
    name, detail = page.read(r"Find (\S+) in the contact book and click on their (\w+)")
    for _ in range(4):
        if any(node.role == "heading" and node.name == name for node in page.look().walk()):
            break
        page.click("link", ">")
    page.do("click", first([node for node in after(page.look(), f"{detail.title()}:") if node.ref], detail))


def order_food(page: Page) -> None:
    listed, amount, kind = page.read(r"each item: (.*?) Appetizers|Order (\d) items that are (\S+)")
    menu = Node("menu", children=[Node(node.role, node.name, marks=node.marks) for node in after(page.look(), "Appetizers")])
    for dish in listed.split(",") if listed else [kind] * int(amount):
        page.do("click", first([node for node in after(menu, dish.strip()) if node.ref and node.name == "+"], f"+ for {dish}"))
    page.click("button", "Order!")


def email(page: Page) -> None:
    sender, wish = page.read(r"email by (\S+) and (reply|forward|click the trash|click the star)")
    thread = first([node for node in page.all("clickable") if node.text.startswith(sender + " ")], f"mail from {sender}")
    if wish.startswith("click"):
        return page.do("click", hinted(list(thread.walk()), "star" if "star" in wish else "trash|delete"))
    (text,) = page.read(r'with the text "(.*?)"\.' if wish == "reply" else r"that email to (\S+)\.")
    page.do("click", thread)
    page.click(ANY, wish.title())
    page.do("fill", page.find("textbox"), text)
    page.do("click", hinted(page.all(ANY), "send"))


def posts_by(page: Page, user: str) -> list[list[Node]]:
    """For each of the user's posts, the nodes from its author's name on. The first mention is the task's."""
    nodes = list(page.look().walk())
    mentions = [index for index, node in enumerate(nodes) if re.search(rf"{user}\b", node.name)]
    return [nodes[index:] for index in mentions[1:]]


def social_media(page: Page) -> None:
    user, action = page.read(r'user (\S+), click on the "(.*?)"')
    post = posts_by(page, user)[0]
    if action in ("Reply", "Retweet", "Like"):
        return page.do("click", hinted(post, action))
    page.do("click", hinted(post, "more"))
    page.do("click", first([node for node in page.all(ANY) if node.name in (action, f"{action} {user}")], action))


def social_media_many(page: Page) -> None:
    action, amount, user = page.read(r'the "(\w+)" button on (\w+) posts? by (\S+)')
    for post in posts_by(page, user)[: None if amount == "all" else int(amount)]:
        page.do("click", hinted(post, action))
    page.click("button", "Submit")


def movable(page: Page) -> list[Node]:
    return [node for node in page.all("draggable|clickable|listitem") if node.text]


def drag_box(page: Page) -> None:
    page.do("drag", page.find(ANY, "s"), page.find(ANY, "L"))
    page.click("button", "Submit")


def drag_in_list(page: Page) -> None:
    name, where = page.read(r"Drag (\S+) (.*?)\.")
    items = movable(page)
    start = [item.text for item in items].index(name)
    places = {"to the top": 0, "to the bottom": 4, "down by one position": start + 1, "up by one position": start - 1}
    end = places[where] if where in places else int(re.findall(ORDINAL, where)[0]) - 1
    page.do("drag", items[start], items[end])


def drag_in_grid(page: Page) -> None:
    name, where = page.read(r"Drag (\S+) (.*?)\.")
    items = movable(page)
    start = [item.text for item in items].index(name)
    if where.endswith("by one"):
        end = start + {"up": -3, "down": 3, "left": -1, "right": 1}[where.split()[0]]
    else:
        end = 4 + sum({"top": -3, "bottom": 3, "left": -1, "right": 1}.get(word, 0) for word in where.split())
    page.do("drag", items[start], items[end])


def drag_to_sort(page: Page) -> None:
    for place in range(3):
        rest = movable(page)[place:]
        lowest = min(rest, key=lambda item: int(item.text))
        if lowest is not rest[0]:
            page.do("drag", lowest, rest[0])
    page.click("button", "Submit")


SOLVERS: dict[str, Callable[[Page], None]] = {
    "ascending-numbers": ascending_numbers,
    "click-button": click_button,
    "click-button-sequence": click_in_order,
    "click-collapsible": expand_and_submit,
    "click-collapsible-2": find_link,
    "click-color": click_color,
    "click-dialog": click_dialog,
    "click-dialog-2": click_dialog,
    "click-link": find_link,
    "click-menu": click_menu,
    "click-pie": click_pie,
    "click-tab": click_tab,
    "click-tab-2-hard": find_link,
    "click-widget": click_widget,
    "drag-box": drag_box,
    "drag-items": drag_in_list,
    "drag-items-grid": drag_in_grid,
    "drag-sort-numbers": drag_to_sort,
    "email-inbox": email,
    "find-greatest": find_greatest,
    "focus-text-2": focus_text,
    "generate-number": generate_number,
    "navigate-tree": navigate_tree,
    "odd-or-even": odd_or_even,
    "order-food": order_food,
    "phone-book": phone_book,
    "social-media": social_media,
    "social-media-all": social_media_many,
    "social-media-some": social_media_many,
    "unicode-test": click_button,
}
