//! The names, labels, annotations and finalizers of created objects.

use std::borrow::Cow;

use rayward_base::finding::{Fix, Patch, quote, rules};
use rayward_base::kube::Kind;
use rayward_base::kube::syntax::{
    Verdict, annotation_key, dns_1035_label, dns_label, dns_subdomain, label_key, label_value,
};
use rayward_base::tree::Field;
use rayward_kuberay::model::{Metadata, Object};

use super::changes::RELAXED_SERVICE_NAMES;
use super::faults::{Check, Faults, field_name};
use super::formats::ensure;

rules! {
    /// An object that KubeRay creates would get a name that Kubernetes does not allow.
    ///
    /// A worker Pod is named after its cluster and its group, so `groupName` may hold only letters,
    /// digits, `-` and `.`. A Service's name may hold no dot, and before Kubernetes 1.36 it must
    /// start with a letter. The resource itself is accepted; the only trace of the fault is an
    /// event on it.
    INVALID_OBJECT_NAME = "invalid-object-name", Pod, Error {
        mirrors: "Kubernetes validation.ValidateObjectMeta",
        scope: Worker,
        bad: "groupName: gpu_workers",
        good: "groupName: gpu-workers",
    }

    /// A Pod or another object that KubeRay creates would get a label that Kubernetes does not
    /// allow.
    ///
    /// A label's value has at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at
    /// each end. Its key is the same, optionally after a DNS name and a `/`. KubeRay also makes
    /// labels from a group's name.
    INVALID_OBJECT_LABEL = "invalid-object-label", Pod, Error {
        mirrors: "Kubernetes validation.ValidateLabels",
        scope: Worker,
        bad: r"
template:
  metadata:
    labels:
      team: web search",
        good: r"
template:
  metadata:
    labels:
      team: web-search",
    }

    /// A Pod or another object that KubeRay creates would get annotations that Kubernetes does not
    /// allow.
    ///
    /// An annotation's key has the form of a label's. All keys and values of one object may take
    /// 256 KiB together.
    INVALID_OBJECT_ANNOTATION = "invalid-object-annotation", Pod, Error {
        mirrors: "Kubernetes validation.ValidateAnnotations",
        scope: Worker,
        bad: r"
template:
  metadata:
    annotations:
      prometheus.io/scrape/path: /metrics",
        good: r"
template:
  metadata:
    annotations:
      prometheus.io/path: /metrics",
    }

    /// A Pod or Service would get a finalizer that Kubernetes does not allow.
    ///
    /// A finalizer has the form of a label's key, and needs the part before the `/`.
    INVALID_OBJECT_FINALIZER = "invalid-object-finalizer", Pod, Error {
        mirrors: "Kubernetes validation.ValidateFinalizers",
        scope: Worker,
        bad: r"
template:
  metadata:
    finalizers: [cleanup]",
        good: r"
template:
  metadata:
    finalizers: [example.com/cleanup]",
    }
}

/// The API server cuts a `generateName` to this length, and adds five random characters.
const GENERATED_NAME_PREFIX: usize = 58;
const ANNOTATION_BYTES: usize = 256 * 1024;
/// The finalizers that say what becomes of an object's dependents.
const DELETION_FINALIZERS: [&str; 2] = ["orphan", "foregroundDeletion"];

pub(super) fn check(object: Object, faults: &mut Faults) {
    check_name(object, &mut faults.under(&INVALID_OBJECT_NAME));
    check_template(object.metadata(), faults);
    check_finalizers(object, &mut faults.under(&INVALID_OBJECT_FINALIZER));
}

/// The part of the metadata that also counts in a template.
pub(super) fn check_template(metadata: Metadata, faults: &mut Faults) {
    check_labels(metadata.labels(), &mut faults.under(&INVALID_OBJECT_LABEL));
    check_keys(
        metadata.annotations(),
        annotation_key,
        &mut faults.under(&INVALID_OBJECT_ANNOTATION),
    );
    check_annotation_size(metadata.annotations(), faults);
}

/// A map that holds labels, or selects by them.
pub(super) fn check_labels(labels: Field, check: &mut Check) {
    check_keys(labels, label_key, check);
    for (key, value) in labels.entries() {
        let Err(fault) = label_value(value.text()) else {
            continue;
        };
        // Otherwise KubeRay has made the label of another field, such as `groupName`.
        let is_written_as_label = value.is_written() && value.place().last_key() == Some(key);
        let key = quote(key);
        let text = quote(value.text());
        let fault = if is_written_as_label {
            format!("the value {text} of the label {key} {fault}")
        } else {
            format!(
                "from {} KubeRay makes the label {key}, and its value {text} {fault}",
                field_name(value)
            )
        };
        check.refuse(value, fault).help(
            "use at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
        );
    }
}

