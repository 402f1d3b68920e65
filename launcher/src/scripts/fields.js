/** Gets a field ready for text, and reads back what it holds. */

import { capture } from "./channel.js";
import { ancestry, contains, focusedElement, roots } from "./dom.js";
import { nextFrame } from "./motion.js";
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

const LONGEST_PASTE = 5000;

/** The value for which each field has had its `change` event already. @type {WeakMap<EventTarget, string>} */
const announced = new WeakMap();

export function watchFields() {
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
function isStandIn(field) {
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
  const [overlay] = overlays().filter((it) => it.matches("dialog, [role$=dialog]"));
  if (overlay && !contains(overlay, field) && field !== focusedElement())
    throw new Obstacle("covered", { by: describe(overlay) });
}

/**
 * Focuses the field, with all of its text selected or else with the caret after it.
 *
 * @param {{element: Element, replace: boolean}} wanted
 */
export function prepareField({ element, replace }) {
  const field = fieldOf(element);
  refuseUnlessWritable(field);
  if (replace && !takesText(field)) throw new Obstacle("takes_no_text");
  const hadFocus = field === focusedElement();
  takeFocus(field);
  const facts = (/** @type {string} */ kind) => ({ kind, element: refOf(field), held: held(field) });
  if (isStandIn(field)) return facts("code_editor");
  if (!isField(field)) {
    const selection = getSelection();
    if (takesText(field) && (replace || !hadFocus)) selection?.selectAllChildren(field);
    if (takesText(field) && !replace && !hadFocus) selection?.collapseToEnd();
    return facts(takesText(field) ? "rich_text" : "other");
  }
  if (FORMATTED.test(field.type)) return facts("formatted");
  if (replace) field.select();
  else if (!hadFocus) getSelection()?.modify("move", "forward", "documentboundary");
  return facts("plain");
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

/**
 * Sends a clipboard event with data of its own, so that the person's clipboard is not touched.
 *
 * @param {Element} field
 * @param {"copy" | "paste"} type
 * @param {DataTransfer} clipboardData
 */
function sendClipboardEvent(field, type, clipboardData) {
  return !field.dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

/** A line as Chrome would copy it, with the spaces that HTML would drop in spans of their own. @param {string} line */
function asParagraph(line) {
  const escaped = line.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const spaced = escaped.replace(/^ | $|(?<= ) /g, "<span>\u00a0</span>");
  return `<p style="white-space: pre-wrap">${spaced || "<br>"}</p>`;
}

/**
 * Offers text as a paste, which editors take to the letter. Returns whether the editor took it.
 *
 * @param {{element: Element, text: string}} wanted
 */
export async function paste({ element: field, text }) {
  const data = new DataTransfer();
  data.setData("text/plain", text);
  // Some editors take a blank line in plain text for the mere end of a paragraph.
  if (/^\n|\n\n|\n$/.test(text) && !isStandIn(field))
    data.setData("text/html", text.split("\n").map(asParagraph).join(""));
  const before = held(field).text;
  if (text && sendClipboardEvent(field, "paste", data)) {
    // An editor may ask its plug-ins first.
    const deadline = performance.now() + (before === text ? 0 : LONGEST_PASTE);
    while (held(field).text === before && performance.now() < deadline) await nextFrame();
    return true;
  }
  const context = Reflect.get(field, "editContext");
  context?.updateSelection(0, context.text.length);
  return false;
}

/**
 * What an editor would copy: all its text when all is selected, though it may show only a part.
 *
 * @param {{element: Element}} wanted
 */
export async function copy({ element }) {
  await nextFrame();
  const data = new DataTransfer();
  return sendClipboardEvent(element, "copy", data) ? data.getData("text/plain") : null;
}

/** @param {Element} field */
function held(field) {
  const value = isField(field) || field instanceof HTMLSelectElement ? field.value : valueOf(field, roleOf(field));
  return { text: value ?? textOf(field), secret: isSecret(field), focused: field === focusedElement() };
}

/** @param {{element: Element}} wanted */
export function readField({ element }) {
  return held(fieldOf(element));
}

/** An editor draws what it was given at its next frame. @param {{element: Element}} wanted */
export async function readEditor({ element }) {
  await nextFrame();
  return held(element);
}
