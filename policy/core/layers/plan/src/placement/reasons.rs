//! Why pods are pending, and what that depends on, in words.

use std::collections::{BTreeMap, HashMap};

use rayward_base::finding::{count, list, quote};
use rayward_base::kube::Quantity;
use rayward_kuberay::model::{PodSpec, Requirement};

use super::barriers::{Barrier, hard_spreads};
use super::batch::{Constraint, ConstraintKind, Skew};
use super::bounds::Bounds;
use super::nodes::{CORDON, HOSTNAME};
use super::occupancy::{Occupancy, Refusal};
use super::problem::{Group, Problem, Unknown};
use super::search::Certainty;
use super::tally::Tally;
use super::{BatchId, DomainId, NodeId, ResourceId, ShapeId};
use crate::amounts::PODS;
use crate::{Amounts, PlannedCluster};

/// Of the causes that nodes give, this many are told.
const MOST_CAUSES: usize = 6;

/// The next pod of one batch, once nothing moves any more.
pub(super) struct PendingPod<'a> {
    pub problem: &'a Problem<'a>,
    pub occupancy: &'a Occupancy,
    pub batch: BatchId,
}

/// What has been found out for earlier pods, so that equal ones need no further look at the nodes.
#[derive(Default)]
pub(super) struct Surveys {
    /// The causes that no constraint has a part in, and the nodes that give none of them.
    by_shape: HashMap<ShapeId, (Vec<Cause>, Vec<NodeId>)>,
    /// The causes on those nodes.
    by_constraints: HashMap<(ShapeId, Vec<Constraint>), Vec<Cause>>,
}

/// What some nodes have against a pod, and its words.
type Cause = (Refusal, String);

