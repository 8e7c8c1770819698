//! Fields that should not be there, and fields that should.

use rayward_base::finding::{Report, rules};
use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Target};
use rayward_base::tree::{Node, Step};

use super::intent::Resource;
use super::unknown_keys;
use super::walk::{MissingField, UnknownKeys};
use super::wording::describe_place;

rules! {
    /// A key is not a field of the map that holds it.
    ///
    /// kubectl refuses the resource. Tools that do not ask for strict validation, such as Helm, get
    /// it stored without the field, which then has no effect. Field names are case-sensitive.
    UNKNOWN_FIELD = "unknown-field", ApiServer, Error {
        mirrors: "Kubernetes apiextensions pruning.PruneWithOptions",
        scope: Spec,
        bad: "enableInTreeAutoScaling: true",
        good: "enableInTreeAutoscaling: true",
    }

    /// A field stands at the wrong level.
    ///
    /// kubectl refuses the resource. Tools that do not ask for strict validation, such as Helm, get
    /// it stored without the field, which then has no effect.
    MISPLACED_FIELD = "misplaced-field", ApiServer, Error {
        mirrors: "Kubernetes apiextensions pruning.PruneWithOptions",
        scope: Worker,
        bad: r"
nodeSelector:
  pool: batch
",
        good: r"
template:
  spec:
    nodeSelector:
      pool: batch
",
    }

    /// A field belongs to another KubeRay release, or to another API version.
    ///
    /// The release's CRD does not have it, so kubectl refuses the resource. Name your cluster's
    /// release with `--kuberay`; name the next one to see what an upgrade would break.
    FIELD_NOT_IN_RELEASE = "field-not-in-release", ApiServer, Error {
        mirrors: "KubeRay config/crd/bases",
        settings: "kuberay: '1.5'",
        scope: Job,
        bad: "spec:\n  preRunningDeadlineSeconds: 600",
        good: "spec:\n  activeDeadlineSeconds: 3600",
    }

    /// A required field is missing or null.
    ///
    /// The API server refuses the resource.
    MISSING_FIELD = "missing-field", ApiServer, Error {
        mirrors: "Kubernetes apiextensions validation.ValidateCustomResource",
        scope: Container,
        bad: "volumeMounts:\n  - mountPath: /data",
        good: "workingDir: /data",
    }
}

/// Reports unknown and missing fields, and poisons in `stored` the fields that unknown keys were
/// meant for.
pub(super) fn check(
    resource: Resource<'_>,
    unknown: &[UnknownKeys<'_>],
    missing: &[MissingField],
    stored: &mut Node,
    report: &mut Report,
) {
    let meant = unknown_keys::report_all(resource, unknown, report);
    for field in missing {
        // `contianers` is one mistake, so the missing `containers` gets no finding of its own.
        let is_explained = meant.iter().any(|path| path.starts_with(&field.path));
        if !is_explained {
            report_missing(field, report);
        }
    }
    for path in &meant {
        poison_first_absent(resource, path, stored, report);
    }
}

/// Reports and poisons `authOptions` under 1.5.0. The tables are those of each release's newest
/// patch, and this field came with 1.5.1.
pub(super) fn check_patch(kind: Kind, stored: &mut Node, target: &Target, report: &mut Report) {
    if target.has(Change::AuthOptions) {
        return;
    }
    let path: &[&str] = match kind {
        Kind::Cluster => &["spec", "authOptions"],
        Kind::Job => &["spec", "rayClusterSpec", "authOptions"],
        Kind::Service => &["spec", "rayClusterConfig", "authOptions"],
        Kind::CronJob => return,
    };
    let field = path.iter().fold(stored.field(), |map, key| map.get(key));
    if !field.is_set() {
        return;
    }
    let place = field.place();
    report
        .add(
            &FIELD_NOT_IN_RELEASE,
            &place,
            "KubeRay 1.5.0 has no `authOptions`",
        )
        .on_key()
        .help("it came with 1.5.1");
    *path.iter().fold(stored, |map, key| map.entry(key)) = report.poison(place);
}

fn report_missing(field: &MissingField, report: &mut Report) {
    let name = field.property.name();
    let owner = field.place.parent().map(describe_place).unwrap_or_default();
    let form = field.property.shape.form.describe();
    let message = format!("{owner} has no `{name}`, which the API server requires");
    report
        .add(&MISSING_FIELD, &field.place, message)
        .help(format!("add `{name}`, which is {form}"));
}

/// Poisons the first step of `path` that the user did not write, so that no map is made up on the
/// way to its end.
fn poison_first_absent(
    resource: Resource<'_>,
    path: &[Step],
    stored: &mut Node,
    report: &mut Report,
) {
    let mut prefixes = (1..=path.len()).map(|length| &path[..length]);
    let Some(absent) = prefixes.find(|prefix| resource.field(prefix).is_absent()) else {
        return;
    };
    let target = absent.iter().try_fold(stored, |node, step| match step {
        Step::Key(key) => Some(node.entry(key)),
        Step::Index(index) => node.item_mut(*index),
    });
    if let Some(target) = target {
        *target = report.poison(resource.place(absent));
    }
}
