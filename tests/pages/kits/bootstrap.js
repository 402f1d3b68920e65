import "bootstrap/dist/css/bootstrap.css";
import "bootstrap/dist/js/bootstrap.bundle.js";
import { report } from "../widgets/report.js";

/** @param {string} id @param {string} type @param {(target: any) => void} listener */
const on = (id, type, listener) => document.getElementById(id).addEventListener(type, (event) => listener(event.target));

for (const id of ["number", "slider"]) on(id, "change", (field) => report(id, field.valueAsNumber));
for (const id of ["checkbox", "switch"]) on(id, "change", (box) => report(id, box.checked));
on("radio", "change", (radio) => report("radio", radio.id));
on("forget", "click", () => report("tabs", "forgotten"));
on("reset", "click", () => report("accordion", "Shipping"));
on("menu", "click", (item) => report("menu", item.textContent));
on("apply", "click", () => report("dialog", document.querySelector("#name").value));
