// Run by `osascript -l JavaScript`. Prints the running apps as JSON, each with whether it has a window on the screen.
// It sends no Apple Event, so it needs no consent and activates nothing.
// @ts-check

/** @type {{ObjC: any, $: any}} The globals of JavaScript for Automation, whose objects are typed only at run time. */
const { ObjC: bridge, $: frameworks } = /** @type {any} */ (globalThis);

const ON_SCREEN_ONLY = 1;
const WITHOUT_DESKTOP = 16;
const ORDINARY_LAYER = 0;

/**
 * The entry point that osascript calls.
 * @returns {string}
 */
// oxlint-disable-next-line no-unused-vars
function run() {
  bridge.import("AppKit");
  bridge.import("CoreGraphics");
  const list = frameworks.CGWindowListCopyWindowInfo(ON_SCREEN_ONLY | WITHOUT_DESKTOP, 0);
  /** @type {{kCGWindowLayer: number, kCGWindowOwnerPID: number}[]} */
  const windows = bridge.deepUnwrap(bridge.castRefToObject(list));
  const shown = new Set(windows.filter((it) => it.kCGWindowLayer === ORDINARY_LAYER).map((it) => it.kCGWindowOwnerPID));
  /** @type {any[]} */
  const running = bridge.unwrap(frameworks.NSWorkspace.sharedWorkspace.runningApplications);
  return JSON.stringify(
    running.map((app) => ({
      names: [app.localizedName, app.bundleIdentifier].map((name) => bridge.unwrap(name)).filter(Boolean),
      has_window: shown.has(Number(app.processIdentifier)),
    })),
  );
}
