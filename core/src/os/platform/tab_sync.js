// Run by `osascript -l JavaScript` with the path of a JSON request. It reaches Chrome by PID through ScriptingBridge:
// a name, and even `Application(pid)`, can reach another Chrome. Nothing here activates an application.
// @ts-check

/** @typedef {{urls: string[], index: number}} Tab */
/** @typedef {{pid: number, prompt: boolean, tab?: Tab}} Request */

/** @type {{ObjC: any, $: any}} The globals of JavaScript for Automation, whose objects are typed only at run time. */
const jxa = /** @type {any} */ (globalThis);

const UTF8 = 4;
const WAIT_FOR_REPLY = 0x3;
const NEVER_INTERACT = 0x10;
const DO_NOT_PROMPT = 0x20000;

/** @type {Record<number, string | undefined>} The answer for each Apple Event error that is no fault. */
const EXPECTED = { [-1743]: "denied", [-1744]: "not-asked", [-600]: "unavailable" };

/**
 * ScriptingBridge records a failure rather than throwing it.
 * @param {any} object
 * @returns {void}
 */
function check(object) {
  const error = object.lastError;
  if (!error.isNil()) throw Object.assign(new Error(`Apple Event error ${error.code}`), { code: Number(error.code) });
}

/**
 * @param {any} chrome
 * @returns {any[]}
 */
function windowsOf(chrome) {
  const windows = chrome.valueForKey("windows");
  const length = Number(windows.count);
  check(chrome);
  return Array.from({ length }, (_, at) => windows.objectAtIndex(at));
}

/**
 * @param {any} chrome
 * @param {Tab} tab
 * @returns {string}
 */
function select(chrome, { urls, index }) {
  const matches = windowsOf(chrome).filter((window) => {
    const shown = jxa.ObjC.deepUnwrap(window.valueForKey("tabs").valueForKey("URL"));
    // A window that could not be read might be a second match.
    check(chrome);
    return JSON.stringify(shown) === JSON.stringify(urls);
  });
  if (matches.length === 0 || index >= urls.length) return "no-match";
  // The URLs are in the order of creation. The strip's can differ, and the read-back cannot tell twins apart.
  const hasTwin = urls.filter((url) => url === urls[index]).length > 1;
  if (matches.length > 1 || hasTwin) return "ambiguous";
  const [window] = matches;
  window.setValueForKey(jxa.$(index + 1), "activeTabIndex");
  check(window);
  const active = jxa.ObjC.unwrap(window.valueForKey("activeTab").valueForKey("URL"));
  return active === urls[index] ? "selected" : "unverified";
}

/**
 * The entry point that osascript calls.
 * @param {[string]} argv
 * @returns {string}
 */
// oxlint-disable-next-line no-unused-vars
function run(argv) {
  jxa.ObjC.import("Foundation");
  jxa.ObjC.import("ScriptingBridge");
  const request = jxa.$.NSString.stringWithContentsOfFileEncodingError(argv[0], UTF8, null);
  /** @type {Request} */
  const { pid, prompt, tab } = JSON.parse(jxa.ObjC.unwrap(request));
  const chrome = jxa.$.SBApplication.applicationWithProcessIdentifier(pid);
  if (chrome.isNil()) return "unavailable";
  chrome.sendMode = WAIT_FOR_REPLY | NEVER_INTERACT | (prompt ? 0 : DO_NOT_PROMPT);
  try {
    if (tab) return select(chrome, tab);
    windowsOf(chrome);
    return "granted";
  } catch (error) {
    const answer = EXPECTED[/** @type {{code: number}} */ (error).code];
    if (answer) return answer;
    throw error;
  }
}
