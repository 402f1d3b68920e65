import { editor } from "monaco-editor";
import { FIRST_TEXT, root, watch } from "./editor.js";

root.style.height = "300px";
const view = editor.create(root, { value: FIRST_TEXT, language: "java" });
watch(() => view.getValue());
