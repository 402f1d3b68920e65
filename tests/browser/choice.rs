//! A command reaches exactly one element, and says which, or else lists those that it might have meant.

use serde_json::json;

use crate::{Browser, has, reference};

#[test]
fn the_best_match_is_chosen_and_named() {
    let mut b = Browser::start();
    b.show_body(
        "<body onclick='hit(event.target.id)'><p id=prose>Press Save to keep it</p><h2 id=heading>Save</h2>\
         <button id=save>Save</button><button id=all>Delete all</button><button id=one>Delete</button>\
         <nav hidden><button id=unseen>Pricing</button></nav><nav><button id=seen>Pricing</button></nav>\
         <button id=upper style='text-transform:uppercase'>Confirm</button>",
    );
    let reply = b.ok(json!([
        ["find", "text", "Delete", "click"],
        ["find", "role", "button", "--name", "Delete"],
        ["find", "text", "Save", "click"],
        ["find", "text", "Pricing", "click"],
        ["find", "text", "CONFIRM", "click"],
        ["click", "nav button"],
    ]));
    has(&reply, &["find text chose button \"Delete\" [ref=e"]);
    assert_eq!(b.hits(), "one one save seen upper seen");
    has(
        &b.error(json!([["find", "text", "Delet", "--exact"]])),
        &["No element matches"],
    );
}

#[test]
fn equal_matches_are_listed_and_none_is_pressed() {
    let mut b = Browser::start();
    b.show_body("<p>Milk <button onclick='hit(1)'>Remove</button><p>Tea <button onclick='hit(2)'>Remove</button>");
    for command in [
        json!(["find", "text", "Remove", "click"]),
        json!(["click", "button"]),
    ] {
        has(
            &b.error(json!([command])),
            &[
                "2 elements match",
                "in \"Milk Remove\"",
                "in \"Tea Remove\"",
            ],
        );
    }
    assert_eq!(b.hits(), "");
    let listed = b.error(json!([["click", "button"]]));
    b.ok(json!([
        ["click", reference(&listed, "Tea")],
        ["find", "first", "button"],
        ["find", "nth", 1, "button"]
    ]));
    assert_eq!(b.hits(), "2 1 2");
    has(
        &b.ok(json!([["get", "text", "p"]])),
        &["2 elements match; this is the first", "Milk"],
    );
    has(
        &b.error(json!([["click", "button:has-text('x')"]])),
        &["not a ref, CSS or XPath"],
    );
}

#[test]
fn shadow_roots_of_every_kind_are_entered() {
    let mut b = Browser::start();
    let page = b.show_body(
        "<div id=made>Slotted</div>\
         <div><template shadowrootmode=closed><button id=declared onclick='hit(`declared`)'>Declared</button></template></div>\
         <script>made.attachShadow({mode: 'closed'}).innerHTML = \
         '<button class=deep onclick=\"hit(`made`)\"><slot></slot> word</button><label>Town <input></label>'</script>",
    );
    has(
        &page,
        &[
            "button \"Slotted word\"",
            "textbox \"Town\"",
            "button \"Declared\"",
        ],
    );
    b.ok(json!([
        ["click", ".deep"],
        ["find", "text", "Declared", "click"],
        ["find", "label", "Town", "fill", "Oslo"]
    ]));
    assert_eq!(b.hits(), "made declared");
    assert_eq!(b.text(json!(["get", "value", "input"])), "Oslo");
}

#[test]
fn an_options_label_beats_its_value() {
    let mut b = Browser::start();
    b.show_body(
        "<select id=count onchange='hit(this.selectedOptions[0].label)'><option value=0>1<option value=1>2<option value=2>3</select>\
         <select id=town><option value=us>Paris<option value=fr>Paris</select>",
    );
    b.ok(json!([
        ["select", "#count", "2"],
        ["select", "#count", "0"],
        ["select", "#town", "fr"]
    ]));
    assert_eq!(b.hits(), "2 1");
    has(
        &b.error(json!([["select", "#town", "Paris"]])),
        &["\"us\", \"fr\""],
    );
}

#[test]
fn a_ref_lasts_as_long_as_its_element() {
    let mut b = Browser::start();
    let page = b.show_body(
        "<button onclick='hit(`kept`); document.body.prepend(document.createElement(`button`))'>Keep</button>\
         <script>onbeforeunload = (event) => event.preventDefault()</script>",
    );
    let keep = reference(&page, "Keep");
    let elsewhere = b.site.page("/elsewhere", "").url("/elsewhere");
    b.ok(json!([
        ["click", keep],
        ["open", elsewhere],
        ["dialog", "dismiss"],
        ["click", keep]
    ]));
    assert_eq!(reference(&b.ok(json!([["snapshot"]])), "Keep"), keep);
    has(
        &b.error(json!([["tab", "new"], ["click", keep]])),
        &["another tab"],
    );
    b.ok(json!([["tab", "t1"], ["click", keep]]));
    assert_eq!(b.hits(), "kept kept kept");
}

#[test]
fn of_a_boxs_two_states_the_one_that_the_page_keeps_counts() {
    let mut b = Browser::start();
    b.show_body(
        "<input id=declared type=checkbox role=switch checked aria-checked=true \
          onclick='this.ariaChecked = this.ariaChecked !== `true`; hit(this.ariaChecked); return false'>\
         <input id=native type=checkbox aria-checked=false onchange='hit(this.checked)'>",
    );
    b.ok(json!([
        ["uncheck", "#declared"],
        ["uncheck", "#declared"],
        ["check", "#declared"],
        ["check", "#native"],
        ["check", "#native"],
        ["uncheck", "#native"]
    ]));
    assert_eq!(b.hits(), "false true true false");
}

#[test]
fn a_native_control_behind_a_drawn_one_is_no_rival() {
    let mut b = Browser::start();
    let page = b.show_body(
        "<select><option>Chile<option>Peru</select><div role=listbox><p role=option onclick='hit(`Peru`)'>Peru</div>\
         <div role=switch aria-checked=false onclick='hit(this.ariaChecked = true)'>\
         <input type=checkbox role=switch aria-label=Wifi></div>",
    );
    assert_eq!(page.matches("switch \"Wifi\"").count(), 1, "{page}");
    b.ok(json!([
        ["find", "role", "option", "click", "--name", "Peru"],
        ["find", "role", "switch", "check", "--name", "Wifi"]
    ]));
    assert_eq!(b.hits(), "Peru true");
}

#[test]
fn a_wrapper_with_the_label_of_its_field_is_no_rival() {
    let mut b = Browser::start();
    b.show_body(
        "<div aria-label=Date onclick=''><input aria-label=Date oninput='hit(this.value)'></div>",
    );
    b.ok(json!([["find", "label", "Date", "fill", "today"]]));
    assert_eq!(b.hits(), "today");
}
