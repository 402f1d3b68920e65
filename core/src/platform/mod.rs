//! What differs between macOS and Linux, done through their system programs.
