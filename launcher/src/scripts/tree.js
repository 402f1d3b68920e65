/** Walks the page into a tree of roles, names, states and text, and stops when it has as much as was asked for. */

import { delegates, isBareShape, listenedUse, shownUse } from "./clickable.js";
import { focusedElement, labelsOf, referenced } from "./dom.js";
import { listensFor } from "./listeners.js";
import { CLICK } from "./listens.js";
import { elementNode, textNode } from "./node.js";
import { CONTROLS, isEditingHost, roleOf } from "./roles.js";
import { contentOf, generatedText, isInline, LineWriter, squeeze, styleIfLaidOut } from "./text.js";
import { asThing, tidy } from "./tidy.js";
import { isPerceptible, isRendered } from "./visibility.js";

/** @typedef {import("./node.js").TreeNode} TreeNode */

/**
 * @typedef {object} Surroundings What an element takes from its ancestors.
 * @property {string} cursor
 * @property {boolean} inControl
 * @property {boolean} inBranch It is in an item of a tree that can be opened.
 * @property {boolean} isLabel Its text is already the name of a control.
 * @property {boolean} isDelegated An ancestor listens on behalf of the items here.
 */

/** A longer line is split, so that a search can show the part that matches. */
const LONGEST_LINE = 4000;

/** Roles that are no more than a wrapper unless they have a name. */
const NEED_A_NAME = new Set(["region", "group", "figure", "image", "document", "application", "canvas"]);

/** Where the nodes of one parent go. */
class Siblings {
  /** @type {TreeNode[]} */
  nodes = [];

  /** @param {Walker} walker @param {Element} block */
  constructor(walker, block) {
    this.block = block;
    this.text = new LineWriter((line) => {
      for (const piece of pieces(line)) {
        if (walker.isFull) return;
        walker.spend(piece.length + 3, false);
        this.nodes.push(textNode(this.block, piece));
      }
    });
  }

  /** @param {TreeNode[]} nodes */
  add(nodes) {
    this.text.end();
    for (const node of nodes) this.nodes.push(node);
  }
}

/** @param {string} line */
function* pieces(line) {
  let start = 0;
  while (line.length - start > LONGEST_LINE) {
    const piece = line.slice(start, start + LONGEST_LINE);
    const length =
      piece.lastIndexOf(". ") + 2 > 2 ? piece.lastIndexOf(". ") + 2 : piece.lastIndexOf(" ") + 1 || LONGEST_LINE;
    yield piece.slice(0, length);
    start += length;
  }
  if (/\S/.test(line.slice(start))) yield line.slice(start);
}

export class Walker {
  focused = focusedElement();
  active = this.focused && referenced(this.focused, "aria-activedescendant")[0];
  /** Whether anything was left out for lack of room. */
  isCutShort = false;

  /**
   * @param {object} options
   * @param {number} options.room About how many bytes of lines are wanted.
   * @param {boolean} [options.controlsOnly] Only controls take up room.
   * @param {(element: Element) => boolean} [options.skips]
   */
  constructor({ room, controlsOnly = false, skips = () => false }) {
    this.room = room;
    this.controlsOnly = controlsOnly;
    this.skips = skips;
  }

  get isFull() {
    this.isCutShort ||= this.room <= 0;
    return this.isCutShort;
  }

  /** @param {number} bytes @param {boolean} isControl */
  spend(bytes, isControl) {
    if (isControl || !this.controlsOnly) this.room -= bytes;
  }

  /** @param {Element} root */
  walk(root) {
    const into = new Siblings(this, root);
    const cursor = root.parentElement ? getComputedStyle(root.parentElement).cursor : "auto";
    this.visit(root, { cursor, inControl: false, inBranch: false, isLabel: false, isDelegated: false }, into);
    into.text.end();
    return tidy(null, into.nodes);
  }

