//! How the answer about one resource is laid out for a person.

use super::{Cause, Change, Effect, Fate, Impact, Verdict};
use crate::analysis::Item;
use crate::finding::Severity;

/// How much an edit should worry its author, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    /// It arrives, and nothing restarts for it.
    Mild,
    /// Only new Pods get it, or a part of it does not arrive.
    Stale,
    /// Pods restart, a second cluster starts, or the resource stops or is deleted.
    Disrupts,
    /// It is refused, or brings an error.
    Refused,
}

impl Change {
    /// Whether an object may be a version of its resource.
    pub fn is_about(&self, item: &Item) -> bool {
        let is_in_namespace = item.namespace().is_none_or(|it| it == self.namespace);
        is_in_namespace && item.title().as_ref() == Some(&self.object)
    }

    /// How grave it is.
    pub fn gravity(&self) -> Gravity {
        let has_error = (self.findings.iter()).any(|finding| finding.severity == Severity::Error);
        if self.verdict != Verdict::Applied || has_error {
            Gravity::Refused
        } else if self.effect >= Effect::RestartsPods {
            Gravity::Disrupts
        } else if self.effect >= Effect::NewPodsOnly || self.leaves_stale {
            Gravity::Stale
        } else {
            Gravity::Mild
        }
    }

    /// Whether nothing happens, nothing is left undone, and there is no new finding.
    pub fn has_no_effect(&self) -> bool {
        self.effect == Effect::None && !self.leaves_stale && self.findings.is_empty()
    }

    /// Whether there is nothing to say of it.
    pub fn is_unchanged(&self) -> bool {
        self.verdict == Verdict::Applied && self.causes.is_empty() && self.has_no_effect()
    }

    /// Its causes under their headings. One that a new finding states is left to that finding.
    pub fn causes_by_heading(&self) -> Vec<(&'static str, Vec<&Cause>)> {
        let mut lists: Vec<(&str, Vec<_>)> = Vec::new();
        for cause in &self.causes {
            let mut findings = self.findings.iter();
            if findings.any(|it| it.message == cause.message && it.file == cause.file) {
                continue;
            }
            let heading = match cause.impact {
                Impact::Refused | Impact::Disrupts => "Because",
                Impact::Ignored => "Will NOT take effect",
                Impact::Deferred => "Will NOT take effect on what runs now",
                Impact::Applied => "Takes effect",
                Impact::Neutral => "Makes no difference",
            };
            match lists.iter_mut().find(|(known, _)| *known == heading) {
                Some((_, causes)) => causes.push(cause),
                None => lists.push((heading, vec![cause])),
            }
        }
        lists
    }

    /// Its children other than Pods, by what becomes of them.
    pub fn objects_by_fate(&self) -> Vec<(&'static str, Vec<&str>)> {
        let fates = [
            (Fate::Created, "Created"),
            (Fate::Updated, "Updated"),
            (Fate::Stale, "Left stale"),
            (Fate::Deleted, "Deleted"),
        ];
        let mut lists = Vec::new();
        for (fate, heading) in fates {
            let objects = self.objects.iter().filter(|(_, it)| **it == fate);
            let titles: Vec<_> = objects.map(|(title, _)| title.as_str()).collect();
            if !titles.is_empty() {
                lists.push((heading, titles));
            }
        }
        lists
    }

    /// Whether it runs two clusters at once, for a while or for good.
    pub fn has_peak(&self) -> bool {
        self.effect == Effect::SecondCluster && !self.peak.is_empty()
    }
}
