// Enters with the link's token, and shows the view that the address names.

import { ask, byId, enter, say } from "./common.js";
import { load } from "./setup.js";
import { refresh } from "./status.js";

const REFRESH_MILLISECONDS = 2000;

/** @param {unknown} error */
const report = (error) => say("trouble", "failed", error);

function show() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.getAttribute("href") === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    byId(`${link.getAttribute("href")?.slice(1)}-view`).hidden = link !== current;
  }
  watch();
}

/** Only a status that someone can see is kept fresh, so a forgotten tab lets the server exit. */
function watch() {
  if (document.hidden || byId("status-view").hidden) return;
  refresh().then(() => (byId("trouble").hidden = true), report);
}

async function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    history.replaceState(null, "", "#setup");
    await enter(token);
  }
  // A tab with no key is shown nothing.
  await ask("status");
  addEventListener("hashchange", show);
  setInterval(watch, REFRESH_MILLISECONDS);
  show();
  await load();
}

start().catch(report);