  /**
   * @param {Element} element
   * @param {Surroundings} around
   * @param {Siblings} into
   */
  visit(element, around, into) {
    const tag = element.localName;
    const style = styleIfLaidOut(element);
    if (tag === "map") into.add([...element.querySelectorAll("area[href]")].map((area) => elementNode(area, "link")));
    if (!style || isDecoration(element, style, around)) return;
    if (tag === "br") return into.text.end();

    const isShown = style.visibility === "visible";
    const role = isShown ? roleOf(element) : "";
    const cursor = style.cursor;
    const bits = isShown ? listensFor(element) : 0;
    const control = tag === "label" ? /** @type {HTMLLabelElement} */ (element).control : null;
    if (
      control &&
      !isRendered(control) &&
      labelsOf(control)[0] === element &&
      /^(checkbox|radio|file)$/.test(Reflect.get(control, "type"))
    ) {
      // A style sheet draws this control, and a person operates it by its label.
      return into.add([this.node(control, roleOf(control))]);
    }

    const isItem = around.isDelegated && !/^(tbody|thead|tfoot|table)$/.test(tag);
    const mayBeUsed = isShown && !CONTROLS.has(role) && !control && !around.isLabel;
    const shown = mayBeUsed ? shownUse(element, cursor === around.cursor ? "" : cursor) : undefined;
    const isWrapper = !shown && delegates(element, bits);
    const guessed =
      mayBeUsed && !isWrapper ? (listenedUse(element, bits) ?? (isItem ? "clickable" : undefined)) : undefined;
    const isShape = mayBeUsed && !around.inControl && !role && isBareShape(element, style);
    const use = shown ?? guessed ?? (isShape ? "clickable" : undefined);

    const inside = {
      cursor,
      inControl: around.inControl || (CONTROLS.has(role) && role !== "listbox"),
      inBranch: role === "treeitem" ? element.hasAttribute("aria-expanded") : around.inBranch,
      isLabel: around.isLabel || (control !== null && namesItsControl(control)),
      isDelegated: isWrapper || (around.isDelegated && !isItem),
    };
    const isLabelled = !role && isShown && element.hasAttribute("aria-label") && !around.inControl;
    if (!use && !role && !isLabelled) return this.flow(element, style, inside, into);

    const node = this.node(element, role || "generic");
    if (!use && !node.name && NEED_A_NAME.has(role)) return this.flow(element, style, inside, into);

    const isInLine = isInline(style.display);
    if (use || !isInLine || role !== "image" || node.name) into.text.end();
    node.children = this.childrenOf(node, style, inside, shown !== undefined);
    node.usable ||= isEmptyChoice(node);
    if (!use) return into.add(tidy(node, node.children));
    const isSure = shown !== undefined || (isItem && (role === "listitem" || role === "row"));
    return into.add(asThing(node, use, { isSure, inControl: around.inControl }));
  }

  /** @param {Element} element @param {string} role */
  node(element, role) {
    const node = elementNode(element, role);
    if (element === this.focused && element !== document.body) node.states.focused = true;
    if (element === this.active) node.states.active = true;
    if (node.usable)
      this.spend(role.length + (node.value?.length ?? 0) + 12 + (this.controlsOnly ? node.name.length : 0), true);
    return node;
  }

  /**
   * @param {TreeNode} node
   * @param {CSSStyleDeclaration} style
   * @param {Surroundings} inside
   * @param {boolean} hasOwnCursor
   */
  childrenOf(node, style, inside, hasOwnCursor) {
    const { element, role } = node;
    if (element instanceof HTMLSelectElement) return this.options(element, role === "listbox");
    if (node.value !== undefined && isEditingHost(element)) return [];
    const children = new Siblings(this, element);
    // Children inherit the cursor. While it is overridden, those that keep it are seen to ask for it themselves.
    const override =
      hasOwnCursor && hasSeveralParts(element) ? element.animate([{ cursor: "auto" }, { cursor: "auto" }], 1000) : null;
    this.content(element, style, override ? { ...inside, cursor: "auto" } : inside, children);
    override?.cancel();
    children.text.end();
    return children.nodes;
  }

