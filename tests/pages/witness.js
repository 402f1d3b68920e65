// Records the real input that a page gets, so that a benchmark can tell whether an "ok" was true.
// It is evaluated before each action: it names the new elements, and forgets the last action's events.
(() => {
  const EVENTS = ["pointerdown", "pointerup", "pointermove", "dblclick", "drop", "keydown", "scroll"];

  /** A label stands for its control, and so does the box drawn for a transparent field. @param {EventTarget} target */
  function namesOf(target) {
    const fields = [...(target.children ?? [])].filter((it) => it.localName === "input" && getComputedStyle(it).opacity === "0");
    return [target, target.control, ...fields].map((it) => it?.dataset?.witness);
  }

  /** @param {Event} event */
  function record(event) {
    if (event.isTrusted) window.witness.events.push({ type: event.type, path: event.composedPath().flatMap(namesOf) });
  }

  /** @param {string} name */
  function stateOf(name) {
    const element = window.witness.elements.get(name);
    return {
      value: element.value ?? null,
      focused: element.matches(":focus-within"),
      checked: element.matches("[role=switch][aria-checked]") ? element.ariaChecked : String(element.checked ?? element.ariaChecked),
      selected: [...(element.selectedOptions ?? [])].map((option) => option.label),
    };
  }

  /** @param {Document | ShadowRoot} root */
  function nameElements(root) {
    // An editor redraws content that someone else has touched.
    for (const element of root.querySelectorAll(":not([contenteditable] *)")) {
      if (element.shadowRoot) nameElements(element.shadowRoot);
      if (window.witness.elements.get(element.dataset.witness) === element) continue;
      element.dataset.witness = `w${window.witness.elements.size}w`;
      window.witness.elements.set(element.dataset.witness, element);
    }
  }

  if (!window.witness) {
    window.witness = { elements: new Map(), stateOf };
    for (const type of EVENTS) addEventListener(type, record, { capture: true, passive: true });
  }
  window.witness.events = [];
  nameElements(document);
})();
