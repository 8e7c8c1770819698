//! Environment variables, and the references to a Pod's own fields that volumes share with them.

use rayward_base::finding::{list, quote, rules};
use rayward_base::kube::syntax::{Verdict, annotation_key, dns_label, dns_subdomain, label_key};
use rayward_base::tree::Field;
use rayward_kuberay::model::{
    Container, EnvFrom, EnvVar, FieldRef, FileKeyRef, PodSpec, ResourceRef, Volume,
};

use super::changes::ENV_FILES;
use super::faults::{Check, Faults, is_empty};
use super::formats::{data_key, descending_path, ensure};

rules! {
    /// An entry of `env` or `envFrom` is not one that Kubernetes accepts.
    ///
    /// A variable has either a `value` or one source under `valueFrom`. Its name is printable ASCII
    /// without `=`. `fieldRef` and `resourceFieldRef` can read only a few of a Pod's fields, and no
    /// GPU count.
    INVALID_ENV = "invalid-env", Pod, Error {
        mirrors: "Kubernetes validation.ValidateEnv",
        scope: Container,
        bad: r"
env:
  - name: NODE
    valueFrom:
      fieldRef:
        fieldPath: spec.node",
        good: r"
env:
  - name: NODE
    valueFrom:
      fieldRef:
        fieldPath: spec.nodeName",
    }
}

const POD_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
];
const CPU_DIVISORS: &[&str] = &["1m", "1"];
const BYTE_DIVISORS: &[&str] = &[
    "1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei",
];

pub(super) fn check(container: Container, spec: PodSpec, faults: &mut Faults) {
    let check = &mut faults.under(&INVALID_ENV);
    for variable in container.env().iter() {
        if check.filled(variable.name()) {
            check_name(variable.name(), check);
        }
        check_source(variable, spec, check);
    }
    for source in container.env_from().iter() {
        check_env_from(source, check);
    }
}

/// The message leaves the name out: what follows an `=` in it is a value.
fn check_name(name: Field, check: &mut Check) {
    let is_allowed = |byte: u8| matches!(byte, b' '..=b'~') & (byte != b'=');
    // Unlike `all`, a fold can test many bytes at once.
    if (name.text().bytes()).fold(true, |all, byte| all & is_allowed(byte)) {
        return;
    }
    if name.text().contains('=') {
        check
            .refuse(name, "the name of a variable contains `=`")
            .help("put what follows the `=` under `value`");
    } else {
        check.refuse(
            name,
            "the name of a variable contains a character that is not printable ASCII",
        );
    }
}

fn check_source(variable: EnvVar, spec: PodSpec, check: &mut Check) {
    let source = variable.value_from();
    if !source.is_set() {
        return;
    }
    let keys = [source.config_map_key_ref(), source.secret_key_ref()];
    let choices = [
        *source.field_ref(),
        *source.resource_field_ref(),
        *keys[0],
        *keys[1],
    ];
    let file = source.file_key_ref();
    if file.is_absent() {
        check.exactly_one(*source, &choices);
    } else {
        check.at_most_one(choices);
        check.since(ENV_FILES, |check| {
            check.at_most_one(choices.into_iter().chain([*file]));
            check_file_ref(file, spec, check);
        });
    }
    if file.is_set() && choices.iter().all(|choice| choice.is_absent()) {
        check.before(ENV_FILES, |check| {
            check
                .refuse(
                    file,
                    "`fileKeyRef` is dropped, which leaves the variable without a source",
                )
                .help("use a ConfigMap or Secret");
        });
    }
    if !is_empty(variable.value()) {
        check.at_most_one([variable.value(), *source]);
    }
    // `spec.host` is an old name of `spec.nodeName`.
    if source.field_ref().path().text() != "spec.host" {
        check_field_ref(source.field_ref(), POD_FIELDS, check);
    }
    check_resource_ref(source.resource_field_ref(), check);
    for key in keys.into_iter().filter(|key| key.is_set()) {
        check.required(key.name(), dns_subdomain);
        check.required(key.key(), data_key);
    }
}

fn check_file_ref(file: FileKeyRef, spec: PodSpec, check: &mut Check) {
    if check.filled(file.key()) {
        check_name(file.key(), check);
    }
    check.required(file.path(), descending_path);
    let name = file.volume_name();
    check.required(name, dns_label);
    if !name.is_set() || spec.volumes().holds_poison() {
        return;
    }
    let volume = spec.volumes().last_named(name.text());
    if !volume.is_some_and(is_empty_dir) {
        let fault = format!(
            "the Pod has no `emptyDir` volume named {}",
            quote(name.text())
        );
        check
            .refuse(name, fault)
            .help("declare one, and let an init container write the file to it");
    }
}

/// The API server makes an `emptyDir` of a volume that has no source.
fn is_empty_dir(volume: Volume) -> bool {
    volume.empty_dir().is_set() || volume.sources().all(|source| source.is_absent())
}

fn check_env_from(source: EnvFrom, check: &mut Check) {
    check_name(source.prefix(), check);
    let objects = [source.config_map_ref(), source.secret_ref()];
    check.exactly_one(*source, &objects.map(|object| *object));
    for object in objects.into_iter().filter(|object| object.is_set()) {
        check.required(object.name(), name_prefix);
    }
}

/// Kubernetes takes these names for prefixes, and so overlooks a final `-` and the byte before it.
fn name_prefix(text: &str) -> Verdict {
    if let Some(rest) = text.strip_suffix('-')
        && let Some(last) = rest.len().checked_sub(1)
        && let Some(kept) = rest.get(..last)
    {
        // So `my_-` is checked as `mya`, and passes.
        return dns_subdomain(&format!("{kept}a"));
    }
    dns_subdomain(text)
}

/// A reference to one of `fields`, or to a single label or annotation.
pub(super) fn check_field_ref(reference: FieldRef, fields: &[&str], check: &mut Check) {
    check.one_of(reference.api_version(), &["v1"]);
    let path = reference.path();
    // The key of `metadata.labels['app']` is `app`.
    let key_after = |start: &str| path.text().strip_prefix(start)?.strip_suffix("']");
    let verdict = if let Some(key) = key_after("metadata.labels['") {
        label_key(key)
    } else if let Some(key) = key_after("metadata.annotations['") {
        annotation_key(key)
    } else {
        check.one_of(path, fields);
        return;
    };
    if let Err(fault) = verdict {
        check.syntax(path, |_| Err(format!("names a key that {fault}")));
    }
}

pub(super) fn check_resource_ref(reference: ResourceRef, check: &mut Check) {
    if !reference.is_set() {
        return;
    }
    let resource = reference.resource().text();
    let is_huge_pages = ["limits.hugepages-", "requests.hugepages-"]
        .iter()
        .any(|start| resource.starts_with(start));
    if !is_huge_pages && !check.one_of(reference.resource(), RESOURCES) {
        return;
    }
    // To Kubernetes, a divisor of zero is one that was left out.
    let divisor = reference.divisor();
    if divisor.quantity().is_none_or(|amount| amount.is_zero()) {
        return;
    }
    let allowed = if resource.ends_with(".cpu") {
        CPU_DIVISORS
    } else {
        BYTE_DIVISORS
    };
    let fault = format!("is not {}", list(allowed, "or"));
    check.syntax(divisor, |text| ensure(allowed.contains(&text), &fault));
}
