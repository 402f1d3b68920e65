/** The events that each element listens for, as the page's own world has reported them. */

import { ancestry } from "./dom.js";
import { CLICK, EVERYTHING, LISTENS, PRESS } from "./listens.js";

/** @type {WeakMap<Node, number>} */
const listeners = new WeakMap();

/** @param {Node} node @param {number} bit */
export function addListener(node, bit) {
  listeners.set(node, (listeners.get(node) ?? 0) | bit);
}

/** The events that an element listens for, as bits. @param {Element} element */
export function listensFor(element) {
  let bits = listeners.get(element) ?? 0;
  if (bits & EVERYTHING || element === document.body || element === document.documentElement) return 0;
  if (!element.hasAttributes()) return bits;
  for (const name of element.getAttributeNames()) {
    if (name.startsWith("on")) bits |= LISTENS.get(name.slice(2)) ?? 0;
  }
  return bits;
}

/** Whether a press on an element reaches any listener. @param {Element} element */
export function isListenedTo(element) {
  return [...ancestry(element), document].some(
    (node) => (listeners.get(node) ?? 0) & (CLICK | PRESS) || (node instanceof Element && listensFor(node)),
  );
}
