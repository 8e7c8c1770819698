//! Whether a valid manifest will run: its sizes, and what schedulers and Ray's autoscaler make of
//! it.
//!
//! `planned` finds the Ray clusters and gives each its sets of `pods`. These pass through the steps
//! of a real cluster in their order, each a folder here, and a Pod that one step stops never reaches
//! the next. `inventory` sorts the objects that the steps read by kind.

mod amounts;
mod autoscale;
mod condensed;
mod fleet;
mod growth;
mod input;
mod inventory;
mod json;
mod kueue;
mod placement;
mod planned;
mod pods;
mod pools;
mod prices;
mod queues;
mod quotas;
mod rules;
mod serve;
mod sizes;
mod table;
mod task_groups;
mod trial;
mod wording;

use std::borrow::Cow;
use std::collections::BTreeMap;

pub use amounts::Amounts;
pub use autoscale::{Autoscale, DemandFlow, Landing, Round};
pub use condensed::{condense, is_condensed};
pub use fleet::{Fleet, FleetMember, FleetSum, Trouble};
pub use growth::{ClusterFirstPods, FirstPod};
pub use input::{Input, ParseCache};
use inventory::{Inventory, SideTexts};
use json::{by_name, some_by_name};
pub use kueue::{Ending, KueueAnswer, Objection, Reservation};
pub use placement::{ClusterPlacement, EqualNodes, GroupPlacement, NodeSummary};
use planned::PlannedCluster;
pub use pods::{Cause, ClusterPods, GroupPods, PodSet, Step, Stop};
pub use pools::{Aim, Misfit, NewNodes, PoolShare, Pools, may_fit_a_node};
pub use prices::{Cost, money};
pub use queues::{Gang, QueueLimit, QueueUse, Verdict};
pub use quotas::{ClusterQuota, GroupQuota};
use rayward_base::finding::{Severity, count, quote};
use rayward_base::settings::Settings;
use rayward_base::tree::Node;
use rayward_launcher::VmCluster;
use rayward_ray::Ray;
use rayward_text::diagnostic::Diagnostic;
pub use rules::RULES;
use serde::Serialize;
pub use serve::{
    BundlePlace, DeploymentReplicas, ServiceGroups, ServiceReplicas, ServingGroup, Short, Shortage,
    shortages,
};
pub use sizes::{At, ClusterSizes, GangPart, GangSize, GroupSizes, Size, Sizes};
pub use trial::Trial;
pub use wording::{Headline, MOST_LISTED, certainty};

/// The side inputs. Each one that is given adds a part to the plan.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inputs<'a> {
    /// The output of `kubectl get nodes -o yaml`.
    pub nodes: Option<Input<'a>>,
    /// The output of `kubectl get pods -A -o yaml`. It is only of use together with Nodes.
    pub pods: Option<Input<'a>>,
    /// YuniKorn's `queues.yaml`, or the ConfigMap that holds it.
    pub queues: Option<Input<'a>>,
    /// What the cluster holds: any objects as kubectl prints them. The Nodes, the Pods and
    /// YuniKorn's ConfigMap among them are used as if `nodes`, `pods` and `queues` held them.
    pub cluster: &'a [Input<'a>],
    /// What Ray's tasks and actors ask for.
    pub demands: Option<Input<'a>>,
    /// The size at which the clusters are planned.
    pub at: At,
    /// The user's price list.
    pub prices: Option<Input<'a>>,
    /// Whether a job or service gets a further cluster beside the one that runs, as in an upgrade.
    /// Otherwise the plan takes the place of that one.
    pub is_second_cluster: bool,
    /// What earlier plans have parsed of these texts.
    pub cache: Option<&'a ParseCache>,
}

