/** What an action changed: the tree from before it, compared with the tree after. */

import { ancestry, contains, parentOf } from "./dom.js";
import { beginActivity, changesWhileIdle, takeActivity } from "./mutations.js";
import { describe, factsOf, textNode } from "./node.js";
import { overlays } from "./overlay.js";
import { flatten } from "./snapshot.js";
import { squeeze } from "./text.js";
import { Walker } from "./tree.js";
import { isRendered } from "./visibility.js";

/**
 * @typedef {import("./node.js").TreeNode} TreeNode
 * @typedef {import("./mutations.js").Activity} Activity
 * @typedef {{node: TreeNode, depth: number, look: string, urgent: boolean}} Line
 * @typedef {{watch: number, lines: Line[], skipped: Set<Element>, hasTarget: boolean}} Baseline
 */

/** A large page is compared only in part, so that the work does not grow with it. In the rest, mutations tell. */
const MOST_ELEMENTS = 2500;
const MOST_SIBLINGS = 100;
const MOST_REPORTED = 120;
const ROOM = 100_000;

const URGENT = /^(alert|status|dialog|alertdialog)$/;
const UNITS = "tr, li, [role=row], [role=listitem], [role=option], p, button, a, label";

/** @type {Baseline | null} */
let baseline = null;

/** What a node's line says, focus aside. @param {TreeNode} node */
function lookOf({ role, name, value, cells, states, secret }) {
  return JSON.stringify([role, name, value || undefined, cells, secret, { ...states, focused: undefined }]);
}

/**
 * @param {Element[]} parts
 * @param {(element: Element) => boolean} skips
 * @returns {Line[]}
 */
function linesOf(parts, skips) {
  const walker = new Walker({ room: ROOM, skips });
  let urgentBelow = Infinity;
  return [...flatten(parts.flatMap((part) => walker.walk(part)))].map(([node, depth]) => {
    if (depth <= urgentBelow) urgentBelow = URGENT.test(node.role) ? depth : Infinity;
    return { node, depth, look: lookOf(node), urgent: depth >= urgentBelow };
  });
}

/**
 * Takes the tree to compare with, unless this watch has taken it already.
 *
 * @param {number} watch
 * @param {Element | null} target
 */
export function takeBaseline(watch, target) {
  if (baseline?.watch === watch || !document.documentElement) return;
  const unit = target?.closest(UNITS)?.querySelectorAll("*") ?? [];
  const near = new Set([...ancestry(target), ...(unit.length < MOST_SIBLINGS ? unit : [])]);
  /** @type {Set<Element>} */
  const skipped = new Set();
  /** @type {Map<Node | null, number>} */
  const siblings = new Map();
  let seen = 0;
  const lines = linesOf([document.documentElement], (element) => {
    const position = (siblings.get(element.parentNode) ?? 0) + 1;
    siblings.set(element.parentNode, position);
    seen += 1;
    // What is hidden costs nothing to look at, and may be what the action shows.
    const skips =
      !near.has(element) && (position > MOST_SIBLINGS || (seen > MOST_ELEMENTS && element.checkVisibility()));
    if (skips) skipped.add(element);
    if (position > MOST_SIBLINGS) seen -= 1;
    return skips;
  });
  baseline = { watch, lines, skipped, hasTarget: target !== null };
  beginActivity();
}

/**
 * Pairs each line with the one that it was: the same element's, or for text one that reads the same.
 *
 * @param {Line[]} before
 * @param {Line[]} after
 */
