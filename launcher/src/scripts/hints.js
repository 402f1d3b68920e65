/** Says what a wordless thing looks like. */

import { ancestry } from "./dom.js";
import { squeeze, textOf } from "./text.js";
import { isRendered } from "./visibility.js";

const FIELDS = "input, textarea, select, [role=combobox], [role=textbox], [role=slider], [contenteditable]";

/** @type {Record<string, string>} */
const COLOUR_NAMES = {
  "000000": "black",
  ffffff: "white",
  ff0000: "red",
  "00ff00": "lime",
  "008000": "green",
  "0000ff": "blue",
  ffff00: "yellow",
  ffa500: "orange",
  800080: "purple",
  ff00ff: "magenta",
  "00ffff": "cyan",
  808080: "grey",
  ffc0cb: "pink",
  a52a2a: "brown",
  808000: "olive",
};

/** @param {Element} element @param {CSSStyleDeclaration} style */
function colourOf(element, style) {
  const isShape = element instanceof SVGElement;
  const written = isShape ? element.getAttribute("fill") : /** @type {HTMLElement} */ (element).style?.backgroundColor;
  if (written && /^[a-z]+$/.test(written) && !/^(none|transparent|inherit)$/.test(written)) return written;
  const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(isShape ? style.fill : style.backgroundColor)?.slice(1) ?? [];
  const hex = channels.map((channel) => Number(channel).toString(16).padStart(2, "0")).join("");
  return hex && (COLOUR_NAMES[hex] ?? `#${hex}`);
}

/** The name of the picture that an element shows. @param {Element} element @param {CSSStyleDeclaration} style */
function pictureOf(element, style) {
  // A sheet of many icons is shifted to show one of them, and its name tells none from the next.
  const background = /-\d+px/.test(style.backgroundPosition) ? "" : style.backgroundImage;
  const styled = /url\("([^"]{1,500})"\)/.exec(`${style.content} ${background} ${style.maskImage}`)?.[1];
  const link =
    element.localName === "use" ? (element.getAttribute("href") ?? element.getAttribute("xlink:href")) : null;
  const address = element.getAttribute("src") ?? link ?? styled ?? "";
  return /^(data|blob):/.test(address) ? "" : (address.split("?")[0].split(/[/#]/).pop() ?? "");
}

/** Classes that say nothing of what a thing is. */
const NOISE = [
  // Made up by a build.
  /^(css|sc|jsx|svelte|ng|Mui)-|[^\w-]|\d{3}|^.{33}/,
  // For layout.
  /^-?[a-z]{1,2}-\d|^(fa[srlb]?|btn|icon|flex|block|inline|relative|absolute)$/,
  // For a look or a passing state.
  /-(corner|state|widget|size|fontSize|colou?r|variant)|(^|-)(focus|focused|hover|hovered|horizontal|vertical)$/,
];

/** @param {Element} element */
function telling(element) {
  return [...element.classList].filter((name) => !NOISE.some((noise) => noise.test(name))).slice(-2);
}

/** The words of a label that stands before a field, but that the page has not tied to it. @param {Element} field */
function looseLabel(field) {
  for (const box of ancestry(field).slice(0, 4)) {
    const before = box.previousElementSibling;
    if (!before?.matches("label, th, dt, legend")) continue;
    const other = before instanceof HTMLLabelElement ? before.control : null;
    return other && isRendered(other) && !box.contains(other) ? "" : squeeze(textOf(before, 60));
  }
  return "";
}

/** A few words by which to tell a wordless thing from the next. @param {Element} element */
export function hintOf(element) {
  const loose = element.matches(FIELDS) ? looseLabel(element) : "";
  if (loose) return loose.slice(0, 60);
  const style = getComputedStyle(element);
  const parts = [element, ...[...element.querySelectorAll("img, svg, use, i, span")].slice(0, 3)];
  const first = (/** @type {(part: Element) => string | null | undefined} */ read) =>
    parts.map(read).find(Boolean) ?? "";
  const attribute = (/** @type {string} */ name) => first((part) => part.getAttribute(name));
  const picture = first((part) => pictureOf(part, getComputedStyle(part)));
  const label =
    attribute("title") ||
    attribute("aria-label") ||
    attribute("data-icon") ||
    attribute("data-date") ||
    attribute("data-testid") ||
    attribute("name");
  const isShape = element instanceof SVGElement && element.localName !== "svg";
  const isBox = !picture && !element.firstChild && !element.matches("input, textarea, button, svg");
  const inner = element.hasAttribute("contenteditable")
    ? []
    : parts
        .slice(1)
        .map(telling)
        .find((names) => names.length > 0);
  const classes = [...telling(element), ...(inner ?? []).slice(-1)].slice(-2).join(" ");
  const id = /^[\w-]{1,32}$/.test(element.getAttribute("id") ?? "") ? element.getAttribute("id") : "";
  const colour = isShape || isBox ? colourOf(element, style) : "";
  const words = [colour, isShape ? element.localName : "", picture, label || (picture ? "" : classes) || id];
  return words.filter(Boolean).join(" ").slice(0, 60);
}
