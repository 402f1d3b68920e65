//! Approval: the one way to a privileged action.
//!
//! The user's policy speaks first. Where it says "ask", the question goes to the harness's own prompt.

use anyhow::{Result, bail};

use crate::policy::{Approval, Policy};
use crate::state::home::Home;
use crate::state::setup::Capability;

/// What came of putting a question to the person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    Yes,
    No,
    /// A client's no, which it also gives where its own settings forbid questions.
    NoOrUnasked,
    NobodyToAsk,
}

/// The harness's own prompt.
pub trait Approver {
    fn ask(&self, question: &str) -> Consent;

    /// Whether the question has gone to a client that will send the call again with the answer.
    /// This attempt is then refused, but nothing has been decided.
    fn is_pending(&self) -> bool {
        false
    }
}

/// The capability whose privileged actions this tool carries, if it is such a tool.
pub fn privileged_tool(tool: &str) -> Option<Capability> {
    match tool {
        "agent_browser_privileged" => Some(Capability::Browser),
        "agent_desktop_act" => Some(Capability::Desktop),
        _ => None,
    }
}

/// The policy's word on a capability's privileged actions.
pub fn setting_for(policy: &Policy, capability: Capability) -> Approval {
    match capability {
        Capability::Browser => policy.approvals.browser,
        Capability::Desktop => policy.approvals.desktop,
        Capability::Loop => Approval::Deny,
    }
}

/// Lets privileged actions through, or says why not. `what` describes them to the person and is never logged.
pub fn authorize(
    home: &Home,
    policy: &Policy,
    approver: &dyn Approver,
    capability: Capability,
    what: &str,
) -> Result<()> {
    match setting_for(policy, capability) {
        Approval::Allow => Ok(()),
        Approval::Deny => bail!(denied(home, policy, capability)),
        Approval::Ask => match approver.ask(&legible(what)) {
            Consent::Yes => Ok(()),
            Consent::No => {
                bail!("Denied: the user declined, and nothing ran. Do not try another route to it.")
            }
            Consent::NoOrUnasked => bail!(
                "Denied: the user declined, or their client is set never to ask, and nothing ran. \
                 Do not try another route to it. The user can permit it with \"allow\" for {}.",
                setting_name(home, capability)
            ),
            Consent::NobodyToAsk => bail!("Denied: {}", unattended(home, capability)),
        },
    }
}

/// What the model is told when the policy says no.
pub fn denied(home: &Home, policy: &Policy, capability: Capability) -> String {
    let setting = setting_name(home, capability);
    let hint = if policy.mistakes.is_empty() {
        ""
    } else {
        " That file has a mistake, which `aus status` shows."
    };
    format!("Denied: the user's policy refuses this action ({setting}), and nothing ran.{hint}")
}

/// What the model is told when the policy says to ask and nobody is there.
pub fn unattended(home: &Home, capability: Capability) -> String {
    let setting = setting_name(home, capability);
    format!(
        "this action needs approval and nobody can be asked. The user can permit it with \"allow\" for {setting}."
    )
}

fn setting_name(home: &Home, capability: Capability) -> String {
    let key = if capability == Capability::Desktop {
        "desktop"
    } else {
        "browser"
    };
    format!("approvals.{key} in {}", home.user_policy().display())
}

/// Spells out the characters with which a model's text could redraw or reorder the prompt that shows it.
fn legible(text: &str) -> String {
    let hidden = |c: char| {
        (c.is_control() && c != '\n')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().fold(String::new(), |mut shown, c| {
        if hidden(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
        shown
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_cannot_redraw_the_prompt() {
        assert_eq!(
            legible("eval 删除\n\u{1b}[2K\rok\u{202e}"),
            "eval 删除\n\\u{1b}[2K\\rok\\u{202e}"
        );
    }
}
