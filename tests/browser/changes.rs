//! A call that ends with an action says what that changed.

use serde_json::json;

use crate::{Browser, has, lacks, page_text, reference};

#[test]
fn new_changed_and_removed_nodes_are_shown_with_refs_that_work() {
    let mut b = Browser::start();
    b.show_body(
        "<button id=menu aria-expanded=false>File</button><p id=hint>Nothing chosen</p><button id=idle>Idle</button>\
         <ul role=menu hidden><li role=menuitem onclick='hit(`saved`)'>Save</ul>\
         <script>menu.onclick = () => { menu.ariaExpanded = true; hint.remove(); document.querySelector('ul').hidden = false }</script>",
    );
    let opened = b.ok(json!([["click", "#menu"]]));
    let expected = "~ button \"File\" [ref=e1] expanded=true focused\n+ menu\n+  menuitem \"Save\" [ref=e3]\n- \"Nothing chosen\"";
    assert_eq!(page_text(&opened), expected);
    b.ok(json!([["click", reference(&opened, "Save")]]));
    assert_eq!(b.hits(), "saved");
    assert_eq!(
        b.ok(json!([["click", "#idle"]])),
        "click: ok\nNothing changed in the page's text or controls."
    );
    lacks(
        &b.ok(json!([["click", "#idle"], ["get", "title"]])),
        "changed",
    );
}

#[test]
fn messages_are_told_even_when_they_have_gone() {
    let mut b = Browser::start();
    b.show_body(
        "<p role=alert id=note></p><form><input aria-label=Mail required><button id=send>Send</button></form>\
         <button id=stays onclick='note.textContent = `Saved`; setTimeout(() => note.textContent = ``, 4000)'>Stays</button>\
         <button id=flash onclick='note.textContent = `Copied`; setTimeout(() => note.textContent = ``, 100)'>Flash</button>\
         <button id=ask onclick='if (confirm(`Sure?`)) this.textContent = `Deleted`'>Delete</button>",
    );
    has(&b.ok(json!([["click", "#flash"]])), &["! \"Copied\""]);
    has(&b.ok(json!([["click", "#stays"]])), &["alert: Saved"]);
    has(
        &b.ok(json!([["click", "#send"]])),
        &["textbox \"Mail\" [ref=", "Please fill out this field"],
    );
    b.ok(json!([["click", "#ask"]]));
    has(
        &b.ok(json!([["dialog", "accept"]])),
        &["~ button \"Deleted\""],
    );
}

#[test]
fn what_was_entered_and_what_ticks_are_not_news() {
    let mut b = Browser::start();
    b.show_body(
        "<p id=clock></p><p id=ticker></p><input id=name><input id=box type=checkbox><select><option>A<option>B</select>\
         <button onclick='setTimeout(() => 0, 200)'>Wait</button>\
         <script>let n = 0; setInterval(() => { clock.textContent = `Up for ${++n}`; \
         ticker.textContent = ['Rain', 'Sun', 'Snow'][n % 3]; if (n == 5) hit('running') }, 30)</script>",
    );
    b.ok(json!([["wait", "--text", "Up for 1"], ["wait", 300]]));
    assert_eq!(
        b.ok(json!([["click", "button"]])),
        "click: ok\nNothing changed in the page's text or controls."
    );
    let entered = b.ok(json!([
        ["fill", "#name", "Ada"],
        ["check", "#box"],
        ["select", "select", "B"]
    ]));
    assert_eq!(
        entered,
        "fill: ok\ncheck: ok\nselect: ok\nNothing else changed."
    );
}

#[test]
fn a_great_change_is_bounded_with_the_alert_first() {
    let mut b = Browser::start();
    b.show_body(
        "<button>Load</button><div id=list></div><script>document.querySelector('button').onclick = () => {\
         list.innerHTML = Array.from({length: 900}, (_, n) => `<p><a href=#>Result ${n}</a>`).join('') + '<p role=alert>Partial results'}</script>",
    );
    let reply = b.ok(json!([["click", "button"]]));
    assert!(reply.len() <= 1536, "{} bytes", reply.len());
    assert!(
        page_text(&reply).starts_with("+ alert: Partial results\n+ link \"Result 0\""),
        "{reply}"
    );
    has(&reply, &["more lines changed"]);
}

#[test]
fn a_key_that_moves_the_focus_says_where_to() {
    let mut b = Browser::start();
    b.show_body("<input aria-label=First autofocus><button>Second</button>");
    b.ok(json!([["focus", "input"]]));
    assert_eq!(
        b.text(json!(["press", "Tab"])),
        "~ button \"Second\" [ref=e2] focused"
    );
}

#[test]
fn a_new_line_is_not_shown_inside_a_new_neighbour() {
    let mut b = Browser::start();
    b.show_body(
        "<button onclick='field.hidden = item.hidden = false'>Open</button><input id=field hidden>\
         <ul role=menu><li role=menuitem id=item hidden>New<li role=menuitem>Old</ul>",
    );
    has(
        &b.ok(json!([["click", "button"]])),
        &["\n+ textbox", "\n+ menuitem \"New\""],
    );
}

#[test]
fn an_old_alert_is_news_only_when_it_is_written_again() {
    let mut b = Browser::start();
    b.show_body(
        "<p role=alert id=note>Too short</p><button id=style onclick='note.className += ` moved`'>a</button>\
         <button id=again onclick='note.textContent = `Too short`'>b</button>",
    );
    lacks(&b.ok(json!([["click", "#style"]])), "Too short");
    has(&b.ok(json!([["click", "#again"]])), &["! \"Too short\""]);
}
