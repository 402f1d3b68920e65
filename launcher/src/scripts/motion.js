/** Waits for the page: for its timers and transitions after an action, and for an element to come to rest. */

import { capture, receive, send } from "./channel.js";
import { contains } from "./dom.js";

/** A frame that is out of view draws nothing, so a wait for its next picture has this limit. */
const LONGEST_FRAME = 100;
const LONGEST_TRANSITION = 1000;
/**
 * An element that keeps its place for this long is at rest: a script may move it less often than the screen is drawn.
 */
const STILL_FOR = 34;
const APPEARANCE = ["opacity", "visibility", "display", "height", "maxHeight", "width", "transform", "translate"];

/** @type {{animating: boolean, delays: number[]}} */
let timers = { animating: false, delays: [] };
let onFired = () => {};
/** When something last scrolled, unless it has come to its end since. */
let lastScroll = -Infinity;

export function watchMotion() {
  receive("timers", (/** @type {CustomEvent<string>} */ { detail }) => {
    const [animating, ...delays] = detail.trim().split(" ");
    timers = { animating: animating === "true", delays: delays.map(Number) };
  });
  receive("fired", () => onFired());
  capture("scroll", () => (lastScroll = performance.now()));
  capture("scrollend", () => (lastScroll = -Infinity));
}

/** The timers of the page's own world. It answers before `send` returns. */
function askTimers() {
  timers = { animating: false, delays: [] };
  send("ask");
  return timers;
}

/**
 * Waits for an event, but no longer than `most` milliseconds.
 *
 * @param {number} most
 * @param {(done: () => void) => unknown} [subscribe]
 */
export function within(most, subscribe) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, most);
    subscribe?.(() => {
      clearTimeout(timer);
      resolve(undefined);
    });
  });
}

export function nextFrame() {
  return within(LONGEST_FRAME, requestAnimationFrame);
}

/** The animations that will end, each with the element that it moves. */
function runningAnimations() {
  return document.getAnimations().flatMap((animation) => {
    const effect = animation.effect;
    if (animation.playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) return [];
    const { endTime, duration } = effect.getComputedTiming();
    return endTime === Infinity
      ? []
      : [{ animation, effect, target: effect.target, duration: Number(duration), end: Number(endTime) }];
  });
}

/** A floating label, or a ripple, which takes no pointer: nothing depends on its end. @param {Element} element */
function isOrnament(element) {
  if (element.closest("legend, label")) return true;
  return !element.textContent?.trim() && getComputedStyle(element).pointerEvents === "none";
}

/**
 * Resolves when the timers and transitions that an action caused are over, or after `most` milliseconds.
 *
 * @param {number} most
 */
export async function settled(most) {
  const deadline = performance.now() + most;
  const left = () => deadline - performance.now();
  /** @type {Set<number>} */
  const ornamentDelays = new Set();
  while (left() > 0) {
    // A task of the lowest priority runs when the page has no other.
    await within(left(), (done) => scheduler.postTask(done, { priority: "background" }));
    const animations = runningAnimations();
    for (const { target, duration } of animations) if (isOrnament(target)) ornamentDelays.add(duration);
    const transition = animations.find(({ target, effect, end }) => {
      const showsOrHides = effect.getKeyframes().some((frame) => APPEARANCE.some((property) => property in frame));
      return (
        end <= LONGEST_TRANSITION &&
        showsOrHides &&
        !effect.pseudoElement &&
        !isOrnament(target) &&
        target.textContent?.trim()
      );
    });
    if (askTimers().delays.some((delay) => !ornamentDelays.has(delay))) {
      await within(left(), (done) => (onFired = done));
    } else if (transition) {
      await within(left(), (done) => transition.animation.finished.then(done, done));
      await nextFrame();
    } else {
      break;
    }
  }
  // A window that has closed itself is there for a moment longer.
  if (window.closed) await within(left());
}

/** Whether anything in the page could be moving an element. @param {Element} element */
function mayMove(element) {
  const isScrolling = performance.now() - lastScroll < STILL_FOR;
  const moves = (/** @type {KeyframeEffect} */ effect) =>
    effect
      .getKeyframes()
      .some((frame) =>
        Object.keys(frame).some((key) => !/colou?r|shadow|opacity|^offset$|easing|composite|computed/i.test(key)),
      );
  const isAnimated = runningAnimations().some(
    ({ target, effect }) => (contains(target, element) || !isOrnament(target)) && moves(effect),
  );
  return isScrolling || isAnimated || askTimers().animating;
}

/**
 * Waits until an element keeps its place; returns false if it has not by `deadline`.
 *
 * @param {Element} element
 * @param {number} deadline
 */
export async function comesToRest(element, deadline) {
  const place = () => JSON.stringify(element.getBoundingClientRect());
  let last = place();
  let since = performance.now();
  let frames = 0;
  while (mayMove(element) && (frames < 2 || performance.now() - since < STILL_FOR)) {
    if (performance.now() > deadline) return false;
    await nextFrame();
    frames += 1;
    if (place() !== last) [last, since, frames] = [place(), performance.now(), 0];
  }
  return true;
}
