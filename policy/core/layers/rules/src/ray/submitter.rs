//! The container that submits a RayJob, which shares nothing with the head but its image.

use rayward_base::finding::{Report, rules};
use rayward_kuberay::model::{Container, Submission};
use rayward_kuberay::render::Workload;
use rayward_ray::image::Image;

use crate::Context;

rules! {
    /// The default submitter takes the head's image, but not the secret or account that pulls it.
    ///
    /// Unless the namespace's default service account can pull the image, the job never starts.
    SUBMITTER_WITHOUT_PULL_SECRET = "submitter-without-pull-secret", Ray, Info {
        mirrors: "KubeRay common.GetSubmitterTemplate",
        scope: Job,
        bad: r"
spec:
  rayClusterSpec:
    headGroupSpec:
      template:
        spec:
          imagePullSecrets:
            - name: registry
          containers:
            - image: registry.example.com/ray:2.56.0
",
        good: "spec: {submissionMode: SidecarMode}",
    }
}

/// The submitter as the manifest has it, where it runs KubeRay's own script. The default one is
/// absent.
pub(super) fn generated(workload: &Workload) -> Option<Container<'_>> {
    let spec = workload.job()?.spec();
    let container = spec.submitter_template().ray_container();
    let has_script = matches!(
        spec.submission_under(&workload.target)?,
        Submission::Job | Submission::Sidecar
    );
    (has_script && container.command().is_absent()).then_some(container)
}

/// Whether the submitter may have a variable, from its own template or from KubeRay.
pub(super) fn may_have(submitter: Container<'_>, name: &str) -> bool {
    matches!(name, "RAY_DASHBOARD_ADDRESS" | "RAY_JOB_SUBMISSION_ID") || submitter.may_have(name)
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let Some(spec) = context.workload.job().map(|job| job.spec()) else {
        return;
    };
    // Only in this mode does the submitter have a Pod of its own.
    if spec.submission() != Some(Submission::Job) || context.workload.cluster().is_none() {
        return;
    }
    let head = spec.cluster().head().template();
    let secrets = head.spec().image_pull_secrets();
    let image = head.ray_container().image().text();
    if !secrets.has_content() || Image::new(image).is_official() {
        return;
    }
    let template = spec.submitter_template();
    let own_image = Image::new(template.ray_container().image().text());
    let shares_image = template.is_absent() || own_image.shares_repository(Image::new(image));
    // A service account may bring pull secrets of its own.
    let may_pull = !template.spec().image_pull_secrets().is_absent()
        || !template.spec().service_account_name().is_absent();
    if !shares_image || may_pull {
        return;
    }
    let message = "the submitter runs the head's image, but lacks its pull secret";
    let help = if Submission::Sidecar.is_known_to(&context.workload.target) {
        "add a `submitterPodTemplate` with the same `imagePullSecrets`, or use `SidecarMode`"
    } else {
        "add a `submitterPodTemplate` with the same `imagePullSecrets`"
    };
    report
        .add(&SUBMITTER_WITHOUT_PULL_SECRET, template, message)
        .related(secrets, "only the head has this")
        .help(help);
}
