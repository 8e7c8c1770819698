//! A rule's record as prose: `explain`, hovers, and the pages of docs/rules/.

use std::fmt::Write;

use serde::Serialize;

use crate::finding::{Rule, Scope, Severity, Stage};

/// All that is documented of a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Page {
    /// The rule's name.
    pub name: &'static str,
    /// Where it bites.
    pub stage: Stage,
    /// The most that its findings weigh by default.
    pub severity: Severity,
    /// The fault in a sentence or two of Markdown, on one line.
    pub summary: String,
    /// The whole page.
    pub markdown: String,
}

impl Page {
    /// The page of a rule.
    pub fn of(rule: &Rule) -> Self {
        Self {
            name: rule.name,
            stage: rule.stage,
            severity: rule.severity,
            summary: summary(rule),
            markdown: markdown(rule),
        }
    }
}

/// The explanation without its examples, as Markdown.
pub fn description(rule: &Rule) -> String {
    // Each line of a doc comment starts with the blank after `///`.
    let lines: Vec<_> = rule
        .manual
        .text
        .lines()
        .map(|line| line.strip_prefix(' ').unwrap_or(line))
        .collect();
    lines.join("\n")
}

/// The first paragraph of the explanation, on one line.
pub fn summary(rule: &Rule) -> String {
    let lines: Vec<_> = rule
        .manual
        .text
        .lines()
        .map(str::trim)
        .take_while(|line| !line.is_empty())
        .collect();
    lines.join(" ")
}

/// The explanation with its examples, as Markdown.
pub fn markdown(rule: &Rule) -> String {
    let manual = &rule.manual;
    let mut page = format!(
        "# {}\n\nSeverity: {}. Stage: {}.\n\n{}\n",
        rule.name,
        rule.severity.name(),
        rule.stage.name(),
        description(rule)
    );
    let wrong = format!("Wrong{}", describe_scope(manual.scope));
    for (lead, yaml) in [
        ("With these settings", manual.settings),
        (&wrong, manual.bad),
        ("Right", manual.good),
    ] {
        if !yaml.is_empty() {
            let _ = write!(
                page,
                "\n{lead}:\n\n```yaml\n{}\n```\n",
                yaml.trim_matches('\n')
            );
        }
    }
    format!(
        "{page}\nMirrors: {}.\n\nEvidence: {}.\n",
        manual.mirrors.trim_end_matches('.'),
        evidence(rule)
    )
}

/// Whether the rule was run or read.
fn evidence(rule: &Rule) -> String {
    // `cargo xtask conformance evidence` writes the table from the recorded answers.
    let mut runs = include_str!("evidence.tsv")
        .lines()
        .filter_map(|line| line.split_once('\t'));
    match runs.find(|(name, _)| *name == rule.name) {
        Some((_, judge)) => {
            format!("run. On {judge}, the wrong example went wrong and the right one did not")
        }
        None => "read. No recorded run of these examples shows the fault".into(),
    }
}

/// Every rule's page, in the order that a manifest meets the stages, and by name within each.
pub fn all() -> Vec<Page> {
    let mut pages: Vec<_> = super::all().map(Page::of).collect();
    pages.sort_by_key(|page| (page.stage, page.name));
    pages
}

/// Where an example's text belongs, as the end of a heading.
fn describe_scope(scope: Scope) -> &'static str {
    match scope {
        Scope::File => "",
        Scope::Cluster => ", in a RayCluster",
        Scope::Spec => ", in a RayCluster's `spec`",
        Scope::Head => ", in `headGroupSpec`",
        Scope::Worker => ", in a worker group",
        Scope::Pod => ", in a group's `template.spec`",
        Scope::Container => ", in a Ray container",
        Scope::Job => ", in a RayJob",
        Scope::Service => ", in a RayService",
        Scope::CronJob => ", in a RayCronJob",
        Scope::Launcher => ", in a VM cluster file",
        Scope::Values => ", in values for the `ray-cluster` chart",
        Scope::Kustomization => ", in a `kustomization.yaml`",
        Scope::Nodes => ", in the file for `plan --nodes`",
        Scope::Pods => ", in the file for `plan --pods`",
        Scope::Prices => ", in the file for `plan --prices`",
        Scope::Queues => ", in the file for `plan --queues`",
        Scope::Demands => ", in the file for `plan --demands`",
        Scope::Dump => ", in the file for `plan --cluster`",
    }
}
