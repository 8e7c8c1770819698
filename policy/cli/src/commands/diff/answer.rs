//! The engine's answer, with what only the command line knows.

use rayward_core::diff::{self, Cause, Change, Costs, Fit, Gravity, Verdict};
use rayward_core::finding::{Severity, count};
use rayward_core::plan::Input;
use rayward_core::report::Diagnostic;
use serde::Serialize;

use super::FailOn;
use super::side::{NotCompared, Side};
use crate::host::Host;

/// The JSON of `diff --format json`, and what the other formats are written from.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub changes: Vec<Resource>,
    /// The errors and warnings that the edit brings outside Ray resources.
    pub findings: Vec<Diagnostic>,
    /// Why documents of the old side cannot be read.
    pub unreadable: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_compared: Vec<NotCompared>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Costs>,
}

/// What is known beside the two sides.
#[derive(Clone, Copy)]
pub struct Options {
    pub of_core: diff::Options,
    /// Whether a resource counts as unchanged that was refused before, and that nobody has edited.
    /// It would otherwise fail every pull request of its repository.
    pub excuses_old_refusals: bool,
}

/// What the edit does to one resource.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    #[serde(flatten)]
    pub change: Change,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_fit: Option<Fit>,
    /// Whether there is nothing to say of it.
    #[serde(skip)]
    is_unchanged: bool,
}

impl Answer {
    pub fn new(
        host: &dyn Host,
        old: &Side,
        new: &Side,
        options: Options,
        not_compared: Vec<NotCompared>,
    ) -> Self {
        let diff = match &old.dump {
            Some(dump) => dump.diff(host, old, new, options.of_core),
            None => diff::diff(&old.checked(), &new.checked(), options.of_core),
        };
        let resources = diff.changes.into_iter().map(|change| Resource {
            peak_fit: peak_fit(&change, old, new),
            is_unchanged: change.is_unchanged()
                || (options.excuses_old_refusals && is_old_refusal(&change, old, new)),
            change,
        });
        Self {
            changes: resources.collect(),
            findings: diff.findings,
            unreadable: diff.unreadable,
            not_compared,
            cost: None,
        }
    }

    /// Puts the settled resources of the new side among the others, in the order of the files.
    pub fn add_settled(&mut self, new: &mut Side) {
        let all = new.settled.len();
        let mut settled = std::mem::take(&mut new.settled).into_iter();
        for resource in std::mem::take(&mut self.changes) {
            let text = resource.change.new_text.map(|text| &new.texts[text]);
            let later = all - text.map_or(all, |text| text.settled_before);
            let due = settled.len().saturating_sub(later);
            self.changes.extend(settled.by_ref().take(due));
            self.changes.push(resource);
        }
        self.changes.extend(settled);
    }

    /// The resources of which there is something to say, the gravest first.
    pub fn changed(&self) -> Vec<&Resource> {
        let mut changed: Vec<_> = self.changes.iter().filter(|it| !it.is_unchanged).collect();
        changed.sort_by_key(|resource| {
            let change = &resource.change;
            std::cmp::Reverse((change.verdict != Verdict::Applied, change.effect))
        });
        changed
    }

    /// What was taken for granted of those resources, each sentence once.
    pub fn assumptions(&self) -> Vec<&str> {
        let mut sentences = Vec::new();
        for resource in self.changed() {
            for sentence in &resource.change.assumptions {
                if !sentences.contains(&sentence.as_str()) {
                    sentences.push(sentence.as_str());
                }
            }
        }
        sentences
    }

    /// "Compared 3 Ray resources: 1 affected, 2 unchanged."
    pub fn tally(&self) -> String {
        let resources = count(self.changes.len(), "Ray resource");
        let changed = self.changed().len();
        let unchanged = self.changes.len() - changed;
        format!("Compared {resources}: {changed} affected, {unchanged} unchanged.")
    }

    /// Whether the exit status is 1.
    pub fn fails(&self, fail_on: FailOn) -> bool {
        let fails = |resource: &&Resource| resource.reaches(fail_on);
        has_error(&self.findings) || self.changed().iter().any(fails)
    }
}

impl Resource {
    /// Whether the edit is as grave as a level of `--fail-on`, or graver.
    pub fn reaches(&self, level: FailOn) -> bool {
        let least = match level {
            FailOn::Refused => Gravity::Refused,
            FailOn::Restart => Gravity::Disrupts,
            FailOn::Stale => Gravity::Stale,
        };
        self.change.gravity() >= least
    }
}

/// `cluster.yaml:12:5`, with a remark if that is a line of the old version.
pub fn position(cause: &Cause) -> String {
    let position = format!(
        "{}:{}:{}",
        cause.file, cause.region.line, cause.region.column
    );
    match cause.side {
        diff::Side::Old => format!("{position} (old)"),
        diff::Side::New => position,
    }
}

fn is_old_refusal(change: &Change, old: &Side, new: &Side) -> bool {
    if change.verdict == Verdict::Applied || !change.has_no_effect() {
        return false;
    }
    let objects = |side: &Side| -> Vec<_> {
        let versions = side.versions_of(change).into_iter();
        versions.map(|(_, item)| item.object.clone()).collect()
    };
    let edited = objects(new);
    !edited.is_empty() && objects(old) == edited
}

/// Overlays for several clusters may each hold the resource, and then no one cluster is meant.
fn peak_fit(change: &Change, old: &Side, new: &Side) -> Option<Fit> {
    if !change.has_peak() {
        return None;
    }
    let [(_, running)] = old.versions_of(change)[..] else {
        return None;
    };
    let [(text, second)] = new.versions_of(change)[..] else {
        return None;
    };
    let sources = text.cluster.as_deref()?.sources.iter();
    let inputs = sources.map(|source| Input {
        name: &source.name,
        text: &source.text,
    });
    Fit::of(change, running, second, &inputs.collect::<Vec<_>>(), None)
}

fn has_error(findings: &[Diagnostic]) -> bool {
    findings.iter().any(|it| it.severity == Severity::Error)
}
