//! Which Ray kind an object is meant to be, and what to say of one that shows signs of Ray and is
//! none.

use super::has_signs_of_ray;
use crate::finding::{Report, Severity, quote, rules, suggest};
use crate::kube::Kind;
use crate::tree::{Field, Node, Value};
use crate::yaml::NOT_A_MANIFEST;

rules! {
    /// Something looks like a Ray resource, and was not checked.
    ///
    /// It has an API group that is not KubeRay's, or a kind that KubeRay does not have. Unless a
    /// fork of KubeRay serves it, kubectl refuses it.
    ///
    /// A Ray resource inside another object, such as a ConfigMap or an Ansible task, gets this as
    /// an `info`. rayward cannot know what the other tool does to it, so check what that tool sends
    /// to the cluster.
    UNCHECKED_RESOURCE = "unchecked-resource", Yaml, Warning {
        mirrors: "none",
        scope: Cluster,
        bad: "apiVersion: compute.example.com/v1",
        good: "apiVersion: ray.io/v1",
    }
}

/// The Ray kind that an object is, or is evidently meant to be.
pub(super) fn recognise(object: &Node) -> Option<Kind> {
    let identity = Identity::of(object);
    if identity.group == "ray.io" {
        return identity.by_name.or(identity.by_spec);
    }
    let is_meant = match identity.group.contains('.') {
        // Another project may have a kind of the same name, as Ray's first operator had in
        // `cluster.ray.io`.
        true => {
            is_slip_for_ray_io(&identity.group)
                || is_named_after_ray(&identity.group) && identity.by_spec.is_some()
        }
        false => entry(object, "spec").is_set() || entry(object, "metadata").is_set(),
    };
    identity.by_name.filter(|_| is_meant)
}

/// What an object says of itself.
struct Identity {
    /// The API group, in lower case.
    group: String,
    /// The kind that `kind` names or nearly names.
    by_name: Option<Kind>,
    /// The kind that the fields of `spec` belong to.
    by_spec: Option<Kind>,
}

impl Identity {
    fn of(object: &Node) -> Self {
        let api_version = entry(object, "apiVersion").text().to_lowercase();
        let spec = entry(object, "spec");
        Self {
            group: api_version
                .split_once('/')
                .map_or("", |(group, _)| group)
                .to_owned(),
            by_name: suggest(entry(object, "kind").text(), Kind::ALL.map(Kind::name))
                .and_then(Kind::named),
            by_spec: Kind::ALL
                .into_iter()
                .find(|kind| spec.get(kind.signature()).is_set()),
        }
    }
}

/// The entry of a map that has this key, or else the one whose key is a slip for it, as `Kind` is.
fn entry<'a>(map: &'a Node, key: &'a str) -> Field<'a> {
    let exact = map.field().get(key);
    if !exact.is_absent() {
        return exact;
    }
    let near = suggest(key, map.field().entries().map(|(key, _)| key));
    map.field().get(near.unwrap_or(key))
}

fn is_slip_for_ray_io(group: &str) -> bool {
    suggest(group, ["ray.io", "kuberay.io"]).is_some()
}

/// Such as `ray.com`, `ray.k8s.io` or `rayproject.io`. A longer name, like `ray.example.com`, is
/// somebody's own.
fn is_named_after_ray(group: &str) -> bool {
    let group = group
        .strip_suffix(".k8s.io")
        .or(group.strip_suffix(".x-k8s.io"))
        .unwrap_or(group);
    let domain = group.rsplit('.').nth(1).unwrap_or(group);
    ["ray", "kuberay", "rayproject", "ray-project"].contains(&domain)
}

