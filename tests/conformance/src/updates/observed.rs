//! What really happened, in the terms of `diff`. Nothing here knows KubeRay's rules.

use std::collections::{BTreeMap, BTreeSet};

use rayward_core::diff::GroupChange;
use serde_json::{Value as Json, json};

use super::essence::{content, essence, masked};
use super::oracle::{Answer, Snapshot};

/// What Ray's autoscaler reads of a running RayCluster, beside the templates.
const AUTOSCALER_READS: [&str; 5] = [
    "minReplicas",
    "maxReplicas",
    "idleTimeoutSeconds",
    "priority",
    "upscalingMode",
];

/// The verdict, the effect, the Pods and the fates of objects, or why the edit tells nothing.
pub fn outcome(answer: &Answer) -> Result<Json, String> {
    let Some(before) = &answer.before else {
        return Err(answer.unsupported.clone().unwrap_or_default());
    };
    if let Some(trouble) = before.refusals.iter().chain(&before.errors).next() {
        return Err(format!("the old version does not run: {trouble}"));
    }
    let after = answer.after.as_ref().unwrap_or(before);
    if before.is_restless || after.is_restless {
        return Err(format!("it never comes to rest: {}", complaints(answer)));
    }
    // A refusal that comes from a job's status is not repeated once that status has changed.
    let has_failed = |job: &Json| job["status"]["jobDeploymentStatus"] == "ValidationFailed";
    let is_refused = !after.refusals.is_empty() || after.objects.first().is_some_and(has_failed);
    let is_applied = answer.refusal.is_none() && !is_refused;
    let mut verdict = "applied";
    if answer.refusal.is_some() {
        verdict = "refused-by-api-server";
    } else if !is_applied {
        verdict = "refused-by-operator";
    }
    let fresh = answer.fresh.as_ref();
    let fresh = fresh
        .filter(|fresh| is_applied && fresh.refusals.is_empty() && !fresh.next_pods.is_empty());

    let groups = count_pods(before, after, fresh);
    let (objects, is_any_written) = fates(before, after, fresh);
    let new_cluster = after.of("RayCluster").any(|it| before.find(it).is_none());
    let head = groups.get("headgroup").copied().unwrap_or_default();
    let is_relabelled = after.of("Pod").any(|pod| {
        let earlier = before.find(pod);
        earlier.is_some_and(|it| it["metadata"]["labels"] != pod["metadata"]["labels"])
    });
    let next_jobs = |state: &Snapshot| state.next_jobs.iter().map(essence).collect::<Vec<_>>();
    let effect = if head.deleted > 0 && head.kept + head.created == 0 {
        "stops"
    } else if new_cluster && after.most_clusters > 1 {
        "second-cluster"
    } else if groups.values().any(|it| it.deleted > 0 && it.created > 0) {
        "restarts-pods"
    } else if is_applied
        && (differ(&before.next_pods(), &after.next_pods())
            || next_jobs(before) != next_jobs(after))
    {
        "new-pods-only"
    } else if groups.values().any(|it| it.deleted > 0 || it.created > 0)
        || is_any_written
        || is_relabelled
        || (answer.refusal.is_none() && after.serve_configs > 0)
        || (is_applied && differ(&before.plans(), &after.plans()))
    {
        "in-place"
    } else {
        "none"
    };
    Ok(json!({
        "verdict": verdict,
        "effect": effect,
        "groups": groups,
        "newCluster": new_cluster,
        "objects": objects,
    }))
}

/// The first thing that the real systems had to say about the new version.
pub fn complaints(answer: &Answer) -> String {
    let states = answer.after.iter().chain(&answer.fresh);
    let of_operator = states.flat_map(|it| it.refusals.iter().chain(&it.errors));
    let first = answer.refusal.iter().chain(of_operator).next();
    first.map_or("nobody complains".into(), |text| {
        text.chars().take(300).collect()
    })
}

