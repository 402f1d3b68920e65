/** Numbers for elements. One lasts as long as its element, and the launcher sees to it that none is used twice. */

import { Obstacle } from "./obstacle.js";

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ number) => elements.delete(number));
let next = 1;
/** The first number that was free when the last query began. */
let first = 1;

/**
 * The launcher may have given up on the last query, and has then given its numbers to another frame. They are forgotten.
 *
 * @param {{first: number, recorded: number}} numbering The launcher has all of this frame's numbers below `recorded`.
 */
export function numberFrom(numbering) {
  for (let number = Math.max(first, numbering.recorded); number < next; number++) {
    const element = elements.get(number)?.deref();
    if (element) {
      numbers.delete(element);
      collected.unregister(element);
    }
    elements.delete(number);
  }
  first = next = numbering.first;
}

export function nextNumber() {
  return next;
}

/** @param {Element} element */
export function refOf(element) {
  let number = numbers.get(element);
  if (number === undefined) {
    number = next++;
    numbers.set(element, number);
    elements.set(number, new WeakRef(element));
    collected.register(element, number, element);
  }
  return number;
}

/** @param {number} ref */
export function elementOf(ref) {
  const element = elements.get(ref)?.deref();
  if (!element?.isConnected) throw new Obstacle("stale");
  return element;
}

/** The id that Chrome has for the frame in each `<iframe>`. @type {WeakMap<Element, string>} */
export const frameIds = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const frameElements = new Map();

/** @param {Element} element @param {string} frame */
export function linkFrame(element, frame) {
  frameIds.set(element, frame);
  frameElements.set(frame, new WeakRef(element));
}

/** @param {string} frame */
export function frameElement(frame) {
  const element = frameElements.get(frame)?.deref();
  if (!element?.isConnected) throw new Obstacle("stale");
  return element;
}
