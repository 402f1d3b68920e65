// The plan that the choices give, and its progress.

import { ask, byId, make, offer, prose, row, say } from "./common.js";
import * as doctor from "./doctor.js";
import * as form from "./form.js";

/**
 * @typedef {{title: string, details: string[]}} Step
 * @typedef {{action: string, choices: form.Choices, steps: Step[], notes: string[], warnings: string[],
 *   outcome: string}} Plan
 * @typedef {{plan: Plan, installed: form.Choices?}} Planned
 * @typedef {{step: number, text?: string, percent?: number?, outcome?: {status: string, message: string?}}} Progress
 */

const editable = /** @type {HTMLFieldSetElement} */ (byId("editable"));
const button = /** @type {HTMLButtonElement} */ (byId("apply"));
const bar = /** @type {HTMLProgressElement} */ (byId("progress"));

/** @type {Plan | undefined} */
let shown;
/** Counts the requests for a plan, so that a slow answer never replaces a later one. */
let asked = 0;

/** Scans the machine, then shows the install that is running, or else the plan for the form. */
export async function load() {
  beginWaiting();
  editable.disabled = true;
  /** @type {(form.Scan & {running: Plan?}) | Error} */
  const scan = await ask("scan").catch((error) => error);
  if (scan instanceof Error) return showError(scan);
  editable.disabled = false;
  form.draw(scan);
  if (!scan.running) return preview();
  showPlan(scan.running);
  return watch(scan.running, "follow");
}

function beginWaiting() {
  button.disabled = bar.hidden = true;
  byId("plan").ariaBusy = "true";
  return ++asked;
}

/** @returns {Promise<void>} */
async function preview() {
  const mine = beginWaiting();
  /** @type {Planned | Error} */
  const planned = await ask("plan", form.read()).catch((error) => error);
  if (mine !== asked) return;
  if (planned instanceof Error) return showError(planned);
  if (form.isDrawnFrom(planned.installed)) return showPlan(planned.plan);
  doctor.forget();
  return load();
}

/** @param {Error} error */
function showError(error) {
  shown = undefined;
  byId("steps").replaceChildren();
  byId("notes").replaceChildren();
  say("verdict", "failed", error);
  offer("verdict", "Try again", load);
  byId("plan").ariaBusy = "false";
}

/** @param {Plan} plan */
function showPlan(plan) {
  const { steps, action, warnings, outcome } = (shown = plan);
  byId("steps").replaceChildren(...steps.map(({ title, details }) => row("", title, details)));
  showNotes(plan);
  if (steps.length === 0) say("verdict", warnings.length > 0 ? "warning" : "ok", outcome);
  else say("verdict", "", steps.length === 1 ? "1 step" : `${steps.length} steps`);
  button.disabled = steps.length === 0;
  button.textContent = action === "uninstall" ? "Remove" : "Apply";
  button.classList.toggle("failed", action === "uninstall");
  byId("plan").ariaBusy = "false";
}

/** @param {Plan} plan */
function showNotes({ notes, warnings }) {
  byId("notes").replaceChildren(
    ...notes.map((note) => make("li", {}, ...prose(note))),
    ...warnings.map((warning) => make("li", { className: "warning" }, ...prose(warning))),
  );
}

/**
 * @param {Plan} plan
 * @param {Progress} progress
 */
function advance(plan, { step, text, percent, outcome }) {
  const { title, details } = /** @type {Step} */ (plan.steps[step]);
  const said = text ?? outcome?.message;
  const item = row(outcome?.status ?? "running", title, said ? [said] : details);
  if (typeof percent === "number") {
    item.firstElementChild?.append(make("progress", { max: 100, value: percent, ariaLabel: "Downloaded" }));
  }
  byId("steps").children[step]?.replaceWith(item);
  if (outcome) bar.value = step + 1;
  else say("verdict", "", `${title}…`);
}

/**
 * Shows an install's progress to its end.
 * @param {Plan} plan
 * @param {"install" | "follow"} request Whether to begin it, or to join it.
 */
async function watch(plan, request) {
  editable.disabled = button.disabled = true;
  Object.assign(bar, { hidden: false, max: plan.steps.length, value: 0 });
  byId("verdict").focus();
  byId("notes").replaceChildren();
  doctor.forget();
  try {
    const { ok } = await ask(request, { choices: plan.choices, shown: plan }, (it) => advance(plan, it));
    form.forgetEdits();
    form.draw(await ask("scan"));
    if (!ok) throw new Error("That did not all work.");
    await conclude(plan);
  } catch (error) {
    say("verdict", "failed", error);
    offer("verdict", "Plan again", load);
  }
  editable.disabled = false;
}

/** @param {Plan} plan One whose every step has succeeded. */
async function conclude({ action, choices, warnings, outcome }) {
  if (action === "uninstall") {
    say("verdict", "ok", outcome);
    return offer("verdict", "Plan a new install", load);
  }
  // A new plan has the notes that still hold.
  showNotes((await ask("plan", choices)).plan);
  if (warnings.length > 0) say("verdict", "warning", "Applied, but not everything will work. See the warning above.");
  else say("verdict", "ok", `Done. ${outcome}`);
  byId("verdict").append(" ", make("a", { href: "#doctor", onclick: () => void doctor.examine() }, "Check it"));
}

form.onEdit(preview);
button.addEventListener("click", () => void (shown && watch(shown, "install")));
