/**
 * Narrows a large page to the parts that may match a search. It errs towards keeping: core has the last word, on the
 * finished lines.
 */

import { ancestry, roots } from "./dom.js";
import { hintOf } from "./hints.js";
import { KNOWN_ROLES } from "./roles.js";
import { concealed } from "./secrets.js";

/** @typedef {import("./node.js").TreeNode} TreeNode */

/** The most lines that core shows round a match. */
const CONTEXT_NODES = 16;

/** The parts of a line that come from no fact. */
const LINE_WORDS = /^(r?e?f?|e?\d*|hint|url|true)$/;

/** Where the items of one parent begin to be judged by their markup. */
const LONG_RUN = 50;
const ITEMS = /^(tr|li|p|div|section|article|h[1-6])$/;
const FROM_ELSEWHERE = /<(iframe|slot)|aria-(labelledby|invalid)/;

/** The words that a line can hold although the markup does not. */
const VOCABULARY =
  fold(`${KNOWN_ROLES.join(" ")} clickable draggable droppable generic checked mixed pressed expanded selected
  disabled focused active invalid level false`);

/** @param {string} text */
function fold(text) {
  return text.toLowerCase().toUpperCase().replaceAll("\u0307", "");
}

/** A test that passes every text that holds one of `needles`. @param {string[]} needles */
export function textFilter(needles) {
  const folded = needles.map(fold);
  return (/** @type {string} */ text) => {
    const searched = fold(concealed(text));
    return folded.some((needle) => searched.includes(needle));
  };
}

/** A needle may span the quotes and marks of a line, so only its words are looked for. @param {string} needle */
function wordsOf(needle) {
  const plain = needle.replace(/\\[nt]/g, " ").replace(/\[?\bref=e?\d*\]?|^e\d+\]?$/gi, " ");
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? [])
    .filter((word) => /^\d+$/.test(word) || !LINE_WORDS.test(word))
    .map(fold);
}

/**
 * A test for the items of a long run that need no walk, because their markup lacks a word of each needle. It misses
 * words that come from a style sheet, so a search that finds nothing is made again without it.
 *
 * @param {string[]} needles
 */
export function surelyLacks(needles) {
  const alternatives = needles.map((needle) => wordsOf(needle).filter((word) => !VOCABULARY.includes(word)));
  const hosts = new Set(roots().flatMap((root) => (root instanceof ShadowRoot ? ancestry(root.host) : [])));
  /** @type {Map<Node | null, number>} */
  const positions = new Map();
  return (/** @type {Element} */ element) => {
    const position = (positions.get(element.parentNode) ?? 0) + 1;
    positions.set(element.parentNode, position);
    if (position <= LONG_RUN || !ITEMS.test(element.localName) || hosts.has(element)) return false;
    const fields = [...element.querySelectorAll("input, textarea")].map((field) => Reflect.get(field, "value"));
    const markup = element.outerHTML;
    const text = fold(`${markup} ${element.textContent} ${fields}`);
    return !FROM_ELSEWHERE.test(markup) && alternatives.every((words) => words.some((word) => !text.includes(word)));
  };
}

/**
 * A test that passes every node whose line holds one of `needles`.
 *
 * @param {string[]} needles
 * @param {boolean} withUrls
 */
function nodeFilter(needles, withUrls) {
  const alternatives = needles.map(wordsOf);
  return (/** @type {TreeNode} */ node) => {
    let text = `${node.role} ${node.name} ${node.value ?? ""} ${node.cells?.join(" ") ?? ""}`;
    for (const [state, value] of Object.entries(node.states)) if (value !== undefined) text += ` ${state} ${value}`;
    if (node.usable && !node.name) text += ` ${hintOf(node.element)}`;
    if (withUrls) text += ` ${Reflect.get(node.element, "href") ?? ""}`;
    text = fold(concealed(text));
    return node.role === "iframe" || alternatives.some((words) => words.every((word) => text.includes(word)));
  };
}

/**
 * The nodes that may match, with their ancestors and all of any small part that they are in.
 *
 * @param {TreeNode[]} nodes
 * @param {string[]} needles
 * @param {boolean} withUrls
 */
export function narrowed(nodes, needles, withUrls) {
  const mayMatch = nodeFilter(needles, withUrls);
  /** @param {TreeNode} node @returns {{size: number, kept: TreeNode | null}} */
  const narrow = (node) => {
    const parts = node.children.map(narrow);
    const size = parts.reduce((sum, part) => sum + part.size, 1);
    const children = parts.flatMap((part) => part.kept ?? []);
    if (children.length === 0 && !mayMatch(node)) return { size, kept: null };
    return { size, kept: size <= CONTEXT_NODES ? node : { ...node, children } };
  };
  return nodes.flatMap((node) => narrow(node).kept ?? []);
}
