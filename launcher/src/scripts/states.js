/** The states and the value of a control. */

import { ancestry, referenced } from "./dom.js";
import { isEditingHost } from "./roles.js";
import { squeeze, textOf } from "./text.js";
import { isRendered } from "./visibility.js";

/**
 * @typedef {object} States Each is missing unless it applies.
 * @property {string} [checked]
 * @property {string} [pressed]
 * @property {string} [expanded]
 * @property {boolean} [selected]
 * @property {boolean} [disabled]
 * @property {boolean} [readonly]
 * @property {boolean} [required]
 * @property {boolean} [multiple]
 * @property {boolean} [modal]
 * @property {boolean} [busy]
 * @property {boolean} [focused]
 * @property {boolean} [active]
 * @property {string} [invalid] The message that goes with it, which may be empty.
 * @property {string} [current]
 * @property {string} [sort]
 * @property {string} [level]
 * @property {string} [type]
 * @property {string} [min]
 * @property {string} [max]
 * @property {string} [placeholder]
 */

export const CHECKABLE = /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/;
const RANGES = /^(slider|spinbutton|progressbar|meter|scrollbar|separator)$/;

/** The types of input that the role does not tell apart, and that take a value of their own form. */
const SPECIAL_TYPES = /^(password|file|date|time|datetime-local|month|week|color|textarea)$/;

/** @param {Element} element @param {string} name */
function aria(element, name) {
  return element.getAttribute(`aria-${name}`)?.trim().toLowerCase() || undefined;
}

/** An attribute's value, unless it says that the state does not apply. @param {Element} element @param {string} name */
function ariaIfOn(element, name) {
  const value = aria(element, name);
  return value && !/^(false|none|undefined)$/.test(value) ? value : undefined;
}

/** The state that each box had when its own and its declared state last agreed. @type {WeakMap<Element, boolean>} */
const agreedStates = new WeakMap();

/**
 * A page may keep only one of a box's `checked` and `aria-checked` up to date. That is the one that has changed.
 *
 * @param {HTMLInputElement} box
 */
function isChecked(box) {
  const declared = aria(box, "checked");
  if (declared !== "true" && declared !== "false") return box.checked;
  if (declared === String(box.checked)) agreedStates.set(box, box.checked);
  else if (agreedStates.has(box)) return !agreedStates.get(box);
  return box.checked;
}

/** "true", "false" or "mixed"; undefined for what cannot be checked. @param {Element} element @param {string} role */
export function checkedState(element, role) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    const isMixed = element.type === "checkbox" && (element.indeterminate || aria(element, "checked") === "mixed");
    return isMixed ? "mixed" : String(isChecked(element));
  }
  const declared = aria(element, "checked");
  if (declared === "true" || declared === "mixed") return declared;
  return declared === "false" || CHECKABLE.test(role) ? "false" : undefined;
}

/** @param {Element} element */
export function isDisabled(element) {
  return ancestry(element).some((it) => {
    // A disabled fieldset disables its fields, which then match themselves, but not its links.
    return (it.matches(":disabled") && it.localName !== "fieldset") || aria(it, "disabled") === "true";
  });
}

/** @param {Element} element */
export function isField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

/** Why a field is invalid; undefined if it is not. One that is only still empty is not. @param {Element} element */
function invalidMessage(element) {
  if (ariaIfOn(element, "invalid")) {
    const [messages, descriptions] = ["aria-errormessage", "aria-describedby"].map((it) =>
      referenced(element, it).filter(isRendered),
    );
    return squeeze((messages.length > 0 ? messages : descriptions).map((it) => textOf(it, 300)).join(" "));
  }
  if (!(isField(element) || element instanceof HTMLSelectElement) || element.validity.valid) return undefined;
  return element.willValidate && (element.value || element.matches(":user-invalid"))
    ? element.validationMessage
    : undefined;
}

/** @param {Element} element */
function expandedState(element) {
  if (element.localName === "summary") return String(element.parentElement?.hasAttribute("open"));
  const declared = aria(element, "expanded");
  return declared === "true" || declared === "false" ? declared : undefined;
}

/**
 * The states that any element can declare.
 *
 * @param {Element} element
 * @param {string} role
 * @returns {States}
 */
function declaredStates(element, role) {
  if (!element.getAttributeNames().some((name) => name.startsWith("aria-"))) return {};
  return {
    pressed: /^(true|false|mixed)$/.exec(aria(element, "pressed") ?? "")?.[0],
    expanded: expandedState(element),
    selected: aria(element, "selected") === "true" || undefined,
    disabled: aria(element, "disabled") === "true" || undefined,
    readonly: (aria(element, "readonly") === "true" && !role.endsWith("cell")) || undefined,
    required: aria(element, "required") === "true" || undefined,
    multiple: aria(element, "multiselectable") === "true" || undefined,
    modal: aria(element, "modal") === "true" || undefined,
    busy: aria(element, "busy") === "true" || undefined,
    invalid: invalidMessage(element),
    current: ariaIfOn(element, "current"),
    sort: ariaIfOn(element, "sort"),
    level: role === "heading" ? aria(element, "level") : undefined,
    min: RANGES.test(role) ? aria(element, "valuemin") : undefined,
    max: RANGES.test(role) ? aria(element, "valuemax") : undefined,
  };
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 * @returns {States}
 */
export function statesOf(element, role, name) {
  const states = declaredStates(element, role);
  const tag = element.localName;
  states.checked = checkedState(element, role);
  if (/^h[1-6]$/.test(tag) && role === "heading") states.level ??= tag[1];
  if (tag === "summary") states.expanded = expandedState(element);
  if (tag === "dialog" && element.matches(":modal")) states.modal = true;
  if (element.matches(":disabled")) states.disabled = true;
  if (element instanceof HTMLOptionElement) states.selected = element.selected || undefined;
  if (isField(element) || element instanceof HTMLSelectElement) {
    if (element.required) states.required = true;
    if (element.hasAttribute("multiple")) states.multiple = true;
    states.invalid = invalidMessage(element);
  }
  if (isField(element)) {
    if (element.readOnly) states.readonly = true;
    if (SPECIAL_TYPES.test(element.type)) states.type = element.type;
    const placeholder = squeeze(element.placeholder);
    if (placeholder && placeholder !== name && !element.value) states.placeholder = placeholder;
  }
  if (element instanceof HTMLInputElement && RANGES.test(role)) {
    states.min ??= element.min || undefined;
    states.max ??= element.max || undefined;
  }
  return states;
}

/** What a control holds; undefined for an element that holds no value. @param {Element} element @param {string} role */
export function valueOf(element, role) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && element.type === "file") {
    return [...(element.files ?? [])].map((file) => file.name).join(", ");
  }
  if (RANGES.test(role)) {
    const isTyped = isField(element) && element.type !== "range";
    const isGauge = element instanceof HTMLProgressElement || element instanceof HTMLMeterElement;
    const own = isField(element) || (isGauge && element.hasAttribute("value")) ? String(element.value) : undefined;
    return isTyped ? own : (element.ariaValueText ?? own ?? element.ariaValueNow ?? undefined);
  }
  if (isField(element)) return /^(textbox|searchbox|combobox)$/.test(role) ? element.value : undefined;
  if (!isEditingHost(element)) return undefined;
  return Reflect.get(element, "editContext")?.text ?? textOf(element);
}
