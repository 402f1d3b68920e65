// What the four editors' pages share.
import { save } from "./report.js";

export const root = /** @type {HTMLElement} */ (document.getElementById("root"));
export const FIRST_TEXT = "An old draft";

/** Reports the editor's own document, and adds a button that saves it. @param {() => string} read */
export function watch(read) {
  Object.defineProperty(window.reported, "text", { get: read, enumerable: true });
  const button = Object.assign(document.createElement("button"), { textContent: "Publish" });
  const output = document.createElement("output");
  button.addEventListener("click", async () => (output.textContent = await save({ text: read() })));
  document.body.append(button, output);
}
