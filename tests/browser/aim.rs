//! The pointer reaches what was named, or the command is refused.

use serde_json::json;

use crate::{Browser, has, lacks, on_both_versions, reference};

#[test]
fn a_click_lands_wherever_its_target_is() {
    on_both_versions(|b| {
        let page = b.show_body(
            "<p style='line-height:40px;width:200px' onclick='event.target == this && hit(`paragraph`)'>\
             Some words come first and <a href=#followed>then a link</a> ends it.</p>",
        );
        has(
            &b.ok(json!([["click", reference(&page, "link")]])),
            &["#followed"],
        );
        assert_eq!(b.hits(), "");

        let cities = (1..=15).map(|n| {
            format!(
                "<button style='display:block;height:30px' onclick='hit({n})'>City {n}</button>"
            )
        });
        b.show_body(&format!(
            "<div style='height:600px' onclick='event.target == this && hit(`panel`)'>\
             <div style='height:120px;overflow:auto'>{}</div></div>",
            cities.collect::<Vec<_>>().concat()
        ));
        b.ok(json!([
            ["find", "text", "City 11", "click"],
            ["find", "text", "City 1", "click"]
        ]));
        assert_eq!(b.hits(), "11 1");

        let page = b.show_body(
            "<header style='position:sticky;top:0;height:110px;background:#eee'>Header</header>\
             <div style='height:300px'></div><button onclick='hit(`under`)'>Under</button><div style='height:3000px'></div>\
             <script>scrollTo(0, 380)</script>",
        );
        b.ok(json!([["click", reference(&page, "Under")]]));
        assert_eq!(b.hits(), "under");

        b.show_body(
            "<div id=card style='width:200px;height:40px;position:relative' onclick='hit(event.target.id)'>Card\
             <button id=inner style='position:absolute;left:60px;width:80px;height:40px'>x</button></div>\
             <button id=turned style='margin:90px;rotate:45deg;width:200px' onclick='hit(`turned`)'>Turned</button>",
        );
        b.ok(json!([["click", "#card"], ["click", "#turned"]]));
        assert_eq!(b.hits(), "card turned");
    });
}

#[test]
fn what_comes_under_the_pointer_never_gets_the_click() {
    on_both_versions(|b| {
        let body = |width| {
            format!(
                "<style>button{{position:absolute;height:40px;width:60px}} div:hover #a{{width:{width}px;z-index:1}}</style>\
                 <div style='position:relative;width:120px;height:40px'>\
                 <button id=a onclick='hit(`a`)'>A</button><button id=b style='left:60px' onclick='hit(`b`)'>B</button></div>"
            )
        };
        b.show_body(&body(120));
        has(
            &b.error(json!([["click", "#b"]])),
            &["covered by button \"A\" [ref=e"],
        );
        assert_eq!(b.hits(), "");
        b.ok(json!([["mouse", "move", 500, 500]]));
        b.show_body(&body(100));
        b.ok(json!([["click", "#b"]]));
        assert_eq!(b.hits(), "b");

        b.show_body(
            "<button id=buy onclick='hit(`buy`)'>Buy</button>\
             <div role=dialog aria-label=Cookies style='position:fixed;inset:0;background:#fff'><button>Accept</button></div>",
        );
        has(
            &b.error(json!([["click", "#buy"]])),
            &["covered by dialog \"Cookies\" [ref=e"],
        );
        has(
            &b.error(json!([["mouse", "move", 50, 5000]])),
            &["outside the viewport"],
        );
        assert_eq!(b.hits(), "");
    });
}

#[test]
fn a_moving_target_is_waited_for() {
    let mut b = Browser::start();
    b.show_body(
        "<button id=open>Open</button><div id=panel style='height:0;background:#eee'></div>\
         <button id=next onclick='hit(panel.offsetHeight)'>Next</button>\
         <script>document.getElementById('open').onclick = () => { let height = 0; const timer = setInterval(() => {\
           panel.style.height = `${height += 5}px`; if (height == 400) clearInterval(timer) }, 13) }</script>",
    );
    b.ok(json!([["click", "#open"], ["click", "#next"]]));
    assert_eq!(b.hits(), "400");
}

#[test]
fn a_list_that_opened_under_the_pointer_gives_the_item_that_was_named() {
    let mut b = Browser::start();
    b.show_body(
        "<ul onclick='hit(active)'><li onmouseenter='active = `first`'>First<li id=second onmouseenter='active = `second`'>Second</ul>\
         <script>let active; onkeydown = () => addEventListener('mousemove', () => active = 'first', {once: true})</script>",
    );
    b.ok(json!([
        ["hover", "li:first-child"],
        ["press", "a"],
        ["click", "#second"]
    ]));
    assert_eq!(b.hits(), "second");
}