fn count_pods(
    before: &Snapshot,
    after: &Snapshot,
    fresh: Option<&Snapshot>,
) -> BTreeMap<String, GroupChange> {
    let mut groups = BTreeMap::<_, GroupChange>::new();
    for pod in before.of("Pod").filter(|pod| after.find(pod).is_none()) {
        groups.entry(group(pod)).or_default().deleted += 1;
    }
    let models = fresh.map(|fresh| {
        let pods = fresh.of("Pod").chain(&fresh.next_pods);
        pods.map(essence).collect::<BTreeSet<_>>()
    });
    for pod in after.of("Pod") {
        let counts = groups.entry(group(pod)).or_default();
        if before.find(pod).is_none() {
            counts.created += 1;
            continue;
        }
        counts.kept += 1;
        counts.stale += i64::from(
            models
                .as_ref()
                .is_some_and(|it| !it.contains(&essence(pod))),
        );
    }
    groups
}

/// The kind and fate of each child that is no Pod, and whether any was written.
fn fates(before: &Snapshot, after: &Snapshot, fresh: Option<&Snapshot>) -> (Vec<String>, bool) {
    let name = |object: &Json| masked(object["metadata"]["name"].as_str().unwrap_or_default());
    let entry =
        |object: &Json, fate| format!("{} {fate}", object["kind"].as_str().unwrap_or_default());
    let deleted = before.children().filter(|it| after.find(it).is_none());
    let mut fates: Vec<_> = deleted.map(|object| entry(object, "deleted")).collect();
    let mut is_any_written = !fates.is_empty();
    for object in after.children() {
        let Some(earlier) = before.find(object) else {
            fates.push(entry(object, "created"));
            is_any_written = true;
            continue;
        };
        let is_updated = content(earlier) != content(object);
        is_any_written |= is_updated;
        let is_twin = |twin: &Json| {
            twin["kind"] == object["kind"]
                && name(twin) == name(object)
                && essence(twin) == essence(object)
        };
        if fresh.is_some_and(|fresh| !fresh.children().any(is_twin)) {
            fates.push(entry(object, "stale"));
        } else if is_updated {
            fates.push(entry(object, "updated"));
        }
    }
    fates.sort();
    (fates, is_any_written)
}

fn group(pod: &Json) -> String {
    let label = &pod["metadata"]["labels"]["ray.io/group"];
    label.as_str().unwrap_or_default().to_owned()
}

/// Whether a key that both have has another value.
fn differ<T: PartialEq>(before: &BTreeMap<String, T>, after: &BTreeMap<String, T>) -> bool {
    (before.iter()).any(|(key, old)| after.get(key).is_some_and(|new| old != new))
}

impl Snapshot {
    fn of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Json> {
        self.objects.iter().filter(move |it| it["kind"] == kind)
    }

    fn children(&self) -> impl Iterator<Item = &Json> {
        self.objects.iter().skip(1).filter(|it| it["kind"] != "Pod")
    }

    /// The very same object, at the time of this snapshot.
    fn find(&self, object: &Json) -> Option<&Json> {
        let uid = &object["metadata"]["uid"];
        self.objects.iter().find(|it| it["metadata"]["uid"] == *uid)
    }

    fn next_pods(&self) -> BTreeMap<String, BTreeSet<String>> {
        let mut by_group = BTreeMap::<_, BTreeSet<_>>::new();
        for pod in &self.next_pods {
            by_group.entry(group(pod)).or_default().insert(essence(pod));
        }
        by_group
    }

    /// The settings that act later: a timer, and what a running autoscaler reads.
    fn plans(&self) -> BTreeMap<String, Json> {
        let mut plans = BTreeMap::new();
        if !self.timer.is_empty() {
            plans.insert("timer".into(), json!(self.timer));
        }
        let specs = self.of("RayCluster").map(|cluster| &cluster["spec"]);
        for spec in specs.filter(|spec| spec["enableInTreeAutoscaling"] == true) {
            let groups = spec["workerGroupSpecs"].as_array().into_iter().flatten();
            for part in groups.chain([&spec["autoscalerOptions"]]) {
                for key in AUTOSCALER_READS {
                    plans.insert(format!("{}.{key}", part["groupName"]), part[key].clone());
                }
            }
        }
        plans
    }
}
