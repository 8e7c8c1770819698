//! YuniKorn's task groups.

use super::{template_size, wants_gang};
use crate::model::{ClusterSpec, Pod};
use crate::render::keys;
use crate::render::object::Owner;
use crate::tree::{Node, node};

/// The `task-groups` annotation of a gang: the user's own, unchecked, or else the `generated` one.
pub(super) fn gang(owner: Owner<'_>, generated: impl FnOnce() -> String) -> Option<Node> {
    let own = owner.annotation(keys::TASK_GROUPS);
    let why = owner
        .label(keys::GANG)
        .causes("KubeRay describes the gang to YuniKorn: the head, and each group at its minimum");
    wants_gang(owner).then(|| if own.text().is_empty() { node!(generated()).because(&why) } else { node!(own) })
}

pub(super) fn task_groups(spec: ClusterSpec<'_>, submitter: Option<Pod<'_>>) -> String {
    let groups = spec.groups().map(|group| {
        let members = if group.is_head() { 1 } else { group.min_replicas().int().unwrap_or(0) * group.hosts() };
        task_group(group.name(), members as i32, group.template())
    });
    Node::list(groups.chain(submitter.map(|template| task_group(super::SUBMITTER_GROUP, 1, template)))).to_json()
}

fn task_group(name: &str, members: i32, template: Pod<'_>) -> Node {
    let spec = template.spec();
    node!({
        "minResource": (template_size(template).to_node()),
        "nodeSelector": (spec.node_selector()),
        "affinity": (*spec.affinity()),
        "name": name,
        "tolerations": (*spec.tolerations()),
        "minMember": (i64::from(members)),
    })
}
