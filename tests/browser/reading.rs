//! A snapshot shows what a person would see and could use, and little else.

use serde_json::json;

use crate::{Browser, has, lacks, page_text};

/// A snapshot's text with each ref's number left out.
fn lines(b: &mut Browser, body: &str) -> String {
    let refs = regex::Regex::new(r"\[ref=e[0-9]+\]").unwrap();
    refs.replace_all(page_text(&b.show_body(body)), "[ref]")
        .into_owned()
}

#[test]
fn whatever_can_be_clicked_or_dragged_has_a_ref() {
    let mut b = Browser::start();
    for (body, expected) in [
        (
            "<ul onmousedown=''><li>One<li>Two</ul>",
            "list\n listitem \"One\" [ref]\n listitem \"Two\" [ref]",
        ),
        (
            "<div style='cursor:pointer'>Mail <i class=trash style='cursor:pointer;display:inline-block;width:9px;height:9px'></i></div>",
            "clickable \"Mail\" [ref]\n clickable [ref] hint=\"trash\"",
        ),
        (
            "<span onclick=''>+</span><span onclick=''>+</span>",
            "clickable \"+\" [ref]\nclickable \"+\" [ref]",
        ),
        (
            "<div style='width:20px;height:20px;background:red' onclick=''></div>",
            "clickable [ref] hint=\"red\"",
        ),
        (
            "<svg onclick=''><circle cx=9 cy=9 r=9 fill=blue /></svg>",
            "clickable [ref] hint=\"blue circle\"",
        ),
        (
            "<button><svg width=9 height=9></svg> Save</button>",
            "button \"Save\" [ref]",
        ),
        (
            "<div id=root><style>p{}</style><h1>Shop</h1><button>Buy</button></div><script>root.onclick = () => {}</script>",
            "heading \"Shop\" level=1\nbutton \"Buy\" [ref]",
        ),
    ] {
        assert_eq!(lines(&mut b, body), expected, "{body}");
    }
}

#[test]
fn states_and_values_are_the_pages_own() {
    let mut b = Browser::start();
    for (body, expected) in [
        (
            "<button aria-pressed=true>Bold</button>",
            "button \"Bold\" [ref] pressed=true",
        ),
        (
            "<input aria-label=Mail aria-invalid=true aria-errormessage=why><p id=why>No at sign",
            "textbox \"Mail\" [ref] invalid=\"No at sign\"\n\"No at sign\"",
        ),
        (
            "<a href=/ aria-current=page>Home</a>",
            "link \"Home\" [ref] current=page",
        ),
        (
            "<table><tr><th aria-sort=ascending>Name<tr><td>Ada</table>",
            "columnheader \"Name\" sort=ascending",
        ),
        (
            "<div role=slider aria-valuenow=2 aria-valuetext=Medium>.</div>",
            ": Medium",
        ),
        (
            "<details><summary>More</summary>Hidden</details>",
            "button \"More\" [ref] expanded=false",
        ),
        (
            "<div id=l role=listbox tabindex=0 aria-activedescendant=o><p role=option id=o>Red</div><script>l.focus()</script>",
            "focused\n option \"Red\" [ref] active",
        ),
        (
            "<input type=number aria-label=Guests aria-valuemax=8 aria-invalid=true value=20>",
            "max=8 invalid: 20",
        ),
        (
            "<input type=range step=.1 value=25.1 aria-label=Heat>",
            "slider \"Heat\" [ref]: 25.1",
        ),
        (
            "<input type=date aria-label=Day value=2025-12-31>",
            "textbox \"Day\" [ref] type=date: 2025-12-31",
        ),
    ] {
        has(&lines(&mut b, body), &[expected]);
    }
}

#[test]
fn text_reads_as_the_page_shows_it() {
    let mut b = Browser::start();
    for (body, expected) in [
        (
            "<textarea aria-label=Notes>Todo\n- see [docs](url)</textarea>",
            r#"textbox "Notes" [ref] type=textarea: "Todo\n- see [docs](url)""#,
        ),
        (
            "<p><b>Total</b> <i>12</i><sup>50</sup> <span hidden>x</span>€</p>",
            "\"Total 1250 €\"",
        ),
        (
            "<p><span style='margin-right:8px'>Ada</span><span>Lovelace</span>",
            "\"Ada Lovelace\"",
        ),
        (
            "<p>Behind</p><dialog id=d aria-label=Sure><p>First</dialog><script>d.showModal(); d.blur()</script>",
            "dialog \"Sure\" modal: First\n\"Behind\"",
        ),
        (
            "<div contenteditable aria-label=Body><div>a</div><div><br></div><div>b</div></div>",
            r#"textbox "Body" [ref]: "a\n\nb""#,
        ),
    ] {
        assert_eq!(lines(&mut b, body), expected, "{body}");
    }
    assert_eq!(
        b.text(json!(["get", "value", "[contenteditable]"])),
        "a\n\nb"
    );

    b.show_body(
        "<p>App</p><build-error style='position:fixed;inset:0'></build-error>\
         <script>document.querySelector('build-error').attachShadow({mode: 'open'}).innerHTML = '<pre>Unexpected token</pre>'</script>",
    );
    has(
        &b.ok(json!([
            ["wait", "--text", "Unexpected token"],
            ["get", "text"]
        ])),
        &["App\nUnexpected token"],
    );
    has(&b.text(json!(["snapshot", "-i"])), &["Unexpected token"]);
    let colours = b.text(json!(["get", "styles", "p", "--grep", "background-color"]));
    assert_eq!(colours, "background-color: rgba(0, 0, 0, 0)");
}

#[test]
fn a_search_takes_words_or_an_expression() {
    let mut b = Browser::start();
    let rows = (1..=3000).map(|n| format!("<tr><td>Order {n}<td><button>Ship</button>"));
    let first = b.show_body(&format!(
        "<table>{}</table>",
        rows.collect::<Vec<_>>().concat()
    ));
    has(&first, &["Page 1 of at least"]);
    for (needle, rows) in [
        ("order 2999", 1),
        ("Order 2998|Order 2999", 2),
        ("Order 299[0-2]$", 3),
    ] {
        let found = b.text(json!(["snapshot", "--grep", needle]));
        assert_eq!(
            found.matches("button \"Ship\" [ref=").count(),
            rows,
            "{found}"
        );
        assert_eq!(
            b.text(json!([
                "get",
                "text",
                "--grep",
                needle.trim_end_matches('$')
            ]))
            .lines()
            .count(),
            rows
        );
    }
    let last = b.ok(json!([["snapshot", "--page", 12]]));
    has(&last, &["Page 12 of"]);
    lacks(&last, "Order 1\n");
}
