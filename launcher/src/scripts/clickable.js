/** Finds what a person could click or drag although it has no role. */

import { parentOf } from "./dom.js";
import { isListenedTo, listensFor } from "./listeners.js";
import { CLICK, DROP, HOVER, PRESS } from "./listens.js";
import { CONTROLS, roleOf } from "./roles.js";

/** @typedef {"clickable" | "draggable" | "droppable"} Use */

const DRAG_CLASS = /(?:^|[\s_-])(?:sortable-(?:handle|item)|draggable|drag-?handle|resizable-handle)(?:$|\s)/i;
const DROP_CLASS = /droppable|drop-?(?:zone|target|area)/i;
const SHAPES = new Set(["circle", "ellipse", "rect", "polygon", "text"]);

/**
 * What an element shows a person that it is for.
 *
 * @param {Element} element @param {string} cursor Its cursor, or "" if it only has its parent's.
 * @returns {Use | undefined}
 */
export function shownUse(element, cursor) {
  if (element === document.body || element === document.documentElement) return undefined;
  const classes = element.getAttribute("class") ?? "";
  const isMarked = element.getAttribute("draggable") === "true" || DRAG_CLASS.test(classes);
  if (isMarked || /^(grab|grabbing|move|all-scroll|[a-z]+-resize)$/.test(cursor)) return "draggable";
  if (cursor === "pointer" || cursor.startsWith("zoom-")) return "clickable";
  return DROP_CLASS.test(classes) ? "droppable" : undefined;
}

/**
 * What an element's listeners are for, if it turns out to be a thing and not a wrapper.
 *
 * @param {Element} element
 * @param {number} bits
 * @returns {Use | undefined}
 */
export function listenedUse(element, bits) {
  if (bits & (CLICK | PRESS | HOVER)) return "clickable";
  if (bits & DROP) return "droppable";
  return Number(element.getAttribute("tabindex") ?? -1) >= 0 ? "clickable" : undefined;
}

/**
 * Whether an element listens on behalf of its children, which are then all of one kind.
 *
 * @param {Element} element
 * @param {number} bits
 */
export function delegates(element, bits) {
  const isList = /^(ul|ol|table|tbody)$/.test(element.localName);
  // A widget often listens on the box round its list.
  const around = isList ? parentOf(element) : null;
  if (!((bits | (around ? listensFor(around) : 0)) & (CLICK | PRESS))) return false;
  if (isList) return true;
  const [first, ...others] = element.children;
  const isAlike = (/** @type {Element} */ other) =>
    other.localName === first.localName && other.classList[0] === first.classList[0];
  return others.length > 0 && others.every(isAlike) && first.localName !== "br";
}

/**
 * A coloured box or a shape of a drawing, which says nothing of itself.
 *
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isBareShape(element, style) {
  if (element instanceof SVGElement) {
    const drawing = element.ownerSVGElement;
    return (
      SHAPES.has(element.localName) &&
      drawing !== null &&
      drawing.getBoundingClientRect().width > 64 &&
      isListenedTo(drawing)
    );
  }
  if (element.firstChild || style.backgroundColor === "rgba(0, 0, 0, 0)") return false;
  const { width, height } = element.getBoundingClientRect();
  const isColouredByScript = /background/.test(element.getAttribute("style") ?? "");
  const parent = parentOf(element);
  return Math.min(width, height) >= 8 && (isColouredByScript || (parent !== null && listensFor(parent) !== 0));
}

/** Whether a press on an element means something of its own. @param {Element} element */
export function isControl(element) {
  return CONTROLS.has(roleOf(element)) || (listensFor(element) & CLICK) !== 0;
}
