import { globSync } from "node:fs";
import widgets from "../widgets/vite.config.js";

const input = globSync(`${import.meta.dirname}/*.html`);

export default { ...widgets, build: { ...widgets.build, rolldownOptions: { input } } };
