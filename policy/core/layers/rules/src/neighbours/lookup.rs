//! What several rules ask about a workload and its neighbours.

use rayward_base::kube::Kind;
use rayward_base::tree::{Field, Node};
use rayward_index::{Neighbour, Neighbours, ObjectKind, Relation};
use rayward_kuberay::model::{BatchJob, Object, Pod, Service, View};
use rayward_kuberay::render::{RayGroup, Workload};

/// The workload's namespace, if it names one.
pub(super) fn namespace(workload: &Workload) -> Option<&str> {
    let field = workload.metadata().namespace();
    if !field.is_written() {
        return None;
    }
    field.str().filter(|namespace| !namespace.is_empty())
}

/// Whether an object that acts on a whole namespace acts on this one. One that names `monitoring`
/// is not taken to be meant for a workload that names none.
pub(super) fn governs(policy: &Neighbour, namespace: Option<&str>) -> bool {
    let meant = namespace.unwrap_or("default");
    policy.namespace.as_deref().is_none_or(|own| own == meant)
}

/// Whether something of this kind and name may be in the namespace once all is applied.
pub(super) fn may_exist(
    neighbours: Neighbours<'_>,
    kind: ObjectKind,
    name: &str,
    namespace: Option<&str>,
) -> bool {
    is_provided(neighbours, kind, name, namespace) || neighbours.has_alternatives(kind, name)
}

/// Whether a neighbour is or makes such an object, whichever of several alternatives is applied.
pub(super) fn is_provided(
    neighbours: Neighbours<'_>,
    kind: ObjectKind,
    name: &str,
    namespace: Option<&str>,
) -> bool {
    [Relation::Is, Relation::Makes].into_iter().any(|relation| {
        !neighbours
            .related(relation, kind, name, namespace)
            .is_empty()
    })
}

/// Whether KubeRay makes an object of this kind and name for the workload.
pub(super) fn is_made_for(workload: &Workload, kind: ObjectKind, name: &str) -> bool {
    workload
        .objects_of(kind.name)
        .any(|made| Object::of(&made.node).metadata().name().text() == name)
}

/// The Services that KubeRay makes for the workload under a name that is known in advance.
pub(super) fn lasting_services(workload: &Workload) -> Vec<Service<'_>> {
    // The name of each job has the time in it.
    if workload.kind == Kind::CronJob || !workload.metadata().name().is_written() {
        return Vec::new();
    }
    let child = workload
        .cluster()
        .filter(|_| workload.kind != Kind::Cluster);
    let random_prefix = child.and_then(|child| child.metadata().name().str());
    let mut services = Vec::new();
    for made in workload.objects_of("Service") {
        let service = Service::of(&made.node);
        if let Some(name) = service.metadata().name().str()
            && !random_prefix.is_some_and(|prefix| name.starts_with(prefix))
        {
            services.push(service);
        }
    }
    services
}

/// The Pod that submits a RayJob, if it has one.
pub(super) fn submitter(workload: &Workload) -> Option<Pod<'_>> {
    let job = workload.objects_of("Job").next()?;
    Some(BatchJob::of(&job.node).spec().template())
}

/// The most Pods that a group gets without an edit.
pub(super) fn most_pods(workload: &Workload, group: &RayGroup) -> i64 {
    if workload
        .cluster()
        .is_some_and(|cluster| cluster.spec().autoscales())
    {
        group.group().most_pods()
    } else {
        group.count
    }
}

/// The kind of the Ray resource that KubeRay made an object for, if it did.
pub(super) fn ray_owner(object: Field<'_>) -> Option<Kind> {
    let (kind, _) = Object::over(object).ray_owner()?;
    Kind::named(kind)
}

/// Whether a tool has yet to fill in some part of a value.
pub(super) fn is_unfinished(value: Field<'_>) -> bool {
    let is_placeholder = |text: &str| text.contains(['$', '{', '<']);
    let has_placeholder = |node: &Node| {
        node.str().is_some_and(is_placeholder)
            || node.entries().iter().any(|(key, _)| is_placeholder(key))
    };
    value.holds_poison()
        || value
            .node()
            .is_some_and(|node| node.descendants().any(has_placeholder))
}

/// Whether kustomize changes the files before they are applied. One of them may then be a patch,
/// and the namespaces in them may not be the final ones.
pub(super) fn is_rewritten_by_kustomize(neighbours: Neighbours<'_>) -> bool {
    const REWRITES: [&str; 5] = [
        "namespace",
        "patches",
        "patchesStrategicMerge",
        "patchesJson6902",
        "components",
    ];
    neighbours
        .all(ObjectKind::KUSTOMIZATION)
        .iter()
        .any(|kustomization| {
            let object = kustomization.object();
            REWRITES.iter().any(|key| object.get(key).is_some())
        })
}
