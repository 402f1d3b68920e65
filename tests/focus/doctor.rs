//! Doctor's walk says truly what became of the keyboard.

use aus_rig::{Display, Sandbox};
use serde_json::Value;

use crate::person::Person;

/// The status and detail of each of the named checks.
fn examine<const N: usize>(x_filter: &str, names: [&str; N]) -> [String; N] {
    let display = Display::start();
    let _person = Person::sit_down(&display, 60);
    let sandbox = Sandbox::new()
        .with_browser()
        .env("AUS_BROWSER_X_FILTER", x_filter)
        .on(&display);
    let report: Value = serde_json::from_str(&sandbox.run(&["doctor", "--json"]).stdout).unwrap();
    names.map(|name| {
        let mut checks = report["checks"].as_array().unwrap().iter();
        let check = checks.find(|check| check["name"] == name);
        let check = check.unwrap_or_else(|| panic!("no {name} in {report:#}"));
        let [status, detail] = ["status", "detail"].map(|it| check[it].as_str().unwrap());
        format!("{status} {detail}")
    })
}

#[test]
fn behind_the_filter_every_step_keeps_the_keyboard() {
    assert_eq!(
        examine("1", ["focus", "screenshot"]),
        [
            "ok launch: kept, click: kept, link: kept, popup: kept, dialog: kept",
            "ok 1024 x 700, as the page is"
        ]
    );
}

#[test]
fn without_it_the_step_that_takes_the_keyboard_is_named() {
    let [focus] = examine("0", ["focus"]);
    assert!(
        focus.starts_with("warning launch: kept, click: taken"),
        "{focus}"
    );
}
