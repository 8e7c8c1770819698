//! The filters that depend on nothing but one Pod and one node: names, selectors and taints.

use std::rc::Rc;

use rayward_base::tree::{Field, Text};
use rayward_kuberay::model::{NodeTerm, PodSpec, Spread, Toleration};
use serde_json::json;

use super::NodeId;
use super::nodes::{Node, Taint};
use super::tally::Scope;
use crate::table::Table;

/// The taints that the API server lets every Pod tolerate for a while.
const TOLERATED_BY_DEFAULT: [&str; 2] = [
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
];

/// Why a Pod can never go on a node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Barrier {
    Gated,
    NodeName,
    /// The key of the entry that does not hold.
    Selector(Text),
    NodeAffinity,
    /// The key of the taint.
    Taint(Text),
    /// A key that the Pod spreads over.
    MissingKey(Text),
}

/// Which nodes a Pod may use, and which ones its spread constraints count.
pub(super) struct Eligibility {
    pub barriers: Rc<Table<NodeId, Option<Barrier>>>,
    /// One for each of its hard spread constraints.
    pub scopes: Vec<Scope>,
}

/// What each filter has against one node. Spread constraints ask for them one by one.
struct Objections {
    selector: Option<Barrier>,
    taint: Option<Barrier>,
    missing_key: Option<Barrier>,
}

impl Eligibility {
    /// With `tolerates_resources`, the Pod tolerates the taints that are named after its extended
    /// resources.
    pub fn new(pod: PodSpec<'_>, nodes: &Table<NodeId, Node>, tolerates_resources: bool) -> Self {
        let mut tolerated_resources = Vec::new();
        if tolerates_resources {
            tolerated_resources.extend(extended_resources(pod));
        }
        let objections = nodes.map(|node| Objections::new(pod, node, &tolerated_resources));
        let barriers = nodes
            .iter()
            .map(|(id, node)| objections[id].first(pod, node))
            .collect();
        let scope = |spread| Rc::new(objections.map(|it| it.leave_in_scope(spread)));
        Self {
            barriers: Rc::new(barriers),
            scopes: hard_spreads(pod).map(scope).collect(),
        }
    }

    /// All that [`Self::new`] reads of a Pod, so that Pods which agree in it can share the result.
    pub fn signature(pod: PodSpec<'_>) -> String {
        let mut fields = vec![
            pod.node_name(),
            pod.node_selector(),
            *pod.affinity().node().required(),
            *pod.tolerations(),
            *pod.scheduling_gates(),
        ];
        for spread in hard_spreads(pod) {
            fields.push(spread.topology_key());
            fields.push(spread.node_affinity_policy());
            fields.push(spread.node_taints_policy());
        }
        let nodes: Vec<_> = fields.into_iter().map(Field::node).collect();
        let devices: Vec<_> = extended_resources(pod).collect();
        json!([nodes, devices]).to_string()
    }
}

impl Objections {
    fn new(pod: PodSpec<'_>, node: &Node, tolerated_resources: &[&str]) -> Self {
        let taint = node
            .taints
            .iter()
            .find(|taint| !pod_tolerates(pod, taint, tolerated_resources));
        let missing_key = hard_spreads(pod)
            .map(|spread| spread.topology_key().text())
            .find(|key| node.label(key).is_none());
        Self {
            selector: selector_barrier(pod, node),
            taint: taint.map(|taint| Barrier::Taint(taint.key.clone())),
            missing_key: missing_key.map(|key| Barrier::MissingKey(key.into())),
        }
    }

    /// Whether the node is among the domains of a constraint. By default one that the Pod does not
    /// select is left out, but one with a taint is not.
    fn leave_in_scope(&self, spread: Spread<'_>) -> bool {
        let ignores_affinity = spread.node_affinity_policy().str() == Some("Ignore");
        let ignores_taints = spread.node_taints_policy().str() != Some("Honor");
        self.missing_key.is_none()
            && (ignores_affinity || self.selector.is_none())
            && (ignores_taints || self.taint.is_none())
    }

