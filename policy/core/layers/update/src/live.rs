//! The state before an edit. A manifest says what should run; a live object, with the children and
//! Pods that were listed with it, says more of what does.

use std::collections::BTreeMap;
use std::rc::Rc;

use chrono::DateTime;
use rayward_base::kube::Kind;
use rayward_base::tree::{Field, Node};
use rayward_kuberay::model::{HEAD_GROUP, Pod, View};
use rayward_kuberay::render::keys;

use crate::assumptions::{self, Assumptions};
use crate::children::Children;
use crate::goal::{ClusterGoal, Goal, kind_of, name_of};
use crate::reconcile::Pass;
use crate::refusal::Refused;
use crate::state::{Cluster, JobPhase, Pods, State};
use crate::{Circumstances, hash, reconcile};

/// Whether an object was read from a cluster.
pub fn is_live(object: &Node) -> bool {
    let metadata = object.field().get("metadata");
    metadata.get("uid").is_set() || metadata.get("resourceVersion").is_set()
}

/// What exists for `object`, which is the old version of a resource.
pub fn state(
    object: &Node,
    goal: &Goal,
    circumstances: Circumstances<'_>,
    assumptions: &mut Assumptions,
) -> State {
    let dump = Dump(circumstances.children);
    let is_live = is_live(object);
    let mut runnable = None;
    if is_live && (has_run(object) || dump.lists_children_of(object)) {
        runnable = Some(as_it_ran(goal));
    }
    let goal = runnable.as_ref().unwrap_or(goal);

    let mut state = reconcile::from_nothing(goal);
    if goal.refusals.has(&Refused::Spec) {
        assumptions.add(assumptions::NEVER_VALID);
    }
    if is_live {
        read_clusters(&mut state, object, goal, dump);
        read_status(&mut state, object, goal.kind(), dump);
        // A finished job's status goes on naming its cluster, so play the cleanup that was due.
        let is_finished = matches!(state.job, JobPhase::Succeeded | JobPhase::Failed);
        if is_finished && dump.clusters_of(object).is_empty() {
            let mut pass = Pass::new(Some(goal), circumstances.now, assumptions);
            reconcile::run(&mut state, goal, &mut pass);
        }
    }
    note_unknowns(&state, object, goal.kind(), assumptions);
    state.mark_as_old();
    state
}

/// The objects that were listed with a live resource.
#[derive(Clone, Copy)]
struct Dump<'a>(Option<&'a Children>);

impl<'a> Dump<'a> {
    fn owned_by(self, owner: &Node, kind: &str) -> impl Iterator<Item = Node> + use<'a> {
        let children = self.0.map(|children| children.of(owner, kind));
        children.into_iter().flatten()
    }

    fn lists_children_of(self, resource: &Node) -> bool {
        let kinds = ["Pod", Kind::Cluster.name(), Kind::Job.name()];
        (kinds.iter()).any(|kind| self.owned_by(resource, kind).next().is_some())
    }

    /// The RayClusters of a resource, the oldest first. A service's retired one is left out.
    fn clusters_of(self, resource: &Node) -> Vec<Node> {
        let children = |owner: &Node| self.owned_by(owner, Kind::Cluster.name());
        match Kind::named(kind_of(resource)) {
            Some(Kind::Cluster) | None => vec![resource.clone()],
            Some(Kind::Job) => children(resource).collect(),
            Some(Kind::CronJob) => {
                let runs = self.owned_by(resource, Kind::Job.name());
                runs.flat_map(|run| children(&run)).collect()
            }
            Some(Kind::Service) => {
                let named = |status| {
                    let name = resource
                        .field()
                        .get("status")
                        .get(status)
                        .get("rayClusterName");
                    children(resource).find(|child| name_of(child) == name.text())
                };
                let statuses = ["activeServiceStatus", "pendingServiceStatus"];
                statuses.into_iter().filter_map(named).collect()
            }
        }
    }
}

/// Whether the status of a resource tells of a cluster.
fn has_run(resource: &Node) -> bool {
    let status = resource.field().get("status");
    let of_service = status.get("activeServiceStatus");
    let signs = [
        status.get("head").get("podName"),
        status.get("rayClusterName"),
        of_service.get("rayClusterName"),
    ];
    signs.iter().any(|sign| !sign.text().is_empty())
}

