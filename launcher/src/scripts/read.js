/** Answers about one element, or about the text of the page. */

import { outOfFrame } from "./aim.js";
import { ancestry } from "./dom.js";
import { select } from "./locate.js";
import { Obstacle } from "./obstacle.js";
import { frameElement, frameIds } from "./refs.js";
import { textFilter } from "./search.js";
import { concealed, concealedCopy, isSecret, mayHoldSecret } from "./secrets.js";
import { isDisabled, isField } from "./states.js";
import { readLines, squeeze } from "./text.js";
import { isRendered, isShown } from "./visibility.js";

/**
 * An element's lines, or those that may match `grep`, until `room` is used up.
 *
 * @param {{within: Element | null, room: number, grep: string[] | null}} wanted
 */
export function readText({ within, room, grep }) {
  const element = within ?? document.documentElement;
  if (isField(element)) return { text: isSecret(element) && element.value ? "•••" : element.value, complete: true };
  const isWanted = grep === null ? () => true : textFilter(grep);
  let text = "";
  const add = (/** @type {string} */ line) => {
    if (isWanted(line)) text += `${line.slice(0, room + 1)}\n`;
    return text.length <= room;
  };
  if (isRendered(element) && element.checkVisibility()) readLines(element, add);
  else add(squeeze(element.textContent ?? ""));
  return { text, complete: text.length <= room };
}

/** Whether the page shows a text, however its lines break. @param {{text: string}} wanted */
export function showsText({ text }) {
  const wanted = squeeze(text).toLowerCase();
  let recent = "";
  readLines(document.documentElement, (line) => {
    recent = `${recent.slice(-wanted.length)} ${squeeze(concealed(line)).toLowerCase()}`.trimEnd();
    return !recent.includes(wanted);
  });
  return recent.includes(wanted);
}

/** @param {{within: Element | null, room: number}} wanted */
export function readHtml({ within, room }) {
  const element = within ?? document.body ?? document.documentElement;
  const root = /** @type {Document} */ (element.getRootNode());
  const html = (mayHoldSecret(root) ? concealedCopy([element]).holder.children[0] : element).innerHTML;
  return { text: html.slice(0, room), complete: html.length <= room };
}

/** @param {{element: Element, name: string}} wanted */
export function readAttribute({ element, name }) {
  return (isSecret(element) ? concealedCopy([element]).holder.children[0] : element).getAttribute(name);
}

/** @param {{element: Element}} wanted */
export function readStyles({ element }) {
  const style = getComputedStyle(element);
  return [...style].map((property) => [property, style.getPropertyValue(property)]);
}

/** @param {{element: Element}} wanted */
export function readStatus({ element }) {
  return { visible: isShown(element), enabled: !isDisabled(element) };
}

/** How many elements a selector matches, and how many of those are rendered. @param {{selector: string}} wanted */
export function count({ selector }) {
  const matches = select(selector);
  return { all: matches.length, visible: matches.filter(isShown).length };
}

/** An element's box in this frame's viewport. @param {{element: Element}} wanted */
export function readBounds({ element }) {
  if (!isRendered(element)) throw new Obstacle("hidden");
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/**
 * A box of a child frame's viewport, in this one's.
 *
 * @param {{frame: string, bounds: {x: number, y: number, width: number, height: number}}} wanted
 */
export function boundsThrough({ frame, bounds }) {
  const element = frameElement(frame);
  const corners = [0, 1].flatMap((right) =>
    [0, 1].map((low) => outOfFrame(element, { x: bounds.x + right * bounds.width, y: bounds.y + low * bounds.height })),
  );
  const [xs, ys] = [corners.map((it) => it.x), corners.map((it) => it.y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** @param {{element: Element}} wanted */
export function frameOf({ element }) {
  const frame = frameIds.get(element);
  if (!frame) throw new Obstacle("not_a_frame");
  return frame;
}

/** Where the viewport is in the page, and how large the page is. */
export function viewport() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return {
    bounds: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: { x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) },
    pixel_ratio: devicePixelRatio,
  };
}

/**
 * A selector that finds an element by its place alone. One in a shadow root is stood for by its host.
 *
 * @param {{element: Element}} wanted
 */
export function pathOf({ element }) {
  const steps = ancestry(element)
    .filter((it) => it.getRootNode() === document && it.parentElement)
    .map((it) => `:nth-child(${[...(it.parentElement?.children ?? [])].indexOf(it) + 1})`);
  return [":root", ...steps.toReversed()].join(" > ");
}
