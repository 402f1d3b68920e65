"""MiniWoB++ tasks that read, type and choose."""

import re
from collections.abc import Callable
from datetime import datetime

from rig.mcp import Refused
from rig.snapshot import Node
from solvers import jquery
from solvers.page import ANY, Page, after, first, matching

ORDINAL = r"(\d+)(?:st|nd|rd|th)"


def answer(page: Page, text: str | int, role: str = "textbox|spinbutton") -> None:
    """Fills the last field, and submits."""
    page.do("fill", page.all(role)[-1], str(text))
    page.click("button", "Submit")


def field_after(page: Page, label: str) -> Node:
    nodes = list(page.look().walk())
    start = max(index for index, node in enumerate(nodes) if label in node.name)
    return first([node for node in nodes[start:] if node.role == "textbox"], f"field for {label}")


def enter_text(page: Page) -> None:
    answer(page, *page.read(r'Enter "(.*?)" into'))


def enter_text_in_case(page: Page) -> None:
    text, case = page.read(r'Type "(.*?)" in all (\w+)')
    answer(page, text.upper() if case == "upper" else text.lower())


def enter_password(page: Page) -> None:
    (password,) = page.read(r'password "(.*?)" into')
    page.do("fill", page.find("textbox"), password)
    answer(page, password)


def enter_date(page: Page) -> None:
    (date,) = page.read(r"Enter (\S+) as")
    answer(page, f"{datetime.strptime(date, '%m/%d/%Y'):%Y-%m-%d}", "textbox|date")


def enter_time(page: Page) -> None:
    clock, half = page.read(r"Enter (\S+)\s([AP]M)")
    answer(page, f"{datetime.strptime(clock + half, '%I:%M%p'):%H:%M}", "textbox|time")


def login(page: Page) -> None:
    """A popup may take over when a field gets the focus."""
    values = page.read(r'username "(.*?)" and the password "(.*?)"')
    for field, value in zip(page.all("textbox"), values, strict=True):
        try:
            page.do("fill", field, value)
        except Refused:
            page.click("button", "Cancel")
            page.do("fill", field, value)
    page.click("button")


def copy_paste(page: Page) -> None:
    position = re.search(ORDINAL + " text area", page.look().text)
    fields = page.all("textbox")
    sources = [field for field in fields if field.value]
    blank = first([field for field in fields if not field.value], "empty field")
    page.do("fill", blank, sources[int(position[1]) - 1 if position else 0].value)
    page.click("button", "Submit")


def find_word(page: Page) -> None:
    position, paragraph = page.read(ORDINAL + r' word in .*"Submit"\. (.*)')
    answer(page, paragraph.split()[int(position) - 1].strip(".,"))


def last_word(page: Page) -> None:
    answer(page, page.find("textbox").value.split()[-1].strip(".,"))


def scroll_text(page: Page) -> None:
    (end,) = page.read(r"to the (top|bottom)")
    page.do("scroll", "up" if end == "top" else "down", "5000", "-s", page.find("textbox"))
    page.click("button", "Submit")


def sign_agreement(page: Page) -> None:
    if "Click the cancel" in page.look().text:
        return page.click("button", "Cancel")
    name, button = page.read(r'name "(.*?)" then press "(.*?)"')
    page.do("scroll", "down", "5000", "-s", page.find("textbox"))
    page.do("fill", page.find("textbox", "Name"), name)
    page.click("button", button)


def transcribe(page: Page) -> None:
    (letters,) = page.read(r"press Submit\. (.*?) Submit")
    answer(page, letters.replace(" ", ""))


def arithmetic(page: Page) -> None:
    left, sign, right = page.read(r"(\d+) ([-+x]) (\d+) =")
    a, b = int(left), int(right)
    answer(page, {"+": a + b, "-": a - b, "x": a * b}[sign])


