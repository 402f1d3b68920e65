/**
 * Runs in the page's own world, and knows which of its short timers and animation frames are still to come, since
 * DevTools reports neither. One that is set again after it has fired is a poll or an animation, and is not waited for.
 *
 * @param {string} channel The probe sends an event of this name to ask, and gets `channel + "quiet"` back.
 */
export default function watchTimers(channel) {
  if (window !== top) return;
  const LONGEST = 1000;
  /** @type {Set<string>} */
  const pending = new Set();
  /** @type {Set<string>} */
  const fired = new Set();
  /** @type {Set<string>} */
  const periodic = new Set();
  const inputs = ["pointerdown", "click", "keydown", "input", "change", "submit", "mouseover", "scroll", "popstate"];
  let asked = false;

  const answer = () => {
    if (!asked || pending.size > 0) return;
    asked = false;
    dispatchEvent(new Event(`${channel}quiet`));
  };
  addEventListener(channel, () => {
    asked = true;
    answer();
  });
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, () => fired.clear(), true);

  /**
   * @param {"setTimeout" | "requestAnimationFrame"} set
   * @param {("clearTimeout" | "clearInterval" | "cancelAnimationFrame")[]} clears
   */
  const watch = (set, clears) => {
    /** @type {ProxyHandler<Function>} */
    const onSet = {
      apply(original, self, [callback, ...rest]) {
        const delay = Number(rest[0]) || 0;
        if (typeof callback !== "function" || delay > LONGEST)
          return Reflect.apply(original, self, [callback, ...rest]);
        const kind = `${set} ${delay} ${Function.prototype.toString.call(callback).length}`;
        const byInput = inputs.includes(window.event?.type ?? "");
        if (!byInput && fired.has(kind) && periodic.size < 1000) periodic.add(kind);
        if (!byInput && periodic.has(kind)) return Reflect.apply(original, self, [callback, ...rest]);
        /** @param {unknown[]} args */
        const run = (...args) => {
          pending.delete(id);
          if (fired.size < 1000) fired.add(kind);
          try {
            Reflect.apply(callback, window, args);
          } finally {
            answer();
          }
        };
        const handle = Reflect.apply(original, self, [run, ...rest]);
        const id = `${set} ${handle}`;
        pending.add(id);
        return handle;
      },
    };
    /** @type {ProxyHandler<Function>} */
    const onClear = {
      apply(original, self, args) {
        if (pending.delete(`${set} ${args[0]}`)) queueMicrotask(answer);
        return Reflect.apply(original, self, args);
      },
    };
    Object.assign(window, { [set]: new Proxy(window[set], onSet) });
    for (const clear of clears) Object.assign(window, { [clear]: new Proxy(window[clear], onClear) });
  };
  watch("setTimeout", ["clearTimeout", "clearInterval"]);
  watch("requestAnimationFrame", ["cancelAnimationFrame"]);
}
