/** Finds what a person could click or drag although it has no role, and says what a wordless thing looks like. */

import { ancestry, parentOf } from "./dom.js";
import { CLICK, DROP, EVERYTHING, HOVER, LISTENS, PRESS } from "./listens.js";
import { CONTROLS, roleOf } from "./roles.js";

/** @type {WeakMap<Node, number>} */
const listeners = new WeakMap();

/** @typedef {"clickable" | "draggable" | "droppable"} Use */

const DRAG_CLASS = /(?:^|[\s_-])(?:sortable-(?:handle|item)|draggable|drag-?handle|resizable-handle)(?:$|\s)/i;
const DROP_CLASS = /droppable|drop-?(?:zone|target|area)/i;
const SHAPES = new Set(["circle", "ellipse", "rect", "polygon", "text"]);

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
 *
 * @param {Element} element
 *
 * @param {number} bits
 *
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
 *
 * @param {Element} element
 *
 * @param {number} bits
 */
export function delegates(element, bits) {
  if (!(bits & (CLICK | PRESS))) return false;
  if (/^(ul|ol|table|tbody)$/.test(element.localName)) return true;
  const [first, ...others] = element.children;
  const isAlike = (/** @type {Element} */ other) =>
    other.localName === first.localName && other.classList[0] === first.classList[0];
  return others.length > 0 && others.every(isAlike) && first.localName !== "br";
}

/**
 * A coloured box or a shape of a drawing, which says nothing of itself.
 *
 *
 * @param {Element} element
 *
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

/** @param {Element} element */
function isListenedTo(element) {
  return [...ancestry(element), document].some(
    (node) => (listeners.get(node) ?? 0) & (CLICK | PRESS) || (node instanceof Element && listensFor(node)),
  );
}

/** Whether a press on an element means something of its own. @param {Element} element */
export function isControl(element) {
  return CONTROLS.has(roleOf(element)) || (listensFor(element) & CLICK) !== 0;
}

/** @type {Record<string, string>} */
const COLOUR_NAMES = {
  "000000": "black",
  ffffff: "white",
  ff0000: "red",
  "00ff00": "lime",
  "008000": "green",
  "0000ff": "blue",
  ffff00: "yellow",
  ffa500: "orange",
  800080: "purple",
  ff00ff: "magenta",
  "00ffff": "cyan",
  808080: "grey",
  ffc0cb: "pink",
  a52a2a: "brown",
  808000: "olive",
};

/** @param {Element} element @param {CSSStyleDeclaration} style */
function colourOf(element, style) {
  const isShape = element instanceof SVGElement;
  const written = isShape ? element.getAttribute("fill") : /** @type {HTMLElement} */ (element).style?.backgroundColor;
  if (written && /^[a-z]+$/.test(written) && !/^(none|transparent|inherit)$/.test(written)) return written;
  const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(isShape ? style.fill : style.backgroundColor)?.slice(1) ?? [];
  const hex = channels.map((channel) => Number(channel).toString(16).padStart(2, "0")).join("");
  return hex && (COLOUR_NAMES[hex] ?? `#${hex}`);
}

/** The name of the picture that an element shows. @param {Element} element @param {CSSStyleDeclaration} style */
function pictureOf(element, style) {
  const styled = /url\("([^"]{1,500})"\)/.exec(`${style.content} ${style.backgroundImage} ${style.maskImage}`)?.[1];
  const link =
    element.localName === "use" ? (element.getAttribute("href") ?? element.getAttribute("xlink:href")) : null;
  const address = element.getAttribute("src") ?? link ?? styled ?? "";
  return /^(data|blob):/.test(address) ? "" : (address.split("?")[0].split(/[/#]/).pop() ?? "");
}

/** The classes that a person named: not those that a build made up, nor those for layout. @param {Element} element */
function telling(element) {
  const isNoise =
    /^(css|sc|jsx|svelte|ng|Mui)[-A-Z]|[:[\]]|\d{3}|^-?[a-z]{1,2}-\d|^(fa[srlb]?|btn|icon|flex|block|inline|relative|absolute)$/;
  const classes = [...element.classList].filter((name) => !isNoise.test(name) && name.length <= 32);
  return classes.slice(-2).join(" ");
}

/** A few words by which to tell a wordless thing from the next. @param {Element} element */
export function hintOf(element) {
  const style = getComputedStyle(element);
  const parts = [element, ...[...element.querySelectorAll("img, svg, use, i, span")].slice(0, 3)];
  const first = (/** @type {(part: Element) => string | null | undefined} */ read) =>
    parts.map(read).find(Boolean) ?? "";
  const attribute = (/** @type {string} */ name) => first((part) => part.getAttribute(name));
  const picture = first((part) => pictureOf(part, getComputedStyle(part)));
  const label = attribute("title") || attribute("data-icon") || attribute("data-testid") || attribute("name");
  const isShape = element instanceof SVGElement && element.localName !== "svg";
  const isBox = !picture && !element.firstChild && !element.matches("input, textarea, button, svg");
  const classes = [...new Set(parts.map(telling).filter(Boolean))].slice(-2).join(" ");
  const id = /^[\w-]{1,32}$/.test(element.getAttribute("id") ?? "") ? element.getAttribute("id") : "";
  const colour = isShape || isBox ? colourOf(element, style) : "";
  const words = [colour, isShape ? element.localName : "", picture, label || (picture ? "" : classes) || id];
  return words.filter(Boolean).join(" ").slice(0, 60);
}
