//! One owner's turns, and what must hold in each.

use std::time::Duration;

use aus_core::browser::lifecycle::RunningBrowser;
use aus_core::os::budget::Cancel;
use aus_core::os::process::Process;
use aus_core::os::{files, ids};
use aus_core::state::owner;
use aus_rig::harness::{Agent, Harness};
use aus_rig::{PATIENCE, eventually};
use serde_json::json;

use crate::fault::{self, Fault, Part};
use crate::{FAILURE, VISITED, World};

#[derive(Debug, Default)]
pub struct Tally {
    pub turns: usize,
    /// The faults that found something to strike.
    pub faults: usize,
    pub originals_retrieved: usize,
    /// The most that any one server gained between its second turn and a later one.
    pub descriptors_gained: usize,
    pub kilobytes_gained: usize,
}

impl Tally {
    pub fn plus(&self, other: &Self) -> Self {
        Self {
            turns: self.turns + other.turns,
            faults: self.faults + other.faults,
            originals_retrieved: self.originals_retrieved + other.originals_retrieved,
            descriptors_gained: self.descriptors_gained.max(other.descriptors_gained),
            kilobytes_gained: self.kilobytes_gained.max(other.kilobytes_gained),
        }
    }
}

pub struct Worker<'a> {
    world: &'a World,
    harness: Harness,
    agent: Agent,
    random: fastrand::Rng,
    tally: Tally,
    /// Each server's descriptors and resident kilobytes after each of its turns.
    samples: Vec<(Process, usize, usize)>,
}

fn start_agent(world: &World, harness: Harness) -> Agent {
    loop {
        let (_alone, room) = (world.starting.lock().unwrap(), world.disk.with_room());
        let agent = Agent::start(harness, &world.sandbox);
        if !world.disk.was_full_since(room) {
            return agent;
        }
        agent.process().end(Duration::ZERO);
    }
}

impl<'a> Worker<'a> {
    pub fn start(world: &'a World, harness: Harness, random: fastrand::Rng) -> Self {
        Self {
            world,
            harness,
            agent: start_agent(world, harness),
            random,
            tally: Tally::default(),
            samples: Vec::new(),
        }
    }

    pub fn run(mut self, faults: &[Option<Fault>]) -> Tally {
        let mut last = None;
        for fault in faults {
            self.turn(
                *fault,
                &format!("{} with {fault:?} after {last:?}", self.harness.name()),
            );
            self.tally.turns += 1;
            last = *fault;
        }
        self.agent.quit();
        self.tally
    }

    fn turn(&mut self, fault: Option<Fault>, context: &str) {
        self.agent.prompt("Work");
        let (mut browser, token, room) = self.open(context);
        let press =
            json!({"commands": [["click", "button"], ["get", "value", "input"], ["reload"]]});
        let moment = Duration::from_millis(self.random.u64(..400));
        let (world, struck, ended) = (self.world, browser.clone(), Cancel::new().unwrap());
        let turn = ended.budget(PATIENCE);
        self.agent.start_call("agent_browser", press);
        std::thread::scope(|scope| {
            let striker = scope.spawn(|| {
                std::thread::sleep(moment);
                fault.is_some_and(|fault| fault.strike(world, &struck, &turn))
            });
            let join = || {
                let has_struck = striker.join().unwrap();
                let may_miss = fault.is_none_or(Fault::may_miss) || world.disk.was_full_since(room);
                assert!(has_struck || may_miss, "{context}: the fault missed");
                usize::from(has_struck)
            };
            if fault == Some(Fault::Kill(Part::Harness)) {
                self.tally.faults += join();
                wait_gone(&browser, context);
                self.agent = start_agent(world, self.harness);
                return;
            }
            let pressed = self.agent.result().text;
            let is_undisturbed = pressed.contains(&token)
                && self
                    .browser()
                    .is_some_and(|now| now.chrome == browser.chrome);
            let is_aimed_here =
                fault.is_some_and(|it| !matches!(it, Fault::PidReused | Fault::Sleep));
            assert!(
                is_undisturbed || is_aimed_here || world.disk.was_full_since(room),
                "{context}: disturbed: {pressed}"
            );
            self.read_log(context);

            if matches!(
                fault,
                Some(Fault::Kill(Part::Shim) | Fault::Freeze(Part::Shim))
            ) {
                // If it is the last shim that dies, the browser is left to the next turn.
                self.agent.finish();
                ended.cancel();
                self.tally.faults += join();
                self.agent.prompt("Go on");
            } else {
                self.tally.faults += join();
            }
            if fault.is_some() {
                browser = self.open(context).0;
            }
            self.agent.finish();
            wait_gone(&browser, context);
            self.sample();
        });
    }

    /// The next call works. Only a full disk excuses it, and only while it is full.
    fn open(&mut self, context: &str) -> (RunningBrowser, String, u64) {
        loop {
            let (room, token) = (self.world.disk.with_room(), ids::token().unwrap());
            let reply = self.agent.browse(json!([
                ["open", self.world.site.url(&format!("/?{VISITED}"))],
                ["fill", "input", token],
                ["get", "value", "input"]
            ]));
            if reply.contains(&token) {
                return (
                    aus_rig::eventually_some("the browser is on record", || self.browser()),
                    token,
                    room,
                );
            }
            assert!(
                self.world.disk.was_full_since(room),
                "{context}: the next call failed: {reply}"
            );
        }
    }

    /// The failure reaches the model, and a line that does not can be retrieved.
    fn read_log(&mut self, context: &str) {
        const LINE: &str = "case_123 ... ok";
        let log = self.agent.shell("run-tests");
        assert!(
            log.contains(FAILURE),
            "{context}: the result was lost: {log}"
        );
        if !log.contains(LINE) {
            let id = &log.split("retrieve id=").nth(1).unwrap()[..12];
            assert!(
                self.world
                    .sandbox
                    .run(&["retrieve", id])
                    .stdout
                    .contains(LINE),
                "{context}: the original was lost"
            );
            self.tally.originals_retrieved += 1;
        }
    }

    fn browser(&self) -> Option<RunningBrowser> {
        let home = self.world.sandbox.suite_home();
        let mut mine =
            owner::records(&home).filter(|record| record.owner.process == self.agent.process());
        mine.find_map(|record| RunningBrowser::running(&home, &record.owner))
    }

    fn sample(&mut self) {
        let Some(server) = fault::children(self.agent.process(), " serve ").pop() else {
            return;
        };
        let descriptors = files::entries(format!("/proc/{}/fd", server.pid).as_ref()).count();
        let Ok(pages) = std::fs::read_to_string(format!("/proc/{}/statm", server.pid)) else {
            return;
        };
        let kilobytes = pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4;
        if let Some((_, had, held)) = self.samples.iter().filter(|(of, ..)| *of == server).nth(1) {
            self.tally.descriptors_gained = self
                .tally
                .descriptors_gained
                .max(descriptors.saturating_sub(*had));
            self.tally.kilobytes_gained = self
                .tally
                .kilobytes_gained
                .max(kilobytes.saturating_sub(*held));
        }
        self.samples.push((server, descriptors, kilobytes));
    }
}

#[track_caller]
fn wait_gone(browser: &RunningBrowser, context: &str) {
    let parts = [browser.launcher, browser.chrome, browser.daemon];
    eventually(&format!("{context}: no orphan is left"), || {
        !parts.iter().any(|part| part.is_alive())
    });
}
