//! Who the GUI's server lets in, what it accepts, and when it exits.

use aus_rig::{Sandbox, eventually};
use serde_json::{Value, json};

use crate::page::Gui;

struct Client {
    origin: String,
    secret: String,
}

impl Client {
    fn of(gui: &Gui) -> Self {
        let (origin, token) = gui.link.split_once("/#token=").unwrap();
        Self {
            origin: origin.into(),
            secret: token.into(),
        }
    }

    fn enter(mut self) -> Self {
        self.secret = serde_json::from_str(&self.post("enter", &[], &json!(null)).1).unwrap();
        self
    }

    /// Sends what the page would, but for the `changed` headers.
    fn post(&self, name: &str, changed: &[(&'static str, &str)], body: &Value) -> (u16, String) {
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .build()
            .new_agent();
        let mut request = agent
            .post(format!("{}/api/{name}", self.origin))
            .content_type("application/json");
        let bearer = format!("Bearer {}", self.secret);
        for (name, value) in [("origin", &*self.origin), ("authorization", &bearer)]
            .iter()
            .chain(changed)
        {
            request
                .headers_mut()
                .unwrap()
                .insert(*name, value.parse().unwrap());
        }
        let mut response = request.send(body.to_string()).unwrap();
        (
            response.status().as_u16(),
            response.body_mut().read_to_string().unwrap(),
        )
    }
}

#[test]
fn only_the_page_that_had_the_link_gets_in() {
    let sandbox = Sandbox::new();
    let gui = Gui::start(&sandbox, &["--no-open"]);
    assert!(gui.link.starts_with("http://127.0.0.1:"));
    let status = |client: &Client, name, changed: &[_]| client.post(name, changed, &json!(null)).0;
    let wrong = [
        ("origin", "http://site.test"),
        ("origin", "null"),
        ("host", "site.test"),
        ("authorization", "Bearer "),
    ];

    let link = Client::of(&gui);
    assert_eq!(status(&link, "scan", &[]), 403);
    assert!(
        wrong
            .iter()
            .all(|header| status(&link, "enter", &[*header]) == 403)
    );
    let tab = Client::of(&gui).enter();
    assert_eq!(
        (status(&link, "enter", &[]), status(&tab, "scan", &[])),
        (403, 200)
    );
    assert!(
        wrong
            .iter()
            .all(|header| status(&tab, "scan", &[*header]) == 403)
    );
}

#[test]
fn the_page_can_send_only_valid_choices_and_only_for_the_plan_it_showed() {
    let sandbox = Sandbox::new();
    let gui = Gui::start(&sandbox, &["--no-open"]);
    let tab = Client::of(&gui).enter();
    for choices in [
        json!({"chrome": "/bin/true"}),
        json!({"harnesses": ["vim"]}),
        json!({"steps": []}),
    ] {
        assert_eq!(tab.post("plan", &[], &choices).0, 422, "{choices}");
    }
    assert!(
        tab.post(
            "plan",
            &[],
            &json!({"harnesses": ["pi"], "capabilities": ["loop"]})
        )
        .1
        .contains("not on PATH")
    );
    let order = json!({"choices": {"capabilities": ["loop"]}, "shown": {"steps": []}});
    assert!(
        tab.post("install", &[], &order)
            .1
            .contains("Nothing was done.")
    );
    assert!(!sandbox.suite_home().path().exists());
}

#[test]
fn it_hands_its_link_to_the_desktop_and_exits_when_idle() {
    let sandbox = Sandbox::new();
    sandbox.script(
        "xdg-open",
        "#!/bin/sh\nprintf %s \"$1\" >\"$HOME/opened\"\n",
    );
    let mut gui = Gui::start(&sandbox, &["--idle", "1"]);
    eventually("it exits", || {
        gui.server
            .try_wait()
            .unwrap()
            .is_some_and(|status| status.success())
    });
    eventually("the link is opened", || {
        std::fs::read_to_string(sandbox.home().join("opened")).is_ok_and(|it| it == gui.link)
    });
}