function pair(before, after) {
  /** @type {Map<Line, Line>} */
  const pairs = new Map();
  const unpaired = new Set(before);
  const isText = (/** @type {Line} */ line) => line.node.role === "text";
  /** @param {(line: Line) => unknown} keyOf @param {(old: Line, now: Line) => boolean} [accepts] */
  const pairBy = (keyOf, accepts = () => true) => {
    const candidates = Map.groupBy(unpaired, keyOf);
    for (const line of after.filter((it) => !pairs.has(it) && keyOf(it) !== undefined)) {
      const old = candidates.get(keyOf(line))?.find((it) => unpaired.has(it) && accepts(it, line));
      if (!old) continue;
      pairs.set(line, old);
      unpaired.delete(old);
    }
  };
  pairBy(
    (line) => line.node.element,
    (old, now) => old.look === now.look,
  );
  // A framework may draw the same text again in a new element. A control that it draws again has a new ref.
  pairBy((line) => (line.node.usable ? undefined : line.look));
  pairBy(
    (line) => line.node.element,
    (old, now) => isText(old) === isText(now),
  );
  return { pairs, gone: [...unpaired] };
}

/**
 * The lines from the first to the last that stand in another order than before.
 *
 * @param {Line[]} before
 * @param {Map<Line, Line>} pairs
 * @param {Line[]} after
 */
function reordered(before, pairs, after) {
  const kept = new Set(pairs.values());
  const then = before.filter((line) => kept.has(line));
  const now = after.filter((line) => pairs.has(line));
  const differs = (/** @type {Line} */ line, /** @type {number} */ index) => pairs.get(line)?.look !== then[index].look;
  const first = now.findIndex(differs);
  return new Set(first < 0 ? [] : now.slice(first, now.findLastIndex(differs) + 1));
}

/**
 * Whether an element changes by itself, as a clock, a spinner or a ticker does.
 *
 * @param {Line} line
 * @param {Line | undefined} old
 * @param {Activity} activity
 */
function isTicking(line, old, activity) {
  const { element, role } = line.node;
  const parts = [
    element,
    ...(element.childElementCount < 8 ? element.children : []),
    ...(old ? [] : ancestry(parentOf(element)).slice(0, 1)),
  ];
  const idle = Math.max(...parts.map((part) => (part === document.body ? 0 : changesWhileIdle(part))));
  const isBackground =
    parts.some((part) => activity.ticked.has(part)) && !parts.some((part) => activity.touched.has(part));
  if (role === "timer" || role === "marquee" || (idle >= 3 && old) || (idle >= 1 && isBackground)) return true;
  const letters = (/** @type {Line} */ it) => it.look.replace(/\P{L}/gu, "");
  const isTime = /\d:\d\d:\d\d/.test(line.look) && idle >= 1;
  return old !== undefined && letters(old) === letters(line) && (isBackground || isTime || idle >= 2);
}

/** What mutations say of the parts that were not compared. @param {Set<Element>} skipped @param {Activity} activity */
function changesInSkipped(skipped, activity) {
  const isSkipped = (/** @type {Element} */ element) => ancestry(element).some((it) => skipped.has(it));
  const isSmall = (/** @type {Element} */ element) => element.getElementsByTagName("*").item(200) === null;
  const mutated = [...activity.added, ...[...activity.touched].filter(isSmall)];
  const units = new Set(mutated.filter((it) => it.isConnected && isSkipped(it)).map((it) => it.closest(UNITS) ?? it));
  const outermost = [...units].filter((unit) => !ancestry(parentOf(unit)).some((it) => units.has(it)));
  const gone = [...skipped].filter((it) => !it.isConnected && !activity.added.has(it));
  const hidden = outermost.filter((it) => !isRendered(it));
  const words = (/** @type {Element} */ element) => textNode(element, squeeze(element.textContent ?? "").slice(0, 100));
  return {
    changed: linesOf(outermost.slice(0, MOST_REPORTED), () => false),
    removed: [...gone, ...hidden]
      .map((it) => ({ node: words(it), depth: 0, look: "", urgent: false }))
      .filter((it) => it.node.name),
  };
}

/**
 * Each line that differs from the baseline, in the page's order, and then those that have gone.
 *
 * @param {Baseline} before
 * @param {Line[]} after
 * @param {Activity} activity
 */
