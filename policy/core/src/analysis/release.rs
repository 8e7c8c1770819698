//! Which KubeRay release an object is checked against.

use super::check::{Outcome, Stages};
use super::older::{self, before, is_refusal};
use crate::finding::{Finding, Report, Stage, quote, rules};
use crate::schema;
use crate::settings::{KubeRayVersion, Release};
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
        let mut runs = before(release).rev().map(|it| (it, stages.run(object, it)));
        let Some((fitting, under_it)) = runs.find(|(_, it)| self::misfit(it).is_none()) else {
            return outcome;
        };
        let warning = assumption(misfit, fitting);
        release = fitting;
        outcome = under_it;
        outcome.findings.splice(..0, warning);
    }
    older::compare(stages, object, release, &mut outcome.findings);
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

/// The first finding that says that a field or the kind belongs to another release.
fn misfit(outcome: &Outcome) -> Option<&Finding> {
    outcome
        .findings
        .iter()
        .find(|finding| schema::is_of_other_release(finding.rule))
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
