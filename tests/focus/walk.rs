//! An agent browses on a real X server while a person types in another window.

use std::path::PathBuf;
use std::time::Duration;

use aus_rig::{Display, Mcp, Sandbox, Site, WindowManager, eventually, site, tools};
use serde_json::{Value, json};

use crate::person::{Person, Tally};

const SCREEN: (u32, u32) = (1600, 1000);

/// `#frame` answers only in a tab that Chrome is drawing.
const PAGE: &str = r#"<title></title><script>document.title = "Page " + location.search.slice(1)</script>
<input id=text><a id=blank href="/?linked" target=_blank>link</a>
<button id=frame onclick="requestAnimationFrame(() => fetch(`/drawn/${location.search.slice(1)}/${document.visibilityState}`))">frame</button>
<button id=popup onclick="open('/?popup', 'popup', 'width=700,height=300')">popup</button>
<button id=dialog onclick="confirm('Sure?')">dialog</button>
<button id=screen onclick="document.body.requestFullscreen().then(() => document.exitFullscreen())">screen</button>
<button id=busy onclick="others.postMessage('block')">make the other tabs busy</button>
<script>
  const others = new BroadcastChannel("tabs");
  others.onmessage = () => { const wait = new XMLHttpRequest(); wait.open("GET", "/slow", false); wait.send() };
</script>"#;

pub struct Agent {
    pub mcp: Mcp,
    pub site: Site,
}

impl Agent {
    pub fn start(sandbox: &Sandbox) -> Self {
        let site = Site::start();
        site.page("/", PAGE).route("/slow", |_| {
            site::html("").set_delay(Duration::from_secs(6))
        });
        Self {
            mcp: Mcp::start(sandbox),
            site,
        }
    }

    pub fn attempt(&mut self, command: &[&str]) -> aus_rig::Reply {
        self.mcp
            .call("agent_browser", json!({"commands": Value::from([command])}))
    }

    #[track_caller]
    pub fn run(&mut self, command: &[&str]) -> String {
        self.attempt(command).ok()
    }

    #[track_caller]
    pub fn open(&mut self, page: &str) {
        self.run(&["open", &self.site.url(page)]);
    }

    /// The driven tab is the selected one, and Chrome draws it.
    #[track_caller]
    fn drives(&mut self, name: &str, person: &Person) {
        person.sees(&format!("Page {name}"));
        let drawn = format!("/drawn/{name}/visible");
        let before = self.site.requests_to(&drawn).len();
        self.run(&["click", "#frame"]);
        eventually(&format!("{name} is drawn"), || {
            self.site.requests_to(&drawn).len() > before
        });
    }

    fn tabs(&mut self, person: &Person) {
        self.run(&["tab", "new", &self.site.url("/?second")]);
        assert_eq!(self.attempt(&["screenshot"]).images.len(), 1);
        self.drives("second", person);
        self.run(&["tab", "t1"]);
        self.drives("first", person);
    }

    /// Every step that is known to activate Chrome. `in_place` is called while the most windows are open.
    fn walk(&mut self, person: &Person, in_place: impl FnOnce()) {
        self.open("/?first");
        self.drives("first", person);
        self.run(&["fill", "#text", "words"]);
        self.tabs(person);

        // The runtime tries to wake a tab that does not answer for three seconds by activating it.
        self.run(&["tab", "t2"]);
        self.run(&["click", "#busy"]);
        self.site.wait_for("/slow");
        self.run(&["tab", "t1"]);
        self.drives("first", person);
        self.run(&["tab", "t2"]);
        self.run(&["tab", "close"]);
        self.drives("first", person);

        self.run(&["click", "#dialog"]);
        self.run(&["dialog", "accept"]);
        self.run(&["click", "#blank"]);
        self.drives("linked", person);
        self.run(&["click", "#popup"]);
        self.drives("popup", person);
        in_place();
        self.run(&["tab", "close"]);
        self.run(&["tab", "t1"]);
        self.drives("first", person);
        self.run(&["click", "#screen"]);
        self.run(&["close"]);
        eventually("Chrome's windows have gone", || person.stack().len() == 1);
    }
}

