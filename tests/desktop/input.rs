//! Input reaches the element that the model meant and does only what was asked, or it is refused.
//! The form itself says what was done to it.

use aus_core::os::process::{Process, Signal};
use aus_rig::{Mcp, Reply};
use serde_json::{Value, json};

use crate::session::{Session, index};
use crate::{act, read};

struct Form {
    mcp: Mcp,
    app: Process,
    /// The tree that the model read at the start.
    tree: String,
    session: Session,
}

impl Form {
    /// Its second field, "Message", has the focus.
    fn open() -> Self {
        let mut session = Session::start();
        let app = session.run("form.py", "form", 400);
        let mut mcp = Mcp::start(&session.sandbox);
        let tree = read(&mut mcp, "form").ok();
        Self {
            mcp,
            app,
            tree,
            session,
        }
    }

    fn act(&mut self, tool: &str, mut arguments: Value) -> Reply {
        arguments["app"] = "form".into();
        act(&mut self.mcp, tool, &arguments)
    }

    fn click(&mut self, label: &str) -> Reply {
        let element = index(&self.tree, label).to_owned();
        self.act("click", json!({"element_index": element}))
    }

    fn set(&mut self, label: &str, value: impl Into<Value>) -> Reply {
        let element = index(&self.tree, label).to_owned();
        self.act(
            "set_value",
            json!({"element_index": element, "value": value.into()}),
        )
    }

    fn type_text(&mut self, text: &str) -> Reply {
        self.act("type_text", json!({"text": text}))
    }

    fn change_by_itself(&self, signal: Signal) {
        assert!(self.app.signal(signal));
        self.session.wait_for("form", "changed");
    }

    /// Everything done to the form. A press of "Send" is waited for first, so that nothing is still on its way.
    fn effects(&mut self) -> Vec<String> {
        self.click("Send").ok();
        self.session.wait_for("form", "pressed Send");
        let mut notes = self.session.notes("form");
        notes.retain(|note| !note.starts_with("active") && note != "pressed Send");
        notes
    }
}

/// The control for the two tests below.
#[test]
fn the_sidecar_alone_types_in_the_first_field_and_submits_on_a_click() {
    let form = Form::open();
    let mut alone = form.session.sidecar_alone();
    alone.call("get_app_state", json!({"app": "form"})).ok();
    alone
        .call("type_text", json!({"app": "form", "text": "hello"}))
        .ok();
    form.session.wait_for("form", "To is 'hello'");
    let field = index(&form.tree, "Message");
    alone
        .call("click", json!({"app": "form", "element_index": field}))
        .ok();
    form.session.wait_for("form", "submitted from Message");
}

#[test]
fn text_goes_to_the_field_with_the_focus() {
    let mut form = Form::open();
    assert!(form.type_text("héllo").ok().contains("its caret may be"));
    form.type_text(" 世界").ok();
    let effects = form.effects();
    assert_eq!(effects.last().unwrap(), "Message is 'héllo 世界'");
    assert!(
        effects.iter().all(|it| it.starts_with("Message is")),
        "{effects:?}"
    );
}

#[test]
fn a_click_on_a_field_focuses_it_and_submits_nothing() {
    let mut form = Form::open();
    form.click("Code").ok();
    form.type_text("12").ok();
    assert_eq!(form.effects(), ["Code is '12'"]);
}

#[test]
fn a_value_is_read_back() {
    let mut form = Form::open();
    assert!(form.set("Code", 1234).ok().starts_with("App="));
    let cut = form.set("Code", "567890").error();
    assert!(cut.contains(r#"it shows "5678""#), "{cut}");
    let hidden = form.set("Secret", "hunter2").ok();
    assert!(hidden.contains("not confirmed"), "{hidden}");
    assert!(!hidden.contains("hunter2"), "{hidden}");
}

#[test]
fn text_that_would_lose_its_spaces_is_refused() {
    let mut form = Form::open();
    for refusal in [form.type_text("a ").error(), form.set("To", " a").error()] {
        assert!(refusal.to_lowercase().contains("nothing ran"), "{refusal}");
    }
    assert_eq!(form.effects(), [""; 0]);
}

#[test]
fn a_click_on_a_disabled_button_says_that_nothing_changed() {
    let mut form = Form::open();
    let reply = form.click("Locked").ok();
    assert!(reply.starts_with("[The tree has not changed"), "{reply}");
    assert_eq!(form.effects(), [""; 0]);
}

#[test]
fn an_element_that_has_moved_is_still_the_one_that_is_clicked() {
    let mut form = Form::open();
    form.change_by_itself(Signal::SIGUSR1);
    assert_eq!(form.effects(), ["changed"]);
}

#[test]
fn a_point_that_now_shows_something_else_is_not_clicked() {
    let mut form = Form::open();
    let (x, y) = crate::session::middle(&form.tree, "To");
    form.change_by_itself(Signal::SIGUSR1);
    let refusal = form.act("click", json!({"x": x, "y": y})).error();
    assert!(refusal.contains("Nothing ran"), "{refusal}");
    assert_eq!(form.effects(), ["changed"]);
}

#[test]
fn a_window_that_has_opened_since_gets_no_input() {
    let mut form = Form::open();
    form.change_by_itself(Signal::SIGUSR2);
    let refusal = form.type_text("hello").error();
    assert!(refusal.contains("have changed"), "{refusal}");
    let second = read(&mut form.mcp, "form").ok();
    assert!(
        second.contains("second window") && !second.contains("hello"),
        "{second}"
    );
}

#[test]
fn a_field_under_another_window_is_not_clicked() {
    let mut form = Form::open();
    form.session.open("cover", 400);
    let cover = [
        "-r",
        "cover window",
        "-b",
        "add,maximized_vert,maximized_horz",
    ];
    form.session.display.wmctrl(&cover);
    aus_rig::eventually("the cover fills the screen", || {
        form.session.display.wmctrl(&["-lG"]).contains(" 2800 ")
    });
    let refusal = form.click("To").error();
    assert!(refusal.contains("on top"), "{refusal}");
    assert_eq!(form.effects(), [""; 0]);
    assert_eq!(form.session.notes("cover"), ["active True"]);
}
