//! Which kind and version an object is, or is meant to be.

use super::{ApiVersion, Schema};
use crate::finding::{Fix, Patch, Report, quote, rules, suggest};
use crate::kube::Kind;
use crate::settings::Release;
use crate::tree::{Field, Node};

rules! {
    /// A Ray resource's `kind` is misspelt or missing.
    ///
    /// Kinds are case-sensitive. kubectl finds no such resource type and sends nothing.
    WRONG_KIND = "wrong-kind", ApiServer, Error {
        mirrors: "kubectl resource.Builder",
        scope: Cluster,
        bad: "kind: Raycluster",
        good: "kind: RayCluster",
    }

    /// A Ray resource's `apiVersion` is not one that KubeRay serves for its kind.
    ///
    /// kubectl finds no such resource type and sends nothing. Every kind is served as `ray.io/v1`.
    WRONG_API_VERSION = "wrong-api-version", ApiServer, Error {
        mirrors: "kubectl resource.Builder",
        scope: Cluster,
        bad: "apiVersion: ray.io/v1beta1",
        good: "apiVersion: ray.io/v1",
    }

    /// The resource uses `ray.io/v1alpha1`, which is going away.
    ///
    /// It still works, but lacks every newer field. KubeRay marks it as deprecated from 1.7 on.
    DEPRECATED_API_VERSION = "deprecated-api-version", ApiServer, Info {
        mirrors: "KubeRay config/crd/bases",
        scope: Cluster,
        bad: r"
apiVersion: ray.io/v1alpha1
spec:
  headGroupSpec:
    rayStartParams: {}
  workerGroupSpecs:
    - rayStartParams: {}
",
        good: "apiVersion: ray.io/v1",
    }

    /// The KubeRay release does not have this kind yet.
    ///
    /// Its CRD is not installed, so kubectl sends nothing. If your cluster runs a newer release, say so with
    /// `--kuberay`.
    KIND_NOT_IN_RELEASE = "kind-not-in-release", ApiServer, Error {
        mirrors: "KubeRay config/crd/bases",
        settings: "kuberay: '1.5'",
        scope: CronJob,
        bad: "kind: RayCronJob",
        good: r"
kind: RayJob
spec:
  schedule: null
  jobTemplate: null
  entrypoint: python train.py
  clusterSelector:
    ray.io/cluster: shared
",
    }
}

/// The field of `spec` that gives each kind away.
const SIGNATURES: [(&str, Kind); 4] = [
    ("headGroupSpec", Kind::Cluster),
    ("rayClusterSpec", Kind::Job),
    ("rayClusterConfig", Kind::Service),
    ("jobTemplate", Kind::CronJob),
];

/// The Ray kind that an object is, or is evidently meant to be.
pub fn recognise(object: &Node) -> Option<Kind> {
    let object = object.field();
    let (api_version, spec) = (object.get("apiVersion").text().to_lowercase(), object.get("spec"));
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    let by_name = suggest(object.get("kind").text(), Kind::ALL.map(Kind::name)).and_then(Kind::named);
    let by_spec = SIGNATURES.into_iter().find(|(key, _)| spec.get(key).is_set()).map(|(_, kind)| kind);
    if group == "ray.io" {
        return by_name.or(by_spec);
    }
    // A group with a dot may be another project's, with a kind of the same name.
    let is_foreign = group.contains('.') && suggest(group, ["ray.io", "kuberay.io"]).is_none();
    let is_resource = spec.is_set() || object.get("metadata").is_set();
    by_name.filter(|_| if is_foreign { group.ends_with(".ray.io") && by_spec.is_some() } else { is_resource })
}

/// The version to check the object by. `None` if the release lacks the kind.
pub(super) fn check(kind: Kind, object: Field<'_>, release: Release, report: &mut Report) -> Option<ApiVersion> {
    let (name, written) = (kind.name(), object.get("kind"));
    if written.str() != Some(name) && !written.is_poisoned() {
        let fault =
            written.str().map_or("`kind` is missing".into(), |text| format!("there is no kind {}", quote(text)));
        report
            .add(&WRONG_KIND, written, format!("{fault}, so kubectl refuses the resource"))
            .help(format!("did you mean `kind: {name}`?"))
            .fix(Fix::safe(format!("Write `kind: {name}`"), [Patch::Set(written.place(), name.into())]));
    }
    if Schema::of(kind, ApiVersion::V1, release).is_none() {
        let first = Release::ALL.iter().find(|other| Schema::of(kind, ApiVersion::V1, **other).is_some())?;
        report
            .add(&KIND_NOT_IN_RELEASE, written, format!("KubeRay {release} has no {name}: it was added in {first}"))
            .help(format!("upgrade KubeRay to {first} or later, or name your cluster's release with `--kuberay`"));
        return None;
    }
    Some(check_version(kind, object.get("apiVersion"), release, report))
}

fn check_version(kind: Kind, written: Field<'_>, release: Release, report: &mut Report) -> ApiVersion {
    let served = ApiVersion::named(written.text()).filter(|version| Schema::of(kind, *version, release).is_some());
    let finding = match (served, written.str()) {
        _ if written.is_poisoned() => return ApiVersion::V1,
        (Some(ApiVersion::V1), _) => return ApiVersion::V1,
        (Some(old), _) => {
            let message = format!("`{}` is going away, and lacks every newer field", old.name());
            report.add(&DEPRECATED_API_VERSION, written, message)
        }
        (None, Some(text)) => {
            let message = format!("KubeRay serves no {} as {}, so kubectl refuses it", kind.name(), quote(text));
            report.add(&WRONG_API_VERSION, written, message)
        }
        (None, None) => {
            report.add(&WRONG_API_VERSION, written, "`apiVersion` is missing, so kubectl refuses the resource")
        }
    };
    let current = ApiVersion::V1.name();
    finding
        .help(format!("write `apiVersion: {current}`"))
        .fix(Fix::safe(format!("Write `apiVersion: {current}`"), [Patch::Set(written.place(), current.into())]));
    served.unwrap_or(ApiVersion::V1)
}
