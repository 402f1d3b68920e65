// The choices. The form shows what is recorded, with the person's edits laid over it. The edits outlast a reload.

import { byId, make, prose } from "./common.js";

/**
 * @typedef {{harnesses: string[], capabilities: string[], claude_scope: string, dsh_profiles: string[],
 *   runtimes: boolean, headless: boolean, provider_chain: boolean, this_project?: boolean}} Choices
 * @typedef {{harness: string, name: string, path: string?, version: string?, problem: string?}} Harness
 * @typedef {{runtime: string, name: string, path: string?, overridden: string?}} Runtime
 * @typedef {{folder: string, recorded: string[], is_home: boolean}} Project
 * @typedef {{version: string, platform: string, installed: Choices?, display_problem: string?,
 *   harnesses: Harness[], dsh_profiles: string[], runtimes: Runtime[], project: Project}} System
 * @typedef {{system: System, suggested: Choices, capabilities: string[][]}} Scan
 * @typedef {HTMLInputElement | HTMLSelectElement} Control
 * @typedef {{value: string | boolean, recorded: string | boolean}} Edit What was set, and what was recorded then.
 */

/** @type {Record<string, string>} */
const NEEDED_BY = { chrome: "browser", "agent-browser": "browser", headroom: "loop", "computer-use": "desktop" };

const form = /** @type {HTMLFormElement} */ (byId("choices"));

/** @type {System} */
let system;
/** @type {Record<string, Edit>} */
let edits = JSON.parse(sessionStorage.getItem("edits") ?? "{}");

/** @param {string} selector */
const controls = (selector) => /** @type {Control[]} */ ([...form.querySelectorAll(selector)]);

/** @param {Control} control */
const keyOf = (control) => (control instanceof HTMLSelectElement ? control.name : `${control.name}=${control.value}`);

/**
 * What a control shows for these choices.
 * @param {Control} control
 * @param {Choices?} choices
 */
function valueIn(control, choices) {
  const value = choices?.[/** @type {keyof Choices} */ (control.name)] ?? false;
  return Array.isArray(value) ? value.includes(control.value) : value;
}

/**
 * @param {Control} control
 * @param {string | boolean} value
 */
function set(control, value) {
  if (control instanceof HTMLSelectElement) control.value = String(value);
  else control.checked = value === true;
}

/** @param {Record<string, Edit>} kept */
function store(kept) {
  edits = kept;
  sessionStorage.setItem("edits", JSON.stringify(edits));
}

/** @param {Control} control */
function remember(control) {
  const value = control instanceof HTMLSelectElement ? control.value : control.checked;
  store({ ...edits, [keyOf(control)]: { value, recorded: valueIn(control, system.installed) } });
}

export const forgetEdits = () => store({});

/**
 * Whether the form was drawn from these recorded choices.
 * @param {Choices?} installed
 */
export const isDrawnFrom = (installed) => JSON.stringify(installed) === JSON.stringify(system.installed);

/** @type {(name: string, value: string) => HTMLInputElement} */
const box = (name, value) => make("input", { type: "checkbox", name, value });

/** @type {(input: Node, title: string, detail: string, ...more: Node[]) => HTMLElement} */
const card = (input, title, detail, ...more) =>
  make("label", { className: "card" }, input, make("b", {}, title), make("small", {}, ...prose(detail)), ...more);

/** @param {Harness} found */
function harnessCard({ harness, name, path, version, problem }) {
  const input = box("harnesses", harness);
  input.disabled = problem !== null && !system.installed?.harnesses.includes(harness);
  return Object.assign(card(input, name, problem ?? version ?? ""), { title: path ?? "" });
}

/** @param {string[]} described */
function capabilityCard([capability = "", title = "", detail = ""]) {
  const runtimes = system.runtimes.filter(({ runtime }) => NEEDED_BY[runtime] === capability);
  return card(box("capabilities", capability), title, detail, make("ul", {}, ...runtimes.map(runtimeItem)));
}

/** @param {Runtime} runtime */
function runtimeItem({ name, path, overridden }) {
  const found = overridden ?? path;
  return make("li", { className: found ? "ok" : "", title: found ?? "" }, name);
}

/** @param {Scan} scan */
export function draw(scan) {
  system = scan.system;
  byId("version").textContent = `${system.version} · ${system.platform} · ${system.installed ? "" : "not "}installed`;
  byId("display").textContent = system.display_problem
    ? "There is no display here, so a window cannot open"
    : "With no window, you cannot log in for the agent";
  const { folder, recorded } = system.project;
  byId("folder").textContent = `This project is ${folder}`;
  byId("project").textContent = `The plugin is off in ${folder}. It is on in ${recorded.join(", ")}`;
  byId("uninstall").hidden = !system.installed;
  byId("harnesses").replaceChildren(...system.harnesses.map(harnessCard));
  byId("capabilities").replaceChildren(...scan.capabilities.map(capabilityCard));
  const profiles = [...new Set([...system.dsh_profiles, ...scan.suggested.dsh_profiles])];
  byId("profiles").replaceChildren(...profiles.map((name) => make("label", {}, box("dsh_profiles", name), name)));

  const suggested = { ...scan.suggested, this_project: !system.project.is_home };
  for (const control of controls("input, select")) {
    const edit = edits[keyOf(control)];
    // What has been recorded since an edit, as from a terminal, is the newer wish.
    const isCurrent = edit && !control.disabled && edit.recorded === valueIn(control, system.installed);
    set(control, isCurrent ? edit.value : valueIn(control, suggested));
  }
  read();
}

/**
 * Reads the form, and hides the options that the other choices make meaningless.
 * @returns {Choices}
 */
export function read() {
  const ticked = (/** @type {string} */ name) => controls(`[name=${name}]:checked`).map(({ value }) => value);
  const isOn = (/** @type {string} */ name) => ticked(name).length > 0;
  const [harnesses, capabilities] = [ticked("harnesses"), ticked("capabilities")];
  const scope = controls("[name=claude_scope]")[0]?.value ?? "user";
  const hasClaude = harnesses.includes("claude");
  const canChain = hasClaude && scope === "user" && capabilities.includes("loop");
  const isInProjects = system.installed?.harnesses.includes("claude") && system.installed.claude_scope === scope;
  const isOffHere = !system.project.recorded.includes(system.project.folder);
  const canAddProject = Boolean(hasClaude && scope !== "user" && isInProjects && isOffHere);
  byId("scope-option").hidden = !hasClaude;
  byId("project-option").hidden = !canAddProject;
  byId("profiles-option").hidden = !harnesses.includes("dsh");
  byId("headless-option").hidden = !capabilities.includes("browser");
  byId("chain-option").hidden = !canChain;
  return {
    harnesses,
    capabilities,
    claude_scope: scope,
    dsh_profiles: ticked("dsh_profiles"),
    runtimes: isOn("runtimes"),
    headless: isOn("headless"),
    provider_chain: canChain && isOn("provider_chain"),
    this_project: canAddProject && isOn("this_project"),
  };
}

/** @param {() => unknown} listener */
export function onEdit(listener) {
  form.addEventListener("change", ({ target }) => {
    remember(/** @type {Control} */ (target));
    listener();
  });
  byId("uninstall").addEventListener("click", () => {
    for (const control of controls(".card input")) {
      set(control, false);
      remember(control);
    }
    listener();
  });
}
