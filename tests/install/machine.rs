//! A sandbox with a mirror on loopback, and a way to tell whether its HOME has changed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use aus_core::os::budget::Budget;
use aus_core::os::command::{self, Output};
use aus_core::os::{files, ids, platform};
use aus_rig::harness::{ALL, Agent, Harness, put_on_path};
use aus_rig::site::Response;
use aus_rig::{Sandbox, Site, tools};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const CLAUDE_SETTINGS: &str = ".claude/settings.json";
pub const PI_SETTINGS: &str = ".pi/agent/settings.json";
pub const DSH_SETTINGS: &str = ".dsh/profiles/web/package.json";
pub const SHIPPED_MANIFEST: &str = include_str!("../../config/manifest.json");
pub const CREDENTIAL: &str = "sentinel-credential";

pub struct Machine {
    pub sandbox: Sandbox,
    pub mirror: Site,
    manifest: Value,
}

impl std::ops::Deref for Machine {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Machine {
    /// No harness, and a mirror that serves nothing yet. Every download is aimed at that mirror.
    pub fn new() -> Self {
        let mirror = Site::start();
        let mut sandbox = Sandbox::new().with_programs(&["curl", "unzip", "tar", "gzip"]);
        sandbox.link("node", tools::node());
        sandbox.link("npm", tools::npm());
        sandbox.set_env("npm_config_registry", mirror.url("/"));
        sandbox.set_env("PIP_INDEX_URL", mirror.url("/simple"));
        sandbox.set_env("DSH_TELEMETRY_DISABLED", "1");
        // As in a real session. Without it, the libraries under Chromium keep their run-time files in HOME.
        sandbox.set_env("XDG_RUNTIME_DIR", sandbox.root().join("tmp"));
        sandbox.set_env("AUS_MANIFEST", sandbox.root().join("manifest.json"));
        let mut machine = Self {
            sandbox,
            mirror,
            manifest: Value::Null,
        };
        machine.set_manifest(serde_json::from_str(SHIPPED_MANIFEST).unwrap());
        machine
    }

    pub fn set_manifest(&mut self, manifest: Value) {
        self.manifest = manifest;
        let base = self.mirror.url("/chrome");
        self.pin("chrome", |build| build["source"]["base"] = json!(base));
    }

    /// Harnesses that have been run before, each with settings in a style of its own.
    pub fn with(harnesses: &[Harness]) -> Self {
        let machine = Self::new();
        for &harness in harnesses {
            let mut program = machine.command(put_on_path(harness, &machine));
            if harness == Harness::Claude {
                succeed(program.args(["plugin", "list"]));
                // Claude Code gives itself this at its first session or plugin.
                let id = format!(",\n  \"userID\": \"{}\"\n}}", "a".repeat(64));
                machine.write(
                    ".claude.json",
                    &machine.read(".claude.json").replacen("\n}", &id, 1),
                );
                let text = format!(
                    "{{\n\t\"cleanupPeriodDays\": 30.0,\n\t\"env\": {{ \"MY_KEY\": \"{CREDENTIAL}\" }}\n}}"
                );
                machine.write(CLAUDE_SETTINGS, &text);
            } else if harness == Harness::Pi {
                machine.write(PI_SETTINGS, "\u{feff}{\r\n    \"theme\": \"dark\"\r\n}\r\n");
            } else {
                for profile in ["web", "headless"] {
                    succeed(machine.command(machine.bin().join("dsh")).args([
                        "--profile",
                        profile,
                        "--dump-config",
                    ]));
                }
            }
        }
        machine
    }

    pub fn with_all() -> Self {
        Self::with(&ALL)
    }

    /// Edits the manifest's first build of a runtime.
    pub fn pin(&mut self, runtime: &str, edit: impl FnOnce(&mut Value)) {
        self.edit_manifest(|manifest| {
            edit(
                manifest["builds"]
                    .as_array_mut()
                    .unwrap()
                    .iter_mut()
                    .find(|it| it["runtime"] == runtime)
                    .unwrap(),
            );
        });
    }

    pub fn edit_manifest(&mut self, edit: impl FnOnce(&mut Value)) {
        edit(&mut self.manifest);
        files::write_json(&self.root().join("manifest.json"), &self.manifest).unwrap();
    }

    /// Serves the real archive of an npm package as `version`.
    pub fn serve_npm(&self, package: &str, version: &str, archive: &str) {
        let bytes = fs::read(tools::path("archives").join(archive)).unwrap();
        let path = format!("/archives/{archive}");
        let release = json!({ "name": package, "version": version, "dist": { "tarball": self.mirror.url(&path) } });
        let listing = json!({ "name": package, "dist-tags": { "latest": version }, "versions": { version: release } });
        self.mirror
            .route(&format!("/{}", package.replace('/', "%2f")), move |_| {
                Response::new(200).set_body_json(&listing)
            });
        self.serve(&path, bytes);
    }

    pub fn serve_agent_browser(&self) {
        self.serve_npm("agent-browser", "0.41.2", "agent-browser-0.41.2.tgz");
    }

    pub fn serve_qwen_computer_use(&self) {
        let archive = "qwen-code-open-computer-use-0.2.3.tgz";
        self.serve_npm("@qwen-code/open-computer-use", "0.2.3", archive);
    }

    /// Gives pip the real wheels of Headroom and of all that it depends on.
    pub fn serve_wheels(&mut self) {
        self.link("python3", tools::system("python3"));
        self.sandbox.set_env("PIP_NO_INDEX", "1");
        self.sandbox
            .set_env("PIP_FIND_LINKS", tools::path("wheels"));
    }

