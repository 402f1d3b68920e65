//! The user's `policy.json`, laid over the shipped policy.

use super::Policy;
use crate::home::Home;

pub fn load(_home: &Home) -> Policy {
    Policy::shipped()
}

pub fn untold_mistakes(_home: &Home, _owner: &crate::owner::Owner) -> Option<String> {
    None
}
