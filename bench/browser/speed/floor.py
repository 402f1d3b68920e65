"""The time that a job takes Chrome and the page themselves, which no server can go below.

A script in the page does the job the moment that it can. Nothing is read for a model, aimed at or checked.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rig import programs
from rig.devtools import Inspector, inspecting
from rig.mcp import compact
from speed.jobs import Job

NAME = "The page alone"

# The suite's switches that make a page load sooner.
SWITCHES = [
    *("--no-sandbox", "--no-first-run", "--disable-background-networking", "--disable-component-update"),
    "--disable-features=BackForwardCache,DeferRendererTasksAfterInput,PaintHolding,PreloadTopChromeWebUI,RenderDocument,"
    "WebUIOmniboxAimPopup,WebUIOmniboxPopup",
]

UNTIL = """const until = (find) => new Promise((resolve) => {
  const check = () => { const found = find(); if (found) resolve(found) };
  new MutationObserver(check).observe(document, { subtree: true, childList: true });
  document.addEventListener("readystatechange", check);
  check();
});"""

ACT = """async (words, texts) => {
  const isIt = (button) => button.textContent.trim() === words;
  const button = await until(() => document.readyState === "complete" && [...document.querySelectorAll("button")].findLast(isIt));
  const fields = document.querySelectorAll("input");
  for (const [index, text] of texts.entries()) {
    fields[index].focus();
    document.execCommand("insertText", false, text);
    await null;
  }
  let isSent = false;
  addEventListener("submit", () => (isSent = true), true);
  window.fetch = new Proxy(fetch, { apply: (original, _, args) => ((isSent = true), original(...args)) });
  // The page may not be listening yet.
  for (button.click(); !isSent; button.click()) await new Promise((resolve) => setTimeout(resolve));
}"""

READ = """until(() => document.querySelector("#result")?.textContent.includes("Recorded"))"""


def do(inspector: Inspector, job: Job) -> None:
    inspector.send("Page.navigate", url=job.url)
    inspector.evaluate(f"{{ {UNTIL} ({ACT})({compact(job.button)}, {compact([text for _, text in job.fields])}) }}")
    while True:
        # A form that is sent takes the document away, and the script with it.
        with suppress(KeyError):
            inspector.evaluate(f"{{ {UNTIL} {READ} }}")
            return


@contextmanager
def bare_chrome(display: str) -> Iterator[Inspector]:
    port = programs.free_port()
    with programs.folder() as home:
        own = [f"--remote-debugging-port={port}", f"--user-data-dir={home}", "--window-size=1032,791", "about:blank"]
        with programs.running([programs.CHROMIUM, *SWITCHES, *own], home, DISPLAY=display), inspecting(port, "about:blank") as inspector:
            yield inspector
