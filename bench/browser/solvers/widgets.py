"""Tasks on the widgets of MUI, Radix and jQuery UI, and on four editors. The pages are in tests/pages/widgets."""

from solvers import jquery
from solvers.page import ANY, Page, after, first, matching
from solvers.tasks import Step, Task, act, click, click_starting, drag, on, press, sees


def delete_chip(page: Page) -> None:
    page.do("click", first(matching(page.find("button", "later"), "clickable|image"), "icon in the chip"))


def right_click_note(page: Page) -> None:
    """Plain text has no ref, so a model would find it by its words."""
    page.witness.suite.run(["click", "xpath=//*[text()='Right-click this note']", "--button", "right"])


def select_row(order: str) -> Step:
    def step(page: Page) -> None:
        row = first([node for node in page.look().walk() if node.role == "row" and f"{order} " in node.text], order)
        page.do("check", first(matching(row, "checkbox"), "checkbox"))

    return step


def scroll_to_row(page: Page) -> None:
    """The grid draws only the rows in view."""
    for _ in range(20):
        if "Order 60 " in page.look().text:
            return
        page.do("scroll", "down", "400")


def edit_cell(page: Page) -> None:
    page.do("dblclick", first([node for node in after(page.look(), "Order 3") if node.ref and node.name == "Austria"], "cell"))
    page.do("fill", page.find("textbox"), "Chile")


RENAME = [click("button", "Project"), click("menuitem", "Rename"), act("fill", "textbox", "New name", "Atlas"), click("button", "Apply")]
SLIDE = [act("focus", "slider", "Volume"), press("ArrowRight"), press("ArrowRight")]
SHIPPING = [click("button|tab", "Shipping"), click("button", "Reset Shipping")]
DEVICES = [click("tab", "Devices"), click("button", "Forget devices")]
EXPORT = [click("menuitem", "Export as"), click("menuitem", "CSV")]

MUI = on(
    "mui",
    ("autocomplete", "Turkey", [act("type", "combobox", "Country", "Tur"), click("option", "Turkey")]),
    ("tags", ["Peru", "Zambia"], [click("combobox", "Visited"), click("option", "Zambia")]),
    ("select", "Uganda", [click_starting("combobox", "Market"), click("option", "Uganda")]),
    ("multiselect", ["Basil", "Onion"], [click_starting("combobox", "Toppings"), click("option", "Basil"), click("option", "Onion")]),
    ("checkbox", True, [act("check", "checkbox", "Accept terms")]),
    ("switch", False, [act("uncheck", "switch", "Email alerts")]),
    ("radio", "Pickup", [act("check", "radio", "Pickup")]),
    ("toggle", ["Italic"], [click("button", "Italic"), click("button", "Bold")]),
    ("slider", 50, SLIDE),
    ("rating", 4, [click("radio", "4 Stars")]),
    ("pagination", 19, [click("button", "Go to page 20"), click("button", "Go to previous page")]),
    ("tabs", "Egypt", [click("tab", "Egypt office")]),
    ("accordion", "Shipping", SHIPPING),
    ("menu", "Archive", [click("button", "Project"), click("menuitem", "Archive")]),
    ("dialog", "Atlas", RENAME),
    ("snackbar", "undone", [*RENAME, click("button", "Undo")]),
    ("drawer", "Spam", [click("button", "Folders"), click("button", "Spam")]),
    ("chips", ["urgent", "idea"], [delete_chip]),
    ("tooltip", "shown", [act("hover", "button", "Door code"), sees("Code 4172")]),
    ("dial", "Share", [act("hover", "button", "Quick actions"), click("menuitem", "Share")]),
)

GRID = on(
    "grid",
    ("selection", [2, 60], [select_row("Order 2"), scroll_to_row, select_row("Order 60")]),
    ("sort", {"field": "total", "sort": "asc"}, [click_starting("columnheader", "Total")]),
    ("page", 1, [click("button", "Go to next page"), sees("Order 101")]),
    ("edit", [3, "Chile"], [edit_cell, press("Enter")]),
    ("search", ["Kenya"], [click("button", "Search"), act("fill", "searchbox", None, "Kenya"), sees("Order 20 Kenya")]),
)