fn sandbox(display: &Display, runtime: PathBuf) -> Sandbox {
    Sandbox::new()
        .with_browser()
        .env("AUS_AGENT_BROWSER_PATH", runtime)
        .on(display)
}

#[track_caller]
#[expect(clippy::print_stdout, reason = "the figures of docs/focus.md")]
fn assert_undisturbed(tally: &Tally) {
    println!("{tally:?}");
    assert!(
        tally.focus_losses == 0 && tally.arrived == tally.typed,
        "{tally:?}"
    );
}

fn undisturbed_walk(manager: WindowManager, runtime: PathBuf, width: u16) {
    let display = Display::with(manager, SCREEN);
    let (person, sandbox) = (
        Person::sit_down(&display, width),
        sandbox(&display, runtime),
    );
    let mut agent = Agent::start(&sandbox);
    let on_top = || {
        eventually("the person's window is on top", || {
            person.stack().pop().unwrap().0 == person.window
        });
    };
    assert_undisturbed(&person.types_during(|| agent.walk(&person, on_top)));
}

#[test]
fn under_openbox_with_chrome_wholly_covered_no_key_is_lost() {
    undisturbed_walk(WindowManager::Openbox, tools::agent_browser(), 1600);
}

#[test]
fn under_icewm_with_the_oldest_runtime_no_key_is_lost() {
    undisturbed_walk(WindowManager::Icewm, tools::agent_browser_min(), 500);
}

#[test]
fn in_diagnostic_mode_the_same_walk_takes_the_keyboard_and_gives_it_back() {
    let display = Display::with(WindowManager::Openbox, SCREEN);
    let sandbox = sandbox(&display, tools::agent_browser()).env("AUS_BROWSER_PREVENT_FOCUS", "0");
    let (person, mut agent) = (Person::sit_down(&display, 500), Agent::start(&sandbox));
    let tally = person.types_during(|| agent.walk(&person, || ()));
    println!("{tally:?}");
    // If it were not given back, the keyboard would be lost once, and for good.
    assert!(tally.focus_losses > 1, "{tally:?}");
}

#[test]
fn a_plain_link_opens_behind_and_then_becomes_the_current_tab() {
    let display = Display::start();
    let sandbox = Sandbox::new().with_browser().on(&display);
    let (person, mut agent) = (Person::sit_down(&display, 60), Agent::start(&sandbox));
    let note_key = "addEventListener('click', it => navigator.sendBeacon(`/key/${it.target.id}/${it.ctrlKey}`))";
    agent.site.page("/links", &format!(
        "<title>Links</title><script>{note_key}</script>
        <a id=plain href=/?plain target=_blank>a</a> <a id=opener href=/?opener target=_blank rel=opener>b</a>
        <a id=handled href=/?handled target=_blank onclick=void(0)>c</a>"
    ));
    agent.open("/links");
    agent.run(&["tab", "new", &agent.site.url("/?newest")]);
    agent.run(&["tab", "t1"]);
    for (link, is_behind) in [("plain", true), ("opener", false), ("handled", false)] {
        let reply = agent.run(&["click", &format!("#{link}")]);
        assert!(reply.contains(&format!("Page {link}")), "{reply}");
        agent.site.wait_for(&format!("/key/{link}/{is_behind}"));
        person.sees(&format!("Page {link}"));
        let request = agent.site.requests_to("/").pop().unwrap();
        assert_eq!(request.headers["referer"], agent.site.url("/links"));
        agent.run(&["tab", "close"]);
        person.sees("Links");
    }
}

#[test]
#[ignore = "waits for 90 seconds"]
fn a_browser_that_has_been_idle_still_leaves_the_keyboard_alone() {
    let display = Display::with(WindowManager::Openbox, SCREEN);
    let (person, sandbox) = (
        Person::sit_down(&display, 1600),
        sandbox(&display, tools::agent_browser()),
    );
    let mut agent = Agent::start(&sandbox);
    agent.open("/?first");
    std::thread::sleep(Duration::from_secs(90));
    assert_undisturbed(&person.types_during(|| agent.tabs(&person)));
}
