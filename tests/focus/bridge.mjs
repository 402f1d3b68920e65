// Stands in for `osascript -l JavaScript -e SCRIPT ARGUMENT`: runs the script against a fake ScriptingBridge.
// The Chromes are read from, and written back to, the JSON file named by the first argument.
// @ts-check
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

/** @typedef {{urls: string[], active: number, stuck?: boolean}} Window */
/** @typedef {{pid: number, windows: Window[], error?: number, prompted?: boolean}} Chrome */

const NOT_ASKED = -1744;
const DO_NOT_PROMPT = 0x20000;
const NIL = { isNil: () => true };

const [file = "", , , , script = "", argument] = process.argv.slice(2);
/** @type {Chrome[]} */
const chromes = JSON.parse(readFileSync(file, "utf8"));

/**
 * An object that answers only the given keys, so that any other use of Chrome, such as `activate`, throws.
 * @param {Record<string, unknown>} keys
 * @returns {{valueForKey: (key: string) => unknown}}
 */
function keyed(keys) {
  return {
    valueForKey(key) {
      if (!(key in keys)) throw new Error(`no key ${key}`);
      return keys[key];
    },
  };
}

/**
 * @param {Window} window
 * @returns {object}
 */
function scriptable(window) {
  return {
    ...keyed({
      tabs: keyed({ URL: window.urls }),
      get activeTab() {
        return keyed({ URL: window.urls[window.active - 1] });
      },
    }),
    lastError: NIL,
    /** @type {(value: number, key: string) => void} */
    setValueForKey(value, key) {
      if (key !== "activeTabIndex") throw new Error(`no key ${key}`);
      if (!window.stuck) window.active = value;
    },
  };
}

/**
 * @param {number} pid
 * @returns {object}
 */
function applicationWithProcessIdentifier(pid) {
  const chrome = chromes.find((candidate) => candidate.pid === pid);
  if (!chrome) return NIL;
  const windows = chrome.error ? [] : chrome.windows.map(scriptable);
  return {
    // The bridge gives 64-bit integers as strings.
    ...keyed({ windows: { count: String(windows.length), objectAtIndex: (/** @type {number} */ at) => windows[at] } }),
    isNil: () => false,
    lastError: chrome.error ? { isNil: () => false, code: String(chrome.error) } : NIL,
    /** @param {number} mode */
    set sendMode(mode) {
      if (chrome.error === NOT_ASKED && !(mode & DO_NOT_PROMPT)) chrome.prompted = true;
    },
  };
}

/**
 * @param {string} path
 * @returns {string}
 */
function stringWithContentsOfFileEncodingError(path) {
  if (statSync(path).mode & 0o077) throw new Error("others can read the request");
  return readFileSync(path, "utf8");
}

/** @type {(value: unknown) => unknown} */
const same = (value) => value;
const globals = {
  ObjC: { import: same, unwrap: same, deepUnwrap: same },
  $: Object.assign((/** @type {unknown} */ value) => value, {
    SBApplication: { applicationWithProcessIdentifier },
    NSString: { stringWithContentsOfFileEncodingError },
  }),
  argv: [argument],
};
console.log(runInNewContext(`${script}\nrun(argv)`, globals));
writeFileSync(file, JSON.stringify(chromes));