def algebra(page: Page) -> None:
    left, sign, right, total = page.read(r"(\w) ([-+]) (\w) = (\d+)")
    known = int(right if left == "x" else left)
    if sign == "+":
        return answer(page, int(total) - known)
    answer(page, int(total) + known if left == "x" else known - int(total))


def table(page: Page) -> dict[str, str]:
    rows = (node.children for node in page.look().walk() if node.role == "row")
    return {key.text: value.text for key, value in rows}


def read_table(page: Page) -> None:
    (key,) = page.read(r"value of (.*?) into")
    answer(page, table(page)[key])


def read_table_twice(page: Page) -> None:
    text = page.look().text
    for key, value in table(page).items():
        if f"{key}:" in text:
            page.do("fill", field_after(page, f"{key}:"), value)
    page.click("button", "Submit")


def search_movies(page: Page) -> None:
    values = page.read(r"for (.*?) movies directed by (.*?) from year (\d+)")
    year = "Released" if "Released" in page.look().text else "Year"
    for label, value in zip(("Genre", "Director", year), values):
        page.do("fill", field_after(page, label), value)
    page.do("click", first([node for node in page.all(ANY) if node.name in ("Submit", "Search", "Go!")], "way to submit"))


def guess_number(page: Page) -> None:
    low, high = 0, 9
    while low <= high:
        guess = (low + high) // 2
        answer(page, guess)
        feedback = page.look().text
        if "higher than" in feedback:
            low = guess + 1
        elif "lower than" in feedback:
            high = guess - 1
        else:
            return


def tick_boxes(page: Page) -> None:
    (names,) = page.read(r"Select (.*?) and click Submit")
    tree = page.look()
    for name in names.split(", ") if names != "nothing" else []:
        page.do("check", first(matching(tree, "checkbox|radio", name), name))
    page.click("button", "Submit")


def choose_from_list(page: Page) -> None:
    (names,) = page.read(r"Select (.*?) from the (?:scroll )?list")
    field = page.find("combobox|listbox")
    options = [node.name for node in field.walk() if node.role == "option"]
    chosen = {name for name in options if f", {name}," in f", {names},"}
    page.do("select", field, *chosen)
    page.click("button", "Submit")


def radio_and_textbox(page: Page) -> None:
    radio, number, textbox = page.read(rf'{ORDINAL} radio .*?"(.*?)" into the {ORDINAL}')
    page.do("check", page.all("radio")[int(radio) - 1])
    page.do("fill", page.all("textbox")[int(textbox) - 1], number)
    page.click("button", "Submit")


def styled_dropdown(page: Page) -> None:
    height, button = page.read(r'Choose (.*?) from .* labeled "(.*?)"')
    page.do("click", first([node for node in page.all("clickable") if "▾" in node.text], "dropdown"))
    page.click("clickable|listitem", height)
    page.click("button", button)


def set_slider(page: Page, index: int, wanted: str) -> None:
    """Each slider's value is the text that follows it."""
    handle = jquery.slider_handles(page)[index]
    page.do("focus", handle)
    nodes = list(page.look().walk())
    start = next(place for place, node in enumerate(nodes) if node.ref == handle.ref)
    shown = next(node.name for node in nodes[start:] if re.fullmatch(r"-?\d+", node.name))
    page.press_times(int(wanted) - int(shown), "ArrowRight", "ArrowLeft")


def use_sliders(page: Page) -> None:
    (values,) = page.read(r"(?:Select |combination \[)([-\d,]+)")
    for index, value in enumerate(values.split(",")):
        set_slider(page, index, value)
    page.click("button", "Submit")


def slider_and_checkbox(page: Page) -> None:
    value, position = page.read(rf"Select (\S+) with the slider, click the {ORDINAL}")
    set_slider(page, 0, value)
    page.do("check", page.all("checkbox")[int(position) - 1])
    page.click("button", "Submit")


def use_spinner(page: Page) -> None:
    answer(page, *page.read(r"Select (\S+) with"))


