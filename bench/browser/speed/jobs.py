"""The timed jobs, and their pages."""

import time
from dataclasses import dataclass

from rig.site import Response, Site, html

Fields = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Job:
    """Open `url`, look, fill the fields, press `button`, and read `#result`. The site must have been sent `sent`."""

    name: str
    url: str
    button: str
    sent: str
    fields: Fields = ()
    # A large page is searched for the button, by a server that can search.
    large: bool = False


def orders(rows: int) -> str:
    row = "<tr><td>Order {0}<td>Customer {0}<td>Open<td><button name=shipped value={0}>Ship {0}</button>"
    return "<form action=/done><table>" + "".join(map(row.format, range(1, rows + 1))) + "</table></form>"


def article(parts: int) -> str:
    prose = "Plain words fill a long article. " * 25
    body = "".join(f"<h2>Part {number}</h2><p>{prose}<a href=#p{number}>Note {number}</a>" for number in range(parts))
    return body + "<form action=/done><button name=read value=all>I agree</button></form>"


def form(site: Site, name: str, fields: Fields) -> Job:
    inputs = "".join(f"<p><label>{label} <input name=f></label>" for label, _ in fields)
    url = site.add(f"/form{len(fields)}", html("Contact", f"<form action=/done>{inputs}<p><button>Send</button></form>"))
    return Job(name, url, "Send", "&".join(f"f={value}" for _, value in fields), fields)


def table(site: Site, rows: int) -> Job:
    url = site.add(f"/table{rows}", html("Orders", orders(rows)))
    return Job(f"{rows:,}-row table", url, f"Ship {rows}", f"shipped={rows}", large=True)


SEARCH = """<label>Query <input id=q></label><button id=go>Search</button><p id=result></p><script>
go.onclick = async () => { result.textContent = await (await fetch(`/api?q=${q.value}`)).text(); history.pushState(0, '', '/found') }
</script>"""


def add_jobs(site: Site) -> list[Job]:
    def done(sent: str) -> Response:
        return html("Thanks", f"<p id=result>{site.save(sent).body.decode()}</p>")

    def search(sent: str) -> Response:
        time.sleep(0.03)
        return site.save(sent)

    site.routes |= {"/done": done, "/api": search}
    person = (("Name", "Ada"), ("Email", "ada"), ("Phone", "+47"))
    return [
        form(site, "Form", person[:2] + (("City", "Oslo"),)),
        table(site, 500),
        form(site, "20-field form", tuple((f"Field {number:02}", f"v{number}") for number in range(20))),
        Job("Search by fetch", site.add("/search", html("Search", SEARCH)), "Search", "q=kettle", (("Query", "kettle"),)),
        Job("Long article", site.add("/terms", html("Terms", article(150))), "I agree", "read=all", large=True),
        table(site, 3000),
        Job("React and MUI form", f"{site.url}/signup.html", "Register", '"Name":"Ada","Email":"ada","Phone":"+47"', person),
        Job("MUI data grid", f"{site.url}/grid.html", "Ship selected", "selected", large=True),
        Job("jQuery UI page", f"{site.url}/jquery-ui.html", "Book", '"room":"Single"'),
    ]
