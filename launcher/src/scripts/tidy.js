/** Makes the tree small: what repeats goes, and every control and every word stays. */

import { listensFor } from "./listeners.js";
import { CLICK } from "./listens.js";
import { textNode } from "./node.js";
import { CELLS, CONTAINERS, CONTROLS } from "./roles.js";
import { CHECKABLE } from "./states.js";

/** @typedef {import("./node.js").TreeNode} TreeNode */

/** A thing that only listens is taken for a wrapper if it holds more than this. */
const SMALL = { nodes: 4, characters: 200 };

/** Roles that need no line round a single child. */
const THIN = new Set([
  "form",
  "list",
  "listitem",
  "row",
  "cell",
  "gridcell",
  "columnheader",
  "rowheader",
  "generic",
  "blockquote",
]);

/** Roles that say something even when they are empty. */
const TELLING_WHEN_EMPTY = new Set(["progressbar", "video", "audio", "dialog", "alertdialog"]);

/** Roles that only gather other things, so that an empty one says nothing by its name. */
const GROUPINGS = new Set(["group", "region", "toolbar"]);

const FIELDS = /^(combobox|textbox|searchbox|spinbutton|slider)$/;

/** What a page puts between links. */
const SEPARATOR = /^[\s|·•›»]+$/;

/** @param {TreeNode} node */
const isText = (node) => node.role === "text" && !node.cells;

/** @param {TreeNode} node */
const hasStates = (node) => Object.values(node.states).some((state) => state !== undefined);

/** Letters and digits alone, since a name and its text may differ in spaces and marks. @param {string} text */
const bare = (text) => text.replace(/[\s:*]+/g, "");

/** @param {TreeNode} node @returns {boolean} */
function holdsControl(node) {
  return node.children.some((child) => child.usable || holdsControl(child));
}

/** @param {TreeNode | undefined} node @param {string} text */
function isNamed(node, text) {
  return node !== undefined && node.role !== "text" && node.name !== "" && bare(node.name) === bare(text);
}

/**
 * Whether a node is only the face or the label of a control, so that a press on the control does the same.
 *
 * @param {TreeNode} node
 * @param {TreeNode | null} parent
 * @param {TreeNode | undefined} next
 */
function standsForControl(node, parent, next) {
  if (node.role === parent?.role && CHECKABLE.test(node.role)) return true;
  if (!/^(clickable|generic)$/.test(node.role) || node.value !== undefined) return false;
  if (next && FIELDS.test(next.role) && isNamed(next, node.name)) return true;
  if (parent?.role === "radiogroup") return isNamed(parent, node.name);
  if (!parent || !CONTROLS.has(parent.role) || listensFor(node.element) & CLICK) return false;
  return node.name ? isNamed(parent, node.name) : node.children.some(isText);
}

/**
 * Drops the text and pictures that only repeat the name of the parent or of a neighbour.
 *
 * @param {TreeNode | null} parent
 * @param {TreeNode[]} nodes
 */
function withoutRepeats(parent, nodes) {
  const name = bare(parent?.name ?? "");
  const isOwnWords = parent !== null && (parent.usable || parent.role === "heading" || parent.role === "tooltip");
  const isNamedControl = name !== "" && parent !== null && CONTROLS.has(parent.role) && parent.role !== "listbox";
  return nodes.filter((node, index) => {
    if (isText(node) && nodes.length > 1 && SEPARATOR.test(node.name)) return false;
    if (isNamedControl && node.role === "image" && !node.usable && node.element.localName !== "img") return false;
    const isWords =
      isText(node) ||
      (isOwnWords && !node.usable && node.children.length === 0 && node.value === undefined && !node.cells);
    if (!isWords) return true;
    if (name && (isOwnWords ? name.includes(bare(node.name)) : index === 0 && name === bare(node.name))) return false;
    const isLabelOf = (/** @type {TreeNode | undefined} */ other) =>
      isNamed(other, node.name) && !other?.element.textContent?.trim();
    return !(isText(node) && (isLabelOf(nodes[index + 1]) || isLabelOf(nodes[index - 1])));
  });
}

/** Joins each run of cells that hold only words into one node, and opens up the others. @param {TreeNode[]} nodes */
function joinCells(nodes) {
  /** @type {TreeNode[]} */
  const joined = [];
  /** @type {string[] | undefined} */
  let run;
  for (const node of nodes) {
    const isPlainCell = CELLS.has(node.role) && !node.usable && !hasStates(node);
    if (isPlainCell && node.children.every(isText) && node.children.length <= 3) {
      if (!run) joined.push({ ...textNode(node.element, ""), cells: (run = []) });
      run.push(node.children.map((child) => child.name).join(" ") || node.name);
      continue;
    }
    run = undefined;
    if (isPlainCell) for (const child of node.children) joined.push(child);
    else joined.push(node);
  }
  return joined.filter((node) => !node.cells || node.role !== "text" || node.cells.some(Boolean));
}

