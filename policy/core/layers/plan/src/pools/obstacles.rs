//! What keeps a Pod off the nodes of a pool, however many the pool may add.

use std::cmp::Reverse;

use rayward_base::finding::quote;
use rayward_base::kube::Quantity;
use rayward_base::tree::{Field, Place};
use rayward_kuberay::model::PodSpec;

use super::karpenter::SIZE_LABELS;
use super::labels::{self, Condition, POOL_LABEL, Wish};
use super::pool::Pool;
use crate::Amounts;
use crate::placement::{HOSTNAME, extended_resources, pod_tolerates};

/// What a Pod asks of a new node.
pub(super) struct Request<'a> {
    pub pod: PodSpec<'a>,
    pub resources: Amounts,
    pub alternatives: Vec<Vec<Wish<'a>>>,
    tolerated_resources: Vec<&'a str>,
}

/// One requirement that fails.
pub(super) struct Obstacle {
    pub kind: ObstacleKind,
    /// The field of the Pod to edit.
    pub at: Place,
    /// What follows the pool's name in a sentence.
    pub clause: String,
}

#[derive(PartialEq, Eq)]
pub(super) enum ObstacleKind {
    Idle,
    /// The key of the taint.
    Taint(String),
    Size,
    Label,
    /// The Pod names another pool.
    OtherPool,
}

/// What makes one pool nearer to a Pod than another, from the most to the least telling.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    has_obstacle: bool,
    is_other_pool: bool,
    /// How many of the labels that the Pod selects the pool states itself.
    offered_values: Reverse<usize>,
    obstacles: usize,
    /// A taint sets a pool aside for other Pods.
    has_taint: bool,
}

impl<'a> Request<'a> {
    pub fn new(pod: PodSpec<'a>, tolerates_resources: bool) -> Self {
        let mut tolerated_resources = Vec::new();
        if tolerates_resources {
            tolerated_resources.extend(extended_resources(pod));
        }
        Self {
            pod,
            resources: Amounts::requested_by(pod).with_pod(),
            alternatives: labels::alternatives(pod),
            tolerated_resources,
        }
    }

    /// All that keeps the Pod off a pool's nodes, under the alternative that comes nearest.
    pub fn obstacles(&self, pool: &Pool) -> Vec<Obstacle> {
        if let Some(obstacle) = self.pinned_to_nodes(pool) {
            return vec![obstacle];
        }
        let under = |wishes: &Vec<Wish<'_>>| {
            let mut obstacles = label_obstacles(wishes, pool);
            obstacles.extend(self.size_obstacle(wishes, pool));
            obstacles
        };
        let nearest = self.alternatives.iter().map(under).min_by_key(Vec::len);
        let mut obstacles = nearest.unwrap_or_else(|| {
            let required = self.pod.affinity().node().required();
            let clause = "cannot meet a `nodeAffinity` whose terms are empty";
            vec![Obstacle::new(ObstacleKind::Label, *required, clause)]
        });

        for taint in &pool.taints {
            if !pod_tolerates(self.pod, taint, &self.tolerated_resources) {
                let kind = ObstacleKind::Taint(taint.key.to_string());
                let taint = quote(&taint.to_string());
                let clause = format!("has the taint {taint}, which the pod does not tolerate");
                obstacles.push(Obstacle::new(kind, *self.pod.tolerations(), clause));
            }
        }
        if let Some(clause) = pool.idle {
            obstacles.push(Obstacle::new(ObstacleKind::Idle, *self.pod, clause));
        }
        obstacles
    }

    /// How far a pool with these obstacles is from being the one that the Pod was meant for.
    pub fn distance(&self, pool: &Pool, obstacles: &[Obstacle]) -> Distance {
        let wishes = self.alternatives.iter().flatten();
        let kinds = || obstacles.iter().map(|obstacle| &obstacle.kind);
        Distance {
            has_obstacle: !obstacles.is_empty(),
            is_other_pool: kinds().any(|kind| *kind == ObstacleKind::OtherPool),
            offered_values: Reverse(wishes.filter(|wish| pool.offers(wish)).count()),
            obstacles: obstacles.len(),
            has_taint: kinds().any(|kind| matches!(kind, ObstacleKind::Taint(_))),
        }
    }

    /// No autoscaler acts for a Pod that no scheduler tries. Karpenter also passes over one that
    /// mentions nodes by name anywhere, even to avoid them.
    fn pinned_to_nodes(&self, pool: &Pool) -> Option<Obstacle> {
        let by_name = self
            .alternatives
            .iter()
            .flatten()
            .find(|it| it.key == HOSTNAME);
        let (field, clause) = if self.pod.scheduling_gates().has_content() {
            (*self.pod.scheduling_gates(), "with `schedulingGates`")
        } else if !self.pod.node_name().text().is_empty() {
            (self.pod.node_name(), "with a `nodeName`")
        } else if pool.is_karpenters() {
            (by_name?.field, "that selects or avoids nodes by name")
        } else {
            return None;
        };
        let clause = format!("adds no node for a pod {clause}");
        Some(Obstacle::new(ObstacleKind::Label, field, clause))
    }

    /// The first resource of which the pool itself says that a node has too little.
    fn size_obstacle(&self, wishes: &[Wish<'_>], pool: &Pool) -> Option<Obstacle> {
        for (resource, needed) in self.resources.iter() {
            let bounds = [
                (
                    largest_node(resource, wishes, pool),
                    "has nodes with at most",
                ),
                (pool.limits.get(resource), "has a limit of"),
            ];
            for (most, verb) in bounds {
                let Some(most) = most.filter(|most| needed > *most) else {
                    continue;
                };
                let clause = format!(
                    "{verb} {} of {}, and a pod needs {}",
                    Amounts::readable(resource, most),
                    quote(resource),
                    Amounts::readable(resource, needed)
                );
                let field = self.pod.containers().first().resources();
                return Some(Obstacle::new(ObstacleKind::Size, *field, clause));
            }
        }
        None
    }
}

