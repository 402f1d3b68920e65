import { javascript } from "@codemirror/lang-javascript";
import { basicSetup, EditorView } from "codemirror";
import { FIRST_TEXT, root, watch } from "./editor.js";

const view = new EditorView({ doc: FIRST_TEXT, parent: root, extensions: [basicSetup, javascript()] });
watch(() => view.state.doc.toString());