fn check_keys(map: Field, syntax: fn(&str) -> Verdict, check: &mut Check) {
    for (key, value) in map.entries() {
        if let Err(fault) = syntax(key) {
            check
                .refuse(value, format!("the key {} {fault}", quote(key)))
                .on_key()
                .help("write `name` or `example.com/name`");
        }
    }
}

fn check_name(object: Object, check: &mut Check) {
    let metadata = object.metadata();
    let kind = object.kind().text();
    let (field, text) = if let Some(name) = metadata.name().str() {
        (metadata.name(), Cow::from(name))
    } else if let Some(prefix) = metadata.generate_name().str() {
        let kept = &prefix[..prefix.floor_char_boundary(GENERATED_NAME_PREFIX)];
        (metadata.generate_name(), [kept, "xxxxx"].concat().into())
    } else {
        return;
    };
    if kind == "Service" {
        report_if_misnamed(kind, field, &text, dns_label, check);
        check.before(RELAXED_SERVICE_NAMES, |check| {
            report_if_misnamed(kind, field, &text, dns_1035_label, check);
        });
    } else {
        report_if_misnamed(kind, field, &text, dns_subdomain, check);
    }
}

/// `text` is the name that an object of this `kind` gets from `field`.
fn report_if_misnamed(
    kind: &str,
    field: Field,
    text: &str,
    syntax: fn(&str) -> Verdict,
    check: &mut Check,
) {
    let Err(fault) = syntax(text) else { return };
    let fault = match field.reason() {
        None => format!("the name {} {fault}", quote(text)),
        Some(_) => format!(
            "from {} KubeRay makes the {kind} name {}, which {fault}",
            field_name(field),
            quote(text)
        ),
    };
    // The fix is for what the user wrote, not for the name that KubeRay derives from it.
    let place = field.place();
    let (source, _) = check.faults.workload.decoded.nearest(&place);
    let fix = respell(source.field());
    check
        .refuse(field, fault)
        .help("use lower-case letters, digits and `-`, with a letter at the start")
        .fix(fix);
}

/// The repair of a name that has only the wrong case or separators.
fn respell(name: Field) -> Option<Fix> {
    let mended = name.str()?.to_lowercase().replace(['_', ' ', '.'], "-");
    if !name.is_written() || mended == name.text() || dns_label(&mended).is_err() {
        return None;
    }
    let title = format!("Rename it to `{mended}`");
    Some(Fix::guess(title, [Patch::Set(name.place(), mended.into())]))
}

fn check_annotation_size(annotations: Field, faults: &mut Faults) {
    let sizes = annotations
        .entries()
        .map(|(key, value)| (key.len() + value.text().len(), value));
    let total: usize = sizes.clone().map(|(size, _)| size).sum();
    if total <= ANNOTATION_BYTES {
        return;
    }
    let Some((_, largest)) = sizes.clone().max_by_key(|(size, _)| *size) else {
        return;
    };
    let written: usize = sizes
        .filter(|(_, value)| value.is_written())
        .map(|(size, _)| size)
        .sum();
    // If the user's own annotations fit, the excess depends on what a batch scheduler adds.
    let doubt = if written <= ANNOTATION_BYTES {
        faults.workload.target.scheduler_doubt()
    } else {
        None
    };
    let fault =
        format!("the annotations take {total} bytes together, and the limit is {ANNOTATION_BYTES}");
    faults.doubting(doubt, |faults| {
        faults
            .under(&INVALID_OBJECT_ANNOTATION)
            .refuse(largest, fault)
            .help("move large data to a ConfigMap");
    });
}

fn check_finalizers(object: Object, check: &mut Check) {
    let finalizers = object.metadata().finalizers();
    let is_custom_resource = Kind::named(object.kind().text()).is_some();
    check.each(finalizers, |text| {
        label_key(text)?;
        let is_standard = text == "kubernetes" || DELETION_FINALIZERS.contains(&text);
        ensure(
            is_custom_resource || is_standard || text.contains('/'),
            "lacks a prefix such as `example.com/`",
        )
    });
    let find = |name| finalizers.items().find(|item| item.text() == name);
    if let [Some(orphan), Some(foreground)] = DELETION_FINALIZERS.map(find) {
        check
            .refuse(
                foreground,
                "the finalizers `orphan` and `foregroundDeletion` exclude each other",
            )
            .related(orphan, "the other is here");
    }
}
