//! Which of an owner's agents are at work: those that have called a tool and not yet ended their turn.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::os::budget::Budget;
use crate::os::calendar;
use crate::os::files::{self, Lock};
use crate::state::home::Home;
use crate::state::owner::{AgentId, Owner};

const REWRITE_AFTER_SECONDS: u64 = 10;

#[derive(Debug, Serialize, Deserialize)]
struct Worker {
    /// `None` is the main agent.
    agent: Option<AgentId>,
    /// Seconds since the epoch.
    last_call: u64,
}

/// The list, locked. While it is held no agent can begin a call, so nothing is closed under one.
#[derive(Debug)]
pub struct Working {
    path: PathBuf,
    workers: Vec<Worker>,
    _lock: Lock,
}

impl Working {
    pub fn lock(home: &Home, owner: &Owner) -> Result<Self> {
        let path = owner.folder(home).join("agents.json");
        let lock = Lock::take(&path.with_extension("lock"), &Budget::seconds(15))?;
        Ok(Self {
            workers: files::read_json(&path).unwrap_or_default(),
            path,
            _lock: lock,
        })
    }

    /// Whether the list has a call of the agent's from the last few seconds, which is near enough to need no writing.
    pub fn has_just_called(&self, agent: Option<&AgentId>) -> bool {
        let is_recent =
            |it: &Worker| it.last_call.abs_diff(calendar::now()) < REWRITE_AFTER_SECONDS;
        self.workers
            .iter()
            .any(|it| it.agent.as_ref() == agent && is_recent(it))
    }

    /// The agent is making a call.
    pub fn add(&mut self, agent: Option<&AgentId>) {
        self.remove(agent);
        self.workers.push(Worker {
            agent: agent.cloned(),
            last_call: calendar::now(),
        });
    }

    /// Returns whether the agent was at work.
    pub fn remove(&mut self, agent: Option<&AgentId>) -> bool {
        let before = self.workers.len();
        self.workers.retain(|it| it.agent.as_ref() != agent);
        self.workers.len() < before
    }

    pub fn subagents(&self) -> impl Iterator<Item = &AgentId> {
        self.workers.iter().filter_map(|it| it.agent.as_ref())
    }

    /// Whether any agent at work has made a call in the last `seconds`. One that fails may never say that it ended.
    pub fn any_within(&self, seconds: u64) -> bool {
        let since = calendar::now().saturating_sub(seconds);
        self.workers.iter().any(|it| it.last_call >= since)
    }

    pub fn save(&self) -> Result<()> {
        if self.workers.is_empty() {
            // That works on a full disk too.
            files::if_present(fs_err::remove_file(&self.path))?;
            Ok(())
        } else {
            files::write_json(&self.path, &self.workers)
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::os::process::Process;
    use crate::state::owner::Harness;

    fn owner() -> Owner {
        Owner {
            harness: Harness::Pi,
            process: Process { pid: 2, start: 3 },
            session: None,
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_list_holds_those_who_called_and_have_not_ended(
            events in prop::collection::vec((any::<bool>(), prop::option::of("[a/\0密]?")), 0..20)
        ) {
            let folder = tempfile::tempdir().unwrap();
            let (home, mut expected) = (Home::at(folder.path()), BTreeSet::new());
            for (calls, name) in events {
                let agent = name.as_deref().map(AgentId::from);
                let mut working = Working::lock(&home, &owner()).unwrap();
                prop_assert_eq!(working.any_within(600), !expected.is_empty());
                prop_assert_eq!(working.has_just_called(agent.as_ref()), expected.contains(&agent));
                if calls {
                    working.add(agent.as_ref());
                    expected.insert(agent);
                } else {
                    prop_assert_eq!(working.remove(agent.as_ref()), expected.remove(&agent));
                }
                working.save().unwrap();
            }
        }
    }

    #[test]
    fn an_agent_that_has_long_been_silent_does_not_count() {
        let folder = tempfile::tempdir().unwrap();
        let mut working = Working::lock(&Home::at(folder.path()), &owner()).unwrap();
        working.add(Some(&"lost".into()));
        working.workers[0].last_call -= 700;
        assert!(!working.any_within(600));
    }
}
