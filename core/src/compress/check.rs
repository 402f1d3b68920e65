//! The loop's health checks, which work by doing and leave nothing behind.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::pipeline::Pipeline;
use super::{Input, Verdict, headroom, json, retrieve};
use crate::os::budget::Budget;
use crate::os::{files, ids};
use crate::policy::Policy;
use crate::state::home::Home;

const ERROR: &str = "ERROR the disk is full";

/// Compresses a sample log and retrieves it again.
pub fn check(home: &Home) -> Result<()> {
    // It is in the home, so that the check fails where the real thing would.
    files::private_dir(home.path())?;
    let scratch = tempfile::tempdir_in(home.path())
        .with_context(|| format!("cannot write in {}", home.path().display()))?;
    let (home, sample) = (&Home::at(scratch.path()), sample_log());
    let pipeline = Pipeline {
        home,
        task: &super::command_line()?.1,
        policy: &Policy::shipped().compress,
    };
    let text = match pipeline.run(&Input::default(), sample.as_bytes())? {
        Verdict::Shortened(text, _) => String::from_utf8(text)?,
        Verdict::Unchanged(reason) => bail!("a sample log was not compressed: {reason}"),
    };
    ensure!(text.contains(ERROR), "the error in a sample log was lost");
    let retrieved = retrieve::original(home, &ids::digest(&[sample.as_bytes()]))?;
    ensure!(
        retrieved == sample.as_bytes(),
        "a sample log came back changed"
    );
    Ok(())
}

fn sample_log() -> String {
    (0..400).fold(String::new(), |mut log, n| {
        let message = if n == 200 {
            ERROR
        } else {
            "INFO served a request"
        };
        let _ = writeln!(log, "2030-01-01 10:{:02}:{:02} {message}", n / 60, n % 60);
        log
    })
}

/// Has this Headroom write sample records as a table.
pub fn check_headroom(program: &Path, budget: &Budget) -> Result<()> {
    let records: Value = (0..100)
        .map(|n| json!({"number": n, "status": "paid"}))
        .collect();
    let records = records.to_string();
    let answer = headroom::compress(program, &records, budget)?;
    ensure!(
        json::says_the_same(&records, &answer),
        "Headroom changed a value in a sample"
    );
    ensure!(
        answer.len() < records.len(),
        "Headroom did not shorten a sample"
    );
    Ok(())
}