RADIX = on(
    "radix",
    ("menubar", "CSV", [click("menuitem", "File"), *EXPORT]),
    ("dropdown", "CSV", [click("button", "Options"), *EXPORT]),
    ("context", "Archive", [right_click_note, click("menuitem", "Archive")]),
    ("toast", "undone", [click("menuitem", "File"), click("menuitem", "Archive"), click("button", "Undo")]),
    ("select", "Uganda", [click("combobox", "Country"), click("option", "Uganda")]),
    ("checkbox", False, [act("uncheck", "checkbox", "Select all")]),
    ("switch", True, [act("check", "switch", "Flight mode")]),
    ("radio", "Compact", [act("check", "radio", "Compact")]),
    ("toggle", ["Italic"], [click("button", "Italic")]),
    ("slider", 50, SLIDE),
    ("tabs", "forgotten", DEVICES),
    ("accordion", "Shipping", SHIPPING),
    ("alert", "deleted", [click("button", "Delete"), sees("cannot be undone"), click("button", "Delete")]),
    ("popover", "640", [click("button", "Dimensions"), act("fill", "textbox", "Width", "640")]),
    ("card", "followed", [act("hover", "link", "@ada"), click("button", "Follow")]),
    ("navigation", "Guides", [act("hover", "button", "Learn"), click("link", "Guides")]),
    ("area", "Turkey", [click("button", "Visit Turkey")]),
    ("code", "4172", [act("click", "textbox", None), lambda page: page.do("keyboard", "type", "4172")]),
)

JQUERY_UI = on(
    "jquery-ui",
    ("autocomplete", "Turkey", [lambda page: jquery.take_suggestion(page, page.find(ANY, "Country"), "Tur")]),
    ("datepicker", "03/09/2030", [lambda page: jquery.pick_date(page, page.find("textbox", "Arrival"), "03/09/2030")]),
    ("spinner", 3, [act("focus", "spinbutton", "Guests"), press("ArrowUp")]),
    ("selectmenu", "Suite", [act("click", "combobox", None), click("option", "Suite")]),
    ("checkbox", True, [act("check", "checkbox", "Breakfast")]),
    ("slider", 40, [lambda page: page.do("focus", jquery.slider_handles(page)[0]), press("ArrowRight")]),
    ("accordion", "Reset Shipping", SHIPPING),
    ("tabs", "forgotten", DEVICES),
    ("menu", "Swing", [lambda page: jquery.choose_in_menu(page, ["Music", "Jazz", "Swing"])]),
    ("dialog", "Atlas", [click("button", "Rename"), *RENAME[2:]]),
    ("tooltip", "shown", [act("hover", "link", "Door code"), sees("Code 4172")]),
    ("sortable", ["Dry", "Fold", "Wash"], [drag("Wash", "Fold")]),
    ("selectable", "Green", [click(ANY, "Green")]),
    ("droppable", "Old draft", [drag("Old draft", "Bin")]),
)

FORM = {"Name": "Åsa 李", "Email": "asa@example.test", "Phone": "+47 1234", "Notes": ""}
CONTROLLED = on("signup", ("form", FORM, [act("fill", "textbox", label, text) for label, text in FORM.items()]))

# Editors indent, close brackets and turn a dash into a list when such text is typed.
TEXTS = {"line": "Åsa wrote 李 a line", "code": 'if (a) {\n    call("b");\n\n}\n- end', "empty": ""}
EDITORS = [
    Task(editor, "text", text, (act("fill", "textbox", None, text),), variant)
    for editor in ("codemirror", "monaco", "quill", "prosemirror")
    for variant, text in TEXTS.items()
]

GROUPS = {"MUI": MUI + CONTROLLED, "MUI data grid": GRID, "Radix": RADIX, "jQuery UI": JQUERY_UI, "`fill` in four editors": EDITORS}
