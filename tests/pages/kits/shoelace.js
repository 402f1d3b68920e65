import "@shoelace-style/shoelace/dist/shoelace.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import { COUNTRIES, TOPPINGS } from "../widgets/choices.js";
import { report } from "../widgets/report.js";

/** @param {string} id @returns {any} */
const byId = (id) => document.getElementById(id);

/** @param {string[]} names */
const options = (names) => names.map((name) => `<sl-option value="${name}">${name}</sl-option>`).join("");

/** @param {string} id @param {string} type @param {(event: any) => void} listener */
const on = (id, type, listener) => byId(id).addEventListener(type, listener);

byId("select").innerHTML = options(COUNTRIES);
byId("multiselect").innerHTML = options(TOPPINGS);
for (const id of ["select", "multiselect", "radio", "slider"]) on(id, "sl-change", () => report(id, byId(id).value));
for (const id of ["checkbox", "switch"]) on(id, "sl-change", () => report(id, byId(id).checked));
on("number", "sl-change", () => report("number", Number(byId("number").value)));
on("forget", "click", () => report("tabs", "forgotten"));
on("reset", "click", () => report("accordion", "Shipping"));
on("apply", "click", () => report("dialog", byId("name").value));
on("tree", "sl-selection-change", ({ detail }) => report("tree", detail.selection[0].textContent));
on("menu", "sl-select", ({ detail }) => {
  report("menu", detail.item.textContent);
  byId("dialog").open = detail.item.textContent === "Rename";
});
