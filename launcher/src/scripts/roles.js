/** An element's role, by WAI-ARIA and the HTML Accessibility API Mappings. */

import { listensFor } from "./listeners.js";
import { CLICK } from "./listens.js";

/** @param {string} list */
const words = (list) => new Set(list.split(/\s+/));

/** The roles of things that a person operates. */
export const CONTROLS =
  words(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  scrollbar searchbox slider spinbutton switch tab textbox treeitem`);

/** The roles whose own words name them. */
export const NAMED_BY_CONTENT = words(`button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio
  switch tab tooltip treeitem`);

export const CELLS = words("cell columnheader gridcell rowheader");

/** The roles that hold other things. Their content is no part of an ancestor's name. */
export const CONTAINERS =
  words(`alert alertdialog application article banner blockquote complementary contentinfo dialog
  document feed figure form grid group iframe listbox log main marquee menu menubar navigation note radiogroup search
  separator status table tablist tabpanel timer toolbar tree treegrid`);

const OTHERS = words("image list listitem meter progressbar region row");

export const KNOWN_ROLES = [
  ...new Set([CONTROLS, NAMED_BY_CONTENT, CELLS, CONTAINERS, OTHERS].flatMap((roles) => [...roles])),
];

/** Roles that say nothing a reader of the tree needs. */
const PLAIN = words(`caption code definition deletion emphasis generic insertion mark math paragraph rowgroup strong
  subscript superscript term time`);

/** @type {Record<string, string>} */
const SYNONYMS = {
  img: "image",
  directory: "list",
  "doc-noteref": "link",
  "doc-backlink": "link",
  "doc-biblioref": "link",
};

const BY_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    blockquote: "blockquote",
    button: "button",
    details: "group",
    dialog: "dialog",
    fieldset: "group",
    figure: "figure",
    form: "form",
    frame: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    iframe: "iframe",
    li: "listitem",
    main: "main",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    option: "option",
    output: "status",
    progress: "progressbar",
    search: "search",
    section: "region",
    summary: "button",
    table: "table",
    textarea: "textbox",
    tr: "row",
    ul: "list",
    video: "video",
    audio: "audio",
    canvas: "canvas",
  }),
);

/** @type {Record<string, string>} */
const BY_INPUT_TYPE = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

/** @param {HTMLInputElement} input */
function inputRole(input) {
  if (input.type === "checkbox" && input.hasAttribute("switch")) return "switch";
  const role = BY_INPUT_TYPE[input.type] ?? "textbox";
  return input.list && (role === "textbox" || role === "searchbox") ? "combobox" : role;
}

/** @param {Element} cell */
function cellRole(cell) {
  if (cell.localName === "th") {
    const scope = cell.getAttribute("scope") ?? (cell.parentElement?.querySelector(":scope > td") ? "row" : "col");
    return scope.startsWith("row") ? "rowheader" : "columnheader";
  }
  return "cell";
}

/** The outermost element of a region that can be typed in. @param {Element} element */
export function isEditingHost(element) {
  if (!(element instanceof HTMLElement)) return false;
  if (Reflect.get(element, "editContext")) return true;
  const mayBeHost = element.hasAttribute("contenteditable") || element === document.body;
  return (
    mayBeHost && element.isContentEditable && (element === document.body || !element.parentElement?.isContentEditable)
  );
}

/** @param {Element} element */
function implicitRole(element) {
  const tag = element.localName;
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") || listensFor(element) & CLICK
        ? "link"
        : "";
    case "input":
      return inputRole(/** @type {HTMLInputElement} */ (element));
    case "select": {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.multiple || select.size > 1 ? "listbox" : "combobox";
    }
    case "img":
    case "svg":
      return "image";
    case "td":
    case "th":
      return cellRole(element);
    case "header":
    case "footer":
      if (element.closest("article, aside, main, nav, section")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    default:
      return BY_TAG.get(tag) ?? (isEditingHost(element) ? "textbox" : "");
  }
}

/** The role, or "" for an element that has none worth a line. @param {Element} element */
export function roleOf(element) {
  const declared = element.getAttribute("role");
  for (const word of declared ? declared.toLowerCase().split(/\s+/) : []) {
    const role = Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word] : word;
    if (role === "none" || role === "presentation") {
      // A control stays one, whatever it declares.
      const implicit = implicitRole(element);
      return CONTROLS.has(implicit) || implicit === "iframe" ? implicit : "";
    }
    if (PLAIN.has(role)) return isEditingHost(element) ? "textbox" : "";
    if (KNOWN_ROLES.includes(role)) return role;
  }
  return implicitRole(element);
}
