/** Controls that hold a choice: lists, boxes and file fields. */

import { isControl } from "./clickable.js";
import { ancestry, labelsOf } from "./dom.js";
import { announce, descendants } from "./fields.js";
import { listensFor } from "./listeners.js";
import { CLICK } from "./listens.js";
import { Obstacle } from "./obstacle.js";
import { refOf } from "./refs.js";
import { roleOf } from "./roles.js";
import { checkedState, isDisabled } from "./states.js";
import { squeeze } from "./text.js";
import { isRendered } from "./visibility.js";

const BOXES = "input:is([type=checkbox], [type=radio]), [aria-checked], [role=checkbox], [role=switch], [role=radio]";

/**
 * The control that an element stands for: itself, its label's, or the only one inside it.
 *
 * @param {Element} element
 * @param {string} selector
 */
function controlOf(element, selector) {
  if (element.matches(selector)) return element;
  const labelled = ancestry(element).find((it) => it instanceof HTMLLabelElement)?.control;
  if (labelled?.matches(selector)) return labelled;
  const inside = descendants(element, selector);
  return inside.length === 1 ? inside[0] : undefined;
}

/** A box and its state. A toggle button counts. @param {{element: Element}} wanted */
export function readBox({ element }) {
  const box = controlOf(element, `${BOXES}, [aria-pressed]`);
  if (!box) throw new Obstacle("not_checkable");
  const role = roleOf(box);
  const state = checkedState(box, role) ?? (box.ariaPressed === "true" ? "true" : "false");
  return { element: refOf(box), state, radio: role.endsWith("radio") };
}

/** @param {Element} element */
function listOf(element) {
  const list = controlOf(element, "select");
  if (!(list instanceof HTMLSelectElement)) throw new Obstacle("not_a_list");
  return list;
}

/** @param {{element: Element}} wanted */
export function readList({ element }) {
  const list = listOf(element);
  if (isDisabled(list)) throw new Obstacle("disabled");
  const options = [...list.options].map((option) => ({
    label: squeeze(option.label),
    value: option.value,
    selected: option.selected,
    disabled: option.matches(":disabled"),
  }));
  return { multiple: list.multiple, options };
}

/** @param {{element: Element, indexes: number[]}} wanted */
export function choose({ element, indexes }) {
  const list = listOf(element);
  list.focus();
  for (const option of list.options) option.selected = indexes.includes(option.index);
  announce(list, ["input", "change"]);
}

/**
 * Whether an element is a list that the system drops down.
 *
 * @param {Element | null} element
 * @returns {element is HTMLSelectElement}
 */
export function isDropDown(element) {
  if (!(element instanceof HTMLSelectElement) || element.multiple || element.size > 1) return false;
  return getComputedStyle(element).appearance !== "base-select";
}

/**
 * Whether a click on an element of a link opens a tab, and would do just the same with Ctrl held.
 * In a frame, Ctrl would get round a sandbox that allows no popups.
 *
 * @param {HTMLAnchorElement} link @param {Element} element
 */
function onlyOpensTab(link, element) {
  const target = link.getAttribute("target") ?? document.querySelector("base[target]")?.getAttribute("target");
  const isPlain =
    link.protocol.startsWith("http") && !link.hasAttribute("download") && !link.relList.contains("opener");
  const isHandled = ancestry(element).some((it) => listensFor(it) & CLICK);
  const isOwnControl = element !== link && isControl(element);
  return target?.toLowerCase() === "_blank" && isPlain && !isHandled && !isOwnControl && window === top;
}

/** What a click on an element would do that the page does not decide. @param {{element: Element}} wanted */
export function clickEffect({ element }) {
  const list = element.closest("select");
  if (element.matches("iframe, frame")) return { kind: "frame" };
  if (element.matches("input[type=color]")) return { kind: "colour_picker" };
  if (isDropDown(list)) {
    if (!isRendered(list)) throw new Obstacle("hidden");
    if (isDisabled(element)) throw new Obstacle("disabled");
    const option = element instanceof HTMLOptionElement ? element.index : null;
    return { kind: "drop_down", list: refOf(list), option };
  }
  const link = ancestry(element).find((it) => it instanceof HTMLAnchorElement);
  if (link?.protocol === "mailto:") return { kind: "mail", address: link.href };
  if (link && onlyOpensTab(link, element)) return { kind: "new_tab" };
  return { kind: !link?.href && element.closest("li, [role=option], [role=menuitem]") ? "list_item" : "press" };
}

/** The file field that an element stands for, if there is one. @param {{element: Element}} wanted */
export function fileField({ element }) {
  const field = controlOf(element, "input[type=file]");
  if (!(field instanceof HTMLInputElement)) return null;
  if (isDisabled(field) || labelsOf(field).some(isDisabled)) throw new Obstacle("disabled");
  return { element: refOf(field), multiple: field.multiple };
}
