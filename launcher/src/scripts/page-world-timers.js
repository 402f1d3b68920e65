/**
 * Knows which of the page's short timers an action has caused and are still to fire, since DevTools reports none.
 *
 * Timers of one kind have the same callback and delay. A kind that was already running when the action began is the
 * page's background work. A kind that the action starts is waited for, even if it repeats, until its time is up.
 */

import { receive, send } from "./channel.js";

const { apply } = Reflect;
const now = performance.now.bind(performance);
const sourceOf = Function.prototype.toString;

const LONGEST_DELAY = 1000;
/** An interval this short drives an animation. A longer one is a clock or a poll. */
const FRAME_DELAY = 50;
/** An animation sets its next timer at once. A short pause between two requests is set much later. */
const AT_ONCE = 5;
/** For how long a kind may go on repeating and be waited for: pauses, animations, and either while the page loads. */
const REPEATS_FOR = { pause: 3000, animation: 700, loading: 800 };
const REPEATS_WHILE_LOADING = 3;
/** Background work that has not fired for this long has ended. */
const FORGOTTEN_AFTER = 2000;
const MOST_KINDS = 1000;
/** A timer that is set in one of these events is the action's work, whatever its kind. */
const INPUTS =
  /^((pointer|mouse)(down|up|over|enter|move)|click|dblclick|contextmenu|key(down|up)|input|change|submit)$/;

/** @type {"loading" | "acting" | "idle"} */
let phase = "loading";
/** The timers that are still to fire. @type {Map<number, {kind: string, delay: number, awaited: boolean}>} */
const pending = new Map();
/** When each kind last fired with nobody waiting for it. @type {Map<string, number>} */
const background = new Map();
/**
 * The kinds that have fired since the action began.
 *
 * @type {Map<string, {since: number, count: number, endedAt: number}>}
 */
const fired = new Map();
let isAsked = false;

/** @param {string} kind @param {number} delay */
function isWorthWaiting(kind, delay) {
  if (phase === "idle") return false;
  if (now() - (background.get(kind) ?? -Infinity) < FORGOTTEN_AFTER && !INPUTS.test(window.event?.type ?? ""))
    return false;
  const run = fired.get(kind);
  if (!run) return true;
  const time = now() - run.since;
  if (phase === "loading") return run.count < REPEATS_WHILE_LOADING && time + delay < REPEATS_FOR.loading;
  const isAnimation = delay <= FRAME_DELAY && now() - run.endedAt < AT_ONCE;
  return time < (isAnimation ? REPEATS_FOR.animation : REPEATS_FOR.pause);
}

/** @param {string} kind @param {number} delay */
function noteFired(kind, delay) {
  const run = fired.get(kind) ?? { since: now() - delay, count: 0, endedAt: 0 };
  run.count += 1;
  run.endedAt = Infinity;
  if (fired.size < MOST_KINDS) fired.set(kind, run);
  return run;
}

/** @param {string} kind */
function noteBackground(kind) {
  if (background.size === MOST_KINDS) background.clear();
  background.set(kind, now());
}

function wakeAsker() {
  if (!isAsked) return;
  isAsked = false;
  send("fired");
}

/**
 * @param {"setTimeout" | "setInterval" | "requestAnimationFrame"} name
 * @param {number} sign Animation frames are numbered apart from timers, so they are kept under negative numbers.
 */
function watchSetting(name, sign) {
  const repeats = name === "setInterval";
  /** @type {ProxyHandler<Function>} */
  const handler = {
    apply(original, self, args) {
      const [callback, ...rest] = args;
      const delay = Number(rest[0]) || 0;
      if (typeof callback !== "function" || (delay > LONGEST_DELAY && !repeats)) return apply(original, self, args);
      const kind = `${name} ${delay} ${apply(sourceOf, callback, []).length}`;
      const isAwaited = () => (!repeats || (delay <= FRAME_DELAY && phase === "acting")) && isWorthWaiting(kind, delay);
      const timer = { kind, delay, awaited: isAwaited() };
      const run = (/** @type {unknown[]} */ ...values) => {
        const isBackground = !timer.awaited;
        if (isBackground) noteBackground(kind);
        const series = isBackground ? null : noteFired(kind, delay);
        if (repeats) timer.awaited &&= isAwaited();
        else pending.delete(sign * handle);
        const isAnnounced = isBackground && phase === "acting";
        if (isAnnounced) send("background");
        try {
          apply(callback, window, values);
        } finally {
          if (isAnnounced) send("foreground");
          if (series) {
            series.endedAt = now();
            wakeAsker();
          }
        }
      };
      const handle = apply(original, self, [run, ...rest]);
      pending.set(sign * handle, timer);
      return handle;
    },
  };
  Object.assign(window, { [name]: new Proxy(window[name], handler) });
}

/** @param {"clearTimeout" | "clearInterval" | "cancelAnimationFrame"} name @param {number} sign */
function watchClearing(name, sign) {
  /** @type {ProxyHandler<Function>} */
  const handler = {
    apply(original, self, args) {
      if (pending.delete(sign * Number(args[0]))) wakeAsker();
      return apply(original, self, args);
    },
  };
  Object.assign(window, { [name]: new Proxy(window[name], handler) });
}

function begin() {
  phase = "acting";
  fired.clear();
  for (const timer of pending.values()) {
    timer.awaited = false;
    noteBackground(timer.kind);
  }
}

function answer() {
  const timers = [...pending.values()];
  const delays = timers.filter((timer) => timer.awaited).map((timer) => timer.delay);
  const animating = timers.some((timer) => timer.delay <= FRAME_DELAY);
  isAsked = true;
  send("timers", `${animating} ${delays.join(" ")}`);
}

export function watchTimers() {
  watchSetting("setTimeout", 1);
  watchSetting("setInterval", 1);
  watchSetting("requestAnimationFrame", -1);
  watchClearing("clearTimeout", 1);
  watchClearing("clearInterval", 1);
  watchClearing("cancelAnimationFrame", -1);
  receive("begin", begin);
  receive("end", () => (phase = "idle"));
  receive("ask", answer);
}
