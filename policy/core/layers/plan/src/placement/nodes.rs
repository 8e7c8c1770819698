//! Reads the Nodes.

use std::collections::{HashMap, HashSet};
use std::fmt;

use rayward_base::finding::{count, quote};
use rayward_base::tree::{Field, Text};
use rayward_kuberay::model::{Metadata, View, views};

use super::{NodeId, NodeSummary};
use crate::Amounts;
use crate::amounts::PODS;
use crate::input::Form;
use crate::inventory::Objects;
use crate::rules::INVALID_NODES;
use crate::table::Table;

/// The taint that stands for `spec.unschedulable`.
pub(super) const CORDON: &str = "node.kubernetes.io/unschedulable";
pub(crate) const HOSTNAME: &str = "kubernetes.io/hostname";
pub(crate) const ZONE: &str = "topology.kubernetes.io/zone";
/// The kubelet's default for `maxPods`.
pub(crate) const USUAL_PODS: i64 = 110;

views! {
    /// A Node.
    NodeObject {
        metadata: "metadata" => Metadata,
        spec: "spec" => NodeSpec,
        status: "status" => NodeStatus,
    }

    /// Its spec.
    NodeSpec { taints: "taints", unschedulable: "unschedulable" }

    /// Its status.
    NodeStatus { allocatable: "allocatable", capacity: "capacity" }

    /// A taint.
    TaintSpec { key: "key", value: "value", effect: "effect" }
}

/// A Node.
pub(crate) struct Node {
    pub name: String,
    pub labels: HashMap<Text, String>,
    /// Those that keep pods away.
    pub taints: Vec<Taint>,
    pub allocatable: Amounts,
}

pub(crate) struct Taint {
    pub key: Text,
    pub value: String,
    pub effect: Text,
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, value, effect } = self;
        if value.is_empty() {
            write!(f, "{key}:{effect}")
        } else {
            write!(f, "{key}={value}:{effect}")
        }
    }
}

impl Node {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    /// The node with nothing on it.
    pub fn summary(&self) -> NodeSummary {
        NodeSummary {
            name: self.name.clone(),
            zone: self.label(ZONE).map(str::to_owned),
            taints: self.taints.iter().map(Taint::to_string).collect(),
            allocatable: self.allocatable.clone(),
            requested: Amounts::default(),
        }
    }
}

/// The nodes, unless one has an error.
pub(super) fn read(objects: &Objects<'_>, notes: &mut Vec<String>) -> Option<Table<NodeId, Node>> {
    let mut names = HashSet::new();
    let mut nodes = objects.read(&INVALID_NODES, |object, form| {
        let written = NodeObject::over(object);
        let node = read_node(written, form);
        if node.name.is_empty() {
            form.refuse(written.metadata().name(), "this Node has no name");
        } else if !names.insert(node.name.clone()) {
            let message = format!("an earlier Node is also named {}", quote(&node.name));
            form.refuse(written.metadata().name(), message);
        }
        node
    })?;

    // A file that is written by hand often leaves out `pods`, without which no pod would fit.
    let mut assumed = 0;
    for Node { allocatable, .. } in &mut nodes {
        if allocatable.get(PODS).is_none() && !allocatable.is_empty() {
            allocatable.add(&Amounts::default().with_pod(), USUAL_PODS);
            assumed += 1;
        }
    }
    if assumed > 0 {
        notes.push(format!(
            "`allocatable` has no `pods` on {}, so {USUAL_PODS} is assumed",
            count(assumed, "node")
        ));
    }
    Some(nodes.into_iter().collect())
}

fn read_node(node: NodeObject<'_>, form: &mut Form<'_>) -> Node {
    let status = node.status();
    if status.is_absent() {
        let message = "this Node has no `status.allocatable`, so nothing says what fits on it";
        form.refuse(status, message);
    }
    // The API server defaults `allocatable` to `capacity`.
    let resources = status.allocatable().set().unwrap_or(status.capacity());

    let mut taints = read_taints(node.spec().taints(), form);
    // A cordon acts as a taint, and can be tolerated like one.
    if form.flag(node.spec().unschedulable()) && taints.iter().all(|taint| taint.key != CORDON) {
        taints.push(Taint {
            key: CORDON.into(),
            value: String::new(),
            effect: "NoSchedule".into(),
        });
    }

    let mut labels = HashMap::new();
    for (key, value) in form.entries(node.metadata().labels()) {
        labels.insert(key.into(), form.text(value).unwrap_or_default());
    }
    Node {
        name: form.text(node.metadata().name()).unwrap_or_default(),
        labels,
        taints,
        allocatable: form.amounts(resources),
    }
}

/// The taints in a list that keep pods away.
pub(crate) fn read_taints(list: Field<'_>, form: &mut Form<'_>) -> Vec<Taint> {
    let taints = form.items(list).into_iter().map(TaintSpec::over);
    taints.filter_map(|taint| read_taint(taint, form)).collect()
}

/// The taint, if it keeps pods away.
fn read_taint(taint: TaintSpec<'_>, form: &mut Form<'_>) -> Option<Taint> {
    match taint.effect().text() {
        effect @ ("NoSchedule" | "NoExecute") => Some(Taint {
            key: taint.key().text().into(),
            value: form.text(taint.value()).unwrap_or_default(),
            effect: effect.into(),
        }),
        "PreferNoSchedule" => None,
        _ => {
            let message = "`effect` must be `NoSchedule`, `PreferNoSchedule` or `NoExecute`";
            form.refuse(taint.effect(), message);
            None
        }
    }
}