/// The JSON of `plan --format json`. A part is missing if its side input was not given, or has an
/// error.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Plan {
    /// How large each cluster is.
    #[serde(serialize_with = "by_name")]
    pub sizes: Vec<ClusterSizes>,
    /// Which pods of each cluster the LimitRanges and ResourceQuotas let KubeRay create.
    #[serde(
        serialize_with = "some_by_name",
        skip_serializing_if = "Option::is_none"
    )]
    pub quotas: Option<Vec<ClusterQuota>>,
    /// Which pods of each cluster get a node.
    #[serde(
        serialize_with = "some_by_name",
        skip_serializing_if = "Option::is_none"
    )]
    pub placement: Option<Vec<ClusterPlacement>>,
    /// The nodes, with what is on them afterwards.
    #[serde(
        serialize_with = "some_by_name",
        skip_serializing_if = "Option::is_none"
    )]
    pub nodes: Option<Vec<NodeSummary>>,
    /// What Kueue and YuniKorn do with each cluster.
    #[serde(
        serialize_with = "some_by_name",
        skip_serializing_if = "Option::is_none"
    )]
    pub gangs: Option<Vec<Gang>>,
    /// The queues that those clusters went to and their ancestors, with what they hold afterwards.
    #[serde(
        serialize_with = "some_by_name",
        skip_serializing_if = "Option::is_none"
    )]
    pub queues: Option<Vec<QueueUse>>,
    /// How many replicas of each Serve deployment fit.
    #[serde(serialize_with = "by_name", skip_serializing_if = "Vec::is_empty")]
    pub serve: Vec<ServiceReplicas>,
    /// The groups that those run on, for the same services in the same order.
    #[serde(
        rename = "serveGroups",
        serialize_with = "by_name",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub serve_groups: Vec<ServiceGroups>,
    /// What Ray's autoscaler does about the demands, or else about Serve's replicas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscale: Option<Autoscale>,
    /// The steps that the inputs tell of, in their order.
    #[serde(skip)]
    pub steps: Vec<Step>,
    /// How far the Pods of each cluster get on those.
    #[serde(skip)]
    pub pods: Vec<ClusterPods>,
    /// For each cluster with pods that never run, how many of them each step stops.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stopped: BTreeMap<String, BTreeMap<Step, i64>>,
    /// Whether each group that is at zero could get its first pod.
    #[serde(
        rename = "firstPods",
        serialize_with = "by_name",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub first_pods: Vec<ClusterFirstPods>,
    /// The workloads in trouble, the sums, and the cost.
    pub fleet: Fleet,
    /// What the plan assumes, and what it leaves out.
    pub notes: Vec<String>,
    /// Why a question has no answer although its side input is sound, as when the autoscaler could
    /// not start.
    pub failures: Vec<String>,
    /// The faults in the side inputs.
    pub findings: Vec<Diagnostic>,
}

