/** The tree as it is rendered: through open and closed shadow roots, with slotted nodes in their slots. */

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<ShadowRoot>} */
const knownRoots = new WeakSet();
/** @type {Set<WeakRef<ShadowRoot>>} */
const shadowRoots = new Set();
let hasSearchedMarkup = false;

/** @param {ShadowRoot} root */
export function addShadowRoot(root) {
  if (knownRoots.has(root)) return;
  knownRoots.add(root);
  shadowRoots.add(new WeakRef(root));
  if (root.mode === "closed") closedRoots.set(root.host, root);
}

/** @param {Element} element */
export function shadowOf(element) {
  const root = element.shadowRoot ?? closedRoots.get(element);
  if (root) addShadowRoot(root);
  return root;
}

/** A root that is declared in markup is made by no script, so it has to be looked for. @param {Node} root */
function searchMarkup(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const inner = shadowOf(/** @type {Element} */ (walker.currentNode));
    if (inner) searchMarkup(inner);
  }
}

/** The document, and every shadow root that is in it. @returns {(Document | ShadowRoot)[]} */
export function roots() {
  if (!hasSearchedMarkup) searchMarkup(document);
  hasSearchedMarkup = document.readyState !== "loading";
  /** @type {(Document | ShadowRoot)[]} */
  const found = [document];
  for (const reference of shadowRoots) {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.isConnected) found.push(root);
  }
  return found;
}

/** @param {string} selector */
export function queryAll(selector) {
  return roots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** @param {Element} element @returns {Iterable<Node>} */
export function childrenOf(element) {
  if (element.localName === "slot" && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const closed = closedRoots.get(parent);
  const slots = closed ? [...closed.querySelectorAll("slot")] : [];
  const slot = slots.find((it) => it.assignedNodes().includes(node));
  return slot ?? /** @type {Element} */ (node).assignedSlot ?? parent;
}

/** An element and its ancestors, nearest first. @param {Element | null} element */
export function ancestry(element) {
  const chain = [];
  for (let at = element; at; at = parentOf(at)) chain.push(at);
  return chain;
}

/** @param {Element} outer @param {Element} inner */
export function contains(outer, inner) {
  return outer.contains(inner) || ancestry(inner).includes(outer);
}

/** Sorts elements into the order of the page, shadow trees at their hosts. @param {Element[]} elements */
export function inPageOrder(elements) {
  /** @param {Element} element @returns {Element[]} */
  const hosts = (element) => {
    const root = element.getRootNode();
    return root instanceof ShadowRoot ? [...hosts(root.host), element] : [element];
  };
  const paths = elements.map(hosts);
  if (paths.every((path) => path.length === 1)) return elements;
  paths.sort((a, b) => {
    const at = a.findIndex((step, index) => step !== b[index]);
    if (at < 0 || !b[at]) return a.length - b.length;
    return a[at].compareDocumentPosition(b[at]) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  });
  return paths.map((path) => path[path.length - 1]);
}

/** The innermost element that has the focus. */
export function focusedElement() {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = shadowOf(inner)?.activeElement ?? null) focused = inner;
  return focused;
}

/** The innermost element that would get the pointer at a point of the viewport. @param {number} x @param {number} y */
export function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const inner = shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit || inner.getRootNode() !== shadowOf(hit)) break;
    hit = inner;
  }
  return hit;
}

/**
 * The elements that an attribute such as `aria-labelledby` names.
 *
 * @param {Element} element
 * @param {string} attribute
 */
export function referenced(element, attribute) {
  const ids = element.getAttribute(attribute)?.trim();
  if (!ids) return [];
  const root = /** @type {Document} */ (element.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById?.(id) ?? []);
}

/** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
const labelsByRoot = new Map();

/** `element.labels` searches the whole page for each field, so the labels are listed once. @param {Element} element */
export function labelsOf(element) {
  const root = /** @type {ParentNode} */ (element.getRootNode());
  let labels = labelsByRoot.get(root);
  if (!labels) {
    labels = Map.groupBy(root.querySelectorAll("label"), (label) => label.control ?? label);
    labelsByRoot.set(root, labels);
    // The page cannot change before this script gives way.
    queueMicrotask(() => labelsByRoot.clear());
  }
  return element.localName === "label" ? [] : (labels.get(element) ?? []);
}
