//! Removes a profile's traces of the pages that it has seen. What the sites themselves stored stays.

use std::path::Path;

use crate::os::files;

/// How their names in a profile's `Default` folder begin. Chrome makes each again when it is missing.
const TRACES: &[&str] = &[
    // Open tabs, with what was typed into their forms. Chrome restores the last session so that session cookies
    // last, and these must not come back with them.
    "Sessions",
    "Session Storage",
    // Whatever its preferences say, Chrome keeps the whole URL of each page with an icon and of each download.
    "Favicons",
    "History",
    "shared_proto_db",
    "DIPS",
    "Network Action Predictor",
    "Reporting and NEL",
    "Shared Dictionary",
    "Shortcuts",
    "Top Sites",
    "Visited Links",
    // Version 0.1.0 kept the caches here.
    "Cache",
    "Code Cache",
];

/// For a profile that no Chrome has open.
pub fn clear(profile: &Path) {
    let is_trace = |path: &Path| TRACES.iter().any(|it| files::name_starts_with(path, it));
    let traces = files::entries(&profile.join("Default")).filter(|path| is_trace(path));
    // Chrome also leaves 4 MB of metrics at each launch, which nothing else removes.
    for path in traces.chain([profile.join("BrowserMetrics")]) {
        if let Err(error) = files::remove(&path) {
            tracing::warn!("a profile keeps some of its history: {error:#}");
        }
    }
}
