// Doctor's checks, grouped by area as they come.

import { TITLES, ask, byId, dateAndTime, make, row, say } from "./common.js";

/** @typedef {{area: string, name: string, status: string, detail: string, command: string?}} Check */

const button = byId("examine");

/** Counts the runs and the changes to the install, so that a run is only shown while it is current. */
let generation = 0;

/** @param {string} area */
const title = (area) => TITLES[area] ?? area;

/** @param {Check} check */
function add({ area, name, status, detail, command }) {
  const id = `checks-${area}`;
  if (!document.getElementById(id)) {
    byId("checks").append(make("section", {}, make("h2", {}, title(area)), make("ul", { id, className: "panel rows" })));
  }
  byId(id).append(row(status, name, command ? [detail, `Cure: \`${command}\``] : [detail]));
}

/** Drops the results, which were of an install that has changed since. */
export function forget() {
  generation++;
  byId("checks").replaceChildren();
  say("health", "", "No checks have run since the install changed.");
  button.ariaDisabled = null;
}

export async function examine() {
  forget();
  const mine = generation;
  // Not `disabled`, which would take the keyboard's place in the page away.
  button.ariaDisabled = "true";
  say("health", "", "Checking…");
  /** @type {{healthy: boolean, unavailable: string[]} | Error} */
  const report = await ask("doctor", undefined, (check) => mine === generation && add(check)).catch((error) => error);
  if (mine !== generation) return;
  const when = `Checked ${dateAndTime(new Date())}.`;
  if (report instanceof Error) say("health", "failed", report);
  else if (report.healthy) say("health", "ok", `Healthy. ${when}`);
  else say("health", "failed", `Unavailable: ${report.unavailable.map(title).join(", ")}. ${when}`);
  button.ariaDisabled = null;
}

button.addEventListener("click", () => void (button.ariaDisabled || examine()));
