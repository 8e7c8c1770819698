//! `--format gitlab`: a Code Quality report.

use rayward_core::finding::Severity;
use serde_json::{Value as Json, json};

use super::fingerprint::fingerprinted;
use super::full_message;
use crate::check::Run;

pub fn report(run: &Run) -> Json {
    let issues = fingerprinted(run).map(|(finding, fingerprint)| {
        json!({
            "check_name": finding.rule,
            "description": full_message(finding).join("; "),
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "minor",
                Severity::Info => "info",
            },
            "fingerprint": fingerprint,
            "location": {
                "path": finding.file.trim_start_matches("./"),
                "lines": {"begin": finding.region.line, "end": finding.region.end_line},
            },
        })
    });
    issues.collect()
}