/**
 * A node with its children, as few lines as say the same. With no parent, only the children are tidied.
 *
 * @param {TreeNode | null} node @param {TreeNode[]} children @returns {TreeNode[]}
 */
export function tidy(node, children) {
  const distinct = children.flatMap((child, index) =>
    standsForControl(child, node, children[index + 1]) ? child.children : child,
  );
  let nodes = distinct.length > 0 ? withoutRepeats(node, distinct) : distinct;
  if (nodes.some((child) => CELLS.has(child.role))) nodes = joinCells(nodes);
  if (!node) return nodes;
  const [first] = nodes;
  if (node.role === "row" && first?.role === "text" && first.cells) {
    node.cells = first.cells;
    nodes = nodes.slice(1);
  } else if (
    nodes.length === 1 &&
    isText(first) &&
    node.value === undefined &&
    !CELLS.has(node.role) &&
    !THIN.has(node.role)
  ) {
    node.value = first.name;
    nodes = [];
  } else if (
    nodes.length === 1 &&
    isText(first) &&
    CELLS.has(node.role) &&
    !node.name &&
    (node.usable || hasStates(node))
  ) {
    node.name = first.name;
    nodes = [];
  } else if (node.role === "heading" && nodes.length === 1 && isNamed(first, node.name)) {
    node.name = "";
  }
  node.children = nodes;

  if (node.role === "generic" && !node.usable && nodes.length === 1 && isNamed(first, node.name)) return nodes;
  if (GROUPINGS.has(node.role) && !node.usable && nodes.length === 0 && node.value === undefined) return [];
  const saysNothing = !node.usable && !node.name && !node.cells && node.value === undefined && !hasStates(node);
  if (!saysNothing || CELLS.has(node.role) || TELLING_WHEN_EMPTY.has(node.role)) return [node];
  return nodes.length === 0 || (nodes.length === 1 && THIN.has(node.role)) ? nodes : [node];
}

/** Whether all that a thing says and offers is the controls in it. @param {TreeNode} node */
function onlyWrapsControls({ element, role, name, children }) {
  const controls = children.filter((child) => child.usable);
  const isWordless = children.every((child) => child.usable || child.role === "image");
  if (!isWordless || controls.length === 0) return false;
  // What takes the keyboard is the control, and a thing inside it that only listens is its adornment.
  if (element.matches("[tabindex='0']") && !controls.some((control) => CONTROLS.has(control.role))) return false;
  if (controls.length === 1) return bare(controls[0].name).includes(bare(name));
  return role === "generic" && !name && controls.every((control) => CONTROLS.has(control.role));
}

/**
 * An element with no control's role that may be there to be clicked or dragged: the thing with a ref, or, if it is
 * only a wrapper, what it holds.
 *
 * @param {TreeNode} node @param {import("./clickable.js").Use} use
 * @param {{isSure: boolean, inControl: boolean}} evidence `isSure`: it shows its use, and does not only listen.
 */
export function asThing(node, use, { isSure, inControl }) {
  const { children } = node;
  const length = children.reduce((sum, child) => sum + child.name.length, 0);
  const isSmall = children.length <= SMALL.nodes && length <= SMALL.characters && !holdsControl(node);
  const isItem = node.role === "row" || node.role === "listitem" || node.role === "canvas";
  const isPane =
    (CONTAINERS.has(node.role) || node.role === "list") && !(listensFor(node.element) & CLICK && length > 0);
  const { width, height } = node.element.getBoundingClientRect();
  const hasRoom = children.length > 0 || (width > 0 && height > 0);
  const isAdornment = inControl && !isSure && !node.name && children.length === 0 && !node.element.closest("[role]");
  const isWrapper = use === "clickable" && onlyWrapsControls(node);
  node.usable =
    hasRoom && !isWrapper && !isAdornment && (isSure || (isSmall && !isPane) || isItem || use === "droppable");
  if (isWrapper) node.name = "";
  if (!node.usable) return /^(generic|image)$/.test(node.role) && !node.name ? children : tidy(node, children);

  if (node.role === "generic") node.role = use;
  else if (use === "draggable") Object.assign(node.states, { draggable: true });
  const isOnePicture = children.length === 1 && children[0].role === "image" && !children[0].usable;
  if (!node.name && children[0] && (isText(children[0]) || isOnePicture)) {
    node.name = children[0].name.trim();
    return tidy(node, children.slice(1));
  }
  return tidy(node, children);
}
