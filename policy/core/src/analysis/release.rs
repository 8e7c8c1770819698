//! Which KubeRay release an object is checked against, and under which its errors hold.

use std::collections::HashMap;

use super::check::{Outcome, Stages};
use crate::finding::{Finding, Report, Severity, Stage, quote, rules};
use crate::schema;
use crate::settings::{KubeRayVersion, Release, Scheduler};
use crate::tree::Node;

rules! {
    /// The resource is written for an older KubeRay, and no release was named.
    ///
    /// Its fields do not fit the newest release, so rayward checks it against the newest one that
    /// they do fit. If that is what your cluster runs, say so with `--kuberay` or in
    /// `rayward.yaml`. If you name a later one, the fields become errors, with fixes where they
    /// have only moved.
    WRITTEN_FOR_OLDER_RELEASE = "written-for-older-release", ApiServer, Warning {
        mirrors: "KubeRay config/crd/bases",
        settings: "featureGates: {RayCronJob: true}",
        scope: File,
        bad: "apiVersion: ray.io/v1
kind: RayCronJob
metadata: {name: nightly}
spec:
  schedule: 0 2 * * *
  jobTemplate:
    entrypoint: python train.py
    clusterSelector: {ray.io/cluster: shared}",
        good: "apiVersion: ray.io/v1
kind: RayCronJob
metadata: {name: nightly}
spec:
  schedule: 0 2 * * *
  jobTemplate:
    spec:
      entrypoint: python train.py
      clusterSelector: {ray.io/cluster: shared}",
    }
}

/// Runs the stages under the release that the settings name, or else under the newest that the
/// object's fields fit.
pub(super) fn run(stages: Stages<'_>, object: &Node) -> Outcome {
    if let Some(version) = stages.settings.kuberay {
        return run_named(stages, object, version);
    }
    let mut release = Release::NEWEST;
    let mut outcome = stages.run(object, release);
    if let Some(misfit) = misfit(&outcome) {
        let mut older = before(release).rev().map(|it| (it, stages.run(object, it)));
        let Some((fitting, older)) = older.find(|(_, it)| self::misfit(it).is_none()) else {
            return outcome;
        };
        let warning = assumption(misfit, fitting);
        release = fitting;
        outcome = older;
        outcome.findings.splice(..0, warning);
    }
    compare_with_older(stages, object, release, &mut outcome.findings);
    outcome
}

fn run_named(stages: Stages<'_>, object: &Node, version: KubeRayVersion) -> Outcome {
    let release = version.release();
    let mut outcome = stages.run(object, release);
    if !version.is_supported() {
        // An older operator validates less, and builds other Pods.
        let reason = format!("under KubeRay {release}, assumed for the unsupported {version}");
        for finding in &mut outcome.findings {
            if is_refusal(finding) && finding.rule.stage != Stage::ApiServer {
                finding.doubt(Some(&reason));
            }
        }
    }
    outcome
}

/// The supported releases before `release`, oldest first.
fn before(release: Release) -> impl DoubleEndedIterator<Item = Release> {
    Release::ALL.iter().copied().filter(move |it| *it < release)
}

/// Holds the findings under `assumed` to the older releases that the user may have: a fix stays
/// safe only if it is under each, and a refusal that some do not share names those that do.
///
/// An object with neither costs nothing here. Most others cost one more run, since the runs go from
/// the oldest release up and end at the first that agrees in everything.
fn compare_with_older(
    stages: Stages<'_>,
    object: &Node,
    assumed: Release,
    findings: &mut [Finding],
) {
    if !findings.iter().any(|it| is_refusal(it) || has_safe_fix(it)) {
        return;
    }
    // For each finding, the newest release that does not refuse it.
    let mut tolerated = vec![None; findings.len()];
    let oldest = stages
        .settings
        .scheduler
        .map_or(Release::OLDEST, Scheduler::since);
    for release in before(assumed).filter(|release| *release >= oldest) {
        let Some(other) = stages.run_if_fitting(object, release) else {
            continue;
        };
        let twins: HashMap<_, _> = other
            .findings
            .iter()
            .map(|it| ((it.rule.name, &it.place), it))
            .collect();
        let mut agrees = true;
        for (finding, tolerated) in findings.iter_mut().zip(&mut tolerated) {
            let twin = twins.get(&(finding.rule.name, &finding.place)).copied();
            if is_refusal(finding) && !twin.is_some_and(is_refusal) {
                *tolerated = Some(release);
                agrees = false;
            }
            if let Some(fix) = &mut finding.fix
                && fix.safe
                && !twin.is_some_and(has_safe_fix)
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

/// Whether a finding is an error of a stage that depends on the KubeRay release.
fn is_refusal(finding: &Finding) -> bool {
    finding.severity == Severity::Error
        && (Stage::ApiServer..=Stage::Pod).contains(&finding.rule.stage)
}

/// The first finding that says that a field or the kind belongs to another release.
fn misfit(outcome: &Outcome) -> Option<&Finding> {
    outcome
        .findings
        .iter()
        .find(|finding| schema::is_of_other_release(finding.rule))
}

fn has_safe_fix(finding: &Finding) -> bool {
    finding.fix.as_ref().is_some_and(|fix| fix.safe)
}

fn assumption(misfit: &Finding, release: Release) -> Vec<Finding> {
    let field = quote(misfit.place.last_key().unwrap_or_default());
    let message = format!(
        "no KubeRay after {release} has {field} here, so this resource was checked against \
         {release}"
    );
    let mut report = Report::default();
    report
        .add(&WRITTEN_FOR_OLDER_RELEASE, &misfit.place, message)
        .on_key()
        .help("name your cluster's release with `--kuberay`, or as `kuberay` in rayward.yaml");
    report.finish()
}
