//! The two changes to agent-browser's behaviour, read from `patches/`.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

pub(crate) const SELECT_IN_PLACE: &str = include_str!("../../patches/select-in-place.json");
const BACKGROUND_TARGET: &str = include_str!("../../patches/background-target.json");

#[derive(Debug)]
pub struct Changes {
    pub select_in_place: SelectInPlace,
    pub background_target: BackgroundTarget,
}

/// The method name that is replaced in the binary.
#[derive(Debug, Deserialize)]
pub struct SelectInPlace {
    pub marker: String,
    pub replacement: String,
    /// Methods that stay in the binary, and that the launcher answers as it does the replacement.
    pub also_answered: Vec<String>,
    pub layouts: Vec<Layout>,
}

impl SelectInPlace {
    /// Whether the launcher answers this method with a quiet tab selection instead of passing it to Chrome.
    pub fn answers(&self, method: &str) -> bool {
        method == self.replacement || self.also_answered.iter().any(|other| other == method)
    }
}

/// The parameters that the launcher sets on every request of one method.
#[derive(Debug, Deserialize)]
pub struct BackgroundTarget {
    pub method: String,
    pub params: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct Layout {
    pub format: Format,
    pub cpu: Cpu,
    pub signed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Elf,
    MachO,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cpu {
    X64,
    Arm64,
}

pub fn changes() -> &'static Changes {
    static CHANGES: LazyLock<Changes> = LazyLock::new(|| Changes {
        select_in_place: serde_json::from_str(SELECT_IN_PLACE).expect("the shipped patch is valid"),
        background_target: serde_json::from_str(BACKGROUND_TARGET)
            .expect("the shipped patch is valid"),
    });
    &CHANGES
}
