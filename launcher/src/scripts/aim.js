/** Finds a point at which the pointer reaches an element, scrolling for it if need be. */

import { isControl } from "./clickable.js";
import { ancestry, childrenOf, contains, elementAt, labelsOf, parentOf, shadowOf } from "./dom.js";
import { comesToRest, nextFrame } from "./motion.js";
import { describe } from "./node.js";
import { Obstacle } from "./obstacle.js";
import { expectPress } from "./press.js";
import { frameElement } from "./refs.js";
import { CONTROLS, roleOf } from "./roles.js";
import { scrollersOf } from "./scroll.js";
import { isDisabled, isField } from "./states.js";
import { inViewport, isRendered } from "./visibility.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {"press" | "hover" | "drop"} Purpose
 */

const LONGEST_MOTION = 2000;

/** Where in a box to try, from the middle outwards. */
const STEPS = [0.5, 0.3, 0.7, 0.1, 0.9, 0.02, 0.98];

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "end", "start"];

/** The boxes that an element's content takes up. @param {Element} element @returns {DOMRect[]} */
function boxesOf(element) {
  if (element instanceof HTMLAreaElement) return areaBox(element);
  const own = [...element.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  if (own.length > 0) return own;
  return [...childrenOf(element)].slice(0, 20).flatMap((child) => {
    if (child instanceof Element) return boxesOf(child);
    const range = new Range();
    range.selectNodeContents(child);
    return [...range.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  });
}

/** A part of an image map has no box, but the picture that uses the map has. @param {HTMLAreaElement} area */
function areaBox(area) {
  const picture = [...document.images].find((image) => image.useMap === `#${area.closest("map")?.name}`);
  if (!picture) return [];
  const { left, top } = picture.getBoundingClientRect();
  const numbers = area.coords.split(",").map(Number);
  const [x, y, radius] = numbers;
  const corners = area.shape.startsWith("circ") ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((side) => corners.filter((_, index) => index % 2 === side));
  const [from, to] = [Math.min, Math.max].map((pick) => ({ x: pick(...xs), y: pick(...ys) }));
  return [new DOMRect(left + from.x, top + from.y, to.x - from.x, to.y - from.y)];
}

/**
 * The field that lies over some words next to it, which are then its placeholder or its face.
 *
 * @param {Element} words
 */
function fieldOver(words) {
  if (isControl(words) || !isRendered(words)) return [];
  const { x, y, width, height } = words.getBoundingClientRect();
  const hit = elementAt(x + width / 2, y + height / 2);
  return hit && isField(hit) && !isDisabled(hit) && parentOf(hit) === parentOf(words) ? [hit] : [];
}

/**
 * What a person presses to operate an element: itself, its labels, or the picture drawn for a hidden box.
 *
 * @param {Element} element
 */
function surfacesOf(element) {
  const isTiny = boxesOf(element).every((box) => Math.min(box.width, box.height) <= 2);
  const labels = labelsOf(element);
  const parent = parentOf(element);
  const { pointerEvents, opacity } = getComputedStyle(element);
  const isDrawnByParent = element.localName === "input" && (isTiny || pointerEvents === "none" || opacity === "0");
  const isAlone = () =>
    [...(parent?.querySelectorAll("input, button, a") ?? [])].every((it) => it === element || it.ariaHidden === "true");
  const frame = parent && isDrawnByParent && isRendered(element) && isAlone() ? [parent] : [];
  const surfaces = isTiny ? [...labels, element, ...frame] : [element, ...labels, ...frame];
  return surfaces.filter((surface) => isRendered(surface) && boxesOf(surface).length > 0);
}

/**
 * The element that takes the pointer for a surface. One that takes none passes it to the control that it is in, and a
 * control passes it only to the component that it is the inside of.
 *
 * @param {Element} surface
 */
function receiverOf(surface) {
  const outer = ancestry(surface).find((it) => getComputedStyle(it).pointerEvents !== "none");
  if (outer === surface) return surface;
  if (isControl(surface)) return outer && shadowOf(outer) === surface.parentNode ? outer : surface;
  return outer && (isControl(outer) || outer.closest("a, button, label, [role]")) ? outer : surface;
}

/**
 * One that bears all of a control's words is only its face, as the link in a tab is.
 *
 * @param {Element} inner
 * @param {Element} target
 */
function isOtherControl(inner, target) {
  if (inner === target || !isControl(inner)) return false;
  const words = CONTROLS.has(roleOf(target)) && target.textContent?.trim();
  return !words || inner.textContent?.trim() !== words;
}

/**
 * A point of the viewport that reaches a surface, best of all not through a control inside it; else what is in the way.
 *
 * @param {Element} surface @param {Element} target
 * @returns {{point?: Point, cover?: Element}}
 */
function tryPoints(surface, target) {
  const receiver = receiverOf(surface);
  /** @type {{point?: Point, cover?: Element}} */
  const found = {};
  for (const box of boxesOf(surface)
    .flatMap((it) => inViewport(it) ?? [])
    .slice(0, 10)) {
    for (const down of STEPS) {
      for (const across of STEPS) {
        const point = { x: box.left + box.width * across, y: box.top + box.height * down };
        const path = ancestry(elementAt(point.x, point.y));
        const depth = path.indexOf(receiver);
        if (depth < 0) found.cover ??= path[0];
        else if (path.slice(0, depth).some((inner) => isOtherControl(inner, target))) found.point ??= point;
        else return { point };
      }
    }
  }
  return found;
}

/** Whether enough of a surface is in view that the pointer is not at its very edge. @param {Element} surface */
function isMostlyInView(surface) {
  const box = surface.getBoundingClientRect();
  const seen = inViewport(box);
  return box.height === 0 || (seen !== null && seen.height >= Math.min(box.height / 2, 40));
}

/**
 * What a person would say covers a thing: the control or the floating box that the hit is part of.
 *
 * @param {Element} hit
 * @param {Element} target
 */
function coverOf(hit, target) {
  const apart = ancestry(hit).filter((it) => !contains(it, target));
  const floats = (/** @type {Element} */ it) => /fixed|absolute|sticky/.test(getComputedStyle(it).position);
  return (
    apart.findLast((it) => it.matches("dialog, [role$=dialog]")) ??
    apart.find(isControl) ??
    apart.findLast(floats) ??
    hit
  );
}

/** @param {Element} element @param {Element | undefined} cover */
function whyUnreachable(element, cover) {
  if (cover && !contains(cover, element)) return new Obstacle("covered", { by: describe(coverOf(cover, element)) });
  const modal =
    document.querySelector("dialog:modal") ??
    document.querySelector("[aria-modal=true], [role=dialog], [role=menu], [role=listbox]");
  const isShutOut = element.closest("[inert]") || getComputedStyle(document.body ?? element).pointerEvents === "none";
  if (modal && isShutOut && isRendered(modal)) return new Obstacle("covered", { by: describe(modal) });
  const takesNoPointer = isShutOut || getComputedStyle(element).pointerEvents === "none";
  return new Obstacle(takesNoPointer ? "disabled" : "hidden");
}

/** @param {Element} element @param {number} deadline */
async function rest(element, deadline) {
  if (!(await comesToRest(element, deadline))) throw new Obstacle("moving");
  if (!element.isConnected) throw new Obstacle("stale");
}

/** @param {{element: Element, purpose: Purpose}} wanted @returns {Promise<{point: Point, scrolled: boolean}>} */
export async function aim({ element, purpose }) {
  if (purpose === "press" && isDisabled(element)) throw new Obstacle("disabled");
  const deadline = performance.now() + LONGEST_MOTION;
  await rest(element, deadline);
  /** @type {Element | undefined} */
  let cover;
  const surfaces = surfacesOf(element);
  for (const block of [null, ...ALIGNMENTS]) {
    for (const surface of [...surfaces, ...fieldOver(element)]) {
      if (block) {
        const before = surface.getBoundingClientRect();
        surface.scrollIntoView({ block, inline: block === "center" ? "nearest" : "center", behavior: "instant" });
        const after = surface.getBoundingClientRect();
        // The page answers a scroll at its next frame: a header sticks, a list draws other rows.
        if (after.x !== before.x || after.y !== before.y) await nextFrame();
        if (!element.isConnected) throw new Obstacle("stale");
      }
      const found = block || isMostlyInView(surface) ? tryPoints(surface, element) : {};
      // What is being dragged lies over its target.
      const seen =
        purpose === "drop" && (block || found.cover) && isMostlyInView(surface)
          ? inViewport(surface.getBoundingClientRect())
          : null;
      const isClipped = found.cover !== undefined && contains(found.cover, surface);
      const point = seen && !isClipped ? { x: seen.x + seen.width / 2, y: seen.y + seen.height / 2 } : found.point;
      if (point) {
        if (purpose === "press") expectPress([element, receiverOf(surface)]);
        return { point, scrolled: block !== null };
      }
      if (block) cover ??= found.cover;
    }
  }
  throw whyUnreachable(element, cover);
}

/** The rotation, skew and scale that an element has from itself and its ancestors. @param {Element} element */
function linearTransform(element) {
  return ancestry(element).reduce((inner, it) => {
    const { transform, rotate, scale, zoom } = getComputedStyle(it);
    const [across, down = across] = scale === "none" ? [1] : scale.split(" ").map(Number);
    const own = new DOMMatrix()
      .rotate(parseFloat(rotate) || 0)
      .scale(across, down)
      .scale(Number(zoom) || 1);
    const { a, b, c, d } = own.multiply(new DOMMatrix(transform));
    return new DOMMatrix([a, b, c, d, 0, 0]).multiply(inner);
  }, new DOMMatrix());
}

/**
 * A point of a frame's viewport, in this one's. A transform keeps a box's middle the middle.
 *
 * @param {Element} frame
 * @param {Point} point
 */
export function outOfFrame(frame, point) {
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (frame);
  const style = getComputedStyle(frame);
  const fromMiddle = linearTransform(frame).transformPoint({
    x: point.x + clientLeft + parseFloat(style.paddingLeft) - offsetWidth / 2,
    y: point.y + clientTop + parseFloat(style.paddingTop) - offsetHeight / 2,
  });
  const box = frame.getBoundingClientRect();
  return { x: box.left + box.width / 2 + fromMiddle.x, y: box.top + box.height / 2 + fromMiddle.y };
}

/** Carries an aim from a child frame into this one. @param {{frame: string, point: Point, purpose: Purpose}} wanted */
export async function aimThrough({ frame, point, purpose }) {
  const element = frameElement(frame);
  await rest(element, performance.now() + LONGEST_MOTION);
  /** @type {Element | undefined} */
  let cover;
  for (const height of [null, 0.5, 0.85, 0.15]) {
    for (const scroller of height === null ? [] : scrollersOf(element)) {
      const { x, y } = outOfFrame(element, point);
      const view =
        scroller === document.scrollingElement
          ? new DOMRect(0, 0, innerWidth, innerHeight)
          : scroller.getBoundingClientRect();
      const left = x < view.left || x > view.right ? x - view.left - view.width / 2 : 0;
      scroller.scrollBy({ left, top: y - view.top - view.height * Number(height), behavior: "instant" });
    }
    const outer = outOfFrame(element, point);
    const hit = elementAt(outer.x, outer.y);
    if (hit === element || (hit && purpose === "drop")) {
      if (purpose === "press") expectPress([]);
      return { point: outer, scrolled: height !== null };
    }
    cover ??= hit ?? undefined;
  }
  throw whyUnreachable(element, cover);
}
