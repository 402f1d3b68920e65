//! The policy's lists of domains, as far as a step can see. The launcher holds every request to them.

use anyhow::{Result, bail, ensure};

use super::Run;
use crate::browser::lifecycle::{self, Ending, Paths};
use crate::browser::quote::quote;
use crate::browser::url::Address;
use crate::os::files;

impl Run<'_> {
    /// Closes a browser that was started under other lists, since its pages may hold sockets that these forbid.
    pub(super) fn follow_domains(&mut self) -> Result<()> {
        let (home, owner, policy) = (self.call.home, self.call.owner, self.call.policy);
        ensure!(
            !policy.domains_in_doubt,
            "The person must mend their policy first: {}",
            policy.mistakes.join(" ")
        );
        let live = &mut self.session.live;
        if live
            .take_if(|it| it.record.plan.policy.domains != policy.browser.domains)
            .is_some()
        {
            lifecycle::close(home, owner)?;
            files::write_json(&Paths::of(home, owner).ending, &Ending::DomainsChanged)?;
        }
        Ok(())
    }

    /// Refuses before the current page is left for Chrome's error page.
    pub(super) fn refuse_if_banned(&self, address: &Address) -> Result<()> {
        let domains = &self.call.policy.browser.domains;
        if let Some(host) = address.web_host()
            && let Some(ban) = domains.ban(host)
        {
            bail!(
                "Blocked by the person's policy, as {ban}: {}.",
                quote(host, 100)
            );
        }
        Ok(())
    }
}
