/** Puts text into an editor and reads it out again, as the clipboard would. */

import { held, isStandIn } from "./fields.js";
import { nextFrame } from "./motion.js";

const LONGEST_PASTE = 5000;

/**
 * Sends a clipboard event with data of its own, so that the person's clipboard is not touched.
 *
 * @param {Element} field
 * @param {"copy" | "paste"} type
 * @param {DataTransfer} clipboardData
 */
function sendClipboardEvent(field, type, clipboardData) {
  return !field.dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

/** A line as Chrome would copy it, with the spaces that HTML would drop in spans of their own. @param {string} line */
function asParagraph(line) {
  const escaped = line.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const spaced = escaped.replace(/^ | $|(?<= ) /g, "<span>\u00a0</span>");
  return `<p style="white-space: pre-wrap">${spaced || "<br>"}</p>`;
}

/**
 * Offers text as a paste, which editors take to the letter. Returns whether the editor took it.
 *
 * @param {{element: Element, text: string}} wanted
 */
export async function paste({ element: field, text }) {
  const data = new DataTransfer();
  data.setData("text/plain", text);
  // Some editors take a blank line in plain text for the mere end of a paragraph.
  if (/^\n|\n\n|\n$/.test(text) && !isStandIn(field))
    data.setData("text/html", text.split("\n").map(asParagraph).join(""));
  const before = held(field).text;
  if (text && sendClipboardEvent(field, "paste", data)) {
    // An editor may ask its plug-ins first.
    const deadline = performance.now() + (before === text ? 0 : LONGEST_PASTE);
    while (held(field).text === before && performance.now() < deadline) await nextFrame();
    return true;
  }
  const context = Reflect.get(field, "editContext");
  context?.updateSelection(0, context.text.length);
  return false;
}

/**
 * What an editor would copy: all its text when all is selected, though it may show only a part.
 *
 * @param {{element: Element}} wanted
 */
export async function copy({ element }) {
  await nextFrame();
  const data = new DataTransfer();
  return sendClipboardEvent(element, "copy", data) ? data.getData("text/plain") : null;
}

/** An editor draws what it was given at its next frame. @param {{element: Element}} wanted */
export async function readEditor({ element }) {
  await nextFrame();
  return held(element);
}
