// What was found, the choices, the plan that they give, and its progress.

import { ask, byId, make, prose, row, say } from "./common.js";

/**
 * @typedef {{harnesses: string[], capabilities: string[], claude_scope: string, dsh_profiles: string[],
 *   runtimes: boolean, headless: boolean, provider_chain: boolean}} Choices
 * @typedef {{harness: string, name: string, path: string?, version: string?, problem: string?}} Harness
 * @typedef {{runtime: string, name: string, path: string?, overridden: string?}} Runtime
 * @typedef {{version: string, platform: string, installed: Choices?, display_problem: string?,
 *   harnesses: Harness[], dsh_profiles: string[], runtimes: Runtime[]}} System
 * @typedef {{title: string, details: string[]}} Step
 * @typedef {{choices: Choices, steps: Step[], notes: string[]}} Plan
 * @typedef {{step: number, text?: string, outcome?: {status: string, message: string?}}} Progress
 */

/** @type {Record<string, string>} */
const NEEDED_BY = { chrome: "browser", "agent-browser": "browser", headroom: "loop", "computer-use": "desktop" };
const SWITCHES = /** @type {const} */ (["runtimes", "headless", "provider_chain"]);

const form = /** @type {HTMLFormElement} */ (byId("choices"));
const editable = /** @type {HTMLFieldSetElement} */ (byId("editable"));
const button = /** @type {HTMLButtonElement} */ (byId("apply"));
const bar = /** @type {HTMLProgressElement} */ (byId("progress"));

/** @type {Plan | undefined} */
let shown;
/** Counts the requests for a plan, so that a slow answer never replaces a later one. */
let asked = 0;

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** @type {(input: Node, title: string, detail: string, ...more: Node[]) => HTMLElement} */
const card = (input, title, detail, ...more) =>
  make("label", { className: "card" }, input, make("b", {}, title), make("small", {}, ...prose(detail)), ...more);

/** Scans the machine, and starts from the recorded or suggested choices. */
export async function load() {
  const scan = await ask("scan");
  draw(scan, scan.suggested);
  void preview();
}

/**
 * @param {{system: System, capabilities: string[][]}} scan
 * @param {Choices} choices
 */
function draw({ system, capabilities }, choices) {
  /** @type {(name: "harnesses" | "capabilities" | "dsh_profiles", value: string) => HTMLInputElement} */
  const box = (name, value) => make("input", { type: "checkbox", name, value, checked: choices[name].includes(value) });

  byId("version").textContent = `${system.version} · ${system.platform} · ${system.installed ? "" : "not "}installed`;
  byId("display").textContent = system.display_problem
    ? "There is no display here, so a window cannot open"
    : "With no window, you cannot log in for the agent";
  byId("harnesses").replaceChildren(
    ...system.harnesses.map(({ harness, name, path, version, problem }) => {
      const input = box("harnesses", harness);
      input.disabled = problem !== null && !input.checked;
      return Object.assign(card(input, name, problem ?? version ?? ""), { title: path ?? "" });
    }),
  );
  byId("capabilities").replaceChildren(
    ...capabilities.map(([capability = "", title = "", detail = ""]) => {
      const runtimes = system.runtimes.filter(({ runtime }) => NEEDED_BY[runtime] === capability).map(finding);
      return card(box("capabilities", capability), title, detail, make("ul", {}, ...runtimes));
    }),
  );
  const profiles = [...new Set([...system.dsh_profiles, ...choices.dsh_profiles])];
  byId("profiles").replaceChildren(...profiles.map((name) => make("label", {}, box("dsh_profiles", name), name)));
  field("claude_scope").value = choices.claude_scope;
  for (const name of SWITCHES) field(name).checked = choices[name];
}

/** @param {Runtime} runtime */
function finding({ name, path, overridden }) {
  const found = overridden ?? path;
  return make("li", { className: found ? "ok" : "", title: found ?? "" }, name);
}

/**
 * Reads the form, and hides the options that the other choices make meaningless.
 * @returns {Choices}
 */
function settle() {
  const data = new FormData(form);
  const ticked = (/** @type {string} */ name) => data.getAll(name).map(String);
  const [harnesses, capabilities, scope] = [ticked("harnesses"), ticked("capabilities"), field("claude_scope").value];
  const canChain = harnesses.includes("claude") && scope === "user" && capabilities.includes("loop");
  byId("scope-option").hidden = !harnesses.includes("claude");
  byId("profiles-option").hidden = !harnesses.includes("dsh");
  byId("headless-option").hidden = !capabilities.includes("browser");
  byId("chain-option").hidden = !canChain;
  return {
    harnesses,
    capabilities,
    claude_scope: scope,
    dsh_profiles: ticked("dsh_profiles"),
    runtimes: data.has("runtimes"),
    headless: data.has("headless"),
    provider_chain: canChain && data.has("provider_chain"),
  };
}

async function preview() {
  const mine = ++asked;
  button.disabled = bar.hidden = true;
  byId("plan").ariaBusy = "true";
  /** @type {Plan | Error} */
  const answer = await ask("plan", settle()).catch((error) => error);
  if (mine !== asked) return;
  shown = answer instanceof Error ? undefined : answer;
  const { steps, notes } = shown ?? { steps: [], notes: [] };
  byId("steps").replaceChildren(...steps.map(({ title, details }) => row("", title, details)));
  byId("notes").replaceChildren(...notes.map((note) => make("li", {}, ...prose(note))));
  if (!shown) say("verdict", "failed", answer);
  else if (steps.length === 0) say("verdict", "ok", "All is up to date.");
  else say("verdict", "", steps.length === 1 ? "1 step" : `${steps.length} steps`);
  button.disabled = steps.length === 0;
  byId("plan").ariaBusy = "false";
}

/**
 * @param {Plan} plan
 * @param {Progress} progress
 */
function advance(plan, { step, text, outcome }) {
  const { title, details } = /** @type {Step} */ (plan.steps[step]);
  const said = text ?? outcome?.message;
  byId("steps").children[step]?.replaceWith(row(outcome?.status ?? "running", title, said ? [said] : details));
  if (outcome) bar.value = step + 1;
  else say("verdict", "", `${title}…`);
}

/** @param {Plan} plan */
async function apply(plan) {
  editable.disabled = button.disabled = true;
  Object.assign(bar, { hidden: false, max: plan.steps.length, value: 0 });
  byId("verdict").focus();
  try {
    const { ok } = await ask("install", { choices: plan.choices, shown: plan }, (it) => advance(plan, it));
    draw(await ask("scan"), plan.choices);
    if (ok) {
      say("verdict", "ok", "Done. A running harness picks it up at its next start. ");
      byId("verdict").append(make("a", { href: "#doctor" }, "Check it"));
    } else {
      offerAgain("That did not all work.");
    }
  } catch (error) {
    offerAgain(error);
  }
  editable.disabled = false;
}

/** @param {unknown} why */
function offerAgain(why) {
  say("verdict", "failed", why);
  byId("verdict").append(" ", make("a", { href: "#setup", onclick: () => void preview() }, "Plan again"));
}

form.addEventListener("change", () => void preview());
button.addEventListener("click", () => void (shown && apply(shown)));
