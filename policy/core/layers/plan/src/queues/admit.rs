//! Takes clusters one by one, as YuniKorn would: placeholders first, then the pods that replace
//! them.

use std::collections::{BTreeMap, HashMap};

use rayward_base::finding::{count, quote};
use rayward_base::kube::syntax;
use rayward_kuberay::model::Pod;
use rayward_kuberay::render::keys;

use super::access::User;
use super::config::Config;
use super::ledger::{Capacity, Ledger, QueueId};
use super::route::{Applicant, PlacementRule, Rejection, route};
use super::{Gang, Verdict};
use crate::amounts::PODS;
use crate::{Amounts, GangPart, PlannedCluster, Size, sizes, task_groups};

/// YuniKorn, with the applications that it has seen so far.
pub(super) struct Scheduler {
    pub ledger: Ledger,
    rules: Vec<PlacementRule>,
    /// By ID.
    applications: HashMap<String, Application>,
}

/// The pods with one application ID. The first of them fixes its queue and its gang.
struct Application {
    /// The name of the cluster that the first pod is from.
    first_cluster: String,
    queue: Result<QueueId, Rejection>,
    /// Whether it counts against `maxapplications`.
    is_running: bool,
}

/// The real pods of one group, as opposed to its placeholders.
struct GroupPods<'a> {
    task_group: &'a str,
    each: Amounts,
    /// Those without which the cluster has not started.
    needed: i64,
    count: i64,
    /// Those that have quota.
    bound: i64,
}

/// One cluster in its queue.
struct Admission<'a, 'p> {
    ledger: &'a mut Ledger,
    queue: QueueId,
    /// Empty if there is no gang.
    task_groups: Vec<GangPart>,
    groups: &'a mut [GroupPods<'p>],
    /// The answer so far.
    gang: &'a mut Gang,
}

impl Scheduler {
    pub fn new(config: Config) -> Self {
        Self {
            ledger: config.ledger,
            rules: config.rules,
            applications: HashMap::new(),
        }
    }

    /// The verdict, and how many Pods of each group get quota.
    pub fn admit(&mut self, cluster: &PlannedCluster<'_>, head: Pod<'_>) -> (Gang, Vec<i64>) {
        let id = application_id(head, cluster.namespace);
        let mut reasons = Vec::new();
        let mut task_groups = Vec::new();
        let mut application = if let Some(known) = self.applications.remove(&id) {
            reasons.push(format!(
                "it shares the application {} with {}, and joins it as plain pods",
                quote(&id),
                quote(&known.first_cluster)
            ));
            known
        } else {
            let application = self.new_application(cluster, head, &mut reasons);
            match task_groups_of(head) {
                Ok(announced) => task_groups = announced,
                Err(cause) if application.queue.is_ok() => reasons.push(format!(
                    "{cause}, so there is no gang and pods are bound one by one"
                )),
                Err(_) => {}
            }
            application
        };

        let mut groups = pods_of(cluster);
        let mut gang = Gang {
            name: cluster.name.clone(),
            queue: None,
            verdict: Verdict::Rejected,
            needs: if task_groups.is_empty() {
                still_needed(&groups)
            } else {
                held_by_placeholders(&task_groups)
            },
            left: Amounts::default(),
            limits: BTreeMap::new(),
            short: Vec::new(),
            shortfall: None,
            kueue: None,
            reasons,
        };
        match application.queue.clone() {
            Ok(queue) => {
                let admission = Admission {
                    ledger: &mut self.ledger,
                    queue,
                    task_groups,
                    groups: &mut groups,
                    gang: &mut gang,
                };
                admission.run(&id, &mut application);
            }
            Err(rejection) => {
                gang.queue = rejection.queue;
                gang.reasons.extend(rejection.reasons);
            }
        }
        self.applications.insert(id, application);
        (gang, groups.iter().map(|group| group.bound).collect())
    }

    fn new_application(
        &mut self,
        cluster: &PlannedCluster<'_>,
        head: Pod<'_>,
        reasons: &mut Vec<String>,
    ) -> Application {
        let applicant = Applicant {
            user: User::of(head),
            namespace: cluster.namespace,
            queue: pod_setting(head, keys::YUNIKORN_QUEUE, "queue"),
        };
        Application {
            first_cluster: cluster.name.clone(),
            queue: route(&self.rules, &applicant, &mut self.ledger, reasons),
            is_running: false,
        }
    }
}

