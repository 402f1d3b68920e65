"""The time and size of snapshots: of real pages beside Playwright MCP, and of two huge pages."""

import re
import time

from rig import programs
from rig.markdown import print_comparison, print_table
from rig.servers import Playwright, Suite
from rig.site import Site, html
from rig.views import View, real_views
from speed.jobs import article, orders
from speed.samples import Samples, timed

NAMES = [Suite.name, Playwright.name]


def sample(view: View, suite: Suite, playwright: Playwright, times: Samples, sizes: Samples) -> None:
    suite.open_until(view.url, view.ready)
    times.add(view.name, suite.name, timed(lambda: suite.run(["snapshot"])))
    sizes.add(view.name, suite.name, len("".join(suite.snapshot()).encode()))
    playwright.open_until(view.url, view.ready)
    times.add(view.name, playwright.name, timed(lambda: playwright.call("browser_snapshot")))
    sizes.add(view.name, playwright.name, len(playwright.calls[-1].reply.encode()))


def with_total(samples: Samples) -> dict[str, dict[str, float]]:
    rows = samples.medians()
    return rows | {"All": {name: sum(cells[name] for cells in rows.values()) for name in NAMES}}


def measure_real(rounds: int, wanted: str) -> None:
    site = Site()
    times, sizes = Samples(), Samples()
    with (
        real_views(site) as views,
        programs.screen() as our_display,
        programs.screen() as their_display,
        Suite.start(our_display) as suite,
        Playwright.start(their_display) as playwright,
    ):
        for view in views:
            if not view.clicks and re.search(wanted, view.name):
                for _ in range(rounds):
                    sample(view, suite, playwright, times, sizes)
    print_comparison("First `snapshot`, ms", NAMES, with_total(times))
    print_comparison("Whole snapshot, bytes", NAMES, with_total(sizes))


def measure_huge() -> None:
    site = Site()
    stamp = "<script>onload = () => navigator.sendBeacon('/save', Date.now())</script>"
    pages = {"30,000-row table": (orders(30_000), "Ship 30000"), "20 MB of text": (article(23_000), "I agree")}
    rows = []
    with programs.screen() as display, Suite.start(display) as suite:
        for name, (body, last_button) in pages.items():
            site.saved.clear()
            url = site.add("/huge", html(name, stamp + body))
            began = time.time()
            assert "[ref=" in suite.run(["open", url], ["snapshot"]), suite.transcript()
            answered = time.time()
            loaded = int(programs.eventually("the page has loaded", lambda: site.saved)[0]) / 1000
            search = timed(lambda: suite.run(["snapshot", "--grep", last_button]))
            assert suite.refs(suite.calls[-1].reply, "button", last_button), suite.transcript()
            rows.append([name, *(f"{ms:,.0f}" for ms in ((loaded - began) * 1000, (answered - loaded) * 1000, search))])
    print_table(["ms", "Chrome loads it", "From load to the first snapshot", "Then `--grep` for its last button"], rows)
