//! The one Headroom process that all owners share.

/// The variables that keep Headroom, and the libraries in it, from reporting to anyone.
pub const QUIET: &[(&str, &str)] = &[
    ("HEADROOM_BEACON", "off"),
    ("HEADROOM_TELEMETRY", "off"),
    ("HEADROOM_UPDATE_CHECK", "off"),
    ("HEADROOM_NO_SUBSCRIPTION_TRACKING", "1"),
    ("DO_NOT_TRACK", "1"),
    ("ORT_DISABLE_TELEMETRY", "1"),
    ("LITELLM_LOCAL_MODEL_COST_MAP", "True"),
];
