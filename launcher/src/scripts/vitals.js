/** The Web Vitals of this document, from the entries that Chrome keeps, so that nothing has to be loaded again. */

import { describe } from "./node.js";

/** Shifts count together while they are at most a second apart, for at most five. */
const SHIFT_WINDOW = { gap: 1000, length: 5000 };

/** @param {string} type @returns {any[]} */
function entries(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const found = observer.takeRecords();
  observer.disconnect();
  return found;
}

/** @param {Node | null | undefined} node */
function culprit(node) {
  const element = node instanceof Element ? node : node?.parentElement;
  return element?.isConnected ? describe(element) : null;
}

function layoutShift() {
  const shifts = entries("layout-shift").filter((shift) => !shift.hadRecentInput);
  let [worst, sum, first, last] = [0, 0, 0, -Infinity];
  for (const { startTime, value } of shifts) {
    if (startTime - last > SHIFT_WINDOW.gap || startTime - first > SHIFT_WINDOW.length) [sum, first] = [0, startTime];
    sum += value;
    last = startTime;
    worst = Math.max(worst, sum);
  }
  const [largest] = shifts.toSorted((a, b) => b.value - a.value);
  return { metric: "cls", value: worst, element: culprit(largest?.sources[0]?.node) };
}

export function vitals() {
  const [navigation] = entries("navigation");
  const paint = entries("paint").find((entry) => entry.name === "first-contentful-paint");
  const largest = entries("largest-contentful-paint").at(-1);
  const inputs = [...entries("event").filter((entry) => entry.interactionId), ...entries("first-input")];
  const [slowest] = inputs.toSorted((a, b) => b.duration - a.duration);
  return [
    navigation && { metric: "ttfb", value: navigation.responseStart },
    paint && { metric: "fcp", value: paint.startTime },
    largest && { metric: "lcp", value: largest.startTime, element: culprit(largest.element) },
    layoutShift(),
    slowest && { metric: "inp", value: slowest.duration, element: culprit(slowest.target) },
  ].filter(Boolean);
}
