//! Reads Kueue's objects, in `v1beta1` or `v1beta2`.

use rayward_base::tree::{Field, Node};
use rayward_kuberay::model::{LabelSelector, Metadata, Object, Toleration, View, views};

use super::config::Config;
use crate::input::Form;
use crate::inventory::{Inventory, Objects, governs};
use crate::placement::{Taint, read_taints};
use crate::quotas::limit_range::{self, LimitRange};
use crate::rules::INVALID_KUEUE_OBJECTS;

views! {
    /// A ClusterQueue or a Cohort.
    Queue {
        metadata: "metadata" => Metadata,
        spec: "spec" => QueueSpec,
        status: "status" => QueueStatus,
    }

    /// Its spec.
    QueueSpec {
        groups: "resourceGroups" => [ResourceGroup],
        strategy: "queueingStrategy",
        namespace_selector: "namespaceSelector" => LabelSelector,
        fungibility: "flavorFungibility" => Fungibility,
        preemption: "preemption" => Preemption,
    }

    /// What it holds now.
    QueueStatus {
        reserved: "flavorsReservation" => [FlavorQuotas],
        pending: "pendingWorkloads",
    }

    /// Resources that a pod set gets from one and the same flavor.
    ResourceGroup { covered: "coveredResources", flavors: "flavors" => [FlavorQuotas] }

    /// What a queue has or holds of one flavor.
    FlavorQuotas { name: "name", resources: "resources" => [Quota] }

    /// The same for one resource. Only a status has `total`.
    Quota {
        name: "name",
        nominal: "nominalQuota",
        borrowing_limit: "borrowingLimit",
        lending_limit: "lendingLimit",
        total: "total",
    }

    /// When a later flavor is better than an earlier one.
    Fungibility { when_can_borrow: "whenCanBorrow", preference: "preference" }

    /// Whom a queue's workloads may evict.
    Preemption { within_queue: "withinClusterQueue", within_cohort: "reclaimWithinCohort" }

    /// A LocalQueue.
    LocalQueue { spec: "spec" => LocalQueueSpec }

    /// Its spec.
    LocalQueueSpec { cluster_queue: "clusterQueue" }

    /// The spec of a ResourceFlavor.
    FlavorSpec {
        labels: "nodeLabels",
        taints: "nodeTaints",
        tolerations: "tolerations" => [Toleration],
        topology: "topologyName",
    }
}

/// A ResourceFlavor.
pub(super) struct Flavor<'a> {
    pub object: Field<'a>,
    /// Those that keep Pods away.
    pub taints: Vec<Taint>,
}

impl<'a> Flavor<'a> {
    pub fn spec(&self) -> FlavorSpec<'a> {
        FlavorSpec::over(self.object.get("spec"))
    }
}

impl<'a> Queue<'a> {
    pub fn name(self) -> &'a str {
        self.metadata().name().text()
    }

    /// The cohort that it is in. The key depends on the kind and the API version.
    pub fn parent(self) -> Option<&'a str> {
        let keys = ["cohortName", "cohort", "parentName", "parent"];
        let mut names = keys.into_iter().map(|key| self.spec().get(key).text());
        names.find(|name| !name.is_empty())
    }

    /// Whether the first workload in line blocks those behind it.
    pub fn is_strict(self) -> bool {
        self.spec().strategy().text() == "StrictFIFO"
    }

    /// The flavors of all its resource groups.
    pub fn flavors(self) -> impl Iterator<Item = FlavorQuotas<'a>> {
        let groups = self.spec().groups().iter();
        groups.flat_map(|group| group.flavors().iter())
    }

    /// Whether a workload can have a flavor other than the first that it tries.
    pub fn offers_choice(self) -> bool {
        let mut groups = self.spec().groups().iter();
        groups.any(|group| group.flavors().iter().len() > 1)
    }

    /// An admission check that a workload on this flavor must pass.
    pub fn check_on(self, flavor: &str) -> Option<&'a str> {
        let for_all = self.spec().get("admissionChecks").item(0).str();
        let strategy = self.spec().get("admissionChecksStrategy");
        let rule = strategy.get("admissionChecks").items().find(|rule| {
            let flavors = rule.get("onFlavors");
            !flavors.has_content() || flavors.items().any(|name| name.text() == flavor)
        });
        for_all.or(rule.map(|rule| rule.get("name").text()))
    }
}

impl QueueStatus<'_> {
    pub fn reserves_any(self) -> bool {
        let mut quotas = self.reserved().iter().flat_map(|it| it.resources().iter());
        quotas.any(|quota| quota.total().quantity().is_some_and(|it| !it.is_zero()))
    }
}

impl ResourceGroup<'_> {
    pub fn covers(self, resource: &str) -> bool {
        self.covered().items().any(|name| name.text() == resource)
    }
}

/// All that decides what Kueue admits.
pub(super) struct Setup<'a> {
    pub config: Config,
    pub queues: Vec<Queue<'a>>,
    /// The status of each, which is that of the stored queue where the manifests replace it.
    pub statuses: Vec<QueueStatus<'a>>,
    pub cohorts: Vec<Queue<'a>>,
    local_queues: Vec<Field<'a>>,
    flavors: Vec<Flavor<'a>>,
    pub workload_classes: Vec<Field<'a>>,
    pub pod_classes: Vec<Field<'a>>,
    pub workloads: Vec<Field<'a>>,
    pub namespaces: Vec<Field<'a>>,
    pub limit_ranges: Vec<LimitRange<'a>>,
    /// Whether an object that is not here is taken to exist, and to stop nothing.
    pub is_partial: bool,
}

