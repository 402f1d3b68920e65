// What the React pages share.
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { report } from "./report.js";

/** State that a test can read. @template T @param {string} name @param {T} initial */
export function useReported(name, initial) {
  const [value, setValue] = useState(initial);
  report(name, value);
  return /** @type {const} */ ([value, setValue]);
}

/** Shows the components one below the other. @param {import("react").FC[]} components */
export function show(...components) {
  const parts = components.map((Component, index) => (
    <div key={index} style={{ margin: 20 }}>
      <Component />
    </div>
  ));
  createRoot(document.getElementById("root")).render(parts);
}
