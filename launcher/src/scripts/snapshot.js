/** The page as a list of nodes, overlays first. */

import { factsOf } from "./node.js";
import { overlays } from "./overlay.js";
import { narrowed, surelyLacks } from "./search.js";
import { Walker } from "./tree.js";

/** @typedef {import("./node.js").TreeNode} TreeNode */

/** A page with so few elements is read for longer than was asked, so that its pages can be counted exactly. */
const SMALL_PAGE = { elements: 3000, rooms: 4 };

/** An overlay this short is a question or an error screen, whose controls mean nothing without its words. */
const MESSAGE_LINES = 40;

/**
 * Nodes with their depth, in the order of their lines.
 *
 * @param {TreeNode[]} nodes
 * @returns {Generator<[TreeNode, number]>}
 */
export function* flatten(nodes, depth = 0) {
  for (const node of nodes) {
    yield [node, depth];
    if (node.children.length > 0) yield* flatten(node.children, depth + 1);
  }
}

/** @param {TreeNode[]} nodes @returns {TreeNode[]} */
function controlsOf(nodes) {
  return nodes.flatMap((node) => {
    const children = controlsOf(node.children);
    const isKept = node.usable || node.role.endsWith("dialog");
    return isKept
      ? [{ ...node, children: node.element instanceof HTMLSelectElement ? node.children : children }]
      : children;
  });
}

/**
 * @param {{within: Element | null, room: number, controls_only: boolean, urls: boolean, grep: string[] | null}} wanted
 */
export function snapshot({ within, room, controls_only: controlsOnly, urls, grep }) {
  const first = within === null ? overlays() : [];
  const root = within ?? document.documentElement;
  const isSmall = root?.getElementsByTagName("*").item(SMALL_PAGE.elements) === null;
  const roomToWalk = grep === null ? room * (isSmall ? SMALL_PAGE.rooms : 1) : Infinity;
  /** @param {(element: Element) => boolean} isNeedless */
  const walk = (isNeedless) => {
    const skips = (/** @type {Element} */ element) => first.includes(element) || isNeedless(element);
    const walker = new Walker({ room: roomToWalk, controlsOnly, skips });
    const wanted = [...first, root].flatMap((part) => {
      const all = part ? walker.walk(part) : [];
      const isMessage = part !== root && [...flatten(all)].length <= MESSAGE_LINES;
      return controlsOnly && !isMessage ? controlsOf(all) : all;
    });
    return { nodes: grep === null ? wanted : narrowed(wanted, grep, urls), isCutShort: walker.isCutShort };
  };
  const quick = grep === null ? null : walk(surelyLacks(grep));
  const { nodes, isCutShort } = quick?.nodes.length ? quick : walk(() => false);

  const facts = [];
  let left = grep === null ? Infinity : room;
  for (const [node, depth] of flatten(nodes)) {
    if (left <= 0) return { nodes: facts, complete: false };
    left -= node.name.length + (node.value?.length ?? 0) + (node.cells?.join("").length ?? 0) + (node.usable ? 16 : 3);
    facts.push(factsOf(node, depth, urls));
  }
  return { nodes: facts, complete: !isCutShort };
}
