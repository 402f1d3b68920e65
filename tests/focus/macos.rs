//! The macOS sequences, against stand-ins for the system's programs.

use std::fs;
use std::path::PathBuf;

use aus_core::os::budget::Budget;
use aus_core::os::files;
use aus_core::os::platform::Mac;
use aus_core::os::platform::notify::{Notice, Route};
use aus_core::os::platform::tab_sync::{Permission, Selection};
use aus_core::state::home::Place;
use aus_rig::{PATIENCE, Sandbox, tools};
use serde_json::{Value, json};

struct FakeMac {
    sandbox: Sandbox,
    bin: PathBuf,
}

impl FakeMac {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        Self {
            bin: sandbox.bin(),
            sandbox,
        }
    }

    fn mac(&self) -> Mac<'_> {
        Mac(&self.bin)
    }

    /// A program that logs its call and then runs `body`, in which `$here` is its folder.
    fn program(&self, name: &str, body: &str) {
        let log = format!("here=${{0%/*}}; printf '%s\\0' \"{name} $*\" >>\"$here/log\"");
        self.sandbox.script(
            name,
            &format!("#!/bin/sh\nPATH=/usr/bin:/bin; {log}\n{body}\n"),
        );
    }

    /// The calls since this was last asked.
    fn calls(&self) -> Vec<String> {
        let log = fs::read_to_string(self.bin.join("log")).unwrap_or_default();
        fs::write(self.bin.join("log"), "").unwrap();
        log.split_terminator('\0').map(str::to_owned).collect()
    }

    fn with_chromes(chromes: &Value) -> Self {
        let fake = Self::new();
        fake.sandbox.link("node", tools::node());
        fs::write(fake.bin.join("bridge.mjs"), include_str!("bridge.mjs")).unwrap();
        files::write_json(&fake.bin.join("chromes.json"), chromes).unwrap();
        fake.program(
            "osascript",
            r#"exec "$here/node" "$here/bridge.mjs" "$here/chromes.json" "$@""#,
        );
        fake
    }

    fn chromes(&self) -> Value {
        files::read_json(&self.bin.join("chromes.json")).unwrap()
    }

    fn select(&self, pid: u32, urls: &[&str], index: usize) -> Selection {
        let urls: Vec<_> = urls.iter().map(|url| (*url).to_owned()).collect();
        self.mac()
            .select_tab(pid, &urls, index, &Budget::of(PATIENCE))
            .unwrap()
    }

    fn with_defaults(value: Option<&str>) -> Self {
        let fake = Self::new();
        let body = r#"[ "$2 $3" = "com.google.ChromeForTesting TranslateEnabled" ] || exit 9
case "$1 $4 $5" in
  "read  ") cat "$here/value" ;;
  "write -bool true") echo 1 >"$here/value" ;;
  "write -bool false") echo 0 >"$here/value" ;;
  "delete  ") rm "$here/value" ;;
  *) exit 9 ;;
esac"#;
        fake.program("defaults", body);
        if let Some(value) = value {
            fs::write(fake.bin.join("value"), value).unwrap();
        }
        fake
    }

    fn policy(&self) -> Option<String> {
        fs::read_to_string(self.bin.join("value")).ok()
    }

    fn with_notifier() -> Self {
        let fake = Self::new();
        let applet = r#"mkdir -p "$2/Contents/Resources"; cd "$2/Contents/Resources"; touch Assets.car applet.icns"#;
        fake.program("osacompile", applet);
        for name in ["plutil", "codesign", "open", "osascript"] {
            fake.program(name, "");
        }
        fake
    }
}

fn window(urls: &[&str], active: usize) -> Value {
    json!({"urls": urls, "active": active})
}

#[test]
fn of_two_chromes_with_the_same_tabs_only_ours_changes() {
    let urls = ["http://a/\"); chrome.activate(); (\"", "http://b/ü\\ 'x'\n"];
    let chromes = |ours| {
        json!([
            {"pid": 10, "windows": [window(&urls, 1)]},
            {"pid": 11, "windows": [window(&[urls[1], urls[0]], 1), window(&urls, ours), window(&urls[..1], 1)]},
        ])
    };
    let fake = FakeMac::with_chromes(&chromes(1));
    assert_eq!(fake.select(11, &urls, 1), Selection::Selected);
    assert_eq!(fake.chromes(), chromes(2));
    let call = fake.calls().remove(0);
    assert!(
        !call.contains("http://"),
        "a URL is on the command line: {call}"
    );
    assert!(
        !fs::exists(call.rsplit(' ').next().unwrap()).unwrap(),
        "the request is left behind"
    );
}

