//! The results of `a11y` and `vitals`, as short lists.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use super::mask::Secrets;
use super::{credentials, lines};
use crate::browser::daemon::answers::Audit;
use crate::browser::page::facts::{Metric, Vital};
use crate::browser::quote::cut;

const MOST_CULPRITS: usize = 3;

static VALUE_TEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\[value="(?:[^"\\]|\\.)*"\]"#).expect("the pattern is valid"));

/// Each rule that is broken, the worst first, with a few of the elements that break it.
pub fn audit(mut audit: Audit, secrets: &Secrets) -> String {
    audit.violations.sort_by_key(|violation| violation.impact);
    let mut text = String::new();
    for violation in &audit.violations {
        let impact = format!("{:?}", violation.impact).to_lowercase();
        let _ = writeln!(
            text,
            "{impact} {}: {} (x{})",
            violation.id, violation.help, violation.node_count
        );
        for culprit in violation.nodes.iter().take(MOST_CULPRITS) {
            // A field's value may be all that tells it from the others, and may be a secret.
            let selector = VALUE_TEST.replace_all(culprit.selector(), "[value]");
            let _ = writeln!(
                text,
                " {}",
                cut(&credentials::in_urls(&selector, secrets), 120)
            );
        }
    }
    text
}

/// Each figure with its rating by the Web Vitals' thresholds.
pub fn vitals(vitals: &[Vital], secrets: &Secrets) -> String {
    let mut text = String::new();
    for Vital {
        metric,
        value,
        element,
    } in vitals
    {
        let (name, good, poor) = match metric {
            Metric::Ttfb => ("TTFB", 800.0, 1800.0),
            Metric::Fcp => ("FCP", 1800.0, 3000.0),
            Metric::Lcp => ("LCP", 2500.0, 4000.0),
            Metric::Cls => ("CLS", 0.1, 0.25),
            Metric::Inp => ("INP", 200.0, 500.0),
        };
        let figure = match metric {
            Metric::Cls => format!("{value:.3}"),
            _ => format!("{value:.0} ms"),
        };
        let rating = match *value {
            value if value <= good => "good",
            value if value <= poor => "needs improvement",
            _ => "poor",
        };
        let culprit = element
            .as_ref()
            .map(|node| format!(": {}", lines::line(node, secrets)));
        let _ = writeln!(
            text,
            "{name} {figure} {rating}{}",
            culprit.unwrap_or_default()
        );
    }
    text
}
