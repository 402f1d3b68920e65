/**
 * Looks at the element of an action, before and after it, for the ways in which agent-browser would report a success
 * that is none. It returns a verdict, or `undefined` for no objection.
 *
 * @this {any} The element.
 * @param {"before" | "after"} when
 * @param {{action: string | null, values: string[]}} intent
 */
export default function vet(when, intent) {
  const { action, values } = intent;
  /** @param {string} why */
  const refuse = (why) => ({ refused: why.toWellFormed() });
  /** @param {string} text */
  const quote = (text) => JSON.stringify(text.slice(0, 200));
  const [wanted = ""] = values;
  // A date field shows in a snapshot as its parts, which are inside the field itself.
  const host = this.getRootNode?.().host;
  const element = host?.localName === "input" ? host : (this.control ?? this);
  const FORMATS = {
    date: "2025-12-31",
    time: "23:59",
    "datetime-local": "2025-12-31T23:59",
    month: "2025-12",
    week: "2025-W52",
    color: "#ff8800",
    range: "a number in its range",
  };
  const format =
    element.localName === "input" ? FORMATS[/** @type {keyof typeof FORMATS} */ (element.type)] : undefined;
  /** @param {HTMLOptionElement} option @param {string} value */
  const is = (option, value) =>
    option.value === value || option.textContent?.trim() === value || option.label === value;

  /** Such a field takes no typing. The prototype's setter gets past a framework's wrapper, so that it sees a change. */
  const setValue = () => {
    const trial = element.cloneNode();
    trial.value = wanted;
    if (trial.value.toLowerCase() !== wanted.toLowerCase().replace(" ", "t"))
      return refuse(`That ${element.type} field takes a value like ${format}.`);
    element.focus();
    Reflect.set(Object.getPrototypeOf(element), "value", wanted, element);
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return "set";
  };

  const beforeTyping = () => {
    if (element.localName === "select") return refuse("That is a list. Use `select`.");
    if (element.readOnly) return refuse("That field is read-only.");
    if (/^(?:checkbox|radio|file|button|submit)$/.test(element.type))
      return refuse(`That is a ${element.type} control. Use \`check\`, \`click\` or \`upload\`.`);
    if (format) return setValue();
    if (action === "fill" && !("value" in element) && !element.isContentEditable)
      return refuse("That element takes no text. Name the field itself.");
    this.focus();
    // agent-browser can empty only a real field. What is selected is replaced.
    if (action === "fill" && this.isContentEditable) this.ownerDocument.getSelection().selectAllChildren(this);
    // Text goes to whatever has the focus, which would be another field.
    const focused = this.ownerDocument.activeElement;
    const isElsewhere =
      !this.matches(":focus-within") &&
      !element.matches(":focus-within") &&
      !focused?.contains(this.isContentEditable ? this : null);
    return isElsewhere &&
      (!element.checkVisibility({ visibilityProperty: true }) ||
        element.closest("[inert]") ||
        element.ownerDocument.querySelector(":modal"))
      ? refuse("That field is hidden or covered by a dialog, so it cannot be typed into.")
      : undefined;
  };

  const beforeSelecting = () => {
    if (!element.options) return refuse("That is not a <select>. Click it, then click the option.");
    const options = /** @type {HTMLOptionElement[]} */ ([...element.options]).filter(
      (option) => !option.matches(":disabled"),
    );
    const missing = values.find((value) => !options.some((option) => is(option, value)));
    if (missing === undefined) return undefined;
    return refuse(
      `No option that can be chosen is ${quote(missing)}. There are: ${options
        .slice(0, 30)
        .map((option) => quote(option.label))
        .join(", ")}`,
    );
  };

  /** What holds the checked state: the element, its label's control, or a box inside it. */
  const box = () =>
    element.matches("[type=checkbox], [type=radio], [aria-checked]")
      ? element
      : (element.closest("label")?.control ?? element.querySelector("[type=checkbox], [type=radio]"));
  const isAsWanted = () =>
    (box().localName === "input" ? box().checked : box().ariaChecked === "true") === (action === "check");

  const isShown = () => {
    const { width, height } = this.getBoundingClientRect();
    return width > 0 && height > 0 && this.checkVisibility({ visibilityProperty: true });
  };

  const beforeChecking = () => {
    if (!box()) return refuse("That is no checkbox, radio button or switch. Use `click`.");
    if (isShown()) return undefined;
    // A box that a style sheet has replaced by a picture is not under any pointer.
    if (!isAsWanted()) box().click();
    return "set";
  };

  const beforeClicking = () => {
    if (!isShown()) return refuse("That element is not visible. Open what holds it, or name another.");
    const link = this.closest("a");
    // The one kind of link that Chrome hands to another program without asking.
    if (link?.protocol === "mailto:")
      return refuse(`That would open the person's mail program. It links to ${quote(link.href)}.`);
    return getComputedStyle(this).pointerEvents === "none" && !this.parentElement?.closest("a, button, label, [role]")
      ? refuse("That element is disabled: it takes no clicks.")
      : undefined;
  };

  const afterFilling = () => {
    const held = String(element.isContentEditable ? element.innerText : element.value);
    /** @param {string} text */
    const plain = (text) => text.replace(/\s+/g, " ").trim();
    /** @param {string} text */
    const bare = (text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
    if (plain(held) === plain(wanted) || (format && held.toLowerCase() === wanted.toLowerCase().replace(" ", "t")))
      return undefined;
    return { [bare(wanted) && bare(held).includes(bare(wanted)) ? "became" : "holds"]: held.toWellFormed() };
  };

  if (when === "before") {
    if (!this.isConnected)
      return refuse('That ref is stale: its element has left the page. Run ["snapshot"] and use a new ref.');
    if (!action) return undefined;
    if (element.closest(":is(button, input, select, textarea, option):disabled, [aria-disabled=true]"))
      return refuse("That element is disabled.");
    if (action === "fill" || action === "type") return beforeTyping();
    if (action === "select") return beforeSelecting();
    return action === "click" ? beforeClicking() : beforeChecking();
  }
  if (!element.isConnected) return undefined;
  if (action === "fill") return afterFilling();
  if (
    action === "select" &&
    !values.every((value) => [...element.selectedOptions].some((option) => is(option, value)))
  ) {
    return refuse(`The choice did not stick: the list shows ${quote(element.selectedOptions[0]?.label ?? "")}.`);
  }
  if (action?.endsWith("check") && !isAsWanted()) return refuse(`It did not stick: one click did not ${action} it.`);
  return undefined;
}