#[test]
fn nothing_changes_unless_exactly_one_window_matches() {
    let stuck = json!({"urls": ["x", "y"], "active": 1, "stuck": true});
    let windows = [
        window(&["a", "b"], 1),
        window(&["a", "b"], 1),
        window(&["c", "d"], 1),
        stuck,
    ];
    let chromes = json!([{"pid": 20, "windows": windows}]);
    let fake = FakeMac::with_chromes(&chromes);
    assert_eq!(fake.select(20, &["a", "b"], 1), Selection::Ambiguous);
    assert_eq!(fake.select(20, &["d", "c"], 1), Selection::NoMatch);
    assert_eq!(fake.select(20, &["c", "d"], 2), Selection::NoMatch);
    assert_eq!(fake.select(20, &["x", "y"], 1), Selection::Unverified);
    assert_eq!(fake.select(21, &["c", "d"], 1), Selection::Unavailable);
    assert_eq!(fake.chromes(), chromes);
}

#[test]
fn a_tab_that_shares_its_url_is_left_to_the_extension() {
    let urls = ["http://a/", "http://b/", "http://b/"];
    let chromes = json!([{"pid": 12, "windows": [window(&urls, 2)]}]);
    let fake = FakeMac::with_chromes(&chromes);
    assert_eq!(fake.select(12, &urls, 2), Selection::Ambiguous);
    assert_eq!(fake.chromes(), chromes);
    assert_eq!(fake.select(12, &urls, 0), Selection::Selected);
}

#[test]
fn an_app_is_on_screen_only_if_it_runs_and_shows_an_ordinary_window() {
    let fake = FakeMac::new();
    fake.sandbox.link("node", tools::node());
    fs::write(fake.bin.join("apps.mjs"), include_str!("apps.mjs")).unwrap();
    fake.program("osascript", r#"exec "$here/node" "$here/apps.mjs" "$@""#);
    for (name, is_on_screen) in [
        ("notes", true),
        ("com.apple.Notes", true),
        ("Mail", false),
        ("Clock", false),
        ("Calendar", false),
    ] {
        let answer = fake.mac().is_on_screen(name, &Budget::of(PATIENCE));
        assert_eq!(answer.unwrap(), is_on_screen, "{name}");
    }
}

#[test]
fn an_old_mac_is_told_so_by_the_scan_and_before_anything_is_built() {
    let fake = FakeMac::new();
    fake.sandbox.link("dirname", tools::system("dirname"));
    fake.program("uname", "echo Darwin");
    for (system, sdk, said) in [
        ("13.7.1", "14.2", "macOS 14 or later, and found 13.7.1"),
        ("14.0", "13.3", "SDK 14 or later, and found 13.3"),
        ("15.6", "", "SDK 14 or later, and found none"),
        ("26.1", "26.0", "cargo is not on PATH"),
    ] {
        fake.program("sw_vers", &format!("echo {system}"));
        fake.program("xcrun", &format!("echo {sdk}"));
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh");
        let output = fake.sandbox.command(script).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && stderr.contains(said),
            "{stderr}"
        );
        let is_old = system.starts_with("13");
        assert_eq!(fake.mac().check_version().is_err(), is_old, "{system}");
    }
}

#[test]
fn a_refusal_is_remembered_and_only_a_request_raises_the_consent_dialog() {
    let chrome = |pid, error| json!({"pid": pid, "error": error, "windows": [window(&["a"], 1)]});
    let chromes = json!([
        chrome(30, -1743),
        chrome(31, -1744),
        chrome(32, 0),
        chrome(33, -1712)
    ]);
    let (fake, budget) = (FakeMac::with_chromes(&chromes), Budget::of(PATIENCE));
    for pid in [30, 30, 31, 31] {
        assert_eq!(fake.select(pid, &["a"], 0), Selection::Refused);
    }
    assert_eq!(fake.calls().len(), 2);

    let answers = [30, 31, 32, 34].map(|pid| fake.mac().consent(pid, false, &budget).unwrap());
    assert_eq!(
        answers,
        [
            Permission::Denied,
            Permission::NotAsked,
            Permission::Granted,
            Permission::Unavailable
        ]
    );
    assert!(
        fake.mac()
            .consent(33, false, &budget)
            .unwrap_err()
            .to_string()
            .contains("osascript failed")
    );
    assert_eq!(fake.chromes(), chromes);
    fake.mac().consent(31, true, &budget).unwrap();
    assert_eq!(fake.chromes()[1]["prompted"], true);
}