function differences(before, after, activity) {
  const { pairs, gone } = pair(before.lines, after);
  const moved = reordered(before.lines, pairs, after);
  /** @param {Line} line @param {Line | undefined} old */
  const changeOf = (line, old) => {
    if (!old) return "added";
    // That a target has the focus is no news. That a key has moved the focus is.
    const hasGainedFocus = line.node.states.focused && !old.node.states.focused && !before.hasTarget;
    if (old.look !== line.look || hasGainedFocus) return "changed";
    return moved.has(line) ? "moved" : null;
  };
  /** @type {{change: string, line: Line}[]} */
  const found = [];
  /** The depths of the lines in `found` that the next line may be inside. @type {number[]} */
  let above = [];
  for (const line of after) {
    above = above.filter((depth) => depth < line.depth);
    const change = changeOf(line, pairs.get(line));
    if (!change || isTicking(line, pairs.get(line), activity)) continue;
    found.push({ change, line: { ...line, depth: above.length } });
    above.push(line.depth);
  }
  const redrawn = new Set(found.map(({ line }) => line.look));
  const removed = gone.filter((line) => !redrawn.has(line.look) && !isTicking(line, undefined, activity));
  const elsewhere = changesInSkipped(before.skipped, activity);
  return [
    ...found,
    ...elsewhere.changed.map((line) => ({ change: "changed", line })),
    ...[...removed, ...elsewhere.removed].map((line) => ({ change: "removed", line })),
  ];
}

/**
 * What alerts, toasts and status messages said that the changed lines do not show, the urgent first.
 *
 * @param {Line[]} before
 * @param {Line[]} after
 * @param {Activity} activity
 */
function announcements(before, after, activity) {
  const bare = (/** @type {string} */ text) => squeeze(text).replaceAll(" ", "");
  const [was, is] = [before, after].map((lines) =>
    bare(lines.map(({ node }) => node.name + (node.value ?? "")).join("")),
  );
  const isNews = (/** @type {Activity["announcements"][number]} */ { element, text }) => {
    if (changesWhileIdle(element) >= 3) return false;
    if (!was.includes(bare(text))) return !is.includes(bare(text));
    // An alert that is made again is news again.
    const isMadeAgain =
      ancestry(element).some((it) => activity.added.has(it)) ||
      [...activity.written].some((it) => contains(element, it));
    return isMadeAgain && element.matches("[role=alert], [role=status]");
  };
  const urgentFirst = activity.announcements.filter(isNews).toSorted((a, b) => Number(b.urgent) - Number(a.urgent));
  return urgentFirst.map(({ text }) => text);
}

/**
 * What has changed since the baseline of this watch; null if it took none in this document.
 *
 * @param {{watch: number}} wanted
 */
export function changes({ watch }) {
  const activity = takeActivity();
  const before = baseline;
  baseline = null;
  if (!activity || before?.watch !== watch) return null;
  // After `document.open()` there is no element at all.
  const after = linesOf([...document.children], (element) => before.skipped.has(element));
  const inFront = [...overlays(), ...activity.announcements.map((it) => it.element)];
  const isUrgent = (/** @type {Line} */ { node, urgent }) =>
    urgent || node.states.invalid !== undefined || inFront.some((it) => contains(it, node.element));
  const found = differences(before, after, activity).map((it) => ({
    ...it,
    urgent: it.change !== "removed" && isUrgent(it.line),
  }));
  const byKind = Map.groupBy(found, ({ change, urgent }) => `${change} ${urgent}`);
  const unlisted = new Set([...byKind.values()].flatMap((group) => group.slice(MOST_REPORTED)));
  const unlistedRemoved = [...unlisted].filter(({ change }) => change === "removed").length;
  const listed = found.filter((it) => !unlisted.has(it));
  return {
    nodes: listed.map(({ change, urgent, line: { node, depth } }) => {
      return { change, urgent, node: factsOf(change === "removed" ? { ...node, usable: false } : node, depth) };
    }),
    unlisted: unlisted.size - unlistedRemoved,
    unlisted_removed: unlistedRemoved,
    announcements: activity.announcements.length > 0 ? announcements(before.lines, after, activity) : [],
    rejected: activity.rejected.slice(0, 5).map(({ field, message }) => ({ field: describe(field), message })),
  };
}
