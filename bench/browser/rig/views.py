"""The real pages on which snapshots are checked and timed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rig import apps
from rig.site import Site


@dataclass(frozen=True)
class View:
    name: str
    url: str
    # Words that show once the application has drawn itself.
    ready: str
    # The role and name of what to click first, to check a state that no address leads to.
    clicks: tuple[tuple[str, str], ...] = ()


@contextmanager
def real_views(site: Site) -> Iterator[list[View]]:
    swagger = apps.swagger(site)
    with apps.jupyter() as jupyter, apps.django() as django:
        tried_out = (("button", "GET.*save.*"), ("button", "Try it out"), ("button", "Execute"))
        yield [
            View("JupyterLab, launcher", f"{jupyter.url}/lab?reset", "Markdown File"),
            View("JupyterLab, File menu", f"{jupyter.url}/lab?reset", "Markdown File", (("menuitem", "File"),)),
            View("JupyterLab, notebook", f"{jupyter.url}/lab/tree/sales.ipynb?reset", "Quarter total 42"),
            View("Django admin, list", f"{django.url}/admin/auth/user/", "clerk40"),
            View("Django admin, form", f"{django.url}/admin/auth/user/2/change/", "Chosen groups"),
            View("Swagger UI", swagger, "Note a visit"),
            View("Swagger UI, a response", swagger, "Note a visit", tried_out),
            View("MUI", f"{site.url}/mui.html", "Accept terms"),
            View("MUI, open list", f"{site.url}/mui.html", "Accept terms", (("combobox", "Country"),)),
            View("MUI data grid", f"{site.url}/grid.html", "Order 5"),
            View("React form", f"{site.url}/signup.html", "Email"),
            View("Radix", f"{site.url}/radix.html", "Flight mode"),
            View("jQuery UI", f"{site.url}/jquery-ui.html", "Invoices go out"),
            View("jQuery UI, date picker", f"{site.url}/jquery-ui.html", "Invoices go out", (("textbox", "Arrival"),)),
            View("CodeMirror", f"{site.url}/codemirror.html", "Publish"),
            View("Monaco", f"{site.url}/monaco.html", "draft"),
            View("Quill", f"{site.url}/quill.html", "Publish"),
            View("ProseMirror", f"{site.url}/prosemirror.html", "Publish"),
            View("Ant Design", f"{site.url}/antd.html", "Accept terms"),
            View("Shoelace", f"{site.url}/shoelace.html", "Accept terms"),
            View("Bootstrap", f"{site.url}/bootstrap.html", "Accept terms"),
            View("Element Plus", f"{site.url}/element.html", "Accept terms"),
            View("Naive UI", f"{site.url}/naive.html", "Accept terms"),
        ]


@contextmanager
def held_out_views(site: Site) -> Iterator[list[View]]:
    """No change to the suite may be made for the sake of these. One that is needed moves its page to the others."""
    with apps.datasette() as datasette, apps.mkdocs(site) as manual:
        yield [
            View("Datasette, table", f"{datasette.url}/shop/orders?_facet=country", "Order 40"),
            View("Datasette, query", f"{datasette.url}/shop?sql=select+*+from+orders", "Order 40"),
            View("Material for MkDocs", manual, "Browser"),
            View("Mantine", f"{site.url}/mantine.html", "Accept terms"),
            View("PrimeVue", f"{site.url}/prime.html", "Accept terms"),
        ]
