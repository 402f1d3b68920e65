/** Gets a field ready for text, and reads back what it holds. */

import { capture, receive } from "./channel.js";
import { ancestry, contains, focusedElement, queryAll, roots } from "./dom.js";
import { describe } from "./node.js";
import { Obstacle } from "./obstacle.js";
import { overlays } from "./overlay.js";
import { refOf } from "./refs.js";
import { isEditingHost, roleOf } from "./roles.js";
import { isSecret } from "./secrets.js";
import { isDisabled, isField, valueOf } from "./states.js";
import { textOf } from "./text.js";
import { isPerceptible, isRendered } from "./visibility.js";

/** Inputs that take no text. */
const NOT_TYPED = /^(checkbox|radio|file|button|submit|reset|image|hidden)$/;
/** Inputs that take a whole value in a standard form, and no typing. */
const FORMATTED = /^(date|time|datetime-local|month|week|color|range)$/;

const DIALOGS = "dialog, [role$=dialog]";

/**
 * The field that this action types into, and the text if that is to fill it.
 *
 * @type {{field: Element, text: string} | null}
 */
let prepared = null;

let reportFilling = () => {};

/** Whether the page listens for the events that only a keyboard's text comes with. */
let isKeyboardHeard = false;

/** The value for which each field has had its `change` event already. @type {WeakMap<EventTarget, string>} */
const announced = new WeakMap();

/** @param {() => void} report Is told that a fill is about to put in its text. */
export function watchFields(report) {
  reportFilling = report;
  receive("keyboard", () => (isKeyboardHeard = true));
  capture("change", (/** @type {Event} */ event) => {
    const [field] = event.composedPath();
    if (event.isTrusted && announced.has(field) && announced.get(field) === Reflect.get(field, "value"))
      event.stopImmediatePropagation();
    if (event.isTrusted) announced.delete(field);
  });
}

/** @param {Element} element */
function takesText(element) {
  return isField(element) ? !NOT_TYPED.test(element.type) : isEditingHost(element);
}

/** The descendants of an element, those in shadow roots too. @param {Element} element @param {string} selector */
export function descendants(element, selector) {
  const inner = roots().filter((root) => root instanceof ShadowRoot && contains(element, root.host));
  return [element, ...inner].flatMap((root) => [...root.querySelectorAll(selector)]);
}

/**
 * The field that an element stands for: itself, its label's, the editor that it is in, or the one that it holds.
 *
 * @param {Element} element
 */
export function fieldOf(element) {
  const named = (element instanceof HTMLLabelElement && element.control) || element;
  if (isField(named) || named instanceof HTMLSelectElement) return named;
  const host = ancestry(named).find(isEditingHost);
  if (host) return host;
  const inside = descendants(named, "input, textarea, [contenteditable], [role=textbox]");
  const fields = inside.filter((it) => takesText(it) && isRendered(it) && it.getAttribute("aria-hidden") !== "true");
  return fields.length === 1 ? fields[0] : named;
}

/** A code editor takes its input through a field that does not hold its text. @param {Element} field */
export function isStandIn(field) {
  const isEditors = () => field.closest("[class*=editor i], [class*=CodeMirror]") !== null && !isPerceptible(field);
  return Boolean(Reflect.get(field, "editContext")) || (field.localName === "textarea" && isEditors());
}

/** @param {Element} element */
function takeFocus(element) {
  if (isDisabled(element)) throw new Obstacle("disabled");
  if (!isRendered(element)) throw new Obstacle("hidden");
  /** @type {HTMLElement} */ (element).focus();
  const focused = focusedElement();
  if (focused && contains(element, focused)) return;
  const [overlay] = overlays();
  throw overlay && !contains(overlay, element)
    ? new Obstacle("covered", { by: describe(overlay) })
    : new Obstacle("takes_no_focus");
}

/** @param {{element: Element}} wanted */
export function focus({ element }) {
  takeFocus(/** @type {HTMLElement} */ (element).tabIndex >= 0 ? element : fieldOf(element));
}

/** @param {Element} field */
function refuseUnlessWritable(field) {
  if (field instanceof HTMLSelectElement) throw new Obstacle("wrong_control", { control: "select" });
  if (isField(field) && NOT_TYPED.test(field.type)) {
    throw field.type === "hidden" ? new Obstacle("hidden") : new Obstacle("wrong_control", { control: field.type });
  }
  if (isDisabled(field)) throw new Obstacle("disabled");
  const isReadOnly = isField(field) ? field.readOnly : field.ariaReadOnly === "true" && takesText(field);
  if (isReadOnly) throw new Obstacle("read_only");
  if (queryAll(DIALOGS).length === 0) return;
  const [overlay] = overlays().filter((it) => it.matches(DIALOGS));
  if (overlay && !contains(overlay, field) && field !== focusedElement())
    throw new Obstacle("covered", { by: describe(overlay) });
}

