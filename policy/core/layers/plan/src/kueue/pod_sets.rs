//! The Pods that Kueue reserves quota for. It works from the user's templates, and so misses the
//! containers that KubeRay adds.

use rayward_base::finding::quote;
use rayward_base::kube::Quantity;
use rayward_base::tree::{Field, Node, Place, node};
use rayward_kuberay::model::{Container, Pod, PodSpec, Resources, Submission, View};
use rayward_kuberay::render::{Features, RayGroup};

use super::labels;
use super::objects::Setup;
use crate::inventory::governs;
use crate::quotas::limit_range::Limit;
use crate::{Amounts, Cause, PlannedCluster, PodSet, Step, Stop};

/// What the Job that cleans up Redis requests. Kueue lets the head's quota stand for it.
const REDIS_CLEANUP: [(&str, &str); 2] = [("cpu", "200m"), ("memory", "256Mi")];

/// One pod set of Kueue's Workload.
#[derive(Clone)]
pub(super) struct Request {
    /// The name of the group, as in the plan.
    pub name: String,
    /// The group in a sentence.
    pub title: String,
    /// The field to edit if it is too large.
    pub at: Place,
    /// The template, with the defaults that Kueue fills in.
    template: Node,
    pub count: i64,
    /// What is counted for each Pod. A resource that it names with 0 needs a flavor too.
    pub each: Amounts,
}

/// The head, each worker group, and a job's submitter.
pub(super) fn of(cluster: &PlannedCluster<'_>, setup: &Setup<'_>) -> Vec<Request> {
    let workload = cluster.workload;
    let mut requests = Vec::new();
    for (rendered, set) in workload.groups.iter().zip(&cluster.groups) {
        let group = rendered.group();
        requests.push(Request {
            name: set.name.clone(),
            title: group.title(),
            at: group.ray_container().resources().place(),
            template: (*group.template()).into(),
            count: count(cluster, rendered, set),
            each: Amounts::default(),
        });
    }
    if let Some(head) = requests.first_mut() {
        add_to_head(&mut head.template, cluster);
    }
    if let Some(job) = workload.job().map(|job| job.spec())
        && job.submission() == Some(Submission::Job)
    {
        let default = node!({"spec": {"containers": [(submitter_container())]}});
        requests.push(Request {
            name: "submitter".into(),
            title: "the submitter".into(),
            at: job.submitter_template().place(),
            template: job.submitter_template().node().cloned().unwrap_or(default),
            count: 1,
            each: Amounts::default(),
        });
    }
    let limits = limits_of(setup, cluster.namespace, "Container");
    for request in &mut requests {
        fill_in_defaults(request.template.entry("spec"), &limits);
        request.each = setup.config.count(&requested_by(request.pod().spec()));
    }
    requests
}

/// Kueue reads only `replicas` and `numOfHosts`, and neither the bounds nor a group's `suspend`.
fn count(cluster: &PlannedCluster<'_>, rendered: &RayGroup, set: &PodSet) -> i64 {
    let group = rendered.group();
    if group.is_head() {
        return 1;
    }
    // An autoscaling cluster is admitted as it is written, and asks for more as it grows.
    let grows_later = cluster.ray_cluster.spec().autoscales() && set.wanted > rendered.count;
    let is_resized = !cluster.is_suspended && set.wanted != rendered.count.max(0);
    if is_resized && !grows_later {
        return set.wanted;
    }
    let replicas = group.replicas().int().unwrap_or(0).max(0);
    replicas.saturating_mul(group.hosts().max(1))
}

/// The head's template has the submitter of `SidecarMode` already, which Kueue counts too.
fn add_to_head(template: &mut Node, cluster: &PlannedCluster<'_>) {
    let (workload, spec) = (cluster.workload, cluster.ray_cluster.spec());
    let annotations = workload.own_metadata().annotations();
    let containers = template.entry("spec").entry("containers");
    if Features::of(spec, annotations, &workload.target).fault_tolerance
        && let Some(ray) = containers.item_mut(0)
    {
        let requests = ray.entry("resources").entry("requests");
        for (resource, least) in REDIS_CLEANUP {
            if requests.field().get(resource).quantity() < Quantity::parse(least) {
                requests.set(resource, least);
            }
        }
    }
}

/// Kueue has its own copy of KubeRay's default.
fn submitter_container() -> Node {
    node!({
        "name": "ray-job-submitter",
        "resources": {
            "requests": {"cpu": "500m", "memory": "200Mi"},
            "limits": {"cpu": "1", "memory": "1Gi"},
        },
    })
}