/// The goal of a resource that has run, without what would now keep it from starting. Neither a
/// failed validation nor a suspended schedule takes a cluster away.
fn as_it_ran(goal: &Goal) -> Goal {
    let mut resource = goal.workload.stored.clone();
    let is_invalid = goal.refusals.has(&Refused::Spec);
    if goal.kind() == Kind::CronJob || (goal.kind() == Kind::Job && is_invalid) {
        resource.entry("spec").remove("suspend");
    }
    Goal::new(goal.with_resource(resource).workload, Rc::default())
}

/// Replaces the cluster that the resource should have by those that it has.
fn read_clusters(state: &mut State, resource: &Node, goal: &Goal, dump: Dump<'_>) {
    let listed = dump.clusters_of(resource);
    let Some(expected) = state.clusters.first().cloned() else {
        return;
    };
    if listed.is_empty() {
        return;
    }
    let is_at_rest = listed.len() == 1;
    state.clusters.clear();
    for object in &listed {
        let mut cluster = expected.clone();
        if expected.goal.is_child {
            cluster.live_name = Some(name_of(object).to_owned());
            cluster.goal = expected.goal.with_spec(object.field().get("spec"));
            cluster.pods = pods_of(&cluster.goal);
            cluster.is_autoscaled = is_autoscaled(&cluster.goal, &expected.goal);
        }
        // A service at rest has written its own hash on the cluster, unless its strategy holds
        // edits back. The child's spec is the worse witness, since webhooks may have added to it.
        if goal.kind() == Kind::Service && !(is_at_rest && reconcile::replaces_clusters(goal)) {
            cluster.service_hash = hash::of_service(cluster.goal.spec(), goal.target());
        }
        let pods: Vec<_> = dump.owned_by(object, "Pod").collect();
        read_pods(&mut cluster, &pods);
        state.clusters.push(cluster);
    }
}

fn is_autoscaled(live: &ClusterGoal, written: &ClusterGoal) -> bool {
    let mut pairs = live
        .spec()
        .workers()
        .iter()
        .zip(written.spec().workers().iter());
    live.spec().autoscales()
        && pairs.any(|(live, written)| {
            let names_pods = live
                .get("scaleStrategy")
                .get("workersToDelete")
                .has_content();
            names_pods || live.replicas().int() != written.replicas().int()
        })
}

fn pods_of(goal: &ClusterGoal) -> Vec<Pods> {
    if goal.is_suspended() {
        return Vec::new();
    }
    let groups = goal.workload.groups.iter().filter(|group| group.count > 0);
    groups.map(|group| Pods::new(group, group.count)).collect()
}

/// Replaces the Pods that a cluster should have by those that are listed, if any are.
///
/// Webhooks and the API server add much to a Pod, so only its Ray image is read. Another image than
/// the spec's shows an edit that is still waiting.
fn read_pods(cluster: &mut Cluster, listed: &[Node]) {
    if listed.is_empty() {
        return;
    }
    let mut sets = BTreeMap::<_, Vec<&Node>>::new();
    for pod in listed {
        let group = Pod::of(pod).metadata().labels().get(keys::GROUP).text();
        let image = Pod::of(pod).ray_container().image().text();
        sets.entry((group, image)).or_default().push(pod);
    }
    let mut at_birth = cluster.goal.clone();
    cluster.pods.clear();
    for ((group, image), members) in sets {
        let mut made_from = cluster.goal.clone();
        if has_other_image(&cluster.goal, group, image) {
            made_from = with_image(&cluster.goal, group, image);
            at_birth = with_image(&at_birth, group, image);
        }
        let mut groups = made_from.workload.groups.iter();
        let rendered = groups.find(|it| it.group().name() == group);
        let mut pods = match rendered {
            Some(rendered) => Pods::new(rendered, members.len() as i64),
            None => left_over(group, &members),
        };
        pods.names = Some(members.iter().map(|it| name_of(it).to_owned()).collect());
        if group == HEAD_GROUP && !carries_hash(members[0]) {
            cluster.head_hash = None;
        }
        cluster.pods.push(pods);
    }
    // Under `Recreate` the head's hash is the spec's, or the Pods would be gone.
    let recreates = cluster.goal.spec().upgrade_strategy().kind().text() == "Recreate";
    if cluster.head_hash.is_some() && !recreates {
        cluster.head_hash = Some(at_birth.hash().clone());
    }
}

