import { exampleSetup } from "prosemirror-example-setup";
import "prosemirror-menu/style/menu.css";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";
import { FIRST_TEXT, root, watch } from "./editor.js";

const doc = schema.node("doc", null, schema.node("paragraph", null, schema.text(FIRST_TEXT)));
const view = new EditorView(root, { state: EditorState.create({ doc, plugins: exampleSetup({ schema }) }) });
watch(() => view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n"));
