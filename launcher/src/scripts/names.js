/** An element's name, by the W3C's Accessible Name and Description Computation. */

import { childrenOf, labelsOf, referenced } from "./dom.js";
import { CONTAINERS, CONTROLS, NAMED_BY_CONTENT, roleOf } from "./roles.js";
import { isSecret } from "./secrets.js";
import { generatedText, inShownCase, squeeze } from "./text.js";

const LABELLABLE = new Set(["button", "input", "meter", "output", "progress", "select", "textarea"]);

/** The child that names an element of each kind. */
const CAPTIONS = new Map([
  ["fieldset", "legend"],
  ["table", "caption"],
  ["svg", "title"],
]);

/** @type {Record<string, string>} */
const DEFAULT_LABELS = { submit: "Submit", reset: "Reset", image: "Submit" };

/**
 * @typedef {object} Walk
 * @property {Set<Element>} seen
 * @property {boolean} byReference It came through `aria-labelledby`, which is followed only once.
 * @property {boolean} withHidden It began at a hidden element, whose hidden content then counts.
 */

/** @param {Element} element @param {string} role */
export function nameOf(element, role) {
  const walk = { seen: new Set([element]), byReference: false, withHidden: false };
  const content = () => (NAMED_BY_CONTENT.has(role) ? squeeze(fromContent(element, walk)) : "");
  const placeholder = () => element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder");
  return squeeze(given(element, walk)) || content() || squeeze(element.getAttribute("title") || placeholder() || "");
}

/**
 * The name that the author gave, by ARIA or by HTML's own means.
 *
 * @param {Element} element
 * @param {Walk} walk
 * @returns {string}
 */
function given(element, walk) {
  if (!walk.byReference) {
    const labels = referenced(element, "aria-labelledby").map((label) => {
      const inner = { seen: new Set([element]), byReference: true, withHidden: isHidden(label) };
      return label === element ? given(label, inner) || fromContent(label, inner) : fromPart(label, inner);
    });
    if (labels.join("").trim()) return labels.join(" ");
  }
  return element.getAttribute("aria-label")?.trim() || native(element, walk);
}

/** @param {Element} element @param {Walk} walk */
function native(element, walk) {
  const tag = element.localName;
  if (LABELLABLE.has(tag) || tag.includes("-")) {
    const labels = labelsOf(element).filter((label) => !walk.seen.has(label) && label.checkVisibility());
    const text = labels.map((label) => fromPart(label, walk)).join(" ");
    if (text.trim()) return text;
  }
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return element.multiple ? "Choose Files" : "Choose File";
    if (!/^(button|submit|reset|image)$/.test(element.type)) return "";
    return (
      element.alt || (element.getAttribute("value") ?? (element.title ? "" : (DEFAULT_LABELS[element.type] ?? "")))
    );
  }
  if (tag === "img" || tag === "area") return element.getAttribute("alt") ?? "";
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
  if (element instanceof SVGUseElement) return symbolOf(element)?.querySelector(":scope > title")?.textContent ?? "";
  const caption = CAPTIONS.has(tag) ? element.querySelector(`:scope > ${CAPTIONS.get(tag)}`) : null;
  if (!caption) return "";
  return tag === "svg" ? (caption.textContent ?? "") : fromContent(caption, walk);
}

/** The drawing that an icon repeats, if it is in this tree. @param {SVGUseElement} use */
function symbolOf(use) {
  const id = /^#(.+)/.exec(use.href.baseVal)?.[1];
  return id ? /** @type {Document} */ (use.getRootNode()).getElementById?.(id) : null;
}

/** @param {Element} element */
function isHidden(element) {
  if (element.getAttribute("aria-hidden") === "true") return true;
  return !element.checkVisibility({ visibilityProperty: true }) && getComputedStyle(element).display !== "contents";
}

/** A control within a label gives its value. @param {Element} element @param {string} role */
function embeddedValue(element, role) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(" ");
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (/^(slider|spinbutton|progressbar|meter)$/.test(role)) {
    return element.ariaValueText ?? element.ariaValueNow ?? (isField && !isSecret(element) ? element.value : "");
  }
  if (isField && /^(textbox|searchbox|combobox)$/.test(role)) return isSecret(element) ? "" : element.value;
  return "";
}

/**
 * What an element adds to the name of another.
 *
 * @param {Element} element
 * @param {Walk} walk
 * @returns {string}
 */
function fromPart(element, walk) {
  if (walk.seen.has(element)) return "";
  walk.seen.add(element);
  const role = roleOf(element);
  const named = embeddedValue(element, role) || given(element, walk);
  if (named) return ` ${named} `;
  const isSkipped = CONTAINERS.has(role) && !walk.byReference && element.localName !== "details";
  const content = isSkipped || element.localName === "textarea" ? "" : fromContent(element, walk);
  if (CONTROLS.has(role) && role !== "link") return ` ${content.trim() || (element.getAttribute("title") ?? "")} `;
  // A part with no role can have no name, so its tooltip adds nothing.
  const title = role || walk.byReference ? element.getAttribute("title") : null;
  return content.trim() || !title ? content : ` ${title} `;
}

/** @param {Element} element @param {Walk} walk */
function fromContent(element, walk) {
  const style = getComputedStyle(element);
  let text = generatedText(element, "::before");
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      text += inShownCase(child.data, style);
    } else if (child instanceof Element && !child.matches("script, style, template, noscript")) {
      if (!walk.withHidden && isHidden(child)) continue;
      const display = getComputedStyle(child).display;
      const gap = (display === "inline" || display === "contents") && child.localName !== "br" ? "" : " ";
      text += gap + fromPart(child, walk) + gap;
    }
  }
  return text + generatedText(element, "::after");
}
