//! Login handoff.
