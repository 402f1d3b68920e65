/** Keeps the agent's input from opening a drop-down list of the system's, which would take the person's keyboard. */

import { capture } from "./channel.js";
import { elementAt, focusedElement } from "./dom.js";
import { announce } from "./fields.js";
import { isDropDown } from "./choices.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowUp: -1, ArrowDown: 1 };

/**
 * On macOS an arrow opens the list. So here it makes the step itself, on every system.
 *
 * @param {HTMLSelectElement} list
 * @param {number} step
 */
function moveChoice(list, step) {
  const options = step > 0 ? [...list.options] : [...list.options].toReversed();
  const next = options.find((it) => (it.index - list.selectedIndex) * step > 0 && !it.matches(":disabled, [hidden]"));
  if (!next) return;
  next.selected = true;
  announce(list, ["input", "change"]);
}

/** @param {() => boolean} isAgents Whether input is now the agent's. */
export function keepListsClosed(isAgents) {
  capture("mousedown", (/** @type {MouseEvent} */ event) => {
    const list = event.isTrusted && isAgents() ? elementAt(event.clientX, event.clientY) : null;
    if (!isDropDown(list)) return;
    event.preventDefault();
    list.focus();
  });
  capture("keydown", (/** @type {KeyboardEvent} */ event) => {
    const list = event.isTrusted && isAgents() ? focusedElement() : null;
    if (!isDropDown(list) || !/^( |Enter|F4|ArrowUp|ArrowDown)$/.test(event.key)) return;
    event.preventDefault();
    if (STEPS[event.key] && !event.altKey) moveChoice(list, STEPS[event.key]);
  });
}