    pub fn serve(&self, path: &str, bytes: Vec<u8>) {
        self.mirror.route(path, move |_| {
            Response::new(200).set_body_bytes(bytes.clone())
        });
    }

    /// Serves and pins a stand-in for Chrome for Testing: an archive whose program runs Debian's Chromium.
    pub fn serve_chrome(&mut self, version: &str) {
        let program = format!("#!/bin/sh\nexec {} \"$@\"\n", tools::chromium().display());
        let bytes = self.zip(&[("stand-in/chrome", &program)]);
        let artifact = json!({ "archive": "chrome.zip", "hash": sha256(&bytes), "executable": "stand-in/chrome" });
        self.serve(&format!("/chrome/{version}/chrome.zip"), bytes);
        self.pin("chrome", |build| {
            build["version"] = json!(version);
            build["platforms"] = json!({ "linux-x64": artifact, "linux-arm64": artifact });
        });
    }

    /// Pins an archive of Debian's whole Chromium, which curl reads from the disk.
    pub fn pin_whole_chromium(&mut self) {
        let (base, archive) = (self.root().join("mirror"), "1.0/chrome.zip");
        fs::create_dir_all(base.join("1.0")).unwrap();
        let mut zip = self.command(tools::system("zip"));
        zip.current_dir(tools::chromium().ancestors().nth(2).unwrap());
        succeed(zip.arg("-0qr").arg(base.join(archive)).arg("chromium"));
        let hash = sha256(&fs::read(base.join(archive)).unwrap());
        let artifact =
            json!({ "archive": "chrome.zip", "hash": hash, "executable": "chromium/chromium" });
        self.pin("chrome", |build| {
            build["source"]["base"] = json!(format!("file://{}", base.display()));
            build["version"] = json!("1.0");
            build["platforms"] = json!({ platform::name(): artifact });
        });
    }

    pub fn zip(&self, entries: &[(&str, &str)]) -> Vec<u8> {
        let folder = tempfile::tempdir_in(self.root()).unwrap();
        for (name, text) in entries {
            files::write_atomic(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        let names = entries.iter().map(|(name, _)| name);
        succeed(
            self.command(tools::system("zip"))
                .current_dir(&folder)
                .arg("out.zip")
                .args(names),
        );
        fs::read(folder.path().join("out.zip")).unwrap()
    }

    /// Runs `aus` with these words, whatever its status.
    pub fn try_aus(&self, words: &str) -> Output {
        finish(&mut self.aus(&words.split(' ').collect::<Vec<_>>()))
    }

    #[track_caller]
    pub fn ok(&self, words: &str) -> String {
        let output = self.try_aus(words);
        assert!(
            output.status.success(),
            "aus {words}:\n{}{}",
            output.stdout,
            output.stderr
        );
        output.stdout
    }

    /// What a failing `aus` prints.
    #[track_caller]
    pub fn fails(&self, words: &str) -> String {
        let output = self.try_aus(words);
        assert!(
            !output.status.success(),
            "aus {words} succeeded:\n{}",
            output.stdout
        );
        output.stdout + &output.stderr
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        let output = self.try_aus(&format!("{words} --json"));
        serde_json::from_str(&output.stdout)
            .unwrap_or_else(|_| panic!("aus {words}: {}", output.stderr))
    }

    pub fn ledger(&self) -> Value {
        files::read_json(&self.suite_home().ledger()).unwrap()
    }

    /// The recorded path of a runtime.
    pub fn runtime(&self, name: &str) -> PathBuf {
        self.ledger()["setup"][name].as_str().unwrap().into()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.home().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Every path in HOME and the project, with its mode and its bytes or link.
    pub fn tree(&self) -> Tree {
        let (mut tree, mut pending) = (
            BTreeMap::new(),
            vec![self.home().to_owned(), self.project()],
        );
        while let Some(path) = pending.pop() {
            let kind = path.symlink_metadata().unwrap();
            let content = match fs::read_link(&path) {
                Ok(target) => target.display().to_string(),
                Err(_) => String::from_utf8_lossy(&fs::read(&path).unwrap_or_default())
                    .chars()
                    .take(4000)
                    .collect(),
            };
            if kind.is_dir() {
                pending.extend(files::entries(&path));
            }
            tree.insert(path, format!("{:o} {content}", kind.permissions().mode()));
        }
        Tree(tree)
    }

    #[track_caller]
    pub fn assert_unchanged(&self, before: &Tree) {
        let after = self.tree();
        let paths = before
            .0
            .keys()
            .chain(after.0.keys().filter(|path| !before.0.contains_key(*path)));
        let changed = paths
            .map(|path| (path, before.0.get(path), after.0.get(path)))
            .filter(|(_, old, new)| old != new);
        let changed: Vec<_> = changed.take(12).collect();
        assert!(changed.is_empty(), "(path, before, after): {changed:#?}");
    }

    pub fn agent(&self, harness: Harness) -> Agent {
        Agent::launch(harness, self).as_installed().start()
    }
}

pub struct Tree(BTreeMap<PathBuf, String>);

pub fn finish(command: &mut Command) -> Output {
    command::output(command, &Budget::seconds(900)).unwrap()
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    command::run(command, &Budget::seconds(300)).unwrap()
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("sha256:{}", ids::hex(&Sha256::digest(bytes)))
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// The model reads a page through the installed suite, and leaves the turn open.
#[track_caller]
pub fn read_page(agent: &mut Agent, site: &Site) {
    site.page("/shop", "<title>Shop</title><button>Buy a kettle</button>");
    agent.prompt("Look at the shop");
    assert_has(
        &agent.browse(json!([["open", site.url("/shop")], ["snapshot"]])),
        "Buy a kettle",
    );
}
