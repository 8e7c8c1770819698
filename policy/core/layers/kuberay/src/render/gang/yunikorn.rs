//! YuniKorn's task groups.

use rayward_base::settings::{Change, Target};
use rayward_base::tree::{Field, Node, Value, node};

use super::size::min_replicas;
use super::{SUBMITTER_GROUP, template_size, wants_gang};
use crate::model::{ClusterSpec, Pod};
use crate::render::keys;
use crate::render::object::Owner;

/// The fields of an affinity and of a toleration, in the order in which Go declares them.
const FIELDS: &[&str] = &[
    "nodeAffinity",
    "podAffinity",
    "podAntiAffinity",
    "requiredDuringSchedulingIgnoredDuringExecution",
    "preferredDuringSchedulingIgnoredDuringExecution",
    "weight",
    "preference",
    "podAffinityTerm",
    "labelSelector",
    "namespaces",
    "topologyKey",
    "namespaceSelector",
    "matchLabelKeys",
    "mismatchLabelKeys",
    "matchLabels",
    "matchExpressions",
    "matchFields",
    "key",
    "operator",
    "value",
    "values",
    "effect",
    "tolerationSeconds",
];

/// How Go orders the keys of a map when it writes JSON.
#[derive(Clone, Copy)]
enum KeyOrder {
    /// A Go map, such as labels, is sorted.
    Sorted,
    /// A Go struct has its fields as in [`FIELDS`].
    Declared,
}

/// The `task-groups` annotation of a gang: the user's own, unchecked, or else the `generated` one.
pub(super) fn gang(
    owner: Owner<'_>,
    target: &Target,
    generated: impl FnOnce() -> String,
) -> Option<Node> {
    if !wants_gang(owner) {
        return None;
    }
    if let Some(own) = own_task_groups(owner, target) {
        return Some(node!(own));
    }
    let why = owner
        .label(keys::GANG)
        .causes("KubeRay describes the gang to YuniKorn: the head, and each group at its minimum");
    Some(node!(generated()).because(&why))
}

/// The user's own annotation, if KubeRay takes it.
pub(super) fn own_task_groups<'a>(owner: Owner<'a>, target: &Target) -> Option<Field<'a>> {
    let own = owner.annotation(keys::TASK_GROUPS);
    (!own.text().is_empty() && target.has(Change::SchedulesJobs)).then_some(own)
}

/// The JSON of the annotation that KubeRay generates.
pub(super) fn task_groups(
    spec: ClusterSpec<'_>,
    submitter: Option<Pod<'_>>,
    target: &Target,
) -> String {
    let mut groups = Vec::new();
    for group in spec.groups() {
        let members = if group.is_head() {
            1
        } else if target.has(Change::GangsCountEveryHost) {
            min_replicas(group) * group.hosts()
        } else {
            min_replicas(group)
        };
        // KubeRay multiplies in 32 bits.
        groups.push(task_group(group.name(), members as i32, group.template()));
    }
    if let Some(template) = submitter {
        groups.push(task_group(SUBMITTER_GROUP, 1, template));
    }
    Node::list(groups).to_json()
}

fn task_group(name: &str, members: i32, template: Pod<'_>) -> Node {
    let spec = template.spec();
    node!({
        "minResource": (template_size(template).to_node()),
        "nodeSelector": (in_order(spec.node_selector(), KeyOrder::Sorted)),
        "affinity": (in_order(*spec.affinity(), KeyOrder::Declared)),
        "name": name,
        "tolerations": (in_order(*spec.tolerations(), KeyOrder::Declared)),
        "minMember": (i64::from(members)),
    })
}

/// A value with its keys, at every level, in the order in which Go writes them.
fn in_order(field: Field<'_>, order: KeyOrder) -> Option<Node> {
    let node = field.node()?;
    match &node.value {
        Value::List(_) => {
            let items = field
                .items()
                .filter_map(|item| in_order(item, KeyOrder::Declared));
            Some(Node::list(items))
        }
        Value::Map(_) => {
            let rank = |key: &str| match order {
                KeyOrder::Sorted => None,
                KeyOrder::Declared => FIELDS.iter().position(|known| *known == key),
            };
            let mut entries: Vec<_> = field.entries().collect();
            entries.sort_unstable_by_key(|(key, _)| (rank(key), *key));
            let ordered = entries.into_iter().filter_map(|(key, value)| {
                let inner = match key {
                    "matchLabels" => KeyOrder::Sorted,
                    _ => KeyOrder::Declared,
                };
                Some((key.into(), in_order(value, inner)?))
            });
            Some(Node::map(ordered))
        }
        _ => Some(node.clone()),
    }
}