impl PendingPod<'_> {
    /// What the nodes have against it. With `suggests_node`, also what node would help.
    pub fn reasons(&self, surveys: &mut Surveys, suggests_node: bool) -> Vec<String> {
        if self.group().pod.spec().scheduling_gates().has_content() {
            return vec![
                "its pods have `schedulingGates`, and wait until something removes them".to_owned(),
            ];
        }
        let batch = &self.problem.batches[self.batch];
        let (of_shape, with_room) = surveys.by_shape.entry(batch.shape).or_insert_with(|| {
            let has_room =
                |node: &NodeId| matches!(self.refusal(*node), None | Some(Refusal::Failed(_)));
            let (with_room, others): (_, Vec<_>) = self.problem.nodes.ids().partition(has_room);
            (self.causes(&others), with_room)
        });
        let of_constraints = surveys
            .by_constraints
            .entry((batch.shape, batch.constraints.clone()))
            .or_insert_with(|| self.causes(with_room));

        let mut causes = of_constraints.iter().chain(of_shape.iter());
        let told = causes.clone().take(MOST_CAUSES);
        let mut reasons: Vec<_> = told.map(|(_, words)| words.clone()).collect();
        // More nodes do not help a pod that the other pods keep off nodes with room.
        let new_node_helps = causes.all(|(refusal, _)| {
            refusal.is_final() && *refusal != Refusal::Barred(Barrier::NodeName)
        });
        if suggests_node && new_node_helps {
            reasons.push(describe_missing_node(self.group()));
        }
        reasons
    }

    /// Each cause that one of the nodes gives, in the order of telling.
    fn causes(&self, nodes: &[NodeId]) -> Vec<Cause> {
        let mut refusals: BTreeMap<Refusal, Vec<NodeId>> = BTreeMap::new();
        // Several anti-affinity terms over one key read the same, so the first stands for all.
        let mut first_terms = HashMap::new();
        for &node in nodes {
            let Some(mut refusal) = self.refusal(node) else {
                continue;
            };
            if let Refusal::Failed(constraint) = &mut refusal
                && constraint.is_exclusion()
            {
                let key = &self.occupancy.tallies[constraint.tally].topology.key;
                *constraint = *first_terms
                    .entry((constraint.kind, key))
                    .or_insert(*constraint);
            }
            refusals.entry(refusal).or_default().push(node);
        }
        let mut causes = Vec::new();
        for (refusal, nodes) in refusals {
            let words = if let Refusal::Failed(constraint) = refusal
                && let ConstraintKind::Spread(skew) = constraint.kind
            {
                self.describe_spread(&self.occupancy.tallies[constraint.tally], skew)
            } else {
                let cause = self.describe_refusal(&refusal, &nodes);
                format!("{}: {cause}", self.name_nodes(&nodes))
            };
            causes.push((refusal, words));
        }
        causes
    }

    fn refusal(&self, node: NodeId) -> Option<Refusal> {
        self.occupancy
            .refusal(&self.problem.batches[self.batch], node)
    }

    fn group(&self) -> &Group<'_> {
        &self.problem.groups[self.problem.batches[self.batch].group]
    }

    /// One or two nodes by name, and more by their number.
    fn name_nodes(&self, nodes: &[NodeId]) -> String {
        if nodes.len() > 2 {
            return count(nodes.len(), "node");
        }
        let names = nodes.iter().map(|node| &self.problem.nodes[*node].name);
        list(names, "and")
    }

    fn describe_refusal(&self, refusal: &Refusal, nodes: &[NodeId]) -> String {
        match refusal {
            Refusal::Barred(barrier) => describe_barrier(barrier, self.group().pod.spec()),
            Refusal::Short(resource) => self.describe_shortage(*resource, nodes),
            Refusal::Failed(constraint) => self.describe_constraint(*constraint),
        }
    }

    fn describe_constraint(&self, constraint: Constraint) -> String {
        let key = quote(&self.occupancy.tallies[constraint.tally].topology.key);
        match constraint.kind {
            ConstraintKind::HostPort => {
                let ports = &self.problem.identities[self.batch].ports;
                let numbers = ports.iter().map(|port| port.number.to_string());
                format!("another pod has the host port {}", list(numbers, "or"))
            }
            ConstraintKind::Spread(skew) => format!("`maxSkew` {} over {key} is reached", skew.max),
            ConstraintKind::Affinity { .. } => {
                format!("no pod that its `podAffinity` asks for has the same {key}")
            }
            ConstraintKind::AntiAffinity { is_own: true } => {
                format!("a pod that its `podAntiAffinity` avoids has the same {key}")
            }
            ConstraintKind::AntiAffinity { is_own: false } => {
                format!("a pod whose `podAntiAffinity` avoids it has the same {key}")
            }
        }
    }

    fn describe_shortage(&self, id: ResourceId, nodes: &[NodeId]) -> String {
        let resource = self.problem.resources[id].as_str();
        if resource == PODS {
            return "no more pods are allowed".to_owned();
        }
        let name = quote(resource);
        let wanted = Amounts::readable(resource, self.group().requests.of(resource));
        let has_none = |node: &NodeId| self.problem.nodes[*node].allocatable.of(resource).is_zero();
        if nodes.iter().all(has_none) {
            return format!("no {name}, and a pod needs {wanted}");
        }

        let free = nodes.iter().map(|node| self.occupancy.free[*node][id]);
        let most_free = free.max().unwrap_or(0);
        // CPU is counted in thousandths.
        let left = if resource == "cpu" {
            (most_free as f64 / 1000.0).to_string()
        } else {
            Amounts::readable(resource, Quantity::whole(most_free))
        };
        let at_most = if nodes.len() > 1 { "at most " } else { "" };
        format!("a pod needs {wanted} of {name}, with {at_most}{left} left")
    }

    /// Names the domain that holds the others back.
    fn describe_spread(&self, tally: &Tally, skew: Skew) -> String {
        let minimum = tally.minimum(skew.min_domains);
        let unit = match tally.topology.key.as_str() {
            HOSTNAME => "host".to_owned(),
            key => quote(key),
        };
        let limit = format!(
            "so `maxSkew` {} allows {} per {unit}",
            skew.max,
            count(minimum + skew.max, "pod")
        );
        let emptiest = tally
            .domains()
            .find(|domain| tally.count(*domain) == minimum);
        match emptiest {
            Some(emptiest) if tally.domains().len() >= skew.min_domains => format!(
                "{} is a domain that stays at {minimum}{}, {limit}",
                quote(&tally.topology.names[emptiest]),
                self.why_domain_refuses(tally, emptiest).unwrap_or_default()
            ),
            _ => format!(
                "`minDomains` is {} and the nodes make {}, {limit}",
                skew.min_domains,
                count(tally.domains().len(), "domain")
            ),
        }
    }

    /// The first cause that a node of the domain gives, in parentheses after a blank.
    fn why_domain_refuses(&self, tally: &Tally, domain: DomainId) -> Option<String> {
        let nodes = self.problem.nodes.ids();
        let (refusal, node) = nodes
            .filter(|node| tally.domain_of(*node) == Some(domain))
            .filter_map(|node| Some((self.refusal(node)?, node)))
            .min()?;
        let cure = match refusal {
            Refusal::Barred(Barrier::Taint(_)) => "; `nodeTaintsPolicy: Honor` would leave it out",
            _ => "",
        };
        let cause = self.describe_refusal(&refusal, &[node]);
        Some(format!(" ({cause}{cure})"))
    }
}

