//! The patched copy of agent-browser.
