//! Carries out a plan with a line for each step, a bar for a download, and a last word on what comes next.

use anyhow::Result;

use super::report;
use super::style::{is_terminal, line, mark};
use crate::install::execute::Progress;
use crate::install::plan::Plan;
use crate::install::{Action, System, execute};
use crate::output;

const BAR_CELLS: u64 = 20;

/// Whether every step succeeded.
pub fn run(system: &System, plan: &Plan) -> Result<bool> {
    let mut screen = Screen {
        plan,
        is_live: is_terminal(),
        logged_tenth: None,
    };
    line("");
    let ok = execute(system, plan, &mut |progress| screen.show(progress))?.ok;
    line("");
    match (ok, plan.action) {
        (false, Action::Uninstall) => {
            line("That did not all work. Run the same command again to finish.");
        }
        (false, _) => line(
            "That did not all work. Run the same command again to finish, or `aus uninstall` to undo.",
        ),
        (true, Action::Uninstall) => line(&plan.outcome),
        (true, _) => {
            line(&plan.outcome);
            report::warnings(plan);
            line(&format!("Check it with `{} doctor`.", system.command()));
        }
    }
    Ok(ok)
}

struct Screen<'a> {
    plan: &'a Plan,
    /// Whether a line can be written over.
    is_live: bool,
    /// Where it cannot, a download gets one line for each tenth.
    logged_tenth: Option<u64>,
}

impl Screen<'_> {
    fn show(&mut self, progress: Progress) {
        let title = |step: usize| &self.plan.steps[step].title;
        match progress {
            Progress::Started { step } if self.is_live => {
                overwrite(&format!("  … {}", title(step)));
            }
            Progress::Started { .. } => self.logged_tenth = None,
            Progress::Working { step, text } if self.is_live => {
                overwrite(&format!("  … {}: {text}", title(step)));
            }
            Progress::Working { text, .. } => line(&format!("  … {text}")),
            Progress::Downloading {
                step,
                text,
                percent,
            } if self.is_live => {
                // The title comes last, since a narrow terminal cuts the end.
                let bar = percent.map(bar).unwrap_or_default();
                overwrite(&format!("  … {bar}{text}: {}", title(step)));
            }
            Progress::Downloading { text, percent, .. } => {
                let tenth = percent.map(|percent| percent / 10);
                if std::mem::replace(&mut self.logged_tenth, tenth) != tenth {
                    line(&format!("  … {text}"));
                }
            }
            Progress::Finished { step, outcome } => {
                if self.is_live {
                    overwrite("");
                }
                line(&format!("  {} {}", mark(outcome.status), title(step)));
                for said in outcome.message.unwrap_or_default().lines() {
                    line(&format!("    {said}"));
                }
            }
        }
    }
}

fn bar(percent: u64) -> String {
    let full = percent * BAR_CELLS / 100;
    let cells = (0..BAR_CELLS).map(|cell| if cell < full { '█' } else { '░' });
    cells.chain([' ']).collect()
}

/// Replaces the current line. Wrapping is off, so that a narrow terminal still has one line to erase.
fn overwrite(text: &str) {
    let _ = output::text(&format!("\r\x1b[2K\x1b[?7l{text}\x1b[?7h"));
}
