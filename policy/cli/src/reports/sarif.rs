//! `--format sarif`: SARIF 2.1.0.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use percent_encoding::utf8_percent_encode;
use rayward_core::catalog::{self, page};
use rayward_core::finding::{Rule, Severity, count};
use rayward_core::report::{Diagnostic, Region, Repair};
use serde_json::{Value as Json, json};

use super::fingerprint::fingerprinted;
use super::{ESCAPED_IN_PATHS, full_message};
use crate::check::Run;
use crate::terminal::printable;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// GitHub refuses a run with more results.
const MOST_RESULTS: usize = 25_000;

pub fn report(run: &Run) -> Json {
    let mut findings: Vec<_> = fingerprinted(run).collect();
    findings.sort_by_key(|(finding, _)| Reverse(finding.severity));
    findings.truncate(MOST_RESULTS);

    let used: BTreeSet<_> = findings.iter().map(|(finding, _)| finding.rule).collect();
    let rules: Json = catalog::all()
        .filter(|rule| used.contains(rule.name))
        .map(descriptor)
        .collect();
    let results: Json = findings
        .iter()
        .map(|(finding, fingerprint)| result(finding, fingerprint))
        .collect();
    let failures = run.failures.iter();
    let mut notifications: Vec<Json> = failures
        .map(|failure| json!({"level": "error", "message": message(&printable(failure))}))
        .collect();
    if let Some(omission) = omission(run) {
        notifications.push(json!({"level": "warning", "message": message(&omission)}));
    }
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "rayward", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": run.failures.is_empty(), "toolExecutionNotifications": notifications}],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": {"assumed": run.assumed()},
        }],
    })
}

/// Which findings the report leaves out, if any.
pub fn omission(run: &Run) -> Option<String> {
    let mut room = MOST_RESULTS;
    let mut left_out = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Info] {
        let found = run.count(severity);
        if found > room {
            left_out.push(count(found - room, severity.name()));
        }
        room = room.saturating_sub(found);
    }
    if left_out.is_empty() {
        return None;
    }
    Some(format!(
        "the report holds the gravest {MOST_RESULTS} findings, the most that GitHub takes, and \
         leaves out {}",
        left_out.join(", ")
    ))
}

fn descriptor(rule: &Rule) -> Json {
    json!({
        "id": rule.name,
        "shortDescription": {"text": page::summary(rule)},
        "fullDescription": {"text": page::description(rule)},
        "help": {"text": page::description(rule), "markdown": page::markdown(rule)},
        "defaultConfiguration": {"level": level(rule.severity)},
        "properties": {"tags": [rule.stage]},
    })
}

fn result(finding: &Diagnostic, fingerprint: &str) -> Json {
    let file = artifact(&finding.file);
    let related = finding.related.iter().enumerate().map(|(id, note)| {
        let file = note.file.as_ref().unwrap_or(&finding.file);
        json!({
            "id": id,
            "physicalLocation": physical_location(file, note.region),
            "message": message(&printable(&note.message)),
        })
    });
    let mut location =
        json!({"physicalLocation": physical_location(&finding.file, finding.region)});
    if let Some(object) = &finding.object {
        let namespace = finding
            .namespace
            .as_ref()
            .map(|namespace| format!("{namespace}/"))
            .unwrap_or_default();
        location["logicalLocations"] =
            json!([{"name": object, "fullyQualifiedName": namespace + object, "kind": "resource"}]);
    }
    let fixes = finding
        .fix
        .iter()
        .filter(|repair| !repair.may_hold_secret)
        .map(|repair| fix(repair, &file));
    json!({
        "ruleId": finding.rule,
        "level": level(finding.severity),
        "message": message(&full_message(finding).join("\n")),
        "locations": [location],
        "relatedLocations": related.collect::<Json>(),
        "partialFingerprints": {"rayward/v1": fingerprint},
        "fixes": fixes.collect::<Json>(),
    })
}

fn fix(repair: &Repair, file: &Json) -> Json {
    let replacements = repair
        .edits
        .iter()
        .map(|edit| json!({"deletedRegion": region(edit.region), "insertedContent": {"text": edit.text}}));
    json!({
        "description": message(&printable(&repair.title)),
        "artifactChanges": [{"artifactLocation": file, "replacements": replacements.collect::<Json>()}],
        "properties": {"safe": repair.safe},
    })
}

/// In a message, `[text](target)` would be a link and `{0}` a placeholder.
fn message(text: &str) -> Json {
    json!({"text": text.replace("](", "\\](").replace('{', "{{").replace('}', "}}")})
}

fn physical_location(file: &str, at: Region) -> Json {
    json!({"artifactLocation": artifact(file), "region": region(at)})
}

fn artifact(file: &str) -> Json {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    json!({"uri": format!("{scheme}{}", utf8_percent_encode(file.trim_start_matches("./"), ESCAPED_IN_PATHS))})
}

fn region(region: Region) -> Json {
    json!({"startLine": region.line, "startColumn": region.column, "endLine": region.end_line, "endColumn": region.end_column})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
