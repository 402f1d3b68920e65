/**
 * Runs in an isolated world of every frame: reports what the frame is and holds, and when it has gone quiet.
 *
 * @param {string} channel See timers.js.
 * @param {(value: string) => void} reportSecret
 * @param {(nothing: string) => void} reportDownload
 * @param {typeof import("./login.js").default} makeLogin
 */
export default function makeProbe(channel, reportSecret, reportDownload, makeLogin) {
  /** @type {ReturnType<typeof makeLogin> | undefined} */
  let made;
  const login = () => (made ??= makeLogin());

  // As it is typed, because by the next look the form may have been sent and the secret be echoed on another page.
  addEventListener(
    "input",
    (event) => {
      const [field] = event.composedPath();
      if (field instanceof HTMLInputElement && login().isSecret(field)) reportSecret(field.value.toWellFormed());
    },
    true,
  );

  // Chrome says nothing of a link with `download` until its server has answered.
  Reflect.get(window, "navigation")?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (typeof event.downloadRequest === "string") reportDownload("");
  });

  const look = () => {
    // agent-browser marks the element that `find` found. A dialog keeps it from unmarking, and would misdirect the next.
    document.querySelector("[data-agent-browser-located]")?.removeAttribute("data-agent-browser-located");
    const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    return {
      url: location.href,
      title: String(document.title).slice(0, 1000).toWellFormed(),
      status: entry?.responseStatus ?? 0,
      viewport: [innerWidth, innerHeight],
      ...login().survey(),
    };
  };

  /** Resolves when the page has no task left that is ready to run. */
  const drained = () => scheduler.postTask(() => {}, { priority: "background" });

  /** @returns {Promise<unknown>} Resolves when the page's short timers have fired. */
  const timersDone = () =>
    new Promise((resolve) => {
      addEventListener(`${channel}quiet`, resolve, { once: true });
      dispatchEvent(new Event(channel));
    });

  /** @param {number} most The longest wait, in milliseconds. */
  const settle = async (most) => {
    /** @type {number | undefined} */
    let timer;
    const timeUp = new Promise((resolve) => (timer = window.setTimeout(resolve, most)));
    await Promise.race([drained().then(timersDone).then(drained), timeUp]);
    // A window that has closed itself is there for a moment longer.
    if (window.closed) await timeUp;
    clearTimeout(timer);
    return look();
  };

  return { look, settle };
}
