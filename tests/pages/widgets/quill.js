import Quill from "quill";
import "quill/dist/quill.snow.css";
import { FIRST_TEXT, root, watch } from "./editor.js";

const quill = new Quill(root, { theme: "snow" });
quill.setText(FIRST_TEXT);
// Quill ends every document with a line break.
watch(() => quill.getText().slice(0, -1));
