/** Draws secrets as dots for a screenshot, wherever a reply would mask them. */

import { parentOf, queryAll, roots } from "./dom.js";
import { concealed, isSecret, knowsSecrets } from "./secrets.js";

const PROPERTY = "-webkit-text-security";

/** What puts each veiled element back as it was. @type {(() => void)[]} */
let undoings = [];

/** The fields and the holders of text that show a secret. */
function revealing() {
  const fields = /** @type {HTMLInputElement[]} */ (queryAll("input:not([type=password]), textarea"));
  const shows = (/** @type {HTMLInputElement} */ field) => isSecret(field) || concealed(field.value) !== field.value;
  /** @type {Set<Element | null>} */
  const found = new Set(fields.filter((field) => field.value !== "" && shows(field)));
  for (const root of knowsSecrets() ? roots() : []) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode.nodeValue ?? "";
      if (concealed(text) !== text) found.add(parentOf(texts.currentNode));
    }
  }
  return [...found].filter((element) => element instanceof HTMLElement || element instanceof SVGElement);
}

export function veil() {
  unveil();
  undoings = revealing().map((element) => {
    const { style } = element;
    const hadStyle = element.hasAttribute("style");
    const [value, priority] = [style.getPropertyValue(PROPERTY), style.getPropertyPriority(PROPERTY)];
    style.setProperty(PROPERTY, "disc", "important");
    return () => {
      style.setProperty(PROPERTY, value, priority);
      if (!hadStyle && element.getAttribute("style") === "") element.removeAttribute("style");
    };
  });
}

export function unveil() {
  for (const undo of undoings.splice(0)) undo();
}
