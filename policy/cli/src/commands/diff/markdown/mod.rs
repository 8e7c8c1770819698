//! The answer as a comment on a pull request. It shows no line of a manifest.

mod escape;

use rayward_core::diff::{Change, Costs};
use rayward_core::finding::{Severity, count};
use rayward_core::report::Diagnostic;

use self::escape::{cell, code, prose};
use super::answer::{Answer, Resource, position};

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for the closing lines.
const MOST_BYTES: usize = 60_000;
/// The least room that a section gets, however many there are.
const LEAST_SECTION_BYTES: usize = 2_000;

/// A heading and what is below it, in whole lines, so that it can be cut after any of them.
type Section = Vec<String>;

pub fn comment(answer: &Answer) -> String {
    let mut sections = Vec::new();
    // What is missing from the answer comes first, where it is never cut.
    sections.extend(gaps(answer));
    sections.extend(answer.cost.as_ref().map(costs));
    sections.extend(answer.changed().into_iter().map(resource));
    if !answer.findings.is_empty() {
        let mut section = vec!["### Outside Ray resources".to_owned()];
        add_list(&mut section, "New findings", findings(&answer.findings));
        sections.push(section);
    }
    let assumptions = answer.assumptions();
    if !assumptions.is_empty() {
        let mut section = vec!["### Assumed".to_owned(), String::new()];
        section.extend(assumptions.iter().map(|it| format!("- {}", prose(it))));
        sections.push(section);
    }

    let mut comment = format!("## What this does to Ray\n\n{}\n", answer.tally());
    let share = (MOST_BYTES / (sections.len() + 1)).max(LEAST_SECTION_BYTES);
    for (index, section) in sections.iter().enumerate() {
        let text = fit(section, share);
        if comment.len() + text.len() > MOST_BYTES {
            comment += &left_out(sections.len() - index, "more section");
            break;
        }
        comment += &text;
    }
    comment
}

/// As many lines of a section as `bytes` have room for, after an empty one.
fn fit(section: &[String], bytes: usize) -> String {
    let mut text = String::from("\n");
    for (index, line) in section.iter().enumerate() {
        if text.len() + line.len() > bytes {
            return text + &left_out(section.len() - index, "more line");
        }
        text.extend([line, "\n"]);
    }
    text
}

fn left_out(number: usize, noun: &str) -> String {
    let what = count(number, noun);
    format!("\n*Left out: {what}. `rayward diff` in a terminal shows all.*\n")
}

fn gaps(answer: &Answer) -> Option<Section> {
    if answer.not_compared.is_empty() && answer.unreadable.is_empty() {
        return None;
    }
    let mut section = vec!["### Not compared".to_owned()];
    let files = answer.not_compared.iter();
    let files = files.map(|it| format!("- {}: {}", code(&it.file), prose(it.reason)));
    add_list(&mut section, "Skipped", files.collect());
    let heading = "Cannot be read on the old side, so what runs may look new";
    add_list(&mut section, heading, findings(&answer.unreadable));
    Some(section)
}

fn costs(costs: &Costs) -> Section {
    let mut section = vec![format!("### {}", prose(&costs.title())), String::new()];
    if let Some(gap) = costs.gap() {
        section.extend([format!("**{}**", prose(&gap)), String::new()]);
    }
    section.push(format!("| {} |", Costs::HEADINGS.join(" | ")));
    section.push("|---|--:|--:|--:|".to_owned());
    for row in costs.rows() {
        section.push(format!("| {} | {} |", cell(&row[0]), row[1..].join(" | ")));
    }
    section
}

fn resource(resource: &Resource) -> Section {
    let change = &resource.change;
    let mut section = vec![
        format!(
            "### {} in {}",
            code(&change.object),
            code(&change.namespace)
        ),
        String::new(),
        format!("**{}**", prose(&change.summary)),
    ];
    add_groups(&mut section, change);

    let objects = change.objects_by_fate().into_iter().map(|(fate, titles)| {
        let titles: Vec<_> = titles.into_iter().map(code).collect();
        format!("- {fate}: {}", titles.join(", "))
    });
    add_list(&mut section, "Other objects", objects.collect());

    for (heading, causes) in change.causes_by_heading() {
        let mut lines = Vec::new();
        for cause in causes {
            let place = code(&position(cause));
            lines.push(format!("- {place}: {}", prose(&cause.message)));
            lines.extend(cause.help.as_deref().map(help));
        }
        add_list(&mut section, heading, lines);
    }

    if change.has_peak() {
        let mut lines = vec![format!("- {}", code(&change.peak.to_string()))];
        if let Some(fit) = &resource.peak_fit {
            lines.push(format!("- {}", fit.sentence()));
            lines.extend(fit.reasons.iter().map(|why| format!("  - {}", code(why))));
        }
        add_list(&mut section, "Peak", lines);
    }
    add_list(&mut section, "New findings", findings(&change.findings));
    section
}

fn add_groups(section: &mut Section, change: &Change) {
    if change.groups.is_empty() {
        return;
    }
    section.push(String::new());
    section.push("| Group | Kept | Stale | Deleted | Created |".to_owned());
    section.push("|---|--:|--:|--:|--:|".to_owned());
    for (name, pods) in &change.groups {
        let counts = [pods.kept, pods.stale, pods.deleted, pods.created];
        let counts = counts.map(|count| count.to_string()).join(" | ");
        section.push(format!("| {} | {counts} |", cell(name)));
    }
}

fn add_list(section: &mut Section, heading: &str, lines: Vec<String>) {
    if lines.is_empty() {
        return;
    }
    section.extend([String::new(), format!("{heading}:"), String::new()]);
    section.extend(lines);
}

fn findings(findings: &[Diagnostic]) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in findings {
        let severity = match finding.severity {
            Severity::Error => "**Error**",
            Severity::Warning | Severity::Info => "Warning",
        };
        let region = finding.region;
        let place = code(&format!(
            "{}:{}:{}",
            finding.file, region.line, region.column
        ));
        let message = prose(&finding.message);
        lines.push(format!(
            "- {severity} `{}` at {place}: {message}",
            finding.rule
        ));
        lines.extend(finding.help.as_deref().map(help));
    }
    lines
}

fn help(text: &str) -> String {
    format!("  - Help: {}", prose(text))
}