impl Obstacle {
    fn new(kind: ObstacleKind, at: Field<'_>, clause: impl Into<String>) -> Self {
        Self {
            kind,
            at: at.place(),
            clause: clause.into(),
        }
    }
}

/// All that the pool and some wishes say of one label.
fn conditions_on<'a>(key: &str, wishes: &'a [Wish<'_>], pool: &'a Pool) -> Vec<&'a Condition> {
    let of_pod = wishes.iter().filter(|wish| wish.key == key);
    let of_pod = of_pod.map(|wish| &wish.condition);
    pool.conditions(key).iter().chain(of_pod).collect()
}

/// One obstacle for each label, at the wish from which on no value is left.
fn label_obstacles(wishes: &[Wish<'_>], pool: &Pool) -> Vec<Obstacle> {
    let mut failed = Vec::new();
    let mut obstacles = Vec::new();
    for (index, wish) in wishes.iter().enumerate() {
        let can_hold = match wish.key {
            // A new node has a name, but none that a manifest could know.
            HOSTNAME => !matches!(wish.condition, Condition::In(_) | Condition::Absent),
            key => labels::can_agree(&conditions_on(key, &wishes[..=index], pool)),
        };
        if can_hold || failed.contains(&wish.key) {
            continue;
        }
        failed.push(wish.key);
        let kind = match wish.key {
            POOL_LABEL => ObstacleKind::OtherPool,
            _ => ObstacleKind::Label,
        };
        obstacles.push(Obstacle::new(kind, wish.field, describe_label(wish, pool)));
    }
    obstacles
}

fn describe_label(wish: &Wish<'_>, pool: &Pool) -> String {
    let key = quote(wish.key);
    let wanted = &wish.condition;
    if wish.key == HOSTNAME {
        return "cannot choose the names of its nodes".to_owned();
    }
    if labels::can_agree(&conditions_on(wish.key, std::slice::from_ref(wish), pool)) {
        return format!("has no value of {key} that meets all of the pod's conditions on it");
    }
    let Some(conditions) = pool.labels.get(wish.key) else {
        return format!("does not set the label {key}, which the pod needs to be {wanted}");
    };
    let allowed: Vec<_> = conditions.iter().map(Condition::to_string).collect();
    let allowed = allowed.join(" and ");
    format!("has nodes whose {key} is {allowed}, and the pod needs it to be {wanted}")
}

/// The most that one node of the pool can have of a resource, if the pool or the Pod says.
fn largest_node(resource: &str, wishes: &[Wish<'_>], pool: &Pool) -> Option<Quantity> {
    if let Some(allocatable) = &pool.allocatable {
        // A node has a device only if its pool lists it, but it has CPU, memory and disk anyway.
        let is_device = resource.contains('/');
        return allocatable
            .get(resource)
            .or(is_device.then(Quantity::default));
    }
    let keys = pool.labels.keys().map(String::as_str);
    let keys = keys.chain(wishes.iter().map(|wish| wish.key));
    let bound_by = |key: &str| {
        let name = key.split_once('/')?.1;
        let mut known = SIZE_LABELS.iter();
        let (.., unit) = known.find(|(label, sized, _)| (*label, *sized) == (name, resource))?;
        let highest = labels::highest_number(&conditions_on(key, wishes, pool))?;
        Some(Quantity::whole(highest.saturating_mul(*unit)))
    };
    let well_known = keys.filter(|key| pool.is_well_known(key));
    well_known.filter_map(bound_by).min()
}