/// The items of one type in a namespace's LimitRanges, each with its LimitRange.
fn limits_of<'a>(
    setup: &'a Setup<'_>,
    namespace: &str,
    kind: &'static str,
) -> Vec<(Field<'a>, &'a Limit<'a>)> {
    let mut limits = Vec::new();
    for range in &setup.limit_ranges {
        if governs(range.object, namespace) {
            limits.extend(range.of_kind(kind).map(|limit| (range.object, limit)));
        }
    }
    limits
}

/// Unlike the API server, Kueue prefers a LimitRange's default request to the container's limit.
fn fill_in_defaults(spec: &mut Node, limits: &[(Field<'_>, &Limit<'_>)]) {
    for key in ["initContainers", "containers"] {
        for container in spec.entry(key).items_mut().into_iter().flatten() {
            let resources = container.entry("resources");
            for (_, limit) in limits {
                fill_gaps(resources.entry("limits"), &limit.default_limit);
                fill_gaps(resources.entry("requests"), &limit.default_request);
            }
        }
    }
    // Limits for the whole Pod stand in for its requests, whatever the containers ask for.
    let own = Amounts::listed_in(PodSpec::of(spec).resources().limits());
    fill_gaps(spec.entry("resources").entry("requests"), &own);
}

fn fill_gaps(amounts: &mut Node, defaults: &Amounts) {
    for (resource, amount) in defaults.iter() {
        amounts.set_default(resource, amount.to_string());
    }
}

fn requested_by(pod: PodSpec<'_>) -> Amounts {
    let resources = pod.requested_resources().into_iter();
    resources.map(|name| (name, pod.request(name))).collect()
}

impl Request {
    pub fn pod(&self) -> Pod<'_> {
        Pod::of(&self.template)
    }

    pub fn total(&self) -> Amounts {
        self.each.times(self.count)
    }

    /// Whether Kueue may count less than `each`.
    pub fn is_counted_at_random(&self, setup: &Setup<'_>) -> bool {
        self.count > 0
            && setup
                .config
                .counts_at_random(&requested_by(self.pod().spec()))
    }

    pub fn asks_for_topology(&self) -> bool {
        let annotations = self.pod().metadata().annotations();
        let mut keys = labels::TOPOLOGIES.into_iter().chain(labels::SLICE);
        keys.any(|key| annotations.get(key).is_set())
    }

    /// Why Kueue never admits the pod set, whatever its queue has.
    pub fn fault(&self, setup: &Setup<'_>, namespace: &str) -> Option<Stop> {
        let pod = self.pod().spec();
        let blocks = || pod.all_containers().map(Container::resources);
        let mut above_limit = blocks()
            .chain([pod.resources()])
            .filter_map(above_its_limit);
        if let Some((resource, request)) = above_limit.next() {
            let what = format!("requests more {} than its limit", quote(resource));
            let stop = self.stop(&what, None);
            return Some(if request.is_written() {
                stop.at(request)
            } else {
                stop
            });
        }
        for limit in limits_of(setup, namespace, "Container") {
            let mut maps = blocks().flat_map(|block| [block.requests(), block.limits()]);
            let breach = maps.find_map(|map| self.breach(&Amounts::listed_in(map), limit));
            if breach.is_some() {
                return breach;
            }
        }
        let mut limits = limits_of(setup, namespace, "Pod").into_iter();
        limits.find_map(|limit| self.breach(&requested_by(pod), limit))
    }

    fn breach(&self, amounts: &Amounts, (range, limit): (Field<'_>, &Limit<'_>)) -> Option<Stop> {
        for (resource, amount) in amounts.iter() {
            let (side, key) = if limit.max.get(resource).is_some_and(|max| amount > max) {
                ("above", "max")
            } else if amount < limit.min.of(resource) {
                ("below", "min")
            } else {
                continue;
            };
            let what = format!("is {side} a LimitRange's `{key}` of {}", quote(resource));
            let cause = Cause::new(range, limit.field.get(key).get(resource));
            return Some(self.stop(&what, Some(cause)));
        }
        None
    }

    fn stop(&self, what: &str, cause: Option<Cause>) -> Stop {
        let reason = format!("as Kueue sizes it, {} {what}", self.title);
        Stop {
            at: Some(self.at.clone()),
            cause,
            ..Stop::new(Step::Kueue, reason)
        }
    }
}

/// A resource whose request is above its limit, with that request.
fn above_its_limit(resources: Resources<'_>) -> Option<(&str, Field<'_>)> {
    resources.requests().entries().find(|(resource, request)| {
        let limit = resources.limits().get(resource).quantity();
        limit.is_some() && request.quantity() > limit
    })
}
