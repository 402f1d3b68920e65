//! Keys are real, and a field or editor ends up holding exactly what was asked for.

use serde_json::json;

use crate::{Browser, has, on_both_versions};

#[test]
fn each_character_is_a_key() {
    on_both_versions(|b| {
        b.show_body("<input onkeyup='hit(`${event.key}:${event.keyCode}`)'>");
        b.ok(json!([
            ["type", "input", "Tu+"],
            ["keyboard", "type", "ré"],
            ["press", "F2"]
        ]));
        assert_eq!(b.hits(), "T:84 u:85 +:187 r:82 é:0 F2:113");
        assert_eq!(b.text(json!(["get", "value", "input"])), "Tu+ré");
        has(&b.error(json!([["press", "Entr"]])), &["is not a key"]);

        b.show_body("<input maxlength=3>");
        has(
            &b.error(json!([["type", "input", "abcdef"]])),
            &["holds \"abc\""],
        );
        b.show_body("<input value=kept onkeydown='return false'>");
        has(
            &b.error(json!([["type", "input", "x"]])),
            &["holds \"kept\""],
        );
    });
}

#[test]
fn keys_do_not_follow_a_page_that_leaves() {
    let mut b = Browser::start();
    b.site
        .page("/next", "<input autofocus oninput='fetch(`/wrong`)'>");
    b.show_body("<input oninput='location = `/next`'>");
    has(
        &b.error(json!([["type", "input", "x".repeat(2000)]])),
        &["before this was finished"],
    );
    assert!(b.site.requests_to("/wrong").is_empty());
}

#[test]
fn the_applications_own_state_equals_the_text() {
    on_both_versions(|b| {
        b.show_body(
            "<input id=field value=old oninput='hit(`[${this.value}]`)' onchange='hit(`changed`)'><input id=other>\
             <div id=editor role=textbox tabindex=0 style='white-space:pre'>old</div>\
             <script>const context = editor.editContext = new EditContext({text: 'old'});\
             context.ontextupdate = () => editor.textContent = context.text</script>",
        );
        b.ok(json!([
            ["fill", "#field", "new"],
            ["fill", "#field", ""],
            ["focus", "#other"]
        ]));
        assert_eq!(b.hits(), "[new] changed [] changed");
        b.ok(json!([["fill", "#editor", "if (a) {\n  b\n}"]]));
        assert_eq!(
            b.text(json!(["get", "text", "#editor"])),
            "if (a) {\n  b\n}"
        );
    });
}

#[test]
fn a_mixed_box_is_unchecked_or_refused() {
    let mut b = Browser::start();
    b.show_body(
        "<div id=cycles role=checkbox aria-checked=mixed onclick='this.ariaChecked = this.ariaChecked != `true`'>All</div>\
         <div id=stuck role=checkbox aria-checked=mixed>Stuck</div><input type=radio checked>",
    );
    b.ok(json!([["uncheck", "#cycles"]]));
    assert_eq!(
        b.text(json!(["get", "attr", "#cycles", "aria-checked"])),
        "false"
    );
    has(&b.error(json!([["uncheck", "#stuck"]])), &["still mixed"]);
    has(
        &b.error(json!([["uncheck", "input"]])),
        &["by checking another"],
    );
}

#[test]
fn a_page_that_listens_for_the_keyboards_events_gets_them_from_a_fill() {
    let mut b = Browser::start();
    let note = "(event) => hit(`${event.type}:${event.isTrusted}`)";
    for (listening, heard) in [
        (String::new(), ""),
        (
            format!("addEventListener('beforeinput', {note})"),
            "beforeinput:true ",
        ),
        (
            format!("field.addEventListener('textInput', {note})"),
            "textInput:true ",
        ),
        (
            format!("document.onbeforeinput = {note}"),
            "beforeinput:true ",
        ),
        (
            "field.setAttribute('onbeforeinput', 'hit(`markup`)')".to_owned(),
            "markup ",
        ),
    ] {
        b.show_body(&format!(
            "<input id=field value=old><script>field.oninput = {note}; {listening}</script>"
        ));
        b.ok(json!([["fill", "#field", "new"]]));
        assert_eq!(b.hits(), format!("{heard}input:true"), "{listening}");
        assert_eq!(b.text(json!(["get", "value", "#field"])), "new");
    }
}

#[test]
fn a_fill_replaces_the_value_that_the_focus_brings_up() {
    let mut b = Browser::start();
    b.show_body("<input value='$1,200' onfocus='queueMicrotask(() => this.value = `1200`)'>");
    b.ok(json!([["fill", "input", "35"]]));
    assert_eq!(b.text(json!(["get", "value", "input"])), "35");
}

#[test]
fn each_fill_of_a_batch_is_waited_for_and_read_back() {
    let mut b = Browser::start();
    b.show_body(
        "<input id=first oninput='setTimeout(() => second.disabled = false, 200)'>\
         <input id=second disabled oninput='setTimeout(() => this.value = `mine`, 200)'>\
         <input id=third oninput='hit(`third`)'>",
    );
    let reply = b.error(json!([
        ["fill", "#first", "a"],
        ["fill", "#second", "b"],
        ["fill", "#third", "c"]
    ]));
    has(&reply, &["fill: ok", "holds \"mine\""]);
    assert_eq!(b.hits(), "");
}

#[test]
fn a_fill_that_the_page_answers_with_a_dialog_is_done_once() {
    let mut b = Browser::start();
    b.show_body("<input oninput='alert(`Sure?`); hit(this.value)'>");
    has(&b.ok(json!([["fill", "input", "Ada"]])), &["Sure?"]);
    b.ok(json!([["dialog", "accept"]]));
    assert_eq!(b.hits(), "Ada");

    b.show_body("<input onbeforeinput='' onfocus='this.onfocus = null; alert(`Mind`)'>");
    has(
        &b.error(json!([["fill", "input", "Ada"]])),
        &["before this was finished"],
    );
}

#[test]
fn a_fill_in_a_frame_that_is_then_busy_is_still_read_back() {
    let mut b = Browser::start();
    b.site.page(
        "/card",
        "<input oninput='setTimeout(() => { this.value = ``; scheduler.postTask(() => scheduler.postTask(() => {\
         for (const end = Date.now() + 900; Date.now() < end; ); }), {priority: `background`}) })'>",
    );
    let page = b.show_body(&format!(
        "<iframe src='{}'></iframe>",
        b.other_site("/card")
    ));
    let field = crate::reference(&page, "textbox");
    has(
        &b.error(json!([["fill", field, "4111"]])),
        &["did not stick"],
    );
}

#[test]
fn a_text_that_the_page_deals_out_over_several_fields_has_stuck() {
    let mut b = Browser::start();
    b.show_body(
        "<input id=a oninput='[a.value, z.value] = [a.value.slice(0, 4), a.value.slice(4, 8)]'><input id=z>",
    );
    b.ok(json!([["fill", "#a", "41112222"]]));
    has(
        &b.error(json!([["fill", "#a", "411122223333"]])),
        &["holds \"4111\""],
    );
}