/// Reports an object that [`recognise`] did not take, if it shows signs of Ray. Says whether it
/// does.
pub(super) fn report_signs(object: &Node, report: &mut Report) -> bool {
    if let Some(list) = bare_list_of_ray(object) {
        report
            .add(
                &NOT_A_MANIFEST,
                list,
                "this list of resources has no `kind`, so kubectl refuses it",
            )
            .help("put `---` between the resources, or list them as the `items` of a `kind: List`");
        return true;
    }
    let Identity {
        group,
        by_name,
        by_spec,
    } = Identity::of(object);
    let kind = entry(object, "kind");
    let has_body = entry(object, "metadata").is_set() && entry(object, "spec").is_set();
    if group == "ray.io" && kind.is_absent() && has_body {
        let message = "this resource has no `kind`, so kubectl refuses it";
        report
            .add(&NOT_A_MANIFEST, kind, message)
            .help("add `kind: RayCluster`, `RayJob`, `RayService` or `RayCronJob`");
        return true;
    }
    // The values of a chart may name an API version too.
    if group == "ray.io" && kind.is_absent() {
        let message = "this names Ray's API but has no `kind`, so it was not checked";
        report
            .add(&UNCHECKED_RESOURCE, kind, message)
            .help("if it is a manifest, add its `kind`");
        return true;
    }
    if group == "ray.io" {
        let message = format!(
            "KubeRay has no kind {}, so this object was not checked",
            quote(kind.text())
        );
        report
            .add(&UNCHECKED_RESOURCE, kind, message)
            .help("use `RayCluster`, `RayJob`, `RayService` or `RayCronJob`");
        return true;
    }
    if by_name.is_some() && by_spec.is_some() {
        let message = format!(
            "KubeRay does not serve the API group {}, so this object was not checked",
            quote(&group)
        );
        report
            .add(&UNCHECKED_RESOURCE, entry(object, "apiVersion"), message)
            .help("write `apiVersion: ray.io/v1`");
        return true;
    }
    // A CronJob has a `jobTemplate` too.
    if kind.is_absent() && by_spec.is_some_and(|kind| kind != Kind::CronJob) {
        report
            .add(
                &UNCHECKED_RESOURCE,
                object,
                "this has the fields of a Ray resource but no `kind`, so it was not checked",
            )
            .help("if it is a manifest, add `apiVersion: ray.io/v1` and its `kind`");
        return true;
    }
    let Some(inner) = object
        .descendants()
        .skip(1)
        .find(|node| is_whole_resource(node))
    else {
        return false;
    };
    report
        .add(
            &UNCHECKED_RESOURCE,
            inner,
            "this Ray resource stands inside another document, so it was not checked",
        )
        .help("pipe what is made of it to `rayward check -`")
        .at_most(Severity::Info);
    true
}

/// Reports a document that is no Kubernetes object at all.
pub(super) fn report_non_object(root: &Node, report: &mut Report) {
    let what = match root.value {
        Value::Map(_) if !root.field().get("kind").is_absent() => return,
        Value::Map(_) => "has no `kind`",
        Value::List(_) => "is a list",
        _ => "is plain text",
    };
    report
        .add(
            &NOT_A_MANIFEST,
            root,
            format!("this document {what}, so it is not a Kubernetes object"),
        )
        .help("a manifest starts with keys such as `apiVersion: ray.io/v1` and `kind: RayCluster`");
}

/// A document that is a list of Ray resources, or has them as its `items`, without the `kind` that
/// kubectl needs.
fn bare_list_of_ray(document: &Node) -> Option<&Node> {
    let list = match document.value {
        Value::List(_) => document,
        _ if document.field().get("kind").is_absent() => document.get("items")?,
        _ => return None,
    };
    list.items().iter().any(is_resource).then_some(list)
}

/// Owner references and the targets of patches have a `kind` too, but no `spec`.
fn is_resource(node: &Node) -> bool {
    node.get("spec").is_some() && recognise(node).is_some()
}

/// Whether a value inside another document is a Ray resource, as a map or as text.
fn is_whole_resource(node: &Node) -> bool {
    // Kustomize's and Flux's inline patches are parts of objects.
    let is_patch = node
        .origin
        .place
        .ancestors()
        .filter_map(|place| place.last_key())
        .any(|key| key.starts_with("patch"));
    match node.str() {
        _ if is_patch => false,
        Some(text) => {
            text.contains("ray.io/v1") && text.contains("headGroupSpec:") && has_signs_of_ray(text)
        }
        None => is_resource(node),
    }
}
