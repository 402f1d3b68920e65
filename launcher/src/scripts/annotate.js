/** Draws refs over the controls in view, for a screenshot. */

import { contains, elementAt } from "./dom.js";
import { factsOf } from "./node.js";
import { flatten } from "./snapshot.js";
import { Walker } from "./tree.js";
import { inViewport } from "./visibility.js";

const MOST_MARKS = 200;

/** @type {HTMLElement | null} */
let layer = null;

/** @param {Element} element */
function isUncovered(element) {
  const box = inViewport(element.getBoundingClientRect());
  const hit = box && elementAt(box.x + box.width / 2, box.y + box.height / 2);
  return hit !== null && (contains(element, hit) || contains(hit, element));
}

/** @param {DOMRect} box @param {string} label */
function mark(box, label) {
  const outline = document.createElement("div");
  const tag = outline.appendChild(document.createElement("span"));
  tag.textContent = label;
  outline.style.cssText = `position:absolute;box-sizing:border-box;border:1px solid #d00;left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px`;
  tag.style.cssText = `position:absolute;left:-1px;top:${box.y < 12 ? 0 : -12}px;padding:0 2px;font:bold 11px/12px sans-serif;color:#fff;background:#d00`;
  return outline;
}

/** Returns the controls that it has marked. @param {{whole_page: boolean}} wanted */
export function drawMarks({ whole_page: isWholePage }) {
  clearMarks();
  const isFarAway = (/** @type {Element} */ element) => {
    const box = element.getBoundingClientRect();
    return !isWholePage && box.height > 0 && (box.top > innerHeight * 2 || box.bottom < -innerHeight);
  };
  const nodes = new Walker({ room: 100_000, controlsOnly: true, skips: isFarAway }).walk(document.documentElement);
  const controls = [...flatten(nodes)].map(([node]) => node).filter((node) => node.usable && node.role !== "iframe");
  const marked = controls.filter((node) => isWholePage || isUncovered(node.element)).slice(0, MOST_MARKS);
  const facts = marked.map((node) => factsOf(node, 0));

  layer = document.createElement("div");
  layer.append(...marked.map((node, index) => mark(node.element.getBoundingClientRect(), `e${facts[index].ref}`)));
  layer.style.cssText = `all:initial;position:absolute;left:${scrollX}px;top:${scrollY}px;pointer-events:none`;
  // A popover is drawn above even a modal dialog.
  layer.popover = "manual";
  document.documentElement.append(layer);
  layer.showPopover();
  return facts;
}

export function clearMarks() {
  layer?.remove();
  layer = null;
}