#[test]
fn the_translate_policy_is_set_and_then_restored_to_what_it_was() {
    for prior in [None, Some("1\n"), Some("0\n")] {
        let fake = FakeMac::with_defaults(prior);
        let home = fake.sandbox.suite_home();
        for _ in 0..2 {
            fake.mac()
                .disable_translate(&home.join(Place::TranslatePolicy))
                .unwrap();
            assert_eq!(fake.policy().as_deref(), Some("0\n"));
        }
        for _ in 0..2 {
            fake.mac()
                .restore_translate(&home.join(Place::TranslatePolicy))
                .unwrap();
            assert_eq!(fake.policy().as_deref(), prior);
        }
    }
}

#[test]
fn the_persons_own_translate_policy_is_left_alone() {
    let fake = FakeMac::with_defaults(None);
    let home = fake.sandbox.suite_home();
    fake.mac()
        .disable_translate(&home.join(Place::TranslatePolicy))
        .unwrap();
    fs::write(fake.bin.join("value"), "1\n").unwrap();
    fake.mac()
        .restore_translate(&home.join(Place::TranslatePolicy))
        .unwrap();
    assert_eq!(fake.policy().as_deref(), Some("1\n"));

    fs::write(fake.bin.join("value"), "sometimes").unwrap();
    assert!(
        fake.mac()
            .disable_translate(&home.join(Place::TranslatePolicy))
            .is_err()
    );
    assert_eq!(fake.policy().as_deref(), Some("sometimes"));
}

#[test]
fn the_branded_helper_is_built_once_and_opened_in_the_background() {
    let fake = FakeMac::with_notifier();
    let home = fake.sandbox.suite_home();
    assert_eq!(
        fake.mac()
            .notify(Notice::Handoff, &home.join(Place::Notifier))
            .unwrap(),
        Route::Helper
    );
    let calls = fake.calls();
    let steps = [
        "osacompile -o",
        "plutil -replace CFBundleIdentifier",
        "plutil -replace LSUIElement -bool true",
        "plutil -remove CFBundleIconName",
        "codesign --force --sign -",
        "open -g",
    ];
    assert!(
        calls.len() == steps.len()
            && calls
                .iter()
                .zip(steps)
                .all(|(call, step)| call.starts_with(step)),
        "{calls:#?}"
    );

    let app = PathBuf::from(calls[5].strip_prefix("open -g ").unwrap());
    assert!(
        app.ends_with("Codexification.app") && !app.join("Contents/Resources/Assets.car").exists()
    );
    let icon = fs::read(app.join("Contents/Resources/applet.icns")).unwrap();
    assert_eq!(
        icon[..8],
        [*b"icns", u32::try_from(icon.len()).unwrap().to_be_bytes()].concat()
    );
    assert_eq!(image::load_from_memory(&icon[16..]).unwrap().width(), 128);

    assert_eq!(
        fake.mac()
            .notify(Notice::Handoff, &home.join(Place::Notifier))
            .unwrap(),
        Route::Helper
    );
    assert_eq!(fake.calls(), calls[5..]);
}

#[test]
fn a_failed_helper_falls_back_to_osascript_and_no_further() {
    for broken in ["osacompile", "codesign", "open"] {
        let fake = FakeMac::with_notifier();
        let home = fake.sandbox.suite_home();
        fake.program(broken, "exit 1");
        assert_eq!(
            fake.mac()
                .notify(Notice::Handoff, &home.join(Place::Notifier))
                .unwrap(),
            Route::Osascript
        );

        fake.program("osascript", "exit 1");
        assert!(
            fake.mac()
                .notify(Notice::Handoff, &home.join(Place::Notifier))
                .is_err()
        );
        let calls = fake.calls();
        assert!(
            calls
                .last()
                .unwrap()
                .starts_with("osascript -e display notification"),
            "{calls:#?}"
        );
        assert!(
            calls.iter().all(|call| !call.contains("activate")),
            "{calls:#?}"
        );
        assert!(
            calls
                .iter()
                .all(|call| !call.starts_with("open") || call.starts_with("open -g ")),
            "{calls:#?}"
        );
    }
}
