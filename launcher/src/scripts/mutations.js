/** Follows the page's mutations: which an action caused, which go on by themselves, and which were announcements. */

import { capture, receive } from "./channel.js";
import { parentOf, roots } from "./dom.js";
import { squeeze, textOf } from "./text.js";
import { isRendered } from "./visibility.js";

const LIVE = "[role=alert], [role=status], [role=log], [aria-live]:not([aria-live=off]), output";
const TOAST = /toast|snack|notif|flash|alert|growl/i;
const POPUP = "[role=menu], [role=listbox], [role=dialog]";
const MOST_RECORDS = 5000;
const MOST_ANNOUNCEMENTS = 20;

/**
 * @typedef {object} Activity What has happened since the action began.
 * @property {Set<Element>} touched Changed by the action's own work.
 * @property {Set<Element>} ticked Changed by the page's background timers.
 * @property {Set<Element>} added
 * @property {Set<Element>} removed
 * @property {{element: Element, text: string, urgent: boolean}[]} announcements
 * @property {Set<Element>} written Given words, whether new ones or the same again.
 * @property {{field: Element, message: string}[]} rejected The fields that the browser's own validation refused.
 */

/** @type {Activity | null} */
let activity = null;

/** How often each element has changed while no action was under way. @type {WeakMap<Element, number>} */
const idleChanges = new WeakMap();
let isIdle = true;

const observer = new MutationObserver((records) => note(records, false));

/** @param {MutationRecord} record */
function targetOf({ target }) {
  if (target instanceof ShadowRoot) return target.host;
  return target instanceof Element ? target : parentOf(target);
}

/** @param {MutationRecord[]} records @param {boolean} isBackground */
function note(records, isBackground) {
  const targets = new Set(records.slice(0, MOST_RECORDS).flatMap((record) => targetOf(record) ?? []));
  if (isIdle) for (const target of targets) idleChanges.set(target, (idleChanges.get(target) ?? 0) + 1);
  if (!activity) return;
  for (const target of targets) (isBackground ? activity.ticked : activity.touched).add(target);
  /** @type {Set<Element>} */
  const speakers = new Set([...targets].flatMap((target) => target.closest(LIVE) ?? (isToast(target) ? target : [])));
  for (const record of records.slice(0, MOST_RECORDS)) {
    const target = targetOf(record);
    const hasWords = record.type === "characterData" || [...record.addedNodes].some((it) => it.textContent?.trim());
    if (target && hasWords) activity.written.add(target);
    for (const node of record.removedNodes) if (node instanceof Element) activity.removed.add(node);
    for (const node of record.addedNodes) {
      if (!(node instanceof Element)) continue;
      activity.added.add(node);
      const speaker = node.matches(LIVE) || isToast(node) ? node : node.querySelector(LIVE);
      if (speaker) speakers.add(speaker);
    }
  }
  for (const element of speakers) {
    const text = isRendered(element) ? squeeze(textOf(element, 300)) : "";
    const isNew = !activity.announcements.some((it) => it.text === text);
    if (text && isNew && activity.announcements.length < MOST_ANNOUNCEMENTS) {
      activity.announcements.push({ element, text, urgent: element.matches("[role=alert], [aria-live=assertive]") });
    }
  }
}

/** @param {Element} element */
function isToast(element) {
  const isNamedSo = TOAST.test(`${element.getAttribute("class")} ${element.getAttribute("id")}`);
  const floats = () => element.parentElement === document.body && getComputedStyle(element).position === "fixed";
  if (!(isNamedSo || floats()) || (element.textContent ?? "").length >= 300) return false;
  return !element.matches(POPUP) && !element.querySelector(POPUP);
}

/**
 * Attributes are watched only during an action: an animation would report at every frame.
 *
 * @param {boolean} attributes
 */
function observe(attributes) {
  for (const root of roots())
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes });
}

export function watchMutations() {
  receive("background", () => note(observer.takeRecords(), false));
  receive("foreground", () => note(observer.takeRecords(), true));
  capture("invalid", (/** @type {Event} */ event) => {
    const field = /** @type {HTMLInputElement} */ (event.composedPath()[0]);
    activity?.rejected.push({ field, message: field.validationMessage });
  });
}

/** @param {boolean} idle */
export function setIdle(idle) {
  note(observer.takeRecords(), false);
  isIdle = idle;
  if (idle && !activity && document.readyState !== "loading") observe(false);
}

export function beginActivity() {
  activity = {
    touched: new Set(),
    ticked: new Set(),
    added: new Set(),
    removed: new Set(),
    announcements: [],
    written: new Set(),
    rejected: [],
  };
  observe(true);
}

export function takeActivity() {
  note(observer.takeRecords(), false);
  const taken = activity;
  activity = null;
  if (taken) observe(false);
  return taken;
}

/** @param {Element} element */
export function changesWhileIdle(element) {
  return idleChanges.get(element) ?? 0;
}