#[test]
fn a_loading_screen_is_waited_out() {
    let mut b = Browser::start();
    b.show_body(
        "<button onclick='hit(`pressed`)'>Go</button><div id=veil style='position:fixed;inset:0'>Loading</div>\
         <div style='height:3000px'></div><script>onkeydown = () => setTimeout(() => veil.remove(), 1100)</script>",
    );
    b.ok(json!([["press", "a"], ["click", "button"]]));
    assert_eq!(b.hits(), "pressed");
}

#[test]
fn no_input_opens_a_list_of_the_systems() {
    let mut b = Browser::start();
    b.show_body("<select style='position:fixed;left:0;top:0' onchange='hit(this.value)'><option>a<option disabled>b<option>c</select>");
    for input in [
        json!([["mouse", "move", 9, 9], ["mouse", "down"], ["mouse", "up"]]),
        json!([["press", "Space"]]),
        json!([["press", "Alt+ArrowDown"]]),
    ] {
        b.ok(input);
        has(
            &b.ok(json!([
                ["get", "count", "select:open"],
                ["get", "count", "select:focus"]
            ])),
            &["count: 0\nget count: 1"],
        );
    }
    b.ok(json!([["press", "ArrowDown"]]));
    assert_eq!(b.hits(), "c");
}

#[test]
fn each_button_of_the_mouse_clicks() {
    on_both_versions(|b| {
        b.site.page("/next", "<title>Next</title>");
        b.show_body(
            "<p id=row oncontextmenu='hit(`menu`)' ondblclick='hit(`twice`)'>Row</p><a href=/next>Next</a>\
             <select onchange='hit(this.value)'><option>one<option id=two>two</select>",
        );
        b.ok(json!([
            ["click", "#row", "--button", "right"],
            ["dblclick", "#row"]
        ]));
        has(
            &b.ok(json!([["click", "select"], ["click", "#two"]])),
            &["[\"select\", REF, OPTION]"],
        );
        assert_eq!(b.hits(), "menu twice two");
        let opened = b.ok(json!([
            ["click", "a", "--button", "middle"],
            ["wait", 300],
            ["tab", "list"]
        ]));
        has(&opened, &["t1 (current)", "t2 "]);
    });
}

#[test]
fn a_card_is_dropped_on_a_far_target() {
    on_both_versions(|b| {
        let page = b.show_body(
            "<div id=card draggable=true>Card</div><div style='height:1400px' onmousedown='hit(`spacer`)'></div>\
             <div id=bin style='height:80px' ondragover='return false' ondrop='hit(`dropped`)'>Bin</div><p id=wall>Wall</p>",
        );
        b.ok(json!([[
            "drag",
            reference(&page, "draggable \"Card"),
            reference(&page, "Bin")
        ]]));
        assert_eq!(b.hits(), "dropped");
        has(
            &b.error(json!([["drag", "#card", "#wall"]])),
            &["did not take the drop"],
        );

        b.show_body(
            "<p id=knob onpointerdown='held = true'>Knob</p><div style='height:1400px'></div>\
             <p id=end onpointerup='hit(held)'>End</p><script>let held = false</script>",
        );
        b.ok(json!([["drag", "#knob", "#end"]]));
        assert_eq!(b.hits(), "true");
    });
}

#[test]
fn the_wheel_moves_what_a_person_would_see_move() {
    on_both_versions(|b| {
        b.show_body(
            "<body style='margin:0'><nav style='position:fixed;width:100px;height:100px;overflow:auto'><p style='height:900px'>Side</nav>\
             <main style='height:100vh;overflow:auto'><div style='height:1200px'>Long</div></main>",
        );
        has(&b.ok(json!([["scroll", "down"]])), &["at 300 of 500 px."]);
        has(
            &b.ok(json!([["scroll", "down"]])),
            &["at 500 of 500 px, which is the end"],
        );
        has(
            &b.ok(json!([["scroll", "down"]])),
            &["nothing moved; it is at the end"],
        );
        let side = b.ok(json!([["scroll", "down", 50, "--selector", "nav"]]));
        has(&side, &["at 50 of"]);
        lacks(&side, "of 500 px");
    });
}

