//! The real harnesses, and the mock models they talk to.