/** @param {Element} field */
function kindOf(field) {
  if (isStandIn(field)) return "code_editor";
  if (!isField(field)) return takesText(field) ? "rich_text" : "other";
  return FORMATTED.test(field.type) ? "formatted" : "plain";
}

/** Focuses a field, and says what it is and holds. @param {Element} field */
function enter(field, text = "") {
  takeFocus(field);
  prepared = { field, text };
  return { kind: kindOf(field), element: refOf(field), held: held(field), is_filled: false };
}

/** Focuses a field, with the caret after its text unless it has one already. @param {{element: Element}} wanted */
export function prepareField({ element }) {
  const field = fieldOf(element);
  refuseUnlessWritable(field);
  const hadFocus = field === focusedElement();
  const facts = enter(field);
  if (hadFocus) return facts;
  const selection = getSelection();
  if (facts.kind === "plain") selection?.modify("move", "forward", "documentboundary");
  if (facts.kind === "rich_text") {
    selection?.selectAllChildren(field);
    selection?.collapseToEnd();
  }
  return facts;
}

/**
 * Focuses a field and selects its text. A plain field gets the new text at once, by Chrome's own editing command, which
 * differs from a keyboard's text only in sending no `beforeinput` and `textInput`. A page that listens for those is
 * left to the keyboard.
 *
 * @param {{element: Element, text: string}} wanted
 */
export async function fill({ element, text }) {
  const field = fieldOf(element);
  refuseUnlessWritable(field);
  if (!takesText(field)) throw new Obstacle("takes_no_text");
  const facts = enter(field, text);
  // A framework answers the focus in a microtask, and may then show the value in another form.
  await Promise.resolve();
  if (facts.kind === "rich_text") getSelection()?.selectAllChildren(field);
  if (facts.kind !== "plain" || !isField(field)) return facts;
  field.select();
  const isHeard = isKeyboardHeard || ancestry(field).some((it) => it.hasAttribute("onbeforeinput"));
  if (isHeard || text === "" || field !== focusedElement()) return facts;
  reportFilling();
  if (!document.execCommand("insertText", false, text)) return facts;
  await Promise.resolve();
  commit({ element: field });
  return { ...facts, is_filled: true };
}

/** What the field that this action types into holds, unless it has gone. */
export function preparedField() {
  if (!prepared?.field.isConnected) return null;
  const { field, text } = prepared;
  return isSpreadFrom(field, text) ? { ...held(field), text } : held(field);
}

/**
 * Whether the page has dealt a text out over a field and the next ones, as it does with a code or a card's number.
 *
 * @param {Element} field
 * @param {string} text
 */
function isSpreadFrom(field, text) {
  if (!(field instanceof HTMLInputElement) || !field.value || field.value.length >= text.length) return false;
  const fields = /** @type {HTMLInputElement[]} */ (queryAll("input:not([type=hidden])"));
  const row = fields.slice(fields.indexOf(field)).slice(0, text.length);
  return row
    .map((it) => it.value)
    .join("")
    .startsWith(text);
}

export function forgetField() {
  prepared = null;
}

/**
 * Sets a date, time, colour or range. From this world, that gets past a framework's wrapper.
 *
 * @param {{element: Element, value: string}} wanted
 */
export function setValue({ element, value }) {
  const field = /** @type {HTMLInputElement} */ (element);
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = value;
  const isSame =
    field.type === "range"
      ? Number(trial.value) === Number(value)
      : trial.value.toLowerCase() === value.toLowerCase().replace(" ", "t");
  if (!isSame) throw new Obstacle("bad_format", { control: field.type });
  field.value = value;
  announce(field, ["input", "change"]);
  return trial.value;
}

/** @param {Element} element @param {string[]} types */
export function announce(element, types) {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/**
 * A field says that it has changed only when it is left. This says so now, and not again then.
 *
 * @param {{element: Element}} wanted
 */
export function commit({ element }) {
  const field = /** @type {HTMLInputElement} */ (element);
  if (field !== focusedElement()) return;
  announce(field, ["change"]);
  announced.set(field, field.value);
}

/** @param {Element} field */
export function held(field) {
  const value = isField(field) || field instanceof HTMLSelectElement ? field.value : valueOf(field, roleOf(field));
  return { text: value ?? textOf(field), secret: isSecret(field), focused: field === focusedElement() };
}

/** @param {{element: Element}} wanted */
export function readField({ element }) {
  return held(fieldOf(element));
}
