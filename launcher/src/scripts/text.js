/** Text as the page shows it: its case, its spaces and its line breaks. */

import { childrenOf } from "./dom.js";

/** Icon fonts keep their pictures in the private-use areas. The others take no room. */
const UNREADABLE = /[\ue000-\uf8ff\u{f0000}-\u{10ffff}\u200b\ufeff\u00ad]/gu;

/** Elements whose children are not what they show. */
const OPAQUE = new Set([
  "audio",
  "canvas",
  "iframe",
  "img",
  "input",
  "select",
  "textarea",
  "video",
  "title",
  "desc",
  "defs",
  "style",
  "script",
]);

/** @param {string} text */
export function squeeze(text) {
  return text.replace(UNREADABLE, "").replace(/\s+/g, " ").trim();
}

/** @param {string} text @param {CSSStyleDeclaration} style */
export function inShownCase(text, style) {
  switch (style.textTransform) {
    case "uppercase":
      return text.toUpperCase();
    case "lowercase":
      return text.toLowerCase();
    case "capitalize":
      return text.replace(/(?<![\p{L}\p{N}'’])\p{Ll}/gu, (letter) => letter.toUpperCase());
    default:
      return text;
  }
}

/**
 * The words that a style sheet puts before or after an element.
 *
 * @param {Element} element
 * @param {"::before" | "::after"} side
 */
export function generatedText(element, side) {
  const style = getComputedStyle(element, side);
  const content = style.content;
  if (!content.includes('"') || style.display === "none" || style.visibility === "hidden") return "";
  // After a slash comes the alternative for those who cannot see it.
  /** @type {string[]} */
  const parts =
    content.replace(/(?:url|image-set|counters?)\((?:"(?:[^"\\]|\\.)*"|[^)])*\)/g, "").match(/"(?:[^"\\]|\\.)*"|\//g) ??
    [];
  const strings = parts.slice(parts.indexOf("/") + 1).map((part) => part.slice(1, -1));
  const text = strings
    .join("")
    .replace(/\\(?:([\da-f]{1,6}) ?|(.))/gi, (_, code, plain) => plain ?? String.fromCodePoint(parseInt(code, 16)));
  return /^(inline|contents)$/.test(style.display) ? inShownCase(text, style) : ` ${inShownCase(text, style)} `;
}

/** Whether an element with this `display` stays on the line. @param {string} display */
export function isInline(display) {
  return display.startsWith("inline") || display === "contents" || display.startsWith("ruby") || display === "math";
}

/** An element's style, unless nothing in it is rendered. @param {Element} element */
export function styleIfLaidOut(element) {
  const style = getComputedStyle(element);
  if (element.checkVisibility() || style.display === "contents") return style;
  return null;
}

/** The children that are rendered as content. @param {Element} element @returns {Iterable<Node>} */
export function contentOf(element) {
  const tag = element.localName;
  if (OPAQUE.has(tag)) return [];
  if (tag === "details" && !element.hasAttribute("open")) return element.querySelectorAll(":scope > summary");
  return element.getAttribute("hidden") === "until-found" ? [] : childrenOf(element);
}

/** Gathers text into lines, and hands each on when it ends. */
export class LineWriter {
  line = "";
  /**
   * The style of an inline element that has just begun or ended, whose margin may stand for a space.
   *
   * @type {[CSSStyleDeclaration, "Left" | "Right"][]}
   */
  edges = [];

  /** @param {(line: string) => void} emit */
  constructor(emit) {
    this.emit = emit;
  }

  /** @param {string} text @param {CSSStyleDeclaration} style Of the element that holds it. */
  write(text, style) {
    const isBlank = !/\S/.test(text);
    const collapse = style.getPropertyValue("white-space-collapse");
    if (isBlank && collapse === "collapse" && !text.includes("\u00a0")) return this.space();
    if (style.visibility !== "visible") return undefined;
    const shown = inShownCase(text, style).replace(UNREADABLE, "");
    if (/^\S/.test(shown) && /\S$/.test(this.line.slice(-1)) && this.hasGap()) this.space();
    this.edges = [];
    const lines = collapse === "collapse" ? [shown] : shown.split("\n");
    const keepsSpaces = collapse === "preserve" || collapse === "break-spaces";
    for (const [index, line] of lines.entries()) {
      if (index > 0) this.break();
      const words = keepsSpaces ? line : line.replace(/[ \t\n\r\f]+/g, " ");
      if (!keepsSpaces && words.startsWith(" ")) this.space();
      this.line += (keepsSpaces ? words : words.replace(/^ /, "")).replaceAll("\u00a0", " ");
    }
    return undefined;
  }

  hasGap() {
    return this.edges.some(
      ([style, side]) => parseFloat(style[`margin${side}`]) + parseFloat(style[`padding${side}`]) >= 3,
    );
  }

  /** @param {CSSStyleDeclaration} style @param {"Left" | "Right"} side */
  edge(style, side) {
    if (this.line) this.edges.push([style, side]);
  }

  space() {
    if (this.line && !this.line.endsWith(" ")) this.line += " ";
  }

  /** Ends the line, even an empty one, as `<br>` does. */
  break() {
    this.emit(this.line.trimEnd());
    this.line = "";
    this.edges = [];
  }

  /** Ends the line if it holds anything, as the edge of a block does. */
  end() {
    if (this.line) this.break();
  }
}

/**
 * Hands `emit` the lines of an element's text, until it returns false. The cells of a row share a line.
 *
 * @param {Element} root @param {(line: string) => boolean} emit
 */
export function readLines(root, emit) {
  let isWanted = true;
  const writer = new LineWriter((line) => (isWanted &&= emit(line)));
  /** @param {Element} element */
  const read = (element) => {
    const style = styleIfLaidOut(element);
    if (!style) return;
    if (element.localName === "br") return writer.break();
    const display = style.display;
    const isCell = display === "table-cell";
    const isBlock = !isCell && (!isInline(display) || element.localName === "text");
    if (isBlock) writer.end();
    else if (isCell && element.previousElementSibling) writer.line = `${writer.line.trimEnd()}\t`;
    else writer.edge(style, "Left");
    if (element instanceof HTMLSelectElement)
      writer.write([...element.selectedOptions].map((it) => it.label).join(", "), style);
    for (const child of contentOf(element)) {
      if (!isWanted) return;
      if (child instanceof Text) writer.write(child.data, style);
      else if (child instanceof Element) read(child);
    }
    if (isBlock) writer.end();
    else writer.edge(style, "Right");
  };
  read(root);
  writer.end();
}

/** An element's text, which may stop soon after `most` characters. @param {Element} element */
export function textOf(element, most = Infinity) {
  /** @type {string[]} */
  const lines = [];
  let length = 0;
  readLines(element, (line) => {
    lines.push(line);
    length += line.length + 1;
    return length < most;
  });
  return lines.join("\n");
}
