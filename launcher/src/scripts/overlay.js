/**
 * Finds what lies over the rest of the page and takes all its input: a modal dialog, a menu with a backdrop, an error
 * screen.
 */

import { ancestry, contains, elementAt, queryAll } from "./dom.js";
import { isRendered } from "./visibility.js";

const MODALS = "dialog:modal, [aria-modal=true]";
const POPUPS = "dialog[open], [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";

/** @param {Element} element */
function fillsViewport(element) {
  if (getComputedStyle(element).position !== "fixed") return false;
  const { width, height } = element.getBoundingClientRect();
  return width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
}

/** @param {Element} element */
function isOnTop(element) {
  if (!isRendered(element)) return false;
  const box = element.getBoundingClientRect();
  const middle = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ most) =>
    (Math.max(from, 0) + Math.min(to, most)) / 2;
  const hit = elementAt(middle(box.left, box.right, innerWidth), middle(box.top, box.bottom, innerHeight));
  return hit !== null && contains(element, hit);
}

/** The overlays, none within another. */
export function overlays() {
  const backdrop = ancestry(elementAt(2, innerHeight / 2)).findLast(fillsViewport);
  const isBlocked =
    backdrop !== undefined || (document.body !== null && getComputedStyle(document.body).pointerEvents === "none");
  const dialogs = queryAll(isBlocked ? `${MODALS}, ${POPUPS}` : MODALS).filter(isOnTop);
  const isWholePage = backdrop === document.body || backdrop === document.documentElement;
  const found = dialogs.length === 0 && backdrop && !isWholePage ? [backdrop] : dialogs;
  return found.filter((inner) => !found.some((outer) => outer !== inner && contains(outer, inner)));
}
