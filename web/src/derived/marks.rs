//! The underlines of a document: `Mark` of web/host/underlines.ts.

use rayward_core::finding::{Severity, Stage};
use rayward_core::report::Diagnostic;
use rayward_core::tree::Lines;
use serde::Serialize;

use super::{Checked, Utf16Range, edits};
use crate::session::Doc;

#[derive(Serialize)]
struct Mark<'a> {
    #[serde(flatten)]
    range: Utf16Range,
    severity: Severity,
    rule: &'a str,
    text: String,
    fix: Option<String>,
}

/// The marks as JSON. Those of the manifest are in the order of its diagnostics.
pub fn json(checked: &Checked, doc: Doc) -> String {
    let of_running;
    let mut findings: Vec<&Diagnostic> = checked.diagnostics.iter().collect();
    if doc == Doc::Running {
        // What runs has got past every stage, so only a text that cannot be read is at fault.
        of_running = checked.running().diagnostics();
        let is_unreadable =
            |it: &&Diagnostic| it.stage == Stage::Yaml && it.severity == Severity::Error;
        findings = of_running.iter().filter(is_unreadable).collect();
    } else if doc != Doc::Manifest {
        findings.extend(checked.plan_findings(doc));
    }
    findings.retain(|finding| Doc::named(&finding.file) == doc);
    let lines = Lines::new(checked.session.text(doc));
    let mut marks = Vec::new();
    for diagnostic in findings {
        let text = match &diagnostic.help {
            Some(help) => format!("{}\n\n{help}", diagnostic.message),
            None => diagnostic.message.clone(),
        };
        // Fixes are only ever applied to the manifest.
        let fix = if doc == Doc::Manifest {
            edits::label(diagnostic)
        } else {
            None
        };
        marks.push(Mark {
            range: Utf16Range::new(&lines, diagnostic.region.span),
            severity: diagnostic.severity,
            rule: diagnostic.rule,
            text,
            fix,
        });
    }
    serde_json::to_string(&marks).expect("every key is a string")
}
