// Doctor's checks, grouped by area as they come.

import { TITLES, ask, byId, make, row, say } from "./common.js";

/** @typedef {{area: string, name: string, status: string, detail: string, cure: string?}} Check */

const button = byId("examine");

/** @param {string} area */
const title = (area) => TITLES[area] ?? area;

/** @param {Check} check */
function add({ area, name, status, detail, cure }) {
  const id = `checks-${area}`;
  if (!document.getElementById(id)) {
    byId("checks").append(make("section", {}, make("h2", {}, title(area)), make("ul", { id, className: "panel rows" })));
  }
  byId(id).append(row(status, name, cure ? [detail, `Cure: \`${cure}\``] : [detail]));
}

async function examine() {
  // Not `disabled`, which would take the keyboard's place in the page away.
  button.ariaDisabled = "true";
  byId("checks").replaceChildren();
  say("health", "", "Checking…");
  try {
    const { healthy, unavailable } = await ask("doctor", undefined, add);
    if (healthy) say("health", "ok", "Healthy.");
    else say("health", "failed", `Unavailable: ${unavailable.map(title).join(", ")}`);
  } catch (error) {
    say("health", "failed", error);
  }
  button.ariaDisabled = null;
}

button.addEventListener("click", () => void (button.ariaDisabled || examine()));