/// Plans these workloads, as if they were applied in this order. `applied` are the LimitRanges,
/// ResourceQuotas and PriorityClasses that come with them.
pub fn plan(
    rays: &[Ray<'_>],
    vm_clusters: &[&VmCluster],
    applied: Vec<Node>,
    inputs: &Inputs<'_>,
    settings: &Settings,
) -> Plan {
    let mut plan = Plan::default();
    let texts = SideTexts::parse(inputs, applied);
    let inventory = Inventory::gather(&texts, &mut plan.notes);

    let mut scheduled = Vec::new();
    for ray in rays {
        scheduled.push(if inventory.queues.is_given {
            planned::under_yunikorn(ray.workload, &mut plan.notes)
        } else {
            Cow::Borrowed(ray.workload)
        });
    }
    let mut clusters = planned::clusters(&scheduled, rays, inputs.at, &mut plan.notes);
    if inputs.is_second_cluster {
        planned::mark_upgrade(&mut clusters);
    } else {
        fleet::claim_running_pods(&mut clusters, &inventory.pods);
    }

    // Ray's autoscaler comes first, since the Pods that it adds take every step too.
    let mut unplanned = vm_clusters;
    if let Some(demands) = &texts.demands {
        match vm_clusters {
            [first, rest @ ..] if clusters.is_empty() => {
                autoscale::answer_for_vms(first, demands, &mut plan);
                unplanned = rest;
            }
            _ => autoscale::answer(&clusters, demands, &mut plan),
        }
    }
    for cluster in unplanned {
        plan.notes.push(format!(
            "{} is a VM cluster file, which is planned only on its own, with demands",
            quote(&cluster.name)
        ));
    }

    growth::add_launched(&mut clusters, &plan);
    serve::answer(&mut clusters, &mut plan);
    growth::note_size(&clusters, inputs.at, &mut plan.notes);

    let fresh = clusters.clone();
    create_pods(&mut clusters, &inventory, &mut plan);
    kueue::answer_without_cluster(rays, &inventory, &mut plan);
    planned::note_suspended(&clusters, &mut plan.notes);
    plan.sizes = clusters.iter().map(sizes::of).collect();
    schedule_pods(&mut clusters, &inventory, settings, &mut plan);
    plan.steps = inventory.steps();
    plan.pods = clusters.iter().map(ClusterPods::of).collect();
    plan.stopped = pods::stopped(&clusters);
    fleet::answer(&clusters, inputs.prices, settings, &mut plan);

    for text in texts.iter() {
        if !text.has_lines() {
            plan.failures.extend(text.errors());
        }
        plan.findings.extend(text.diagnostics(settings));
    }
    plan.failures.extend(texts.applied.errors());
    if !plan.steps.is_empty() && !plan.has_errors() {
        plan.first_pods = growth::first_pods(&fresh, &clusters, |clusters| {
            let mut scratch = Plan::default();
            create_pods(clusters, &inventory, &mut scratch);
            schedule_pods(clusters, &inventory, settings, &mut scratch);
        });
    }
    plan
}

/// The steps up to the creation of the Pods: a LimitRange's defaults, Kueue, and then the API
/// server with LimitRanges and ResourceQuotas.
fn create_pods(clusters: &mut [PlannedCluster<'_>], inventory: &Inventory<'_>, plan: &mut Plan) {
    quotas::apply_defaults(clusters, inventory, plan);
    kueue::answer(clusters, inventory, plan);
    quotas::answer(clusters, inventory, plan);
}

/// The steps from there to a node: the batch scheduler's queues, the nodes, and then node pools.
fn schedule_pods(
    clusters: &mut [PlannedCluster<'_>],
    inventory: &Inventory<'_>,
    settings: &Settings,
    plan: &mut Plan,
) {
    if inventory.queues.is_given {
        queues::answer(clusters, &inventory.queues, plan);
        kueue::merge_with_batch_scheduler(plan);
    }
    if inventory.nodes.is_given || inventory.node_pools.is_given || inventory.pool_lists.is_given {
        placement::answer(clusters, inventory, settings, plan);
    }
}

impl Plan {
    /// Whether a question that was asked could not be answered.
    pub fn has_errors(&self) -> bool {
        !self.failures.is_empty()
            || self
                .findings
                .iter()
                .any(|finding| finding.severity == Severity::Error)
    }

    /// What a headline about one step must add to be true of the cluster: the pods that never get
    /// that far, and the groups at zero that could not start.
    pub fn beyond_step(&self, cluster: &str, step: Step) -> Vec<String> {
        let mut remarks = Vec::new();
        let stopped = self.stopped.get(cluster).into_iter();
        let earlier = stopped.flat_map(|steps| steps.range(..step));
        let pods = earlier.fold(0_i64, |sum, (_, pods)| sum.saturating_add(*pods));
        if pods > 0 {
            remarks.push(format!("{pods} stopped earlier"));
        }
        let at_zero = self.first_pods.iter().filter(|it| it.name == cluster);
        let stuck = at_zero.flat_map(|it| &it.groups).filter(|it| !it.starts);
        let stuck = stuck.count();
        if stuck > 0 {
            remarks.push(format!("{} at zero could not start", count(stuck, "group")));
        }
        remarks
    }

    /// Whether any input tells what the pods must fit into.
    pub fn has_verdict(&self) -> bool {
        self.quotas.is_some()
            || self.placement.is_some()
            || self.gangs.is_some()
            || self.autoscale.is_some()
            || !self.serve.is_empty()
    }

    /// Whether nothing is refused, pending, waiting or infeasible, with or without fallbacks.
    pub fn fits(&self) -> bool {
        let clusters = self.placement.iter().flatten();
        let mut groups = clusters.flat_map(|cluster| &cluster.groups);
        let mut gangs = self.gangs.iter().flatten();
        let mut rounds = self
            .autoscale
            .iter()
            .flat_map(|answer| answer.primary_only.iter().chain([&answer.round]));
        groups.all(|group| group.without_node() == 0)
            && self.quotas.iter().flatten().all(ClusterQuota::fits)
            && gangs.all(Gang::fits)
            && self.serve.iter().all(ServiceReplicas::fits)
            && rounds.all(|round| round.infeasible.is_empty())
    }
}
