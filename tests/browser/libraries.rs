//! Real widget libraries and editors, each judged by the application's own state. `bench/browser` plays many more.

use std::fs;
use std::path::Path;

use aus_rig::site::Response;
use aus_rig::{Site, tools};
use serde_json::{Value, json};

use crate::{Browser, has, reference};

/// A page of `tests/pages/widgets`, and the last reply about it.
struct Page {
    browser: Browser,
    reply: String,
}

impl Page {
    /// `ready` is text that shows once the page has drawn itself.
    fn open(name: &str, ready: &str) -> Self {
        let mut browser = Browser::start();
        let built = tools::path("widgets/pages/widgets/dist");
        serve(&browser.site, "", &built);
        let url = browser.site.url(&format!("/{name}.html"));
        let reply = browser.ok(json!([
            ["open", url],
            ["wait", "--text", ready],
            ["snapshot"]
        ]));
        Self { browser, reply }
    }

    fn look(&mut self) -> &mut Self {
        self.reply = self.browser.ok(json!([["snapshot"]]));
        self
    }

    /// Acts on an element of the last reply, so an action must say what it brought up.
    #[track_caller]
    fn act(&mut self, verb: &str, element: &str, arguments: &[&str]) -> &mut Self {
        let target = reference(&self.reply, element);
        let command = [&[verb, &target], arguments].concat();
        self.reply = self.browser.ok(json!([command]));
        self
    }

    #[track_caller]
    fn click(&mut self, element: &str) -> &mut Self {
        self.act("click", element, &[])
    }

    /// Checks what the application believes.
    #[track_caller]
    fn holds(&mut self, key: &str, expected: &Value) -> &mut Self {
        let expected = json!(expected.to_string());
        let script =
            format!("JSON.stringify(reported.{key}) === {expected} ? 'as expected' : reported");
        let state = self.browser.privileged(json!([["eval", script]])).ok();
        has(&state, &["as expected"]);
        self.look()
    }
}

fn serve(site: &Site, prefix: &str, folder: &Path) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let file = entry.path();
        let path = format!("{prefix}/{}", entry.file_name().display());
        let kind = match file.extension().and_then(|extension| extension.to_str()) {
            Some("html") => "text/html",
            Some("js") => "text/javascript",
            Some("css") => "text/css",
            Some(_) => "application/octet-stream",
            None => {
                serve(site, &path, &file);
                continue;
            }
        };
        site.route(&path, move |_| {
            Response::new(200).set_body_raw(fs::read(&file).unwrap(), kind)
        });
    }
}

#[test]
fn muis_widgets_do_what_was_asked() {
    let mut page = Page::open("mui", "Accept terms");
    page.act("type", "combobox \"Country", &["Tur"])
        .click("option \"Turkey")
        .holds("autocomplete", &json!("Turkey"));
    page.click("combobox \"Market")
        .click("option \"Uganda")
        .holds("select", &json!("Uganda"));
    page.click("radio \"4 Stars").holds("rating", &json!(4));
    page.act("uncheck", "switch \"Email alerts", &[])
        .holds("switch", &json!(false));
    page.click("tab \"EGYPT").holds("tabs", &json!("Egypt"));

    page.click("button \"PROJECT").click("menuitem \"Rename");
    let apply = reference(&page.reply, "button \"APPLY");
    page.act("fill", "textbox \"New name", &["Atlas"]);
    page.browser.ok(json!([["click", apply]]));
    page.holds("dialog", &json!("Atlas"));
}

#[test]
fn radixs_widgets_do_what_was_asked() {
    let mut page = Page::open("radix", "Flight mode");
    page.click("button \"Options")
        .click("menuitem \"Export as")
        .click("menuitem \"CSV")
        .holds("dropdown", &json!("CSV"));
    page.click("combobox \"Country")
        .click("option \"Uganda")
        .holds("select", &json!("Uganda"));
    page.act("uncheck", "checkbox \"Select all", &[])
        .holds("checkbox", &json!(false));
    page.click("button \"Visit Turkey")
        .holds("area", &json!("Turkey"));
    page.act("hover", "link \"@ada", &[])
        .click("button \"Follow")
        .holds("card", &json!("followed"));
}

#[test]
fn jquery_uis_widgets_do_what_was_asked() {
    let mut page = Page::open("jquery-ui", "Single");
    page.act("type", "textbox \"Country", &["Tur"])
        .click("\"Turkey\"")
        .holds("autocomplete", &json!("Turkey"));
    page.click("textbox \"Arrival")
        .click("link \"Next")
        .look()
        .click("link \"9\"")
        .holds("datepicker", &json!("02/09/2030"));
    page.click("tab \"Shipping")
        .click("button \"Reset Shipping")
        .holds("accordion", &json!("Reset Shipping"));
    page.click("tab \"Devices")
        .click("button \"Forget devices")
        .holds("tabs", &json!("forgotten"));

    let last = reference(&page.reply, "\"Fold\"");
    page.act("drag", "\"Wash\"", &[&last])
        .holds("sortable", &json!(["Dry", "Fold", "Wash"]));
}

/// An editor that got this as typing would indent it, close its brackets and make a list.
const CODE: &str = "if (a < b) {\n    call(\"李\");\n\n}\n- end";

#[test]
fn an_editor_holds_exactly_what_it_was_filled_with() {
    for editor in ["codemirror", "monaco", "quill", "prosemirror"] {
        eprintln!("in {editor}");
        let mut page = Page::open(editor, "An old draft");
        for text in [CODE, "", "One line"] {
            page.act("fill", "textbox", &[text])
                .holds("text", &json!(text));
        }
    }
}
