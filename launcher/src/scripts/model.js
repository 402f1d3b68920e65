/**
 * The entry of the page model, which runs in an isolated world of every frame: the page can neither see nor alter it.
 * It answers with facts. The words and the decisions are core's.
 */

import { aim, aimThrough } from "./aim.js";
import { clearMarks, drawMarks } from "./annotate.js";
import { changes, takeBaseline } from "./changes.js";
import { capture, listenAgain, openChannel, receive, send } from "./channel.js";
import { choose, clickEffect, fileField, readBox, readList } from "./choices.js";
import { addShadowRoot, focusedElement } from "./dom.js";
import { copy, paste, readEditor } from "./editors.js";
import {
  commit,
  fill,
  focus,
  forgetField,
  prepareField,
  preparedField,
  readField,
  setValue,
  watchFields,
} from "./fields.js";
import { addListener } from "./listeners.js";
import { locate } from "./locate.js";
import { surveyLogin } from "./login.js";
import { nextFrame, settled, watchMotion } from "./motion.js";
import { setIdle, watchMutations } from "./mutations.js";
import { keepListsClosed } from "./native.js";
import { Obstacle } from "./obstacle.js";
import { expectNoPress, watchPresses } from "./press.js";
import {
  boundsThrough,
  count,
  frameOf,
  pathOf,
  readAttribute,
  readBounds,
  readHtml,
  readStatus,
  readStyles,
  readText,
  showsText,
  viewport,
} from "./read.js";
import { elementOf, frameElement, linkFrame, nextNumber, numberFrom } from "./refs.js";
import { forgetScrolled, noteScrolled, scrollIntoView, scrollPosition, wheelPoint } from "./scroll.js";
import { heldSecrets, isSecret, setKnownSecrets } from "./secrets.js";
import { snapshot } from "./snapshot.js";
import { unveil, veil } from "./veil.js";
import { isPerceptible } from "./visibility.js";
import { vitals } from "./vitals.js";

/** Whether input is now the agent's. */
let isActing = false;

/**
 * An action begins, and any before it is over.
 *
 * @param {{watch: number | null, target: number | null}} action `watch` is given if its changes will be asked for.
 */
function begin({ watch, target }) {
  isActing = true;
  send("begin");
  setIdle(false);
  expectNoPress();
  forgetField();
  forgetScrolled();
  if (watch !== null) takeBaseline(watch, target === null ? null : elementOf(target));
}

/** What this frame is and holds. */
function glance() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return {
    url: location.href,
    title: String(document.title).slice(0, 1000),
    status: entry?.responseStatus ?? 0,
    viewport: [innerWidth, innerHeight],
    secrets: heldSecrets(),
    field: preparedField(),
  };
}

/** Any action is over. */
function end() {
  isActing = false;
  send("end");
  setIdle(true);
  expectNoPress();
  forgetField();
}

/** A glance, and whether the frame is a login. It ends any action. */
function look() {
  const seen = glance();
  end();
  return { ...seen, facts: surveyLogin() };
}

/** @param {{millis: number, then_glance: boolean}} wanted */
async function settle({ millis, then_glance: thenGlance }) {
  await settled(millis);
  return thenGlance ? glance() : null;
}

/** @type {Record<string, (wanted: any) => unknown>} */
const QUERIES = {
  aim,
  aimThrough,
  begin,
  boundsThrough,
  changes,
  choose,
  clearMarks,
  clickEffect,
  commit,
  copy,
  count,
  drawMarks,
  end,
  fileField,
  fill,
  focus,
  frameOf,
  glance,
  isFrameShown: ({ frame }) => isPerceptible(frameElement(frame)),
  locate,
  look,
  nextFrame: async () => void (await nextFrame()),
  paste,
  pathOf,
  prepareField,
  readAttribute,
  readBounds,
  readBox,
  readEditor,
  readField,
  readHtml,
  readList,
  readStatus,
  readStyles,
  readText,
  scrollIntoView,
  scrollPosition,
  setValue,
  settle,
  showsText,
  snapshot,
  unveil,
  veil,
  viewport,
  vitals,
  wheelPoint,
};

/** JSON that any reader accepts: half of a surrogate pair becomes the replacement character. @param {unknown} value */
function toJson(value) {
  return JSON.stringify(value).replace(/\\(?:\\|(ud[89a-f][\da-f]{2}))/g, (escape, half) => (half ? "\ufffd" : escape));
}

/**
 * Answers one query. An obstacle is an answer; any other exception fails the call.
 *
 * @param {{query: string, element?: number, within?: number | null}} wanted
 * @param {{first: number, recorded: number} | null} numbering Given if the answer may hold refs.
 * @param {string | null} [secrets] A pattern of what no search may find, if it is known to the asker.
 */
async function ask(wanted, numbering, secrets) {
  listenAgain();
  if (numbering) numberFrom(numbering);
  if (secrets !== undefined) setKnownSecrets(secrets);
  let answer;
  try {
    const [element, within] = [wanted.element, wanted.within].map((ref) =>
      typeof ref === "number" ? elementOf(ref) : null,
    );
    answer = { Ok: (await QUERIES[wanted.query]({ ...wanted, element, within })) ?? null };
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    answer = { Err: error.facts };
  }
  return toJson({ answer, next_ref: nextNumber() });
}

/**
 * @param {string} channel
 * @param {(json: string) => void} signal Tells the launcher at once, since the document may be gone by the next query.
 */
export function start(channel, signal) {
  openChannel(channel);
  receive("listener", (/** @type {FocusEvent} */ event) =>
    addListener(/** @type {Node} */ (event.relatedTarget), event.detail),
  );
  receive("shadow", (/** @type {FocusEvent} */ event) =>
    addShadowRoot(/** @type {ShadowRoot} */ (event.relatedTarget)),
  );
  watchPresses(
    (press) => signal(toJson({ press })),
    () => isActing,
  );
  keepListsClosed(() => isActing);
  watchFields(() => signal(toJson("filling")));
  watchMotion();
  watchMutations();
  capture("scroll", noteScrolled);
  capture("input", (/** @type {Event} */ event) => {
    // The event's own path leaves out what is in closed shadow roots.
    for (const field of new Set([event.composedPath()[0], focusedElement()])) {
      if (field instanceof HTMLInputElement && isSecret(field)) signal(toJson({ secret: field.value }));
    }
  });
  // Chrome says nothing of a link with `download` until its server has answered.
  Reflect.get(window, "navigation")?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (typeof event.downloadRequest === "string") signal(toJson("download"));
  });
  Object.assign(globalThis, { aus: { ask, addShadowRoot, elementOf, linkFrame } });
}
