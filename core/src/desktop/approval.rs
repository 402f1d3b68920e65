//! What stands between a request and input: its class, the desktop's one controller, and the person.

use std::time::Duration;

use anyhow::{Result, bail};

use super::app::App;
use super::connection::Connection;
use super::request::Request;
use super::screen::Screen;
use super::{ACT, LOOK, guard, landing};
use crate::os::budget::Stopped;
use crate::policy::{Approval, Class, Policy, approval};
use crate::state::setup::Capability;
use crate::tools::Call;

/// How long a person who has approved keys has to give the app the keyboard.
const SWITCH_SECONDS: u64 = 10;

/// Whether an action of this class may pass through this tool.
pub fn admit(through: &str, class: Class, policy: &Policy) -> Result<()> {
    match class {
        Class::Forbidden => {
            let mistake = policy
                .mistakes
                .first()
                .map(|it| format!(" It has a mistake: {it}"))
                .unwrap_or_default();
            bail!("Denied: the policy forbids this on the desktop, and nothing ran.{mistake}")
        }
        Class::Interact | Class::Privileged if through == LOOK => {
            bail!("{LOOK} only looks. Use {ACT} for this.")
        }
        _ => Ok(()),
    }
}

/// Makes the cheap checks first, so that the person is not asked in vain. On success the owner controls the desktop.
pub fn permit(
    request: &Request,
    question: &str,
    app: Option<&App>,
    connection: &Connection,
    screen: &Screen,
    call: &Call,
) -> Result<()> {
    if let Some(app) = app {
        let hosts: Vec<_> = call.owner.process.ancestors().collect();
        guard::not_a_terminal(app, &hosts)?;
    }
    connection.may_control(call)?;
    let asks = approval::setting_for(call.policy, Capability::Desktop) == Approval::Ask;
    if let Some(app) = app.filter(|_| cfg!(target_os = "linux") && asks && request.needs_keyboard())
    {
        // The person answers in a window that then has the keyboard, so they need time to hand it back.
        let advice = format!(
            "After approving, switch to {:.80} within {SWITCH_SECONDS} seconds.",
            app.name
        );
        call.authorize(Capability::Desktop, &format!("{question}\n{advice}"))?;
        await_keyboard(app, screen, call)?;
    } else {
        call.authorize(Capability::Desktop, question)?;
    }
    connection.take_control(call)
}

/// Waits for the person to switch to the app, if X shows it. Only a cancellation is an error.
fn await_keyboard(app: &App, screen: &Screen, call: &Call) -> Result<()> {
    let budget = call.cancel.budget(Duration::from_secs(SWITCH_SECONDS));
    while !app.windows.is_empty() && !landing::has_keyboard(app, &screen.windows()) {
        match budget.pause(Duration::from_millis(100)) {
            Err(Stopped::TimedOut) => break,
            paused => paused?,
        }
    }
    Ok(())
}