    /// The barrier that the Pod meets first on this node.
    fn first(&self, pod: PodSpec<'_>, node: &Node) -> Option<Barrier> {
        if pod.scheduling_gates().has_content() {
            return Some(Barrier::Gated);
        }
        let node_name = pod.node_name().text();
        if node_name.is_empty() {
            let all = [&self.selector, &self.taint, &self.missing_key];
            return all.into_iter().flatten().next().cloned();
        }
        if node_name != node.name {
            return Some(Barrier::NodeName);
        }
        // No scheduler sees such a Pod, and the kubelet does not look at `NoSchedule`.
        self.selector.clone()
    }
}

/// The spread constraints that can keep a Pod pending. No scheduler sees a Pod with `nodeName`.
pub(crate) fn hard_spreads(pod: PodSpec<'_>) -> impl Iterator<Item = Spread<'_>> {
    let is_scheduled = pod.node_name().text().is_empty();
    pod.spread().iter().filter(move |spread| {
        is_scheduled && spread.when_unsatisfiable().str() == Some("DoNotSchedule")
    })
}

/// The resources of a Pod that Kubernetes does not define itself, such as `nvidia.com/gpu`.
pub(crate) fn extended_resources(pod: PodSpec<'_>) -> impl Iterator<Item = &str> {
    pod.requested_resources()
        .into_iter()
        .filter(|name| crate::amounts::is_extended(name))
}

/// What `nodeSelector` or the required node affinity has against a node.
fn selector_barrier(pod: PodSpec<'_>, node: &Node) -> Option<Barrier> {
    for (key, value) in pod.node_selector().entries() {
        if node.label(key) != Some(value.text()) {
            return Some(Barrier::Selector(key.into()));
        }
    }
    let required = pod.affinity().node().required();
    if required.is_set() && !required.terms().iter().any(|term| term_holds(term, node)) {
        return Some(Barrier::NodeAffinity);
    }
    None
}

fn term_holds(term: NodeTerm<'_>, node: &Node) -> bool {
    // An empty term matches no node, unlike an empty label selector.
    if !term.expressions().has_content() && !term.fields().has_content() {
        return false;
    }
    let mut expressions = term.expressions().iter();
    // The only field that a term may name is `metadata.name`.
    let mut fields = term.fields().iter();
    expressions.all(|expression| expression.holds(node.label(expression.key().text())))
        && fields.all(|field| field.holds(Some(&node.name)))
}

pub(crate) fn pod_tolerates(pod: PodSpec<'_>, taint: &Taint, tolerated_resources: &[&str]) -> bool {
    let mut written = pod.tolerations().iter();
    gets_toleration(pod, taint, tolerated_resources)
        || written.any(|toleration| tolerates(toleration, taint))
}

/// Whether an admission plugin adds a toleration for the taint.
fn gets_toleration(pod: PodSpec<'_>, taint: &Taint, tolerated_resources: &[&str]) -> bool {
    let key = taint.key.as_str();
    if taint.effect != "NoExecute" {
        return tolerated_resources.contains(&key);
    }
    // The default is only added to a Pod that has no toleration of its own for the key.
    let names_it = |toleration: Toleration<'_>| {
        toleration.key().text() == key && has_effect(toleration, taint)
    };
    TOLERATED_BY_DEFAULT.contains(&key) && !pod.tolerations().iter().any(names_it)
}

/// An empty key or effect in a toleration stands for every one.
pub(crate) fn tolerates(toleration: Toleration<'_>, taint: &Taint) -> bool {
    has_effect(toleration, taint)
        && ["", &taint.key].contains(&toleration.key().text())
        && (toleration.operator().text() == "Exists" || toleration.value().text() == taint.value)
}

fn has_effect(toleration: Toleration<'_>, taint: &Taint) -> bool {
    ["", &taint.effect].contains(&toleration.effect().text())
}
