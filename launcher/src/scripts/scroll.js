/** Finds what a wheel would move, and says what it has moved. */

import { ancestry, contains, elementAt } from "./dom.js";
import { nextFrame } from "./motion.js";
import { inViewport, isRendered } from "./visibility.js";
import { Obstacle } from "./obstacle.js";

/** @typedef {"up" | "down" | "left" | "right"} Direction */

const GRID = [0.5, 0.3, 0.7, 0.1, 0.9, 0.02, 0.97];

/** What has scrolled since the action began. @type {Element | null} */
let scrolled = null;

/** @param {Event} event */
export function noteScrolled({ target }) {
  scrolled = target instanceof Element ? target : document.scrollingElement;
}

export function forgetScrolled() {
  scrolled = null;
}

/** @param {Element} element @param {boolean} isVertical */
function scrolls(element, isVertical) {
  const overflowOf = (/** @type {Element} */ it) => getComputedStyle(it)[isVertical ? "overflowY" : "overflowX"];
  const hasMore = isVertical
    ? element.scrollHeight > element.clientHeight + 1
    : element.scrollWidth > element.clientWidth + 1;
  const rootOverflow = overflowOf(document.documentElement);
  if (element === document.scrollingElement) {
    // The viewport takes the body's overflow unless the root has its own.
    return (
      hasMore && !/hidden|clip/.test(rootOverflow === "visible" ? overflowOf(document.body ?? element) : rootOverflow)
    );
  }
  const isViewports = element === document.documentElement || (element === document.body && rootOverflow === "visible");
  return hasMore && !isViewports && /auto|scroll/.test(overflowOf(element));
}

/** The ancestors that a person can scroll, nearest first. @param {Element} element */
export function scrollersOf(element) {
  return ancestry(element).filter((it) => scrolls(it, true) || scrolls(it, false));
}

/**
 * The nearest thing that a wheel over an element is for. A frame may be, for all that can be seen from here.
 *
 * @param {Element | null} element
 * @param {boolean} isVertical
 */
function wheelTarget(element, isVertical) {
  for (const it of ancestry(element)) {
    if (it.localName === "iframe" || scrolls(it, isVertical)) return it;
    if (getComputedStyle(it).position === "fixed") break;
  }
  return undefined;
}

/** @param {Element} scroller @param {boolean} isVertical */
function positionOf(scroller, isVertical) {
  const offset = Math.abs(isVertical ? scroller.scrollTop : scroller.scrollLeft);
  const most = isVertical ? scroller.scrollHeight - scroller.clientHeight : scroller.scrollWidth - scroller.clientWidth;
  return { offset: Math.round(offset), most };
}

/** @param {Direction} direction */
const isVerticalMove = (direction) => direction === "up" || direction === "down";

/**
 * Where to turn the wheel: over what scrolls the element `within`, else over what takes up most of the viewport.
 *
 * @param {{within: Element | null, direction: Direction}} wanted
 */
export async function wheelPoint({ within: element, direction }) {
  const isVertical = isVerticalMove(direction);
  if (element && !isRendered(element)) throw new Obstacle("hidden");
  const own = element && scrolls(element, isVertical) ? element : null;
  if (element && (own || !wheelTarget(element, isVertical)) && !inViewport(element.getBoundingClientRect())) {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    await nextFrame();
  }
  const named = element && (wheelTarget(element, isVertical) ?? element);
  const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  const area = (named && named !== document.scrollingElement && inViewport(named.getBoundingClientRect())) || viewport;
  const points = GRID.flatMap((down) =>
    GRID.map((across) => ({ x: area.x + area.width * across, y: area.y + area.height * down })),
  );
  const byTarget = Map.groupBy(points, ({ x, y }) => wheelTarget(elementAt(x, y), isVertical));
  const candidates = [...byTarget].filter(([target]) => target && (!named || contains(named, target)));
  const [largest] = candidates.toSorted(([, a], [, b]) => b.length - a.length);
  const [target, [point]] = candidates.find(([it]) => it === named) ?? largest ?? [undefined, points];
  forgetScrolled();
  return { point, position: target && target.localName !== "iframe" ? positionOf(target, isVertical) : null };
}

/**
 * Where the thing that the wheel moved now stands, if it moved anything here.
 *
 * @param {{direction: Direction}} wanted
 */
export async function scrollPosition({ direction }) {
  // The wheel's effect reaches the page a frame or two after the wheel, and may be animated.
  for (let frames = 0; frames < 4; frames++) if (!scrolled) await nextFrame();
  const scroller = scrolled;
  if (!scroller) return null;
  let position = null;
  for (let frames = 0; frames < 60; frames++) {
    const now = positionOf(scroller, isVerticalMove(direction));
    if (now.offset === position?.offset) break;
    position = now;
    await nextFrame();
  }
  return position;
}

/** @param {{element: Element}} wanted */
export async function scrollIntoView({ element }) {
  if (!isRendered(element)) throw new Obstacle("hidden");
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  await nextFrame();
}
