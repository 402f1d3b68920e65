// Live browsers, waiting logins, recent actions and savings over time.

import { TITLES, ask, byId, dateAndTime, make, row } from "./common.js";

/**
 * @typedef {{harness: string, pid: number, browser: {chrome_pid: number, login_expires: number?}?,
 *   login_site: string?}} Owner
 * @typedef {{time: number, harness: string, verb: string, origin: string?, milliseconds: number,
 *   outcome: "done" | "failed" | "denied"}} Action
 * @typedef {{time: number, owners: Owner[], actions: Action[], policy_mistakes: string[]}} Live
 * @typedef {{saved: number, total: {compressed: number}, days: Record<string, number>}} Savings
 */

const DAYS = 30;
const ACTIONS = 8;
const TONES = { done: "ok", failed: "failed", denied: "warning" };

/** @param {number} count */
function bytes(count) {
  // Rounding comes first, since it can carry into the next unit.
  const rounded = Number(count.toPrecision(3));
  const power = [1e3, 1e6, 1e9].filter((unit) => Math.abs(rounded) >= unit).length;
  return `${rounded / 1000 ** power} ${["B", "kB", "MB", "GB"][power]}`;
}

/**
 * @param {Owner} owner
 * @param {number} now
 */
function ownerRow({ harness, pid, browser, login_site }, now) {
  const title = `${TITLES[harness]} (PID ${pid})`;
  if (!browser) return row("skipped", title, ["No browser is open"]);
  const chrome = `Chrome is running (PID ${browser.chrome_pid})`;
  if (!browser.login_expires) return row("ok", title, [chrome]);
  const minutes = Math.ceil((browser.login_expires - now) / 60);
  const waiting = `Waiting for you to log in to ${login_site}, for ${minutes} min more.`;
  return row("warning", title, [`${waiting} \`aus auth open\` shows it.`, chrome]);
}

/** @param {Action} action */
function actionRow({ time, harness, verb, origin, milliseconds, outcome }) {
  const facts = [dateAndTime(new Date(time * 1000)), TITLES[harness], outcome, `${milliseconds} ms`];
  return row(TONES[outcome], origin ? `${verb} · ${origin}` : verb, [facts.join(" · ")]);
}

/**
 * @param {Savings["days"]} days
 * @param {number} now
 */
function drawChart(days, now) {
  const dates = Array.from({ length: DAYS }, (_, at) => new Date((now - (DAYS - 1 - at) * 86_400) * 1000));
  const bars = dates.map((date) => ({
    day: date.toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" }),
    saved: days[date.toISOString().slice(0, 10)] ?? 0,
  }));
  const most = Math.max(0, ...bars.map(({ saved }) => saved));
  byId("chart").replaceChildren(
    ...bars.map(({ day, saved }) => {
      const label = `${day}: ${bytes(saved)}`;
      const bar = make("li", { title: label, ariaLabel: label });
      if (saved !== 0) bar.className = saved > 0 ? "ok" : "warning";
      if (saved > 0) bar.style.height = `${(100 * saved) / most}%`;
      return bar;
    }),
  );
  const middle = most > 0 ? `best day ${bytes(most)}` : `nothing in the last ${DAYS} days`;
  byId("axis").replaceChildren(...[bars[0]?.day ?? "", middle, "today"].map((text) => make("span", {}, text)));
}

/** @type {(label: string, value: string | number, tone?: string) => HTMLElement} */
const figure = (label, value, tone = "") =>
  make("div", { className: `card ${tone}` }, make("dt", { className: "quiet" }, label), make("dd", {}, `${value}`));

/** What is on the page, so that an unchanged status does not disturb a selection or a tooltip. */
let drawn = "";

export async function refresh() {
  /** @type {{live: Live, savings: Savings}} */
  const { live, savings } = await ask("status");
  const state = JSON.stringify([{ ...live, time: Math.floor(live.time / 60) }, savings]);
  if (state === drawn) return;
  drawn = state;

  const browsers = live.owners.flatMap(({ browser }) => browser ?? []);
  const logins = browsers.filter((browser) => browser.login_expires).length;
  byId("figures").replaceChildren(
    figure("Live browsers", browsers.length),
    figure("Waiting logins", logins, logins > 0 ? "warning" : ""),
    figure("Results compressed", savings.total.compressed.toLocaleString()),
    figure("Saved in all", bytes(savings.saved), savings.saved > 0 ? "ok" : ""),
  );
  drawChart(savings.days, live.time);
  byId("owners").replaceChildren(
    ...live.policy_mistakes.map((mistake) => row("failed", "A mistake in your policy", [mistake])),
    ...live.owners.map((owner) => ownerRow(owner, live.time)),
  );
  byId("actions").replaceChildren(...live.actions.slice(-ACTIONS).toReversed().map(actionRow));
}
