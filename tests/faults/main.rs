//! Eight owners in the three real harnesses work at once in one suite home, while their parts are killed, frozen and
//! damaged at random. `AUS_FAULT_TURNS` and `AUS_FAULT_SEED` set the length and the seed; the default is the short form.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod disk;
mod fault;
mod worker;

use std::fmt::Write;
use std::sync::Mutex;

use aus_core::os::process::Process;
use aus_core::os::{env, files};
use aus_rig::harness::{ALL, Agent, Harness};
use aus_rig::{Display, Sandbox, Site};
use serde_json::json;

use crate::disk::Disk;
use crate::fault::Fault;
use crate::worker::{Tally, Worker};

const OWNERS: usize = 8;
const KEPT_TASKS: usize = 8;
/// In the query of every page that is opened.
const VISITED: &str = "visited0mark";
const FAILURE: &str = "src/cart.rs:88:9: assertion failed: expected 3 items, found 2";

struct World {
    disk: Disk,
    sandbox: Sandbox,
    site: Site,
    /// A process that is not the suite's, whose PID turns up in the suite's state. Any signal that we send ends it.
    bystander: Process,
    /// The rig lays out the adapters when a harness starts, which is not safe for two at once.
    starting: Mutex<()>,
}

fn setting(name: &str, default: usize) -> usize {
    env::text(name).map_or(default, |value| value.parse().unwrap())
}

/// Every second turn of an owner has a fault, dealt from shuffled decks so that the short form has each kind.
fn schedule(turns: usize, random: &mut fastrand::Rng) -> Vec<Vec<Option<Fault>>> {
    let mut deck = Vec::new();
    let mut deal = || {
        if deck.is_empty() {
            deck = Fault::all();
            random.shuffle(&mut deck);
        }
        deck.pop()
    };
    let each = turns.div_ceil(OWNERS);
    (0..OWNERS)
        .map(|owner| {
            (0..each)
                .map(|turn| ((owner + turn) % 2 == 1).then(&mut deal).flatten())
                .collect()
        })
        .collect()
}

#[test]
fn faults_cost_no_orphan_no_result_and_no_other_owner() {
    let mut random = fastrand::Rng::with_seed(setting("AUS_FAULT_SEED", 1) as u64);
    let schedule = schedule(setting("AUS_FAULT_TURNS", 40), &mut random);
    let mut display = Display::start();
    let bystander =
        Process::of(display.spawn(display.command("sleep").arg("100000")).id()).unwrap();
    let sandbox = Sandbox::new()
        .with_browser()
        .with_programs(&["sh", "bash"])
        .on(&display);
    let disk = Disk::mount(sandbox.suite_home().path());
    // Eight browsers share the machine, so a step gets longer than usual.
    sandbox.policy(
        &json!({"browser": {"keep_tasks": KEPT_TASKS, "step_seconds": 40, "call_seconds": 100}}),
    );
    let log = (0..600).fold(String::new(), |mut log, number| {
        let _ = writeln!(
            log,
            "test orders::case_{number:03} ... {}",
            if number == 300 {
                format!("FAILED\n{FAILURE}")
            } else {
                "ok".into()
            }
        );
        log
    });
    sandbox.script("run-tests", &format!("#!/bin/sh\nprintf %s '{log}'\n"));
    let world = World {
        disk,
        sandbox,
        site: Site::start(),
        bystander,
        starting: Mutex::default(),
    };
    world.site.page("/", "<input><button onclick='fetch(`/`).then(() => this.textContent = `pressed`)'>Press</button>");

    let tally = std::thread::scope(|scope| {
        let work = |(number, faults): (usize, Vec<_>)| {
            let (world, random) = (&world, random.fork());
            scope.spawn(move || Worker::start(world, ALL[number % ALL.len()], random).run(&faults))
        };
        let workers: Vec<_> = schedule.into_iter().enumerate().map(work).collect();
        workers.into_iter().fold(Tally::default(), |sum, worker| {
            sum.plus(&worker.join().unwrap())
        })
    });

    // The next session sweeps up after those that were killed.
    let home = world.sandbox.suite_home();
    let mut last = Agent::start(Harness::Pi, &world.sandbox);
    last.prompt("Hello");
    last.finish();
    last.quit();
    world.sandbox.wait_no_processes();
    assert!(
        bystander.is_alive(),
        "a process that is not ours was signalled"
    );

    let history = world.sandbox.files_containing(VISITED);
    let history: Vec<_> = history
        .iter()
        .filter(|file| file.starts_with(home.path()))
        .collect();
    assert!(
        history.is_empty(),
        "a page's address is left in {history:?}"
    );

    let profiles = files::entries(&home.tasks())
        .filter(|task| task.join("profile").exists())
        .count();
    println!(
        "{tally:?}\n{profiles} profiles and {} MB are left on the disk",
        world.disk.used() >> 20
    );
    assert!(
        tally.faults >= tally.turns / 4 && tally.originals_retrieved >= tally.turns / 2,
        "too few faults struck, or too few logs were compressed, to show anything"
    );
    assert!(profiles <= KEPT_TASKS + OWNERS, "{profiles} profiles");
    // The patched runtime, the originals, and the profiles at the size of new ones, however many turns there were.
    assert!(
        world.disk.used() >> 20 <= 40 + 5 * profiles as u64,
        "the disk has filled up"
    );
    assert!(
        tally.descriptors_gained <= 4 && tally.kilobytes_gained <= 4096,
        "a server grew: {tally:?}"
    );
}
