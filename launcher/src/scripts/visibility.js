/** The senses in which an element is visible: it is rendered, it takes up room, and a person can make it out. */

import { ancestry, childrenOf, parentOf } from "./dom.js";

/** The side of a box that is there only for screen readers. */
const TINY = 4;

/**
 * Whether it is laid out and not hidden. It may still be transparent, tiny or scrolled away.
 *
 * @param {Element} element
 * @returns {boolean}
 */
export function isRendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  // These have no box of their own, and are there when what holds them is.
  const isBoxless = element.matches("option, optgroup, area") || getComputedStyle(element).display === "contents";
  const parent = isBoxless ? parentOf(element) : null;
  if (parent?.localName === "map") return true;
  return parent !== null && parent.localName !== "datalist" && isRendered(parent);
}

/** Whether it is rendered, and it or something in it takes up room. @param {Element} element */
export function isShown(element) {
  /** @param {Node} node @returns {boolean} */
  const hasRoom = (node) => {
    if (!(node instanceof Element)) return false;
    const { width, height } = node.getBoundingClientRect();
    return (width > 0 && height > 0) || node.matches("option") || [...childrenOf(node)].some(hasRoom);
  };
  return isRendered(element) && hasRoom(element);
}

/** Whether it takes up room that a person could see, after scrolling if need be. @param {Element} element */
export function isPerceptible(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  const isOffThePage = box.right + scrollX <= 0 || box.bottom + scrollY <= -innerHeight * 5;
  return box.width > TINY && box.height > TINY && !isOffThePage && !isClippedAway(element);
}

/** The usual ways to hide a thing from the eye alone. @param {Element} element */
function isClippedAway(element) {
  return ancestry(element)
    .slice(0, 4)
    .some((box) => {
      const style = getComputedStyle(box);
      if (/^rect\(([01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath)) return true;
      const isWhole = box === document.body || box === document.documentElement;
      const { width, height } = box.getBoundingClientRect();
      return !isWhole && style.overflow === "hidden" && Math.min(width, height) <= 1;
    });
}

/** The part of a box that is in the viewport, if any. @param {DOMRect} box */
export function inViewport(box) {
  const left = Math.max(box.left, 0);
  const top = Math.max(box.top, 0);
  const right = Math.min(box.right, innerWidth);
  const bottom = Math.min(box.bottom, innerHeight);
  return right > left && bottom > top ? new DOMRect(left, top, right - left, bottom - top) : null;
}
