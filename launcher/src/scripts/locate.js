/** Finds the elements that a selector or a description matches, and how well. Core chooses among them. */

import { isDropDown } from "./choices.js";
import { isControl } from "./clickable.js";
import { ancestry, childrenOf, contains, inPageOrder, labelsOf, parentOf, queryAll, roots } from "./dom.js";
import { nameOf } from "./names.js";
import { describe } from "./node.js";
import { Obstacle } from "./obstacle.js";
import { overlays } from "./overlay.js";
import { CONTROLS, roleOf } from "./roles.js";
import { concealed, concealedCopy, mayHoldSecret } from "./secrets.js";
import { CHECKABLE } from "./states.js";
import { squeeze, textOf } from "./text.js";
import { isPerceptible, isRendered } from "./visibility.js";

/**
 * @typedef {"partial" | "other_case" | "exact"} Fit
 * @typedef {{element: Element, fit: Fit}} Match
 * @typedef {{by: "selector", selector: string} | {by: "text" | "label", text: string}
 *   | {by: "attribute", attribute: string, text: string} | {by: "role", role: string, name: string | null}} Locator
 */

/** How many matches of one rank are described. */
const LISTED = 8;

/** @type {Fit[]} */
const FITS = ["exact", "other_case", "partial"];

/** @param {string} expression @param {Node} context */
function byXPath(expression, context) {
  const owner = context.ownerDocument ?? document;
  const found = owner.evaluate(expression, context, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
  return [...new Set(nodes.flatMap((node) => (node instanceof Element ? node : (node?.parentElement ?? []))))];
}

/**
 * A selector that compares values runs on a copy without the secrets, so that it cannot test one.
 *
 * @param {Document | ShadowRoot} root
 * @param {string} selector
 */
function selectIn(root, selector) {
  const xpath = /^xpath=(.*)|^(\(*\/\/.*)/s.exec(selector)?.slice(1).find(Boolean);
  if (xpath && root !== document) return [];
  const matchesIn = (/** @type {ParentNode} */ scope) =>
    xpath ? byXPath(xpath, scope) : [...scope.querySelectorAll(selector)];
  if (!(xpath || selector.includes("=")) || !mayHoldSecret(root)) return matchesIn(root);
  const { holder, originals } = concealedCopy(root.children);
  if (root === document) holder.ownerDocument.documentElement.replaceWith(...holder.children);
  return matchesIn(root === document ? holder.ownerDocument : holder).flatMap((copy) => originals.get(copy) ?? []);
}

/** @param {string} selector */
export function select(selector) {
  try {
    return inPageOrder(roots().flatMap((root) => selectIn(root, selector)));
  } catch (error) {
    if (error instanceof DOMException || error instanceof TypeError) throw new Obstacle("bad_selector");
    throw error;
  }
}

/**
 * How well the best of `texts` fits.
 *
 * @param {string} wanted
 * @param {(string | null)[]} texts
 * @returns {Fit | undefined}
 */
function fitOf(wanted, texts) {
  const whole = squeeze(wanted);
  const fits = texts.map((text) => {
    const shown = squeeze(concealed(text ?? ""));
    // A label's colon or star is no part of what it says.
    const forms = [shown, shown.replace(/[\s:*]+$/, "")];
    if (forms.includes(whole)) return "exact";
    if (forms.some((form) => form.toLowerCase() === whole.toLowerCase())) return "other_case";
    return shown.toLowerCase().includes(whole.toLowerCase()) ? "partial" : undefined;
  });
  return FITS.find((fit) => fits.includes(fit));
}

/**
 * @param {Element[]} elements
 * @param {string} wanted
 * @param {(element: Element) => (string | null)[]} textsOf
 * @returns {Match[]}
 */
function matching(elements, wanted, textsOf) {
  return elements.flatMap((element) => {
    const fit = fitOf(wanted, textsOf(element));
    return fit ? [{ element, fit }] : [];
  });
}

/** The innermost elements whose text holds `wanted`, spaces and case aside. @param {string} wanted */
function holdersOf(wanted) {
  const bare = (/** @type {string} */ text) => text.replace(/[\s\u200b\u00ad]+/g, "").toLowerCase();
  const needle = bare(wanted);
  /** @type {Element[]} */
  const holders = [];
  /**
   * Returns the element's text, or null once a part of it has matched.
   *
   * @param {Element} element
   * @returns {string | null}
   */
  const search = (element) => {
    if (/^(head|script|style|noscript|template|textarea)$/.test(element.localName)) return "";
    let text = "";
    let hasMatched = false;
    for (const child of childrenOf(element)) {
      const part = child instanceof Text ? bare(concealed(child.data)) : child instanceof Element ? search(child) : "";
      hasMatched ||= part === null;
      text += part ?? "\0";
    }
    if (text.includes(needle)) holders.push(element);
    return hasMatched || text.includes(needle) ? null : text;
  };
  if (needle && document.documentElement) search(document.documentElement);
  return holders;
}

/** The control that an element's words belong to, else the element. @param {Element} element */
function ownerOfWords(element) {
  const owner = ancestry(element).find((it) => CONTROLS.has(roleOf(it)) || it instanceof HTMLLabelElement);
  if (owner instanceof HTMLLabelElement) return owner.control ?? owner;
  return owner && !/^(listbox|textbox)$/.test(roleOf(owner)) ? owner : element;
}

/** @param {string} wanted */
function byText(wanted) {
  const owners = new Map(holdersOf(wanted).map((holder) => [ownerOfWords(holder), holder]));
  const named = queryAll(
    "input:is([type=button], [type=submit], [type=reset], [type=image]), [aria-label], :is(a, button):has(img[alt])",
  );
  const controls = named.filter((element) => CONTROLS.has(roleOf(element)));
  return matching([...new Set([...owners.keys(), ...controls])], wanted, (element) => {
    const role = roleOf(element);
    const shown = isRendered(element) ? textOf(element, wanted.length + 5000) : null;
    const own = element.firstElementChild && shown ? null : element.textContent;
    return [shown, own, CONTROLS.has(role) ? nameOf(element, role) : (owners.get(element)?.textContent ?? null)];
  });
}

/** @param {string} wanted */
function byLabel(wanted) {
  const labelled = queryAll(
    "input:not([type=hidden]), textarea, select, button, meter, output, progress, [aria-label], [aria-labelledby]",
  );
  return matching(labelled, wanted, (element) => {
    const labels = labelsOf(element).map((label) => label.textContent);
    const isLabelled = labels.length > 0 || element.matches("input, textarea, [aria-label], [aria-labelledby]");
    return isLabelled ? [nameOf(element, roleOf(element)), ...labels] : [];
  });
}

/**
 * @param {string} wanted
 * @param {string | null} name
 * @returns {Match[]}
 */
function byRole(wanted, name) {
  const role = wanted === "img" ? "image" : wanted;
  const isAnyThing = /^(clickable|draggable|droppable|generic)$/.test(role);
  if (isAnyThing && name !== null) return byText(name);
  const elements = queryAll("*").filter((element) => roleOf(element) === role);
  if (name === null) return elements.map((element) => ({ element, fit: "exact" }));
  return matching(elements, name, (element) => [nameOf(element, role) || textOf(element, 1000) || element.textContent]);
}

/** @param {Locator} locator @returns {Match[]} */
function matchesOf(locator) {
  switch (locator.by) {
    case "selector":
      return select(locator.selector).map((element) => ({ element, fit: "exact" }));
    case "text":
      return byText(locator.text);
    case "label":
      return byLabel(locator.text);
    case "role":
      return byRole(locator.role, locator.name);
    default:
      return matching(queryAll(`[${locator.attribute}]`), locator.text, (it) => [it.getAttribute(locator.attribute)]);
  }
}

/** A box that is drawn round a native one is one control. @param {Match[]} matches */
function withoutInnerBoxes(matches) {
  const boxes = new Set(matches.map(({ element }) => element).filter((it) => CHECKABLE.test(roleOf(it))));
  const isInner = (/** @type {Element} */ element) => ancestry(parentOf(element)).some((it) => boxes.has(it));
  return matches.filter(({ element }) => !(boxes.has(element) && isInner(element)));
}

/** A box with no role that has the words of a control inside it stands for that control. @param {Match[]} matches */
function withoutWrappers(matches) {
  const controls = matches.filter(
    ({ element, fit }) => fit !== "partial" && CONTROLS.has(roleOf(element)) && isRendered(element),
  );
  const around = new Set(controls.flatMap(({ element }) => ancestry(element)));
  return matches.filter(({ element }) => !around.has(element) || roleOf(element));
}

/** @param {Element} element @param {Element[]} onTop */
function visibilityOf(element, onTop) {
  const parts = [element, ...labelsOf(element)].filter(isRendered);
  if (parts.length === 0) return "hidden";
  const isBehind =
    element.closest("[inert]") !== null || (onTop.length > 0 && !onTop.some((it) => contains(it, element)));
  if (isBehind) return "obscured";
  const list = element.matches("option") ? element.closest("select") : null;
  if (list) return isDropDown(list) || !isPerceptible(list) ? "obscured" : "visible";
  // A transparent field often lies over its own picture.
  return element.matches("input") || parts.some(isPerceptible) ? "visible" : "obscured";
}

/** Whether a press on an element reaches a control. @param {Element} element */
function isOperable(element) {
  return isControl(element) || getComputedStyle(element).cursor === "pointer";
}

/**
 * The matches in groups of equal rank, or the one at `index`, which counts from the end if it is negative.
 *
 * @param {{locator: Locator, index: number | null}} wanted
 */
export function locate({ locator, index }) {
  const found = matchesOf(locator);
  const all = locator.by === "selector" ? found : withoutWrappers(withoutInnerBoxes(found));
  const matches = index === null ? all : [all.at(index)].filter((match) => match !== undefined);
  const onTop = matches.length > 1 ? overlays() : [];
  const isByWords = locator.by === "text" || locator.by === "label";
  const ranked = matches.map(({ element, fit }) => {
    const rank = { visibility: visibilityOf(element, onTop), fit, control: !isByWords || isOperable(element) };
    return { element, rank };
  });
  const groups = Map.groupBy(ranked, ({ rank }) => `${rank.visibility} ${rank.fit} ${rank.control}`);
  return [...groups.values()].map((group) => ({
    rank: group[0].rank,
    count: group.length,
    listed: group
      .slice(0, LISTED)
      .map(({ element }) => ({ node: describe(element), near: group.length > 1 ? wordsNear(element) : "" })),
  }));
}

/**
 * The start of the smallest part of the page that holds an element and says more than it does.
 *
 * @param {Element} element
 */
function wordsNear(element) {
  const own = squeeze(textOf(element, 100));
  for (const part of ancestry(element).slice(1, 5)) {
    const words = squeeze(textOf(part, 100));
    if (words !== own) return concealed(words).slice(0, 60);
  }
  return "";
}
