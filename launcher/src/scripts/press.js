/** Checks where a press lands, and keeps one that would land on another element from reaching the page. */

import { capture } from "./channel.js";
import { ancestry, elementAt, shadowOf } from "./dom.js";
import { listensFor } from "./listeners.js";
import { CLICK, PRESS } from "./listens.js";

/** @typedef {"landed" | "missed" | "slipped" | "dragging" | "dropped"} Outcome */

/** An action that was cut short must not leave the page deaf to the person. */
const LONGEST_GUARD = 20_000;

/** @type {{targets: Element[], until: number, outcome?: Outcome, point?: string} | null} */
let expected = null;

/** @type {(outcome: Outcome) => void} */
let report = () => {};

/** @param {Element[]} targets None if the press is meant for a child frame. */
export function expectPress(targets) {
  expected = { targets, until: performance.now() + LONGEST_GUARD };
}

export function expectNoPress() {
  expected = null;
}

/** @param {MouseEvent} event @param {Element[]} targets */
function reaches(event, targets) {
  const [seen] = event.composedPath();
  if (!(seen instanceof Element)) return false;
  // The event's own path leaves out what is in closed shadow roots. Only then is the point looked at again, since
  // a style for `:hover` may have changed what is there.
  const path = ancestry(shadowOf(seen)?.mode === "closed" ? elementAt(event.clientX, event.clientY) : seen);
  return targets.some((target) => path.includes(target));
}

/** A mouse event has whole pixels where a pointer event has fractions. @param {MouseEvent} event */
const pointOf = (event) => `${Math.floor(event.clientX)} ${Math.floor(event.clientY)}`;

/**
 * Whether a look-alike that waits for a click has taken the place of what was pressed.
 *
 * @param {MouseEvent} release
 * @param {Element} pressed
 */
function wasRedrawn({ clientX: x, clientY: y }, pressed) {
  const isAlike = (/** @type {Element} */ it) =>
    it.localName === pressed.localName && it.textContent === pressed.textContent;
  const twin = pressed.isConnected ? undefined : ancestry(elementAt(x, y)).find(isAlike);
  if (!twin) return false;
  const listens = listensFor(twin);
  return (listens & CLICK) !== 0 || (!(listens & PRESS) && twin.matches("button, a[href], input, label, summary"));
}

/**
 * A press that opens something over its target has worked. One whose target has moved away clicks nothing.
 *
 * @param {MouseEvent} release
 * @param {Element[]} targets
 */
function hasSlipped({ clientX: x, clientY: y }, targets) {
  const box = targets[targets.length - 1]?.getBoundingClientRect();
  if (!box?.width || targets.some((target) => target.ariaExpanded === "true")) return false;
  return x < box.left || x > box.right || y < box.top || y > box.bottom;
}

/**
 * A list that opens at the press takes a late release for the choice of the item that is now under the pointer. On a
 * busy machine every release is late, so this one goes to the element that was pressed.
 *
 * @param {MouseEvent} release @param {Element[]} targets
 */
function keepFromNewItem(release, targets) {
  const isOnItem = ancestry(elementAt(release.clientX, release.clientY)).some((it) =>
    it.matches("[role=option], [role^=menuitem]"),
  );
  if (!isOnItem || reaches(release, targets)) return;
  release.stopImmediatePropagation();
  targets[0]?.dispatchEvent(new PointerEvent(release.type, release));
}

/** @param {MouseEvent} event */
function guard(event) {
  if (!event.isTrusted || !expected || performance.now() > expected.until) return;
  const { targets } = expected;
  const before = expected.outcome;
  const isInPlace = pointOf(event) === expected.point;
  if (event.type === "pointerdown" && !before) {
    expected.outcome = reaches(event, targets) ? "landed" : "missed";
    expected.point = pointOf(event);
  } else if (event.type === "pointerup" && before === "landed" && !reaches(event, targets)) {
    // The right button does its work at the press.
    const isLost = hasSlipped(event, targets) || wasRedrawn(event, targets[0]);
    if (isInPlace && event.button !== 2 && isLost) expected.outcome = "slipped";
  } else if (event.type === "dragstart") {
    expected.outcome = "dragging";
  }
  if (expected.outcome && expected.outcome !== before) report(expected.outcome);
  if (expected.outcome === "missed") {
    event.stopImmediatePropagation();
    event.preventDefault();
  } else if (isInPlace && /^(pointer|mouse)up$/.test(event.type)) {
    keepFromNewItem(event, targets);
  }
}

/**
 * Chrome's own menu would take the keyboard. It is cancelled after the page's last listener, since a page may open
 * its own menu only for an event that has not been cancelled.
 *
 * @param {MouseEvent} event @param {() => boolean} isAgents
 */
function cancelNativeMenu(event, isAgents) {
  if (!isAgents()) return;
  const ended = new AbortController();
  const cancel = (/** @type {Event} */ seen) => {
    if (seen.cancelBubble || (seen.currentTarget === window && seen.eventPhase === Event.BUBBLING_PHASE))
      seen.preventDefault();
  };
  for (const target of event.composedPath()) {
    for (const isCapture of [true, false])
      target.addEventListener("contextmenu", cancel, { capture: isCapture, signal: ended.signal });
  }
  setTimeout(() => ended.abort());
}

/**
 * @param {(outcome: Outcome) => void} reportOutcome
 * @param {() => boolean} isAgents Whether input is now the agent's.
 */
export function watchPresses(reportOutcome, isAgents) {
  report = reportOutcome;
  const types = [
    "pointerdown",
    "mousedown",
    "pointerup",
    "mouseup",
    "click",
    "auxclick",
    "dblclick",
    "contextmenu",
    "dragstart",
  ];
  for (const type of types) capture(type, guard);
  capture("drop", (/** @type {DragEvent} */ event) => event.isTrusted && isAgents() && report("dropped"));
  capture("contextmenu", (event) => cancelNativeMenu(event, isAgents));
}