fn describe_barrier(barrier: &Barrier, pod: PodSpec<'_>) -> String {
    match barrier {
        Barrier::Gated => "the pod is gated".to_owned(),
        Barrier::NodeName => format!("`nodeName` is {}", quote(pod.node_name().text())),
        Barrier::Selector(key) => {
            let entry = format!("{key}={}", pod.node_selector().get(key).text());
            format!("`nodeSelector` wants {}", quote(&entry))
        }
        Barrier::NodeAffinity => "no term of `nodeAffinity` holds".to_owned(),
        Barrier::Taint(key) if key == CORDON => "cordoned".to_owned(),
        Barrier::Taint(key) => format!("the taint {} is not tolerated", quote(key)),
        Barrier::MissingKey(key) => format!("no label {} to spread over", quote(key)),
    }
}

fn describe_missing_node(group: &Group<'_>) -> String {
    let pod = group.pod.spec();
    let mut text = format!(
        "a node autoscaler would have to add a node with room for {}",
        group.requests
    );
    let labels = wanted_labels(pod);
    if !labels.is_empty() {
        text += &format!(", labels that meet {}", list(labels, "and"));
    }
    let tolerations = pod.tolerations().iter();
    let tolerated: Vec<_> = tolerations
        .map(|toleration| toleration.key().text())
        .collect();
    // A toleration without a key stands for every taint, so there is nothing to say.
    if tolerated.is_empty() {
        text += " and no taint";
    } else if !tolerated.contains(&"") {
        text += &format!(" and no taint but {}", list(&tolerated, "or"));
    }
    text
}

/// What a Pod asks of a node's labels, in the syntax of `kubectl get -l`.
fn wanted_labels(pod: PodSpec<'_>) -> Vec<String> {
    let mut labels = Vec::new();
    for (key, value) in pod.node_selector().entries() {
        labels.push(format!("{key}={}", value.text()));
    }
    // The terms are alternatives, so one is enough.
    let term = pod.affinity().node().required().terms().first();
    labels.extend(term.expressions().iter().map(selector_syntax));
    for spread in hard_spreads(pod) {
        let key = spread.topology_key().text();
        // Every node has a host name.
        if key != HOSTNAME {
            labels.push(key.to_owned());
        }
    }
    labels
}

fn selector_syntax(requirement: Requirement<'_>) -> String {
    let key = requirement.key().text();
    let values = requirement.values().items().map(|value| value.text());
    let values = values.collect::<Vec<_>>().join(",");
    match requirement.operator().text() {
        "In" => format!("{key} in ({values})"),
        "NotIn" => format!("{key} notin ({values})"),
        "Gt" => format!("{key}>{values}"),
        "Lt" => format!("{key}<{values}"),
        "DoesNotExist" => format!("!{key}"),
        _ => key.to_owned(),
    }
}

/// What a count depends on, unless it is certain.
pub(super) fn doubt(certainty: Certainty) -> Option<String> {
    Some(match certainty {
        Certainty::Certain => return None,
        Certainty::DependsOnTie(Bounds { fewest, most }) => {
            format!("depends on which of several nodes a pod gets: {fewest} or {most} may run")
        }
        Certainty::DependsOnOrder(Bounds { fewest, most }) => format!(
            "depends on the order: this is for the order of creation, but once pods are recreated \
             {fewest} or {most} may run"
        ),
        Certainty::Unproved(Bounds { fewest, most }) => format!(
            "depends, perhaps, on ties and order: only counts outside {fewest} to {most} are \
             ruled out"
        ),
        Certainty::NotModelled(unknown) => {
            let cause = match unknown {
                Unknown::NamespaceLabels => "the labels of namespaces are not known",
                Unknown::TooManyReplicas => {
                    "a group has more replicas than are told apart by their labels"
                }
            };
            format!("depends on what is not modelled: {cause}")
        }
    })
}

/// What the other value of the setting would give.
pub(super) fn other_toleration(is_on: bool, running: i64) -> String {
    let condition = if is_on { "without" } else { "with" };
    format!(
        "{running} would run {condition} ExtendedResourceToleration, by which managed clusters \
         let pods tolerate the taints of their accelerators (setting `extendedResourceToleration`)"
    )
}

/// The remark on a cluster whose pods go to another scheduler.
pub(super) fn other_scheduler(cluster: &PlannedCluster<'_>) -> Option<String> {
    let groups = cluster.workload.groups.iter();
    let scheduler = groups
        .map(|group| group.pod().spec().scheduler_name().text())
        .find(|name| !["", "default-scheduler"].contains(name))?;
    Some(format!(
        "{} uses {}, but its pods are placed here one by one, as kube-scheduler would",
        quote(&cluster.name),
        quote(scheduler)
    ))
}
