//! What the desktop may not touch: the suite's own Chrome, and whatever could show the agent's approval prompt.

use anyhow::{Result, ensure};

use super::app::App;
use super::screen::Window;
use super::tree::Tree;

/// Words that mark the name or bundle id of a terminal, as does any word that ends in "terminal".
const TERMINALS: &[&str] = &[
    "alacritty",
    "blackbox",
    "console",
    "contour",
    "foot",
    "footclient",
    "ghostty",
    "guake",
    "hyper",
    "iterm",
    "iterm2",
    "kgx",
    "kitty",
    "konsole",
    "ptyxis",
    "rio",
    "sakura",
    "tabby",
    "terminator",
    "terminology",
    "termius",
    "tilda",
    "tilix",
    "urxvt",
    "warp",
    "waveterm",
    "wezterm",
    "xterm",
    "yakuake",
];

/// Refuses the suite's Chrome. The name settles it before a call, which on macOS could start or raise it.
pub fn not_our_chrome(name: &str, pid: Option<u32>, chromes: &[u32]) -> Result<()> {
    let letters: String = name
        .to_lowercase()
        .chars()
        .filter(char::is_ascii_alphabetic)
        .collect();
    ensure!(
        !letters.contains("chromefortesting") && !pid.is_some_and(|pid| chromes.contains(&pid)),
        "Denied: that is the suite's own browser, which the desktop neither reads nor drives."
    );
    Ok(())
}

/// Refuses input to a terminal, and to any other app among the `hosts` that the harness runs under.
pub fn not_a_terminal(app: &App, hosts: &[u32]) -> Result<()> {
    let name = app.name.to_lowercase();
    let named = name
        .split(|c: char| !c.is_alphanumeric())
        .any(|it| it.ends_with("terminal") || TERMINALS.contains(&it));
    let is_host = app.pid.is_some_and(|pid| hosts.contains(&pid));
    ensure!(!named && !is_host, terminal_refusal(app));
    holds_no_terminal(app, &Tree::parse(&app.tree))
}

pub fn holds_no_terminal(app: &App, tree: &Tree) -> Result<()> {
    ensure!(
        !tree.elements.iter().any(|it| it.is("terminal")),
        terminal_refusal(app)
    );
    Ok(())
}

fn terminal_refusal(app: &App) -> String {
    format!(
        "Denied: {:.80} is a terminal or hosts this agent, so input there could answer an approval prompt.",
        app.name
    )
}

/// Whether a screenshot of the app would show Chrome: on Linux it is cut from the screen, with whatever lies on top.
pub fn is_under_chrome(pid: Option<u32>, windows: &[Window], chromes: &[u32]) -> bool {
    windows
        .iter()
        .enumerate()
        .filter(|(_, window)| window.pid == pid)
        .any(|(depth, window)| {
            let is_chrome = |above: &&Window| above.pid.is_some_and(|pid| chromes.contains(&pid));
            windows[..depth]
                .iter()
                .filter(is_chrome)
                .any(|chrome| chrome.outer.intersection(&window.outer).is_some())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn app(name: &str) -> App {
        App::new(name, Some(1))
    }

    #[test]
    fn a_terminal_inside_an_app_is_known_by_its_role() {
        let holds = |line| holds_no_terminal(&app("editor"), &Tree::parse(line)).is_err();
        assert!(holds("\n\t3 terminal Shell"));
        assert!(!holds("\n\t2 label terminal"));
    }

    #[test]
    fn terminals_are_known_by_name_and_by_descent() {
        for name in [
            "com.apple.Terminal",
            "com.googlecode.iterm2",
            "dev.warp.Warp-Stable",
            "qterminal",
            "Ghostty",
        ] {
            assert!(not_a_terminal(&app(name), &[]).is_err(), "{name}");
        }
        for name in ["com.apple.finder", "Football", "com.microsoft.VSCode"] {
            assert!(
                not_a_terminal(&app(name), &[2]).is_ok()
                    && not_a_terminal(&app(name), &[1]).is_err(),
                "{name}"
            );
        }
    }

    #[test]
    fn only_the_suites_chrome_is_refused() {
        assert!(not_our_chrome("com.google.chrome.for.testing", None, &[]).is_err());
        assert!(not_our_chrome("Google Chrome for Testing", None, &[]).is_err());
        assert!(not_our_chrome("Chromium", Some(5), &[5]).is_err());
        assert!(not_our_chrome("Google Chrome", Some(6), &[5]).is_ok());
    }

    #[test]
    fn chrome_counts_only_when_it_lies_on_top() {
        let (ours, near, far) = (
            Window::sample(1, 1, 0.0),
            Window::sample(2, 2, 50.0),
            Window::sample(2, 2, 100.0),
        );
        assert!(is_under_chrome(Some(1), &[near, ours], &[2]));
        assert!(
            !is_under_chrome(Some(1), &[ours, near], &[2])
                && !is_under_chrome(Some(1), &[far, ours], &[2])
        );
    }
}
