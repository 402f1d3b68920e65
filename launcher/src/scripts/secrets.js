/** Which fields hold secrets, and how to keep a search from testing one. */

import { labelsOf, queryAll } from "./dom.js";

const CODE =
  /one.?time.?(?:code|pass|pin)|(?:^|[^a-z])(?:t?otp|mfa|2fa)(?:$|[^a-z])|two.?factor|passcode|(?:verif\w*|authenticat\w*|auth|sms).?code|验证码|驗證碼|認証コード|確認コード|인증\s?번호|bestätigungscode|code de vérification|código de verifica|код подтверждения/i;

/** The types of field that take a short answer. */
export const TYPED = ["text", "tel", "number", "email"];

/** A field stays secret when "show password" changes its type. @type {WeakSet<Element>} */
const secretFields = new WeakSet();

/** Matches every spelling of the secrets that are known. @type {RegExp | null} */
let known = null;

/** @param {string | null} pattern */
export function setKnownSecrets(pattern) {
  if (pattern !== (known?.source ?? null)) known = pattern ? new RegExp(pattern, "gu") : null;
}

export function knowsSecrets() {
  return known !== null;
}

/** Text to search in: no search finds a secret, or a part of one. @param {string} text */
export function concealed(text) {
  return known ? text.replace(known, "•••") : text;
}

/** What an element's attributes call it, with `camelCase` split into words. @param {Element} element */
export function attributeWords(element) {
  return ["name", "id", "autocomplete", "aria-label", "placeholder", "alt", "title", "data-testid"]
    .map((name) => element.getAttribute(name) ?? "")
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2");
}

/** @param {HTMLInputElement} field */
export function fieldWords(field) {
  const labels = labelsOf(field).map((label) => label.textContent);
  return `${attributeWords(field)} ${labels.join(" ")}`;
}

/** One of a row of boxes that take a character each. @param {HTMLInputElement} field */
function isCodeBox(field) {
  const row = field.maxLength === 1 ? (field.parentElement?.parentElement ?? field.parentElement) : null;
  const boxes = row?.querySelectorAll('input[maxlength="1"]').length ?? 0;
  return boxes >= 4 && boxes <= 8;
}

/** @param {HTMLInputElement} field */
export function isCode(field) {
  return TYPED.includes(field.type) && (CODE.test(fieldWords(field)) || isCodeBox(field));
}

/** @param {Element} field */
export function isSecret(field) {
  if (!(field instanceof HTMLInputElement)) return false;
  if (secretFields.has(field)) return true;
  // Not `new-password`, which many ordinary fields have only to keep suggestions away.
  const isPassword = field.type === "password" || field.autocomplete.endsWith("current-password");
  if (isPassword || isCode(field)) secretFields.add(field);
  return secretFields.has(field);
}

/** What the secret fields hold. An empty field is not judged, unless it could lose its type before it is. */
export function heldSecrets() {
  const fields = /** @type {HTMLInputElement[]} */ (queryAll("input"));
  const secret = fields.filter((field) => (field.value || field.type === "password") && isSecret(field));
  return secret.map((field) => field.value).filter(Boolean);
}

/** @param {Document | ShadowRoot} root */
export function mayHoldSecret(root) {
  return known !== null || [...root.querySelectorAll("input[value]")].some(isSecret);
}

/**
 * Copies of nodes, outside the page, in which no attribute or text holds a secret.
 *
 * @param {Iterable<Node>} nodes
 * @returns {{holder: Element, originals: Map<Element, Element>}} The element that holds the copies, and what each copy is of.
 */
export function concealedCopy(nodes) {
  const inert = document.implementation.createHTMLDocument();
  const holder = inert.createElement("div");
  /** @type {Map<Element, Element>} */
  const originals = new Map();
  /** @param {Node} node @param {Node} copy */
  const conceal = (node, copy) => {
    if (copy instanceof CharacterData) copy.data = concealed(copy.data);
    if (!(node instanceof Element && copy instanceof Element)) return;
    originals.set(copy, node);
    const value = isSecret(node) ? /** @type {HTMLInputElement} */ (node).value : null;
    for (const attribute of copy.attributes) {
      const isMirror =
        value !== null &&
        attribute.value !== "" &&
        (attribute.name === "value" || (attribute.value === value && attribute.name.startsWith("data-")));
      attribute.value = isMirror ? "•••" : concealed(attribute.value);
    }
    for (const [index, child] of node.childNodes.entries()) conceal(child, copy.childNodes[index]);
  };
  for (const node of nodes) conceal(node, holder.appendChild(inert.importNode(node, true)));
  return { holder, originals };
}