/// The Pods of a group that the spec no longer lists.
fn left_over(group: &str, members: &[&Node]) -> Pods {
    Pods {
        group: group.to_owned(),
        pod: members[0].clone(),
        count: members.len() as i64,
        hosts: None,
        is_new: false,
        names: None,
    }
}

fn carries_hash(head: &Node) -> bool {
    let annotations = Pod::of(head).metadata().annotations();
    annotations.get(keys::RECREATE_HASH).is_set()
}

/// A webhook may point an image at a mirror or pin its digest, so only name and tag are compared.
fn has_other_image(goal: &ClusterGoal, group: &str, image: &str) -> bool {
    fn name_and_tag(image: &str) -> Option<&str> {
        image.split('@').next()?.rsplit('/').next()
    }
    let found = goal.spec().groups().find(|it| it.name() == group);
    found.is_some_and(|it| name_and_tag(it.ray_container().image().text()) != name_and_tag(image))
}

fn with_image(goal: &ClusterGoal, name: &str, image: &str) -> Rc<ClusterGoal> {
    goal.edited(|cluster| {
        hash::edit_groups(cluster.entry("spec"), |group| {
            if group.field().get("groupName").str().unwrap_or(HEAD_GROUP) != name {
                return;
            }
            let containers = group.entry("template").entry("spec").entry("containers");
            if let Some(ray) = containers.item_mut(0) {
                ray.set("image", image);
            }
        });
    })
}

fn read_status(state: &mut State, resource: &Node, kind: Kind, dump: Dump<'_>) {
    let status = resource.field().get("status");
    match kind {
        Kind::Job => read_job_status(state, resource),
        Kind::CronJob => {
            let created = resource.field().get("metadata").get("creationTimestamp");
            state.since = time(status.get("lastScheduleTime")).or(time(created));
            let has_runs = dump.owned_by(resource, Kind::Job.name()).next().is_some();
            if has_runs && dump.clusters_of(resource).is_empty() {
                state.clusters.clear();
            } else if !has_runs && status.get("lastScheduleTime").is_absent() {
                state.clusters.clear();
                state.objects.clear();
            }
        }
        Kind::Cluster | Kind::Service => {}
    }
}

fn read_job_status(state: &mut State, job: &Node) {
    let status = job.field().get("status");
    state.job = match status.get("jobDeploymentStatus").text() {
        "Initializing" => JobPhase::Initializing,
        "Waiting" => JobPhase::Waiting,
        "Running" => JobPhase::Running,
        "Complete" => JobPhase::Succeeded,
        "Failed" => JobPhase::Failed,
        "ValidationFailed" => JobPhase::ValidationFailed,
        // The others pass quickly, and lead to what the spec says.
        _ => return,
    };
    state.since = time(status.get("startTime"));
    if state.job == JobPhase::ValidationFailed && !has_run(job) {
        state.clusters.clear();
        state.objects.clear();
    }
    if matches!(state.job, JobPhase::Succeeded | JobPhase::Failed) {
        state.since = time(status.get("endTime"));
    }
}

fn time(field: Field<'_>) -> Option<i64> {
    let time = DateTime::parse_from_rfc3339(field.str()?).ok()?;
    Some(time.timestamp())
}

fn note_unknowns(state: &State, resource: &Node, kind: Kind, assumptions: &mut Assumptions) {
    let is_live = is_live(resource);
    for cluster in state.clusters.iter().filter(|it| it.has_head()) {
        let is_spec_live = is_live && (!cluster.goal.is_child || cluster.live_name.is_some());
        if cluster.goal.spec().autoscales() && !is_spec_live {
            assumptions.add(assumptions::NOT_SCALED);
        }
        assumptions.add(assumptions::PODS_UP_TO_DATE);
    }
    let status = resource.field().get("status");
    let is_phase_known = is_live && status.get("jobDeploymentStatus").is_set();
    if kind == Kind::Job && state.job == JobPhase::Running && !is_phase_known {
        assumptions.add(assumptions::JOB_RUNS);
    }
    if kind == Kind::CronJob && state.clusters.iter().any(|it| it.live_name.is_none()) {
        assumptions.add(assumptions::ONE_RUN);
    }
}
