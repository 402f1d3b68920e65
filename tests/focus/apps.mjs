// Stands in for `osascript -l JavaScript -e SCRIPT`: runs the script against a fake AppKit and Core Graphics.
// Notes has a window, Mail is hidden, Clock has only an item in the menu bar, and no other app runs.
// @ts-check
import { runInNewContext } from "node:vm";

const [, , , script = ""] = process.argv.slice(2);
const MENU_BAR_LAYER = 25;

const runningApplications = ["Notes", "Mail", "Clock"].map((name, at) => ({
  localizedName: name,
  bundleIdentifier: `com.apple.${name}`,
  processIdentifier: String(10 + at),
}));
const windows = [
  { kCGWindowLayer: 0, kCGWindowOwnerPID: 10 },
  { kCGWindowLayer: MENU_BAR_LAYER, kCGWindowOwnerPID: 12 },
];

/** @type {(value: unknown) => unknown} */
const same = (value) => value;
const globals = {
  ObjC: { import: same, unwrap: same, deepUnwrap: same, castRefToObject: same },
  $: { CGWindowListCopyWindowInfo: () => windows, NSWorkspace: { sharedWorkspace: { runningApplications } } },
};
console.log(runInNewContext(`${script}\nrun()`, globals));
