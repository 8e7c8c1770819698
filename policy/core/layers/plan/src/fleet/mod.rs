//! Many workloads at a glance: which are in trouble, and their sums by namespace and by queue.

mod running;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rayward_base::finding::list;
use rayward_base::settings::Settings;
use rayward_kuberay::render::keys::KUEUE_QUEUE;
use serde::Serialize;

pub(crate) use self::running::claim_running_pods;
use crate::input::SideText;
use crate::json::by_name;
use crate::prices::Prices;
use crate::{Cost, Gang, Input, Plan, PlannedCluster, Size, Sizes, Step, planned};

/// The labels in which a workload names its queue, for where no input says what becomes of that.
const QUEUE_LABELS: [&str; 4] = [
    KUEUE_QUEUE,
    "yunikorn.apache.org/queue",
    "volcano.sh/queue-name",
    "kai.scheduler/queue",
];

/// The workloads of a plan and their sums. In each list, those in trouble come first.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Fleet {
    /// Each workload.
    #[serde(serialize_with = "by_name")]
    pub workloads: Vec<FleetMember>,
    /// The sum for each namespace.
    #[serde(serialize_with = "by_name")]
    pub namespaces: Vec<FleetSum>,
    /// The sum for each queue.
    #[serde(serialize_with = "by_name")]
    pub queues: Vec<FleetSum>,
    /// The sum of all.
    pub total: FleetSum,
    /// The currency of every cost, if the price list names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

/// One workload of a fleet.
#[derive(Clone, Debug, Serialize)]
pub struct FleetMember {
    /// Its key in the other parts of the plan.
    #[serde(skip)]
    pub name: String,
    /// `Kind/name`.
    pub object: String,
    /// Its namespace, also if it names none.
    pub namespace: String,
    /// The queue that it goes to, or else the one that it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
    /// What keeps some of its pods from running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<Trouble>,
    /// What an hour of it costs, if there are prices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
}

/// The pods of a workload that do not get to run.
#[derive(Clone, Debug, Serialize)]
pub struct Trouble {
    /// How many they are.
    pub pods: i64,
    /// Whether the head is among them, so that nothing works.
    #[serde(rename = "head")]
    pub has_head: bool,
    /// The step that stops the first of them.
    pub step: Step,
    /// Why it does.
    pub reason: String,
}

/// The sum of some workloads. A suspended one counts, but adds no pods and no cost.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FleetSum {
    /// The name of their namespace or queue.
    #[serde(skip)]
    pub name: String,
    /// How many they are.
    pub workloads: usize,
    /// How many of them are in trouble.
    pub in_trouble: usize,
    /// What they request.
    #[serde(flatten)]
    pub sizes: Sizes,
    /// What an hour of them costs, if there are prices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
}

impl Default for FleetSum {
    fn default() -> Self {
        Self {
            name: String::new(),
            workloads: 0,
            in_trouble: 0,
            sizes: Sizes {
                min: Size::default(),
                desired: Size::default(),
                max: Some(Size::default()),
            },
            cost: None,
        }
    }
}

impl FleetSum {
    fn add(&mut self, member: &FleetMember, sizes: Option<&Sizes>) {
        self.workloads += 1;
        self.in_trouble += usize::from(member.trouble.is_some());
        if let Some(cost) = &member.cost {
            self.cost.get_or_insert_default().add(cost);
        }
        let Some(sizes) = sizes else { return };
        let sum = |one: &Size, other: &Size| [one.clone(), other.clone()].into_iter().sum();
        let both_maxima = self.sizes.max.as_ref().zip(sizes.max.as_ref());
        self.sizes = Sizes {
            min: sum(&self.sizes.min, &sizes.min),
            desired: sum(&self.sizes.desired, &sizes.desired),
            max: both_maxima.map(|(one, other)| sum(one, other)),
        };
    }
}

/// Sums up a plan whose pods have taken every step.
pub(crate) fn answer(
    clusters: &[PlannedCluster<'_>],
    price_list: Option<Input<'_>>,
    settings: &Settings,
    plan: &mut Plan,
) {
    let text = price_list.map(SideText::parse);
    let prices = text.as_ref().and_then(Prices::read);
    if let Some(text) = &text {
        plan.findings.extend(text.diagnostics(settings));
    }
    let gangs = plan.gangs.iter().flatten();
    let gangs: HashMap<_, _> = gangs.map(|gang| (gang.name.as_str(), gang)).collect();

    let mut fleet = Fleet::default();
    let mut namespaces = BTreeMap::<String, FleetSum>::new();
    let mut queues = BTreeMap::<String, FleetSum>::new();
    for (cluster, sizes) in clusters.iter().zip(&plan.sizes) {
        let trouble = trouble(cluster);
        // One that a queue holds back is suspended too, but it wants its pods.
        let wants_pods = !cluster.is_suspended || trouble.is_some();
        let groups = if wants_pods { &cluster.groups[..] } else { &[] };
        let member = FleetMember {
            name: cluster.name.clone(),
            object: format!("{}/{}", sizes.kind, planned::name(cluster.workload)),
            namespace: cluster.namespace.to_owned(),
            queue: queue(cluster, gangs.get(cluster.name.as_str()).copied()),
            trouble,
            cost: prices.as_ref().map(|prices| prices.cost(sizes, groups)),
        };
        let sizes = wants_pods.then_some(&sizes.total);
        fleet.total.add(&member, sizes);
        let namespace = namespaces.entry(member.namespace.clone()).or_default();
        namespace.add(&member, sizes);
        if let Some(queue) = &member.queue {
            queues.entry(queue.clone()).or_default().add(&member, sizes);
        }
        fleet.workloads.push(member);
    }

    let gravity = |member: &FleetMember| member.trouble.as_ref().map(|it| (it.has_head, it.pods));
    fleet
        .workloads
        .sort_by_key(|member| Reverse(gravity(member)));
    fleet.namespaces = trouble_first(namespaces);
    fleet.queues = trouble_first(queues);
    fleet.currency = prices.and_then(|prices| prices.currency);
    if let Some(cost) = fleet
        .total
        .cost
        .as_ref()
        .filter(|it| !it.unpriced.is_empty())
    {
        let resources = list(&cost.unpriced, "or");
        plan.notes.push(format!(
            "there is no price for {resources}, so the real cost is higher"
        ));
    }
    plan.fleet = fleet;
}

fn trouble(cluster: &PlannedCluster<'_>) -> Option<Trouble> {
    let sets = cluster.groups.iter().chain(&cluster.submitter);
    let stops = sets.flat_map(|set| &set.stops);
    let first = stops.clone().next()?;
    Some(Trouble {
        pods: stops.map(|stop| stop.pods).fold(0, i64::saturating_add),
        has_head: cluster
            .groups
            .first()
            .is_some_and(|head| !head.stops.is_empty()),
        step: first.step,
        reason: first.reason.clone(),
    })
}

fn queue(cluster: &PlannedCluster<'_>, gang: Option<&Gang>) -> Option<String> {
    let labels = cluster.workload.metadata().labels();
    let named = QUEUE_LABELS.iter().find_map(|key| labels.get(key).str());
    let reached = gang.and_then(|gang| gang.queue.as_deref());
    reached.or(named).map(str::to_owned)
}

fn trouble_first(sums: BTreeMap<String, FleetSum>) -> Vec<FleetSum> {
    let named = sums.into_iter().map(|(name, sum)| FleetSum { name, ..sum });
    let mut sums: Vec<_> = named.collect();
    sums.sort_by_key(|sum| Reverse(sum.in_trouble));
    sums
}