#[test]
fn frames_of_any_depth_and_site_are_reached() {
    on_both_versions(|b| {
        b.site.page(
            "/inner",
            "<div style='height:900px'></div><input aria-label=Card>\
             <button onclick='this.textContent = `Paid ${document.querySelector(`input`).value}`'>Pay</button>",
        );
        b.site.page(
            "/middle",
            &format!(
                "<p>Checkout</p><iframe src={}></iframe>",
                b.site.url("/inner")
            ),
        );
        let page = b.show_body(&format!(
            "<div style='height:1200px'></div>\
             <iframe src={} style='width:500px;height:300px;border:9px solid;transform:scale(.7) rotate(10deg)'></iframe>\
             <iframe id=blank></iframe><iframe sandbox srcdoc='<p>Sealed'></iframe>\
             <script>blank.contentDocument.body.innerHTML = '<p>Written'</script>",
            b.other_site("/middle")
        ));
        has(
            &page,
            &[
                "iframe [ref=e1]\n \"Checkout\"\n iframe",
                "\n  textbox \"Card\"",
                "\"Written\"",
                "\"Sealed\"",
            ],
        );
        let paid = b.ok(json!([
            ["fill", reference(&page, "Card"), "4242"],
            ["find", "text", "Pay", "click"]
        ]));
        has(&paid, &["~ button \"Paid 4242\""]);
        has(
            &b.text(json!(["get", "text"])),
            &["Checkout", "Paid 4242", "Sealed"],
        );
        assert_eq!(page_of_frame(b), "Checkout");
    });
}

fn page_of_frame(b: &mut Browser) -> String {
    let reply = b.ok(json!([
        ["frame", "e1"],
        ["get", "text", "p"],
        ["frame", "main"]
    ]));
    crate::page_text(&reply).to_owned()
}

#[test]
fn a_file_goes_through_the_chooser_that_a_button_opens() {
    on_both_versions(|b| {
        std::fs::write(b.sandbox.project().join("a.txt"), "words").unwrap();
        b.show_body(
            "<button id=pick>Attach</button><button id=other>Other</button><script>pick.onclick = () => {\
             const field = Object.assign(document.createElement('input'), {type: 'file'});\
             field.onchange = () => hit(`${field.files[0].name} ${field.files[0].size}`); field.click() }</script>",
        );
        lacks(
            &b.privileged(json!([["upload", "#pick", "a.txt"]])).ok(),
            "Use `upload`",
        );
        assert_eq!(b.hits(), "a.txt 5");
        has(
            &b.privileged(json!([["upload", "#pick", "a.txt", "a.txt"]]))
                .error(),
            &["takes one file"],
        );
        has(
            &b.privileged(json!([["upload", "#other", "a.txt"]])).error(),
            &["asked for no file"],
        );
    });
}

#[test]
fn a_button_that_is_drawn_anew_at_the_press_was_not_clicked() {
    let mut b = Browser::start();
    b.show_body(
        "<p><button id=redrawn onmousedown='this.outerHTML = this.outerHTML' onclick='hit(`click`)'>Save</button>\
         <p><button id=counted onmousedown='hit(`press`); this.outerHTML = this.outerHTML'>Add</button>",
    );
    has(
        &b.error(json!([["click", "#redrawn"]])),
        &["was not clicked"],
    );
    b.ok(json!([["click", "#counted"]]));
    assert_eq!(b.hits(), "press");
}

#[test]
fn a_control_may_leave_the_pointer_to_its_component_but_to_nothing_else() {
    let mut b = Browser::start();
    let page = b.show_body(
        "<div onclick='hit(`tab`)' style='width:min-content'><template shadowrootmode=open>\
         <button style='pointer-events:none'>Open</button></template></div>\
         <p onclick='hit(`row`)'><button id=off style='pointer-events:none'>Off</button></p>",
    );
    b.ok(json!([[
        "click",
        crate::reference(&page, "button \"Open\"")
    ]]));
    has(&b.error(json!([["click", "#off"]])), &["disabled"]);
    assert_eq!(b.hits(), "tab");
}

#[test]
fn a_click_on_a_placeholder_goes_to_the_field_that_lies_over_it() {
    let mut b = Browser::start();
    let field = "<input style='position:absolute;inset:0;background:none' onclick='hit(`field`)'>";
    b.show_body(&format!(
        "<div style='position:relative;width:200px'>{field}<div>Choose a licence</div></div>\
         <div style='position:relative;width:200px;margin-top:2000px'>{field}<div>Choose a template</div></div>\
         <div style='position:relative;width:200px'>{field}<button>Clear</button></div>"
    ));
    b.ok(json!([
        ["find", "text", "Choose a licence", "click"],
        ["find", "text", "Choose a template", "click"]
    ]));
    has(
        &b.error(json!([["click", "button"]])),
        &["covered by textbox"],
    );
    assert_eq!(b.hits(), "field field");
}
