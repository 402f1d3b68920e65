/** One node of the page's tree, and the form in which it leaves the page. */

import { hintOf } from "./hints.js";
import { nameOf } from "./names.js";
import { frameIds, refOf } from "./refs.js";
import { CONTROLS, roleOf } from "./roles.js";
import { concealed, isSecret } from "./secrets.js";
import { statesOf, valueOf } from "./states.js";
import { squeeze, textOf } from "./text.js";

/**
 * @typedef {object} TreeNode
 * @property {Element} element For text, the block that holds it.
 * @property {string} role "text" for plain text, whose words are then the name.
 * @property {string} name
 * @property {import("./states.js").States} states
 * @property {boolean} usable A person can act on it, so it gets a ref.
 * @property {TreeNode[]} children
 * @property {string} [value]
 * @property {boolean} [secret] It holds a value that may not leave the page.
 * @property {string[]} [cells] The words of table cells that hold nothing else.
 */

/** A longer tooltip is a description, and no name. */
const LONGEST_TOOLTIP = 60;

/**
 * @param {Element} element
 * @param {string} text
 * @returns {TreeNode}
 */
export function textNode(element, text) {
  return { element, role: "text", name: text, states: {}, usable: false, children: [] };
}

/**
 * Whether an element that has words of its own would be named by its `title`.
 *
 * @param {Element} element
 * @param {string} role
 */
function isOnlyTooltip(element, role) {
  const isLabelled = element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");
  return (
    !CONTROLS.has(role) &&
    role !== "heading" &&
    element.hasAttribute("title") &&
    !isLabelled &&
    Boolean(element.textContent?.trim())
  );
}

/**
 * An element's own facts, without its children.
 *
 * @param {Element} element
 * @param {string} role
 * @returns {TreeNode}
 */
export function elementNode(element, role) {
  const fullName = nameOf(element, role);
  const name = fullName.length > LONGEST_TOOLTIP && isOnlyTooltip(element, role) ? "" : fullName;
  const states = statesOf(element, role, name);
  const value = valueOf(element, role);
  const isSplitter = role === "separator" && element.hasAttribute("tabindex");
  const node = {
    element,
    role,
    name,
    states,
    usable: CONTROLS.has(role) || role === "iframe" || isSplitter,
    children: [],
  };
  return value && isSecret(element) ? { ...node, secret: true } : { ...node, value };
}

/** The facts of a node as core reads them. @param {TreeNode} node @param {number} depth */
export function factsOf(node, depth, withUrl = false) {
  const { element, role, name, states, usable, value, secret, cells } = node;
  if (role === "text") return { depth, role, name, cells };
  const isWordless = usable && !name && !cells && (node.children.length === 0 || role === "button" || role === "link");
  return {
    depth,
    role,
    name,
    ref: usable ? refOf(element) : undefined,
    states,
    value,
    secret,
    cells,
    hint: isWordless && role !== "iframe" ? hintOf(element) : undefined,
    url: withUrl && role === "link" ? /** @type {HTMLAnchorElement} */ (element).href?.toString() : undefined,
    frame: role === "iframe" ? frameIds.get(element) : undefined,
  };
}

/** One line's worth about any element, with a ref. @param {Element} element */
export function describe(element) {
  const role = roleOf(element);
  const node = elementNode(element, role || "generic");
  const name = node.name || (node.value === undefined && !node.secret ? squeeze(concealed(textOf(element, 80))) : "");
  const short = name.length > 80 ? `${name.slice(0, 79)}…` : name;
  return factsOf({ ...node, name: short, value: undefined, secret: undefined, usable: true }, 0);
}