  /**
   * The options of a list that drops down cannot be clicked, and are chosen with `select`.
   *
   * @param {HTMLSelectElement} select
   * @param {boolean} usable
   */
  options(select, usable) {
    return [...select.options]
      .filter((option) => !option.hidden)
      .map((option) => {
        this.spend(option.label.length + 10, false);
        return { ...elementNode(option, "option"), usable };
      });
  }

  /**
   * An element with no line of its own.
   *
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Surroundings} inside
   * @param {Siblings} into
   */
  flow(element, style, inside, into) {
    const outer = into.block;
    const isBlock = !isInline(style.display) || element.localName === "text";
    if (isBlock) {
      into.text.end();
      into.block = element;
    } else {
      into.text.edge(style, "Left");
    }
    this.content(element, style, inside, into);
    if (isBlock) into.text.end();
    else into.text.edge(style, "Right");
    into.block = outer;
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Surroundings} inside
   * @param {Siblings} into
   */
  content(element, style, inside, into) {
    if (!element.firstChild && !inside.inControl && !inside.isLabel && element.hasAttribute("class")) {
      into.text.write(squeeze(generatedText(element, "::before") + generatedText(element, "::after")), style);
    }
    for (const child of contentOf(element)) {
      if (this.isFull) return;
      if (child instanceof Text) {
        if (!inside.isLabel)
          into.text.write(
            child.length > this.room + LONGEST_LINE ? child.data.slice(0, this.room * 4 + LONGEST_LINE) : child.data,
            style,
          );
      } else if (child instanceof Element && !this.skips(child)) {
        this.visit(child, inside, into);
      }
    }
  }
}

/** Whether an element holds more than one thing, so that a part may do something else. @param {Element} element */
function hasSeveralParts(element) {
  let part = element;
  while (part.childNodes.length === 1 && part.firstElementChild) part = part.firstElementChild;
  return part.firstElementChild !== null;
}

/** Whether a node is an empty cell that is there to be chosen, as a calendar's day is. @param {TreeNode} node */
function isEmptyChoice({ role, element, children }) {
  if (role !== "gridcell" || children.length > 0) return false;
  return element.matches("[aria-label], [aria-labelledby], [tabindex], [data-date]") && !element.textContent?.trim();
}

/** Whether a control is shown, and takes its name from its label. @param {Element} control */
function namesItsControl(control) {
  return (
    isRendered(control) &&
    !control.hasAttribute("aria-label") &&
    !control.hasAttribute("aria-labelledby") &&
    control.getAttribute("aria-hidden") !== "true"
  );
}

/**
 * `aria-hidden` and `inert` mark what repeats or adorns, but also much that a person reads, such as all that is behind
 * a dialog. So they count only within a control, or where the eye cannot see the element either.
 *
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Surroundings} around
 */
function isDecoration(element, style, around) {
  if (element.getAttribute("aria-hidden") !== "true" && !element.hasAttribute("inert")) return false;
  // A chip's cross or a branch's arrow is hidden because a key does its work, but the pointer needs it.
  const isOperable =
    listensFor(element) & CLICK || (around.inBranch && style.cursor === "pointer" && around.cursor !== "pointer");
  if (around.inControl && isOperable) return !isPerceptible(element);
  if (around.inControl)
    return !/[\p{L}\p{N}]/u.test(element.textContent ?? "") || /icon|symbol/i.test(style.fontFamily);
  // Such a field is a library's means to measure text or to take part in a form.
  if (element.matches("input, textarea, select") && element.getAttribute("tabindex") === "-1") return true;
  const isLeaf = element.childElementCount === 0;
  if (isLeaf) return !isPerceptible(element);
  if (style.display === "contents") return false;
  const { left, right, width, height } = element.getBoundingClientRect();
  const isCollapsed = Math.min(width, height) <= 1 && style.overflow !== "visible";
  const isSlidAway = left >= innerWidth || (width > 0 && right <= 0);
  return isCollapsed || isSlidAway || !element.checkVisibility({ opacityProperty: true });
}
