//! Chrome's command line and window.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::plan::Plan;
use crate::os::files;
use crate::os::text;
use crate::state::home::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
}

impl Window {
    /// The window that holds the configured viewport, with the frame that this Chrome had at its last launch.
    pub fn of(plan: &Plan) -> Self {
        let usual = if cfg!(target_os = "macos") {
            (0, 87)
        } else {
            (8, 91)
        };
        let known = files::read_json::<(u32, u32)>(&frame_file(plan))
            .filter(|(wide, high)| *wide < 100 && *high < 300);
        let (wide, high) = known.unwrap_or(usual);
        Self {
            left: 40,
            top: 40,
            width: plan.policy.viewport_width + wide,
            height: plan.policy.viewport_height + high,
        }
    }
}

/// Holds how much wider and higher a window is than its viewport.
pub fn frame_file(plan: &Plan) -> PathBuf {
    plan.home.join(Place::Cache).join(if plan.visible {
        "frame.json"
    } else {
        "frame-headless.json"
    })
}

const ALWAYS: &[&str] = &[
    // A pipe, so that no debugging port is ever open. The second lets it load the tab extension.
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    // Session cookies last through a task, and the only tab is the one that agent-browser opens.
    "--restore-last-session",
    "--no-startup-window",
    // No first-run pages, bars, bubbles or keychain prompts.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--disable-infobars",
    "--hide-crash-restore-bubble",
    "--disable-hang-monitor",
    "--disable-prompt-on-repost",
    "--disable-popup-blocking",
    "--password-store=basic",
    "--use-mock-keychain",
    // A developer's own server has a certificate of its own making.
    "--allow-insecure-localhost",
    // A window behind the person's must still run at full speed.
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-background-timer-throttling",
    "--disable-ipc-flooding-protection",
    "--allow-pre-commit-input",
    // No traffic and no work but the page's.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-field-trial-config",
    "--disable-sync",
    "--disable-breakpad",
    "--metrics-recording-only",
    "--disable-back-forward-cache",
    "--disable-domain-reliability",
    // No switch turns these services off, so they get a port to which Chrome refuses to connect.
    "--component-updater=url-source=http://127.0.0.1:1/",
    "--gaia-url=http://127.0.0.1:1/",
    "--gcm-checkin-url=http://127.0.0.1:1/",
    // The cache is in the temporary folder, which may be memory.
    "--disk-cache-size=134217728",
];

/// Features that call a server, start processes or wait for frames on behalf of a person who is not there.
const DISABLED_FEATURES: &[&str] = &[
    "AutofillServerCommunication",
    "BackForwardCache",
    "DeferRendererTasksAfterInput",
    "DialMediaRouteProvider",
    "GlobalMediaControls",
    "LensOverlay",
    // On macOS Chrome would clone its bundle at launch, and remove the clone only on a clean exit.
    "MacAppCodeSignClone",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationGuideOnDeviceModel",
    "OptimizationHints",
    "PaintHolding",
    "PreloadTopChromeWebUI",
    "Prerender2",
    "RenderDocument",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
];

/// Features by which a page has Chrome itself make a request, which the rules for domains would not see.
const UNSEEN_REQUESTS: &[&str] = &[
    "BackgroundFetch",
    "FedCm",
    "NetworkErrorLogging",
    "Reporting",
    "ServiceWorkerPaymentApps",
    "WebPayments",
];

/// `translate_policy` says that a policy already turns translation off, so that no switch need.
pub fn all(plan: &Plan, profile: &Path, window: Window, translate_policy: bool) -> Vec<OsString> {
    let translate = (!translate_policy).then_some("Translate");
    let mut disabled: Vec<_> = DISABLED_FEATURES.iter().copied().chain(translate).collect();
    if plan.policy.domains.restrict_anything() {
        disabled.extend(UNSEEN_REQUESTS);
    }
    // It holds whole URLs and pages, so it goes when the browser does.
    let mut cache = OsString::from("--disk-cache-dir=");
    cache.push(super::scratch(&plan.home, &plan.owner).join("cache"));
    let mut user_data = OsString::from("--user-data-dir=");
    user_data.push(profile);
    let mut switches: Vec<OsString> = ALWAYS.iter().map(Into::into).collect();
    switches.extend([
        user_data,
        cache,
        format!("--window-size={},{}", window.width, window.height).into(),
        format!("--window-position={},{}", window.left, window.top).into(),
        format!("--disable-features={}", disabled.join(",")).into(),
    ]);
    if !plan.visible {
        switches.push("--headless=new".into());
    }
    // Chrome refuses to start as root with its sandbox. The second switch drops the bar that warns of the first.
    if nix::unistd::geteuid().is_root() {
        switches.extend(["--no-sandbox".into(), "--test-type".into()]);
    }
    switches
}

/// Explains why Chrome ended before it answered, from what it wrote to stderr.
pub fn explain_exit(chrome: &Path, stderr: &str) -> String {
    let cure = if stderr.contains("No usable sandbox") {
        format!(
            "AppArmor is keeping it from making its sandbox. Put `abi <abi/4.0>, profile aus-chrome \"{}\" \
             flags=(unconfined) {{ userns, }}` in /etc/apparmor.d/aus-chrome and run `sudo systemctl reload apparmor`.",
            chrome.display()
        )
    } else if stderr.contains("Missing X server")
        || stderr.contains("platform failed to initialize")
    {
        "It could not open the display. Check DISPLAY, or set AUS_BROWSER_VISIBLE=0 to browse headless.".to_owned()
    } else {
        "Run `aus doctor`.".to_owned()
    };

    format!(
        "Chrome ended as it started. {cure}\nChrome said: {}",
        text::tail(stderr.trim(), 600)
    )
}

/// The line of Chrome's stderr that says why it crashed, or else the last line.
pub fn fatal_message(stderr: &str) -> Option<String> {
    // A healthy Chrome complains of these too, so they would give a false reason.
    let is_routine =
        |line: &str| line.trim().is_empty() || line.contains("dbus/") || line.contains("crashpad/");
    let last_with = |mark: &str| stderr.lines().rfind(|line| line.contains(mark));
    let line = last_with("FATAL")
        .or_else(|| last_with("Received signal"))
        .or_else(|| stderr.lines().rfind(|line| !is_routine(line)))?;
    Some(line.trim().to_owned())
}
