//! What a snapshot makes of the habits of component libraries, and where a press on such a thing goes.

use serde_json::json;

use crate::{Browser, has, lacks, reference};

/// Clicks the element that the snapshot of `html` describes so, and returns the title, which the page's handlers set.
#[track_caller]
fn title_after_click(browser: &mut Browser, html: &str, element: &str) -> String {
    let snapshot = browser.show("/", html);
    browser.ok(json!([
        ["click", reference(&snapshot, element)],
        ["get", "title"]
    ]))
}

#[test]
fn names_and_roles_follow_chrome_where_the_rules_leave_room() {
    let snapshot = Browser::start().show(
        "/",
        r#"<div role=tab>Notes<div title="Close it" style="width:9px;height:9px"></div></div>
        <a href=#><span title="Choose a date" style="padding:9px"></span></a>
        <svg style=display:none><symbol id=bird><title>Share</title><path d="M0 0h9v9z"/></symbol></svg>
        <button><svg><use href=#bird /></svg></button>
        <textarea aria-label=Notes></textarea>
        <a id=next>Next</a><a>Nowhere</a><script>next.addEventListener("click", () => {})</script>"#,
    );
    has(
        &snapshot,
        &[
            "tab \"Notes\" [",
            "hint=\"Choose a date\"",
            "link \"Next\"",
            "type=textarea",
            "button \"Share\"",
        ],
    );
    lacks(&snapshot, "link \"Nowhere\"");
}

#[test]
fn a_hint_comes_from_what_tells_one_icon_from_the_next() {
    let snapshot = Browser::start().show(
        "/",
        r#"<style>i { display:inline-block; width:16px; height:16px; background:url(sheet.png) -32px -16px }</style>
        <button><i class="ui-icon-trash ui-corner-all ui-state-default css-1x2y3z"></i></button>"#,
    );
    has(&snapshot, &["hint=\"ui-icon-trash\""]);
}

#[test]
fn what_only_repeats_a_control_has_no_line() {
    let snapshot = Browser::start().show(
        "/",
        r#"<style>.hand { cursor:pointer }</style>
        <div class=hand title=Save><button>Save</button></div>
        <div class=hand><button>One</button><button>Two</button></div>
        <div id=label onclick=void(0)>Market</div><div role=combobox aria-labelledby=label>Peru</div>
        <div role=tab><span class=hand>Devices</span></div>
        <button aria-label=More><span role=img aria-label=ellipsis>…</span></button>
        <div role=toolbar tabindex=0 aria-label=Empty style="height:9px"></div>
        <p><a href=#>Today</a> | <a href=#>Now</a></p>
        <textarea aria-hidden=true tabindex=-1></textarea>"#,
    );
    has(
        &snapshot,
        &[
            "button \"Save\"",
            "button \"Two\"",
            "combobox \"Market\"",
            "tab \"Devices\"",
            "button \"More\"",
        ],
    );
    for repeat in ["clickable", "ellipsis", "Empty", "|", "textbox"] {
        lacks(&snapshot, repeat);
    }
}

#[test]
fn what_the_pointer_needs_has_a_ref_though_it_is_hidden_from_screen_readers() {
    let mut browser = Browser::start();
    let chip = r#"<div role=button>later
        <svg class=cross aria-hidden=true width=16 height=16 onclick="document.title='removed'"></svg></div>"#;
    has(
        &title_after_click(&mut browser, chip, "cross"),
        &["removed"],
    );

    let branch = r#"<div role=tree onclick="document.title=event.target.className"><div role=treeitem aria-expanded=false>
        <div class=twisty aria-hidden=true style="cursor:pointer;width:16px;height:16px"></div>Music</div></div>"#;
    let snapshot = browser.show("/branch", branch);
    has(&snapshot, &["treeitem \"Music\""]);
    has(
        &title_after_click(&mut browser, branch, "twisty"),
        &["twisty"],
    );
}

#[test]
fn the_items_of_a_list_have_refs_when_the_box_round_it_listens() {
    let files = r#"<div onclick="document.title='opened '+event.target.textContent"><h2>Files</h2>
        <ul><li>notes.txt</li><li>sales.csv</li></ul></div>"#;
    has(
        &title_after_click(&mut Browser::start(), files, "sales.csv"),
        &["opened sales.csv"],
    );
}

#[test]
fn a_press_goes_to_the_part_that_a_person_sees() {
    let mut browser = Browser::start();
    let tab = r#"<div role=tab style="display:inline-block;padding:9px"><a href=# onclick="document.title='chosen'">Devices</a></div>"#;
    has(
        &title_after_click(&mut browser, tab, "tab \"Devices"),
        &["chosen"],
    );

    let select = r#"<div style="position:relative;height:30px" onmousedown="document.title='opened'">
        <input role=combobox aria-label=Toppings style="position:absolute;opacity:0;z-index:-1">
        <input aria-hidden=true tabindex=-1 style="position:absolute;opacity:0;z-index:-1"></div>"#;
    has(
        &title_after_click(&mut browser, select, "combobox"),
        &["opened"],
    );
}