impl Admission<'_, '_> {
    fn run(mut self, id: &str, application: &mut Application) {
        self.gang.queue = Some(self.ledger.queues[self.queue].path.clone());
        self.gang.left = self.ledger.left(self.queue);
        self.gang.limits = self.ledger.tightest_limits(self.queue);
        if self.reject_if_it_never_fits() {
            // This is what a later cluster with the same application ID hears.
            application.queue = Err(Rejection {
                queue: self.gang.queue.clone(),
                reasons: vec!["that application was rejected".to_owned()],
            });
            return;
        }
        // This comes second, since a gang above `max` is rejected whatever its names are.
        self.drop_gang_if_misnamed(id);

        self.gang.verdict = Verdict::Waits;
        if !application.is_running && self.wait_if_at_max_applications() {
            return;
        }
        let pods_before = self.ledger.queues[self.queue].used.of(PODS);
        if self.reserve_placeholders() {
            self.replace_placeholders();
            self.bind_other_pods();
        }
        let holds_quota = self.ledger.queues[self.queue].used.of(PODS) > pods_before;
        if holds_quota && !application.is_running {
            application.is_running = true;
            self.ledger.count_application(self.queue);
        }
    }

    /// Whether the gang could not run even in an empty queue. Without a gang, YuniKorn does not
    /// look at an application's size.
    fn reject_if_it_never_fits(&mut self) -> bool {
        if self.task_groups.is_empty() {
            return false;
        }
        let leaf = &self.ledger.queues[self.queue];
        if leaf.limits.is_fair {
            self.gang.reasons.push(format!(
                "{} sorts applications as `fair`, and so takes no gangs",
                quote(&leaf.path)
            ));
            return true;
        }
        let needs = self.gang.needs.clone();
        self.note_shortfalls("the gang needs", &needs, Capacity::Max);
        !self.gang.short.is_empty()
    }

    /// A placeholder's name holds the application ID and the task group, cut short but otherwise
    /// as they are. So a group named `GPU` gives a name that the API server refuses.
    fn drop_gang_if_misnamed(&mut self, id: &str) {
        let invalid = self
            .task_groups
            .iter()
            .map(|group| format!("tg-{id:.28}-{:.20}-xxxxx", group.name))
            .find(|name| syntax::dns_subdomain(name).is_err());
        if let Some(invalid) = invalid {
            self.gang.reasons.push(format!(
                "{} is not a valid name for a placeholder, so pods are bound one by one",
                quote(&invalid)
            ));
            self.task_groups.clear();
        }
    }

    /// Whether the queue or an ancestor takes no further application.
    fn wait_if_at_max_applications(&mut self) -> bool {
        let mut queues = self.ledger.with_ancestors(self.queue);
        let Some(full) = queues.find(|queue| queue.is_at_max_applications()) else {
            return false;
        };
        self.gang.reasons.push(format!(
            "{} already runs its maximum of {}",
            quote(&full.path),
            count(full.applications, "application")
        ));
        true
    }

    /// Places the placeholders that fit. True if all do. A gang that waits keeps those that fit.
    fn reserve_placeholders(&mut self) -> bool {
        let needs = held_by_placeholders(&self.task_groups);
        self.note_shortfalls("the gang needs", &needs, Capacity::Left);
        let mut taken = 0_i64;
        for group in &self.task_groups {
            let placeholder = group.each.clone().with_pod();
            taken = taken.saturating_add(self.ledger.take(self.queue, &placeholder, group.pods));
        }
        let all = Size::of_gang(&self.task_groups).pods;
        if 0 < taken && taken < all {
            self.gang.reasons.push(format!(
                "it holds quota for {taken} of its {all} placeholders until they time out"
            ));
        }
        taken == all
    }

    /// Swaps placeholders for pods. One that is smaller than its pod is dropped instead, and the
    /// pod then competes for ordinary quota.
    fn replace_placeholders(&mut self) {
        for task_group in &self.task_groups {
            let mut groups = self.groups.iter_mut();
            let Some(group) = groups.find(|group| group.task_group == task_group.name) else {
                continue;
            };
            let placeholder = task_group.each.clone().with_pod();
            let swapped = task_group.pods.min(group.count);
            self.ledger.charge(self.queue, &placeholder, -swapped);
            let pod_fits = group
                .each
                .iter()
                .all(|(resource, amount)| amount <= placeholder.of(resource));
            if pod_fits {
                self.ledger.charge(self.queue, &group.each, swapped);
                group.bound = swapped;
            }
        }
    }

