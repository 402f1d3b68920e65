//! On macOS the sidecar is only a proxy. The work is done by an app that it launches, which holds the permissions
//! and never quits by itself. Each sidecar gets an app of its own through a socket namespace, and we end it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::os::budget::Budget;
use crate::os::channel::Channel;
use crate::os::{files, ids, platform};

/// The variable that keeps our app apart from a copy that the person uses, which would otherwise end it.
pub const NAMESPACE: &str = "OPEN_COMPUTER_USE_AGENT_SOCKET_NAMESPACE";
/// Where a build that knows no namespaces listens.
const SHARED_SOCKET: &str = "open-computer-use-agent.sock";
const SECONDS: u64 = 2;

/// Ends the app of this namespace, if it runs.
pub fn end(namespace: &Path) {
    for folder in platform::temporary_folders() {
        end_at(&socket(&folder, namespace), None);
    }
}

/// Ends the app of a build that knows no namespaces, if its program is under `ours`. All owners share that one.
pub fn end_shared(ours: &Path) {
    for folder in platform::temporary_folders() {
        end_at(&folder.join(SHARED_SOCKET), Some(ours));
    }
}

fn socket(folder: &Path, namespace: &Path) -> PathBuf {
    let digest = Sha256::digest(namespace.as_os_str().as_encoded_bytes());
    folder.join(format!(
        "open-computer-use-agent-{}.sock",
        ids::hex(&digest[..8])
    ))
}

fn end_at(socket: &Path, only_under: Option<&Path>) {
    if let Ok(app) = Channel::connect(socket)
        && let Err(error) = terminate(app, only_under)
    {
        tracing::warn!("Open Computer Use's app was not ended: {error:#}");
    }
}

fn terminate(mut app: Channel, only_under: Option<&Path>) -> Result<()> {
    let budget = Budget::seconds(SECONDS);
    if let Some(folder) = only_under {
        app.send(&json!({"kind": "agentInfo"}), &budget)?;
        let info: Value = app.receive(&budget)?;
        let program = Path::new(info["executableURL"].as_str().unwrap_or_default());
        if !files::resolve(program).starts_with(files::resolve(folder)) {
            return Ok(());
        }
    }
    app.send(&json!({"kind": "terminate"}), &budget)?;
    // Until it hangs up, the next sidecar would attach to an app that is about to go.
    while app.receive::<Value>(&budget).is_ok() {}
    Ok(budget.check()?)
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    /// Runs `end_at` against an app whose program is `/apps/ours/ocu`, and returns what the app was asked.
    fn asked(only_under: Option<&Path>) -> Vec<String> {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let path = folder.path().join("app.sock");
        let listener = UnixListener::bind(&path).unwrap();
        let app = std::thread::spawn(move || {
            let mut client = Channel::over(listener.accept().unwrap().0).unwrap();
            let (budget, mut kinds) = (Budget::seconds(60), Vec::new());
            while kinds.last().is_none_or(|kind| kind != "terminate")
                && let Ok(request) = client.receive::<Value>(&budget)
            {
                kinds.push(request["kind"].as_str().unwrap().to_owned());
                client
                    .send(&json!({"executableURL": "/apps/ours/ocu"}), &budget)
                    .unwrap();
            }
            kinds
        });
        end_at(&path, only_under);
        app.join().unwrap()
    }

    #[test]
    fn our_app_is_ended_and_the_persons_own_is_not() {
        assert_eq!(asked(None), ["terminate"]);
        assert_eq!(
            asked(Some(Path::new("/apps/ours"))),
            ["agentInfo", "terminate"]
        );
        assert_eq!(asked(Some(Path::new("/suite"))), ["agentInfo"]);
    }

    #[test]
    fn the_socket_is_named_by_the_start_of_the_namespaces_sha_256() {
        assert_eq!(
            socket(Path::new("/t"), Path::new("abc")),
            Path::new("/t/open-computer-use-agent-ba7816bf8f01cfea.sock")
        );
    }
}