def use_autocomplete(page: Page) -> None:
    start, end = page.read(r'starts with "(.*?)"(?: and ends with "(.*?)")?')
    jquery.take_suggestion(page, page.find("textbox|combobox"), start, end or "")
    page.click("button", "Submit")


def choose_date(page: Page) -> None:
    jquery.pick_date(page, page.find("textbox"), *page.read(r"Select (\S+) as"))
    page.click("button", "Submit")


def buy_best(page: Page, wish: str) -> None:
    durations = [int(hours) * 60 + int(minutes) for hours, minutes in re.findall(r"(\d+)h (\d+)m", page.look().text)]
    buttons = [node for node in page.all("button") if "$" in node.name]
    prices = [int(button.name.split("$")[1]) for button in buttons]
    figures = durations if wish in ("shortest", "longest") else prices
    best = min(figures) if wish in ("shortest", "cheapest") else max(figures)
    page.do("click", buttons[figures.index(best)])


def buy_ticket(page: Page) -> None:
    buy_best(page, *page.read(r"ticket with the (\w+)"))


def book_flight(page: Page) -> None:
    wish, origin, destination, date = page.read(r"Book the (\w+) one-way flight from: (.*?) to: (.*?) on ([\d/]+)")
    *airports, calendar = page.all("textbox|combobox")
    for field, place in zip(airports, (origin, destination), strict=True):
        jquery.take_suggestion(page, field, place, f"({place})" if place.isupper() else "")
    jquery.pick_date(page, calendar, date)
    page.click("button", "Search")
    buy_best(page, wish)


def terminal(page: Page) -> None:
    (extension,) = page.read(r"the extension (\.\S+)|no file extension")

    def enter(command: str) -> None:
        page.do("keyboard", "type", command)
        page.do("press", "Enter")

    page.do("click", first([node for node in page.all(ANY) if "Welcome" in node.text], "terminal"))
    enter("ls")
    (files,) = page.read(r"user\$ ls (.*?) user\$")
    enter("rm " + next(name for name in files.split() if (name.endswith(extension) if extension else "." not in name)))


def search_engine(page: Page) -> None:
    query, position = page.read(rf'enter "(.*?)" and .* {ORDINAL}')
    page.do("fill", page.find("textbox"), query)
    page.click("button", "Search")
    number, index = divmod(int(position) - 1, 3)
    if number:
        page.click("link", str(number + 1))
    results = [node for node in after(page.look(), "search result") if node.role == "link"]
    page.do("click", results[index])


SOLVERS: dict[str, Callable[[Page], None]] = {
    "book-flight": book_flight,
    "buy-ticket": buy_ticket,
    "choose-date": choose_date,
    "choose-list": choose_from_list,
    "click-checkboxes": tick_boxes,
    "click-checkboxes-large": tick_boxes,
    "click-option": tick_boxes,
    "click-scroll-list": choose_from_list,
    "copy-paste": copy_paste,
    "copy-paste-2": copy_paste,
    "enter-date": enter_date,
    "enter-password": enter_password,
    "enter-text": enter_text,
    "enter-text-2": enter_text_in_case,
    "enter-time": enter_time,
    "find-word": find_word,
    "form-sequence": slider_and_checkbox,
    "form-sequence-2": radio_and_textbox,
    "form-sequence-3": styled_dropdown,
    "guess-number": guess_number,
    "login-user": login,
    "login-user-popup": login,
    "multi-layouts": search_movies,
    "multi-orderings": search_movies,
    "read-table": read_table,
    "read-table-2": read_table_twice,
    "scroll-text": last_word,
    "scroll-text-2": scroll_text,
    "search-engine": search_engine,
    "sign-agreement": sign_agreement,
    "simple-algebra": algebra,
    "simple-arithmetic": arithmetic,
    "terminal": terminal,
    "text-transform": transcribe,
    "use-autocomplete": use_autocomplete,
    "use-slider": use_sliders,
    "use-slider-2": use_sliders,
    "use-spinner": use_spinner,
}