    /// Binds the pods that had no placeholder, group by group while they fit, and gives the
    /// verdict.
    fn bind_other_pods(&mut self) {
        let mut bound = 0_i64;
        let mut all = 0_i64;
        for group in self.groups.iter_mut() {
            let waiting = group.count - group.bound;
            group.bound += self.ledger.take(self.queue, &group.each, waiting);
            bound = bound.saturating_add(group.bound);
            all = all.saturating_add(group.count);
        }

        if self.groups.iter().all(|group| group.bound >= group.needed) {
            self.gang.verdict = Verdict::Starts;
            if bound < all {
                self.gang.reasons.push(format!(
                    "only {bound} of its {all} pods get quota; the rest are above the minimum"
                ));
            }
            return;
        }
        if !self.task_groups.is_empty() {
            let reason = "the gang fits, but it leaves out init containers and the sidecars that \
                          KubeRay adds, so some pods are larger than their placeholders";
            self.gang.reasons.push(reason.to_owned());
        }
        let opening = format!("{bound} of its {all} pods get quota; to start it still needs");
        self.note_shortfalls(&opening, &still_needed(self.groups), Capacity::Left);
    }

    /// Adds a reason that starts with `opening` for each resource that there is too little of.
    fn note_shortfalls(&mut self, opening: &str, wanted: &Amounts, capacity: Capacity) {
        for shortfall in self.ledger.shortfalls(self.queue, wanted, capacity) {
            let resource = shortfall.resource;
            let mut wanted = Amounts::readable(resource, shortfall.wanted);
            let mut available = Amounts::readable(resource, shortfall.available);
            // One byte too many is enough to wait, and rounding would hide it.
            if wanted == available {
                wanted = shortfall.wanted.to_string();
                available = shortfall.available.to_string();
            }
            let limit = match capacity {
                Capacity::Max => format!("allows {available} at most"),
                Capacity::Left => format!("has {available} left"),
            };
            let reason = format!(
                "{opening} {wanted} of {}, and {} {limit}",
                quote(resource),
                quote(&shortfall.queue.path)
            );
            self.gang.shortfall.get_or_insert_with(|| reason.clone());
            self.gang.reasons.push(reason);
            self.gang.short.push(resource.to_owned());
        }
    }
}

/// Pods without an application ID share one application in each namespace.
fn application_id(pod: Pod<'_>, namespace: &str) -> String {
    match pod_setting(pod, keys::YUNIKORN_APP_ID, "applicationId") {
        Some(id) => id.to_owned(),
        None => format!("yunikorn-{namespace}-autogen"),
    }
}

/// A setting of YuniKorn's on a Pod: its label, its annotation, or the older label that KubeRay
/// writes.
fn pod_setting<'a>(pod: Pod<'a>, key: &'a str, older_label: &'a str) -> Option<&'a str> {
    let labels = pod.metadata().labels();
    let annotations = pod.metadata().annotations();
    [
        labels.get(key),
        annotations.get(key),
        labels.get(older_label),
    ]
    .iter()
    .map(|field| field.text())
    .find(|text| !text.is_empty())
}

/// The task groups that the head announces, or why there is no gang.
fn task_groups_of(head: Pod<'_>) -> Result<Vec<GangPart>, String> {
    let announced = task_groups::announced_by(head).ok_or("gang scheduling is off")?;
    match task_groups::why_ignored(&announced) {
        Some(cause) => Err(cause),
        None => Ok(announced),
    }
}

/// The pods of each group, and a RayJob's submitter if YuniKorn schedules it.
fn pods_of<'a>(cluster: &'a PlannedCluster<'_>) -> Vec<GroupPods<'a>> {
    let mut groups = Vec::new();
    for (group, set) in cluster.workload.groups.iter().zip(&cluster.groups) {
        // YuniKorn does not wait for Pods that are never created.
        let needed = sizes::fewest_pods(group).min(set.count());
        groups.push(GroupPods::new(set.pod(), needed, set.count()));
    }
    if let Some(submitter) = &cluster.submitter
        && submitter.pod().spec().scheduler_name().str() == Some("yunikorn")
    {
        groups.push(GroupPods::new(
            submitter.pod(),
            submitter.count(),
            submitter.count(),
        ));
    }
    groups
}

impl<'a> GroupPods<'a> {
    fn new(pod: Pod<'a>, needed: i64, count: i64) -> Self {
        Self {
            task_group: task_groups::joined_by(pod),
            each: Amounts::requested_by(pod.spec()).with_pod(),
            needed,
            count,
            bound: 0,
        }
    }
}

fn held_by_placeholders(task_groups: &[GangPart]) -> Amounts {
    let mut sum = Amounts::default();
    for group in task_groups {
        sum.add(&group.each.clone().with_pod(), group.pods);
    }
    sum
}

/// What the needed pods that are not bound yet ask for.
fn still_needed(groups: &[GroupPods<'_>]) -> Amounts {
    let mut sum = Amounts::default();
    for group in groups {
        sum.add(&group.each, (group.needed - group.bound).max(0));
    }
    sum
}