#[test]
fn a_panel_that_is_shut_for_everyone_is_left_out_and_one_in_view_is_not() {
    let snapshot = Browser::start().show(
        "/",
        r#"<div inert style="height:0;overflow:hidden"><button>Folded</button></div>
        <nav aria-hidden=true style="position:fixed;left:-200px;width:200px"><button>Drawer</button></nav>
        <main inert><p>Behind a dialog</p></main>"#,
    );
    has(&snapshot, &["Behind a dialog"]);
    lacks(&snapshot, "Folded");
    lacks(&snapshot, "Drawer");
}

#[test]
fn a_search_of_a_long_table_finds_what_its_markup_does_not_spell_out() {
    let mut browser = Browser::start();
    let rows = "<tr><td>Order<td><button>Ship</button>".repeat(200);
    browser.show(
        "/",
        &format!(
            r#"<style>.late::after {{ content:"Overdue" }}</style><span id=gift hidden>Wrap</span>
            <table><tr><td>Kettle one, Wrap, typed, inner, checkbox{rows}
            <tr><td>Ket<b>tle</b> two<tr><td><input id=note><tr><td id=host><tr><td><input type=checkbox>
            <tr><td><button aria-labelledby=gift></button><tr><td><i class=late></i></table>
            <script>note.value = "ty" + "ped"; host.appendChild(document.createElement("p")).attachShadow({{mode:"closed"}}).append("inner " + "two")</script>"#
        ),
    );
    for (needle, line) in [
        ("kettle", "Kettle two"),
        ("typed", "textbox"),
        ("inner", "inner two"),
        ("checkbox", "checked=false"),
        ("wrap", "button \"Wrap"),
        ("overdue", "Overdue"),
    ] {
        has(
            &browser.ok(json!([["snapshot", "--grep", needle]])),
            &["<page-text>", line],
        );
    }
}

#[test]
fn a_list_that_opens_at_the_press_does_not_take_the_release_for_a_choice() {
    let mut browser = Browser::start();
    let snapshot = browser.show(
        "/",
        r#"<title>nothing chosen</title><button id=market>Market</button><script>
        market.onpointerdown = () => {
            market.style.marginLeft = "2px";
            document.body.insertAdjacentHTML("beforeend", `<div role=listbox style="position:fixed;top:0;left:0">
                <div role=option style="padding:40px" onmouseup="document.title='Brazil chosen'">Brazil</div></div>`);
        }</script>"#,
    );
    let opened = browser.ok(json!([["click", reference(&snapshot, "Market")]]));
    has(&opened, &["option \"Brazil\""]);
    lacks(&opened, "! ");
    has(&browser.ok(json!([["get", "title"]])), &["nothing chosen"]);
}

#[test]
fn a_hover_waits_for_its_delay_though_the_library_has_other_timers_like_it() {
    let mut browser = Browser::start();
    let snapshot = browser.show(
        "/",
        r"<button id=music style=margin:200px>Music</button><script>
        const later = (work) => setTimeout(() => work(), 300);
        const poll = () => later(poll);
        poll();
        music.onmouseenter = () => later(() => music.after('Jazz'))</script>",
    );
    has(
        &browser.ok(json!([["hover", reference(&snapshot, "Music")]])),
        &["Jazz"],
    );
}

#[test]
fn a_press_on_what_flickers_under_the_pointer_is_done_or_refused() {
    let mut browser = Browser::start();
    browser.show(
        "/",
        r#"<title>missed</title><style>button:hover { visibility:hidden }</style>
        <button onclick="document.title='pressed'">More</button>"#,
    );
    let reply = browser.call(json!([["click", "button"]]));
    let title = browser.ok(json!([["get", "title"]]));
    assert_eq!(reply.is_error, title.contains("missed"), "{}", reply.text);
}

#[test]
fn an_empty_day_of_a_calendar_has_a_ref() {
    let mut b = Browser::start();
    let page = b.show_body(
        "<table role=grid width=300><tr height=50><td role=gridcell aria-labelledby=none data-date=2030-02-09>\
         <td role=gridcell></table><script>document.onmouseup = (event) => hit(event.target.dataset.date)</script>",
    );
    assert_eq!(page.matches("gridcell").count(), 1, "{page}");
    b.ok(json!([["click", reference(&page, "2030-02-09")]]));
    assert_eq!(b.hits(), "2030-02-09");
}

#[test]
fn a_field_without_a_name_has_the_label_before_it_as_its_hint() {
    let mut b = Browser::start();
    b.show_body(
        "<p><label>Licence</label><span><input class=search></span>\
         <p><label for=town>Town</label><input name=zip><input id=town>",
    );
    let controls = b.text(json!(["snapshot", "-i"]));
    has(
        &controls,
        &["[ref=e1] hint=\"Licence\"", "[ref=e2] hint=\"zip\""],
    );
}

#[test]
fn a_box_that_takes_the_keyboard_is_not_the_wrapper_of_its_arrow() {
    let mut b = Browser::start();
    let page = b.show_body(
        "<div class=picker tabindex=0 style='cursor:pointer' onclick='hit(`opened`)'>\
         <div role=img aria-label=arrow style='width:20px;height:20px' onmousedown=''></div></div>",
    );
    b.ok(json!([["click", reference(&page, "clickable")]]));
    assert_eq!(b.hits(), "opened");
}