impl<'a> Setup<'a> {
    /// `None` if an object is refused.
    pub fn read(inventory: &Inventory<'a>) -> Option<Self> {
        let (rule, objects) = (&INVALID_KUEUE_OBJECTS, &inventory.kueue);
        let fields = |objects: &Objects<'a>| objects.items.iter().map(|it| it.field).collect();
        // Each is read before any is given up on, so that all faults are reported at once.
        let configs = objects.configuration.read(rule, Config::read);
        let queues = objects.cluster_queues.read(rule, read_queue);
        let cohorts = objects.cohorts.read(rule, read_queue);
        let local_queues = objects.local_queues.read(rule, read_local_queue);
        let flavors = objects.flavors.read(rule, read_flavor);
        let (queues, statuses) = merge_repeats(queues?);
        Some(Self {
            config: configs?.into_iter().next().unwrap_or_default(),
            queues,
            statuses,
            cohorts: cohorts?,
            local_queues: local_queues?,
            flavors: flavors?,
            workload_classes: fields(&objects.priority_classes),
            pod_classes: fields(&inventory.priority_classes),
            workloads: fields(&objects.workloads),
            namespaces: fields(&inventory.namespaces),
            limit_ranges: limit_range::read(&inventory.limit_ranges)?,
            is_partial: inventory.is_partial,
        })
    }

    pub fn flavor(&self, name: &str) -> Option<&Flavor<'a>> {
        self.flavors.iter().find(|it| name_of(it.object) == name)
    }

    pub fn local_queue(&self, name: &str, namespace: &str) -> Option<LocalQueue<'a>> {
        let mut queues = self.local_queues.iter().copied();
        let queue = queues.find(|queue| name_of(*queue) == name && governs(*queue, namespace));
        queue.map(LocalQueue::over)
    }

    /// The position of a ClusterQueue in `queues`.
    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.queues.iter().position(|queue| queue.name() == name)
    }
}

pub(super) fn name_of(object: Field<'_>) -> &str {
    Object::over(object).metadata().name().text()
}

pub(super) fn named<'a>(objects: &[Field<'a>], name: &str) -> Option<Field<'a>> {
    objects
        .iter()
        .copied()
        .find(|object| name_of(*object) == name)
}

/// The first queue of each name, and the first status that any of them has.
fn merge_repeats(all: Vec<Queue<'_>>) -> (Vec<Queue<'_>>, Vec<QueueStatus<'_>>) {
    let mut queues: Vec<Queue<'_>> = Vec::new();
    let mut statuses: Vec<QueueStatus<'_>> = Vec::new();
    for queue in all {
        match queues.iter().position(|other| other.name() == queue.name()) {
            Some(first) if statuses[first].is_absent() => statuses[first] = queue.status(),
            Some(_) => {}
            None => {
                queues.push(queue);
                statuses.push(queue.status());
            }
        }
    }
    (queues, statuses)
}

fn read_queue<'a>(object: Field<'a>, form: &mut Form<'_>) -> Queue<'a> {
    let queue = Queue::over(object);
    require_text(queue.metadata().name(), form);
    form.entries(*queue.spec());
    form.items(*queue.spec().groups());
    for group in queue.spec().groups().iter() {
        for resource in form.items(group.covered()) {
            require_text(resource, form);
        }
        form.items(*group.flavors());
    }
    for flavor in queue.flavors() {
        require_text(flavor.name(), form);
        form.items(*flavor.resources());
        for quota in flavor.resources().iter() {
            require_text(quota.name(), form);
            if quota.nominal().is_absent() {
                form.refuse(quota.nominal(), "`nominalQuota` is missing");
            }
            for amount in [
                quota.nominal(),
                quota.borrowing_limit(),
                quota.lending_limit(),
            ] {
                form.expect(amount, "a quantity that is not negative", |node| {
                    node.field().quantity().filter(|it| !it.is_negative())
                });
            }
        }
    }
    queue
}

fn read_local_queue<'a>(object: Field<'a>, form: &mut Form<'_>) -> Field<'a> {
    require_text(Object::over(object).metadata().name(), form);
    form.entries(*LocalQueue::over(object).spec());
    object
}

fn read_flavor<'a>(object: Field<'a>, form: &mut Form<'_>) -> Flavor<'a> {
    require_text(Object::over(object).metadata().name(), form);
    let spec = FlavorSpec::over(object.get("spec"));
    for (_, value) in form.entries(spec.labels()) {
        require_text(value, form);
    }
    form.items(*spec.tolerations());
    Flavor {
        object,
        taints: read_taints(spec.taints(), form),
    }
}

fn require_text(field: Field<'_>, form: &mut Form<'_>) {
    if field.is_absent() {
        form.refuse(field, "a name or value is missing here");
    }
    form.expect(field, "a string", |node: &Node| node.str().map(drop));
}
