//! A slow mirror of Chrome, whose download ends only when the test lets it.

use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use aus_core::os::budget::Budget;
use aus_core::os::{command, files, ids, platform};
use aus_rig::{PATIENCE, Sandbox, tools};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const ARCHIVE_BYTES: usize = 30_000_000;

pub struct SlowMirror(Sender<()>);

impl SlowMirror {
    /// A sandbox in which a browser install has only Chrome to download, from this mirror.
    pub fn start() -> (Self, Sandbox) {
        let sandbox = Sandbox::new().with_programs(&["curl", "unzip"]);
        let archive = archive(&sandbox);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let mut manifest: Value =
            serde_json::from_str(include_str!("../../config/manifest.json")).unwrap();
        let builds = manifest["builds"].as_array_mut().unwrap();
        builds.retain(|build| build["runtime"] == "chrome");
        builds[0]["source"]["base"] = json!(format!("http://{}", listener.local_addr().unwrap()));
        builds[0]["platforms"][platform::name()] = json!({
            "archive": "chrome.zip",
            "hash": format!("sha256:{}", ids::hex(&Sha256::digest(&archive))),
            "executable": "chrome",
        });
        let path = sandbox.root().join("manifest.json");
        files::write_json(&path, &manifest).unwrap();

        let (release, released) = channel();
        std::thread::spawn(move || trickle(listener.accept()?.0, &archive, &released));
        let sandbox = sandbox
            .env("AUS_MANIFEST", path)
            .env("AUS_AGENT_BROWSER_PATH", tools::agent_browser());
        (Self(release), sandbox)
    }

    pub fn finish(self) {
        self.0.send(()).unwrap();
    }
}

fn archive(sandbox: &Sandbox) -> Vec<u8> {
    fs::write(sandbox.root().join("chrome"), vec![0; ARCHIVE_BYTES]).unwrap();
    let mut zip = sandbox.command(tools::system("zip"));
    zip.args(["-0", "chrome.zip", "chrome"]);
    command::run(zip.current_dir(sandbox.root()), &Budget::of(PATIENCE)).unwrap();
    fs::read(sandbox.root().join("chrome.zip")).unwrap()
}

/// Sends a third at once, then a little at a time until it is released.
fn trickle(mut stream: TcpStream, bytes: &[u8], released: &Receiver<()>) -> std::io::Result<()> {
    let _request = stream.read(&mut [0; 4096])?;
    let length = bytes.len();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n"
    )?;
    let mut sent = length / 3;
    stream.write_all(&bytes[..sent])?;
    while released.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
        stream.write_all(&bytes[sent..][..4096])?;
        sent += 4096;
    }
    stream.write_all(&bytes[sent..])
}
