//! Every rule of the suite, written once. The server, the shims and the CLI only parse, call in here and print.
//!
//! The API is blocking, so that a shim needs no runtime. Whatever can wait takes a [`os::budget::Budget`].
//!
//! The modules are layers, and each uses only those listed after it:
//!
//! 1. [`standalone`], [`events`] and [`capabilities`], which combine the capabilities
//! 2. [`browser`], [`compress`] and [`desktop`], which do not use each other
//! 3. [`tools`]
//! 4. [`policy`]
//! 5. [`state`]
//! 6. [`os`]

pub mod browser;
pub mod capabilities;
pub mod compress;
pub mod desktop;
pub mod events;
pub mod os;
pub mod policy;
pub mod standalone;
pub mod state;
pub mod tools;
