//! Under which of the older KubeRay releases an object's errors and safe fixes hold.

use std::collections::{HashMap, HashSet};

use super::check::{Admitted, Stages};
use crate::finding::{Finding, Severity, Stage};
use crate::kube::Kind;
use crate::settings::{Release, Scheduler};
use crate::tree::{Node, Place, Step};

/// The supported releases before `release`, oldest first.
pub(super) fn before(release: Release) -> impl DoubleEndedIterator<Item = Release> {
    Release::ALL.iter().copied().filter(move |it| *it < release)
}

/// Holds the findings under `assumed` to the older releases that the user may have: a fix stays
/// safe only if it is under each, and a refusal that some do not share names those that do.
///
/// An object with neither costs nothing here. Most others cost at most one more run, since the runs
/// go from the oldest release up and end at the first that agrees in everything.
pub(super) fn compare(
    stages: Stages<'_>,
    object: &Node,
    assumed: Release,
    findings: &mut [Finding],
) {
    if !findings.iter().any(needs_comparing) {
        return;
    }
    // For each finding, the newest release that does not refuse it.
    let mut tolerated = vec![None; findings.len()];
    let oldest = stages
        .settings
        .scheduler
        .map_or(Release::OLDEST, Scheduler::since);
    for release in before(assumed).filter(|release| *release >= oldest) {
        let Some(admitted) = stages.admit_if_fitting(object, release) else {
            continue;
        };
        if recur_in_own_groups(stages, &admitted, findings) {
            break;
        }
        let other = stages.go_on(admitted);
        let twins = Twins::new(&other.findings);
        let mut agrees = true;
        for (finding, tolerated) in findings.iter_mut().zip(&mut tolerated) {
            if twins.lack_refusal(finding) {
                *tolerated = Some(release);
                agrees = false;
            }
            if twins.lack_safe_fix(finding)
                && let Some(fix) = &mut finding.fix
            {
                fix.safe = false;
            }
        }
        if agrees {
            break;
        }
    }
    for (finding, tolerated) in findings.iter_mut().zip(tolerated) {
        let Some(tolerated) = tolerated else { continue };
        let first = before(assumed).find(|release| *release > tolerated);
        finding.message += &format!(" (from KubeRay {} on)", first.unwrap_or(assumed));
    }
}

/// The findings under another release, by their rule and place.
struct Twins<'a>(HashMap<(&'static str, &'a Place), &'a Finding>);

impl<'a> Twins<'a> {
    fn new(findings: &'a [Finding]) -> Self {
        let keyed = findings.iter().map(|it| ((it.rule.name, &it.place), it));
        Self(keyed.collect())
    }

    fn has(&self, finding: &Finding, quality: fn(&Finding) -> bool) -> bool {
        let twin = self.0.get(&(finding.rule.name, &finding.place));
        twin.is_some_and(|twin| quality(twin))
    }

    fn lack_refusal(&self, finding: &Finding) -> bool {
        is_refusal(finding) && !self.has(finding, is_refusal)
    }

    fn lack_safe_fix(&self, finding: &Finding) -> bool {
        has_safe_fix(finding) && !self.has(finding, has_safe_fix)
    }
}

/// Whether a run with only the worker groups that the findings name gives them all again. So one
/// slip in a large cluster does not double the time of its check.
///
/// A fault may also rest on groups that it does not name, as a sum does. So a "no" proves nothing.
fn recur_in_own_groups(stages: Stages<'_>, admitted: &Admitted, findings: &[Finding]) -> bool {
    let mut named = HashSet::new();
    for finding in findings.iter().filter(|it| needs_comparing(it)) {
        let related = finding.related.iter().map(|other| &other.place);
        named.extend(related.chain([&finding.place]).filter_map(worker_group_at));
    }
    // Only the few maps on the way to the groups are copied.
    let mut smaller = admitted.clone();
    let Some(groups) = smaller.stored.as_mut().and_then(worker_groups) else {
        return false;
    };
    // The attempt may be in vain, so it must cost less than half of a run. The head always stays.
    if 2 * (named.len() + 1) > groups.len() {
        return false;
    }
    let all = std::mem::take(groups).into_iter().enumerate();
    groups.extend(all.filter(|(at, _)| named.contains(at)).map(|it| it.1));
    let other = stages.go_on(smaller);
    let twins = Twins::new(&other.findings);
    !(findings.iter()).any(|it| twins.lack_refusal(it) || twins.lack_safe_fix(it))
}

/// The position of the worker group that a place is in.
fn worker_group_at(place: &Place) -> Option<usize> {
    place.ancestors().find_map(|place| match place.step()? {
        Step::Index(at) if place.parent()?.last_key() == Some("workerGroupSpecs") => Some(*at),
        _ => None,
    })
}

fn worker_groups(map: &mut Node) -> Option<&mut Vec<Node>> {
    let has = |key: &&str| map.field().get(key).is_set();
    match Kind::WAY_TO_CLUSTER.into_iter().find(has) {
        Some(key) => worker_groups(map.entry(key)),
        None => map.entry("workerGroupSpecs").items_mut(),
    }
}

fn needs_comparing(finding: &Finding) -> bool {
    is_refusal(finding) || has_safe_fix(finding)
}

/// Whether a finding is an error of a stage that depends on the KubeRay release.
pub(super) fn is_refusal(finding: &Finding) -> bool {
    finding.severity == Severity::Error
        && (Stage::ApiServer..=Stage::Pod).contains(&finding.rule.stage)
}

fn has_safe_fix(finding: &Finding) -> bool {
    finding.fix.as_ref().is_some_and(|fix| fix.safe)
}
